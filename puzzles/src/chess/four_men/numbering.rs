use cozy_chess::{BitBoard, Color, Piece, Rank, Square};
use statewave::Dense;

use super::{Figures, Position};
use crate::chess::board::{Figure, distance};

/// Numbers the positions of some material, with any of its men taken or just promoted.
///
/// A rank has four digits: the side to move, the pair of kings, and what has become of each man.
/// A pawn that can be taken en passant is numbered as if it stood on its own first rank.
pub(crate) struct Numbering {
    /// White's and Black's king, and the number of each such pair.
    kings: Vec<[Square; 2]>,
    pairs: Box<[[u16; 64]; 64]>,
    men: [Digit; 2],
}

/// What can become of one man.
struct Digit {
    fates: Vec<Option<(Figure, Square)>>,
    /// By [`Figure::code`] and square.
    numbers: Box<[[u8; 64]; 16]>,
}

impl Digit {
    fn new(man: Option<Figure>, other: Option<Figure>) -> Self {
        let mut fates = vec![None];
        let mut add = |figure, squares: BitBoard| {
            fates.extend(squares.into_iter().map(|square| Some((figure, square))));
        };
        if let Some(figure) = man {
            add(figure, figure.squares());
        }
        if let Some(pawn) = man.filter(|figure| figure.piece() == Piece::Pawn) {
            let rank = |rank: Rank| rank.relative_to(pawn.color()).bitboard();
            for piece in Position::PROMOTIONS {
                add(Figure::new(pawn.color(), piece), rank(Rank::Eighth));
            }
            if other == Some(pawn.opposite()) {
                add(pawn, rank(Rank::First));
            }
        }
        let mut numbers = Box::new([[0; 64]; 16]);
        for (number, &(figure, square)) in (1..).zip(fates.iter().flatten()) {
            numbers[Figure::code(Some(figure))][square as usize] = number;
        }
        Self { fates, numbers }
    }

    #[inline(always)]
    fn base(&self) -> u32 {
        self.fates.len() as u32
    }

    /// The fates in which the man is a given figure.
    fn as_figure(&self, figure: Option<Figure>) -> impl Iterator<Item = Option<(Figure, Square)>> {
        let is_real = |fate: &Option<(Figure, _)>| fate.is_none_or(|(f, at)| f.squares().has(at));
        self.fates.iter().copied().filter(move |fate| fate.map(|f| f.0) == figure).filter(is_real)
    }
}

impl Numbering {
    /// Numbers only the positions whose kings, alone on the board, satisfy `keep`.
    pub(crate) fn new([first, second]: Figures, keep: impl Fn(Position) -> bool) -> Self {
        let (mut kings, mut pairs) = (Vec::new(), Box::new([[0; 64]; 64]));
        for white in Square::ALL {
            for black in Square::ALL.into_iter().filter(|&black| distance(white, black) > 1) {
                if keep(Position::new([white, black], [None; 2], Color::White)) {
                    pairs[white as usize][black as usize] = kings.len() as u16;
                    kings.push([white, black]);
                }
            }
        }
        Self { kings, pairs, men: [Digit::new(first, second), Digit::new(second, first)] }
    }

    /// The pairs of White's and Black's king.
    pub(crate) fn kings(&self) -> impl Iterator<Item = [Square; 2]> {
        self.kings.iter().copied()
    }

    /// Every numbered way to add `figures` to two kings, legal or not, with no right to capture en
    /// passant.
    pub(crate) fn placements(
        &self,
        kings: [Square; 2],
        figures: Figures,
        turn: Color,
    ) -> impl Iterator<Item = Position> {
        self.men[0].as_figure(figures[0]).flat_map(move |first| {
            let seconds = self.men[1].as_figure(figures[1]);
            seconds.map(move |second| Position::new(kings, [first, second], turn))
        })
    }
}

/// Moves the pawn of the side that has just moved along its file.
#[cold]
fn with_passer_on(rank: Rank, position: Position) -> Position {
    let color = !position.turn;
    let man = usize::from(position.man_of(color, 1).is_some());
    let square = Square::new(position.places.get(man).file(), rank.relative_to(color));
    Position { places: position.places.with(man, square), en_passant: true, ..position }
}

impl Dense<Position> for Numbering {
    fn bound(&self) -> u64 {
        2 * self.kings.len() as u64 * u64::from(self.men[0].base() * self.men[1].base())
    }

    #[inline(always)]
    fn rank(&self, &position: &Position) -> u64 {
        let Position { places, figures, turn, .. } =
            if position.en_passant { with_passer_on(Rank::First, position) } else { position };
        let [white, black] = Color::ALL.map(|color| position.king(color) as usize);
        let mut rank = turn as u32 * self.kings.len() as u32 + u32::from(self.pairs[white][black]);
        for (man, digit) in self.men.iter().enumerate() {
            let number = digit.numbers[Figure::code(figures[man])][places.get(man) as usize];
            rank = rank * digit.base() + u32::from(number);
        }
        rank.into()
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Position {
        let mut rest = rank as u32;
        let mut next_fate = |digit: &Digit| {
            let fate = digit.fates[(rest % digit.base()) as usize];
            rest /= digit.base();
            fate
        };
        let (second, first) = (next_fate(&self.men[1]), next_fate(&self.men[0]));
        let (turn, pair) = match (rest as usize).checked_sub(self.kings.len()) {
            Some(pair) => (Color::Black, pair),
            None => (Color::White, rest as usize),
        };
        let position = Position::new(self.kings[pair], [first, second], turn);
        let passer = position.pawn_of(!turn);
        match passer.is_some_and(|pawn| pawn.rank() == Rank::First.relative_to(!turn)) {
            true => with_passer_on(Rank::Fourth, position),
            false => position,
        }
    }
}
