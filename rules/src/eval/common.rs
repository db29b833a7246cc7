//! What the cases of one input have in common, and so prepare only once.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::index::Indexes;
use crate::spec::{Action, Spec};
use crate::tree::{Binder, Expr, Kind};
use crate::value::Value;

/// Whichever case needs a thing first makes it. The default is that of a case that stands alone.
#[derive(Default)]
pub(crate) struct Common {
    pub cases: u64,
    /// For each name of the input and each constant of `[let]`, whether it may differ between cases.
    varying: Vec<bool>,
    /// The values of those that do not.
    constants: Vec<OnceLock<Value>>,
    pub indexes: Indexes,
    /// Whether all cases have the same variables and moves.
    pub have_same_moves: bool,
    /// Whether they differ only in their starts, and so have the same tables.
    pub have_one_goal: bool,
}

impl Common {
    /// From the values that were read for each case.
    pub fn new(spec: &Spec, cases: &[Vec<Value>]) -> Arc<Self> {
        let [first, _, ..] = cases else { return Arc::default() };
        // What the top `input` read is the same in all, and may be far too large to compare.
        let differs =
            |at: usize| at >= spec.input.len() && cases.iter().any(|case| case[at] != first[at]);
        let varying = (0..first.len()).map(differs).collect();
        let mut this = Self { cases: cases.len() as u64, varying, ..Self::default() };
        for constant in &spec.constants {
            this.varying.push(this.varies([&constant.value]));
        }
        this.constants.resize_with(this.varying.len(), OnceLock::new);
        let variables = spec.variables.iter().flat_map(|variable| {
            let index = variable.index.iter().flat_map(Binder::parts);
            index.chain([&variable.domain]).chain(&variable.at_most)
        });
        let moves = spec.actions.iter().flat_map(Action::exprs).chain(&spec.ending.always);
        this.have_same_moves = !this.varies(moves.chain(variables));
        this.have_one_goal = this.have_same_moves && !this.varies(&spec.ending.reached);
        Arc::new(this)
    }

    /// Whether some expressions may mean something else in another case.
    pub fn varies<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
        let differs = |part: &Expr| matches!(part.kind, Kind::Constant(at) if self.varying[at]);
        self.cases == 0 || exprs.into_iter().any(|expr| expr.contains(&differs))
    }

    /// Where a constant is kept, if it is the same in all cases.
    pub fn constant(&self, place: usize) -> Option<&OnceLock<Value>> {
        self.constants.get(place).filter(|_| !self.varying[place])
    }
}

impl fmt::Debug for Common {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Common").field("cases", &self.cases).finish_non_exhaustive()
    }
}
