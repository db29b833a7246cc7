//! Taking strings apart.

use statewave::text::quote;

use super::Value;
use crate::fault::{Fault, Result};
use crate::meter::Meter;

/// The number that a whole string spells, blanks around it aside.
pub(super) fn number(chars: &[char]) -> Result<Value> {
    let wrong = |_| format!("{} is not a whole number of 64 bits", Value::text(chars).brief());
    String::from_iter(chars).trim().parse().map(Value::Int).map_err(wrong).map_err(Fault::new)
}

/// The length of the number with a point or an exponent that starts here, if one does. A full stop
/// and the two dots of a range make none, nor does an `e` within a word, as in `e2e4`.
fn fraction(before: &[char], text: &[char]) -> Option<usize> {
    let digits = |from: usize| text.iter().skip(from).take_while(|ch| ch.is_ascii_digit()).count();
    let is_in_word = before.last().is_some_and(|ch| ch.is_alphanumeric());
    let (whole, mut len) = (digits(0), digits(0));
    if text.get(len) == Some(&'.') && digits(len + 1) > 0 {
        let is_stop = whole == 0 && (is_in_word || before.last() == Some(&'.'));
        len += if is_stop { 0 } else { 1 + digits(len + 1) };
    }
    if len > 0 && !is_in_word && matches!(text.get(len), Some('e' | 'E')) {
        let first = len + 1 + usize::from(matches!(text.get(len + 1), Some('+' | '-')));
        let end = first + digits(first);
        len = if end > first && !text.get(end).is_some_and(|ch| ch.is_alphabetic()) {
            end
        } else {
            len
        };
    }
    (len > whole).then_some(len)
}

/// Every run of digits. A minus is its sign unless it joins two things, as in `3-5` and `row-2`.
pub(super) fn numbers(chars: &[char], meter: &mut Meter<'_>) -> Result<Value> {
    meter.spend(chars.len() as u64)?;
    let (mut found, mut end) = (Vec::new(), 0);
    for run in chars.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let start = end;
        end += run.len();
        if run[0].is_ascii_digit() {
            let point = start.checked_sub(1).filter(|&before| chars[before] == '.');
            for at in point.into_iter().chain([start]) {
                if let Some(len) = fraction(&chars[..at], &chars[at..]) {
                    let number = String::from_iter(&chars[at..at + len]);
                    return Err(Fault::new(format!(
                        "`numbers` reads whole numbers, but found {}",
                        quote(&number)
                    )));
                }
            }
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
