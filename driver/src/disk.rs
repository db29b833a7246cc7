//! Breadth-first search whose layers are files, which a later run goes on from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use statewave::{Disk, Error, Search};

use crate::driver::Driver;
use crate::identity::InputName;

/// Where each instance of an input keeps its layers.
#[derive(Clone, Copy)]
pub(crate) struct Folders<'a> {
    pub root: &'a Path,
    pub driver: &'a Driver,
    pub instances: usize,
}

impl Folders<'_> {
    /// The search for the instance with this index.
    pub fn apply(&self, search: Search, index: usize, input: &InputName) -> Search {
        let (host, spec) = (Arc::clone(&self.driver.host), &self.driver.spec);
        let mut disk =
            Disk::new(self.of(index), &format!("{}, {}", spec.rules_name(), input.of(index)))
                .on_resume(move |depth| host.note(&format!("resuming at depth {depth}")));
        if spec.was_told_apart() {
            disk = disk.formerly(&format!("{}, {}", spec.former_name(), input.former(index)));
        }
        // The spec's solver and store are those for a search in memory.
        self.driver.given.choose(search).disk(disk)
    }

    /// Ends a command: removes the instances' folders that are empty, and tells whether it can be
    /// resumed.
    pub fn finish(&self, error: Option<&Error>) {
        let mut has_layers = false;
        for folder in (0..self.instances).map(|index| self.of(index)) {
            let mut files = folder.read_dir().into_iter().flatten().flatten();
            has_layers |=
                files.any(|file| file.path().extension().is_some_and(|it| it == "statewave"));
            if folder != self.root {
                _ = std::fs::remove_dir(folder);
            }
        }
        let is_full = matches!(error, Some(Error::File(why)) if why.starts_with("cannot write"));
        if has_layers && (is_full || matches!(error, None | Some(Error::Stopped(_)))) {
            let root = self.root.display();
            (self.driver.host)
                .note(&format!("the finished layers are in {root}; run this again to resume"));
        }
    }

    fn of(&self, index: usize) -> PathBuf {
        match self.instances {
            1 => self.root.to_owned(),
            _ => self.root.join(format!("instance-{}", index + 1)),
        }
    }
}
