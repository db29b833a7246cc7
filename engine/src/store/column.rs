//! Facts about states, indexed by id. Every entry starts as zero.

use super::zeroed::Zeroed;
use super::{Id, Ranges, sift};
use crate::Limit;
use crate::limits::{Instant, Memory};

/// Numbers of one byte each, widened to two, four or eight when a larger one arrives.
#[derive(Debug)]
pub(crate) struct Column {
    bytes: Zeroed,
    width: usize,
    largest: u64,
}

impl Default for Column {
    fn default() -> Self {
        Self::holding(0)
    }
}

impl Column {
    /// An empty column that is wide enough for `value` from the start.
    pub fn holding(value: u64) -> Self {
        let width = (value.max(1).ilog2() as usize / 8 + 1).next_power_of_two();
        Self { bytes: Zeroed::default(), width, largest: u64::MAX >> (64 - 8 * width) }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.width
    }

    /// Reads one entry of little-endian bytes; those beyond the end are zero.
    #[inline(always)]
    pub fn read(bytes: &[u8], width: usize, index: usize) -> u64 {
        match width {
            1 => bytes.get(index).map_or(0, |&entry| entry.into()),
            2 => {
                bytes.as_chunks().0.get(index).map_or(0, |&entry| u16::from_le_bytes(entry).into())
            }
            4 => {
                bytes.as_chunks().0.get(index).map_or(0, |&entry| u32::from_le_bytes(entry).into())
            }
            _ => bytes.as_chunks().0.get(index).map_or(0, |&entry| u64::from_le_bytes(entry)),
        }
    }

    #[inline]
    pub fn cover(&mut self, len: usize, memory: &Memory) -> Result<(), Limit> {
        self.bytes.cover(len * self.width, memory)
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> u64 {
        Self::read(&self.bytes, self.width, id as usize)
    }

    /// Sets an entry that the column [covers](Self::cover).
    #[inline(always)]
    pub fn set(&mut self, id: Id, value: u64, memory: &Memory) -> Result<(), Limit> {
        self.admit(value, memory)?;
        ColumnPart { bytes: &mut self.bytes, width: self.width, first: 0 }.set(id, value);
        Ok(())
    }

    /// Makes the column wide enough for `value`.
    #[inline(always)]
    pub fn admit(&mut self, value: u64, memory: &Memory) -> Result<(), Limit> {
        if value > self.largest { self.widen(value, memory) } else { Ok(()) }
    }

    pub fn parts(&mut self, ranges: Ranges) -> impl Iterator<Item = ColumnPart<'_>> {
        let width = self.width;
        ranges.split(&mut self.bytes, 8 * width).map(move |(first, bytes)| ColumnPart {
            bytes,
            width,
            first,
        })
    }

    /// Gives `work` all the entries. It is compiled for each width, so that no access tests that.
    #[inline(always)]
    pub fn edit<T>(&mut self, mut work: impl FnMut(ColumnPart<'_>) -> T) -> T {
        let (bytes, first) = (&mut *self.bytes, 0);
        match self.width {
            1 => work(ColumnPart { bytes, width: 1, first }),
            2 => work(ColumnPart { bytes, width: 2, first }),
            4 => work(ColumnPart { bytes, width: 4, first }),
            _ => work(ColumnPart { bytes, width: 8, first }),
        }
    }

    pub fn expect_dense_use(&self, memory: &Memory) {
        self.bytes.expect_dense_use(memory);
    }

    /// Appends to `kept` the items whose entries satisfy `keep`.
    #[inline(always)]
    pub fn sift<T: Copy>(
        &self,
        items: &[T],
        kept: &mut Vec<T>,
        id: impl Fn(&T) -> Id,
        keep: impl Fn(&T, u64) -> bool,
    ) {
        let bytes = &*self.bytes;
        let test = |width, item: &T| keep(item, Self::read(bytes, width, id(item) as usize));
        let visit = |at: usize| kept.push(items[at]);
        match self.width {
            1 => sift(items, |_, item| test(1, item), visit),
            2 => sift(items, |_, item| test(2, item), visit),
            4 => sift(items, |_, item| test(4, item), visit),
            _ => sift(items, |_, item| test(8, item), visit),
        }
    }

    pub fn free(&mut self, memory: &Memory) {
        self.bytes.free(memory);
    }

    #[cold]
    fn widen(&mut self, value: u64, memory: &Memory) -> Result<(), Limit> {
        const BLOCK: usize = 512;
        let mut wider = Self::holding(value);
        wider.cover(self.len(), memory)?;
        let narrow_blocks = self.bytes.chunks(BLOCK * self.width);
        let blocks = narrow_blocks.zip(wider.bytes.chunks_mut(BLOCK * wider.width));
        for (number, (narrow, wide)) in (1..).zip(blocks) {
            if number % 256 == 0 {
                memory.budget.check(Instant::now())?;
            }
            // Blocks of zeros are skipped so that their pages stay untouched.
            if narrow.iter().fold(0, |any, byte| any | byte) != 0 {
                for (index, entry) in wide.chunks_mut(wider.width).enumerate() {
                    let value = Self::read(narrow, self.width, index).to_le_bytes();
                    entry.iter_mut().zip(value).for_each(|(byte, value)| *byte = value);
                }
            }
        }
        self.free(memory);
        *self = wider;
        Ok(())
    }
}

/// A range of the entries of a [`Column`].
pub(crate) struct ColumnPart<'a> {
    bytes: &'a mut [u8],
    width: usize,
    first: Id,
}

impl ColumnPart<'_> {
    #[inline(always)]
    pub fn get(&self, id: Id) -> u64 {
        Column::read(self.bytes, self.width, (id - self.first) as usize)
    }

    /// Sets an entry to a value that the column [admits](Column::admit).
    #[inline(always)]
    pub fn set(&mut self, id: Id, value: u64) {
        let (bytes, index) = (&mut *self.bytes, (id - self.first) as usize);
        match self.width {
            1 => bytes[index] = value as u8,
            2 => bytes.as_chunks_mut().0[index] = (value as u16).to_le_bytes(),
            4 => bytes.as_chunks_mut().0[index] = (value as u32).to_le_bytes(),
            _ => bytes.as_chunks_mut().0[index] = value.to_le_bytes(),
        }
    }
}

/// One bit a state.
#[derive(Debug, Default)]
pub(crate) struct Bits(Zeroed);

impl Bits {
    #[inline]
    pub fn cover(&mut self, len: usize, memory: &Memory) -> Result<(), Limit> {
        self.0.cover(len.div_ceil(8), memory)
    }

    /// Sets a bit, and returns what it was.
    #[inline(always)]
    pub fn replace(&mut self, id: Id, value: bool) -> bool {
        let (byte, bit) = (&mut self.0[id as usize / 8], 1 << (id % 8));
        let old = *byte & bit != 0;
        *byte = if value { *byte | bit } else { *byte & !bit };
        old
    }
}
