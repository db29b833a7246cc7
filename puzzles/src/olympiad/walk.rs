//! One piece that steps over a floor from one cell to another: the raft, the ball and the knight.

use statewave::scene::{Board, Picture, Piece};
use statewave::{Cost, Dense, Heuristic, Lattice, Moves, Problem, Reversible};

use super::floor::{Cell, Floor, Ground, Position, SIDES, Step, side_name};

/// How a piece moves, and how it looks.
pub(super) trait Walker: Clone + Send + Sync + 'static {
    /// Its steps, each of which has its opposite among them.
    const STEPS: &[Step] = &SIDES;

    /// The fewest steps that could cover so many rows and columns.
    fn fewest_steps(rows: usize, columns: usize) -> usize {
        rows + columns
    }

    fn label(step: Step, _from: Position, _to: Position) -> String {
        side_name(step).to_owned()
    }

    fn board(&self, goal: Position) -> Board;

    fn piece(&self, at: Position) -> Piece;
}

#[derive(Clone, Debug)]
pub(super) struct Walk<W> {
    pub walker: W,
    pub floor: Ground,
    pub start: Cell,
    pub goal: Cell,
}

impl<W: Walker> Walk<W> {
    pub fn new(walker: W, floor: Floor, start: Position, goal: Position) -> Self {
        Self {
            walker,
            start: floor.cell(start),
            goal: floor.cell(goal),
            floor: Ground::new(floor, W::STEPS, goal),
        }
    }

    #[inline(always)]
    fn steps<M>(&self, from: Cell, out: &mut impl Moves<Cell, M>, name: impl Fn(u8) -> M) {
        self.floor.around(
            from,
            W::STEPS,
            #[inline(always)]
            |index, to| out.push(name(index), 1, to),
        );
    }
}

impl<W: Walker> Problem for Walk<W> {
    type State = Cell;
    /// A place in [`Walker::STEPS`].
    type Move = u8;

    fn starts(&self) -> impl IntoIterator<Item = Cell> {
        [self.start]
    }

    #[inline(always)]
    fn is_goal(&self, &cell: &Cell) -> bool {
        cell == self.goal
    }

    #[inline(always)]
    fn successors(&self, &from: &Cell, out: &mut impl Moves<Cell, u8>) {
        self.steps(from, out, |index| index);
    }

    fn is_undoable(&self) -> bool {
        true
    }

    fn label(&self, &from: &Cell, &index: &u8) -> String {
        let (step, from) = (W::STEPS[usize::from(index)], self.floor.position(from));
        let to = (
            from.0.wrapping_add_signed(step.0 as isize),
            from.1.wrapping_add_signed(step.1 as isize),
        );
        W::label(step, from, to)
    }

    fn describe(&self, &cell: &Cell) -> String {
        self.floor.name(cell)
    }

    fn identity(&self) -> Option<String> {
        Some(format!("to {} on {}", self.floor.name(self.goal), self.floor.identity()))
    }

    fn as_dense(&self) -> Option<impl Dense<Cell>> {
        Some(&*self.floor)
    }

    fn as_lattice(&self) -> Option<&dyn Lattice> {
        Some(&self.floor)
    }

    fn as_reversible(&self) -> Option<impl Reversible<Cell>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Cell>> {
        Some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<Cell>> {
        Some(self)
    }
}

impl<W: Walker> Reversible<Cell> for Walk<W> {
    fn goals(&self) -> impl IntoIterator<Item = Cell> {
        self.floor.contains(self.goal).then_some(self.goal)
    }

    #[inline(always)]
    fn predecessors(&self, &to: &Cell, out: &mut impl Moves<Cell, ()>) {
        self.steps(to, out, drop);
    }
}

impl<W: Walker> Heuristic<Cell> for Walk<W> {
    fn estimate(&self, &cell: &Cell) -> Option<Cost> {
        let (from, to) = (self.floor.position(cell), self.floor.position(self.goal));
        let fewest = W::fewest_steps(from.0.abs_diff(to.0), from.1.abs_diff(to.1));
        self.floor.contains(self.goal).then_some(fewest as Cost)
    }

    fn is_proved(&self) -> bool {
        true
    }
}

impl<W: Walker> Picture<Cell> for Walk<W> {
    fn board(&self) -> Board {
        self.walker.board(self.floor.position(self.goal))
    }

    fn pieces(&self, &cell: &Cell) -> Vec<Piece> {
        vec![self.walker.piece(self.floor.position(cell))]
    }

    fn focus(&self, &cell: &Cell) -> Option<Position> {
        Some(self.floor.position(cell))
    }
}
