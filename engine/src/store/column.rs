//! Facts about states, indexed by id. Every entry starts as zero.

use std::sync::atomic::AtomicU8;

use super::zeroed::Zeroed;
use super::{Id, sift};
use crate::limits::Meter;
use crate::{Limit, sys};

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
    pub fn cover(&mut self, len: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        self.bytes.cover(len * self.width, meter)
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> u64 {
        Self::read(&self.bytes, self.width, id as usize)
    }

    /// Sets an entry that the column [covers](Self::cover).
    #[inline(always)]
    pub fn set(&mut self, id: Id, value: u64, meter: &mut Meter<'_>) -> Result<(), Limit> {
        if value > self.largest {
            self.widen(value, meter)?;
        }
        let (bytes, index) = (&mut *self.bytes, id as usize);
        match self.width {
            1 => bytes[index] = value as u8,
            2 => bytes.as_chunks_mut().0[index] = (value as u16).to_le_bytes(),
            4 => bytes.as_chunks_mut().0[index] = (value as u32).to_le_bytes(),
            _ => bytes.as_chunks_mut().0[index] = value.to_le_bytes(),
        }
        Ok(())
    }

    pub fn expect_dense_use(&self, meter: &Meter<'_>) {
        self.bytes.expect_dense_use(meter);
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

    pub fn free(&mut self, meter: &mut Meter<'_>) {
        self.bytes.free(meter);
    }

    #[cold]
    fn widen(&mut self, value: u64, meter: &mut Meter<'_>) -> Result<(), Limit> {
        const BLOCK: usize = 512;
        let mut wider = Self::holding(value);
        wider.cover(self.len(), meter)?;
        let narrow_blocks = self.bytes.chunks(BLOCK * self.width);
        for (narrow, wide) in narrow_blocks.zip(wider.bytes.chunks_mut(BLOCK * wider.width)) {
            meter.tick()?;
            // Blocks of zeros are skipped so that their pages stay untouched.
            if narrow.iter().fold(0, |any, byte| any | byte) != 0 {
                for (index, entry) in wide.chunks_mut(wider.width).enumerate() {
                    let value = Self::read(narrow, self.width, index).to_le_bytes();
                    entry.iter_mut().zip(value).for_each(|(byte, value)| *byte = value);
                }
            }
        }
        self.free(meter);
        *self = wider;
        Ok(())
    }
}

/// One bit a state.
#[derive(Debug, Default)]
pub(crate) struct Bits(Zeroed);

impl Bits {
    #[inline]
    pub fn cover(&mut self, len: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        self.0.cover(len.div_ceil(8), meter)
    }

    /// The bits as bytes that threads can share.
    pub fn shared(&mut self) -> &[AtomicU8] {
        sys::atomic(&mut self.0)
    }

    /// Sets the bits of some items. Moves to the front, in order, those whose bits were clear, and
    /// returns their number.
    #[inline]
    pub fn claim<T: Copy>(&mut self, items: &mut [T], id: impl Fn(&T) -> Id) -> usize {
        let (bytes, mut len) = (&mut *self.0, 0);
        for at in 0..items.len() {
            let (byte, shift) = (&mut bytes[id(&items[at]) as usize / 8], id(&items[at]) % 8);
            items[len] = items[at];
            len += usize::from(!*byte >> shift & 1);
            *byte |= 1 << shift;
        }
        len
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

/// Two bits a state: 0 if unseen, or else 1 + its depth modulo 3. Where moves can be undone, a
/// neighbour's depth differs by at most one, so this is enough to walk back to a start.
#[derive(Debug, Default)]
pub(crate) struct Marks(Zeroed);

impl Marks {
    pub fn new(len: usize, meter: &mut Meter<'_>) -> Result<Self, Limit> {
        Zeroed::new(len.div_ceil(4), meter).map(Self)
    }

    /// Gives unseen states their depths.
    #[inline(always)]
    pub fn set(&mut self, states: impl Iterator<Item = (Id, u64)>) {
        let marks = &mut *self.0;
        states.for_each(|(id, depth)| {
            marks[id as usize / 4] |= Self::of_depth(depth) << (id % 4 * 2)
        });
    }

    #[inline(always)]
    pub fn is_at(&self, id: Id, depth: u64) -> bool {
        self.0[id as usize / 4] >> (id % 4 * 2) & 3 == Self::of_depth(depth)
    }

    #[inline(always)]
    fn of_depth(depth: u64) -> u8 {
        (depth % 3) as u8 + 1
    }
}
