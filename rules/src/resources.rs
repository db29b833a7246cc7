//! The variables of which more, or less, is never worse.

use statewave::Dominance;
use statewave_task::{Field, State};

use crate::layout::Coding;
use crate::world::World;

/// Each amount's bits, and 1 if more is better or -1 if less is. A subset has one for each member.
pub(crate) struct Resources(Vec<(Field, i64)>);

impl Resources {
    pub fn new(world: &World) -> Option<Self> {
        let mut amounts = Vec::new();
        for (variable, placed) in world.spec.variables.iter().zip(&world.layout.variables) {
            let Some(sign) = variable.better else { continue };
            for slot in &placed.slots {
                for &field in slot.fields.iter().filter(|field| field.most > 0) {
                    let bit = |bit| (Field { shift: field.shift + bit, most: 1, ..field }, sign);
                    match slot.coding {
                        Coding::Bits(_) => amounts.extend((0..field.width()).map(bit)),
                        // Places in a domain are in the order of its values.
                        _ => amounts.push((field, sign)),
                    }
                }
            }
        }
        world
            .spec
            .variables
            .iter()
            .any(|variable| variable.better.is_some())
            .then_some(Self(amounts))
    }
}

impl Dominance<State> for Resources {
    fn resources(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn split(&self, state: &mut State, amounts: &mut [i64]) {
        for (amount, (field, sign)) in amounts.iter_mut().zip(&self.0) {
            *amount = sign * field.get(state) as i64;
            field.set(state, 0);
        }
    }
}
