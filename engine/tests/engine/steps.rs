//! A search that is cut into steps is the same search.

use std::time::Duration;

use fastrand::Rng;
use statewave::{
    Cost, Error, Limit, Problem, Report, Run, Search, Solver, Status, Tables, closures,
};

use crate::graph::Graph;
use crate::searches;

/// All that must not depend on the steps.
fn outcome<S: std::fmt::Debug, M: std::fmt::Debug>(result: Result<Report<S, M>, Error>) -> String {
    let Ok(Report { status, stats, .. }) = result else { return format!("{result:?}") };
    format!("{status:?} {} {} {}", stats.solver, stats.expanded, stats.generated)
}

/// An open square whose weak estimate leaves IDA* rounds that are large enough to share.
fn square(side: i32, slack: u32) -> impl Problem<State = (i32, i32), Move = usize> {
    let sides = move |&(x, y): &(i32, i32)| {
        let all = [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)].into_iter();
        all.filter(move |&(x, y)| x.min(y) >= 0 && x.max(y) <= side)
    };
    let estimate =
        move |&(x, y): &(i32, i32)| ((2 * side - x - y) as u32).saturating_sub(slack).into();
    closures::problem_by_steps([(0, 0)], sides, move |&at| at == (side, side))
        .with_heuristic(estimate)
}

#[test]
fn steps_change_no_result_and_every_bound_is_true() {
    let mut pauses = 0;
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let graph = Graph::random(rng, 14);
        let optimum = graph.optimum().unwrap_or(Cost::MAX);
        for (solver, search) in searches() {
            let (mut run, mut work) = (search.start(&graph), 0);
            while !run.step(rng.u64(0..3)) {
                let progress = run.progress();
                assert!(progress.lower_bound <= optimum, "seed {seed}, {solver}");
                assert!(progress.best_cost.is_none_or(|best| best >= optimum), "seed {seed}");
                assert!(std::mem::replace(&mut work, progress.work) <= work);
                pauses += 1;
            }
            assert_eq!(outcome(run.finish()), outcome(search.solve(&graph)), "seed {seed}");
        }
    }
    assert!(pauses > 1500, "{pauses}");
}

#[test]
fn scores_and_games_step_too() {
    let edges: Vec<_> = (0..300).flat_map(|at| [(at, at + 1, 3), (at, at + 2, 5)]).collect();
    let plain = Graph { estimates: Vec::new(), ..Graph::new(302, &edges, &[0], &[300, 301]) };
    let scored = Graph { worths: vec![0; 302], ..plain.clone() };
    let game = Graph { play: vec![(statewave::Outcome::loss(0), None); 302], ..plain };
    let cases = [Solver::Dynamic, Solver::DepthFirst, Solver::Beam].map(|it| (it, &scored));
    for (solver, graph) in
        cases.into_iter().chain([(Solver::AlphaBeta, &game), (Solver::Retrograde, &game)])
    {
        let search = Search::new().solver(solver);
        let mut run = search.start(graph);
        assert!(std::iter::repeat_with(|| run.step(10)).take_while(|done| !done).count() > 10);
        assert_eq!(outcome(run.finish()), outcome(search.solve(graph)), "{solver}");
    }
}

#[test]
fn a_step_does_about_the_work_asked_and_pauses_alike_on_any_threads() {
    for (solver, problem) in [(Solver::IdaStar, square(7, 6)), (Solver::Bfs, square(300, 0))] {
        let trace = |threads| {
            let mut run = Search::new().solver(solver).threads(threads).start(&problem);
            let mut trace = Vec::new();
            while !run.step(5000) {
                let progress = run.progress();
                assert!(progress.work.abs_diff(5000 * (trace.len() as u64 + 1)) < 2000);
                trace.push((progress.work, progress.stats.generated, progress.lower_bound));
            }
            (trace, outcome(run.finish()))
        };
        let (alone, whole) = (trace(1), Search::new().solver(solver).solve(&problem));
        assert!(alone.0.len() > 15, "{solver}: {}", alone.0.len());
        assert_eq!(alone, trace(3), "{solver}");
        assert_eq!(alone.1, outcome(whole), "{solver}");
    }
}

