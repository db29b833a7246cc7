//! A bee enters a hexagonal comb at its rim and walks home, avoiding her enemies' cells.

mod format;

pub(super) use format::BeeFormat;

use std::sync::Arc;

use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use statewave::text::Grid;
use statewave::{Dense, Lattice, Moves, Problem};

use super::floor::{Cell, Floor, Ground, Position, Step, name};

const ENEMY: u8 = b'V';

/// With the lower rows shifted right, the six neighbours are the same steps everywhere.
const STEPS: [Step; 6] = [(0, 1), (1, 1), (1, 0), (0, -1), (-1, -1), (-1, 0)];
const HEADINGS: [&str; 6] =
    ["east", "south-east", "south-west", "west", "north-west", "north-east"];

#[derive(Clone, Debug)]
pub(super) struct Comb {
    rows: Arc<Grid>,
    floor: Ground,
    home: Cell,
}

/// She starts outside a cell of the rim, so that the cost counts the first cell too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Bee {
    cell: Cell,
    is_inside: bool,
}

/// How far a row is shifted, in a comb of so many rows.
fn shift(row: usize, rows: usize) -> usize {
    row.saturating_sub(rows / 2)
}

impl Comb {
    fn new(rows: Grid, home: Position) -> Self {
        let size = rows.height();
        let floor = Floor::of_shifted(&rows, size, |row| shift(row, size), |cell| cell != ENEMY);
        let home = (home.0, home.1 + shift(home.0, size));
        Self { rows: rows.into(), home: floor.cell(home), floor: Ground::new(floor, &STEPS, home) }
    }

    /// A cell's row, and its place in that row.
    fn position(&self, cell: Cell) -> Position {
        let (row, column) = self.floor.position(cell);
        (row, column - shift(row, self.rows.height()))
    }
}

impl Problem for Comb {
    type State = Bee;
    type Move = Option<&'static str>;

    fn starts(&self) -> impl IntoIterator<Item = Bee> {
        let size = self.rows.height();
        let rim = (0..size).flat_map(move |row| {
            let len = self.rows.row(row).len();
            let gap = if row == 0 || row + 1 == size { 1 } else { len - 1 };
            (0..len)
                .step_by(gap)
                .map(move |column| self.floor.cell((row, column + shift(row, size))))
        });
        rim.filter(|&cell| self.floor.contains(cell)).map(|cell| Bee { cell, is_inside: false })
    }

    #[inline(always)]
    fn is_goal(&self, bee: &Bee) -> bool {
        bee.is_inside && bee.cell == self.home
    }

    #[inline(always)]
    fn successors(&self, bee: &Bee, out: &mut impl Moves<Bee, Self::Move>) {
        if !bee.is_inside {
            return out.push(None, 1, Bee { is_inside: true, ..*bee });
        }
        let heading = |index| Some(HEADINGS[usize::from(index)]);
        self.floor.around(
            bee.cell,
            &STEPS,
            #[inline(always)]
            |index, cell| out.push(heading(index), 1, Bee { cell, is_inside: true }),
        );
    }

    fn label(&self, from: &Bee, heading: &Self::Move) -> String {
        heading.map_or_else(|| format!("enter {}", name(self.position(from.cell))), str::to_owned)
    }

    fn describe(&self, bee: &Bee) -> String {
        format!("{}{}", if bee.is_inside { "" } else { "outside " }, name(self.position(bee.cell)))
    }

    fn identity(&self) -> Option<String> {
        Some(format!("to {} on {}", name(self.position(self.home)), self.floor.identity()))
    }

    fn as_dense(&self) -> Option<impl Dense<Bee>> {
        Some(self)
    }

    fn as_lattice(&self) -> Option<&dyn Lattice> {
        Some(&self.floor)
    }

    fn as_picture(&self) -> Option<impl Picture<Bee>> {
        Some(self)
    }
}

impl Dense<Bee> for Comb {
    fn bound(&self) -> u64 {
        self.floor.bound() * 2
    }

    #[inline(always)]
    fn rank(&self, bee: &Bee) -> u64 {
        u64::from(bee.cell) + u64::from(!bee.is_inside) * self.floor.bound()
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Bee {
        let outside = rank.checked_sub(self.floor.bound());
        Bee { cell: outside.unwrap_or(rank) as Cell, is_inside: outside.is_none() }
    }
}

impl Picture<Bee> for Comb {
    fn board(&self) -> Board {
        let tile = |&cell| if cell == ENEMY { Tile::Hazard } else { Tile::Sand };
        let rows = (0..self.rows.height()).map(|row| self.rows.row(row).iter().map(tile).collect());
        Board::hexagons(rows.collect()).marked([Piece::new(
            self.position(self.home),
            Shape::Ring,
            Colour::Green,
        )])
    }

    fn pieces(&self, bee: &Bee) -> Vec<Piece> {
        Vec::from_iter(self.focus(bee).map(|at| Piece::new(at, Shape::Disc, Colour::Yellow)))
    }

    fn focus(&self, bee: &Bee) -> Option<Position> {
        bee.is_inside.then(|| self.position(bee.cell))
    }
}
