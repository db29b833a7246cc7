//! The picture for a terminal: a heading, the panels side by side, and the moves.

use unicode_width::UnicodeWidthStr;

use super::effort::Effort;
use super::escape::clipped;
use super::mosaic::Mosaic;
use super::{Film, Frames};

const GAP: usize = 3;
/// Of a longer list of moves, only the two ends are printed.
const MOST_RUNS: usize = 120;
/// Panels widen for their captions up to this.
const LONGEST_CAPTION: usize = 36;

pub(super) fn draw(film: &Film, columns: usize, colour: bool, effort: &Effort<'_>) -> String {
    let frames = film.panels();
    let title = if colour { format!("\x1b[1m{}\x1b[0m", film.title) } else { film.title.clone() };
    let mut out = format!("{title}\n{}\n", film.summary(&frames));
    let (width, panels): (usize, Vec<Vec<String>>) = match &film.frames {
        Frames::Scenes(stage) => {
            let mosaic = Mosaic::new(stage, columns, colour);
            if mosaic.scale > 1 {
                let has_trail = frames.len() == 1 && !film.moves.is_empty();
                let legend = if has_trail { "; the trail runs from 0 to 9" } else { "" };
                out += &format!("Each spot is {0} × {0} cells{legend}\n", mosaic.scale);
            }
            (
                mosaic.columns(),
                frames.iter().map(|&at| mosaic.lines(at, frames.len() == 1, effort)).collect(),
            )
        }
        Frames::Texts(texts) => {
            let lines = frames.iter().flat_map(|&frame| texts[frame].lines());
            let width = lines.map(str::width).max().unwrap_or(0).min(columns);
            let panel =
                |&frame: &usize| texts[frame].lines().map(|line| padded(line, width)).collect();
            (width, frames.iter().map(panel).collect())
        }
    };
    let captions: Vec<_> = frames.iter().map(|&frame| film.caption(frame)).collect();
    let longest = captions.iter().map(|caption| caption.width()).max().unwrap_or(0);
    let pitch = width.max(longest.min(LONGEST_CAPTION).min(columns));
    let across = ((columns + GAP) / (pitch + GAP)).max(1);
    for (captions, panels) in captions.chunks(across).zip(panels.chunks(across)) {
        out.push('\n');
        if frames.len() > 1 {
            out += &side_by_side(
                captions
                    .iter()
                    .map(|caption| clipped(caption, pitch))
                    .map(|caption| padded(&caption, pitch)),
                GAP,
            );
        }
        for line in 0..panels.iter().map(Vec::len).max().unwrap_or(0) {
            let parts = panels
                .iter()
                .map(|panel| panel.get(line).cloned().unwrap_or_else(|| padded("", width)));
            out += &side_by_side(parts, pitch - width + GAP);
        }
    }
    if frames.len() <= film.moves.len() || longest > pitch {
        out += &moves(film, columns);
    }
    out
}

fn padded(text: &str, width: usize) -> String {
    format!("{text}{:1$}", "", width.saturating_sub(text.width()))
}

fn side_by_side(parts: impl Iterator<Item = String>, gap: usize) -> String {
    Vec::from_iter(parts).join(&" ".repeat(gap)).trim_end().to_owned() + "\n"
}

/// The labels as a paragraph, with repeats counted.
fn moves(film: &Film, columns: usize) -> String {
    let runs: Vec<_> = film.moves.chunk_by(|one, next| one.0 == next.0).collect();
    let word = |run: &&[(String, _)]| match run.len() {
        1 => run[0].0.clone(),
        count => format!("{} ×{count}", run[0].0),
    };
    let mut words: Vec<_> = runs.iter().map(word).collect();
    if runs.len() > MOST_RUNS {
        let middle = MOST_RUNS / 2..runs.len() - MOST_RUNS / 2;
        let skipped: usize = runs[middle.clone()].iter().map(|run| run.len()).sum();
        words.splice(middle, [format!("… {skipped} more …")]);
    }
    let (mut out, mut used) = (String::from("\n"), 0);
    for (index, word) in words.iter().enumerate() {
        if index > 0 {
            let fits = used + word.width() + 3 <= columns;
            out += if fits { ", " } else { ",\n" };
            used = if fits { used + 2 } else { 0 };
        }
        out += word;
        used += word.width();
    }
    out + "\n"
}
