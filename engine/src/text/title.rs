//! A first line that is no part of the input.

use super::reader::is_blank;

/// What stands above an input in statements and on judges' pages.
const HEADINGS: &str = "input example sample test case puzzle problem level board map maze grid \
                        data txt in stdin ввод вход входные данные пример тест";

/// Whether a line can only be a heading, as `Input 1`, `# Example:` and `input.txt` are.
pub(super) fn is_heading(line: &str) -> bool {
    let is_frame = |ch| is_blank(ch) || matches!(ch, '#' | ';' | '/' | '"');
    let line = line.trim_start_matches(is_frame).trim_end_matches([':', '"']).to_lowercase();
    let is_gap = |ch: char| is_blank(ch) || ch.is_ascii_digit() || "#№._-".contains(ch);
    let is_known = |word: &str| HEADINGS.split(' ').any(|heading| heading == word);
    line.starts_with(char::is_alphabetic)
        && line.split(is_gap).all(|word| word.is_empty() || is_known(word))
}

/// Whether a line may be a title, if the counts below it bear that out.
pub(super) fn may_head_counts(line: &str, below: &str) -> bool {
    let is_count = |text: &str| text.starts_with(|ch: char| ch.is_ascii_digit());
    line.contains(char::is_alphabetic) && !is_count(line) && is_count(below)
}
