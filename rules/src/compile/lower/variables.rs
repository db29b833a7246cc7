//! Reading variables from the words of a state, and writing them back.

use std::sync::Arc;

use statewave_task::Field;

use super::Lowering;
use super::term::{SetTerm, Term};
use crate::compile::graph::Arith::{self, Eq, Le, Ne, Sub};
use crate::compile::graph::{Form, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::layout::{Coding, Placed, Slot};
use crate::spec::Write;
use crate::value::Value;

/// A state being made.
pub(crate) struct Next {
    pub words: Vec<Node>,
    /// The variables that are written and, of those that are not arrays, their new terms.
    pub written: Vec<(usize, Option<Term>)>,
}

impl Lowering<'_> {
    pub fn words(&mut self) -> Vec<Node> {
        (0..self.world.layout.words()).map(|word| self.graph.make(Form::Word(word))).collect()
    }

    pub fn read(&mut self, variable: &Placed, words: &[Node]) -> Lowered<Term> {
        let Some(keys) = &variable.keys else { return self.read_slot(&variable.slots[0], words) };
        let elements = variable.slots.iter().map(|slot| self.read_slot(slot, words));
        Ok(Term::Array(Arc::clone(keys), elements.collect::<Lowered<_>>()?))
    }

    fn get(&mut self, field: Field, words: &[Node]) -> Node {
        self.graph.field(words[field.word], field.shift, field.most)
    }

    fn read_slot(&mut self, slot: &Slot, words: &[Node]) -> Lowered<Term> {
        self.spend(slot.fields.len() as u64)?;
        let numbers: Vec<_> = slot.fields.iter().map(|&field| self.get(field, words)).collect();
        match slot.coding {
            Coding::Place => self.member_at(&Value::Set(Arc::clone(&slot.domain)), numbers[0]),
            Coding::Coordinates(frame) => {
                let (row, column) = (
                    self.graph.offset(numbers[1], frame.top),
                    self.graph.offset(numbers[0], frame.left),
                );
                Ok(self.graph.vector(row, column))
            }
            Coding::Bits(_) => Self::set(SetTerm::Bits(Arc::clone(&slot.domain), numbers)),
        }
    }

    /// The numbers of a slot's fields for a term, which must lie in its domain.
    fn encode(&mut self, slot: &Slot, term: &Term) -> Lowered<Vec<Node>> {
        let domain = &slot.domain;
        if let Coding::Bits(most) = slot.coding {
            let set = term.as_set().ok_or(Stop::Unsupported)?;
            let is_within = self.is_within(&set, domain)?;
            self.require(is_within)?;
            let words = self.project(&set, domain)?;
            if most < domain.len() {
                let size = self.ones(&words);
                let fits = self.graph.with(Le, size, most as i64);
                self.require(fits)?;
            }
            return Ok(words);
        }
        let is_in = self.is_in(domain, term)?;
        self.require(is_in)?;
        Ok(match (slot.coding, domain.span()) {
            (Coding::Coordinates(frame), _) => {
                let (row, column) = self.parts(term)?;
                vec![self.graph.with(Sub, column, frame.left), self.graph.with(Sub, row, frame.top)]
            }
            (_, Some((first, _))) => {
                let number = self.number(term)?;
                vec![self.graph.with(Sub, number, first)]
            }
            _ => vec![self.place_in(domain, term)?],
        })
    }

    /// The state after some simultaneous assignments to the one in `old`.
    pub fn perform(&mut self, writes: &[Write], old: &[Node]) -> Lowered<Next> {
        let (mut next, mut elements) =
            (Next { words: old.to_vec(), written: Vec::new() }, Vec::new());
        for write in writes {
            let placed = &self.world.layout.variables[write.variable];
            let term = match (&placed.keys, &placed.slots[..]) {
                (None, [Slot { coding: Coding::Bits(_), domain, .. }]) => {
                    self.subset(&write.value, domain)?
                }
                _ => self.lower(&write.value)?,
            };
            match (&placed.keys, &write.index) {
                (None, _) => self.store(&placed.slots[0], &term, old, &mut next.words)?,
                (Some(_), None) => {
                    let (items, len) = (self.items(&term)?, self.len(&term)?);
                    let fits = self.graph.with(Eq, len, placed.slots.len() as i64);
                    self.require(fits)?;
                    for (place, slot) in (0..).zip(&placed.slots) {
                        self.spend(items.len() as u64 / 8)?;
                        let place = self.graph.constant(place);
                        let value = self.nth(&items, place)?;
                        self.store(slot, &value, old, &mut next.words)?;
                    }
                }
                (Some(keys), Some(index)) => {
                    let index = self.lower(index)?;
                    let place = self.place_of_key(keys, &index)?;
                    for &(_, other) in
                        elements.iter().filter(|(variable, _)| *variable == write.variable)
                    {
                        let differs = self.graph.binary(Ne, place, other);
                        self.require(differs)?;
                    }
                    elements.push((write.variable, place));
                    match self.graph.as_constant(place) {
                        Some(place) => {
                            self.store(&placed.slots[place as usize], &term, old, &mut next.words)?
                        }
                        None => self.store_at(&placed.slots, place, &term, &mut next.words)?,
                    }
                }
            }
            next.written.push((write.variable, placed.keys.is_none().then_some(term)));
        }
        Ok(next)
    }

    fn store(&mut self, slot: &Slot, term: &Term, old: &[Node], words: &mut [Node]) -> Lowered<()> {
        for (&field, number) in slot.fields.iter().zip(self.encode(slot, term)?) {
            if number != self.get(field, old) {
                words[field.word] =
                    self.graph.put(words[field.word], number, field.shift, field.most);
            }
        }
        Ok(())
    }

    /// Writes the element of an array at a place that depends on the state.
    fn store_at(
        &mut self,
        slots: &[Slot],
        place: Node,
        term: &Term,
        words: &mut [Node],
    ) -> Lowered<()> {
        let mut first = 0;
        for run in slots.chunk_by(|a, b| Arc::ptr_eq(&a.domain, &b.domain) && a.coding == b.coding)
        {
            let own = first..first + run.len();
            first = own.end;
            self.spend(slots.len() as u64)?;
            let is_here =
                self.graph.lookup(place, (0..slots.len()).map(|at| own.contains(&at).into()));
            let Some(numbers) = self.when(is_here, |this| this.encode(&run[0], term))? else {
                continue;
            };
            for (part, number) in numbers.into_iter().enumerate() {
                if self.graph.is_literal {
                    for (at, slot) in (own.start as i64..).zip(run) {
                        let (field, is_it) = (slot.fields[part], self.graph.with(Eq, place, at));
                        let old = self.get(field, words);
                        let new = self.graph.select(is_it, number, old);
                        words[field.word] =
                            self.graph.put(words[field.word], new, field.shift, field.most);
                    }
                    continue;
                }
                let field = |at: usize| own.contains(&at).then(|| slots[at].fields[part]);
                let fields = || (0..slots.len()).map(field);
                let shift =
                    self.graph.lookup(place, fields().map(|f| f.map_or(0, |f| f.shift.into())));
                let shifted = self.graph.binary(Arith::Shl, number, shift);
                let (low, high) = (run[0].fields[part].word, run[run.len() - 1].fields[part].word);
                for (index, word) in words.iter_mut().enumerate().take(high + 1).skip(low) {
                    self.spend(slots.len() as u64)?;
                    let mask =
                        |field: Field| (field.word == index).then(|| field.mask() << field.shift);
                    let mask = self
                        .graph
                        .lookup(place, fields().map(|f| f.and_then(mask).unwrap_or(0) as i64));
                    let changes = self.graph.binary(Arith::Xor, *word, shifted);
                    let changes = self.graph.binary(Arith::And, changes, mask);
                    *word = self.graph.binary(Arith::Xor, *word, changes);
                }
            }
        }
        Ok(())
    }

    /// The terms of the variables in a new state.
    pub fn state_after(&mut self, next: &Next) -> Lowered<Vec<Term>> {
        let mut state = self.state.clone();
        for (variable, term) in &next.written {
            state[*variable] = match term {
                Some(term @ (Term::Known(_) | Term::Scalar(..) | Term::Vector(..))) => term.clone(),
                _ => self.read(&self.world.layout.variables[*variable], &next.words)?,
            };
        }
        Ok(state)
    }
}
