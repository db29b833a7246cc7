//! The variables of a task, from the layout of the state.

use std::sync::Arc;

use foldhash::HashMap;
use statewave_derive::{Derived, Work, obstacle};
use statewave_task::{Field, Grouping, Task, Values, Variable};

use crate::layout::{Coding, Slot};
use crate::value::Value;
use crate::world::World;

const MOST_VARIABLES: u64 = 1 << 16;
/// A domain of more values than this is known by their places.
const MOST_NAMED: u64 = 1 << 12;
/// On a map of more places than this, a row and a column are left apart.
const MOST_PLACES: u64 = 1 << 21;

/// A task with a variable for each field of the state, and for each member of a subset.
pub(super) fn variables(world: &World, work: &mut Work<'_>) -> Derived<Task> {
    let count = |slot: &Slot| if let Coding::Bits(_) = slot.coding { slot.domain.len() } else { 2 };
    let count: u64 = world.layout.slots().map(count).sum();
    let is_huge = |slot: &Slot| slot.coding == Coding::Place && slot.bits() > 60;
    if count > MOST_VARIABLES || world.layout.slots().any(is_huge) {
        return obstacle("the variables have too many values");
    }
    work.spend(32 * count as usize)?;
    let (mut task, mut named) = (Task::default(), HashMap::<_, Values>::default());
    let mut declare = |name, field, values| _ = task.declare(Variable { name, field, values });
    for (variable, placed) in world.spec.variables.iter().zip(&world.layout.variables) {
        for (place, Slot { domain, coding, fields }) in placed.slots.iter().enumerate() {
            let name = match &placed.keys {
                Some(keys) => format!("{}[{}]", variable.name, keys.listed[place].brief()),
                None => variable.name.clone(),
            };
            match (*coding, domain.span()) {
                (Coding::Bits(_), _) => {
                    for (at, member) in domain.members().enumerate() {
                        let Field { word, shift, .. } = fields[at / 64];
                        let field = Field { word, shift: shift + at as u32 % 64, most: 1 };
                        declare(format!("{} in {name}", member.brief()), field, Values::Flag);
                    }
                }
                (Coding::Coordinates(frame), _) => {
                    declare(format!("{name}.r"), fields[1], Values::Integers(frame.top));
                    declare(format!("{name}.c"), fields[0], Values::Integers(frame.left));
                }
                (_, Some((first, _))) => declare(name, fields[0], Values::Integers(first)),
                _ if domain.len() > MOST_NAMED => {
                    declare(format!("place of {name}"), fields[0], Values::Integers(0));
                }
                _ => {
                    let names = || domain.members().map(|member| Value::brief(&member)).collect();
                    let values = named.entry(Arc::as_ptr(domain));
                    declare(
                        name,
                        fields[0],
                        values.or_insert_with(|| Values::Named(names())).clone(),
                    );
                }
            }
        }
    }
    task.groupings = groupings(world, work)?;
    Ok(task)
}

fn groupings(world: &World, work: &mut Work<'_>) -> Derived<Vec<Grouping>> {
    let (mut groupings, mut next) = (Vec::new(), 0);
    for (variable, placed) in world.spec.variables.iter().zip(&world.layout.variables) {
        let first = next;
        for Slot { domain, coding, fields } in &placed.slots {
            let (own, len) = (next, domain.len() as usize);
            next += if variable.is_subset { len } else { fields.len() };
            match *coding {
                Coding::Bits(most) if (most as usize) < len => {
                    groupings.push(Grouping::Limit { flags: own..next, most: most as usize });
                }
                Coding::Coordinates(frame) if frame.area() <= MOST_PLACES => {
                    work.spend(frame.area() as usize)?;
                    let places =
                        (0..frame.area()).map(|at| domain.contains(&frame.cell(at).into()));
                    groupings.push(Grouping::Position { row: own, places: places.collect() });
                }
                _ => {}
            }
        }
        groupings.push(Grouping::Array { name: variable.name.clone(), variables: first..next });
    }
    Ok(groupings)
}
