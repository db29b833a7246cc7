//! The types that operators take and give.

use std::sync::Arc;

use super::{Checker, expected, member};
use crate::fault::{Fault, Result};
use crate::tree::{Expr, Kind};
use crate::types::Type;
use crate::value::{Op, TRIPLE};

impl Checker {
    pub fn apply(&mut self, op: Op, operands: Vec<Expr>, at: usize) -> Result<Expr> {
        if let Some(body) = super::derived::on_triples(&op, &operands) {
            return self.derived(&body, operands, at);
        }
        let op = super::numbers::chosen(op, &operands);
        let (operands, ty) = match (symbol(&op), <[Expr; 2]>::try_from(operands)) {
            (Some(symbol), Ok([a, b])) => {
                let (a, b) = self.reconcile(a, b)?;
                let misfit = || format!("`{symbol}` does not apply to {} and {}", a.ty, b.ty);
                let ty = binary(&op, &a.ty, &b.ty).ok_or_else(|| Fault::at(at, misfit()))?;
                (vec![a, b], ty)
            }
            (_, operands) => {
                let operands = operands.map_or_else(|operands| operands, Vec::from);
                let ty = other(&op, &operands)?;
                (operands, ty)
            }
        };
        self.make(Kind::Apply(op, operands), ty, at)
    }

    /// Makes arrays lists, and a list beside a set a set, so that the two can be combined.
    pub(super) fn reconcile(&mut self, a: Expr, b: Expr) -> Result<(Expr, Expr)> {
        let conversion = |from: &Type, other: &Type| match (from, other) {
            (Type::Array(..) | Type::List(_), Type::Set(_)) => Some(Op::SetOf),
            (Type::Array(..), _) => Some(Op::ListOf),
            _ => None,
        };
        let (first, second) = (conversion(&a.ty, &b.ty), conversion(&b.ty, &a.ty));
        Ok((self.convert(first, a)?, self.convert(second, b)?))
    }

    pub fn convert(&mut self, conversion: Option<Op>, expr: Expr) -> Result<Expr> {
        let at = expr.at;
        match conversion {
            Some(op) => self.apply(op, vec![expr], at),
            None => Ok(expr),
        }
    }
}

/// How an arithmetic operator or a comparison is written.
pub(super) fn symbol(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Multiply => "*",
        Op::Divide => "/",
        Op::Remainder => "%",
        Op::Toggle => "^",
        Op::Intersect => "&",
        Op::Equal => "==",
        Op::Unequal => "!=",
        Op::Less => "<",
        Op::AtMost => "<=",
        Op::Greater => ">",
        Op::AtLeast => ">=",
        _ => return None,
    })
}

fn binary(op: &Op, a: &Type, b: &Type) -> Option<Type> {
    use Type::{Bool, Char, Decimal, Int, List, Set, Text, Unknown, Vector};
    match (op, a, b) {
        (Op::Equal | Op::Unequal | Op::Less | Op::AtMost | Op::Greater | Op::AtLeast, ..) => {
            a.join(b).map(|_| Bool)
        }
        (_, Unknown, _) | (_, _, Unknown) => Some(Unknown),
        (_, Int, Int) => Some(Int),
        (Op::Add | Op::Subtract | Op::Multiply | Op::Remainder, Int | Decimal, Int | Decimal) => {
            Some(Decimal)
        }
        (Op::Add | Op::Subtract | Op::Divide | Op::Remainder, Vector, Vector)
        | (Op::Multiply | Op::Divide | Op::Remainder, Vector, Int)
        | (Op::Multiply, Int, Vector) => Some(Vector),
        (Op::Toggle | Op::Intersect, Bool, Bool) => Some(Bool),
        (Op::Add, Char | Text, Char | Text) => Some(Text),
        (Op::Add, List(_), List(_)) => a.join(b),
        (_, Set(_), Set(_)) => op.algebra().and(a.join(b)),
        _ => None,
    }
}

