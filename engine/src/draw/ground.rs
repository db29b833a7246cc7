//! The board as SVG. All cells of one kind make one path, so the size follows the board's runs of
//! equal cells and a browser has only a few elements to draw.

use std::ops::Range;

use super::layout::{CELL, Cell, Layout, MARGIN};
use super::palette;
use super::stage::{SHADES, Stage};
use crate::scene::Tile;

/// The radius of the corners of islands and walls.
const ROUNDING: usize = 11;

/// The frame and the tiles.
pub(super) fn tiles(layout: &Layout) -> String {
    let kinds = [Tile::Floor, Tile::Water, Tile::Sand, Tile::Light, Tile::Dark];
    let raised = [Tile::Grass, Tile::Hazard, Tile::Wall];
    let of = |kind| move |cell| layout.tile(cell) == Some(kind);
    let filled = |kind, style: &str| match flat(layout, &of(kind)) {
        path if path.is_empty() => path,
        path => format!(r#"<path fill="{}" {style} d="{path}"/>"#, palette::of_tile(kind).fill),
    };
    if layout.is_hexagonal {
        let wax = palette::of_tile(Tile::Sand).edge;
        let style = format!(r#"stroke="{wax}" stroke-width="3" stroke-linejoin="round""#);
        return kinds.into_iter().chain(raised).map(|kind| filled(kind, &style)).collect();
    }
    let crisp = r#"shape-rendering="crispEdges""#;
    if !layout.is_detailed() {
        return kinds.into_iter().chain(raised).map(|kind| filled(kind, crisp)).collect();
    }
    let board = flat(layout, &|cell| layout.tile(cell) != Some(Tile::Void));
    let base = palette::of_tile(if is_lake(layout) { Tile::Water } else { Tile::Floor });
    let mut svg = frame(layout) + &format!(r#"<path fill="{}" {crisp} d="{board}"/>"#, base.fill);
    svg.extend(kinds.map(|kind| filled(kind, crisp)));
    svg += &texture(layout, Tile::Floor, 1, "M0 0h40v40H0z");
    svg += &texture(layout, Tile::Water, 2, "M8 14q4-4 8 0t8 0t8 0M48 54q4-4 8 0t8 0t8 0");
    // A crater lies in the grass around it.
    let has_grass = layout.has(Tile::Grass);
    let is_land = |cell| of(Tile::Grass)(cell) || (has_grass && of(Tile::Hazard)(cell));
    svg += &rounded(layout, Tile::Grass, &is_land, [0, 4]);
    svg += &rounded(layout, Tile::Hazard, &of(Tile::Hazard), [3, 6]);
    svg + &rounded(layout, Tile::Wall, &of(Tile::Wall), [1, 3])
}

/// The cells that the search visited, the earliest in the strongest shade.
pub(super) fn visited(stage: &Stage) -> String {
    let is_sea = is_lake(&stage.layout);
    let shade = |shade| {
        let path = flat(&stage.layout, &|cell| stage.visits.shade(cell) == Some(shade));
        format!(r#"<path opacity=".{}" d="{path}"/>"#, 40 - 5 * shade)
    };
    let shades: String = (0..SHADES).map(shade).collect();
    let colour = if is_sea { "#1d3fb0" } else { "#5b6cf0" };
    format!(r#"<g fill="{colour}" shape-rendering="crispEdges">{shades}</g>"#)
}

fn is_lake(layout: &Layout) -> bool {
    layout.has(Tile::Water) && !layout.has(Tile::Floor)
}

/// A shore, the edge of a box, or a chessboard's rim with its files and ranks.
fn frame(layout: &Layout) -> String {
    if layout.has(Tile::Void) || layout.rows.iter().any(|row| row.len() != layout.columns) {
        return String::new();
    }
    let ((width, height), is_chequered) = (layout.size(), layout.has(Tile::Dark));
    let colour = match is_lake(layout) {
        true if layout.rows.iter().all(|row| row[0] == Tile::Water) => {
            palette::of_tile(Tile::Water).fill
        }
        true => palette::of_tile(Tile::Grass).edge,
        false if is_chequered => "#5d4030",
        false => "#cfc6b2",
    };
    let mut svg = format!(r#"<rect width="{width}" height="{height}" rx="12" fill="{colour}"/>"#);
    if is_chequered && (layout.rows.len(), layout.columns) == (8, 8) {
        svg += r##"<g font-size="11" fill="#f0d9b5" text-anchor="middle">"##;
        for (file, line) in ('a'..='h').zip(0..) {
            let along = MARGIN + line * CELL + CELL / 2;
            svg += &format!(r#"<text x="{along}" y="{}">{file}</text>"#, height - 5);
            svg += &format!(r#"<text x="{}" y="{}">{}</text>"#, MARGIN / 2, along + 4, 8 - line);
        }
        svg += "</g>";
    }
    svg
}

/// Draws `strokes`, which repeat every `period` cells, on the tiles of a kind.
fn texture(layout: &Layout, kind: Tile, period: usize, strokes: &str) -> String {
    let path = flat(layout, &|cell| layout.tile(cell) == Some(kind));
    let (side, colour) = (period * CELL, palette::of_tile(kind).edge);
    format!(
        r#"<pattern id="{kind:?}" x="{MARGIN}" y="{MARGIN}" width="{side}" height="{side}" patternUnits="userSpaceOnUse"><path fill="none" stroke="{colour}" stroke-width="1.5" stroke-linecap="round" d="{strokes}"/></pattern><path fill="url(#{kind:?})" d="{path}"/>"#
    )
}

/// The outline of the cells that pass a test.
fn flat(layout: &Layout, test: &dyn Fn(Cell) -> bool) -> String {
    let mut path = String::new();
    for row in 0..layout.rows.len() {
        for run in runs(layout.rows[row].len(), |column| test((row, column))) {
            if layout.is_hexagonal {
                for (x, y) in run.map(|column| layout.corner((row, column))) {
                    path += &format!("M{x} {}l20-12 20 12v22l-20 12-20-12z", y + 9);
                }
            } else {
                let ((x, y), width) = (layout.corner((row, run.start)), run.len() * CELL);
                path += &format!("M{x} {y}h{width}v{CELL}h-{width}z");
            }
        }
    }
    path
}

/// Cells that merge into shapes with round corners: a skeleton, under a wide stroke with round
/// joins. It is drawn twice, with the edge and the fill each so far `inside` the cells.
fn rounded(layout: &Layout, kind: Tile, test: &dyn Fn(Cell) -> bool, inside: [usize; 2]) -> String {
    let mut path = String::new();
    for row in 0..layout.rows.len() {
        // First the runs in this row, then those that it shares with the next.
        for below in [0, 1] {
            let is_in = |column| test((row, column)) && test((row + below, column));
            for run in runs(layout.rows[row].len(), is_in) {
                let (x, y) = layout.corner((row, run.start));
                let [width, height] =
                    [run.len(), 1 + below].map(|cells| cells * CELL - 2 * ROUNDING);
                path += &format!("M{} {}h{width}v{height}h-{width}z", x + ROUNDING, y + ROUNDING);
            }
        }
    }
    let paint = palette::of_tile(kind);
    let [edge, fill] = inside.map(|inside| 2 * (ROUNDING - inside));
    format!(
        r##"<g fill="{0}" stroke-linejoin="round"><g stroke="{1}" stroke-width="{edge}"><path id="{kind:?}" d="{path}"/></g><use href="#{kind:?}" stroke="{0}" stroke-width="{fill}"/></g>"##,
        paint.fill, paint.edge,
    )
}

/// The longest ranges below `len` whose members all pass a test.
fn runs(len: usize, test: impl Fn(usize) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = (end..len).find(|&at| test(at))?;
        end = (start..len).find(|&at| !test(at)).unwrap_or(len);
        Some(start..end)
    })
}
