//! Comprehensions that give a collection.
//!
//! A list is unrolled into everything that it can hold. Where that is much, and only its length or
//! the set of its members is wanted, a loop over what it does hold is shorter and faster.

use std::cell::RefCell;
use std::mem::discriminant;
use std::sync::Arc;

use super::Lowering;
use super::reduce::{Fold, Partial};
use super::term::{Item, SetTerm, Term};
use crate::compile::graph::Node;
use crate::compile::stop::{Lowered, Stop};
use crate::layout::Coding;
use crate::tree::{Binder, Expr, Kind, Reduce, Reduction};
use crate::value::{Op, Set, Value};

/// The most members of a collection that is unrolled, although they depend on the state.
const SHORT: u64 = 16;
/// The most members that a set which is made by a loop can have.
const MOST_GATHERED: u64 = 1 << 14;

/// Whether it is a list comprehension, or calls a function that is one.
pub(super) fn is_comprehension(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Call(body, _) => is_comprehension(body),
        kind => matches!(kind, Kind::Reduce(reduce) if reduce.reduction == Reduction::List),
    }
}

/// The known set that a set must lie in, if there is one.
type Domain<'a> = Option<&'a Arc<Set>>;

impl Lowering<'_> {
    /// The value that is assigned to a subset of `domain`. A comprehension then gathers its members
    /// in the domain's words, however many values the bounds of its item would allow.
    pub(super) fn subset(&mut self, expr: &Expr, domain: &Arc<Set>) -> Lowered<Term> {
        let gathered = self.tried(|this| this.gathered(expr, domain))?;
        gathered.map_or_else(|| self.lower(expr), Ok)
    }

    fn gathered(&mut self, expr: &Expr, domain: &Arc<Set>) -> Lowered<Term> {
        match &expr.kind {
            _ if self.is_known(expr) => Err(Stop::Unsupported),
            Kind::Call(body, arguments) => self.call(arguments, |this| this.gathered(body, domain)),
            Kind::Apply(op @ Op::SetOf, list) => self.summarise(op, &list[0], Some(domain)),
            _ => Err(Stop::Unsupported),
        }
    }

    /// `len` or `set` of a [comprehension](is_comprehension).
    pub(super) fn summarise(&mut self, op: &Op, list: &Expr, domain: Domain<'_>) -> Lowered<Term> {
        let reduce = match &list.kind {
            Kind::Call(body, arguments) => {
                return self.call(arguments, |this| this.summarise(op, body, domain));
            }
            Kind::Reduce(reduce) if reduce.reduction == Reduction::List => reduce,
            _ => return Err(Stop::Unsupported),
        };
        let items = match self.tried(|this| this.collect(reduce, true))? {
            Some(items) => items,
            None => match self.tried(|this| this.by_loop(op, reduce, domain))? {
                Some(term) => return Ok(term),
                None => self.collect(reduce, false)?,
            },
        };
        self.apply(op, &[Term::List(items.into())])
    }

    /// The items of a comprehension. If it must be `short`, a long one is unsupported.
    pub(super) fn collect(&mut self, reduce: &Reduce, short: bool) -> Lowered<Vec<Item>> {
        let mut items = Vec::new();
        self.append(&reduce.binders, (&reduce.item, short), Node::TRUE, &mut items)?;
        Ok(items)
    }

    /// Appends items that are there only when `present` holds.
    fn append(
        &mut self,
        binders: &[Binder],
        (item, short): (&Expr, bool),
        present: Node,
        items: &mut Vec<Item>,
    ) -> Lowered<()> {
        let Some((binder, rest)) = binders.split_first() else {
            items.push(Item { present, term: self.lower(item)? });
            return Ok(());
        };
        let sequence = self.bound(binders, None)?;
        let count = self.longest(&sequence);
        if short && count > SHORT.min(self.copies).max(self.most_unrolled(&sequence)) {
            return Err(Stop::Unsupported);
        }
        let members = self.unroll(&sequence)?;
        self.copied(count, |this| {
            members.into_iter().try_for_each(|member| {
                let append = |this: &mut Self| {
                    let passes = this.bind(binder, member.term)?;
                    let present = this.graph.all([present, member.present, passes]);
                    this.when(passes, |this| this.append(rest, (item, short), present, items))
                };
                this.when(member.present, append).map(drop)
            })
        })
    }

    fn by_loop(&mut self, op: &Op, reduce: &Reduce, domain: Domain<'_>) -> Lowered<Term> {
        let fold =
            |this: &mut Self, reduction, of_item: &dyn Fn(&mut Self, Term) -> Lowered<Partial>| {
                this.partial(&Fold { reduction, item: &reduce.item, of_item }, &reduce.binders)
            };
        if *op == Op::Len {
            let count =
                fold(self, Reduction::Sum, &|_, _| Ok(Partial::of(Node::TRUE, Vec::new())))?;
            return self.require(count.sound).map(|()| self.int(count.total));
        }
        let universe = match domain {
            Some(domain) => Arc::clone(domain),
            None => {
                // A first pass, whose nodes are never used, finds what the members can be.
                let possible = RefCell::new(Vec::new());
                fold(self, Reduction::List, &|this, item| {
                    possible.borrow_mut().extend(this.possible(&item)?);
                    Ok(Partial::of(Node::FALSE, Vec::new()))
                })?;
                self.universe(possible.into_inner())?
            }
        };
        let Partial { sound, mut chosen, .. } = fold(self, Reduction::List, &|this, item| {
            if domain.is_some() {
                let is_within = this.is_in(&universe, &item)?;
                this.require(is_within)?;
            }
            Ok(Partial::of(Node::FALSE, this.project_items(&[item.into()], &universe)?))
        })?;
        chosen.resize(universe.len().div_ceil(64) as usize, Node::ZERO);
        self.require(sound)?;
        Self::set(SetTerm::Bits(universe, chosen))
    }

    /// A set that holds some values: if there is one that fits, the domain of a subset in the state,
    /// whose words then combine with the new ones as they are.
    fn universe(&mut self, values: Vec<Value>) -> Lowered<Arc<Set>> {
        let own = Set::new(values, &mut self.meter)?;
        if own.len() > MOST_GATHERED {
            return Err(Stop::Unsupported);
        }
        let sort = |set: &Set| {
            let first =
                set.member(0).filter(|first| first.code().is_some() || first.vector().is_some());
            first.as_ref().map(discriminant)
        };
        let slots = self.world.layout.variables.iter().filter_map(|placed| placed.slots.first());
        let mut domains =
            slots.filter(|slot| matches!(slot.coding, Coding::Bits(_))).map(|slot| &slot.domain);
        let is_fit = |domain: &&Arc<Set>| {
            sort(&own).is_some() && sort(&own) == sort(domain) && own.is_subset(domain)
        };
        Ok(domains.find(is_fit).cloned().unwrap_or_else(|| Arc::new(own)))
    }
}
