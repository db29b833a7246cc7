//! What the tests of these puzzles share: running a puzzle on text, and a plain search to compare.

use std::collections::HashSet;
use std::hash::Hash;

use statewave::puzzle::{Configure, Expected, Param, Params, Puzzle};
use statewave::text::Source;
use statewave::{Cost, Error, Search, Solver, Tables};

pub fn configured<Z: Configure>(settings: &[(&str, &str)]) -> Z {
    let mut params = Params::new();
    for &(name, value) in settings {
        params.set(name, Param::Untyped(value.to_owned()), None);
    }
    let puzzle = Z::configure(&mut params).unwrap();
    params.finish().unwrap();
    puzzle
}

pub fn read<Z: Puzzle>(puzzle: &Z, source: &Source) -> Result<Vec<Z::Instance>, Error> {
    Ok(source.read(false, |input| puzzle.read(input))?.0)
}

/// The problem of the first instance.
pub fn problem<Z: Puzzle>(puzzle: &Z, text: &str) -> Z::Problem {
    puzzle.prepare(&read(puzzle, &Source::new("in", text)).unwrap()[0], &Search::new()).unwrap()
}

/// The first line of the error for an input.
pub fn refusal<Z: Puzzle>(puzzle: &Z, text: &str) -> String {
    let error = read(puzzle, &Source::new("in", text)).err().expect("a refusal");
    error.to_string().lines().next().unwrap().to_owned()
}

/// The optimum and the answer of a problem. The puzzle's own judge must accept the answer.
pub fn solve<Z: Puzzle>(
    puzzle: &Z,
    problem: &Z::Problem,
    search: &Search,
) -> Result<(Option<Cost>, String), Error> {
    let solution = search.solve(problem)?.into_solution()?;
    let answer = puzzle.answer(problem, solution.as_ref(), search)?;
    let cost = solution.map(|solution| solution.cost());
    let output = Source::new("out", format!("{answer}\nnext"));
    let mut reader = output.reader();
    assert_eq!(puzzle.check(problem, &mut reader, &Expected::new(&answer, cost)), Ok(()));
    assert_eq!(reader.line().map(|line| line.text), Some("next"));
    Ok((cost, answer))
}

/// The answer to each instance.
pub fn answers<Z: Puzzle>(puzzle: &Z, source: &Source) -> Vec<String> {
    let search = Search::new().tables(&Tables::new());
    let answer = |instance| solve(puzzle, &puzzle.prepare(instance, &search)?, &search);
    read(puzzle, source).unwrap().iter().map(|instance| answer(instance).unwrap().1).collect()
}

/// `ok`, or the first line of the reason why the judge rejects an output.
pub fn verdict<Z: Puzzle>(puzzle: &Z, text: &str, output: &str) -> String {
    let problem = problem(puzzle, text);
    let (cost, answer) = solve(puzzle, &problem, &Search::new()).unwrap();
    let output = Source::new("out", output);
    match puzzle.check(&problem, &mut output.reader(), &Expected::new(&answer, cost)) {
        Ok(()) => "ok".to_owned(),
        Err(rejection) => rejection.to_string().lines().next().unwrap().to_owned(),
    }
}

/// Everything reachable from `start`, by distance.
pub fn layers<S: Clone + Eq + Hash>(start: S, next: impl Fn(&S) -> Vec<S>) -> Vec<Vec<S>> {
    let (mut seen, mut layers) = (HashSet::from([start.clone()]), vec![vec![start]]);
    loop {
        let all = layers[layers.len() - 1].iter().flat_map(&next);
        let layer: Vec<S> = all.filter(|state| seen.insert(state.clone())).collect();
        if layer.is_empty() {
            return layers;
        }
        layers.push(layer);
    }
}

/// The first layer that holds a goal.
pub fn depth_of<S>(layers: &[Vec<S>], is_goal: impl Fn(&S) -> bool) -> Option<Cost> {
    layers.iter().position(|layer| layer.iter().any(&is_goal)).map(|depth| depth as Cost)
}

/// Damaged inputs are refused or solved, and damaged outputs get a verdict that blames no judge.
pub fn survives_damage<Z: Puzzle>(puzzle: &Z, clean: &Source) {
    let mut rng = fastrand::Rng::with_seed(4);
    let mut damage = |text: &str| {
        let mut chars: Vec<char> = text.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let (at, other) = (rng.usize(..chars.len()), rng.usize(..chars.len()));
            match rng.u8(..5) {
                0 if chars.len() > 1 => drop(chars.remove(at)),
                1 => chars.swap(at, other),
                2 => chars.insert(at, chars[other]),
                3 => chars.truncate(at + 1),
                _ => chars.insert(at, rng.choice(['\n', ' ', '9', '-', '…', 'о', '\t']).unwrap()),
            }
        }
        String::from_iter(chars)
    };
    let search = Search::new().state_limit(2000);
    let first = puzzle.prepare(&read(puzzle, clean).unwrap()[0], &search).unwrap();
    let (cost, answer) = solve(puzzle, &first, &search).unwrap();
    for _ in 0..1000 {
        let input = Source::new("in", damage(clean.text()));
        for instance in read(puzzle, &input).unwrap_or_default() {
            let result =
                puzzle.prepare(&instance, &search).and_then(|p| solve(puzzle, &p, &search));
            assert!(matches!(result, Ok(_) | Err(Error::Stopped(_))), "{}", input.text());
        }
        let output = Source::new("out", damage(&answer));
        let verdict = puzzle.check(&first, &mut output.reader(), &Expected::new(&answer, cost));
        assert!(!verdict.is_err_and(|why| why.to_string().starts_with("FAIL")));
    }
}

/// The solvers that need no scores, resources or opponent.
pub fn path_solvers() -> impl Iterator<Item = Solver> {
    let others = [Solver::Pareto, Solver::Dynamic, Solver::AlphaBeta, Solver::ValueIteration];
    Solver::ALL.iter().copied().filter(move |solver| !others.contains(solver))
}
