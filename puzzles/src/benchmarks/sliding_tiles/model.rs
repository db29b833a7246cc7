//! The sliding puzzle: a move takes the blank one step, and the tile there takes its place.

use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use statewave::{Cost, Dense, Heuristic, Moves, Packed, Problem, RankMoves, Reversible};

use super::board::{FIELD, Frame, Goal, Slide, Tiles};
use super::patterns::Patterns;
use super::ranks::Ranks;
use crate::benchmarks::direction::Direction;

/// Its states are the half of all arrangements that holds the start, which may not hold the goal.
#[derive(Debug)]
pub(crate) struct Sliding {
    frame: Frame,
    pub start: Tiles,
    goal: Tiles,
    is_solvable: bool,
    ranks: Option<Ranks>,
    /// By the blank's cell and direction.
    slides: Box<[[Option<Slide>; 4]; 32]>,
    /// By tile and cell: the steps to its home.
    distances: Box<[[u8; 32]; 32]>,
    /// Without them the estimate is the Manhattan distance.
    pub patterns: Option<Patterns>,
}

impl Sliding {
    pub fn new(frame: Frame, start: Tiles, goal: Goal) -> Self {
        let slides = Box::new(std::array::from_fn(|blank| {
            let to = |way| frame.neighbour(blank, way).filter(|_| blank < frame.cells());
            Direction::ALL.map(|way| Some(Slide::new(blank, to(way)?)))
        }));
        let homes = goal.homes(frame);
        let distances = Box::new(std::array::from_fn(|tile| {
            let home = frame.place(homes.get(tile).copied().unwrap_or(0));
            let steps = |(row, column)| home.0.abs_diff(row) + home.1.abs_diff(column);
            std::array::from_fn(|cell| steps(frame.place(cell)) as u8)
        }));
        let goal = goal.tiles(frame);
        let is_solvable = frame.connects(start, goal);
        let ranks = Ranks::new(frame, start);
        Self { frame, start, goal, is_solvable, ranks, slides, distances, patterns: None }
    }

    /// The arrangement after the blank has moved, unless the frame is in its way.
    #[inline(always)]
    pub fn slide(&self, tiles: Tiles, direction: Direction) -> Option<Tiles> {
        Some(self.slides[tiles.blank()][direction as usize].as_ref()?.apply(tiles, direction))
    }

    /// Written out, not a loop, so that each direction compiles to its own few instructions.
    #[inline(always)]
    fn slide_all<M>(
        &self,
        tiles: Tiles,
        name: impl Fn(Direction) -> M,
        out: &mut impl Moves<Tiles, M>,
    ) {
        if let Some(next) = self.slide(tiles, Direction::Up) {
            out.push(name(Direction::Up), 1, next);
        }
        if let Some(next) = self.slide(tiles, Direction::Left) {
            out.push(name(Direction::Left), 1, next);
        }
        if let Some(next) = self.slide(tiles, Direction::Right) {
            out.push(name(Direction::Right), 1, next);
        }
        if let Some(next) = self.slide(tiles, Direction::Down) {
            out.push(name(Direction::Down), 1, next);
        }
    }

    #[inline(always)]
    fn distance(&self, tile: usize, cell: usize) -> Cost {
        self.distances[tile][cell].into()
    }
}

impl Problem for Sliding {
    type State = Tiles;
    type Move = Direction;

    fn starts(&self) -> impl IntoIterator<Item = Tiles> {
        [self.start]
    }

    #[inline(always)]
    fn is_goal(&self, &tiles: &Tiles) -> bool {
        tiles == self.goal
    }

    #[inline(always)]
    fn successors(&self, &tiles: &Tiles, out: &mut impl Moves<Tiles, Direction>) {
        self.slide_all(tiles, |direction| direction, out);
    }

    fn is_undoable(&self) -> bool {
        true
    }

    fn label(&self, _: &Tiles, direction: &Direction) -> String {
        direction.letter().into()
    }

