//! A diagram of eight rows; the answer is a verdict and its squares, an item a line.

use cozy_chess::{BitBoard, Color, Piece};
use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::{Alphabet, Reader};
use statewave::{Error, Search};

use super::Siege;
use crate::chess::board::{Figure, square_at, square_named};

const CONTINUE: &str = "Continue";
const CHECKMATE: &str = "Checkmate";
const STALEMATE: &str = "Stalemate";

const WHITE_MEN: [(u8, Piece); 5] = [
    (b'p', Piece::Pawn),
    (b'n', Piece::Knight),
    (b'b', Piece::Bishop),
    (b'r', Piece::Rook),
    (b'Q', Piece::Queen),
];

pub(crate) struct ChessStatus;

impl Configure for ChessStatus {
    const ABOUT: &'static str = "Whether a lone king is mated, stalemated or free to move";

    fn configure(_: &mut Params) -> Result<Self, Error> {
        Ok(Self)
    }
}

/// The verdict, and the squares that go with it.
fn status(siege: &Siege, can_move: bool) -> (&'static str, BitBoard) {
    match siege.attackers(siege.king) {
        _ if can_move => (CONTINUE, siege.escapes(siege.king)),
        BitBoard::EMPTY => (STALEMATE, BitBoard::EMPTY),
        checkers => (CHECKMATE, checkers),
    }
}

impl Puzzle for ChessStatus {
    type Instance = Siege;
    type Problem = Siege;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Siege>, Error> {
        let grid = input.grid(&Alphabet::new(".KpnbrQ"), 8, 8)?;
        let [king] = input.exactly(&grid, b'K', "the black king")?;
        let white = WHITE_MEN.into_iter().flat_map(|(letter, piece)| {
            grid.find(letter).map(move |cell| (Figure::new(Color::White, piece), square_at(cell)))
        });
        Ok(vec![Siege { king: square_at(king), white: white.collect() }])
    }

    fn prepare(&self, siege: &Siege, _: &Search) -> Result<Siege, Error> {
        Ok(siege.clone())
    }

    fn answer(
        &self,
        siege: &Siege,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        let (verdict, squares) = status(siege, solution.is_some());
        let mut names: Vec<_> = squares.into_iter().map(|square| format!("\n{square}")).collect();
        names.sort();
        Ok(verdict.to_owned() + &names.concat())
    }

    fn needs_path(&self) -> bool {
        false
    }

    fn check(
        &self,
        siege: &Siege,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        let wanted = format!("`{CONTINUE}`, `{CHECKMATE}` or `{STALEMATE}`");
        if !output.peek().is_some_and(|word| [CONTINUE, CHECKMATE, STALEMATE].contains(&word.text))
        {
            return Err(output.expected(wanted).into());
        }
        let (claim, mut listed) = (output.token(&wanted)?.text, Vec::new());
        while let Some(token) = output.peek().filter(|_| claim != STALEMATE) {
            let wanted = "a square such as `e4`";
            listed
                .push(square_named(token.text.as_bytes()).ok_or_else(|| output.expected(wanted))?);
            output.token(wanted)?;
        }
        let (verdict, squares) = status(siege, expected.cost().is_some());
        let wrong = |reason| Err(Rejection::Wrong(reason));
        if claim != verdict {
            return wrong(format!("expected `{verdict}`, found `{claim}`"));
        }
        let role = if verdict == CONTINUE { "the king can move to" } else { "check is given from" };
        let mut missing = squares;
        for square in listed {
            if !squares.has(square) {
                return wrong(format!("{square} is not a square that {role}"));
            }
            if !missing.has(square) {
                return wrong(format!("{square} is listed twice"));
            }
            missing -= square.bitboard();
        }
        missing
            .next_square()
            .map_or(Ok(()), |at| wrong(format!("{role} {at}, which is not listed")))
    }
}
