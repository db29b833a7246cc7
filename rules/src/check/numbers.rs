//! The types of arithmetic on decimals.

use super::operators::signature;
use super::{Checker, expected};
use crate::fault::Result;
use crate::tree::Expr;
use crate::types::Type;
use crate::value::{Math, Op};

/// The operation that is meant where an operand is a decimal, which may hold a whole number.
pub(super) fn chosen(op: Op, operands: &[Expr]) -> Op {
    match op {
        _ if operands.iter().all(|operand| operand.ty != Type::Decimal) => op,
        Op::Divide => Op::Math(Math::Quotient),
        Op::Pow => Op::Math(Math::Power),
        _ => op,
    }
}

pub(super) fn result(math: Math, operands: &[Expr]) -> Result<Type> {
    use Type::{Decimal, Int, Text};
    match (math, operands) {
        (Math::Parse, _) => signature(operands, &[Text], Decimal),
        (Math::Total, _) => signature(operands, &[Decimal.list()], Decimal),
        (Math::Floor | Math::Ceil | Math::Units { .. } | Math::Bits, _) | (Math::Round, [_]) => {
            signature(operands, &[Decimal], Int)
        }
        (Math::Round, _) => signature(operands, &[Decimal, Int], Decimal),
        (Math::Fixed, _) => signature(operands, &[Decimal, Int], Text),
        _ => signature(operands, &[Decimal, Decimal], Decimal),
    }
}

impl Checker {
    /// `decimal(x)` of a number or a string.
    pub(super) fn decimal_of(&mut self, value: Expr, at: usize) -> Result<Expr> {
        match value.ty {
            Type::Char | Type::Text => self.apply(Op::Math(Math::Parse), vec![value], at),
            _ if value.ty.fits(&Type::Decimal) => Ok(Expr { ty: Type::Decimal, ..value }),
            _ => Err(expected("a number, a string or, in `input`, a range `least..=most`", &value)),
        }
    }
}
