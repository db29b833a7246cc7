//! Rows that follow from the others, and tell a search more.

use fixedbitset::FixedBitSet;
use statewave_task::{Bounds, sort_by_key};

use super::bag::{Bag, Row};
use crate::work::{Derived, Work};

/// The most rows that are made of conflicts.
const MOST_CLIQUES: usize = 400;

impl Bag {
    /// Where a row cannot be met without one of some rivals, says so: n queens need one in each rank.
    pub fn add_needed_choices(&mut self, work: &mut Work<'_>) -> Derived<()> {
        for at in 0..self.rows.len() {
            let Row { terms, bounds, modulus } = &self.rows[at];
            let is_fit = terms.iter().all(|&(at, factor)| factor > 0 && self.most[at] <= 1);
            if modulus.is_some() || !is_fit || bounds.least < 2 {
                continue;
            }
            let cliques = self.cliques(terms.iter().map(|term| term.0));
            work.spend(terms.len() * (cliques.len() + self.most.len() / 64))?;
            let factor = |&operator: &usize| self.rows[at].factor(operator);
            let best = |clique: &Vec<usize>| clique.iter().map(factor).max().unwrap_or(0);
            let spare = cliques.iter().map(best).sum::<i64>() - bounds.least;
            let needed = cliques.iter().filter(|clique| best(clique) > spare);
            let needed: Vec<_> =
                needed.map(|clique| Row::counting(clique.clone(), Bounds::of(1))).collect();
            self.rows.extend(needed);
        }
        Ok(())
    }

    /// Rows for the conflicts, which a linear programme cannot see otherwise.
    pub fn conflict_rows(&self, work: &mut Work<'_>) -> Derived<Vec<Row>> {
        let mut once = FixedBitSet::with_capacity(self.most.len());
        once.extend((0..self.most.len()).filter(|&at| self.most[at] == 1));
        let mut uncovered: Vec<_> = self.conflicts.iter().map(|rivals| rivals & &once).collect();
        let mut rows = Vec::new();
        // Each round gives every operator one more clique, so that the limit falls evenly.
        loop {
            let (before, mut waiting) = (rows.len(), once.clone());
            for first in once.ones() {
                if rows.len() == MOST_CLIQUES
                    || !waiting.contains(first)
                    || uncovered[first].is_clear()
                {
                    continue;
                }
                let (mut clique, mut rivals) = (vec![first], &self.conflicts[first] & &once);
                while let Some(next) =
                    rivals.intersection(&uncovered[first]).next().or(rivals.minimum())
                {
                    clique.push(next);
                    rivals.intersect_with(&self.conflicts[next]);
                }
                work.spend(clique.len() * (clique.len() + self.most.len() / 16))?;
                clique.sort_unstable();
                for &member in &clique {
                    waiting.remove(member);
                    clique.iter().for_each(|&other| uncovered[member].remove(other));
                }
                rows.push(Row::counting(clique, Bounds::at_most(1)));
            }
            if rows.len() == before {
                return Ok(rows);
            }
        }
    }

    /// Gauss and Jordan's elimination among the rows of each modulus, by the factors that have an
    /// inverse. Each row then has an operator of its own, which the others decide.
    pub fn eliminate(&mut self, work: &mut Work<'_>) -> Derived<()> {
        let mut turning: Vec<_> = self.rows.extract_if(.., |row| row.modulus.is_some()).collect();
        sort_by_key(&mut turning, |row| row.modulus);
        for rows in turning.chunk_by(|a, b| a.modulus == b.modulus) {
            let (modulus, count) = (rows[0].modulus.unwrap_or(1), self.most.len());
            work.spend(rows.len() * count)?;
            let dense = |row: &Row| {
                let mut dense = vec![0; count + 1];
                row.terms.iter().for_each(|&(at, factor)| dense[at] = factor);
                dense[count] = row.bounds.least;
                dense
            };
            let mut matrix: Vec<_> = rows.iter().map(dense).collect();
            for at in 0..matrix.len() {
                let inverse =
                    |factor: i64| (1..modulus).find(|other| other * factor % modulus == 1);
                let pivot = (0..count).rev().find_map(|it| Some((it, inverse(matrix[at][it])?)));
                let Some((column, inverse)) = pivot else { continue };
                let own = std::mem::take(&mut matrix[at]);
                for other in matrix.iter_mut().filter(|it| it.get(column) > Some(&0)) {
                    work.spend(count)?;
                    let times = modulus - other[column] * inverse % modulus;
                    other
                        .iter_mut()
                        .zip(&own)
                        .for_each(|(it, own)| *it = (*it + times * own) % modulus);
                }
                matrix[at] = own;
            }
            self.rows.extend(matrix.into_iter().map(|dense| Row {
                terms: dense[..count].iter().copied().enumerate().filter(|it| it.1 != 0).collect(),
                bounds: Bounds::of(dense[count]),
                modulus: Some(modulus),
            }));
        }
        Ok(())
    }
}
