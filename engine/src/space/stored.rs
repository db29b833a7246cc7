use std::sync::Arc;

use super::crew::Tuner;
use super::dense::Ranked;
use super::interned::{Worker, commit};
use super::{Abilities, Direction, Edge, Edges, Graph, Layer, Space, StrayRank, View};
use crate::limits::{Meter, Pacer};
use crate::model::{Generator, can_exist};
use crate::store::{Batch, Id, Interner, Keys, Marks, NO_ID};
use crate::{Cost, Dense, Error, Game, Heuristic, Limit, Outcome, Player, Problem, Store};

/// Called with every state that is expanded.
pub(crate) type Watcher<'a, S> = &'a dyn Fn(&S);

/// Where the moves of a batch go.
enum Output<'a> {
    Edges(&'a mut Edges),
    Layer(&'a mut Layer),
}

/// A problem on one store: the only [`Space`].
pub(crate) struct Stored<'p, P: Problem> {
    pub view: View<'p, P>,
    pub keys: Keys<P::State>,
    pub watcher: Option<Watcher<'p, P::State>>,
    abilities: Abilities,
    marks: Marks,
    worker: Worker<'p, P>,
    /// Recycled buffers: one of each kind for each thread.
    batches: Vec<Batch<P::State>>,
    edges: Edges,
    scratch: Option<P::State>,
    tuners: [Tuner; 2],
}

impl<'p, P: Problem> Stored<'p, P> {
    /// `store` is one that the problem allows.
    pub fn new(view: View<'p, P>, store: Store) -> Self {
        let abilities = view.abilities();
        let keys = match (store, abilities.ranks) {
            (Store::Dense, Some(bound)) => Keys::Ranks(bound as usize),
            _ => Keys::Interned(Interner::new(store, abilities.width.unwrap_or(1))),
        };
        Self {
            view,
            keys,
            watcher: None,
            abilities,
            marks: Marks::default(),
            worker: Worker::new(view),
            batches: vec![Batch::default()],
            edges: Edges::new(),
            scratch: None,
            tuners: Default::default(),
        }
    }

    #[inline]
    pub fn state(&mut self, id: Id) -> &P::State {
        self.keys.state(self.view, id, &mut self.scratch)
    }

    #[inline(always)]
    fn generate(
        &mut self,
        direction: Direction,
        from: &[Id],
        output: Output<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        if let Some(watcher) = self.watcher {
            from.iter().for_each(|&id| watcher(self.keys.state(self.view, id, &mut self.scratch)));
        }
        let mut tuner = std::mem::take(&mut self.tuners[direction as usize]);
        let generated = tuner.run(&meter.search.pool, from.len(), |shared| match self.keys {
            Keys::Ranks(_) => {
                self.on_ranks(self.view.problem.as_dense(), direction, from, output, shared, meter)
            }
            Keys::Interned(_) => self.on_arena(direction, from, output, shared, meter),
        });
        self.tuners[direction as usize] = tuner;
        meter.stats.expanded += from.len() as u64;
        meter.stats.generated += generated?;
        Ok(())
    }

