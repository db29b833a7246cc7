//! The cells of a spec's state, and the values that their numbers stand for.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use statewave_derive::summary::{Cell, Cells, mask};
use statewave_derive::{Derived, Work};
use statewave_task::Field;

use crate::layout::{Coding, Slot};
use crate::value::Value;
use crate::world::World;

#[derive(Default)]
pub(super) struct Numbering {
    pub cells: Cells,
    /// What each number of each cell stands for, in order.
    pub values: Vec<Arc<[Value]>>,
    /// The cells of each slot of each variable.
    pub slots: Vec<Vec<Range<usize>>>,
}

impl Numbering {
    pub fn new(world: &World, work: &mut Work<'_>) -> Derived<Self> {
        let sizes = world.layout.slots().map(|slot| match slot.coding {
            Coding::Bits(_) => (slot.domain.len(), 2 * slot.domain.len()),
            Coding::Coordinates(frame) => (1, frame.area()),
            Coding::Place => (1, slot.domain.len()),
        });
        let (cells, facts) = sizes.fold((0, 0u64), |a, b| (a.0 + b.0, a.1.saturating_add(b.1)));
        Cells::reserve(cells, facts, work)?;
        let mut this = Self::default();
        this.cells.words = world.layout.words();
        this.cells.names = world.spec.variables.iter().map(|own| own.name.to_string()).collect();
        for (variable, placed) in world.layout.variables.iter().enumerate() {
            let values: Vec<_> = placed.slots.iter().map(values).collect();
            let all = Vec::from_iter(BTreeSet::from_iter(values.iter().flat_map(|own| &**own)));
            let slots = placed.slots.iter().zip(&values).map(|(slot, values)| {
                let labels = values.iter().map(|own| all.partition_point(|other| *other < own));
                this.add(variable, slot, values, labels.collect())
            });
            let slots = slots.collect();
            this.slots.push(slots);
        }
        Ok(this)
    }

    fn add(
        &mut self,
        variable: usize,
        slot: &Slot,
        values: &Arc<[Value]>,
        labels: Arc<[usize]>,
    ) -> Range<usize> {
        let (start, is_flag) = (self.cells.len(), matches!(slot.coding, Coding::Bits(_)));
        let is_valid = |&at: &usize| is_flag || slot.domain.contains(&values[at]);
        let full = mask(values.len(), (0..values.len()).filter(is_valid));
        let mut push = |field, row| {
            let (labels, full) = (Arc::clone(&labels), Arc::clone(&full));
            self.cells.push(Cell { variable, field, row, is_flag, labels, full, first: 0 });
            self.values.push(Arc::clone(values));
        };
        match slot.coding {
            Coding::Place => push(slot.fields[0], None),
            Coding::Coordinates(_) => push(slot.fields[0], Some(slot.fields[1])),
            Coding::Bits(most) => {
                let len = slot.domain.len() as usize;
                for member in 0..len {
                    let Field { word, shift, .. } = slot.fields[member / 64];
                    push(Field { word, shift: shift + member as u32 % 64, most: 1 }, None);
                }
                let most = most as usize;
                self.cells.limited.extend((most < len).then_some((start..start + len, most)));
            }
        }
        start..self.cells.len()
    }

    /// The number of a value, if it is in a cell's domain.
    pub fn number(&self, cell: usize, value: &Value) -> Option<usize> {
        let number = self.values[cell].binary_search(value).ok()?;
        self.cells[cell].full.contains(number).then_some(number)
    }
}

fn values(slot: &Slot) -> Arc<[Value]> {
    match slot.coding {
        Coding::Place => slot.domain.members().collect(),
        Coding::Coordinates(frame) => (0..frame.area()).map(|at| frame.cell(at).into()).collect(),
        Coding::Bits(_) => [false, true].map(Value::Bool).into(),
    }
}
