//! A pattern: the product of some tokens' automata, as a problem whose table the engine builds.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use statewave::text::fingerprint;
use statewave::{Cost, Dense, Moves, Problem, Reversible};
use statewave_task::sort;

use super::payment::Payment;
use super::tokens::Family;
use crate::analysis::Analysis;
use crate::work::{Derived, Work, obstacle};

/// More tokens than fit in an index.
const MOST_TOKENS: usize = 32;
/// The most entries in the tables of backward steps.
const MOST_STEPS: usize = 1 << 22;

/// One token's part in a rule: its positions after and before, and what it pays.
type TokenStep = [u32; 3];
/// The steps of each token.
type Product = Vec<Vec<TokenStep>>;

/// Up to 64 rules, run backwards. A *slot* is a position of one of the tokens.
struct BackwardRules {
    /// For each slot, the rules that can have left its token there, and those that moved it there.
    rules: Vec<[u64; 2]>,
    /// For each rule and slot, what undoing the step adds to the index, and what it cost.
    steps: Vec<[u32; 2]>,
    rests: Vec<Cost>,
}

/// A state is an index, with a digit for each token.
pub(crate) struct Pattern {
    pub tokens: Vec<usize>,
    pub strides: Vec<u32>,
    lens: Vec<u32>,
    /// The place of each position of each token.
    places: Vec<Vec<usize>>,
    /// The positions that each goal allows to each token.
    goals: Vec<Vec<Vec<usize>>>,
    blocks: Vec<BackwardRules>,
    costs: RangeInclusive<Cost>,
    /// It is drawn from all the above, so only patterns with the same table share it.
    pub identity: String,
}

impl Pattern {
    pub fn new(
        analysis: &Analysis,
        (family, payment): (&Family, &Payment),
        (tokens, is_first): (Vec<usize>, bool),
        work: &mut Work<'_>,
    ) -> Derived<Self> {
        let kinds: Vec<_> = tokens.iter().map(|&token| family.kind(token)).collect();
        let lens: Vec<_> = kinds.iter().map(|kind| kind.len() as u32).collect();
        let slots = lens.iter().sum::<u32>() as usize;
        work.spend(slots * (analysis.rules.len() / 2 + analysis.ends().count()))?;
        // Rules that differ only in other tokens are one rule here.
        let mut products = BTreeMap::<Product, Cost>::new();
        for rule in 0..analysis.rules.len() {
            if kinds.iter().all(|kind| kind.steps(rule).all(|(from, to)| from == to)) {
                continue;
            }
            let steps = tokens.iter().zip(&kinds).map(|(&token, kind)| {
                let step = |(from, to): (usize, usize)| {
                    let pays = from != to && token >= family.leaders;
                    let cost = if pays { payment.share(rule, kind.places[from]) } else { 0 };
                    [to as u32, from as u32, cost as u32]
                };
                kind.steps(rule).map(step).collect()
            });
            let least = products.entry(steps.collect()).or_insert(Cost::MAX);
            *least = payment.rest(rule, is_first).min(*least);
        }
        let mut rules = Vec::new();
        for (product, rest) in products {
            let parts =
                injective_parts(product, (MOST_STEPS / slots.max(1)).saturating_sub(rules.len()))?;
            work.spend(parts.len() * slots)?;
            rules.extend(parts.into_iter().map(|part| (part, rest)));
        }
        let allowed = |end| kinds.iter().map(|kind| kind.positions(analysis, end)).collect();
        let mut goals: Vec<Vec<_>> = analysis.ends().map(allowed).collect();
        sort(&mut goals);
        goals.dedup();
        let places: Vec<_> = kinds.iter().map(|kind| kind.places.clone()).collect();
        let strides = lens.iter().scan(1, |next, len| Some(std::mem::replace(next, *next * len)));
        let strides: Vec<_> = strides.collect();
        let blocks =
            rules.chunks(64).map(|rules| BackwardRules::new(rules, &lens, &strides)).collect();
        let (costs, identity) = (cost_bounds(&rules), identity(&rules, &goals, &places));
        Ok(Self { tokens, strides, lens, places, goals, blocks, costs, identity })
    }

