//! `auto`, and the races of the solvers that are chosen by name.

use statewave::{Limit, Log, Run, Search, Solver, Status};

use super::tasks::{Toy, cost};
use crate::Erased;
use crate::race::Answer;

fn start<'a>(toy: &'a Toy, search: &Search, solver: Solver) -> Run<'a, Answer> {
    Erased::new(toy).start(search.clone().threads(1).solver(solver).started(), solver, None)
}

/// Eleven pancakes of which no two are neighbours yet.
fn pancakes() -> Toy {
    Toy::pancakes(&[1, 3, 5, 7, 9, 0, 2, 4, 6, 10, 8])
}

#[test]
fn landmarks_solve_errands_that_share_a_vehicle() {
    let trips: Vec<_> = (0..12).map(|rider| (1 + rider, 13 + rider)).collect();
    for solver in [Solver::Auto, Solver::AStar] {
        let (toy, log) = (Toy::lift(25, &trips), Log::new());
        let search = Search::new().state_limit(1 << 18).logged_to(&log);
        assert_eq!(cost(start(&toy, &search, solver).finish()).unwrap(), Some(48), "{solver}");
        let has_landmarks =
            log.notes().iter().any(|note| note.contains("landmarks, which cost 48"));
        assert!(has_landmarks || solver == Solver::Auto, "{:?}", log.notes());
    }
}

#[test]
fn the_answer_does_not_depend_on_the_steps_and_the_bound_only_rises() {
    let (toy, search) = (pancakes(), Search::new());
    let whole = start(&toy, &search, Solver::Auto).finish().unwrap();
    let (mut run, mut bounds) = (start(&toy, &search, Solver::Auto), Vec::new());
    while !run.step(500) {
        bounds.push(run.progress().lower_bound);
    }
    let stepped = run.finish().unwrap();
    assert!(whole.stats.expanded < 1 << 18, "{:?}", whole.stats);
    assert_eq!(whole.stats.expanded, stepped.stats.expanded);
    let [whole, stepped] = [whole, stepped].map(|own| own.into_solution().unwrap().unwrap());
    assert_eq!(whole.states(), stepped.states());
    assert!(
        bounds.len() > 20 && bounds.is_sorted() && bounds.last() <= Some(&whole.cost()),
        "{bounds:?}"
    );
}

#[test]
fn a_race_that_is_stopped_anywhere_gives_the_best_true_bound() {
    // One flip sorts this stack, but the tables of its pattern databases are deep.
    let near = Toy::pancakes(&[1, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    let mut stops = 0;
    for (toy, optimum, solver) in
        [(&near, 1, Solver::Beam), (&near, 1, Solver::AStar), (&pancakes(), 11, Solver::Auto)]
    {
        for work in [1, 300, 3000, 20_000] {
            let mut run = start(toy, &Search::new(), solver);
            let known = if run.step(work) { continue } else { run.progress().lower_bound };
            let stop = match run.stop().map(|answer| answer.status) {
                Ok(Status::Stopped(stop)) => stop,
                Err(statewave::Error::Stopped(stop)) => *stop,
                other => panic!("{other:?}"),
            };
            assert!(
                stop.limit == Limit::Cancelled && stop.stats.solver != Solver::Retrograde,
                "{stop:?}"
            );
            assert!((known..=optimum).contains(&stop.lower_bound), "{stop:?} after {known}");
            stops += 1;
        }
    }
    assert!(stops >= 9, "{stops}");
}

#[test]
fn where_nothing_helps_the_rivals_do_a_small_share_of_the_work() {
    // Each number is made from the last three, so no part of the state tells anything of the goal.
    let mut toy = Toy::default();
    let (n, modulus) = (toy.array("n", 59, &[1, 0, 0]), toy.number(59));
    for factor in 1..4 {
        let sum = toy
            .task
            .exprs
            .sum(1, [(toy.var(n[0]), 1), (toy.var(n[1]), factor), (toy.var(n[2]), 1)]);
        let new = toy.task.exprs.binary(statewave_task::Arith::Mod, sum, modulus);
        toy.operator(
            statewave_task::Expr::TRUE,
            vec![(n[0], toy.var(n[1])), (n[1], toy.var(n[2])), (n[2], new)],
        );
    }
    toy.task.goal = toy.holds([(n[0], 0), (n[1], 55), (n[2], 56)]);
    let plain = Search::new().threads(1).solve(&toy).unwrap();
    let raced = start(&toy, &Search::new(), Solver::Auto).finish().unwrap();
    assert!(
        plain.stats.expanded > 100_000 && raced.stats.expanded * 10 < plain.stats.expanded * 11,
        "{:?} {:?}",
        plain.stats,
        raced.stats
    );
    assert_eq!(cost(Ok(raced)).unwrap(), cost(Ok(plain)).unwrap());
}
