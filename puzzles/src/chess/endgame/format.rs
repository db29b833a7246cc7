//! `Ka1 Qb5` for White and then for Black; the answer is a move a line, as in `Qa8-a4`.

use cozy_chess::{Color, Piece, Square};
use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::{Alphabet, Reader, quote};
use statewave::{Error, Problem, Search};

use super::Endgame;
use crate::chess::board::{Figure, distance, square_named};
use crate::chess::four_men::Position;

pub(crate) struct ChessEndgame {
    unsolvable: String,
}

impl Configure for ChessEndgame {
    const ABOUT: &'static str = "The shortest cooperative finish of a four-man chess ending";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        Ok(Self { unsolvable: params.text("unsolvable")?.unwrap_or_else(|| "No".into()) })
    }
}

fn piece_lettered(letter: u8) -> Option<Piece> {
    let known = [(b'K', Piece::King), (b'Q', Piece::Queen), (b'R', Piece::Rook)];
    known.into_iter().find(|known| known.0 == letter).map(|known| known.1)
}

/// A man of the input, and the offset at which he is written.
#[derive(Clone, Copy)]
struct Written {
    figure: Figure,
    square: Square,
    offset: usize,
}

fn read_man(input: &mut Reader<'_>, color: Color, is_king: bool) -> Result<Written, Error> {
    let kind = if is_king { "king, as in `Ka1`" } else { "queen or rook, as in `Qb5` or `Rb5`" };
    let wanted = format!("{color:?}'s {kind}");
    let token = input.token(&wanted)?;
    let codes = input.codes(token, &Alphabet::new("KQRabcdefgh12345678")).unwrap_or_default();
    let man = codes.split_first().and_then(|(&letter, square)| {
        let piece = piece_lettered(letter).filter(|&piece| (piece == Piece::King) == is_king)?;
        let figure = Figure::new(color, piece);
        Some(Written { figure, square: square_named(square)?, offset: token.offset })
    });
    let message = || format!("expected {wanted}, found {}", quote(token.text));
    man.ok_or_else(|| input.error(token.offset, message()))
}

fn read_side(input: &mut Reader<'_>, color: Color) -> Result<[Written; 2], Error> {
    let king = read_man(input, color, true)?;
    if input.at_line_end() {
        let message = format!("expected {color:?}'s queen or rook on the line of the king");
        return Err(input.error(king.offset, message));
    }
    let man = read_man(input, color, false)?;
    input.end_line().map(|()| [king, man])
}

/// A move of an output, which need not be possible.
struct Claim<'a> {
    text: &'a str,
    piece: Piece,
    from: Square,
    to: Square,
}

impl<'a> Claim<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (from, to) = text.split_once('-')?;
        let (&letter, from) = from.as_bytes().split_first()?;
        let (from, to) = (square_named(from)?, square_named(to.as_bytes())?);
        Some(Self { text, piece: piece_lettered(letter)?, from, to })
    }

    /// The position after the move, or what is wrong with it.
    fn play(&self, endgame: &Endgame, position: Position) -> Result<Position, String> {
        let Self { piece, from, to, .. } = *self;
        let mover = position.turn();
        let figure = Figure::new(mover, piece);
        if endgame.is_goal(&position) {
            return Err("comes after the end of the game".into());
        }
        if position.figure_on(from) != Some(figure) {
            let name = format!("{piece:?}").to_lowercase();
            return Err(format!(
                "is impossible: {mover:?} is to move, and has no {name} on {from}"
            ));
        }
        if !figure.attacks(from, position.occupied()).has(to) {
            return Err(format!("is impossible: that man cannot reach {to}"));
        }
        if position.figure_on(to).is_some_and(|other| other.color() == mover) {
            return Err(format!("is impossible: {to} holds a man of the same side"));
        }
        let played = position.move_list().into_iter().find(|m| (m.0.from, m.0.to) == (from, to));
        played.map(|(_, next)| next).ok_or_else(|| "leaves the king in check".into())
    }
}

impl Puzzle for ChessEndgame {
    type Instance = Position;
    type Problem = Endgame;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Position>, Error> {
        let [white_king, white] = read_side(input, Color::White)?;
        let [black_king, black] = read_side(input, Color::Black)?;
        let men = [white_king, white, black_king, black];
        for (at, man) in men.iter().enumerate() {
            if men[..at].iter().any(|other| other.square == man.square) {
                return Err(input.error(man.offset, format!("two men share {}", man.square)));
            }
        }
        if distance(white_king.square, black_king.square) == 1 {
            return Err(input.error(black_king.offset, "the kings stand next to each other"));
        }
        let men = [white, black].map(|man| Some((man.figure, man.square)));
        let position = Position::new([white_king.square, black_king.square], men, Color::Black);
        if position.is_in_check(Color::White) {
            return Err(input.error(black.offset, "White is in check, but Black is to move"));
        }
        Ok(vec![position])
    }

    fn prepare(&self, &start: &Position, _: &Search) -> Result<Endgame, Error> {
        Ok(Endgame::new(start))
    }

    fn answer(
        &self,
        endgame: &Endgame,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        let Some(solution) = solution else { return Ok(self.unsolvable.clone()) };
        let labels = solution.steps().map(|step| endgame.label(step.from, step.mv));
        Ok(labels.collect::<Vec<_>>().join("\n"))
    }

    fn check(
        &self,
        endgame: &Endgame,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        let first = output.peek().map(|token| token.text);
        if first == self.unsolvable.split_whitespace().next() {
            Expected::new(&self.unsolvable, None).tokens(output)?;
            if first.is_some() || expected.cost() != Some(0) {
                return expected.unsolvable();
            }
        }
        let mut claims = Vec::new();
        while output.peek().is_some() || claims.is_empty() && expected.cost() != Some(0) {
            let wanted = "a move such as `Qa8-a4`";
            let claim = output.peek().and_then(|token| Claim::parse(token.text));
            claims.push(claim.ok_or_else(|| output.expected(wanted))?);
            output.token(wanted)?;
        }
        let mut position = endgame.start;
        for (number, claim) in (1..).zip(&claims) {
            let wrong = |why| Rejection::Wrong(format!("move {number}, {}, {why}", claim.text));
            position = claim.play(endgame, position).map_err(wrong)?;
        }
        if endgame.is_goal(&position) {
            return expected.valid(claims.len() as u64, "move");
        }
        Err(Rejection::Wrong(match position.move_list().is_empty() {
            true => "the moves end in stalemate, which is not a finish".into(),
            false => "the game is not over after the last move".into(),
        }))
    }
}
