use super::layered::{Keep, Layered};
use super::{Wanted, lattice};
use crate::limits::Meter;
use crate::space::{Direction, Space};
use crate::store::Selection;
use crate::{Cost, Error};

/// The nearest goals, where every move costs the same: for each its cost, and the path to it or the
/// goal alone.
pub(crate) async fn breadth_first(
    space: &mut Space<'_>,
    wanted: Wanted,
    meter: &mut Meter<'_>,
) -> Result<Vec<(Cost, Selection)>, Error> {
    if let Some(lattice) = lattice::suitable(space, wanted, meter) {
        return lattice::search(space, lattice, wanted, meter).await;
    }
    let (mut found, step) = (Vec::new(), space.abilities().least_cost);
    let keep = if wanted.path { Keep::Paths } else { Keep::Nothing };
    let mut search = Layered::new(space, Direction::Forward, keep, meter)?;
    search.skips_layers = meter.cost_limit == Cost::MAX;
    loop {
        let is_empty = search.latest().is_empty();
        let cost = search.front.depth.saturating_sub(is_empty.into()).saturating_mul(step);
        if cost == Cost::MAX {
            return Err(Error::Overflow);
        }
        for goal in search.new_goals(meter)? {
            let states = match wanted.path {
                true => search.trace(goal, meter)?,
                false => search.select(goal..goal + 1, meter)?,
            };
            found.push((cost, states));
            if found.len() >= wanted.goals {
                return Ok(found);
            }
        }
        match (search.is_complete(), is_empty) {
            (true, true) => return Ok(found),
            (true, false) => {
                meter.prove(cost.saturating_add(step))?;
                search.turn(meter)?;
            }
            (false, _) => meter.prove(search.front.depth.saturating_mul(step))?,
        }
        meter.pause().await?;
        search.step(meter)?;
    }
}
