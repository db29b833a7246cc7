//! Searching a restated task, a step at a time.

use statewave::{
    Cost, Error, Pace, Progress, Report, Score, Search, Solver, Stats, Status, Stopped,
};
use statewave_task::{State, Task};

use super::machine::Stride;
use super::orders::Ordered;
use super::problem::Restated;
use super::{Approach, Restatement};

/// The work of counting that stands for one expansion, and the expansions between two pauses.
const EXPANSION: u64 = 32;
const TURN: u64 = 64;
/// The expansions of the beam that looks for a good solution first.
const FIRST_LOOK: u64 = 1 << 11;

/// How a search of a restated task ended.
pub struct Found {
    /// The best path of the task as it is stated, if one was found.
    pub path: Option<Path>,
    /// Unless the search was finished.
    pub stopped: Option<Stopped>,
    pub stats: Stats,
}

pub struct Path {
    pub cost: i64,
    pub states: Vec<State>,
}

fn doubt(what: &str) -> Error {
    Error::Unsupported(format!("the restated task {what}"))
}

impl Restatement {
    /// Searches for the optimum. An [`Error::Unsupported`] says only that this search cannot tell: the task
    /// as it is stated may have an error to report, or a cycle that gains.
    pub(crate) async fn solve(self, search: &Search, pace: &Pace) -> Result<Found, Error> {
        match self.method.ok_or_else(|| doubt("is no easier"))? {
            Approach::Counts(mut ordered) => count(&mut ordered, &self.stated, search, pace).await,
            Approach::States(restated) => {
                match explore(&restated, &self.stated, search, pace).await {
                    Err(Error::Model(_) | Error::Overflow) => Err(doubt("met an error")),
                    result => result,
                }
            }
        }
    }
}

async fn count(
    ordered: &mut Ordered,
    task: &Task,
    search: &Search,
    pace: &Pace,
) -> Result<Found, Error> {
    let mut stats = Stats::default();
    stats.solver = Solver::DepthFirst;
    let result = loop {
        let is_over = ordered.step(TURN * EXPANSION);
        (stats.expanded, stats.generated) = (ordered.choices(), ordered.choices());
        pace.tell(|progress| {
            (progress.lower_bound, progress.upper_bound) = bounds(task, ordered.bound());
            progress.stats = stats.clone();
            hold(task, ordered.least_cost(), progress);
        });
        pace.count(TURN);
        let result = pace.pause().await.and_then(|()| search.check_limits());
        if is_over || result.is_err() {
            break if is_over { Ok(()) } else { result };
        }
    };
    let stopped = match result {
        Ok(()) => None,
        Err(Error::Stopped(mut stopped)) => {
            (stopped.lower_bound, stopped.upper_bound) = bounds(task, ordered.bound());
            stopped.stats = stats.clone();
            Some(*stopped)
        }
        Err(error) => return Err(error),
    };
    // A bag is a few counts, but its path has a state for each move.
    let state = size_of::<State>() + 8 * task.pack(&[]).rest.len();
    let room = search.check_room(ordered.moves().saturating_mul(2 * state as u64));
    let best = match room {
        Err(error) if stopped.is_none() => return Err(error),
        room => room.ok().and_then(|()| ordered.best()),
    };
    let path = best.map(|(cost, steps)| follow(task, 0, &steps, cost)).transpose()?;
    Ok(Found { path, stopped, stats })
}

/// A bound on the cost, as the engine tells bounds.
fn bounds(task: &Task, least: i64) -> (Cost, Option<Score>) {
    match task.is_scored {
        true => (0, Some(Score::Finite(-least))),
        false => (least.max(0) as Cost, None),
    }
}

fn hold(task: &Task, best: Option<i64>, progress: &mut Progress) {
    match task.is_scored {
        true => progress.best_score = best.map(|cost| Score::Finite(-cost)),
        false => progress.best_cost = best.map(i64::unsigned_abs),
    }
}

async fn explore(
    restated: &Restated,
    task: &Task,
    search: &Search,
    pace: &Pace,
) -> Result<Found, Error> {
    let search = search.clone().keep_path(true);
    let solver = match restated.resources.is_empty() {
        false => Solver::Pareto,
        true if restated.has_bound() => Solver::AStar,
        true => Solver::Auto,
    };
    let mut held = None;
    if restated.has_bound() {
        let mut beam = search.clone().solver(Solver::Beam).start(restated);
        pace.step(&mut beam, FIRST_LOOK).await;
        let mut found = lifted(beam.stop()?, restated, task)?;
        // A beam that has dropped nothing of worth has done that solver's work.
        found.stats.solver = solver;
        if found.stopped.is_none() {
            return Ok(found);
        }
        pace.tell(|progress| hold(task, found.path.as_ref().map(|path| path.cost), progress));
        held = Some(found);
    }
    let mut found = lifted(
        pace.adopt(search.solver(solver).weight(1.0).start(restated)).await?,
        restated,
        task,
    )?;
    if let Some(held) = held {
        found.stats += &held.stats;
        let paths =
            found.path.take().into_iter().chain(held.path.filter(|_| found.stopped.is_some()));
        found.path = paths.min_by_key(|path| path.cost);
    }
    Ok(found)
}

fn lifted(report: Report<State, Stride>, restated: &Restated, task: &Task) -> Result<Found, Error> {
    let (solution, stopped) = match report.status {
        Status::Solved(solution) => (Some(solution), None),
        Status::Unsolvable => (None, None),
        Status::Stopped(stopped) => (None, Some(stopped)),
        Status::Bounded(held) => {
            let stopped = held.stopped(&report.stats).ok_or_else(|| doubt("was left unproved"))?;
            (Some(held.solution), Some(stopped))
        }
        _ => return Err(doubt("was left unproved")),
    };
    let path = solution.map(|solution| {
        let cost = match solution.score() {
            None => i64::try_from(solution.cost()).ok(),
            Some(score) => score.finite().and_then(i64::checked_neg),
        };
        let ((start, steps), cost) =
            restated.lift(&solution).zip(cost).ok_or_else(|| doubt("has no bound"))?;
        follow(task, start, &steps, cost)
    });
    Ok(Found { path: path.transpose()?, stopped, stats: report.stats })
}

/// Applies the operators of the task as it is stated, which must lead to a goal for at most `claimed`.
fn follow(task: &Task, start: usize, steps: &[u32], claimed: i64) -> Result<Path, Error> {
    let mut numbers = task.starts[start].clone();
    let (mut states, mut cost) = (vec![task.pack(&numbers)], 0i64);
    for &step in steps {
        let applied = task.apply(&task.operators[step as usize], &numbers);
        let (own, next) = applied.ok_or_else(|| doubt("made a move that is none"))?;
        (cost, numbers) = (cost.saturating_add(own), next);
        states.push(task.pack(&numbers));
    }
    let [is_goal, last] =
        [task.goal, task.last_cost].map(|it| task.exprs.value(it, &|v| numbers[v]));
    let cost = cost.saturating_add(last);
    (is_goal != 0 && cost <= claimed)
        .then_some(Path { cost, states })
        .ok_or_else(|| doubt("missed the goal"))
}
