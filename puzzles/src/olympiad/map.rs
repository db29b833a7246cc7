//! What these puzzles' files have in common: a header of sizes, a map, and answers that mark it.

use std::ops::RangeInclusive;

use statewave::puzzle::{Expected, Params, Rejection};
use statewave::text::{Alphabet, Grid, Reader};
use statewave::{Error, Search};

use super::floor::{Floor, Ground, LONGEST_SIDE, Position, name};
use super::walk::{Walk, Walker};

/// The answer where there is no solution.
pub(super) fn unsolvable(params: &mut Params, usual: &str) -> Result<String, Error> {
    Ok(params.text("unsolvable")?.unwrap_or_else(|| usual.to_owned()))
}

/// A size, within the statement's bounds if the reader is strict.
pub(super) fn size(
    input: &mut Reader<'_>,
    what: &str,
    statement: RangeInclusive<usize>,
) -> Result<usize, Error> {
    let bounds = input.bounds(statement, 1..=LONGEST_SIDE);
    input.number(what, bounds)
}

/// A side, and a square map.
pub(super) fn square(input: &mut Reader<'_>, alphabet: &str) -> Result<Grid, Error> {
    let side = size(input, "the side of the board", 2..=300)?;
    input.end_line()?;
    input.grid(&Alphabet::new(alphabet), side, side)
}

/// The numbers of rows and of columns, and a map.
pub(super) fn rectangle(
    input: &mut Reader<'_>,
    alphabet: &str,
    statement: RangeInclusive<usize>,
) -> Result<Grid, Error> {
    let (header, alphabet) = (input.offset(), Alphabet::new(alphabet));
    let rows = size(input, "the number of rows", statement.clone())?;
    let columns = size(input, "the number of columns", statement)?;
    input.end_line()?;
    if rows != columns && !input.is_strict() && input.has_shape(&alphabet, columns, rows) {
        input.note(header, format!("the sizes are swapped: the map has {columns} rows of {rows}"));
        return input.grid(&alphabet, columns, rows);
    }
    input.grid(&alphabet, rows, columns)
}

/// `heading` and then the map, with `mark` in the given cells.
pub(super) fn marked(
    heading: &str,
    grid: &Grid,
    cells: impl Iterator<Item = Position>,
    mark: u8,
) -> String {
    let line = grid.width() + 1;
    let mut text = Vec::with_capacity(heading.len() + grid.height() * line);
    text.extend_from_slice(heading.as_bytes());
    for row in 0..grid.height() {
        text.extend_from_slice(grid.row(row));
        text.push(b'\n');
    }
    cells.for_each(|(row, column)| text[heading.len() + row * line + column] = mark);
    text.pop();
    String::from_utf8(text).unwrap_or_default()
}

/// Reads `word` if the output starts with it, and then judges the claim that there is no solution.
pub(super) fn claims_none(
    output: &mut Reader<'_>,
    word: &str,
    expected: &Expected<'_>,
) -> Option<Result<(), Rejection>> {
    let mut after = output.clone();
    let is_claimed = match word.trim() {
        "" => after.peek().is_none(),
        word => word
            .split_whitespace()
            .all(|part| after.token(part).is_ok_and(|token| token.text == part)),
    };
    is_claimed.then(|| {
        *output = after;
        expected.unsolvable()
    })
}

/// Reads someone's copy of `grid`, in which only cells that hold one of `markable` may have become
/// `mark`.
pub(super) fn read_marked(
    output: &mut Reader<'_>,
    grid: &Grid,
    alphabet: &str,
    (markable, mark): (&[u8], u8),
) -> Result<Grid, Rejection> {
    let alphabet = Alphabet::new(&format!("{alphabet}{}", char::from(mark)));
    let copy = output.grid(&alphabet, grid.height(), grid.width())?;
    let is_fair = |(old, new): (&u8, &u8)| old == new || (*new == mark && markable.contains(old));
    match grid.cells().iter().zip(copy.cells()).position(|pair| !is_fair(pair)) {
        None => Ok(copy),
        Some(at) => {
            let (old, new) = (char::from(grid.cells()[at]), char::from(copy.cells()[at]));
            let cell = name((at / grid.width(), at % grid.width()));
            Err(Rejection::Wrong(format!("cell {cell} is `{old}` in the input, but `{new}` here")))
        }
    }
}

/// Judges a path that is given as the cells of `copy` that hold one of `marks`, both ends included.
pub(super) fn judge_path<W: Walker>(
    walk: &Walk<W>,
    copy: &Grid,
    marks: &[u8],
    expected: &Expected<'_>,
) -> Result<(), Rejection> {
    let steps = copy.cells().iter().filter(|cell| marks.contains(cell)).count() as u64 - 1;
    let marked = Floor::of(copy, |cell| marks.contains(&cell));
    let within =
        Walk { floor: Ground { floor: marked.into(), ..walk.floor.clone() }, ..walk.clone() };
    match Search::new().keep_path(false).solve(&within)?.into_solution()? {
        Some(solution) if solution.cost() == steps => expected.valid(steps, "step"),
        Some(_) => Err(Rejection::Wrong(format!(
            "the marked cells hold a way, but there are {steps} of them where {} suffice",
            expected.cost().unwrap_or(0)
        ))),
        None => Err(Rejection::Wrong(format!(
            "the marked cells do not lead from {} to {}",
            walk.floor.name(walk.start),
            walk.floor.name(walk.goal)
        ))),
    }
}

/// An answer that is one number.
pub(super) fn number(cost: Option<u64>, unsolvable: &str) -> String {
    cost.map_or_else(|| unsolvable.to_owned(), |cost| cost.to_string())
}
