//! Boards as text: rows of numbers, with or without their size above them, or one square board a
//! line, with or without other numbers beside it.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use statewave::Error;
use statewave::text::{Reader, Token};

use super::board::{Frame, MOST_CELLS, Tiles};

/// A longer lone line is taken for a square board that has lost or gained a number.
const LONGEST_LONE_ROW: usize = 5;
/// What people write for the blank, besides 0.
const BLANKS: [char; 5] = ['x', 'X', '_', '.', '*'];
/// The most numbers beside a board on its line.
const MOST_EXTRAS: usize = 4;

/// A number and its offset in the text.
type Number = (u64, usize);
type Line = Vec<Number>;
type Boards = Vec<(Frame, Tiles)>;

/// `is_numbered` tells, if the user has, whether a line with more than a board starts with a running
/// number.
pub(crate) fn boards(input: &mut Reader<'_>, is_numbered: Option<bool>) -> Result<Boards, Error> {
    let mut lines = Vec::new();
    loop {
        match input.peek() {
            Some(_) if is_comment(input) => _ = input.line(),
            None if !lines.is_empty() => break,
            _ => lines.push(line(input)?),
        }
    }
    let plain = match is_board_a_line(&lines) {
        true => lines.iter().map(|numbers| square(input, numbers)).collect(),
        false => rows(input, &lines).map(|board| vec![board]),
    };
    plain.or_else(|error| {
        let sized = sized(input, &lines).transpose();
        sized.or_else(|| among_others(input, &lines, is_numbered)).unwrap_or(Err(error))
    })
}

fn is_comment(input: &Reader<'_>) -> bool {
    !input.is_strict() && input.peek().is_some_and(|token| token.text.starts_with('#'))
}

fn line(input: &mut Reader<'_>) -> Result<Line, Error> {
    let mut numbers = Vec::new();
    while numbers.is_empty() || !input.at_line_end() {
        if is_comment(input) {
            input.line();
            return Ok(numbers);
        }
        let offset = input.offset();
        let starts_well = |token: Token<'_>| {
            token.text.starts_with(|ch: char| ch.is_ascii_digit() || BLANKS.contains(&ch))
        };
        if !input.peek().is_some_and(starts_well) {
            return Err(input.expected("a tile (a whole number, or `x` for the blank)"));
        }
        numbers.push((input.number("a tile", Tile(0)..=Tile(u64::MAX))?.0, offset));
    }
    input.end_line().map(|()| numbers)
}

/// A number, or a sign for the blank. It displays as the number, which strict reading wants.
#[derive(PartialEq, PartialOrd)]
struct Tile(u64);

