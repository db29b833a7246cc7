//! Rules specs against the same puzzles written as Rust traits, on one thread.
//!
//! Run it with `cargo bench -p statewave-rules`. Each time covers reading, preparing and solving,
//! and is the median of some runs in turn.

use std::ops::RangeInclusive;
use std::time::Instant;

use statewave::puzzle::{Params, Puzzle};
use statewave::text::{Alphabet, Grid, Source};
use statewave::{Cost, Dense, Error, Moves, Problem, Search};
use statewave_rules::Rules;

const RUNS: usize = 3;

/// Two bits for the peg of each disc, the smallest lowest.
struct Hanoi {
    discs: u32,
}

impl Problem for Hanoi {
    type State = u32;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [0]
    }

    fn is_goal(&self, &pegs: &u32) -> bool {
        u64::from(pegs) == self.bound() - 1
    }

    fn successors(&self, &pegs: &u32, out: &mut impl Moves<u32, ()>) {
        let tops = [0, 1, 2, 3].map(|peg: u32| {
            let differs = pegs ^ (peg * 0x5555_5555);
            (!(differs | differs >> 1) & 0x5555_5555).trailing_zeros().min(2 * self.discs)
        });
        for (from, &top) in (0..).zip(&tops) {
            for (to, _) in (0..).zip(&tops).filter(|&(_, &other)| top < other) {
                out.push((), 1, pegs ^ (from ^ to) << top);
            }
        }
    }

    fn as_dense(&self) -> Option<impl Dense<u32>> {
        Some(self)
    }
}

impl Dense<u32> for Hanoi {
    fn bound(&self) -> u64 {
        1 << (2 * self.discs)
    }

    fn rank(&self, &pegs: &u32) -> u64 {
        pegs.into()
    }

    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

/// A walled maze. A state is four times the cell, plus the direction.
struct Maze(Grid);

impl Problem for Maze {
    type State = usize;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = usize> {
        self.0.find(b'S').map(|(row, column)| (row * self.0.width() + column) * 4 + 1)
    }

    fn is_goal(&self, state: &usize) -> bool {
        self.0.cells()[state / 4] == b'E'
    }

    fn successors(&self, &state: &usize, out: &mut impl Moves<usize, ()>) {
        let width = self.0.width() as isize;
        let ahead = state.wrapping_add_signed(4 * [-width, 1, width, -1][state % 4]);
        if self.0.cells()[ahead / 4] != b'#' {
            out.push((), 1, ahead);
        }
        for turn in [3, 1] {
            out.push((), 1000, state / 4 * 4 + (state + turn) % 4);
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        1..=1000
    }

    fn as_dense(&self) -> Option<impl Dense<usize>> {
        Some(self)
    }
}

impl Dense<usize> for Maze {
    fn bound(&self) -> u64 {
        self.0.cells().len() as u64 * 4
    }

    fn rank(&self, &state: &usize) -> u64 {
        state as u64
    }

    fn unrank(&self, rank: u64) -> usize {
        rank as usize
    }
}

/// A square with a quarter of its cells walls, and open corners.
fn maze(side: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cell = |row: usize, column: usize| match (row.min(column), side - 1 - row.max(column)) {
        (0, _) | (_, 0) => '#',
        (1, _) if row == column => 'S',
        (_, 1) if row == column => 'E',
        _ if (row + column).abs_diff(side) > side - 12 || random.u8(..4) > 0 => '.',
        _ => '#',
    };
    (0..side)
        .map(|row| (0..side).map(|column| cell(row, column)).collect::<String>() + "\n")
        .collect()
}

fn solve(problem: &impl Problem) -> Result<Option<Cost>, Error> {
    let solution = Search::new().threads(1).keep_path(false).solve(problem)?.into_solution()?;
    Ok(solution.map(|solution| solution.cost()))
}

fn prepare(spec: &str, input: &Source) -> Result<impl Problem + use<>, Error> {
    let path = format!("{}/../specs/rules/{spec}.toml", env!("CARGO_MANIFEST_DIR"));
    let rules = Rules::parse(&Source::open(path)?, &mut Params::new())?;
    rules.prepare(&rules.read(&mut input.reader())?[0], &Search::new())
}

type Contestant<'a> = &'a dyn Fn() -> Result<Option<Cost>, Error>;

fn race(name: &str, contestants: [Contestant<'_>; 2]) -> Result<(), Error> {
    let (mut times, mut costs) = ([Vec::new(), Vec::new()], [None; 2]);
    for _ in 0..RUNS {
        for (side, contestant) in contestants.iter().enumerate() {
            let started = Instant::now();
            costs[side] = contestant()?;
            times[side].push(started.elapsed());
        }
        assert!(costs[0].is_some() && costs[0] == costs[1], "{name}: {costs:?}");
    }
    let [rules, native] =
        times.map(|mut times| times.select_nth_unstable(RUNS / 2).1.as_secs_f64());
    println!("{name}: rules {rules:.3} s, Rust {native:.3} s, {:.2} times as long", rules / native);
    Ok(())
}

fn main() -> Result<(), Error> {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|word| word == "--bench") {
        return Ok(());
    }
    let (small, started) = (Source::new("maze", maze(300)), Instant::now());
    prepare("turning-maze", &small)?;
    println!("turning maze, 300×300: ready to search in {:.3} s", started.elapsed().as_secs_f64());
    let large = Source::new("maze", maze(1000));
    let native = || solve(&Maze(large.reader().grid(&Alphabet::new("#.SE"), 1000, 1000)?));
    race("turning maze, 1000×1000", [&|| solve(&prepare("turning-maze", &large)?), &native])?;
    let rules = || solve(&prepare("hanoi", &Source::new("input", "12 4"))?);
    race("Hanoi, 12 discs and 4 pegs", [&rules, &|| solve(&Hanoi { discs: 12 })])
}
