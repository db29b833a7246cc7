//! Testing the guards of 64 rules at once.
//!
//! Most conditions in a guard look at few bits of the state. Those that fit into the same two
//! windows share a table, which gives for each content of the windows the rules that they all let
//! pass. A few look-ups then replace hundreds of branches, none of which could be predicted.

use std::collections::{BTreeMap, BTreeSet};

use crate::compile::graph::{Form, Graph, Node, Rule, Step, mask_of};
use crate::compile::stop::Lowered;

/// The bits of the two windows together.
const BITS: u32 = 12;
/// The most operations in a condition that is tabulated.
const HEAVIEST: u32 = 64;
const MOST_TABLES: usize = 32;
/// The most conditions that are weighed against each other for a place in a table.
const MOST_WEIGHED: usize = 128;

/// Counts steps of compiling against its budgets.
pub(crate) type Spend<'a> = &'a mut dyn FnMut(u64) -> Lowered<()>;

/// Two runs of bits in a word, read as one number.
#[derive(Clone, Copy)]
struct Windows {
    shifts: [u32; 2],
    /// In the number, not in the word.
    masks: [u64; 2],
}

impl Windows {
    /// The narrowest that show some bits: all from the first to the last, but for the widest gap.
    fn around(bits: u64) -> Self {
        let (low, width) =
            (bits.trailing_zeros() % 64, |bits: u64| u64::BITS - bits.leading_zeros());
        let gap = |cut: &u32| (bits >> cut).trailing_zeros();
        let cut = (low + 1..width(bits)).filter(|cut| bits >> (cut - 1) & 1 == 1).max_by_key(gap);
        let Some(cut) = cut else { return Self { shifts: [low, 0], masks: [bits >> low, 0] } };
        let (first, high) = (mask_of(1 << (cut - 1 - low)), cut + gap(&cut));
        Self {
            shifts: [low, high - (cut - low)],
            masks: [first, mask_of(bits >> high) << (cut - low)],
        }
    }

    fn width(self) -> u32 {
        (self.masks[0] | self.masks[1]).count_ones()
    }

    #[inline(always)]
    fn read(self, word: u64) -> usize {
        (word >> self.shifts[0] & self.masks[0] | word >> self.shifts[1] & self.masks[1]) as usize
    }

    fn word(self, number: usize) -> u64 {
        let [low, high] =
            [0, 1].map(|side| (number as u64 & self.masks[side]) << self.shifts[side]);
        low | high
    }
}

/// Tells which of up to 64 rules may apply.
pub(super) struct GuardTables {
    all: u64,
    tables: Vec<(Windows, Box<[u64]>)>,
}

/// The conditions that depend on some bits, each with the rules that need it.
type Conditions = BTreeMap<u64, BTreeMap<Node, u64>>;

impl GuardTables {
    /// Takes the filters that it can test out of the rules.
    pub fn new(rules: &mut [Rule], graph: &mut Graph, spend: Spend<'_>) -> Lowered<Self> {
        let (mut conditions, mut tables) = (Conditions::new(), Vec::new());
        for (index, rule) in rules.iter().enumerate() {
            for test in leading_filters(rule) {
                let Some(bits) = support(graph, test) else { continue };
                *conditions.entry(bits).or_default().entry(test).or_default() |= 1 << index;
            }
        }
        let (word, mut taken) = (graph.make(Form::Word(0)), BTreeSet::new());
        while tables.len() < MOST_TABLES
            && let Some(bits) = gather(&conditions)
        {
            spend(1 << (BITS - 4))?;
            let windows = Windows::around(bits);
            let mut table = vec![u64::MAX; 1 << windows.width()];
            for (own, tests) in conditions.extract_if(.., |own, _| own & !bits == 0) {
                taken.extend(tests.keys().copied());
                let (own, mut passing) = (windows.read(own), vec![u64::MAX; table.len()]);
                let weight: u32 = tests.keys().map(|&test| graph[test].weight).sum();
                spend((u64::from(weight) << own.count_ones()) / 8 + table.len() as u64 / 64)?;
                for number in (0..table.len()).filter(|number| number & !own == 0) {
                    let given = (word, windows.word(number) as i64);
                    let failing =
                        tests.iter().filter(|(test, _)| graph.evaluate(**test, given) == 0);
                    failing.for_each(|(_, rules)| passing[number] &= !rules);
                }
                table
                    .iter_mut()
                    .enumerate()
                    .for_each(|(number, rules)| *rules &= passing[number & own]);
            }
            tables.push((windows, table.into()));
        }
        for rule in rules.iter_mut() {
            let rest = rule.split_off(leading_filters(rule).count());
            rule.retain(|step| !matches!(step, Step::Filter(test) if taken.contains(test)));
            rule.extend(rest);
        }
        Ok(Self { all: u64::MAX >> (64 - rules.len()), tables })
    }

    /// How many look-ups a state takes.
    pub fn len(&self) -> usize {
        self.tables.len()
    }

    /// Never lets the first few rules pass.
    pub fn without_first(self, count: usize) -> Self {
        Self { all: self.all >> count << count, ..self }
    }

    /// A bit for each rule whose tabulated filters hold in a state with this first word.
    #[inline(always)]
    pub fn passing(&self, word: u64) -> u64 {
        self.tables
            .iter()
            .fold(self.all, |rules, (windows, table)| rules & table[windows.read(word)])
    }
}

/// A filter after a check must wait for it, or an error could go unseen.
fn leading_filters(rule: &Rule) -> impl Iterator<Item = Node> {
    rule.iter().map_while(|step| if let Step::Filter(test) = *step { Some(test) } else { None })
}

/// The bits that a condition depends on, if it can be tabulated.
fn support(graph: &Graph, test: Node) -> Option<u64> {
    let fits = |&bits: &u64| Windows::around(bits).width() <= BITS;
    graph[test].support.filter(fits).filter(|_| graph[test].weight <= HEAVIEST)
}

/// The bits of the next table: those of the first condition, grown greedily by whichever others
/// bring in the most conditions for each bit.
fn gather(conditions: &Conditions) -> Option<u64> {
    let supports: Vec<_> = conditions.keys().copied().take(MOST_WEIGHED).collect();
    let mut bits = *supports.first()?;
    loop {
        let covered = |bits: u64| supports.iter().filter(|&own| own & !bits == 0).count() as u32;
        let (count, width) = (covered(bits), Windows::around(bits).width());
        let grown = supports.iter().filter(|&own| own & !bits != 0).filter_map(|own| {
            let wider = Windows::around(bits | own).width();
            let gain = || (covered(bits | own) - count) * 64 / (wider - width).max(1);
            (wider <= BITS).then(|| (gain(), std::cmp::Reverse(bits | own)))
        });
        match grown.max() {
            Some((_, grown)) => bits = grown.0,
            None => return Some(bits),
        }
    }
}
