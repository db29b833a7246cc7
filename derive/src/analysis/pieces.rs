//! Finding the pieces of a puzzle: groups of facts that rules carry into each other.
//!
//! With `board[square] = tile` no variable says where a tile is. But a rule that copies one square
//! to another carries "5 is here" into "5 is there", and joining all such facts gives the tile.

use fixedbitset::FixedBitSet;
use statewave_task::sort;

use super::invariants::facts_of;
use crate::summary::{Cells, Effect, Rule, only};
use crate::work::{Derived, Work};

/// Facts of which the same number hold in every lawful state: the places of one piece, or of
/// several that are alike.
#[derive(Clone, PartialEq)]
pub(crate) struct Conserved {
    /// In order.
    pub facts: Vec<usize>,
    pub count: usize,
}

impl Conserved {
    pub fn held(&self, facts: &FixedBitSet) -> usize {
        self.facts.iter().filter(|&&fact| facts.contains(fact)).count()
    }

    /// Removes from some facts those that the count rules out, and returns whether it can be met.
    pub fn restrict(&self, cells: &Cells, allowed: &mut FixedBitSet) -> bool {
        let by_cell = || self.facts.chunk_by(|&a, &b| cells.owners[a] == cells.owners[b]);
        // Whether a cell may hold a piece, and whether it must.
        let holds = |facts: &[usize], allowed: &FixedBitSet| {
            let own = facts.iter().filter(|&&fact| allowed[fact]).count();
            (own > 0, own > 0 && own == allowed.count_ones(cells[cells.owners[facts[0]]].facts()))
        };
        let (may, must) = by_cell()
            .map(|facts| holds(facts, allowed))
            .fold((0, 0), |(a, b), (may, must)| (a + usize::from(may), b + usize::from(must)));
        if must == self.count {
            for facts in by_cell() {
                if !holds(facts, allowed).1 {
                    facts.iter().for_each(|&fact| allowed.remove(fact));
                }
            }
        }
        (must..=may).contains(&self.count)
    }
}

/// What a rule does with the facts of the cells that it writes.
pub(crate) struct Carriage {
    /// Facts before and after, in order. Each holds after just when its partner held before.
    carried: Vec<(usize, usize)>,
    /// Facts that it may make or unmake with no partner.
    loose: Vec<usize>,
}

impl Carriage {
    pub fn new(cells: &Cells, rule: &Rule) -> Self {
        let (mut carried, mut loose, mut made, mut sources) = (vec![], vec![], vec![], vec![]);
        let facts = |cell: usize| {
            rule.guard.mask(cells, cell).ones().map(move |number| cells[cell].first + number)
        };
        for (cell, effect) in &rule.writes {
            let first = cells[*cell].first;
            match effect {
                Effect::Set(number) => made.push(first + number),
                Effect::Any(mask) => loose.extend(mask.ones().map(|number| first + number)),
                Effect::Copy(source, table) => {
                    let image = |fact: usize| (fact, first + table[fact - cells[*source].first]);
                    if rule.effect(*source).is_some() && !sources.contains(source) {
                        sources.push(*source);
                        carried.extend(facts(*source).map(image));
                    } else {
                        loose.extend(facts(*source).map(|fact| image(fact).1));
                    }
                }
            }
        }
        // Any pairing of constants is sound. That of equal values is what the author meant.
        let mut unmade = Vec::new();
        for &(cell, _) in rule.writes.iter().filter(|(cell, _)| !sources.contains(cell)) {
            let Some(number) = only(rule.guard.mask(cells, cell)) else {
                loose.extend(facts(cell));
                continue;
            };
            let old = cells[cell].first + number;
            let is_alike = |&new: &usize| {
                cells[cells.owners[new]].array == cells[cell].array
                    && cells.label(new) == cells.label(old)
            };
            match made.iter().position(is_alike) {
                Some(partner) => carried.push((old, made.remove(partner))),
                None => unmade.push(old),
            }
        }
        match unmade.len() == made.len() {
            true => carried.extend(unmade.into_iter().zip(made)),
            false => loose.extend(unmade.into_iter().chain(made)),
        }
        sort(&mut carried);
        Self { carried, loose }
    }

    /// What becomes of a fact that is not loose.
    pub fn image(&self, fact: usize) -> usize {
        let found = self.carried.binary_search_by_key(&fact, |&(before, _)| before);
        found.map_or(fact, |at| self.carried[at].1)
    }
}

/// The groups that span several cells, and do not always fill them.
pub(crate) fn conserved(
    cells: &Cells,
    starts: &[Vec<usize>],
    rules: &[Rule],
    work: &mut Work<'_>,
) -> Derived<Vec<Conserved>> {
    let (mut parents, mut loose) = ((0..cells.facts()).collect::<Vec<_>>(), Vec::new());
    for rule in rules {
        work.spend(2 * rule.size(cells))?;
        let carriage = Carriage::new(cells, rule);
        for (before, after) in carriage.carried {
            let (a, b) = (root(&mut parents, before), root(&mut parents, after));
            parents[a.max(b)] = a.min(b);
        }
        loose.extend(carriage.loose);
    }
    let mut groups = vec![Vec::new(); cells.facts()];
    (0..cells.facts()).for_each(|fact| groups[root(&mut parents, fact)].push(fact));
    loose.into_iter().for_each(|fact| groups[root(&mut parents, fact)].clear());
    let mut groups: Vec<_> =
        groups.into_iter().map(|facts| Conserved { facts, count: 0 }).collect();
    for (index, start) in starts.iter().enumerate() {
        work.spend(cells.facts())?;
        let facts = facts_of(cells, start);
        groups.retain_mut(|group| {
            let held = group.held(&facts);
            let before = std::mem::replace(&mut group.count, held);
            held > 0 && (index == 0 || held == before)
        });
    }
    let span =
        |facts: &[usize]| facts.chunk_by(|&a, &b| cells.owners[a] == cells.owners[b]).count();
    groups.retain(|group| group.count < span(&group.facts));
    Ok(groups)
}

/// Drops groups until each renaming turns those that are left into each other.
pub(crate) fn keep_symmetric(groups: &mut Vec<Conserved>, cells: &Cells, renamings: &[Rule]) {
    let carriages: Vec<_> = renamings.iter().map(|rule| Carriage::new(cells, rule)).collect();
    let is_stray = |group: &Conserved, groups: &[Conserved]| {
        carriages.iter().any(|carriage| {
            let mut facts: Vec<_> = group.facts.iter().map(|&fact| carriage.image(fact)).collect();
            facts.sort_unstable();
            !groups.contains(&Conserved { facts, count: group.count })
        })
    };
    while let Some(stray) = groups.iter().position(|group| is_stray(group, groups)) {
        groups.remove(stray);
    }
}

fn root(parents: &mut [usize], mut fact: usize) -> usize {
    while parents[fact] != fact {
        parents[fact] = parents[parents[fact]];
        fact = parents[fact];
    }
    fact
}
