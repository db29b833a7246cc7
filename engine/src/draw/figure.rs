//! Pieces as SVG. Each look is defined once, and used wherever it stands.

use unicode_width::UnicodeWidthStr;

use super::effort::Effort;
use super::layout::{CELL, Layout};
use super::palette::{self, INK, Paint};
use super::stage::{Placed, Stage};
use crate::scene::{Colour, Corner, Piece, Shape, Tile};
use crate::text::Markup::Xml;

const DOTS_IN_A_PATH: usize = 256;
const CHESS_FONTS: &str =
    "'DejaVu Sans','Segoe UI Symbol','Apple Symbols','Noto Sans Symbols 2',serif";

/// The definitions `look0`, `look1` and so on.
pub(super) fn definitions(stage: &Stage) -> String {
    let define = |(number, look)| {
        let halo = if stage.is_crowd(number) { String::new() } else { halo(look, &stage.layout) };
        format!(r#"<g id="look{number}">{halo}{}</g>"#, figure(look))
    };
    stage.looks.iter().enumerate().map(define).collect()
}

/// The pieces that never move. On a large board a crowd of plain discs becomes a few dotted paths,
/// which a browser draws far sooner than so many elements.
pub(super) fn marks(stage: &Stage, effort: &Effort<'_>) -> String {
    let draw = |alike: &[Placed]| {
        let look = &stage.looks[alike[0].look];
        let is_plain = (look.shape, look.size, &*look.text) == (Shape::Disc, (1, 1), "");
        if stage.layout.is_detailed() || !is_plain || !stage.is_crowd(alike[0].look) {
            return placed(&stage.layout, alike);
        }
        let centres = alike.iter().map(|mark| stage.middle(mark.at, look.size));
        let dots: String = centres.map(|(x, y)| format!("M{x} {y}h0")).collect();
        let colour = palette::of_piece(look.colour).fill;
        format!(r#"<path stroke="{colour}" stroke-width="30" stroke-linecap="round" d="{dots}"/>"#)
    };
    let runs = stage.marks.chunk_by(|one, next| one.look == next.look);
    effort.join(0, runs.flat_map(|run| run.chunks(DOTS_IN_A_PATH)).map(draw))
}

pub(super) fn placed(layout: &Layout, pieces: &[Placed]) -> String {
    let place = |piece: &Placed| {
        let (x, y) = layout.corner(piece.at);
        format!(r##"<use href="#look{}" x="{x}" y="{y}"/>"##, piece.look)
    };
    pieces.iter().map(place).collect()
}

/// The attributes of the trail, which widens on a large board so as to be seen.
pub(super) fn trail_style(stage: &Stage) -> String {
    let side = stage.layout.side();
    let (colour, width) = match stage.channel {
        Some(colour) => (palette::of_piece(colour).fill, CELL - 8),
        None => (palette::TRAIL, (4 + side / 6).min(16).max(side / 16)),
    };
    format!(
        r#"fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round" stroke-linejoin="round""#
    )
}

/// Whether a piece is a thing that stands somewhere, and not a colour, a word or a line.
pub(super) fn is_body(piece: &Piece) -> bool {
    !matches!(piece.shape, Shape::Cell | Shape::Text | Shape::Line(_) | Shape::Arrow(_))
}

/// A circle around a piece that would be a speck on its board.
fn halo(piece: &Piece, layout: &Layout) -> String {
    let (radius, Paint { fill, edge, .. }) =
        (layout.side() * CELL / 60, palette::of_piece(piece.colour));
    let (x, y) = (piece.size.1 * CELL / 2, piece.size.0 * CELL / 2);
    if layout.is_detailed() || !is_body(piece) || radius < x.max(y) {
        return String::new();
    }
    format!(
        r#"<circle class="halo" cx="{x}" cy="{y}" r="{radius}" fill="{fill}" fill-opacity=".35" stroke="{edge}" stroke-width="{}"/>"#,
        radius / 7
    )
}

fn figure(piece: &Piece) -> String {
    let paint @ Paint { fill, edge, .. } = palette::of_piece(piece.colour);
    let (width, height) = (piece.size.1 * CELL, piece.size.0 * CELL);
    let (x, y, radius) = (width / 2, height / 2, width.min(height) / 2);
    let circle =
        |radius: usize, style: &str| format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" {style}/>"#);
    let body = match piece.shape {
        Shape::Disc => {
            let disc =
                circle(radius - 6, &format!(r#"fill="{fill}" stroke="{edge}" stroke-width="2""#));
            let (left, top, gleam) = (x - radius / 4, y - radius / 4, radius / 5);
            let gleam = if piece.text.is_empty() { gleam } else { 0 };
            format!(
                r##"{disc}<circle cx="{left}" cy="{top}" r="{gleam}" fill="#fff" opacity=".45"/>"##
            )
        }
        Shape::Ring => {
            circle(radius - 8, &format!(r#"fill="none" stroke="{fill}" stroke-width="4""#))
        }
        Shape::Dot => circle(radius / 3, &format!(r#"fill="{fill}""#)),
        Shape::Block => {
            let (width, height) = (width - 4, height - 7);
            let slab = |y, colour| {
                format!(
                    r#"<rect x="2" y="{y}" width="{width}" height="{height}" rx="7" fill="{colour}"/>"#
                )
            };
            slab(5, edge) + &slab(2, fill)
        }
        Shape::Planks => planks(width, height, paint),
        Shape::Glyph => return glyph(piece, (x, y), radius, paint),
        Shape::Cell => format!(
            r#"<rect x=".5" y=".5" width="{}" height="{}" rx="2" fill="{fill}"/>"#,
            width - 1,
            height - 1
        ),
        Shape::Text => return words(piece, (width, y), paint),
        Shape::Line(start) | Shape::Arrow(start) => return line(piece, start, paint),
    };
    body + &label(piece, (x, y), width, paint)
}

fn words(piece: &Piece, (width, y): (usize, usize), paint: Paint) -> String {
    let size = ((width - 8) * 9 / 5 / piece.text.width().max(1)).min(17);
    let colour = if paint.is_pale { paint.edge } else { paint.fill };
    format!(
        r#"<text x="4" y="{}" font-size="{size}" fill="{colour}" xml:space="preserve">{}</text>"#,
        y + size * 7 / 20,
        Xml.escape(&piece.text),
    )
}

/// A line or an arrow, drawn along the x axis and then turned.
fn line(piece: &Piece, start: Corner, Paint { fill, edge, .. }: Paint) -> String {
    let middle = |cell: usize| (cell * CELL + CELL / 2) as f32;
    let [(x, y), (far_x, far_y)] =
        start.ends(piece.size).map(|(row, column)| (middle(column), middle(row)));
    let (across, down) = (far_x - x, far_y - y);
    let (length, angle) = (across.hypot(down), down.atan2(across));
    let path = match piece.shape {
        // To one side, so that the arrow back has a place of its own.
        Shape::Arrow(_) if length > 0.0 => {
            let gap = (length / 4.0).min(17.0);
            format!("M{gap:.0} 3H{:.0}m-8-5 8 5-8 5", length - gap)
        }
        _ => format!("M0 0H{length:.0}"),
    };
    let mut svg = format!(
        r#"<path transform="translate({x} {y})rotate({:.1})" d="{path}" fill="none" stroke="{fill}" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"/>"#,
        angle.to_degrees()
    );
    if !piece.text.is_empty() {
        // Off the middle, where lines across a ring all meet, and to one side, clear of a trail.
        let aside = 12.0 + 3.0 * piece.text.width() as f32 * angle.sin().abs();
        svg += &format!(
            r#"<text x="{:.0}" y="{:.0}" font-size="15" font-weight="700" text-anchor="middle" fill="{edge}" stroke="{}" stroke-width="4" stroke-linejoin="round" paint-order="stroke">{}</text>"#,
            x + across * 0.4 - aside * angle.sin(),
            y + down * 0.4 + aside * angle.cos() + 5.0,
            palette::of_tile(Tile::Paper).fill,
            Xml.escape(&piece.text),
        );
    }
    svg
}

/// Logs side by side, held by two battens.
fn planks(width: usize, height: usize, Paint { fill, edge, .. }: Paint) -> String {
    let logs = 2 + 2 * width / CELL;
    let (pitch, length) = ((width - 8) / logs, height - 8);
    let left = (width - pitch * logs) / 2;
    let log = |log| {
        format!(
            r#"<rect x="{}" y="4" width="{pitch}" height="{length}" rx="{}"/>"#,
            left + log * pitch,
            pitch / 3
        )
    };
    let batten = |y: usize| {
        format!(
            r#"<rect x="{}" y="{}" width="{}" height="4" rx="2" fill="{edge}"/>"#,
            left - 1,
            y - 2,
            pitch * logs + 2
        )
    };
    let parts: String =
        (0..logs).map(log).chain([height / 4 + 1, height * 3 / 4 - 1].map(batten)).collect();
    format!(r#"<g fill="{fill}" stroke="{edge}" stroke-width="1.2">{parts}</g>"#)
}

fn glyph(
    piece: &Piece,
    (x, y): (usize, usize),
    radius: usize,
    Paint { fill, edge, .. }: Paint,
) -> String {
    // Letters and digits look far larger than chess figures of the same size.
    let tenths = if piece.text.is_ascii() { 12 } else { 19 };
    let size = (radius * tenths / 10).min(3 * x / piece.text.width().max(1));
    // The variation selector keeps a pawn from turning into an emoji.
    format!(
        r#"<text x="{x}" y="{}" font-size="{size}" font-family="{CHESS_FONTS}" text-anchor="middle" fill="{fill}" stroke="{edge}" stroke-width="{}" stroke-linejoin="round" paint-order="stroke">{}&#xfe0e;</text>"#,
        y + size * 7 / 20,
        if piece.colour == Colour::White { 2.4 } else { 0.6 },
        Xml.escape(&piece.text),
    )
}

fn label(piece: &Piece, (x, y): (usize, usize), width: usize, paint: Paint) -> String {
    if piece.text.is_empty() {
        return String::new();
    }
    let size = ((width - 10) * 3 / 2 / piece.text.width().max(1)).min(18);
    let is_on_ground = matches!(piece.shape, Shape::Ring | Shape::Dot);
    let colour = if paint.is_pale || is_on_ground { INK } else { "#fff" };
    format!(
        r#"<text x="{x}" y="{}" font-size="{size}" font-weight="700" text-anchor="middle" fill="{colour}">{}</text>"#,
        y + size * 7 / 20 - 1,
        Xml.escape(&piece.text),
    )
}
