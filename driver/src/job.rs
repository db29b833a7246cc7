//! What every command starts from: the instances of an input, and how to search them.

use std::fmt;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use statewave::text::{Reader, Source};
use statewave::{Error, Log, Search, Tables};

use crate::disk::Folders;
use crate::driver::Driver;
use crate::erased::{Instance, Instances};
use crate::host::Hosted;
use crate::identity::InputName;
use crate::lanes::{self, Take};

/// The instances of an input, with the [`Driver`] that read them. Its methods are the commands.
///
/// Limits apply to each instance. Where a record can tell of a limit it does, and the other
/// instances go on; an interruption is always an [`Error::Stopped`].
pub struct Job {
    pub(crate) driver: Driver,
    pub(crate) instances: Instances,
    /// What stored files know the input by, if any are used.
    pub(crate) input_name: InputName,
    pub(crate) search: Search,
    /// The first instance's log, which has the time of reading them all.
    first_log: Log,
    files: Vec<PathBuf>,
}

impl Driver {
    /// Reads an input. The host hears of whatever had to be forgiven.
    ///
    /// # Errors
    /// [`Error::Input`], which points into the input.
    pub fn read(&self, input: &Source) -> Result<Job, Error> {
        Job::new(self, input, false)
    }

    /// As [`read`](Self::read), but insists on the statement's exact format and bounds.
    ///
    /// # Errors
    /// The same.
    pub fn read_strictly(&self, input: &Source) -> Result<Job, Error> {
        Job::new(self, input, true)
    }
}

impl Job {
    fn new(driver: &Driver, source: &Source, strict: bool) -> Result<Self, Error> {
        let read = |input: &mut Reader<'_>| {
            Ok((Arc::clone(&driver.puzzle).instances(input)?, input.files().to_vec()))
        };
        let (search, first_log) = (driver.search(), Log::new());
        let reading = driver.within_memory(Search::new()).logged_to(&first_log).started();
        let room = Hosted(&reading, &*driver.host);
        let ((instances, files), notes) =
            reading.stage("reading", || source.read_within(strict, &room, read))?;
        notes.iter().for_each(|note| driver.host.note(note));
        let is_stored = driver.options.disk.is_some() || driver.table_file.is_some();
        let input_name =
            if is_stored { InputName::new(driver, source)? } else { InputName::default() };
        Ok(Self { driver: driver.clone(), instances, input_name, search, first_log, files })
    }

    /// How many instances the input has.
    pub fn instances(&self) -> usize {
        self.instances.len()
    }

    /// The other files that the input names.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The job of one instance alone, whose number counts from 1. It uses no saved table and no disk.
    ///
    /// # Errors
    /// If there is no such instance.
    pub fn only(mut self, number: usize) -> Result<Self, Error> {
        self.instance(number)?;
        self.instances = vec![self.instances.swap_remove(number - 1)];
        // Stored files know an instance by its place in the whole input.
        if self.driver.table_file.take().is_some() {
            self.driver.tables = Tables::new();
        }
        (self.driver.given.disk, self.driver.options.disk) = (None, None);
        Ok(self)
    }

    /// The instance with a number, from 1.
    pub(crate) fn instance(&self, number: usize) -> Result<&dyn Instance, Error> {
        let count = self.instances();
        self.instances.get(number.wrapping_sub(1)).map(|it| &**it).ok_or_else(|| {
            Error::input(format!(
                "there is no instance {number}: the input has {count}, counted from 1"
            ))
        })
    }

    /// The search for one instance, whose time runs from now.
    pub(crate) fn start(&self) -> Search {
        self.driver.start(self.search.clone())
    }

    pub(crate) fn log(&self, index: usize) -> Log {
        if index == 0 { self.first_log.clone() } else { Log::new() }
    }

    /// Tells the user of a weight that the solver will not use.
    pub(crate) fn note_idle_weight(&self) {
        let solver = self.driver.options.solver.unwrap_or_default();
        if self.driver.options.weight > Some(1.0) && !solver.takes_weight() {
            self.driver.host.note(&format!(
                "solver `{solver}` takes no weight; choose `a-star` or `ida-star` with --solver"
            ));
        }
    }

    /// Where a command keeps its layers, if on disk. A spec's wish gives way if the command
    /// `needs_memory`.
    pub(crate) fn folders(&self, needs_memory: bool) -> Option<Folders<'_>> {
        let Driver { given, options, .. } = &self.driver;
        let root = if needs_memory { &given.disk } else { &options.disk }.as_deref()?;
        Some(Folders { root, driver: &self.driver, instances: self.instances() })
    }

    /// Does `work` for each instance, with its index and its search, and hands the results to `take`
    /// in order until either fails. On disk they go one after another.
    ///
    /// The first instance has all the threads, since it builds the tables that the others share.
    /// The rest run side by side, and divide the threads among them.
    pub(crate) fn each<T: Send>(
        &self,
        folders: Option<Folders<'_>>,
        work: &(dyn Fn(usize, Search) -> Result<T, Error> + Sync),
        take: Take<'_, T>,
    ) -> Result<(), Error> {
        let (driver, count) = (&self.driver, self.instances());
        if let Some(folders) = folders {
            let on_disk = |index| folders.apply(self.start(), index, &self.input_name);
            let result = (0..count).try_for_each(|index| take(work(index, on_disk(index))?));
            folders.finish(result.as_ref().err());
            return result;
        }
        let threads = match driver.options.threads() {
            0 if count > 2 => std::thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        };
        let lanes = threads.min(count.saturating_sub(1));
        // The memory limit is the whole process's, so each instance must have it to itself.
        if lanes < 2 || driver.options.memory_limit.is_some() {
            return (0..count).try_for_each(|index| take(work(index, self.start())?));
        }
        let with = |threads| self.search.clone().threads(threads);
        take(work(0, driver.start(with(threads)))?)?;
        let shares = Vec::from_iter((0..lanes).map(|lane| with((threads + lane) / lanes)));
        let work = |index, lane: usize| work(index, driver.start(shares[lane].clone()));
        lanes::run(1..count, lanes, &driver.host.interruption(), &work, &mut |done| take(done?))
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Job").field(&self.driver).field(&self.instances()).finish()
    }
}
