//! Choosing one state of each class, by renaming a state for as long as that makes it smaller.
//!
//! With swaps of neighbours that is a sort, and finds the least state. With others it may stop short,
//! which leaves a few more states to search and does no other harm.

use std::cmp::Ordering;

use statewave_task::{Field, State};

use super::Symmetries;
use crate::restate::machine::Machine;

/// A field, the one whose number it takes, and what becomes of that number.
type Copied = (Field, Field, Option<Vec<i64>>);

#[derive(Default)]
pub(in crate::restate) struct Sorting {
    renamings: Vec<Vec<Copied>>,
    symmetries: Symmetries,
    /// For each operator, a bit for each of the first 64 renamings that maps it to an earlier one.
    lowered_by: Vec<u64>,
}

impl Sorting {
    pub fn new(symmetries: Symmetries, machine: &Machine) -> Self {
        let (mut renamings, mut lowered_by) = (Vec::new(), vec![0; machine.actions.len()]);
        for (at, renaming) in (0..).zip(&symmetries.renamings) {
            let copied = renaming.transfers.iter();
            let copied = copied
                .map(|it| (machine.fields[it.to], machine.fields[it.from], it.numbers.clone()));
            renamings.push(copied.collect());
            for &(operator, _) in
                renaming.operators.iter().filter(|(operator, image)| image < operator)
            {
                lowered_by[operator as usize] |= 1u64.unbounded_shl(at);
            }
        }
        Self { renamings, symmetries, lowered_by }
    }

    /// How the image of a state compares with it.
    #[inline]
    fn compare(renaming: &[Copied], state: &State) -> Ordering {
        let mut orders =
            renaming.iter().map(|copied| image(copied, state).cmp(&copied.0.get(state)));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// Makes a state the one that stands for its class, and tells `log` each renaming that it makes.
    #[inline]
    pub fn sort(&self, state: &mut State, spare: &mut State, mut log: impl FnMut(usize)) {
        // All the renamings before `at` have been tried since the last change, or are far from it.
        let mut at = 0;
        while let Some(renaming) = self.renamings.get(at) {
            if Self::compare(renaming, state).is_lt() {
                spare.clone_from(state);
                renaming.iter().for_each(|copied| copied.0.set(state, image(copied, spare)));
                log(at);
                at = at.saturating_sub(1);
            } else {
                at += 1;
            }
        }
    }

    /// A test for the operators that only mirror earlier ones in a state.
    #[inline]
    pub fn mirrored_in(&self, state: &State) -> impl Fn(u32) -> bool {
        let keeps = |(renaming, at): (&Vec<Copied>, u32)| {
            u64::from(Self::compare(renaming, state).is_eq()) << at
        };
        let keeping: u64 = self.renamings.iter().zip(0..64).map(keeps).sum();
        move |operator| keeping != 0 && self.lowered_by[operator as usize] & keeping != 0
    }

    /// The operator that another is, before any renaming.
    pub fn unrenamed(&self, renamings: &[usize], operator: usize) -> usize {
        let first = self.symmetries.originals.get(operator).map_or(operator as u32, |&it| it);
        let before = |operator: u32, &at: &usize| {
            let mut moved = self.symmetries.renamings[at].operators.iter();
            moved.find(|(_, image)| *image == operator).map_or(operator, |&(source, _)| source)
        };
        renamings.iter().rev().fold(first, before) as usize
    }
}

#[inline]
fn image((_, from, numbers): &Copied, state: &State) -> u64 {
    let number = from.get(state);
    numbers
        .as_ref()
        .and_then(|numbers| numbers.get(number as usize))
        .map_or(number, |&new| new as u64)
}
