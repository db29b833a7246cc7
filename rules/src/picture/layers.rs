//! The pieces that `[picture.draw]` asks for.

use std::ops::ControlFlow::Continue;

use statewave::scene::{Colour, Piece, Shape};
use statewave::text::unknown_name;

use super::ground::Backdrop;
use crate::eval::Evaluator;
use crate::fault::{Fault, Result};
use crate::spec::{COLOURS, Layer, NUMBERED_COLOURS, SHAPES};
use crate::tree::Expr;
use crate::value::Value;
use crate::world::World;

/// The pieces of some layers in a state, from the bottom up.
pub(super) fn pieces(
    layers: &[Layer],
    ground: &Backdrop,
    world: &World,
    state: &[Value],
) -> Result<Vec<Piece>> {
    let (mut evaluator, mut pieces) = (world.evaluator(state), Vec::new());
    for layer in layers {
        let _ = evaluator.bind_where(&layer.binders, layer.guard.as_ref(), &mut |evaluator| {
            if evaluator.passes(layer.guard.as_ref())?
                && let Some(piece) = piece(layer, ground, evaluator)?
            {
                evaluator.meter.push(&mut pieces, piece)?;
            }
            Ok(Continue(()))
        })?;
    }
    Ok(pieces)
}

/// `None` if it is off the board, or has no rows or no columns.
fn piece(
    layer: &Layer,
    ground: &Backdrop,
    evaluator: &mut Evaluator<'_, '_>,
) -> Result<Option<Piece>> {
    let Some(at) = ground.cell(&evaluator.value(&layer.at)?) else { return Ok(None) };
    let mut value = |expr: &Option<Expr>| expr.as_ref().map(|it| evaluator.value(it)).transpose();
    let (to, size) = (value(&layer.to)?, value(&layer.size)?.and_then(|size| size.vector()));
    let place = layer.shape.as_ref().unwrap_or(&layer.at).at;
    let shape = value(&layer.shape)?.map(|shape| shape.to_string());
    let shape = shape.as_deref().unwrap_or(if to.is_some() { "line" } else { "disc" });
    let colour = match (value(&layer.colour)?.zip(layer.colour.as_ref()), shape) {
        (Some((name, expr)), _) => colour(&name).map_err(|fault| fault.or_at(expr.at))?,
        (None, "text") => Colour::Black,
        (None, "line" | "arrow" | "glyph") => Colour::Grey,
        (None, _) => Colour::Red,
    };
    let piece = match (shape, to) {
        ("line", Some(to)) => ground.cell(&to).map(|to| Piece::line(at, to, colour)),
        ("arrow", Some(to)) => ground.cell(&to).map(|to| Piece::arrow(at, to, colour)),
        (name, to) => {
            let shape = body(name, to.is_some()).map_err(|fault| fault.or_at(place))?;
            let rest_of_row = (ground.size().1 - at.1) as i64;
            let (rows, columns) =
                size.unwrap_or((1, if shape == Shape::Text { rest_of_row } else { 1 }));
            let side = |side: i64| usize::try_from(side).unwrap_or(usize::MAX);
            (rows > 0 && columns > 0)
                .then(|| Piece::new(at, shape, colour).sized(side(rows), side(columns)))
        }
    };
    let label = value(&layer.label)?.map(|label| label.to_string()).unwrap_or_default();
    Ok(piece.map(|piece| piece.labelled(label)))
}

/// A shape that has one place.
fn body(name: &str, has_two_ends: bool) -> Result<Shape> {
    let shape = match name {
        "disc" => Shape::Disc,
        "block" => Shape::Block,
        "planks" => Shape::Planks,
        "ring" => Shape::Ring,
        "dot" => Shape::Dot,
        "glyph" => Shape::Glyph,
        "cell" => Shape::Cell,
        "text" => Shape::Text,
        "line" | "arrow" => return Err(Fault::new(format!("the shape `{name}` needs `to`"))),
        _ => return Err(Fault::new(unknown_name("shape", name, &SHAPES))),
    };
    if has_two_ends {
        Err(Fault::new("`to` goes with the shapes `line` and `arrow`"))
    } else {
        Ok(shape)
    }
}

fn colour(name: &Value) -> Result<Colour> {
    if let Value::Int(number) = name {
        return Ok(COLOURS[number.rem_euclid(NUMBERED_COLOURS) as usize].1);
    }
    let (name, names) = (name.to_string(), COLOURS.map(|colour| colour.0));
    let known = COLOURS.iter().find(|colour| colour.0 == name);
    known.map(|colour| colour.1).ok_or_else(|| Fault::new(unknown_name("colour", &name, &names)))
}
