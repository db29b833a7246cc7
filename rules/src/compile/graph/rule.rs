//! Ground rules: actions whose parameters are bound, as steps over nodes.

use super::{Carry, Node};

/// Steps that are taken in order, until a filter fails.
pub(crate) type Rule = Vec<Step>;

#[derive(Clone)]
pub(crate) enum Step {
    Filter(Node),
    /// Gives up on the state unless this holds.
    Require(Node),
    /// Tries some rules for each value of a variable, while a condition holds.
    Loop(Carry, Node, Vec<Rule>),
    /// Makes a move: its cost, and the words of the next state.
    Move(Node, Vec<Node>),
}
