//! `reach`, a word of cells at a time.
//!
//! Cells are numbered row by row, so most steps in one direction change the number by the same
//! amount. All those steps together are one mask and one rotation.

use std::collections::BTreeMap;

use crate::compile::graph::Lookup;

/// The steps from some cells of one word to those of another, or of the same.
#[derive(Debug)]
struct Steps {
    from: u64,
    rotation: u32,
    word: usize,
}

impl Steps {
    #[inline(always)]
    fn taken(&self, cells: u64) -> u64 {
        (cells & self.from).rotate_left(self.rotation)
    }
}

/// For each word, the steps that stay within it and those that leave it.
#[derive(Debug)]
pub(super) struct Flood(Vec<[Vec<Steps>; 2]>);

impl Flood {
    /// From a table of four neighbours for each cell, in which a cell stands for those it lacks.
    pub fn new(neighbours: &Lookup, words: usize) -> Self {
        let mut masks = BTreeMap::<_, u64>::new();
        for entry in 0..neighbours.size() {
            let (from, to) = (entry as usize / 4, neighbours.get(entry as i64) as usize);
            if from != to {
                let rotation = (to.wrapping_sub(from) % 64) as u32;
                *masks.entry((from / 64, to / 64, rotation)).or_default() |= 1 << (from % 64);
            }
        }
        let mut steps: Vec<[Vec<_>; 2]> = (0..words).map(|_| Default::default()).collect();
        for ((own, word, rotation), from) in masks {
            steps[own][usize::from(own != word)].push(Steps { from, rotation, word });
        }
        Self(steps)
    }

    /// Removes from `open` the cells that can be reached from `start`. `frontier` is scratch space.
    #[inline]
    pub fn run(&self, start: usize, open: &mut [i64], frontier: &mut [i64]) {
        frontier.fill(0);
        let mut word = start / 64;
        let Some(first) = frontier.get_mut(word) else { return };
        *first = 1 << (start % 64);
        loop {
            let ([within, leaving], before) = (&self.0[word], open[word] as u64);
            let (mut new, mut left) = (std::mem::take(&mut frontier[word]) as u64 & before, before);
            while new != 0 {
                left ^= new;
                new = within.iter().fold(0, |next, steps| next | steps.taken(new)) & left;
            }
            open[word] = left as i64;
            // No word below `lowest` has a frontier.
            let mut lowest = word;
            for steps in leaving {
                frontier[steps.word] |= steps.taken(before ^ left) as i64 & open[steps.word];
                lowest = lowest.min(steps.word);
            }
            match frontier[lowest..].iter().position(|&cells| cells != 0) {
                Some(ahead) => word = lowest + ahead,
                None => return,
            }
        }
    }
}
