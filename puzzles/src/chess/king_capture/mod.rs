//! A white king takes every black piece, never stepping on an attacked square. Black never moves.
//!
//! There are two models of it, [`BySteps`] and [`ByWalks`]. A [`Hunt`] is whichever suits the input,
//! with the heuristic, the notation and the picture that they share.

mod army;
mod by_steps;
mod by_walks;
mod flood;
mod format;
mod leg;
#[cfg(test)]
mod tests;
mod tour;

pub(crate) use format::KingCapture;

use std::ops::RangeInclusive;

use cozy_chess::{Color, Piece};
use statewave::scene::{self, Board, Picture};
use statewave::{Cost, Dense, Heuristic, Moves, Problem};

use super::board::{Figure, chequered};
use army::{Army, Cell, Pieces};
use by_steps::BySteps;
use by_walks::ByWalks;
use tour::Tour;

pub(crate) struct Hunt {
    model: Model,
    army: Army,
    tour: Tour,
}

enum Model {
    Steps(BySteps),
    Walks(ByWalks),
}

/// The same expression for either model.
macro_rules! either {
    ($hunt:expr, |$model:ident| $body:expr) => {
        match &$hunt.model {
            Model::Steps($model) => $body,
            Model::Walks($model) => $body,
        }
    };
}

/// The state of both models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hunter {
    king: Cell,
    left: Pieces,
}

impl Hunt {
    /// It goes by steps unless walks are wanted and the board is small enough for them.
    fn new(army: Army, start: Cell, by_walks: bool) -> Self {
        let model = match by_walks.then(|| ByWalks::new(&army, start)).flatten() {
            Some(walks) => Model::Walks(walks),
            None => Model::Steps(BySteps { army: army.clone(), start }),
        };
        Self { model, tour: Tour::new(&army), army }
    }
}

impl Problem for Hunt {
    type State = Hunter;
    type Move = Cell;

    fn starts(&self) -> impl IntoIterator<Item = Hunter> {
        either!(self, |model| Vec::from_iter(model.starts()))
    }

    fn is_goal(&self, hunter: &Hunter) -> bool {
        either!(self, |model| model.is_goal(hunter))
    }

    #[inline]
    fn successors(&self, hunter: &Hunter, out: &mut impl Moves<Hunter, Cell>) {
        either!(self, |model| model.successors(hunter, out));
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        either!(self, |model| model.costs())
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
        either!(self, |model| model.identity())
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
        either!(self, |model| model.bound())
    }

    #[inline]
    fn rank(&self, hunter: &Hunter) -> u64 {
        either!(self, |model| model.rank(hunter))
    }

    #[inline]
    fn unrank(&self, rank: u64) -> Hunter {
        either!(self, |model| model.unrank(rank))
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
