//! The board, and which of its cells a value stands for.

use std::collections::{BTreeMap, HashSet};
use std::f64::consts::TAU;
use std::sync::Arc;

use statewave::scene::{Board, Colour, Piece, Shape, Tile, Tiling};

use super::Cell;
use crate::fault::{Fault, Result};
use crate::spec;
use crate::value::{Frame, Grid, Value};
use crate::world::World;

/// Beyond these, nothing could be made out.
const MOST_NODES: u64 = 64;
const MOST_BLANK_CELLS: i64 = 1 << 22;

pub(super) enum Backdrop {
    Grid(Arc<Grid>),
    Blank {
        size: Cell,
        tile: Tile,
    },
    /// Nodes round a circle, in a square of this side.
    Ring {
        side: usize,
        nodes: BTreeMap<Value, Cell>,
    },
}

impl Backdrop {
    /// `None` if the spec suggests none, or one that is too large.
    pub fn new(world: &World) -> Result<Option<Self>> {
        let (scenery, mut evaluator) = (&world.spec.scenery, world.evaluator(&[]));
        let grid = |value: &Value| match value {
            Value::Grid(grid) => Some(Self::Grid(Arc::clone(grid))),
            _ => None,
        };
        Ok(match &scenery.ground {
            Some(spec::Ground::Grid(chosen)) => grid(&evaluator.value(chosen)?),
            Some(spec::Ground::Blank(size)) => {
                let (rows, columns) = evaluator.value(size)?.vector().unwrap_or_default();
                let (rows, columns) = (rows.max(1), columns.max(1));
                let size = (rows as usize, columns as usize);
                (rows.saturating_mul(columns) <= MOST_BLANK_CELLS)
                    .then_some(Self::Blank { size, tile: Tile::Paper })
            }
            Some(spec::Ground::Nodes(nodes)) => Self::ring(&evaluator.value(nodes)?),
            None => match (
                world.constants.named.iter().find_map(grid).or_else(|| Self::indexed(world)),
                scenery.layers.first(),
            ) {
                (None, Some(layer)) => {
                    return Err(Fault::at(
                        layer.at.at,
                        "there is no grid to draw on, so `[picture]` needs `board` or `nodes`",
                    ));
                }
                (ground, _) => ground,
            },
        })
    }

    /// The positions that index the first array that fills a rectangle from the origin.
    fn indexed(world: &World) -> Option<Self> {
        let arrays = world.layout.variables.iter().filter_map(|variable| variable.keys.as_ref());
        let mut frames = arrays.filter_map(|keys| {
            Frame::around(keys.listed.iter().cloned())
                .filter(|it| it.area() == keys.listed.len() as u64)
        });
        let frame = frames.find(|frame| (frame.top, frame.left) == (0, 0))?;
        Some(Self::Blank { size: (frame.rows as usize, frame.columns as usize), tile: Tile::Floor })
    }

    /// Clockwise from the top, some two and a half cells apart.
    fn ring(nodes: &Value) -> Option<Self> {
        let count = Some(nodes.len()).filter(|&count| count <= MOST_NODES)? as f64;
        let radius = (count * 0.4).ceil().max(3.0);
        let place = |(node, number): (Value, u32)| {
            let (sin, cos) = (TAU * f64::from(number) / count).sin_cos();
            // Rounding away from the middle keeps the two halves alike.
            let along =
                |part: f64| (radius + ((radius * part * 1e6).round() / 1e6).round()) as usize;
            (node, (along(-cos), along(sin)))
        };
        #[expect(clippy::mutable_key_type, reason = "a value's caches play no part in its order")]
        let mut cells = BTreeMap::new();
        cells.extend(nodes.members().zip(0..).map(place));
        Some(Self::Ring { side: 2 * radius as usize + 1, nodes: cells })
    }

    pub fn size(&self) -> Cell {
        match self {
            Self::Grid(grid) => (grid.frame().rows as usize, grid.frame().columns as usize),
            Self::Blank { size, .. } => *size,
            Self::Ring { side, .. } => (*side, *side),
        }
    }

    /// The cell of a node or of a vector, if it is on the board.
    pub fn cell(&self, place: &Value) -> Option<Cell> {
        if let Self::Ring { nodes, .. } = self
            && nodes
                .keys()
                .next()
                .is_some_and(|node| node.vector().is_some() == place.vector().is_some())
        {
            return nodes.get(place).copied();
        }
        let ((row, column), (rows, columns)) = (place.vector()?, self.size());
        let is_on = match self {
            Self::Grid(grid) => grid.get((row, column)).is_some(),
            _ => (0..rows as i64).contains(&row) && (0..columns as i64).contains(&column),
        };
        is_on.then_some((row as usize, column as usize))
    }

    /// The tiles. In a grid `#` is a wall, except on the cells that are `taken` by pieces.
    pub fn board(&self, world: &World, taken: &[Cell]) -> Result<Board> {
        let ((rows, columns), taken) = (self.size(), HashSet::<&Cell>::from_iter(taken));
        world.search.check_room((rows * columns) as u64)?;
        let mut board = Board::squares(rows, columns, |row, column| match self {
            Self::Grid(grid) => match grid.get((row as i64, column as i64)) {
                None => Tile::Void,
                Some('#') if !taken.contains(&(row, column)) => Tile::Wall,
                Some(_) => Tile::Floor,
            },
            Self::Blank { tile, .. } => *tile,
            Self::Ring { .. } => Tile::Paper,
        });
        self.each_tile(world, &mut |(row, column), tile| board.rows[row][column] = tile)?;
        if world.spec.scenery.is_hexagonal {
            board.tiling = Tiling::Hexagonal;
            for row in &mut board.rows {
                row.truncate(
                    row.iter().rposition(|&tile| tile != Tile::Void).map_or(0, |last| last + 1),
                );
            }
        }
        Ok(board)
    }

    /// The [board](Self::board) with a grid's other characters written on the floor, unless they only
    /// mark where a piece starts or `[picture]` gives their cells a tile.
    pub fn lettered(&self, world: &World, taken: &[Cell]) -> Result<Board> {
        let mut board = self.board(world, taken)?;
        let Self::Grid(grid) = self else { return Ok(board) };
        let mut plain = HashSet::<Cell>::from_iter(taken.iter().copied());
        self.each_tile(world, &mut |cell, _| _ = plain.insert(cell))?;
        // Where spaces are the floor, as in Sokoban, a dot is a target.
        let dots_are_floor = !grid.cells().contains(&' ');
        for (row, chars) in grid.rows().enumerate() {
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

    /// Visits the cells that `[picture]` gives a tile, in its order.
    fn each_tile(&self, world: &World, visit: &mut dyn FnMut(Cell, Tile)) -> Result<()> {
        for (tile, cells) in &world.spec.scenery.tiles {
            let mut evaluator = world.evaluator(&[]);
            for member in evaluator.value(cells)?.members() {
                evaluator.meter.spend(1)?;
                self.cell(&member).into_iter().for_each(|cell| visit(cell, *tile));
            }
        }
        Ok(())
    }
}
