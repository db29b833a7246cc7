//! Best-first search in an order that proves nothing by itself: weighted A*, beam search, dominance,
//! and all that maximises.
//!
//! The first goal need not be the best, so the search keeps the best so far, and goes on while any
//! open state could beat it by more than the weight. A better path to a state opens it again. A
//! cycle that gains shows as a cycle of parents; its score is then unbounded, and so is that of
//! everything that it reaches.

use foldhash::HashMap;

use super::best_first::{BestFirst, Guide};
use super::fronts::Fronts;
use super::open::{Beam, Heap, Priority};
use super::queue::BucketQueue;
use super::standing::{LEAST, Loss, Objective, Standing};
use crate::limits::Meter;
use crate::space::{Direction, Graph, Space};
use crate::store::Id;
use crate::{Cost, Error, Limit};

/// A state's place among the strongly connected components.
#[derive(Clone, Copy, Debug)]
pub(super) struct Component {
    /// Moves lead only to the same rank or a greater one.
    pub rank: u64,
    /// Whether a move within the component gains.
    pub gains: bool,
}

/// Which open state goes first.
#[derive(Clone, Copy)]
pub(super) enum Precedence<'a> {
    /// The one with the best loss and weighted estimate.
    Promise,
    /// The richest in resources. Where moves use them up, each state is expanded once.
    Resources,
    /// The one in the earliest component. States in none can reach no goal.
    Components(&'a dyn Fn(Id) -> Option<Component>),
}

/// A* with a weight or with scores, and the search of Pareto fronts.
pub(crate) async fn anytime(
    space: &mut Space<'_>,
    standing: &mut Standing,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let is_blind = standing.objective == Objective::Score && !space.abilities().heuristic;
    round(
        space,
        if is_blind { Precedence::Resources } else { Precedence::Promise },
        None,
        standing,
        meter,
    )
    .await
}

/// Beam search, twice as wide each time, until nothing that it drops could be better.
pub(crate) async fn beam(
    space: &mut Space<'_>,
    standing: &mut Standing,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    // A narrow beam that has lost its way could wander for ever.
    let mut beam = Beam { width: 1, length: 256 };
    while !standing.is_settled() {
        round(space, Precedence::Promise, Some(beam), standing, meter).await?;
        beam.width = beam.width.saturating_mul(2);
        beam.length = beam.length.saturating_add(beam.length / 2);
    }
    Ok(())
}

pub(super) async fn round(
    space: &mut Space<'_>,
    order: Precedence<'_>,
    beam: Option<Beam>,
    standing: &mut Standing,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let abilities = space.abilities().clone();
    let has_parents = standing.wants_path || abilities.scored;
    let open = Heap::new(standing.wanted, beam);
    let mut search = BestFirst::with(open, space, Direction::Forward, has_parents, meter)?;
    search.is_informed = abilities.heuristic && beam.is_none();
    let uses_dominance = abilities.dominance && !matches!(order, Precedence::Components(_));
    let mut judge = Judge {
        space,
        standing,
        order,
        fronts: uses_dominance.then(Fronts::default),
        is_informed: abilities.heuristic,
        goal: None,
        latest: None,
        reached: 0,
        cycles: HashMap::default(),
    };
    // Each round counts the states afresh, and the statistics keep the most.
    let stored = std::mem::take(&mut meter.stats.stored);
    let mut result = search.sow_by(&starts, &mut judge, meter);
    if result.is_ok() {
        judge.standing.conclude(search.open.unexplored());
        result = judge.run(&mut search, meter).await;
        judge.standing.conclude(search.open.unexplored());
    }
    meter.stats.stored = meter.stats.stored.max(stored);
    judge.keep_path(&search, meter)?;
    result?;
    judge.standing.overflowed |= search.overflowed();
    judge.fronts.into_iter().for_each(|fronts| fronts.free(meter));
    search.into_open(meter).free(meter);
    meter.memory.free(starts);
    Ok(())
}

/// Examines each state that is reached by a better path than before.
struct Judge<'a, 'p> {
    space: &'a mut Space<'p>,
    standing: &'a mut Standing,
    order: Precedence<'a>,
    fronts: Option<Fronts>,
    is_informed: bool,
    /// The goal of the best solution, if this round found it.
    goal: Option<Id>,
    /// The last state queued, and how many have been.
    latest: Option<Id>,
    reached: u64,
    /// The cycles that gain, each from a state back to itself, by that state.
    cycles: HashMap<Id, Vec<Id>>,
}

impl Guide for Judge<'_, '_> {
    type Key = Priority;
    type Error = Error;

    fn start(&self) -> Loss {
        self.standing.objective.start()
    }

    #[inline(always)]
    fn after(&self, loss: Loss, cost: Cost) -> Option<Loss> {
        self.standing.objective.after(loss, cost)
    }

