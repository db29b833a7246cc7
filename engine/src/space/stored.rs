use super::crew::Tuner;
use super::dense::{CHUNK, Ranked, Unseen};
use super::interned::Worker;
use super::{Abilities, Direction, Edges, Graph, Layer, Space, StrayRank, View};
use crate::limits::Meter;
use crate::model::{Generator, can_exist};
use crate::store::{Batch, Id, Interner, Keys, Marks, NO_ID, sift};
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
    sifted: Vec<Vec<Unseen>>,
    unseen: Vec<Unseen>,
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
            sifted: Vec::new(),
            unseen: Vec::new(),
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
            (Output::Layer(layer), false) => {
                ranked.claim(direction, from, (&mut self.marks.0, &mut self.unseen), layer, meter)
            }
            (Output::Edges(edges), false) => {
                edges.resize_with(edges.len().max(1), Vec::new);
                edges[1..].iter_mut().for_each(Vec::clear);
                ranked.list(direction, (0, from), &mut edges[0], &mut meter.watch())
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
        meter.look()?;
        let (pool, budget, marks) = (&meter.search.pool, &*meter.budget, &mut *self.marks.0);
        let layer = match output {
            Output::Layer(layer) => layer,
            Output::Edges(edges) => {
                return pool.share(from, edges, budget, &|slice, edges, watch| {
                    ranked.list(direction, slice, edges, watch)
                });
            }
        };
        let generated =
            pool.share(from, &mut self.sifted, budget, &|(offset, slice), unseen, watch| {
                let (mut edges, mut generated) = (Vec::new(), 0);
                unseen.clear();
                for part in (offset..).step_by(CHUNK).zip(slice.chunks(CHUNK)) {
                    generated += ranked.list(direction, part, &mut edges, watch)?;
                    let keep = |at: usize| unseen.push((edges[at].to, edges[at].from as u16, true));
                    sift(&edges, |_, edge| Marks::get(marks, edge.to) == 0, keep);
                }
                Ok(generated)
            })?;
        let mark = Marks::of_depth(layer.depth);
        for unseen in &mut self.sifted {
            unseen.iter_mut().for_each(|found| found.2 = Marks::claim(marks, found.0, mark));
            ranked.add(unseen, from, layer, meter)?;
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
