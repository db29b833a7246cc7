//! Running a spec's `input` on the tolerant reader.

mod decimals;
mod parts;
mod pattern;
mod text;

use std::sync::Arc;

use statewave::text::{Alphabet, Reader, Source};

use crate::fault::{Fault, Result};
use crate::meter::Meter;
use crate::tree::Reading;
use crate::value::{Frame, Grid, Set, Table, Value};

pub(crate) struct Input<'a, 'r> {
    pub reader: &'a mut Reader<'r>,
    pub shared: &'a mut Context,
    end: End,
    /// Whether a token is known to be left on this line, which spares looking for the next.
    is_mid_line: bool,
}

/// What all the readings of one input have in common, each part from when it is first needed.
#[derive(Default)]
pub(crate) struct Context {
    /// The reader's source, which grids keep for errors that are found later.
    source: Option<Arc<Source>>,
    margin: Option<text::Margin>,
}

const END_OF_FILE: &str = "the end of the file";

/// Where the file, the block or the line that is being read ends.
#[derive(Clone, Copy)]
pub(crate) struct End {
    offset: usize,
    name: &'static str,
}

/// The least and the greatest of a range.
fn bounds(range: &Value) -> Option<(i64, i64)> {
    range.span().filter(|&(_, len)| len > 0).map(|(first, len)| (first, first + (len - 1)))
}

/// The number of rows or of columns, if it is given.
fn side(arguments: &[Value], place: usize) -> Result<Option<usize>> {
    let Some(size) = arguments.get(place) else { return Ok(None) };
    let negative = |_| Fault::new(format!("a grid cannot have a side of {size}"));
    usize::try_from(size.int()?).map(Some).map_err(negative)
}

impl<'a, 'r> Input<'a, 'r> {
    pub fn new(reader: &'a mut Reader<'r>, shared: &'a mut Context) -> Self {
        let end = End { offset: reader.source().text().len(), name: END_OF_FILE };
        Self { reader, shared, end, is_mid_line: false }
    }

    pub fn read(
        &mut self,
        reading: &Reading,
        arguments: &[Value],
        meter: &mut Meter<'_>,
    ) -> Result<Value> {
        let each = match reading {
            Reading::Ints => &Reading::Int,
            Reading::Decimals => &Reading::Decimal,
            Reading::Words => &Reading::Word,
            Reading::Grid => return self.grid(arguments),
            Reading::Matrix => return self.matrix(arguments, meter),
            Reading::Pattern(pattern) => return self.pattern(pattern, arguments, meter),
            Reading::Require if arguments[0].is_true() => return Ok(Value::Bool(true)),
            Reading::Require => return Err(self.refusal(&arguments[1])),
            _ => return self.token(reading, &arguments[0], meter),
        };
        let mut items = Vec::new();
        while self.has_more() {
            items.push(self.token(each, &arguments[0], meter)?);
        }
        Value::list(items, meter)
    }

    pub fn has_more(&self) -> bool {
        self.is_mid_line || self.reader.peek().is_some_and(|next| next.offset < self.end.offset)
    }

    fn expect_more(&self, wanted: impl std::fmt::Display) -> Result<()> {
        if self.has_more() {
            return Ok(());
        }
        let at = self.reader.source().text()[..self.end.offset].trim_end().len();
        Err(self.reader.error(at, format!("expected {wanted}, found {}", self.end.name)).into())
    }

    /// Whether this is a line or a block that the reader, left alone, would run out of.
    fn is_narrowed(&self) -> bool {
        self.end.offset < self.reader.source().text().len()
    }

    /// An error at the line that was read last.
    fn refusal(&self, message: &Value) -> Fault {
        let read = self.reader.source().text()[..self.reader.offset()].trim_end();
        self.reader.error(read.rfind('\n').map_or(0, |newline| newline + 1), message).into()
    }

    fn token(
        &mut self,
        reading: &Reading,
        allowed: &Value,
        meter: &mut Meter<'_>,
    ) -> Result<Value> {
        let is_number = matches!(reading, Reading::Int | Reading::Decimal);
        if self.is_narrowed() {
            self.expect_more(if is_number { "a number" } else { "a word" })?;
        }
        let value = match reading {
            Reading::Int => Value::Int(self.int(allowed, meter)?),
            Reading::Decimal => self.decimal(allowed)?,
            _ => self.word(matches!(reading, Reading::Letter), allowed)?,
        };
        self.is_mid_line = !self.reader.at_line_end();
        if !self.is_mid_line {
            self.reader.end_line()?;
        }
        Ok(value)
    }

