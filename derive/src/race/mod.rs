//! Several ways to solve one problem take turns, until one has the answer.
//!
//! No search is started again to give another its turn, so all that a rival costs is its own work.
//! That work is counted and never timed, so the same rival wins on every run.

mod rival;
mod shares;

pub use rival::Effort;
pub(crate) use rival::{Attempt, Grant, Method, Next, Pending, Rival};

use std::future::poll_fn;

use statewave::{Cost, Error, Limit, Pace, Progress, Report, Score, Search, Stats, Status};
use statewave_task::{Move, State};

use self::rival::stop_of;
use self::shares::{Shares, Turn};
use crate::work::{Halt, Work};

pub(crate) type Answer = Report<State, Move>;

/// The work that the search as stated does before anything is derived.
const HEAD_START: u64 = 1 << 18;
/// Once it has run out of memory, the others may go on until all work is this many times its own.
const OVERTIME: u64 = 32;
const STATED: &str = "the search as stated";

pub(crate) struct Race<'a> {
    search: &'a Search,
    rivals: Vec<Rival<'a>>,
    shares: Shares,
    /// The work at which the race is given up.
    most_work: u64,
    /// A guess at the most states that any search would meet.
    states: f64,
    /// The best that any rival has proved.
    lower_bound: Cost,
    upper_bound: Option<Score>,
    /// The work of the searches that are over.
    stats: Stats,
    /// What to answer if nobody is left: the last stop at a limit, or else the first obstacle.
    stopped: Option<Result<Answer, Error>>,
    obstacle: Option<String>,
}

impl<'a> Race<'a> {
    pub fn new(search: &'a Search) -> Self {
        let (rivals, lower_bound, upper_bound, stats, stopped, obstacle) = Default::default();
        let (shares, most_work, states) = (Shares::default(), u64::MAX, f64::INFINITY);
        Self {
            search,
            rivals,
            shares,
            most_work,
            states,
            lower_bound,
            upper_bound,
            stats,
            stopped,
            obstacle,
        }
    }

    /// Enters the search that would run if nothing were derived. It starts alone, and the user's
    /// limit on its states ends the race.
    pub fn enter_stated(&mut self, attempt: Attempt<'a>) {
        // Whoever limits the states expects the search to end in about the time that they take.
        let behind = if self.search.limits_states() { 8 } else { 32 };
        let mut rival =
            Rival::new(STATED, |_| Err(Halt::Exhausted)).at_most_behind(behind).handicapped(0.5);
        rival.attempt = Some(attempt);
        self.rivals.insert(0, rival);
    }

    pub fn enter(&mut self, rival: Rival<'a>) {
        self.rivals.push(rival);
    }

    /// The answer or, if no rival could be prepared, what stood in the way.
    pub async fn run(mut self, pace: &Pace) -> Result<Result<Answer, String>, Error> {
        let mut result = None;
        if self.stated().is_some() {
            result = self.advance(0, Some(HEAD_START), pace).await;
            self.shares.count(HEAD_START);
        }
        while result.is_none() && !self.rivals.is_empty() && self.shares.total() < self.most_work {
            let turn = self.shares.next(&self.rivals, self.stated(), self.states);
            result = match self.rivals[turn.rival].attempt {
                Some(_) => self.search(turn, pace).await,
                None => self.prepare(turn, pace).await,
            };
            pace.prove(self.lower_bound);
        }
        match result.or(self.stopped.take()) {
            Some(result) => self.conclude(result).map(Ok),
            None => Ok(Err(self.obstacle.unwrap_or_default())),
        }
    }

    fn stated(&self) -> Option<usize> {
        self.rivals.iter().position(|rival| rival.name == STATED)
    }

