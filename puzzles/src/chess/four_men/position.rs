use std::fmt;
use std::hash::{Hash, Hasher};

use cozy_chess::{BitBoard, Color, Piece, Rank, Square};
use statewave::scene;

use super::places::{Man, Places, king};
use crate::chess::board::{Figure, cell_of, distance, square_at};

/// The two men other than the kings. One that is taken leaves `None` in his place.
pub(crate) type Figures = [Option<Figure>; 2];

/// Two kings, up to two other men and the side to move, in eight bytes. It displays as FEN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    pub(super) places: Places,
    pub(super) figures: Figures,
    pub(super) turn: Color,
    /// Whether the side to move can capture en passant.
    pub(super) en_passant: bool,
}

impl Position {
    /// Places White's king, Black's king and the other men. It need not be [legal](Self::is_legal).
    #[inline(always)]
    pub(crate) fn new(kings: [Square; 2], men: [Option<(Figure, Square)>; 2], turn: Color) -> Self {
        let mut places = Places::default().with_kings(kings[0], kings[1]);
        for (man, placed) in men.into_iter().enumerate() {
            places = placed.map_or(places, |(_, square)| places.with(man, square));
        }
        Self { places, figures: men.map(|man| Some(man?.0)), turn, en_passant: false }
    }

    #[inline(always)]
    pub(crate) fn turn(self) -> Color {
        self.turn
    }

    #[inline(always)]
    pub(crate) fn figures(self) -> Figures {
        self.figures
    }

    #[inline(always)]
    pub(crate) fn king(self, color: Color) -> Square {
        self.places.get(king(color))
    }

    /// Man 0 or man 1, if he is on the board.
    #[inline(always)]
    pub(crate) fn man(self, man: usize) -> Option<(Figure, Square)> {
        let figure = if man == 0 { self.figures[0] } else { self.figures[1] };
        Some((figure?, self.places.get(man)))
    }

    /// Every man on the board, the kings first.
    pub(crate) fn men(self) -> impl Iterator<Item = (Figure, Square)> {
        let kings = Color::ALL.map(|color| (Figure::new(color, Piece::King), self.king(color)));
        kings.into_iter().chain(self.man(0)).chain(self.man(1))
    }

    pub(crate) fn figure_on(self, square: Square) -> Option<Figure> {
        self.men().find(|man| man.1 == square).map(|man| man.0)
    }

    #[inline(always)]
    pub(crate) fn occupied(self) -> BitBoard {
        self.places.occupied()
    }

    #[inline(always)]
    pub(super) fn man_of(self, color: Color, man: Man) -> Option<(Figure, Square)> {
        self.man(man).filter(|(figure, _)| figure.color() == color)
    }

    /// What one side's men, other than its king, attack if `occupied` blocks their way.
    #[inline(always)]
    pub(super) fn attacks(self, color: Color, occupied: BitBoard) -> BitBoard {
        let mut attacks = BitBoard::EMPTY;
        for man in 0..2 {
            if let Some((figure, from)) = self.man_of(color, man) {
                attacks |= figure.attacks(from, occupied);
            }
        }
        attacks
    }

    #[inline(always)]
    pub(crate) fn is_in_check(self, color: Color) -> bool {
        self.attacks(!color, self.occupied()).has(self.king(color))
    }

    /// Whether the men stand on squares of their own, and the side to move cannot take the king.
    #[inline(always)]
    pub(crate) fn is_legal(self) -> bool {
        let men = 2 + self.figures.iter().flatten().count();
        self.occupied().len() as usize == men
            && distance(self.king(Color::White), self.king(Color::Black)) > 1
            && !self.is_in_check(!self.turn)
    }

    /// The square behind the pawn of the side that has just moved, if that pawn may have passed it
    /// by a double step and an enemy pawn attacks it.
    #[inline(always)]
    pub(super) fn passed_square(self) -> Option<Square> {
        let (taker, pawn) = (Figure::new(self.turn, Piece::Pawn), self.pawn_of(!self.turn)?);
        let behind = |rank: Rank| Square::new(pawn.file(), rank.relative_to(!self.turn));
        let (passed, occupied) = (behind(Rank::Third), self.occupied());
        let is_possible = taker.attacks(self.pawn_of(self.turn)?, occupied).has(passed)
            && pawn == behind(Rank::Fourth)
            && !occupied.has(passed)
            && !occupied.has(behind(Rank::Second));
        is_possible.then_some(passed)
    }

    #[inline(always)]
    pub(super) fn pawn_of(self, color: Color) -> Option<Square> {
        let pawn = Some(Figure::new(color, Piece::Pawn));
        self.figures.iter().position(|&figure| figure == pawn).map(|man| self.places.get(man))
    }

    /// The same position, known to follow a pawn's double step.
    #[inline(always)]
    pub(crate) fn after_double_step(self) -> Self {
        Self { en_passant: self.passed_square().is_some(), ..self }
    }

    /// The men as pieces of a scene.
    pub(crate) fn drawn(self) -> Vec<scene::Piece> {
        self.men().map(|(figure, square)| figure.drawn(cell_of(square))).collect()
    }
}

/// One word is quicker to hash than five fields.
impl Hash for Position {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [first, second] = self.figures.map(Figure::code);
        let rest = first << 6 | second << 2 | (self.turn as usize) << 1;
        let rest = rest as u64 | u64::from(self.en_passant);
        hasher.write_u64(rest << 32 | u64::from(self.places.bits()));
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |cell| match self.figure_on(square_at(cell)) {
            Some(figure) if figure.color() == Color::White => figure.letter(),
            Some(figure) => figure.letter().to_ascii_lowercase(),
            None => '1',
        };
        let row = |row| (0..8).map(|column| letter((row, column))).collect::<String>();
        let rows = (0..8).map(row).collect::<Vec<_>>().join("/");
        let rows = (2..=8).rev().fold(rows, |rows, n| rows.replace(&"1".repeat(n), &n.to_string()));
        match self.passed_square().filter(|_| self.en_passant) {
            Some(square) => write!(f, "{rows} {} - {square}", self.turn),
            None => write!(f, "{rows} {} - -", self.turn),
        }
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
