//! Expressions once they are checked: names are resolved, and every node has a type.

use std::sync::Arc;

use crate::syntax::Pattern;
use crate::types::Type;
use crate::value::{Op, Value};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: Kind,
    pub ty: Type,
    pub at: usize,
    pub needs: Needs,
    /// The levels of recursion that evaluating it takes.
    pub depth: usize,
    /// Where its value is remembered, if it needs nothing and is worth remembering.
    pub memo: Option<usize>,
}

/// What a value depends on, besides the constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    /// A bit for each local name.
    pub locals: u64,
    pub state: bool,
    /// It reads the input, or searches for a template.
    pub input: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Literal(Value),
    /// A name of `input` or a constant of `[let]`.
    Constant(usize),
    /// A parameter or a binder, numbered from the outermost in its function.
    Local(usize),
    Variable(usize),
    Apply(Op, Vec<Expr>),
    /// A condition and its two branches, which is also what `and` and `or` become.
    If(Box<[Expr; 3]>),
    /// The body of a function, checked for the types of these arguments.
    Call(Arc<Expr>, Vec<Expr>),
    Reduce(Box<Reduce>),
    Read(Reading, Vec<Expr>),
    Distances(Box<Distances>),
    /// Only ever the whole of a constant.
    Recurrence(Box<Recurrence>),
    /// In a template, a table about every state.
    Survey(Survey, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Survey {
    /// The states that cost at most so much to reach, and their costs.
    Within,
    /// For each value of a key, which reads a state and no local name, the least cost of having it.
    Costs,
    /// Likewise, the start from which it costs least.
    Origins,
}

/// `distances(starts, step for node in nodes, binders)`.
#[derive(Clone, Debug)]
pub(crate) struct Distances {
    pub starts: Expr,
    pub nodes: Binder,
    /// The local name that `nodes` binds.
    pub node: usize,
    pub binders: Vec<Binder>,
    pub step: Expr,
    /// The places of `to` and `cost`, if a step is a record with those and not just a node.
    pub fields: Option<(usize, usize)>,
    /// The decimal places to which costs count, which are none if they are integers.
    pub places: u32,
}

/// A table whose entries are computed in the order of `keys`.
#[derive(Clone, Debug)]
pub(crate) struct Recurrence {
    pub keys: Expr,
    /// A function of the table so far, and of a key.
    pub entry: Expr,
}

/// A comprehension, and what is made of its items.
#[derive(Clone, Debug)]
pub(crate) struct Reduce {
    pub reduction: Reduction,
    pub binders: Vec<Binder>,
    pub item: Expr,
    /// What `first` gives if there are no items.
    pub otherwise: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reduction {
    List,
    Sum,
    Min,
    Max,
    All,
    Any,
    First,
}

/// Binds the next local name to `source` or, if it iterates, to each of its members.
#[derive(Clone, Debug)]
pub(crate) struct Binder {
    pub name: String,
    pub iterates: bool,
    pub source: Expr,
    pub filter: Option<Expr>,
}

/// What `input` can take from the input.
#[derive(Clone, Debug)]
pub(crate) enum Reading {
    Int,
    Ints,
    Decimal,
    Decimals,
    Letter,
    Word,
    Words,
    Grid,
    Matrix,
    /// Refuses the input with a message, unless a condition holds.
    Require,
    /// Evaluates its argument, which reads, within a part of the input.
    Part(Part),
    /// Matches all that is left of such a part.
    Pattern(Arc<Pattern>),
}

/// A line, or a block of them up to a blank one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub is_block: bool,
    /// Whether it is read again and again, while there is text.
    pub repeats: bool,
}

impl Kind {
    /// The expressions directly inside it, but for the body of a function.
    pub fn parts(&self) -> Vec<&Expr> {
        match self {
            Self::Literal(_) | Self::Constant(_) | Self::Local(_) | Self::Variable(_) => Vec::new(),
            Self::Apply(_, parts) | Self::Call(_, parts) | Self::Read(_, parts) => {
                parts.iter().collect()
            }
            Self::If(parts) => parts.iter().collect(),
            Self::Reduce(reduce) => {
                let bound = reduce.binders.iter().flat_map(Binder::parts);
                bound.chain([&reduce.item]).chain(&reduce.otherwise).collect()
            }
            Self::Distances(graph) => {
                let bound =
                    [&graph.nodes].into_iter().chain(&graph.binders).flat_map(Binder::parts);
                bound.chain([&graph.step, &graph.starts]).collect()
            }
            Self::Recurrence(table) => vec![&table.keys, &table.entry],
            Self::Survey(_, argument) => vec![argument],
        }
    }
}

impl Binder {
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        [&self.source].into_iter().chain(&self.filter)
    }

    /// Whether it has a filter that ignores its own name, which is the local of this number. In a
    /// loop of `do`, one round that is refused then means that all the later ones are.
    pub fn stays_refused(&self, local: usize) -> bool {
        self.filter.as_ref().is_some_and(|filter| !filter.uses_local(local))
    }
}

impl Expr {
    /// What tells it from every other expression, while its spec lasts.
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// Whether a test holds anywhere in it, or in the functions that it calls.
    pub fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        let (mut open, mut called) = (vec![self], foldhash::HashSet::default());
        while let Some(expr) = open.pop() {
            match &expr.kind {
                _ if test(expr) => return true,
                Kind::Call(body, _) if called.insert(body.address()) => open.push(body),
                _ => {}
            }
            open.extend(expr.kind.parts());
        }
        false
    }

    /// Its two sides, if it is an `and`.
    pub fn as_and(&self) -> Option<[&Self; 2]> {
        let Kind::If(parts) = &self.kind else { return None };
        matches!(parts[2].kind, Kind::Literal(Value::Bool(false))).then(|| [&parts[0], &parts[1]])
    }

    /// Its two sides, if it is an `or`.
    pub fn as_or(&self) -> Option<[&Self; 2]> {
        let Kind::If(parts) = &self.kind else { return None };
        matches!(parts[1].kind, Kind::Literal(Value::Bool(true))).then(|| [&parts[0], &parts[2]])
    }

    /// Whether it has the same value in every state, given whether each local does.
    pub fn is_known(&self, locals: impl Iterator<Item = bool>) -> bool {
        !self.needs.state
            && locals.enumerate().all(|(at, is_known)| is_known || !self.uses_local(at))
    }

    pub fn uses_local(&self, local: usize) -> bool {
        self.needs.locals.unbounded_shr(local as u32) & 1 == 1
    }
}
