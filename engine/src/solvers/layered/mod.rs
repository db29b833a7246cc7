//! Breadth-first search, a layer at a time: the one search under `bfs`, exploration, tables of
//! equal costs, clusters and searches on disk.
//!
//! A layer is expanded in rounds. Threads each expand a slice of the round, and sort the successors
//! by shard. In a cluster, an exchange then carries them to the process that owns them. Last,
//! each shard of the [`Queue`] takes its candidates, slice by slice, and keeps those that are new.
//! No step is serial, and none depends on the number of threads.

#[cfg(any(feature = "cluster", feature = "files"))]
mod canonical;
#[cfg(any(feature = "cluster", feature = "files"))]
mod durable;
#[cfg(any(feature = "cluster", feature = "files"))]
mod exchange;
mod interned;
mod on_ranks;
mod order;
mod queue;
mod ranked;

#[cfg(any(feature = "cluster", feature = "files"))]
pub(crate) use self::{
    canonical::{Aim, Canonical, Starts},
    durable::{Checkpoint, Durable},
    exchange::{Exchange, Parcel, Tally},
};
pub(crate) use queue::{Keep, Queue, VisitBatch};

use std::ops::Range;
use std::sync::Mutex;

use crate::limits::{Memory, Meter, Watch};
use crate::space::{Abilities, Direction, Flood, Front, Space, Worker};
use crate::store::{Batch, Candidates, Keys, Selection, StateRegistry};
use crate::{Error, Limit};
use interned::InternedQueue;
use on_ranks::OnRanks;
use ranked::RankedQueue;

/// About the least bytes of successors in a round that is sorted into shards, and the bytes in each
/// slice of it, or in a round that is not: few enough to stay in the cache.
const ROUND_BYTES: u64 = 2 << 20;
const SLICE_BYTES: u64 = 128 << 10;

/// What a search by layers has found, which outlasts a limit.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    /// The number of states at each depth.
    pub layers: Vec<u64>,
    /// The cost of the nearest goal, if that was the aim and there is one.
    #[cfg(any(feature = "cluster", feature = "files"))]
    pub cost: Option<crate::Cost>,
    /// Some of the deepest states, or the path to the goal.
    pub states: Selection,
}

/// A search in progress. Its states have places, in order of discovery.
pub(crate) struct Layered<'a, 'p> {
    pub space: &'a mut Space<'p>,
    pub queue: Box<dyn Queue + 'a>,
    pub front: Front,
    /// Whether a step may go on through later layers, for a user who need not see each.
    pub skips_layers: bool,
    /// If goals are sought, the place up to which states have been tested.
    tested: Option<u64>,
    direction: Direction,
    slices: Vec<RoundSlice>,
    /// How many states a flood makes room for. It doubles whenever one state has more moves.
    room: usize,
}

struct RoundSlice {
    candidates: Candidates,
    expanded: u64,
    generated: u64,
}

impl RoundSlice {
    fn new(like: &Keys) -> Self {
        Self { candidates: Candidates::like(like), expanded: 0, generated: 0 }
    }

    /// Counts the moves from the states at some places, and gives the worker their candidates.
    fn expand(
        &mut self,
        queue: &dyn Queue,
        places: Range<u64>,
        (direction, is_game): (Direction, bool),
        Worker { expander, edges, found, .. }: &mut Worker<'_>,
        watch: &mut Watch<'_>,
    ) -> Result<(), Error> {
        let mut place = places.start;
        queue.read(places, &mut |batch| {
            let mut first = 0;
            while first < batch.ids.len() {
                // Play ends at a goal.
                let rest = first..batch.ids.len();
                let goal = is_game.then(|| expander.find_goal(batch.part(rest.clone()))).flatten();
                let part = first..goal.map_or(rest.end, |goal| first + goal);
                (first, self.expanded) = (part.end + 1, self.expanded + part.len() as u64);
                expander.expand(direction, batch, part, edges, &mut found.keys, watch)?;
                self.generated += edges.len() as u64;
                queue.sift(edges, place, found);
            }
            place += batch.ids.len() as u64;
            Ok(())
        })
    }
}

impl<'a, 'p> Layered<'a, 'p> {
    /// A search in memory, at layer 0.
    pub fn new(
        space: &'a mut Space<'p>,
        direction: Direction,
        keep: Keep,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let seeds = space.list_seeds(direction, meter)?;
        let queue = Self::in_memory(space, keep, meter)?;
        let mut search = Self::on(space, queue, direction);
        search.add_seeds(seeds, meter).map(|()| search)
    }

