//! What a template can say of every state: `within`, `costs` and `origins`.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use statewave::{Cost, Reached, Search, Selecting};
use statewave_task::State;

use crate::eval::Surveyor;
use crate::fault::Result;
use crate::meter::Meter;
use crate::model::Model;
use crate::tree::{Expr, Kind, Survey};
use crate::value::{Set, Table, Value};

/// The tables of one template, each made once.
pub(crate) struct Surveys<'a> {
    model: &'a Model,
    search: &'a Search,
    /// What the one search for all the `costs` and `origins` must find.
    selecting: Selecting,
    reached: OnceCell<Vec<Reached<State>>>,
    /// By the address of the key, or else by the bound.
    made: RefCell<BTreeMap<(usize, Option<Cost>), Value>>,
}

impl<'a> Surveys<'a> {
    pub fn new(model: &'a Model, search: &'a Search, template: &Expr) -> Self {
        let has = |test: &dyn Fn(Survey, &Expr) -> bool| {
            template.contains(
                &|expr| matches!(&expr.kind, Kind::Survey(survey, key) if test(*survey, key)),
            )
        };
        let is_resource = |expr: &Expr| matches!(expr.kind, Kind::Variable(at) if model.world.spec.variables[at].better.is_some());
        let selecting = if has(&|survey, _| survey == Survey::Origins) {
            Selecting::Starts
        } else if has(&|survey, key| survey == Survey::Costs && key.contains(&is_resource)) {
            Selecting::Costs
        } else {
            // A state that is dropped has the key of one that is kept, and costs no less.
            Selecting::Undominated
        };
        Self { model, search, selecting, reached: OnceCell::new(), made: RefCell::default() }
    }

    fn remembered(
        &self,
        name: (usize, Option<Cost>),
        make: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        if let Some(table) = self.made.borrow().get(&name) {
            return Ok(table.clone());
        }
        make().inspect(|table| _ = self.made.borrow_mut().insert(name, table.clone()))
    }

    fn cost(&self, reached: &Reached<State>) -> Value {
        self.model.world.spec.ending.amount(reached.cost.into())
    }
}

impl Surveyor for Surveys<'_> {
    fn within(&self, bound: &Value) -> Result<Value> {
        let (world, places) = (&self.model.world, self.model.world.spec.ending.unit_places());
        let bound = bound.units(places + 3)?.div_euclid(1000).min(Cost::MAX.into()).try_into().ok();
        self.remembered((0, bound), || {
            let reach = |bound| self.search.reachable(self.model, bound, Selecting::Undominated);
            let (reached, mut meter) = (bound.map(reach).transpose()?, Meter::new(self.search));
            let record = |state: &State| {
                meter.allocate::<[Value; 6]>(1).and_then(|()| world.record(state, &mut meter))
            };
            table(&reached.unwrap_or_default(), record, |it| self.cost(it), self.search)
        })
    }

    fn by_key(&self, survey: Survey, key: &Expr) -> Result<Value> {
        self.remembered((key.address(), None), || {
            let Self { model, search, .. } = *self;
            if self.reached.get().is_none() {
                _ = self.reached.set(search.reachable(model, Cost::MAX, self.selecting)?);
            }
            let reached = self.reached.get().map_or(&[][..], Vec::as_slice);
            let key_of = |state: &State| model.world.value(key, state);
            if survey == Survey::Costs {
                return table(reached, key_of, |it| self.cost(it), search);
            }
            let mut meter = Meter::new(search);
            let starts = model.starts.iter().map(|start| model.world.record(start, &mut meter));
            let starts = starts.collect::<Result<Vec<_>>>()?;
            table(reached, key_of, |it| starts[it.start.unwrap_or(0)].clone(), search)
        })
    }
}

/// For each key, the entry of the cheapest state that has it, and among those of the first start.
fn table(
    reached: &[Reached<State>],
    mut key: impl FnMut(&State) -> Result<Value>,
    entry: impl Fn(&Reached<State>) -> Value,
    search: &Search,
) -> Result<Value> {
    let (mut meter, mut keyed) = (Meter::new(search), Vec::new());
    meter.allocate::<[Value; 4]>(reached.len() as u64)?;
    keyed.reserve_exact(reached.len());
    for it in reached {
        let key = key(&it.state)?;
        meter.spend(8 + key.weight())?;
        keyed.push((key, it));
    }
    keyed.sort_unstable_by(|(a, x), (b, y)| {
        a.cmp(b).then((x.cost, x.start).cmp(&(y.cost, y.start)))
    });
    keyed.dedup_by(|(later, _), (earlier, _)| later == earlier);
    let (keys, best): (Vec<_>, Vec<_>) = keyed.into_iter().unzip();
    let keys = Arc::new(Set::new(keys, &mut meter)?);
    Ok(Value::Table(Arc::new(Table::new(keys, best.into_iter().map(entry)))))
}
