//! Everything derived, against the tree walker and blind search.

mod puzzles;
mod symmetry;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::ControlFlow::Continue;

use statewave::puzzle::{Params, Puzzle};
use statewave::text::Source;
use statewave::{Cost, Error, Search, Solver};
use statewave_task::State;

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
