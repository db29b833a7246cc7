//! Pieces as SVG. Each look is defined once, and used wherever it stands.

use unicode_width::UnicodeWidthStr;

use super::escape;
use super::layout::{CELL, Layout};
use super::palette::{self, Paint};
use super::stage::{Placed, Stage};
use crate::scene::{Piece, Shape};

const CHESS_FONTS: &str =
    "'DejaVu Sans','Segoe UI Symbol','Apple Symbols','Noto Sans Symbols 2',serif";

/// The definitions `look0`, `look1` and so on.
pub(super) fn definitions(stage: &Stage) -> String {
    let define =
        |(number, look)| format!(r#"<g id="look{number}">{}</g>"#, figure(look, &stage.layout));
    stage.looks.iter().enumerate().map(define).collect()
}

pub(super) fn placed(layout: &Layout, pieces: &[Placed]) -> String {
    let place = |piece: &Placed| {
        let (x, y) = layout.corner(piece.at);
        format!(r##"<use href="#look{}" x="{x}" y="{y}"/>"##, piece.look)
    };
    pieces.iter().map(place).collect()
}

/// The width of the trail, which on a large board must still be seen.
pub(super) fn trail_width(layout: &Layout) -> usize {
    (layout.side() / 8).clamp(4, CELL * 3 / 5).max(layout.side() / 16)
}

fn figure(piece: &Piece, layout: &Layout) -> String {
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
    };
    let figure = body + &label(piece, (x, y), width, paint);
    // On a large map a piece of one cell would be a speck, so it gets a halo.
    match layout.is_detailed() || piece.shape == Shape::Block {
        true => figure,
        false => {
            let halo = layout.side() * CELL / 70;
            let style = format!(
                r#"fill="{fill}" fill-opacity=".3" stroke="{edge}" stroke-width="{}""#,
                halo / 6
            );
            circle(radius + halo, &style) + &figure
        }
    }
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
    let size = (radius * 19 / 10).min(3 * x / piece.text.width().max(1));
    // The variation selector keeps a pawn from turning into an emoji.
    format!(
        r#"<text x="{x}" y="{}" font-size="{size}" font-family="{CHESS_FONTS}" text-anchor="middle" fill="{fill}" stroke="{edge}" stroke-width="{}" stroke-linejoin="round" paint-order="stroke">{}&#xfe0e;</text>"#,
        y + size * 7 / 20,
        if fill == "#ffffff" { 2.4 } else { 0.6 },
        escape::markup(&piece.text),
    )
}

fn label(piece: &Piece, (x, y): (usize, usize), width: usize, paint: Paint) -> String {
    if piece.text.is_empty() {
        return String::new();
    }
    let size = ((width - 10) * 3 / 2 / piece.text.width().max(1)).min(18);
    let is_on_ground = matches!(piece.shape, Shape::Ring | Shape::Dot);
    let colour = if paint.is_pale || is_on_ground { "#26262b" } else { "#fff" };
    format!(
        r#"<text x="{x}" y="{}" font-size="{size}" font-weight="700" text-anchor="middle" fill="{colour}">{}</text>"#,
        y + size * 7 / 20 - 1,
        escape::markup(&piece.text),
    )
}
