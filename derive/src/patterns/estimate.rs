//! Reading a state's estimate from the tables.

use std::collections::BTreeSet;
use std::sync::Arc;

use statewave::Cost;

use super::counting::Counter;
use super::{Database, Databases, Family, MOST_PATTERNS};
use crate::analysis::Analysis;
use crate::summary::{Cell, Cells};

/// An index into each table.
pub(crate) type Indices = [u32; MOST_PATTERNS];

/// Reads a cell from the words of a state. Cells with few enough facts for tables have one field.
#[derive(Clone, Copy)]
pub(crate) struct Reader {
    word: u32,
    shift: u32,
    mask: u32,
    first: u32,
}

impl Reader {
    #[inline]
    pub fn new(cell: &Cell) -> Self {
        let (field, first) = (cell.field, cell.first as u32);
        Self { word: field.word as u32, shift: field.shift, mask: field.mask() as u32, first }
    }

    #[inline(always)]
    pub fn number(self, word: impl Fn(usize) -> u64) -> usize {
        ((word(self.word as usize) >> self.shift) as u32 & self.mask) as usize
    }

    #[inline(always)]
    pub fn fact(self, word: impl Fn(usize) -> u64) -> usize {
        self.first as usize + self.number(word)
    }
}

/// Tokens that are alike.
struct Crowd {
    /// The cell and the fact of each position.
    positions: Vec<(Reader, usize)>,
    /// What a position of each token, in their order, adds to the indices.
    strides: Vec<Indices>,
}

pub(crate) struct Estimator {
    /// The cells of the tokens that are unique, and what each fact adds to the indices.
    cells: Vec<Reader>,
    weights: Vec<Indices>,
    crowds: Vec<Crowd>,
    /// How many images of a state are looked up too. The indices of each follow those of the state.
    pub images: usize,
    pub databases: Databases,
    pub counter: Option<Arc<Counter>>,
}

/// The cells that add to some index.
fn counted(cells: &Cells, weights: &[Indices]) -> Vec<Reader> {
    let counts = |cell: &&Cell| weights[cell.facts()].iter().any(|own| *own != Indices::default());
    cells.all.iter().filter(counts).map(Reader::new).collect()
}

impl Estimator {
    pub fn new(analysis: &Analysis, family: &Family, databases: Databases) -> Self {
        let (cells, mut strides) = (&analysis.cells, vec![Indices::default(); family.tokens.len()]);
        for (lane, database) in databases.all.iter().enumerate() {
            let own = database.pattern.tokens.iter().zip(&database.pattern.strides);
            own.for_each(|(&token, &stride)| strides[token][lane] = stride);
        }
        let (mut weights, mut crowds) = (vec![Indices::default(); cells.facts()], Vec::new());
        let mut strides = &strides[..];
        for alike in family.tokens.chunk_by(|a, b| a == b) {
            let (own, facts) = (&strides[..alike.len()], &family.kinds[alike[0]].facts);
            strides = &strides[alike.len()..];
            if let [stride] = own {
                (0..).zip(facts).for_each(|(at, &fact)| weights[fact] = stride.map(|own| own * at));
                continue;
            }
            let positions =
                facts.iter().map(|&fact| (Reader::new(&cells[cells.owners[fact]]), fact));
            crowds.push(Crowd { positions: positions.collect(), strides: own.to_vec() });
        }
        Self {
            cells: counted(cells, &weights),
            weights,
            crowds,
            images: 0,
            databases,
            counter: None,
        }
    }

    /// Has it look up images of each state too, which are just as far from a goal, and take the
    /// greatest estimate. Each renaming gives the image of every fact.
    pub fn reflect(&mut self, analysis: &Analysis, family: &Family, renamings: &[Vec<usize>]) {
        let (tables, own) = (self.databases.all.len(), self.weights.clone());
        let facts = |image: &dyn Fn(usize) -> usize| {
            let of_table = |database: &Database| {
                let tokens = database.pattern.tokens.iter();
                BTreeSet::from_iter(
                    tokens.flat_map(|&it| &family.kind(it).facts).map(|&it| image(it)),
                )
            };
            BTreeSet::from_iter(self.databases.all.iter().map(of_table))
        };
        // One that turns each table's pieces into some table's would only repeat the estimate.
        let (plain, room) = (facts(&|fact| fact), MOST_PATTERNS / tables.max(1));
        let useful = renamings.iter().filter(|images| facts(&|fact| images[fact]) != plain);
        for (images, image) in useful.zip(1..room).filter(|_| self.crowds.is_empty()) {
            for (weight, &fact) in self.weights.iter_mut().zip(images) {
                weight[image * tables..][..tables].copy_from_slice(&own[fact][..tables]);
            }
            self.images = image;
        }
        self.cells = counted(&analysis.cells, &self.weights);
    }

    /// About the units of work in one estimate.
    pub fn effort(&self) -> u64 {
        let scanned: usize = self.crowds.iter().map(|crowd| crowd.positions.len()).sum();
        let lookups = self.databases.all.len() * (1 + self.images);
        (2 + lookups / 2 + (self.cells.len() + scanned) / 8) as u64
    }

    /// A lower bound on the cost from a lawful state to a goal or an error, if it reaches either.
    #[inline(always)]
    pub fn estimate(&self, word: impl Fn(usize) -> u64 + Copy) -> Option<Cost> {
        self.estimate_at(self.indices(word), word)
    }

    /// What the tokens that are unique add to the indices.
    #[inline(always)]
    pub fn indices(&self, word: impl Fn(usize) -> u64 + Copy) -> Indices {
        self.cells.iter().fold(Indices::default(), |indices, cell| {
            let weight = &self.weights[cell.fact(word)];
            std::array::from_fn(|lane| indices[lane] + weight[lane])
        })
    }

    /// The [indices](Self::indices) after a move that writes some cells, given those before it.
    #[inline(always)]
    pub fn moved(
        &self,
        indices: Indices,
        written: &[Reader],
        before: impl Fn(usize) -> u64 + Copy,
        after: impl Fn(usize) -> u64 + Copy,
    ) -> Indices {
        if 2 * written.len() > self.cells.len() {
            return self.indices(after);
        }
        written.iter().fold(indices, |indices, cell| {
            let (old, new) = (&self.weights[cell.fact(before)], &self.weights[cell.fact(after)]);
            std::array::from_fn(|lane| {
                indices[lane].wrapping_sub(old[lane]).wrapping_add(new[lane])
            })
        })
    }

    /// The [estimate](Self::estimate) of a state whose [indices](Self::indices) are known.
    #[inline(always)]
    pub fn estimate_at(
        &self,
        mut indices: Indices,
        word: impl Fn(usize) -> u64 + Copy,
    ) -> Option<Cost> {
        for Crowd { positions, strides } in &self.crowds {
            let held = (0..).zip(positions).filter(|(_, (cell, fact))| cell.fact(word) == *fact);
            for ((position, _), stride) in held.zip(strides) {
                indices = std::array::from_fn(|lane| indices[lane] + position * stride[lane]);
            }
        }
        let mut estimate = self.databases.estimate(indices)?;
        for image in 1..=self.images {
            let own = indices[image * self.databases.all.len()..].iter().copied();
            estimate = estimate.max(self.databases.estimate(own)?);
        }
        self.counter.as_ref().map_or(Some(estimate), |own| Some(own.estimate(word)?.max(estimate)))
    }
}
