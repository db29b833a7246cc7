//! The audit's sample, and its test of each law. It uses no store, since stores trust the laws.

use foldhash::HashSet;

use super::erased::{AnyProblem, AnyState};
use super::sample::Sample;
use super::{Audit, Law, Violation};
use crate::limits::Meter;
use crate::model::Generator;
use crate::space::{AnyView, View, refute};
use crate::{
    Cost, Dense, Error, Game, Heuristic, Limit, Packed, Problem, Scoring, Search, Solver, Store,
    Symmetry, closures,
};

/// The most goals that are searched for one that should be listed.
const MOST_GOALS: usize = 1 << 24;

pub(super) enum Broken {
    Law(Violation),
    Error(Error),
}

impl From<Error> for Broken {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Limit> for Broken {
    fn from(limit: Limit) -> Self {
        Self::Error(limit.into())
    }
}

type Neighbours = Vec<(Cost, AnyState)>;

pub(super) struct Auditor<'p> {
    pub problem: &'p AnyProblem<'p>,
    /// Symmetric only if ranks and goals cover canonical states alone.
    view: View<'p, AnyProblem<'p>>,
    generator: Generator<'p, AnyProblem<'p>>,
    pub sample: Sample<AnyState>,
    size: usize,
    pub audit: Audit,
}

impl<'p> Auditor<'p> {
    pub fn new(problem: &'p AnyProblem<'p>, size: usize) -> Self {
        let (is_scored, is_game) = (problem.as_scoring().is_some(), problem.as_game().is_some());
        let view = View::new(problem, problem.as_symmetry().is_some_and(|s| s.is_required()));
        let fits = |bound: u64| u32::try_from(bound).is_ok();
        let has_rank_moves =
            view.rank_moves().is_some() && view.abilities().ranks.is_some_and(fits);
        let laws = [
            (Law::Determinism, true),
            (Law::Costs, !is_scored),
            (Law::Undo, problem.is_undoable()),
            (Law::Ranks, problem.as_dense().is_some()),
            (Law::Lattice, problem.as_dense().is_some() && problem.as_lattice().is_some()),
            (Law::RankMoves, has_rank_moves),
            (Law::Packing, problem.as_packed().is_some()),
            (Law::Predecessors, problem.as_reversible().is_some() && !is_scored),
            (Law::Heuristic, problem.as_heuristic().is_some() && !is_scored),
            (Law::Ceiling, problem.as_heuristic().is_some() && is_scored && !is_game),
            (Law::Symmetry, problem.as_symmetry().is_some()),
            (Law::Dominance, problem.as_dominance().is_some() && !is_game),
        ];
        let laws = laws.into_iter().filter_map(|(law, applies)| applies.then_some(law)).collect();
        Self {
            problem,
            view,
            generator: Generator::lenient(problem),
            sample: Sample::new(),
            size: size.max(1),
            audit: Audit { laws, ..Audit::default() },
        }
    }

    pub fn run(&mut self, search: &Search, meter: &mut Meter<'_>) -> Result<(), Broken> {
        self.gather(search, meter)?;
        let mut into = Vec::new();
        meter.memory.cover(&mut into, self.sample.len(), Vec::new())?;
        for at in 0..self.sample.len() {
            meter.tick()?;
            let state = self.sample.states[at].clone();
            let moves = self.check_moves(&state)?;
            self.check_symmetry(&state, &moves)?;
            self.check_encodings(&state, &self.sample.states[at.saturating_sub(1)])?;
            self.check_moves_on_ranks(&state, &moves)?;
            self.check_reversal(&state, &moves)?;
            self.audit.states += 1;
            self.audit.moves += moves.len() as u64;
            for (cost, next) in &moves {
                self.sample.find(next).into_iter().for_each(|to| into[to].push((*cost, at)));
            }
        }
        self.check_goals(meter)?;
        self.check_dominance(meter)?;
        self.check_images(search, meter)?;
        match self.audit.laws.contains(&Law::Ceiling) {
            true => self.check_ceilings(&into, meter),
            false => self.check_estimates(&into, meter),
        }
    }

