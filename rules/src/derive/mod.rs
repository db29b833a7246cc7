//! Showing the rules to `statewave-derive`.

#![allow(clippy::mutable_key_type, reason = "a value's caches play no part in its order")]

pub(crate) mod claims;
mod numbering;
pub(crate) mod survey;
mod symbolic;
#[cfg(test)]
mod tests;

use statewave::{Audit, Error, Exploration, Problem, Report, Run, Search, Solver, Strategy, Table};
use statewave_derive::summary::{Cells, Rule, Summaries};
use statewave_derive::{Derived, Effort, Grounded, Work};
use statewave_task::{Move, State, Task};

use self::numbering::Numbering;
use crate::compile::ground;
use crate::model::Model;
use crate::world::World;

/// About the units of work in a move that takes a search of its own.
const FLOODING_EFFORT: u64 = 100;

fn summarise(world: &World, work: &mut Work<'_>) -> Derived<(Cells, Summaries)> {
    let numbering = Numbering::new(world, work)?;
    let summaries = symbolic::summarise(world, &numbering, work)?;
    Ok((numbering.cells, summaries))
}

impl Grounded for Model {
    fn summarise(&self, work: &mut Work<'_>) -> Derived<(Cells, Summaries)> {
        summarise(&self.world, work)
    }

    fn task(&self, work: &mut Work<'_>) -> Derived<Task> {
        ground(&self.world, &self.starts, work)
    }

    fn renamings(&self) -> &[Rule] {
        self.symmetry.as_ref().map_or(&[], |group| &group.generators)
    }

    fn effort(&self) -> Effort {
        let generated = if survey::floods(&self.world.spec) { FLOODING_EFFORT } else { 2 };
        Effort { expanded: self.program.moves.effort(), generated, stored: 0 }
    }

    fn sharers(&self) -> u64 {
        self.world.sharers
    }
}

impl Strategy<State, Move> for Model {
    fn start<'a>(
        &'a self,
        search: Search,
        solver: Solver,
        watch: Option<&'a dyn Fn(&State)>,
    ) -> Run<'a, Report<State, Move>> {
        statewave_derive::Model::new(self).start(search, solver, watch)
    }

    fn start_table(&self, search: Search) -> Run<'_, Table<State>> {
        statewave_derive::Model::new(self).start_table(search)
    }

    fn start_exploring(&self, search: Search) -> Run<'_, Exploration<State>> {
        statewave_derive::Model::new(self).start_exploring(search)
    }

    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error> {
        statewave_derive::Model::new(self).audit(search, states)
    }
}

impl statewave::Derivation<State, Move> for Model {
    fn solve(
        &self,
        search: &Search,
        solver: Solver,
        watch: Option<&dyn Fn(&State)>,
    ) -> Result<Report<State, Move>, Error> {
        search.wait(self.start(search.clone(), solver, watch))
    }

    fn table(&self, search: &Search) -> Result<Table<State>, Error> {
        search.wait(self.start_table(search.clone()))
    }

    fn explore(&self, search: &Search) -> Result<Exploration<State>, Error> {
        search.wait(self.start_exploring(search.clone()))
    }

    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error> {
        Strategy::audit(self, search, states)
    }
}

impl Model {
    /// Builds the pattern databases for a file, if one is being filled and they are wanted.
    pub(crate) fn save_patterns(&self, search: &Search) -> Result<(), Error> {
        match search.fills_a_file() && self.as_derivation().is_some() {
            true => statewave_derive::Model::new(self).save_patterns(search),
            false => Ok(()),
        }
    }
}
