//! Comparing answers whose decimals may be a little off.

use statewave::puzzle::Rejection;
use statewave::text::{Reader, quote};

use crate::value::decimal_length;

/// Reads as many tokens as the answer has, and wants the same ones but for the tolerance.
pub(crate) fn tokens(
    answer: &str,
    output: &mut Reader<'_>,
    tolerance: f64,
) -> Result<(), Rejection> {
    for expected in answer.split_whitespace() {
        let found = output.token(&quote(expected))?.text;
        if after(found, expected, tolerance) != Some(found.len()) {
            let (expected, found) = (quote(expected), quote(found));
            let message =
                format!("expected {expected} with a tolerance of {tolerance}, found {found}");
            return Err(Rejection::Wrong(message));
        }
    }
    Ok(())
}

/// Whether the absolute or the relative error is small enough.
pub(super) fn is_within(found: f64, expected: f64, tolerance: f64) -> bool {
    // An error of just the tolerance passes, however the floats round.
    let size = expected.abs().max(1.0);
    (found - expected).abs() <= (tolerance + 2.0 * f64::EPSILON) * size
}

/// The place in a text after an opening that it begins with, but for the tolerance. Where both have
/// a whole number, it must be the same.
pub(super) fn after(text: &str, mut opening: &str, tolerance: f64) -> Option<usize> {
    let mut rest = text;
    while let Some(first) = opening.chars().next() {
        let (expected, found) =
            (&opening[..decimal_length(opening)], &rest[..decimal_length(rest)]);
        if expected.is_empty() {
            (opening, rest) = (&opening[first.len_utf8()..], rest.strip_prefix(first)?);
            continue;
        }
        let is_same = match [found, expected].iter().any(|it| it.contains(['.', 'e', 'E'])) {
            true => is_within(found.parse().ok()?, expected.parse().ok()?, tolerance),
            false => found == expected,
        };
        (opening, rest) = is_same.then(|| (&opening[expected.len()..], &rest[found.len()..]))?;
    }
    Some(text.len() - rest.len())
}
