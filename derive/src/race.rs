//! `auto`: a blind search that pauses now and then, to let derived searches try.
//!
//! The *host* is the search that would run anyway. It is never started again, so all that its
//! *rivals* cost is their own work, and that is held to a small share of the host's. A rival earns
//! more by proving a bound that the host would need far more work for. Bidirectional search then
//! becomes the host. An informed search does not, since only the host is sure to end soon if there
//! is no solution.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use statewave::{Cost, Error, Limit, Search, Solver, Stats, Status, Store};

use crate::analysis::Analysis;
use crate::backward::Backward;
use crate::equipped::Equipped;
use crate::informed::{Guide, Informed, Progress};
use crate::trials::{Answer, Trials, Watcher};
use crate::work::{Derived, Halt, Work};

/// The host's work before the first pause. It then doubles from one to the next.
const FIRST_PAUSE: u64 = 1 << 18;
/// The rivals together may do one part in this many of the host's work,
const SHARE: u64 = 6;
/// but one that leads may do this many times the host's work.
const LEADING_SHARE: u64 = 16;
/// A rival leads if the host would need this many times its work for its bound.
const LEAD: f64 = 2.0;
/// With no more states than this, the host will end soon whatever its bound.
const FEW_STATES: f64 = (1 << 26) as f64;
/// With no more than this, searching from the other end as well could only double a short search.
const VERY_FEW_STATES: f64 = (1 << 21) as f64;
/// The least work that is worth starting on.
const LEAST_ATTEMPT: u64 = 1 << 17;
const MOST_GOALS: usize = 1 << 8;

const INFORMED: usize = 0;
const BIDIRECTIONAL: usize = 1;

/// Something that is derived once there is credit for it.
enum Awaited<T> {
    /// The credit that the next attempt needs.
    Needs(u64),
    Ready(T),
    Blocked,
}

impl<T> Awaited<T> {
    fn is_blocked(&self) -> bool {
        matches!(self, Self::Blocked)
    }

    /// Makes an attempt if one is due, and returns the work that it took.
    fn attempt(
        &mut self,
        (search, what): (&Search, &str),
        credit: u64,
        derive: impl FnOnce(&mut Work<'_>) -> Derived<T>,
    ) -> Result<u64, Error> {
        if !matches!(self, Self::Needs(needed) if *needed <= credit) {
            return Ok(0);
        }
        let mut work = Work::new(search, credit.min(Work::MOST));
        let blocked = |reason: &dyn std::fmt::Display| {
            search.note(format_args!("not derived: {what}, because {reason}"));
            Self::Blocked
        };
        *self = match search.stage("deriving", || derive(&mut work)) {
            Ok(derived) => Self::Ready(derived),
            Err(Halt::Exhausted) if credit < Work::MOST => Self::Needs(credit * 2),
            Err(Halt::Error(Error::Stopped(stop))) if Trials::is_of_one_search(stop.limit) => {
                blocked(&format_args!("of the {} limit", stop.limit.name()))
            }
            Err(halt) => blocked(&halt.reason()?),
        };
        Ok(work.spent)
    }
}

/// Why the host is stopped.
enum Verdict {
    Done(Box<Answer>),
    Bidirectional(Arc<Backward>),
}

pub(crate) struct Race<'a> {
    trials: Trials<'a>,
    /// The work of all hosts so far, and that of the present one and its bound at each pause.
    work: u64,
    pauses: Vec<(u64, Cost)>,
    analysis: Awaited<Arc<Analysis>>,
    backward: Awaited<Arc<Backward>>,
    informed: Awaited<Informed>,
    /// The work of the analysis, and that of each rival within its share.
    analysed: u64,
    spent: [u64; 2],
    /// The work of informed search beyond its share.
    led: u64,
    /// The work of the last bidirectional trial, and that for each of its states.
    last_meeting: u64,
    meeting_rate: u64,
}

impl<'a> Race<'a> {
    /// `watcher` sees the hosts' states alone.
    pub fn run(trials: Trials<'a>, watcher: Watcher<'_>) -> Result<Answer, Error> {
        let mut race = Self {
            trials,
            work: 0,
            pauses: Vec::new(),
            analysis: Awaited::Needs(LEAST_ATTEMPT),
            backward: Awaited::Needs(LEAST_ATTEMPT),
            informed: Awaited::Needs(4 * LEAST_ATTEMPT),
            analysed: 0,
            spent: [0; 2],
            led: 0,
            last_meeting: LEAST_ATTEMPT / 2,
            meeting_rate: 32,
        };
        let result = race.finish(watcher);
        match (&race.analysis, &race.informed) {
            (_, Awaited::Ready(informed)) => {
                informed.report(&race.trials);
                race.trials.prove(informed.bound);
            }
            (Awaited::Needs(_), _) => {
                race.trials.search.note("not derived: the search was too short to pay for it")
            }
            _ => {}
        }
        race.trials.conclude(result)
    }

