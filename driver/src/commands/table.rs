use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::json;
use statewave::text::Source;
use statewave::{Error, Solver, TableInfo, Tables};

use crate::identity::InputName;
use crate::job::Job;

/// The record of `table info`.
#[derive(Debug)]
#[non_exhaustive]
pub struct TableFile {
    /// The puzzle, or the fingerprint of the rules, that it was saved from.
    pub rules: String,
    /// Its size.
    pub bytes: u64,
    /// What it holds.
    pub tables: Vec<TableInfo>,
}

impl TableFile {
    /// Describes a file of saved tables.
    ///
    /// # Errors
    /// [`Error::File`].
    pub fn describe(path: &Path) -> Result<Self, Error> {
        let (rules, tables) = Tables::describe(path)?;
        Ok(Self { rules, bytes: path.metadata().map_or(0, |file| file.len()), tables })
    }
}

impl Serialize for TableFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let table = |it: &TableInfo| json!({ "identity": it.identity, "entries": it.entries });
        let tables = Vec::from_iter(self.tables.iter().map(table));
        json!({ "rules": self.rules, "bytes": self.bytes, "tables": tables }).serialize(serializer)
    }
}

impl Job {
    /// Builds the tables that the instances need, ready to be [saved](Tables::save). `input` is the
    /// one that was read.
    ///
    /// # Errors
    /// As [`run`](Self::run), and [`Error::Stopped`] at a limit.
    pub fn build_tables(mut self, input: &Source) -> Result<Tables, Error> {
        self.input_name = InputName::new(&self.driver, input)?;
        let tables = Tables::for_saving(&self.driver.spec.rules_name());
        // In order, since of two tables with one identity the later is kept.
        for (index, instance) in self.instances.iter().enumerate() {
            let search = self.start().tables(&tables).identity(&self.input_name.of(index));
            let prepared = instance.prepare(&search)?;
            // A puzzle that has pattern databases is too large for a table of its own, unless asked.
            if self.driver.options.solver == Some(Solver::Retrograde)
                || prepared.is_game()
                || !tables.serves_preparation()
            {
                prepared.build_table(&search)?;
            }
        }
        Ok(tables)
    }
}
