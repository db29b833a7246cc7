//! Taking strings apart.

use super::Value;
use crate::fault::{Fault, Result};
use crate::meter::Meter;

/// The number that a whole string spells, blanks around it aside.
pub(super) fn number(chars: &[char]) -> Result<Value> {
    let wrong = |_| format!("{} is not a whole number of 64 bits", Value::text(chars).brief());
    String::from_iter(chars).trim().parse().map(Value::Int).map_err(wrong).map_err(Fault::new)
}

/// Every run of digits. A minus is its sign unless it joins two things, as in `3-5` and `row-2`.
pub(super) fn numbers(chars: &[char], meter: &mut Meter<'_>) -> Result<Value> {
    meter.spend(chars.len() as u64)?;
    let (mut found, mut end) = (Vec::new(), 0);
    for run in chars.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let start = end;
        end += run.len();
        if run[0].is_ascii_digit() {
            let is_signed = match chars[..start] {
                [.., before, '-' | '−'] => !before.is_alphanumeric(),
                ['-' | '−'] => true,
                _ => false,
            };
            let signed: Vec<_> = is_signed.then_some('-').iter().chain(run).copied().collect();
            meter.push(&mut found, number(&signed)?)?;
        }
    }
    Value::list(found, meter)
}

/// The pieces between separators or, with none, between blanks.
pub(super) fn split(
    chars: &[char],
    separator: Option<&[char]>,
    meter: &mut Meter<'_>,
) -> Result<Value> {
    meter.allocate::<Value>(chars.len() as u64)?;
    let (text, separator) = (String::from_iter(chars), separator.map(String::from_iter));
    let pieces = match separator.as_deref() {
        Some("") => return Err(Fault::new("the separator is empty")),
        Some(separator) => text.split(separator).map(Value::from).collect(),
        None => text.split_whitespace().map(Value::from).collect(),
    };
    Value::list(pieces, meter)
}