impl FromStr for Tile {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.strip_prefix(BLANKS) == Some("") { Ok(Self(0)) } else { text.parse().map(Self) }
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A whole board holds only numbers below its length, which at most half of those in two or more
/// rows are. Going by the majority tells the two forms apart even where one has a mistake.
fn is_board_a_line(lines: &[Line]) -> bool {
    if let [only] = lines {
        return only.len() == 4 || only.len() > LONGEST_LONE_ROW;
    }
    let low = |line: &Line| line.iter().filter(|n| n.0 < line.len() as u64).count();
    let all: usize = lines.iter().map(Vec::len).sum();
    lines[0].len() >= 4 && 4 * lines.iter().map(low).sum::<usize>() > 3 * all
}

/// Boards that each follow a line with their side, or their rows and columns. `None` if the first
/// does not.
fn sized(input: &Reader<'_>, mut lines: &[Line]) -> Result<Option<Boards>, Error> {
    let mut boards = Vec::new();
    while let Some((size, below)) = lines.split_first() {
        let side = |at: usize| size[at].0.min(MOST_CELLS as u64) as usize;
        let frame = Frame { rows: side(0), columns: side(size.len() - 1) };
        let width = below.first().map_or(0, Vec::len);
        let height = if width == frame.cells() { 1 } else { frame.rows };
        let is_size =
            size.len() <= 2 && width > 1 && [frame.cells(), frame.columns].contains(&width);
        // Two columns of tiles with a mistake in them look much the same.
        if boards.is_empty() && (!is_size || width == size.len() && below.len() != height) {
            return Ok(None);
        }
        let Some(body) = below.get(..height).filter(|_| is_size && height > 0) else {
            let message = "expected the size of a board, and then that many rows";
            return Err(input.error(size[0].1, message));
        };
        boards.push(match width == frame.cells() {
            true => board(input, frame, &body[0])?,
            false => rows(input, body)?,
        });
        lines = &below[height..];
    }
    Ok(Some(boards))
}

/// Square boards with a running number before them, or figures such as their optimum after them.
/// `None` if that explains no line.
fn among_others(
    input: &mut Reader<'_>,
    lines: &[Line],
    is_numbered: Option<bool>,
) -> Option<Result<Boards, Error>> {
    let (len, start) = (lines[0].len(), lines[0][0].1);
    let cells = len.isqrt().pow(2);
    let part = |line: &'_ Line, skip: usize| Some(line.get(skip..skip + cells)?.to_vec());
    let fitting =
        |skip| lines.iter().filter(|it| part(it, skip).is_some_and(|it| is_whole(&it))).count();
    // A board of another shape on one line must not be cut down to a square.
    let is_oblong = is_numbered.is_none() && lines.iter().all(|line| is_whole(line));
    if !(9..=MOST_CELLS).contains(&cells)
        || !(1..=MOST_EXTRAS).contains(&(len - cells))
        || is_oblong
    {
        return None;
    }
    let (after, before) = (fitting(0), fitting(1));
    let skip = match is_numbered {
        Some(is_numbered) => usize::from(is_numbered),
        None if after.max(before) == 0 => return None,
        None if after == before => {
            let message = "the board may start with the first number or with the second; say \
                           which with `--set numbered=false` or `--set numbered=true`";
            return Some(Err(input.error(start, message)));
        }
        None => usize::from(before > after),
    };
    let (first, last) = (skip + 1, skip + cells);
    input.note(start, format!("read numbers {first} to {last} of each line as the board"));
    let read = |line: &Line| match part(line, skip).filter(|_| line.len() == len) {
        Some(numbers) => square(input, &numbers),
        None => {
            let message =
                format!("expected as many numbers as in line 1 ({len}), found {}", line.len());
            Err(input.error(line[0].1, message))
        }
    };
    Some(lines.iter().map(read).collect())
}

/// Whether the numbers are those from 0 up, in any order.
fn is_whole(numbers: &[Number]) -> bool {
    let bits = numbers.iter().fold(0_u64, |bits, number| bits | 1 << number.0.min(63));
    bits.trailing_ones() as usize == numbers.len()
}

fn square(input: &Reader<'_>, numbers: &[Number]) -> Result<(Frame, Tiles), Error> {
    match numbers.len() {
        count @ (4 | 9 | 16 | 25) => {
            board(input, Frame { rows: count.isqrt(), columns: count.isqrt() }, numbers)
        }
        count => {
            let message =
                format!("expected a square board (4, 9, 16 or 25 numbers), found {count}");
            Err(input.error(numbers[0].1, message))
        }
    }
}

fn rows(input: &Reader<'_>, lines: &[Line]) -> Result<(Frame, Tiles), Error> {
    let frame = Frame { rows: lines.len(), columns: lines[0].len() };
    if let Some(line) = lines.iter().find(|line| line.len() != frame.columns) {
        let (expected, found) = (frame.columns, line.len());
        let message = format!("expected as many numbers as in row 1 ({expected}), found {found}");
        return Err(input.error(line[expected.min(found - 1)].1, message));
    }
    board(input, frame, &lines.concat())
}

fn board(input: &Reader<'_>, frame: Frame, numbers: &[Number]) -> Result<(Frame, Tiles), Error> {
    if let Some(&(_, offset)) = numbers.get(MOST_CELLS) {
        let message = format!("expected at most {MOST_CELLS} cells, found {}", numbers.len());
        return Err(input.error(offset, message));
    }
    let mut tiles = Vec::new();
    for &(tile, offset) in numbers {
        let found = match tile {
            _ if tile > frame.tiles() as u64 => tile.to_string(),
            _ if tiles.contains(&(tile as u8)) => format!("a second {tile}"),
            _ => {
                tiles.push(tile as u8);
                continue;
            }
        };
        let (Frame { rows, columns }, last) = (frame, frame.tiles());
        let expected = format!("each of 0 (the blank) to {last} once on a {rows}×{columns} board");
        return Err(input.error(offset, format!("expected {expected}, found {found}")));
    }
    Ok((frame, Tiles::new(&tiles)))
}