    pub fn entries(&self) -> u64 {
        self.lens.iter().map(|&len| u64::from(len)).product()
    }

    /// How many indices [`Reversible::goals`] goes through.
    pub fn goal_candidates(&self) -> usize {
        self.goals.iter().map(|goal| goal.iter().map(Vec::len).product::<usize>()).sum()
    }

    /// The index of the tokens' positions, given those of the whole family.
    pub fn index(&self, positions: &[usize]) -> u32 {
        self.tokens
            .iter()
            .zip(&self.strides)
            .map(|(&own, stride)| positions[own] as u32 * stride)
            .sum()
    }

    fn positions(&self, index: u32) -> impl Iterator<Item = usize> {
        self.strides
            .iter()
            .zip(&self.lens)
            .map(move |(stride, len)| (index / stride % len) as usize)
    }

    fn are_apart(&self, index: u32) -> bool {
        let mut taken = [usize::MAX; MOST_TOKENS];
        self.positions(index).enumerate().all(|(token, position)| {
            taken[token] = self.places[token][position];
            !taken[..token].contains(&taken[token])
        })
    }

    #[inline(always)]
    pub fn each_predecessor(&self, index: u32, mut visit: impl FnMut(Cost, u32)) {
        let (mut slots, mut rest, mut first) = ([0; MOST_TOKENS], index, 0);
        for (slot, &len) in slots.iter_mut().zip(&self.lens) {
            (*slot, rest, first) = (first + rest % len, rest / len, first + len);
        }
        let slots = &slots[..self.lens.len()];
        for block in &self.blocks {
            let own = slots.iter().map(|&slot| block.rules[slot as usize]);
            let [allowed, moving] = own.fold([u64::MAX, 0], |a, b| [a[0] & b[0], a[1] | b[1]]);
            let mut rules = allowed & moving;
            while rules != 0 {
                let rule = rules.trailing_zeros() as usize;
                let (steps, mut cost) = (&block.steps[rule * first as usize..], block.rests[rule]);
                let earlier = slots.iter().fold(index, |index, &slot| {
                    let [change, paid] = steps[slot as usize];
                    cost += Cost::from(paid);
                    index.wrapping_add(change)
                });
                visit(cost, earlier);
                rules &= rules - 1;
            }
        }
    }
}

/// Cuts a rule into parts in each of which a token has at most one way into a position.
fn injective_parts(product: Product, most: usize) -> Derived<Vec<Product>> {
    let mut parts = vec![Product::new()];
    for mut steps in product {
        sort(&mut steps);
        let ways = || steps.chunk_by(|a, b| a[0] == b[0]);
        let count = ways().map(<[TokenStep]>::len).max().unwrap_or(0);
        if parts.len() * count > most {
            return obstacle("a move forgets too much of the state");
        }
        let layer = |way: usize| ways().filter_map(|all| all.get(way).copied()).collect::<Vec<_>>();
        parts = match count {
            1 => parts.into_iter().map(|own| [own, vec![steps.clone()]].concat()).collect(),
            _ => (0..count)
                .flat_map(|way| parts.iter().map(move |own| [&own[..], &[layer(way)]].concat()))
                .collect(),
        };
    }
    Ok(parts)
}

fn cost_bounds(rules: &[(Product, Cost)]) -> RangeInclusive<Cost> {
    let bound = |pick: fn(Cost, Cost) -> Cost| {
        let paid = |steps: &Vec<TokenStep>| steps.iter().map(|step| step[2].into()).reduce(pick);
        let costs =
            rules.iter().map(|(own, rest)| rest + own.iter().filter_map(paid).sum::<Cost>());
        costs.reduce(pick).unwrap_or(0)
    };
    bound(Cost::min)..=bound(Cost::max)
}

