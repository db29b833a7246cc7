use super::crew::Tuner;
use super::dense::{Ranked, Seen, Unseen};
use super::interned::Worker;
use super::{Abilities, Direction, Edges, Graph, Layer, Space, StrayRank, View};
use crate::limits::{Meter, Watch};
use crate::model::can_exist;
use crate::store::{Batch, Bits, Id, Interner, Keys, NO_ID};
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
    /// What breadth-first search has reached, on the dense store.
    seen: Bits,
    worker: Worker<'p, P>,
    /// Recycled buffers: one of each kind for each thread.
    batches: Vec<Batch<P::State>>,
    unseen: Vec<Vec<Unseen>>,
    corridor: Vec<Id>,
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
            seen: Bits::default(),
            worker: Worker::new(view),
            batches: vec![Batch::default()],
            unseen: vec![Vec::new()],
            corridor: Vec::new(),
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
        mut output: Output<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        if let Some(watcher) = self.watcher {
            if let Output::Layer(layer) = &mut output {
                layer.most_skipped = 0;
            }
            from.iter().for_each(|&id| watcher(self.keys.state(self.view, id, &mut self.scratch)));
        }
        let trial = self.tuners[direction as usize].begin(&meter.search.pool, from.len());
        let shared = trial.as_ref().is_some_and(|trial| trial.shared);
        let generated = match self.keys {
            Keys::Ranks(_) => {
                self.on_ranks(self.view.problem.as_dense(), direction, from, output, shared, meter)
            }
            Keys::Interned(_) => self.on_arena(direction, from, output, shared, meter),
        };
        if let Some(trial) = trial {
            self.tuners[direction as usize].end(&trial, from.len());
        }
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
            (Output::Edges(edges), false) => {
                edges.resize_with(edges.len().max(1), Vec::new);
                edges[1..].iter_mut().for_each(Vec::clear);
                ranked.list(direction, (0, from), &mut edges[0], &mut meter.watch())
            }
            (Output::Edges(edges), true) => {
                meter.look()?;
                let list = |slice: (usize, &[Id]), edges: &mut _, watch: &mut Watch<'_>| {
                    ranked.list(direction, slice, edges, watch)
                };
                meter.search.pool.share(from, edges, &meter.budget, &list)
            }
            (Output::Layer(layer), false) => {
                let (seen, unseen) =
                    (Seen { bits: self.seen.shared(), is_shared: false }, &mut self.unseen[0]);
                self.corridor.clear();
                let corridor = (&mut self.corridor, layer.most_skipped);
                let (len, generated) = ranked.sift(
                    direction,
                    (0, from),
                    (seen, unseen),
                    corridor,
                    &mut meter.watch(),
                )?;
                if let Some(marks) = &mut layer.marks {
                    marks.set(self.corridor.iter().copied().zip(layer.depth..));
                }
                for count in [&mut layer.depth, &mut meter.stats.expanded, &mut meter.stats.stored]
                {
                    *count += self.corridor.len() as u64;
                }
                ranked.add(&unseen[..len], from, layer, meter).map(|()| generated)
            }
            (Output::Layer(layer), true) => {
                meter.look()?;
                let (seen, pool) =
                    (Seen { bits: self.seen.shared(), is_shared: true }, &meter.search.pool);
                let generated =
                    pool.share(from, &mut self.unseen, &meter.budget, &|slice, unseen, watch| {
                        let (len, generated) = ranked.sift(
                            direction,
                            slice,
                            (seen, unseen),
                            (&mut Vec::new(), 0),
                            watch,
                        )?;
                        unseen.truncate(len);
                        Ok(generated)
                    })?;
                for unseen in &mut self.unseen {
                    let len = self.seen.claim(unseen, |&(id, _)| id);
                    ranked.add(&unseen[..len], from, layer, meter)?;
                }
                Ok(generated)
            }
        }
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
        let mut commit =
            |interner: &mut Interner<_>, batch: &mut Batch<_>, meter: &mut Meter<'_>| {
                interner.commit(batch, meter)?;
                match &mut output {
                    Output::Edges(edges) => edges[0].extend(batch.edges()),
                    Output::Layer(layer) => {
                        for (edge, state) in batch.new_states() {
                            layer.add(
                                edge.to,
                                from[edge.from as usize],
                                || view.problem.is_goal(state),
                                meter,
                            )?;
                        }
                    }
                }
                Ok::<_, Limit>(())
            };
        if shared {
            meter.look()?;
            let (known, pool) = (&*interner, &meter.search.pool);
            let generated = pool.share(
                from,
                &mut self.batches,
                &meter.budget,
                &|(offset, slice), batch, watch| {
                    let (mut worker, mut done) = (Worker::new(view), 0);
                    batch.clear();
                    while done < slice.len() {
                        done += worker.gather(
                            known,
                            direction,
                            (offset + done, &slice[done..]),
                            batch,
                            watch,
                        )?;
                    }
                    Ok(batch.len() as u64)
                },
            )?;
            self.batches.iter_mut().try_for_each(|batch| commit(interner, batch, meter))?;
            return Ok(generated);
        }
        let (batch, mut done, mut generated) = (&mut self.batches[0], 0, 0);
        while done < from.len() {
            batch.clear();
            done += self.worker.gather(
                interner,
                direction,
                (done, &from[done..]),
                batch,
                &mut meter.watch(),
            )?;
            generated += batch.len() as u64;
            commit(interner, batch, meter)?;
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
                batch.look_up(interner, self.view, &mut state)?;
                interner.commit(batch, meter)?;
                Ok(batch.edges().next().map_or(NO_ID, |edge| edge.to))
            }
        }
    }
}

impl<P: Problem> Graph for Stored<'_, P> {
    fn bound(&self) -> usize {
        self.keys.bound()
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
        self.seen.cover(self.keys.bound(), meter)?;
        for &id in &seeds {
            meter.tick()?;
            if !self.seen.replace(id, true) {
                layer.marks.iter_mut().for_each(|marks| marks.set([(id, 0)].into_iter()));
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

    fn walk_back(
        &self,
        path: &mut Vec<Id>,
        layer: &Layer,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Limit> {
        let (Some(dense), Some(marks)) = (self.view.problem.as_dense(), &layer.marks) else {
            return Ok(false);
        };
        Ranked { view: self.view, dense, bound: self.keys.bound() as u64 }.walk_back(
            path,
            layer.depth,
            marks,
            meter,
        )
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
