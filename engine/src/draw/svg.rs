//! The still picture: a heading over one panel, or over a sheet of them.

use std::collections::HashSet;

use unicode_width::UnicodeWidthStr;

use super::effort::Effort;
use super::escape::clipped;
use super::layout::Point;
use super::stage::{Placed, Stage};
use super::{Film, Frames, figure, ground};
use crate::text::Markup::Xml;

const PADDING: usize = 20;
const HEADING: usize = 72;
const CAPTION: usize = 22;
const WIDEST_SHEET: usize = 1200;
const LINE: usize = 17;
/// About the width of a character of the captions, and of the states that are text.
const LETTER: usize = 8;
/// The steps in one path. Renderers are slow on a very long one.
const TRAIL_PART: usize = 256;
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 140;

/// Drawings of one size, and the definitions that they share.
struct Panels {
    size: Point,
    definitions: String,
    drawings: Vec<String>,
}

pub(super) fn draw(film: &Film, effort: &Effort<'_>) -> String {
    let frames = film.panels();
    let Panels { size: (width, height), definitions, drawings } = match &film.frames {
        Frames::Scenes(stage) => scenes(stage, &frames, effort),
        Frames::Texts(texts) => written(film, texts, &frames),
    };
    let caption = if frames.len() > 1 { CAPTION } else { 0 };
    let (across, down) = (width + PADDING, caption + height + PADDING);
    let rows = frames.len().div_ceil((WIDEST_SHEET / across).max(1));
    let columns = frames.len().div_ceil(rows);
    let (title, summary) = (clipped(&film.title, 80), film.summary(&frames));
    let heading = (title.width() * 11).max(summary.width() * 7) + PADDING;
    let (sheet_width, sheet_height) =
        (PADDING + heading.max(columns * across), HEADING + rows * down);
    let (title, summary) = (Xml.escape(&title), Xml.escape(&summary));
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{sheet_width}" height="{sheet_height}" viewBox="0 0 {sheet_width} {sheet_height}" role="img" font-family="system-ui,sans-serif" font-size="13">
<title>{title}</title>
<defs>{definitions}</defs>
<rect width="100%" height="100%" rx="12" fill="#fcfbf8"/>
<text x="{PADDING}" y="34" font-size="18" font-weight="700" fill="#1f2530">{title}</text>
<text x="{PADDING}" y="55" fill="#5b6678">{summary}</text>
"##
    );
    for (index, (&frame, drawing)) in frames.iter().zip(drawings).enumerate() {
        let (x, y) =
            (PADDING + index % columns * across, HEADING + index / columns * down + caption);
        svg += &format!(r#"<g transform="translate({x} {y})">"#);
        if caption > 0 {
            let caption = Xml.escape(&clipped(&film.caption(frame), across / LETTER));
            svg += &format!(r##"<text x="2" y="-7" fill="#1f2530">{caption}</text>"##);
        }
        svg += &(drawing + "</g>\n");
    }
    svg + "</svg>\n"
}

fn scenes(stage: &Stage, frames: &[usize], effort: &Effort<'_>) -> Panels {
    let (layout, is_single) = (&stage.layout, frames.len() == 1);
    let (full_width, full_height) = layout.size();
    let longest = full_width.max(full_height);
    let fitted = match is_single {
        true => longest.clamp(400, 1000),
        false => (longest * 3 / 4).clamp(160, 560),
    };
    let size @ (width, height) =
        ((full_width * fitted).div_ceil(longest), (full_height * fitted).div_ceil(longest));
    let visited = if is_single { ground::visited(stage, effort) } else { String::new() };
    let (tiles, marks) = (ground::tiles(layout, effort), figure::marks(stage, effort));
    let definitions =
        figure::definitions(stage) + &format!(r#"<g id="board">{tiles}{visited}{marks}</g>"#);
    let draw = |&frame: &usize| {
        let pieces = stage.pieces(frame);
        // A walk shows where it began, and a panel where its move did.
        let before = match is_single {
            true => stage.frames.iter().position(|frame| frame.pieces > 0),
            false => frame.checked_sub(1),
        };
        let before = before.map(|before| stage.pieces(before)).unwrap_or_default();
        let (ghosts, trail) = (ghosts(stage, before, &pieces), trail(stage, frame));
        format!(
            r##"<svg width="{width}" height="{height}" viewBox="0 0 {full_width} {full_height}"><use href="#board"/>{ghosts}{trail}{}</svg>"##,
            figure::placed(layout, &pieces),
        )
    };
    let drawings = frames.iter().map(draw);
    let drawings = drawings.take_while(|panel| effort.allows(stage.frames.len(), panel.len()));
    Panels { size, definitions, drawings: drawings.collect() }
}

/// The pieces that have left their places, faintly. Where many come and go, that would confuse.
fn ghosts(stage: &Stage, mut before: Vec<Placed>, now: &[Placed]) -> String {
    let is_body = |piece: &Placed| figure::is_body(&stage.looks[piece.look]);
    before.retain(is_body);
    let now = Vec::from_iter(now.iter().copied().filter(is_body));
    let is_shift = before.len() == now.len();
    let staying: HashSet<_> = now.iter().map(|piece| piece.at).collect();
    before.retain(|piece| !staying.contains(&piece.at));
    if before.is_empty() || (before.len() > 1 && !is_shift) {
        return String::new();
    }
    let opacity = if stage.is_walk() { ".8" } else { ".22" };
    format!(r#"<g opacity="{opacity}">{}</g>"#, figure::placed(&stage.layout, &before))
}

fn trail(stage: &Stage, frame: usize) -> String {
    let points: Vec<_> = stage.trail(frame).into_iter().map(|cell| stage.waypoint(cell)).collect();
    let part = |start: usize| {
        let points = &points[start..points.len().min(start + TRAIL_PART + 1)];
        let gap = |from: usize, to: usize| to as i64 - from as i64;
        let step = |pair: &[Point]| (gap(pair[0].0, pair[1].0), gap(pair[0].1, pair[1].1));
        let steps: Vec<_> = points.windows(2).map(step).collect();
        let line = |run: &[(i64, i64)]| {
            format!("l{} {}", run[0].0 * run.len() as i64, run[0].1 * run.len() as i64)
        };
        let lines: String = steps.chunk_by(PartialEq::eq).map(line).collect();
        format!(r#"<path d="M{} {}{lines}"/>"#, points[0].0, points[0].1)
    };
    let parts: String = (0..points.len()).step_by(TRAIL_PART).map(part).collect();
    format!("<g {}>{parts}</g>", figure::trail_style(stage))
}

fn written(film: &Film, texts: &[String], frames: &[usize]) -> Panels {
    let lines = |&frame: &usize| {
        let mut lines: Vec<_> =
            texts[frame].lines().map(|line| clipped(line, LONGEST_LINE)).collect();
        if lines.len() > MOST_LINES {
            lines.splice(MOST_LINES.., ["…".to_owned()]);
        }
        lines
    };
    let states: Vec<_> = frames.iter().map(lines).collect();
    let captions = frames.iter().map(|&frame| film.caption(frame).width().min(40));
    let letters = states.iter().flatten().map(|line| line.width()).chain(captions).max();
    let width = letters.unwrap_or(0) * LETTER + 24;
    let height = states.iter().map(Vec::len).max().unwrap_or(0) * LINE + 20;
    let draw = |lines: &Vec<String>| {
        let line = |(line, number): (&String, usize)| {
            format!(
                r#"<text x="12" y="{}" xml:space="preserve">{}</text>"#,
                6 + number * LINE,
                Xml.escape(line)
            )
        };
        let lines: String = lines.iter().zip(1..).map(line).collect();
        format!(
            r##"<rect width="{width}" height="{height}" rx="8" fill="#f1ecdf"/><g font-family="ui-monospace,monospace" fill="#1f2530">{lines}</g>"##
        )
    };
    Panels {
        size: (width, height),
        definitions: String::new(),
        drawings: states.iter().map(draw).collect(),
    }
}
