//! The searches that are made for one answer, and their account.

use statewave::{Cost, Error, Limit, Problem, Report, Search, Stats, Status};
use statewave_task::{Move, State};

use crate::equipped::Equipped;
use crate::model::Model;

pub(crate) type Answer = Report<State, Move>;
pub(crate) type Watcher<'a> = Option<&'a dyn Fn(&State)>;

/// The most instances that are counted on to share tables.
const MOST_SHARING: u64 = 128;

pub(crate) struct Trials<'a> {
    pub model: &'a Model<'a>,
    /// The user's options. It derives nothing.
    pub search: &'a Search,
    pub is_auto: bool,
    /// About the units of work in one of the model's moves.
    pub effort: u64,
    /// The work of all searches so far, and the most that any has proved.
    total: Stats,
    bound: Cost,
}

impl<'a> Trials<'a> {
    pub fn new(model: &'a Model<'a>, search: &'a Search, is_auto: bool) -> Self {
        let effort = model.effort();
        Self { model, search, is_auto, effort, total: Stats::default(), bound: 0 }
    }

    /// Whether a limit that one search has met leaves room for another.
    pub fn is_of_one_search(limit: Limit) -> bool {
        matches!(limit, Limit::Memory | Limit::States)
    }

    /// This instance's part in work that all those of its input gain by. Whether another has done
    /// the work already must not count, or the output would depend on threads.
    pub fn share(&self, work: u64) -> u64 {
        work / self.model.sharers().clamp(1, MOST_SHARING)
    }

    pub fn run(
        &mut self,
        search: &Search,
        problem: &Equipped<'_>,
        watcher: Watcher<'_>,
    ) -> Result<Answer, Error> {
        search.solve_pausing(problem, watcher, None).inspect(|answer| self.count(answer))
    }

    /// As [`run`](Self::run), on a problem whose states stand for the model's.
    pub fn run_as<P: Problem>(
        &mut self,
        search: &Search,
        problem: &P,
        watcher: Watcher<'_>,
        state: &dyn Fn(&P::State) -> State,
    ) -> Result<Answer, Error> {
        let watch = |own: &P::State| watcher.iter().for_each(|watch| watch(&state(own)));
        let watcher = watcher.map(|_| &watch as &dyn Fn(&P::State));
        let report = search.solve_pausing(problem, watcher, None)?;
        Search::replay(&Equipped::bare(self.model), report, state)
            .inspect(|answer| self.count(answer))
    }

    pub fn count(&mut self, answer: &Answer) {
        self.total += &answer.stats;
        self.prove(stop_of(answer).map_or(0, |(_, bound)| bound));
    }

    pub fn prove(&mut self, bound: Cost) {
        self.bound = self.bound.max(bound);
    }

    /// Gives a result the work and the proofs of all the searches.
    pub fn conclude(&self, result: Result<Answer, Error>) -> Result<Answer, Error> {
        let total = |stats: &mut Stats| {
            (stats.expanded, stats.generated) = (self.total.expanded, self.total.generated);
            stats.peak_bytes = self.total.peak_bytes;
        };
        let mut result = match result {
            // `auto` gives nothing that is not proved.
            Ok(answer) if self.is_auto && stop_of(&answer).is_some() => {
                answer.clone().into_solution().map(|_| answer)
            }
            result => result,
        };
        let stop = match &mut result {
            Ok(Report { status, stats, .. }) => {
                total(stats);
                if let Status::Stopped(stop) = status { Some(stop) } else { None }
            }
            Err(Error::Stopped(stop)) => Some(&mut **stop),
            Err(_) => None,
        };
        if let Some(stop) = stop {
            total(&mut stop.stats);
            stop.lower_bound = self.bound;
        }
        result
    }
}

/// The limit that stopped a search, if one did, and the bound that it had proved.
pub(crate) fn stop_of(answer: &Answer) -> Option<(Limit, Cost)> {
    match &answer.status {
        Status::Stopped(stop) => Some((stop.limit, stop.lower_bound)),
        Status::Bounded(bounded) => Some((bounded.limit?, bounded.lower_bound)),
        _ => None,
    }
}
