//! Maximising and scored games, against Bellman-Ford and plain minimax.

use fastrand::Rng;
use statewave::puzzle::{Expected, Rejection, replay_score};
use statewave::{
    Error, Gain, Law, Outcome, Player, Problem, Score, Scoring, Search, Solution, Solver, Store,
};

use crate::graph::Graph;
use crate::stores;

pub const MAXIMISERS: [Solver; 5] =
    [Solver::Auto, Solver::Dynamic, Solver::AStar, Solver::DepthFirst, Solver::Beam];

/// The greatest score from each node. What still rises after a pass for each node is unbounded.
fn bellman_ford(graph: &Graph) -> Vec<Option<Score>> {
    let worth = |node| graph.is_goal(&node).then(|| Score::Finite(graph.worth(&node)));
    let mut scores: Vec<_> = graph.nodes().map(worth).collect();
    for pass in 0..2 * scores.len() {
        for (from, moves) in graph.out.iter().enumerate() {
            for &(to, cost) in moves {
                let through = scores[to as usize].map(|score| match score {
                    Score::Finite(rest) => Score::Finite(rest + cost as Gain - graph.toll),
                    Score::Unbounded => score,
                });
                if through > scores[from] {
                    scores[from] =
                        if pass < scores.len() { through } else { Some(Score::Unbounded) };
                }
            }
        }
    }
    scores
}

fn without_cycles(graph: &mut Graph) {
    graph.out.iter_mut().zip(0..).for_each(|(moves, from)| moves.retain(|mv| mv.0 / 2 > from / 2));
}

/// A scored graph and its greatest score. Where that is finite it has a ragged upper bound.
pub fn random_scored(rng: &mut Rng, most_nodes: u32) -> (Graph, Option<Score>) {
    let mut graph = Graph { undoable: false, reversible: false, ..Graph::random(rng, most_nodes) };
    if rng.bool() {
        without_cycles(&mut graph);
    }
    graph.toll = rng.u64(graph.costs.0..=graph.costs.1 + 1) as Gain - Gain::from(rng.bool());
    let worths: Vec<_> = graph.nodes().map(|_| rng.i64(-9..=9)).collect();
    graph.worths = graph.nodes().map(|node| worths[node as usize / 2]).collect();
    let scores = bellman_ford(&graph);
    let estimate = |score: &Option<Score>| match score {
        Some(score) => {
            Some(score.finite().map_or(u64::MAX, |n| n.max(0) as u64 + rng.u64(..3) * 4))
        }
        None => rng.bool().then_some(7),
    };
    graph.estimates = scores.iter().map(estimate).collect();
    let best = graph.starts.iter().filter_map(|&start| scores[start as usize]).max();
    (graph, best)
}

/// Asserts that the moves are real and make the score, or go round a cycle that gains.
pub fn replay(graph: &Graph, solution: &Solution<u32, usize>) {
    let (states, mut totals) = (solution.states(), vec![0]);
    for step in solution.steps() {
        assert_eq!(graph.out[*step.from as usize][*step.mv].0, *step.to);
        assert_eq!((step.cost, step.gain), (0, graph.gain(step.from, step.mv, step.to)));
        totals.push(totals[totals.len() - 1] + step.gain);
    }
    let last = states.len() - 1;
    assert!(graph.starts.contains(&states[0]) && graph.is_goal(&states[last]));
    let class = |at: usize| {
        graph.twins.get(states[at] as usize).map_or(states[at], |&twin| twin.min(states[at]))
    };
    let gains =
        |late| (0..late).any(|early| class(early) == class(late) && totals[early] < totals[late]);
    match solution.score().unwrap() {
        Score::Finite(score) => assert_eq!(totals[last] + graph.worth(&states[last]), score),
        Score::Unbounded => assert!((0..=last).any(gains)),
    }
}

#[test]
fn every_maximiser_agrees_with_bellman_ford() {
    let mut unbounded = 0;
    for seed in 0..2500 {
        let mut rng = Rng::with_seed(seed);
        let (mut graph, best) = random_scored(&mut rng, if seed % 8 == 0 { 120 } else { 12 });
        unbounded += u32::from(best == Some(Score::Unbounded));
        if rng.bool() {
            graph.estimates.clear();
        }
        let forgetful = Search::new().store(Store::Packed).remembering(4 + graph.out.len() / 2);
        for search in
            stores().chain([forgetful]).flat_map(|s| MAXIMISERS.map(|it| s.clone().solver(it)))
        {
            let (path, search) = (rng.u8(..4) != 0, search.symmetry(rng.bool()));
            let solution = match search.clone().keep_path(path).solve(&graph) {
                Err(Error::Unsupported(why))
                    if why.contains("a-star") && graph.estimates.is_empty() =>
                {
                    continue;
                }
                report => report.and_then(|report| report.into_solution()),
            };
            let solution =
                solution.unwrap_or_else(|error| panic!("{error}: seed {seed}, {search:?}"));
            assert_eq!(
                solution.as_ref().and_then(Solution::score),
                best,
                "seed {seed}, {search:?}"
            );
            solution.iter().filter(|_| path).for_each(|solution| replay(&graph, solution));
        }
    }
    assert!(unbounded > 50, "{unbounded}");
}

