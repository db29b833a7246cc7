use std::fmt;

use super::erased::AnyProblem;
use super::laws::{Auditor, Broken};
use crate::{Error, Problem, Search, Solver};

/// A promise that a [`Problem`] makes, and that the solvers rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// Starts, goals and successors are the same each time.
    Determinism,
    /// Every move costs what [`Problem::costs`] allows.
    Costs,
    /// Where [`Problem::is_undoable`], every move can be undone at the same cost.
    Undo,
    /// Ranks are below the bound, round-trip and do not collide.
    Ranks,
    /// Packing round-trips and does not collide.
    Packing,
    /// Predecessors mirror successors, and the goals listed are the goals.
    Predecessors,
    /// The heuristic never overestimates, and its updates agree with it.
    Heuristic,
    /// The symmetry preserves moves, costs, goals and outcomes.
    Symmetry,
    /// In a scored problem, the heuristic is never below what can be gained.
    Ceiling,
    /// A state can keep up with any that it [dominates](crate::Dominance).
    Dominance,
    /// Where a pair of moves is [pruned](Search::derive), others lead to the same state for no more.
    Pruning,
    /// The moves from each cell of a [`Lattice`](crate::Lattice) are its steps.
    Lattice,
    /// The [moves on ranks](crate::RankMoves) are those on states.
    RankMoves,
    /// A position of a game is worth the same as its [images](crate::Game::images).
    Images,
}

impl fmt::Display for Law {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Determinism => "successors are deterministic",
            Self::Costs => "move costs are within their stated range",
            Self::Undo => "every move can be undone",
            Self::Ranks => "ranks round-trip and do not collide",
            Self::Packing => "packing round-trips and does not collide",
            Self::Predecessors => "predecessors mirror successors",
            Self::Heuristic => "the heuristic never overestimates",
            Self::Symmetry => "symmetry preserves moves and goals",
            Self::Ceiling => "the heuristic is never below what can be gained",
            Self::Dominance => "more of a resource is never worse",
            Self::Lattice => "moves are the steps of the lattice",
            Self::RankMoves => "moves on ranks are the moves on states",
            Self::Images => "a position's images are worth the same",
            Self::Pruning => "pruned moves lose no shortest path",
        })
    }
}

/// A state at which a law is broken.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The law.
    pub law: Law,
    /// The state, [described](Problem::describe).
    pub state: String,
    /// What is wrong there.
    pub detail: String,
}

impl Violation {
    /// One that the audit of a [`Strategy`](crate::Strategy) has found.
    pub fn new(law: Law, state: String, detail: String) -> Self {
        Self { law, state, detail }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "broken law: {}\nstate: {}\n{}", self.law, self.state, self.detail)
    }
}

/// The result of [`Search::audit`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use = "an audit that found a violation is still `Ok`"]
pub struct Audit {
    /// The first violation found, or `None` for a pass.
    pub violation: Option<Violation>,
    /// The laws that apply to the problem.
    pub laws: Vec<Law>,
    /// The states examined.
    pub states: u64,
    /// The moves examined.
    pub moves: u64,
    /// The states whose estimate was held against a known path to a goal.
    pub estimates: u64,
    /// The pairs of states examined of which one dominates the other.
    pub pairs: u64,
    /// Whether every reachable state was examined.
    pub is_complete: bool,
}

impl Search {
    /// Tests a model against the [`Law`]s on about `states` states: those nearest to the starts,
    /// those on long walks and on a solution, and those nearest to the goals.
    ///
    /// ```
    /// # use statewave::{Moves, Problem, Search};
    /// # struct Mine;
    /// # impl Problem for Mine {
    /// #     type State = u8;
    /// #     type Move = ();
    /// #     fn starts(&self) -> impl IntoIterator<Item = u8> { [0] }
    /// #     fn is_goal(&self, state: &u8) -> bool { *state == 9 }
    /// #     fn successors(&self, state: &u8, out: &mut impl Moves<u8, ()>) { out.push((), 1, state.wrapping_add(1)) }
    /// # }
    /// assert_eq!(Search::new().audit(&Mine, 10_000)?.violation, None);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the problem itself fails, and [`Error::Stopped`] at a limit.
    pub fn audit<P: Problem>(&self, problem: &P, states: usize) -> Result<Audit, Error> {
        match self.strategy(problem) {
            Some((strategy, search)) => strategy.audit(&search, states),
            None => self.audit_any(&AnyProblem::new(problem), states),
        }
    }

    fn audit_any(&self, problem: &AnyProblem<'_>, states: usize) -> Result<Audit, Error> {
        let (audit, _) = self.metered(problem, Solver::Auto, |meter| {
            let mut auditor = Auditor::new(problem, states);
            match auditor.run(self, meter) {
                Ok(()) => Ok(auditor.audit),
                Err(Broken::Law(violation)) => {
                    Ok(Audit { violation: Some(violation), ..auditor.audit })
                }
                Err(Broken::Error(error)) => Err(error),
            }
        })?;
        Ok(audit)
    }
}
