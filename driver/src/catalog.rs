//! The puzzles and specs that have names.

use std::path::Path;
use std::sync::Arc;

use include_dir::Dir;
use serde::Serialize;
use statewave::puzzle::{Configure, Registry};
use statewave::text::{Source, unknown_name};
use statewave::{Error, Search, Solver, Store};

use crate::host::Host;
use crate::spec::{Adapter, Registered, SHIPPED, Settings, Spec};

/// The shipped puzzles and specs, and any that a program adds. Puzzles come in through
/// [`Registry::add`].
#[derive(Clone, Debug)]
pub struct Catalog {
    puzzles: Vec<Registered>,
    specs: Vec<(String, String)>,
}

/// Everything that can be asked for by name: the record of `list`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Contents {
    pub specs: Vec<Entry>,
    pub puzzles: Vec<Entry>,
    pub solvers: Vec<&'static str>,
    pub stores: Vec<&'static str>,
    pub adapters: Vec<&'static str>,
}

/// A spec or a puzzle among the [`Contents`].
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// What to ask for.
    pub name: String,
    /// What it is, in a line that may be empty.
    pub about: String,
}

impl Default for Catalog {
    fn default() -> Self {
        Self::new()
    }
}

impl Catalog {
    /// What ships.
    pub fn new() -> Self {
        let mut catalog = Self { puzzles: Vec::new(), specs: Vec::new() };
        catalog.add_folder(&SHIPPED);
        catalog.specs.sort_by_cached_key(|(name, _)| (name.contains('/'), name.clone()));
        statewave_puzzles::register(&mut catalog);
        // These read rows and whole lines, or give their problems an identity with the shape in it.
        catalog.puzzles.iter_mut().for_each(|puzzle| puzzle.needs_layout = false);
        catalog
    }

    fn add_folder(&mut self, folder: &Dir<'_>) {
        self.specs.extend(folder.files().filter_map(|file| {
            let name = file.path().to_str()?.strip_suffix(".toml")?;
            Some((name.to_owned(), file.contents_utf8()?.to_owned()))
        }));
        folder.dirs().for_each(|folder| self.add_folder(folder));
    }

    /// Adds a spec, in place of any other of that name.
    pub fn add_spec(&mut self, name: &str, toml: &str) {
        self.specs.retain(|(other, _)| other != name);
        self.specs.push((name.to_owned(), toml.to_owned()));
    }

    /// Parses a spec, which may name any of these puzzles.
    ///
    /// # Errors
    /// [`Error::Input`], which points into the spec.
    pub fn parse(&self, source: Source) -> Result<Spec, Error> {
        Spec::parse(source, &self.puzzles)
    }

    /// What is wrong with a spec and its settings, in order, for an editor: every mistake in its TOML
    /// or, if there is none, the first of [`Driver::new`](crate::Driver::new) and
    /// [all those in its rules](statewave_rules::Rules::mistakes).
    pub fn mistakes(&self, source: &Source, settings: &Settings) -> Vec<Error> {
        Spec::mistakes(source, settings, &self.puzzles)
    }

    /// The built-in spec of a name, or else the one at that path. A program called `raft` in the
    /// working directory must not hide the spec.
    ///
    /// # Errors
    /// If there is neither, and as [`parse`](Self::parse).
    pub fn find(&self, given: &Path, host: &dyn Host) -> Result<Spec, Error> {
        let name = given.to_string_lossy();
        let named = |wanted: &str| self.specs.iter().find(|(name, _)| name == wanted);
        let built_in = named(&name).map(|(_, text)| text.clone()).or_else(|| {
            let is_puzzle = self.puzzles.iter().any(|puzzle| puzzle.name == name);
            let bare = is_puzzle.then(|| format!("puzzle = {name:?}"));
            bare.or_else(|| named(&format!("rules/{name}")).map(|(_, text)| text.clone()))
        });
        self.parse(match built_in {
            Some(text) => Source::new(format!("{name}.toml"), text),
            None if given.extension().is_some() || host.has(given) => {
                host.open(given, &Search::new())?
            }
            None => {
                let names: Vec<_> = self.specs.iter().map(|(name, _)| name).collect();
                return Err(Error::input(unknown_name("spec", &name, &names)));
            }
        })
    }

    /// Lists it.
    pub fn contents(&self) -> Contents {
        let entry = |name: &str, about: &str| Entry { name: name.into(), about: about.into() };
        let specs = self.specs.iter().map(|(name, text)| {
            let spec = self.parse(Source::new(name, text)).ok();
            entry(name, spec.as_ref().and_then(Spec::title).unwrap_or_default())
        });
        Contents {
            specs: specs.collect(),
            puzzles: self.puzzles.iter().map(|puzzle| entry(&puzzle.name, puzzle.about)).collect(),
            solvers: Solver::ALL.iter().map(|solver| solver.name()).collect(),
            stores: Store::ALL.iter().map(|store| store.name()).collect(),
            adapters: Adapter::NAMES.into(),
        }
    }
}

impl Registry for Catalog {
    fn add<Z: Configure>(&mut self, name: &str) {
        self.puzzles.retain(|puzzle| puzzle.name != name);
        self.puzzles.push(Registered {
            name: name.to_owned(),
            about: Z::ABOUT,
            configure: |params| Ok(Arc::new(Z::configure(params)?)),
            needs_layout: true,
        });
    }
}
