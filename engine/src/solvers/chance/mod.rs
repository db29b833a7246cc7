//! Markov decision processes: the best expectation, between proved bounds.
//!
//! Every question becomes the least expected loss on the way to one last node. A gain is a negative
//! loss; for a probability, a goal gains 1 and the player may give up anywhere.
//!
//! | Step | Does |
//! |---|---|
//! | [`process`] | Records every reachable choice and its outcomes |
//! | [`reduction`] | Drops the choices that risk never ending, and merges the nodes among which play moves freely. Bellman's equation then has one solution |
//! | [`iteration`] | Solves it from below and from above, one strongly connected component at a time |
//! | [`elimination`] | Values one policy exactly, where sweeps alone would be slow |

mod elimination;
mod iteration;
mod process;
mod reduction;

use self::process::Process;
use crate::limits::Meter;
use crate::space::{Abilities, Space};
use crate::{Error, Expectation, Measure};

/// A first guess at the expected number of moves, by which the precision is divided.
const MOVES: f64 = 1024.0;

/// The best expectation from any start, or `None` if no goal can be made certain.
pub(crate) async fn expectation(
    space: &mut Space<'_>,
    meter: &mut Meter<'_>,
) -> Result<Option<Expectation>, Error> {
    let Abilities { measure, precision, scored, .. } = *space.abilities();
    let precision = precision.unwrap_or_default();
    if precision.is_nan() || precision <= 0.0 {
        return Err(Error::Model(format!("`Chance::precision` is {precision}, not above 0")));
    }
    let is_gain = measure == Measure::Probability || scored;
    let recorded = Process::record(space, meter).await?;
    let (process, components) = reduction::reduce(recorded, meter)?;
    if process.starts.is_empty() {
        return Ok(None);
    }
    let (mut losses, mut slack, mut last_gap) = (Vec::new(), precision / MOVES, f64::INFINITY);
    meter.memory.cover(&mut losses, process.len(), 0.0)?;
    loop {
        let mut bounds = [0.0; 2];
        for (bound, side) in bounds.iter_mut().zip([-1.0, 1.0]) {
            for nodes in components.windows(2).skip(1).map(|ends| ends[0]..ends[1]) {
                iteration::settle(&process, nodes, side * slack, &mut losses, meter).await?;
            }
            let starts = process.starts.iter().map(|&start| losses[start as usize]);
            *bound = starts.fold(f64::INFINITY, f64::min);
        }
        let [lower, upper] = if is_gain { [0.0 - bounds[1], 0.0 - bounds[0]] } else { bounds };
        let found = match measure {
            Measure::Probability => Expectation { lower: lower.max(0.0), upper: upper.min(1.0) },
            _ => Expectation { lower, upper },
        };
        let (gap, allowed) = ((upper - lower) / 2.0, precision * found.value().abs().max(1.0));
        match gap {
            _ if !found.value().is_finite() => return Err(Error::Overflow),
            _ if gap <= allowed => return Ok(Some(found)),
            _ if gap > last_gap / 2.0 => {
                return Err(Error::Unsupported(format!(
                    "play is so long that rounding leaves the answer between {lower} and {upper}; \
                     ask for less precision (in a rules spec, fewer `places`)"
                )));
            }
            _ => (slack, last_gap) = (slack * allowed / gap / 4.0, gap),
        }
    }
}
