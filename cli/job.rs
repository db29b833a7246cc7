//! What every searching command starts from: a spec, its puzzle, and the options for its searches.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use statewave::text::{Source, fingerprint};
use statewave::{Error, Search, Solver, Store, Tables};

use crate::args::SearchArgs;
use crate::disk::Folders;
use crate::erased::{AnyPuzzle, Instances, Reading};
use crate::lanes::{self, Take};
use crate::output::Output;
use crate::spec::Spec;
use crate::{App, console, signals};

pub(crate) struct Job {
    pub spec: Spec,
    pub puzzle: Box<dyn AnyPuzzle>,
    pub options: Options,
    settings: String,
    /// Every file that has been read, which no output may replace.
    inputs: Mutex<Vec<PathBuf>>,
}

/// A spec's `[search]` under the flags that override it.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub solver: Solver,
    pub store: Store,
    pub weight: f64,
    pub threads: usize,
    pub time_limit: Option<Duration>,
    has_memory_limit: bool,
    search: Search,
}

impl Options {
    pub fn new(spec: &Spec, flags: &SearchArgs) -> Self {
        let keys = &spec.layout.search;
        let (solver, store) =
            (flags.solver.unwrap_or(keys.solver), flags.store.unwrap_or(keys.store));
        let threads = usize::from(flags.threads.or(keys.threads).unwrap_or(0).min(1024));
        let (time_limit, memory) =
            (flags.time_limit.or(keys.time_limit), flags.memory_limit.or(keys.memory_limit));
        let weight = flags.weight.or(keys.weight).unwrap_or(1.0);
        let mut search = Search::new()
            .weight(weight)
            .solver(solver)
            .store(store)
            .threads(threads)
            .symmetry(!flags.no_symmetry && keys.symmetry.unwrap_or(true))
            .derive(!flags.no_derive && keys.derive.unwrap_or(true))
            .on_progress(console::show_progress);
        search = time_limit.into_iter().fold(search, Search::time_limit);
        search = memory.into_iter().fold(search, Search::memory_limit);
        search =
            flags.state_limit.or(keys.state_limit).into_iter().fold(search, Search::state_limit);
        search = flags.cost_limit.or(keys.cost_limit).into_iter().fold(search, Search::cost_limit);
        Self {
            solver,
            store,
            weight,
            threads,
            time_limit,
            has_memory_limit: memory.is_some(),
            search,
        }
    }

    /// The same, but never settling for less than the optimum.
    pub fn exact(&self) -> Self {
        let solver = if self.solver == Solver::Beam { Solver::Auto } else { self.solver };
        let search = self.search.clone().solver(solver).weight(1.0);
        Self { solver, weight: 1.0, search, ..self.clone() }
    }

    /// Tells the user of a weight that the solver will not use.
    pub fn note_idle_weight(&self) {
        if self.weight > 1.0 && !self.solver.takes_weight() {
            console::tell(format!(
                "note: solver `{}` takes no weight; choose `a-star` or `ida-star` with --solver",
                self.solver
            ));
        }
    }

    /// The search for one instance, whose time runs from now.
    pub fn start(&self) -> Search {
        self.search.clone().cancelled_by(signals::interruption()).started()
    }

    /// As [`start`](Self::start), sharing `tables` with the other instances.
    pub fn start_with(&self, tables: &Tables) -> Search {
        self.start().tables(tables)
    }

    /// As [`each`](Self::each), but on disk if there are `folders`, and then one after another.
    pub fn each_in<T: Send>(
        &self,
        folders: Option<&Folders>,
        count: usize,
        work: &(dyn Fn(usize, &Self) -> T + Sync),
        take: Take<'_, T>,
    ) -> Result<(), Error> {
        let Some(folders) = folders else { return self.each(count, work, take) };
        let on_disk =
            |index| Self { search: folders.apply(self.search.clone(), index), ..self.clone() };
        (0..count).try_for_each(|index| take(work(index, &on_disk(index))))
    }

    /// Does `work` for each of `count` instances, under the options that it is given, and hands the
    /// results to `take` in order until it fails.
    ///
    /// The first instance has all the threads, since it builds the tables that the others share.
    /// The rest run side by side, and divide the threads among them.
    pub fn each<T: Send>(
        &self,
        count: usize,
        work: &(dyn Fn(usize, &Self) -> T + Sync),
        take: Take<'_, T>,
    ) -> Result<(), Error> {
        let threads = match self.threads {
            0 if count > 2 => std::thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        };
        let lanes = threads.min(count.saturating_sub(1));
        // The memory limit is the whole process's, so each instance must have it to itself.
        if lanes < 2 || self.has_memory_limit {
            return (0..count).try_for_each(|index| take(work(index, self)));
        }
        let with = |threads| Self { search: self.search.clone().threads(threads), ..self.clone() };
        take(work(0, &with(threads)))?;
        let shares = Vec::from_iter((0..lanes).map(|lane| with((threads + lane) / lanes)));
        lanes::run(1..count, lanes, &|index, lane| work(index, &shares[lane]), take)
    }
}

impl Job {
    pub fn load(app: &App, spec: &Path, flags: &SearchArgs) -> Result<Self, Error> {
        Self::of(app, app.find_spec(spec)?, flags)
    }

    pub fn of(app: &App, spec: Spec, flags: &SearchArgs) -> Result<Self, Error> {
        let puzzle = spec.puzzle(app, spec.params(None, &flags.set)?)?;
        Ok(Self {
            puzzle,
            options: Options::new(&spec, flags),
            settings: spec.settings(&flags.set),
            inputs: Mutex::new(Vec::from_iter(spec.source.path().map(Path::to_owned))),
            spec,
        })
    }

    /// The instances of an input. Notes on how it was read go to standard error.
    pub fn read(&self, source: &Source, strict: bool) -> Result<Instances<'_>, Error> {
        let Reading { instances, notes, .. } = self.read_quietly(source, strict)?;
        console::tell_notes(&notes);
        Ok(instances)
    }

    pub fn read_quietly(&self, source: &Source, strict: bool) -> Result<Reading<'_>, Error> {
        let mut reading = self.puzzle.read(source, strict)?;
        reading.notes.splice(..0, self.spec.source.note());
        self.protect(source.path().unwrap_or(Path::new("-")));
        reading.files.iter().for_each(|file| self.protect(file));
        Ok(reading)
    }

    /// Notes that a file is read.
    pub fn protect(&self, input: &Path) {
        self.inputs.lock().unwrap_or_else(PoisonError::into_inner).push(input.to_owned());
    }

    /// A file to write. Ask for it after reading, and before searching.
    pub fn output(&self, path: &Path) -> Result<Output, Error> {
        Output::new(path, &self.inputs.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// A fingerprint of the settings and of what the puzzle reads from an input.
    pub fn input_name(&self, source: &Source) -> Result<String, Error> {
        Ok(fingerprint((self.puzzle.fingerprint(source)? + &self.settings).as_bytes()))
    }
}

/// The name of the table of an instance whose problem has no identity of its own.
pub(crate) fn table_name(input_name: &str, index: usize) -> String {
    format!("instance {} of input {input_name}", index + 1)
}

/// A file, or standard input for `-` or none.
pub(crate) fn open(input: Option<&Path>) -> Result<Source, Error> {
    match input.filter(|path| *path != Path::new("-")) {
        Some(path) => Source::open(path),
        None => Source::load("<stdin>", std::io::stdin().lock()),
    }
}
