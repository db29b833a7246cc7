//! Reading the variables as symbols, and writing symbols back as effects.

use std::rc::Rc;
use std::sync::Arc;

use statewave::Cost;
use statewave_derive::summary::{Effect, Region, Rule, mask};
use statewave_derive::{Derived, Halt};

use super::{Condition, Flow, Hint, Pass, Symbol};
use crate::fault::Fault;
use crate::meter::Meter;
use crate::spec::{Action, Write};
use crate::value::{List, Value};

/// A copy of a cell that the guard has narrowed to this few numbers is split into constants.
const FEW: usize = 8;

impl Pass<'_, '_> {
    /// The symbols of the variables after a rule, in terms of the cells before it.
    pub(super) fn state_after(&mut self, rule: &Rule) -> Derived<Rc<[Symbol]>> {
        let (world, numbering) = (self.world, self.numbering);
        self.work.spend(self.cells.len() * 16)?;
        let symbol = |cell: usize| {
            let value = |number: usize| numbering.values[cell][number].clone();
            match rule.effect(cell) {
                None => Symbol::Of(cell, Arc::clone(&numbering.values[cell])),
                Some(Effect::Set(number)) => Symbol::Known(value(*number)),
                Some(Effect::Copy(source, table)) => {
                    Symbol::Of(*source, table.iter().copied().map(value).collect())
                }
                Some(Effect::Any(mask)) => {
                    Symbol::among(mask.ones().map(value).collect(), Vec::new())
                }
            }
        };
        let flag = |cell| match symbol(cell) {
            Symbol::Known(truth) => Condition::Sure(truth.is_true()),
            Symbol::Of(source, table) => {
                let truths = (0..table.len()).filter(|&number| table[number].is_true());
                Condition::Holds(source, mask(table.len(), truths))
            }
            _ => Condition::Open(Vec::new()),
        };
        let mut state = Vec::new();
        for (variable, placed) in world.layout.variables.iter().enumerate() {
            let slots = placed.slots.iter().zip(&numbering.slots[variable]);
            let mut slots =
                slots.map(|(slot, own)| match world.spec.variables[variable].is_subset {
                    true => Symbol::Set(Rc::new(
                        slot.domain.members().zip(own.clone().map(flag)).collect(),
                    )),
                    false => symbol(own.start),
                });
            let Some(keys) = &placed.keys else {
                state.extend(slots.next());
                continue;
            };
            let places = (0..placed.slots.len() as i64).map(Value::Int).collect();
            let places = List::new(places, &mut self.meter)
                .map_err(|fault| Halt::Error(fault.into_error(&world.spec.source)))?;
            state.push(Symbol::Parts(
                Value::Array(Arc::clone(keys), places.into()),
                slots.collect(),
            ));
        }
        Ok(state.into())
    }

