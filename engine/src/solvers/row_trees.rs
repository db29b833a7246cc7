//! Rows of numbers, indexed to answer one question: is any of them nowhere greater than this one?
//!
//! They lie in k-d trees that never change, each at least twice the size of the next, and merged
//! as that requires (Bentley and Saxe, 1980). A tree is a list with its root in the middle.

use crate::Limit;
use crate::limits::Memory;

/// The last word of each row is not compared.
#[derive(Debug, Default)]
pub(super) struct RowTrees(Vec<RowTree>);

#[derive(Debug)]
struct RowTree {
    rows: Vec<u64>,
    /// Beside each row, the least of each word in its subtree.
    floors: Vec<u64>,
}

#[inline]
pub(super) fn covers(row: &[u64], other: &[u64], width: usize) -> bool {
    row[..width - 1].iter().zip(other).all(|(own, other)| own <= other)
}

impl RowTrees {
    /// Adds some rows, given end to end.
    pub fn add(&mut self, mut rows: Vec<u64>, width: usize, memory: &Memory) -> Result<(), Limit> {
        while let Some(tree) = self.0.pop_if(|tree| tree.rows.len() < 2 * rows.len()) {
            memory.reserve(&mut rows, tree.rows.len())?;
            rows.extend(&tree.rows);
            tree.free(memory);
        }
        let mut tree = RowTree { rows: Vec::new(), floors: Vec::new() };
        memory.cover(&mut tree.rows, rows.len(), 0)?;
        memory.cover(&mut tree.floors, rows.len(), 0)?;
        arrange(&mut Vec::from_iter(rows.chunks(width)), 0, &mut tree.rows, &mut tree.floors);
        memory.free(rows);
        self.0.push(tree);
        Ok(())
    }

    /// A row that covers this one.
    pub fn cover(&self, row: &[u64]) -> Option<&[u64]> {
        self.0.iter().rev().find_map(|tree| find(&tree.rows, &tree.floors, row))
    }

    pub fn free(self, memory: &Memory) {
        self.0.into_iter().for_each(|tree| tree.free(memory));
    }
}

impl RowTree {
    fn free(self, memory: &Memory) {
        memory.free(self.rows);
        memory.free(self.floors);
    }
}

/// Writes the tree of `items`, split first by the word `axis`.
fn arrange(items: &mut [&[u64]], axis: usize, rows: &mut [u64], floors: &mut [u64]) {
    let (Some(width), middle) = (items.first().map(|row| row.len()), items.len() / 2) else {
        return;
    };
    let (root, after) = (middle * width, (middle + 1) * width);
    for (word, floor) in floors[root..after].iter_mut().enumerate() {
        *floor = items.iter().map(|row| row[word]).fold(u64::MAX, u64::min);
    }
    let (less, median, more) = items.select_nth_unstable_by_key(middle, |row| row[axis]);
    rows[root..after].copy_from_slice(median);
    let axis = (axis + 1) % (width - 1);
    arrange(less, axis, &mut rows[..root], &mut floors[..root]);
    arrange(more, axis, &mut rows[after..], &mut floors[after..]);
}

fn find<'a>(rows: &'a [u64], floors: &[u64], row: &[u64]) -> Option<&'a [u64]> {
    let width = row.len();
    let root = rows.len() / width / 2 * width;
    if rows.is_empty() || !covers(&floors[root..], row, width) {
        return None;
    }
    let after = root + width;
    Some(&rows[root..after])
        .filter(|own| covers(own, row, width))
        .or_else(|| find(&rows[..root], &floors[..root], row))
        .or_else(|| find(&rows[after..], &floors[after..], row))
}

#[test]
fn the_trees_answer_as_a_scan_does() {
    let (memory, mut rng) = (Memory::unlimited(), fastrand::Rng::with_seed(1));
    let mut row = || {
        let (a, b) = (rng.u64(..300), rng.u64(..300));
        [a, b, 600 - a - b + rng.u64(..30), 0]
    };
    let (mut trees, mut all, mut covered) = (RowTrees::default(), Vec::new(), 0);
    for count in 1..40 {
        let rows = Vec::from_iter((0..count).map(|_| row()));
        trees.add(rows.concat(), 4, &memory).unwrap();
        all.extend(rows);
        for asked in (0..50).map(|_| row()) {
            let found = trees.cover(&asked);
            assert_eq!(found.is_some(), all.iter().any(|own| covers(own, &asked, 4)));
            assert!(found.is_none_or(|own| covers(own, &asked, 4)));
            covered += usize::from(found.is_some());
        }
    }
    assert!((100..1800).contains(&covered), "{covered}");
}
