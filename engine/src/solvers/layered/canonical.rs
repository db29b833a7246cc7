//! A layered search whose results do not depend on the order within a layer, for states that are
//! spread over processes or kept in files.
//!
//! It finishes every layer, takes the least bytes wherever there is a choice of states, and keeps no
//! parents. All processes run it in step: each branch that decides whether there is another round
//! depends only on what all have received.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::exchange::owner;
use super::{
    Checkpoint, Durable, Exchange, Findings, Keep, Layered, Parcel, Queue, RoundSlice, Tally,
    for_queue, not_undoable,
};
use crate::limits::{Meter, Watch};
use crate::space::{Direction, Space, Worker};
use crate::store::{Batch, Id, Keys, Records, Selection};
use crate::{Cost, Error, Limit};

/// What to search for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Aim {
    Layers { examples: usize },
    Goal { path: bool },
}

impl Aim {
    pub fn keep(self) -> Keep {
        if matches!(self, Self::Goal { path: true }) { Keep::Layers } else { Keep::Nothing }
    }
}

/// The starts that a process owns, and a hash of all starts.
pub(crate) struct Starts {
    own: Selection,
    pub signature: u64,
}

fn record(keys: &Keys, at: usize) -> &[u8] {
    Records::bytes(keys, at..at + 1)
}

impl Starts {
    /// Every process lists all the starts, and keeps its own. `name` tells this search from others.
    pub fn new(
        space: &mut Space<'_>,
        name: &str,
        exchange: Option<&dyn Exchange>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let (process, processes) = exchange.map_or((0, 1), |it| (it.process(), it.processes()));
        let (mut all, seed) =
            (space.list_seeds(Direction::Forward, meter)?, xxh3_64(name.as_bytes()));
        // A sum, since their order is of no account.
        let hashes =
            all.ids.iter().map(|&at| xxh3_64_with_seed(record(&all.keys, at as usize), seed));
        let signature = hashes.fold(seed, u64::wrapping_add);
        all.ids.retain(|&at| owner(record(&all.keys, at as usize), processes) == process);
        let mut own = Selection::like(&all.keys);
        own.extend(all.batch(), &meter.memory)?;
        Ok(Self { own, signature })
    }
}

/// Calls its last argument with the place of each state of a batch that passes.
type Test<'a, 'p> = &'a (
        dyn Fn(
    Batch<'_>,
    &mut Worker<'p>,
    &mut Watch<'_>,
    &mut dyn FnMut(usize),
) -> Result<(), Error>
            + Sync
    );

pub(crate) struct Canonical<'a, 'p, 'm> {
    search: Layered<'a, 'p>,
    exchange: Option<&'a mut dyn Exchange>,
    /// Its counts are those of all processes as of the last round, and this one's since.
    meter: &'a mut Meter<'m>,
    own: Tally,
    /// The sums of the last round.
    all: Tally,
    /// One for each finished layer.
    checkpoints: Vec<Checkpoint>,
    width: usize,
}

impl<'a, 'p, 'm> Canonical<'a, 'p, 'm> {
    /// Searches a packed space, in memory unless it is given a queue. It goes on from the last layer
    /// that the queues of all processes have finished.
    pub async fn run(
        space: &'a mut Space<'p>,
        (aim, starts): (Aim, Starts),
        queue: Option<Box<dyn Queue + 'a>>,
        exchange: Option<&'a mut dyn Exchange>,
        findings: &mut Findings,
        meter: &'a mut Meter<'m>,
    ) -> Result<(), Error> {
        let queue = queue.map_or_else(|| Layered::in_memory(space, aim.keep(), meter), Ok)?;
        let (width, own) = (
            space.abilities().width.unwrap_or(1),
            Tally { signature: starts.signature, ..Tally::default() },
        );
        let search = Layered::on(space, queue, Direction::Forward);
        let mut sweep =
            Self { search, exchange, meter, own, all: own, checkpoints: Vec::new(), width };
        sweep.begin(starts.own, &mut findings.layers)?;
        match aim {
            Aim::Layers { examples } => sweep.count_layers(examples, findings).await,
            Aim::Goal { path } => sweep.find_goal(path, findings).await,
        }?;
        sweep.search.queue.as_durable().map_or(Ok(()), Durable::remove)
    }

