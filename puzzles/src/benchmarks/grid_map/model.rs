//! The shortest way between two cells of a map.

use std::ops::RangeInclusive;
use std::sync::Arc;

use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use statewave::{Cost, Dense, Heuristic, Moves, Problem, Reversible};

use super::landmarks::Landmark;
use super::map::{Cell, DIAGONAL, GROUND, Heading, Map, STRAIGHT, SWAMP, WATER};

#[derive(Debug)]
pub(crate) struct Route {
    pub map: Arc<Map>,
    pub from: Cell,
    pub to: Cell,
    /// Without any, the estimate is the octile distance.
    pub landmarks: Vec<Landmark>,
}

impl Route {
    pub fn new(map: &Arc<Map>, from: Cell, to: Cell) -> Self {
        Self { map: Arc::clone(map), from, to, landmarks: Vec::new() }
    }

    /// Whether neither end is on an obstacle.
    pub fn is_open(&self) -> bool {
        self.map.terrain(self.from) != 0 && self.map.terrain(self.to) != 0
    }
}

impl Problem for Route {
    type State = Cell;
    type Move = Heading;

    fn starts(&self) -> impl IntoIterator<Item = Cell> {
        self.is_open().then_some(self.from)
    }

    #[inline(always)]
    fn is_goal(&self, &cell: &Cell) -> bool {
        cell == self.to
    }

    #[inline(always)]
    fn successors(&self, &cell: &Cell, out: &mut impl Moves<Cell, Heading>) {
        for heading in self.map.exits(cell) {
            out.push(heading, heading.cost(), cell.step(heading));
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        STRAIGHT..=DIAGONAL
    }

    fn is_undoable(&self) -> bool {
        true
    }

    fn label(&self, _: &Cell, heading: &Heading) -> String {
        heading.name().to_owned()
    }

    fn describe(&self, cell: &Cell) -> String {
        cell.to_string()
    }

    fn as_dense(&self) -> Option<impl Dense<Cell>> {
        Some(self)
    }

    fn as_reversible(&self) -> Option<impl Reversible<Cell>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Cell>> {
        Some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<Cell>> {
        Some(self)
    }
}

impl Dense<Cell> for Route {
    fn bound(&self) -> u64 {
        self.map.len() as u64
    }

    #[inline(always)]
    fn rank(&self, &cell: &Cell) -> u64 {
        self.map.index(cell) as u64
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Cell {
        self.map.cell(rank as u32)
    }
}

impl Reversible<Cell> for Route {
    fn goals(&self) -> impl IntoIterator<Item = Cell> {
        self.is_open().then_some(self.to)
    }

    fn predecessors(&self, &cell: &Cell, out: &mut impl Moves<Cell, ()>) {
        self.map.exits(cell).for_each(|side| out.push((), side.cost(), cell.step(side)));
    }
}

impl Heuristic<Cell> for Route {
    #[inline]
    fn estimate(&self, &cell: &Cell) -> Option<Cost> {
        let improve = |best: Cost, mark: &Landmark| Some(best.max(mark.estimate(self, cell)?));
        self.landmarks.iter().try_fold(cell.octile(self.to), improve)
    }

    fn is_proved(&self) -> bool {
        true
    }
}

impl Picture<Cell> for Route {
    fn board(&self) -> Board {
        let tile = |y, x| match self.map.terrain(Cell::new(x, y)) {
            GROUND => Tile::Floor,
            SWAMP => Tile::Sand,
            WATER => Tile::Water,
            _ => Tile::Wall,
        };
        Board::squares(self.map.height, self.map.width, tile).marked([
            Piece::new(self.from.place(), Shape::Dot, Colour::Green),
            Piece::new(self.to.place(), Shape::Ring, Colour::Red),
        ])
    }

    fn pieces(&self, cell: &Cell) -> Vec<Piece> {
        vec![Piece::new(cell.place(), Shape::Disc, Colour::Orange)]
    }

    fn focus(&self, cell: &Cell) -> Option<(usize, usize)> {
        Some(cell.place())
    }
}