    /// The cost and the writes of an action whose guard has passed.
    pub(super) fn perform(&mut self, action: &Action) -> Flow<Rule> {
        let cost = self.evaluate(&action.cost)?;
        let natural = |own: &[Value], _: &mut Meter<'_>| match own[0].int()? {
            0.. => Ok(own[0].clone()),
            _ => Err(Fault::new("negative")),
        };
        let cost = self.lift(&[cost], &natural)?;
        self.hints.extend(cost.pivots());
        let least = self.possible(&cost).iter().filter_map(Value::code).min().unwrap_or(0);
        let (mut writes, mut slots) = (Vec::new(), Vec::new());
        for write in action.plain().unwrap_or_default() {
            for (slot, value) in self.targets(write)? {
                self.at = write.at;
                if slots.contains(&(write.variable, slot)) {
                    return Err(self.hazard(Vec::new()));
                }
                slots.push((write.variable, slot));
                self.store((write.variable, slot), &value, &mut writes)?;
            }
        }
        writes.sort_by_key(|&(cell, _)| cell);
        let is_sure = |(_, effect): &(_, Effect)| !matches!(effect, Effect::Any(_));
        let is_exact = cost.known().is_some() && writes.iter().all(is_sure);
        Ok(Rule { guard: Region::default(), writes, cost: least as Cost, is_exact })
    }

    /// The slots of its variable that an assignment writes, and their values.
    fn targets(&mut self, write: &Write) -> Flow<Vec<(usize, Symbol)>> {
        let value = self.evaluate(&write.value).and_then(|value| self.settled(value))?;
        let Some(keys) = &self.world.layout.variables[write.variable].keys else {
            return Ok(vec![(0, value)]);
        };
        let Some(index) = &write.index else {
            return match self.parts(&value)? {
                Some(parts) if parts.len() == keys.listed.len() => {
                    Ok(parts.into_iter().enumerate().collect())
                }
                Some(_) => Err(self.hazard(Vec::new())),
                None => Err(self.opaque(value.pivots())),
            };
        };
        let index = self.evaluate(index)?;
        match self.lift(&[index], &|key, _| Ok(Value::Int(keys.place(&key[0])? as i64)))? {
            Symbol::Known(Value::Int(slot)) => Ok(vec![(slot as usize, value)]),
            place => Err(self.opaque(place.pivots())),
        }
    }

    fn store(
        &mut self,
        (variable, slot): (usize, usize),
        value: &Symbol,
        writes: &mut Vec<(usize, Effect)>,
    ) -> Flow<()> {
        let own = self.numbering.slots[variable][slot].clone();
        if !self.world.spec.variables[variable].is_subset {
            writes.push((own.start, self.effect(own.start, value)?));
            return Ok(());
        }
        let (members, domain) =
            (self.members(value)?, &self.world.layout.variables[variable].slots[slot].domain);
        for (_, when) in members.iter().filter(|(member, _)| !domain.contains(member)) {
            self.under(when, |this| Err::<(), _>(this.hazard(Vec::new())))?;
        }
        // The most members that there can be after the move, and the most that it can add.
        let (mut most, mut added, mut doubts) = (0, 0, Vec::new());
        for (cell, member) in own.clone().zip(domain.members()) {
            let when = self.reduced(members.get(&member).unwrap_or(&Condition::FALSE))?;
            let old = self.reduced(&Condition::Holds(cell, mask(2, [1])))?;
            most += usize::from(when != Condition::FALSE);
            if when != old || matches!(when, Condition::Open(_)) {
                added += i64::from(when != Condition::FALSE) - i64::from(old == Condition::TRUE);
                doubts.extend(old.hints());
                writes.push((cell, self.effect(cell, &Symbol::Truth(when))?));
            }
        }
        let limit = self.cells.limited.iter().find(|(flags, _)| *flags == own);
        if added > 0 && limit.is_some_and(|&(_, limit)| most > limit) {
            self.hazard(doubts);
        }
        Ok(())
    }

    fn effect(&mut self, cell: usize, value: &Symbol) -> Flow<Effect> {
        let (target, numbering) = (&self.cells[cell], self.numbering);
        let number = |own: &[Value], _: &mut Meter<'_>| match numbering.number(cell, &own[0]) {
            Some(number) => Ok(Value::Int(number as i64)),
            None => Err(Fault::new("outside")),
        };
        let code = |number: &Value| number.code().unwrap_or(0) as usize;
        Ok(match self.lift(std::slice::from_ref(value), &number)? {
            Symbol::Known(number) => Effect::Set(code(&number)),
            Symbol::Of(source, numbers) => {
                // As constants, these leave the cell depending on no other, which makes it a token.
                let count = self.mask(source).count_ones(..);
                if source != cell && count <= FEW && 2 * count < numbers.len() {
                    self.hints.push(Hint { cell: source, part: None, is_pivot: true });
                }
                Effect::Copy(source, numbers.iter().map(code).collect())
            }
            other => {
                self.hints.extend(other.hints());
                Effect::Any(mask(target.len(), self.possible(&other).iter().map(code)))
            }
        })
    }
}