    fn finish(&mut self, watcher: Watcher<'_>) -> Result<Answer, Error> {
        let mut backward = None;
        let answer = loop {
            match self.host(backward.as_deref(), watcher)? {
                Verdict::Bidirectional(moves) => backward = Some(moves),
                Verdict::Done(answer) => break *answer,
            }
        };
        if !matches!(&answer.status, Status::Stopped(stop) if stop.limit == Limit::Memory) {
            return Ok(answer);
        }
        // The rivals have no one left to wait for, but must not search for ever in its place.
        self.work = self.work.max(FIRST_PAUSE).saturating_mul(SHARE * LEADING_SHARE);
        (self.backward, self.pauses) = (Awaited::Blocked, Vec::new());
        match self.turn()? {
            Some(Verdict::Done(answer)) => Ok(*answer),
            _ => Ok(answer),
        }
    }

    fn host(
        &mut self,
        backward: Option<&Backward>,
        watcher: Watcher<'_>,
    ) -> Result<Verdict, Error> {
        let Trials { model, search, .. } = self.trials;
        let (earlier, effort) =
            (self.work, self.trials.effort + backward.map_or(0, Backward::effort));
        self.pauses.clear();
        let (due, paused) = (AtomicU64::new(FIRST_PAUSE), Mutex::new((&mut *self, None)));
        let pause = |stats: &Stats, bound: Cost| {
            let work = stats.generated * (effort + overhead(stats));
            if work < due.load(Relaxed) {
                return true;
            }
            due.store(2 * work, Relaxed);
            let (race, verdict) = &mut *paused.lock().unwrap_or_else(PoisonError::into_inner);
            race.work = earlier + work;
            race.pauses.push((work, bound));
            *verdict = race.turn().transpose();
            verdict.is_none()
        };
        let answer = match backward {
            None => model.solve_as_stated(search, watcher, Some(&pause))?,
            Some(backward) => {
                let (search, problem) = (search.clone(), Equipped::reversible(model, backward));
                search.solver(Solver::Bidirectional).solve_pausing(
                    &problem,
                    watcher,
                    Some(&pause),
                )?
            }
        };
        let (_, verdict) = paused.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.trials.count(&answer);
        verdict.unwrap_or(Ok(Verdict::Done(answer.into())))
    }

    /// What a rival may spend. The one that has spent less goes first.
    fn credit(&self, rival: usize) -> u64 {
        let are_in = [!self.informed.is_blocked(), !self.backward.is_blocked()];
        match are_in[1 - rival] && self.spent[rival] > self.spent[1 - rival] {
            true => 0,
            false => {
                (self.work / SHARE).saturating_sub(self.analysed + self.spent[0] + self.spent[1])
            }
        }
    }

    /// Whether a bound is a lead for so much work. The host's work is taken to grow exponentially
    /// with its bound, as it did between the two pauses nearest to this one.
    fn leads(&self, bound: Cost, spent: u64) -> bool {
        let mut pauses = vec![(1, 0)];
        pauses.extend(&self.pauses);
        pauses.dedup_by_key(|pause| pause.1);
        let later =
            pauses.partition_point(|pause| pause.1 < bound).clamp(1, pauses.len().max(2) - 1);
        let (Some(&(less, lower)), Some(&(more, higher))) =
            (pauses.get(later - 1), pauses.get(later))
        else {
            return bound > 0;
        };
        let steps = (bound as f64 - lower as f64) / (higher - lower) as f64;
        let needed = less as f64 * (more as f64 / less as f64).powf(steps);
        needed > LEAD * spent as f64
    }

    fn turn(&mut self) -> Result<Option<Verdict>, Error> {
        let Trials { model, search, .. } = self.trials;
        let credit = (self.work / SHARE).saturating_sub(self.analysed);
        self.analysed +=
            self.analysis.attempt((search, "anything"), credit, |work| model.analyse(work))?;
        let Awaited::Ready(analysis) = &self.analysis else { return Ok(None) };
        let analysis = Arc::clone(analysis);
        match self.estimate(&analysis)? {
            None => self.meet(&analysis),
            verdict => Ok(verdict),
        }
    }

