//! A lone black king among white men: has he a move, and if not, is he in check?

mod format;
#[cfg(test)]
mod tests;

pub(crate) use format::ChessStatus;

use cozy_chess::{BitBoard, Color, Piece, Square, get_king_moves};
use statewave::scene::{self, Board, Picture};
use statewave::text::fingerprint;
use statewave::{Dense, Moves, Problem};

use super::board::{Figure, cell_of, chequered};

#[derive(Clone, Debug)]
pub(crate) struct Siege {
    king: Square,
    white: Vec<(Figure, Square)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct King {
    square: Square,
    has_moved: bool,
}

impl Siege {
    /// The men that attack or defend a square. The king blocks no ray, since he is leaving.
    fn attackers(&self, target: Square) -> BitBoard {
        let occupied = self.white.iter().map(|&(_, square)| square).collect();
        let attackers =
            self.white.iter().filter(|(man, at)| man.attacks(*at, occupied).has(target));
        attackers.map(|&(_, square)| square).collect()
    }

    fn escapes(&self, from: Square) -> BitBoard {
        get_king_moves(from).into_iter().filter(|&to| self.attackers(to).is_empty()).collect()
    }
}

impl Problem for Siege {
    type State = King;
    type Move = Square;

    fn starts(&self) -> impl IntoIterator<Item = King> {
        [King { square: self.king, has_moved: false }]
    }

    fn is_goal(&self, king: &King) -> bool {
        king.has_moved
    }

    fn successors(&self, king: &King, out: &mut impl Moves<King, Square>) {
        if !king.has_moved {
            for square in self.escapes(king.square) {
                out.push(square, 1, King { square, has_moved: true });
            }
        }
    }

    fn label(&self, king: &King, to: &Square) -> String {
        format!("K{}-{to}", king.square)
    }

    fn describe(&self, king: &King) -> String {
        format!("king {} {}", if king.has_moved { "moved to" } else { "on" }, king.square)
    }

    fn identity(&self) -> Option<String> {
        let men = self.white.iter().map(|(man, square)| format!("{}{square}", man.letter()));
        Some(format!("chess-status {}", fingerprint(men.collect::<String>().as_bytes())))
    }

    fn as_dense(&self) -> Option<impl Dense<King>> {
        Some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<King>> {
        Some(self)
    }
}

impl Dense<King> for Siege {
    fn bound(&self) -> u64 {
        128
    }

    fn rank(&self, king: &King) -> u64 {
        2 * king.square as u64 + u64::from(king.has_moved)
    }

    fn unrank(&self, rank: u64) -> King {
        King { square: Square::index(rank as usize / 2), has_moved: rank % 2 == 1 }
    }
}

impl Picture<King> for Siege {
    fn board(&self) -> Board {
        chequered(8, 8)
    }

    fn pieces(&self, king: &King) -> Vec<scene::Piece> {
        let left = self.white.iter().copied().filter(|&(_, square)| square != king.square);
        let men = left.chain([(Figure::new(Color::Black, Piece::King), king.square)]);
        men.map(|(figure, square)| figure.drawn(cell_of(square))).collect()
    }

    fn focus(&self, king: &King) -> Option<(usize, usize)> {
        Some(cell_of(king.square))
    }
}
