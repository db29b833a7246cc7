//! A white king takes every black piece, never stepping on an attacked square. Black never moves.
//!
//! Between two captures nothing changes but the king's square, so on a small board one move of the
//! model is a whole walk to a piece. That leaves a state for each capture, not for each square.

mod army;
mod format;
mod leg;
#[cfg(test)]
mod tests;
mod tour;
mod walks;

pub(crate) use format::KingCapture;

use std::ops::RangeInclusive;

use cozy_chess::{Color, Piece};
use statewave::scene::{self, Board, Picture};
use statewave::text::fingerprint;
use statewave::{Cost, Dense, Heuristic, Moves, Problem};

use super::board::{Figure, chequered};
use army::{Army, Cell, Pieces};
use tour::Tour;
use walks::Walks;

pub(crate) struct Hunt {
    army: Army,
    start: Cell,
    /// With `None`, a move is one step.
    walks: Option<Walks>,
    tour: Tour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hunter {
    king: Cell,
    left: Pieces,
}

impl Hunt {
    fn new(army: Army, start: Cell, by_walks: bool) -> Self {
        let walks = if by_walks { Walks::new(&army) } else { None };
        Self { tour: Tour::new(&army), army, start, walks }
    }

    /// The number of squares on which a move can end.
    fn stops(&self) -> u64 {
        let Army { rows, columns, .. } = self.army;
        self.walks.as_ref().map_or(u64::from(rows) * u64::from(columns), Walks::stops)
    }
}

impl Problem for Hunt {
    type State = Hunter;
    type Move = Cell;

    fn starts(&self) -> impl IntoIterator<Item = Hunter> {
        [Hunter { king: self.start, left: self.army.all() }]
    }

    fn is_goal(&self, hunter: &Hunter) -> bool {
        hunter.left.is_empty()
    }

    #[inline]
    fn successors(&self, &Hunter { king, left }: &Hunter, out: &mut impl Moves<Hunter, Cell>) {
        match &self.walks {
            Some(walks) => walks.captures(king, left, |piece, steps| {
                let king = self.army.men[piece].cell;
                out.push(king, steps, Hunter { king, left: left.without(piece) });
            }),
            None => self.army.steps(king, left, |king, left| {
                out.push(king, 1, Hunter { king, left });
            }),
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        1..=if self.walks.is_some() { Walks::LONGEST } else { 1 }
    }

    fn label(&self, from: &Hunter, &to: &Cell) -> String {
        let joint = if self.army.piece_on(to, from.left).is_some() { 'x' } else { '-' };
        format!("K{}{joint}{}", self.army.name(from.king), self.army.name(to))
    }

    fn describe(&self, hunter: &Hunter) -> String {
        let left = hunter.left.iter().map(|piece| self.army.name(self.army.men[piece].cell));
        let left = Some(left.collect::<Vec<_>>().join(" ")).filter(|left| !left.is_empty());
        format!("king on {}; left: {}", self.army.name(hunter.king), left.unwrap_or("none".into()))
    }

    fn identity(&self) -> Option<String> {
        let Army { rows, columns, men } = &self.army;
        let men = men.iter().map(|man| format!("{}{} ", man.piece, self.army.name(man.cell)));
        let men = fingerprint(men.collect::<String>().as_bytes());
        let moves = match self.walks {
            Some(_) => format!("walks from {}", self.army.name(self.start)),
            None => "steps".to_owned(),
        };
        Some(format!("king-capture {rows}x{columns} {moves} {men}"))
    }

    fn as_dense(&self) -> Option<impl Dense<Hunter>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Hunter>> {
        Some(&self.tour)
    }

    fn as_picture(&self) -> Option<impl Picture<Hunter>> {
        Some(self)
    }
}

impl Dense<Hunter> for Hunt {
    fn bound(&self) -> u64 {
        self.stops() << self.army.men.len()
    }

    #[inline]
    fn rank(&self, &Hunter { king, left }: &Hunter) -> u64 {
        let stop = match &self.walks {
            Some(walks) => walks.stop_on(king),
            None => u64::from(king.row) * u64::from(self.army.columns) + u64::from(king.column),
        };
        u64::from(left.0) * self.stops() + stop
    }

    #[inline]
    fn unrank(&self, rank: u64) -> Hunter {
        let (stop, columns) = (rank % self.stops(), u64::from(self.army.columns));
        let king = match self.walks {
            Some(_) => self.army.men.get(stop as usize).map_or(self.start, |man| man.cell),
            None => Cell { row: (stop / columns) as u16, column: (stop % columns) as u16 },
        };
        Hunter { king, left: Pieces((rank / self.stops()) as u32) }
    }
}

impl Picture<Hunter> for Hunt {
    fn board(&self) -> Board {
        chequered(self.army.rows.into(), self.army.columns.into())
    }

    fn pieces(&self, hunter: &Hunter) -> Vec<scene::Piece> {
        let black = hunter.left.iter().map(|piece| self.army.men[piece]);
        let black = black.map(|man| Figure::new(Color::Black, man.piece).drawn(man.cell.into()));
        black.chain([Figure::new(Color::White, Piece::King).drawn(hunter.king.into())]).collect()
    }

    fn focus(&self, hunter: &Hunter) -> Option<(usize, usize)> {
        Some(hunter.king.into())
    }
}
