//! Additive pattern databases. The tiles are split into groups, and each group's table counts only
//! the moves of its own tiles, so the distances may be added.

use std::sync::Arc;

use statewave::{
    Abstraction, Cost, Dense, Error, Moves, PatternDatabase, Problem, Reversible, Search,
};

use super::board::{Frame, Goal, Tiles};
use super::layouts::{Layouts, Places};

/// The most groups: 24 tiles in fours.
const GROUPS: usize = 6;

/// A board told group by group.
struct Grouped {
    places: [Places; GROUPS],
    blank: usize,
}

/// One group of tiles alone in the frame, where the blank roams for nothing but cannot pass them.
/// Forgetting the blank would halve the table, and make searches fifteen times as large.
#[derive(Clone, Debug)]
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
        self.layouts.placement(board.places[self.index], board.blank)
    }
}

/// The tables of all groups.
#[derive(Debug)]
pub(crate) struct Patterns {
    tiles: usize,
    databases: Vec<(Group, PatternDatabase<Group>)>,
    /// Each cell's image in the main diagonal of a square frame. If the blank ends on that
    /// diagonal, the image of a board is as far from the goal as the board, and gives a second
    /// estimate.
    images: Vec<usize>,
    /// By cell and tile: what it adds to the places of the board, and to those of the image.
    parts: Box<[[[[Places; GROUPS]; 2]; 32]]>,
}

impl Patterns {
    /// The sizes of group worth building, smallest first. The largest take about a second.
    pub fn sizes(frame: Frame) -> [usize; 2] {
        [4, if frame.cells() <= 16 { 6 } else { 5 }]
    }

    pub fn new(frame: Frame, goal: Goal, size: usize, search: &Search) -> Result<Self, Error> {
        let (Frame { rows, columns }, blank) = (frame, goal.tiles(frame).blank());
        let (homes, tile_homes) = (snake(frame, goal), goal.homes(frame));
        let mut databases = Vec::new();
        let full = Arc::new(Layouts::new(frame, size.min(frame.tiles().max(1))));
        for (index, homes) in homes.chunks(size).enumerate() {
            search.check_limits()?;
            let is_full = index == 0 || homes.len() == size;
            let layouts = if is_full {
                Arc::clone(&full)
            } else {
                Arc::new(Layouts::new(frame, homes.len()))
            };
            let identity =
                format!("sliding-tiles {rows}x{columns} pattern {homes:?} blank {blank}");
            let solved = layouts.placement(Places::all(homes), blank);
            let group = Group { index, layouts, solved, identity };
            databases.push((group.clone(), PatternDatabase::new(group, search)?));
        }
        let is_symmetric = rows == columns && blank % (columns + 1) == 0;
        let images = Vec::from_iter((0..frame.cells()).map(|cell| match frame.place(cell) {
            (row, column) if is_symmetric => column * columns + row,
            _ => cell,
        }));
        let mut parts = vec![[<[[Places; GROUPS]; 2]>::default(); 32]; frame.cells()];
        for (tile, side) in (0..frame.tiles()).flat_map(|tile| [(tile, 0), (tile, 1)]) {
            let seen = |cell: usize| [cell, images[cell]][side];
            let seat = homes.iter().take_while(|&&home| home != seen(tile_homes[tile])).count();
            for (cell, parts) in parts.iter_mut().enumerate() {
                parts[tile][side][seat / size] = Places::of(seat % size, seen(cell));
            }
        }
        Ok(Self { tiles: frame.tiles(), databases, images, parts: parts.into() })
    }

    /// The greater of the two sums. `ceiling` is a bound on both, which may spare the second.
    #[inline(never)]
    pub fn estimate(&self, tiles: Tiles, ceiling: Cost) -> Option<Cost> {
        let mut places = <[[Places; GROUPS]; 2]>::default();
        for (cell, tile) in tiles.placed(self.tiles) {
            let parts = self.parts[cell][tile].as_flattened();
            for (places, &part) in places.as_flattened_mut().iter_mut().zip(parts) {
                *places = places.and(part);
            }
        }
        let direct = self.sum(&Grouped { places: places[0], blank: tiles.blank() })?;
        if direct == ceiling {
            return Some(direct);
        }
        let image = Grouped { places: places[1], blank: self.images[tiles.blank()] };
        Some(direct.max(self.sum(&image)?))
    }

    #[inline(always)]
    fn sum(&self, board: &Grouped) -> Option<Cost> {
        // All are projected before any is looked up, so that the cache misses overlap.
        let mut placements = [0; GROUPS];
        for (placement, (group, _)) in placements.iter_mut().zip(&self.databases) {
            *placement = group.project(board);
        }
        let mut sum = 0;
        for (placement, (_, database)) in placements.iter().zip(&self.databases) {
            sum += database.lookup(placement)?;
        }
        Some(sum)
    }
}

/// The tiles' homes in an order whose runs are compact, since tiles that end close together get in
/// each other's way most: up and down in bands two cells wide, and last the blank's own short line.
fn snake(frame: Frame, goal: Goal) -> Vec<usize> {
    let mut homes = goal.homes(frame);
    let corner = if goal == Goal::BlankLast { frame.tiles() } else { 0 };
    homes.sort_by_key(|&home| {
        let (row, column) = frame.place(home.abs_diff(corner));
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
