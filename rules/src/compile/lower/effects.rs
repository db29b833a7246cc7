//! Effects with stages, branches and loops, as functions from the words of a state to others.

use std::mem::{replace, take};

use super::Lowering;
use super::sequence::Sequence;
use super::term::{Item, Term};
use super::variables::Next;
use crate::compile::graph::Arith::Xor;
use crate::compile::graph::{Bounds, Carry, Form, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::spec::Effect;
use crate::tree::Binder;

/// The most rounds that are unrolled where a loop would do.
const MOST_UNROLLED: u64 = 32;

/// One round of a loop: the words after it, and whether later rounds can still change them.
struct Round {
    words: Vec<Node>,
    goes_on: Node,
}

impl Lowering<'_> {
    /// The state after an action's effect.
    pub fn effect(&mut self, effect: &Effect) -> Lowered<Next> {
        let old = self.words();
        if let Effect::Assign(writes) = effect {
            return self.perform(writes, &old);
        }
        let written = effect.writes().into_iter().map(|write| (write.variable, None)).collect();
        Ok(Next { words: self.changed(effect, &old)?, written })
    }

    /// Lowers something that reads other terms for the variables.
    fn reading<T>(
        &mut self,
        state: Vec<Term>,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        // What is remembered of one state does not hold in another.
        let before = (replace(&mut self.state, state), take(&mut self.memos));
        let result = lower(self);
        (self.state, self.memos) = before;
        result
    }

    /// The term of each variable in some words.
    pub fn variables(&mut self, words: &[Node]) -> Lowered<Vec<Term>> {
        self.world.layout.variables.iter().map(|placed| self.read(placed, words)).collect()
    }

    /// The words after an effect. The variables' terms are those of `old`.
    fn changed(&mut self, effect: &Effect, old: &[Node]) -> Lowered<Vec<Node>> {
        self.spend(old.len() as u64)?;
        match effect {
            Effect::Assign(writes) => Ok(self.perform(writes, old)?.words),
            Effect::Together(parts) => parts.iter().try_fold(old.to_vec(), |mut words, part| {
                for ((word, new), &old) in words.iter_mut().zip(self.changed(part, old)?).zip(old) {
                    if *word == old {
                        *word = new;
                    } else if new != old {
                        let changes = self.graph.binary(Xor, new, old);
                        *word = self.graph.binary(Xor, *word, changes);
                    }
                }
                Ok(words)
            }),
            Effect::Then(stages) => stages.iter().try_fold(old.to_vec(), |words, stage| {
                let state = self.variables(&words)?;
                self.reading(state, |this| this.changed(stage, &words))
            }),
            Effect::If(condition, branches) => {
                let test = self.number_of(condition)?;
                let otherwise = self.graph.not(test);
                let a = self.when(test, |this| this.changed(&branches[0], old))?;
                match (a, self.when(otherwise, |this| this.changed(&branches[1], old))?) {
                    (Some(a), Some(b)) => Ok(self.either(test, &a, &b)),
                    (a, b) => a.or(b).ok_or(Stop::Fails),
                }
            }
            Effect::For(binder, body) => self.rounds(binder, body, old),
            Effect::Call(arguments, body) => {
                let arguments = self.all(arguments)?;
                let outer = replace(&mut self.locals, arguments);
                let words = self.changed(body, old);
                self.locals = outer;
                words
            }
        }
    }

    fn either(&mut self, test: Node, a: &[Node], b: &[Node]) -> Vec<Node> {
        a.iter().zip(b).map(|(&a, &b)| self.graph.select(test, a, b)).collect()
    }

    fn rounds(&mut self, binder: &Binder, body: &Effect, old: &[Node]) -> Lowered<Vec<Node>> {
        let source = self.lower(&binder.source)?;
        let source = if binder.iterates { source } else { Term::List([source.into()].into()) };
        let sequence = self.sequence(&source)?;
        let may_stop = binder.stays_refused(self.locals.len());
        let most = if may_stop { 1 } else { self.most_unrolled(&sequence).min(MOST_UNROLLED) };
        if self.longest(&sequence) > most.max(1) {
            let (checks, locals) = (self.checks.len(), self.locals.len());
            match self.looped_rounds(&sequence, binder, body, old) {
                Err(stop) if self.can_unroll(&stop, &sequence) => {
                    self.checks.truncate(checks);
                    self.locals.truncate(locals);
                }
                result => return result,
            }
        }
        let items = self.unroll(&sequence)?;
        self.copied(items.len() as u64, |this| {
            let mut round = |words: Vec<_>, item| Ok(this.round(binder, body, item, &words)?.words);
            items.into_iter().try_fold(old.to_vec(), &mut round)
        })
    }

    fn round(
        &mut self,
        binder: &Binder,
        body: &Effect,
        item: Item,
        old: &[Node],
    ) -> Lowered<Round> {
        let (state, may_stop) = (self.variables(old)?, binder.stays_refused(self.locals.len()));
        let made = self.reading(state, |this| {
            this.when(item.present, |this| {
                let passes = this.bind(binder, item.term)?;
                Ok((passes, this.when(passes, |this| this.changed(body, old))?))
            })
        })?;
        let (passes, words) = made.unwrap_or((Node::TRUE, None));
        let is_made = self.graph.all([item.present, passes]);
        Ok(Round {
            words: self.either(is_made, words.as_deref().unwrap_or(old), old),
            goes_on: if may_stop { self.graph.implies(item.present, passes) } else { Node::TRUE },
        })
    }

    /// A loop that carries the words of the state from round to round.
    fn looped_rounds(
        &mut self,
        sequence: &Sequence,
        binder: &Binder,
        body: &Effect,
        old: &[Node],
    ) -> Lowered<Vec<Node>> {
        let walk = self.walk(sequence)?;
        let carried: Vec<_> = old.iter().map(|_| self.graph.carried(Bounds::ANY)).collect();
        let (sound, round) = self.scoped(|this| this.round(binder, body, walk.item, &carried))?;
        let round = round.unwrap_or_else(|| Round { words: carried.clone(), goes_on: Node::TRUE });
        let carry = |((&variable, &first), &next)| Carry { variable, first, next };
        let mut carries: Vec<_> = carried.iter().zip(old).zip(&round.words).map(carry).collect();
        let mut running = walk.running;
        if sound != Node::TRUE {
            let variable = self.graph.carried(Bounds::TRUTH);
            carries.push(Carry { variable, first: Node::TRUE, next: variable });
        }
        if round.goes_on != Node::TRUE {
            let variable = self.graph.carried(Bounds::TRUTH);
            carries.push(Carry { variable, first: Node::TRUE, next: round.goes_on });
            running = self.graph.all([running, variable]);
        }
        carries.push(walk.place);
        let whole = self.graph.make(Form::Loop(carries, running, sound));
        if sound != Node::TRUE {
            // This is always true, but to require it makes the loop run even if its words are unused.
            let has_run = self.graph.make(Form::Result(whole, old.len()));
            self.require(has_run)?;
        }
        Ok((0..old.len()).map(|word| self.graph.make(Form::Result(whole, word))).collect())
    }
}
