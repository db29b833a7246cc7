//! One way to solve a problem, and how far it has come.

use std::pin::Pin;

use statewave::{Cost, Error, Limit, Pace, Progress, Run, Score, Solver, Stats, Store};

use super::Answer;
use crate::work::{Derived, Work};

/// The work that a rival's first preparation waits for.
const FIRST_PRICE: u64 = 1 << 16;
/// The least work of a turn. A turn is also this part of all that the rival has done.
const LEAST_TURN: u64 = 1 << 14;
const TURNS: u64 = 12;
/// A search grows fastest at first, so with less work than this it is taken to grow no faster than
/// the others. Or it would never get the turns in which to show that.
const YOUNG: u64 = 1 << 19;

pub(crate) type Pending<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// What makes a rival's searches. A closure is one, if it makes a single search.
pub(crate) trait Method<'a> {
    /// Derives what the next search needs. If `work` runs out, it is asked again with more.
    fn prepare<'t>(
        &'t mut self,
        work: &'t mut Work<'_>,
        pace: &'t Pace,
    ) -> Pending<'t, Derived<Next<'a>>>
    where
        'a: 't;

    /// About the work of the next preparation, if there is to be one. `limit` is what has ended the
    /// last search, unless that was its [patience](Attempt::patience).
    fn price(&mut self, _limit: Option<Limit>) -> Option<u64> {
        None
    }
}

impl<'a, F: FnMut(&mut Work<'_>) -> Derived<Next<'a>>> Method<'a> for F {
    fn prepare<'t>(
        &'t mut self,
        work: &'t mut Work<'_>,
        _: &'t Pace,
    ) -> Pending<'t, Derived<Next<'a>>>
    where
        'a: 't,
    {
        Box::pin(std::future::ready(self(work)))
    }
}

/// What a preparation leads to.
#[expect(clippy::large_enum_variant, reason = "one is made for each preparation")]
pub(crate) enum Next<'a> {
    Search(Attempt<'a>),
    /// Rivals that needed it, and take its place.
    Rivals(Vec<Rival<'a>>),
}

/// A search whose bounds and answer hold for the problem as it is stated.
pub(crate) struct Attempt<'a> {
    pub run: Run<'a, Answer>,
    pub effort: Effort,
    /// The work after which it is given up for its method's next.
    pub patience: u64,
    /// Whether it is known to beat the search as stated, whatever their bounds say.
    pub is_favoured: bool,
    /// A guess at the most states that any search would meet.
    pub states: f64,
    /// What was derived for it, in words for the user.
    pub notes: Vec<String>,
}

impl<'a> Attempt<'a> {
    pub fn new(run: Run<'a, Answer>, effort: Effort) -> Self {
        let (patience, states) = (u64::MAX, f64::INFINITY);
        Self { run, effort, patience, is_favoured: false, states, notes: Vec::new() }
    }
}

/// The units of [`Work`] that a problem takes in a search. The solver's own are added.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// For each state that is expanded.
    pub expanded: u64,
    /// For each move.
    pub generated: u64,
    /// For each state that is new.
    pub stored: u64,
}

impl Effort {
    /// The work for each expansion, in a search that has done so much.
    fn rate(self, stats: &Stats) -> f64 {
        let solver = match stats.solver {
            Solver::Bfs | Solver::IdaStar => 0,
            Solver::AStar => 8,
            _ => 3,
        };
        let store = stats.store.map_or(0, |store| if store == Store::Dense { 0 } else { 6 });
        let moves = stats.generated as f64 * (self.generated + solver + store) as f64;
        let work = moves + stats.stored as f64 * self.stored as f64;
        (1 + self.expanded) as f64 + work / stats.expanded.max(1) as f64
    }
}

/// Work for one preparation, and the work of the race after which it is given.
#[derive(Clone, Copy)]
pub(crate) struct Grant {
    pub work: u64,
    pub after: u64,
}

pub(crate) struct Rival<'a> {
    /// What it derives, as in "not derived: backward moves".
    pub(super) name: &'static str,
    pub(super) method: Box<dyn Method<'a> + 'a>,
    /// Its search or, while it has none, the work that its preparation should take.
    pub(super) attempt: Option<Attempt<'a>>,
    pub(super) price: u64,
    /// Work that its preparation is given in one piece, once the race has done so much.
    pub(super) grant: Option<Grant>,
    /// However far it trails, the leader does at most this many times its work.
    pub(super) most_behind: f64,
    /// The work that it would need counts this many times, when the leader is chosen.
    pub(super) handicap: f64,
    /// All its work, and the part that went into searching.
    pub(super) spent: u64,
    searched: u64,
    /// The work of its searches when each new bound was reached. A score's bound is negated.
    curve: Vec<(u64, f64)>,
    pub(super) notes: Vec<String>,
}

