//! The same search over and over, within one process, beside `pathfinding`:
//! `cargo bench -p statewave-benches --bench calls -- [WORD]`. `docs/performance.md` gives the
//! method and the figures.

mod grid;

use std::hint::black_box;
use std::time::Instant;

use ordered_float::OrderedFloat;
use pathfinding::prelude as peer;
use statewave::{Problem, Search, closures};

use grid::{Grid, Place, Trip, distance};

/// The sides of the maps.
const SIDES: [i32; 7] = [5, 10, 22, 40, 141, 400, 1000];
const ROUNDS: usize = 9;
/// A sample repeats its search for at least so many seconds.
const SAMPLE: f64 = 0.004;

/// A search, which returns the cost that it found.
type Call<'a> = &'a dyn Fn() -> f64;

/// Prints the peer's median time for one search, and how many times faster ours is.
fn race(theirs: Call<'_>, ours: Call<'_>) {
    let (expected, found) = (theirs(), ours());
    assert!((expected - found).abs() <= 1e-9 * expected, "{found} is not {expected}");
    let seconds = |call: Call<'_>, times: u32| {
        let started = Instant::now();
        (0..times).for_each(|_| _ = black_box(call()));
        started.elapsed().as_secs_f64() / f64::from(times)
    };
    let times = (SAMPLE / seconds(theirs, 1)).ceil() as u32;
    let rounds: Vec<_> =
        (0..ROUNDS).map(|_| [theirs, ours].map(|call| seconds(call, times))).collect();
    let [theirs, ours] = [0, 1].map(|who| {
        let mut samples: Vec<_> = rounds.iter().map(|round| round[who]).collect();
        samples.sort_by(f64::total_cmp);
        samples[ROUNDS / 2]
    });
    print!(" {:.2} ({:.1} µs) |", theirs / ours, theirs * 1e6);
}

fn steps(path: Option<Vec<Place>>) -> f64 {
    path.expect("there is a path").len() as f64 - 1.0
}

fn cost(found: Option<(Vec<Place>, impl Into<f64>)>) -> f64 {
    found.expect("there is a path").1.into()
}

fn solved(problem: &impl Problem) -> f64 {
    let report = Search::new().solve(problem).expect("the search runs");
    report.into_solution().expect("there is no limit").expect("there is a path").cost() as f64
}

fn across(row: &str, grid: &Grid) {
    let (start, corner) = (&black_box((0, 0)), grid.corner());
    let (beside, priced) = (|at: &Place| grid.beside(at), |at: &Place| grid.priced(at));
    let (is_goal, estimate) = (|&at: &Place| at == corner, |at: &Place| distance(at, corner));
    // Roots, so that paths seldom tie.
    let real = |at: &Place| {
        let root = |(x, y): Place, cost| f64::from(cost + (x * y % 97) as u32).sqrt();
        priced(at).map(move |(next, cost)| (next, OrderedFloat(root(next, cost))))
    };
    let their_bfs = || steps(peer::bfs(start, beside, is_goal));
    match row {
        "closures::bfs" => race(&their_bfs, &|| steps(closures::bfs(start, beside, is_goal))),
        "closures::dijkstra" => race(&|| cost(peer::dijkstra(start, priced, is_goal)), &|| {
            cost(closures::dijkstra(start, priced, is_goal))
        }),
        "closures::dijkstra, floats" => {
            race(&|| cost(peer::dijkstra(start, real, is_goal)), &|| {
                cost(closures::dijkstra(start, real, is_goal))
            })
        }
        "closures::astar" => race(&|| cost(peer::astar(start, priced, estimate, is_goal)), &|| {
            cost(closures::astar(start, priced, estimate, is_goal))
        }),
        _ => {
            let problem = closures::problem_by_steps([*start], beside, is_goal);
            race(&their_bfs, &|| solved(&problem));
        }
    }
}

fn a_few_steps(grid: &Grid, is_proved: bool) {
    let (from, to) = black_box(((500, 500), (504, 503)));
    let moves = |at: &Place| grid.beside(at).map(|next| (next, 1));
    let theirs = || cost(peer::astar(&from, moves, |at| distance(at, to), |&at| at == to));
    race(&theirs, &|| solved(&Trip { grid, from, to, is_proved }));
}

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|word| word == "--bench") {
        return;
    }
    let word = std::env::args().skip(1).find(|word| !word.starts_with("--")).unwrap_or_default();
    let grids = SIDES.map(Grid::new);
    println!("Times faster than `pathfinding`, and its time.\n");
    let cells = SIDES.map(|side| format!(" {} |", side * side)).concat();
    println!("| Cells |{cells}\n|---|{}", "--:|".repeat(SIDES.len()));
    let rows = [
        "closures::bfs",
        "closures::dijkstra",
        "closures::dijkstra, floats",
        "closures::astar",
        "Search::solve, hashed",
    ];
    for row in rows.into_iter().filter(|row| row.contains(&word)) {
        print!("| {row} |");
        grids.iter().for_each(|grid| across(row, grid));
        println!();
    }
    let rows = [
        ("Search::solve, seven steps, checked", false),
        ("Search::solve, seven steps, proved", true),
    ];
    for (row, is_proved) in rows.into_iter().filter(|(row, _)| row.contains(&word)) {
        print!("| {row} |{}", " |".repeat(SIDES.len() - 1));
        a_few_steps(&grids[SIDES.len() - 1], is_proved);
        println!();
    }
}