    pub fn ensure(
        &self,
        holds: bool,
        law: Law,
        state: &AnyState,
        detail: &dyn Fn() -> String,
    ) -> Result<(), Broken> {
        match holds {
            true => Ok(()),
            false => Err(Broken::Law(Violation {
                law,
                state: self.problem.describe(state),
                detail: detail(),
            })),
        }
    }

    fn ends_play(&self, state: &AnyState) -> bool {
        self.problem.as_game().is_some() && self.problem.is_goal(state)
    }

    pub fn successors(&mut self, state: &AnyState) -> Result<Neighbours, Error> {
        let moves = if self.ends_play(state) { Vec::new() } else { self.generator.list(state)? };
        Ok(moves.into_iter().map(|(_, cost, next)| (cost, next)).collect())
    }

    fn predecessors(&mut self, state: &AnyState) -> Result<Neighbours, Error> {
        let mut moves = Vec::new();
        let mut list = |(), cost, earlier: &mut AnyState| moves.push((cost, earlier.clone()));
        self.generator.predecessors(state, &mut list);
        self.generator.check().map(|()| moves)
    }

    fn gather(&mut self, search: &Search, meter: &mut Meter<'_>) -> Result<(), Broken> {
        let starts: Vec<_> = self.problem.starts().into_iter().collect();
        for (start, again) in starts.iter().zip(self.problem.starts()) {
            self.ensure(*start == again, Law::Determinism, start, &|| "the starts change".into())?;
            self.sample.add(start.clone());
        }
        self.audit.is_complete = self.spread(0, self.size, Self::successors, meter)?;
        if !self.audit.is_complete {
            self.wander(meter)?;
            self.add_solution(search);
        }
        if self.problem.as_reversible().is_some() {
            let (first, share, mut listed) = (self.sample.len(), self.size / 4, 0);
            self.problem.each_goal(|goal| {
                self.sample.add(goal);
                listed += 1;
                listed <= share / 2
            });
            self.spread(first, first + share, Self::predecessors, meter)?;
        }
        Ok(())
    }

