//! A lower bound on the plies to a finish. A test holds it against every position's true distance.

use cozy_chess::{Color, Piece};
use statewave::{Cost, Heuristic};

use crate::chess::board::distance;
use crate::chess::four_men::Position;

/// Bounds each of the three ways to finish by how far apart the men stand.
pub(super) struct Geometry;

impl Heuristic<Position> for Geometry {
    #[inline(always)]
    fn estimate(&self, &position: &Position) -> Option<Cost> {
        let bare = plies_to_bare_kings(position);
        let white = plies_to_mate(position, Color::White).unwrap_or(bare);
        let black = plies_to_mate(position, Color::Black).unwrap_or(bare);
        Some(bare.min(white).min(black).into())
    }

    fn is_proved(&self) -> bool {
        true
    }
}

/// Mate needs the king on the edge, and the other king two squares away.
#[inline(always)]
fn plies_to_mate(position: Position, mated: Color) -> Option<u8> {
    let (attacker, _) = position.man(!mated as usize)?;
    let king = position.king(mated);
    let [to_side, to_end] = [king.file() as u8, king.rank() as u8].map(|line| line.min(7 - line));
    // The plies in which the mated side makes so many moves, and the other has the last word.
    let plies = |moves: u8| 2 * moves + u8::from(position.turn() != mated);
    let approach = distance(king, position.king(!mated)) - 2;
    let helped = plies(to_side.min(to_end).max(approach / 2));
    let helped = if helped < approach { helped + 2 } else { helped };
    // A queen mates alone in a corner if the king's own man is in his way.
    let is_cornered = attacker.piece() == Piece::Queen && position.man(mated as usize).is_some();
    Some(match if is_cornered { helped.min(plies(to_side.max(to_end))) } else { helped } {
        0 if !position.is_checkmate() => 2,
        plies => plies,
    })
}

/// The last man falls to a king.
#[inline(always)]
fn plies_to_bare_kings(position: Position) -> u8 {
    let (mover, other) = (position.turn(), !position.turn());
    let is_beside = |color, square| distance(position.king(color), square) == 1;
    match (position.man(mover as usize), position.man(other as usize)) {
        (None, None) => 0,
        (None, Some((_, prey))) if is_beside(mover, prey) => 1,
        (None, Some(_)) => 3,
        (Some(_), None) => 2,
        (Some((_, own)), Some((_, prey))) if is_beside(mover, prey) && is_beside(other, own) => 2,
        (Some((figure, own)), Some((_, prey)))
            if is_beside(other, prey) && figure.attacks(own, position.occupied()).has(prey) =>
        {
            2
        }
        _ => 3,
    }
}
