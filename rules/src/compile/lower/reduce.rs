//! `sum`, `min`, `max`, `all`, `any` and `first`.
//!
//! Each reduction is an associative way to combine partial results, so the same few lines serve an
//! unrolled comprehension and the body of a loop.

use super::Lowering;
use super::sequence::Sequence;
use super::term::{Item, Sort, Term};
use crate::compile::graph::{Arith, Bounds, Carry, Form, Graph, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::tree::{Binder, Expr, Kind, Reduce, Reduction};
use crate::types::Type;
use crate::value::Value;

/// So many members are always unrolled.
const FEW: u64 = 4;
/// The most items that `first` tries one after another without a loop.
const CHAIN: usize = 32;

/// A way to combine items. `List` unites sets, each of which is given as its words.
pub(super) struct Fold<'a, L> {
    pub reduction: Reduction,
    pub item: &'a Expr,
    pub of_item: &'a dyn Fn(&mut L, Term) -> Lowered<Partial>,
}

/// The result of some of the items.
#[derive(Clone)]
pub(super) struct Partial {
    /// That evaluating them has no error.
    pub sound: Node,
    /// The sum, the truth, or whether there is an item to choose.
    pub total: Node,
    /// The numbers of the chosen item, or the words of the set.
    pub chosen: Vec<Node>,
}

impl Partial {
    pub fn of(total: Node, chosen: Vec<Node>) -> Self {
        Self { sound: Node::TRUE, total, chosen }
    }

    fn empty(reduction: Reduction) -> Self {
        let total = if reduction == Reduction::All { Node::TRUE } else { Node::ZERO };
        Self { sound: Node::TRUE, total, chosen: Vec::new() }
    }

    /// Whether later items are not evaluated.
    fn is_decided(&self, reduction: Reduction, graph: &mut Graph) -> Node {
        match reduction {
            Reduction::All => graph.not(self.total),
            Reduction::Any | Reduction::First => self.total,
            _ => Node::FALSE,
        }
    }

    /// The result if the items are there only when `test` holds.
    fn guarded(mut self, test: Node, reduction: Reduction, graph: &mut Graph) -> Self {
        if reduction == Reduction::List {
            self.chosen.iter_mut().for_each(|word| *word = graph.select(test, *word, Node::ZERO));
        }
        let total = match reduction {
            Reduction::All => graph.implies(test, self.total),
            _ => graph.select(test, self.total, Node::ZERO),
        };
        Self { sound: graph.implies(test, self.sound), total, ..self }
    }

    fn then(self, later: Self, reduction: Reduction, graph: &mut Graph) -> Self {
        let (a, b) = (self.total, later.total);
        let is_decided =
            if later.sound == Node::TRUE { Node::TRUE } else { self.is_decided(reduction, graph) };
        let mut sound = vec![self.sound, graph.any([is_decided, later.sound])];
        let total = match reduction {
            Reduction::All => graph.all([a, b]),
            Reduction::Sum => {
                sound.push(graph.binary(Arith::AddFits, a, b));
                graph.binary(Arith::Add, a, b)
            }
            _ => graph.any([a, b]),
        };
        let chosen = match (reduction, &self.chosen[..], &later.chosen[..]) {
            (_, [], chosen) | (_, chosen, []) => chosen.to_vec(),
            (Reduction::Min, &[x], &[y]) if [a, b] == [Node::TRUE; 2] => {
                vec![graph.binary(Arith::Min, x, y)]
            }
            (Reduction::Max, &[x], &[y]) if [a, b] == [Node::TRUE; 2] => {
                vec![graph.binary(Arith::Max, x, y)]
            }
            (Reduction::List, old, new) => {
                old.iter().zip(new).map(|(&old, &new)| graph.binary(Arith::Or, old, new)).collect()
            }
            (Reduction::First, old, new) => {
                old.iter().zip(new).map(|(&old, &new)| graph.select(a, old, new)).collect()
            }
            (_, old, new) => {
                let is_better = match reduction {
                    Reduction::Min => graph.precedes(new, old, true),
                    _ => graph.precedes(old, new, true),
                };
                let wins = graph.implies(a, is_better);
                let wins = graph.all([b, wins]);
                new.iter().zip(old).map(|(&new, &old)| graph.select(wins, new, old)).collect()
            }
        };
        Self { sound: graph.all(sound), total, chosen }
    }
}

