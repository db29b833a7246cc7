//! Rows of characters, and rectangles of positions.

use std::sync::{Arc, Mutex, PoisonError};

use statewave::text::{self, Alphabet, Source, quote};

use super::{Set, Value};
use crate::fault::{Fault, Result};
use crate::meter::Meter;

/// A rectangle whose cells are numbered row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub top: i64,
    pub left: i64,
    pub rows: u64,
    pub columns: u64,
}

impl Frame {
    /// The least that holds some vectors, unless its sides pass 2³¹.
    pub fn around(mut vectors: impl Iterator<Item = Value>) -> Option<Self> {
        let first = vectors.next()?.vector()?;
        let (mut least, mut most) = (first, first);
        for vector in vectors {
            let (row, column) = vector.vector()?;
            least = (least.0.min(row), least.1.min(column));
            most = (most.0.max(row), most.1.max(column));
        }
        let side = |least: i64, most| Some(least.abs_diff(most)).filter(|&gap| gap < 1 << 31);
        let (rows, columns) = (side(least.0, most.0)? + 1, side(least.1, most.1)? + 1);
        Some(Self { top: least.0, left: least.1, rows, columns })
    }

    /// Sorts frames as the lists of their cells would sort. A wider one turns to its second row later.
    pub(super) fn order(self) -> impl Ord {
        let width = if self.rows > 1 { u64::MAX - self.columns } else { self.columns };
        (self.top, self.left, width, self.rows)
    }

    pub fn area(self) -> u64 {
        self.rows * self.columns
    }

    #[inline(always)]
    pub fn place(self, (row, column): (i64, i64)) -> Option<u64> {
        let row = row.wrapping_sub(self.top) as u64;
        let column = column.wrapping_sub(self.left) as u64;
        (row < self.rows && column < self.columns).then(|| row * self.columns + column)
    }

    pub fn cell(self, place: u64) -> (i64, i64) {
        (self.top + (place / self.columns) as i64, self.left + (place % self.columns) as i64)
    }
}

/// For each corner of a cell, row by row, how many cells above it and to its left count.
type PrefixSums = Arc<[u32]>;

#[derive(Debug)]
pub(crate) struct Grid {
    cells: Vec<char>,
    /// Where each row starts in `cells`, and where the last ends.
    starts: Vec<usize>,
    frame: Frame,
    /// The input that it came from, for errors that point there.
    origin: Arc<(Arc<Source>, text::Grid)>,
    sums: Mutex<Vec<(Vec<char>, PrefixSums)>>,
}

impl Grid {
    pub fn new(source: Arc<Source>, read: text::Grid, alphabet: &Alphabet) -> Self {
        let characters: Vec<_> = (0..=u8::MAX).map(|code| alphabet.character(code)).collect();
        let cells = read.cells().iter().map(|&code| characters[usize::from(code)]).collect();
        let (mut starts, mut frame) = (vec![0], Frame::default());
        for row in 0..read.height() {
            starts.push(starts[row] + read.row(row).len());
            frame.rows += 1;
            frame.columns = frame.columns.max(read.row(row).len() as u64);
        }
        Self { cells, starts, frame, origin: Arc::new((source, read)), sums: Mutex::default() }
    }

    pub fn frame(&self) -> Frame {
        self.frame
    }

    pub fn cells(&self) -> &[char] {
        &self.cells
    }

    pub fn rows(&self) -> impl Iterator<Item = &[char]> {
        self.starts.windows(2).map(|ends| &self.cells[ends[0]..ends[1]])
    }

    pub fn get(&self, cell: (i64, i64)) -> Option<char> {
        self.index(cell).map(|index| self.cells[index])
    }

    fn index(&self, (row, column): (i64, i64)) -> Option<usize> {
        let (row, column) = (usize::try_from(row).ok()?, usize::try_from(column).ok()?);
        let &[start, end, ..] = self.starts.get(row..)? else { return None };
        (column < end - start).then(|| start + column)
    }

    /// The positions that hold one of `chars`, or with `None` all.
    pub fn select(&self, chars: Option<&[char]>, meter: &mut Meter<'_>) -> Result<Set> {
        meter.allocate::<[u64; 2]>(self.frame.area() / 64)?;
        let mut words = vec![0; self.frame.area().div_ceil(64) as usize];
        let wanted = matcher(chars);
        for (index, row) in self.rows().enumerate() {
            meter.spend(row.len() as u64)?;
            for (place, cells) in
                (index * self.frame.columns as usize..).step_by(64).zip(row.chunks(64))
            {
                let bits = cells.iter().rfold(0, |bits, &ch| bits * 2 + u64::from(wanted(ch)));
                words[place / 64] |= bits << (place % 64);
                if let Some(word) = words.get_mut(place / 64 + 1) {
                    *word |= bits.unbounded_shr(64 - place as u32 % 64);
                }
            }
        }
        Ok(Set::of_cells(self.frame, words))
    }

