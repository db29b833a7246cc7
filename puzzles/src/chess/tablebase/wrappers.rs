//! A FEN as it comes in a link, with underscores for its spaces, or in the tags of a PGN game.

use statewave::Error;
use statewave::text::Reader;

/// The text with everything but its positions blanked, and their underscores too, so that each keeps
/// its line and column. `None` if it is plain already.
pub(super) fn unwrapped(input: &mut Reader<'_>) -> Result<Option<String>, Error> {
    let (before, text) = input.source().text().split_at(input.offset());
    let is_pgn = text.lines().any(|line| tag(line).is_some());
    if !is_pgn && !text.lines().any(|line| position(line).is_some_and(|fen| fen.contains('_'))) {
        return Ok(None);
    }
    let (mut plain, mut offset) = (blank(before), before.len());
    // Where the tags of a game with no position yet begin, and the first moves.
    let (mut bare_game, mut moves, mut in_tags) = (None, None, false);
    for line in text.split_inclusive('\n') {
        match (tag(line), position(line)) {
            (Some(name), _) => {
                if !std::mem::replace(&mut in_tags, true) {
                    bare_game = Some(offset);
                }
                let (head, rest) =
                    line.split_once('"').filter(|_| name == "FEN").unwrap_or((line, ""));
                let (fen, tail) = rest.split_at(rest.find(['"', '\n']).unwrap_or(rest.len()));
                if fen.trim().is_empty() {
                    plain += &blank(line);
                } else {
                    plain.extend([&blank(head), " ", fen, &blank(tail)]);
                    bare_game = None;
                }
            }
            (_, Some(fen)) => plain += &line.replacen(fen, &fen.replace('_', " "), 1),
            _ if is_pgn => {
                if !line.trim().is_empty() {
                    in_tags = false;
                    moves = moves.or(line.contains(char::is_alphabetic).then_some(offset));
                }
                plain += &blank(line);
            }
            _ => plain += line,
        }
        offset += line.len();
        if bare_game.is_some() && !in_tags {
            break;
        }
    }
    if let Some(game) = bare_game {
        return Err(input.error(game, "expected a `FEN` tag in this game, found none"));
    }
    if let Some(moves) = moves {
        input.note(moves, "moves are not played: the position is that of the `FEN` tag");
    }
    Ok(Some(plain))
}

/// The name of the tag on a line such as `[Event "?"]`.
fn tag(line: &str) -> Option<&str> {
    let name = line.trim_start().strip_prefix('[')?.split_once('"')?.0.trim();
    name.chars().all(|ch| ch.is_ascii_alphanumeric() || ch == '_').then_some(name)
}

/// The first word of a line that starts with the ranks of a board. A result, `1/2-1/2`, has fewer.
fn position(line: &str) -> Option<&str> {
    line.split_whitespace().next().filter(|word| word.matches('/').count() > 2)
}

fn blank(text: &str) -> String {
    text.replace(|ch| ch != '\n', " ")
}
