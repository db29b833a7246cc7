//! Standard algebraic notation.

use cozy_chess::{Move, Piece};

use crate::chess::board::Figure;
use crate::chess::four_men::Position;

/// A legal move as in `Rad1+`, `exd6` or `b8=N#`.
pub(super) fn algebraic(position: Position, mv: Move) -> String {
    let (Move { from, to, promotion }, moves) = (mv, position.move_list());
    let played = position.figure_on(from).zip(moves.iter().find(|legal| legal.0 == mv));
    let Some((figure, &(_, next))) = played else { return mv.to_string() };
    let is_capture = next.occupied().len() < position.occupied().len();
    let twin = moves.iter().map(|legal| legal.0).find(|other| {
        other.to == to && other.from != from && position.figure_on(other.from) == Some(figure)
    });
    let mover = match (figure.piece(), twin) {
        (Piece::Pawn, _) if is_capture => from.file().to_string(),
        (Piece::Pawn, _) => String::new(),
        (_, None) => figure.letter().to_string(),
        (_, Some(twin)) if twin.from.file() == from.file() => {
            format!("{}{}", figure.letter(), from.rank())
        }
        (_, Some(_)) => format!("{}{}", figure.letter(), from.file()),
    };
    let capture = if is_capture { "x" } else { "" };
    let promotion =
        promotion.map(|piece| format!("={}", Figure::new(figure.color(), piece).letter()));
    let check = match next.is_in_check(next.turn()) {
        true if next.is_checkmate() => "#",
        true => "+",
        false => "",
    };
    format!("{mover}{capture}{to}{}{check}", promotion.unwrap_or_default())
}

/// A move's name without its sign of check or mate.
pub(super) fn bare(name: &str) -> &str {
    name.strip_suffix(['+', '#']).unwrap_or(name)
}

/// Whether a word is written like a move, possible or not.
pub(super) fn is_move(word: &str) -> bool {
    let name = bare(word);
    let name = ["=Q", "=R", "=B", "=N"].iter().find_map(|to| name.strip_suffix(to)).unwrap_or(name);
    let [before @ .., b'a'..=b'h', b'1'..=b'8'] = name.as_bytes() else { return false };
    matches!(
        before.strip_suffix(b"x").unwrap_or(before),
        [] | [b'a'..=b'h']
            | [b'K' | b'Q' | b'R' | b'B' | b'N']
            | [b'K' | b'Q' | b'R' | b'B' | b'N', b'a'..=b'h' | b'1'..=b'8']
    )
}
