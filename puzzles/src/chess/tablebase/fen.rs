//! Positions, in FEN or EPD.

use cozy_chess::{Color, Piece, Rank, Square};
use statewave::Error;
use statewave::text::{Alphabet, Reader, Token, quote};

use crate::chess::board::{Figure, distance, square_at, square_named};
use crate::chess::four_men::Position;

/// A man of the input, and the offset at which he is written.
#[derive(Clone, Copy)]
struct Written {
    figure: Figure,
    square: Square,
    offset: usize,
}

/// Reads a position a line, and skips comments.
pub(super) fn read_all(input: &mut Reader<'_>) -> Result<Vec<Position>, Error> {
    let mut positions = Vec::new();
    loop {
        match input.peek() {
            Some(token) if token.text.starts_with('#') && !input.is_strict() => _ = input.line(),
            None if !positions.is_empty() => return Ok(positions),
            _ => positions.push(read(input)?),
        }
    }
}

/// Reads a line that holds a legal position.
fn read(input: &mut Reader<'_>) -> Result<Position, Error> {
    let board = input.token("a position in FEN or EPD")?;
    let men = read_board(input, board)?;
    let side = field(input, board, "the side to move, `w` or `b`")?;
    let turn = match input.codes(side, &Alphabet::new("wb")).as_deref() {
        Ok(b"w") => Color::White,
        Ok(b"b") => Color::Black,
        _ => return Err(unexpected(input, side, "the side to move, `w` or `b`")),
    };
    let mut position = place(input, board, &men, turn)?;
    if input.is_strict() || !input.at_line_end() {
        let castling = field(input, side, "`-` for no castling rights")?;
        if castling.text != "-" {
            return Err(unexpected(
                input,
                castling,
                "`-`, since castling rights are not supported",
            ));
        }
        if input.is_strict() || !input.at_line_end() {
            position = read_en_passant(input, castling, position)?;
            skip_counters_and_operations(input)?;
        }
    }
    input.end_line().map(|()| position)
}

fn unexpected(input: &Reader<'_>, token: Token<'_>, wanted: &str) -> Error {
    input.error(token.offset, format!("expected {wanted}, found {}", quote(token.text)))
}

/// The next token, which must be on the line of the `last`.
fn field<'a>(input: &mut Reader<'a>, last: Token<'_>, wanted: &str) -> Result<Token<'a>, Error> {
    if input.at_line_end() {
        let message = format!("expected {wanted}, found the end of the line");
        return Err(input.error(last.offset + last.text.len(), message));
    }
    input.token(wanted)
}

fn read_board(input: &Reader<'_>, board: Token<'_>) -> Result<Vec<Written>, Error> {
    let codes = input.codes(board, &Alphabet::new("KQRBNPkqrbnp12345678/"))?;
    let offsets = board.text.char_indices().map(|(at, _)| board.offset + at);
    let end = (b'/', board.offset + board.text.len());
    let (mut men, mut row, mut column) = (Vec::new(), 0, 0);
    for (code, offset) in codes.into_iter().zip(offsets).chain([end]) {
        let wrong = |found| {
            input.error(offset, format!("expected 8 squares in rank {}, found {found}", 8 - row))
        };
        match code {
            _ if row == 8 => return Err(input.error(offset, "expected 8 ranks, found more")),
            b'/' if column != 8 => return Err(wrong(column.to_string())),
            b'/' => (row, column) = (row + 1, 0),
            _ if column >= 8 => return Err(wrong("more".to_owned())),
            b'1'..=b'8' => column += usize::from(code - b'0'),
            _ => {
                let color = if code.is_ascii_uppercase() { Color::White } else { Color::Black };
                let piece = Piece::try_from(char::from(code.to_ascii_lowercase()));
                let (figure, square) =
                    (piece.map(|p| Figure::new(color, p)), square_at((row, column)));
                men.extend(figure.map(|figure| Written { figure, square, offset }));
                column += 1;
            }
        }
    }
    if row == 8 {
        Ok(men)
    } else {
        Err(input.error(end.1, format!("expected 8 ranks, found {row}")))
    }
}

