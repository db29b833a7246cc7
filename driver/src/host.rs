//! All that the driver asks of the program around it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use statewave::text::Source;
use statewave::{Cancel, Error, Limit, Progress};

/// The program that a [`Driver`](crate::Driver) runs in. Every method has a default.
pub trait Host: Send + Sync {
    /// Reads a spec or an input, of at most so many bytes.
    ///
    /// # Errors
    /// As [`Source::open`], and [`Error::Stopped`] for a longer one.
    fn open(&self, path: &Path, most: u64) -> Result<Source, Error> {
        match path.metadata() {
            Ok(file) if file.len() > most => Err(Limit::Memory.into()),
            Ok(file) if !file.is_file() => match File::open(path) {
                Ok(stream) => Plain::load(&path.display().to_string(), stream, most),
                Err(_) => Source::open(path),
            },
            _ => Source::open(path),
        }
    }

    /// The flag that stops all work, which is asked for as each instance starts. The driver raises
    /// it too, to stop the other instances when a receiver fails.
    fn interruption(&self) -> Cancel {
        Cancel::new()
    }

    /// The most memory that the process may hold during an instance, given the user's limit. A host
    /// may add what it holds for itself, or set a limit where the user has none.
    fn memory_limit(&self, asked: Option<u64>) -> Option<u64> {
        asked
    }

    /// Hears of a running search, about ten times a second.
    fn progress(&self, progress: &Progress) {
        let _ = progress;
    }

    /// Hears something that the user should know, but that is no result.
    fn note(&self, note: &str) {
        let _ = note;
    }
}

/// The host that reads the machine's files, never interrupts, and listens to nothing.
#[derive(Clone, Copy, Debug)]
pub struct Plain;

impl Host for Plain {}

impl Plain {
    /// Reads a stream as [`Host::open`] reads a file.
    ///
    /// # Errors
    /// The same.
    pub fn load(name: &str, stream: impl Read, most: u64) -> Result<Source, Error> {
        let mut stream = stream.take(most.saturating_add(1));
        let source = Source::load(name, &mut stream);
        if stream.limit() == 0 { Err(Limit::Memory.into()) } else { source }
    }
}
