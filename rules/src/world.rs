//! What a spec means for one input, said directly in terms of values.
//!
//! This is the definition that the compiled code must agree with. It is slow, and it alone knows
//! how to word an error.

use std::ops::ControlFlow::{self, Continue};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use statewave::Search;
use statewave_task::State;

use crate::eval::{Constants, Evaluator};
use crate::fault::{Fault, Result};
use crate::layout::{Layout, Placed, Slot};
use crate::meter::Meter;
use crate::spec::{Action, Constant, Spec, Variable};
use crate::syntax::is_name;
use crate::tree::Expr;
use crate::value::{Keys, Value};

pub(crate) struct World {
    pub spec: Arc<Spec>,
    pub constants: Constants,
    pub layout: Layout,
    pub search: Search,
    /// The steps that have gone into evaluating moves and conditions.
    pub interpreted: AtomicU64,
}

/// One move, while its parameters are still bound.
pub(crate) struct BoundMove<'s, 'a> {
    pub action: &'s Action,
    evaluator: &'s mut Evaluator<'a, 'a>,
    /// Its cost or, with scores, its gain.
    pub amount: i64,
    pub next: State,
}

pub(crate) type VisitMove<'v> = &'v mut dyn FnMut(BoundMove<'_, '_>) -> Result<ControlFlow<()>>;

impl BoundMove<'_, '_> {
    /// What `say` says, or else the action's name and parameters.
    pub fn label(&mut self) -> Result<String> {
        if let Some(say) = &self.action.say {
            return Ok(self.evaluator.value(say)?.to_string());
        }
        let bound = self.action.binders.iter().zip(&self.evaluator.locals);
        let shown = bound.filter(|(binder, _)| binder.iterates).map(|(_, value)| match value {
            Value::Char(_) | Value::Text(_) => format!(" {value}"),
            _ => format!(" {}", value.brief()),
        });
        Ok(self.action.name.clone() + &shown.collect::<String>())
    }
}

impl World {
    /// Adds the constants of `[let]`, each evaluated by `fold`, to those that were read.
    pub fn new(
        spec: &Arc<Spec>,
        constants: Constants,
        search: &Search,
        fold: fn(&Self, &Expr) -> Result<Value>,
    ) -> Result<Self> {
        let common = Arc::clone(&constants.common);
        let layout = Layout::new(Vec::new());
        let mut world = Self {
            spec: Arc::clone(spec),
            constants,
            layout,
            search: search.clone(),
            interpreted: AtomicU64::new(0),
        };
        for Constant { name, value } in &spec.constants {
            let shared = common.constant(world.constants.named.len());
            if let Some(value) = shared.and_then(OnceLock::get) {
                world.constants.named.push(value.clone());
                continue;
            }
            let value = search.stage("constants", || fold(&world, value)).inspect_err(|fault| {
                if fault.is_limit() {
                    world.search.note(format_args!("stopped while computing `{name}` of `[let]`"));
                }
            })?;
            shared.inspect(|shared| _ = shared.set(value.clone()));
            world.constants.named.push(value);
        }
        let (mut evaluator, mut bits) = (world.evaluator(&[]), 0);
        let placed = spec.variables.iter().map(|variable| {
            place(variable, &mut evaluator, &mut bits).map_err(|f| f.or_at(variable.domain.at))
        });
        world.layout = Layout::new(placed.collect::<Result<_>>()?);
        Ok(world)
    }

