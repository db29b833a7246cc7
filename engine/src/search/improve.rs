//! The solvers that improve on a solution or play a game, and what their findings come to.

use super::solve::Solved;
use crate::limits::{Meter, Running};
use crate::solvers::{self, LEAST, Objective, Question, Standing, Verdict, Weight, score_of};
use crate::space::{Space, View, follow, replay, total};
use crate::store::Id;
use crate::{Bounded, Cost, Error, Limit, Problem, Score, Scoring, Search, Solution, Solver};

/// Takes a solution that is not proved optimal.
pub(super) type Unproved<P> = Option<Bounded<<P as Problem>::State, <P as Problem>::Move>>;

/// Unless a solution is optimal: the bounds on cost and on score.
type Gap = Option<(Cost, Option<Score>)>;

/// A solution as a solver gives it.
struct Draft {
    /// With no states or moves.
    summary: Solution<(), ()>,
    path: Vec<Id>,
    gap: Gap,
}

/// What a solver found, and how it ended.
struct Findings {
    draft: Option<Draft>,
    result: Result<(), Error>,
}

impl Search {
    /// The weight in force for a solver.
    pub(super) fn weight_for(&self, solver: Solver) -> Result<Weight, Error> {
        let weight = Weight::new(self.weight)?;
        Ok(if solver.takes_weight() && self.solver == solver { weight } else { Weight::ONE })
    }

    /// Runs the meter's solver. A solution that it cannot prove optimal goes to `unproved`.
    pub(super) fn improve<P: Problem>(
        &self,
        view: View<'_, P>,
        space: &mut Space<'_>,
        patience: u64,
        unproved: &mut Unproved<P>,
        meter: &mut Meter<'_>,
    ) -> Result<Solved<P>, Error> {
        let Findings { draft, result } = self.find(space, patience, meter)?;
        let Some(Draft { summary, path, gap }) = draft else { return result.map(|()| None) };
        let mut state = view.states(space.keys());
        let state_at = &mut |at: usize| state(path[at]);
        let solution =
            self.complete(view, (summary, path.len()), state_at, result.is_err(), meter)?;
        deliver(solution, gap, unproved, result)
    }

    /// Gives a solution its `len` states and its moves, if they are wanted. After a limit that is
    /// done with no limits.
    pub(super) fn complete<P: Problem>(
        &self,
        view: View<'_, P>,
        (summary, len): (Solution<(), ()>, usize),
        state_at: &mut dyn FnMut(usize) -> P::State,
        is_stopped: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Solution<P::State, P::Move>, Error> {
        if !self.path {
            return Ok(summary.retyped());
        }
        if is_stopped {
            let unlimited = Self::new();
            let mut meter = unlimited.meter();
            let _running = Running::enter(&meter.memory.budget);
            return self.complete(view, (summary, len), state_at, false, &mut meter);
        }
        let (problem, Solution { cost, outcome, mut score, .. }) = (view.problem, summary);
        if problem.as_game().is_none() && problem.as_scoring().is_none() {
            return follow(view, (cost, len), state_at, meter);
        }
        let line = replay(view, len, state_at, meter)?;
        // The path may have got better since it was valued.
        if let (Some(scoring), None, Some(Score::Finite(least))) =
            (problem.as_scoring(), problem.as_game(), score)
        {
            let end = &line.states[len - 1];
            let worth = problem.is_goal(end).then(|| scoring.worth(end));
            score = Some(Score::Finite(total(&line.costs, worth, least)?));
        }
        Ok(Solution { cost, outcome, score, ..line })
    }

    fn find(
        &self,
        space: &mut Space<'_>,
        patience: u64,
        meter: &mut Meter<'_>,
    ) -> Result<Findings, Error> {
        let solver = meter.stats.solver;
        if solver == Solver::AlphaBeta {
            let plies = self.plies || self.cost.is_some();
            let draft = play(space, Question { plies, line: self.path, patience }, meter)?;
            return Ok(Findings { draft, result: Ok(()) });
        }
        let weight = self.weight_for(solver)?;
        let mut standing = Standing::new(space, weight, self.path, meter.cost_limit);
        standing.settles_for_less = self.solver != Solver::Auto;
        let result = match solver {
            Solver::Dynamic => solvers::dynamic(space, &mut standing, meter),
            Solver::DepthFirst => solvers::depth_first(space, &mut standing, meter),
            Solver::Beam => solvers::beam(space, &mut standing, meter),
            _ => solvers::anytime(space, &mut standing, meter),
        };
        match result {
            Ok(()) | Err(Error::Stopped(_)) => sum_up(standing, result, meter),
            Err(error) => Err(error),
        }
    }
}

fn sum_up(
    standing: Standing,
    mut result: Result<(), Error>,
    meter: &mut Meter<'_>,
) -> Result<Findings, Error> {
    let Standing { objective, best, path, proved, overflowed, .. } = standing;
    if objective == Objective::Cost {
        meter.lower_bound = proved.map_or(0, |proved| proved - LEAST);
    } else if let Err(Error::Stopped(stopped)) = &mut result {
        stopped.upper_bound = proved.map(score_of);
    }
    let Some((best, proved)) = best.zip(proved) else {
        result?;
        return match proved {
            Some(_) => Err(Limit::Cost.into()),
            None if overflowed => Err(Error::Overflow),
            None => Ok(Findings { draft: None, result: Ok(()) }),
        };
    };
    let (summary, upper_bound) = match objective {
        Objective::Cost => (Solution::of_cost(best - LEAST), None),
        Objective::Score => (Solution::of_score(score_of(best)), Some(score_of(proved))),
    };
    let gap = (proved < best).then_some((meter.lower_bound, upper_bound));
    Ok(Findings { draft: Some(Draft { summary, path, gap }), result })
}

fn play(
    space: &mut Space<'_>,
    question: Question,
    meter: &mut Meter<'_>,
) -> Result<Option<Draft>, Error> {
    let (summary, path) = match solvers::alpha_beta(space, question, meter)? {
        Verdict::NoStart => return Ok(None),
        Verdict::GaveUp => return Err(Limit::States.into()),
        Verdict::Score(score, line) => (Solution::of_score(Score::Finite(score)), line),
        Verdict::Outcome(outcome, line) => (Solution::of_outcome(outcome), line),
    };
    meter.prove(summary.cost)?;
    Ok(Some(Draft { summary, path, gap: None }))
}

/// A solution with no gap is the result, whatever ended the search. One with a gap goes beside it.
pub(super) fn deliver<S, M>(
    solution: Solution<S, M>,
    gap: Gap,
    unproved: &mut Option<Bounded<S, M>>,
    result: Result<(), Error>,
) -> Result<Option<Solution<S, M>>, Error> {
    let Some((lower_bound, upper_bound)) = gap else { return Ok(Some(solution)) };
    *unproved = Some(Bounded { solution, lower_bound, upper_bound, limit: None });
    result.map(|()| None)
}
