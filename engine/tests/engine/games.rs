use std::collections::HashSet;

use fastrand::Rng;
use statewave::{Error, Game, Law, Moves, Outcome, Player, Problem, Search, Solver, Store, Value};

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
        }
        let forgetful = Search::new().store(Store::Hashed).remembering(seed as usize % 12);
        let solvers = [Solver::Auto, Solver::AlphaBeta];
        for search in
            stores().chain([forgetful]).flat_map(|s| solvers.map(|it| s.clone().solver(it)))
        {
            let search = search.symmetry(seed % 2 == 0);
            let brief = search.clone().keep_path(false).keep_plies(seed % 3 == 0).solve(&game);
            let outcome = brief.unwrap().into_solution().unwrap().unwrap().outcome().unwrap();
            let whole = expected[game.starts[0] as usize];
            assert_eq!(outcome.value(), whole.value(), "seed {seed}, {search:?}");
            assert!(outcome == whole || (seed % 3 != 0 && outcome.plies().is_none()));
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
        let search = search.solver(if reversible { Solver::Auto } else { Solver::AlphaBeta });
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

#[test]
fn alpha_beta_agrees_with_retrograde_on_games_full_of_cycles() {
    let mut values = HashSet::new();
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let nodes = rng.u32(50..1500);
        let edges: Vec<_> = (0..nodes * rng.u32(2..5))
            .map(|at| (at % nodes, (at + nodes - 20 + rng.u32(..60)) % nodes, 1))
            .collect();
        let goals: Vec<_> = (0..nodes / rng.u32(3..30)).map(|_| rng.u32(..nodes)).collect();
        let starts = [rng.u32(..nodes), rng.u32(..nodes)];
        let mut game = Graph::new(nodes as usize, &edges, &starts, &goals);
        (game.play, game.estimates) = (vec![(Outcome::loss(0), None); nodes as usize], Vec::new());
        let outcome = |search: Search| {
            search.solve(&game).unwrap().into_solution().unwrap().unwrap().outcome().unwrap()
        };
        let expected = outcome(Search::new().solver(Solver::Retrograde));
        assert_eq!(outcome(Search::new().solver(Solver::AlphaBeta)), expected, "seed {seed}");
        values.insert(expected.value());
    }
    assert_eq!(values.len(), 3);
}

/// Each move adds 1, 2 or 3 to a total, and whoever reaches the target wins. The state also holds all
/// the moves so far, so there are far too many to list.
struct Race {
    target: u8,
}

impl Problem for Race {
    type State = (u8, u64);
    type Move = u8;

    fn starts(&self) -> impl IntoIterator<Item = (u8, u64)> {
        [(0, 0)]
    }

    fn is_goal(&self, &(total, _): &(u8, u64)) -> bool {
        total >= self.target
    }

    fn successors(&self, &(total, past): &(u8, u64), out: &mut impl Moves<(u8, u64), u8>) {
        (1..=3).for_each(|step| out.push(step, 1, (total + step, past * 4 + u64::from(step))));
    }

    fn as_game(&self) -> Option<impl Game<(u8, u64)>> {
        Some(self)
    }
}

impl Game<(u8, u64)> for Race {
    fn outcome(&self, _: &(u8, u64)) -> Outcome {
        Outcome::loss(0)
    }
}

#[test]
fn auto_turns_to_alpha_beta_only_for_a_large_game() {
    for (target, solver, outcome) in
        [(12, Solver::Retrograde, Outcome::loss(6)), (29, Solver::AlphaBeta, Outcome::win(15))]
    {
        let report = Search::new().solve(&Race { target }).unwrap();
        assert_eq!(report.stats.solver, solver);
        assert_eq!(report.into_solution().unwrap().unwrap().outcome(), Some(outcome));
    }
}

/// Three in a row on a board of 4 × 3, as the cells of the player to move and of the other.
struct Rows;

impl Problem for Rows {
    type State = (u16, u16);
    type Move = u16;

