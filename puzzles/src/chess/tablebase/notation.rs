//! Standard algebraic notation.

use cozy_chess::{File, Move, Piece, Rank, Square};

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

/// A word without the move number that it starts with, as in `1.` and `2...Kb8`. Nothing is left of
/// a numeric annotation such as `$1`.
pub(super) fn without_number(word: &str) -> &str {
    let is_digit = |ch: char| ch.is_ascii_digit();
    match word.trim_start_matches(is_digit) {
        rest if rest.starts_with('.') => rest.trim_start_matches('.'),
        _ if word.len() > 1 && word.trim_end_matches(is_digit) == "$" => "",
        _ => word,
    }
}

/// A move as someone wrote it, which may say more of its origin than it needs to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    piece: Piece,
    file: Option<File>,
    rank: Option<Rank>,
    is_capture: bool,
    to: Square,
    promotion: Option<Piece>,
}

impl Written {
    /// `None` unless the word is written like a move, possible or not. Signs of check and
    /// annotations are not held against it.
    pub fn parse(word: &str) -> Option<Self> {
        let name = word.trim_end_matches(['!', '?']);
        let name = ["++", "+", "#"].iter().find_map(|sign| name.strip_suffix(sign)).unwrap_or(name);
        let piece = |ch: char| {
            Piece::try_from(ch.to_ascii_lowercase()).ok().filter(|_| ch.is_ascii_uppercase())
        };
        // The parts are taken from the end.
        let mut chars = name.chars().rev().peekable();
        let promotion = chars.next_if_map(|ch| piece(ch).ok_or(ch));
        chars.next_if(|&ch| ch == '=' && promotion.is_some());
        let (rank, file) = (chars.next()?.try_into().ok()?, chars.next()?.try_into().ok()?);
        let written = Self {
            promotion,
            to: Square::new(file, rank),
            is_capture: chars.next_if(|ch| matches!(ch, 'x' | '-')) == Some('x'),
            rank: chars.next_if_map(|ch| ch.try_into().map_err(|_| ch)),
            file: chars.next_if_map(|ch| ch.try_into().map_err(|_| ch)),
            piece: chars.next_if_map(|ch| piece(ch).ok_or(ch)).unwrap_or(Piece::Pawn),
        };
        chars.next().is_none().then_some(written)
    }

    /// The position after each legal move that it may name.
    pub fn results(self, position: Position) -> Vec<Position> {
        let is_named = |&(mv, next): &(Move, Position)| {
            position.figure_on(mv.from).is_some_and(|figure| figure.piece() == self.piece)
                && (mv.to, mv.promotion) == (self.to, self.promotion)
                && self.file.is_none_or(|file| file == mv.from.file())
                && self.rank.is_none_or(|rank| rank == mv.from.rank())
                && self.is_capture == (next.occupied().len() < position.occupied().len())
        };
        position.move_list().into_iter().filter(is_named).map(|(_, next)| next).collect()
    }
}