    fn describe(&self, tiles: &Tiles) -> String {
        let number = |cell| if cell == tiles.blank() { 0 } else { tiles.on(cell) + 1 };
        let numbers = Vec::from_iter((0..self.frame.cells()).map(|cell| number(cell).to_string()));
        Vec::from_iter(numbers.chunks(self.frame.columns).map(|row| row.join(" "))).join(" / ")
    }

    fn identity(&self) -> Option<String> {
        self.is_solvable.then(|| format!("sliding-tiles to {}", self.describe(&self.goal)))
    }

    #[inline(always)]
    fn as_dense(&self) -> Option<impl Dense<Tiles>> {
        self.ranks
    }

    fn as_rank_moves(&self) -> Option<&dyn RankMoves> {
        self.ranks.map(|_| self as _)
    }

    fn as_packed(&self) -> Option<impl Packed<Tiles>> {
        Some(self)
    }

    fn as_reversible(&self) -> Option<impl Reversible<Tiles>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Tiles>> {
        Some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<Tiles>> {
        Some(self)
    }
}

impl RankMoves for Sliding {
    fn append(&self, ranks: &[u32], next: &mut Vec<u32>) {
        let (Some(numbering), columns) = (self.ranks, self.frame.columns) else { return };
        for &rank in ranks {
            let code = numbering.code(rank);
            let [up, left, right, down] = self.slides[code.blank].each_ref().map(Option::is_some);
            if up {
                next.push(numbering.slid(&code, code.blank - columns));
            }
            if left {
                next.push(rank - 1);
            }
            if right {
                next.push(rank + 1);
            }
            if down {
                next.push(numbering.slid(&code, code.blank + columns));
            }
        }
    }
}

/// The blank's cell, and then the tiles.
impl Packed<Tiles> for Sliding {
    fn width(&self) -> usize {
        (FIELD * self.frame.cells()).div_ceil(8)
    }

    #[inline]
    fn pack(&self, tiles: &Tiles, bytes: &mut [u8]) {
        let bits = tiles.order() << FIELD | tiles.blank() as u128;
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
    }

    #[inline]
    fn unpack(&self, bytes: &[u8], tiles: &mut Tiles) {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        *tiles = Tiles::from_parts(bits >> FIELD, bits as usize % 32);
    }
}

impl Reversible<Tiles> for Sliding {
    fn goals(&self) -> impl IntoIterator<Item = Tiles> {
        self.is_solvable.then_some(self.goal)
    }

    #[inline(always)]
    fn predecessors(&self, &tiles: &Tiles, out: &mut impl Moves<Tiles, ()>) {
        self.slide_all(tiles, |_| (), out);
    }
}

impl Heuristic<Tiles> for Sliding {
    #[inline]
    fn estimate(&self, &tiles: &Tiles) -> Option<Cost> {
        let steps = |(cell, tile)| self.distance(tile, cell);
        match &self.patterns {
            _ if !self.is_solvable => None,
            Some(patterns) => patterns.estimate(tiles, Cost::MAX),
            None => Some(tiles.placed(self.frame.tiles()).map(steps).sum()),
        }
    }

    #[inline(always)]
    fn update(&self, from: &Tiles, estimate: Cost, next: &Tiles) -> Option<Cost> {
        if let Some(patterns) = &self.patterns {
            // One move changes one group's distance by at most one.
            return patterns.estimate(*next, estimate + 1);
        }
        let tile = from.on(next.blank());
        Some(estimate + self.distance(tile, from.blank()) - self.distance(tile, next.blank()))
    }

    fn is_proved(&self) -> bool {
        true
    }
}

impl Picture<Tiles> for Sliding {
    fn board(&self) -> Board {
        Board::squares(self.frame.rows, self.frame.columns, |_, _| Tile::Floor)
    }

    fn pieces(&self, tiles: &Tiles) -> Vec<Piece> {
        let piece = |(cell, tile)| {
            let colour = if self.distance(tile, cell) == 0 { Colour::Green } else { Colour::Blue };
            Piece::new(self.frame.place(cell), Shape::Block, colour).labelled(tile + 1)
        };
        tiles.placed(self.frame.tiles()).map(piece).collect()
    }
}