    /// Takes up the finished layers, or else finds layer 0.
    fn begin(&mut self, starts: Selection, layers: &mut Vec<u64>) -> Result<(), Error> {
        let finished = self.search.queue.as_durable().map_or(0, |queue| queue.finished());
        let finished = self.share(finished as u64, Vec::new())?;
        let finished = finished.iter().map(|(tally, _)| tally.number).min().unwrap_or(0);
        if let Some(queue) = self.search.queue.as_durable() {
            self.checkpoints = queue.resume(finished as usize, self.meter)?;
        }
        let Some(&Checkpoint { expanded, generated, .. }) = self.checkpoints.last() else {
            self.search.add_seeds(starts, self.meter)?;
            return self.finish_layer(layers);
        };
        (self.own.expanded, self.own.generated) = (expanded, generated);
        let sizes =
            (0..self.checkpoints.len()).map(|depth| self.layer(depth)).map(|it| it.end - it.start);
        let sizes = Vec::from_iter(sizes.flat_map(u64::to_le_bytes));
        layers.resize(self.checkpoints.len(), 0);
        for (_, sizes) in self.share(0, sizes)? {
            layers
                .iter_mut()
                .zip(sizes.as_chunks().0)
                .for_each(|(sum, &it)| *sum += u64::from_le_bytes(it));
        }
        for depth in 0..self.checkpoints.len() - 1 {
            self.search.front.turn(self.layer(depth).end);
        }
        self.search.front.head = self.search.front.end;
        Ok(())
    }

    async fn count_layers(
        &mut self,
        examples: usize,
        findings: &mut Findings,
    ) -> Result<(), Error> {
        let layers = &mut findings.layers;
        while layers.last() != Some(&0) {
            self.meter.prove(layers.len() as Cost - 1).inspect_err(|_| _ = layers.pop())?;
            self.advance(layers).await?;
        }
        layers.pop();
        if let Some(deepest) = layers.len().checked_sub(1) {
            let all: Test<'_, 'p> = &|batch, _, _, pass| {
                (0..batch.ids.len()).for_each(pass);
                Ok(())
            };
            let states = self.least(deepest, examples, all)?;
            findings.states = self.select(&states);
        }
        Ok(())
    }

    async fn find_goal(&mut self, path: bool, findings: &mut Findings) -> Result<(), Error> {
        let step = self.search.space.abilities().least_cost;
        while findings.layers.last() != Some(&0) {
            let depth = findings.layers.len() - 1;
            let cost = (depth as Cost).saturating_mul(step);
            self.meter.prove(cost)?;
            if cost == Cost::MAX {
                return Err(Error::Overflow);
            }
            let goal = self
                .least(depth, 1, &|batch, worker, watch, pass| worker.goals(batch, watch, pass))?;
            if !goal.is_empty() {
                let states = if path { self.trace(depth, goal)? } else { Vec::new() };
                (findings.cost, findings.states) = (Some(cost), self.select(&states));
                break;
            }
            self.meter.prove(cost.saturating_add(step))?;
            self.advance(&mut findings.layers).await?;
        }
        Ok(())
    }

