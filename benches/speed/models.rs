//! The workloads' rules. The engine and its peers share them, so that only the search differs.

use statewave::State;

pub trait Model: Send + Sync + 'static {
    type State: State;
    const MOST_COST: u32 = 1;
    const IS_UNDOABLE: bool = true;

    fn start(&self) -> Self::State;

    fn is_goal(&self, _: &Self::State) -> bool {
        false
    }

    /// At most six moves.
    fn moves(&self, state: &Self::State, visit: impl FnMut(u32, Self::State));
}

pub trait Ranked: Model {
    fn bound(&self) -> u64;
    fn rank(&self, state: &Self::State) -> u64;
    fn unrank(&self, rank: u64) -> Self::State;
}

/// A square map inside a wall of line ends, crossed from corner to corner. With `WEIGHTED` a cell's
/// digit is the cost of entering it; otherwise it is an input of `lines`.
pub struct Map<const WEIGHTED: bool> {
    cells: Vec<u8>,
    stride: u32,
    pub goal: u32,
}

impl<const WEIGHTED: bool> Map<WEIGHTED> {
    pub fn read(path: &str) -> Self {
        let mut cells = std::fs::read(path).expect("the input is readable");
        let header = cells.iter().position(|&byte| byte == b'\n').expect("the input has a header");
        let side: u32 =
            String::from_utf8_lossy(&cells[..header]).parse().expect("the header is a number");
        let wall = || std::iter::repeat_n(b'\n', side as usize + 1);
        cells.splice(..=header, wall());
        cells.extend(wall());
        Self { cells, stride: side + 1, goal: (side + 1) * (side + 1) - 2 }
    }
}

impl<const WEIGHTED: bool> Model for Map<WEIGHTED> {
    type State = u32;
    const MOST_COST: u32 = if WEIGHTED { 9 } else { 1 };
    const IS_UNDOABLE: bool = !WEIGHTED;

    fn start(&self) -> u32 {
        self.stride
    }

    fn is_goal(&self, &cell: &u32) -> bool {
        cell == self.goal
    }

    #[inline(always)]
    fn moves(&self, &cell: &u32, mut visit: impl FnMut(u32, u32)) {
        for next in [cell + 1, cell + self.stride, cell - 1, cell - self.stride] {
            match self.cells[next as usize] {
                b'\n' | b'O' => {}
                digit => visit(if WEIGHTED { u32::from(digit - b'0') } else { 1 }, next),
            }
        }
    }
}

impl<const WEIGHTED: bool> Ranked for Map<WEIGHTED> {
    fn bound(&self) -> u64 {
        self.cells.len() as u64
    }

    fn rank(&self, &cell: &u32) -> u64 {
        cell.into()
    }

    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

/// Up to sixteen discs on four pegs: two bits for the peg of each disc, the smallest lowest.
pub struct Hanoi<const DISCS: u32>;

impl<const DISCS: u32> Model for Hanoi<DISCS> {
    type State = u32;

    fn start(&self) -> u32 {
        0
    }

    fn is_goal(&self, &pegs: &u32) -> bool {
        pegs == u32::MAX >> (32 - 2 * DISCS)
    }

    #[inline(always)]
    fn moves(&self, &pegs: &u32, mut visit: impl FnMut(u32, u32)) {
        let low_bits = 0x5555_5555 >> (32 - 2 * DISCS);
        let top = |peg: u32| {
            let others = pegs ^ (peg * low_bits);
            (u64::from(!(others | others >> 1) & low_bits) | 1 << (2 * DISCS)).trailing_zeros()
        };
        let tops = [top(0), top(1), top(2), top(3)];
        // Between two pegs there is one move, of the smaller top disc, unless both are empty.
        for (one, other) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            let disc = tops[one].min(tops[other]);
            if disc < 2 * DISCS {
                visit(1, pegs ^ ((one ^ other) as u32) << disc);
            }
        }
    }
}

impl<const DISCS: u32> Ranked for Hanoi<DISCS> {
    fn bound(&self) -> u64 {
        1 << (2 * DISCS)
    }

    fn rank(&self, &pegs: &u32) -> u64 {
        pegs.into()
    }

    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

/// The 2×5 puzzle with a byte for each tile, in a state of type `S`.
pub struct ByteTiles<S>(pub S);

impl<S: AsRef<[u8]>> ByteTiles<S> {
    /// Tells `visit` the two places that each move swaps.
    #[inline(always)]
    pub fn swaps(tiles: &S, mut visit: impl FnMut(usize, usize)) {
        let blank = tiles.as_ref().iter().position(|&tile| tile == 0).unwrap_or(0);
        let across = if blank < 5 { blank + 5 } else { blank - 5 };
        visit(blank, across);
        if !blank.is_multiple_of(5) {
            visit(blank, blank - 1);
        }
        if blank % 5 != 4 {
            visit(blank, blank + 1);
        }
    }
}

impl<S: State + AsRef<[u8]> + AsMut<[u8]>> Model for ByteTiles<S> {
    type State = S;

    fn start(&self) -> S {
        self.0.clone()
    }

    fn moves(&self, tiles: &S, mut visit: impl FnMut(u32, S)) {
        Self::swaps(tiles, |blank, place| {
            let mut next = tiles.clone();
            next.as_mut().swap(blank, place);
            visit(1, next);
        });
    }
}
