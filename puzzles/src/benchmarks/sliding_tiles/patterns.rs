//! Additive pattern databases. The tiles are split into groups, and each group's table counts only
//! the moves of its own tiles, so the distances may be added.

use std::sync::Arc;

use statewave::{
    Abstraction, Cost, Dense, Error, Heuristic, Moves, PatternDatabase, Problem, Reversible, Search,
};

use super::board::{Frame, Goal, Tiles};
use super::layouts::{Layouts, NO_CELL, Places};

/// The most groups: 24 tiles in threes.
const GROUPS: usize = 8;

/// A board told group by group.
struct Grouped {
    places: [Places; GROUPS],
    blank: usize,
}

/// One group of tiles alone in the frame, where the blank roams for nothing but cannot pass them.
/// Forgetting the blank would halve the table, and make searches twenty times as large.
#[derive(Debug)]
struct Group {
    index: usize,
    layouts: Arc<Layouts>,
    solved: u32,
    identity: String,
}

impl Problem for Group {
    /// A placement of [`Layouts`].
    type State = u32;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [self.solved]
    }

    fn is_goal(&self, &placement: &u32) -> bool {
        placement == self.solved
    }

    #[inline(always)]
    fn successors(&self, &placement: &u32, out: &mut impl Moves<u32, ()>) {
        for next in self.layouts.after(placement) {
            out.push((), 1, next);
        }
    }

    fn is_undoable(&self) -> bool {
        true
    }

    fn identity(&self) -> Option<String> {
        Some(self.identity.clone())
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
        self.layouts.bound()
    }

    #[inline(always)]
    fn rank(&self, &placement: &u32) -> u64 {
        placement.into()
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

impl Reversible<u32> for Group {
    fn goals(&self) -> impl IntoIterator<Item = u32> {
        [self.solved]
    }

    #[inline(always)]
    fn predecessors(&self, placement: &u32, out: &mut impl Moves<u32, ()>) {
        self.successors(placement, out);
    }
}

impl Abstraction<Grouped> for Group {
    #[inline(always)]
    fn project(&self, board: &Grouped) -> u32 {
        self.layouts.placement(board.places[self.index % GROUPS], board.blank)
    }
}

/// The tables of all groups.
#[derive(Debug)]
pub(crate) struct Patterns {
    tiles: usize,
    databases: Vec<PatternDatabase<Group>>,
    /// Each cell's image in the main diagonal of a square frame. The image of a board is as far from
    /// the goal as the board, and gives a second estimate.
    images: [u8; 32],
    /// By tile: its index among all [`Grouped::places`], and that of its image.
    seats: [[u8; 2]; 32],
}

impl Patterns {
    /// The sizes of group worth building, smallest first. The largest take about a second.
    pub fn sizes(frame: Frame) -> [usize; 2] {
        if frame.cells() <= 16 { [4, 6] } else { [3, 5] }
    }

    pub fn new(frame: Frame, goal: Goal, size: usize, search: &Search) -> Result<Self, Error> {
        let (Frame { rows, columns }, blank) = (frame, goal.tiles(frame).blank());
        let homes = snake(frame, goal);
        let (mut databases, mut seat_of) = (Vec::new(), [0; 32]);
        let full = Arc::new(Layouts::new(frame, size.min(frame.tiles().max(1))));
        for (index, homes) in homes.chunks(size).enumerate() {
            search.check()?;
            let is_full = index == 0 || homes.len() == size;
            let layouts = if is_full {
                Arc::clone(&full)
            } else {
                Arc::new(Layouts::new(frame, homes.len()))
            };
            let mut places = [NO_CELL; _];
            for (tile, &home) in homes.iter().enumerate() {
                (places[tile], seat_of[home]) =
                    (home as u8, (index * size_of::<Places>() + tile) as u8);
            }
            let identity =
                format!("sliding-tiles {rows}x{columns} pattern {homes:?} blank {blank}");
            let solved = layouts.placement(places, blank);
            databases
                .push(PatternDatabase::new(Group { index, layouts, solved, identity }, search)?);
        }
        let images = std::array::from_fn(|cell| match frame.place(cell) {
            (row, column) if rows == columns && row < rows => (column * columns + row) as u8,
            _ => cell as u8,
        });
        let seats = std::array::from_fn(|tile| {
            let home = goal.home(tile) % 32;
            [seat_of[home], seat_of[usize::from(images[home])]]
        });
        Ok(Self { tiles: frame.tiles(), databases, images, seats })
    }

    #[inline(never)]
    pub fn estimate(&self, tiles: Tiles) -> Option<Cost> {
        let empty = |blank| Grouped { places: [[NO_CELL; _]; _], blank };
        let (mut board, mut image) =
            (empty(tiles.blank()), empty(self.images[tiles.blank()].into()));
        for (cell, tile) in tiles.placed(self.tiles) {
            let [seat, image_seat] =
                self.seats[tile].map(|seat| usize::from(seat) % size_of::<[Places; GROUPS]>());
            board.places.as_flattened_mut()[seat] = cell as u8;
            image.places.as_flattened_mut()[image_seat] = self.images[cell % 32];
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
