//! A puzzle of one's own with the whole command line: cross a maze, breaking the fewest walls.
//!
//! Try `cargo run --example walls -- test walls`. `docs/adding-a-puzzle.md` walks through it.

use std::ops::RangeInclusive;
use std::process::ExitCode;

use statewave::puzzle::{Configure, Params, Puzzle, SolutionOf};
use statewave::text::{Alphabet, Grid, Reader};
use statewave::{Cost, Dense, Error, Moves, Problem, Search};

type Cell = (usize, usize);

#[derive(Clone)]
struct Maze {
    grid: Grid,
    start: Cell,
    exit: Cell,
}

impl Problem for Maze {
    type State = Cell;
    type Move = char;

    fn starts(&self) -> impl IntoIterator<Item = Cell> {
        [self.start]
    }

    fn is_goal(&self, cell: &Cell) -> bool {
        *cell == self.exit
    }

    fn successors(&self, &(row, column): &Cell, out: &mut impl Moves<Cell, char>) {
        for (name, down, right) in [('U', -1, 0), ('D', 1, 0), ('L', 0, -1), ('R', 0, 1)] {
            let next = (row.wrapping_add_signed(down), column.wrapping_add_signed(right));
            if let Some(&cell) = self.grid.row(next.0).get(next.1) {
                out.push(name, Cost::from(cell == b'#'), next);
            }
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        0..=1
    }

    fn label(&self, _: &Cell, name: &char) -> String {
        name.to_string()
    }

    fn as_dense(&self) -> Option<impl Dense<Cell>> {
        Some(self)
    }
}

impl Dense<Cell> for Maze {
    fn bound(&self) -> u64 {
        self.grid.cells().len() as u64
    }

    fn rank(&self, &(row, column): &Cell) -> u64 {
        (row * self.grid.width() + column) as u64
    }

    fn unrank(&self, rank: u64) -> Cell {
        (rank as usize / self.grid.width(), rank as usize % self.grid.width())
    }
}

struct Walls;

impl Puzzle for Walls {
    type Instance = Maze;
    type Problem = Maze;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Maze>, Error> {
        let rows = input.number("the number of rows", 1..=10_000)?;
        let columns = input.number("the number of columns", 1..=10_000)?;
        input.end_line()?;
        let grid = input.grid(&Alphabet::new(".#SE"), rows, columns)?;
        let [start] = input.exactly(&grid, b'S', "the start")?;
        let [exit] = input.exactly(&grid, b'E', "the exit")?;
        Ok(vec![Maze { grid, start, exit }])
    }

    fn prepare(&self, maze: &Maze, _: &Search) -> Result<Maze, Error> {
        Ok(maze.clone())
    }

    fn answer(
        &self,
        _: &Maze,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        Ok(solution.map_or("No".to_owned(), |solution| solution.cost().to_string()))
    }
}

impl Configure for Walls {
    const ABOUT: &str = "Cross a maze, breaking the fewest walls";

    fn configure(_: &mut Params) -> Result<Self, Error> {
        Ok(Self)
    }
}

fn main() -> ExitCode {
    statewave_cli::App::new()
        .register::<Walls>("walls")
        .spec("walls", include_str!("walls.toml"))
        .main()
}
