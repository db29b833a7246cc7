//! Move pruning: the rules run directly, and never in an order that another makes needless.
//!
//! Two moves in a row are needless if staying, one move, or the same two in ascending order, leads
//! to the same state for no more. Of the optimal solutions with the fewest moves, the first by its
//! rules' numbers has no such pair and repeats no state, so IDA* still finds it. A search that
//! merges duplicates may not, and must never be given this problem.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::Arc;

use statewave::{Cost, Heuristic, Moves, Problem};
use statewave_task::State;

use crate::analysis::Analysis;
use crate::model::Erased;
use crate::patterns::{Estimator, Indices, Reader};
use crate::summary::{Effect, Rule};
use crate::work::{Derived, Work, obstacle};

const MOST_WORDS: usize = 4;
const MOST_RULES: usize = 1 << 11;
/// The most work for comparing pairs of rules. Those that it leaves out are not pruned.
const MOST_WORK: u64 = 1 << 26;

/// A state, its indices into the tables, and the rule that led to it. Only the words identify it.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct PrunedState {
    words: [u64; MOST_WORDS],
    indices: Indices,
    /// The number of rules, at a start.
    last: usize,
}

impl PartialEq for PrunedState {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl Hash for PrunedState {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.words.iter().for_each(|&word| hasher.write_u64(word));
    }
}

/// A rule as operations on words.
struct WordRule {
    kept: [u64; MOST_WORDS],
    set: [u64; MOST_WORDS],
    /// A cell, the word that it is copied into, and the bits there for each of its numbers.
    copies: Vec<(Reader, usize, Vec<u64>)>,
    written: Vec<Reader>,
    cost: Cost,
}

/// Sets of rules are kept 64 to a block.
struct RuleSets {
    /// The rules that each fact allows.
    allowed: Vec<u64>,
    /// The rules that may follow each rule, and then those that may come first.
    following: Vec<u64>,
    steps: Vec<WordRule>,
}

pub(crate) struct Pruning {
    analysis: Arc<Analysis>,
    /// The cells that some guard tests.
    tested: Vec<Reader>,
    blocks: Vec<RuleSets>,
    /// How many pairs of rules are needless.
    pub pairs: usize,
}

impl Pruning {
    pub fn new(analysis: &Arc<Analysis>, work: &mut Work<'_>) -> Derived<Self> {
        let Analysis { cells, rules, invariants, .. } = &**analysis;
        analysis.ensure_exact()?;
        if cells.words > MOST_WORDS || rules.len() > MOST_RULES || !invariants.are_known() {
            return obstacle("the state or the number of moves is too large");
        }
        work.spend(rules.len() * cells.facts())?;
        let is_tested = |&cell: &usize| {
            let possible = invariants.numbers(cells, cell);
            rules.iter().any(|rule| !possible.is_subset(rule.guard.mask(cells, cell)))
        };
        let tested = (0..cells.len()).filter(is_tested).map(|cell| Reader::new(&cells[cell]));
        let blocks = rules.chunks(64).map(|block| RuleSets::new(analysis, block)).collect();
        let mut this =
            Self { analysis: Arc::clone(analysis), tested: tested.collect(), blocks, pairs: 0 };
        work.optional(MOST_WORK, |work| this.prune(work))?;
        Ok(this)
    }

