//! Lines and blocks as the text that they are.

use statewave::text::Reader;

use super::Input;
use crate::fault::Result;
use crate::meter::Meter;
use crate::value::Value;

/// The bytes of a line for which room is asked before it is read.
const LONG_LINE: usize = 1 << 17;

/// The indent that all lines share, from the first one that is read as text to the end of the file.
pub(super) struct Margin {
    width: usize,
    /// Whether the user has been told of a line that is indented beyond it.
    is_noted: bool,
}

/// The [`indent`] of each line that is left and not blank.
fn indents<'a>(mut reader: Reader<'a>) -> impl Iterator<Item = Option<&'a str>> {
    std::iter::from_fn(move || {
        reader.line().map(|line| indent(reader.source().text(), line.offset))
    })
}

/// The blanks before an offset, unless something else stands before it on its line.
fn indent(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches(|ch: char| ch != '\n' && ch.is_whitespace());
    (before.is_empty() || before.ends_with('\n')).then(|| &text[before.len()..offset])
}

impl Input<'_, '_> {
    /// All that is left of the current part. Its lines keep their columns, but for the margin.
    pub(super) fn text(&mut self, meter: &mut Meter<'_>) -> Result<Value> {
        let (whole, is_strict) = (self.reader.source().text(), self.reader.is_strict());
        let margin = self.shared.margin.get_or_insert_with(|| {
            let widths =
                indents(self.reader.clone()).flatten().map(|indent| indent.chars().count());
            Margin {
                width: if is_strict { 0 } else { widths.min().unwrap_or(0) },
                is_noted: is_strict,
            }
        });
        let mut chars = Vec::new();
        self.is_mid_line = false;
        while self.reader.peek().is_some_and(|next| next.offset < self.end.offset)
            && let Some(line) = self.reader.line()
        {
            let kept: String =
                indent(whole, line.offset).unwrap_or_default().chars().skip(margin.width).collect();
            if !kept.is_empty() {
                self.reader.include(kept.as_bytes());
                if !std::mem::replace(&mut margin.is_noted, true) {
                    self.reader
                        .note(line.offset, "kept the indent of this line, which others lack");
                }
            }
            let end = line.offset + line.text.len();
            if is_strict && !whole[end..].starts_with('\n') {
                return Err(self.reader.error(end, "strict format: expected a line end").into());
            }
            self.reader.check_limits()?;
            if line.text.len() >= LONG_LINE {
                self.reader.room().check(2 * (line.text.len() * size_of::<char>()) as u64)?;
            }
            meter.spend(line.text.len() as u64 / 8 + 1)?;
            chars.extend((!chars.is_empty()).then_some('\n'));
            chars.extend(kept.chars().chain(line.text.chars()));
        }
        Ok(Value::text(&chars))
    }
}
