//! Files of packed states, in chunks that each belong to one shard.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::folder::{damaged, failure};
use crate::Error;
use crate::limits::Watch;
use crate::store::SHARDS;

/// A chunk's shard, length and checksum.
const HEADER: usize = 12;

pub(super) type VisitBytes<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Error>;

type VisitChunk<'a> = &'a mut dyn FnMut(Chunk, &[u8]) -> Result<(), Error>;

#[derive(Clone, Copy)]
struct Chunk {
    /// The bytes of states before it in its file.
    start: u64,
    len: u32,
    shard: u32,
}

/// Where the chunks of a file lie.
#[derive(Default)]
pub(super) struct ChunkMap {
    chunks: Vec<Chunk>,
    /// The bytes of all states.
    pub len: u64,
    /// The sum of the chunks' checksums.
    pub checksum: u32,
}

fn checksum(shard: u32, states: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&shard.to_le_bytes());
    hasher.update(states);
    hasher.finalize()
}

/// Reads the next chunk into `states`, and returns its shard and checksum if it is sound.
fn read_chunk(file: &mut dyn Read, states: &mut Vec<u8>, most: u64) -> Option<(u32, u32)> {
    let mut header = [[0; 4]; HEADER / 4];
    file.read_exact(header.as_flattened_mut()).ok()?;
    let [shard, len, sum] = header.map(u32::from_le_bytes);
    states.clear();
    states.try_reserve_exact((u64::from(len) <= most).then_some(len as usize)?).ok()?;
    let is_whole = file.take(len.into()).read_to_end(states).ok()? == len as usize;
    (is_whole && (shard as usize) < SHARDS && sum == checksum(shard, states))
        .then_some((shard, sum))
}

impl ChunkMap {
    /// Reads through a file that should hold so many bytes of states, with this checksum.
    pub fn verify(
        path: &Path,
        len: u64,
        checksum: u32,
        watch: &mut Watch<'_>,
    ) -> Result<Self, Error> {
        let mut file = BufReader::new(File::open(path).map_err(|_| damaged(path))?);
        let (mut contents, mut states) = (Self::default(), Vec::new());
        while contents.len < len {
            watch.tick()?;
            let chunk = read_chunk(&mut file, &mut states, len - contents.len);
            let (shard, checksum) = chunk.ok_or_else(|| damaged(path))?;
            contents.push(shard, states.len(), checksum);
        }
        let is_sound = contents.checksum == checksum && file.bytes().next().is_none();
        if is_sound { Ok(contents) } else { Err(damaged(path)) }
    }

    fn push(&mut self, shard: u32, len: usize, checksum: u32) {
        self.chunks.push(Chunk { start: self.len, len: len as u32, shard });
        self.len += len as u64;
        self.checksum = self.checksum.wrapping_add(checksum);
    }

    /// Gives `visit` the states of one shard.
    pub fn read_shard(
        &self,
        path: &Path,
        shard: usize,
        visit: VisitBytes<'_>,
    ) -> Result<(), Error> {
        let chunks = (0..self.chunks.len()).filter(|&at| self.chunks[at].shard as usize == shard);
        self.read(path, chunks, &mut |_, states| visit(states))
    }

    /// Gives `visit` a range of the bytes of the states.
    pub fn read_bytes(
        &self,
        path: &Path,
        start: u64,
        end: u64,
        visit: VisitBytes<'_>,
    ) -> Result<(), Error> {
        let first = self.chunks.partition_point(|it| it.start + u64::from(it.len) <= start);
        let chunks = first..self.chunks.partition_point(|it| it.start < end);
        self.read(path, chunks, &mut |chunk, states| {
            let within =
                |byte: u64| byte.saturating_sub(chunk.start).min(chunk.len.into()) as usize;
            visit(&states[within(start)..within(end)])
        })
    }

    fn read(
        &self,
        path: &Path,
        chunks: impl Iterator<Item = usize>,
        visit: VisitChunk<'_>,
    ) -> Result<(), Error> {
        let mut chunks = chunks.peekable();
        if chunks.peek().is_none() {
            return Ok(());
        }
        let (mut file, mut states) = (File::open(path).map_err(failure("read", path))?, Vec::new());
        chunks.try_for_each(|at| {
            let chunk = self.chunks[at];
            let offset = chunk.start + at as u64 * HEADER as u64;
            file.seek(SeekFrom::Start(offset)).map_err(failure("read", path))?;
            read_chunk(&mut file, &mut states, chunk.len.into())
                .filter(|_| states.len() == chunk.len as usize)
                .ok_or_else(|| damaged(path))?;
            visit(chunk, &states)
        })
    }
}

