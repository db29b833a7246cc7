//! A map as blocks of 8×8 cells, a word each, and a breadth-first search's front over them.
//!
//! A front crosses a square block with several cells at once in whichever direction it runs, where
//! a word of one row would have a single cell of a slanting front.

use super::plan::{Plan, SIDE};
use crate::limits::Memory;
use crate::store::{Id, Zeroed, sift};
use crate::{Lattice, Limit};

/// What is known of a block. Each is read from the map only when the front comes near.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Status {
    Unread,
    Read,
    HasGoal,
    /// Its neighbours have been read, and it has no goal: the front passes without a stop.
    Plain,
}

/// Some cells of the block with this number.
pub(super) type Patch = (u32, u64);

type Word = [u8; 8];

fn pairs(bytes: &mut [u8]) -> &mut [[Word; 2]] {
    bytes.as_chunks_mut().0.as_chunks_mut().0
}

/// What the depth after one is written as.
#[inline(always)]
fn following(written: u64) -> u64 {
    if written == 3 { 1 } else { written + 1 }
}

/// Sets bits of the depths in a block, if they are kept.
#[inline(always)]
fn write(depths: &mut [[Word; 2]], block: usize, bits: [u64; 2]) {
    if let Some(words) = depths.get_mut(block) {
        *words = [0, 1].map(|at| (u64::from_le_bytes(words[at]) | bits[at]).to_le_bytes());
    }
}

/// The cells of its own block that some lead to.
#[inline(always)]
fn within(plan: &impl Plan, cells: u64) -> u64 {
    let mut inside = 0;
    plan.spread(
        cells,
        #[inline(always)]
        |distance, landed| inside |= if distance == 0 { landed } else { 0 },
    );
    inside
}

/// A ring of empty blocks surrounds the map, so that no step leaves the blocks.
pub(super) struct Blocks<'a> {
    lattice: &'a dyn Lattice,
    rows: usize,
    columns: usize,
    /// The blocks in a row.
    pub across: usize,
    /// From the rank of a block's corner to that of each cell.
    offsets: [Id; SIDE * SIDE],
    /// For each, the open cells that are not yet reached, and those that the next layer has.
    cells: Zeroed,
    status: Zeroed,
    /// If paths are wanted, the two bits of 1 + each cell's depth modulo 3.
    depths: Zeroed,
    /// The latest layer, which is the first `width` of these.
    layer: Vec<Patch>,
    width: usize,
    pub layers: u64,
    /// The blocks that the next layer has, which are the first `touches` of these.
    touched: Vec<u32>,
    touches: usize,
    /// The cells of all layers, and of the latest.
    pub reached: u64,
    pub latest: u64,
}

impl<'a> Blocks<'a> {
    pub fn new(lattice: &'a dyn Lattice, has_paths: bool, memory: &Memory) -> Result<Self, Limit> {
        let (rows, columns) = lattice.size();
        let across = columns.div_ceil(SIDE) + 2;
        let count = (rows.div_ceil(SIDE) + 2) * across;
        let (layer, width, layers, touched, touches, reached, latest) = Default::default();
        Ok(Self {
            lattice,
            rows,
            columns,
            across,
            offsets: std::array::from_fn(|bit| (bit / SIDE * columns + bit % SIDE) as Id),
            cells: Zeroed::new(count * 16, memory)?,
            status: Zeroed::new(count, memory)?,
            depths: Zeroed::new(if has_paths { count * 16 } else { 0 }, memory)?,
            layer,
            width,
            layers,
            touched,
            touches,
            reached,
            latest,
        })
    }

    /// Replaces `stops` with the patches of the latest layer whose blocks are not plain.
    pub fn list_stops(&self, stops: &mut Vec<Patch>) {
        stops.clear();
        let (layer, status) = (&self.layer[..self.width], &*self.status);
        sift(
            layer,
            |_, patch| status[patch.0 as usize] != Status::Plain as u8,
            |at| stops.push(layer[at]),
        );
    }

