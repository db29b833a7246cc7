//! The names and types of the built-in constants and functions.

use std::ops::RangeInclusive;

use super::operators::{could_hold, signature};
use super::{Checker, Type, expected, member};
use crate::fault::{Fault, Result};
use crate::syntax::{Name, Syntax};
use crate::tree::{Binder, Expr, Kind, Reading, Reduce, Reduction};
use crate::value::{DIRECTIONS, Op, Value};

pub(super) const CONSTANTS: [&str; 7] = ["U", "R", "D", "L", "DIRS", "KING", "KNIGHT"];
const KING: [(i64, i64); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];
const KNIGHT: [(i64, i64); 8] =
    [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

enum Builtin {
    Plain(Op),
    Reduce(Reduction),
    Read(Reading),
}

/// Each function: its name, its parameters, how many of them it takes, and what it is.
static FUNCTIONS: [(&str, &str, RangeInclusive<usize>, Builtin); 37] = [
    ("abs", "n", 1..=1, Builtin::Plain(Op::Abs)),
    ("all", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::All)),
    ("any", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::Any)),
    ("arrow", "d", 1..=1, Builtin::Plain(Op::Arrow)),
    ("cells", "grid[, chars]", 1..=2, Builtin::Plain(Op::Cells)),
    ("code", "ch", 1..=1, Builtin::Plain(Op::Code)),
    ("count", "grid, chars, corner, size", 4..=4, Builtin::Plain(Op::Count)),
    ("digit", "ch", 1..=1, Builtin::Plain(Op::Digit)),
    ("dist", "a, b", 2..=2, Builtin::Plain(Op::Dist)),
    ("find", "grid, chars", 2..=2, Builtin::Plain(Op::Find)),
    ("first", "items[, otherwise]", 1..=2, Builtin::Reduce(Reduction::First)),
    ("gcd", "a, b", 2..=2, Builtin::Plain(Op::Gcd)),
    ("grid", "alphabet[, rows[, columns]]", 1..=3, Builtin::Read(Reading::Grid)),
    ("int", "range", 1..=1, Builtin::Read(Reading::Int)),
    ("ints", "range", 1..=1, Builtin::Read(Reading::Ints)),
    ("join", "items, separator", 2..=2, Builtin::Plain(Op::Join)),
    ("lcm", "a, b", 2..=2, Builtin::Plain(Op::Lcm)),
    ("left", "d", 1..=1, Builtin::Plain(Op::Left)),
    ("len", "items", 1..=1, Builtin::Plain(Op::Len)),
    ("letter", "alphabet", 1..=1, Builtin::Read(Reading::Letter)),
    ("list", "items", 1..=1, Builtin::Plain(Op::ListOf)),
    ("lower", "text", 1..=1, Builtin::Plain(Op::Lower)),
    ("max", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::Max)),
    ("min", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::Min)),
    ("paint", "grid, cells, ch", 3..=3, Builtin::Plain(Op::Paint)),
    ("position", "items, member", 2..=2, Builtin::Plain(Op::Position)),
    ("pow", "a, b", 2..=2, Builtin::Plain(Op::Pow)),
    ("reach", "start, cells", 2..=2, Builtin::Plain(Op::Reach)),
    ("reversed", "items", 1..=1, Builtin::Plain(Op::Reversed)),
    ("right", "d", 1..=1, Builtin::Plain(Op::Right)),
    ("set", "items", 1..=1, Builtin::Plain(Op::SetOf)),
    ("size", "grid", 1..=1, Builtin::Plain(Op::Size)),
    ("sorted", "items", 1..=1, Builtin::Plain(Op::Sorted)),
    ("sum", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::Sum)),
    ("upper", "text", 1..=1, Builtin::Plain(Op::Upper)),
    ("word", "alphabet", 1..=1, Builtin::Read(Reading::Word)),
    ("words", "alphabet", 1..=1, Builtin::Read(Reading::Words)),
];

pub(super) fn functions() -> Vec<&'static str> {
    FUNCTIONS.iter().map(|(name, ..)| *name).collect()
}

impl Checker {
    pub(super) fn builtin_constant(&mut self, name: &str, at: usize) -> Result<Expr> {
        let vectors: &[_] = match CONSTANTS.iter().position(|&constant| constant == name) {
            Some(unit @ 0..4) => return self.literal(DIRECTIONS[unit].into(), at),
            Some(4) => &DIRECTIONS,
            Some(5) => &KING,
            Some(_) => &KNIGHT,
            None => return Err(self.unknown(name, false, at)),
        };
        let items = vectors.iter().map(|&vector| self.literal(Value::from(vector), at));
        let items = items.collect::<Result<_>>()?;
        self.apply(Op::List, items, at)
    }

