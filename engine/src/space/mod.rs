//! A problem and a store, seen by the solvers as a graph of ids.
//!
//! The problem's type ends here, at the [`Expander`]. The stores below and the solvers above are
//! compiled once.

mod aspect;
mod claims;
mod expander;
mod flood;
mod keys;
mod replay;
mod subject;
mod typed;
mod view;
mod workers;

pub(crate) use aspect::{Aspect, IsDecisive, Sketch};
pub(crate) use claims::{FALSE_HEURISTIC, Split, false_claim, misestimate, refute, shortfall};
pub(crate) use expander::{Direction, Edge, Expander};
pub(crate) use flood::{Flood, FloodQueue, Front};
pub(crate) use replay::{Draft, fickle};
pub(crate) use subject::{AnyView, Subject, Watcher};
pub(crate) use view::{Abilities, StrayRank, View};
pub(crate) use workers::{Worker, Workers};

use std::mem::take;
use std::ops::Range;

use crate::limits::{Memory, Meter};
use crate::pool::Pool;
use crate::store::{
    Batch, Candidates, Id, Interner, Keys, List, Records, Selection, StateRegistry,
};
use crate::{Cost, Error, Gain, Lattice, Limit, Odds, Outcome, Player, RankMoves, Store};
use workers::FEWEST_STATES;

/// About how many successors are generated before they are interned.
const WAITING: u64 = 1024;

/// Takes the moves of a batch in order, in one or more runs. No state's moves are split.
pub(crate) type Edges = Vec<Vec<Edge>>;

/// States by id, and the moves between them.
pub(crate) trait Graph {
    /// A number above every id so far.
    fn bound(&self) -> usize;

    /// No move costs more.
    fn most_cost(&self) -> Cost;

    /// Replaces `edges` with the moves out of a batch of states, or into them.
    fn expand(
        &mut self,
        direction: Direction,
        from: &[Id],
        edges: &mut Edges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error>;
}

/// A graph that is generated from a problem as it is explored.
pub(crate) struct Space<'p> {
    pub registry: StateRegistry,
    pub workers: Workers<'p>,
    /// Called with the states that are expanded.
    pub watcher: Option<Watcher<'p>>,
    pub lattice: Option<&'p dyn Lattice>,
    pub rank_moves: Option<&'p dyn RankMoves>,
    abilities: Abilities,
    /// The successors of each slice of a batch.
    successors: Vec<Keys>,
    /// States without their resources, and the latest of them.
    classes: Option<Interner>,
    rest: Keys,
}

impl<'p> Space<'p> {
    /// `store` is one that the problem allows.
    pub fn new(subject: &Subject<'p>, store: Store, pool: &'p Pool) -> Self {
        let Subject { view, abilities, watcher } = subject.clone();
        let interned =
            |keys| StateRegistry::Interned(Interner::new(keys, store == Store::Hashbrown));
        let registry = match (store, abilities.ranks, abilities.width) {
            (Store::Dense, Some(bound), _) => StateRegistry::Ranks(bound as usize),
            (Store::Packed, _, Some(width)) => interned(Records::keys(width)),
            _ => interned(view.keys()),
        };
        let workers = Workers::new(view.expander(), Candidates::like(registry.keys()), pool);
        Self {
            registry,
            workers,
            watcher,
            lattice: view.lattice(),
            rank_moves: view.rank_moves(),
            abilities,
            successors: Vec::new(),
            classes: None,
            rest: Keys::Ranks,
        }
    }

    pub fn abilities(&self) -> &Abilities {
        &self.abilities
    }

    /// Whether ids are ranks. Otherwise they count up in order of discovery.
    pub fn is_dense(&self) -> bool {
        self.keys().is_ranks()
    }

    /// The states, by id.
    pub fn keys(&self) -> &Keys {
        self.registry.keys()
    }

    /// Copies of some states.
    pub fn select(&self, ids: &[Id], memory: &Memory) -> Result<Selection, Limit> {
        let mut states = Selection::like(self.keys());
        states.extend(Batch { keys: self.keys(), ids }, memory).map(|()| states)
    }

    /// The starts or the goals, in the problem's order, duplicates included.
    pub fn seeds(&mut self, direction: Direction, meter: &mut Meter<'_>) -> Result<Vec<Id>, Error> {
        let seeds = self.list_seeds(direction, meter)?;
        Ok(self.insert(seeds, meter)?)
    }

