//! The part of a space that holds every solution below some cost, as an explicit graph.
//!
//! When best-first search first takes a key, it has expanded every state of every solution that
//! costs less. That key is the survey's horizon.

use super::BestFirst;
use super::adjacency::Adjacency;
use crate::limits::Meter;
use crate::space::{Direction, Edges, Graph, Space};
use crate::store::{Bits, Column, Id, OrderedQueue};
use crate::{Cost, Error, Limit};

/// A cost in the high bits, and in the low ones a number of moves, which breaks ties. No path
/// without repeated states overflows either.
pub(crate) type Length = u128;

/// The length from a node that reaches no goal.
const ENDLESS: Length = Length::MAX;

pub(crate) fn cost_of(length: Length) -> u128 {
    length >> Id::BITS
}

/// How far a survey goes beyond the nearest goal.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Extent {
    /// No further, and it keeps only the moves of optimal solutions.
    Optimal,
    /// Until its horizon is past this cost, and it has stored so many states.
    Past { cost: Cost, states: u64 },
}

/// A move between two nodes of a survey.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    pub to: Id,
    /// Its place among the problem's moves from its state or, from the root, among the starts.
    pub place: u32,
    pub cost: Cost,
}

impl Hop {
    pub fn length(self) -> Length {
        Length::from(self.cost) << Id::BITS | 1
    }
}

/// Its nodes are numbered from the [root](Self::ROOT). No link leaves a goal.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    moves: Adjacency,
    /// By the place of each move.
    pub links: Vec<Hop>,
    /// The least length from each node to a goal.
    rests: Vec<Length>,
    /// It holds every solution that costs less, or with `None` every solution.
    pub horizon: Option<Cost>,
}

/// The states that a search has expanded.
#[derive(Default)]
struct Closed {
    inner: Vec<Id>,
    goals: Vec<Id>,
}

impl Survey {
    /// A node before the starts, with a free link to each.
    pub const ROOT: Id = 0;

    pub async fn new(
        space: &mut Space<'_>,
        informed: bool,
        extent: Extent,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let starts = space.seeds(Direction::Forward, meter)?;
        let mut search = BestFirst::from_starts(space, &starts, informed, false, meter)?;
        let (mut survey, mut closed) = (Self::default(), Closed::default());
        survey.horizon = closed.extend(&mut search, space, extent, meter).await?;
        if closed.goals.is_empty() {
            closed.inner.clear();
        }
        let is_tight = |from, to, cost| {
            search.cost(from).and_then(|so_far| so_far.checked_add(cost)) == search.cost(to)
        };
        let keeps = |from, to, cost| !matches!(extent, Extent::Optimal) || is_tight(from, to, cost);
        survey.record(space, &starts, &closed, &keeps, meter).await?;
        survey.measure(closed.goals.len(), meter)?;
        Ok(survey)
    }

    pub fn nodes(&self) -> usize {
        self.rests.len()
    }

    pub fn has_solution(&self) -> bool {
        self.rest(Self::ROOT) != ENDLESS
    }

    /// Whether free moves form a cycle on the way to a goal: whether any are left when those from
    /// nodes that none enters are taken away, again and again.
    pub fn has_free_cycle(&self) -> bool {
        let free = |node| self.onward(node).filter(|(_, it)| it.cost == 0).map(|(_, it)| it.to);
        let (nodes, mut entering) = (0..self.nodes() as Id, vec![0u32; self.nodes()]);
        nodes.clone().flat_map(free).for_each(|to| entering[to as usize] += 1);
        let mut loose = Vec::from_iter(nodes.filter(|&node| entering[node as usize] == 0));
        while let Some(node) = loose.pop() {
            for to in free(node) {
                entering[to as usize] -= 1;
                loose.extend((entering[to as usize] == 0).then_some(to));
            }
        }
        entering.iter().any(|&links| links > 0)
    }

    pub fn is_within_horizon(&self, cost: u128) -> bool {
        self.horizon.is_none_or(|horizon| cost < horizon.into())
    }

    /// The least length from a node to a goal, which is 0 only at one.
    pub fn rest(&self, node: Id) -> Length {
        self.rests[node as usize]
    }

    /// The links from a node by which a goal can be reached, each with its place in the list.
    pub fn onward(&self, node: Id) -> impl DoubleEndedIterator<Item = (usize, Hop)> {
        let hopeful = self.moves.of(node).filter(|&(_, to)| self.rest(to) != ENDLESS);
        hopeful.map(|(place, _)| (place as usize, self.links[place as usize]))
    }

