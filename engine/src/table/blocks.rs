use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::Error;

/// Records that are compressed together.
pub(super) const RECORDS: usize = 1 << 16;

/// Records of one width, compressed in blocks so that a query inflates only those that it reads.
#[derive(Debug)]
pub(super) struct Blocks {
    pub width: usize,
    len: usize,
    /// The bytes that hold the blocks, perhaps a whole file, and where each block is.
    bytes: Arc<Vec<u8>>,
    places: Vec<Range<usize>>,
    inflated: Vec<OnceLock<Option<Vec<u8>>>>,
}

impl Blocks {
    pub fn new(width: usize, len: usize, bytes: Arc<Vec<u8>>, places: Vec<Range<usize>>) -> Self {
        let inflated = places.iter().map(|_| OnceLock::new()).collect();
        Self { width, len, bytes, places, inflated }
    }

    /// Compresses `len` records, which `write` appends one by one.
    pub fn compress(
        (width, len): (usize, usize),
        mut write: impl FnMut(usize, &mut Vec<u8>) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let (mut bytes, mut places, mut block) = (Vec::new(), Vec::new(), Vec::new());
        for start in (0..len).step_by(RECORDS) {
            block.clear();
            (start..len.min(start + RECORDS)).try_for_each(|index| write(index, &mut block))?;
            let first = bytes.len();
            bytes.extend(miniz_oxide::deflate::compress_to_vec(&block, 4));
            places.push(first..bytes.len());
        }
        Ok(Self::new(width, len, Arc::new(bytes), places))
    }

    pub fn compressed(&self) -> impl Iterator<Item = &[u8]> {
        self.places.iter().map(|place| &self.bytes[place.clone()])
    }

    /// A record, or `None` if there is no such record or its block is damaged.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let block = index / RECORDS;
        let bytes = self.inflated.get(block)?.get_or_init(|| self.inflate(block)).as_ref()?;
        bytes.get(index % RECORDS * self.width..)?.get(..self.width)
    }

    #[cold]
    fn inflate(&self, block: usize) -> Option<Vec<u8>> {
        let size = (self.len - block * RECORDS).min(RECORDS).checked_mul(self.width)?;
        let bytes =
            miniz_oxide::inflate::decompress_to_vec_with_limit(self.compressed().nth(block)?, size);
        bytes.ok().filter(|bytes| bytes.len() == size)
    }
}
