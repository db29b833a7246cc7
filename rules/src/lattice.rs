//! Rules that only walk a piece over a map, which the engine can then search by blocks of cells.

use std::sync::Arc;

use statewave::{Dense, Lattice};
use statewave_task::State;

use crate::layout::Coding;
use crate::meter::Meter;
use crate::packing::Ranks;
use crate::spec::Write;
use crate::tree::{Binder, Expr, Kind, Needs};
use crate::value::{Frame, Op, Set};
use crate::world::World;

pub(crate) struct Walk {
    /// The frame of the piece's domain, and all of it or a part.
    frame: Frame,
    open: Arc<Set>,
    /// The ranks in a row, which may be more than its cells.
    stride: usize,
    steps: Vec<(i32, i32)>,
}

impl Walk {
    /// That of rules whose one variable is a cell `pos`, and whose one action is `pos += d` at a fixed
    /// cost, `for d in STEPS if pos + d in CELLS`.
    pub fn new(world: &World, ranks: &Ranks) -> Option<Self> {
        let ([action], [variable]) = (&world.spec.actions[..], &world.layout.variables[..]) else {
            return None;
        };
        let ([slot], None) = (&variable.slots[..], &variable.keys) else { return None };
        let Coding::Coordinates(frame) = slot.coding else { return None };
        let [Binder { iterates: true, source, filter, .. }] = &action.binders[..] else {
            return None;
        };
        let [Write { index: None, value, .. }] = action.plain()? else { return None };
        let Kind::Apply(Op::In, test) = &filter.as_ref().xor(action.guard.as_ref())?.kind else {
            return None;
        };
        let [target, cells] = &test[..] else { return None };
        let is_fixed = [source, cells, &action.cost].map(|it| it.needs) == [Needs::default(); 3];
        if !(is_fixed && is_step(value) && is_step(target) && world.spec.ending.always.is_none()) {
            return None;
        }

        let (mut evaluator, meter) = (world.evaluator(&[]), &mut Meter::new(&world.search));
        // Where these are errors, the search will meet them.
        evaluator.value(&action.cost).ok()?.code().filter(|&cost| cost > 0)?;
        let step = |step: crate::value::Value| {
            let (down, right) = step.vector()?;
            Some((down.try_into().ok()?, right.try_into().ok()?))
        };
        let steps = evaluator.value(source).ok()?;
        let steps = steps.members().take(MOST_STEPS + 1).map(step).collect::<Option<Vec<_>>>()?;
        let open = evaluator.value(cells).ok()?.to_set(meter).ok()?;
        let is_within = matches!(*open, Set::Rectangle(_) | Set::Cells(_))
            && open.frame() == Some(frame)
            && open.is_subset(&slot.domain);
        let mut below = State::default();
        slot.fields[1].set(&mut below, 1);
        let stride = ranks.rank(&below) as usize;
        let is_map = frame.rows.min(frame.columns) > 1 && u32::try_from(ranks.bound()).is_ok();
        (is_within && is_map && steps.len() <= MOST_STEPS).then_some(Self {
            frame,
            open,
            stride,
            steps,
        })
    }

    /// The bits of the cells from one on, of which at least eight are right.
    fn bits_from(&self, (row, column): (usize, usize)) -> u64 {
        let Some(words) = self.open.words() else { return u64::MAX };
        let place = row * self.frame.columns as usize + column;
        let word = |at: usize| u128::from(words.get(place / 64 + at).copied().unwrap_or(0));
        ((word(0) | word(1) << 64) >> (place % 64)) as u64
    }
}

/// All that are short enough for a lattice.
const MOST_STEPS: usize = 17 * 17;

/// Whether it is the sum of the variable and the parameter.
fn is_step(expr: &Expr) -> bool {
    let Kind::Apply(Op::Add, terms) = &expr.kind else { return false };
    let [a, b] = &terms[..] else { return false };
    matches!(
        (&a.kind, &b.kind),
        (Kind::Variable(_), Kind::Local(_)) | (Kind::Local(_), Kind::Variable(_))
    )
}

impl Lattice for Walk {
    fn size(&self) -> (usize, usize) {
        (self.frame.rows as usize, self.stride)
    }

    fn steps(&self) -> &[(i32, i32)] {
        &self.steps
    }

    fn is_open(&self, cell: (usize, usize)) -> bool {
        cell.1 < self.frame.columns as usize && self.bits_from(cell) & 1 == 1
    }

    fn block(&self, (top, left): (usize, usize)) -> [u8; 8] {
        let in_row = (1 << (self.frame.columns as usize).saturating_sub(left).min(8)) - 1;
        std::array::from_fn(|row| (self.bits_from((top + row, left)) & in_row) as u8)
    }
}