    /// The only position that holds one of `chars`.
    pub fn find(&self, chars: &[char], meter: &mut Meter<'_>) -> Result<Value> {
        let found = self.select(Some(chars), meter)?;
        if let (Some(cell), 1) = (found.member(0), found.len()) {
            return Ok(cell);
        }
        let (source, read) = &*self.origin;
        let (row, column) = found.member(1).and_then(|cell| cell.vector()).unwrap_or_default();
        let place = source.place(source.reader().locate(read, (row as usize, column as usize)));
        let wanted: Vec<_> = chars.iter().map(|ch| quote(&ch.to_string())).collect();
        let message =
            format!("expected exactly one {}, found {}", wanted.join(" or "), found.len());
        Err(place.error(message).into())
    }

    pub fn painted(&self, cells: &Value, ch: char, meter: &mut Meter<'_>) -> Result<Self> {
        meter.allocate::<char>(self.cells.len() as u64)?;
        let mut painted = self.cells.clone();
        for cell in cells.members() {
            let index = cell.vector().and_then(|cell| self.index(cell));
            painted[index.ok_or_else(|| self.outside(&cell))?] = ch;
        }
        let (starts, origin) = (self.starts.clone(), Arc::clone(&self.origin));
        Ok(Self { cells: painted, starts, frame: self.frame, origin, sums: Mutex::default() })
    }

    pub(super) fn outside(&self, cell: &Value) -> Fault {
        let Frame { rows, columns, .. } = self.frame;
        Fault::new(format!("index {} is out of range for a {rows}×{columns} grid", cell.brief()))
    }

    /// The corners of the cells, which the prefix sums are laid out by.
    pub fn corners(&self) -> Frame {
        Frame { rows: self.frame.rows + 1, columns: self.frame.columns + 1, ..self.frame }
    }

    /// The prefix sums of the cells that hold one of `chars`, which are made once.
    pub fn sums(&self, chars: &[char], meter: &mut Meter<'_>) -> Result<PrefixSums> {
        let mut known = self.sums.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, sums)) = known.iter().find(|(counted, _)| counted == chars) {
            return Ok(Arc::clone(sums));
        }
        meter.allocate::<[u32; 2]>(self.corners().area())?;
        let (width, wanted) = (self.corners().columns as usize, matcher(Some(chars)));
        let mut sums = vec![0; width];
        for row in self.rows() {
            let mut in_row = 0;
            for column in 0..width {
                sums.push(sums[sums.len() - width] + in_row);
                in_row += u32::from(row.get(column).is_some_and(|&ch| wanted(ch)));
            }
        }
        let sums = PrefixSums::from(sums);
        known.push((chars.to_vec(), Arc::clone(&sums)));
        Ok(sums)
    }

    /// The cells of a rectangle that hold one of `chars`. Parts outside the grid hold none.
    pub fn count(
        &self,
        chars: &[char],
        (top, left): (i64, i64),
        (bottom, right): (i64, i64),
        meter: &mut Meter<'_>,
    ) -> Result<i64> {
        let sums = self.sums(chars, meter)?;
        let sum = |row: i64, column: i64| {
            let row = row.clamp(0, self.frame.rows as i64) as u64;
            let column = column.clamp(0, self.frame.columns as i64) as u64;
            i64::from(sums[(row * self.corners().columns + column) as usize])
        };
        let (bottom, right) = (bottom.max(top), right.max(left));
        Ok(sum(bottom, right) - sum(top, right) - sum(bottom, left) + sum(top, left))
    }
}

/// Tests for one of `chars`, or with `None` for anything, without a search where it can.
fn matcher(chars: Option<&[char]>) -> impl Fn(char) -> bool {
    let searched = move |ch| chars.is_none_or(|chars| chars.contains(&ch));
    let ascii: [bool; 128] = std::array::from_fn(|code| searched(char::from(code as u8)));
    move |ch| ascii.get(ch as usize).copied().unwrap_or_else(|| searched(ch))
}
