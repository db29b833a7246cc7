//! Showing the rules to `statewave-derive`.

pub(crate) mod claims;
#[cfg(test)]
mod tests;

use statewave::{Audit, Error, Exploration, Problem, Report, Run, Search, Solver, Strategy, Table};
use statewave_derive::{Derived, Effort, Grounded, Group, Renamings, Work};
use statewave_task::{Move, State, Task};

use crate::compile::{ground, ground_with_claims};
use crate::model::Model;
use crate::spec::Action;
use crate::tree::{Expr, Kind};
use crate::value::Op;

/// About the units of work in a move that takes a search of its own.
const FLOODING_EFFORT: u64 = 32;
/// About those that each further word of a state adds to a move, and that the interpreter takes for
/// each word of a state that it expands.
const WORD_EFFORT: u64 = 6;
const INTERPRETING_EFFORT: u64 = 4000;

/// The most work for finding the symmetries of a game: about a twentieth of a second.
const FOR_RENAMINGS: u64 = 1 << 23;

impl Grounded for Model {
    fn task(&self, work: &mut Work<'_>) -> Derived<Task> {
        ground(&self.world, &self.starts, work)
    }

    fn group(&self) -> Option<&Group> {
        self.symmetry.as_ref()
    }

    fn effort(&self) -> Effort {
        let floods = |expr: &Expr| {
            expr.memo.is_none()
                && matches!(expr.kind, Kind::Apply(Op::Reach, _) | Kind::Distances(_))
        };
        let mut exprs = self.world.spec.actions.iter().flat_map(Action::exprs);
        let generated = if exprs.any(|expr| expr.contains(&floods)) { FLOODING_EFFORT } else { 2 };
        let words = self.world.layout.words() as u64;
        let expanded = self.program.moves.effort().unwrap_or(INTERPRETING_EFFORT * words);
        Effort { expanded, generated: generated + WORD_EFFORT * (words - 1), stored: 0 }
    }

    fn sharers(&self) -> u64 {
        let common = &self.world.constants.common;
        if common.have_one_goal { common.cases } else { 1 }
    }
}

impl Strategy<State, Move> for Model {
    fn start<'a>(
        &'a self,
        search: Search,
        solver: Solver,
        watch: Option<&'a dyn Fn(&State)>,
    ) -> Run<'a, Report<State, Move>> {
        statewave_derive::Erased::new(self).start(search, solver, watch)
    }

    fn start_table(&self, search: Search) -> Run<'_, Table<State>> {
        statewave_derive::Erased::new(self).start_table(search)
    }

    fn start_exploring(&self, search: Search) -> Run<'_, Exploration<State>> {
        statewave_derive::Erased::new(self).start_exploring(search)
    }

    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error> {
        statewave_derive::Erased::new(self).audit(search, states)
    }
}

impl Model {
    /// The symmetries of a game, or none if they are hard to find.
    pub(crate) fn find_renamings(&self) -> Renamings {
        let (search, work) =
            (&self.world.search, &mut Work::new(&self.world.search, FOR_RENAMINGS));
        let found = search.stage("deriving", || {
            let (task, claims) = ground_with_claims(&self.world, &self.starts, work)?;
            Renamings::find(task, claims.observed.into_iter().map(|it| it.0).collect(), work)
        });
        let found = found.unwrap_or_default();
        found.notes.iter().for_each(|note| search.note(note));
        found
    }

    /// Builds the pattern databases for a file, if one is being filled and they are wanted.
    pub(crate) fn save_patterns(&self, search: &Search) -> Result<(), Error> {
        match search.fills_a_file() && self.as_strategy().is_some() {
            true => statewave_derive::Erased::new(self).save_patterns(search),
            false => Ok(()),
        }
    }
}