    fn in_memory(
        space: &Space<'p>,
        keep: Keep,
        meter: &Meter<'_>,
    ) -> Result<Box<dyn Queue + 'a>, Limit> {
        let is_undoable = space.abilities().undoable && !space.abilities().game;
        Ok(match &space.registry {
            StateRegistry::Ranks(bound) => {
                Box::new(RankedQueue::new(*bound, keep, is_undoable, &meter.memory)?)
            }
            StateRegistry::Interned(like) => {
                let is_packed = matches!(like.keys(), Keys::Packed(_));
                let may_shard = is_packed || space.abilities().has_light_states();
                Box::new(InternedQueue::new(like.empty(), keep, is_undoable, may_shard))
            }
        })
    }

    fn on(space: &'a mut Space<'p>, queue: Box<dyn Queue + 'a>, direction: Direction) -> Self {
        let (front, slices) = (Front::default(), Vec::new());
        Self { space, queue, front, skips_layers: false, tested: None, direction, slices, room: 64 }
    }

    fn add_seeds(&mut self, seeds: Selection, meter: &mut Meter<'_>) -> Result<(), Error> {
        let mut seeds = Candidates::from(seeds);
        if self.queue.keeps_parents() {
            meter.memory.cover(&mut seeds.parents, seeds.ids.len(), 0)?;
        }
        let mut sorted = Candidates::like(&seeds.keys);
        for_queue(&*self.queue, &mut seeds, &mut sorted, &meter.memory)?;
        self.queue.add(&[&sorted], &self.front, &mut self.space.workers, meter)?;
        sorted.free(&meter.memory);
        meter.stats.stored += self.queue.len();
        Ok(())
    }

    /// The places of the layer being found.
    pub fn latest(&self) -> Range<u64> {
        self.front.end..self.queue.len()
    }

    /// Whether the latest layer is whole.
    pub fn is_complete(&self) -> bool {
        self.front.head == self.front.end
    }

    /// Goes on from a whole layer to find the next.
    pub fn turn(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        self.front.turn(self.queue.len());
        self.queue.begin(&self.front, &mut self.space.workers, meter)
    }

    /// Finds the whole of the next layer.
    pub async fn advance(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        self.turn(meter)?;
        while !self.is_complete() {
            meter.pause().await?;
            self.step(meter)?;
        }
        Ok(())
    }

    /// Expands some of the states that wait.
    pub fn step(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        let (head, len) = (self.front.head, self.queue.len());
        let bytes = self.queue.is_sharded().then(|| self.queue.footprint() / 4);
        let states = self.round_size(bytes, meter)?;
        let result = match self.flood(meter) {
            Ok(false) => {
                self.expand(states, meter, &for_queue).and_then(|slices| self.add(slices, meter))
            }
            flooded => flooded.map(drop),
        };
        meter.stats.stored += self.queue.len() - len;
        result?;
        let Some(watcher) = &self.space.watcher else { return Ok(()) };
        self.queue.read(head..self.front.head, &mut |batch| {
            watcher(batch);
            Ok(())
        })
    }

    /// The places of the goals that have been found since the last call, in order.
    pub fn new_goals(&mut self, meter: &mut Meter<'_>) -> Result<Vec<u64>, Error> {
        let places = self.tested.replace(self.queue.len()).unwrap_or(0)..self.queue.len();
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let goals = Mutex::new(Vec::new());
        self.scan(places, meter, &|first, batch, worker, watch| {
            let found =
                &mut |at| goals.lock().into_iter().for_each(|mut it| it.push(first + at as u64));
            worker.goals(batch, watch, found)
        })?;
        let mut goals = goals.into_inner().unwrap_or_default();
        goals.sort_unstable();
        Ok(goals)
    }

    /// Shows `visit` the states at some places, a batch and its first place at a time, on any thread
    /// and in any order.
    fn scan(
        &mut self,
        places: Range<u64>,
        meter: &mut Meter<'_>,
        visit: Scan<'_, 'p>,
    ) -> Result<(), Error> {
        let (queue, workers, states) =
            (&*self.queue, &mut self.space.workers, places.end - places.start);
        // Looking at a state is far less work than expanding it.
        let slices = workers.slices((states / 4).min(1 << 30) as usize) as u64;
        let border = |slice: u64| places.start + states * slice / slices;
        let scan = workers.each(slices > 1, 0..slices, meter, &|slice, worker, watch| {
            let mut place = border(slice);
            queue.read(place..border(slice + 1), &mut |batch| {
                place += batch.ids.len() as u64;
                visit(place - batch.ids.len() as u64, batch, worker, watch)
            })
        });
        scan.map(drop)
    }

    /// Copies of the states at some places.
    pub fn select(&self, places: Range<u64>, meter: &Meter<'_>) -> Result<Selection, Error> {
        let mut states = Selection::like(self.space.keys());
        self.queue.read(places, &mut |batch| Ok(states.extend(batch, &meter.memory)?))?;
        Ok(states)
    }

    /// The states from a seed to a state of the latest layer.
    pub fn trace(&mut self, place: u64, meter: &mut Meter<'_>) -> Result<Selection, Error> {
        self.queue.trace(place, self.front.depth, &mut self.space.workers.first, meter)
    }

    /// The bytes that a successor takes in a round.
    fn move_bytes(&self) -> u64 {
        let Abilities { width, state_size, state_owns_memory, .. } = *self.space.abilities();
        4 * u64::from(self.queue.keeps_parents())
            + match self.space.keys() {
                Keys::Ranks => 4,
                Keys::Packed(_) => width.unwrap_or(1) as u64,
                Keys::States(_) => {
                    state_size.max(1) as u64 + if state_owns_memory { 64 } else { 0 }
                }
            }
    }

    /// How many states to expand in the next round: a small one, or one that would gladly have so
    /// many bytes of successors.
    fn round_size(&self, large: Option<u64>, meter: &mut Meter<'_>) -> Result<usize, Limit> {
        let states = |bytes: u64| bytes / self.move_bytes() / meter.branching();
        let most = match large {
            Some(bytes) => states(ROUND_BYTES.max(bytes)).max(1),
            None => states(SLICE_BYTES).clamp(16, 1024),
        };
        let most = most.min(self.front.end - self.front.head) as usize;
        // Only a search that may end within the layer can waste work.
        if self.tested.is_some() { meter.batch(most) } else { meter.allowance(most) }
    }

    /// Expands and stores in one loop, if the layer suits that.
    fn flood(&mut self, meter: &mut Meter<'_>) -> Result<bool, Error> {
        let Self { space, queue, front, .. } = self;
        if self.direction == Direction::Backward || space.abilities().game {
            return Ok(false);
        }
        let most_states = queue.len().saturating_add(meter.state_limit - meter.stats.stored);
        let states = (meter.stats.expanded / 16).clamp(256, 1 << 14);
        let last_head = front.head + meter.slice().expansions.clamp(1, states);
        let Some(flood) = queue.open(front, self.room, &mut meter.watch())? else {
            return Ok(false);
        };
        let mut flood = Flood {
            last_head,
            most_states,
            widest: if self.skips_layers { flood.widest } else { 0 },
            goal: self.tested,
            ..flood
        };
        let result = space.workers.first.expander.flood(&mut flood, &mut meter.watch());
        let Flood { len, generated, goal, is_full, front: reached, .. } = flood;
        queue.close(len, &meter.memory)?;
        meter.stats.expanded += reached.head - front.head;
        meter.stats.generated += generated;
        if is_full && reached.head == front.head && queue.len() <= most_states {
            self.room *= 2;
        }
        (*front, self.tested) = (reached, goal);
        result.map(|()| true)
    }

    /// Expands the next so many states, and has `sort` put the successors of each slice in order.
    /// Returns the number of slices.
    fn expand(
        &mut self,
        states: usize,
        meter: &mut Meter<'_>,
        sort: Sort<'_>,
    ) -> Result<usize, Error> {
        let bytes = states as u64 * meter.branching() * self.move_bytes();
        let least = if self.queue.is_sharded() { bytes.div_ceil(SLICE_BYTES) as usize } else { 1 };
        let Self { space, queue, slices, direction, .. } = self;
        let count = space.workers.slices(states).max(least).max(1);
        slices.resize_with(count.max(slices.len()), || RoundSlice::new(space.keys()));
        let (queue, head, is_game) = (&**queue, self.front.head, space.abilities().game);
        let (outputs, on_ranks) =
            (slices[..count].iter_mut(), OnRanks::new(space, queue, *direction));
        space.workers.expand(states, outputs, meter, &|(part, slice), worker, watch| {
            let places = head + part.start as u64..head + part.end as u64;
            (slice.expanded, slice.generated) = (0, 0);
            worker.found.clear();
            match &on_ranks {
                Some(on_ranks) => on_ranks.expand(places, slice, worker, watch),
                None => slice.expand(queue, places, (*direction, is_game), worker, watch),
            }?;
            Ok(sort(queue, &mut worker.found, &mut slice.candidates, watch.memory)?)
        })?;
        self.front.head += states as u64;
        for slice in &slices[..count] {
            meter.stats.expanded += slice.expanded;
            meter.stats.generated += slice.generated;
        }
        Ok(count)
    }

    /// Offers the queue the candidates of so many slices.
    fn add(&mut self, slices: usize, meter: &mut Meter<'_>) -> Result<(), Error> {
        let candidates =
            Vec::from_iter(self.slices[..slices].iter().map(|slice| &slice.candidates));
        self.queue.add(&candidates, &self.front, &mut self.space.workers, meter)
    }
}

type Scan<'a, 'p> =
    &'a (dyn Fn(u64, Batch<'_>, &mut Worker<'p>, &mut Watch<'_>) -> Result<(), Error> + Sync);

/// Moves the successors of a slice from its thread's buffer to its own.
type Sort<'a> =
    &'a (dyn Fn(&dyn Queue, &mut Candidates, &mut Candidates, &Memory) -> Result<(), Limit> + Sync);

/// The [`Sort`] that gives the order in which the queue takes its candidates.
fn for_queue(
    queue: &dyn Queue,
    found: &mut Candidates,
    sorted: &mut Candidates,
    memory: &Memory,
) -> Result<(), Limit> {
    if queue.is_sharded() {
        return queue.shard(found, sorted, memory);
    }
    sorted.take(found);
    Ok(())
}

fn not_undoable() -> Error {
    Error::Model("`Problem::is_undoable` is true, but a move cannot be undone".to_owned())
}