fn place(
    input: &Reader<'_>,
    board: Token<'_>,
    men: &[Written],
    turn: Color,
) -> Result<Position, Error> {
    let king = |color| {
        let figure = Figure::new(color, Piece::King);
        let kings: Vec<_> = men.iter().filter(|man| man.figure == figure).collect();
        if let [&king] = kings[..] {
            return Ok(king);
        }
        let message = format!("expected one king for {color:?}, found {}", kings.len());
        Err(input.error(kings.get(1).map_or(board.offset, |second| second.offset), message))
    };
    let kings = [king(Color::White)?, king(Color::Black)?];
    if let Some(fifth) = men.get(4) {
        let message = format!("expected at most 4 men, kings included, found {}", men.len());
        return Err(input.error(fifth.offset, message));
    }
    let illegal =
        |man: Written, why: &str| input.error(man.offset, format!("illegal position: {why}"));
    if let Some(&pawn) = men.iter().find(|man| !man.figure.squares().has(man.square)) {
        return Err(illegal(pawn, &format!("a pawn stands on {}", pawn.square)));
    }
    if distance(kings[0].square, kings[1].square) == 1 {
        return Err(illegal(kings[1], "the kings stand next to each other"));
    }
    let mut others = men.iter().filter(|man| man.figure.piece() != Piece::King);
    let others = [others.next(), others.next()].map(|man| man.map(|man| (man.figure, man.square)));
    let position = Position::new(kings.map(|king| king.square), others, turn);
    if position.is_in_check(!turn) {
        let why = format!("{:?} is in check, but {turn:?} is to move", !turn);
        return Err(illegal(kings[!turn as usize], &why));
    }
    Ok(position)
}

/// FEN may name the square that a pawn has passed whether or not it can be taken there.
fn read_en_passant(
    input: &mut Reader<'_>,
    last: Token<'_>,
    position: Position,
) -> Result<Position, Error> {
    let wanted = "the en passant square or `-`";
    let token = field(input, last, wanted)?;
    if token.text == "-" {
        return Ok(position);
    }
    let codes = input.codes(token, &Alphabet::new("abcdefgh12345678")).unwrap_or_default();
    let passed = square_named(&codes).ok_or_else(|| unexpected(input, token, wanted))?;
    let mover = !position.turn();
    let square = |rank: Rank| Square::new(passed.file(), rank.relative_to(mover));
    let trail =
        [Rank::Second, Rank::Third, Rank::Fourth].map(|rank| position.figure_on(square(rank)));
    if passed != square(Rank::Third) || trail != [None, None, Some(Figure::new(mover, Piece::Pawn))]
    {
        let message = format!("illegal position: no pawn of {mover:?} has just passed {passed}");
        return Err(input.error(token.offset, message));
    }
    Ok(position.after_double_step())
}

/// Neither the two move counters of FEN nor the operations of EPD affect the answer.
fn skip_counters_and_operations(input: &mut Reader<'_>) -> Result<(), Error> {
    let next = |input: &Reader<'_>| {
        input.peek().filter(|_| !input.at_line_end()).and_then(|token| token.text.chars().next())
    };
    for _ in 0..2 {
        if next(input).is_some_and(|first| first.is_ascii_digit()) {
            let token = input.token("a move counter")?;
            if token.text.trim_end_matches(';').parse::<u32>().is_err() {
                return Err(unexpected(input, token, "a move counter"));
            }
        }
    }
    // A slash would mean that a second position has been pasted onto the line.
    let is_operation = next(input).is_some_and(|first| first.is_ascii_alphabetic() || first == ';')
        && input.peek().is_some_and(|token| !token.text.contains('/'));
    while is_operation && !input.at_line_end() {
        input.token("an operation")?;
    }
    Ok(())
}
