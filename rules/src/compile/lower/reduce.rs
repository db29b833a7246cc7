//! Comprehensions, and `sum`, `min`, `max`, `all`, `any` and `first` over them.
//!
//! Each reduction is an associative way to combine partial results, so the same few lines serve an
//! unrolled comprehension and the body of a loop.

use super::Lowering;
use super::sequence::{Sequence, Shape};
use super::term::{Item, Sort, Term};
use crate::check::Type;
use crate::compile::graph::{Arith, Bounds, Carry, Form, Graph, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::tree::{Binder, Expr, Reduce, Reduction};

/// The most members that are unrolled: of a fixed collection, and of any other.
const MOST_UNROLLED: u64 = 1024;
const FEW: u64 = 4;

/// The result of some of the items.
#[derive(Clone)]
struct Partial {
    /// That evaluating them has no error.
    sound: Node,
    /// The sum, the truth, or whether there is an item to choose.
    total: Node,
    /// The numbers of the chosen item.
    chosen: Vec<Node>,
}

impl Partial {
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
    fn guarded(self, test: Node, reduction: Reduction, graph: &mut Graph) -> Self {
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
            (_, old, new) => {
                let is_better = match reduction {
                    Reduction::Min => graph.precedes(new, old, true),
                    Reduction::Max => graph.precedes(old, new, true),
                    _ => Node::FALSE,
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
        if reduce.reduction == Reduction::List {
            let mut items = Vec::new();
            self.collect(&reduce.binders, &reduce.item, Node::TRUE, &mut items)?;
            return Ok(Term::List(items.into()));
        }
        let sort = match reduce.item.ty {
            Type::Int => Some(Sort::Int),
            Type::Bool => Some(Sort::Bool),
            Type::Char => Some(Sort::Char),
            Type::Vector => None,
            _ => return Err(Stop::Unsupported),
        };
        let Partial { sound, total, chosen } = self.partial(reduce, &reduce.binders)?;
        self.require(sound)?;
        if matches!(reduce.reduction, Reduction::Sum | Reduction::All | Reduction::Any) {
            return Ok(self.graph.term(sort, &[total]));
        }
        let is_empty = self.graph.not(total);
        let otherwise =
            self.when(is_empty, |this| this.lower(reduce.otherwise.as_ref().ok_or(Stop::Fails)?))?;
        match ((!chosen.is_empty()).then(|| self.graph.term(sort, &chosen)), otherwise) {
            (Some(chosen), Some(otherwise)) => self.select(total, &chosen, &otherwise),
            (chosen, otherwise) => chosen.or(otherwise).ok_or(Stop::Fails),
        }
    }

    /// Appends the items of a list comprehension, each there only when `present` holds.
    fn collect(
        &mut self,
        binders: &[Binder],
        item: &Expr,
        present: Node,
        items: &mut Vec<Item>,
    ) -> Lowered<()> {
        let Some((binder, rest)) = binders.split_first() else {
            items.push(Item { present, term: self.lower(item)? });
            return Ok(());
        };
        let source = self.lower(&binder.source)?;
        for member in if binder.iterates { self.items(&source)? } else { vec![source.into()] } {
            self.when(member.present, |this| {
                let passes = this.bind(binder, member.term)?;
                let present = this.graph.all([present, member.present, passes]);
                this.when(passes, |this| this.collect(rest, item, present, items))
            })?;
        }
        Ok(())
    }

    /// Gives a binder's name its term, and returns the binder's filter.
    fn bind(&mut self, binder: &Binder, term: Term) -> Lowered<Node> {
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

    fn partial(&mut self, reduce: &Reduce, binders: &[Binder]) -> Lowered<Partial> {
        let reduction = reduce.reduction;
        let Some((binder, rest)) = binders.split_first() else {
            let item = self.lower(&reduce.item)?;
            let (_, numbers) = self.graph.numbers(&item).ok_or(Stop::Unsupported)?;
            let is_total = matches!(reduction, Reduction::Sum | Reduction::All | Reduction::Any);
            let (total, chosen) =
                if is_total { (numbers[0], Vec::new()) } else { (Node::TRUE, numbers) };
            return Ok(Partial { sound: Node::TRUE, total, chosen });
        };
        let of_item = |this: &mut Self, item: Item| {
            this.partial_when(item.present, reduction, |this| {
                let passes = this.bind(binder, item.term)?;
                this.partial_when(passes, reduction, |this| this.partial(reduce, rest))
            })
        };
        let source = self.lower(&binder.source)?;
        if !binder.iterates {
            return of_item(self, source.into());
        }
        let sequence = self.sequence(&source)?;
        let count = self.extent(&sequence).count();
        let is_fixed = sequence.shape() == Shape::Fixed && reduction != Reduction::First;
        if count > FEW && !(is_fixed && count <= MOST_UNROLLED.min(self.copies)) {
            return self.looped(&sequence, reduction, of_item);
        }
        let items = self.unroll(&sequence)?;
        let partials: Vec<Partial> =
            self.copied(count, |this| items.into_iter().map(|item| of_item(this, item)).collect())?;
        // To know which checks an early stop skips, unrolled code would compute the items again.
        let stops_early = matches!(reduction, Reduction::All | Reduction::Any);
        if count > FEW
            && stops_early
            && partials.iter().any(|part| part.sound != Node::TRUE)
            && sequence.is_numeric()
        {
            return self.looped(&sequence, reduction, of_item);
        }
        let whole = self.graph.fold(partials, |graph, a, b| a.then(b, reduction, graph));
        Ok(whole.unwrap_or(Partial::empty(reduction)))
    }

    /// Lowers something of which unrolling makes `count` copies.
    fn copied<T>(&mut self, count: u64, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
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
        let so_far = Partial {
            sound: Node::TRUE,
            total: graph.carried(total),
            chosen: step.chosen.iter().map(|&part| graph.carried(graph[part].bounds)).collect(),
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
                first: graph.constant(graph[variable].bounds.least),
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
