//! XSB files: levels, with comments, titles and blank lines between them.

use statewave::Error;
use statewave::text::{Alphabet, Reader, Token};

use super::level::Level;
use super::squares::{SIDE, Square, Squares};

/// `-` and `_` are floor too.
const LETTERS: &str = "#@+$*. -_";

/// The rows of each level, of which there is at least one.
pub(crate) fn split<'a>(input: &mut Reader<'a>) -> Result<Vec<Vec<Token<'a>>>, Error> {
    let nothing = input.expected("a level (rows of `#`, `@`, `$` and `.`)");
    let (mut levels, mut in_level) = (Vec::<Vec<_>>::new(), false);
    while let Some(mut line) = input.raw_line() {
        line.text = line.text.trim_end();
        if line.text.trim_start().eq_ignore_ascii_case("comment:") {
            skip_comment(input);
        }
        let was_in_level = std::mem::replace(&mut in_level, false);
        if is_row(line.text, was_in_level) {
            in_level = true;
            match levels.last_mut().filter(|_| was_in_level) {
                Some(rows) => rows.push(line),
                None => levels.push(vec![line]),
            }
        }
    }
    if levels.is_empty() { Err(nothing) } else { Ok(levels) }
}

/// Skips to the end of a comment of many lines, which may hold drawings, if it has an end.
fn skip_comment(input: &mut Reader<'_>) {
    let mut ahead = input.clone();
    while let Some(line) = ahead.line() {
        match line.text.to_ascii_lowercase().as_str() {
            "comment-end:" | "comment_end:" => return *input = ahead,
            "comment:" => return,
            _ => {}
        }
    }
}

/// Whether a line is meant as a row. One with a wrong character must be refused, not skipped.
fn is_row(line: &str, follows_row: bool) -> bool {
    let drawn = line.trim_matches(|ch: char| ch.is_whitespace() || matches!(ch, '-' | '_'));
    let is_wall = |ch| ch == '#';
    let has_words = drawn.chars().filter(|ch| ch.is_alphanumeric()).nth(2).is_some();
    drawn.contains('#') && drawn.chars().all(|ch| LETTERS.contains(ch) || ch.is_whitespace())
        || drawn.starts_with(is_wall) && !has_words && (follows_row || drawn.ends_with(is_wall))
}

pub(crate) fn level(input: &Reader<'_>, lines: &[Token<'_>]) -> Result<Level, Error> {
    let alphabet = Alphabet::new(LETTERS);
    let error = |(row, column): (usize, usize), message: String| {
        let Token { text, offset, .. } = lines[row];
        let at = text.char_indices().nth(column).map_or(text.len(), |(at, _)| at);
        input.error(offset + at, message)
    };
    if lines.len() > SIDE {
        return Err(error(
            (SIDE, 0),
            format!("expected at most {SIDE} rows, found {}", lines.len()),
        ));
    }
    let rows = lines.iter().map(|&line| input.codes(line, &alphabet));
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    if let Some(row) = rows.iter().position(|row| row.len() > SIDE) {
        let message = format!("expected at most {SIDE} columns, found {}", rows[row].len());
        return Err(error((row, SIDE), message));
    }
    let holding = |letters: &[u8]| {
        let squares = rows.iter().enumerate().flat_map(|(row, cells)| {
            cells.iter().enumerate().map(move |(column, cell)| (Square::new(row, column), cell))
        });
        Vec::from_iter(squares.filter(|(_, cell)| letters.contains(cell)).map(|(square, _)| square))
    };
    let (players, boxes, targets) = (holding(b"@+"), holding(b"$*"), holding(b".*+"));
    let &[player] = &players[..] else {
        let hint = if rows.len() < 3 { " (a blank line or a comment ends a level)" } else { "" };
        let message = format!("expected one player (`@` or `+`), found {}{hint}", players.len());
        return Err(error(players.get(1).map_or((0, 0), |second| second.place()), message));
    };
    let (floor, _) = Squares::from_iter(holding(b"@+$*. -_")).region(player);
    let is_drawn = |row: usize, column| rows.get(row).is_some_and(|row| column < row.len());
    let is_exposed = |&(row, column): &(usize, usize)| {
        let beside = [(row.wrapping_sub(1), column), (row + 1, column), (row, column + 1)];
        column == 0 || !beside.into_iter().all(|(row, column)| is_drawn(row, column))
    };
    if let Some(gap) = floor.iter().map(Square::place).find(is_exposed) {
        return Err(error(gap, "expected walls all round the player, found a way out here".into()));
    }
    if boxes.is_empty() || boxes.len() != targets.len() {
        let found = format!("{} and {}", boxes.len(), targets.len());
        return Err(error(
            (0, 0),
            format!("expected as many boxes as targets, at least one, found {found}"),
        ));
    }
    let (walls, columns) = (holding(b"#"), rows.iter().map(Vec::len).fold(0, usize::max));
    let walls = walls.into_iter().collect();
    Ok(Level { rows: rows.len(), columns, walls, floor, targets, boxes, player })
}
