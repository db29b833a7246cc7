//! A picture for any spec with a grid: the grid is the board, and each variable that holds
//! positions in it gives pieces.

use std::collections::HashSet;
use std::sync::Arc;

use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use statewave::text::{Alphabet, Source};
use statewave_task::State;

use crate::fault::Result;
use crate::layout::Placed;
use crate::value::{DIRECTIONS, Frame, Grid, Value};
use crate::world::World;

const COLOURS: [Colour; 6] =
    [Colour::Red, Colour::Blue, Colour::Orange, Colour::Green, Colour::Purple, Colour::Yellow];

type Cell = (usize, usize);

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

pub(crate) struct Drawing {
    grid: Arc<Grid>,
    roles: Vec<Role>,
    board: Board,
}

fn cell(grid: &Grid, value: &Value) -> Option<Cell> {
    let (row, column) = value.vector()?;
    grid.get((row, column)).map(|_| (row as usize, column as usize))
}

fn heading(value: &Value) -> Option<char> {
    let place = DIRECTIONS.iter().position(|&direction| Some(direction) == value.vector())?;
    Some(['↑', '→', '↓', '←'][place])
}

fn role(grid: &Grid, variable: &Placed) -> Role {
    let Some(domain) = variable.slots.first().map(|slot| &slot.domain) else { return Role::Hidden };
    let keys = variable.keys.as_ref().map(|keys| &keys.listed);
    if keys.is_none() && domain.members().all(|member| heading(&member).is_some()) {
        Role::Heading
    } else if domain.members().all(|member| cell(grid, &member).is_some()) {
        Role::Pieces((1, 1))
    } else if keys.is_some_and(|keys| keys.iter().all(|key| cell(grid, key).is_some())) {
        Role::Labels
    } else {
        Role::Hidden
    }
}

/// For a spec that has no grid, one of the positions that index its first such array.
fn blank_grid(world: &World) -> Option<Arc<Grid>> {
    let mut arrays = world.layout.variables.iter().filter_map(|variable| variable.keys.as_ref());
    let frame = arrays.find_map(|keys| {
        let frame = Frame::around(keys.listed.iter().cloned())?;
        ((frame.top, frame.left) == (0, 0) && frame.area() == keys.listed.len() as u64)
            .then_some(frame)
    })?;
    let text = (".".repeat(frame.columns as usize) + "\n").repeat(frame.rows as usize);
    let (source, alphabet) = (Arc::new(Source::new("board", text)), Alphabet::new("."));
    let rows = source.reader().rows(&alphabet, None, |_| None).ok()?;
    Some(Arc::new(Grid::new(source, rows, &alphabet)))
}

impl Drawing {
    /// `None` if there is no grid, or nothing moves on it.
    pub fn new(world: &World, start: Option<&State>) -> Result<Option<Self>> {
        let (scenery, mut evaluator) = (&world.spec.scenery, world.evaluator(&[]));
        let chosen = scenery.grid.as_ref().map(|grid| evaluator.value(grid)).transpose()?;
        let grid = chosen.iter().chain(&world.constants.named).find_map(|value| match value {
            Value::Grid(grid) => Some(Arc::clone(grid)),
            _ => None,
        });
        let Some(grid) = grid.or_else(|| blank_grid(world)) else { return Ok(None) };
        let mut roles: Vec<_> = world.layout.variables.iter().map(|v| role(&grid, v)).collect();
        for (variable, size) in &scenery.sizes {
            let ((rows, columns), frame) =
                (evaluator.value(size)?.vector().unwrap_or((1, 1)), grid.frame());
            let side = |side: i64, most: u64| side.min(most as i64).max(1) as usize;
            roles[*variable] = Role::Pieces((side(rows, frame.rows), side(columns, frame.columns)));
        }
        if !roles.iter().any(|role| matches!(role, Role::Pieces(_) | Role::Labels)) {
            return Ok(None);
        }
        let mut drawing = Self { grid, roles, board: Board::squares(0, 0, |_, _| Tile::Floor) };
        drawing.board = drawing.ground(world, start)?;
        Ok(Some(drawing))
    }

