//! The rows of a level: their characters, and what must hold of them.

use statewave::Error;
use statewave::text::{Alphabet, Reader, quote};

use super::collection::{self, LETTERS, Line};
use super::level::Level;
use super::run_length::{self, Written};
use super::squares::{SIDE, SQUARES, Square, Squares};

/// A valid level in XSB, with `|` between its rows. A [`Level`] takes many times the memory, so only
/// the one in hand is made.
#[derive(Debug)]
pub(crate) struct Drawing(Box<[u8]>);

/// The row and the column at fault, and why.
type Flaw = ((usize, usize), String);

/// The levels of a file, or only the one at `chosen`, counted from 1; and how many there are.
pub(crate) fn levels(
    input: &mut Reader<'_>,
    chosen: Option<usize>,
) -> Result<(Vec<Drawing>, usize), Error> {
    let mut nothing = input.expected("a level (rows of `#`, `@`, `$` and `.`)");
    let (alphabet, mut drawings) = (Alphabet::new(LETTERS), Vec::new());
    let (mut count, mut banners) = (0, 0);
    collection::blocks(input, &mut |input, lines| {
        if !collection::has_pieces(lines) {
            if lines.len() > 2 && banners == 0 {
                input.note(lines[0].offset, "skipped a drawing that has only walls");
                nothing = drawing(input, &alphabet, lines).err().unwrap_or(nothing.clone());
                banners += 1;
            }
            return Ok(());
        }
        // A release that skipped such levels numbered the others differently in its saved tables.
        if lines.iter().any(|line| line.text.contains(|ch: char| ch.is_alphanumeric() || ch == '|'))
        {
            input.include(b"encoded");
        }
        count += 1;
        if chosen.is_none_or(|chosen| chosen == count) {
            drawings.push(drawing(input, &alphabet, lines)?);
        }
        Ok(())
    })?;
    if count == 0 { Err(nothing) } else { Ok((drawings, count)) }
}

fn drawing(input: &Reader<'_>, alphabet: &Alphabet, lines: &[Line<'_>]) -> Result<Drawing, Error> {
    let mut rows: Vec<(Vec<Written>, usize)> = Vec::new();
    for line in lines {
        let written = run_length::expand(line.text, line.offset, 2 * SQUARES);
        let written = written.map_err(|(at, why)| input.error(at, why))?;
        let is_break = |written: &Written| written.0 == '|';
        let written =
            written.split_last().filter(|it| is_break(it.0)).map_or(&written[..], |it| it.1);
        for row in written.split(is_break) {
            let start = row.first().map_or(line.offset, |first| first.1);
            if rows.len() == SIDE {
                return Err(input.error(start, format!("expected at most {SIDE} rows, found more")));
            }
            if let Some(&(_, at)) = row.get(SIDE) {
                let message = format!("expected at most {SIDE} columns, found {}", row.len());
                return Err(input.error(at, message));
            }
            rows.push((row.to_vec(), start));
        }
    }
    let code = |&(ch, at): &Written| {
        let meant = if ch == '\u{a0}' { Some(b' ') } else { alphabet.code(ch) };
        let code = meant.filter(|&code| !input.is_strict() || char::from(code) == ch);
        code.ok_or_else(|| {
            let found = quote(&ch.to_string());
            input.error(
                at,
                format!("expected one of `#` `@` `+` `$` `*` `.` or floor, found {found}"),
            )
        })
    };
    let codes = rows.iter().map(|(row, _)| row.iter().map(code).collect());
    let drawing = Drawing(codes.collect::<Result<Vec<Vec<_>>, _>>()?.join(&b'|').into());
    match drawing.check() {
        Ok(_) => Ok(drawing),
        Err(((row, column), why)) => {
            let (row, start) = &rows[row];
            Err(input.error(row.get(column).map_or(*start, |written| written.1), why))
        }
    }
}

impl Drawing {
    pub fn level(&self) -> Result<Level, Error> {
        self.check().map_err(|(_, why)| Error::input(why))
    }

    fn check(&self) -> Result<Level, Flaw> {
        let rows = Vec::from_iter(self.0.split(|&code| code == b'|'));
        let holding = |letters: &[u8]| {
            let squares = rows.iter().enumerate().flat_map(|(row, cells)| {
                cells.iter().enumerate().map(move |(column, cell)| (Square::new(row, column), cell))
            });
            Vec::from_iter(
                squares.filter(|(_, cell)| letters.contains(cell)).map(|(square, _)| square),
            )
        };
        let (players, boxes, targets) = (holding(b"@+pP"), holding(b"$*bB"), holding(b".*+BP"));
        let &[player] = &players[..] else {
            let hint =
                if rows.len() < 3 { " (a blank line or a comment ends a level)" } else { "" };
            let message =
                format!("expected one player (`@` or `+`), found {}{hint}", players.len());
            return Err((players.get(1).map_or((0, 0), |second| second.place()), message));
        };
        let (floor, _) = Squares::from_iter(holding(&LETTERS.as_bytes()[1..])).region(player);
        let is_drawn = |row: usize, column| rows.get(row).is_some_and(|row| column < row.len());
        let is_exposed = |&(row, column): &(usize, usize)| {
            let beside = [(row.wrapping_sub(1), column), (row + 1, column), (row, column + 1)];
            column == 0 || !beside.into_iter().all(|(row, column)| is_drawn(row, column))
        };
        if let Some(gap) = floor.iter().map(Square::place).find(is_exposed) {
            return Err((gap, "expected walls all round the player, found a way out here".into()));
        }
        if boxes.is_empty() || boxes.len() != targets.len() {
            let found = format!("{} and {}", boxes.len(), targets.len());
            return Err((
                (0, 0),
                format!("expected as many boxes as targets, at least one, found {found}"),
            ));
        }
        let (walls, columns) =
            (holding(b"#"), rows.iter().map(|row| row.len()).fold(0, usize::max));
        let walls = walls.into_iter().collect();
        Ok(Level { rows: rows.len(), columns, walls, floor, targets, boxes, player })
    }
}
