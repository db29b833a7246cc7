//! Operations that are written in the language itself, so that no later pass has to know them.

use std::sync::Arc;

use super::Checker;
use crate::fault::Result;
use crate::syntax::{self, Name, Snippet};
use crate::tree::{Expr, Kind};
use crate::types::Type;
use crate::value::Op;

impl Checker {
    /// Applies a function of `a` and perhaps `b`, which sees none of the spec's names.
    pub(super) fn derived(&mut self, body: &str, arguments: Vec<Expr>, at: usize) -> Result<Expr> {
        let body = syntax::expression(&Snippet::standing_at(body, at))?;
        let names = ["a", "b"].map(|text| Name { text: text.to_owned(), at });
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let body = Arc::new(self.apart(&names, &types, &body)?);
        let ty = body.ty.clone();
        self.make(Kind::Call(body, arguments), ty, at)
    }
}

/// What an operation does to vectors of three, which are records to the rest of the crate.
pub(super) fn on_triples(op: &Op, operands: &[Expr]) -> Option<String> {
    let shape = |operand: &Expr| match &operand.ty {
        Type::Int => '1',
        ty if ty.is_triple() => '3',
        _ => '?',
    };
    let each = |part: String| {
        format!("({})", [".x", ".y", ".z"].map(|axis| part.replace('.', axis)).join(", "))
    };
    let sign = super::operators::symbol(op).unwrap_or_default();
    let between = |range: &str| {
        format!("{{(x, y, z) for x in a.x{range}b.x, y in a.y{range}b.y, z in a.z{range}b.z}}")
    };
    Some(match (op, &*operands.iter().take(3).map(shape).collect::<String>()) {
        (Op::Add | Op::Subtract | Op::Divide | Op::Remainder, "33") => {
            each(format!("a. {sign} b."))
        }
        (Op::Multiply | Op::Divide | Op::Remainder, "31") => each(format!("a. {sign} b")),
        (Op::Multiply, "13") => each("a * b.".to_owned()),
        (Op::Negate, "3") => each("-a.".to_owned()),
        (Op::Dist, "33") => "abs(a.x - b.x) + abs(a.y - b.y) + abs(a.z - b.z)".to_owned(),
        (Op::Through, "33") => between("..="),
        (Op::Until, "33") => between("..<"),
        _ => return None,
    })
}