    pub(super) fn builtin(&mut self, name: &str, arguments: &[Syntax], at: usize) -> Result<Expr> {
        let Some((_, parameters, arity, builtin)) = FUNCTIONS.iter().find(|f| f.0 == name) else {
            return Err(self.unknown(name, true, at));
        };
        if !arity.contains(&arguments.len()) {
            return Err(super::wrong_arguments(name, parameters, arguments.len(), at));
        }
        let arguments = self.all(arguments)?;
        match *builtin {
            Builtin::Plain(ref op) => self.apply(op.clone(), arguments, at),
            Builtin::Reduce(reduction) => self.reduce(reduction, arguments, at),
            Builtin::Read(reading) if self.reading => self.read(reading, arguments, at),
            Builtin::Read(_) => Err(Fault::at(at, format!("`{name}` can be used only in `input`"))),
        }
    }

    fn read(&mut self, reading: Reading, arguments: Vec<Expr>, at: usize) -> Result<Expr> {
        let (first, result) = match reading {
            Reading::Int => (Type::Int.list(), Type::Int),
            Reading::Ints => (Type::Int.list(), Type::Int.list()),
            Reading::Letter => (Type::Text, Type::Char),
            Reading::Word => (Type::Text, Type::Text),
            Reading::Words => (Type::Text, Type::Text.list()),
            Reading::Grid => (Type::Text, Type::Grid),
        };
        let ty = signature(&arguments, &[first, Type::Int, Type::Int], result)?;
        self.make(Kind::Read(reading, arguments), ty, at)
    }

    /// Makes every reduction one over binders, which lets it stop early and build no list.
    fn reduce(
        &mut self,
        reduction: Reduction,
        mut arguments: Vec<Expr>,
        at: usize,
    ) -> Result<Expr> {
        let has_default = reduction == Reduction::First && arguments.len() == 2;
        let otherwise = arguments.pop_if(|_| has_default);
        let items = match <[Expr; 1]>::try_from(arguments) {
            Ok([items]) => items,
            Err(several) => self.apply(Op::List, several, at)?,
        };
        let (binders, item) = match items.kind {
            Kind::Reduce(list) if list.reduction == Reduction::List => (list.binders, list.item),
            _ => {
                let (ty, local) = (member(&items)?, self.locals.len());
                self.bind(&Name { text: String::new(), at }, ty.clone())?;
                let item = self.make(Kind::Local(local), ty, items.at)?;
                self.locals.pop();
                let name = String::new();
                (vec![Binder { name, iterates: true, source: items, filter: None }], item)
            }
        };
        let items = std::slice::from_ref(&item);
        let ty = match (reduction, &otherwise) {
            (Reduction::Sum, _) => signature(items, &[Type::Int], Type::Int)?,
            (Reduction::All | Reduction::Any, _) => signature(items, &[Type::Bool], Type::Bool)?,
            (_, Some(other)) => item.ty.join(&other.ty).ok_or_else(|| expected(&item.ty, other))?,
            _ => item.ty.clone(),
        };
        self.make(Kind::Reduce(Box::new(Reduce { reduction, binders, item, otherwise })), ty, at)
    }
}

/// The type that a built-in function gives, which has the right number of arguments.
pub(super) fn result(op: &Op, arguments: &[Expr]) -> Result<Type> {
    use Type::{Char, Grid, Int, Text, Unknown, Vector};
    let takes = |wanted: &[Type], result| signature(arguments, wanted, result);
    let cells = |cells: &Expr| match member(cells)? {
        Vector | Unknown => Ok(cells.ty.clone()),
        _ => Err(expected("a collection of vectors", cells)),
    };
    match (op, arguments) {
        (Op::Abs | Op::Gcd | Op::Lcm | Op::Pow, _) => takes(&[Int, Int], Int),
        (Op::Arrow, _) => takes(&[Vector], Char),
        (Op::Cells, _) => takes(&[Grid, Text], Vector.set()),
        (Op::Code | Op::Digit, _) => takes(&[Char], Int),
        (Op::Count, _) => takes(&[Grid, Text, Vector, Vector], Int),
        (Op::Dist, _) => takes(&[Vector, Vector], Int),
        (Op::Find, _) => takes(&[Grid, Text], Vector),
        (Op::Join, [items, _]) => member(items).and(takes(&[items.ty.clone(), Text], Text)),
        (Op::Left | Op::Right, _) => takes(&[Vector], Vector),
        (Op::Len, [items]) => member(items).map(|_| Int),
        (Op::ListOf, [items]) => member(items).map(Type::list),
        (Op::Lower | Op::Upper, [text]) => takes(&[Text], text.ty.clone()),
        (Op::Paint, [_, painted, _]) => takes(&[Grid, cells(painted)?, Char], Grid),
        (Op::Position, [items, value]) => could_hold(items, value).map(|()| Int),
        (Op::Reach, [_, open]) => takes(&[Vector, cells(open)?], Vector.set()),
        (Op::Reversed | Op::Sorted, [items]) => match items.ty {
            Char | Text | Unknown => Ok(items.ty.clone()),
            _ => member(items).map(Type::list),
        },
        (Op::SetOf, [items]) => member(items).map(Type::set),
        (Op::Size, _) => takes(&[Grid], Vector),
        _ => Ok(Text),
    }
}
