//! Breadth-first search over a [`Lattice`], a block of cells at a time.
//!
//! No state is made but to test it as a goal, and no move but to a new cell, so the statistics count
//! only those moves as generated.

mod blocks;
mod plan;

use super::Wanted;
use crate::limits::Meter;
use crate::space::{Direction, Space, fickle};
use crate::store::{Id, NO_ID, Selection};
use crate::{Cost, Error, Lattice};
use blocks::{Blocks, Patch, Status};
use plan::{HEXAGON, KING, Neighbours, SIDE, SIDES, Steps};

/// A smaller map is searched state by state, and so its ties fall in the order of its moves.
const FEWEST_CELLS: usize = 1 << 14;
/// The cells between two looks at the limits.
const STRIDE: u64 = 1 << 15;
/// One cell of each of the first blocks is held against the problem's moves, and then of one in so many.
const SAMPLE: u64 = 128;

/// Whether this search serves a lattice. It finds a `path` back only by steps that can be undone.
pub(crate) fn is_sweepable(lattice: &dyn Lattice, path: bool) -> bool {
    let ((rows, columns), steps) = (lattice.size(), lattice.steps());
    let fits = |&(down, right): &(i32, i32)| {
        down.unsigned_abs().max(right.unsigned_abs()) as usize <= SIDE
            && (!path || steps.contains(&(-down, -right)))
    };
    (FEWEST_CELLS..NO_ID as usize).contains(&rows.saturating_mul(columns)) && steps.iter().all(fits)
}

/// The lattice of a problem, if this search can do what is asked. It cannot stop at an exact count
/// of states or show each one.
pub(super) fn suitable<'p>(
    space: &Space<'p>,
    wanted: Wanted,
    meter: &Meter<'_>,
) -> Option<&'p dyn Lattice> {
    let is_unlimited = (meter.state_limit, meter.cost_limit) == (u64::MAX, Cost::MAX);
    let is_plain = is_unlimited && space.is_dense() && space.watcher.is_none();
    space.lattice.filter(|&lattice| is_plain && is_sweepable(lattice, wanted.path))
}

struct Sweep<'a, 'p> {
    space: &'a mut Space<'p>,
    lattice: &'p dyn Lattice,
    blocks: Blocks<'p>,
    /// The moves from the starts that lie outside the map: the start, and the cell.
    entrances: Vec<(Id, Id)>,
    entered: u64,
    /// Recycled.
    ranks: Vec<Id>,
    stops: Vec<Patch>,
}

/// As [`breadth_first`](super::breadth_first).
pub(super) async fn search<'p>(
    space: &mut Space<'p>,
    lattice: &'p dyn Lattice,
    wanted: Wanted,
    meter: &mut Meter<'_>,
) -> Result<Vec<(Cost, Selection)>, Error> {
    let (mut found, step) = (Vec::new(), space.abilities().least_cost);
    let blocks = Blocks::new(lattice, wanted.path, &meter.memory)?;
    let across = blocks.across as isize;
    let (set, steps) = (plan::neighbours(lattice.steps()), Steps::new(lattice.steps(), across));
    let (entrances, entered, ranks, stops) = Default::default();
    let mut sweep = Sweep { space, lattice, blocks, entrances, entered, ranks, stops };
    let outside = sweep.start(meter)?;
    let mut goals = Vec::from_iter(outside.iter().copied().filter(|&it| sweep.space.is_goal(it)));
    let (mut starts, mut looked) = (0, 0);
    loop {
        let (is_first, blocks) = (sweep.blocks.layers == 0, &mut sweep.blocks);
        let most = if is_first { 0 } else { blocks.reached + meter.slice().expansions.min(STRIDE) };
        match set {
            Some(SIDES) => blocks.advance(&Neighbours::<SIDES>(across), most, &meter.memory),
            Some(HEXAGON) => blocks.advance(&Neighbours::<HEXAGON>(across), most, &meter.memory),
            Some(KING) => blocks.advance(&Neighbours::<KING>(across), most, &meter.memory),
            _ => blocks.advance(&steps, most, &meter.memory),
        }?;
        if is_first {
            starts = blocks.reached;
        }
        meter.stats.stored = outside.len() as u64 + blocks.reached;
        meter.stats.expanded = meter.stats.stored - blocks.latest;
        meter.stats.generated = blocks.reached - starts;
        if blocks.latest == 0 && !is_first {
            return Ok(found);
        }
        if blocks.reached >= looked + STRIDE {
            looked = blocks.reached;
            meter.look()?;
        }
        let depth = blocks.layers - 1;
        let cost = Some(depth.saturating_mul(step)).filter(|&cost| cost < Cost::MAX);
        let cost = cost.ok_or(Error::Overflow)?;
        meter.prove(cost)?;
        sweep.visit(&mut goals, meter)?;
        for goal in goals.drain(..) {
            let ids = if wanted.path { sweep.trace(goal, depth, meter)? } else { vec![goal] };
            found.push((cost, Selection { ids, ..Selection::default() }));
            if found.len() >= wanted.goals {
                return Ok(found);
            }
        }
        if is_first {
            for cell in sweep.entrances.iter().filter_map(|&(_, to)| lattice.cell(to.into())) {
                sweep.blocks.add(cell, &meter.memory)?;
            }
        }
        meter.pause().await?;
    }
}