    /// As [`seeds`](Self::seeds), without storing them.
    pub fn list_seeds(
        &mut self,
        direction: Direction,
        meter: &mut Meter<'_>,
    ) -> Result<Selection, Error> {
        let mut seeds = Selection::like(self.keys());
        self.workers.first.expander.seeds(direction, &mut seeds, &mut |seeds| {
            meter.tick()?;
            // There may be no end to the seeds, and each may be new.
            if seeds.ids.len() as u64 > meter.state_limit.saturating_mul(8).max(1 << 16) {
                return Err(Limit::States.into());
            }
            meter.memory.reserve(&mut seeds.ids, 1)?;
            Ok(seeds.keys.reserve(1, &meter.memory)?)
        })?;
        Ok(seeds)
    }

    /// Stores states that are not reached by a move, and returns their ids.
    pub fn insert(&mut self, states: Selection, meter: &mut Meter<'_>) -> Result<Vec<Id>, Limit> {
        let Selection { mut keys, mut ids } = states;
        self.registry.store(&keys, &mut ids, |id| id, &mut meter.watch())?;
        keys.free(&meter.memory);
        Ok(ids)
    }

    /// The starts that have ids already.
    pub fn find_starts(&mut self) -> Vec<Id> {
        let mut starts = Selection::like(self.keys());
        // A start with a stray rank has no id, and the search proper reports it.
        _ = self.workers.first.expander.seeds(Direction::Forward, &mut starts, &mut |_| Ok(()));
        starts.ids.iter().filter_map(|&at| self.registry.find(&starts.keys, at)).collect()
    }

    /// The [sources](crate::Problem::source) of the starts, in the problem's order.
    pub fn sources(&self) -> Vec<u32> {
        self.workers.first.expander.sources()
    }

    /// The place of the first goal among some states.
    #[inline]
    pub fn find_goal(&mut self, ids: &[Id]) -> Option<usize> {
        self.workers.first.expander.find_goal(Batch { keys: self.registry.keys(), ids })
    }

    #[inline]
    pub fn is_goal(&mut self, id: Id) -> bool {
        self.find_goal(&[id]).is_some()
    }

    /// The heuristic's estimate, or 0 without one.
    #[inline]
    pub fn estimate(&mut self, id: Id) -> Option<Cost> {
        self.workers.first.expander.estimate(self.registry.keys(), id)
    }

    pub fn turn(&mut self, id: Id) -> Option<Player> {
        self.workers.first.expander.turn(self.registry.keys(), id)
    }

    pub fn outcome(&mut self, goal: Id) -> Outcome {
        self.workers.first.expander.outcome(self.registry.keys(), goal)
    }

    /// The worth of a goal, or 0 without scores.
    pub fn worth(&mut self, goal: Id) -> Gain {
        self.workers.first.expander.worth(self.registry.keys(), goal)
    }

    /// Fails, and shows why, unless the first state can keep up with the second.
    pub fn check_dominance(&mut self, pair: [Id; 2]) -> Result<(), Error> {
        self.workers.first.expander.check_dominance(self.registry.keys(), pair)
    }

    pub fn describe(&mut self, id: Id) -> String {
        self.workers.first.expander.describe(self.registry.keys(), id)
    }

    /// Replaces `odds` with those of the moves from a state.
    pub fn odds(&mut self, id: Id, odds: &mut Vec<Odds>) -> Result<(), Error> {
        self.workers.first.expander.odds(self.registry.keys(), id, odds)
    }