    /// A rival's turn to derive. Like the other turns, it returns the result if the race is over.
    async fn prepare(&mut self, turn: Turn, pace: &Pace) -> Option<Result<Answer, Error>> {
        let rival = &mut self.rivals[turn.rival];
        // What has searched before knows its price, and is never cut short.
        let most = if rival.has_searched() { u64::MAX } else { Work::MOST };
        let allowed = turn.credit.saturating_mul(2).min(most);
        let mut work = Work::new(self.search, if rival.has_searched() { most } else { allowed });
        let next = match pace.pause().await {
            Ok(()) => {
                let mut next = rival.method.prepare(&mut work, pace);
                poll_fn(|context| self.search.stage("deriving", || next.as_mut().poll(context)))
                    .await
            }
            Err(error) => Err(error.into()),
        };
        rival.spent += work.charged();
        self.shares.charge(turn, work.charged());
        let reason = match next {
            Ok(Next::Search(mut attempt)) => {
                (rival.notes, self.states) =
                    (std::mem::take(&mut attempt.notes), self.states.min(attempt.states));
                rival.attempt = Some(attempt);
                return None;
            }
            Ok(Next::Rivals(rivals)) => {
                self.rivals.splice(turn.rival..=turn.rival, rivals);
                return None;
            }
            Err(Halt::Exhausted) if allowed < most => {
                rival.price = allowed;
                return None;
            }
            Err(Halt::Error(Error::Stopped(mut stop))) => {
                // Its bounds and its solver are those of some table.
                (stop.lower_bound, stop.upper_bound, stop.stats) = Default::default();
                let (limit, stopped) = (stop.limit, Err(Error::Stopped(stop)));
                if !is_of_one_search(limit) {
                    return Some(stopped);
                }
                self.stopped.get_or_insert(stopped);
                format!("of the {} limit", limit.name())
            }
            Err(halt) => match halt.reason() {
                Ok(reason) => reason,
                Err(error) => return Some(Err(error)),
            },
        };
        self.search.note(format_args!("not derived: {}, because {reason}", rival.name));
        self.obstacle.get_or_insert(reason);
        self.retire(turn.rival);
        None
    }

    /// A rival's turn to search.
    async fn search(&mut self, turn: Turn, pace: &Pace) -> Option<Result<Answer, Error>> {
        let (rival, is_alone) = (&self.rivals[turn.rival], self.rivals.len() == 1);
        let is_last =
            is_alone && rival.attempt.as_ref().is_some_and(|own| own.patience > u64::MAX / 2);
        if is_last && self.most_work == u64::MAX {
            // With no one to take turns with, every step shows its bounds.
            let result = pace.adopt(self.rivals[0].attempt.take()?.run).await;
            return self.end(0, result);
        }
        let before = rival.spent;
        let (is_over, progress) = self.rivals[turn.rival].search(None, pace).await;
        self.shares.charge(turn, self.rivals[turn.rival].spent - before);
        self.review(turn.rival, is_over, &progress)
    }

    async fn advance(
        &mut self,
        at: usize,
        work: Option<u64>,
        pace: &Pace,
    ) -> Option<Result<Answer, Error>> {
        let (is_over, progress) = self.rivals[at].search(work, pace).await;
        self.review(at, is_over, &progress)
    }

    /// Takes in what a turn has proved, and ends the search if it is over or its time is up.
    fn review(
        &mut self,
        at: usize,
        is_over: bool,
        progress: &Progress,
    ) -> Option<Result<Answer, Error>> {
        self.prove(progress.lower_bound, progress.upper_bound);
        let attempt = self.rivals[at].attempt.take_if(|own| is_over || own.patience == 0)?;
        if is_over {
            return self.end(at, attempt.run.finish());
        }
        self.stats += &progress.stats;
        self.follow_up(at, None);
        None
    }

