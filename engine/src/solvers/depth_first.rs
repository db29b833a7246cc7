//! Depth-first branch and bound, with a bounded memory.
//!
//! It takes the most promising move first, keeps the best solution so far, and passes over whatever
//! cannot beat it. A state is searched again only if it is reached by a better path, or has been
//! forgotten. So that it does not dive for ever, it looks no further than a horizon of cost, which
//! doubles until a solution lies within it.

use super::cache::Cache;
use super::standing::{LEAST, Loss, Objective, Standing, lower};
use crate::limits::Meter;
use crate::space::{Direction, Edge, Edges, Graph, Space};
use crate::store::{Column, Id};
use crate::{Error, Limit};

/// The first horizon is at least so many moves away.
const FIRST_MOVES: u64 = 64;

#[derive(Clone, Copy, Debug)]
struct Waiting {
    id: Id,
    depth: usize,
    loss: Loss,
    /// No solution this way has a smaller loss.
    bound: Loss,
}

struct DepthFirst<'a, 'p> {
    space: &'a mut Space<'p>,
    standing: &'a mut Standing,
    cache: Cache,
    /// The least loss at which each state has been reached.
    losses: Column,
    /// 1 for each state on the path, where a cycle could gain.
    on_path: Column,
    /// The states from a start, each with the count of expansions before its own.
    path: Vec<(Id, u64)>,
    /// How many of them begin the best solution too.
    shared: usize,
    waiting: Vec<Waiting>,
    horizon: Loss,
    /// The least bound of all that was passed over.
    dropped: Option<Loss>,
}

pub(crate) async fn depth_first(
    space: &mut Space<'_>,
    standing: &mut Standing,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let least_horizon = space.most_cost().max(1).saturating_mul(FIRST_MOVES);
    loop {
        let mut search = DepthFirst {
            cache: Cache::new(space, meter),
            space,
            standing,
            losses: Column::default(),
            on_path: Column::default(),
            path: Vec::new(),
            shared: 0,
            waiting: Vec::new(),
            horizon: Loss::MAX,
            dropped: None,
        };
        search.begin(meter)?;
        search.horizon = least_horizon.max(search.standing.proved.unwrap_or(0).saturating_mul(2));
        let result = search.run(meter).await;
        search.conclude();
        if result.is_err() || standing.is_settled() {
            return result;
        }
        // What this round stored would count against the next one's memory.
        let held = meter.memory.held();
        space.keep_only(&[], meter)?;
        meter.memory.release(held);
    }
}

impl DepthFirst<'_, '_> {
    fn begin(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        let starts = self.space.seeds(Direction::Forward, meter)?;
        let root = Waiting { id: 0, depth: 0, loss: self.standing.objective.start(), bound: LEAST };
        let cost = self.standing.objective.free();
        self.branch(root, starts.iter().map(|&to| Edge { from: 0, to, cost }), meter)?;
        meter.memory.free(starts);
        self.conclude();
        Ok(())
    }

    fn conclude(&mut self) {
        let waiting = self.waiting.iter().map(|node| node.bound);
        self.standing.conclude(waiting.chain(self.dropped).min());
    }

    async fn run(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        let mut edges = Edges::new();
        while !self.standing.is_settled() {
            self.standing.pause(meter).await?;
            if self.cache.is_full(meter) {
                self.forget(meter)?;
            }
            let Some(node) = self.waiting.pop() else { break };
            self.visit(node, &mut edges, meter)
                .inspect_err(|_| lower(&mut self.dropped, node.bound))?;
        }
        Ok(())
    }

    fn visit(
        &mut self,
        node: Waiting,
        edges: &mut Edges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        meter.tick()?;
        if self.losses.get(node.id) < node.loss || !self.is_wanted(node.bound) {
            return Ok(());
        }
        for (id, began) in self.path.drain(node.depth..) {
            self.cache.finish(id, began, meter)?;
            self.on_path.set(id, 0, &meter.memory)?;
        }
        self.shared = self.shared.min(node.depth);
        let began = meter.stats.expanded;
        meter.memory.push(&mut self.path, (node.id, began))?;
        self.on_path.set(node.id, 1, &meter.memory)?;
        if self.space.is_goal(node.id) {
            self.reach_goal(node)?;
            if !self.is_wanted(node.bound) {
                return Ok(());
            }
        }
        // The state limit counts expansions here, since what is stored is bounded anyway.
        if began >= meter.state_limit {
            return Err(Limit::States.into());
        }
        meter.depth = node.depth as u64;
        self.space.expand(Direction::Forward, &[node.id], edges, meter)?;
        self.branch(
            Waiting { depth: node.depth + 1, ..node },
            edges.iter().flatten().copied(),
            meter,
        )
    }

    fn is_wanted(&mut self, bound: Loss) -> bool {
        let is_wanted = bound <= self.standing.wanted.min(self.horizon);
        if !is_wanted {
            lower(&mut self.dropped, bound);
        }
        is_wanted
    }

    fn reach_goal(&mut self, goal: Waiting) -> Result<(), Error> {
        let worth = self.standing.worth(self.space, goal.id);
        let total = self.standing.objective.after(goal.loss, worth).ok_or(Error::Overflow)?;
        if self.standing.offer(total) && self.standing.wants_path {
            self.standing.path.truncate(self.shared);
            self.standing.path.extend(self.path[self.shared..].iter().map(|&(id, _)| id));
            self.shared = self.path.len();
        }
        Ok(())
    }

    /// Stacks the ends of some moves, with the most promising on top.
    fn branch(
        &mut self,
        from: Waiting,
        edges: impl Iterator<Item = Edge>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let (bound, objective) = (self.space.bound(), self.standing.objective);
        self.losses.cover(bound, &meter.memory)?;
        self.on_path.cover(bound, &meter.memory)?;
        self.cache.cover(bound, meter)?;
        let first = self.waiting.len();
        for Edge { to: id, cost, .. } in edges {
            let known = self.losses.get(id);
            let loss = match objective.after(from.loss, cost) {
                None if objective == Objective::Score => return Err(Error::Overflow),
                None => {
                    self.standing.overflowed |= known == 0;
                    continue;
                }
                Some(loss) if known != 0 && known <= loss => continue,
                // Only a cycle that gains leads back to the path at a smaller loss.
                Some(_) if known != 0 && self.on_path.get(id) != 0 => LEAST,
                Some(loss) => loss,
            };
            if known == 0 {
                self.cache.add(meter);
            }
            self.losses.set(id, loss, &meter.memory)?;
            if let Some(estimate) = self.standing.estimate(self.space, id) {
                let bound = objective.with_estimate(loss, estimate);
                let bound = if loss == LEAST { bound } else { bound.max(from.bound) };
                if self.is_wanted(bound) {
                    meter
                        .memory
                        .push(&mut self.waiting, Waiting { id, depth: from.depth, loss, bound })?;
                }
            }
        }
        // Among equal bounds, a costly move has less of the way left and a gainful one has more won.
        let tie = |loss: Loss| if objective == Objective::Cost { !loss } else { loss };
        self.waiting[first..].sort_by_key(|node| (node.bound, tie(node.loss)));
        self.waiting[first..].reverse();
        Ok(())
    }

    #[cold]
    fn forget(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        let mut in_use: Vec<_> = (self.path.iter_mut().map(|(id, _)| id))
            .chain(self.waiting.iter_mut().map(|node| &mut node.id))
            .chain(&mut self.standing.path)
            .collect();
        let columns = &mut [&mut self.losses, &mut self.on_path];
        self.cache.purge(self.space, &mut in_use, columns, meter).map(drop)
    }
}
