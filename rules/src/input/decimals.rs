//! Reading decimals.

use statewave::text::quote;

use super::Input;
use crate::fault::Result;
use crate::value::Value;

impl Input<'_, '_> {
    /// The next token as a decimal, within the two ends in `range`.
    pub(super) fn decimal(&mut self, range: &Value) -> Result<Value> {
        let (before, is_strict) = (self.reader.clone(), self.reader.is_strict());
        let token = self.reader.token(&wanted(Some(range)))?;
        let text = token.text.strip_suffix(',').filter(|_| !is_strict).unwrap_or(token.text);
        if text.contains(',') {
            let message = format!(
                "{} could be one number or several; write a decimal with a point and no \
                 separator, and put a blank between numbers",
                quote(text)
            );
            return Err(self.reader.error(token.offset, message).into());
        }
        let number = Value::parse_decimal(text).filter(|number| is_within(number, range));
        let number = number.filter(|_| !is_strict || is_tidy(text));
        Ok(number.ok_or_else(|| before.expected(wanted(Some(range))))?)
    }
}

pub(super) fn is_within(number: &Value, range: &Value) -> bool {
    range
        .member(0)
        .zip(range.member(1))
        .is_some_and(|(least, most)| (least..=most).contains(number))
}

/// Whether a decimal has no plus sign, no needless zero in front, and digits on both sides of its point.
pub(super) fn is_tidy(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    matches!(digits, [b'0'] | [b'0', b'.' | b'e' | b'E', ..] | [b'1'..=b'9', ..])
        && !text.ends_with('.')
}

pub(super) fn wanted(range: Option<&Value>) -> String {
    match range.and_then(|range| range.member(0).zip(range.member(1))) {
        Some((least, most)) => format!("a number from {least} to {most}"),
        None => "a number".to_owned(),
    }
}
