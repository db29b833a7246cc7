//! Dig the fewest cells of an island so that two of its craters are joined to the ocean.
//!
//! The best is either two separate channels or one that forks. A distance field gives each cell's
//! two nearest craters, and so the cost of forking there; the search digs in from the ocean and
//! chooses where to fork. The same field tells it which way to dig.

mod craters;
mod format;

pub(super) use format::IslandFormat;

use std::ops::RangeInclusive;
use std::sync::Arc;

use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use statewave::{Cost, Dense, Error, Field, Heuristic, Moves, Problem, Search};

use super::floor::{Cell, Position, SIDES};
use craters::{CRATER, Island};

#[derive(Debug)]
pub(super) struct Digging {
    island: Arc<Island>,
    nearest: Field<Cell>,
    /// The shortest channels of the two craters nearest to the ocean: length, crater and mouth.
    separate: Option<[(Cost, u32, Cell); 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Works {
    Untouched,
    /// One channel is dug from the ocean to this cell.
    Reached(Cell),
    /// From this cell it goes on to two craters.
    Forked(Cell),
    /// Two separate channels are dug.
    Separate,
}

impl Digging {
    fn new(island: &Arc<Island>, search: &Search) -> Result<Self, Error> {
        let nearest = search.field(&**island, 2)?;
        let channels = || {
            let from = |mouth| {
                nearest
                    .nearest(&**island, &mouth)
                    .map(move |(crater, length)| (length, crater, mouth))
            };
            island.land.border().flat_map(from)
        };
        let second = |first: (Cost, u32, Cell)| {
            Some([first, channels().filter(|other| other.1 != first.1).min()?])
        };
        let separate = channels().min().and_then(second);
        Ok(Self { island: Arc::clone(island), nearest, separate })
    }

    /// The cost of the two separate channels, which no fork worth making exceeds.
    fn separate_cost(&self) -> Option<Cost> {
        self.separate.map(|[first, second]| first.0 + second.0)
    }

    /// The cells that the move to `works` digs, in order.
    fn dug(&self, works: Works) -> Vec<Cell> {
        let inland = |crater, from: Cell| {
            let from_crater = self.nearest.path(&*self.island, crater, &from).unwrap_or_default();
            from_crater.into_iter().skip(1).rev()
        };
        match works {
            Works::Untouched => Vec::new(),
            Works::Reached(cell) => vec![cell],
            Works::Forked(cell) => {
                let craters = self.nearest.nearest(&*self.island, &cell);
                craters.flat_map(|(crater, _)| inland(crater, cell).skip(1)).collect()
            }
            Works::Separate => self
                .separate
                .iter()
                .flatten()
                .flat_map(|&(_, crater, mouth)| inland(crater, mouth))
                .collect(),
        }
    }

    /// The picture has a ring of ocean around the map.
    fn in_picture(&self, cell: Cell) -> Position {
        let (row, column) = self.island.land.position(cell);
        (row + 1, column + 1)
    }
}

impl Problem for Digging {
    type State = Works;
    type Move = Works;

    fn starts(&self) -> impl IntoIterator<Item = Works> {
        [Works::Untouched]
    }

    fn is_goal(&self, works: &Works) -> bool {
        matches!(works, Works::Forked(_) | Works::Separate)
    }

    fn successors(&self, works: &Works, out: &mut impl Moves<Works, Works>) {
        let (land, Some(separate_cost)) = (&self.island.land, self.separate_cost()) else { return };
        let mut push = |cost, works| out.push(works, cost, works);
        match *works {
            Works::Untouched => {
                push(separate_cost, Works::Separate);
                land.border().for_each(|cell| push(1, Works::Reached(cell)));
            }
            Works::Reached(cell) => {
                land.around(cell, &SIDES, |_, next| push(1, Works::Reached(next)));
                let mut branches =
                    self.nearest.nearest(&*self.island, &cell).map(|(_, length)| length - 1);
                if let (Some(first), Some(second)) = (branches.next(), branches.next())
                    && first + second < separate_cost
                {
                    push(first + second, Works::Forked(cell));
                }
            }
            Works::Forked(_) | Works::Separate => {}
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        0..=self.separate_cost().unwrap_or(1)
    }

    fn label(&self, _: &Works, works: &Works) -> String {
        match *works {
            Works::Reached(cell) => format!("dig {}", self.island.land.name(cell)),
            _ => self.describe(works),
        }
    }

    fn describe(&self, works: &Works) -> String {
        match *works {
            Works::Untouched => "nothing dug".to_owned(),
            Works::Reached(cell) => format!("a channel to {}", self.island.land.name(cell)),
            Works::Forked(cell) => {
                format!("a fork to two craters at {}", self.island.land.name(cell))
            }
            Works::Separate => "two separate channels".to_owned(),
        }
    }

    fn as_dense(&self) -> Option<impl Dense<Works>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Works>> {
        Some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<Works>> {
        Some(self)
    }
}

/// Wherever a channel forks, it has yet to come beside a crater as far as the second nearest.
impl Heuristic<Works> for Digging {
    fn estimate(&self, works: &Works) -> Option<Cost> {
        match works {
            Works::Reached(cell) => Some(self.nearest.nearest(&*self.island, cell).nth(1)?.1 - 1),
            _ => Some(0),
        }
    }

    fn is_proved(&self) -> bool {
        true
    }
}

/// The first two cells lie in the floor's margin, so their ranks are spare.
impl Dense<Works> for Digging {
    fn bound(&self) -> u64 {
        self.island.land.bound() * 2
    }

    fn rank(&self, works: &Works) -> u64 {
        match *works {
            Works::Untouched => 0,
            Works::Separate => 1,
            Works::Reached(cell) => cell.into(),
            Works::Forked(cell) => self.island.land.bound() + u64::from(cell),
        }
    }

    fn unrank(&self, rank: u64) -> Works {
        match (rank, rank.checked_sub(self.island.land.bound())) {
            (0, _) => Works::Untouched,
            (1, _) => Works::Separate,
            (cell, None) => Works::Reached(cell as Cell),
            (_, Some(cell)) => Works::Forked(cell as Cell),
        }
    }
}

impl Picture<Works> for Digging {
    fn board(&self) -> Board {
        let map = &self.island.map;
        let tile = |row: usize, column: usize| match map
            .row(row.wrapping_sub(1))
            .get(column.wrapping_sub(1))
        {
            None => Tile::Water,
            Some(&CRATER) => Tile::Hazard,
            Some(_) => Tile::Grass,
        };
        Board::squares(map.height() + 2, map.width() + 2, tile).channelled(Colour::Blue)
    }

    fn pieces(&self, works: &Works) -> Vec<Piece> {
        let fork = if let Works::Forked(cell) = *works { Some(cell) } else { None };
        let water = |cell| Piece::new(self.in_picture(cell), Shape::Block, Colour::Blue);
        self.dug(*works).into_iter().chain(fork).map(water).collect()
    }

    fn focus(&self, works: &Works) -> Option<Position> {
        match *works {
            Works::Reached(cell) | Works::Forked(cell) => Some(self.in_picture(cell)),
            Works::Untouched | Works::Separate => None,
        }
    }
}
