//! The board as SVG. Cells of one kind share paths, so the size follows the board's runs of equal
//! cells and a browser has few elements to draw.

use std::ops::Range;

use super::effort::Effort;
use super::layout::{CELL, Cell, Layout, MARGIN};
use super::palette;
use super::stage::Stage;
use super::visits::SHADES;
use crate::scene::Tile;

/// The radius of the corners of islands and walls.
const ROUNDING: usize = 11;
/// The rows in one path. A browser can then skip those that are out of sight.
const BAND: usize = 8;

/// The frame and the tiles.
pub(super) fn tiles(layout: &Layout, effort: &Effort<'_>) -> String {
    let kinds = [Tile::Floor, Tile::Water, Tile::Sand, Tile::Light, Tile::Dark, Tile::Paper];
    let raised = [Tile::Grass, Tile::Hazard, Tile::Wall];
    let of = |kind| move |cell| layout.tile(cell) == Some(kind);
    let filled = |kind, style: &str| {
        flat(
            layout,
            effort,
            &format!(r#"fill="{}" {style}"#, palette::of_tile(kind).fill),
            &of(kind),
        )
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
    let base = palette::of_tile(if is_lake(layout) { Tile::Water } else { Tile::Floor }).fill;
    let mut svg = frame(layout);
    svg +=
        &flat(layout, effort, &format!(r#"fill="{base}" {crisp}"#), &|cell| !of(Tile::Void)(cell));
    svg.extend(kinds.map(|kind| filled(kind, crisp)));
    svg += &texture(layout, effort, Tile::Floor, 1, "M0 0h40v40H0z");
    svg += &texture(layout, effort, Tile::Water, 2, "M8 14q4-4 8 0t8 0t8 0M48 54q4-4 8 0t8 0t8 0");
    // A crater lies in the grass around it.
    let has_grass = layout.has(Tile::Grass);
    let is_land = |cell| of(Tile::Grass)(cell) || (has_grass && of(Tile::Hazard)(cell));
    svg += &rounded(layout, Tile::Grass, &is_land, [0, 4]);
    svg += &rounded(layout, Tile::Hazard, &of(Tile::Hazard), [3, 6]);
    svg + &rounded(layout, Tile::Wall, &of(Tile::Wall), [1, 3])
}

/// The cells that the search visited, the earliest in the strongest shade.
pub(super) fn visited(stage: &Stage, effort: &Effort<'_>) -> String {
    let layout = &stage.layout;
    let tints = [(Tile::Floor, "#5b6cf0"), (Tile::Dark, "#4f9d2f"), (Tile::Sand, "#f07f13")];
    let colour = tints.into_iter().find(|tint| layout.has(tint.0)).map_or("#1d4fc0", |tint| tint.1);
    let shade = |shade| {
        let style = format!(r#"fill-opacity=".{}""#, 40 - 5 * shade);
        let cells = flat(layout, effort, &style, &|cell| stage.visits.shade(cell) == Some(shade));
        format!(r#"<g class="shade">{cells}</g>"#)
    };
    let shades: String = (0..SHADES).map(shade).collect();
    format!(r#"<g fill="{colour}" shape-rendering="crispEdges">{shades}</g>"#)
}

fn is_lake(layout: &Layout) -> bool {
    layout.has(Tile::Water) && !layout.has(Tile::Floor)
}

/// Whether the water only surrounds the land.
fn is_ocean(layout: &Layout) -> bool {
    let inner = |len: usize| 1..len.saturating_sub(1);
    let is_dry =
        |row| inner(layout.columns).all(|column| layout.tile((row, column)) != Some(Tile::Water));
    layout.has(Tile::Grass) && inner(layout.rows.len()).all(is_dry)
}

/// A shore, the edge of a box, or a chessboard's rim with its files and ranks.
fn frame(layout: &Layout) -> String {
    if layout.has(Tile::Void) || layout.rows.iter().any(|row| row.len() != layout.columns) {
        return String::new();
    }
    let ((width, height), is_chequered) = (layout.size(), layout.has(Tile::Dark));
    let rim = |inside: usize, colour: &str| {
        let [width, height] = [width, height].map(|side| side - 2 * inside);
        format!(
            r#"<rect x="{inside}" y="{inside}" width="{width}" height="{height}" rx="12" fill="{colour}"/>"#
        )
    };
    let (land, water) = (palette::of_tile(Tile::Grass), palette::of_tile(Tile::Water));
    let mut svg = match is_lake(layout) {
        true if is_ocean(layout) => rim(0, water.fill),
        true => rim(0, land.fill) + &rim(MARGIN / 2, land.edge),
        false if is_chequered => rim(0, "#5d4030"),
        false => rim(MARGIN / 2, "#cfc6b2"),
    };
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
fn texture(
    layout: &Layout,
    effort: &Effort<'_>,
    kind: Tile,
    period: usize,
    strokes: &str,
) -> String {
    let tiles = flat(layout, effort, &format!(r#"fill="url(#{kind:?})""#), &|cell| {
        layout.tile(cell) == Some(kind)
    });
    if tiles.is_empty() {
        return tiles;
    }
    let (side, colour) = (period * CELL, palette::of_tile(kind).edge);
    format!(
        r#"<pattern id="{kind:?}" x="{MARGIN}" y="{MARGIN}" width="{side}" height="{side}" patternUnits="userSpaceOnUse"><path fill="none" stroke="{colour}" stroke-width="1.5" stroke-linecap="round" d="{strokes}"/></pattern>{tiles}"#
    )
}

/// The cells that pass a test, in a style.
fn flat(layout: &Layout, effort: &Effort<'_>, style: &str, test: &dyn Fn(Cell) -> bool) -> String {
    let outline = |(row, run): (usize, Range<usize>)| {
        if layout.is_hexagonal {
            let corners = run.map(|column| layout.corner((row, column)));
            return corners
                .map(|(x, y)| format!("M{x} {}l20-12 20 12v22l-20 12-20-12z", y + 9))
                .collect();
        }
        let ((x, y), width) = (layout.corner((row, run.start)), run.len() * CELL);
        format!("M{x} {y}h{width}v{CELL}h-{width}z")
    };
    let band = |first: usize| {
        let in_row = |row: usize| {
            runs(layout.rows[row].len(), move |column| test((row, column)))
                .map(move |run| (row, run))
        };
        let path: String =
            (first..layout.rows.len()).take(BAND).flat_map(in_row).map(outline).collect();
        if path.is_empty() { path } else { format!(r#"<path {style} d="{path}"/>"#) }
    };
    effort.join(BAND * layout.columns, (0..layout.rows.len()).step_by(BAND).map(band))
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
    if path.is_empty() {
        return path;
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
