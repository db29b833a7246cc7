//! The files of one search, and the journal that says which layers are finished.
//!
//! A loss of power may undo any write that was not synced, in any order. So a layer and its name are
//! synced before the journal tells of it, and the journal before a layer that it needed is removed.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::solvers::layered::Checkpoint;

const MAGIC: &[u8; 16] = b"statewave layers";
const FORMAT: u32 = 2;
/// It has the same bytes, but its signatures did not tell all searches apart.
const FIRST_FORMAT: u32 = 1;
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
pub(super) struct LayerRecord {
    pub work: Checkpoint,
    /// The sum of the checksums of its chunks.
    pub checksum: u32,
}

impl LayerRecord {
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
    pub entries: Vec<LayerRecord>,
    /// How many of the entries are in the journal.
    pub recorded: usize,
    /// Whether its layers may or may not be this search's. They are then never read.
    pub is_doubtful: bool,
}

/// What tells a search from others.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub current: u64,
    /// Its signature in the first format, if that told it from others too.
    pub former: Option<u64>,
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

    /// The names of a search that repeats the one under these, to test it.
    pub fn again(&self) -> Self {
        Self { prefix: format!("{}again-", self.prefix), ..self.clone() }
    }

    pub fn has_journal(&self) -> bool {
        self.journal().exists()
    }

    /// Whether the files take memory, and not room on a device.
    pub fn are_in_memory(&self) -> bool {
        #[cfg(target_os = "linux")]
        {
            const TMPFS_AND_RAMFS: [u32; 2] = [0x0102_1994, 0x8584_58f6];
            rustix::fs::statfs(&self.folder)
                .is_ok_and(|it| TMPFS_AND_RAMFS.contains(&(it.f_type as u32)))
        }
        #[cfg(not(target_os = "linux"))]
        false
    }

    /// The refusal of layers that are not this search's.
    pub fn foreign(&self) -> Error {
        self.refusal("belong to another search: its puzzle, input, settings or question differ")
    }

    fn refusal(&self, why: &str) -> Error {
        Error::File(format!(
            "the layers in {} {why}; use another folder, or remove the `*{EXTENSION}` files in this one",
            self.folder.display()
        ))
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
    pub fn open(names: Names, signature: Signature) -> Result<Self, Error> {
        let path = names.journal();
        make_folder(&names.folder).map_err(failure("make the folder", &names.folder))?;
        // In this order: a search that runs beside this one has its journal before its layers.
        let (has_layers, is_new) = (!names.strays(0..0)?.is_empty(), !path.exists());
        if has_layers && is_new {
            return Err(damaged(&path));
        }
        let journal =
            File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let (journal, mut bytes) = (journal.map_err(failure("write", &path))?, Vec::new());
        journal.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                Error::File(format!("{} is in use by another run", names.folder.display()))
            }
            TryLockError::Error(error) => {
                _ = is_new.then(|| remove(&path));
                failure("lock", &path)(error)
            }
        })?;
        let mut folder =
            Self { names, journal, entries: Vec::new(), recorded: 0, is_doubtful: false };
        folder.journal.read_to_end(&mut bytes).map_err(failure("read", &path))?;
        // Where the power went during a write, a file can have its new length but only zeros there.
        let written = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let current = header(FORMAT, signature.current);
        if current.starts_with(&bytes[..written]) && folder.names.strays(0..0)?.is_empty() {
            let started = folder.cut(0).and_then(|()| folder.write(&current));
            return started.and_then(|()| folder.sync_names()).map(|()| folder);
        }
        let (found, entries) = bytes.split_at_checked(HEADER).ok_or_else(|| damaged(&path))?;
        let format = u32::from_le_bytes(found.as_chunks().0[4]);
        if found.starts_with(MAGIC) && format > FORMAT {
            return Err(folder
                .names
                .refusal(&format!("are in format {format}, of a later release")));
        }
        if sealed(found[..HEADER - 4].to_vec()) != found {
            return Err(damaged(&path));
        }
        let own = [Some(signature.current), signature.former.filter(|_| format == FIRST_FORMAT)];
        folder.is_doubtful = !own.into_iter().flatten().any(|own| found == header(format, own));
        if folder.is_doubtful && format != FIRST_FORMAT {
            return Err(folder.names.foreign());
        }
        // A part of an entry at the end is that of a layer that was not finished.
        let entries =
            entries.as_chunks().0.iter().take(written.saturating_sub(HEADER).div_ceil(ENTRY));
        folder.entries = entries
            .map(LayerRecord::decode)
            .collect::<Option<_>>()
            .ok_or_else(|| damaged(&path))?;
        folder.recorded = folder.entries.len();
        Ok(folder)
    }

    /// Records the new entries, so that they outlast a loss of power. `oldest` is the first layer
    /// that they need.
    pub fn record(&mut self, oldest: usize) -> Result<(), Error> {
        if self.recorded == self.entries.len() {
            return Ok(());
        }
        for path in (self.recorded.max(oldest)..self.entries.len()).map(|it| self.names.layer(it)) {
            let layer = File::options().write(true).open(&path);
            layer.and_then(|layer| layer.sync_data()).map_err(failure("write", &path))?;
        }
        self.sync_names()?;
        self.seek(HEADER + self.recorded * ENTRY)?;
        self.write(&Vec::from_iter(
            self.entries[self.recorded..].iter().flat_map(|it| it.encode()),
        ))?;
        self.recorded = self.entries.len();
        Ok(())
    }

    /// Keeps the recorded layers at some depths as the last that are finished, and removes all other
    /// files.
    pub fn keep(&mut self, depths: Range<usize>) -> Result<(), Error> {
        self.cut(HEADER + depths.end * ENTRY).and_then(|()| self.write(&[]))?;
        self.entries.truncate(depths.end);
        self.recorded = depths.end;
        self.names.strays(depths)?.iter().try_for_each(|path| remove(path))
    }

    /// Removes every file of the search, the journal last.
    pub fn remove(&mut self) -> Result<(), Error> {
        self.keep(0..0).and_then(|()| self.sync_names())?;
        remove(&self.names.journal())
    }

    fn cut(&mut self, len: usize) -> Result<(), Error> {
        self.journal.set_len(len as u64).map_err(failure("write", &self.names.journal()))?;
        self.seek(len)
    }

    fn seek(&mut self, to: usize) -> Result<(), Error> {
        let sought = self.journal.seek(SeekFrom::Start(to as u64));
        sought.map(drop).map_err(failure("write", &self.names.journal()))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let synced = self.journal.write_all(bytes).and_then(|()| self.journal.sync_data());
        synced.map_err(failure("write", &self.names.journal()))
    }

    fn sync_names(&self) -> Result<(), Error> {
        sync_folder(&self.names.folder).map_err(failure("write", &self.names.folder))
    }
}

fn header(format: u32, signature: u64) -> Vec<u8> {
    sealed([MAGIC, &format.to_le_bytes()[..], &signature.to_le_bytes()].concat())
}

/// Makes a folder and those above it, so that they outlast a loss of power.
fn make_folder(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
    fs::create_dir_all(&path)?;
    path.ancestors().skip(1).take(missing).try_for_each(sync_folder)
}

/// Makes the names in a folder last. Windows has no such call, nor have some file systems.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    File::open(path)?.sync_all().or_else(|error| match error.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported => Ok(()),
        _ => Err(error),
    })
}

pub(super) fn remove(path: &Path) -> Result<(), Error> {
    fs::remove_file(path).map_err(failure("remove", path))
}
