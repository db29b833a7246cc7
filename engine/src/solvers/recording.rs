use super::BestFirst;
use super::adjacency::Adjacency;
use crate::limits::Meter;
use crate::space::{Direction, Edge, Edges, Graph, Space};
use crate::store::{Column, Id};
use crate::{Cost, Error, Limit};

/// The moves in one direction.
#[derive(Debug, Default)]
struct Side {
    moves: Adjacency,
    /// The cost of each move, or nothing if all cost the same.
    costs: Vec<Cost>,
}

/// The reachable part of a space, held explicitly so that it can be searched backwards. Its nodes
/// are numbered from 0 in order of distance from the starts.
#[derive(Debug, Default)]
pub(crate) struct Recording {
    /// Each node's id in the space.
    pub ids: Vec<Id>,
    pub goals: Vec<Id>,
    /// Whether the cost limit cut the recording short. Moves beyond it are left out.
    pub truncated: bool,
    /// Whether states were left out because their cost does not fit.
    pub overflowed: bool,
    forward: Side,
    backward: Side,
    uniform_cost: Option<Cost>,
    most_cost: Cost,
}

impl Recording {
    pub async fn new(
        space: &mut Space<'_>,
        through_goals: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let uniform_cost = space.abilities().uniform_cost();
        let mut recording =
            Self { uniform_cost, most_cost: space.abilities().most_cost, ..Self::default() };
        recording.record(space, through_goals, meter).await?;
        recording.renumber(space.bound(), meter)?;
        recording.reverse(meter)?;
        Ok(recording)
    }

    /// Everything reachable, through goals too unless they end a game.
    pub async fn whole(space: &mut Space<'_>, meter: &mut Meter<'_>) -> Result<Self, Error> {
        let through_goals = !space.abilities().game;
        let recording = Self::new(space, through_goals, meter).await?;
        match recording {
            Self { truncated: true, .. } => Err(Limit::Cost.into()),
            Self { overflowed: true, .. } => Err(Error::Overflow),
            _ => Ok(recording),
        }
    }

    /// The neighbours of a node, and the cost of each move.
    pub fn moves(&self, direction: Direction, node: Id) -> impl Iterator<Item = (Id, Cost)> {
        let Side { moves, costs } = match direction {
            Direction::Forward => &self.forward,
            Direction::Backward => &self.backward,
        };
        moves
            .of(node)
            .map(|(place, to)| (to, self.uniform_cost.unwrap_or_else(|| costs[place as usize])))
    }

    async fn record(
        &mut self,
        space: &mut Space<'_>,
        through_goals: bool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let starts = space.seeds(Direction::Forward, meter)?;
        let mut search = BestFirst::new(space, Direction::Forward, &starts, false, meter)?;
        let (mut batch, mut ends) = (Vec::new(), Vec::new());
        while let Some(distance) = search.pop(&mut batch, meter)? {
            if self.goals.is_empty() && !space.abilities().game {
                meter.lower_bound = distance;
            }
            if distance > meter.cost_limit {
                self.truncated = true;
                break;
            }
            meter.pause().await?;
            ends.clear();
            ends.extend(batch.extract_if(.., |&mut id| space.is_goal(id)));
            let first = (self.ids.len() + batch.len()) as Id;
            meter.memory.reserve(&mut self.goals, ends.len())?;
            self.goals.extend((first..).take(ends.len()));
            if through_goals {
                batch.append(&mut ends);
            }
            search.relax(space, &batch, meter)?;
            let mut edges = search.edges().peekable();
            for (place, &id) in (0..).zip(batch.iter().chain(&ends)) {
                meter.memory.push(&mut self.ids, id)?;
                while let Some(edge) = edges.next_if(|edge| edge.from == place) {
                    self.forward.moves.add(self.ids.len() - 1, edge.to, meter)?;
                    if self.uniform_cost.is_none() {
                        meter.memory.push(&mut self.forward.costs, edge.cost)?;
                    }
                }
            }
        }
        self.forward.moves.close(self.ids.len(), meter)?;
        self.overflowed = search.overflowed();
        search.finish(meter).free(&meter.memory);
        Ok(())
    }

    /// Turns the ids of the space into nodes, and drops moves to states that were not reached.
    fn renumber(&mut self, bound: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let mut numbers = Column::holding(self.ids.len() as u64);
        numbers.cover(bound, &meter.memory)?;
        for (&id, number) in self.ids.iter().zip(1..) {
            meter.tick()?;
            numbers.set(id, number, &meter.memory)?;
        }
        let Side { moves, costs } = &mut self.forward;
        let node = |id| Some(numbers.get(id).checked_sub(1)? as Id);
        let kept = |old, new| {
            if !costs.is_empty() {
                costs[new] = costs[old]
            }
        };
        moves.retarget(node, kept, meter)?;
        numbers.free(&meter.memory);
        Ok(())
    }

    fn reverse(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let (Side { moves, costs }, back) = (&self.forward, &mut self.backward);
        meter.memory.cover(&mut back.costs, costs.len(), 0)?;
        let moved = |old, new| {
            if !costs.is_empty() {
                back.costs[new] = costs[old]
            }
        };
        back.moves = moves.reversed(moved, meter)?;
        Ok(())
    }
}

impl Graph for Recording {
    fn bound(&self) -> usize {
        self.ids.len()
    }

    fn most_cost(&self) -> Cost {
        self.most_cost
    }

    fn expand(
        &mut self,
        direction: Direction,
        from: &[Id],
        edges: &mut Edges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        edges.resize_with(1, Vec::new);
        edges[0].clear();
        for (from, &node) in (0..).zip(from) {
            meter.tick()?;
            edges[0].extend(self.moves(direction, node).map(|(to, cost)| Edge { from, to, cost }));
        }
        Ok(())
    }
}
