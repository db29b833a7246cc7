//! What every searching command starts from: a spec, its puzzle, and the options for its searches.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;

use statewave::text::{Source, fingerprint};
use statewave::{Error, Search, Solver, Store, Tables};

use crate::args::SearchArgs;
use crate::erased::{AnyPuzzle, Instances};
use crate::spec::Spec;
use crate::{App, console};

pub(crate) struct Job {
    pub spec: Spec,
    pub puzzle: Box<dyn AnyPuzzle>,
    pub options: Options,
    settings: String,
}

/// A spec's `[search]` under the flags that override it.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub solver: Solver,
    pub store: Store,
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
        let mut search = Search::new()
            .solver(solver)
            .store(store)
            .threads(threads)
            .symmetry(!flags.no_symmetry && keys.symmetry.unwrap_or(true))
            .on_progress(console::show_progress);
        search = time_limit.into_iter().fold(search, Search::time_limit);
        search = memory.into_iter().fold(search, Search::memory_limit);
        search =
            flags.state_limit.or(keys.state_limit).into_iter().fold(search, Search::state_limit);
        search = flags.cost_limit.or(keys.cost_limit).into_iter().fold(search, Search::cost_limit);
        Self { solver, store, threads, time_limit, has_memory_limit: memory.is_some(), search }
    }

    /// The search for one instance, whose time runs from now.
    pub fn start(&self) -> Search {
        self.search.clone().cancelled_by(console::interruption()).started()
    }

    /// As [`start`](Self::start), sharing `tables` with the other instances.
    pub fn start_with(&self, tables: &Tables) -> Search {
        self.start().tables(tables)
    }

    /// Does `work` for each of `count` instances, on several threads if there are several, and hands
    /// the results to `take` in order until it fails.
    pub fn each<T: Send>(
        &self,
        count: usize,
        work: &(dyn Fn(usize) -> T + Sync),
        take: &mut dyn FnMut(T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let threads = match self.threads {
            // The memory limit is the whole process's, so each instance must have it to itself.
            _ if count < 2 || self.has_memory_limit => 1,
            0 => std::thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        };
        let start = || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads.min(count))
                .stack_size(8 << 20)
                .build()
        };
        let Some(Ok(pool)) = (threads > 1).then(start) else {
            return (0..count).try_for_each(|index| take(work(index)));
        };
        let (next, (sender, receiver)) = (&AtomicUsize::new(0), mpsc::channel());
        // One loop on each thread leaves no job to steal for a thread that is building a table.
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| {
                let mut claimed = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                    .take_while(|&i| i < count);
                _ = claimed.try_for_each(|index| sender.send((index, work(index))));
            });
            let (mut early, mut due) = (BTreeMap::new(), 0);
            for (index, result) in receiver.into_iter().take(count) {
                early.insert(index, result);
                while let Some(result) = early.remove(&due) {
                    take(result).inspect_err(|_| console::interruption().cancel())?;
                    due += 1;
                }
            }
            Ok(())
        })
    }
}

impl Job {
    pub fn load(app: &App, spec: &Path, flags: &SearchArgs) -> Result<Self, Error> {
        let spec = app.find_spec(spec)?;
        let puzzle = spec.puzzle(app, spec.params(None, &flags.set)?)?;
        Ok(Self {
            puzzle,
            options: Options::new(&spec, flags),
            settings: spec.settings(&flags.set),
            spec,
        })
    }

    /// The instances of an input. Notes on how it was read go to standard error.
    pub fn read(&self, source: &Source, strict: bool) -> Result<Instances<'_>, Error> {
        let (instances, notes) = self.puzzle.read(source, strict)?;
        notes.iter().for_each(|note| console::tell(format!("note: {note}")));
        Ok(instances)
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
