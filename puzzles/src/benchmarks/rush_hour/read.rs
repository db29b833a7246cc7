//! Boards as text: 36 cells on a line, a line of Michael Fogleman's database, or six rows.

use statewave::Error;
use statewave::text::{Alphabet, Reader, Token};

use super::model::{Car, Jam, SIDE};
use super::red;

const CELLS: usize = SIDE * SIDE;

/// The code of each cell, and the offset at which it is written.
type Cells = Vec<(u8, usize)>;

/// `red` is the letter of the car to free, if the user has said.
pub(crate) fn boards(input: &mut Reader<'_>, red: Option<char>) -> Result<Vec<Jam>, Error> {
    let alphabet = Alphabet::new("o.-xABCDEFGHIJKLMNOPQRSTUVWXYZ");
    let (mut boards, mut has_doubted) = (Vec::new(), false);
    loop {
        while !input.is_strict() && is_comment(input) {
            input.line();
        }
        if !boards.is_empty() && input.peek().is_none() {
            return Ok(boards);
        }
        let read = if starts_rows(input) { rows } else { line };
        let cells = read(input, &alphabet)?;
        let (jam, rival) = jam(input, &cells, red)?;
        let chosen = jam.cars[0].letter;
        // Saved tables from when the red car was always `A` must not pass for this reading.
        if chosen != 'A' {
            input.include(&[chosen as u8]);
        }
        if let Some(rival) = rival.filter(|_| !std::mem::replace(&mut has_doubted, true)) {
            let hint = format!("if it is `{rival}`, add `--set red={rival}`");
            input.note(cells[0].1, format!("took `{chosen}` for the red car; {hint}"));
        }
        boards.push(jam);
    }
}

/// Whether the next line starts with `#`, and is no row or board with `#` for its walls.
fn is_comment(input: &Reader<'_>) -> bool {
    let line = input.source().text()[input.offset()..].lines().next().unwrap_or_default();
    let cells = || line.chars().filter(|ch| !ch.is_whitespace());
    let is_cell = |ch: char| "#o.-xr".contains(ch) || ch.is_ascii_uppercase();
    line.starts_with('#') && !([SIDE, CELLS].contains(&cells().count()) && cells().all(is_cell))
}

/// Whether the next line is nearer to a row than to a whole board, and has no number.
fn starts_rows(input: &Reader<'_>) -> bool {
    input.source().text()[input.offset()..].lines().next().is_some_and(|line| {
        let cells = line.chars().filter(|ch| !ch.is_whitespace()).count();
        (1..=2 * SIDE).contains(&cells) && !line.starts_with(|ch: char| ch.is_ascii_digit())
    })
}

fn rows(input: &mut Reader<'_>, alphabet: &Alphabet) -> Result<Cells, Error> {
    let grid = input.grid(alphabet, SIDE, SIDE)?;
    let offsets = (0..CELLS).map(|cell| input.locate(&grid, (cell / SIDE, cell % SIDE)));
    Ok(grid.cells().iter().copied().zip(offsets).collect())
}

/// `[moves] board [cluster]`. The two numbers are not used.
fn line(input: &mut Reader<'_>, alphabet: &Alphabet) -> Result<Cells, Error> {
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
    let mut offsets = words.iter().flat_map(cell_offsets);
    if cells.len() != CELLS {
        let message = format!("expected a board of {CELLS} cells, found {}", cells.len());
        return Err(input.error(offsets.nth(CELLS).unwrap_or(offset), message));
    }
    if !input.at_line_end() {
        skip_number(input)?;
    }
    input.end_line()?;
    Ok(cells.into_iter().zip(offsets).collect())
}

fn cell_offsets(word: &Token<'_>) -> impl Iterator<Item = usize> {
    let cells = |(at, ch)| std::iter::repeat_n(word.offset + at, if ch == '…' { 3 } else { 1 });
    word.text.char_indices().flat_map(cells)
}

/// The puzzle on 36 cells, and the letter of another car that might be the red one.
fn jam(input: &Reader<'_>, cells: &Cells, red: Option<char>) -> Result<(Jam, Option<char>), Error> {
    let is_small = |at: usize| input.source().text()[at..].starts_with('r');
    let count = |small| cells.iter().filter(|it| it.0 == b'R' && is_small(it.1) == small).count();
    // Either case is one car, unless there is a whole car of each.
    let (has_small_r, has_both) = (count(true) >= 2, count(true).min(count(false)) >= 2);
    let letters = Vec::from_iter(cells.iter().map(|&(code, at)| match code {
        b'R' if has_both && is_small(at) => b'r',
        b'x' if red == Some('x') => b'X',
        code => code,
    }));
    let error = |cell: usize, message: String| input.error(cells[cell].1, message);
    let mut parked = cars(&letters).map_err(|(cell, message)| error(cell, message))?;
    let holding = |letter| (0..CELLS).filter(|&cell| letters[cell] == letter).collect::<Vec<_>>();
    let (index, rival) = match red::guess(&parked, has_small_r && !has_both) {
        Some(guess) if red.is_none() => guess,
        _ => {
            let letter = red.unwrap_or('A');
            let named = |letter| parked.iter().position(|(car, _)| car.letter == letter);
            let index = named(letter).or_else(|| named(letter.to_ascii_uppercase()));
            let hint = if red.is_none() { " (`--set red=LETTER` names another)" } else { "" };
            let expected = format!("expected a car `{letter}`, which must reach the right edge");
            (index.ok_or_else(|| error(0, format!("{expected}, found none{hint}")))?, None)
        }
    };
    let car = parked[index].0;
    if !car.is_horizontal {
        let message = format!("expected car `{}` to lie along a row, found it upright", car.letter);
        return Err(error(holding(car.letter as u8)[0], message));
    }
    parked[..=index].rotate_right(1);
    let walls = holding(b'x');
    let is_car_like = matches!(walls[..], [left, right] if left + 1 == right && [left / SIDE, right / SIDE] == [red::EXIT_ROW; 2]);
    let rival =
        rival.or((is_car_like && red.is_none() && car.lane != red::EXIT_ROW).then_some('x'));
    Ok((Jam::new(&parked, walls.into_iter()), rival))
}

/// Each car with its offset in its lane, or the cell at fault and why.
fn cars(cells: &[u8]) -> Result<Vec<(Car, usize)>, (usize, String)> {
    let mut parked = Vec::new();
    for letter in (b'A'..=b'Z').chain([b'r']) {
        let body = Vec::from_iter((0..CELLS).filter(|&cell| cells[cell] == letter));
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
    Ok(parked)
}