    /// Expands the closed states again, now that it is known which moves stay among them.
    async fn record(
        &mut self,
        space: &mut Space<'_>,
        starts: &[Id],
        Closed { inner, goals }: &Closed,
        keeps: &dyn Fn(Id, Id, Cost) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let (mut nodes, mut is_linked) = (Column::default(), Bits::default());
        nodes.cover(space.bound(), &meter.memory)?;
        is_linked.cover(space.bound(), &meter.memory)?;
        for (&id, node) in inner.iter().chain(goals).zip(1..) {
            meter.tick()?;
            nodes.set(id, node, &meter.memory)?;
        }
        let link = |to, place, cost| {
            Some(Hop { to: nodes.get(to) as Id, place, cost }).filter(|it| it.to != Self::ROOT)
        };
        let mut add = |from, link: Hop, meter: &mut Meter<'_>| {
            self.moves
                .add(from, link.to, meter)
                .and_then(|_| meter.memory.push(&mut self.links, link))
        };
        for (&start, place) in starts.iter().zip(0..) {
            if let (false, Some(link)) = (is_linked.replace(start, true), link(start, place, 0)) {
                add(0, link, meter)?;
            }
        }
        let mut edges = Edges::new();
        for batch in inner.chunks(1024) {
            meter.pause().await?;
            space.expand(Direction::Forward, batch, &mut edges, meter)?;
            let mut edges = edges.iter().flatten().peekable();
            for (&from, at) in batch.iter().zip(0..) {
                let own = std::iter::from_fn(|| edges.next_if(|edge| edge.from == at));
                for (edge, place) in own.zip(0..).filter(|(it, _)| keeps(from, it.to, it.cost)) {
                    let link = link(edge.to, place, edge.cost);
                    link.map_or(Ok(()), |link| add(nodes.get(from) as usize, link, meter))?;
                }
            }
        }
        let count = 1 + inner.len() + goals.len();
        self.moves.close(count, meter)?;
        Ok(meter.memory.cover(&mut self.rests, count, ENDLESS)?)
    }

    /// Dijkstra's algorithm backwards from the goals, which are the last nodes.
    fn measure(&mut self, goals: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let (nodes, mut places) = (self.nodes(), Vec::new());
        meter.memory.cover(&mut places, self.links.len(), 0)?;
        let backward = self.moves.reversed(|old, new| places[new] = old as u32, meter)?;
        self.rests[nodes - goals..].fill(0);
        let (mut queue, mut is_done) = (OrderedQueue::with_capacity(0), Bits::default());
        is_done.cover(nodes, &meter.memory)?;
        (nodes - goals..nodes).for_each(|goal| queue.push(0, goal as Id));
        while let Some(node) = queue.pop() {
            meter.tick()?;
            if is_done.replace(node, true) {
                continue;
            }
            for (at, from) in backward.of(node) {
                let rest = self.rest(node) + self.links[places[at as usize] as usize].length();
                if rest < self.rest(from) {
                    self.rests[from as usize] = rest;
                    queue.push(rest, from);
                }
            }
        }
        backward.free(&meter.memory);
        meter.memory.free(places);
        Ok(())
    }
}

impl Closed {
    /// Runs the search as far as `extent`, and returns the horizon.
    async fn extend(
        &mut self,
        search: &mut BestFirst,
        space: &mut Space<'_>,
        extent: Extent,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Cost>, Error> {
        let (past, states) = match extent {
            Extent::Optimal => (0, 0),
            Extent::Past { cost, states } => (cost, states),
        };
        let (mut batch, mut is_listed, mut optimum) = (Vec::new(), Bits::default(), None::<Cost>);
        while let Some(key) = search.pop(&mut batch, meter)? {
            let is_enough = meter.stats.stored >= states || key > meter.cost_limit;
            if is_enough && optimum.is_some_and(|optimum| key > optimum.max(past)) {
                return Ok(Some(key));
            }
            meter.prove(key)?;
            is_listed.cover(space.bound(), &meter.memory)?;
            meter.memory.reserve(&mut self.goals, batch.len())?;
            meter.memory.reserve(&mut self.inner, batch.len())?;
            // Under an inconsistent heuristic a state may come round again.
            let mut is_new = |id: &Id| !is_listed.replace(*id, true);
            let goals = batch.extract_if(.., |&mut id| space.is_goal(id));
            self.goals.extend(goals.filter(&mut is_new));
            self.inner.extend(batch.iter().copied().filter(is_new));
            optimum = optimum.or((!self.goals.is_empty()).then_some(key));
            meter.pause().await?;
            search.advance(space, &batch, meter)?;
        }
        Ok(search.overflowed().then_some(Cost::MAX))
    }
}
