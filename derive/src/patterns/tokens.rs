//! Tokens: small automata that the rules drive, each by itself.

use std::collections::BTreeMap;

use crate::analysis::Analysis;
use crate::analysis::pieces::Carriage;
use crate::summary::{Effect, Region};
use crate::work::{Derived, Work, obstacle};

/// The most steps of all automata together.
const MOST_STEPS: usize = 1 << 23;
/// The most combinations of the leaders' positions.
const MOST_LEADING: usize = 1 << 12;
const BLOCKED: u16 = u16::MAX;

/// The automaton of a piece, or of a cell that depends on no other. Its *positions* are facts.
#[derive(Clone, PartialEq)]
pub(crate) struct Kind {
    pub facts: Vec<usize>,
    /// For each position, a number that no two tokens ever share.
    pub places: Vec<usize>,
    /// Where each rule takes it from each position.
    steps: Vec<u16>,
    /// How many tokens there are of this kind.
    count: usize,
}

impl Kind {
    pub fn len(&self) -> usize {
        self.facts.len()
    }

    /// The positions that a rule allows, and where it takes each.
    pub fn steps(&self, rule: usize) -> impl Iterator<Item = (usize, usize)> {
        let steps = self.steps[rule * self.len()..][..self.len()].iter().enumerate();
        steps.filter(|&(_, &to)| to != BLOCKED).map(|(from, &to)| (from, to.into()))
    }

    /// The positions that a region allows.
    pub fn positions(&self, analysis: &Analysis, region: &Region) -> Vec<usize> {
        let allows = |(cell, number)| region.mask(&analysis.cells, cell).contains(number);
        (0..self.len()).filter(|&at| allows(analysis.cells.of_fact(self.facts[at]))).collect()
    }

    fn new(
        analysis: &Analysis,
        (facts, count): (Vec<usize>, usize),
        image: impl Fn(usize, usize) -> usize,
    ) -> Self {
        let cells = &analysis.cells;
        let steps = analysis.rules.iter().enumerate().flat_map(|(index, rule)| {
            let (facts, image) = (&facts, &image);
            facts.iter().map(move |&fact| {
                let (cell, number) = cells.of_fact(fact);
                let after =
                    rule.guard.mask(cells, cell).contains(number).then(|| image(index, fact));
                after
                    .and_then(|after| facts.binary_search(&after).ok())
                    .map_or(BLOCKED, |at| at as u16)
            })
        });
        let places = facts.iter().map(|&fact| cells.owners[fact]).collect();
        Self { steps: steps.collect(), places, facts, count }
    }
}

/// Tokens that share no fact.
#[derive(PartialEq)]
pub(crate) struct Family {
    pub kinds: Vec<Kind>,
    /// The kind of each token. Those of one kind stand together.
    pub tokens: Vec<usize>,
    /// How many of the first tokens move with most rules, like the blank, and join every pattern.
    pub leaders: usize,
}

impl Family {
    /// The family that prefers pieces to cells and, if that is another, the one that prefers cells.
    pub fn all(analysis: &Analysis, work: &mut Work<'_>) -> Derived<Vec<Self>> {
        let Analysis { cells, rules, invariants, .. } = analysis;
        let steps = rules.len().saturating_mul(cells.facts());
        if !invariants.are_known() || steps > MOST_STEPS {
            return obstacle("the variables have too many values");
        }
        work.spend(4 * steps)?;
        let (pieces, alone) = (pieces(analysis), lone_cells(analysis));
        let family = |first: &[Kind], second: &[Kind]| {
            let mut is_taken = vec![false; cells.len()];
            let taken = first.iter().flat_map(|kind| &kind.facts);
            taken.for_each(|&fact| is_taken[cells.owners[fact]] = true);
            let is_free = |kind: &&Kind| kind.facts.iter().all(|&f| !is_taken[cells.owners[f]]);
            Self::new(
                analysis,
                first.iter().chain(second.iter().filter(is_free)).cloned().collect(),
            )
        };
        let mut families = vec![family(&pieces, &alone), family(&alone, &pieces)];
        families.dedup();
        Ok(families)
    }

    /// Puts the leaders first, and the others in the order of where the goal wants them.
    fn new(analysis: &Analysis, mut kinds: Vec<Kind>) -> Self {
        kinds.sort_by_cached_key(|kind| {
            let wanted = analysis.goals.first().map(|goal| kind.positions(analysis, goal));
            let wanted = wanted.unwrap_or_default();
            (wanted.len() == kind.len(), kind.facts[wanted.first().copied().unwrap_or(0)])
        });
        let (rules, mut combinations) = (analysis.rules.len(), 1);
        let (leaders, others): (Vec<_>, Vec<_>) = kinds.into_iter().partition(|kind| {
            let moving = (0..rules).filter(|&rule| kind.steps(rule).all(|(from, to)| from != to));
            let leads = kind.count == 1
                && combinations * kind.len() <= MOST_LEADING
                && 2 * moving.count() > rules;
            combinations *= if leads { kind.len() } else { 1 };
            leads
        });
        let (leaders, kinds) = (leaders.len(), [leaders, others].concat());
        let tokens = kinds.iter().enumerate().flat_map(|(at, kind)| vec![at; kind.count]).collect();
        Self { kinds, tokens, leaders }
    }