impl<'a> Rival<'a> {
    /// A rival that prepares once.
    pub fn new(
        name: &'static str,
        prepare: impl FnMut(&mut Work<'_>) -> Derived<Next<'a>> + 'a,
    ) -> Self {
        Self::of(name, prepare)
    }

    pub fn of(name: &'static str, method: impl Method<'a> + 'a) -> Self {
        let (attempt, spent, searched, curve, notes) = Default::default();
        let (method, price, most_behind) = (Box::new(method), FIRST_PRICE, 128.0);
        Self {
            name,
            method,
            attempt,
            price,
            grant: None,
            most_behind,
            handicap: 1.0,
            spent,
            searched,
            curve,
            notes,
        }
    }

    /// Lets its first preparation wait for a grant. That suits one which is nearly always either
    /// quick or well worth it, and would be wasted if it were cut short again and again.
    pub fn granted(self, grant: Option<Grant>) -> Self {
        Self { grant, ..self }
    }

    /// Gives it at least one part in so many of the leader's work.
    pub fn at_most_behind(self, times: u32) -> Self {
        Self { most_behind: times.into(), ..self }
    }

    /// Lets it lead only if it needs so many times less work than the others.
    pub fn handicapped(self, handicap: f64) -> Self {
        Self { handicap, ..self }
    }

    /// Searches for so much work, or for a usual turn. Returns whether the search is over.
    pub(super) async fn search(&mut self, work: Option<u64>, pace: &Pace) -> (bool, Progress) {
        let Some(Attempt { run, effort, patience, .. }) = &mut self.attempt else {
            return (true, Progress::default());
        };
        let (before, work) =
            (run.progress(), work.unwrap_or(LEAST_TURN.max(self.searched / TURNS)));
        let typical = (1 + effort.expanded + 4 * (effort.generated + effort.stored + 6)) as f64;
        let rate = if before.stats.expanded == 0 { typical } else { effort.rate(&before.stats) };
        let is_over = pace.step(run, 1 + (work as f64 / rate) as u64).await;
        let after = run.progress();
        let work = 1 + ((after.work - before.work) as f64 * effort.rate(&after.stats)) as u64;
        *patience = patience.saturating_sub(work);
        (self.spent, self.searched) = (self.spent + work, self.searched + work);
        let bound = match after.upper_bound {
            None => after.lower_bound as f64,
            Some(Score::Finite(score)) => -(score as f64),
            Some(_) => f64::NEG_INFINITY,
        };
        if self.curve.is_empty() || bound > self.bound() {
            self.curve.push((self.searched, bound));
        }
        (is_over, after)
    }

    /// The work that it must do before it can search on.
    pub(super) fn next_price(&self) -> u64 {
        if self.attempt.is_some() { 0 } else { self.price }
    }

    pub(super) fn has_searched(&self) -> bool {
        self.searched > 0
    }

    /// The most that it has proved, where more is better.
    pub(super) fn bound(&self) -> f64 {
        self.curve.last().map_or(f64::NEG_INFINITY, |point| point.1)
    }

    /// The logarithm of the factor by which its work has lately grown for each unit of its bound.
    pub(super) fn growth(&self) -> Option<f64> {
        let (&(reached, bound), earlier) = self.curve.split_last()?;
        let &(work, lower) =
            earlier.iter().rfind(|point| point.0 <= reached / 8).or(earlier.first())?;
        // Being stuck at a bound tells of the growth too.
        let reached = reached.max(self.searched / 4);
        Some((reached as f64 / work as f64).ln() / (bound - lower)).filter(|growth| *growth > 0.0)
    }

    /// The work by which it should have proved `bound`. Work is taken to grow exponentially, as it
    /// has so far or else as `usual`, until it has met all the `states`.
    pub(super) fn projected(&self, bound: f64, usual: f64, states: f64) -> f64 {
        if self.bound() >= bound {
            return self.spent as f64;
        }
        let growth = self.growth().unwrap_or(usual);
        let growth = if self.searched < YOUNG { growth.min(usual) } else { growth };
        let factor = ((bound - self.bound()) * growth).exp();
        let met = self.attempt.as_ref().map(|attempt| attempt.run.progress().stats);
        let met = met.filter(|stats| stats.store.is_some()).map_or(0, |stats| stats.expanded);
        let factor = factor.min(states / met as f64).max(1.0);
        self.spent as f64 + self.searched as f64 * (factor - 1.0)
    }
}

/// The limit that stopped a search, if one did, and the bounds that it had proved.
pub(super) fn stop_of(result: &Result<Answer, Error>) -> Option<(Limit, Cost, Option<Score>)> {
    use statewave::Status::{Bounded, Stopped};
    match result.as_ref().map(|answer| &answer.status) {
        Ok(Stopped(stop)) => Some((stop.limit, stop.lower_bound, stop.upper_bound)),
        Ok(Bounded(held)) => Some((held.limit?, held.lower_bound, held.upper_bound)),
        Err(Error::Stopped(stop)) => Some((stop.limit, stop.lower_bound, stop.upper_bound)),
        _ => None,
    }
}