/// Checks that each operand has its type, and gives `result`.
pub(super) fn signature(operands: &[Expr], wanted: &[Type], result: Type) -> Result<Type> {
    match operands.iter().zip(wanted).find(|(operand, wanted)| !operand.ty.fits(wanted)) {
        Some((operand, wanted)) => Err(expected(wanted, operand)),
        None => Ok(result),
    }
}

/// Checks that `value` could be a member of `collection`.
pub(super) fn could_hold(collection: &Expr, value: &Expr) -> Result<()> {
    let member = member(collection)?;
    let is_substring = matches!((&collection.ty, &value.ty), (Type::Text, Type::Text));
    match member.join(&value.ty) {
        Some(_) if !is_substring => Ok(()),
        _ => Err(expected(member, value)),
    }
}

fn other(op: &Op, operands: &[Expr]) -> Result<Type> {
    let common = || {
        let join = |ty: Type, item: &Expr| ty.join(&item.ty).ok_or_else(|| expected(&ty, item));
        operands.iter().try_fold(Type::Unknown, join)
    };
    match (op, operands) {
        (Op::Not, _) => signature(operands, &[Type::Bool], Type::Bool),
        (Op::Negate, [a]) => match a.ty {
            Type::Int | Type::Decimal | Type::Vector | Type::Unknown => Ok(a.ty.clone()),
            _ => Err(expected("an integer or a vector", a)),
        },
        (Op::In, [value, collection]) => could_hold(collection, value).map(|()| Type::Bool),
        (Op::Through | Op::Until, [a, b]) if a.ty.join(&b.ty) == Some(Type::Vector) => {
            Ok(Type::Vector.set())
        }
        // Before a function is called, it is not known what its range runs over.
        (Op::Through | Op::Until, [a, b])
            if a.ty.join(&b.ty).is_some_and(|ty| ty == Type::Unknown || ty.is_triple()) =>
        {
            Ok(Type::Unknown)
        }
        (Op::Through | Op::Until, [a, b]) if a.ty == Type::Vector => Err(expected(&a.ty, b)),
        (Op::Through | Op::Until, _) => {
            signature(operands, &[Type::Int, Type::Int], Type::Int.list())
        }
        (Op::Index, [collection, index]) => indexed(collection, index),
        (Op::Vector, _) => signature(operands, &[Type::Int, Type::Int], Type::Vector),
        (Op::List, _) => common().map(Type::list),
        (Op::Set, _) => common().map(Type::set),
        (Op::Record(names), _) if **names == TRIPLE => {
            let parts = [Type::Int, Type::Int, Type::Int];
            signature(operands, &parts, Type::Record(Arc::clone(names), parts.clone().into()))
        }
        (Op::Record(names), _) => {
            Ok(Type::Record(Arc::clone(names), operands.iter().map(|e| e.ty.clone()).collect()))
        }
        (Op::Math(math), _) => super::numbers::result(*math, operands),
        _ => super::builtins::result(op, operands),
    }
}

fn indexed(collection: &Expr, index: &Expr) -> Result<Type> {
    let is_slice = matches!(index.ty, Type::List(_));
    let (wanted, result) = match &collection.ty {
        Type::Unknown => return Ok(Type::Unknown),
        Type::Grid => (Type::Vector, Type::Char),
        Type::Array(keys, element) if is_slice && !matches!(**keys, Type::List(_)) => {
            (Type::List(Arc::clone(keys)), Type::List(Arc::clone(element)))
        }
        Type::Array(keys, element) | Type::Table(keys, element) => match keys.join(&index.ty) {
            Some(joined) => (joined, Type::clone(element)),
            None => return Err(expected(keys, index)),
        },
        Type::List(_) if is_slice => (Type::Int.list(), collection.ty.clone()),
        Type::Char | Type::Text if is_slice => (Type::Int.list(), Type::Text),
        Type::List(_) | Type::Char | Type::Text if index.ty == Type::Unknown => {
            return Ok(Type::Unknown);
        }
        Type::List(_) | Type::Char | Type::Text => (Type::Int, member(collection)?),
        _ => return Err(expected("a list, an array, a table, a string or a grid", collection)),
    };
    signature(std::slice::from_ref(index), &[wanted], result)
}
