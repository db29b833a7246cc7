//! Going through a collection, by unrolling or by a loop.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::cache::Purpose;
use super::choices::{Column, Runs};
use super::term::{Item, Term};
use crate::compile::graph::Arith::Le;
use crate::compile::graph::{Bounds, Carry, Form, Lookup, Node, TableId};
use crate::compile::stop::{Lowered, Stop};
use crate::eval::index::Query;
use crate::tree::{Binder, Expr};
use crate::value::{Set, Value};

/// The most members of a fixed collection that a comprehension unrolls.
const MOST_UNROLLED: u64 = 1024;

/// The members of a collection, numbered from `first` to `last`.
pub(crate) struct Sequence {
    first: Node,
    last: Node,
    /// Bounds on its length, if it is one run among many.
    lengths: Option<Bounds>,
    source: Source,
}

enum Source {
    /// The numbers themselves.
    Numbers,
    Known(Value),
    /// The members of several known collections, one after another.
    Joined(Column),
    /// The members of a known collection, at the places that a table gives.
    Matches(TableId, Value),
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
pub(crate) enum Membership {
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

    /// Whether its members are computed anyway, so that a loop would only have to pick among them.
    pub fn is_written_out(&self) -> bool {
        matches!(self.source, Source::Items(_))
    }

    pub fn shape(&self) -> Membership {
        match self.source {
            Source::Known(_) | Source::Items(_) => Membership::Fixed,
            Source::Bits(..) => Membership::Subset,
            Source::Numbers | Source::Joined(_) | Source::Matches(..) => Membership::Varying,
        }
    }
}

impl Lowering<'_> {
    pub fn sequence(&mut self, collection: &Term) -> Lowered<Sequence> {
        let (len, source) = match collection {
            &Term::Range(first, last) => {
                return Ok(Sequence { first, last, lengths: None, source: Source::Numbers });
            }
            Term::Choice(place, collections) => {
                let (runs, members) = self.joined(collections)?;
                return Ok(self.run(runs, *place, Source::Joined(members)));
            }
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
        let last = self.graph.constant(len as i64 - 1);
        Ok(Sequence { first: Node::ZERO, last, lengths: None, source })
    }

    /// The values that the first of some binders gives its name, less those that an index rules
    /// out. Nothing comes of the binders unless `condition` holds.
    pub fn bound(&mut self, binders: &[Binder], condition: Option<&Expr>) -> Lowered<Sequence> {
        let source = self.lower(&binders[0].source)?;
        if !binders[0].iterates {
            return self.sequence(&Term::List([source.into()].into()));
        }
        let Term::Known(known) = &source else { return self.sequence(&source) };
        let query = Query { binders, condition, local: self.locals.len(), source: known };
        let index =
            query.is_long().then(|| query.index(&self.world.constants, &mut self.meter, true));
        let Some(index) = index.transpose()?.flatten() else { return self.sequence(&source) };
        self.granted.extend(index.granted);
        self.locals.resize(index.scope, Term::Known(Value::Int(0)));
        let probe = self.lower(&index.probe);
        self.locals.truncate(query.local);
        let probe = probe?;
        if let Term::Known(key) = &probe {
            let members = index.matches(key).iter().filter_map(|&at| known.member(at.into()));
            let members = Value::list(members.collect(), &mut self.meter)?;
            return self.sequence(&Term::Known(members));
        }
        let (mut runs, places) = self.cached(&index, Purpose::Joined, |this| {
            this.spend(index.places.len() as u64 / 4)?;
            let places = Lookup::new(0, index.places.iter().map(|&place| place.into()));
            Ok((this.runs(&index.starts), this.graph.table(places)))
        })?;
        runs.lengths.least = 0;
        let key = self.place_in(&index.keys, &probe)?;
        Ok(self.run(runs, key, Source::Matches(places, known.clone())))
    }

    fn run(&mut self, runs: Runs, run: Node, source: Source) -> Sequence {
        let [first, last] = self.ends(runs, run);
        Sequence { first, last, lengths: Some(runs.lengths), source }
    }

    /// How many items unrolling gives, at most.
    pub fn longest(&self, sequence: &Sequence) -> u64 {
        sequence.lengths.map_or(self.extent(sequence).count(), |lengths| lengths.most as u64)
    }

    /// Whether to unroll a sequence whose loop met a stop. Each member then has fewer values.
    pub fn can_unroll(&self, stop: &Stop, sequence: &Sequence) -> bool {
        matches!(stop, Stop::Unsupported | Stop::Obstacle(..))
            && (self.graph.is_literal || self.longest(sequence) <= MOST_UNROLLED)
    }

    /// The most members of a sequence that are unrolled because they are the same in every state.
    pub fn most_unrolled(&self, sequence: &Sequence) -> u64 {
        if sequence.shape() == Membership::Fixed { MOST_UNROLLED.min(self.copies) } else { 1 }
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
        self.spend(self.longest(sequence))?;
        if let Source::Known(value) = &sequence.source {
            return Ok(value.members().map(|member| Term::Known(member).into()).collect());
        }
        if let Some(lengths) = sequence.lengths {
            for nth in 0..lengths.most {
                let place = self.graph.offset(sequence.first, nth);
                let present = match nth < lengths.least {
                    true => Node::TRUE,
                    false => self.graph.binary(Le, place, sequence.last),
                };
                let item = self.when(present, |this| this.item_at(sequence, place))?;
                items.extend(item.map(|item| Item { present, ..item }));
            }
            return Ok(items);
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
        if self.graph.is_literal {
            return Err(Stop::Unsupported);
        }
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
            Source::Joined(members) => self.at(members, place)?,
            Source::Matches(places, collection) => {
                let place = self.graph.make(Form::Lookup(*places, place));
                self.member_at(collection, place)?
            }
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
}
