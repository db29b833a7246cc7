use fastrand::Rng;
use statewave::{Error, Outcome, Player, Search, Solver, Value};

use crate::graph::Graph;
use crate::stores;

/// A game with cycles, parallel moves, perhaps repeated turns, and goals that carry plies.
pub fn random_game(rng: &mut Rng) -> Graph {
    let mut game = Graph::random(rng, 40);
    let twin = |node: u32| game.twins.get(node as usize).map_or(node, |&twin| twin.min(node));
    let has_turns = rng.bool();
    let mut draw = |_| {
        let plies = if rng.u8(..4) == 0 { rng.u32(..6) } else { 0 };
        let outcome = rng.choice([
            Outcome::win(plies),
            Outcome::loss(plies),
            Outcome::loss(0),
            Outcome::DRAW,
        ]);
        let turn = has_turns.then(|| if rng.bool() { Player::First } else { Player::Second });
        (outcome.unwrap(), turn, rng.u8(..4) == 0)
    };
    let drawn: Vec<_> = game.nodes().map(&mut draw).collect();
    let of = |node| drawn[twin(node) as usize];
    let (play, goals) = (
        game.nodes().map(|n| (of(n).0, of(n).1)).collect(),
        game.nodes().filter(|&n| of(n).2).collect(),
    );
    (game.play, game.goals, game.estimates) = (play, goals, Vec::new());
    game.starts = vec![rng.u32(game.nodes())];
    game
}

/// The outcome for the mover of a move to `to`.
fn through(game: &Graph, from: u32, to: u32, outcome: Outcome) -> Outcome {
    let turn = |node: u32| game.play[node as usize].1;
    let is_same_player = turn(from).is_some() && turn(from) == turn(to);
    match (outcome.value(), outcome.plies()) {
        (_, None) => Outcome::DRAW,
        (value, Some(plies)) if (value == Value::Win) == is_same_player => Outcome::win(plies + 1),
        (_, Some(plies)) => Outcome::loss(plies + 1),
    }
}

/// Minimax from "all draws", repeated until nothing changes.
pub fn fixpoint(game: &Graph) -> Vec<Outcome> {
    let merit = |outcome: &Outcome| match (outcome.value(), outcome.plies()) {
        (Value::Win, Some(plies)) => 1000 - i64::from(plies),
        (_, Some(plies)) => i64::from(plies) - 1000,
        (_, None) => 0,
    };
    let mut outcomes = vec![Outcome::DRAW; game.out.len()];
    loop {
        let best = |node: u32| match game.goals.contains(&node) {
            true => game.play[node as usize].0,
            false => {
                let moves = game.out[node as usize].iter();
                let results = moves.map(|&(to, _)| through(game, node, to, outcomes[to as usize]));
                results.max_by_key(merit).unwrap_or(Outcome::DRAW)
            }
        };
        let next: Vec<_> = game.nodes().map(best).collect();
        if next == outcomes {
            return outcomes;
        }
        outcomes = next;
    }
}

#[test]
fn values_and_best_lines_agree_with_a_fixpoint() {
    for seed in 0..2000 {
        let game = random_game(&mut Rng::with_seed(seed));
        let expected = fixpoint(&game);
        for search in stores().flat_map(|search| [search.clone(), search.symmetry(false)]) {
            let table = search.table(&game).unwrap();
            for node in game.nodes() {
                match table.outcome(&game, &node) {
                    Err(Error::NotCovered(_)) if !game.reversible && node != game.starts[0] => {}
                    outcome => assert_eq!(
                        outcome.unwrap(),
                        expected[node as usize],
                        "seed {seed}, {search:?}"
                    ),
                }
            }
            let line = search.solve(&game).unwrap().into_solution().unwrap().unwrap();
            assert_eq!(line.outcome(), Some(expected[game.starts[0] as usize]));
            let limited = search.cost_limit(line.cost()).solve(&game).unwrap().into_solution();
            assert_eq!(limited.unwrap().unwrap().outcome(), line.outcome());
            assert_eq!(line.states()[0], game.starts[0]);
            for step in line.steps() {
                assert_eq!(game.out[*step.from as usize][*step.mv].0, *step.to);
                let kept = through(&game, *step.from, *step.to, expected[*step.to as usize]);
                assert_eq!(kept, expected[*step.from as usize]);
            }
            let end = line.states()[line.moves().len()];
            assert!(line.outcome() == Some(Outcome::DRAW) || game.goals.contains(&end));
        }
    }
}

#[test]
fn plies_beyond_two_bytes_do_not_wrap() {
    const PLIES: u32 = 70_001;
    let edges: Vec<_> = (0..PLIES).map(|node| (node, node + 1, 1)).collect();
    let corridor = Graph::new(PLIES as usize + 1, &edges, &[0], &[PLIES]);
    let play = vec![(Outcome::loss(0), None); PLIES as usize + 1];
    for (search, reversible) in stores().zip([true, false].into_iter().cycle()) {
        let game = Graph { play: play.clone(), reversible, ..corridor.clone() };
        let line = search.solve(&game).unwrap().into_solution().unwrap().unwrap();
        assert_eq!(
            (line.outcome(), line.moves().len()),
            (Some(Outcome::win(PLIES)), PLIES as usize)
        );
    }
}

#[test]
fn a_path_solver_refuses_a_game() {
    let error = Search::new()
        .solver(Solver::Dijkstra)
        .solve(&random_game(&mut Rng::with_seed(1)))
        .unwrap_err();
    assert!(error.to_string().ends_with("use `retrograde`"), "{error}");
    assert_eq!(Outcome::win(1).to_string(), "win in 1 ply");
    assert_eq!(Outcome::loss(0).to_string(), "loss in 0 plies");
}