    /// Expands a position of a game, and tells whether it stopped at a decisive move. The positions
    /// that follow have no ids until they are [stored](Self::store_replies).
    #[inline]
    pub fn replies(
        &mut self,
        id: Id,
        is_decisive: IsDecisive<'_>,
        aspects: &mut Vec<Aspect>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Error> {
        let (keys, Worker { expander, found, .. }) =
            (self.registry.keys(), &mut self.workers.first);
        self.watcher.inspect(|watcher| watcher(Batch { keys, ids: &[id] }));
        found.keys.clear();
        let is_decided = expander.replies((keys, id), is_decisive, aspects, &mut found.keys)?;
        meter.stats.expanded += 1;
        meter.stats.generated += aspects.len() as u64;
        Ok(is_decided)
    }

    /// Gives ids to the positions of the last [`replies`](Self::replies).
    #[inline]
    pub fn store_replies(
        &mut self,
        aspects: &mut [Aspect],
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let keys = &self.workers.first.found.keys;
        self.registry.store(keys, aspects, |aspect| &mut aspect.to, &mut meter.watch())
    }

    /// Stores the [images](crate::Game::images) of a position, and returns their ids.
    pub fn images(&mut self, id: Id, meter: &mut Meter<'_>) -> Result<Vec<Id>, Error> {
        let mut images = Selection::like(self.keys());
        self.workers.first.expander.images(self.registry.keys(), id, &mut images)?;
        meter.memory.take(images.keys.list().map_or(0, List::size))?;
        Ok(self.insert(images, meter)?)
    }

    /// Gives a state's resources, and the number of the class of states that differ only in those.
    /// Classes count up from 0.
    pub fn split(
        &mut self,
        id: Id,
        amounts: &mut Vec<i64>,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Limit> {
        self.workers.first.expander.split(self.registry.keys(), id, amounts, &mut self.rest);
        let classes = self.classes.get_or_insert_with(|| Interner::new(self.rest.empty(), false));
        let mut class = 0;
        classes.intern(&self.rest, 0..1, &mut meter.watch(), &mut |group| {
            class = group.ids[0] as usize;
            Ok(())
        })?;
        Ok(class)
    }

    /// Empties the store but for some states, and returns their new ids. After an error it is as it
    /// was.
    pub fn keep_only(&mut self, ids: &[Id], meter: &mut Meter<'_>) -> Result<Vec<Id>, Error> {
        let kept = self.select(ids, &meter.memory)?;
        let StateRegistry::Interned(interner) = &self.registry else { return Ok(kept.ids) };
        let fresh = StateRegistry::Interned(interner.empty());
        let old = std::mem::replace(&mut self.registry, fresh);
        Ok(self.insert(kept, meter).inspect_err(|_| self.registry = old)?)
    }
}

impl Graph for Space<'_> {
    fn bound(&self) -> usize {
        self.registry.bound()
    }

    fn most_cost(&self) -> Cost {
        self.abilities.most_cost
    }

    fn expand(
        &mut self,
        direction: Direction,
        from: &[Id],
        edges: &mut Edges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        self.watcher.iter().for_each(|watcher| watcher(Batch { keys: self.keys(), ids: from }));
        if from.len() < FEWEST_STATES {
            // Where costs seldom tie, most batches are this short, and must take few instructions.
            edges.resize_with(edges.len().max(1), Vec::new);
            edges[1..].iter_mut().for_each(Vec::clear);
            let Worker { expander, found: Candidates { keys, .. }, .. } = &mut self.workers.first;
            let batch = Batch { keys: self.registry.keys(), ids: from };
            keys.clear();
            expander.expand(
                direction,
                batch,
                0..from.len(),
                &mut edges[0],
                keys,
                &mut meter.watch(),
            )?;
            meter.stats.expanded += from.len() as u64;
            return Ok(store(&mut self.registry, &mut edges[0], keys, meter)?);
        }
        let slices = self.workers.slices(from.len());
        // On one thread, few successors need wait to be interned, and they stay in the cache.
        let step = match slices > 1 || self.is_dense() {
            true => from.len(),
            false => ((WAITING / meter.branching()) as usize).max(FEWEST_STATES),
        };
        let runs = from.len().div_ceil(step) * slices;
        edges.resize_with(runs.max(edges.len()), Vec::new);
        edges[runs..].iter_mut().for_each(Vec::clear);
        for (first, edges) in (0..from.len()).step_by(step).zip(edges.chunks_mut(slices)) {
            self.expand_part(direction, from, first..from.len().min(first + step), edges, meter)?;
        }
        Ok(())
    }
}

impl Space<'_> {
    /// Expands a part of a batch, in one slice for each run of `edges`.
    #[inline]
    fn expand_part(
        &mut self,
        direction: Direction,
        from: &[Id],
        part: Range<usize>,
        edges: &mut [Vec<Edge>],
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let Self { registry, workers, successors, .. } = self;
        let batch = Batch { keys: registry.keys(), ids: from };
        successors.resize_with(edges.len().max(successors.len()), || batch.keys.empty());
        let outputs = edges.iter_mut().zip(successors.iter_mut());
        workers.expand(part.len(), outputs, meter, &|(slice, (edges, keys)), worker, watch| {
            // The buffers of neighbouring slices share a cache line, so each thread fills its own.
            let (mut own_edges, mut own_keys) = (take(edges), take(keys));
            own_keys.clear();
            let slice = part.start + slice.start..part.start + slice.end;
            let result = worker.expander.expand(
                direction,
                batch,
                slice,
                &mut own_edges,
                &mut own_keys,
                watch,
            );
            (*edges, *keys) = (own_edges, own_keys);
            result
        })?;
        meter.stats.expanded += part.len() as u64;
        let mut runs = edges.iter_mut().zip(&*successors);
        Ok(runs.try_for_each(|(edges, keys)| store(registry, edges, keys, meter))?)
    }
}

/// Counts some moves, and has them lead to ids in place of some keys.
#[inline]
fn store(
    registry: &mut StateRegistry,
    edges: &mut [Edge],
    keys: &Keys,
    meter: &mut Meter<'_>,
) -> Result<(), Limit> {
    meter.stats.generated += edges.len() as u64;
    registry.store(keys, edges, |edge| &mut edge.to, &mut meter.watch())
}
