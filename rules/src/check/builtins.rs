//! The names and types of the built-in constants and functions.

use std::ops::RangeInclusive;

use super::operators::{could_hold, signature};
use super::{Checker, expected, member};
use crate::fault::{Fault, Result};
use crate::syntax::{Name, Syntax};
use crate::tree::{Binder, Expr, Kind, Part, Reading, Reduce, Reduction, Survey};
use crate::types::Type;
use crate::value::{DIRECTIONS, Math, Op, Value};

pub(super) const CONSTANTS: [&str; 8] = ["U", "R", "D", "L", "DIRS", "KING", "KNIGHT", "DIRS3"];
const DIRS3: &str = "[(-1, 0, 0), (0, -1, 0), (0, 0, -1), (0, 0, 1), (0, 1, 0), (1, 0, 0)]";
const KING: [(i64, i64); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];
const KNIGHT: [(i64, i64); 8] =
    [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

enum Builtin {
    Plain(Op),
    Reduce(Reduction),
    Read(Reading),
    Distances,
    Survey(Survey),
}

const fn part(is_block: bool, repeats: bool) -> Builtin {
    Builtin::Read(Reading::Part(Part { is_block, repeats }))
}

const fn math(math: Math) -> Builtin {
    Builtin::Plain(Op::Math(math))
}

/// Each function: its name, its parameters, how many of them it takes, and what it is.
static FUNCTIONS: [(&str, &str, RangeInclusive<usize>, Builtin); 61] = [
    ("abs", "n", 1..=1, Builtin::Plain(Op::Abs)),
    ("all", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::All)),
    ("any", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::Any)),
    ("arrow", "d", 1..=1, Builtin::Plain(Op::Arrow)),
    ("block", "[reading]", 0..=1, part(true, false)),
    ("blocks", "[reading]", 0..=1, part(true, true)),
    ("ceil", "x", 1..=1, math(Math::Ceil)),
    ("cells", "grid[, chars]", 1..=2, Builtin::Plain(Op::Cells)),
    ("code", "ch", 1..=1, Builtin::Plain(Op::Code)),
    ("costs", "key", 1..=1, Builtin::Survey(Survey::Costs)),
    ("count", "grid, chars, corner, size", 4..=4, Builtin::Plain(Op::Count)),
    ("decimal", "range", 1..=1, Builtin::Read(Reading::Decimal)),
    ("decimals", "range", 1..=1, Builtin::Read(Reading::Decimals)),
    ("digit", "ch", 1..=1, Builtin::Plain(Op::Digit)),
    ("dist", "a, b", 2..=2, Builtin::Plain(Op::Dist)),
    ("distances", "starts, step for node in nodes, ...", 2..=2, Builtin::Distances),
    ("exp", "x", 1..=1, math(Math::Exp)),
    ("find", "grid, chars", 2..=2, Builtin::Plain(Op::Find)),
    ("first", "items[, otherwise]", 1..=2, Builtin::Reduce(Reduction::First)),
    ("fixed", "x, places", 2..=2, math(Math::Fixed)),
    ("floor", "x", 1..=1, math(Math::Floor)),
    ("gcd", "a, b", 2..=2, Builtin::Plain(Op::Gcd)),
    ("grid", "alphabet[, rows[, columns]]", 1..=3, Builtin::Read(Reading::Grid)),
    ("int", "range", 1..=1, Builtin::Read(Reading::Int)),
    ("ints", "range", 1..=1, Builtin::Read(Reading::Ints)),
    ("join", "items, separator", 2..=2, Builtin::Plain(Op::Join)),
    ("keys", "table", 1..=1, Builtin::Plain(Op::Keys)),
    ("lcm", "a, b", 2..=2, Builtin::Plain(Op::Lcm)),
    ("left", "d", 1..=1, Builtin::Plain(Op::Left)),
    ("len", "items", 1..=1, Builtin::Plain(Op::Len)),
    ("letter", "alphabet", 1..=1, Builtin::Read(Reading::Letter)),
    ("line", "[reading]", 0..=1, part(false, false)),
    ("lines", "[reading]", 0..=1, part(false, true)),
    ("list", "items", 1..=1, Builtin::Plain(Op::ListOf)),
    ("ln", "x", 1..=1, math(Math::Ln)),
    ("lower", "text", 1..=1, Builtin::Plain(Op::Lower)),
    ("matrix", "range[, rows[, columns]]", 1..=3, Builtin::Read(Reading::Matrix)),
    ("max", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::Max)),
    ("min", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::Min)),
    ("numbers", "text", 1..=1, Builtin::Plain(Op::Numbers)),
    ("origins", "key", 1..=1, Builtin::Survey(Survey::Origins)),
    ("paint", "grid, cells, ch", 3..=3, Builtin::Plain(Op::Paint)),
    ("position", "items, member", 2..=2, Builtin::Plain(Op::Position)),
    ("pow", "a, b", 2..=2, Builtin::Plain(Op::Pow)),
    ("reach", "start, cells", 2..=2, Builtin::Plain(Op::Reach)),
    ("require", "condition, message", 2..=2, Builtin::Plain(Op::Require)),
    ("reversed", "items", 1..=1, Builtin::Plain(Op::Reversed)),
    ("right", "d", 1..=1, Builtin::Plain(Op::Right)),
    ("round", "x[, places]", 1..=2, math(Math::Round)),
    ("set", "items", 1..=1, Builtin::Plain(Op::SetOf)),
    ("size", "grid", 1..=1, Builtin::Plain(Op::Size)),
    ("sorted", "items", 1..=1, Builtin::Plain(Op::Sorted)),
    ("split", "text[, separator]", 1..=2, Builtin::Plain(Op::Split)),
    ("sqrt", "x", 1..=1, math(Math::Sqrt)),
    ("subsets", "items, sizes", 2..=2, Builtin::Plain(Op::Subsets)),
    ("sum", "items", 1..=usize::MAX, Builtin::Reduce(Reduction::Sum)),
    ("upper", "text", 1..=1, Builtin::Plain(Op::Upper)),
    ("values", "table", 1..=1, Builtin::Plain(Op::Values)),
    ("within", "cost", 1..=1, Builtin::Survey(Survey::Within)),
    ("word", "alphabet", 1..=1, Builtin::Read(Reading::Word)),
    ("words", "alphabet", 1..=1, Builtin::Read(Reading::Words)),
];

