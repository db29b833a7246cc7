//! The page: the board as SVG, and the frames as JSON for `scene.js`, which describes their form.

use std::collections::HashMap;

use miniserde::Serialize;

use super::effort::Effort;
use super::stage::{Frame, Stage};
use super::{Film, Frames, figure, ground};
use crate::text::Markup::Xml;

#[derive(Default, Serialize)]
struct PageData<'a> {
    view: Option<String>,
    verdict: String,
    measure: &'a str,
    /// The decimal places of the costs.
    places: u32,
    /// Each distinct move's label and cost. JavaScript would round a cost that was a number.
    moves: Vec<(&'a str, String)>,
    played: Vec<usize>,
    texts: Option<&'a [String]>,
    kinds: Vec<usize>,
    frames: Vec<Vec<usize>>,
}

/// The data alone, with the board in it.
pub(super) fn json(film: &Film, effort: &Effort<'_>) -> String {
    miniserde::json::to_string(&data(film, effort))
}

fn data<'a>(film: &'a Film, effort: &Effort<'_>) -> PageData<'a> {
    match &film.frames {
        Frames::Scenes(stage) => {
            PageData { view: Some(layers(stage, effort)), ..scenes(stage, effort, moves(film)) }
        }
        Frames::Texts(texts) => {
            let fits = effort.allows(0, texts.iter().map(String::len).sum());
            PageData { texts: fits.then_some(texts), ..moves(film) }
        }
    }
}

pub(super) fn draw(film: &Film, effort: &Effort<'_>) -> String {
    let mut data = data(film, effort);
    let view = data.view.take().unwrap_or_else(|| r#"<pre id="state"></pre>"#.to_owned());
    let page = include_str!("page.js").replace(r#"import { Scene } from "./scene.js";"#, "");
    // No text may end the `script` element around the data.
    let data = miniserde::json::to_string(&data).replace('<', r"\u003c");
    format!(
        include_str!("page.html"),
        title = Xml.escape(&film.title),
        verdict = Xml.escape(&film.verdict()),
        effort = Xml.escape(&film.effort()),
        measure = film.measure(),
        last = film.moves.len(),
        view = view,
        data = data,
        style = concat!(include_str!("page.css"), include_str!("scene.css")),
        script = include_str!("scene.js").to_owned() + &page,
    )
}

/// Separate elements, so that a move does not make the browser paint the ground again.
fn layers(stage: &Stage, effort: &Effort<'_>) -> String {
    let (width, height) = stage.layout.size();
    let layer = |id, content: &str| {
        format!(r#"<svg id="{id}" viewBox="0 0 {width} {height}">{content}</svg>"#)
    };
    let visited = match stage.visits.is_empty() {
        true => String::new(),
        false => layer("visited", &ground::visited(stage, effort)),
    };
    let trail = format!(r#"<g id="trail" {}></g>"#, figure::trail_style(stage));
    let pieces = format!(r#"<defs>{}</defs><g id="pieces"></g>"#, figure::definitions(stage));
    format!(
        r#"<div id="scene" role="img" aria-label="The board" style="--width:{width};--height:{height}">{}{visited}{}{}{}</div>"#,
        layer("ground", &ground::tiles(&stage.layout, effort)),
        layer("marks", &figure::marks(stage, effort)),
        layer("path", &trail),
        layer("action", &pieces),
    )
}

fn moves(film: &Film) -> PageData<'_> {
    let (mut numbers, mut moves) = (HashMap::new(), Vec::new());
    let played = Vec::from_iter(film.moves.iter().map(|mv @ (label, cost)| {
        *numbers.entry(mv).or_insert_with(|| {
            moves.push((label.as_str(), cost.to_string()));
            moves.len() - 1
        })
    }));
    PageData {
        moves,
        played,
        verdict: film.verdict(),
        measure: film.measure(),
        places: film.places,
        ..PageData::default()
    }
}

fn scenes<'a>(stage: &Stage, effort: &Effort<'_>, moves: PageData<'a>) -> PageData<'a> {
    let frame = |frame: &Frame| {
        let (x, y) = frame.focus.map_or((0, 0), |cell| stage.waypoint(cell));
        let changes = frame.changes.iter().flat_map(|&(index, piece)| {
            let (x, y) = stage.layout.corner(piece.at);
            [index, piece.look, x, y]
        });
        Vec::from_iter([x, y, frame.pieces].into_iter().chain(changes))
    };
    let mut kinds = HashMap::new();
    let kinds = stage.looks.iter().map(|look| {
        let next = kinds.len();
        *kinds.entry((look.shape, look.size, &look.text)).or_insert(next)
    });
    let frames = stage.frames.iter().map(frame);
    let frames = frames.take_while(|numbers| effort.allows(0, size_of_val(&numbers[..])));
    PageData { kinds: kinds.collect(), frames: frames.collect(), ..moves }
}
