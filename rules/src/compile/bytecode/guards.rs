//! Testing the guards of 64 rules at once.
//!
//! Most conditions in a guard look at few bits of the state. Those that fit into the same two
//! windows share a table, which gives for each content of the windows the rules that they all let
//! pass. A few look-ups then replace hundreds of branches, none of which could be predicted.
//! An `or` that is too wide for one table fails where tables show that all its sides do.

use std::collections::{BTreeMap, BTreeSet};

use statewave_task::State;

use crate::compile::graph::{Arith, Form, Graph, Node, Rule, Step, Support, mask_of};
use crate::compile::stop::Lowered;

/// The bits of the two windows together.
const BITS: u32 = 12;
/// The most operations in a condition that is tabulated.
const HEAVIEST: u32 = 64;
const HEAVIEST_OR: u32 = 8 * HEAVIEST;
const MOST_TABLES: usize = 32;
/// The most conditions that are weighed against each other for a place in a table.
const MOST_WEIGHED: usize = 128;

/// The most states that are tested together.
pub(super) const GROUP: usize = 128;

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

/// For each content of some windows, the rules whose conditions hold there.
struct Sieve {
    word: usize,
    windows: Windows,
    rules: Box<[u64]>,
}

impl Sieve {
    /// Tables for as many of some conditions as there is room for. Each condition comes with the
    /// bit of a rule that needs it. Also returns those that the tables test.
    fn all(
        tests: impl IntoIterator<Item = (Node, u64)>,
        graph: &mut Graph,
        spend: Spend<'_>,
    ) -> Lowered<(Vec<Self>, BTreeSet<Node>)> {
        let (mut words, mut tables, mut taken) =
            (BTreeMap::<_, Conditions>::new(), Vec::new(), BTreeSet::new());
        for (test, rule) in tests {
            let Some(Support { word, bits }) = support(graph, test) else { continue };
            *words.entry(word).or_default().entry(bits).or_default().entry(test).or_default() |=
                rule;
        }
        for (word, mut conditions) in words {
            while tables.len() < MOST_TABLES
                && let Some(bits) = gather(&conditions)
            {
                let own: Conditions =
                    conditions.extract_if(.., |own, _| own & !bits == 0).collect();
                taken.extend(own.values().flat_map(BTreeMap::keys));
                tables.push(Self::new((word, Windows::around(bits)), &own, graph, spend)?);
            }
        }
        Ok((tables, taken))
    }

    fn new(
        (word, windows): (usize, Windows),
        conditions: &Conditions,
        graph: &mut Graph,
        spend: Spend<'_>,
    ) -> Lowered<Self> {
        spend(1 << (BITS - 4))?;
        let (node, mut table) =
            (graph.make(Form::Word(word)), vec![u64::MAX; 1 << windows.width()]);
        for (&own, tests) in conditions {
            let (own, mut passing) = (windows.read(own), vec![u64::MAX; table.len()]);
            let weight: u32 = tests.keys().map(|&test| graph[test].weight).sum();
            spend((u64::from(weight) << own.count_ones()) / 8 + table.len() as u64 / 64)?;
            for number in (0..table.len()).filter(|number| number & !own == 0) {
                let given = (node, windows.word(number) as i64);
                let failing = tests.iter().filter(|(test, _)| graph.evaluate(**test, given) == 0);
                failing.for_each(|(_, rules)| passing[number] &= !rules);
            }
            table
                .iter_mut()
                .enumerate()
                .for_each(|(number, rules)| *rules &= passing[number & own]);
        }
        Ok(Self { word, windows, rules: table.into() })
    }

    #[inline(always)]
    fn read(&self, word: u64) -> u64 {
        self.rules[self.windows.read(word)]
    }
}

/// Tells which of up to 64 rules may apply.
pub(super) struct GuardTables {
    all: u64,
    /// The tables of the first word, and of the others.
    first: Vec<Sieve>,
    rest: Vec<Sieve>,
    /// The rules that have a wide `or`, and the tables of the opposites of its sides.
    either: u64,
    opposites: Vec<Sieve>,
}

/// The conditions that depend on some bits, each with the rules that need it.
type Conditions = BTreeMap<u64, BTreeMap<Node, u64>>;

