//! Going through a collection, by unrolling or by a loop.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::term::{Item, Term};
use crate::compile::graph::Arith::Le;
use crate::compile::graph::{Bounds, Carry, Form, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::value::{Set, Value};

/// The members of a collection, numbered from `first` to `last`.
pub(crate) struct Sequence {
    first: Node,
    last: Node,
    source: Source,
}

enum Source {
    /// The numbers themselves.
    Numbers,
    Known(Value),
    /// The members of several known collections, one after another.
    Joined(Rc<[Value]>),
    Items(Rc<[Item]>),
    Bits(Arc<Set>, Vec<Node>),
}

/// A loop over a sequence.
pub(crate) struct Walk {
    pub place: Carry,
    pub running: Node,
    pub item: Item,
}

/// How well a sequence repays unrolling.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// It has the same members in every state, or is written out.
    Fixed,
    /// It is a subset, which a loop goes through by its set bits.
    Subset,
    /// Its ends depend on the state.
    Varying,
}

impl Sequence {
    /// Whether its members are known scalars or vectors, which a loop has as cheaply as unrolled code.
    pub fn is_numeric(&self) -> bool {
        let is_numeric = |member: Value| member.code().is_some() || member.vector().is_some();
        matches!(&self.source, Source::Known(value) if value.members().all(is_numeric))
    }

    pub fn shape(&self) -> Shape {
        match self.source {
            Source::Known(_) | Source::Items(_) => Shape::Fixed,
            Source::Bits(..) => Shape::Subset,
            Source::Numbers | Source::Joined(_) => Shape::Varying,
        }
    }
}

impl Lowering<'_> {
    pub fn sequence(&mut self, collection: &Term) -> Lowered<Sequence> {
        let (len, source) = match collection {
            &Term::Range(first, last) => {
                return Ok(Sequence { first, last, source: Source::Numbers });
            }
            Term::Choice(place, collections) => return self.joined(*place, collections),
            Term::Known(value) => (value.len(), Source::Known(value.clone())),
            Term::List(items) => (items.len() as u64, Source::Items(Rc::clone(items))),
            Term::Array(_, elements) => (
                elements.len() as u64,
                Source::Items(elements.iter().cloned().map(Item::from).collect()),
            ),
            Term::Set(set) => {
                let (universe, words) = self.bits(set)?;
                (universe.len(), Source::Bits(universe, words))
            }
            Term::Scalar(..) => (1, Source::Items([collection.clone().into()].into())),
            Term::Vector(..) | Term::Record(..) => return Err(Stop::Unsupported),
        };
        Ok(Sequence { first: Node::ZERO, last: self.graph.constant(len as i64 - 1), source })
    }

    /// One of some known collections, such as the edges that leave a vertex.
    fn joined(&mut self, place: Node, collections: &[Value]) -> Lowered<Sequence> {
        let (mut members, mut starts) = (Vec::new(), vec![0]);
        for collection in collections {
            self.spend(collection.len())?;
            members.extend(collection.members());
            starts.push(members.len() as i64);
        }
        let first = self.graph.lookup(place, starts[..collections.len()].iter().copied());
        let last = self.graph.lookup(place, starts[1..].iter().map(|end| end - 1));
        Ok(Sequence { first, last, source: Source::Joined(members.into()) })
    }

    /// Every number that a member can have.
    pub fn extent(&self, sequence: &Sequence) -> Bounds {
        Bounds::new(self.graph[sequence.first].bounds.least, self.graph[sequence.last].bounds.most)
    }

    /// Everything that a collection can hold, in order, and when it does.
    pub fn items(&mut self, collection: &Term) -> Lowered<Vec<Item>> {
        let sequence = self.sequence(collection)?;
        self.unroll(&sequence)
    }

    pub fn unroll(&mut self, sequence: &Sequence) -> Lowered<Vec<Item>> {
        let (extent, mut items) = (self.extent(sequence), Vec::new());
        self.spend(extent.count())?;
        if let Source::Known(value) = &sequence.source {
            return Ok(value.members().map(|member| Term::Known(member).into()).collect());
        }
        for place in extent.least..=extent.most {
            self.spend(1)?;
            let place = self.graph.constant(place);
            let Item { present, term } = self.item_at(sequence, place)?;
            let bit = match &sequence.source {
                Source::Bits(_, words) => self.bit(words, place),
                _ => self.graph.between(place, sequence.first, sequence.last),
            };
            let present = self.graph.all([bit, present]);
            items.extend((present != Node::FALSE).then_some(Item { present, term }));
        }
        Ok(items)
    }

    /// Opens a loop over a sequence that can have members.
    pub fn walk(&mut self, sequence: &Sequence) -> Lowered<Walk> {
        let (extent, mut first) = (self.extent(sequence), sequence.first);
        let beyond = match &sequence.source {
            Source::Bits(_, words) => words.len() as i64 * 64,
            _ => self.graph[first].bounds.most.max(extent.most + 1),
        };
        let variable = self.graph.carried(Bounds::new(extent.least, beyond));
        let mut next = self.graph.offset(variable, 1);
        if let Source::Bits(_, words) = &sequence.source {
            [first, next] =
                [first, next].map(|from| self.graph.make(Form::NextOne(from, words.clone())));
        }
        let (running, place) =
            (self.graph.binary(Le, variable, sequence.last), self.graph.assume(variable, extent));
        Ok(Walk {
            place: Carry { variable, first, next },
            running,
            item: self.item_at(sequence, place)?,
        })
    }

    fn item_at(&mut self, sequence: &Sequence, place: Node) -> Lowered<Item> {
        let term = match &sequence.source {
            Source::Numbers => self.int(place),
            Source::Known(value) => self.member_at(value, place)?,
            Source::Bits(universe, _) => {
                self.member_at(&Value::Set(Arc::clone(universe)), place)?
            }
            Source::Joined(members) => self.choose(place, Rc::clone(members))?,
            Source::Items(items) => {
                if let Some(place) = self.graph.as_constant(place) {
                    return Ok(items[place as usize].clone());
                }
                let (present, terms): (Vec<_>, Vec<_>) =
                    items.iter().map(|item| (item.present, item.term.clone())).unzip();
                return Ok(Item {
                    present: self.graph.pick(place, &present),
                    term: self.pick(place, &terms)?,
                });
            }
        };
        Ok(term.into())
    }

    /// A member of a known collection, by a place that is within range.
    pub fn member_at(&mut self, collection: &Value, place: Node) -> Lowered<Term> {
        if let Some((first, _)) = collection.span() {
            let number = self.graph.offset(place, first);
            return Ok(self.int(number));
        }
        if let (Value::Set(set), Some(place)) = (collection, self.graph.as_constant(place)) {
            return set.member(place as u64).map(Term::Known).ok_or(Stop::Fails);
        }
        self.spend(collection.len() / 4)?;
        self.choose(place, collection.members().collect())
    }
}
