//! The solutions of a [`Survey`] that repeat no state, cheapest first.
//!
//! This is Lawler's partition, as in Yen's algorithm. The solutions not yet given fall into
//! branches: all those that begin with a certain path. Giving the best of a branch splits the rest
//! of it into one branch for each move by which they could leave that best. A branch waits under a
//! lower bound, and is searched only when that is the least.
//!
//! Of equal bounds the newest goes first, so that listing the optimal solutions is a depth-first
//! walk in little memory. A cycle of free moves costs at most one failed search for each branch.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::survey::{Hop, Length, Survey, cost_of};
use crate::limits::{Budget, Instant};
use crate::store::Id;
use crate::{Error, closures};

/// States that a search for a completion expands between two looks at the limits.
const PACE: u32 = 1024;

/// The solutions that take the first `shared` links of `earlier`, and then the link `turn`.
#[derive(Debug)]
struct Branch {
    /// No solution in it costs less.
    bound: u128,
    number: u64,
    earlier: Arc<[usize]>,
    shared: usize,
    turn: usize,
}

#[derive(Debug)]
pub(crate) struct Ranking {
    pub survey: Survey,
    branches: BinaryHeap<Branch>,
    made: u64,
    /// For each node, the last round in which it lay on the path.
    marks: Vec<u64>,
    round: u64,
}

impl Ranking {
    pub fn new(survey: Survey) -> Self {
        let marks = vec![0; survey.nodes()];
        let mut ranking = Self { survey, branches: BinaryHeap::new(), made: 0, marks, round: 1 };
        ranking.branch_off(Survey::ROOT, 0, &Arc::default(), 0);
        ranking
    }

    /// The cost and the links of the next solution below the survey's horizon.
    pub fn next(&mut self, budget: &Budget) -> Result<Option<(u128, Vec<Hop>)>, Error> {
        while let Some(branch) = self.branches.pop() {
            budget.check(Instant::now())?;
            let mut path = [&branch.earlier[..branch.shared], &[branch.turn]].concat();
            if !self.complete(&mut path, budget)? {
                continue;
            }
            let links = Vec::from_iter(path.iter().map(|&at| self.survey.links[at]));
            let cost = links.iter().map(|link| u128::from(link.cost)).sum();
            if cost > branch.bound {
                self.push(Branch { bound: cost, ..branch });
                continue;
            }
            if self.branches.len() + 4 * path.len() > self.branches.capacity() {
                let bytes = (self.branches.len() * size_of::<Branch>()) as u64;
                if bytes >= 1 << 20 {
                    budget.afford(bytes)?;
                }
            }
            let (path, mut so_far) = (Arc::from(path), 0);
            for (link, taken) in links.iter().zip(1..) {
                so_far += u128::from(link.cost);
                self.marks[link.to as usize] = self.round;
                if taken > branch.shared {
                    self.branch_off(link.to, so_far, &path, taken);
                }
            }
            return Ok(Some((cost, links)));
        }
        Ok(None)
    }

    /// Extends a path to a goal as cheaply as can be done without meeting the path again, and
    /// returns whether it can be done. It marks the nodes that the path had.
    fn complete(&mut self, path: &mut Vec<usize>, budget: &Budget) -> Result<bool, Error> {
        let (survey, mut end) = (&self.survey, Survey::ROOT);
        self.round += 1;
        for &at in &*path {
            end = survey.links[at].to;
            self.marks[end as usize] = self.round;
        }
        let successors = |&node: &Id| {
            let links = survey.onward(node).rev().map(|(_, link)| (link.to, link.length()));
            links.filter(|&(to, _)| self.marks[to as usize] != self.round)
        };
        let (mut expanded, mut limits) = (0u32, Ok(()));
        let is_over = |&node: &Id| {
            expanded += 1;
            if expanded.is_multiple_of(PACE) {
                limits = budget.check(Instant::now());
            }
            survey.rest(node) == 0 || limits.is_err()
        };
        let found: Option<(_, Length)> =
            closures::astar(&end, successors, |&node| survey.rest(node), is_over);
        limits?;
        let Some((nodes, _)) = found else { return Ok(false) };
        path.extend(nodes.windows(2).filter_map(|pair| {
            let parallel = survey.onward(pair[0]).filter(|(_, link)| link.to == pair[1]);
            Some(parallel.min_by_key(|(_, link)| link.cost)?.0)
        }));
        Ok(true)
    }

    /// Makes a branch for each other move from `node`, to which the first `shared` links of a
    /// solution lead at a cost of `so_far`.
    fn branch_off(&mut self, node: Id, so_far: u128, earlier: &Arc<[usize]>, shared: usize) {
        let Self { survey, branches, made, marks, round } = self;
        for (turn, link) in survey.onward(node).rev() {
            let bound = so_far + u128::from(link.cost) + cost_of(survey.rest(link.to));
            let is_other = earlier.get(shared) != Some(&turn) && marks[link.to as usize] != *round;
            if is_other && survey.is_within_horizon(bound) {
                *made += 1;
                let earlier = Arc::clone(earlier);
                branches.push(Branch { bound, number: *made, earlier, shared, turn });
            }
        }
    }

    fn push(&mut self, branch: Branch) {
        if self.survey.is_within_horizon(branch.bound) {
            self.branches.push(branch);
        }
    }
}

impl Ord for Branch {
    fn cmp(&self, other: &Self) -> Ordering {
        (Reverse(self.bound), self.number).cmp(&(Reverse(other.bound), other.number))
    }
}

impl PartialOrd for Branch {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Branch {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Branch {}