#[test]
fn an_endless_search_comes_back_from_every_timed_step_and_can_be_stopped() {
    let moves = |&at: &u64| [2 * at, 2 * at + 1].map(|next| next % ((1 << 61) - 1));
    let endless = closures::problem_by_steps([1], moves, |_| false).with_heuristic(|_| 0);
    for solver in [Solver::Auto, Solver::Bfs, Solver::IdaStar, Solver::DepthFirst, Solver::Beam] {
        let mut run = Search::new().solver(solver).memory_limit(2 << 30).start(&endless);
        while run.progress().work < 200_000 {
            assert!(!run.step_for(Duration::from_micros(500)), "{solver}");
        }
        let proved = run.progress().lower_bound;
        let Status::Stopped(stop) = run.stop().unwrap().status else { panic!("{solver}") };
        assert!(stop.limit == Limit::Cancelled && stop.lower_bound >= proved, "{solver}");
    }
}

#[test]
fn the_first_step_of_a_star_proves_the_estimate_of_the_start() {
    let line = closures::problem_by_steps([0u64], |&at| [at + 1], |&at| at == 100);
    let line = line.with_heuristic(|&at| 90u64.saturating_sub(at));
    let mut run = Search::new().solver(Solver::AStar).start(&line);
    assert!(!run.step(1));
    assert_eq!(run.progress().lower_bound, 90);
}

#[test]
fn a_stopped_run_gives_the_solution_that_it_holds() {
    let edges: Vec<_> = (0..50).map(|node| (node, node + 1, 1)).chain([(0, 50, 99)]).collect();
    let graph = Graph::new(51, &edges, &[0], &[50]);
    let mut run: Run<'_, _> = Run::new(async |pace| {
        pace.adopt(Search::new().solver(Solver::Bidirectional).start(&graph)).await
    });
    assert!(!run.step(10));
    assert_eq!((run.progress().work, run.progress().best_cost), (10, Some(99)));
    let Status::Bounded(held) = run.stop().unwrap().status else { panic!() };
    assert_eq!((held.solution.cost(), held.limit), (99, Some(Limit::Cancelled)));
    graph.replay(&held.solution);
}

#[test]
fn a_paused_table_holds_up_no_other_search_and_its_depth_is_nobody_elses_bound() {
    let edges: Vec<_> = (0..2000).map(|node| (node, node + 1, 1)).collect();
    let graph = Graph::new(2001, &edges, &[0], &[2000]);
    let search = Search::new().tables(&Tables::new()).identity("line");
    let mut paused = Run::new(async |pace| pace.finish(search.start_table(&graph)).await);
    assert!(!paused.step(100));
    assert_eq!((paused.progress().work, paused.progress().lower_bound), (100, 0));
    for table in [search.table(&graph), paused.finish()] {
        assert_eq!(table.unwrap().distance(&graph, &0).unwrap(), Some(2000));
    }
    let mut exploring = search.start_exploring(&graph);
    assert!(!exploring.step(100));
    assert_eq!(exploring.stop().unwrap().layers.len(), 101);
}

#[test]
fn auto_soon_gives_up_a_heuristic_that_says_nothing() {
    let edges: Vec<_> = (0..50_000).map(|node| (node, node + 1, 1)).collect();
    let corridor = Graph::new(50_001, &edges, &[0], &[50_000]);
    let mut run = Search::new().start(&corridor);
    assert!(run.step(u64::MAX));
    let progress = run.progress();
    assert_eq!((progress.stats.solver, progress.best_cost), (Solver::Bfs, Some(50_000)));
    assert!(progress.work < 51_100, "{}", progress.work);
}