impl Lowering<'_> {
    pub fn reduce(&mut self, reduce: &Reduce) -> Lowered<Term> {
        let sort = match reduce.item.ty {
            _ if reduce.reduction == Reduction::List => {
                return Ok(Term::List(self.collect(reduce, false)?.into()));
            }
            Type::Int => Some(Sort::Int),
            Type::Bool => Some(Sort::Bool),
            Type::Char => Some(Sort::Char),
            Type::Vector => None,
            _ => {
                let items = self.collect(reduce, false)?;
                let best = self.best(&items, reduce.reduction)?;
                return self.or_else(best, reduce);
            }
        };
        let is_total = matches!(reduce.reduction, Reduction::Sum | Reduction::All | Reduction::Any);
        let of_item = &|this: &mut Self, item: Term| {
            let (_, numbers) = this.graph.numbers(&item).ok_or(Stop::Unsupported)?;
            Ok(if is_total {
                Partial::of(numbers[0], Vec::new())
            } else {
                Partial::of(Node::TRUE, numbers)
            })
        };
        // A set is in order, so its least member is its first.
        let reduction = match (reduce.reduction, &reduce.binders[..], &reduce.item.kind) {
            (
                Reduction::Min,
                [Binder { iterates: true, source, filter: None, .. }],
                &Kind::Local(local),
            ) if local == self.locals.len() && matches!(source.ty, Type::Set(_)) => {
                Reduction::First
            }
            _ => reduce.reduction,
        };
        if reduction != reduce.reduction
            && self.graph.is_literal
            && let Some(least) =
                self.tried(|this| this.least_of_flood(&reduce.binders[0].source))?
        {
            return self.or_else(Some(least), reduce);
        }
        let fold = Fold { reduction, item: &reduce.item, of_item };
        let Partial { sound, total, chosen } = self.partial(&fold, &reduce.binders)?;
        self.require(sound)?;
        if is_total {
            return Ok(self.graph.term(sort, &[total]));
        }
        let best = (!chosen.is_empty()).then(|| self.graph.term(sort, &chosen));
        self.or_else(best.map(|term| Item { present: total, term }), reduce)
    }

    /// The least member of a set that a flood fills, by its place. A chain of unknown choices would
    /// hide that its row and its column belong together.
    fn least_of_flood(&mut self, set: &Expr) -> Lowered<Item> {
        let set = self.lower(set)?.as_set().ok_or(Stop::Unsupported)?;
        let (universe, words) = self.bits(&set)?;
        if !words.iter().any(|&word| self.graph[word].has_loop) {
            return Err(Stop::Unsupported);
        }
        let filled = Vec::from_iter(words.iter().map(|&word| self.graph.with(Arith::Ne, word, 0)));
        let place = self.graph.make(Form::NextOne(Node::ZERO, words));
        let place = self.graph.assume(place, Bounds::new(0, universe.len() as i64 - 1));
        Ok(Item {
            present: self.graph.any(filled),
            term: self.member_at(&Value::Set(universe), place)?,
        })
    }

    /// The chosen item where there is one, and elsewhere the default or an error.
    fn or_else(&mut self, best: Option<Item>, reduce: &Reduce) -> Lowered<Term> {
        let is_empty = best.as_ref().map_or(Node::TRUE, |best| self.graph.not(best.present));
        let otherwise =
            self.when(is_empty, |this| this.lower(reduce.otherwise.as_ref().ok_or(Stop::Fails)?))?;
        match (best, otherwise) {
            (Some(best), Some(otherwise)) => self.select(best.present, &best.term, &otherwise),
            (best, otherwise) => best.map(|best| best.term).or(otherwise).ok_or(Stop::Fails),
        }
    }

    /// The first, least or greatest of items that are not just numbers, by halves.
    fn best(&mut self, items: &[Item], reduction: Reduction) -> Lowered<Option<Item>> {
        if items.len() < 2 {
            return Ok(items.first().cloned());
        }
        let (early, late) = items.split_at(items.len() / 2);
        let (Some(a), Some(b)) = (self.best(early, reduction)?, self.best(late, reduction)?) else {
            return Ok(None);
        };
        let both = self.graph.all([a.present, b.present]);
        let stays = self.when(both, |this| match reduction {
            Reduction::Min => this.precedes(&a.term, &b.term, false),
            Reduction::Max => this.precedes(&b.term, &a.term, false),
            _ => Ok(Node::TRUE),
        })?;
        let stays = [a.present, self.graph.implies(b.present, stays.unwrap_or(Node::TRUE))];
        let stays = self.graph.all(stays);
        let term = self.select(stays, &a.term, &b.term)?;
        Ok(Some(Item { present: self.graph.any([a.present, b.present]), term }))
    }

    /// The first place, from `from` on, of a member of a known collection that passes a binder's
    /// filter; or else its length.
    pub fn next_passing(&mut self, binder: &Binder, source: &Value, from: Node) -> Lowered<Node> {
        let [last, end] = [-1, 0].map(|by| self.graph.constant(source.len() as i64 + by));
        let places = self.sequence(&Term::Range(from, last))?;
        let found = self.looped(&places, Reduction::First, |this, place| {
            let place = this.number(&place.term)?;
            this.partial_when(Node::TRUE, Reduction::First, |this| {
                let member = this.member_at(source, place)?;
                Ok(Partial::of(this.bind(binder, member)?, vec![place]))
            })
        })?;
        self.require(found.sound)?;
        Ok(found.chosen.first().map_or(end, |&place| self.graph.select(found.total, place, end)))
    }

    /// Gives a binder's name its term, and returns the binder's filter.
    pub(super) fn bind(&mut self, binder: &Binder, term: Term) -> Lowered<Node> {
        self.locals.push(term);
        binder.filter.as_ref().map_or(Ok(Node::TRUE), |filter| self.number_of(filter))
    }

    /// The result of what `lower` gives, in the states where `test` holds.
    fn partial_when(
        &mut self,
        test: Node,
        reduction: Reduction,
        lower: impl FnOnce(&mut Self) -> Lowered<Partial>,
    ) -> Lowered<Partial> {
        if test == Node::FALSE {
            return Ok(Partial::empty(reduction));
        }
        let (sound, partial) = self.scoped(lower)?;
        let mut partial = partial.unwrap_or(Partial::empty(reduction));
        partial.sound = self.graph.all([sound, partial.sound]);
        Ok(partial.guarded(test, reduction, &mut self.graph))
    }

    pub(super) fn partial(
        &mut self,
        fold: &Fold<'_, Self>,
        binders: &[Binder],
    ) -> Lowered<Partial> {
        let reduction = fold.reduction;
        let Some((binder, rest)) = binders.split_first() else {
            let item = self.lower(fold.item)?;
            return (fold.of_item)(self, item);
        };
        let of_item = |this: &mut Self, item: Item| {
            this.partial_when(item.present, reduction, |this| {
                let passes = this.bind(binder, item.term)?;
                this.partial_when(passes, reduction, |this| this.partial(fold, rest))
            })
        };
        let sequence =
            self.bound(binders, Some(fold.item).filter(|_| reduction == Reduction::Any))?;
        let (count, mut most) = (self.extent(&sequence).count(), self.most_unrolled(&sequence));
        if reduction == Reduction::First && !sequence.is_written_out() {
            most = most.min(CHAIN as u64);
        }
        if count > most.max(FEW) {
            match self.looped(&sequence, reduction, of_item) {
                Err(stop) if self.can_unroll(&stop, &sequence) => {}
                result => return result,
            }
        }
        let items = self.unroll(&sequence)?;
        let mut partials: Vec<Partial> = self.copied(items.len() as u64, |this| {
            items.into_iter().map(|item| of_item(this, item)).collect()
        })?;
        // To know which checks an early stop skips, unrolled code would compute the items again.
        let stops_early = matches!(reduction, Reduction::All | Reduction::Any | Reduction::First);
        if count > FEW
            && stops_early
            && partials.iter().any(|part| part.sound != Node::TRUE)
            && sequence.is_numeric()
            && let Some(whole) = self.tried(|this| this.looped(&sequence, reduction, of_item))?
        {
            return Ok(whole);
        }
        // In a chain, each item is looked at only if those before it are absent.
        while reduction == Reduction::First && partials.len() > 1 {
            let chain = |parts: &[Partial]| {
                parts.iter().cloned().rev().reduce(|b, a| a.then(b, reduction, &mut self.graph))
            };
            partials = partials.chunks(CHAIN).filter_map(chain).collect();
        }
        let whole = self.graph.fold(partials, |graph, a, b| a.then(b, reduction, graph));
        Ok(whole.unwrap_or(Partial::empty(reduction)))
    }

    /// Lowers something of which unrolling makes `count` copies.
    pub(super) fn copied<T>(
        &mut self,
        count: u64,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let copies = self.copies;
        self.copies /= count.max(1);
        let result = lower(self);
        self.copies = copies;
        result
    }

    fn looped(
        &mut self,
        sequence: &Sequence,
        reduction: Reduction,
        of_item: impl Fn(&mut Self, Item) -> Lowered<Partial>,
    ) -> Lowered<Partial> {
        let (walk, count) = (self.walk(sequence)?, self.extent(sequence).count());
        let (step, graph) = (of_item(self, walk.item)?, &mut self.graph);
        let total = match reduction {
            Reduction::Sum => {
                let times = Bounds::new(0, count.try_into().unwrap_or(i64::MAX));
                Arith::Mul.bounds(graph[step.total].bounds, times)
            }
            _ => Bounds::TRUTH,
        };
        let is_union = reduction == Reduction::List;
        let widened = |own: Bounds| if is_union { Arith::Or.bounds(own, own) } else { own };
        let so_far = Partial {
            sound: Node::TRUE,
            total: graph.carried(total),
            chosen: step
                .chosen
                .iter()
                .map(|&part| graph.carried(widened(graph[part].bounds)))
                .collect(),
        };
        let is_decided = so_far.is_decided(reduction, graph);
        let next = match is_decided {
            Node::FALSE => so_far.clone().then(step, reduction, graph),
            _ => step,
        };
        let running = [walk.running, graph.not(is_decided)];
        let first = Partial::empty(reduction).total;
        let mut carries = vec![Carry { variable: so_far.total, first, next: next.total }];
        for (&variable, &next) in so_far.chosen.iter().zip(&next.chosen) {
            carries.push(Carry {
                variable,
                first: if is_union {
                    Node::ZERO
                } else {
                    graph.constant(graph[variable].bounds.least)
                },
                next,
            });
        }
        let results = carries.len();
        let has_check = next.sound != Node::TRUE;
        if has_check {
            // This is always true, but to require it makes the loop run even if its value is unused.
            let variable = graph.carried(Bounds::TRUTH);
            carries.push(Carry { variable, first: Node::TRUE, next: variable });
        }
        carries.push(walk.place);
        let running = graph.all(running);
        let whole = graph.make(Form::Loop(carries, running, next.sound));
        let mut result = |index| graph.make(Form::Result(whole, index));
        let sound = if has_check { result(results) } else { Node::TRUE };
        Ok(Partial { sound, total: result(0), chosen: (1..results).map(result).collect() })
    }
}
