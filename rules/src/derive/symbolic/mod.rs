//! Evaluating the spec for a whole region of states at once, to summarise its rules.
//!
//! One pass is always sound: what it cannot follow becomes "one of these values" or "may hold".
//! Such a doubt carries hints, which name the cells that would settle it, and `ground` splits the
//! region by them and passes again. So `board[pos]` becomes a rule for each `pos`, and
//! `on[e] != on[d]` a rule for each `on[d]`, while a flood fill stays in doubt and only adds moves.

mod condition;
mod evaluate;
mod ground;
mod operations;
mod sets;
mod variables;

pub(super) use ground::{exactly, reads_alike, summarise, total};

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use statewave_derive::summary::{Cells, Hazard, Mask, Region};
use statewave_derive::{Halt, Work};

use self::condition::Condition;
use super::numbering::Numbering;
use crate::meter::Meter;
use crate::value::Value;
use crate::world::World;

/// The units of work in one step of evaluation.
const STEP: usize = 4;
/// The most hints that one doubt carries.
const MOST_HINTS: usize = 4;

/// What is known of a value in all the states of a region.
#[derive(Clone, Debug)]
enum Symbol {
    Known(Value),
    /// The entry of a table for what a cell holds. Entries outside the region mean nothing.
    Of(usize, Arc<[Value]>),
    /// One of several values.
    Among(Rc<[Value]>, Hints),
    Truth(Condition),
    /// A list, an array or a record, and a value of that shape that holds each part's place.
    Parts(Value, Rc<[Symbol]>),
    /// A list whose items are there in some states only.
    Items(Rc<[Item]>),
    Set(Rc<Members>),
}

/// A member of a collection, and when it is there. The symbol means nothing otherwise.
type Item = (Condition, Symbol);
type Members = BTreeMap<Value, Condition>;

/// A way to split a region that would lessen a doubt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Hint {
    cell: usize,
    /// Into these numbers and the rest or, with none, into single numbers.
    part: Option<Mask>,
    /// Whether the split pays even if other doubts remain, as that on an index does.
    is_pivot: bool,
}

type Hints = Vec<Hint>;

/// Why an expression has no symbol.
enum Stop {
    /// No state of the region gets a value, or none that a [`Hazard`] does not cover.
    Dead,
    Halt(Halt),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

type Flow<T> = Result<T, Stop>;

struct Pass<'a, 'w> {
    world: &'a World,
    cells: &'a Cells,
    numbering: &'a Numbering,
    work: &'a mut Work<'w>,
    meter: Meter<'a>,
    region: Region,
    /// The symbols of the variables, and of the locals of the current function.
    state: Rc<[Symbol]>,
    locals: Vec<Symbol>,
    /// The place in the spec of what is being evaluated.
    at: usize,
    /// The doubts in the conditions under which that is evaluated.
    context: Hints,
    /// The doubts that reached a result or a hazard.
    hints: Hints,
    /// Each has a place in the spec for its line, until the grounding is done.
    hazards: Vec<Hazard>,
}

impl Pass<'_, '_> {
    fn spend(&mut self, steps: usize) -> Flow<()> {
        Ok(self.work.spend(steps.saturating_mul(STEP))?)
    }

    fn mask(&self, cell: usize) -> Mask {
        Arc::clone(self.region.mask(self.cells, cell))
    }

    /// Notes that some states of the region may meet an error.
    fn hazard(&mut self, hints: Hints) -> Stop {
        self.hazards.push(Hazard { region: self.region.clone(), line: self.at, is_opaque: false });
        self.hints.extend(self.context.iter().cloned().chain(hints));
        Stop::Dead
    }

    /// Notes that the expression cannot be followed in this region.
    fn opaque(&mut self, hints: Hints) -> Stop {
        let stop = self.hazard(hints);
        self.hazards.last_mut().into_iter().for_each(|hazard| hazard.is_opaque = true);
        stop
    }
}

impl Symbol {
    fn list(items: Vec<Self>) -> Self {
        Self::Parts(Value::Range { first: 0, len: items.len() as i64 }, items.into())
    }

    fn among(mut values: Vec<Value>, mut hints: Hints) -> Self {
        values.sort_unstable();
        values.dedup();
        hints.truncate(MOST_HINTS);
        match &values[..] {
            [only] => Self::Known(only.clone()),
            _ => Self::Among(values.into(), hints),
        }
    }

    fn known(&self) -> Option<&Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    /// A value of its type, if it is kept as whole values.
    fn example(&self) -> Option<&Value> {
        match self {
            Self::Known(value) => Some(value),
            Self::Of(_, values) => values.first(),
            Self::Among(values, _) => values.first(),
            _ => None,
        }
    }

    fn is_set(&self) -> bool {
        matches!(self, Self::Set(_)) || matches!(self.example(), Some(Value::Set(_)))
    }

    fn is_truth(&self) -> bool {
        matches!(self, Self::Truth(_)) || matches!(self.example(), Some(Value::Bool(_)))
    }

    /// The splits that would bring it nearer to being known.
    fn hints(&self) -> Hints {
        let hints: Box<dyn Iterator<Item = Hint>> = match self {
            Self::Known(_) => return Vec::new(),
            &Self::Of(cell, _) => return vec![Hint { cell, part: None, is_pivot: false }],
            Self::Among(_, hints) => return hints.clone(),
            Self::Truth(condition) => return condition.hints(),
            Self::Parts(_, parts) => Box::new(parts.iter().flat_map(Self::hints)),
            Self::Items(items) => Box::new(items.iter().flat_map(|(when, _)| when.hints())),
            Self::Set(members) => Box::new(members.values().flat_map(Condition::hints)),
        };
        hints.take(MOST_HINTS).collect()
    }

    /// As [`hints`](Self::hints), for a symbol that selects among others.
    fn pivots(&self) -> Hints {
        match *self {
            Self::Of(cell, _) => vec![Hint { cell, part: None, is_pivot: true }],
            _ => self.hints(),
        }
    }
}
