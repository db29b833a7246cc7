//! Blanks in a grid of no stated width. They may be layout, or floor that was typed as spaces, and
//! no width tells which.

use super::Grid;
use super::reader::is_blank;

const ADVICE: &str = "a space is not a cell here, so draw every cell and leave none between them";

/// Where dropping the blanks of these lines may have shifted or lost a cell of the grid, and why.
/// Each line comes with its offset, and the first may be the rest of a line.
pub(super) fn doubt(
    grid: &Grid,
    lines: &[(usize, &str)],
    is_first_whole: bool,
) -> Option<(usize, String)> {
    let is_rectangle = (0..grid.height()).all(|row| grid.row(row).len() == grid.width());
    // Whoever draws the floor as dots, or writes only digits, has no use for a space as a cell.
    let is_layout = is_rectangle
        && (grid.cells().contains(&b'.') || grid.cells().iter().all(u8::is_ascii_digit));
    let indent = |line: &str| line.chars().take_while(|&ch| is_blank(ch)).count();
    let is_spaced_out = |line: &str| line.split(is_blank).all(|cell| cell.chars().nth(1).is_none());
    let found = |what: &str, at: usize| Some((at, format!("found {what}; {ADVICE}")));

    let gap = lines.iter().find_map(|&(offset, line)| {
        let start = line.len() - line.trim_start_matches(is_blank).len();
        Some(offset + start + line.trim_matches(is_blank).find(is_blank)?)
    });
    if let Some(gap) = gap
        && !(is_layout && lines.iter().all(|(_, line)| is_spaced_out(line)))
    {
        return found("a space inside a row", gap);
    }
    let whole = lines.get(usize::from(!is_first_whole)..)?;
    let least = whole.iter().map(|(_, line)| indent(line)).min()?;
    if let Some((offset, _)) = whole.iter().find(|(_, line)| !is_layout && indent(line) > least) {
        return found("a row that is indented more than another", *offset);
    }
    let length = |line: &str| line.chars().count();
    let is_padded = !is_rectangle && lines.iter().all(|row| length(row.1) == length(lines[0].1));
    let (offset, line) = lines.iter().find(|row| is_padded && row.1.ends_with(is_blank))?;
    found(
        "a short row that is filled up with spaces",
        offset + line.trim_end_matches(is_blank).len(),
    )
}