    /// `#` is a wall. Other characters are written on the floor, unless they only mark where a
    /// piece starts or `[picture]` gives their cells a tile.
    fn ground(&self, world: &World, start: Option<&State>) -> Result<Board> {
        let pieces = start.map(|start| self.of(world).pieces(start)).unwrap_or_default();
        let mut plain: HashSet<Cell> = pieces.iter().map(|piece| piece.at).collect();
        let frame = self.grid.frame();
        world.search.check_room(frame.area())?;
        let mut board =
            Board::squares(frame.rows as usize, frame.columns as usize, |row, column| {
                match self.grid.get((row as i64, column as i64)) {
                    None => Tile::Void,
                    Some('#') if !plain.contains(&(row, column)) => Tile::Wall,
                    Some(_) => Tile::Floor,
                }
            });
        for (tile, cells) in &world.spec.scenery.tiles {
            let cells = world.evaluator(&[]).value(cells)?;
            for (row, column) in cells.members().filter_map(|member| cell(&self.grid, &member)) {
                board.rows[row][column] = *tile;
                plain.insert((row, column));
            }
        }
        // Where spaces are the floor, as in Sokoban, a dot is a target.
        let dots_are_floor = !self.grid.cells().contains(&' ');
        for (row, chars) in self.grid.rows().enumerate() {
            board.marks.extend(chars.iter().enumerate().filter_map(|(column, &ch)| match ch {
                ' ' | '#' => None,
                '.' if dots_are_floor => None,
                _ if plain.contains(&(row, column)) => None,
                '.' => Some(Piece::new((row, column), Shape::Ring, Colour::Green)),
                _ => Some(Piece::new((row, column), Shape::Glyph, Colour::Grey).labelled(ch)),
            }));
        }
        Ok(board)
    }

    pub fn of<'a>(&'a self, world: &'a World) -> impl Picture<State> {
        Scene { drawing: self, world }
    }
}

struct Scene<'a> {
    drawing: &'a Drawing,
    world: &'a World,
}

impl Scene<'_> {
    fn variables(&self, state: &State) -> Vec<(Role, Value)> {
        let values = self.world.layout.read(state, &mut crate::meter::Meter::allowing(u64::MAX));
        self.drawing.roles.iter().copied().zip(values.unwrap_or_default()).collect()
    }

    /// The pieces of a position or a set of positions.
    fn place(&self, value: &Value, size: Cell, colour: Colour, text: &str) -> Vec<Piece> {
        let shape = match value {
            _ if size != (1, 1) => Shape::Planks,
            Value::Vector(..) => Shape::Disc,
            _ => Shape::Block,
        };
        let cells = value.members().chain([value.clone()]);
        let cells = cells.filter_map(|member| cell(&self.drawing.grid, &member));
        cells.map(|at| Piece::new(at, shape, colour).sized(size.0, size.1).labelled(text)).collect()
    }
}

impl Picture<State> for Scene<'_> {
    fn board(&self) -> Board {
        self.drawing.board.clone()
    }

    fn pieces(&self, state: &State) -> Vec<Piece> {
        let variables = self.variables(state);
        let headings = variables.iter().filter(|(role, _)| *role == Role::Heading);
        let mut headings = headings.filter_map(|(_, value)| heading(value));
        let is_set = |(role, value): &&(Role, Value)| {
            matches!(role, Role::Pieces(_))
                && !matches!(value, Value::Vector(..) | Value::Array(..))
        };
        let has_rival_sets = variables.iter().filter(is_set).count() > 1;
        let (mut colours, mut pieces) = (COLOURS.into_iter().cycle(), Vec::new());
        let mut colour = || colours.next().unwrap_or(Colour::Grey);
        for ((role, value), variable) in variables.iter().zip(&self.world.spec.variables) {
            match (*role, value) {
                (Role::Pieces(size), Value::Array(keys, elements)) => {
                    for (key, element) in keys.listed.iter().zip(&elements.items) {
                        pieces.extend(self.place(element, size, colour(), &key.to_string()));
                    }
                }
                (Role::Pieces(size), _) => {
                    let sign = match value {
                        Value::Vector(..) => headings.next(),
                        // Colour alone would not tell them apart in plain text.
                        _ => variable.name.chars().next().filter(|_| has_rival_sets),
                    };
                    pieces.extend(self.place(value, size, colour(), &String::from_iter(sign)));
                }
                (Role::Labels, Value::Array(keys, elements)) => {
                    for (key, element) in keys.listed.iter().zip(&elements.items) {
                        let at = cell(&self.drawing.grid, key).unwrap_or_default();
                        pieces.push(Piece::new(at, Shape::Block, Colour::White).labelled(element));
                    }
                }
                _ => {}
            }
        }
        // What walks is drawn over what lies about.
        pieces.sort_by_key(|piece| piece.shape == Shape::Disc);
        pieces
    }

    fn focus(&self, state: &State) -> Option<Cell> {
        let variables = self.variables(state);
        let mut pieces = variables.iter().filter(|(role, _)| matches!(role, Role::Pieces(_)));
        pieces.find_map(|(_, value)| cell(&self.drawing.grid, value))
    }
}
