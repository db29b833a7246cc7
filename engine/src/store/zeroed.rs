use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use crate::Limit;
use crate::limits::{Ledger, Memory};

/// From this size up, a buffer comes straight from the system.
const MAPPED: usize = 128 << 10;
/// One that is touched all over does so only from the size of a large page. The allocator's memory
/// has mostly been touched before, which spares a repeated search its page faults.
const LARGE_PAGE: usize = 2 << 20;

/// Bytes that start as zeros. A large buffer is mapped, so that a search pays only for the pages
/// that it touches and never clears any.
#[derive(Debug)]
pub(crate) enum Zeroed {
    Heap(Vec<u8>),
    Mapped(Mapping),
}

/// Memory that the allocator does not see, and so cannot put on a [`Ledger`].
#[derive(Debug)]
pub(crate) struct Mapping(MmapMut);

impl Mapping {
    fn new(len: usize) -> Result<Self, Limit> {
        let map = MmapMut::map_anon(len).map_err(|_| Limit::Memory)?;
        Ledger::record(map.len() as isize);
        Ok(Self(map))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        Ledger::record(-(self.0.len() as isize));
    }
}

impl Default for Zeroed {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl Zeroed {
    pub fn new(len: usize, memory: &Memory) -> Result<Self, Limit> {
        memory.take(len)?;
        if len < MAPPED { Ok(Self::Heap(vec![0; len])) } else { Self::mapped(len) }
    }

    /// For a hash table. The caller accounts for it.
    pub fn for_dense_use(len: usize) -> Result<Self, Limit> {
        if len < LARGE_PAGE { Ok(Self::Heap(vec![0; len])) } else { Self::mapped(len) }
    }

    fn mapped(len: usize) -> Result<Self, Limit> {
        if cfg!(target_family = "wasm") {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(len).map_err(|_| Limit::Memory)?;
            bytes.resize(len, 0);
            return Ok(Self::Heap(bytes));
        }
        Mapping::new(len).map(Self::Mapped)
    }

    /// Says that the buffer will be touched all over.
    pub fn expect_dense_use(&self, memory: &Memory) {
        memory.prefer_large_pages(self.as_ptr(), self.len());
    }

    /// Grows to at least `len` bytes.
    #[inline]
    pub fn cover(&mut self, len: usize, memory: &Memory) -> Result<(), Limit> {
        if self.len() < len { self.enlarge(len, memory) } else { Ok(()) }
    }

    pub fn free(&mut self, memory: &Memory) {
        match std::mem::take(self) {
            Self::Heap(bytes) => memory.free(bytes),
            Self::Mapped(map) => memory.release(map.0.len()),
        }
    }

    fn enlarge(&mut self, len: usize, memory: &Memory) -> Result<(), Limit> {
        match self {
            Self::Heap(bytes) if bytes.is_empty() => *self = Self::new(len, memory)?,
            Self::Heap(bytes) => memory.cover(bytes, len, 0)?,
            Self::Mapped(Mapping(map)) => {
                let mut bytes = Vec::new();
                memory.cover(&mut bytes, len, 0)?;
                bytes[..map.len()].copy_from_slice(map);
                self.free(memory);
                *self = Self::Heap(bytes);
            }
        }
        Ok(())
    }
}

impl Deref for Zeroed {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Mapped(Mapping(map)) => map,
        }
    }
}

impl DerefMut for Zeroed {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Mapped(Mapping(map)) => map,
        }
    }
}
