//! Lines, and blocks of them up to a blank one.

use std::mem::replace;

use super::{End, Input};
use crate::fault::Result;

impl Input<'_, '_> {
    /// Lets readings go no farther than the next part does. Returns how far they could go before.
    pub fn enter(&mut self, is_block: bool) -> Result<End> {
        self.expect_more(if is_block { "a block of lines" } else { "a line" })?;
        let (text, start) = (self.reader.source().text(), self.reader.offset());
        if self.reader.is_strict() && self.reader.at_line_end() {
            // One blank line stands before a block, and none anywhere else.
            let before = text[..start].strip_suffix("\n\n").filter(|_| is_block);
            if !before.is_some_and(|before| before.ends_with(|ch: char| !ch.is_whitespace())) {
                return Err(self
                    .reader
                    .error(start, "strict format: found a blank line above")
                    .into());
            }
            self.reader.end_line()?;
        }
        let end = if is_block {
            let mut ahead = self.reader.clone();
            let lines = std::iter::from_fn(|| Some((ahead.line()?, ahead.at_line_end())));
            let last = lines.filter(|&(_, is_last)| is_last).map(|(line, _)| line.offset).next();
            End { offset: last.unwrap_or(start), name: "the end of the block" }
        } else {
            End { offset: start, name: "the end of the line" }
        };
        let offset = text[end.offset..].find('\n').map_or(text.len(), |len| end.offset + len);
        let end = End { offset: offset.min(self.end.offset), ..end };
        Ok(replace(&mut self.end, end))
    }

    pub fn leave(&mut self, outer: End, is_block: bool) -> Result<()> {
        if self.has_more() {
            return Err(self.reader.expected(self.end.name).into());
        }
        self.end = outer;
        if is_block && self.reader.is_strict() && self.has_more() {
            self.reader.end_line()?;
        }
        Ok(())
    }
}
