use super::{Found, Wanted};
use crate::limits::Meter;
use crate::space::{Direction, Layer, Space};
use crate::store::{Id, Marks};
use crate::{Cost, Error};

/// The largest batch: enough to share between threads.
const BATCH: usize = 1 << 15;

/// A search layer by layer, which holds only the layer being expanded and the one being found.
#[derive(Debug)]
pub(crate) struct BreadthFirst {
    direction: Direction,
    /// The latest layer.
    pub layer: Layer,
    /// The layer before it.
    pub previous: Vec<Id>,
    /// Where parents are kept and ids are not in order of discovery: all the earlier layers.
    earlier: Option<Vec<Id>>,
    /// Where old layers are never met again: whether the store may drop their states.
    retires: Option<bool>,
    /// The first id of the layer before the latest.
    oldest: Id,
    goals_wanted: usize,
    /// For a user who need not see every layer: see [`Layer::most_skipped`].
    most_skipped: usize,
}

impl BreadthFirst {
    /// Finds layer 0. With `keep`, the store keeps every state findable.
    pub fn new(
        space: &mut dyn Space,
        direction: Direction,
        wanted: Wanted,
        keep: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Error> {
        let (dense, abilities) = (space.is_dense(), space.abilities());
        let undoable = abilities.undoable && !abilities.game;
        let needs_parents = wanted.path && !(dense && undoable);
        let mut layer = Layer {
            parents: needs_parents.then(Vec::new),
            marks: (wanted.path && !needs_parents)
                .then(|| Marks::new(space.bound(), meter))
                .transpose()?,
            goals: (wanted.goals > 0).then(Vec::new),
            ..Layer::default()
        };
        space.sow(direction, &mut layer, meter)?;
        meter.stats.stored += layer.ids.len() as u64;
        Ok(Self {
            direction,
            layer,
            previous: Vec::new(),
            earlier: (needs_parents && dense).then(Vec::new),
            retires: (undoable && !dense && !keep).then_some(!wanted.path && wanted.goals <= 1),
            oldest: 0,
            goals_wanted: wanted.goals,
            most_skipped: 0,
        })
    }

    /// Finds the next layer, or as much of it as holds the goals wanted.
    #[inline(always)]
    pub fn advance(&mut self, space: &mut dyn Space, meter: &mut Meter<'_>) -> Result<(), Error> {
        if let Some(earlier) = &mut self.earlier {
            meter.reserve(earlier, self.layer.ids.len())?;
            earlier.extend(&self.layer.ids);
        }
        if let (Some(discard), Some(&first)) = (self.retires, self.layer.ids.first()) {
            space.retire(std::mem::replace(&mut self.oldest, first), discard);
        }
        std::mem::swap(&mut self.previous, &mut self.layer.ids);
        self.layer.ids.clear();
        self.layer.depth += 1;
        let mut rest = &self.previous[..];
        while !rest.is_empty() && !self.has_goals() {
            let (batch, known) = (meter.batch(rest.len().min(BATCH))?, self.layer.ids.len());
            self.layer.most_skipped = if self.previous.len() == 1 { self.most_skipped } else { 0 };
            let result = space.discover(self.direction, &rest[..batch], &mut self.layer, meter);
            meter.stats.stored += (self.layer.ids.len() - known) as u64;
            result?;
            rest = &rest[batch..];
        }
        Ok(())
    }

    fn has_goals(&self) -> bool {
        self.layer.goals.as_ref().is_some_and(|goals| goals.len() >= self.goals_wanted)
    }

    /// The states from a start to `goal`, which is in the latest layer.
    fn trace(
        &self,
        space: &mut dyn Space,
        goal: Id,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Id>, Error> {
        let mut path = Vec::new();
        meter.reserve(&mut path, self.layer.depth as usize + 1)?;
        path.push(goal);
        if let Some(parents) = &self.layer.parents {
            // A parent comes before its child, so one pass backwards finds every place.
            let earlier = self.earlier.as_deref().unwrap_or_default();
            let mut order = earlier.iter().chain(&self.layer.ids).rev();
            let (mut id, mut place) = (goal, earlier.len() + self.layer.ids.len());
            for _ in 0..self.layer.depth {
                meter.tick()?;
                place = match self.earlier {
                    None => id as usize,
                    Some(_) => {
                        place
                            - order.position(|&other| other == id).map_or(0, |skipped| skipped + 1)
                    }
                };
                id = parents[place];
                path.push(id);
            }
        } else if !space.walk_back(&mut path, &self.layer, meter)? {
            let law = "`Problem::is_undoable` is true, but a move cannot be undone";
            return Err(Error::Model(law.to_owned()));
        }
        path.reverse();
        Ok(path)
    }
}

/// The nearest goals, where every move costs the same.
pub(crate) fn breadth_first(
    space: &mut dyn Space,
    wanted: Wanted,
    meter: &mut Meter<'_>,
) -> Result<Vec<Found>, Error> {
    let mut search = BreadthFirst::new(space, Direction::Forward, wanted, false, meter)?;
    let (mut found, step) = (Vec::new(), space.abilities().least_cost);
    let is_unlimited = meter.state_limit == u64::MAX && meter.cost_limit == Cost::MAX;
    if is_unlimited && search.layer.parents.is_none() {
        search.most_skipped = 1 << 12;
    }
    while !search.layer.ids.is_empty() {
        let cost = search.layer.depth.saturating_mul(step);
        if cost == Cost::MAX {
            return Err(Error::Overflow);
        }
        while let Some(&goal) = search.layer.goals.as_ref().and_then(|goals| goals.get(found.len()))
        {
            let path = if wanted.path { search.trace(space, goal, meter)? } else { vec![goal] };
            found.push(Found { cost, path });
            if found.len() >= wanted.goals {
                return Ok(found);
            }
        }
        meter.prove(cost.saturating_add(step))?;
        search.advance(space, meter)?;
    }
    Ok(found)
}
