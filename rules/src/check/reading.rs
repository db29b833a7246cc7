//! The types of what `input` reads.

use std::sync::Arc;

use super::operators::signature;
use super::{Checker, expected};
use crate::fault::{Fault, Result};
use crate::syntax::{self, Construct, Field, Hole, Pattern, Piece, Snippet, Syntax};
use crate::tree::{Expr, Kind, Part, Reading};
use crate::types::Type;
use crate::value::Op;

impl Checker {
    pub(super) fn read(
        &mut self,
        reading: Reading,
        arguments: Vec<Expr>,
        at: usize,
    ) -> Result<Expr> {
        let (first, result) = match reading {
            Reading::Int => (Type::Int.list(), Type::Int),
            Reading::Ints => (Type::Int.list(), Type::Int.list()),
            Reading::Decimal => (Type::Decimal.list(), Type::Decimal),
            Reading::Decimals => (Type::Decimal.list(), Type::Decimal.list()),
            Reading::Matrix => (Type::Int.list(), Type::Vector.table(Type::Int)),
            Reading::Letter => (Type::Text, Type::Char),
            Reading::Word => (Type::Text, Type::Text),
            Reading::Words => (Type::Text, Type::Text.list()),
            _ => (Type::Text, Type::Grid),
        };
        let ty = signature(&arguments, &[first, Type::Int, Type::Int], result)?;
        self.make(Kind::Read(reading, arguments), ty, at)
    }

    /// The range of a decimal, which is no collection, as the list of its two ends.
    pub(super) fn bounds(&mut self, range: &Syntax) -> Result<Expr> {
        let Construct::Apply(Op::Through, ends) = &range.form else {
            return Err(Fault::at(range.at, "expected the range of a decimal, `least..=most`"));
        };
        let ends = ends.iter().map(|end| self.typed(end, &Type::Decimal)).collect::<Result<_>>()?;
        self.apply(Op::List, ends, range.at)
    }

    /// `line`, `block` and their plurals, around a reading, a pattern or nothing.
    pub(super) fn part(&mut self, part: Part, inside: Option<&Syntax>, at: usize) -> Result<Expr> {
        let inside = match inside {
            None => self.pattern(&Snippet::standing_at("${text}", at), at)?,
            Some(Syntax { form: Construct::Quoted(pattern), at }) => self.pattern(pattern, *at)?,
            Some(reading) => self.check(reading)?,
        };
        if !inside.needs.input {
            return Err(Fault::at(inside.at, "expected a pattern in quotes, or a reading"));
        }
        let ty = if part.repeats { inside.ty.clone().list() } else { inside.ty.clone() };
        self.make(Kind::Read(Reading::Part(part), vec![inside]), ty, at)
    }

    fn pattern(&mut self, snippet: &Snippet, at: usize) -> Result<Expr> {
        let (pattern, arguments) = syntax::pattern(snippet)?;
        let check = |(field, argument): &(Field, Syntax)| {
            let argument = match field {
                Field::Int => self.typed(argument, &Type::Int.list())?,
                Field::Decimal => self.bounds(argument)?,
                _ => self.typed(argument, &Type::Text)?,
            };
            if argument.needs.input { Err(expected("no reading", &argument)) } else { Ok(argument) }
        };
        let (arguments, ty) =
            (arguments.iter().map(check).collect::<Result<_>>()?, given(&pattern));
        self.make(Kind::Read(Reading::Pattern(Arc::new(pattern)), arguments), ty, at)
    }
}

/// The type of what a pattern gives.
fn given(pattern: &Pattern) -> Type {
    let mut kept = pattern.pieces.iter().filter_map(|piece| match piece {
        Piece::Hole { is_kept: true, hole } => Some(match hole {
            Hole::One(Field::Int, _) => Type::Int,
            Hole::One(Field::Decimal, _) => Type::Decimal,
            Hole::One(Field::Letter, _) => Type::Char,
            Hole::One(Field::Word | Field::Text, _) => Type::Text,
            Hole::Many(item, _) => given(item).list(),
        }),
        _ => None,
    });
    match pattern.names.is_empty() {
        true => kept.next().unwrap_or(Type::Text),
        false => Type::Record(Arc::clone(&pattern.names), kept.collect()),
    }
}