    /// Adds neighbours breadth first, and returns whether they ran out before the sample had `most`.
    fn spread(
        &mut self,
        mut at: usize,
        most: usize,
        neighbours: impl Fn(&mut Self, &AnyState) -> Result<Neighbours, Error>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Broken> {
        while at < self.sample.len() && self.sample.len() <= most {
            self.sample.tick(meter)?;
            let state = self.sample.states[at].clone();
            neighbours(self, &state)?.into_iter().for_each(|(_, next)| _ = self.sample.add(next));
            at += 1;
        }
        Ok(at == self.sample.len())
    }

    /// Adds the states of pseudo-random walks, which go deeper than breadth-first search can.
    fn wander(&mut self, meter: &mut Meter<'_>) -> Result<(), Broken> {
        let mut at = self.sample.len() - 1;
        for step in 0..self.size as u64 / 4 {
            self.sample.tick(meter)?;
            let random = xxhash_rust::xxh3::xxh3_64(&step.to_le_bytes()) as usize;
            let mut moves = self.successors(&self.sample.states[at].clone())?;
            at = match moves.len() {
                0 => random % self.sample.len(),
                len => self.sample.add(moves.swap_remove(random % len).1),
            };
        }
        Ok(())
    }

    /// Adds a solution if one comes cheaply, since only a path to a goal can expose an estimate.
    fn add_solution(&mut self, search: &Search) {
        if self.problem.as_heuristic().is_some() {
            let search = search.auxiliary().solver(Solver::AStar).store(Store::Hashed);
            let search = search.symmetry(false).state_limit(self.size as u64 * 50);
            for state in self.problem.solution(&search).unwrap_or_default() {
                self.sample.add(state);
            }
        }
    }

    fn check_moves(&mut self, state: &AnyState) -> Result<Neighbours, Broken> {
        let (problem, moves) = (self.problem, self.successors(state)?);
        let same =
            moves == self.successors(state)? && problem.is_goal(state) == problem.is_goal(state);
        self.ensure(same, Law::Determinism, state, &|| "asking twice gives two answers".into())?;
        let (costs, heuristic) = (Generator::costs(problem), problem.as_heuristic());
        let is_scored = problem.as_scoring().is_some();
        let estimate = heuristic.as_ref().and_then(|heuristic| heuristic.estimate(state));
        for (cost, next) in &moves {
            let the_move = || match is_scored {
                true => format!("the move to {}", problem.describe(next)),
                false => format!("the move to {} of cost {cost}", problem.describe(next)),
            };
            let outside = || format!("{} is outside {costs:?}", the_move());
            self.ensure(costs.contains(cost), Law::Costs, state, &outside)?;
            if problem.is_undoable() && !self.ends_play(next) {
                let undone = self
                    .successors(next)?
                    .iter()
                    .any(|back| back.1 == *state && (is_scored || back.0 == *cost));
                self.ensure(undone, Law::Undo, state, &|| {
                    format!("{} has no way back", the_move())
                })?;
            }
            if let (Some(heuristic), Some(estimate)) = (&heuristic, estimate) {
                let (updated, fresh) =
                    (heuristic.update(state, estimate, next), heuristic.estimate(next));
                let differ = || {
                    format!(
                        "after {}, `update` gives {updated:?} but `estimate` {fresh:?}",
                        the_move()
                    )
                };
                self.ensure(updated == fresh, Law::Heuristic, state, &differ)?;
            }
        }
        Ok(moves)
    }

    /// A round trip also rules out collisions, but naming both states says more.
    fn check_encodings(&self, state: &AnyState, other: &AnyState) -> Result<(), Broken> {
        let describe = |state| self.problem.describe(state);
        if let Some(dense) = self.problem.as_dense() {
            let state = &self.view.canonical(state);
            let (rank, bound) = (dense.rank(state), dense.bound());
            self.ensure(rank < bound, Law::Ranks, state, &|| {
                format!("rank {rank} is not below the bound {bound}")
            })?;
            let back = dense.unrank(rank);
            let detail = || match dense.rank(&back) == rank {
                true => format!("its rank {rank} is also that of {}", self.problem.describe(&back)),
                false => format!("its rank {rank} unranks to {}", self.problem.describe(&back)),
            };
            self.ensure(back == *state, Law::Ranks, state, &detail)?;
        }
        if let Some(packed) = self.problem.as_packed() {
            let (mut bytes, mut back) = (vec![0; packed.width()], other.clone());
            packed.pack(state, &mut bytes);
            packed.unpack(&bytes, &mut back);
            let detail =
                || format!("it packs to {bytes:02x?}, which unpacks to {}", describe(&back));
            self.ensure(back == *state, Law::Packing, state, &detail)?;
        }
        Ok(())
    }

    fn check_moves_on_ranks(&self, state: &AnyState, moves: &Neighbours) -> Result<(), Broken> {
        let applies = |law| self.audit.laws.contains(&law);
        let is_wanted = applies(Law::Lattice) || applies(Law::RankMoves);
        let Some(dense) = self.problem.as_dense().filter(|_| is_wanted) else { return Ok(()) };
        let ranks = Vec::from_iter(moves.iter().map(|(_, next)| dense.rank(next)));
        let from = dense.rank(state);
        let steps = self.problem.as_lattice().and_then(|lattice| {
            let is_hidden = self.problem.is_goal(state) && !lattice.allows_goal(from);
            let hidden =
                is_hidden.then(|| "it is a goal, in a block that may have none".to_owned());
            hidden.or_else(|| lattice.disagreement(from, &ranks))
        });
        let given = self.problem.as_rank_moves().filter(|_| applies(Law::RankMoves));
        let given = given.and_then(|it| it.disagreement(from as u32, &ranks));
        [(Law::Lattice, steps), (Law::RankMoves, given)].into_iter().try_for_each(|(law, how)| {
            self.ensure(how.is_none(), law, state, &|| how.clone().unwrap_or_default())
        })
    }

    fn check_reversal(&mut self, state: &AnyState, moves: &Neighbours) -> Result<(), Broken> {
        if !self.audit.laws.contains(&Law::Predecessors) {
            return Ok(());
        }
        let (problem, view) = (self.problem, self.view);
        let own = view.canonical(state);
        let lists = |moves: Neighbours, cost| {
            moves.iter().any(|m| m.0 == cost && view.canonical(&m.1) == own)
        };
        for (cost, next) in moves {
            let is_listed = lists(self.predecessors(next)?, *cost);
            let detail = || {
                format!(
                    "it moves to {} at cost {cost}, but is no such predecessor of it",
                    problem.describe(next)
                )
            };
            self.ensure(is_listed, Law::Predecessors, state, &detail)?;
        }
        for (cost, earlier) in self.predecessors(state)? {
            let is_real = self.ends_play(&earlier) || lists(self.successors(&earlier)?, cost);
            let detail = || {
                format!(
                    "its predecessor {} has no move to it of cost {cost}",
                    problem.describe(&earlier)
                )
            };
            self.ensure(is_real, Law::Predecessors, state, &detail)?;
        }
        Ok(())
    }

    fn check_goals(&self, meter: &mut Meter<'_>) -> Result<(), Broken> {
        if self.problem.as_reversible().is_none() {
            return Ok(());
        }
        let goals = || self.sample.states.iter().filter(|state| self.problem.is_goal(state));
        let mut unlisted: HashSet<_> = goals().map(|goal| self.view.canonical(goal)).collect();
        let (mut count, mut verdict) = (0, None);
        self.problem.each_goal(|goal| {
            let detail = || "`goals` lists it, but `is_goal` denies it".into();
            let checked = meter.tick().map_err(Broken::from).and_then(|()| {
                self.ensure(self.problem.is_goal(&goal), Law::Predecessors, &goal, &detail)
            });
            unlisted.remove(&self.view.canonical(&goal));
            let is_enough = count == MOST_GOALS || (unlisted.is_empty() && count >= self.size);
            count += 1;
            verdict = (is_enough || checked.is_err()).then_some(checked);
            verdict.is_none()
        });
        if let Some(verdict) = verdict {
            return verdict;
        }
        goals().try_for_each(|goal| {
            let is_listed = !unlisted.contains(&self.view.canonical(goal));
            self.ensure(is_listed, Law::Predecessors, goal, &|| {
                "it is a goal that `goals` omits".into()
            })
        })
    }

    fn check_symmetry(&mut self, state: &AnyState, moves: &Neighbours) -> Result<(), Broken> {
        let (problem, view) = (self.problem, View::new(self.problem, true));
        let twin = view.canonical(state);
        if twin == *state {
            return Ok(());
        }
        let classes = |from: &AnyState, moves: &Neighbours| -> HashSet<_> {
            let again =
                |next| problem.as_game().is_some_and(|game| game.turn(from) == game.turn(next));
            moves.iter().map(|(cost, next)| (*cost, again(next), view.canonical(next))).collect()
        };
        let end = |state| {
            problem.is_goal(state).then(|| match problem.as_scoring() {
                Some(scoring) => (scoring.worth(state), None),
                None => (0, problem.as_game().map(|game| game.outcome(state))),
            })
        };
        let twin_moves = self.successors(&twin)?;
        let differences = [
            (view.canonical(&twin) != twin, "is not canonical itself"),
            (end(state) != end(&twin), "differs in being a goal, or in its outcome or worth"),
            (classes(state, moves) != classes(&twin, &twin_moves), "has other moves"),
        ];
        differences.into_iter().try_for_each(|(differs, how)| {
            let detail = || format!("its canonical form {} {how}", problem.describe(&twin));
            self.ensure(!differs, Law::Symmetry, state, &detail)
        })
    }

    /// Distances inside the sample are those of real paths, so no estimate may exceed them.
    fn check_estimates(
        &mut self,
        into: &[Vec<(Cost, usize)>],
        meter: &mut Meter<'_>,
    ) -> Result<(), Broken> {
        let applies = self.audit.laws.contains(&Law::Heuristic);
        let Some(heuristic) = self.problem.as_heuristic().filter(|_| applies) else {
            return Ok(());
        };
        let goals = (0..into.len()).filter(|&at| self.problem.is_goal(&self.sample.states[at]));
        let earlier = |&at: &usize| into[at].iter().map(|&(cost, from)| (from, i128::from(cost)));
        for (at, distance) in closures::reach(goals, earlier) {
            meter.tick()?;
            let state = &self.sample.states[at];
            self.forbid(Law::Heuristic, state, refute(heuristic.estimate(state), distance, false))?;
            self.audit.estimates += 1;
        }
        Ok(())
    }
}
