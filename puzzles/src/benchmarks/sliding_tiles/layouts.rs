//! The ways for a few tiles to lie in a frame, numbered without gaps, and the moves between them.
//!
//! A placement is a *layout* (which cells are taken, and which region of the others holds the blank)
//! and an *order* (which tile is on which of those cells). The two change almost independently, so
//! two small tables give every move.

use super::board::Frame;
use crate::benchmarks::direction::Direction;

const MOST_TILES: usize = 6;
const FACTORIALS: [u32; MOST_TILES + 1] = [1, 1, 2, 6, 24, 120, 720];
/// A set of cells is numbered by its two halves, which meet at this bit.
const HALF: usize = 13;

/// The cell of each tile. Places beyond the last tile hold [`NO_CELL`].
pub(crate) type Places = [u8; 8];
pub(crate) const NO_CELL: u8 = 31;

/// A move to another layout, in which one tile goes from one place in reading order to another.
#[derive(Clone, Copy, Debug)]
struct Step {
    layout: u32,
    from: u8,
    to: u8,
}

#[derive(Debug)]
pub(crate) struct Layouts {
    /// The weight of each tile's digit in the number of an order.
    weights: [u32; MOST_TILES],
    orders: u32,
    /// The number of a set of cells is the sum of an entry for its low half and one for its high.
    halves: [Vec<u32>; 2],
    /// By set and cell of the blank.
    layouts: Vec<u32>,
    cells: usize,
    /// The steps of all layouts, and where each layout's begin.
    steps: Vec<Step>,
    first_steps: Vec<usize>,
    /// By order, and a step's `from` and `to`.
    reordered: Vec<[[u16; MOST_TILES]; MOST_TILES]>,
}

impl Layouts {
    pub fn new(frame: Frame, tiles: usize) -> Self {
        let (cells, sets) = (frame.cells(), subsets(frame.cells(), tiles));
        let mut all = Self {
            weights: std::array::from_fn(|tile| if tile < tiles { FACTORIALS[tile] } else { 0 }),
            orders: FACTORIALS[tiles],
            halves: number_by_halves(&sets),
            layouts: vec![0; sets.len() * cells],
            cells,
            steps: Vec::new(),
            first_steps: vec![0],
            reordered: Vec::new(),
        };
        let neighbours = Vec::from_iter((0..cells).map(|cell| {
            let beside = Direction::ALL.into_iter().filter_map(|way| frame.neighbour(cell, way));
            beside.map(|cell| 1 << cell).sum::<u32>()
        }));
        let mut found = Vec::new();
        for (&taken, layouts) in sets.iter().zip(all.layouts.chunks_mut(cells)) {
            for region in regions(!taken & ((1 << cells) - 1), &neighbours) {
                members(region).for_each(|blank| layouts[blank] = found.len() as u32);
                found.push((taken, region));
            }
        }
        for (taken, region) in found {
            for (from, cell) in (0..).zip(members(taken)) {
                for target in members(neighbours[cell] & region) {
                    let next = taken ^ 1 << cell ^ 1 << target;
                    let to = (next & ((1 << target) - 1)).count_ones() as u8;
                    all.steps.push(Step { layout: all.layout(next, cell), from, to });
                }
            }
            all.first_steps.push(all.steps.len());
        }
        all.reordered = (0..all.orders).map(|order| all.reorderings(order, tiles)).collect();
        all
    }

    /// The number of placements.
    pub fn bound(&self) -> u64 {
        (self.first_steps.len() as u64 - 1) * u64::from(self.orders)
    }

    #[inline(always)]
    pub fn placement(&self, places: Places, blank: usize) -> u32 {
        let taken = places[..MOST_TILES].iter().fold(0, |set, &cell| set | 1 << (cell % 32));
        self.layout(taken & !(1 << NO_CELL), blank) * self.orders + self.order(places)
    }

    /// The placements after one of the tiles has slid into the blank's region.
    #[inline(always)]
    pub fn after(&self, placement: u32) -> impl Iterator<Item = u32> {
        let (layout, order) = (placement / self.orders, placement % self.orders);
        let (layout, reordered) = (layout as usize, &self.reordered[order as usize]);
        self.steps[self.first_steps[layout]..self.first_steps[layout + 1]].iter().map(|step| {
            let order = reordered[usize::from(step.from)][usize::from(step.to)];
            step.layout * self.orders + u32::from(order)
        })
    }

    #[inline(always)]
    fn layout(&self, taken: u32, blank: usize) -> u32 {
        let (low, high) = (taken as usize % (1 << HALF), taken as usize >> HALF);
        self.layouts[(self.halves[0][low] + self.halves[1][high]) as usize * self.cells + blank]
    }

    /// A tile's digit counts the earlier tiles that lie on later cells. All are counted at once, a
    /// byte each: the top bit of a byte survives a subtraction unless the earlier cell is later.
    #[inline(always)]
    fn order(&self, places: Places) -> u32 {
        const TOPS: u64 = u64::from_le_bytes([0x80; 8]);
        let cells = u64::from_le_bytes(places);
        let later = |gap: usize| (!((cells | TOPS) - (cells << (8 * gap))) & TOPS) >> 7;
        let digits = (1..MOST_TILES).map(later).sum::<u64>().to_le_bytes();
        (1..MOST_TILES).map(|tile| u32::from(digits[tile]) * self.weights[tile]).sum()
    }

    fn reorderings(&self, order: u32, tiles: usize) -> [[u16; MOST_TILES]; MOST_TILES] {
        let mut reading = Vec::new();
        for (tile, weight) in FACTORIALS[..tiles].iter().enumerate() {
            reading.insert(tile - (order / weight) as usize % (tile + 1), tile);
        }
        let mut table = [[0; MOST_TILES]; MOST_TILES];
        for (from, to) in (0..tiles * tiles).map(|pair| (pair / tiles, pair % tiles)) {
            let (mut moved, mut places) = (reading.clone(), [NO_CELL; 8]);
            moved.remove(from);
            moved.insert(to, reading[from]);
            (0..).zip(moved).for_each(|(place, tile)| places[tile] = place);
            table[from][to] = self.order(places) as u16;
        }
        table
    }
}

fn members(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let least = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(least)
    })
}

/// Every set of `size` of the first `cells` cells, in increasing order, by Gosper's method.
fn subsets(cells: usize, size: usize) -> Vec<u32> {
    let next = |&set: &u32| {
        let carried = set + (1 << set.trailing_zeros());
        Some(carried | (set ^ carried) >> (set.trailing_zeros() + 2))
    };
    std::iter::successors(Some((1 << size) - 1), next).take_while(|set| set >> cells == 0).collect()
}

/// Sets with the same high half are consecutive, and a low half has the same place in every run.
fn number_by_halves(sets: &[u32]) -> [Vec<u32>; 2] {
    let (mut lows, mut highs, mut first) = (vec![0; 1 << HALF], vec![0; 1 << HALF], 0);
    for run in sets.chunk_by(|a, b| a >> HALF == b >> HALF) {
        highs[run[0] as usize >> HALF] = first;
        (0..).zip(run).for_each(|(place, &set)| lows[set as usize % (1 << HALF)] = place);
        first += run.len() as u32;
    }
    [lows, highs]
}

/// The connected parts of a set of cells.
fn regions(mut rest: u32, neighbours: &[u32]) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let (mut region, mut rim) = (0, 1 << members(rest).next()?);
        while rim != 0 {
            (region, rest) = (region | rim, rest & !rim);
            rim = members(rim).fold(0, |beside, cell| beside | neighbours[cell]) & rest;
        }
        Some(region)
    })
}
