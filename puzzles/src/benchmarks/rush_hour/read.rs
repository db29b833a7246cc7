//! Boards as text: 36 cells on a line, a line of Michael Fogleman's database, or six rows.

use statewave::Error;
use statewave::text::{Alphabet, Reader, Token};

use super::model::{Car, Jam, SIDE};

const CELLS: usize = SIDE * SIDE;

pub(crate) fn boards(input: &mut Reader<'_>) -> Result<Vec<Jam>, Error> {
    let (alphabet, mut boards) = (Alphabet::new("o.xABCDEFGHIJKLMNOPQRSTUVWXYZ"), Vec::new());
    while boards.is_empty() || input.peek().is_some() {
        let read = if starts_rows(input) { rows } else { line };
        boards.push(read(input, &alphabet)?);
    }
    Ok(boards)
}

/// Whether the next line is nearer to a row than to a whole board, and has no number.
fn starts_rows(input: &Reader<'_>) -> bool {
    input.source().text()[input.offset()..].lines().next().is_some_and(|line| {
        let cells = line.chars().filter(|ch| !ch.is_whitespace()).count();
        (1..=2 * SIDE).contains(&cells) && !line.starts_with(|ch: char| ch.is_ascii_digit())
    })
}

fn rows(input: &mut Reader<'_>, alphabet: &Alphabet) -> Result<Jam, Error> {
    let grid = input.grid(alphabet, SIDE, SIDE)?;
    jam(grid.cells()).map_err(|(cell, message)| {
        input.error(input.locate(&grid, (cell / SIDE, cell % SIDE)), message)
    })
}

/// `[moves] board [cluster]`. The two numbers are not used.
fn line(input: &mut Reader<'_>, alphabet: &Alphabet) -> Result<Jam, Error> {
    let is_number = |token: Token<'_>| token.text.starts_with(|ch: char| ch.is_ascii_digit());
    let skip_number = |input: &mut Reader<'_>| match input.peek() {
        Some(token) if token.text.bytes().all(|byte| byte.is_ascii_digit()) => {
            input.token("a number").map(drop)
        }
        _ => Err(input.expected("a whole number")),
    };
    let offset = input.offset();
    if input.peek().is_some_and(is_number) {
        skip_number(input)?;
    } else if input.peek().is_none() {
        return Err(input.expected("a board"));
    }
    let (mut words, mut cells) = (Vec::new(), Vec::new());
    let is_board = |input: &Reader<'_>| !input.peek().is_some_and(is_number);
    while (input.offset() == offset || !input.at_line_end()) && is_board(input) {
        let word = input.token("a board")?;
        cells.extend(input.codes(word, alphabet)?);
        words.push(word);
        if input.is_strict() || input.peek().is_none() {
            break;
        }
    }
    let locate = |cell| words.iter().flat_map(cell_offsets).nth(cell).unwrap_or(offset);
    if cells.len() != CELLS {
        let message = format!("expected a board of {CELLS} cells, found {}", cells.len());
        return Err(input.error(locate(CELLS), message));
    }
    if !input.at_line_end() {
        skip_number(input)?;
    }
    input.end_line()?;
    jam(&cells).map_err(|(cell, message)| input.error(locate(cell), message))
}

fn cell_offsets(word: &Token<'_>) -> impl Iterator<Item = usize> {
    let cells = |(at, ch)| std::iter::repeat_n(word.offset + at, if ch == '…' { 3 } else { 1 });
    word.text.char_indices().flat_map(cells)
}

/// The puzzle on 36 cells, or the cell at fault and why.
fn jam(cells: &[u8]) -> Result<Jam, (usize, String)> {
    let holding = |letter| (0..CELLS).filter(move |&cell| cells[cell] == letter);
    let mut parked = Vec::new();
    for letter in b'A'..=b'Z' {
        let body: Vec<usize> = holding(letter).collect();
        let (letter, length) = (char::from(letter), body.len());
        let Some(&first) = body.first() else { continue };
        let (row, column) = (first / SIDE, first % SIDE);
        let is_horizontal = body.get(1) == Some(&(first + 1)) && column + 1 < SIDE;
        let (step, lane, offset) =
            if is_horizontal { (1, row, column) } else { (SIDE, column, row) };
        let is_stray = |&at: &usize| body[at] != first + at * step || offset + at >= SIDE;
        if let Some(at) = (0..length).find(is_stray).or((length == 1).then_some(0)) {
            let hint = match letter {
                'O' => " (an empty cell is a small `o`)",
                'X' => " (a wall is a small `x`)",
                _ => "",
            };
            let shape = "one straight line of two or more cells";
            return Err((body[at], format!("expected car `{letter}` to be {shape}{hint}")));
        }
        parked.push((Car { letter, is_horizontal, lane, length }, offset));
    }
    match (holding(b'A').next(), parked.first()) {
        (Some(_), Some((red, _))) if red.is_horizontal => Ok(Jam::new(&parked, holding(b'x'))),
        (Some(cell), _) => {
            Err((cell, "expected car `A` to lie along a row, found it upright".into()))
        }
        (None, _) => {
            Err((0, "expected a car `A`, which must reach the right edge, found none".into()))
        }
    }
}