    pub fn kind(&self, token: usize) -> &Kind {
        &self.kinds[self.tokens[token]]
    }

    /// The position of each token. Those that are alike are told apart by their order.
    pub fn locate(&self, analysis: &Analysis, numbers: &[usize]) -> Option<Vec<usize>> {
        let mut positions = Vec::new();
        for kind in &self.kinds {
            let holds = |(cell, number): (usize, usize)| numbers[cell] == number;
            let before = positions.len();
            positions.extend(
                (0..kind.len()).filter(|&at| holds(analysis.cells.of_fact(kind.facts[at]))),
            );
            (positions.len() - before == kind.count).then_some(())?;
        }
        Some(positions)
    }

    /// A guess at the number of lawful states: the places of each token, given those before it.
    pub fn guess_states(&self, analysis: &Analysis) -> f64 {
        let Analysis { cells, invariants, starts, .. } = analysis;
        let positions = self.locate(analysis, &starts[0]).unwrap_or_default();
        let (mut states, mut held, mut is_counted) = (1.0, Vec::new(), vec![false; cells.len()]);
        for (token, position) in positions.into_iter().enumerate() {
            let kind = self.kind(token);
            let is_free = |&&fact: &&usize| held.iter().all(|&own| invariants.may_pair(own, fact));
            let alike = self.tokens[..=token].iter().filter(|&&own| own == self.tokens[token]);
            states *= kind.facts.iter().filter(is_free).count() as f64 / alike.count() as f64;
            held.push(kind.facts[position]);
            kind.facts.iter().for_each(|&fact| is_counted[cells.owners[fact]] = true);
        }
        let rest = (0..cells.len()).filter(|&cell| !is_counted[cell]);
        rest.fold(states, |states, cell| {
            states * invariants.numbers(cells, cell).count_ones(..) as f64
        })
    }
}

fn pieces(analysis: &Analysis) -> Vec<Kind> {
    let Analysis { cells, rules, invariants, .. } = analysis;
    let carriages: Vec<_> = rules.iter().map(|rule| Carriage::new(cells, rule)).collect();
    let image = |rule: usize, fact: usize| carriages[rule].image(fact);
    // The members that a subset lacks are conserved too, but say nothing new.
    let is_absence = |(cell, number): (usize, usize)| cells[cell].is_flag && number == 0;
    let groups = invariants.conserved.iter();
    let groups = groups.filter(|own| own.count == 1 || !is_absence(cells.of_fact(own.facts[0])));
    groups.map(|group| Kind::new(analysis, (group.facts.clone(), group.count), image)).collect()
}

/// The cells that change, but only by what they hold themselves.
fn lone_cells(analysis: &Analysis) -> Vec<Kind> {
    let Analysis { cells, rules, invariants, .. } = analysis;
    let mut kinds = Vec::new();
    for (index, cell) in cells.all.iter().enumerate() {
        let is_alone = rules.iter().filter_map(|rule| rule.effect(index)).all(|own| match own {
            Effect::Set(_) => true,
            Effect::Copy(source, _) => *source == index,
            Effect::Any(_) => false,
        });
        let image = |rule: usize, fact: usize| match rules[rule].effect(index) {
            Some(Effect::Set(number)) => cell.first + number,
            Some(Effect::Copy(_, table)) => cell.first + table[fact - cell.first],
            _ => fact,
        };
        let facts: Vec<_> =
            invariants.numbers(cells, index).ones().map(|at| cell.first + at).collect();
        kinds.extend((is_alone && facts.len() > 1).then(|| Kind::new(analysis, (facts, 1), image)));
    }
    // Where the elements of an array always differ, as with `place[tile]`, values are the places.
    let variable = |kind: &Kind| cells[cells.owners[kind.facts[0]]].array;
    let mut next_place = cells.len();
    for array in kinds.chunk_by_mut(|a, b| variable(a) == variable(b)) {
        let mut alike = BTreeMap::<_, (usize, Vec<usize>)>::new();
        for &fact in array.iter().flat_map(|kind| &kind.facts) {
            let place = next_place + alike.len();
            alike.entry(cells.label(fact)).or_insert((place, Vec::new())).1.push(fact);
        }
        let are_apart = |facts: &[usize]| {
            facts.iter().all(|&a| facts.iter().all(|&b| a == b || !invariants.may_pair(a, b)))
        };
        if array.len() > 1 && alike.values().all(|(_, facts)| are_apart(facts)) {
            for kind in array {
                kind.places = kind.facts.iter().map(|&fact| alike[&cells.label(fact)].0).collect();
            }
            next_place += alike.len();
        }
    }
    kinds
}
