//! The audit of a game's [images](Game::images). They need only be worth the same as their position,
//! so the one test is to solve both.

use super::Law;
use super::erased::AnyState;
use super::laws::{Auditor, Broken};
use crate::limits::Meter;
use crate::{Game, Problem, Search, Solver, Store};

/// So many positions are tried, each with its first few images.
const POSITIONS: usize = 64;
const IMAGES: usize = 4;
/// A position that takes more states to solve is passed over.
const STATES: u64 = 1 << 11;

impl Auditor<'_> {
    pub(super) fn check_images(
        &mut self,
        search: &Search,
        meter: &mut Meter<'_>,
    ) -> Result<(), Broken> {
        let problem = self.problem;
        let Some(game) = problem.as_game().filter(|_| search.uses_images()) else { return Ok(()) };
        let search = search.auxiliary().solver(Solver::AlphaBeta).store(Store::Hashed);
        let search = search.symmetry(false).keep_path(false).state_limit(STATES);
        let worth = |state: &AnyState| {
            let report = search.solve(&problem.clone().starting_from(state.clone())).ok()?;
            let solution = report.into_solution().ok()??;
            let outcome = || solution.outcome().map(|outcome| outcome.to_string());
            solution.score().map(|score| format!("score of {score}")).or_else(outcome)
        };
        let step = self.sample.len().div_ceil(POSITIONS).max(1);
        for state in self.sample.states.iter().rev().step_by(step) {
            let images = game.images(state);
            let Some(own) = images.first().and_then(|_| worth(state)) else { continue };
            if !self.audit.laws.contains(&Law::Images) {
                self.audit.laws.push(Law::Images);
            }
            for image in images.iter().take(IMAGES) {
                meter.look()?;
                let Some(other) = worth(image) else { continue };
                self.ensure(own == other, Law::Images, state, &|| {
                    format!("it is a {own}, but its image {} is a {other}", problem.describe(image))
                })?;
            }
        }
        Ok(meter.look()?)
    }
}
