//! The colours of tiles and pieces, for SVG and among a terminal's 256.

use crate::scene::{Colour, Tile};

pub(super) const INK: &str = "#26262b";
pub(super) const TRAIL: &str = "#e8452c";

#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub fill: &'static str,
    pub edge: &'static str,
    pub ansi: u8,
    /// Whether text on it must be dark.
    pub is_pale: bool,
}

pub(super) fn of_tile(tile: Tile) -> Paint {
    let (fill, edge, ansi, is_pale) = match tile {
        Tile::Void | Tile::Floor | Tile::Paper => ("#f4efe4", "#ddd5c3", 255, true),
        Tile::Wall => ("#5b6678", "#3b4454", 239, false),
        Tile::Water => ("#5db4e6", "#a5dbf7", 74, true),
        Tile::Grass => ("#72b85a", "#f0dda4", 71, true),
        Tile::Sand => ("#fbdc84", "#d9a032", 222, true),
        Tile::Hazard => ("#8f3b32", "#5e2722", 88, false),
        Tile::Light => ("#f0d9b5", "#f0d9b5", 180, true),
        Tile::Dark => ("#b58863", "#b58863", 137, true),
    };
    Paint { fill, edge, ansi, is_pale }
}

pub(super) fn of_piece(colour: Colour) -> Paint {
    let (fill, edge, ansi, is_pale) = match colour {
        Colour::White => ("#ffffff", "#2b2b2b", 231, true),
        Colour::Black => ("#26262b", "#000000", 16, false),
        Colour::Grey => ("#8791a0", "#565f6d", 244, false),
        Colour::Red => ("#e5484d", "#a62a2f", 160, false),
        Colour::Orange => ("#f58f29", "#b35e0c", 208, true),
        Colour::Yellow => ("#ffd02e", "#8a6400", 220, true),
        Colour::Green => ("#35a866", "#1e7343", 28, false),
        Colour::Blue => ("#3d86e8", "#2358a6", 26, false),
        Colour::Purple => ("#9463d9", "#643aa1", 97, false),
        Colour::Brown => ("#c08a4e", "#70461d", 94, false),
    };
    Paint { fill, edge, ansi, is_pale }
}