/// The mover's lead, and what a move adds to it given the lead after it.
fn minimax(game: &Graph, node: u32) -> Gain {
    let moves = 0..game.out[node as usize].len();
    match game.is_goal(&node) {
        true => game.worth(&node),
        false => moves.map(|mv| through(game, node, mv)).max().unwrap_or(0),
    }
}

fn through(game: &Graph, from: u32, mv: usize) -> Gain {
    let to = game.out[from as usize][mv].0;
    let turn = |node: u32| game.play[node as usize].1;
    let sign = if turn(from).is_some() && turn(from) == turn(to) { 1 } else { -1 };
    game.gain(&from, &mv, &to) + sign * minimax(game, to)
}

#[test]
fn scored_games_agree_with_minimax() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let (mut game, _) = random_scored(&mut rng, 24);
        without_cycles(&mut game);
        let players =
            if rng.bool() { [Some(Player::First), Some(Player::Second)] } else { [None; 2] };
        let turns: Vec<_> = game.nodes().map(|_| players[rng.usize(..2)]).collect();
        game.play = game.nodes().map(|node| (Outcome::DRAW, turns[node as usize / 2])).collect();
        game.estimates.clear();
        let best = game.starts.iter().map(|&start| Score::Finite(minimax(&game, start))).max();
        let forgetful = Search::new().store(Store::Hashed).remembering(3);
        for search in stores().chain([forgetful]) {
            for solver in [Solver::Auto, Solver::Dynamic, Solver::AlphaBeta] {
                let line =
                    search.clone().solver(solver).solve(&game).unwrap().into_solution().unwrap();
                assert_eq!(line.as_ref().and_then(Solution::score), best, "seed {seed}, {solver}");
                let Some(line) = line else { continue };
                for step in line.steps() {
                    assert_eq!(through(&game, *step.from, *step.mv), minimax(&game, *step.from));
                }
                let end = line.states()[line.moves().len()];
                assert!(game.is_goal(&end) || game.out[end as usize].is_empty());
            }
        }
    }
}

fn scored(nodes: usize, edges: &[(u32, u32, u64)], goal: u32) -> Graph {
    let graph = Graph::new(nodes, edges, &[0], &[goal]);
    Graph { worths: vec![0; nodes], estimates: Vec::new(), reversible: false, ..graph }
}

#[test]
fn what_cannot_be_done_with_scores_is_refused() {
    let ring = scored(3, &[(0, 1, 1), (1, 0, 1), (1, 2, 0)], 2);
    let search = Search::new();
    let refusals = [
        search.clone().solver(Solver::Dijkstra).solve(&ring).map(drop),
        search.clone().cost_limit(5).solve(&ring).map(drop),
        search.table(&ring).map(drop),
        search.optimal(&ring).map(drop),
        search.hardest(&ring).map(drop),
        search.field(&ring, 1).map(drop),
        search.nearest_goals(&ring, 1).map(drop),
    ];
    assert!(refusals.iter().all(|it| matches!(it, Err(Error::Unsupported(_)))), "{refusals:?}");
    assert_eq!(search.explore(&ring).unwrap().layers, [1, 1, 1]);

    let game = Graph { play: vec![(Outcome::DRAW, None); 3], ..ring };
    for solver in [Solver::Dynamic, Solver::AlphaBeta] {
        let error = search.clone().solver(solver).solve(&game).unwrap_err();
        assert!(error.to_string().contains("can repeat"), "{error}");
    }
    let huge = scored(3, &[(0, 1, 1 << 62), (1, 2, 1 << 62)], 2);
    for solver in [Solver::Dynamic, Solver::DepthFirst, Solver::Beam] {
        assert!(matches!(search.clone().solver(solver).solve(&huge), Err(Error::Overflow)));
    }
}

#[test]
fn an_answer_is_judged_by_its_score() {
    let graph = Graph { worths: vec![0, 0, 5], ..scored(3, &[(0, 1, 4), (1, 2, 3), (0, 2, 6)], 2) };
    let expected = Expected::new("", Some(0)).with_score(Some(Score::Finite(12)));
    let judge = |labels: &[&str]| expected.valid_score(replay_score(&graph, labels)?);
    assert_eq!(judge(&["0", "0"]), Ok(()));
    let worse = Rejection::Wrong("valid, but it scores 11 and the best is 12".to_owned());
    assert_eq!(judge(&["1"]), Err(worse));
    assert!(matches!(judge(&["0"]), Err(Rejection::Wrong(_))));
    assert!(matches!(expected.valid_score(13), Err(Rejection::Failure(_))));
}

#[test]
fn the_audit_holds_an_estimate_against_what_can_be_gained() {
    for seed in 0..300 {
        let (mut graph, best) = random_scored(&mut Rng::with_seed(seed), 12);
        assert_eq!(Search::new().audit(&graph, 100).unwrap().violation, None, "seed {seed}");
        if let Some(Score::Finite(best @ 1..)) = best {
            graph
                .starts
                .iter()
                .for_each(|&at| graph.estimates[at as usize] = Some(best as u64 - 1));
            let violation = Search::new().audit(&graph, 100).unwrap().violation;
            assert_eq!(violation.map(|found| found.law), Some(Law::Ceiling), "seed {seed}");
        }
    }
}
