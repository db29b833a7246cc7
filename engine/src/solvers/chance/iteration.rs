//! Value iteration that proves its bounds.
//!
//! That a sweep changes little says nothing of how far the truth is. So every choice is made to
//! lose a little more, the *shift*. Once a sweep changes no value by as much as that, one step of
//! the true equation could only lower them, which proves that they lie above its solution. A
//! negative shift proves bounds from below.
//!
//! Between sweeps, the values leap to those of the policy that looks best. An early one may never
//! end, or lose so much that rounding hides every way to improve it. So a leap stops at a *cap*, a
//! few times the values of the last sweep that lowered none, which are not above the solution.

use std::ops::Range;

use super::elimination::{self, Terms};
use super::process::Process;
use crate::Error;
use crate::limits::Meter;

/// No shift is a smaller share of the values than this, which rounding would swallow.
const FINEST: f64 = 8.0 * f64::EPSILON;

/// A sweep that changes the values by no more than this share is near the solution.
const NEAR: f64 = 512.0 * FINEST;
/// After so many sweeps near the solution, rounding is taken to outweigh the shift.
const STALLED: u64 = 256;
/// The cap is this many times the values that it is taken from.
const LEAP: f64 = 8.0;

/// Bounds the least expected losses in a component, given bounds from the same side on all that it
/// leads to. Its own entries may hold anything finite; the nearer they are, the sooner it is done.
pub(super) async fn settle(
    process: &Process,
    nodes: Range<u32>,
    mut shift: f64,
    losses: &mut [f64],
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    if nodes.len() == 1 {
        losses[nodes.start as usize] = best(process, nodes.start, losses).1;
        return Ok(meter.tick()?);
    }
    let choices = process.choices(nodes.clone());
    let (is_chain, size) = (choices.len() == nodes.len(), process.size(choices.clone()));
    let step = choices.map(|choice| expected(process, choice, losses).abs()).fold(0.0, f64::max);
    // Elimination gets as much work as the sweeps have had, once that is likely to be enough.
    let (mut credit, mut price, mut tried, mut cap) = (0, 4 * size, Vec::new(), None);
    loop {
        let (mut rise, mut fall, mut largest) = (0f64, 0f64, 0f64);
        for node in nodes.clone() {
            let loss = best(process, node, losses).1 + shift;
            let change = loss - std::mem::replace(&mut losses[node as usize], loss);
            (rise, fall, largest) = (rise.max(change), fall.max(-change), largest.max(loss.abs()));
        }
        if !largest.is_finite() {
            return Err(Error::Overflow);
        }
        let is_near = rise.max(fall) <= largest * NEAR;
        if shift.abs() >= largest * FINEST / 2.0 {
            if rise.max(fall) <= shift.abs() / 2.0 {
                return Ok(());
            }
        } else if is_near {
            shift = (largest * FINEST).copysign(shift);
            tried.clear();
        }
        if !is_chain && fall <= largest * NEAR {
            if largest * NEAR > step.max(1.0) {
                return Err(too_long());
            }
            cap = Some(LEAP * largest);
        }
        credit += size;
        meter.sweep(nodes.len() as u64, size).await?;
        if credit < price {
            continue;
        }
        if is_near && price >= STALLED * size {
            shift *= 2.0;
            tried.clear();
        }
        let policy = Vec::from_iter(nodes.clone().map(|node| best(process, node, losses).0));
        // With nothing to choose, the exact value of the only policy is the answer.
        let terms = Terms { extra: if is_chain { 0.0 } else { shift }, cap, work: credit };
        let work = match policy != tried {
            true => elimination::evaluate(process, nodes.start, &policy, terms, losses, meter)?,
            false => None,
        };
        let is_capped = |node| cap.is_some_and(|cap| losses[node as usize] >= cap);
        // Where leaps may be in vain, they grow rarer, so that the sweeps can end it alone.
        match work {
            Some(_) if is_chain => return Ok(()),
            Some(_) if nodes.clone().any(is_capped) => (credit, price) = (0, price + price / 8),
            Some(work) if !is_near => {
                (credit, price, tried) = (credit - work, work.max(size), policy)
            }
            Some(_) => (credit, price, tried) = (0, price.saturating_mul(2), policy),
            None => (credit, price) = (0, price.saturating_mul(2)),
        }
    }
}

fn too_long() -> Error {
    let cause =
        "from some states even the best play lasts 10^12 moves, so rounding hides its value";
    Error::Unsupported(cause.to_owned())
}

#[inline]
fn expected(process: &Process, choice: usize, losses: &[f64]) -> f64 {
    let later = process.outcomes(choice).map(|(to, odds)| odds * losses[to as usize]);
    later.fold(process.losses[choice], |sum, loss| sum + loss)
}

/// The first of the best choices of a node, and its expected loss.
#[inline]
fn best(process: &Process, node: u32, losses: &[f64]) -> (usize, f64) {
    let choices = process.choices_of(node);
    let mut best = (choices.start, f64::INFINITY);
    for choice in choices {
        let loss = expected(process, choice, losses);
        if loss < best.1 {
            best = (choice, loss);
        }
    }
    best
}
