//! The files of one search, and the journal that says which layers are finished.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::solvers::layered::Checkpoint;

const MAGIC: &[u8; 16] = b"statewave layers";
const VERSION: u32 = 1;
const HEADER: usize = 32;
const ENTRY: usize = 32;
const EXTENSION: &str = ".statewave";

pub(super) fn failure<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| Error::File(format!("cannot {verb} {}: {error}", path.display()))
}

pub(super) fn damaged(path: &Path) -> Error {
    Error::File(format!(
        "{} is damaged or missing, so the search cannot go on; to start again, remove the \
         `*{EXTENSION}` files beside it",
        path.display()
    ))
}

/// What the journal says of a finished layer.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub work: Checkpoint,
    /// The sum of the checksums of its chunks.
    pub checksum: u32,
}

impl Entry {
    fn encode(self) -> Vec<u8> {
        let Checkpoint { expanded, generated, stored } = self.work;
        let counts = [expanded, generated, stored].map(u64::to_le_bytes);
        sealed([counts.as_flattened(), &self.checksum.to_le_bytes()].concat())
    }

    fn decode(bytes: &[u8; ENTRY]) -> Option<Self> {
        let [expanded, generated, stored, last] =
            [0, 1, 2, 3].map(|at| u64::from_le_bytes(bytes.as_chunks().0[at]));
        let entry =
            Self { work: Checkpoint { expanded, generated, stored }, checksum: last as u32 };
        (entry.encode() == bytes).then_some(entry)
    }
}

/// Some bytes, and their checksum.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// A folder that this run has to itself, for as long as it holds the journal's lock.
pub(super) struct Folder {
    pub names: Names,
    journal: File,
    pub entries: Vec<Entry>,
}

/// The names of one process's files.
#[derive(Clone)]
pub(super) struct Names {
    folder: PathBuf,
    prefix: String,
}

impl Names {
    pub fn new(folder: &Path, process: Option<usize>) -> Self {
        let prefix = process.map(|process| format!("process-{process}-")).unwrap_or_default();
        Self { folder: folder.to_owned(), prefix }
    }

    pub fn layer(&self, depth: usize) -> PathBuf {
        self.path(&format!("layer-{depth}"))
    }

    /// A file of states that wait to be merged.
    pub fn spill(&self, number: usize) -> PathBuf {
        self.path(&format!("spill-{number}"))
    }

    fn journal(&self) -> PathBuf {
        self.path("journal")
    }

    fn path(&self, stem: &str) -> PathBuf {
        self.folder.join(format!("{}{stem}{EXTENSION}", self.prefix))
    }

    /// The layers and spills that exist, other than the layers at some depths.
    fn strays(&self, kept: Range<usize>) -> Result<Vec<PathBuf>, Error> {
        let is_stray = |path: &PathBuf| {
            let number = path.file_stem()?.to_str()?.rsplit_once('-')?.1.parse().ok()?;
            Some(
                *path == self.spill(number)
                    || *path == self.layer(number) && !kept.contains(&number),
            )
        };
        let files = fs::read_dir(&self.folder)
            .and_then(|files| files.map(|file| Ok(file?.path())).collect());
        let files: Vec<PathBuf> = files.map_err(failure("read", &self.folder))?;
        Ok(files.into_iter().filter(|path| is_stray(path) == Some(true)).collect())
    }
}

impl Folder {
    /// Opens the folder of the search with this signature, or starts one. It changes nothing in a
    /// folder that it refuses.
    pub fn open(names: Names, signature: u64) -> Result<Self, Error> {
        let (path, folder) = (names.journal(), names.folder.display());
        fs::create_dir_all(&names.folder).map_err(failure("make the folder", &names.folder))?;
        // In this order: a search that runs beside this one has its journal before its layers.
        if !names.strays(0..0)?.is_empty() && !path.exists() {
            return Err(damaged(&path));
        }
        let journal =
            File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let (mut journal, mut bytes) = (journal.map_err(failure("write", &path))?, Vec::new());
        journal.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::File(format!("{folder} is in use by another run")),
            TryLockError::Error(error) => failure("lock", &path)(error),
        })?;
        journal.read_to_end(&mut bytes).map_err(failure("read", &path))?;
        let header = sealed([MAGIC, &VERSION.to_le_bytes()[..], &signature.to_le_bytes()].concat());
        if bytes.len() < HEADER && header.starts_with(&bytes) && names.strays(0..0)?.is_empty() {
            journal.write_all(&header[bytes.len()..]).map_err(failure("write", &path))?;
            return Ok(Self { names, journal, entries: Vec::new() });
        }
        let (found, entries) = bytes.split_at_checked(HEADER).ok_or_else(|| damaged(&path))?;
        let version = u32::from_le_bytes(found.as_chunks().0[4]);
        let other = if found.starts_with(MAGIC) && version != VERSION {
            format!("are in format {version}, but this version reads format {VERSION}")
        } else if sealed(found[..HEADER - 4].to_vec()) != found {
            return Err(damaged(&path));
        } else if found != header {
            "belong to another search: its puzzle, input, settings or question differ".to_owned()
        } else {
            // A part of an entry at the end is that of a layer that was not finished.
            let entries = entries.as_chunks().0.iter().map(Entry::decode).collect::<Option<_>>();
            return Ok(Self { entries: entries.ok_or_else(|| damaged(&path))?, names, journal });
        };
        Err(Error::File(format!(
            "the layers in {folder} {other}; use another folder, or remove the `*{EXTENSION}` files in this one"
        )))
    }

    /// Records that the next layer is finished. With `sync`, that outlasts a loss of power.
    pub fn append(&mut self, entry: Entry, sync: bool) -> Result<(), Error> {
        let written = self.journal.write_all(&entry.encode());
        let synced = written.and_then(|()| if sync { self.journal.sync_data() } else { Ok(()) });
        synced.map_err(failure("write", &self.names.journal()))?;
        self.entries.push(entry);
        Ok(())
    }

    /// Keeps the layers at some depths as the last that are finished, and removes all other files.
    pub fn keep(&mut self, depths: Range<usize>) -> Result<(), Error> {
        let len = (HEADER + depths.end * ENTRY) as u64;
        let cut = self.journal.set_len(len).and_then(|()| self.journal.seek(SeekFrom::Start(len)));
        cut.map_err(failure("write", &self.names.journal()))?;
        self.entries.truncate(depths.end);
        self.names.strays(depths)?.iter().try_for_each(|path| remove(path))
    }

    /// Removes every file of the search, the journal last.
    pub fn remove(&mut self) -> Result<(), Error> {
        self.keep(0..0).and_then(|()| remove(&self.names.journal()))
    }
}

pub(super) fn remove(path: &Path) -> Result<(), Error> {
    fs::remove_file(path).map_err(failure("remove", path))
}