impl GuardTables {
    /// Takes the filters that it can test out of the rules.
    pub fn new(rules: &mut [Rule], graph: &mut Graph, spend: Spend<'_>) -> Lowered<Self> {
        let bits = || (0..u64::BITS).map(|at| 1u64 << at);
        let tests = rules
            .iter()
            .zip(bits())
            .flat_map(|(rule, bit)| leading_filters(rule).map(move |test| (test, bit)));
        let (tables, taken) = Sieve::all(tests, graph, spend)?;
        let wide = |rule: &Rule| {
            leading_filters(rule).find_map(|test| Some((test, opposites(graph, test)?)))
        };
        let wide = Vec::from_iter(rules.iter().map(wide));
        let sides = wide.iter().zip(bits()).flat_map(|(own, bit)| {
            own.iter().flat_map(move |own| own.1.iter().map(move |&side| (side, bit)))
        });
        let ((opposites, opposed), mut either) = (Sieve::all(sides, graph, spend)?, 0);
        for ((rule, wide), bit) in rules.iter_mut().zip(wide).zip(bits()) {
            let wide =
                wide.filter(|own| own.1.iter().all(|side| opposed.contains(side))).map(|own| own.0);
            either |= if wide.is_some() { bit } else { 0 };
            let rest = rule.split_off(leading_filters(rule).count());
            rule.retain(|step| !matches!(step, Step::Filter(test) if taken.contains(test) || wide == Some(*test)));
            rule.extend(rest);
        }
        let (first, rest) = tables.into_iter().partition(|table| table.word == 0);
        Ok(Self { all: u64::MAX >> (64 - rules.len()), first, rest, either, opposites })
    }

    /// How many look-ups a state takes.
    pub fn len(&self) -> usize {
        self.first.len() + self.rest.len() + self.opposites.len()
    }

    /// Never lets the first few rules pass.
    pub fn without_first(self, count: usize) -> Self {
        Self { all: self.all >> count << count, ..self }
    }

    /// A bit for each rule whose tabulated filters hold in a state.
    #[inline(always)]
    pub fn passing(&self, state: &State) -> u64 {
        let rules =
            self.first.iter().fold(self.all, |rules, table| rules & table.read(state.first));
        if self.either | self.rest.len() as u64 == 0 { rules } else { self.narrowed(rules, state) }
    }

    /// As [`passing`](Self::passing), for up to [`GROUP`] states of one word. The windows of a table
    /// are read from all of them first, which takes vector instructions.
    pub fn passing_each(&self, words: &[u64], passing: &mut [u64; GROUP]) {
        let mut numbers = [0; GROUP];
        passing.fill(self.all);
        for &Sieve { windows, rules: ref table, .. } in &self.first {
            numbers.iter_mut().zip(words).for_each(|(number, &word)| *number = windows.read(word));
            for (rules, &number) in passing.iter_mut().zip(&numbers[..words.len()]) {
                *rules &= table[number];
            }
        }
        if self.either != 0 {
            for (rules, &word) in passing.iter_mut().zip(words) {
                *rules = self.narrowed(*rules, &State::of_word(word));
            }
        }
    }

    #[inline(never)]
    fn narrowed(&self, rules: u64, state: &State) -> u64 {
        let holding = |rules: u64, tables: &[Sieve]| match rules {
            0 => 0,
            _ => {
                tables.iter().fold(rules, |rules, table| rules & table.read(state.word(table.word)))
            }
        };
        let rules = holding(rules, &self.rest);
        rules & !holding(rules & self.either, &self.opposites)
    }
}

/// Whether the tables can take a filter, if they have room.
pub(super) fn is_tabular(graph: &mut Graph, test: Node) -> bool {
    support(graph, test).is_some() || opposites(graph, test).is_some()
}

/// Conditions that all hold just when one does. What fits one table is not taken apart.
pub(super) fn conjuncts(graph: &mut Graph, test: Node) -> Vec<Node> {
    let sides = match graph[test].form {
        _ if graph[test].has_loop || support(graph, test).is_some() => return vec![test],
        Form::All(ref sides) => sides.clone(),
        Form::Binary(Arith::Eq, truth, Node::FALSE)
            if let Form::Any(sides) = &graph[truth].form =>
        {
            sides.clone().into_iter().map(|side| graph.not(side)).collect()
        }
        _ => return vec![test],
    };
    sides.into_iter().flat_map(|side| conjuncts(graph, side)).collect()
}

/// For an `or` that no one table can take: conditions that tables can, and that all hold just when
/// it fails.
fn opposites(graph: &mut Graph, test: Node) -> Option<Vec<Node>> {
    let is_or = match graph[test].form {
        Form::Binary(Arith::Eq, truth, Node::FALSE) => matches!(graph[truth].form, Form::All(_)),
        ref form => matches!(form, Form::Any(_)),
    };
    if !is_or || graph[test].weight > HEAVIEST_OR || support(graph, test).is_some() {
        return None;
    }
    let opposite = graph.not(test);
    Some(conjuncts(graph, opposite))
        .filter(|sides| sides.iter().all(|&side| support(graph, side).is_some()))
}

/// A filter after a check must wait for it, or an error could go unseen.
fn leading_filters(rule: &Rule) -> impl Iterator<Item = Node> {
    rule.iter().map_while(|step| if let Step::Filter(test) = *step { Some(test) } else { None })
}

/// The bits that a condition depends on, if it can be tabulated.
fn support(graph: &Graph, test: Node) -> Option<Support> {
    let fits = |own: &Support| Windows::around(own.bits).width() <= BITS;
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
