//! What stays true in every state that the starts can reach.
//!
//! Rules say less than their author knows: that the square named by `blank` is empty, or that no
//! two blocks stand on one. These invariants put that knowledge into the guards. The states that
//! keep them are *lawful*: every start is, and so is every successor of a lawful state.

use fixedbitset::FixedBitSet;

use super::pieces::Conserved;
use crate::summary::{Cells, Effect, Mask, Region, Rule, complement, mask};
use crate::work::{Derived, Work};

/// The most facts whose pairs are followed, and the most work for that.
const MOST_FACTS: usize = 1 << 12;
const MOST_WORK: u64 = 1 << 26;
/// The most nested splits in showing that some regions cover another.
const DEEPEST_COVER: usize = 256;

#[derive(Default)]
pub(crate) struct Invariants {
    /// For each fact, those that may hold together with it. There are none if facts are too many.
    pairs: Vec<FixedBitSet>,
    /// The facts that may hold at all.
    possible: FixedBitSet,
    pub conserved: Vec<Conserved>,
}

impl Invariants {
    /// Finds the pairs of facts that may hold together, as the h² analysis of planners does.
    pub fn new(
        cells: &Cells,
        starts: &[Vec<usize>],
        rules: &[&Rule],
        work: &mut Work<'_>,
    ) -> Derived<Self> {
        if cells.facts() > MOST_FACTS {
            return Ok(Self::default());
        }
        let none = FixedBitSet::with_capacity(cells.facts());
        let found = work.optional(MOST_WORK, |work| {
            let pairs = vec![none.clone(); cells.facts()];
            let mut this = Self { pairs, possible: none, conserved: Vec::new() };
            for start in starts {
                work.spend(cells.len() * this.row_work())?;
                let facts = facts_of(cells, start);
                facts.ones().for_each(|fact| _ = this.pair(fact, &facts));
            }
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                for rule in rules {
                    has_grown |= this.follow(cells, rule, work)?;
                }
            }
            Ok(this)
        });
        found.map(Option::unwrap_or_default)
    }

    pub fn are_known(&self) -> bool {
        !self.pairs.is_empty()
    }

    pub fn may_pair(&self, a: usize, b: usize) -> bool {
        self.pairs[a].contains(b)
    }

    /// The work of one pass over a set of facts.
    fn row_work(&self) -> usize {
        1 + self.pairs.len() / 1024
    }

    /// Notes that a fact may hold with each of some others, and returns whether that is news.
    fn pair(&mut self, fact: usize, others: &FixedBitSet) -> bool {
        if others.is_subset(&self.pairs[fact]) {
            return false;
        }
        let new: Vec<_> = others.difference(&self.pairs[fact]).collect();
        new.into_iter().for_each(|other| self.pairs[other].insert(fact));
        self.pairs[fact].union_with(others);
        self.possible.insert(fact);
        true
    }

    /// Adds the pairs that a rule can make.
    fn follow(&mut self, cells: &Cells, rule: &Rule, work: &mut Work<'_>) -> Derived<bool> {
        let Some(before) = self.allowed(cells, &rule.guard, work)? else { return Ok(false) };
        // Each fact that the rule can make, after the one that it is made from, if any.
        let made = rule.writes.iter().map(|(cell, effect)| {
            let first = cells[*cell].first;
            match effect {
                Effect::Set(number) => vec![(None, first + number)],
                Effect::Any(mask) => mask.ones().map(|number| (None, first + number)).collect(),
                Effect::Copy(source, table) => (cells[*source].facts().zip(&**table))
                    .filter(|(fact, _)| before.contains(*fact))
                    .map(|(fact, number)| (Some(fact), first + number))
                    .collect(),
            }
        });
        let made: Vec<Vec<_>> = made.collect();
        let (mut kept, mut after, mut has_grown) = (before.clone(), before.clone(), false);
        rule.writes.iter().for_each(|&(cell, _)| kept.remove_range(cells[cell].facts()));
        let count: usize = made.iter().map(Vec::len).sum();
        for (write, own) in made.iter().enumerate() {
            work.spend(own.len() * (3 * self.row_work() + (count - own.len()) / 4))?;
            for &(cause, fact) in own {
                let beside = cause.map_or(&before, |cause| &self.pairs[cause]);
                after.clone_from(&kept);
                after.intersect_with(beside);
                after.insert(fact);
                let others = made[..write].iter().chain(&made[write + 1..]).flatten();
                for &(_, other) in others.filter(|(own, _)| own.is_none_or(|own| beside[own])) {
                    after.insert(other);
                }
                has_grown |= self.pair(fact, &after);
            }
        }
        Ok(has_grown)
    }

    /// The facts that may hold in the lawful states of a region, unless there are surely none.
    fn allowed(
        &self,
        cells: &Cells,
        region: &Region,
        work: &mut Work<'_>,
    ) -> Derived<Option<FixedBitSet>> {
        let (mut allowed, mut beside) = (self.possible.clone(), self.possible.clone());
        work.spend(8)?;
        for (cell, mask) in region.masks() {
            let (first, mut count) = (cells[*cell].first, 1);
            beside.clear();
            for fact in mask.ones().map(|number| first + number).filter(|&fact| allowed[fact]) {
                beside.union_with(&self.pairs[fact]);
                count += 1;
            }
            work.spend(count * self.row_work())?;
            if count == 1 {
                return Ok(None);
            }
            allowed.intersect_with(&beside);
        }
        work.spend(cells.len() / 4)?;
        for group in &self.conserved {
            work.spend(group.facts.len())?;
            if !group.restrict(cells, &mut allowed) {
                return Ok(None);
            }
        }
        let is_possible = cells.all.iter().all(|cell| allowed.contains_any_in_range(cell.facts()));
        Ok(is_possible.then_some(allowed))
    }

    /// A narrower region with the same lawful states, or `None` if it surely has none.
    pub fn tighten(
        &self,
        cells: &Cells,
        region: &Region,
        work: &mut Work<'_>,
    ) -> Derived<Option<Region>> {
        if !self.are_known() {
            return Ok(Some(region.clone()));
        }
        let Some(allowed) = self.allowed(cells, region, work)? else { return Ok(None) };
        let mut region = region.clone();
        work.spend(cells.facts() / 2)?;
        let mut keep =
            |cell| region.keep(cells, cell, |number| allowed[cells[cell].first + number]);
        Ok((0..cells.len()).all(&mut keep).then_some(region))
    }

    /// Whether a row of numbers is a lawful state.
    pub fn admit(&self, cells: &Cells, numbers: &[usize]) -> bool {
        let fits = |(flags, most): &(std::ops::Range<usize>, usize)| {
            numbers[flags.clone()].iter().sum::<usize>() <= *most
        };
        cells.limited.iter().all(fits)
            && (!self.are_known() || {
                let facts = facts_of(cells, numbers);
                facts.ones().all(|fact| facts.is_subset(&self.pairs[fact]))
                    && self.conserved.iter().all(|group| group.held(&facts) == group.count)
            })
    }

    /// Whether each lawful state of a region is known to lie in one of some others.
    pub fn cover(
        &self,
        cells: &Cells,
        region: &Region,
        others: &[&Region],
        work: &mut Work<'_>,
    ) -> Derived<bool> {
        let mut open = vec![(region.clone(), 0)];
        while let Some((region, depth)) = open.pop() {
            let is_covered = |own: &Region| others.iter().any(|other| own.lies_in(cells, other));
            work.spend(others.len() * (2 + region.masks().len() / 4))?;
            if is_covered(&region) {
                continue;
            }
            let region = self.tighten(cells, &region, work)?;
            let Some(region) = region.filter(|region| !is_covered(region)) else { continue };
            // The narrowest mask says most about the other cells.
            let other = others.iter().find(|other| region.meets(cells, other));
            let masks = other.into_iter().flat_map(|other| other.masks());
            let cuts = masks.filter(|(cell, mask)| !region.mask(cells, *cell).is_subset(mask));
            match cuts.min_by_key(|(_, mask)| mask.count_ones(..)) {
                Some((cell, mask)) if depth < DEEPEST_COVER => {
                    let parts =
                        [mask, &complement(mask)].map(|own| region.narrowed(cells, *cell, own));
                    open.extend(parts.into_iter().flatten().map(|part| (part, depth + 1)));
                }
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The numbers that a cell may hold.
    pub fn numbers(&self, cells: &Cells, cell: usize) -> Mask {
        let facts = cells[cell].facts().enumerate();
        mask(cells[cell].len(), facts.filter(|&(_, fact)| self.possible[fact]).map(|(at, _)| at))
    }
}

pub(crate) fn facts_of(cells: &Cells, numbers: &[usize]) -> FixedBitSet {
    let mut facts = FixedBitSet::with_capacity(cells.facts());
    cells.all.iter().zip(numbers).for_each(|(cell, number)| facts.insert(cell.first + number));
    facts
}
