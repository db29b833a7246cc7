//! The ways for a few tiles to lie in a frame, numbered without gaps, and the moves between them.
//!
//! A placement is a *layout* (which cells are taken, and which region of the others holds the blank)
//! and an *order* (which tile is on which of those cells). The two change almost independently, so
//! two small tables give every move.

use super::board::{Frame, MOST_CELLS};
use crate::benchmarks::direction::Direction;

const MOST_TILES: usize = 6;
const FACTORIALS: [u32; MOST_TILES + 1] = [1, 1, 2, 6, 24, 120, 720];
/// A set of cells is numbered by its two halves, which meet at this bit.
const HALF: usize = 13;

/// The bits of one tile in [`Places`]: its cell, and a spare one on top.
const FIELD: usize = 6;

/// Where the tiles are: a field for each, and above those a bit for each cell that they take.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Places(u64);

impl Places {
    /// Those of one tile alone.
    pub fn of(tile: usize, cell: usize) -> Self {
        Self((cell as u64) << (FIELD * tile) | 1 << (FIELD * MOST_TILES + cell))
    }

    /// Those of the first tiles, from the cell of each.
    pub fn all(cells: &[usize]) -> Self {
        (0..cells.len()).map(|tile| Self::of(tile, cells[tile])).fold(Self(0), Self::and)
    }

    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The layouts that take one set of cells: the first, and by the blank's cell how many further.
#[derive(Clone, Copy, Debug)]
struct Regions {
    first: u32,
    further: [u8; MOST_CELLS],
}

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
    /// There are at most 53,130 sets: five cells of 25.
    halves: Box<[[u16; 1 << HALF]; 2]>,
    regions: Vec<Regions>,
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
            regions: Vec::new(),
            steps: Vec::new(),
            first_steps: vec![0],
            reordered: Vec::new(),
        };
        let neighbours = Vec::from_iter((0..cells).map(|cell| {
            let beside = Direction::ALL.into_iter().filter_map(|way| frame.neighbour(cell, way));
            beside.map(|cell| 1 << cell).sum::<u32>()
        }));
        let mut found = Vec::new();
        for taken in sets {
            let (first, mut further) = (found.len() as u32, [0; MOST_CELLS]);
            for (index, region) in (0..).zip(regions(!taken & ((1 << cells) - 1), &neighbours)) {
                members(region).for_each(|blank| further[blank] = index);
                found.push((taken, region));
            }
            all.regions.push(Regions { first, further });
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
        let taken = (places.0 >> (FIELD * MOST_TILES)) as u32;
        self.layout(taken, blank) * self.orders + self.order(places)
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
        let half = |half: usize| self.halves[half][(taken as usize >> (half * HALF)) % (1 << HALF)];
        let regions = &self.regions[usize::from(half(0) + half(1))];
        regions.first + u32::from(regions.further[blank])
    }

    /// A tile's digit counts the earlier tiles that lie on later cells. All are counted at once: the
    /// spare bit of a field survives a subtraction unless the earlier tile's cell is the later.
    #[inline(always)]
    fn order(&self, Places(cells): Places) -> u32 {
        const SPARES: u64 = (((1 << (FIELD * MOST_TILES)) - 1) / ((1 << FIELD) - 1)) << (FIELD - 1);
        let later = |gap: usize| !(cells | SPARES).wrapping_sub(cells << (FIELD * gap)) & SPARES;
        let digits = (1..MOST_TILES).map(later).sum::<u64>() >> (FIELD - 1);
        let digit = |tile: usize| (digits >> (FIELD * tile)) as u32 % (1 << FIELD);
        (1..MOST_TILES).map(|tile| digit(tile) * self.weights[tile]).sum()
    }

    fn reorderings(&self, order: u32, tiles: usize) -> [[u16; MOST_TILES]; MOST_TILES] {
        let mut reading = Vec::new();
        for (tile, weight) in FACTORIALS[..tiles].iter().enumerate() {
            reading.insert(tile - (order / weight) as usize % (tile + 1), tile);
        }
        let mut table = [[0; MOST_TILES]; MOST_TILES];
        for (from, to) in (0..tiles * tiles).map(|pair| (pair / tiles, pair % tiles)) {
            let (mut moved, mut places) = (reading.clone(), [0; MOST_TILES]);
            moved.remove(from);
            moved.insert(to, reading[from]);
            (0..).zip(moved).for_each(|(place, tile)| places[tile] = place);
            table[from][to] = self.order(Places::all(&places)) as u16;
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
fn number_by_halves(sets: &[u32]) -> Box<[[u16; 1 << HALF]; 2]> {
    let (mut lows, mut highs, mut first) = ([0; 1 << HALF], [0; 1 << HALF], 0);
    for run in sets.chunk_by(|a, b| a >> HALF == b >> HALF) {
        highs[run[0] as usize >> HALF] = first;
        (0..).zip(run).for_each(|(place, &set)| lows[set as usize % (1 << HALF)] = place);
        first += run.len() as u16;
    }
    Box::new([lows, highs])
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
