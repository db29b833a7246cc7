//! The picture of a spec's states: what `[picture]` draws, or else the variables that hold positions
//! on a grid, or else a table of the variables.

mod ground;
mod layers;
mod table;
mod variables;

use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use statewave_task::State;

use self::ground::Backdrop;
use self::table::Chart;
use self::variables::Roles;
use crate::fault::{Fault, Result};
use crate::meter::Meter;
use crate::value::Value;
use crate::world::World;

/// A row and a column.
type Cell = (usize, usize);

pub(crate) struct Drawing {
    board: Board,
    pieces: Pieces,
    /// The place of the caption.
    caption: Option<Piece>,
}

enum Pieces {
    /// The layers of `draw` from this one on. Those before it are still, and part of the board.
    Layers(Backdrop, usize),
    Variables(Backdrop, Roles),
    Chart(Chart),
}

impl Drawing {
    /// `None` if the states are better told in words.
    pub fn new(world: &World, start: Option<&State>) -> Result<Option<Self>> {
        let scenery = &world.spec.scenery;
        let (mut board, pieces) = match Backdrop::new(world)? {
            Some(ground) if !scenery.layers.is_empty() => {
                let still = scenery.layers.iter().take_while(|layer| layer.is_still()).count();
                let marks = layers::pieces(&scenery.layers[..still], &ground, world, &[])?;
                (ground.board(world, &[])?.marked(marks), Pieces::Layers(ground, still))
            }
            Some(ground) if let Some(roles) = Roles::new(&ground, world)? => {
                let start = start.map(|start| values(world, start)).transpose()?;
                let pieces = start.map(|start| roles.pieces(&ground, world, &start));
                let taken = Vec::from_iter(pieces.iter().flatten().map(|piece| piece.at));
                (ground.lettered(world, &taken)?, Pieces::Variables(ground, roles))
            }
            _ => {
                let table = Chart::new(world).filter(|_| world.spec.output.state.is_none());
                let draw = |table: Chart| Self {
                    board: table.board(),
                    pieces: Pieces::Chart(table),
                    caption: None,
                };
                return Ok(table.map(draw));
            }
        };
        let caption = scenery.caption.as_ref().map(|_| {
            let columns = board.rows.iter().map(Vec::len).max().unwrap_or(0);
            board.rows.push(vec![Tile::Paper; columns]);
            Piece::new((board.rows.len() - 1, 0), Shape::Text, Colour::Black).sized(1, columns)
        });
        Ok(Some(Self { board, pieces, caption }))
    }

    /// `record` takes the faults, which are told once the film is made.
    pub fn of<'a>(
        &'a self,
        world: &'a World,
        record: impl Fn(&State, Fault) + Send + Sync,
    ) -> impl Picture<State> {
        Scene { drawing: self, world, record }
    }

    fn pieces(&self, world: &World, state: &[Value]) -> Result<Vec<Piece>> {
        let scenery = &world.spec.scenery;
        let mut pieces = match &self.pieces {
            Pieces::Layers(ground, still) => {
                layers::pieces(&scenery.layers[*still..], ground, world, state)?
            }
            Pieces::Variables(ground, roles) => roles.pieces(ground, world, state),
            Pieces::Chart(table) => table.pieces(state),
        };
        if let Some((place, caption)) = self.caption.clone().zip(scenery.caption.as_ref()) {
            pieces.push(place.labelled(world.evaluator(state).value(caption)?));
        }
        Ok(pieces)
    }

    fn focus(&self, world: &World, state: &State) -> Result<Option<Cell>> {
        Ok(match (&self.pieces, &world.spec.scenery.focus) {
            (Pieces::Layers(ground, _) | Pieces::Variables(ground, _), Some(focus)) => {
                ground.cell(&world.evaluator(&values(world, state)?).value(focus)?)
            }
            (Pieces::Variables(ground, roles), None) => roles.focus(ground, &values(world, state)?),
            _ => None,
        })
    }
}

/// The variables of a state, which can be drawn even after a limit has been reached.
fn values(world: &World, state: &State) -> Result<Vec<Value>> {
    world.layout.read(state, &mut Meter::allowing(u64::MAX))
}

struct Scene<'a, R> {
    drawing: &'a Drawing,
    world: &'a World,
    record: R,
}

impl<R: Fn(&State, Fault)> Scene<'_, R> {
    fn failed<T: Default>(&self, state: &State, fault: Fault) -> T {
        let words = self.world.describe(state);
        (self.record)(state, fault.noting(format_args!("; in the picture of the state {words}")));
        T::default()
    }
}

impl<R: Fn(&State, Fault) + Send + Sync> Picture<State> for Scene<'_, R> {
    fn board(&self) -> Board {
        self.drawing.board.clone()
    }

    fn pieces(&self, state: &State) -> Vec<Piece> {
        let world = self.world;
        let pieces = values(world, state).and_then(|state| self.drawing.pieces(world, &state));
        pieces.unwrap_or_else(|fault| self.failed(state, fault))
    }

    fn focus(&self, state: &State) -> Option<Cell> {
        self.drawing.focus(self.world, state).unwrap_or_else(|fault| self.failed(state, fault))
    }
}
