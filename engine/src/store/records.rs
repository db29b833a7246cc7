use super::hash::hash_words;
use super::keys::List;
use super::sift::flags;
use super::{Id, Keys};
use crate::Limit;
use crate::limits::Memory;

/// Records are read and written a word at a time, so this many bytes follow the last.
const SPARE: usize = 8;

/// Packed states laid end to end.
#[derive(Debug)]
pub(crate) struct Records {
    /// Those beyond the records are spare.
    bytes: Vec<u8>,
    width: usize,
    len: usize,
}

/// A view of [`Records`] that a loop can keep in registers.
#[derive(Clone, Copy)]
struct RecordReader<'a> {
    bytes: &'a [u8],
    width: usize,
}

impl<'a> RecordReader<'a> {
    #[inline(always)]
    fn get(self, at: usize) -> &'a [u8] {
        &self.bytes[at * self.width..][..self.width]
    }

    #[inline(always)]
    fn word(self, at: usize, offset: usize) -> u64 {
        let start = at * self.width + offset;
        let bytes = self.bytes[start..start + 8].first_chunk().unwrap_or(&[0; 8]);
        u64::from_le_bytes(*bytes) & (u64::MAX >> (64 - 8 * (self.width - offset).min(8)))
    }

    #[inline(always)]
    fn hash(self, at: usize) -> u64 {
        let rest = (1..self.width.div_ceil(8)).map(|word| self.word(at, word * 8));
        hash_words(self.word(at, 0), rest)
    }

    #[inline(always)]
    fn equals(self, at: usize, other: Self, other_at: usize) -> bool {
        let other = Self { width: self.width, ..other };
        match self.width {
            ..=8 => self.word(at, 0) == other.word(other_at, 0),
            _ => self.get(at) == other.get(other_at),
        }
    }
}

impl Records {
    pub fn keys(width: usize) -> Keys {
        Keys::Packed(Self { bytes: Vec::new(), width, len: 0 })
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> &[u8] {
        self.reader().get(at)
    }

    #[inline(always)]
    pub fn hash_at(&self, at: usize) -> u64 {
        self.reader().hash(at)
    }

    /// Adds a record of zeros.
    #[inline(always)]
    pub fn push(&mut self) -> &mut [u8] {
        let (start, width) = (self.len * self.width, self.width);
        self.len += 1;
        self.cover();
        match width {
            ..=8 => self.bytes[start..][..8].fill(0),
            _ => self.bytes[start..][..width].fill(0),
        }
        &mut self.bytes[start..][..width]
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.len -= 1;
    }

    #[inline(always)]
    fn reader(&self) -> RecordReader<'_> {
        RecordReader { bytes: &self.bytes, width: self.width }
    }

    #[inline(always)]
    fn cover(&mut self) {
        #[cold]
        fn lengthen(bytes: &mut Vec<u8>, len: usize) {
            bytes.resize((len + 1024).min(bytes.capacity()).max(len), 0);
        }
        let len = self.len * self.width + SPARE;
        if self.bytes.len() < len {
            lengthen(&mut self.bytes, len);
        }
    }

    fn of(keys: &Keys) -> RecordReader<'_> {
        let Keys::Packed(records) = keys else { unreachable!("one search has one form of keys") };
        records.reader()
    }
}

/// For files and the network.
#[cfg(any(feature = "cluster", feature = "files"))]
impl Records {
    /// The bytes of some consecutive records.
    pub fn bytes(keys: &Keys, places: std::ops::Range<usize>) -> &[u8] {
        let RecordReader { bytes, width } = Self::of(keys);
        &bytes[places.start * width..places.end * width]
    }

    /// Replaces the records in `keys`.
    pub fn load(keys: &mut Keys, bytes: &[u8]) {
        let Keys::Packed(records) = keys else { unreachable!("one search has one form of keys") };
        records.len = bytes.len() / records.width;
        records.cover();
        records.bytes[..bytes.len()].copy_from_slice(bytes);
    }
}

impl List for Records {
    fn len(&self) -> usize {
        self.len
    }

    fn empty(&self) -> Keys {
        Self::keys(self.width)
    }

    fn clear(&mut self) {
        self.len = 0;
    }

    fn discard(&mut self, count: usize) {
        self.bytes.copy_within(count * self.width..self.len * self.width, 0);
        self.len -= count;
    }

    fn reserve(&mut self, more: usize, memory: &Memory) -> Result<(), Limit> {
        let more = ((self.len + more) * self.width + SPARE).saturating_sub(self.bytes.len());
        memory.reserve(&mut self.bytes, more)
    }

    fn size(&self) -> usize {
        self.bytes.capacity()
    }

    fn hash(&self, first: usize, hashes: &mut [u64]) {
        let own = self.reader();
        hashes.iter_mut().zip(first..).for_each(|(hash, at)| *hash = own.hash(at));
    }

    #[inline(always)]
    fn are_equal(&self, one: usize, another: usize) -> bool {
        self.reader().equals(one, self.reader(), another)
    }

    fn differences(&self, skipped: usize, places: &[Id], other: &Keys, first: usize) -> u64 {
        let (own, other) = (self.reader(), Self::of(other));
        flags(places, |at, &place| !own.equals(skipped + place as usize, other, first + at))
    }

    fn extend(&mut self, other: &Keys, places: &[Id]) {
        let (start, width, other) = (self.len * self.width, self.width, Self::of(other).bytes);
        self.len += places.len();
        self.cover();
        let own = &mut self.bytes[start..];
        for (at, &place) in places.iter().enumerate() {
            let (to, from) = (at * width, place as usize * width);
            match width {
                ..=8 => own[to..to + 8].copy_from_slice(&other[from..from + 8]),
                _ => own[to..to + width].copy_from_slice(&other[from..from + width]),
            }
        }
    }
}
