//! Searches from closures: one call, a lazy search, and a problem for the whole engine.

use std::time::Duration;

use statewave::closures::{self, astar, reach_by_steps};
use statewave::{Error, Search};

type Square = (i32, i32);

fn jumps(&(x, y): &Square) -> [Square; 8] {
    let jumps = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
    jumps.map(|(right, up)| (x + right, y + up))
}

fn main() -> Result<(), Error> {
    let goal = (4, 6);
    let estimate = |&(x, y): &Square| (x.abs_diff(goal.0) + y.abs_diff(goal.1)) / 3;
    let found = astar(&(1, 1), |at| jumps(at).map(|to| (to, 1)), estimate, |&at| at == goal);
    if let Some((path, cost)) = found {
        println!("{cost} jumps through {} squares", path.len());
    }

    let mut board = reach_by_steps([(1, 1)], jumps);
    let near = board.by_ref().take_while(|&(_, steps)| steps <= 2).count();
    println!("{near} squares within two jumps, such as {:?}", board.path_to(&(5, 3)));

    let problem = closures::problem_by_steps([(1, 1)], jumps, |&at| at == goal);
    let search = Search::new().state_limit(100_000);
    for solution in search.solutions(&problem).take(2) {
        println!("{} jumps", solution?.cost());
    }
    println!("{} best ways", search.optimal(&problem)?.ways);

    let mut run = search.start(&problem);
    while !run.step_for(Duration::from_millis(4)) {
        let progress = run.progress(); // Draw a frame here.
        println!("{} expanded, at least {} jumps", progress.work, progress.lower_bound);
    }
    println!("{:?} jumps", run.finish()?.into_solution()?.map(|found| found.cost()));
    Ok(())
}
