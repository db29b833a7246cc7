//! The page: the board as SVG, and the frames as JSON for `page.js`, which describes their form.

use std::collections::HashMap;

use super::escape::{json, markup};
use super::stage::{Frame, Stage};
use super::{Film, Frames, figure, ground};

pub(super) fn draw(film: &Film) -> String {
    let (view, frames) = match &film.frames {
        Frames::Scenes(stage) => (layers(stage), scenes(stage)),
        Frames::Texts(texts) => (
            r#"<pre id="state"></pre>"#.to_owned(),
            format!(r#""texts":{}"#, list(texts.iter().map(|text| json(text)))),
        ),
    };
    format!(
        include_str!("page.html"),
        title = markup(&film.title),
        verdict = markup(&film.verdict()),
        effort = markup(&film.effort()),
        measure = if film.is_game() { "plies" } else { "cost" },
        last = film.moves.len(),
        view = view,
        data = format_args!("{{{},{frames}}}", moves(film)),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
    )
}

/// Separate elements, so that a move does not make the browser paint the ground again.
fn layers(stage: &Stage) -> String {
    let (width, height) = stage.layout.size();
    let layer = |id, content: &str| {
        format!(r#"<svg id="{id}" viewBox="0 0 {width} {height}">{content}</svg>"#)
    };
    let visited = match stage.visits.is_empty() {
        true => String::new(),
        false => layer("visited", &ground::visited(stage)),
    };
    let trail = format!(r#"<g id="trail" {}></g>"#, figure::trail_style(stage));
    let pieces = format!(r#"<defs>{}</defs><g id="pieces"></g>"#, figure::definitions(stage));
    format!(
        r#"<div id="scene" role="img" aria-label="The board" style="--width:{width};--height:{height}">{}{visited}{}{}{}</div>"#,
        layer("ground", &ground::tiles(&stage.layout)),
        layer("marks", &figure::marks(stage)),
        layer("path", &trail),
        layer("action", &pieces),
    )
}

fn moves(film: &Film) -> String {
    let (mut numbers, mut distinct) = (HashMap::new(), Vec::new());
    let played = list(film.moves.iter().map(|mv @ (label, cost)| {
        let number = numbers.entry(mv).or_insert_with(|| {
            distinct.push(format!(r#"[{},"{cost}"]"#, json(label)));
            distinct.len() - 1
        });
        number.to_string()
    }));
    format!(r#""moves":{},"played":{played}"#, list(distinct))
}

fn scenes(stage: &Stage) -> String {
    let frame = |frame: &Frame| {
        let (x, y) = frame.focus.map_or((0, 0), |cell| stage.waypoint(cell));
        let changes = frame.changes.iter().flat_map(|&(index, piece)| {
            let (x, y) = stage.layout.corner(piece.at);
            [index, piece.look, x, y]
        });
        list([x, y, frame.pieces].into_iter().chain(changes).map(|number| number.to_string()))
    };
    let mut kinds = HashMap::new();
    let kinds = list(stage.looks.iter().map(|look| {
        let next = kinds.len();
        kinds.entry((look.shape, look.size, &look.text)).or_insert(next).to_string()
    }));
    format!(r#""kinds":{kinds},"frames":{}"#, list(stage.frames.iter().map(frame)))
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}