    fn prune(&mut self, work: &mut Work<'_>) -> Derived<()> {
        let (Analysis { cells, rules, .. }, stay) = (&*self.analysis, Rule::stay());
        let alike = self.analysis.by_written();
        for (first, a) in rules.iter().enumerate() {
            work.spend(rules.len())?;
            for (second, b) in rules.iter().enumerate().filter(|(_, b)| a.may_precede(cells, b)) {
                let Some(pair) = a.then(cells, b) else { continue };
                let swapped = (second < first).then(|| b.then(cells, a)).flatten();
                let singles = alike.get(&pair.written()).into_iter().flatten().copied();
                let others = singles.chain([&stay]).chain(&swapped);
                let others: Vec<_> = others.filter(|other| other.cost <= pair.cost).collect();
                work.spend((2 + others.len()) * pair.size(cells))?;
                let same = others.into_iter().filter_map(|other| pair.agreement(cells, other));
                if self.analysis.covers(&pair.guard, &same.collect::<Vec<_>>(), work)? {
                    self.blocks[second / 64].following[first] &= !(1 << (second % 64));
                    self.pairs += 1;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
impl Pruning {
    /// Forbids every second move, as a fault might.
    pub fn prune_all(&mut self) {
        let rules = self.analysis.rules.len();
        self.blocks.iter_mut().for_each(|block| block.following[..rules].fill(0));
    }
}

impl RuleSets {
    fn new(Analysis { cells, rules, .. }: &Analysis, block: &[Rule]) -> Self {
        let allowed = (0..cells.facts()).map(|fact| {
            let (cell, number) = cells.of_fact(fact);
            let allows = |rule: &Rule| u64::from(rule.guard.mask(cells, cell).contains(number));
            block.iter().rfold(0, |bits, rule| bits << 1 | allows(rule))
        });
        let step = |rule: &Rule| {
            let (kept, set) = ([u64::MAX; MOST_WORDS], [0; MOST_WORDS]);
            let written = rule.writes.iter().map(|&(cell, _)| Reader::new(&cells[cell])).collect();
            let mut step = WordRule { kept, set, copies: Vec::new(), written, cost: rule.cost };
            for (cell, effect) in &rule.writes {
                let field = cells[*cell].field;
                let bits = |&number: &usize| (number as u64) << field.shift;
                step.kept[field.word] &= !(field.mask() << field.shift);
                match effect {
                    Effect::Set(number) => step.set[field.word] |= bits(number),
                    Effect::Copy(source, table) => {
                        let bits = table.iter().map(bits).collect();
                        step.copies.push((Reader::new(&cells[*source]), field.word, bits));
                    }
                    Effect::Any(_) => {}
                }
            }
            step
        };
        Self {
            allowed: allowed.collect(),
            following: vec![u64::MAX >> (64 - block.len()); rules.len() + 1],
            steps: block.iter().map(step).collect(),
        }
    }
}

/// The puzzle as IDA* sees it.
pub(crate) struct Pruned<'a> {
    pub model: &'a Erased<'a>,
    pub pruning: &'a Pruning,
    pub estimator: &'a Estimator,
}

impl Pruned<'_> {
    /// A state that no move has led to.
    pub fn node(&self, state: &State) -> PrunedState {
        let Analysis { cells, rules, .. } = &*self.pruning.analysis;
        let word = |index| if index < cells.words { state.word(index) } else { 0 };
        let indices = self.estimator.indices(word);
        PrunedState { words: std::array::from_fn(word), indices, last: rules.len() }
    }

    pub fn state(&self, node: &PrunedState) -> State {
        State {
            first: node.words[0],
            rest: node.words[1..self.pruning.analysis.cells.words].into(),
        }
    }
}

impl Problem for Pruned<'_> {
    type State = PrunedState;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = PrunedState> {
        self.model.starts().into_iter().map(|start| self.node(&start))
    }

    #[inline]
    fn is_goal(&self, node: &PrunedState) -> bool {
        let Analysis { cells, goals, .. } = &*self.pruning.analysis;
        let number = |cell: usize| Reader::new(&cells[cell]).number(|word| node.words[word]);
        let may_be = goals.len() > 1
            || goals.iter().any(|goal| goal.masks().iter().all(|(at, mask)| mask[number(*at)]));
        may_be && self.model.is_goal(&self.state(node))
    }

    #[inline(always)]
    fn successors(&self, node: &PrunedState, out: &mut impl Moves<PrunedState, ()>) {
        let word = |index: usize| node.words[index % MOST_WORDS];
        for (index, block) in self.pruning.blocks.iter().enumerate() {
            let allowed = self.pruning.tested.iter().map(|cell| block.allowed[cell.fact(word)]);
            let mut rules = allowed.fold(block.following[node.last], |rules, own| rules & own);
            while rules != 0 {
                let rule = rules.trailing_zeros() as usize;
                let step = &block.steps[rule];
                let mut words: [u64; MOST_WORDS] =
                    std::array::from_fn(|at| word(at) & step.kept[at] | step.set[at]);
                for (source, target, bits) in &step.copies {
                    words[target % MOST_WORDS] |= bits[source.number(word)];
                }
                let after = |index: usize| words[index % MOST_WORDS];
                let indices = self.estimator.moved(node.indices, &step.written, word, after);
                out.push((), step.cost, PrunedState { words, indices, last: index * 64 + rule });
                rules &= rules - 1;
            }
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.model.costs.clone()
    }

    fn fault(&self) -> Option<statewave::Error> {
        self.model.fault()
    }

    #[inline(always)]
    fn as_heuristic(&self) -> Option<impl Heuristic<PrunedState>> {
        Some(self)
    }
}

impl Heuristic<PrunedState> for Pruned<'_> {
    fn is_proved(&self) -> bool {
        !self.model.has_estimate
    }

    #[inline(always)]
    fn estimate(&self, node: &PrunedState) -> Option<Cost> {
        let derived =
            self.estimator.estimate_at(node.indices, |index| node.words[index % MOST_WORDS])?;
        match self.model.has_estimate {
            true => Some(derived.max(self.model.estimate(&self.state(node))?)),
            false => Some(derived),
        }
    }
}
