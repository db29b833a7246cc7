//! One worker's part in a breadth-first search.
//!
//! All workers run this in step: each branch that decides whether there is another round depends
//! only on what all have received. Where there is a choice of states, the least bytes win, so the
//! results do not depend on the number of workers.

use std::collections::BTreeSet;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::exchange::{Exchange, Parcel, Tally};
use super::mover::Mover;
use super::shard::{Shard, owner};
use crate::limits::Meter;
use crate::store::Id;
use crate::{Cost, Error, Limit};

/// A worker ends its round once it has generated so many bytes of states. This bounds the buffers.
const ROUND: usize = 1 << 20;
/// As in [`Exploration::deepest`](crate::Exploration::deepest).
const EXAMPLES: usize = 10;

/// What to search for, which must be the same in every process.
#[derive(Debug)]
pub(super) struct Plan {
    pub aim: Aim,
    pub width: usize,
    /// Whether a state's successors all lie within one layer of it.
    pub is_undoable: bool,
    pub is_game: bool,
    /// A hash of all this, and of whatever else tells one problem from another.
    pub signature: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Aim {
    Layers,
    Goal { step: Cost, path: bool },
}

#[derive(Debug, Default)]
pub(super) struct Findings {
    /// The number of states at each depth, if that was the aim.
    pub layers: Vec<u64>,
    /// The cost of the nearest goal, if that was the aim and there is one.
    pub cost: Option<Cost>,
    /// Some of the deepest states, or the path to the goal, end to end.
    pub states: Vec<u8>,
}

pub(super) struct Sweep<'a, 'e, 'm> {
    plan: &'a Plan,
    mover: &'a mut dyn Mover,
    exchange: &'a mut Exchange<'e>,
    /// Its counts are those of the whole cluster, as of the last round.
    meter: &'a mut Meter<'m>,
    shard: Shard,
    /// This worker's own counts.
    tally: Tally,
    /// The sum of the workers' peaks.
    peak_bytes: u64,
    /// The first id of each layer, and last the end of the latest.
    bounds: Vec<Id>,
}

impl<'a, 'e, 'm> Sweep<'a, 'e, 'm> {
    pub fn run(
        plan: &'a Plan,
        mover: &'a mut dyn Mover,
        exchange: &'a mut Exchange<'e>,
        meter: &'a mut Meter<'m>,
    ) -> Result<Findings, Error> {
        let (shard, tally) = (Shard::new(plan.width), Tally::default());
        let mut sweep =
            Self { plan, mover, exchange, meter, shard, tally, peak_bytes: 0, bounds: vec![0] };
        sweep.sow()?;
        let findings = match plan.aim {
            Aim::Layers => sweep.count_layers(),
            Aim::Goal { step, path } => sweep.find_goal(step, path),
        };
        sweep.meter.stats.peak_bytes = sweep.peak_bytes;
        findings
    }

    fn count_layers(&mut self) -> Result<Findings, Error> {
        let (mut layers, mut earlier) = (Vec::new(), 0);
        self.share(Vec::new())?;
        while self.meter.stats.stored > earlier {
            self.meter.prove(layers.len() as Cost)?;
            let stored = self.meter.stats.stored;
            self.meter.push(&mut layers, stored - earlier)?;
            earlier = stored;
            self.advance(true)?;
            self.share(Vec::new())?;
        }
        let states = match layers.len().checked_sub(1) {
            Some(deepest) => self.least(deepest, EXAMPLES, |_, _| Ok(true))?,
            None => Vec::new(),
        };
        Ok(Findings { layers, cost: None, states })
    }

    fn find_goal(&mut self, step: Cost, path: bool) -> Result<Findings, Error> {
        let (mut cost, mut earlier) = (0, 0);
        loop {
            let goal = self.least(self.depth(), 1, |mover, state| Ok(mover.is_goal(state)))?;
            if self.meter.stats.stored == earlier {
                return Ok(Findings::default());
            } else if cost == Cost::MAX {
                return Err(Error::Overflow);
            } else if !goal.is_empty() {
                let states = if path { self.trace(goal)? } else { Vec::new() };
                return Ok(Findings { layers: Vec::new(), cost: Some(cost), states });
            }
            (cost, earlier) = (cost.saturating_add(step), self.meter.stats.stored);
            self.meter.prove(cost)?;
            self.advance(!path)?;
        }
    }

    /// The states from a start to `goal`. Each parent is found again in its layer, which at worst
    /// generates every move a second time, but costs neither memory nor traffic during the search.
    fn trace(&mut self, goal: Vec<u8>) -> Result<Vec<u8>, Error> {
        let Plan { width, is_undoable, .. } = *self.plan;
        let holds = |states: &[u8], state: &[u8]| states.chunks_exact(width).any(|it| it == state);
        let (mut path, mut next) = (vec![goal], Vec::new());
        for depth in (0..self.depth()).rev() {
            let child = &path[path.len() - 1];
            let parent = if is_undoable {
                self.mover.successors(child, &mut next)?;
                self.least(depth, 1, |_, state| Ok(holds(&next, state)))?
            } else {
                self.least(depth, 1, |mover, state| {
                    mover.successors(state, &mut next).map(|()| holds(&next, child))
                })?
            };
            if parent.is_empty() {
                let law = match is_undoable {
                    true => "`Problem::is_undoable` is true, but a move cannot be undone",
                    false => "the problem's moves are not deterministic",
                };
                return Err(Error::Model(law.to_owned()));
            }
            path.push(parent);
        }
        path.reverse();
        Ok(path.concat())
    }

