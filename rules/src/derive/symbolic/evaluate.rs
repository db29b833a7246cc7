//! Expressions, conditionals and reductions over symbols.

use std::mem::{replace, swap};

use super::{Condition, Flow, Hint, Hints, Item, Pass, Stop, Symbol};
use crate::tree::{Binder, Expr, Kind, Reduce, Reduction};
use crate::value::{Op, Value};

impl Pass<'_, '_> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Flow<Symbol> {
        self.spend(1)?;
        self.at = expr.at;
        if expr.is_known(self.locals.iter().map(|own| own.known().is_some())) {
            return self.fold(expr).map(Symbol::Known);
        }
        match &expr.kind {
            Kind::Local(index) => Ok(self.locals[*index].clone()),
            Kind::Variable(index) => Ok(self.state[*index].clone()),
            Kind::Apply(op, operands) => {
                let operands = self.each(operands)?;
                self.at = expr.at;
                self.apply(op, &operands)
            }
            Kind::If(parts) => {
                let test = self.condition(&parts[0])?;
                let a = self.under(&test, |this| this.evaluate(&parts[1]))?;
                let otherwise = self.not(&test)?;
                match (a, self.under(&otherwise, |this| this.evaluate(&parts[2]))?) {
                    (Some(a), Some(b)) => self.select(&test, &a, &b),
                    (a, b) => a.or(b).ok_or(Stop::Dead),
                }
            }
            Kind::Call(body, arguments) => {
                let arguments = self.each(arguments)?;
                let outer = replace(&mut self.locals, arguments);
                let symbol = self.evaluate(body);
                self.locals = outer;
                symbol
            }
            Kind::Reduce(reduce) => {
                let mut items = Vec::new();
                self.collect(reduce, &reduce.binders, &Condition::TRUE, &mut items)?;
                self.at = expr.at;
                self.reduce(reduce, items)
            }
            _ => Err(self.opaque(Vec::new())),
        }
    }

    fn each(&mut self, exprs: &[Expr]) -> Flow<Vec<Symbol>> {
        exprs.iter().map(|expr| self.evaluate(expr).and_then(|own| self.settled(own))).collect()
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Flow<Condition> {
        let symbol = self.evaluate(expr)?;
        self.truth(&symbol)
    }

    /// Evaluates an expression that needs nothing but known locals.
    fn fold(&mut self, expr: &Expr) -> Flow<Value> {
        match &expr.kind {
            Kind::Literal(value) => return Ok(value.clone()),
            Kind::Local(index) if let Some(value) = self.locals[*index].known() => {
                return Ok(value.clone());
            }
            _ => self.spend(expr.depth + self.locals.len())?,
        }
        let mut evaluator = self.world.evaluator(&[]);
        let known = |symbol: &Symbol| symbol.known().cloned().unwrap_or(Value::Int(0));
        evaluator.locals = self.locals.iter().map(known).collect();
        swap(&mut evaluator.meter, &mut self.meter);
        let value = evaluator.value(expr);
        self.meter = evaluator.meter;
        self.checked(value)?.ok_or_else(|| self.hazard(Vec::new()))
    }

    /// `a if test else b`, where each side means something only when it is chosen.
    fn select(&mut self, test: &Condition, a: &Symbol, b: &Symbol) -> Flow<Symbol> {
        if a.is_truth() {
            let (a, b) = (self.truth(a)?, self.truth(b)?);
            return self.either(test, a, b).map(Symbol::Truth);
        }
        if a.is_set() && [a, b].iter().any(|side| side.known().is_none()) {
            return self.combine(a, b, &mut |this, a, b| this.either(test, a, b));
        }
        if let (Symbol::Parts(..), _) | (_, Symbol::Parts(..)) = (a, b)
            && let (Some(ours), Some(theirs)) = (self.parts(a)?, self.parts(b)?)
            && ours.len() == theirs.len()
            && let (Symbol::Parts(shape, _), _) | (_, Symbol::Parts(shape, _)) = (a, b)
        {
            let parts = ours.iter().zip(&theirs).map(|(a, b)| self.select(test, a, b));
            return Ok(Symbol::Parts(shape.clone(), parts.collect::<Flow<_>>()?));
        }
        let operands = [Symbol::Truth(test.clone()), a.clone(), b.clone()];
        self.lift(&operands, &|values, _| Ok(values[2 - usize::from(values[0].is_true())].clone()))
    }

    /// Appends the items of a comprehension, and returns whether the later ones still matter.
    fn collect(
        &mut self,
        reduce: &Reduce,
        binders: &[Binder],
        present: &Condition,
        items: &mut Vec<Item>,
    ) -> Flow<bool> {
        let Some((binder, rest)) = binders.split_first() else {
            let item = self.evaluate(&reduce.item).and_then(|item| self.settled(item))?;
            let decides = match (reduce.reduction, item.known()) {
                (Reduction::All, Some(truth)) => !truth.is_true(),
                (Reduction::Any, Some(truth)) => truth.is_true(),
                (reduction, _) => reduction == Reduction::First,
            };
            items.push((present.clone(), item));
            return Ok(!(decides && *present == Condition::TRUE));
        };
        let source = self.evaluate(&binder.source)?;
        let members =
            if binder.iterates { self.items(&source)? } else { vec![(Condition::TRUE, source)] };
        for (when, member) in members {
            let goes_on = self.under(&when, |this| {
                this.locals.push(member);
                let filter = binder.filter.as_ref().map(|filter| this.condition(filter));
                let passes = filter.unwrap_or(Ok(Condition::TRUE))?;
                let present = Condition::all([present.clone(), when.clone(), passes.clone()]);
                this.under(&passes, |this| this.collect(reduce, rest, &present, items))
            })?;
            if goes_on == Some(Some(false)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn reduce(&mut self, reduce: &Reduce, mut items: Vec<Item>) -> Flow<Symbol> {
        let reduction = reduce.reduction;
        let are_sure = items.iter().all(|(when, _)| *when == Condition::TRUE);
        let are_known = items.iter().all(|(_, item)| item.known().is_some());
        match reduction {
            Reduction::List if are_sure => {
                Ok(Symbol::list(items.into_iter().map(|(_, item)| item).collect()))
            }
            Reduction::List => Ok(Symbol::Items(items.into())),
            Reduction::All | Reduction::Any => {
                let is_all = reduction == Reduction::All;
                let parts = items.iter().map(|(when, item)| {
                    let item = self.truth(item)?;
                    self.either(when, item, Condition::Sure(is_all))
                });
                Ok(Symbol::Truth(Condition::junction(is_all, parts.collect::<Flow<Vec<_>>>()?)))
            }
            Reduction::Sum => {
                let (zero, hazards) = (Symbol::Known(Value::Int(0)), self.hazards.len());
                let sum = items.iter().try_fold(zero.clone(), |sum, (when, item)| {
                    let item = self.select(when, item, &zero)?;
                    self.apply(&Op::Add, &[sum, item])
                });
                // A part of a sum may overflow although the whole does not.
                if self.hazards.len() > hazards { Err(self.opaque(Vec::new())) } else { sum }
            }
            Reduction::First => self.first(items, reduce.otherwise.as_ref()),
            Reduction::Min | Reduction::Max if are_known => {
                items.sort_by(|a, b| a.1.known().cmp(&b.1.known()));
                if reduction == Reduction::Max {
                    items.reverse();
                }
                self.first(items, reduce.otherwise.as_ref())
            }
            Reduction::Min | Reduction::Max if are_sure => {
                let pick = if reduction == Reduction::Min { Value::min } else { Value::max };
                let first = items[0].1.clone();
                items.into_iter().skip(1).try_fold(first, |best, (_, item)| {
                    self.lift(&[best, item], &|pair, _| Ok(pick(pair[0].clone(), pair[1].clone())))
                })
            }
            _ => Err(self.opaque(Symbol::Items(items.into()).hints())),
        }
    }

    /// The first item that is there.
    pub(super) fn first(&mut self, mut items: Vec<Item>, otherwise: Option<&Expr>) -> Flow<Symbol> {
        for (when, _) in &mut items {
            *when = self.reduced(when)?;
        }
        items.retain(|(when, _)| *when != Condition::FALSE);
        if let Some(last) = items.iter().position(|(when, _)| *when == Condition::TRUE) {
            items.truncate(last + 1);
        } else {
            let none = self.not(&Condition::any(items.iter().map(|(when, _)| when.clone())))?;
            // Splitting on each test in turn keeps the states with no item out of the rules.
            let is_chain = items.iter().all(|(when, _)| matches!(when, Condition::Holds(..)));
            let head = items.first().filter(|_| is_chain);
            let hints = head.map(|(when, _)| pivots(when)).unwrap_or_default();
            let last = self.under(&none, |this| match otherwise {
                Some(otherwise) => this.evaluate(otherwise),
                None => Err(this.hazard(hints)),
            })?;
            items.extend(last.map(|last| (Condition::TRUE, last)));
        }
        let (_, last) = items.pop().ok_or(Stop::Dead)?;
        let cell = |when: &Condition| match when {
            Condition::Holds(cell, _) => Some(*cell),
            _ => None,
        };
        let Some((head, _)) = items.first() else { return Ok(last) };
        if cell(head).is_some() && items.iter().all(|(when, _)| cell(when) == cell(head)) {
            return items
                .iter()
                .rev()
                .try_fold(last, |rest, (when, item)| self.select(when, item, &rest));
        }
        // Splitting on each test in turn makes no more regions than there are items.
        let is_chain = items.iter().all(|(when, _)| cell(when).is_some());
        let hints = if is_chain { pivots(head) } else { Vec::new() };
        self.one_of(items.iter().map(|(_, item)| item).chain([&last]), hints)
    }
}

fn pivots(test: &Condition) -> Hints {
    test.hints().into_iter().map(|hint| Hint { is_pivot: true, ..hint }).collect()
}