impl Sweep<'_, '_> {
    /// Makes the starts on the map its first layer, and returns the others.
    fn start(&mut self, meter: &mut Meter<'_>) -> Result<Vec<Id>, Error> {
        let mut starts = self.space.seeds(Direction::Forward, meter)?;
        starts.sort_unstable();
        starts.dedup();
        let outside = starts.split_off(starts.partition_point(|&it| self.cell(it).is_some()));
        for cell in starts.into_iter().filter_map(|start| self.lattice.cell(start.into())) {
            meter.tick()?;
            self.blocks.add(cell, &meter.memory)?;
        }
        for &start in &outside {
            self.check(start, meter)?;
            for edge in &self.space.workers.first.edges {
                meter.memory.push(&mut self.entrances, (start, edge.to))?;
            }
        }
        Ok(outside)
    }

    fn cell(&self, rank: Id) -> Option<(usize, usize)> {
        self.lattice.cell(rank.into())
    }

    /// Has the first worker list the moves from a state, and fails unless they are those of the lattice.
    fn check(&mut self, rank: Id, meter: &mut Meter<'_>) -> Result<(), Error> {
        let disagreement = |moves: &[u64]| self.lattice.disagreement(rank.into(), moves);
        self.space.workers.first.check((rank, "as_lattice"), &mut meter.watch(), &disagreement)
    }

    /// Enters the blocks that the latest layer is the first to have, and lists its goals.
    fn visit(&mut self, goals: &mut Vec<Id>, meter: &mut Meter<'_>) -> Result<(), Error> {
        self.blocks.list_stops(&mut self.stops);
        for at in 0..self.stops.len() {
            let patch @ (block, _) = self.stops[at];
            if self.blocks.is(block, Status::Read) {
                self.enter(patch, meter)?;
            }
            if self.blocks.is(block, Status::HasGoal) {
                self.blocks.list(patch, &mut self.ranks);
                goals.extend(self.ranks.iter().filter(|&&rank| self.space.is_goal(rank)));
            }
        }
        Ok(())
    }

    fn enter(&mut self, patch @ (block, cells): Patch, meter: &mut Meter<'_>) -> Result<(), Error> {
        meter.tick()?;
        if self.entered < SAMPLE || self.entered.is_multiple_of(SAMPLE) {
            self.blocks.list(patch, &mut self.ranks);
            self.check(self.ranks[0], meter)?;
        }
        self.entered += 1;
        let open = self.blocks.enter(block) | cells;
        let has_goal = self.lattice.may_have_goal(self.blocks.corner(block)) && {
            self.blocks.list((block, open), &mut self.ranks);
            self.space.find_goal(&self.ranks).is_some()
        };
        self.blocks.mark(block, if has_goal { Status::HasGoal } else { Status::Plain });
        Ok(())
    }

    /// The ranks from a start to a goal at some depth.
    fn trace(&self, goal: Id, depth: u64, meter: &mut Meter<'_>) -> Result<Vec<Id>, Error> {
        let Some(mut cell) = self.cell(goal) else { return Ok(vec![goal]) };
        let (steps, columns) = (self.lattice.steps(), self.lattice.size().1);
        let (mut path, mut hint) = (Vec::new(), 0);
        meter.memory.reserve(&mut path, depth as usize + 1)?;
        path.push(goal);
        for depth in (0..depth).rev() {
            meter.tick()?;
            let Some(earlier) = self.blocks.step_back(cell, depth, steps, &mut hint) else {
                let entrance = self.entrances.iter().find(|(_, to)| Some(to) == path.last());
                path.push(entrance.filter(|_| depth == 0).ok_or_else(fickle)?.0);
                break;
            };
            cell = earlier;
            path.push((cell.0 * columns + cell.1) as Id);
        }
        path.reverse();
        Ok(path)
    }
}