    fn end(&mut self, at: usize, result: Result<Answer, Error>) -> Option<Result<Answer, Error>> {
        let is_stated = self.stated() == Some(at);
        result.iter().for_each(|answer| self.stats += &answer.stats);
        // One that cannot tell leaves the answer to the others.
        if let Err(Error::Unsupported(reason)) = &result
            && !is_stated
            && self.rivals.len() + usize::from(self.stopped.is_some()) > 1
        {
            self.search.note(format_args!("given up: {reason}"));
            self.retire(at);
            return None;
        }
        let Some((limit, lower, upper)) = stop_of(&result) else {
            if result.is_ok() && !is_stated && self.stated().is_some() {
                self.search.note(format_args!("answered with {}", self.rivals[at].name));
            }
            return Some(result);
        };
        self.prove(lower, upper);
        if !is_of_one_search(limit) || (is_stated && limit != Limit::Memory) {
            return Some(result);
        }
        if is_stated {
            self.most_work = self.rivals[at].spent.max(HEAD_START).saturating_mul(OVERTIME);
            self.most_work = self.most_work.max(2 * self.shares.total());
        }
        let is_held = |own: &Result<Answer, Error>| {
            matches!(own, Ok(Report { status: Status::Bounded(_), .. }))
        };
        if !self.stopped.as_ref().is_some_and(is_held) {
            self.stopped = Some(result);
        }
        self.follow_up(at, Some(limit));
        None
    }

    /// Lets a rival whose search has ended wait for its next, if it has one.
    fn follow_up(&mut self, at: usize, limit: Option<Limit>) {
        match self.rivals[at].method.price(limit) {
            Some(price) => self.rivals[at].price = price,
            None => self.retire(at),
        }
    }

    fn retire(&mut self, at: usize) {
        let rival = self.rivals.remove(at);
        rival.notes.iter().for_each(|note| self.search.note(note));
        rival.attempt.iter().for_each(|attempt| self.stats += &attempt.run.progress().stats);
    }

    fn prove(&mut self, lower: Cost, upper: Option<Score>) {
        self.lower_bound = self.lower_bound.max(lower);
        self.upper_bound = self.upper_bound.into_iter().chain(upper).min();
    }

    /// Gives a result the work and the proofs of all the rivals.
    fn conclude(mut self, mut result: Result<Answer, Error>) -> Result<Answer, Error> {
        let running = self.rivals.iter().filter_map(|rival| rival.attempt.as_ref());
        let running =
            running.map(|attempt| attempt.run.progress().stats).max_by_key(|own| own.expanded);
        if self.rivals.len() > 1
            && self.rivals.iter().skip(1).all(|rival| !rival.has_searched())
            && self.stated().is_some()
        {
            self.search.note(match stop_of(&result) {
                Some(_) => "not derived: the rest, because a limit came first",
                None => "not derived: the search was too short to pay for it",
            });
        }
        while !self.rivals.is_empty() {
            self.retire(0);
        }
        let Self { lower_bound, upper_bound, .. } = self;
        let total = |stats: &mut Stats| {
            (stats.expanded, stats.generated) = (self.stats.expanded, self.stats.generated);
            stats.peak_bytes = self.stats.peak_bytes;
        };
        let stop = match &mut result {
            Ok(Report { status, stats, .. }) => {
                total(stats);
                match status {
                    Status::Stopped(stop) => stop,
                    Status::Bounded(held) => {
                        held.lower_bound = held.lower_bound.max(lower_bound);
                        held.upper_bound = held.upper_bound.into_iter().chain(upper_bound).min();
                        if held.solution.cost() <= held.lower_bound
                            && held.solution.score() >= held.upper_bound
                        {
                            *status = Status::Solved(held.solution.clone());
                        }
                        return result;
                    }
                    _ => return result,
                }
            }
            Err(Error::Stopped(stop)) => {
                stop.stats = running.unwrap_or_default();
                &mut **stop
            }
            Err(_) => return result,
        };
        total(&mut stop.stats);
        (stop.lower_bound, stop.upper_bound) = (lower_bound, upper_bound);
        result
    }
}

/// Whether a limit that one search has met leaves room for another.
pub(crate) fn is_of_one_search(limit: Limit) -> bool {
    matches!(limit, Limit::Memory | Limit::States)
}
