use cozy_chess::{BitBoard, Color, Square};

/// Which of the four men: 0 or 1, or a [king](king).
pub(super) type Man = usize;

#[inline(always)]
pub(super) fn king(color: Color) -> Man {
    3 - color as usize
}

/// Where four men stand, a byte each, so that one operation reflects them all. A byte is a square
/// plus 64, or 0 for a man who is off the board. The order is by White's king, then by Black's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Places(u32);

impl Places {
    const EACH: u32 = 0x0101_0101;

    #[inline(always)]
    pub(super) fn with_kings(self, white: Square, black: Square) -> Self {
        self.with(king(Color::White), white).with(king(Color::Black), black)
    }

    #[inline(always)]
    pub(super) fn bits(self) -> u32 {
        self.0
    }

    /// A man's square, which is a1 if he is off the board.
    #[inline(always)]
    pub(super) fn get(self, man: Man) -> Square {
        Square::index((self.0 >> (8 * man)) as usize % 64)
    }

    #[inline(always)]
    pub(super) fn with(self, man: Man, square: Square) -> Self {
        Self(self.without(man).0 | (64 + square as u32) << (8 * man))
    }

    #[inline(always)]
    pub(super) fn without(self, man: Man) -> Self {
        Self(self.0 & !(0xff << (8 * man)))
    }

    /// A man's square as a set, which is empty if he is off the board.
    #[inline(always)]
    pub(super) fn under(self, man: Man) -> BitBoard {
        BitBoard(u64::from(self.0 >> (8 * man + 6) & 1) << self.get(man) as u32)
    }

    #[inline(always)]
    pub(super) fn occupied(self) -> BitBoard {
        self.under(0) | self.under(1) | self.under(2) | self.under(3)
    }

    /// Reflected so that a1 and `corner` change places.
    #[inline(always)]
    pub(super) fn flipped(self, corner: u32) -> Self {
        Self(self.0 ^ ((self.0 >> 6 & Self::EACH) * corner))
    }

    /// Reflected in the diagonal a1–h8.
    #[inline(always)]
    pub(super) fn transposed(self) -> Self {
        let files = 7 * Self::EACH;
        Self((self.0 & files) << 3 | self.0 >> 3 & files | self.0 & (64 * Self::EACH))
    }

    /// With men 0 and 1 in each other's places.
    #[inline(always)]
    pub(super) fn exchanged(self) -> Self {
        Self(self.0 & 0xffff_0000 | u32::from((self.0 as u16).swap_bytes()))
    }
}