    /// The states from a start to `goal`. Each parent is found again in its layer, which at worst
    /// generates every move a second time, but costs neither memory nor traffic during the search.
    fn trace(&mut self, depth: usize, goal: Vec<u8>) -> Result<Vec<u8>, Error> {
        let (is_undoable, mut path) = (self.search.space.abilities().undoable, vec![goal]);
        for depth in (0..depth).rev() {
            let child = &path[path.len() - 1];
            let parent = if is_undoable {
                let (child, worker) = (self.select(child), &mut self.search.space.workers.first);
                worker.successors(child.batch(), &mut self.meter.watch())?;
                let next = Records::bytes(&worker.found.keys, 0..worker.edges.len()).to_vec();
                let next = BTreeSet::from_iter(next.chunks(self.width));
                self.least(depth, 1, &|batch, _, _, pass| {
                    let is_next =
                        |&at: &usize| next.contains(record(batch.keys, batch.ids[at] as usize));
                    (0..batch.ids.len()).filter(is_next).for_each(pass);
                    Ok(())
                })?
            } else {
                self.least(depth, 1, &|batch, worker, watch, pass| {
                    worker.successors(batch, watch)?;
                    let edges = worker
                        .edges
                        .iter()
                        .filter(|it| record(&worker.found.keys, it.to as usize) == child);
                    edges.for_each(|edge| pass(edge.from as usize));
                    Ok(())
                })?
            };
            if parent.is_empty() {
                let fickle =
                    || Error::Model("the problem's moves are not deterministic".to_owned());
                return Err(if is_undoable { not_undoable() } else { fickle() });
            }
            path.push(parent);
        }
        path.reverse();
        Ok(path.concat())
    }

    /// Finds the next layer.
    async fn advance(&mut self, layers: &mut Vec<u64>) -> Result<(), Error> {
        if self.exchange.is_none() {
            self.search.advance(self.meter).await?;
            return self.finish_layer(layers);
        }
        self.search.turn(self.meter)?;
        loop {
            self.meter.pause().await?;
            let (shares, front) = (self.expand()?, self.search.front);
            let parcels = self.round(front.end - front.head, shares)?;
            self.receive(&parcels)?;
            if parcels.iter().all(|(tally, _)| tally.number == 0) {
                return self.finish_layer(layers);
            }
        }
    }

    /// Expands a round's worth of states, and sorts their successors by owner.
    fn expand(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        let (search, processes) =
            (&mut self.search, self.exchange.as_ref().map_or(1, |it| it.processes()));
        // A round is copied several times on its way.
        let bytes = Some(search.queue.footprint() / 32);
        let states = if search.is_complete() { 0 } else { search.round_size(bytes, self.meter)? };
        let slices = search.expand(states, self.meter, &|_, found, sorted, memory| {
            let owners = Vec::from_iter(
                (0..found.len()).map(|at| owner(record(&found.keys, at), processes)),
            );
            sorted.sort_keys(found, owners.iter().copied(), processes, memory)
        })?;
        let share = |process| {
            let parts = search.slices[..slices].iter().map(|slice| &slice.candidates);
            Vec::from_iter(parts.map(|it| Records::bytes(&it.keys, it.part(process)))).concat()
        };
        Ok((0..processes).map(share).collect())
    }

    /// Offers the queue the states that have arrived.
    fn receive(&mut self, parcels: &[Parcel]) -> Result<(), Error> {
        let Layered { space, queue, slices, .. } = &mut self.search;
        let parts =
            Vec::from_iter(parcels.iter().flat_map(|(_, states)| states.chunks(self.width << 14)));
        slices.resize_with(parts.len().max(slices.len()), || RoundSlice::new(space.keys()));
        let (tasks, queue) = (parts.iter().zip(slices), &**queue);
        space.workers.each(
            parts.len() > parcels.len(),
            tasks,
            self.meter,
            &|(states, slice), worker, watch| {
                worker.found.load(states);
                Ok(for_queue(queue, &mut worker.found, &mut slice.candidates, watch.memory)?)
            },
        )?;
        self.search.add(parts.len(), self.meter)
    }

