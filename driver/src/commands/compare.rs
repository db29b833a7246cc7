use std::time::Duration;

use serde::{Serialize, Serializer};
use statewave::{Error, Limit, Solver, Stats, Store, Tables};

use crate::answer::{self, Answer, Detail};
use crate::erased::Prepared;
use crate::job::Job;
use crate::lanes::Take;
use crate::verdict::{Total, Verdict};

/// The time for each run, and for each preparation, where the options set none.
const RUN_TIME: Duration = Duration::from_secs(10);
const PREPARATION_TIME: Duration = Duration::from_secs(120);

/// The runs to compare: each solver on each store and, if it takes one, with each weight.
#[derive(Clone, Debug, Default)]
pub struct Entrants {
    /// Beside the solver of the caller's options. With none at all, every one but `auto`.
    pub solvers: Vec<Solver>,
    /// With none, that of the options.
    pub stores: Vec<Store>,
    /// With none, that of the options.
    pub weights: Vec<f64>,
    /// How often to make each run, for the median time. It is made at least once.
    pub repeat: u16,
}

/// The record of `compare`: one solver on one store.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The number of the instance, from 1.
    pub instance: usize,
    /// The solver that was asked for.
    #[serde(serialize_with = "named")]
    pub solver: Solver,
    /// The name of the store that it used, or `none`.
    pub store: &'static str,
    /// Its weight.
    pub weight: f64,
    /// How it ended.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The [gap](Verdict::gap) of a bounded solution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<Option<f64>>,
    /// What the figures do not say, in words. It may be empty.
    pub note: String,
    /// The work done.
    #[serde(serialize_with = "answer::stats")]
    pub stats: Stats,
}

/// The rows of one instance.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Its number, from 1.
    pub instance: usize,
    /// The exact ones by time, then the bounded, those at a limit, and the rest.
    pub rows: Vec<Row>,
}

type Entrant = (Solver, Store, f64);
/// An instance that is prepared once for all its runs, or why it could not be.
type Preparation = Result<Box<dyn Prepared>, Error>;

impl Job {
    /// Makes the runs on each instance, one at a time. After an interruption, the rows that are
    /// finished are still handed over.
    ///
    /// # Errors
    /// If the model is at fault.
    pub fn compare(&self, entrants: &Entrants, take: Take<'_, Comparison>) -> Result<(), Error> {
        let time = |usual| self.driver.options.time_limit.unwrap_or(usual);
        for (instance, number) in self.instances.iter().zip(1..) {
            let prepared =
                instance.prepare(&self.start().time_limit(time(PREPARATION_TIME)).started());
            let run = |entrant| self.row(&prepared, number, entrant, time(RUN_TIME));
            let mut rows = Vec::new();
            let result = self.entrants(entrants).into_iter().try_for_each(|entrant| {
                median(entrants.repeat.max(1), || run(entrant)).map(|row| rows.push(row))
            });
            sort(&mut rows, |row| match row.verdict {
                Verdict::Solved(_) | Verdict::Unsolvable => (0, Some(row.stats.time)),
                Verdict::Bounded(..) => (1, None),
                Verdict::Stopped(..) => (2, None),
                _ => (3, None),
            });
            take(Comparison { instance: number, rows })?;
            result?;
        }
        Ok(())
    }

    fn entrants(&self, Entrants { solvers, stores, weights, .. }: &Entrants) -> Vec<Entrant> {
        let options = &self.driver.options;
        let mut solvers = Vec::from_iter(solvers.iter().copied().chain(self.driver.given.solver));
        if solvers.is_empty() {
            solvers.extend(Solver::ALL.iter().filter(|&&solver| solver != Solver::Auto));
        }
        let usual = ([options.store.unwrap_or_default()], [options.weight.unwrap_or(1.0)]);
        let stores = if stores.is_empty() { &usual.0 } else { &stores[..] };
        let weights = if weights.is_empty() { &usual.1 } else { &weights[..] };
        let mut entrants = Vec::new();
        for solver in solvers {
            // IDA* has no store, so one run stands for all.
            for &store in if solver == Solver::IdaStar { &stores[..1] } else { stores } {
                let weights = if solver.takes_weight() { weights } else { &[1.0] };
                entrants.extend(weights.iter().map(|&weight| (solver, store, weight)));
            }
        }
        entrants
    }

    fn row(
        &self,
        prepared: &Preparation,
        instance: usize,
        (solver, store, weight): Entrant,
        time: Duration,
    ) -> Result<Row, Error> {
        let result = prepared.as_ref().map_err(Error::clone).and_then(|prepared| {
            // No run is handed another's table.
            let search = self.start().tables(&Tables::new()).time_limit(time).started();
            prepared.solve(&search.solver(solver).store(store).weight(weight), Detail::Cost)
        });
        let Answer { verdict, stats, .. } = result.or_else(|error| match error.for_users() {
            Error::Unsupported(why) => Ok(Answer::new(Verdict::Unsupported(why), Stats::default())),
            error => Answer::at_limit(error, self.driver.puzzle.places()),
        })?;
        if verdict.limit() == Some(Limit::Cancelled) {
            return Err(Limit::Cancelled.into());
        }
        let ran =
            stats.solver == solver || (solver == Solver::Auto && stats.solver != Solver::Auto);
        let store = if ran { stats.store.map_or("none", Store::name) } else { store.name() };
        let note = match verdict.total() {
            Some(Total::Outcome(outcome)) => outcome.to_string(),
            _ if solver == Solver::Auto && verdict.is_exact() => format!("chose {}", stats.solver),
            _ => verdict.caveat().unwrap_or_default(),
        };
        let gap = matches!(verdict, Verdict::Bounded(..)).then(|| verdict.gap());
        Ok(Row { instance, solver, store, weight, verdict, gap, note, stats })
    }
}

/// Orders rows by a class, and then by a time.
fn sort(rows: &mut [Row], key: fn(&Row) -> (u8, Option<Duration>)) {
    rows.sort_by_key(key);
}

fn median(repeat: u16, run: impl Fn() -> Result<Row, Error>) -> Result<Row, Error> {
    let mut runs = vec![run()?];
    // So short a run mostly measures how cold the caches were.
    if runs[0].is_finished() && runs[0].stats.time < Duration::from_millis(5) {
        runs.clear();
    }
    while runs.len() < repeat.into() && runs.iter().all(Row::is_finished) {
        runs.push(run()?);
    }
    sort(&mut runs, |run| (0, Some(run.stats.time)));
    Ok(runs.swap_remove(runs.len() / 2))
}

fn named<S: Serializer>(solver: &Solver, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(solver.name())
}

impl Row {
    /// Whether it ended by itself.
    pub fn is_finished(&self) -> bool {
        self.verdict.limit().is_none() && !matches!(self.verdict, Verdict::Unsupported(_))
    }

    /// The solver, and its weight if it has one.
    pub fn name(&self) -> String {
        match self.weight {
            1.0 => self.solver.to_string(),
            weight => format!("{} x{weight}", self.solver),
        }
    }
}

impl Comparison {
    /// In words, two rows of which one must be wrong.
    pub fn disagreement(&self) -> Option<String> {
        let mut pairs =
            self.rows.iter().flat_map(|one| self.rows.iter().map(move |two| (one, two)));
        let (one, two) = pairs.find(|(one, two)| one.verdict.contradicts(&two.verdict))?;
        let claim = |row: &Row| format!("{} on {} gives {}", row.name(), row.store, row.verdict);
        Some(format!("{}, but {}", claim(one), claim(two)))
    }
}