    fn key(
        &mut self,
        id: Id,
        loss: Loss,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Priority>, Error> {
        if let Some(fronts) = &mut self.fronts
            && !fronts.admit(self.space, (id, loss), meter)?
        {
            return Ok(None);
        }
        let Standing { objective, weight, .. } = *self.standing;
        if self.space.is_goal(id) {
            let total = objective.after(loss, self.standing.worth(self.space, id));
            if self.standing.offer(total.ok_or(Error::Overflow)?) {
                self.goal = Some(id);
            }
        }
        let Some(estimate) = self.standing.estimate(self.space, id) else {
            return Ok(None);
        };
        (self.latest, self.reached) = (Some(id), self.reached + 1);
        let lack = self.fronts.as_ref().map_or(0, Fronts::lack);
        let (rank, tie) = match (self.order, objective) {
            (Precedence::Components(component), _) => match component(id) {
                None => return Ok(None),
                // The best first is Dijkstra's algorithm, but exponential where moves gain.
                Some(Component { rank, gains }) => (rank, if gains { self.reached } else { loss }),
            },
            (Precedence::Resources, _) => (lack, self.reached),
            (Precedence::Promise, _) if !self.is_informed => (loss, lack),
            (Precedence::Promise, Objective::Cost) => {
                (objective.with_estimate(loss, weight.inflate(estimate)), estimate)
            }
            (Precedence::Promise, Objective::Score) => {
                (objective.with_estimate(loss, weight.deflate(estimate)), estimate)
            }
        };
        let is_unbounded = objective == Objective::Score && loss == LEAST;
        let bound = objective.with_estimate(loss, estimate);
        Ok(Some(Priority { rank: if is_unbounded { 0 } else { rank }, tie, bound }))
    }
}

impl Judge<'_, '_> {
    async fn run(
        &mut self,
        search: &mut BestFirst<Heap>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let (mut batch, mut next_look) = (Vec::new(), 0);
        let is_scored = self.standing.objective == Objective::Score;
        loop {
            self.standing.pause(meter).await?;
            search.open.wanted = self.standing.wanted;
            if self.standing.is_settled() || search.pop(&mut batch, meter)?.is_none() {
                return Ok(());
            }
            if let Some(fronts) = &self.fronts {
                batch.retain(|&id| !fronts.is_displaced(id));
            }
            search.expand(self.space, &batch, meter)?;
            search.improve(self.space.bound(), &batch, self, meter)?;
            if is_scored && search.overflowed() {
                return Err(Error::Overflow);
            }
            // Looking for a cycle is paid for by the states reached since the last look.
            if let Some(latest) = self.latest.filter(|_| is_scored && self.reached >= next_look) {
                let (ancestors, cycle) = search.ancestry(latest);
                next_look = self.reached + 4 * (ancestors.len() + cycle.len()) as u64;
                if let Some(&id) = cycle.first() {
                    self.cycles.insert(id, cycle);
                    search.reach(id, (LEAST, None), self, meter)?;
                }
            }
        }
    }

    fn keep_path(&mut self, search: &BestFirst<Heap>, meter: &mut Meter<'_>) -> Result<(), Error> {
        let Some(goal) = self.goal else { return Ok(()) };
        let (mut path, mut cycle) = search.ancestry(goal);
        path.reverse();
        if cycle.is_empty() {
            cycle = self.cycles.remove(&path[0]).unwrap_or_default();
        }
        if !cycle.is_empty() {
            // A limit on the way to the cycle must not leave a solution without its path.
            self.standing.best = None;
            if self.standing.wants_path {
                let mut way = route(self.space, path[0], meter)?;
                way.extend(cycle[1..].iter().chain(&path[1..]));
                path = way;
            }
            (self.standing.best, self.standing.wanted) = (Some(LEAST), 0);
        }
        self.standing.path = path;
        Ok(())
    }
}

/// Counts moves, whatever they cost.
struct Steps;

impl Guide for Steps {
    type Key = Cost;
    type Error = Limit;

    fn after(&self, loss: Loss, _: Cost) -> Option<Loss> {
        Some(loss + 1)
    }

    fn key(&mut self, _: Id, loss: Loss, _: &mut Meter<'_>) -> Result<Option<Cost>, Limit> {
        Ok(Some(loss))
    }
}

/// A path of the fewest moves from a start to a state that is known to be reachable.
fn route(space: &mut Space<'_>, target: Id, meter: &mut Meter<'_>) -> Result<Vec<Id>, Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let mut search =
        BestFirst::with(BucketQueue::default(), space, Direction::Forward, true, meter)?;
    search.counts_states = false;
    search.sow_by(&starts, &mut Steps, meter)?;
    let mut batch = Vec::new();
    while search.cost(target).is_none() && search.pop(&mut batch, meter)?.is_some() {
        search.expand(space, &batch, meter)?;
        search.improve(space.bound(), &batch, &mut Steps, meter)?;
    }
    Ok(search.trace(target, meter)?.into_iter().rev().collect())
}