    fn finish_layer(&mut self, layers: &mut Vec<u64>) -> Result<(), Error> {
        self.count_own();
        let Layered { space, queue, .. } = &mut self.search;
        let work =
            Checkpoint { expanded: self.own.expanded, generated: self.own.generated, stored: 0 };
        if let Some(queue) = queue.as_durable() {
            queue.finish(work, &mut space.workers, self.meter)?;
        }
        let stored = queue.len();
        self.meter.memory.push(&mut self.checkpoints, Checkpoint { stored, ..work })?;
        let sizes = self.share(stored - self.search.front.end, Vec::new())?;
        Ok(self.meter.memory.push(layers, sizes.iter().map(|(tally, _)| tally.number).sum())?)
    }

    /// The `count` least states in the layer of all processes that pass a test, end to end.
    fn least(&mut self, depth: usize, count: usize, test: Test<'_, 'p>) -> Result<Vec<u8>, Error> {
        let own = Mutex::new(BTreeSet::<Vec<u8>>::new());
        self.search.scan(self.layer(depth), self.meter, &|_, batch, worker, watch| {
            watch.tick()?;
            test(batch, worker, watch, &mut |at| {
                let (state, Ok(mut own)) = (record(batch.keys, batch.ids[at] as usize), own.lock())
                else {
                    return;
                };
                if own.len() < count || own.last().is_some_and(|last| state < &last[..]) {
                    own.insert(state.to_vec());
                    (own.len() > count).then(|| own.pop_last());
                }
            })
        })?;
        let parcels = self.share(0, own.into_inner().into_iter().flatten().flatten().collect())?;
        let all =
            BTreeSet::from_iter(parcels.iter().flat_map(|(_, states)| states.chunks(self.width)));
        Ok(all.into_iter().take(count).flatten().copied().collect())
    }

    /// A round in which all processes get the same from this one.
    fn share(&mut self, number: u64, bytes: Vec<u8>) -> Result<Vec<Parcel>, Error> {
        self.round(number, vec![bytes; self.exchange.as_ref().map_or(1, |it| it.processes())])
    }

    /// Exchanges states, and brings the counts of all processes up to date.
    fn round(&mut self, number: u64, shares: Vec<Vec<u8>>) -> Result<Vec<Parcel>, Error> {
        self.count_own();
        let own = Tally { number, ..self.own };
        let parcels = match &mut self.exchange {
            Some(exchange) => exchange.round(own, shares, self.meter)?,
            None => shares.into_iter().map(|states| (own, states)).collect(),
        };
        if parcels.iter().any(|(tally, _)| tally.signature != own.signature) {
            return Err(Error::input(
                "the processes were given different searches: their problems, starts or use of \
                 symmetry differ",
            ));
        }
        let sum = |count: fn(&Tally) -> u64| parcels.iter().map(|(tally, _)| count(tally)).sum();
        let stats = &mut self.meter.stats;
        [stats.expanded, self.all.expanded] = [sum(|tally| tally.expanded); 2];
        [stats.generated, self.all.generated] = [sum(|tally| tally.generated); 2];
        (stats.stored, stats.peak_bytes) =
            (sum(|tally| tally.stored), sum(|tally| tally.peak_bytes));
        if stats.stored > self.meter.state_limit { Err(Limit::States.into()) } else { Ok(parcels) }
    }

    /// Adds to this process's tally what the meter has counted since the last time.
    fn count_own(&mut self) {
        let (stats, all) = (&self.meter.stats, &mut self.all);
        self.own.expanded += stats.expanded - std::mem::replace(&mut all.expanded, stats.expanded);
        self.own.generated +=
            stats.generated - std::mem::replace(&mut all.generated, stats.generated);
        (self.own.stored, self.own.peak_bytes) =
            (self.search.queue.len(), self.meter.memory.peak());
    }

    /// The places of this process's part of a layer.
    fn layer(&self, depth: usize) -> Range<u64> {
        depth.checked_sub(1).map_or(0, |before| self.checkpoints[before].stored)
            ..self.checkpoints[depth].stored
    }

    fn select(&self, states: &[u8]) -> Selection {
        let mut keys = self.search.space.keys().empty();
        Records::load(&mut keys, states);
        Selection { ids: (0..keys.len() as Id).collect(), keys }
    }
}
