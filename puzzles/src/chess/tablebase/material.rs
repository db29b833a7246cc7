//! The sets of men that have a table, and how one turns into another.

use std::fmt;

use cozy_chess::{Color, Piece};

use crate::chess::board::Figure;
use crate::chess::four_men::{Figures, Position};

/// The men besides the kings, the stronger one first and white.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Material(Figures);

/// A position as the table of its material holds it.
#[derive(Clone, Copy)]
pub(super) struct Normal {
    pub(super) material: Material,
    pub(super) position: Position,
    /// Whether White and Black have changed roles.
    pub(super) is_swapped: bool,
}

#[inline(always)]
fn is_in_order(figures: Figures) -> bool {
    let strength = |man: Option<Figure>| man.map(|man| (man.piece(), man.color() == Color::White));
    strength(figures[0]) >= strength(figures[1])
}

#[inline(always)]
fn is_led_by_black(figures: Figures) -> bool {
    figures[0].is_some_and(|figure| figure.color() == Color::Black)
}

impl Normal {
    #[inline(always)]
    pub(super) fn of(position: Position) -> Self {
        let position =
            if is_in_order(position.figures()) { position } else { position.with_men_exchanged() };
        let is_swapped = is_led_by_black(position.figures());
        let position = if is_swapped { position.with_colors_swapped() } else { position };
        Self { material: Material(position.figures()), position, is_swapped }
    }
}

impl Material {
    pub(super) fn of(figures: Figures) -> Self {
        let sorted = if is_in_order(figures) { figures } else { [figures[1], figures[0]] };
        let swapped = sorted.map(|figure| figure.map(Figure::opposite));
        Self(if is_led_by_black(sorted) { swapped } else { sorted })
    }

    #[inline(always)]
    pub(super) fn figures(self) -> Figures {
        self.0
    }

    /// The men and the side to move after each kind of capture or promotion.
    pub(super) fn conversions(self) -> Vec<(Figures, Color)> {
        let mut conversions = Vec::new();
        for (man, other) in [(0, 1), (1, 0)] {
            let Some(figure) = self.0[man] else { continue };
            let (color, mut figures) = (figure.color(), self.0);
            figures[man] = None;
            conversions.push((figures, color));
            // A pawn that promotes by a capture finds no pawn on the last rank.
            let can_take =
                self.0[other].is_some_and(|o| o.color() != color && o.piece() != Piece::Pawn);
            for piece in Position::PROMOTIONS.into_iter().filter(|_| figure.piece() == Piece::Pawn)
            {
                (figures[man], figures[other]) = (Some(Figure::new(color, piece)), self.0[other]);
                conversions.push((figures, !color));
                figures[other] = None;
                conversions.extend(can_take.then_some((figures, !color)));
            }
        }
        conversions
    }
}

/// The usual name, such as `KQvKR`.
impl fmt::Display for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [white, black] = Color::ALL.map(|color| {
            let men = self.0.into_iter().flatten().filter(|figure| figure.color() == color);
            men.map(Figure::letter).collect::<String>()
        });
        write!(f, "K{white}vK{black}")
    }
}
