//! Text from inputs is made printable once, as it is captured.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Text on one line, with whatever a terminal would obey or XML forbids spelled out.
pub(super) fn line(text: &str) -> String {
    // These are printable, but `escape_debug` would put a backslash before them.
    const KEPT: [char; 3] = ['"', '\'', '\\'];
    let mut out = String::with_capacity(text.len());
    for part in text.replace(['\t', '\n', '\u{a0}'], " ").split_inclusive(KEPT) {
        let body = part.strip_suffix(KEPT).unwrap_or(part);
        out.extend(body.escape_debug());
        out.push_str(&part[body.len()..]);
    }
    out
}

/// As [`line`], keeping the line ends.
pub(super) fn lines(text: &str) -> String {
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Printable text in at most so many columns, ending in an ellipsis if it was cut.
pub(super) fn clipped(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |ch: &char| {
        used += ch.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
