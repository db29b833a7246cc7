//! Solutions that are not proved optimal: their bounds hold, and nothing else is called optimal.

use fastrand::Rng;
use statewave::{Error, Limit, Score, Search, Solver, Status, Store};

use crate::graph::Graph;
use crate::scores::{MAXIMISERS, random_scored, replay};

const WEIGHTS: [f64; 5] = [1.0, 1.1, 1.5, 2.0, 1e30];

#[test]
fn a_weighted_cost_is_within_the_weight_of_its_own_bound() {
    let mut missed = 0;
    for seed in 0..4000 {
        let mut rng = Rng::with_seed(seed);
        let graph = Graph::random(&mut rng, 12);
        let (optimum, weight) = (graph.optimum(), rng.choice(WEIGHTS).unwrap());
        for solver in [Solver::AStar, Solver::IdaStar, Solver::Auto, Solver::Beam] {
            let mut search = Search::new().solver(solver).weight(weight);
            let cost_limit = rng.u8(..4) == 0;
            if cost_limit {
                search =
                    search.cost_limit(optimum.unwrap_or(3).saturating_add_signed(rng.i64(-2..=2)));
            }
            match search.solve(&graph).unwrap().status {
                Status::Solved(solution) => {
                    assert_eq!(Some(solution.cost()), optimum, "seed {seed}")
                }
                Status::Bounded(found) => {
                    let (cost, bound) = (found.solution.cost(), found.lower_bound);
                    graph.replay(&found.solution);
                    assert!(solver.takes_weight() && found.limit.is_none(), "seed {seed}");
                    assert!(bound < cost && Some(bound) <= optimum, "seed {seed}, {search:?}");
                    assert!(cost as f64 <= weight * bound as f64, "seed {seed}, {search:?}");
                    missed += u32::from(Some(cost) > optimum);
                }
                Status::Stopped(stop) => {
                    assert!(cost_limit && optimum.is_none_or(|cost| stop.lower_bound <= cost));
                    let at_bound = search.clone().cost_limit(stop.lower_bound - 1).solve(&graph);
                    assert!(!matches!(at_bound.unwrap().status, Status::Solved(_)), "seed {seed}");
                }
                _ => assert_eq!(optimum, None, "seed {seed}, {search:?}"),
            }
        }
    }
    assert!(missed > 10, "{missed}");
}

#[test]
fn a_score_and_its_upper_bound_enclose_the_best() {
    let (mut weighted, mut stopped) = (0, 0);
    for seed in 0..4000 {
        let mut rng = Rng::with_seed(seed);
        let (graph, best) = random_scored(&mut rng, 20);
        for solver in MAXIMISERS {
            let (weight, states) = (rng.choice(WEIGHTS).unwrap(), rng.u64(..24));
            let search = Search::new().solver(solver).weight(weight).state_limit(states);
            match search.solve(&graph).unwrap().status {
                Status::Solved(solution) => assert_eq!(solution.score(), best, "seed {seed}"),
                Status::Bounded(found) => {
                    let (score, bound) = (found.solution.score(), found.upper_bound);
                    replay(&graph, &found.solution);
                    assert!(
                        score <= best && best <= bound && score < bound,
                        "seed {seed}, {solver}"
                    );
                    assert_ne!(solver, Solver::Auto);
                    if found.limit.is_some() {
                        stopped += 1;
                        continue;
                    }
                    let size = |score: Option<Score>| score.unwrap().finite().unwrap().abs() as f64;
                    let (score, bound) = (size(score), size(bound));
                    assert!(score.max(bound) <= weight * score.min(bound), "seed {seed}");
                    weighted += 1;
                }
                Status::Stopped(stop) => assert_eq!(stop.limit, Limit::States),
                _ => assert_eq!(best, None, "seed {seed}, {search:?}"),
            }
        }
    }
    assert!(weighted > 20 && stopped > 20, "{weighted}, {stopped}");
}

#[test]
fn depth_first_search_is_exact_however_little_it_remembers() {
    for seed in 0..1500 {
        let graph = Graph::random(&mut Rng::with_seed(seed), 30);
        let search = Search::new().solver(Solver::DepthFirst).store(Store::Hashed);
        let solution = search.remembering(seed as usize % 8).solve(&graph).unwrap().into_solution();
        let solution = solution.unwrap();
        assert_eq!(
            solution.as_ref().map(|solution| solution.cost()),
            graph.optimum(),
            "seed {seed}"
        );
        solution.iter().for_each(|solution| graph.replay(solution));
    }
}

#[test]
fn a_weight_below_one_is_an_error() {
    let graph = Graph::new(2, &[(0, 1, 1)], &[0], &[1]);
    for weight in [0.99, -2.0, f64::NAN, f64::INFINITY] {
        let result = Search::new().solver(Solver::AStar).weight(weight).solve(&graph);
        assert!(matches!(result, Err(Error::Input { .. })), "{weight}");
    }
}

#[test]
fn a_meeting_is_kept_when_a_limit_stops_bidirectional_search() {
    // The direct road is found at once, and the short way takes many states.
    let edges: Vec<_> = (0..50).map(|node| (node, node + 1, 1)).chain([(0, 50, 99)]).collect();
    let graph = Graph::new(51, &edges, &[0], &[50]);
    let report = Search::new().solver(Solver::Bidirectional).state_limit(10).solve(&graph).unwrap();
    assert!(report.clone().into_solution().is_err());
    let Status::Bounded(held) = report.status else { panic!("{:?}", report.status) };
    graph.replay(&held.solution);
    assert!(held.solution.cost() == 99 && held.lower_bound <= 50 && held.limit.is_some());
}
