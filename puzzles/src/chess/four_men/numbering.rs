use cozy_chess::{BitBoard, Color, Piece, Rank, Square};
use statewave::Dense;

use super::places::king;
use super::{Figures, Position};
use crate::chess::board::{Figure, distance};

/// Numbers the positions of some material, with any of its men taken or just promoted.
///
/// A rank has four digits: the side to move, the pair of kings, and what has become of each man.
/// A pawn that can be taken en passant is numbered as if it stood on its own first rank.
pub(crate) struct Numbering {
    /// The values of the digits: pairs of White's and Black's king, and the fates of each man.
    kings: Vec<[Square; 2]>,
    fates: [Vec<Fate>; 2],
    terms: Box<Terms>,
}

/// What a man is and where he stands, unless he has been taken.
type Fate = Option<(Figure, Square)>;

/// What each digit adds to a rank.
struct Terms {
    turn: [u32; 2],
    kings: [[u32; 64]; 64],
    /// By man, [`Figure::code`] and square.
    men: [[[u32; 64]; 16]; 2],
}

fn fates(man: Option<Figure>, other: Option<Figure>) -> Vec<Fate> {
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
    fates
}

impl Numbering {
    /// Numbers only the positions whose kings, alone on the board, satisfy `keep`.
    pub(crate) fn new([first, second]: Figures, keep: impl Fn(Position) -> bool) -> Self {
        let pairs =
            Square::ALL.into_iter().flat_map(|white| Square::ALL.map(|black| [white, black]));
        let kings: Vec<_> = pairs
            .filter(|&[white, black]| distance(white, black) > 1)
            .filter(|&kings| keep(Position::new(kings, [None; 2], Color::White)))
            .collect();
        let fates = [fates(first, second), fates(second, first)];

        let mut terms =
            Box::new(Terms { turn: [0; 2], kings: [[0; 64]; 64], men: [[[0; 64]; 16]; 2] });
        let mut weight = 1;
        for (terms, fates) in terms.men.iter_mut().zip(&fates).rev() {
            for (digit, &(figure, square)) in (1..).zip(fates.iter().flatten()) {
                terms[Figure::code(Some(figure))][square as usize] = digit * weight;
            }
            weight *= fates.len() as u32;
        }
        for (digit, &[white, black]) in (0..).zip(&kings) {
            terms.kings[white as usize][black as usize] = digit * weight;
        }
        terms.turn[Color::Black as usize] = kings.len() as u32 * weight;
        Self { kings, fates, terms }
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
        let fates = move |man: usize| {
            self.fates[man].iter().copied().filter(move |&fate| match fate {
                Some((figure, at)) => Some(figure) == figures[man] && figure.squares().has(at),
                None => figures[man].is_none(),
            })
        };
        fates(0).flat_map(move |first| {
            fates(1).map(move |second| Position::new(kings, [first, second], turn))
        })
    }

    /// Every numbered position of these men in which the side to move is checkmated.
    pub(crate) fn mates(&self, figures: Figures, turn: Color) -> impl Iterator<Item = Position> {
        let attackers = figures.iter().flatten().filter(|figure| figure.color() != turn).count();
        let allow_mate = move |kings: &[Square; 2]| {
            let (mated, mating) = (kings[turn as usize], kings[!turn as usize]);
            // One man mates only on the edge, and needs his own king's help except in a corner.
            let is_helped = BitBoard::EDGES.has(mated) && distance(mated, mating) == 2;
            attackers == 2 || attackers == 1 && (is_helped || BitBoard::CORNERS.has(mated))
        };
        (self.kings().filter(allow_mate))
            .flat_map(move |kings| self.placements(kings, figures, turn))
            .filter(|position| position.is_checkmate() && position.is_legal())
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
        (2 * self.kings.len() * self.fates[0].len() * self.fates[1].len()) as u64
    }

    #[inline(always)]
    fn rank(&self, &position: &Position) -> u64 {
        let Position { places, figures, turn, .. } =
            if position.en_passant { with_passer_on(Rank::First, position) } else { position };
        let (terms, square) = (&*self.terms, |man| places.get(man) as usize);
        let kings = terms.kings[square(king(Color::White))][square(king(Color::Black))];
        let man = |man: usize| terms.men[man][Figure::code(figures[man])][square(man)];
        u64::from(terms.turn[turn as usize] + kings + man(0) + man(1))
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Position {
        let mut rest = rank as u32;
        let mut next_fate = |fates: &[Fate]| {
            let digit = rest % fates.len() as u32;
            rest /= fates.len() as u32;
            fates[digit as usize]
        };
        let (second, first) = (next_fate(&self.fates[1]), next_fate(&self.fates[0]));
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