    #[inline(always)]
    fn on_ranks<D: Dense<P::State>>(
        &mut self,
        dense: Option<D>,
        direction: Direction,
        from: &[Id],
        output: Output<'_>,
        shared: bool,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Error> {
        if const { !can_exist::<D>() } {
            return Ok(0);
        }
        let Some(dense) = dense else { return Ok(0) };
        let ranked = Ranked { view: self.view, dense, bound: self.keys.bound() as u64 };
        match (output, shared) {
            (Output::Layer(layer), false) => {
                ranked.claim(direction, from, &mut self.marks.0, layer, meter)
            }
            (Output::Edges(edges), false) => {
                edges.resize_with(edges.len().max(1), Vec::new);
                edges[1..].iter_mut().for_each(Vec::clear);
                ranked.list(direction, (0, from), &mut edges[0], &mut || meter.tick())
            }
            (output, true) => self.share_ranks(&ranked, direction, from, output, meter),
        }
    }

    #[inline(never)]
    fn share_ranks<D: Dense<P::State>>(
        &mut self,
        ranked: &Ranked<'_, P, D>,
        direction: Direction,
        from: &[Id],
        output: Output<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Error> {
        let (pool, budget) = (&meter.search.pool, Arc::clone(&meter.budget));
        let marks = &mut *self.marks.0;
        let list = |offset, slice: &[Id], edges: &mut Vec<Edge>| {
            let mut pacer = Pacer::new();
            ranked.list(direction, (offset, slice), edges, &mut || pacer.tick(&budget))
        };
        meter.look()?;
        let layer = match output {
            Output::Edges(edges) => return pool.share(from, edges, &list),
            Output::Layer(layer) => layer,
        };
        let generated = pool.share(from, &mut self.edges, &|offset, slice, unseen| {
            let (mut edges, mut generated) = (Vec::new(), 0);
            unseen.clear();
            for (start, part) in (offset..).step_by(256).zip(slice.chunks(256)) {
                generated += list(start, part, &mut edges)?;
                let mut kept = 0;
                for at in 0..edges.len() {
                    edges[kept] = edges[at];
                    kept += usize::from(Marks::get(marks, edges[at].to) == 0);
                }
                unseen.extend_from_slice(&edges[..kept]);
            }
            Ok(generated)
        })?;
        let mark = Marks::of_depth(layer.depth);
        for edge in self.edges.iter().flatten() {
            if Marks::claim(marks, edge.to, mark) {
                let is_goal = || self.view.problem.is_goal(&ranked.dense.unrank(edge.to.into()));
                layer.add(edge.to, from[edge.from as usize], is_goal, meter)?;
            }
        }
        Ok(generated)
    }

    #[inline(never)]
    fn on_arena(
        &mut self,
        direction: Direction,
        from: &[Id],
        mut output: Output<'_>,
        shared: bool,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Error> {
        let Keys::Interned(interner) = &mut self.keys else { return Ok(0) };
        let view = self.view;
        if let Output::Edges(edges) = &mut output {
            edges.resize_with(1, Vec::new);
            edges[0].clear();
        }
        let only_new = matches!(output, Output::Layer(_));
        let mut store = |interner: &mut _, batch: &_, meter: &mut Meter<'_>| match &mut output {
            Output::Edges(edges) => commit(interner, batch, meter, |edge, _, _| {
                edges[0].push(edge);
                Ok(())
            }),
            Output::Layer(layer) => commit(interner, batch, meter, |edge, new, meter| {
                let Some(state) = new else { return Ok(()) };
                layer.add(edge.to, from[edge.from as usize], || view.problem.is_goal(state), meter)
            }),
        };
        if shared {
            meter.look()?;
            let (known, budget) = (&*interner, &*meter.budget);
            let generated =
                meter.search.pool.share(from, &mut self.batches, &|at, slice, batch| {
                    Worker::new(view).sift(known, direction, (at, slice), only_new, batch, budget)
                })?;
            self.batches.iter().try_for_each(|batch| store(interner, batch, meter))?;
            return Ok(generated);
        }
        let (batch, mut done, mut generated) = (&mut self.batches[0], 0, 0);
        while done < from.len() {
            batch.moves.clear();
            let rest = (done, &from[done..]);
            done += self.worker.gather(interner, direction, rest, batch, &mut || meter.tick())?;
            generated += batch.moves.len() as u64;
            store(interner, batch, meter)?;
        }
        Ok(generated)
    }

    /// Stores a state that is not reached by a move.
    pub fn insert(&mut self, mut state: P::State, meter: &mut Meter<'_>) -> Result<Id, Error> {
        self.view.canonicalize(&mut state);
        match &mut self.keys {
            Keys::Ranks(bound) => {
                let rank = self.view.problem.as_dense().map_or(0, |dense| dense.rank(&state));
                let bound = *bound as u64;
                if rank < bound { Ok(rank as Id) } else { Err(StrayRank { rank, bound }.into()) }
            }
            Keys::Interned(interner) => {
                let batch = &mut self.batches[0];
                batch.moves.clear();
                batch.push(interner, self.view, (0, 0), &mut state);
                batch.check()?;
                Ok(interner.intern(batch, 0, meter)?.0)
            }
        }
    }
}

impl<P: Problem> Graph for Stored<'_, P> {
    fn bound(&self) -> usize {
        self.keys.bound()
    }

    fn expand(
        &mut self,
        direction: Direction,
        from: &[Id],
        edges: &mut Edges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        self.generate(direction, from, Output::Edges(edges), meter)
    }
}

impl<P: Problem> Space for Stored<'_, P> {
    fn abilities(&self) -> &Abilities {
        &self.abilities
    }

