//! `--disk`: breadth-first search whose layers are files, which a later run goes on from.

use std::path::PathBuf;

use statewave::text::Source;
use statewave::{Disk, Error, Search, Solver, Store};

use crate::args::SearchArgs;
use crate::console;
use crate::exit::Exit;
use crate::job::{self, Job};

#[derive(Debug, clap::Args)]
pub(crate) struct DiskArgs {
    /// Search breadth-first with the layers in this folder; the same command resumes after a stop
    #[arg(long, value_name = "DIR")]
    disk: Option<PathBuf>,
}

/// Where each instance of an input keeps its layers.
#[derive(Clone, Debug)]
pub(crate) struct Folders {
    root: PathBuf,
    spec: String,
    input: String,
    instances: usize,
    solver: Solver,
    store: Store,
}

impl DiskArgs {
    /// `None` unless the flag or the spec asks for a disk. The spec's wish gives way to any flag
    /// that needs memory, of which `needs_memory` tells for those of the command.
    pub fn folders(
        &self,
        job: &Job,
        flags: &SearchArgs,
        (source, instances): (&Source, usize),
        needs_memory: bool,
    ) -> Result<Option<Folders>, Error> {
        let needs_memory = needs_memory
            || flags.solver.is_some_and(|solver| !matches!(solver, Solver::Auto | Solver::Bfs))
            || flags.store.is_some_and(|store| !matches!(store, Store::Auto | Store::Packed));
        let wished = job.spec.layout.search.disk.as_ref().filter(|_| !needs_memory);
        let Some(root) = self.disk.as_ref().or(wished) else { return Ok(None) };
        // The spec's solver and store are those for a search in memory.
        let (solver, store) = (flags.solver.unwrap_or_default(), flags.store.unwrap_or_default());
        let (spec, input) = (job.spec.rules_name(), job.input_name(source)?);
        Ok(Some(Folders { root: root.clone(), spec, input, instances, solver, store }))
    }
}

impl Folders {
    /// The search for one instance.
    pub fn apply(&self, search: Search, index: usize) -> Search {
        let name = format!("{}, {}", self.spec, job::table_name(&self.input, index));
        let disk = Disk::new(self.of(index), &name)
            .on_resume(|depth| console::tell(format!("resuming at depth {depth}")));
        search.solver(self.solver).store(self.store).disk(disk)
    }

    /// Ends a command: removes the instances' folders that are empty, and tells whether it can be
    /// resumed.
    pub fn finish(folders: Option<&Self>, result: Result<Exit, Error>) -> Result<Exit, Error> {
        let Some(folders) = folders else { return result };
        let mut has_layers = false;
        for folder in (0..folders.instances).map(|index| folders.of(index)) {
            let mut files = folder.read_dir().into_iter().flatten().flatten();
            has_layers |=
                files.any(|file| file.path().extension().is_some_and(|it| it == "statewave"));
            if folder != folders.root {
                _ = std::fs::remove_dir(folder);
            }
        }
        let is_full = matches!(&result, Err(Error::File(why)) if why.starts_with("cannot write"));
        let exit = result.unwrap_or_else(|error| console::failure(&error));
        if has_layers && (is_full || [Exit::LIMIT, Exit::INTERRUPTED].contains(&exit)) {
            let root = console::plain(&folders.root.display().to_string());
            console::tell(format!(
                "note: the finished layers are in {root}; run this again to resume"
            ));
        }
        Ok(exit)
    }

    fn of(&self, index: usize) -> PathBuf {
        match self.instances {
            1 => self.root.clone(),
            _ => self.root.join(format!("instance-{}", index + 1)),
        }
    }
}
