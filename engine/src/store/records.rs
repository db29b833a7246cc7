use std::hash::Hasher;

use super::index::{finish, hasher};

/// Packed states laid end to end. They are read a word at a time, so eight spare bytes follow.
#[derive(Debug, Default)]
pub(super) struct Records {
    pub bytes: Vec<u8>,
    pub width: usize,
}

impl Records {
    pub const SPARE: usize = 8;

    #[inline(always)]
    pub fn get(&self, at: usize) -> &[u8] {
        &self.bytes[at * self.width..][..self.width]
    }

    #[inline(always)]
    fn word(&self, at: usize, offset: usize) -> u64 {
        let bytes = self.bytes[at * self.width + offset..].first_chunk().unwrap_or(&[0; 8]);
        u64::from_le_bytes(*bytes) & (u64::MAX >> (64 - 8 * (self.width - offset).min(8)))
    }

    #[inline(always)]
    pub fn hash(&self, at: usize) -> u64 {
        let mut hasher = hasher();
        hasher.write_u64(self.word(at, 0));
        let mut offset = 8;
        while offset < self.width {
            hasher.write_u64(self.word(at, offset));
            offset += 8;
        }
        finish(hasher)
    }

    #[inline(always)]
    pub fn equals(&self, at: usize, other: &Self, other_at: usize) -> bool {
        if self.width <= 8 {
            self.word(at, 0) == other.word(other_at, 0)
        } else {
            self.get(at) == other.get(other_at)
        }
    }

    /// The zeroed bytes of the record at `at`, which becomes the last.
    #[inline(always)]
    pub fn start(&mut self, at: usize) -> &mut [u8] {
        let (start, width) = (at * self.width, self.width);
        if self.bytes.len() < start + width + Self::SPARE {
            let len = (start + width + Self::SPARE + 1024).min(self.bytes.capacity());
            self.bytes.resize(len.max(start + width + Self::SPARE), 0);
        }
        if width <= 8 {
            self.bytes[start..][..8].fill(0);
        } else {
            self.bytes[start..][..width].fill(0);
        }
        &mut self.bytes[start..][..width]
    }

    #[inline(always)]
    pub fn copy(&mut self, at: usize, from: &Self, from_at: usize) {
        self.start(at);
        if self.width <= 8 {
            let word = from.word(from_at, 0).to_le_bytes();
            self.bytes[at * self.width..][..8].copy_from_slice(&word);
        } else {
            self.bytes[at * self.width..][..self.width].copy_from_slice(from.get(from_at));
        }
    }
}