    /// The turn of bidirectional search.
    fn meet(&mut self, analysis: &Arc<Analysis>) -> Result<Option<Verdict>, Error> {
        let Trials { model, search, .. } = self.trials;
        self.spent[BIDIRECTIONAL] += self.backward.attempt(
            (search, "backward moves"),
            self.credit(BIDIRECTIONAL),
            |work| {
                // Checking candidates by the real rules takes work that the statistics do not show.
                analysis.ensure_exact()?;
                let backward = Backward::new(model, analysis, MOST_GOALS, work)?;
                search.note(&backward);
                Ok(Arc::new(backward))
            },
        )?;
        let (Awaited::Ready(backward), credit) = (&self.backward, self.credit(BIDIRECTIONAL))
        else {
            return Ok(None);
        };
        if credit < 2 * self.last_meeting {
            return Ok(None);
        }
        let (backward, states) = (Arc::clone(backward), credit / self.meeting_rate);
        let search = search.clone().solver(Solver::Bidirectional).state_limit(states);
        let answer = self.trials.run(&search, &Equipped::reversible(model, &backward), None)?;
        let Status::Stopped(stop) = &answer.status else {
            return Ok(Some(Verdict::Done(answer.into())));
        };
        let effort = self.trials.effort + backward.effort() + overhead(&stop.stats);
        self.last_meeting = stop.stats.generated * effort;
        self.meeting_rate = (self.last_meeting / stop.stats.stored.max(1)).max(1);
        self.spent[BIDIRECTIONAL] += self.last_meeting;
        if !Trials::is_of_one_search(stop.limit) {
            return Ok(Some(Verdict::Done(answer.into())));
        }
        let is_tiny =
            matches!(&self.informed, Awaited::Ready(own) if own.states <= VERY_FEW_STATES);
        // Where moves only go one way, the two sides together may have all of the host's states.
        let may_host = backward.is_undoable && !is_tiny;
        let leads = may_host && self.leads(stop.lower_bound, self.last_meeting);
        if leads || stop.stats.stored < states {
            self.backward = Awaited::Blocked;
        }
        Ok(leads.then_some(Verdict::Bidirectional(backward)))
    }

    /// The turn of informed search.
    fn estimate(&mut self, analysis: &Arc<Analysis>) -> Result<Option<Verdict>, Error> {
        let (trials, credit) = (&self.trials, self.credit(INFORMED));
        let credit = match trials.search.saves_tables() {
            true => Work::MOST,
            false => credit.saturating_mul(Work::MOST / trials.share(Work::MOST)),
        };
        let work = self.informed.attempt((trials.search, "pattern databases"), credit, |work| {
            Ok(Informed::new(Guide::first(analysis, work)?, None, trials))
        })?;
        self.spent[INFORMED] += trials.share(work);
        while let Awaited::Ready(Informed { bound, states, .. }) = self.informed {
            let spent = self.spent[INFORMED] + self.led;
            let is_behind = self.pauses.last().is_some_and(|pause| bound < pause.1);
            let leads = self.pauses.last().is_some_and(|pause| pause.1 < bound)
                && states > FEW_STATES
                && spent / LEADING_SHARE < self.work
                && self.leads(bound, 2 * spent);
            let credit = if leads { u64::MAX } else { self.credit(INFORMED) };
            let Awaited::Ready(informed) = &mut self.informed else { break };
            if is_behind {
                informed.fall_behind();
            }
            match informed.step(&mut self.trials, credit, None)? {
                Progress::Waiting => break,
                Progress::Worked(work) if leads => self.led += work,
                Progress::Worked(work) => self.spent[INFORMED] += work,
                Progress::Done(answer) => return Ok(Some(Verdict::Done(answer.into()))),
                Progress::Stopped(_) => {
                    informed.report(&self.trials);
                    self.informed = Awaited::Blocked;
                }
            }
        }
        Ok(None)
    }
}

/// About the units of work that a solver and its store add to each move.
fn overhead(stats: &Stats) -> u64 {
    let solver = match stats.solver {
        Solver::Bfs => 0,
        Solver::AStar => 8,
        _ => 3,
    };
    solver + if stats.store == Some(Store::Dense) { 0 } else { 6 }
}
