//! A problem over finite cells: rules that test single cells, and write constants or functions of
//! one cell. Whatever does not fit that form is left out of a guard, which only adds moves.

mod cells;
mod rule;

pub use cells::{Cell, Cells, Mask, Region, complement, mask, only};
pub use rule::{Effect, Rule};

/// A region in which some conditions may hold, and whether they surely do.
pub type Case = (Region, bool);

/// What the moves and the goal of a problem come to.
#[derive(Default)]
pub struct Summaries {
    /// Every move is one that some rule allows.
    pub rules: Vec<Rule>,
    /// Every goal lies in one of these.
    pub goals: Vec<Case>,
    /// Every state that meets an error lies in one of these.
    pub hazards: Vec<Hazard>,
    /// The line of the first thing that made a rule inexact.
    pub doubt: Option<usize>,
}

/// States in which evaluating the rules may be an error.
#[derive(Clone, Debug)]
pub struct Hazard {
    /// The states.
    pub region: Region,
    /// The line of the expression.
    pub line: usize,
    /// Whether it could not be analysed at all, so that moves from here may have no rule.
    pub is_opaque: bool,
}
