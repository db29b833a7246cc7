//! Rows of cells, and the part of [`Reader`] that reads them.

use std::fmt::{self, Display};

use super::reader::is_blank;
use super::{Alphabet, Reader, Token, counted, quote, spacing};
use crate::{Error, sys};

/// Rows of cells, each the code of a character of an [`Alphabet`]. It displays as it is written.
#[derive(Clone, Debug)]
pub struct Grid {
    cells: Vec<u8>,
    /// For each row, where it ends in `cells` and where it starts in the source.
    rows: Vec<(usize, usize)>,
    alphabet: Alphabet,
}

impl Grid {
    /// The number of rows.
    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// The length of the first row.
    pub fn width(&self) -> usize {
        self.row(0).len()
    }

    /// One row, or nothing beyond the last.
    pub fn row(&self, row: usize) -> &[u8] {
        self.rows.get(row).map_or(&[], |&(end, _)| &self.cells[self.start(row)..end])
    }

    /// Every cell, row after row.
    pub fn cells(&self) -> &[u8] {
        &self.cells
    }

    /// The row and column of each cell that holds `code`.
    pub fn find(&self, code: u8) -> impl Iterator<Item = (usize, usize)> {
        memchr::memchr_iter(code, &self.cells).map(|index| {
            let row = self.rows.partition_point(|&(end, _)| end <= index);
            (row, index - self.start(row))
        })
    }

    fn start(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |above| self.rows[above].0)
    }
}

impl Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.height()).try_for_each(|row| {
            let characters = self.row(row).iter().map(|&code| self.alphabet.character(code));
            write!(f, "{}{}", if row == 0 { "" } else { "\n" }, characters.collect::<String>())
        })
    }
}

/// The cells that a line stands for: each one's offset in the line, and its character.
fn spell<'a>(line: &'a str, alphabet: &'a Alphabet) -> impl Iterator<Item = (usize, char)> + 'a {
    let spaces = alphabet.exact(' ').is_some();
    line.char_indices().flat_map(move |(offset, ch)| {
        let (meant, cells) = match ch {
            '…' if alphabet.exact(ch).is_none() => ('.', 3),
            '\u{a0}' if spaces => (' ', 1),
            _ => (ch, usize::from(spaces || !is_blank(ch))),
        };
        std::iter::repeat_n((offset, meant), cells)
    })
}

impl<'a> Reader<'a> {
    /// Reads a rectangle, a row a line. Memory is taken as rows arrive, whatever size is asked for.
    pub fn grid(
        &mut self,
        alphabet: &Alphabet,
        rows: usize,
        columns: usize,
    ) -> Result<Grid, Error> {
        self.rows(alphabet, Some(rows), |_| Some(columns))
    }

    /// Whether the rest of the file is `rows` lines, the first of `columns` cells. It tells a header
    /// whose sizes are swapped.
    pub fn has_shape(&self, alphabet: &Alphabet, rows: usize, columns: usize) -> bool {
        let mut ahead = self.clone();
        ahead.line().is_some_and(|line| spell(line.text, alphabet).count() == columns)
            && 1 + std::iter::from_fn(|| ahead.line()).count() == rows
    }

    /// Reads `count` rows, or with `None` one or more up to the end of the file. `width` gives the
    /// length of each row by its index, or `None` for any length. Blanks are then dropped only
    /// where they cannot have been meant as cells.
    pub fn rows(
        &mut self,
        alphabet: &Alphabet,
        count: Option<usize>,
        width: impl Fn(usize) -> Option<usize>,
    ) -> Result<Grid, Error> {
        let mut grid = Grid { cells: Vec::new(), rows: Vec::new(), alphabet: alphabet.clone() };
        let asked = count.unwrap_or(0).saturating_mul(width(0).unwrap_or(0));
        let asked = asked.min(self.rest().len());
        if asked >= 1 << 20 {
            self.room().check(asked as u64)?;
        }
        sys::reserve(&mut grid.cells, asked);
        if self.is_strict() && !self.at_line_start() {
            self.end_line()?;
        }
        let (is_first_whole, mut unmeasured) = (self.at_line_start(), Vec::new());
        while count != Some(grid.height()) {
            let (row, width) = (grid.height() + 1, width(grid.height()));
            let Some(line) = self.row_line(alphabet, width)? else {
                match count {
                    None if row > 1 => break,
                    None => return Err(self.expected("a row of cells")),
                    Some(count) => return Err(self.expected(format!("row {row} of {count}"))),
                }
            };
            self.check_limits()?;
            let start = grid.cells.len();
            self.push_cells(line, alphabet, &mut grid.cells)?;
            if let Some(width) = width {
                while grid.cells.len() - start > width && grid.cells.last() == Some(&b' ') {
                    grid.cells.pop();
                }
                let found = grid.cells.len() - start;
                if found != width {
                    let at = spell(line.text, alphabet).nth(width).map_or(line.text.len(), |c| c.0);
                    let expected = counted(width, "cell");
                    let message = format!("expected {expected} in row {row}, found {found}");
                    return Err(self.error(line.offset + at, message));
                }
            } else if alphabet.exact(' ').is_none() {
                unmeasured.push((line.offset, line.text));
            }
            self.include(&grid.cells[start..]);
            grid.rows.push((grid.cells.len(), line.offset));
        }
        if unmeasured.iter().any(|(_, line)| line.contains(is_blank))
            && let Some((offset, why)) = spacing::doubt(&grid, &unmeasured, is_first_whole)
        {
            return Err(self.error(offset, why));
        }
        Ok(grid)
    }

