use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use crate::Limit;
use crate::limits::Meter;

/// From this size up, a buffer comes straight from the system.
const MAPPED: usize = 128 << 10;

/// Bytes that start as zeros. A large buffer is mapped, so that a search pays only for the pages
/// that it touches and never clears any.
#[derive(Debug)]
pub(crate) enum Zeroed {
    Heap(Vec<u8>),
    Mapped(MmapMut),
}

impl Default for Zeroed {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl Zeroed {
    pub fn new(len: usize, meter: &mut Meter<'_>) -> Result<Self, Limit> {
        meter.take(len)?;
        if len < MAPPED {
            return Ok(Self::Heap(vec![0; len]));
        }
        MmapMut::map_anon(len).map(Self::Mapped).map_err(|_| Limit::Memory)
    }

    /// Says that the buffer will be touched all over.
    pub fn expect_dense_use(&self, meter: &Meter<'_>) {
        meter.prefer_large_pages(self.as_ptr(), self.len());
    }

    /// Grows to at least `len` bytes.
    #[inline]
    pub fn cover(&mut self, len: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        if self.len() < len { self.enlarge(len, meter) } else { Ok(()) }
    }

    pub fn free(&mut self, meter: &mut Meter<'_>) {
        match std::mem::take(self) {
            Self::Heap(bytes) => meter.free(bytes),
            Self::Mapped(map) => meter.release(map.len()),
        }
    }

    fn enlarge(&mut self, len: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        match self {
            Self::Heap(bytes) if bytes.is_empty() => *self = Self::new(len, meter)?,
            Self::Heap(bytes) => meter.cover(bytes, len, 0)?,
            Self::Mapped(map) => {
                let mut bytes = Vec::new();
                meter.cover(&mut bytes, len, 0)?;
                bytes[..map.len()].copy_from_slice(map);
                self.free(meter);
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
            Self::Mapped(map) => map,
        }
    }
}

impl DerefMut for Zeroed {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Mapped(map) => map,
        }
    }
}
