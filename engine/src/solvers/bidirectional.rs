use super::{BestFirst, Found};
use crate::limits::Meter;
use crate::space::{Direction, Space};
use crate::store::Id;
use crate::{Cost, Error};

/// Dijkstra's algorithm from both ends, advancing the side with the smaller frontier.
///
/// The first meeting need not be the best. Every path not yet seen costs at least the two sides'
/// least keys together, so the search goes on until that sum reaches the best meeting.
///
/// The best solution is left in `found`, even at a limit.
pub(crate) async fn bidirectional(
    space: &mut Space<'_>,
    path: bool,
    found: &mut Option<Found>,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let goals = space.seeds(Direction::Backward, meter)?;
    let mut forward = BestFirst::new(space, Direction::Forward, &starts, path, meter)?;
    let mut backward = BestFirst::new(space, Direction::Backward, &goals, path, meter)?;
    let solved = starts.iter().find(|&&start| backward.cost(start).is_some());
    let mut best: Option<(Cost, Id)> = solved.map(|&start| (0, start));
    let met = meet(space, [&mut forward, &mut backward], &mut best, meter).await;
    *found = best.filter(|&(cost, _)| cost < Cost::MAX && cost <= meter.cost_limit).map(
        |(cost, meeting)| {
            let mut path = forward.ancestry(meeting).0;
            path.reverse();
            path.extend(&backward.ancestry(meeting).0[1..]);
            Found { cost, path }
        },
    );
    met?;
    match best {
        Some((Cost::MAX, _)) => Err(Error::Overflow),
        Some((cost, _)) => Ok(meter.prove(cost)?),
        None if forward.overflowed() || backward.overflowed() => Err(Error::Overflow),
        None => Ok(()),
    }
}

/// Advances the two sides until no meeting can be better than `best`.
async fn meet(
    space: &mut Space<'_>,
    [forward, backward]: [&mut BestFirst; 2],
    best: &mut Option<(Cost, Id)>,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let mut batch = Vec::new();
    while let (Some(ahead), Some(behind)) = (forward.peek(), backward.peek()) {
        let bound = ahead.saturating_add(behind);
        if best.is_some_and(|(cost, _)| cost <= bound) {
            break;
        }
        meter.prove(bound)?;
        meter.best_cost = best.map(|(cost, _)| cost).filter(|&cost| cost < Cost::MAX);
        meter.pause().await?;
        let (side, other) = match forward.queued() <= backward.queued() {
            true => (&mut *forward, &*backward),
            false => (&mut *backward, &*forward),
        };
        if side.pop(&mut batch, meter)?.is_none() {
            break;
        }
        side.relax(space, &batch, meter)?;
        for edge in side.edges() {
            if let (Some(far), Some(near)) = (other.cost(edge.to), side.cost(edge.to)) {
                let cost = near.saturating_add(far);
                if best.is_none_or(|(least, _)| cost < least) {
                    *best = Some((cost, edge.to));
                }
            }
        }
    }
    Ok(())
}