    pub fn evaluator<'a>(&'a self, state: &'a [Value]) -> Evaluator<'a, 'a> {
        Evaluator::new(&self.constants, state, Meter::new(&self.search))
    }

    pub fn values(&self, state: &State) -> Result<Vec<Value>> {
        self.layout.read(state, &mut Meter::new(&self.search))
    }

    /// Every combination of the variables' starts that keeps to `always`.
    pub fn starts(&self) -> Result<Vec<State>> {
        let (mut kept, mut meter) = (Vec::new(), Meter::new(&self.search));
        for start in self.combinations()? {
            meter.spend(1)?;
            if self.is_allowed(&start)? {
                kept.push(start);
            }
        }
        Ok(kept)
    }

    /// Every combination of the variables' starts.
    pub fn combinations(&self) -> Result<Vec<State>> {
        let (mut starts, mut evaluator) =
            (vec![State::zeroed(self.layout.words())], self.evaluator(&[]));
        for (index, variable) in self.spec.variables.iter().enumerate() {
            let Placed { keys, slots } = &self.layout.variables[index];
            for slot in 0..slots.len() {
                evaluator.locals = keys.iter().map(|keys| keys.listed[slot].clone()).collect();
                let values = evaluator.value(&variable.starts)?;
                let started = self.start(starts, (index, slot), &values, &mut evaluator.meter);
                starts = started.map_err(|fault| fault.or_at(variable.starts.at))?;
            }
        }
        Ok(starts)
    }

    /// Each of some states, with each of some values in one slot.
    fn start(
        &self,
        states: Vec<State>,
        place: (usize, usize),
        values: &Value,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<State>> {
        let count = values.len().saturating_mul(states.len() as u64);
        if values.len() > 1 {
            meter.allocate::<u64>(count.saturating_mul(self.layout.words() as u64 + 2))?;
        }
        let mut started = Vec::new();
        for state in states {
            let copies = std::iter::repeat_n(state, values.len() as usize);
            for (mut state, value) in copies.zip(values.members()) {
                meter.spend(value.weight())?;
                self.store(&mut state, place, &value)?;
                started.push(state);
            }
        }
        Ok(started)
    }

    fn is_allowed(&self, state: &State) -> Result<bool> {
        let always = self.spec.ending.always.as_ref();
        always.map_or(Ok(true), |always| Ok(self.value(always, state)?.is_true()))
    }

    /// The value of a condition or an estimate.
    pub fn value(&self, expr: &Expr, state: &State) -> Result<Value> {
        let values = self.values(state)?;
        let mut evaluator = self.evaluator(&values);
        let value = evaluator.value(expr);
        self.count(&evaluator);
        value.map_err(|fault| fault.noting(format_args!("; in the state {}", self.describe(state))))
    }

    fn count(&self, evaluator: &Evaluator<'_, '_>) {
        let reading: u64 = evaluator.state.iter().map(Value::weight).sum();
        self.interpreted.fetch_add(evaluator.meter.spent() + reading, Relaxed);
    }

    /// Visits the moves from a state in order, until `visit` breaks.
    pub fn moves(&self, state: &State, visit: VisitMove<'_>) -> Result<()> {
        self.moves_by(&self.spec.actions, state, visit)
    }

    /// As [`moves`](Self::moves), by some of the actions.
    pub fn moves_by<'a>(
        &self,
        actions: impl IntoIterator<Item = &'a Action>,
        state: &State,
        visit: VisitMove<'_>,
    ) -> Result<()> {
        let values = self.values(state)?;
        let mut evaluator = self.evaluator(&values);
        for action in actions {
            let flow =
                evaluator.bind_where(&action.binders, action.guard.as_ref(), &mut |evaluator| {
                    let flow = match self.perform(action, state, evaluator)? {
                        Some((amount, next)) => {
                            visit(BoundMove { action, evaluator, amount, next })?
                        }
                        None => Continue(()),
                    };
                    evaluator.locals.truncate(action.binders.len());
                    Ok(flow)
                });
            let flow = flow.map_err(|fault| {
                let bound = action.binders.iter().zip(&evaluator.locals);
                let bound = bound.filter(|(binder, _)| is_name(&binder.name));
                let bound =
                    bound.map(|(binder, value)| format!(", {} = {}", binder.name, value.brief()));
                let (name, bound) = (action.name.escape_debug(), bound.collect::<String>());
                let (bound, state) = (bound.replacen(',', " with", 1), self.describe(state));
                fault
                    .noting(format_args!("; in the action `{name}`{bound}, from the state {state}"))
            })?;
            if flow.is_break() {
                break;
            }
        }
        self.count(&evaluator);
        Ok(())
    }

    /// The move that an action makes with its parameters as they are bound, if it makes one.
    fn perform(
        &self,
        action: &Action,
        state: &State,
        evaluator: &mut Evaluator<'_, '_>,
    ) -> Result<Option<(i64, State)>> {
        if !evaluator.passes(action.guard.as_ref())? {
            return Ok(None);
        }
        let next = self.apply(&action.effect, state, evaluator)?;
        if action.looks_ahead {
            let record = self.record(&next, &mut evaluator.meter)?;
            evaluator.locals.push(record);
        }
        let cost = evaluator.value(&action.cost)?.int()?;
        if cost < 0 && !self.spec.ending.is_scored {
            let cost = self.spec.ending.amount(cost.into());
            return Err(Fault::at(action.cost.at, format!("the cost {cost} is negative")));
        }
        Ok(self.is_allowed(&next)?.then_some((cost, next)))
    }

    /// A state as the record of its variables.
    pub fn record(&self, state: &State, meter: &mut Meter<'_>) -> Result<Value> {
        Value::record(&self.spec.names, self.layout.read(state, meter)?, meter)
    }

    pub fn store(&self, state: &mut State, place: (usize, usize), value: &Value) -> Result<()> {
        let written = self.layout.variables[place.0].slots[place.1].write(state, value);
        written.map_err(|fault| Fault::new(format!("{} {}", self.name(place), fault.message())))
    }

    pub fn name(&self, (variable, slot): (usize, usize)) -> String {
        let name = &self.spec.variables[variable].name;
        match &self.layout.variables[variable].keys {
            Some(keys) => format!("`{name}[{}]`", keys.listed[slot].brief()),
            None => format!("`{name}`"),
        }
    }

    /// A state by the names of its variables.
    pub fn describe(&self, state: &State) -> String {
        let Ok(values) = self.layout.read(state, &mut Meter::allowing(u64::MAX)) else {
            return format!("{state:?}");
        };
        let named = self.spec.variables.iter().zip(values);
        let named = named.map(|(variable, value)| format!("{} = {}", variable.name, value.brief()));
        named.collect::<Vec<_>>().join(", ")
    }
}

/// Evaluates the keys and domains of a variable. `bits` counts those of the whole state.
fn place(variable: &Variable, evaluator: &mut Evaluator<'_, '_>, bits: &mut u64) -> Result<Placed> {
    let (mut keys, mut slots) = (Vec::new(), Vec::<Slot>::new());
    let _ = evaluator.bind(variable.index.as_slice(), &mut |evaluator| {
        let domain = match slots.last().filter(|_| !variable.domain.uses_local(0)) {
            Some(slot) => Arc::clone(&slot.domain),
            None => evaluator.value(&variable.domain)?.to_set(&mut evaluator.meter)?,
        };
        let subset = match &variable.at_most {
            Some(most) => Some(evaluator.value(most)?.int()?.max(0) as u64),
            None => variable.is_subset.then_some(u64::MAX),
        };
        let slot = Slot::new(domain, subset)?;
        Layout::reserve(bits, &slot)?;
        evaluator.meter.spend(slot.bits())?;
        keys.extend(evaluator.locals.first().cloned());
        evaluator.meter.push(&mut slots, slot).map(Continue)
    })?;
    let keys = variable
        .index
        .as_ref()
        .map(|index| Keys::new(keys).map(Arc::new).map_err(|fault| fault.or_at(index.source.at)));
    Ok(Placed { keys: keys.transpose()?, slots })
}
