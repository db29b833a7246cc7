//! A level as it is drawn.

use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};

use super::model::Position;
use super::squares::{Square, Squares};

#[derive(Clone, Debug)]
pub(crate) struct Level {
    pub rows: usize,
    pub columns: usize,
    pub walls: Squares,
    /// Where the player could walk if there were no boxes. Walls enclose it.
    pub floor: Squares,
    /// As many as the boxes. Both are in reading order, and some may be walled off from the floor.
    pub targets: Vec<Square>,
    pub boxes: Vec<Square>,
    pub player: Square,
}

impl Level {
    /// The first square of each region into which boxes cut the floor.
    pub fn regions(&self, boxes: &[Square]) -> Vec<Square> {
        let (mut rest, mut firsts) = (self.floor.without(boxes), Vec::new());
        while let Some(first) = { rest.iter().next() } {
            rest.region(first).0.iter().for_each(|square| rest.remove(square));
            firsts.push(first);
        }
        firsts
    }

    /// A position in XSB, with `|` between the rows and `-` for the floor.
    pub fn draw(&self, boxes: &[Square], player: Square) -> String {
        let letter = |square| match self.targets.contains(&square) {
            _ if self.walls.contains(square) => '#',
            true if square == player => '+',
            true if boxes.contains(&square) => '*',
            true => '.',
            false if square == player => '@',
            false if boxes.contains(&square) => '$',
            false => '-',
        };
        let row = |row| (0..self.columns).map(|column| letter(Square::new(row, column))).collect();
        (0..self.rows).map(row).collect::<Vec<String>>().join("|")
    }
}

impl Picture<Position> for Level {
    fn board(&self) -> Board {
        let tile = |row, column| match Square::new(row, column) {
            square if self.walls.contains(square) => Tile::Wall,
            square if self.floor.contains(square) || self.targets.contains(&square) => Tile::Floor,
            _ => Tile::Void,
        };
        let ring = |target: &Square| Piece::new(target.place(), Shape::Ring, Colour::Red);
        Board::squares(self.rows, self.columns, tile).marked(self.targets.iter().map(ring))
    }

    fn pieces(&self, position: &Position) -> Vec<Piece> {
        let crates = position.boxes.iter().map(|at| {
            let colour = if self.targets.contains(at) { Colour::Green } else { Colour::Brown };
            Piece::new(at.place(), Shape::Planks, colour)
        });
        crates.chain([Piece::new(position.player.place(), Shape::Disc, Colour::Blue)]).collect()
    }
}
