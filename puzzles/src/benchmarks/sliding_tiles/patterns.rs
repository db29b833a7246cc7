//! Additive pattern databases. The tiles are split into groups, and each group's table counts only
//! the moves of its own tiles, so the distances may be added.

use statewave::{
    Abstraction, Cost, Dense, Error, Heuristic, Moves, PatternDatabase, Problem, Reversible, Search,
};

use super::board::{Frame, Goal, Tiles};
use crate::benchmarks::direction::Direction;

/// The cell of every tile, group after group, in fields just wide enough for a cell.
type Cells = u128;

/// One group of tiles alone in the frame, where each may step to any free cell. A state is the
/// group's part of [`Cells`], and is its own rank: the gaps cost less than closing them would.
#[derive(Clone, Debug)]
struct Group {
    frame: Frame,
    homes: Vec<usize>,
    /// For each cell, a bit for each of its neighbours.
    neighbours: [u32; 32],
    field: usize,
    /// Where the group lies in [`Cells`].
    shift: usize,
    mask: u32,
}

impl Group {
    fn new(frame: Frame, homes: &[usize], field: usize, shift: usize) -> Self {
        let neighbours = std::array::from_fn(|cell| {
            let beside = Direction::ALL.into_iter().filter_map(|way| frame.neighbour(cell, way));
            beside.filter(|&cell| cell < frame.cells()).map(|cell| 1 << cell).sum()
        });
        let mask = (1 << (field * homes.len())) - 1;
        Self { frame, homes: homes.to_vec(), neighbours, field, shift, mask }
    }

    fn solved(&self) -> u32 {
        self.homes.iter().rev().fold(0, |state, &home| state << self.field | home as u32)
    }
}

impl Problem for Group {
    type State = u32;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [self.solved()]
    }

    fn is_goal(&self, &state: &u32) -> bool {
        state == self.solved()
    }

    #[inline(always)]
    fn successors(&self, &state: &u32, out: &mut impl Moves<u32, ()>) {
        let shifts = (0..self.homes.len()).map(|tile| tile * self.field);
        let cell_at = |shift: usize| state >> shift & ((1 << self.field) - 1);
        let taken = shifts.clone().fold(0, |taken, shift| taken | 1 << cell_at(shift));
        for shift in shifts {
            let mut free = self.neighbours[cell_at(shift) as usize % 32] & !taken;
            while free != 0 {
                out.push((), 1, state ^ (cell_at(shift) ^ free.trailing_zeros()) << shift);
                free &= free - 1;
            }
        }
    }

    fn is_undoable(&self) -> bool {
        true
    }

    fn identity(&self) -> Option<String> {
        let Frame { rows, columns } = self.frame;
        Some(format!("sliding-tiles {rows}x{columns} pattern {:?}", self.homes))
    }

    fn as_dense(&self) -> Option<impl Dense<u32>> {
        Some(self)
    }

    fn as_reversible(&self) -> Option<impl Reversible<u32>> {
        Some(self)
    }
}

impl Dense<u32> for Group {
    fn bound(&self) -> u64 {
        u64::from(self.mask) + 1
    }

    #[inline(always)]
    fn rank(&self, &state: &u32) -> u64 {
        state.into()
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

impl Reversible<u32> for Group {
    fn goals(&self) -> impl IntoIterator<Item = u32> {
        [self.solved()]
    }

    #[inline(always)]
    fn predecessors(&self, state: &u32, out: &mut impl Moves<u32, ()>) {
        self.successors(state, out);
    }
}

impl Abstraction<Cells> for Group {
    #[inline(always)]
    fn project(&self, cells: &Cells) -> u32 {
        (cells >> self.shift) as u32 & self.mask
    }
}

/// The tables of all groups.
#[derive(Debug)]
pub(crate) struct Patterns {
    frame: Frame,
    databases: Vec<PatternDatabase<Group>>,
    /// By tile and cell: its share of [`Cells`], and that of its image in the main diagonal. A
    /// square board's image is as far from the goal as the board, and gives a second estimate.
    shares: Vec<[[Cells; 2]; 32]>,
}

impl Patterns {
    /// The sizes of group worth building, smallest first. The largest take about a second.
    pub fn sizes(frame: Frame) -> [usize; 2] {
        if frame.cells() <= 16 { [4, 6] } else { [3, 5] }
    }

    pub fn new(frame: Frame, goal: Goal, size: usize, search: &Search) -> Result<Self, Error> {
        let (homes, field) = (snake(frame, goal), if frame.cells() <= 16 { 4 } else { 5 });
        let databases = homes.chunks(size).enumerate().map(|(index, homes)| {
            PatternDatabase::new(Group::new(frame, homes, field, index * size * field), search)
        });
        let image = |cell| match frame.place(cell) {
            (row, column) if frame.rows == frame.columns => column * frame.columns + row,
            _ => cell,
        };
        let share = |home, cell| {
            (cell as Cells) << (field * homes.iter().take_while(|&&other| other != home).count())
        };
        let shares = (0..frame.tiles()).map(|tile| goal.home(tile)).map(|home| {
            std::array::from_fn(|cell| [share(home, cell), share(image(home), image(cell))])
        });
        Ok(Self {
            frame,
            databases: databases.collect::<Result<_, _>>()?,
            shares: shares.collect(),
        })
    }

    #[inline(never)]
    pub fn estimate(&self, tiles: Tiles) -> Option<Cost> {
        let (mut board, mut image) = (0, 0);
        for (cell, tile) in tiles.placed(self.frame.tiles()) {
            let [own, reflected] = self.shares[tile][cell % 32];
            (board, image) = (board | own, image | reflected);
        }
        let (mut direct, mut reflected) = (0, 0);
        for database in &self.databases {
            direct += database.estimate(&board)?;
            reflected += database.estimate(&image)?;
        }
        Some(direct.max(reflected))
    }
}

/// The tiles' homes in an order whose runs are compact, since tiles that end close together get in
/// each other's way most: up and down in bands two cells wide, and last the blank's own short line.
fn snake(frame: Frame, goal: Goal) -> Vec<usize> {
    let mut homes: Vec<usize> = (0..frame.tiles()).map(|tile| goal.home(tile)).collect();
    homes.sort_by_key(|&home| {
        let (row, column) = frame.place(home.abs_diff(goal.tiles(frame).blank()));
        let (along, across) =
            if frame.rows >= frame.columns { (row, column) } else { (column, row) };
        match (along, across / 2) {
            (0, _) => (usize::MAX, 0, across),
            (_, band) if band % 2 == 0 => (band, along, across),
            (_, band) => (band, usize::MAX - along, across),
        }
    });
    homes
}