    pub fn is(&self, block: u32, status: Status) -> bool {
        self.status[block as usize] == status as u8
    }

    pub fn mark(&mut self, block: u32, status: Status) {
        self.status[block as usize] = status as u8;
    }

    /// The block of a cell, and its bit there.
    #[inline(always)]
    fn locate(&self, (row, column): (usize, usize)) -> (usize, usize) {
        let block = (row / SIDE + 1) * self.across + column / SIDE + 1;
        (block, row % SIDE * SIDE + column % SIDE)
    }

    /// The first cell of a block of the map.
    pub fn corner(&self, block: u32) -> (usize, usize) {
        let (down, right) = (block / self.across as u32, block % self.across as u32);
        ((down as usize - 1) * SIDE, (right as usize - 1) * SIDE)
    }

    /// Replaces `ranks` with those of some cells.
    pub fn list(&self, (block, mut cells): Patch, ranks: &mut Vec<Id>) {
        let (top, left) = self.corner(block);
        let corner = (top * self.columns + left) as Id;
        ranks.clear();
        if cells == u64::MAX {
            return ranks.extend(self.offsets.iter().map(|offset| corner + offset));
        }
        ranks.extend((0..cells.count_ones()).map(|_| {
            let bit = cells.trailing_zeros();
            cells &= cells - 1;
            corner + self.offsets[bit as usize % 64]
        }));
    }

    /// Reads a block from the map, unless it has been read.
    #[inline]
    fn read(&mut self, block: usize, (down, right): (usize, usize)) {
        if self.status[block] != Status::Unread as u8 {
            return;
        }
        self.status[block] = Status::Read as u8;
        let (top, left) = ((down * SIDE).wrapping_sub(SIDE), (right * SIDE).wrapping_sub(SIDE));
        if top < self.rows && left < self.columns {
            let in_row = u8::MAX >> (SIDE - (self.columns - left).min(SIDE));
            let in_rows = u64::MAX >> (SIDE * (SIDE - (self.rows - top).min(SIDE)));
            let open = u64::from_le_bytes(self.lattice.block((top, left)));
            let open = open & u64::from_le_bytes([in_row; SIDE]) & in_rows;
            pairs(&mut self.cells)[block][0] = open.to_le_bytes();
        }
    }

    /// Prepares for steps from a block of the map. Returns its cells that are open and not yet reached.
    pub fn enter(&mut self, block: u32) -> u64 {
        let (down, right) = (block / self.across as u32, block % self.across as u32);
        for down in down as usize - 1..down as usize + 2 {
            for right in right as usize - 1..right as usize + 2 {
                self.read(down * self.across + right, (down, right));
            }
        }
        u64::from_le_bytes(pairs(&mut self.cells)[block as usize][0])
    }

    /// Adds a cell to the next layer, unless it is open and has been reached.
    pub fn add(&mut self, cell: (usize, usize), memory: &Memory) -> Result<(), Limit> {
        let (block, bit) = self.locate(cell);
        self.read(block, (cell.0 / SIDE + 1, cell.1 / SIDE + 1));
        let words = &mut pairs(&mut self.cells)[block];
        let [unseen, next] = words.map(u64::from_le_bytes);
        if unseen >> bit & 1 == 0 && self.lattice.is_open(cell) {
            return Ok(());
        }
        *words = [unseen & !(1 << bit), next | 1 << bit].map(u64::to_le_bytes);
        if next == 0 {
            memory.cover(&mut self.touched, self.touches + 1, 0)?;
            self.touched[self.touches] = block as u32;
            self.touches += 1;
        }
        Ok(())
    }

