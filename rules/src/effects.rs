//! What an effect does to a state, by the definition.

use statewave_task::State;

use crate::eval::Evaluator;
use crate::fault::{Fault, Result};
use crate::spec::{Effect, Write};
use crate::world::World;

impl World {
    /// The state after an effect. The evaluator reads the variables of `state`.
    pub fn apply(
        &self,
        effect: &Effect,
        state: &State,
        evaluator: &mut Evaluator<'_, '_>,
    ) -> Result<State> {
        evaluator.meter.spend(self.layout.words() as u64)?;
        let mut next = state.clone();
        match effect {
            Effect::Assign(writes) => {
                let mut written = Vec::new();
                for write in writes {
                    let result = self.write(write, &mut next, &mut written, evaluator);
                    result.map_err(|fault| fault.or_at(write.at))?;
                }
            }
            Effect::Together(parts) => {
                for part in parts {
                    let changed = self.apply(part, state, evaluator)?;
                    for word in 0..self.layout.words() {
                        *next.word_mut(word) ^= changed.word(word) ^ state.word(word);
                    }
                }
            }
            Effect::Then(stages) => {
                for stage in stages {
                    next = self.reading(&next, evaluator, |it| self.apply(stage, &next, it))?;
                }
            }
            Effect::If(condition, branches) => {
                let branch = usize::from(!evaluator.passes(Some(condition))?);
                next = self.apply(&branches[branch], state, evaluator)?;
            }
            Effect::For(binder, body) => {
                let source = evaluator.value(&binder.source)?;
                let members = match binder.iterates {
                    true => source.members(),
                    false => Box::new(std::iter::once(source.clone())),
                };
                for member in members {
                    let round = self.reading(&next, evaluator, |it| {
                        it.locals.push(member);
                        let passes = it.passes(binder.filter.as_ref())?;
                        passes.then(|| self.apply(body, &next, it)).transpose()
                    })?;
                    match round {
                        Some(changed) => next = changed,
                        None if binder.stays_refused(evaluator.locals.len()) => break,
                        None => {}
                    }
                }
            }
            Effect::Call(arguments, body) => {
                let arguments = evaluator.values(arguments)?;
                next = self.reading(state, evaluator, |it| {
                    it.locals = arguments;
                    self.apply(body, state, it)
                })?;
            }
        }
        Ok(next)
    }

    /// Works with an evaluator that has the locals of `outer`, but reads another state.
    fn reading<T>(
        &self,
        state: &State,
        outer: &mut Evaluator<'_, '_>,
        work: impl FnOnce(&mut Evaluator<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        let values = self.layout.read(state, &mut outer.meter)?;
        let mut inner = self.evaluator(&values);
        inner.locals.clone_from(&outer.locals);
        let result = work(&mut inner)?;
        outer.meter.spend(inner.meter.spent() + values.len() as u64).map(|()| result)
    }

    fn write(
        &self,
        write: &Write,
        next: &mut State,
        written: &mut Vec<(usize, usize)>,
        evaluator: &mut Evaluator<'_, '_>,
    ) -> Result<()> {
        let (variable, value) = (write.variable, evaluator.value(&write.value)?);
        evaluator.meter.spend(value.weight())?;
        match (&self.layout.variables[variable].keys, &write.index) {
            (None, _) => self.store(next, (variable, 0), &value),
            (Some(keys), Some(index)) => {
                let slot = keys.place(&evaluator.value(index)?).map_err(|f| f.or_at(index.at))?;
                if written.contains(&(variable, slot)) {
                    return Err(Fault::new(format!(
                        "{} is written twice",
                        self.name((variable, slot))
                    )));
                }
                written.push((variable, slot));
                self.store(next, (variable, slot), &value)
            }
            (Some(keys), None) if value.len() == keys.listed.len() as u64 => {
                let mut elements = value.members().enumerate();
                elements.try_for_each(|(slot, value)| self.store(next, (variable, slot), &value))
            }
            (Some(keys), None) => {
                let (wanted, found) = (keys.listed.len(), value.len());
                Err(Fault::new(format!("the array has {wanted} elements, but the list {found}")))
            }
        }
    }
}
