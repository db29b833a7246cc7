//! The layers of a breadth-first search, in files.
//!
//! Successors are not looked up as they are generated. They go to a file, sorted into shards, and
//! once the layer is expanded each shard is held against the earlier layers in memory. So files are
//! only ever read and written in long runs. `docs/disk.md` gives the format.

mod chunks;
mod folder;
mod merge;
mod queue;

pub(crate) use queue::OnDisk;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// A folder in which a search keeps its layers: see [`Search::disk`](crate::Search::disk).
///
/// ```no_run
/// use statewave::{Disk, Problem, Search};
///
/// fn count(problem: &impl Problem) -> Result<u64, statewave::Error> {
///     let disk = Disk::new("layers", "the 3x4 puzzle").on_resume(|depth| println!("at {depth}"));
///     Ok(Search::new().disk(disk).memory_limit(64 << 20).explore(problem)?.states())
/// }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Disk {
    folder: PathBuf,
    name: String,
    former_name: Option<String>,
    on_resume: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

impl Disk {
    /// The folder is made if it is missing. `name` must change whenever the problem's moves, goals
    /// or packing do: layers that were left under another name are refused.
    pub fn new(folder: impl Into<PathBuf>, name: &str) -> Self {
        Self { folder: folder.into(), name: name.to_owned(), former_name: None, on_resume: None }
    }

    /// Also goes on at once from layers of format 1 that were left under this name. Those of format 1
    /// under any other name are tested, by making them again, and refused if they differ.
    pub fn formerly(self, name: &str) -> Self {
        Self { former_name: Some(name.to_owned()), ..self }
    }

    /// Calls `tell` with the depth of the last finished layer, if a search goes on from one.
    pub fn on_resume(self, tell: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { on_resume: Some(Arc::new(tell)), ..self }
    }
}

impl fmt::Debug for Disk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut disk = f.debug_struct("Disk");
        disk.field("folder", &self.folder).field("name", &self.name).finish_non_exhaustive()
    }
}