    fn int(&mut self, allowed: &Value, meter: &mut Meter<'_>) -> Result<i64> {
        if let Some((least, most)) = bounds(allowed) {
            return Ok(self.reader.number("a number", least..=most)?);
        }
        let (before, set) = (self.reader.clone(), allowed.to_set(meter)?);
        let ends = [0, set.len().saturating_sub(1)].map(|place| set.member(place)?.code());
        let [Some(least), Some(most)] = ends else {
            return Err(before.expected("a number, but the earlier ones leave none valid").into());
        };
        let number = self.reader.number("a number", least..=most)?;
        if !set.contains(&Value::Int(number)) {
            return Err(before.expected(format!("one of {}", allowed.brief())).into());
        }
        Ok(number)
    }

    /// Numbers, a row a line, as a table by position.
    fn matrix(&mut self, arguments: &[Value], meter: &mut Meter<'_>) -> Result<Value> {
        let (rows, mut columns) = (side(arguments, 1)?, side(arguments, 2)?);
        let (mut numbers, mut row) = (Vec::new(), 0);
        while columns != Some(0) && rows.map_or(row == 0 || self.has_more(), |rows| row < rows) {
            row += 1;
            self.expect_more(format_args!("row {row}"))?;
            let (outer, before) = (self.enter(false)?, numbers.len());
            while columns.map_or(self.has_more(), |columns| numbers.len() - before < columns) {
                self.expect_more("a number")?;
                let number = self.token(&Reading::Int, &arguments[0], meter)?;
                meter.push(&mut numbers, number)?;
            }
            self.leave(outer, false)?;
            columns = Some(numbers.len() - before);
        }
        let (rows, columns) = (row as u64, columns.unwrap_or(0) as u64);
        let cells = Set::rectangle(Frame { rows, columns, ..Frame::default() }, meter)?;
        Ok(Value::Table(Arc::new(Table::new(Arc::new(cells), numbers))))
    }

    fn word(&mut self, is_letter: bool, letters: &Value) -> Result<Value> {
        let (before, alphabet) = (self.reader.clone(), Alphabet::new(&letters.to_string()));
        let token = self.reader.token(if is_letter { "a letter" } else { "a word" })?;
        let codes = self.reader.codes(token, &alphabet)?;
        if is_letter && codes.len() != 1 {
            return Err(before.expected("a single letter").into());
        }
        Ok(Value::text(&codes.iter().map(|&code| alphabet.character(code)).collect::<Vec<_>>()))
    }

    fn grid(&mut self, arguments: &[Value]) -> Result<Value> {
        let (alphabet, columns) = (Alphabet::new(&arguments[0].to_string()), side(arguments, 2)?);
        let mut count = side(arguments, 1)?;
        if self.end.name != END_OF_FILE {
            let mut ahead = self.reader.clone();
            let lines = std::iter::from_fn(|| ahead.line());
            let lines = lines.take_while(|line| line.offset < self.end.offset);
            let left = lines.take(count.unwrap_or(usize::MAX)).count();
            if left < count.unwrap_or(1) {
                let message = format!("expected row {}, found {}", left + 1, self.end.name);
                return Err(self.reader.error(self.end.offset, message).into());
            }
            count = Some(left);
            // Blank lines before a part are not its rows, even where a space is a cell.
            let text = self.reader.source().text();
            let first_row = text[..self.reader.offset()].rfind('\n').map_or(0, |end| end + 1);
            while self.reader.clone().raw_line().is_some_and(|line| line.offset < first_row) {
                self.reader.end_line()?;
            }
        }
        self.is_mid_line = false;
        let rows = self.reader.rows(&alphabet, count, |_| columns)?;
        let source =
            self.shared.source.get_or_insert_with(|| Arc::new(self.reader.source().clone()));
        Ok(Value::Grid(Arc::new(Grid::new(Arc::clone(source), rows, &alphabet))))
    }
}