    /// Finds layer 0. Every worker lists all the starts, and keeps its own.
    fn sow(&mut self) -> Result<(), Error> {
        let Self { plan, mover, exchange, meter, shard, tally, .. } = self;
        let mut listed = 0;
        tally.signature = plan.signature;
        mover.starts(&mut |start| {
            exchange.alarm.check()?;
            meter.tick()?;
            // There may be no end to the starts.
            listed += 1;
            if listed > meter.state_limit.saturating_mul(8).max(1 << 16) {
                return Err(Limit::States.into());
            }
            // A sum, since their order is of no account.
            let hash = xxh3_64_with_seed(start, plan.signature);
            tally.signature = tally.signature.wrapping_add(hash);
            let is_own = owner(start, exchange.workers()) == exchange.index();
            if is_own { shard.insert(start, meter) } else { Ok(()) }
        })?;
        Ok(self.meter.push(&mut self.bounds, self.shard.end())?)
    }

    /// Finds the next layer. With `discard`, layers that cannot be met again leave the memory.
    fn advance(&mut self, discard: bool) -> Result<(), Error> {
        let depth = self.depth();
        if self.plan.is_undoable {
            self.shard.retire(self.bounds[depth.saturating_sub(1)], discard);
        }
        let mut waiting = self.layer(depth);
        loop {
            let shares = self.expand(&mut waiting)?;
            self.tally.waiting = waiting.len() as u64;
            let parcels = self.round(shares)?;
            parcels.iter().try_for_each(|parcel| self.shard.insert(&parcel.states, self.meter))?;
            if parcels.iter().all(|parcel| parcel.tally.waiting == 0) {
                return Ok(self.meter.push(&mut self.bounds, self.shard.end())?);
            }
        }
    }

    /// Expands a round's worth of states, and sorts their successors by owner.
    fn expand(&mut self, waiting: &mut Range<Id>) -> Result<Vec<Vec<u8>>, Error> {
        let (workers, width) = (self.exchange.workers(), self.plan.width);
        let (mut shares, mut next, mut bytes) = (vec![Vec::new(); workers], Vec::new(), 0);
        while bytes < ROUND
            && let Some(id) = waiting.next()
        {
            self.tick()?;
            let state = self.shard.state(id);
            if self.plan.is_game && self.mover.is_goal(state) {
                continue;
            }
            self.mover.successors(state, &mut next)?;
            for successor in next.chunks_exact(width) {
                shares[owner(successor, workers)].extend_from_slice(successor);
            }
            self.tally.expanded += 1;
            bytes += next.len();
        }
        self.tally.generated += (bytes / width) as u64;
        Ok(shares)
    }

    /// The `count` least states in the whole cluster's layer that pass a test, end to end.
    fn least(
        &mut self,
        depth: usize,
        count: usize,
        mut test: impl FnMut(&mut dyn Mover, &[u8]) -> Result<bool, Error>,
    ) -> Result<Vec<u8>, Error> {
        let mut own = BTreeSet::<Vec<u8>>::new();
        for id in self.layer(depth) {
            self.tick()?;
            let state = self.shard.state(id);
            let may_rank = own.len() < count || own.last().is_some_and(|last| state < &last[..]);
            if may_rank && test(self.mover, state)? {
                own.insert(state.to_vec());
                if own.len() > count {
                    own.pop_last();
                }
            }
        }
        let parcels = self.share(own.into_iter().flatten().collect())?;
        let all: BTreeSet<_> =
            parcels.iter().flat_map(|parcel| parcel.states.chunks(self.plan.width)).collect();
        Ok(all.into_iter().take(count).flatten().copied().collect())
    }

    /// A round in which all workers get the same states from this one.
    fn share(&mut self, states: Vec<u8>) -> Result<Vec<Parcel>, Error> {
        self.round(vec![states; self.exchange.workers()])
    }

    /// Exchanges states, and brings the cluster's counts up to date.
    fn round(&mut self, shares: Vec<Vec<u8>>) -> Result<Vec<Parcel>, Error> {
        self.tally.stored = self.shard.end().into();
        self.tally.peak_bytes = self.meter.stats.peak_bytes;
        let parcels = self.exchange.round(self.tally, shares, self.meter)?;
        if parcels.iter().any(|parcel| parcel.tally.signature != self.tally.signature) {
            return Err(Error::input(
                "the processes were given different searches: their problems, starts or use of \
                 symmetry differ",
            ));
        }
        let sum = |count: fn(&Tally) -> u64| parcels.iter().map(|it| count(&it.tally)).sum();
        let stats = &mut self.meter.stats;
        stats.expanded = sum(|tally| tally.expanded);
        stats.generated = sum(|tally| tally.generated);
        stats.stored = sum(|tally| tally.stored);
        self.peak_bytes = sum(|tally| tally.peak_bytes);
        if stats.stored > self.meter.state_limit { Err(Limit::States.into()) } else { Ok(parcels) }
    }

    #[inline]
    fn tick(&mut self) -> Result<(), Limit> {
        self.exchange.alarm.check()?;
        self.meter.tick()
    }

    /// The depth of the latest layer.
    fn depth(&self) -> usize {
        self.bounds.len() - 2
    }

    fn layer(&self, depth: usize) -> Range<Id> {
        self.bounds[depth]..self.bounds[depth + 1]
    }
}
