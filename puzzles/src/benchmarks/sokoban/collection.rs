//! Finding the levels in a file: .xsb or .sok, with titles and notes between them, or .slc.

use statewave::Error;
use statewave::text::Reader;

/// `-` and `_` are floor too, and `p P b B` are `@ + $ *`.
pub(crate) const LETTERS: &str = "#@+$*. -_pPbB";

/// A line of a level, which holds one row or, with `|` between them, several.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub offset: usize,
}

/// Takes the lines of one level, and the reader for its errors and notes.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(&mut Reader<'_>, &[Line<'_>]) -> Result<(), Error>;

/// Visits each block of rows in turn.
pub(crate) fn blocks(input: &mut Reader<'_>, visit: Visit<'_>) -> Result<(), Error> {
    let is_xml =
        |start: &str| ["<?xml", "<!", "<SokobanLevels"].iter().any(|it| start.starts_with(it));
    if input.peek().is_some_and(|token| is_xml(token.text)) {
        return xml(input, visit);
    }
    let mut block = Vec::new();
    while let Some(line) = input.raw_line() {
        input.check_limits()?;
        let (text, offset) = (line.text.trim_end(), line.offset);
        if text.trim_start().eq_ignore_ascii_case("comment:") {
            skip_comment(input);
        }
        if is_row(text, !block.is_empty()) || !block.is_empty() && is_empty_row(text) {
            block.push(Line { text, offset });
        } else {
            end_block(input, &std::mem::take(&mut block), visit)?;
        }
    }
    end_block(input, &block, visit)
}

/// A line of dashes is an empty row within one level, but may also be a rule between two.
fn end_block(input: &mut Reader<'_>, block: &[Line<'_>], visit: Visit<'_>) -> Result<(), Error> {
    let parts = || block.split(|line| is_empty_row(line.text)).filter(|part| !part.is_empty());
    let has_player =
        |part: &&[Line<'_>]| part.iter().any(|it| it.text.contains(['@', '+', 'p', 'P']));
    if parts().filter(has_player).count() > 1 {
        return parts().try_for_each(|part| visit(input, part));
    }
    let last = block.iter().rposition(|line| !is_empty_row(line.text));
    last.map_or(Ok(()), |last| visit(input, &block[..=last]))
}

fn xml(input: &mut Reader<'_>, visit: Visit<'_>) -> Result<(), Error> {
    let (text, start) = (input.source().text(), input.offset());
    while input.raw_line().is_some() {}
    // The parser calls itself for each element that is open.
    let mut depth = 0_usize;
    for (at, _) in text.match_indices('<') {
        let tag = text[at + 1..].split(['<', '>']).next().unwrap_or_default();
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['?', '!']) && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > DEEPEST {
            return Err(input.error(at, format!("expected elements at most {DEEPEST} deep")));
        }
    }
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document =
        roxmltree::Document::parse_with_options(&text[start..], options).map_err(|error| {
            let (row, column) = (error.pos().row as usize - 1, error.pos().col as usize - 1);
            let line =
                start + text[start..].split_inclusive('\n').take(row).map(str::len).sum::<usize>();
            let at =
                text[line..].char_indices().nth(column).map_or(text.len(), |(at, _)| line + at);
            input.error(at, format!("broken XML: {}", error.to_string().escape_debug()))
        })?;
    for level in document.descendants().filter(|node| node.has_tag_name("Level")) {
        let rows = level.children().filter(|node| node.has_tag_name("L"));
        let lines = Vec::from_iter(rows.map(|row| Line {
            text: row.text().unwrap_or_default().trim_end(),
            offset: start + row.first_child().unwrap_or(row).range().start,
        }));
        if !has_pieces(&lines) {
            let message = "expected rows (`<L>`) with a player and boxes in this level";
            return Err(input.error(start + level.range().start, message));
        }
        visit(input, &lines)?;
    }
    Ok(())
}

const DEEPEST: usize = 200;

/// Whether a block is more than walls, as a banner in the notes is not.
pub(crate) fn has_pieces(lines: &[Line<'_>]) -> bool {
    lines.iter().any(|line| line.text.contains(|ch| "@+$*.pPbB".contains(ch)))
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

fn is_floor(ch: char) -> bool {
    ch.is_whitespace() || matches!(ch, '-' | '_')
}

fn is_empty_row(line: &str) -> bool {
    line.ends_with(['-', '_']) && line.chars().all(|ch| is_floor(ch) || ch.is_ascii_digit())
}

/// Whether a line is meant as a row. One with a wrong character must be refused, not skipped.
fn is_row(line: &str, follows_row: bool) -> bool {
    let is_encoding = |ch: char| ch.is_ascii_digit() || "()|".contains(ch);
    let drawn = line.trim_matches(|ch| is_floor(ch) || is_encoding(ch));
    let is_known = |ch| LETTERS.contains(ch) || is_floor(ch) || is_encoding(ch);
    let has_rows = drawn.contains("#|");
    // As `#12` and `Puzzle #3` do.
    let ends_in_number =
        line.trim_end_matches(['.', ')']).ends_with(|ch: char| ch.is_ascii_digit());
    let has_words = drawn.chars().filter(|ch| ch.is_alphabetic()).nth(2).is_some();
    if drawn.chars().all(is_known) {
        return drawn.contains('#')
            && (has_rows || !ends_in_number || drawn.matches('#').count() > 1);
    }
    drawn.starts_with('#') && (has_rows || !has_words && (follows_row || drawn.ends_with('#')))
}