/// A file that threads append chunks to. It is made when it is first needed.
pub(super) struct Writer {
    pub path: PathBuf,
    written: Mutex<(Option<BufWriter<File>>, ChunkMap)>,
}

impl Writer {
    pub fn new(path: PathBuf) -> Self {
        Self { path, written: Mutex::default() }
    }

    pub fn append(&self, shard: usize, states: &[u8]) -> Result<(), Error> {
        let header = [shard as u32, states.len() as u32, checksum(shard as u32, states)];
        let (file, contents) = &mut *self.written.lock().unwrap_or_else(PoisonError::into_inner);
        let file = self.open(file)?;
        let written = file.write_all(header.map(u32::to_le_bytes).as_flattened());
        written.and_then(|()| file.write_all(states)).map_err(failure("write", &self.path))?;
        contents.push(header[0], states.len(), header[2]);
        Ok(())
    }

    /// The bytes of the states so far.
    pub fn len(&self) -> u64 {
        self.written.lock().unwrap_or_else(PoisonError::into_inner).1.len
    }

    /// Closes the file, which must exist if `is_kept`.
    pub fn close(&mut self, is_kept: bool) -> Result<ChunkMap, Error> {
        let (mut file, contents) =
            std::mem::take(&mut self.written).into_inner().unwrap_or_default();
        if is_kept || file.is_some() {
            self.open(&mut file)?.flush().map_err(failure("write", &self.path))?;
        }
        Ok(contents)
    }

    fn open<'a>(
        &self,
        file: &'a mut Option<BufWriter<File>>,
    ) -> Result<&'a mut BufWriter<File>, Error> {
        let create = || File::create_new(&self.path).map(BufWriter::new);
        let open = file.take().map_or_else(create, Ok).map_err(failure("write", &self.path))?;
        Ok(file.insert(open))
    }
}

/// States that wait in their shards: in a buffer for each, and in a file once that is full.
pub(super) struct Spill {
    writer: Writer,
    contents: ChunkMap,
    buffers: Vec<Vec<u8>>,
    /// The bytes of a full buffer.
    chunk: usize,
}

/// The buffer of one shard of a [`Spill`].
pub(super) struct SpillShard<'a> {
    pub shard: usize,
    buffer: &'a mut Vec<u8>,
    writer: &'a Writer,
    chunk: usize,
}

impl SpillShard<'_> {
    pub fn push(&mut self, states: &[u8]) -> Result<(), Error> {
        if !states.is_empty()
            && !self.buffer.is_empty()
            && self.buffer.len() + states.len() > self.chunk
        {
            self.writer.append(self.shard, self.buffer)?;
            self.buffer.clear();
        }
        self.buffer.extend_from_slice(states);
        Ok(())
    }
}

impl Spill {
    pub fn new(path: PathBuf, chunk: usize) -> Self {
        let (writer, buffers) = (Writer::new(path), vec![Vec::new(); SHARDS]);
        Self { writer, contents: ChunkMap::default(), buffers, chunk }
    }

    pub fn shards(&mut self) -> impl Iterator<Item = SpillShard<'_>> {
        let (writer, chunk) = (&self.writer, self.chunk);
        self.buffers.iter_mut().enumerate().map(move |(shard, buffer)| SpillShard {
            shard,
            buffer,
            writer,
            chunk,
        })
    }

    /// The bytes of the states in its file, while it is being written.
    pub fn written(&self) -> u64 {
        self.writer.len()
    }

    /// Ends the writing.
    pub fn close(&mut self) -> Result<(), Error> {
        self.writer.close(false).map(|contents| self.contents = contents)
    }

    pub fn is_empty(&self, shard: usize) -> bool {
        self.buffers[shard].is_empty()
    }

    pub fn read(&self, shard: usize, visit: VisitBytes<'_>) -> Result<(), Error> {
        self.contents.read_shard(&self.writer.path, shard, visit)?;
        visit(&self.buffers[shard])
    }

    /// Empties it, for more writing.
    pub fn clear(&mut self) -> Result<(), Error> {
        self.buffers.iter_mut().for_each(Vec::clear);
        let has_file = std::mem::take(&mut self.contents).len > 0;
        if has_file { super::folder::remove(&self.writer.path) } else { Ok(()) }
    }
}
