//! The picture that a spec gets unasked: each variable that holds positions on the board gives pieces.

use statewave::scene::{Colour, Piece, Shape};
use statewave_task::sort_by_key;

use super::Cell;
use super::ground::Backdrop;
use crate::fault::Result;
use crate::layout::Placed;
use crate::spec::COLOURS;
use crate::value::{DIRECTIONS, Value};
use crate::world::World;

/// How a variable is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It holds positions, each of which has a piece of this size.
    Pieces(Cell),
    /// It is an array indexed by positions, and each element is written in its cell.
    Labels,
    /// It is a unit vector, which the first piece points along.
    Heading,
    Hidden,
}

/// One for each variable.
pub(super) struct Roles(Vec<Role>);

fn heading(value: &Value) -> Option<char> {
    let place = DIRECTIONS.iter().position(|&direction| Some(direction) == value.vector())?;
    Some(['↑', '→', '↓', '←'][place])
}

fn role(ground: &Backdrop, variable: &Placed) -> Role {
    let Some(domain) = variable.slots.first().map(|slot| &slot.domain) else { return Role::Hidden };
    let keys = variable.keys.as_ref().map(|keys| &keys.listed);
    if keys.is_none() && domain.members().all(|member| heading(&member).is_some()) {
        Role::Heading
    } else if domain.members().all(|member| ground.cell(&member).is_some()) {
        Role::Pieces((1, 1))
    } else if keys.is_some_and(|keys| keys.iter().all(|key| ground.cell(key).is_some())) {
        Role::Labels
    } else {
        Role::Hidden
    }
}

/// The pieces of a position or a set of positions.
fn place(ground: &Backdrop, value: &Value, size: Cell, colour: Colour, text: &str) -> Vec<Piece> {
    let shape = match value {
        _ if size != (1, 1) => Shape::Planks,
        Value::Vector(..) => Shape::Disc,
        _ => Shape::Block,
    };
    let cells = value.members().chain([value.clone()]).filter_map(|member| ground.cell(&member));
    cells.map(|at| Piece::new(at, shape, colour).sized(size.0, size.1).labelled(text)).collect()
}

impl Roles {
    /// `None` if nothing moves on the board.
    pub fn new(ground: &Backdrop, world: &World) -> Result<Option<Self>> {
        let mut roles: Vec<_> = world.layout.variables.iter().map(|it| role(ground, it)).collect();
        for (variable, size) in &world.spec.scenery.sizes {
            let (rows, columns) = world.evaluator(&[]).value(size)?.vector().unwrap_or((1, 1));
            let side = |side: i64, most: usize| side.min(most as i64).max(1) as usize;
            roles[*variable] =
                Role::Pieces((side(rows, ground.size().0), side(columns, ground.size().1)));
        }
        let moves = roles.iter().any(|role| matches!(role, Role::Pieces(_) | Role::Labels));
        Ok(moves.then_some(Self(roles)))
    }

    pub fn pieces(&self, ground: &Backdrop, world: &World, state: &[Value]) -> Vec<Piece> {
        let variables = Vec::from_iter(self.0.iter().copied().zip(state.iter().cloned()));
        let headings = variables.iter().filter(|(role, _)| *role == Role::Heading);
        let mut headings = headings.filter_map(|(_, value)| heading(value));
        let is_set = |(role, value): &&(Role, Value)| {
            matches!(role, Role::Pieces(_))
                && !matches!(value, Value::Vector(..) | Value::Array(..))
        };
        let has_rival_sets = variables.iter().filter(is_set).count() > 1;
        let (mut colours, mut pieces) =
            (COLOURS[..6].iter().map(|colour| colour.1).cycle(), Vec::new());
        let mut colour = || colours.next().unwrap_or(Colour::Grey);
        for ((role, value), variable) in variables.iter().zip(&world.spec.variables) {
            match (*role, value) {
                (Role::Pieces(size), Value::Array(keys, elements)) => {
                    for (key, element) in keys.listed.iter().zip(&elements.items) {
                        pieces.extend(place(ground, element, size, colour(), &key.to_string()));
                    }
                }
                (Role::Pieces(size), _) => {
                    let sign = match value {
                        Value::Vector(..) => headings.next(),
                        // Colour alone would not tell them apart in plain text.
                        _ => variable.name.chars().next().filter(|_| has_rival_sets),
                    };
                    pieces.extend(place(ground, value, size, colour(), &String::from_iter(sign)));
                }
                (Role::Labels, Value::Array(keys, elements)) => {
                    for (key, element) in keys.listed.iter().zip(&elements.items) {
                        let at = ground.cell(key).unwrap_or_default();
                        pieces.push(Piece::new(at, Shape::Block, Colour::White).labelled(element));
                    }
                }
                _ => {}
            }
        }
        // What walks is drawn over what lies about.
        sort_by_key(&mut pieces, |piece| piece.shape == Shape::Disc);
        pieces
    }

    /// The first variable that is one position.
    pub fn focus(&self, ground: &Backdrop, state: &[Value]) -> Option<Cell> {
        let mut pieces =
            self.0.iter().zip(state).filter(|(role, _)| matches!(role, Role::Pieces(_)));
        pieces.find_map(|(_, value)| ground.cell(value))
    }
}