fn identity(rules: &[(Product, Cost)], goals: &[Vec<Vec<usize>>], places: &[Vec<usize>]) -> String {
    let mut bytes = Vec::new();
    let mut list = |numbers: &mut dyn Iterator<Item = u32>| {
        bytes.extend(numbers.chain([u32::MAX]).flat_map(u32::to_le_bytes));
    };
    list(&mut [places.len() as u32, goals.len() as u32].into_iter());
    for own in places.iter().chain(goals.iter().flatten()) {
        list(&mut own.iter().map(|&number| number as u32));
    }
    for (product, rest) in rules {
        list(&mut std::iter::once(*rest as u32));
        product.iter().for_each(|steps| list(&mut steps.iter().flatten().copied()));
    }
    format!("derived pattern {}", fingerprint(&bytes))
}

impl BackwardRules {
    fn new(rules: &[(Product, Cost)], lens: &[u32], strides: &[u32]) -> Self {
        let slots = lens.iter().sum::<u32>() as usize;
        let mut block = Self {
            rules: vec![[0; 2]; slots],
            steps: vec![[0; 2]; slots * rules.len()],
            rests: rules.iter().map(|&(_, rest)| rest).collect(),
        };
        for (rule, (product, _)) in rules.iter().enumerate() {
            let mut first = 0;
            for ((steps, len), stride) in product.iter().zip(lens).zip(strides) {
                for &[to, from, cost] in steps {
                    let slot = (first + to) as usize;
                    block.rules[slot][0] |= 1 << rule;
                    block.rules[slot][1] |= u64::from(from != to) << rule;
                    let change = from.wrapping_sub(to).wrapping_mul(*stride);
                    block.steps[rule * slots + slot] = [change, cost];
                }
                first += len;
            }
        }
        block
    }
}

/// A table is filled from the goals alone, so there are no starts, and moves need not be quick.
impl Problem for Pattern {
    type State = u32;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        []
    }

    fn is_goal(&self, &index: &u32) -> bool {
        let allows = |goal: &Vec<Vec<usize>>| {
            goal.iter().zip(self.positions(index)).all(|(own, position)| own.contains(&position))
        };
        self.goals.iter().any(allows) && self.are_apart(index)
    }

    fn successors(&self, &index: &u32, out: &mut impl Moves<u32, ()>) {
        for next in 0..self.entries() as u32 {
            self.each_predecessor(next, |cost, earlier| {
                if earlier == index {
                    out.push((), cost, next);
                }
            });
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.costs.clone()
    }

    fn describe(&self, &index: &u32) -> String {
        format!("the positions {:?}", self.positions(index).collect::<Vec<_>>())
    }

    fn identity(&self) -> Option<String> {
        Some(self.identity.clone())
    }

    #[inline(always)]
    fn as_dense(&self) -> Option<impl Dense<u32>> {
        Some(self)
    }

    #[inline(always)]
    fn as_reversible(&self) -> Option<impl Reversible<u32>> {
        Some(self)
    }
}

impl Dense<u32> for Pattern {
    fn bound(&self) -> u64 {
        self.entries()
    }

    #[inline(always)]
    fn rank(&self, &index: &u32) -> u64 {
        index.into()
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

impl Reversible<u32> for Pattern {
    fn goals(&self) -> impl IntoIterator<Item = u32> {
        let indices = self.goals.iter().flat_map(|goal| {
            (0..goal.iter().map(Vec::len).product()).map(|mut rest: usize| {
                let digits = goal.iter().zip(&self.strides).map(|(allowed, stride)| {
                    let position = allowed[rest % allowed.len()];
                    rest /= allowed.len();
                    position as u32 * stride
                });
                digits.sum()
            })
        });
        indices.filter(|&index| self.are_apart(index))
    }

    #[inline(always)]
    fn predecessors(&self, &index: &u32, out: &mut impl Moves<u32, ()>) {
        self.each_predecessor(
            index,
            #[inline(always)]
            |cost, earlier| out.push((), cost, earlier),
        );
    }
}
