//! Backwards from all goals to a table: by predecessors where the problem has them, and otherwise
//! through a recording of all that the starts reach.

use super::layered::{Keep, Layered};
use super::{BestFirst, Recording, game};
use crate::limits::Meter;
use crate::space::{Direction, Graph, Space};
use crate::store::{Column, Id};
use crate::{Cost, Error};

/// The body of a table, indexed by id.
///
/// A game's entries are [encoded outcomes](crate::Outcome::encode). A distance is held as itself
/// plus 1 in a complete table and plus 2 in another, where 1 means that no goal can be reached.
#[derive(Debug)]
pub(crate) struct Entries {
    pub column: Column,
    /// Whether an entry of 0 means "no goal" or "draw", rather than "not covered".
    pub complete: bool,
    /// If the cost limit cut the table short: distances from this one up cannot be trusted. It is
    /// `Cost::MAX` if some overflowed.
    pub horizon: Option<Cost>,
}

pub(crate) async fn retrograde(
    space: &mut Space<'_>,
    meter: &mut Meter<'_>,
) -> Result<Entries, Error> {
    let abilities = space.abilities().clone();
    if abilities.reversible {
        let (column, horizon) = match abilities.uniform_cost() {
            _ if abilities.game => (game::outcomes(space, None, meter).await?, None),
            Some(step) if space.is_dense() => by_layers(space, step, meter).await?,
            _ => by_costs(space, meter).await?,
        };
        return Ok(Entries { column, complete: true, horizon });
    }
    // A game's value depends on all of it, so the cost limit is held only against the result.
    let cost_limit = meter.cost_limit;
    meter.cost_limit = if abilities.game { Cost::MAX } else { cost_limit };
    let recorded = Recording::new(space, false, meter).await;
    meter.cost_limit = cost_limit;
    let mut recording = recorded?;
    let (mut by_node, mut overflowed) = match abilities.game {
        true => (game::outcomes(space, Some(&mut recording), meter).await?, false),
        false => distances_in(&mut recording, meter).await?,
    };
    let mut column = Column::default();
    column.cover(space.bound(), &meter.memory)?;
    for (node, &id) in (0..).zip(&recording.ids) {
        meter.tick()?;
        let entry = match by_node.get(node) {
            entry if abilities.game => entry.max(1),
            Cost::MAX => {
                overflowed = true;
                1
            }
            entry => entry + 1,
        };
        column.set(id, entry, &meter.memory)?;
    }
    by_node.free(&meter.memory);
    let horizon = recording.truncated.then(|| cost_limit + 1);
    let horizon = horizon.or((overflowed || recording.overflowed).then_some(Cost::MAX));
    Ok(Entries { column, complete: false, horizon })
}

/// One more than each node's distance to a goal, or 0 if it has none; and whether some
/// distance overflowed.
pub(crate) async fn distances_in(
    recording: &mut Recording,
    meter: &mut Meter<'_>,
) -> Result<(Column, bool), Error> {
    let mut search = BestFirst::unseeded(recording, Direction::Backward, false, meter)?;
    search.counts_states = false;
    search.sow(&recording.goals, |_| Some(0), meter)?;
    let mut batch = Vec::new();
    while search.pop(&mut batch, meter)?.is_some() {
        meter.pause().await?;
        search.relax(recording, &batch, meter)?;
    }
    let overflowed = search.overflowed();
    Ok((search.finish(meter), overflowed))
}

async fn by_layers(
    space: &mut Space<'_>,
    step: Cost,
    meter: &mut Meter<'_>,
) -> Result<(Column, Option<Cost>), Error> {
    let (mut column, mut distance, mut reached) = (Column::default(), 0, false);
    column.cover(space.bound(), &meter.memory)?;
    let starts = space.find_starts();
    let mut search = Layered::new(space, Direction::Backward, Keep::Nothing, meter)?;
    while !search.latest().is_empty() {
        let entry = Cost::checked_add(distance, 1).ok_or(Error::Overflow)?;
        search.queue.read(search.latest(), &mut |batch| {
            meter.tick()?;
            Ok(batch.ids.iter().try_for_each(|&id| column.set(id, entry, &meter.memory))?)
        })?;
        distance = distance.saturating_add(step);
        meter.depth = distance;
        // Looking for many starts at every depth would be quadratic in a corridor.
        if search.front.depth < 64 || search.front.depth.is_power_of_two() {
            reached = reached || starts.iter().any(|&start| column.get(start) != 0);
            if !reached {
                meter.lower_bound = distance;
            }
        }
        if distance > meter.cost_limit {
            return Ok((column, Some(distance)));
        }
        search.advance(meter).await?;
    }
    Ok((column, None))
}

async fn by_costs(
    space: &mut Space<'_>,
    meter: &mut Meter<'_>,
) -> Result<(Column, Option<Cost>), Error> {
    let goals = space.seeds(Direction::Backward, meter)?;
    let mut search = BestFirst::new(space, Direction::Backward, &goals, false, meter)?;
    meter.memory.free(goals);
    let (mut batch, mut key) = (Vec::new(), 0);
    let mut flood = async || -> Result<Option<Cost>, Error> {
        while let Some(least) = search.pop(&mut batch, meter)? {
            key = least;
            if key > meter.cost_limit {
                return Ok(Some(key));
            }
            meter.pause().await?;
            search.relax(space, &batch, meter)?;
        }
        Ok(None)
    };
    match flood().await {
        Ok(None) if search.overflowed() => Ok((search.finish(meter), Some(Cost::MAX))),
        Ok(horizon) => Ok((search.finish(meter), horizon)),
        Err(error) => {
            let reached = |&start: &Id| search.cost(start);
            meter.lower_bound = space.find_starts().iter().filter_map(reached).fold(key, Cost::min);
            Err(error)
        }
    }
}