    /// Goes on by one layer, and then by more until it has reached so many cells, or a layer has a
    /// block that is not [plain](Status::Plain) or is empty.
    #[inline(never)]
    pub fn advance(&mut self, plan: &impl Plan, most: u64, memory: &Memory) -> Result<(), Limit> {
        // A block touches at most nine, and a number is written before it is known to be new.
        memory.cover(&mut self.touched, self.touches + 9 * self.width + 64, 0)?;
        memory.cover(&mut self.layer, self.touched.len(), (0, 0))?;
        let (cells, depths) = (pairs(&mut self.cells), pairs(&mut self.depths));
        let (status, touched) = (&self.status[..cells.len()], &mut self.touched[..]);
        let (layer, mut touches) = (&mut self.layer[..], std::mem::take(&mut self.touches));
        let (mut width, mut layers, mut reached) = (self.width, self.layers, self.reached);
        let mut written = 1 + layers % 3;
        loop {
            // While the whole front stays within one block, it goes from layer to layer in registers.
            if let [(block, front)] = &mut layer[..width]
                && let block = *block as usize
                && status[block] == Status::Plain as u8
                && touches == 0
            {
                let (before, mut bits) = (u64::from_le_bytes(cells[block][0]), [0; 2]);
                let mut unseen = before;
                let exits =
                    plan.exits(|by| u64::from_le_bytes(cells[block.wrapping_add_signed(by)][0]));
                while *front & exits == 0
                    && let new @ 1.. = within(plan, *front) & unseen
                {
                    (*front, unseen) = (new, unseen ^ new);
                    if !depths.is_empty() {
                        bits = [bits[0] | (new * (written & 1)), bits[1] | (new * (written >> 1))];
                    }
                    (layers, written) = (layers + 1, following(written));
                }
                cells[block][0] = unseen.to_le_bytes();
                reached += u64::from((before ^ unseen).count_ones());
                write(depths, block, bits);
            }
            for &(block, from) in &layer[..width] {
                plan.spread(
                    from,
                    #[inline(always)]
                    |distance, landed| {
                        let block = (block as usize).wrapping_add_signed(distance);
                        let [unseen, next] = &mut cells[block];
                        let new = landed & u64::from_le_bytes(*unseen);
                        if new != 0 {
                            *unseen = (u64::from_le_bytes(*unseen) ^ new).to_le_bytes();
                            touched[touches] = block as u32;
                            touches += usize::from(*next == [0; 8]);
                            *next = (u64::from_le_bytes(*next) | new).to_le_bytes();
                        }
                    },
                );
            }

            let (before, mut is_plain) = (reached, true);
            width = std::mem::take(&mut touches);
            for (patch, &block) in layer.iter_mut().zip(&touched[..width]) {
                let new = u64::from_le_bytes(std::mem::take(&mut cells[block as usize][1]));
                (*patch, reached) = ((block, new), reached + u64::from(new.count_ones()));
                is_plain &= status[block as usize] == Status::Plain as u8;
                write(depths, block as usize, [new * (written & 1), new * (written >> 1)]);
            }
            (layers, written) = (layers + 1, following(written));
            if !is_plain || width == 0 || reached >= most || 9 * width >= touched.len() {
                (self.width, self.layers) = (width, layers);
                (self.reached, self.latest) = (reached, reached - before);
                return Ok(());
            }
        }
    }

    /// A cell one step from this one whose depth, modulo 3, is that given. `hint` is the place of the
    /// step to try first, and becomes that of the step taken.
    #[inline(always)]
    pub fn step_back(
        &self,
        from: (usize, usize),
        depth: u64,
        steps: &[(i32, i32)],
        hint: &mut usize,
    ) -> Option<(usize, usize)> {
        let depths: &[[Word; 2]] = self.depths.as_chunks().0.as_chunks().0;
        for _ in steps {
            let (down, right) = steps[*hint];
            let row = from.0.wrapping_add_signed(down as isize);
            let column = from.1.wrapping_add_signed(right as isize);
            if row < self.rows && column < self.columns {
                let (block, bit) = self.locate((row, column));
                let [low, high] = depths[block].map(|word| u64::from_le_bytes(word) >> bit & 1);
                if 2 * high + low == 1 + depth % 3 {
                    return Some((row, column));
                }
            }
            *hint = if *hint + 1 == steps.len() { 0 } else { *hint + 1 };
        }
        None
    }
}
