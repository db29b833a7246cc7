//! Sets that depend on the state, as words of bits over a known universe.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::cache::Purpose;
use super::term::{Item, SetTerm, Term};
use crate::compile::graph::Arith::{self, And, Eq, Ones, Or, Shl, Shr};
use crate::compile::graph::{Form, Lookup, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::value::{Algebra, DIRECTIONS, Set, Value};

/// The most parts in the expression of one set, which the functions here recurse over.
const MOST_PARTS: usize = 256;
/// Up to this many members that are written out are compared with each other.
const FEW_ITEMS: usize = 16;
/// The most operations in a member that is computed whether or not it is present.
const CHEAP: u32 = 8;

fn is_same(a: &Set, b: &Set) -> bool {
    a.len() == b.len() && a.is_subset(b)
}

impl Lowering<'_> {
    pub fn set(set: SetTerm) -> Lowered<Term> {
        if set.fits(&mut { MOST_PARTS }) {
            Ok(Term::Set(Rc::new(set)))
        } else {
            Err(Stop::Unsupported)
        }
    }

    pub fn has(&mut self, set: &SetTerm, member: &Term) -> Lowered<Node> {
        self.spend(1)?;
        Ok(match set {
            SetTerm::Known(set) => self.is_in(set, member)?,
            SetTerm::Choice(place, sets) => {
                let at = self.find_in(*place, sets, member)?;
                self.graph.with(Arith::Ge, at, 0)
            }
            SetTerm::Bits(universe, words) => {
                let place = self.place_in(universe, member)?;
                self.bit(words, place)
            }
            SetTerm::Items(items) => {
                let mut tests = Vec::new();
                for item in items.iter() {
                    let is_it = self.when(item.present, |this| this.equal(&item.term, member))?;
                    tests.push(self.graph.all([item.present, is_it.unwrap_or(Node::FALSE)]));
                }
                self.graph.any(tests)
            }
            SetTerm::Combined(algebra, a, b) => {
                let (a, b) = (self.has(a, member)?, self.has(b, member)?);
                let not_b = self.graph.not(b);
                match algebra {
                    Algebra::Union => self.graph.any([a, b]),
                    Algebra::Difference => self.graph.all([a, not_b]),
                    Algebra::Intersection => self.graph.all([a, b]),
                    Algebra::Toggle => self.graph.binary(Arith::Xor, a, b),
                }
            }
            SetTerm::Select(test, a, b) => {
                let (a, b) = (self.has(a, member)?, self.has(b, member)?);
                self.graph.select(*test, a, b)
            }
        })
    }

    /// One bit of some words, or 0 for the place -1.
    pub fn bit(&mut self, words: &[Node], place: Node) -> Node {
        let graph = &mut self.graph;
        let shifted = match (graph.as_constant(place), words) {
            (Some(..0), _) | (_, []) => return Node::FALSE,
            (Some(place), _) => {
                return graph.field(words[place as usize / 64], place as u32 % 64, 1);
            }
            (None, &[word]) => graph.binary(Shr, word, place),
            (None, _) => {
                let (index, shift) = (graph.with(Shr, place, 6), graph.with(And, place, 63));
                let word = graph.make(Form::Pick(index, words.to_vec()));
                graph.binary(Shr, word, shift)
            }
        };
        graph.field(shifted, 0, 1)
    }

    /// The bits of the members that lie in a universe.
    pub fn project(&mut self, set: &SetTerm, universe: &Arc<Set>) -> Lowered<Vec<Node>> {
        self.spend(universe.len() / 16 + 1)?;
        Ok(match set {
            SetTerm::Known(set) => {
                let words = self.known_bits(set, universe)?;
                words.into_iter().map(|word| self.graph.constant(word)).collect()
            }
            SetTerm::Choice(place, sets) => {
                let mut rows = Vec::new();
                for set in sets.iter() {
                    let set = set.to_set(&mut self.meter)?;
                    rows.push(self.known_bits(&set, universe)?);
                }
                let column = |word| self.graph.lookup(*place, rows.iter().map(|row| row[word]));
                (0..rows[0].len()).map(column).collect()
            }
            SetTerm::Bits(own, words) if is_same(own, universe) => words.clone(),
            SetTerm::Bits(own, words) => self.renumber(words, own, universe)?,
            SetTerm::Items(items) => self.project_items(items, universe)?,
            SetTerm::Combined(algebra, a, b) => {
                let arith = match algebra {
                    Algebra::Union => Or,
                    Algebra::Difference => Arith::AndNot,
                    Algebra::Intersection => And,
                    Algebra::Toggle => Arith::Xor,
                };
                let pairs = self.project(a, universe)?.into_iter().zip(self.project(b, universe)?);
                pairs.map(|(a, b)| self.graph.binary(arith, a, b)).collect()
            }
            SetTerm::Select(test, a, b) => {
                let pairs = self.project(a, universe)?.into_iter().zip(self.project(b, universe)?);
                pairs.map(|(a, b)| self.graph.select(*test, a, b)).collect()
            }
        })
    }

    /// The words of a set in another universe. Members that move by the same amount move together.
    fn renumber(&mut self, words: &[Node], own: &Set, universe: &Set) -> Lowered<Vec<Node>> {
        self.spend(own.len() / 2)?;
        let mut masks = BTreeMap::<_, i64>::new();
        for (member, from) in own.members().zip(0i64..) {
            let Some(to) = universe.place(&member).map(|to| to as i64) else { continue };
            *masks.entry((to / 64, from / 64, to % 64 - from % 64)).or_default() |=
                1 << (from % 64);
        }
        let mut parts = vec![Vec::new(); universe.len().div_ceil(64) as usize];
        for ((to, from, shift), mask) in masks {
            let bits = self.graph.with(And, words[from as usize], mask);
            parts[to as usize].push(self.graph.with(
                if shift < 0 { Shr } else { Shl },
                bits,
                shift.abs(),
            ));
        }
        Ok(self.unite(parts))
    }

    /// For each word, all the bits of its parts.
    fn unite(&mut self, parts: Vec<Vec<Node>>) -> Vec<Node> {
        let join = |bits| self.graph.fold(bits, |graph, a, b| graph.binary(Or, a, b));
        parts.into_iter().map(join).map(|word| word.unwrap_or(Node::ZERO)).collect()
    }

    fn known_bits(&mut self, set: &Set, universe: &Set) -> Lowered<Vec<i64>> {
        self.spend(set.len().min(universe.len()) / 4 + universe.len() / 64)?;
        let mut words = vec![0; universe.len().div_ceil(64) as usize];
        let smaller = if set.len() < universe.len() { set } else { universe };
        for place in
            smaller.members().filter(|m| set.contains(m)).filter_map(|m| universe.place(&m))
        {
            words[place as usize / 64] |= 1 << (place % 64);
        }
        Ok(words)
    }

    pub fn project_items(&mut self, items: &[Item], universe: &Arc<Set>) -> Lowered<Vec<Node>> {
        let mut words = vec![Vec::new(); universe.len().div_ceil(64) as usize];
        for Item { present, term } in items {
            let Some(place) = self.when(*present, |this| this.place_in(universe, term))? else {
                continue;
            };
            let bounds = self.graph[place].bounds;
            for word in
                bounds.least.max(0) / 64..=bounds.most.div_euclid(64).min(words.len() as i64 - 1)
            {
                self.spend(1)?;
                let shift = self.graph.offset(place, -64 * word);
                words[word as usize].push(if self.graph[shift].weight <= CHEAP {
                    self.graph.binary(Shl, *present, shift)
                } else {
                    let bit = self.graph.binary(Shl, Node::TRUE, shift);
                    self.graph.select(*present, bit, Node::ZERO)
                });
            }
        }
        Ok(self.unite(words))
    }

    /// A known set that holds every member that this one can have.
    fn cover(&mut self, set: &SetTerm) -> Lowered<Arc<Set>> {
        let members = match set {
            SetTerm::Known(set) | SetTerm::Bits(set, _) => return Ok(Arc::clone(set)),
            SetTerm::Choice(_, sets) => {
                self.spend(sets.iter().map(Value::len).fold(0, u64::saturating_add))?;
                sets.iter().flat_map(Value::members).collect()
            }
            SetTerm::Items(items) => items
                .iter()
                .map(|item| self.possible(&item.term))
                .collect::<Lowered<Vec<_>>>()?
                .concat(),
            SetTerm::Combined(Algebra::Difference, a, _) => return self.cover(a),
            SetTerm::Combined(Algebra::Intersection, a, b) => {
                return match (self.cover(a), self.cover(b)) {
                    (Ok(a), Ok(b)) => Ok(if a.len() <= b.len() { a } else { b }),
                    (Err(Stop::Unsupported), cover) | (cover, _) => cover,
                };
            }
            SetTerm::Combined(_, a, b) | SetTerm::Select(_, a, b) => {
                let (a, b) = (self.cover(a)?, self.cover(b)?);
                self.spend(a.len().saturating_add(b.len()) / 4)?;
                match (b.is_subset(&a), a.is_subset(&b)) {
                    (true, _) => return Ok(a),
                    (_, true) => return Ok(b),
                    _ => a.members().chain(b.members()).collect(),
                }
            }
        };
        Ok(Arc::new(Set::new(members, &mut self.meter)?))
    }

    /// All of a set as bits, if possible over the universe of a variable in it, whose words then
    /// serve as they are.
    pub fn bits(&mut self, set: &SetTerm) -> Lowered<(Arc<Set>, Vec<Node>)> {
        fn fitting<'a>(set: &'a SetTerm, cover: &Set) -> Option<&'a Arc<Set>> {
            match set {
                SetTerm::Bits(universe, _) => cover.is_subset(universe).then_some(universe),
                SetTerm::Combined(_, a, b) | SetTerm::Select(_, a, b) => {
                    fitting(a, cover).or_else(|| fitting(b, cover))
                }
                _ => None,
            }
        }
        let cover = self.cover(set)?;
        let universe = fitting(set, &cover).cloned().unwrap_or(cover);
        self.project(set, &universe).map(|words| (universe, words))
    }

    fn are_zero(&mut self, words: Vec<Node>) -> Node {
        let tests: Vec<_> = words.into_iter().map(|word| self.graph.with(Eq, word, 0)).collect();
        self.graph.all(tests)
    }

    fn is_empty(&mut self, algebra: Algebra, a: &Rc<SetTerm>, b: &Rc<SetTerm>) -> Lowered<Node> {
        let (_, words) = self.bits(&SetTerm::Combined(algebra, Rc::clone(a), Rc::clone(b)))?;
        Ok(self.are_zero(words))
    }

    pub fn is_subset(&mut self, a: &Rc<SetTerm>, b: &Rc<SetTerm>) -> Lowered<Node> {
        let SetTerm::Items(items) = &**a else { return self.is_empty(Algebra::Difference, a, b) };
        let mut tests = Vec::new();
        for Item { present, term } in items.iter() {
            let is_in = self.when(*present, |this| this.has(b, term))?;
            tests.push(self.graph.implies(*present, is_in.unwrap_or(Node::FALSE)));
        }
        Ok(self.graph.all(tests))
    }

    pub fn is_same_set(&mut self, a: &Rc<SetTerm>, b: &Rc<SetTerm>) -> Lowered<Node> {
        if [a, b].iter().any(|set| matches!(***set, SetTerm::Items(_))) {
            let both = [self.is_subset(a, b)?, self.is_subset(b, a)?];
            return Ok(self.graph.all(both));
        }
        self.is_empty(Algebra::Toggle, a, b)
    }

    /// Whether all of a set lies in a universe.
    pub fn is_within(&mut self, set: &Rc<SetTerm>, universe: &Arc<Set>) -> Lowered<Node> {
        let known = Rc::new(SetTerm::Known(Arc::clone(universe)));
        let (algebra, a, b) = match &**set {
            SetTerm::Known(own) | SetTerm::Bits(own, _) if own.is_subset(universe) => {
                return Ok(Node::TRUE);
            }
            SetTerm::Combined(algebra, a, b) => (*algebra, a, b),
            _ => return self.is_subset(set, &known),
        };
        match (algebra, self.is_within(a, universe)?) {
            (Algebra::Difference | Algebra::Intersection, Node::TRUE) => Ok(Node::TRUE),
            (Algebra::Union, first) | (Algebra::Toggle, first @ Node::TRUE) => {
                let second = self.is_within(b, universe)?;
                Ok(self.graph.all([first, second]))
            }
            (Algebra::Intersection, _) if self.is_within(b, universe)? == Node::TRUE => {
                Ok(Node::TRUE)
            }
            _ => self.is_subset(set, &known),
        }
    }

    pub fn size(&mut self, set: &SetTerm) -> Lowered<Node> {
        if let SetTerm::Items(items) = set
            && items.len() <= FEW_ITEMS
        {
            let mut size = Node::ZERO;
            for (place, item) in items.iter().enumerate() {
                let earlier = SetTerm::Items(items[..place].into());
                let repeats = self.when(item.present, |this| this.has(&earlier, &item.term))?;
                let is_new = self.graph.not(repeats.unwrap_or(Node::TRUE));
                let counts = self.graph.all([item.present, is_new]);
                size = self.graph.binary(Arith::Add, size, counts);
            }
            return Ok(size);
        }
        let (_, words) = self.bits(set)?;
        Ok(self.ones(&words))
    }

    pub fn ones(&mut self, words: &[Node]) -> Node {
        words.iter().fold(Node::ZERO, |sum, &word| self.graph.binary(Ones, word, sum))
    }

    pub fn reach(&mut self, start: &Term, cells: &Term) -> Lowered<Term> {
        let (cells, seed) = (self.set_of(cells)?, SetTerm::Items([start.clone().into()].into()));
        let (universe, words) =
            self.bits(&SetTerm::Combined(Algebra::Union, cells, Rc::new(seed)))?;
        let table = self.cached(&universe, Purpose::Neighbours, |this| {
            this.spend(universe.len())?;
            let cells = (0..).zip(universe.members().filter_map(|cell| cell.vector()));
            let neighbours = cells.flat_map(|(own, (row, column))| {
                DIRECTIONS.map(|(down, across)| {
                    let next = row.checked_add(down).zip(column.checked_add(across));
                    next.and_then(|next| universe.place(&next.into())).unwrap_or(own) as i64
                })
            });
            Ok(this.graph.table(Lookup::new(0, neighbours)))
        })?;
        let (start, count) = (self.place_in(&universe, start)?, words.len());
        let flood = self.graph.make(Form::Flood(table, start, words));
        let words = (0..count).map(|word| self.graph.make(Form::Result(flood, word))).collect();
        Self::set(SetTerm::Bits(universe, words))
    }
}
