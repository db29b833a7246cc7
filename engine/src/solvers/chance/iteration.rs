//! Value iteration that proves its bounds.
//!
//! That a sweep changes little says nothing of how far the truth is. So every choice is made to
//! lose a little more, the *shift*. Once a sweep changes no value by as much as that, one step of
//! the true equation could only lower them, which proves that they lie above its solution. A
//! negative shift proves bounds from below.

use std::ops::Range;

use super::elimination;
use super::process::Process;
use crate::Error;
use crate::limits::Meter;

/// No shift is a smaller share of the values than this, which rounding would swallow.
const FINEST: f64 = 8.0 * f64::EPSILON;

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
    let (is_chain, size) = (choices.len() == nodes.len(), process.size(choices));
    // Elimination gets as much work as the sweeps have had, once that is likely to be enough.
    let (mut credit, mut price, mut tried) = (0, 4 * size, Vec::new());
    loop {
        let (mut change, mut largest) = (0f64, 0f64);
        for node in nodes.clone() {
            let loss = best(process, node, losses).1 + shift;
            let before = std::mem::replace(&mut losses[node as usize], loss);
            (change, largest) = (change.max((loss - before).abs()), largest.max(loss.abs()));
        }
        if !largest.is_finite() {
            return Err(Error::Overflow);
        }
        if shift.abs() < largest * FINEST / 2.0 {
            shift = (largest * FINEST).copysign(shift);
            tried.clear();
        } else if change <= shift.abs() / 2.0 {
            return Ok(());
        }
        credit += size;
        meter.sweep(nodes.len() as u64, size).await?;
        if credit < price {
            continue;
        }
        let policy = Vec::from_iter(nodes.clone().map(|node| best(process, node, losses).0));
        // With nothing to choose, the exact value of the only policy is the answer.
        let extra = if is_chain { 0.0 } else { shift };
        let work = match policy != tried {
            true => {
                elimination::evaluate(process, nodes.start, &policy, extra, credit, losses, meter)?
            }
            false => None,
        };
        match work {
            Some(_) if is_chain => return Ok(()),
            Some(work) => (credit, price, tried) = (credit - work, work.max(size), policy),
            None => (credit, price) = (0, price.saturating_mul(2)),
        }
    }
}

/// The first of the best choices of a node, and its expected loss.
#[inline]
fn best(process: &Process, node: u32, losses: &[f64]) -> (usize, f64) {
    let choices = process.choices_of(node);
    let mut best = (choices.start, f64::INFINITY);
    for choice in choices {
        let later = process.outcomes(choice).map(|(to, odds)| odds * losses[to as usize]);
        let loss = later.fold(process.losses[choice], |sum, loss| sum + loss);
        if loss < best.1 {
            best = (choice, loss);
        }
    }
    best
}
