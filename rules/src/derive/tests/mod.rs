//! Everything derived, against the tree walker and blind search.

mod puzzles;
mod symmetry;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::ControlFlow::Continue;

use statewave::puzzle::{Params, Puzzle};
use statewave::text::Source;
use statewave::{Cost, Error, Search, Solver};
use statewave_derive::Work;
use statewave_derive::summary::{Cells, Effect, Rule, Summaries};
use statewave_task::State;

use super::summarise;
use crate::Rules;
use crate::model::Model;
use crate::world::World;

type Moves = Vec<(Cost, State)>;

/// Set `RULES_SEEDS` for a longer run.
fn seeds(usual: u64) -> u64 {
    std::env::var("RULES_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

fn model(spec: &str, input: &str) -> Result<Model, Error> {
    let rules = Rules::parse(&Source::new("spec", spec), &mut Params::new());
    let rules = rules.unwrap_or_else(|error| panic!("{error} in\n{spec}"));
    let instances = rules.read(&mut Source::new("input", input).reader())?;
    rules.prepare(&instances[0], &Search::new())
}

/// Whether a state is a goal and its moves, or `None` if either is an error.
fn walk(world: &World, state: &State) -> Option<(bool, Moves)> {
    let (goal, mut moves) = (world.value(world.spec.ending.reached.as_ref()?, state), Vec::new());
    let result = world.moves(state, &mut |step| {
        moves.push((step.cost, step.next));
        Ok(Continue(()))
    });
    result.and(goal).ok().map(|goal| (goal.is_true(), moves))
}

fn allows(rule: &Rule, before: &[usize], after: &[usize]) -> bool {
    rule.guard.holds(before)
        && (0..before.len()).all(|cell| match rule.effect(cell) {
            None => after[cell] == before[cell],
            Some(Effect::Set(number)) => after[cell] == *number,
            Some(Effect::Copy(source, table)) => after[cell] == table[before[*source]],
            Some(Effect::Any(mask)) => mask[after[cell]],
        })
}

/// Holds summaries against the walker in one state, and returns whether they speak of it.
fn check_summaries(world: &World, cells: &Cells, summaries: &Summaries, state: &State) -> bool {
    let (Summaries { rules, goals, hazards, .. }, before) = (summaries, cells.read(state));
    let context = format!("in {} of\n{}", world.describe(state), world.spec.source.text());
    let near: Vec<_> = hazards.iter().filter(|hazard| hazard.region.holds(&before)).collect();
    let Some((is_goal, moves)) = walk(world, state) else {
        assert!(!near.is_empty(), "an error is no hazard {context}");
        return true;
    };
    if near.iter().any(|hazard| hazard.is_opaque) {
        return false;
    }
    let moves: Vec<_> = moves.iter().map(|(cost, next)| (*cost, cells.read(next))).collect();
    for (cost, after) in &moves {
        let is_allowed = rules.iter().any(|own| own.cost <= *cost && allows(own, &before, after));
        assert!(is_allowed, "no rule leads to {after:?} {context}");
    }
    for rule in rules.iter().filter(|rule| rule.is_exact && rule.guard.holds(&before)) {
        let is_real = moves.iter().any(|own| own.0 == rule.cost && allows(rule, &before, &own.1));
        assert!(is_real, "{rule:?} is no move {context}");
    }
    let mut cases = goals.iter().filter(|(region, _)| region.holds(&before));
    assert!(if is_goal { cases.next().is_some() } else { cases.all(|own| !own.1) }, "{context}");
    true
}

#[test]
fn summaries_of_random_expressions_agree_with_the_walker() {
    let (search, mut checked) = (Search::new(), 0);
    for seed in 0..seeds(150) {
        let (spec, input) = crate::compile::random_spec(seed);
        let (Ok(model), work) = (model(&spec, &input), &mut Work::new(&search, 1 << 20)) else {
            continue;
        };
        let (world, mut random) = (&model.world, fastrand::Rng::with_seed(seed));
        let Ok((cells, summaries)) = summarise(world, work) else { continue };
        let mut open = model.starts.clone();
        for _ in 0..25.min(25 * open.len()) {
            let state = open[random.usize(open.len().saturating_sub(8)..open.len())].clone();
            checked += u64::from(check_summaries(world, &cells, &summaries, &state));
            open.extend(walk(world, &state).into_iter().flat_map(|own| own.1).map(|own| own.1));
        }
    }
    println!("{checked} states");
    assert!(checked > seeds(150) * 4, "{checked}");
}

/// All that the starts reach.
struct Space {
    states: BTreeMap<State, Option<(bool, Moves)>>,
    predecessors: BTreeMap<State, BTreeSet<(Cost, State)>>,
}

impl Space {
    fn new(model: &Model) -> Self {
        let (states, predecessors) = Default::default();
        let (mut this, mut open) = (Self { states, predecessors }, model.starts.clone());
        while let Some(state) = open.pop() {
            if this.states.contains_key(&state) {
                continue;
            }
            let own = walk(&model.world, &state);
            for (cost, next) in own.iter().flat_map(|own| &own.1) {
                this.predecessors.entry(next.clone()).or_default().insert((*cost, state.clone()));
                open.push(next.clone());
            }
            this.states.insert(state, own);
        }
        this
    }

    /// The least cost from each state to a goal if `goals`, or to an error if `errors`.
    fn distances(&self, goals: bool, errors: bool) -> BTreeMap<&State, Cost> {
        let ends =
            self.states.iter().filter(|own| own.1.as_ref().map_or(errors, |own| own.0 && goals));
        let mut open: BinaryHeap<_> = ends.map(|(state, _)| Reverse((0, state))).collect();
        let mut distances = BTreeMap::new();
        while let Some(Reverse((distance, state))) = open.pop() {
            if !distances.contains_key(state) {
                distances.insert(state, distance);
                let earlier = self.predecessors.get(state).into_iter().flatten();
                open.extend(earlier.map(|(cost, state)| Reverse((distance + cost, state))));
            }
        }
        distances
    }
}

#[test]
fn solvers_give_the_optimum_or_the_error_that_comes_before_it() {
    let solvers = [
        Solver::AStar,
        Solver::IdaStar,
        Solver::Bidirectional,
        Solver::Retrograde,
        Solver::DepthFirst,
    ];
    let (mut solved, mut failed) = (0, 0);
    for seed in 1000..1000 + seeds(120) {
        let spec = &puzzles::spec(seed);
        let first = model(spec, "").unwrap();
        let space = Space::new(&first);
        let [goal, error] = [space.distances(true, false), space.distances(false, true)]
            .map(|own| first.starts.iter().filter_map(|start| own.get(start).copied()).min());
        for solver in solvers {
            let search = Search::new().threads(1).solver(solver).state_limit(20_000);
            match search.solve(&model(spec, "").unwrap()).and_then(statewave::Report::into_solution)
            {
                Ok(solution) => {
                    assert_eq!(
                        solution.map(|solution| solution.cost()),
                        goal,
                        "{solver} on\n{spec}"
                    );
                    let is_hidden = error.is_some_and(|error| goal.is_none_or(|goal| error < goal));
                    assert!(!is_hidden, "{solver} hides an error in\n{spec}");
                    solved += 1;
                }
                Err(Error::Unsupported(_) | Error::Stopped(_)) => {}
                Err(other) => {
                    assert!(error.is_some(), "{other} from {solver} on\n{spec}");
                    failed += 1;
                }
            }
        }
        if error.is_none() {
            assert_eq!(Search::new().audit(&first, 200).unwrap().violation, None, "{spec}");
        }
    }
    assert!(solved > seeds(120) * 3 && failed > seeds(120) / 10, "{solved} and {failed}");
}
