//! Boards as text: one board as rows of numbers, or one square board a line.

use statewave::Error;
use statewave::text::Reader;

use super::board::{Frame, MOST_CELLS, Tiles};

/// A longer lone line is taken for a square board that has lost or gained a number.
const LONGEST_LONE_ROW: usize = 5;

/// A number and its offset in the text.
type Number = (u8, usize);

pub(crate) fn boards(input: &mut Reader<'_>) -> Result<Vec<(Frame, Tiles)>, Error> {
    let mut lines = vec![line(input)?];
    while input.peek().is_some() {
        lines.push(line(input)?);
    }
    if !is_board_a_line(&lines) {
        return Ok(vec![rows(input, &lines)?]);
    }
    let square = |numbers: &Vec<Number>| match numbers.len() {
        count @ (4 | 9 | 16 | 25) => {
            board(input, Frame { rows: count.isqrt(), columns: count.isqrt() }, numbers)
        }
        count => {
            let message =
                format!("expected a square board (4, 9, 16 or 25 numbers), found {count}");
            Err(input.error(numbers[0].1, message))
        }
    };
    lines.iter().map(square).collect()
}

fn line(input: &mut Reader<'_>) -> Result<Vec<Number>, Error> {
    let mut numbers = Vec::new();
    while numbers.is_empty() || !input.at_line_end() {
        let offset = input.offset();
        numbers.push((input.number("a tile", 0..=MOST_CELLS as u8 - 1)?, offset));
    }
    input.end_line().map(|()| numbers)
}

/// A whole board holds only numbers below its length, which at most half of those in two or more
/// rows are. Going by the majority tells the two forms apart even where one has a mistake.
fn is_board_a_line(lines: &[Vec<Number>]) -> bool {
    if let [only] = lines {
        return only.len() == 4 || only.len() > LONGEST_LONE_ROW;
    }
    let low = |line: &Vec<Number>| line.iter().filter(|n| usize::from(n.0) < line.len()).count();
    let all: usize = lines.iter().map(Vec::len).sum();
    lines[0].len() >= 4 && 4 * lines.iter().map(low).sum::<usize>() > 3 * all
}

fn rows(input: &Reader<'_>, lines: &[Vec<Number>]) -> Result<(Frame, Tiles), Error> {
    let frame = Frame { rows: lines.len(), columns: lines[0].len() };
    if let Some(line) = lines.iter().find(|line| line.len() != frame.columns) {
        let (expected, found) = (frame.columns, line.len());
        let message = format!("expected as many numbers as in row 1 ({expected}), found {found}");
        return Err(input.error(line[expected.min(found - 1)].1, message));
    }
    let numbers = lines.concat();
    if let Some(&(_, offset)) = numbers.get(MOST_CELLS) {
        let message = format!("expected at most {MOST_CELLS} cells, found {}", numbers.len());
        return Err(input.error(offset, message));
    }
    board(input, frame, &numbers)
}

fn board(input: &Reader<'_>, frame: Frame, numbers: &[Number]) -> Result<(Frame, Tiles), Error> {
    let tiles: Vec<u8> = numbers.iter().map(|&(tile, _)| tile).collect();
    for (cell, &(tile, offset)) in numbers.iter().enumerate() {
        let found = match tile {
            _ if usize::from(tile) > frame.tiles() => tile.to_string(),
            _ if tiles[..cell].contains(&tile) => format!("a second {tile}"),
            _ => continue,
        };
        let (Frame { rows, columns }, last) = (frame, frame.tiles());
        let expected = format!("each of 0 (the blank) to {last} once on a {rows}×{columns} board");
        return Err(input.error(offset, format!("expected {expected}, found {found}")));
    }
    Ok((frame, Tiles::new(&tiles)))
}