    fn starts(&self) -> impl IntoIterator<Item = (u16, u16)> {
        [(0, 0)]
    }

    fn is_goal(&self, &(_, cells): &(u16, u16)) -> bool {
        // Each row has a spare column, so that no line wraps.
        [1, 4, 5, 6].iter().any(|step| cells & cells >> step & cells >> (2 * step) != 0)
    }

    fn successors(&self, &(own, other): &(u16, u16), out: &mut impl Moves<(u16, u16), u16>) {
        let free = (0..15).filter(|cell| cell % 5 < 4 && (own | other) >> cell & 1 == 0);
        free.for_each(|cell| out.push(cell, 1, (other, own | 1 << cell)));
    }

    fn as_game(&self) -> Option<impl Game<(u16, u16)>> {
        Some(self)
    }
}

impl Game<(u16, u16)> for Rows {
    fn outcome(&self, _: &(u16, u16)) -> Outcome {
        Outcome::loss(0)
    }
}

#[test]
fn alpha_beta_needs_a_fraction_of_a_game_of_lines() {
    let solve = |solver| Search::new().solver(solver).solve(&Rows).unwrap();
    let [whole, pruned] = [Solver::Retrograde, Solver::AlphaBeta].map(solve);
    assert!(pruned.stats.expanded * 5 < whole.stats.stored, "{:?}", pruned.stats);
    let [whole, pruned] = [whole, pruned].map(|it| it.into_solution().unwrap().unwrap().outcome());
    assert_eq!(pruned, whole);
}

#[test]
fn images_change_no_value_in_games_full_of_cycles() {
    let mut expanded = [0, 0];
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let nodes = 2 * rng.u32(300..1500);
        let edge = |at| (at % nodes, (at + nodes - 10 + rng.u32(..120)) % nodes);
        let edges = (0..nodes * 2).map(edge).flat_map(|(a, b)| [(a, b, 1), (a ^ 1, b ^ 1, 1)]);
        let edges = Vec::from_iter(edges);
        let goals = (0..nodes / 50).map(|_| rng.u32(..nodes)).flat_map(|goal| [goal, goal ^ 1]);
        let mut game = Graph::new(nodes as usize, &edges, &[0], &Vec::from_iter(goals));
        (game.play, game.estimates) = (vec![(Outcome::loss(0), None); nodes as usize], Vec::new());
        let whole = Search::new().solver(Solver::Retrograde).solve(&game).unwrap();
        let expected = whole.into_solution().unwrap().unwrap().outcome();
        for (has_images, expanded) in [false, true].into_iter().zip(&mut expanded) {
            game.has_images = has_images;
            let store = if seed % 2 == 0 { Store::Dense } else { Store::Hashed };
            let report = Search::new().solver(Solver::AlphaBeta).store(store).solve(&game).unwrap();
            *expanded += report.stats.expanded;
            assert_eq!(report.into_solution().unwrap().unwrap().outcome(), expected, "seed {seed}");
        }
    }
    assert_ne!(expanded[0], expanded[1], "no image was used");
}

#[test]
fn an_audit_finds_an_image_of_another_worth() {
    let audit = |edges: &[(u32, u32, u64)]| {
        let mut game = Graph::new(6, edges, &[0, 1], &[4, 5]);
        (game.play, game.estimates) = (vec![(Outcome::loss(0), None); 6], Vec::new());
        game.has_images = true;
        Search::new().audit(&game, 100).unwrap()
    };
    let sound = audit(&[(0, 2, 1), (1, 3, 1), (2, 4, 1), (3, 5, 1)]);
    assert!(sound.violation.is_none() && sound.laws.contains(&Law::Images), "{sound:?}");
    let violation = audit(&[(0, 2, 1), (1, 5, 1), (2, 4, 1), (3, 5, 1)]).violation.unwrap();
    assert_eq!(violation.law, Law::Images);
    assert_eq!(violation.detail, "it is a win in 1 ply, but its image 0 is a loss in 2 plies");
}
