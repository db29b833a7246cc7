//! A spec's puzzle, with the options and the host for its searches.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use statewave::text::{Reader, Source};
use statewave::{Error, Search, Tables};

use crate::erased::AnyPuzzle;
use crate::host::{Host, Hosted, Plain};
use crate::options::Options;
use crate::spec::{Settings, Spec};

/// A spec's puzzle, ready to [`read`](Self::read) inputs. It is cheap to clone, so that each call
/// can have options and a host of its own. Clones share the tables that preparation builds.
#[derive(Clone)]
#[must_use]
pub struct Driver {
    pub(crate) spec: Arc<Spec>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) puzzle: Arc<dyn AnyPuzzle>,
    /// The caller's options, and those with the spec's under them.
    pub(crate) given: Options,
    pub(crate) options: Options,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) tables: Tables,
    pub(crate) table_file: Option<PathBuf>,
    /// Whether that file was saved from a spec whose text differs from this one's.
    pub(crate) has_other_name: bool,
}

impl Driver {
    /// Checks a spec's rules, or configures the puzzle that it names. `settings` override its
    /// params and its constants.
    ///
    /// # Errors
    /// [`Error::Input`], which points into the spec or names the setting.
    pub fn new(spec: Spec, settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            puzzle: spec.puzzle(None, &settings)?,
            given: Options::default(),
            options: spec.options().clone(),
            host: Arc::new(Plain),
            tables: Tables::new(),
            table_file: None,
            has_other_name: false,
            spec: Arc::new(spec),
            settings: Arc::new(settings),
        })
    }

    /// Overrides the spec's `[search]`, in place of any earlier options.
    pub fn options(self, given: Options) -> Self {
        Self { options: given.over(self.spec.options()), given, ..self }
    }

    /// Runs in `host`, in place of [`Plain`].
    pub fn host(self, host: Arc<dyn Host>) -> Self {
        Self { host, ..self }
    }

    /// Makes [`Job::run`](crate::Job::run) answer from a file of saved tables.
    ///
    /// # Errors
    /// [`Error::File`] if it is no such file, or one of other rules.
    pub fn answering_from(mut self, file: &Path) -> Result<Self, Error> {
        let tables = match Tables::open(file, &self.spec.rules_name()) {
            Ok(tables) => tables,
            Err(refusal) => {
                let (saved_for, _) = Tables::describe(file)?;
                if !self.spec.may_have_been(&saved_for) {
                    return Err(refusal);
                }
                if let Some(edition) = self.spec.edition_for(&saved_for) {
                    self.puzzle = edition.puzzle(None, &self.settings)?;
                    self.spec = Arc::new(edition);
                }
                self.has_other_name = saved_for != self.spec.former_name();
                Tables::open(file, &saved_for)?
            }
        };
        Ok(Self { tables, table_file: Some(file.to_owned()), ..self })
    }

    /// Its spec.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The decimal places of its costs and scores. The engine's own types, such as
    /// [`Progress`](statewave::Progress) and [`Stopped`](statewave::Stopped), count in units of the last.
    pub fn places(&self) -> u32 {
        self.puzzle.places()
    }

    /// Has the host read an input, within the memory limit.
    ///
    /// # Errors
    /// As [`Host::open`].
    pub fn open(&self, path: &Path) -> Result<Source, Error> {
        self.host.open(path, &self.within_memory(Search::new()))
    }

    pub(crate) fn within_memory(&self, search: Search) -> Search {
        let limit = self.host.memory_limit(self.options.memory_limit);
        limit.into_iter().fold(search, Search::memory_limit)
    }

    /// What searches start from: see [`start`](Self::start).
    pub(crate) fn search(&self) -> Search {
        let host = Arc::clone(&self.host);
        let unit = 10u64.saturating_pow(self.puzzle.places());
        let cost_limit = self.options.cost_limit.map(|limit| limit.saturating_mul(unit));
        let search = cost_limit.into_iter().fold(self.options.search(), Search::cost_limit);
        search.on_progress(move |progress| host.progress(progress))
    }

    /// The search for one instance, whose time runs from now.
    pub(crate) fn start(&self, search: Search) -> Search {
        let search = self.within_memory(search).cancelled_by(&self.host.interruption());
        search.tables(&self.tables).started()
    }

    /// The [fingerprint](Reader::fingerprint) of what the puzzle reads from an input.
    pub(crate) fn fingerprint(&self, source: &Source) -> Result<String, Error> {
        let read = |input: &mut Reader<'_>| {
            Arc::clone(&self.puzzle).instances(input).map(|_| input.fingerprint())
        };
        Ok(source.read_within(false, &Hosted(&Search::new(), &*self.host), read)?.0)
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Driver").field(&self.spec.source().name()).field(&self.options).finish()
    }
}
