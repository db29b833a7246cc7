use std::sync::OnceLock;

use crate::Error;

/// Records that are compressed together.
pub(super) const RECORDS: usize = 1 << 16;

/// Records of one width, compressed in blocks so that a query inflates only those that it reads.
#[derive(Debug)]
pub(super) struct Blocks {
    pub width: usize,
    len: usize,
    pub compressed: Vec<Vec<u8>>,
    inflated: Vec<OnceLock<Option<Vec<u8>>>>,
}

impl Blocks {
    pub fn new(width: usize, len: usize, compressed: Vec<Vec<u8>>) -> Self {
        let inflated = compressed.iter().map(|_| OnceLock::new()).collect();
        Self { width, len, compressed, inflated }
    }

    /// Compresses `len` records, which `write` appends one by one.
    pub fn compress(
        (width, len): (usize, usize),
        mut write: impl FnMut(usize, &mut Vec<u8>) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let block = |start: usize| {
            let mut bytes = Vec::new();
            (start..len.min(start + RECORDS)).try_for_each(|index| write(index, &mut bytes))?;
            Ok(miniz_oxide::deflate::compress_to_vec(&bytes, 4))
        };
        Ok(Self::new(
            width,
            len,
            (0..len).step_by(RECORDS).map(block).collect::<Result<_, Error>>()?,
        ))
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
            miniz_oxide::inflate::decompress_to_vec_with_limit(&self.compressed[block], size);
        bytes.ok().filter(|bytes| bytes.len() == size)
    }
}
