use super::{BestFirst, Found};
use crate::limits::Meter;
use crate::space::{Direction, Space};
use crate::store::Id;
use crate::{Cost, Error};

/// Dijkstra's algorithm from both ends, advancing the side with the smaller frontier.
///
/// The first meeting need not be the best. Every path not yet seen costs at least the two sides'
/// least keys together, so the search goes on until that sum reaches the best meeting.
pub(crate) fn bidirectional(
    space: &mut dyn Space,
    path: bool,
    meter: &mut Meter<'_>,
) -> Result<Option<Found>, Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let goals = space.seeds(Direction::Backward, meter)?;
    let mut forward = BestFirst::new(space, Direction::Forward, &starts, path, meter)?;
    let mut backward = BestFirst::new(space, Direction::Backward, &goals, path, meter)?;
    let solved = starts.iter().find(|&&start| backward.cost(start).is_some());
    let mut best: Option<(Cost, Id)> = solved.map(|&start| (0, start));
    let mut batch = Vec::new();
    while let (Some(ahead), Some(behind)) = (forward.peek(), backward.peek()) {
        let bound = ahead.saturating_add(behind);
        if best.is_some_and(|(cost, _)| cost <= bound) {
            break;
        }
        meter.prove(bound)?;
        let (side, other) = match forward.queued() <= backward.queued() {
            true => (&mut forward, &backward),
            false => (&mut backward, &forward),
        };
        if side.pop(&mut batch, meter)?.is_none() {
            break;
        }
        side.relax(space, &batch, meter)?;
        for edge in side.edges() {
            if let (Some(far), Some(near)) = (other.cost(edge.to), side.cost(edge.to)) {
                let cost = near.saturating_add(far);
                if best.is_none_or(|(least, _)| cost < least) {
                    best = Some((cost, edge.to));
                }
            }
        }
    }
    match best {
        Some((Cost::MAX, _)) => Err(Error::Overflow),
        None if forward.overflowed() || backward.overflowed() => Err(Error::Overflow),
        None => Ok(None),
        Some((cost, meeting)) => {
            meter.prove(cost)?;
            let mut path = forward.trace(meeting, meter)?;
            path.reverse();
            path.extend(&backward.trace(meeting, meter)?[1..]);
            Ok(Some(Found { cost, path }))
        }
    }
}