    fn is_dense(&self) -> bool {
        matches!(self.keys, Keys::Ranks(_))
    }

    fn seeds(&mut self, direction: Direction, meter: &mut Meter<'_>) -> Result<Vec<Id>, Error> {
        let (view, mut ids) = (self.view, Vec::new());
        view.seeds(direction, &mut |state| {
            meter.tick()?;
            // There may be no end to the seeds, and each may be new.
            if ids.len() as u64 > meter.state_limit.saturating_mul(8).max(1 << 16) {
                return Err(Limit::States.into());
            }
            let id = self.insert(state, meter)?;
            meter.push(&mut ids, id).map_err(Error::from)
        })?;
        Ok(ids)
    }

    fn find_starts(&self) -> Vec<Id> {
        let find = |start| self.keys.find(self.view, &self.view.canonical(&start));
        self.view.problem.starts().into_iter().filter_map(find).collect()
    }

    fn sources(&self) -> Vec<u32> {
        let problem = self.view.problem;
        let source = |(place, start)| problem.source(&start).unwrap_or(place);
        (0..).zip(problem.starts()).map(source).collect()
    }

    fn sow(
        &mut self,
        direction: Direction,
        layer: &mut Layer,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let seeds = self.seeds(direction, meter)?;
        self.marks.cover(self.keys.bound(), meter)?;
        for &id in &seeds {
            meter.tick()?;
            if Marks::claim(&mut self.marks.0, id, Marks::of_depth(0)) {
                layer.add(id, NO_ID, || self.is_goal(id), meter)?;
            }
        }
        meter.free(seeds);
        Ok(())
    }

    fn discover(
        &mut self,
        direction: Direction,
        from: &[Id],
        layer: &mut Layer,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        self.generate(direction, from, Output::Layer(layer), meter)
    }

    fn retire(&mut self, id: Id, discard: bool) {
        if let Keys::Interned(interner) = &mut self.keys {
            interner.retire(id, discard);
        }
    }

    fn step_back(&mut self, id: Id, depth: u64) -> Option<Id> {
        let (view, dense) = (self.view, self.view.problem.as_dense()?);
        let (marks, bound) = (&*self.marks.0, self.keys.bound() as u64);
        let (mark, mut nearer) = (Marks::of_depth(depth - 1), None);
        let mut look = |_, _, next: &mut P::State| {
            view.canonicalize(next);
            let rank = dense.rank(next);
            if nearer.is_none() && rank < bound && Marks::get(marks, rank as Id) == mark {
                nearer = Some(rank as Id);
            }
        };
        Generator::new(view.problem).successors(&dense.unrank(id.into()), &mut look);
        nearer
    }

    fn is_goal(&mut self, id: Id) -> bool {
        self.view.problem.is_goal(self.state(id))
    }

    fn estimate(&mut self, id: Id) -> Option<Cost> {
        self.view.problem.as_heuristic().map_or(Some(0), |guide| guide.estimate(self.state(id)))
    }

    fn turn(&mut self, id: Id) -> Option<Player> {
        self.view.problem.as_game()?.turn(self.state(id))
    }

    fn outcome(&mut self, goal: Id) -> Outcome {
        self.view.problem.as_game().map_or(Outcome::DRAW, |game| game.outcome(self.state(goal)))
    }
}
