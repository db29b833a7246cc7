//! Writing a file as the shell's `>` would, and whole or not at all wherever that is possible.

#[cfg(target_os = "linux")]
mod attributes;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;

/// The modes of a new file, before the user's mask.
const ANYONE: u32 = 0o666;
const OWNER: u32 = 0o600;

/// Writes a file. Links are followed, a read-only file is refused, and an old file keeps its owner,
/// its mode, its access list, its extended attributes and its other names. A device, a pipe or an
/// open descriptor such as `/dev/stdout` is written directly.
///
/// The bytes go to a new file beside the old, which then takes its name. Where that cannot be done,
/// or could lose any of the above, as on every system but Linux, they are written in place.
///
/// # Errors
/// [`Error::File`].
pub fn write_whole(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    let write = |target| match target {
        Target::Open(mut file) => file.write_all(bytes),
        Target::Stream => File::options().write(true).open(&path)?.write_all(bytes),
        _ if exceeds_size_limit(bytes) => Err(ErrorKind::FileTooLarge.into()),
        Target::New(path) => Ok(filled(beside(&path, ANYONE)?, bytes)?.persist(path).map(drop)?),
        Target::Old(path, old) => replace(&path, old, bytes),
    };
    Target::of(path.as_ref()).and_then(write).map_err(|error| unwritable(path.as_ref(), &error))
}

/// Tells, changing nothing, whether [`write_whole`] would be allowed to write there.
///
/// # Errors
/// [`Error::File`].
pub fn check_writable(path: &Path) -> Result<(), Error> {
    let probe = |target| match target {
        Target::New(path) => beside(&path, OWNER).map(drop),
        _ => Ok(()),
    };
    Target::of(path).and_then(probe).map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::File(format!("cannot write {}: {error}", path.display()))
}

/// What a path leads to, past any links.
enum Target {
    /// One of the process's descriptors, or a device that has no metadata, as Windows's `NUL`.
    Open(File),
    /// A device or a pipe, which even opening may disturb.
    Stream,
    New(PathBuf),
    Old(PathBuf, File),
}

impl Target {
    fn of(given: &Path) -> io::Result<Self> {
        let open = |path: &Path| File::options().write(true).open(path);
        let found = match fs::metadata(given) {
            Ok(found) => Some(found),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(_) => return open(given).map(Self::Open),
        };
        // A cycle of links has been refused by now.
        let mut path = std::path::absolute(given)?;
        loop {
            if let Some(descriptor) = descriptor(&path) {
                return descriptor.map(Self::Open);
            }
            let Ok(next) = fs::read_link(&path) else { break };
            path = path.with_file_name(next);
        }
        match found {
            None if path.to_string_lossy().ends_with(std::path::is_separator) => {
                Err(ErrorKind::IsADirectory.into())
            }
            None => Ok(Self::New(path)),
            Some(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
            Some(found) if found.is_file() => open(&path).map(|old| Self::Old(path, old)),
            Some(_) => Ok(Self::Stream),
        }
    }
}

/// A copy of the descriptor that a path such as `/dev/fd/1` names. Opening the path instead would
/// start at the beginning of the file, over what others have written.
#[cfg(unix)]
fn descriptor(path: &Path) -> Option<io::Result<File>> {
    let number = path.file_name()?.to_str()?.parse::<u16>().ok()?;
    let folder = path.parent()?.canonicalize().ok()?;
    let is_own = |own| fs::canonicalize(own).is_ok_and(|own| own == folder);
    (is_own("/dev/fd") || is_own("/proc/self/fd")).then(|| crate::sys::duplicate(number))
}

#[cfg(not(unix))]
fn descriptor(_: &Path) -> Option<io::Result<File>> {
    None
}

/// Whether `ulimit -f` would stop the writing half way, and the process with it.
fn exceeds_size_limit(bytes: &[u8]) -> bool {
    #[cfg(unix)]
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
    #[cfg(not(unix))]
    let limit = None;
    limit.is_some_and(|limit: u64| bytes.len() as u64 > limit)
}

#[cfg(target_os = "linux")]
fn replace(path: &Path, old: File, bytes: &[u8]) -> io::Result<()> {
    // Nobody else may open the new file before it has the old one's rights.
    let new = beside(path, OWNER).ok().filter(|new| attributes::copy(&old, new.as_file()).is_ok());
    match new.map(|new| filled(new, bytes)).transpose()?.map(|new| new.persist(path).is_ok()) {
        Some(true) => Ok(()),
        _ => overwrite(old, bytes),
    }
}

/// Only the old file itself is sure to keep its owner and its access list.
#[cfg(not(target_os = "linux"))]
fn replace(_: &Path, old: File, bytes: &[u8]) -> io::Result<()> {
    overwrite(old, bytes)
}

/// The file grows first, so that a full disk is found while the old bytes are still there.
fn overwrite(mut file: File, bytes: &[u8]) -> io::Result<()> {
    let old_len = file.seek(io::SeekFrom::End(0))?;
    let (over, beyond) = bytes.split_at(old_len.min(bytes.len() as u64) as usize);
    file.write_all(beyond).inspect_err(|_| _ = file.set_len(old_len))?;
    file.rewind()?;
    file.write_all(over)?;
    file.set_len(bytes.len() as u64)
}

fn beside(path: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    #[cfg(not(unix))]
    let _ = mode;
    // Our own opening gives errors that do not name the temporary file.
    tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| options.open(path))
}

fn filled(mut new: NamedTempFile, bytes: &[u8]) -> io::Result<NamedTempFile> {
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_data().map(|()| new)
}