/// Each name, and the parameters if it is a function's.
pub(crate) fn signatures() -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
    let functions = FUNCTIONS.iter().map(|&(name, parameters, ..)| (name, Some(parameters)));
    functions.chain(CONSTANTS.map(|name| (name, None)))
}

pub(super) fn functions() -> Vec<&'static str> {
    FUNCTIONS.iter().map(|(name, ..)| *name).collect()
}

impl Checker {
    pub(super) fn builtin_constant(&mut self, name: &str, at: usize) -> Result<Expr> {
        let vectors: &[_] = match CONSTANTS.iter().position(|&constant| constant == name) {
            Some(unit @ 0..4) => return self.literal(DIRECTIONS[unit].into(), at),
            Some(4) => &DIRECTIONS,
            Some(5) => &KING,
            Some(6) => &KNIGHT,
            Some(_) => return self.derived(DIRS3, Vec::new(), at),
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
        match builtin {
            Builtin::Distances => return self.distances(&arguments[0], &arguments[1], at),
            Builtin::Survey(survey) => return self.survey(*survey, name, &arguments[0], at),
            Builtin::Read(Reading::Part(part)) if self.reading => {
                return self.part(*part, arguments.first(), at);
            }
            Builtin::Read(reading @ (Reading::Decimal | Reading::Decimals))
                if self.reading && (name == "decimals" || arguments[0].is_range()) =>
            {
                let bounds = self.bounds(&arguments[0])?;
                return self.read(reading.clone(), vec![bounds], at);
            }
            _ => {}
        }
        let mut arguments = self.all(arguments)?;
        match (builtin, arguments.first().map(|first| &first.ty)) {
            (Builtin::Plain(Op::Require), _) if self.reading => {
                let ty = result(&Op::Require, &arguments)?;
                self.make(Kind::Read(Reading::Require, arguments), ty, at)
            }
            (Builtin::Plain(Op::Subsets), _) => {
                let is_set = matches!(arguments[0].ty, Type::Set(_));
                let op = if is_set { Op::SetOf } else { Op::Distinct };
                let items = self.convert(Some(op), arguments.remove(0))?;
                self.apply(Op::Subsets, vec![items, arguments.remove(0)], at)
            }
            (Builtin::Plain(op), _) => self.apply(op.clone(), arguments, at),
            (Builtin::Reduce(reduction), _) => self.reduce(*reduction, arguments, at),
            (Builtin::Read(Reading::Decimal), _) => self.decimal_of(arguments.remove(0), at),
            (Builtin::Read(Reading::Int), Some(Type::Decimal)) => Err(Fault::at(
                at,
                "to make an integer of a decimal, use `floor`, `ceil` or `round`",
            )),
            (Builtin::Read(Reading::Int), Some(Type::Bool)) => {
                self.zero_or_one(arguments.remove(0))
            }
            (Builtin::Read(Reading::Int), Some(Type::Char | Type::Text | Type::Unknown)) => {
                self.apply(Op::Number, arguments, at)
            }
            (Builtin::Read(reading), _) if self.reading => {
                self.read(reading.clone(), arguments, at)
            }
            _ => Err(Fault::at(at, format!("`{name}` can be used only in `input`"))),
        }
    }

    fn zero_or_one(&mut self, condition: Expr) -> Result<Expr> {
        let at = condition.at;
        let parts = [condition, self.literal(Value::Int(1), at)?, self.literal(Value::Int(0), at)?];
        self.make(Kind::If(Box::new(parts)), Type::Int, at)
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
        if reduction == Reduction::Sum && items.ty.member() == Some(Type::Decimal) {
            let is_list = matches!(items.ty, Type::List(_));
            let items = self.convert((!is_list).then_some(Op::ListOf), items)?;
            return self.apply(Op::Math(Math::Total), vec![items], at);
        }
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
        let counts = reduction == Reduction::Sum && item.ty == Type::Bool;
        let item = if counts { self.zero_or_one(item)? } else { item };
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
        (Op::Abs, [number]) if number.ty == Type::Decimal => Ok(Type::Decimal),
        (Op::Abs | Op::Gcd | Op::Lcm | Op::Pow, _) => takes(&[Int, Int], Int),
        (Op::Arrow, _) => takes(&[Vector], Char),
        (Op::Cells, _) => takes(&[Grid, Text], Vector.set()),
        (Op::Code | Op::Digit, _) => takes(&[Char], Int),
        (Op::Count, _) => takes(&[Grid, Text, Vector, Vector], Int),
        (Op::Dist, [a, b]) if a.ty.join(&b.ty).is_some_and(|ty| ty.is_triple()) => Ok(Int),
        (Op::Dist, _) => takes(&[Vector, Vector], Int),
        (Op::Find, _) => takes(&[Grid, Text], Vector),
        (Op::Join, [items, _]) => member(items).and(takes(&[items.ty.clone(), Text], Text)),
        (Op::Keys | Op::Values, [table]) => match &table.ty {
            Type::Table(key, _) if *op == Op::Keys => Ok(Type::clone(key).set()),
            Type::Table(_, entry) => Ok(Type::clone(entry).list()),
            Unknown => Ok(Unknown),
            _ => Err(expected("a table", table)),
        },
        (Op::Left | Op::Right, _) => takes(&[Vector], Vector),
        (Op::Len, [items]) => member(items).map(|_| Int),
        (Op::ListOf, [items]) => member(items).map(Type::list),
        (Op::Lower | Op::Upper, [text]) => takes(&[Text], text.ty.clone()),
        (Op::Number, _) => takes(&[Text], Int),
        (Op::Numbers, _) => takes(&[Text], Int.list()),
        (Op::Paint, [_, painted, _]) => takes(&[Grid, cells(painted)?, Char], Grid),
        (Op::Position, [items, value]) => could_hold(items, value).map(|()| Int),
        (Op::Reach, [_, open]) => takes(&[Vector, cells(open)?], Vector.set()),
        (Op::Require, _) => takes(&[Type::Bool, Text], Type::Bool),
        (Op::Reversed | Op::Sorted, [items]) => match items.ty {
            Char | Text | Unknown => Ok(items.ty.clone()),
            _ => member(items).map(Type::list),
        },
        (Op::SetOf | Op::Distinct, [items]) => member(items).map(Type::set),
        (Op::Size, _) => takes(&[Grid], Vector),
        (Op::Subsets, [items, sizes]) => match sizes.ty.member() {
            Some(Int | Unknown) => Ok(items.ty.clone().list()),
            _ => Err(expected("the sizes, such as `1..=k` for up to k or `[k]` for just k", sizes)),
        },
        (Op::Split, _) => takes(&[Text, Text], Text.list()),
        _ => Ok(Text),
    }
}
