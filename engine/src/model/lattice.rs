use super::rank_moves::lacking;

/// The moves of a piece that takes the same steps from every cell of a map, onto open cells.
///
/// Breadth-first search then spreads over 64 cells at a time, and asks for no successors. So the
/// problem must agree with it: it is [`Dense`](super::Dense), the rank of a cell is
/// `row * columns + column`, and the moves from a cell are just its steps that land on open cells,
/// all at one cost. [`is_goal`](super::Problem::is_goal) may be asked of any open cell.
///
/// Higher ranks may be starts that lie outside the map, whose moves lead to open cells.
///
/// ```
/// use statewave::{Dense, Lattice, Moves, Problem, Search};
///
/// /// A knight crosses a board on which every seventh square is taken.
/// struct Crossing(usize);
///
/// impl Lattice for Crossing {
///     fn size(&self) -> (usize, usize) { (self.0, self.0) }
///     fn steps(&self) -> &[(i32, i32)] {
///         &[(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]
///     }
///     fn is_open(&self, (row, column): (usize, usize)) -> bool { (row + 2 * column) % 7 != 1 }
/// }
///
/// impl Problem for Crossing {
///     type State = (usize, usize);
///     type Move = ();
///     fn starts(&self) -> impl IntoIterator<Item = Self::State> { [(0, 0)] }
///     fn is_goal(&self, &cell: &Self::State) -> bool { cell == (self.0 - 1, self.0 - 1) }
///     fn successors(&self, &from: &Self::State, out: &mut impl Moves<Self::State, ()>) {
///         self.steps().iter().filter_map(|&step| self.step(from, step)).for_each(|to| out.push((), 1, to));
///     }
///     fn as_dense(&self) -> Option<impl Dense<Self::State>> { Some(self) }
///     fn as_lattice(&self) -> Option<&dyn Lattice> { Some(self) }
/// }
///
/// impl Dense<(usize, usize)> for Crossing {
///     fn bound(&self) -> u64 { (self.0 * self.0) as u64 }
///     fn rank(&self, &(row, column): &(usize, usize)) -> u64 { (row * self.0 + column) as u64 }
///     fn unrank(&self, rank: u64) -> (usize, usize) { (rank as usize / self.0, rank as usize % self.0) }
/// }
///
/// let solution = Search::new().solve(&Crossing(301))?.into_solution()?;
/// assert_eq!(solution.map(|it| it.cost()), Some(200));
/// # Ok::<(), statewave::Error>(())
/// ```
pub trait Lattice: Send + Sync {
    /// The numbers of rows and of columns.
    fn size(&self) -> (usize, usize);

    /// Each step, as rows down and columns right. With one of more than 8, the search is the usual.
    fn steps(&self) -> &[(i32, i32)];

    /// Whether the piece may land on a cell of the map, given by its row and column.
    fn is_open(&self, cell: (usize, usize)) -> bool;

    /// Where a step leads, if that is an open cell.
    #[inline]
    fn step(&self, from: (usize, usize), (down, right): (i32, i32)) -> Option<(usize, usize)> {
        let (rows, columns) = self.size();
        let to =
            (from.0.wrapping_add_signed(down as isize), from.1.wrapping_add_signed(right as isize));
        (to.0 < rows && to.1 < columns && self.is_open(to)).then_some(to)
    }

    /// The open cells of the 8×8 block from a corner whose row and column are multiples of 8: a byte
    /// for each row, and in it a bit for each column, from the lowest. Override it where the map is
    /// kept as bits. Those beyond the map are ignored.
    fn block(&self, (top, left): (usize, usize)) -> [u8; 8] {
        let ((rows, columns), mut block) = (self.size(), [0; 8]);
        for (row, bits) in (top..rows).zip(&mut block) {
            let cells = left..columns.min(left + 8);
            *bits =
                cells.rfold(0, |bits, column| bits << 1 | u8::from(self.is_open((row, column))));
        }
        block
    }

    /// Whether the block from such a corner may have a goal. Where it says no, the search is spared
    /// asking each of the cells.
    fn may_have_goal(&self, corner: (usize, usize)) -> bool {
        let _ = corner;
        true
    }
}

impl dyn Lattice + '_ {
    /// The row and column of a rank, unless it lies outside the map.
    pub(crate) fn cell(&self, rank: u64) -> Option<(usize, usize)> {
        let ((rows, columns), rank) = (self.size(), usize::try_from(rank).ok()?);
        Some((rank.checked_div(columns)?, rank % columns)).filter(|&(row, _)| row < rows)
    }

    /// Whether it lets the state of a rank be a goal.
    pub(crate) fn allows_goal(&self, rank: u64) -> bool {
        self.cell(rank).is_none_or(|(row, column)| self.may_have_goal((row & !7, column & !7)))
    }

    /// Says how the ranks that the moves from a rank lead to differ from its steps, if they do.
    pub(crate) fn disagreement(&self, from: u64, moves: &[u64]) -> Option<String> {
        let name =
            |rank| self.cell(rank).map_or(format!("rank {rank}"), |cell| format!("{cell:?}"));
        let Some(from) = self.cell(from) else {
            let stray = moves.iter().find(|&&to| !self.cell(to).is_some_and(|to| self.is_open(to)));
            return stray.map(|&to| format!("a move leads to {}, which is no open cell", name(to)));
        };
        let rank = |(row, column): (usize, usize)| (row * self.size().1 + column) as u64;
        let steps = self.steps().iter().filter_map(|&step| self.step(from, step));
        let steps = Vec::from_iter(steps.map(rank));
        match (lacking(moves, &steps), lacking(&steps, moves)) {
            (Some(to), _) => Some(format!("a move leads to {}, but no step does", name(to))),
            (_, Some(to)) => Some(format!("a step leads to {}, but no move does", name(to))),
            _ => None,
        }
    }
}