    /// The codes of a token's characters, forgiven as the cells of a row are.
    pub fn codes(&self, token: Token<'_>, alphabet: &Alphabet) -> Result<Vec<u8>, Error> {
        let mut codes = Vec::new();
        self.push_cells(token, alphabet, &mut codes).map(|()| codes)
    }

    /// The byte offset of a cell of a grid that was read from this source.
    pub fn locate(&self, grid: &Grid, (row, column): (usize, usize)) -> usize {
        let start = grid.rows.get(row).map_or(0, |&(_, offset)| offset);
        let line = self.source().text().get(start..).and_then(|rest| rest.lines().next());
        start + spell(line.unwrap_or_default(), &grid.alphabet).nth(column).map_or(0, |c| c.0)
    }

    /// The rows and columns of exactly `N` cells that hold `code`. `what` names them in errors.
    pub fn exactly<const N: usize>(
        &self,
        grid: &Grid,
        code: u8,
        what: &str,
    ) -> Result<[(usize, usize); N], Error> {
        let found: Vec<_> = grid.find(code).take(N + 1).collect();
        found.as_slice().try_into().map_err(|_| {
            let cell = found.get(N).or(found.first()).copied().unwrap_or_default();
            let (letter, count) = (grid.alphabet.character(code), grid.find(code).count());
            let message = format!("expected exactly {N} `{letter}` ({what}), found {count}");
            self.error(self.locate(grid, cell), message)
        })
    }

    /// The next line that holds a row.
    fn row_line(
        &mut self,
        alphabet: &Alphabet,
        width: Option<usize>,
    ) -> Result<Option<Token<'a>>, Error> {
        let spaces = alphabet.exact(' ').is_some();
        loop {
            if self.is_strict() && self.rest().starts_with('\n') {
                return Err(self.not_strict("a row"));
            }
            let is_whole = self.at_line_start();
            let Some(line) = self.take_line() else { return Ok(None) };
            if self.is_strict() && !self.at_line_start() {
                return Err(self.not_strict("a line end"));
            }
            let is_all_cells = spaces && is_whole && line.text.len() >= width.unwrap_or(1);
            if self.is_strict() || is_all_cells || !line.text.chars().all(is_blank) {
                return Ok(Some(line));
            }
        }
    }

    fn push_cells(
        &self,
        line: Token<'_>,
        alphabet: &Alphabet,
        cells: &mut Vec<u8>,
    ) -> Result<(), Error> {
        if alphabet.spells(line.text.as_bytes()) {
            cells.extend_from_slice(line.text.as_bytes());
            return Ok(());
        }
        let unknown = |prefix: &str, offset: usize, ch: char| {
            let (valid, found) = (alphabet.listed(), quote(&ch.to_string()));
            self.error(
                line.offset + offset,
                format!("{prefix}expected one of {valid}, found {found}"),
            )
        };
        if self.is_strict()
            && let Some((at, ch)) = line.text.char_indices().find(|c| alphabet.exact(c.1).is_none())
        {
            return Err(unknown("strict format: ", at, ch));
        }
        for (offset, ch) in spell(line.text, alphabet) {
            let code = alphabet.exact(ch).or_else(|| alphabet.code(ch));
            cells.push(code.ok_or_else(|| unknown("", offset, ch))?);
        }
        Ok(())
    }
}
