//! Everything derived, against the tree walker and blind search.

mod puzzles;
mod symmetry;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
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
        moves.push((step.amount as Cost, step.next));
        Ok(Continue(()))
    });
    result.and(goal).ok().map(|goal| (goal.is_true(), moves))
}

/// The least costs from a start to a goal and to an error.
fn nearest(model: &Model) -> [Option<Cost>; 2] {
    let mut open = BinaryHeap::from_iter(model.starts.iter().map(|it| Reverse((0, it.clone()))));
    let (mut closed, mut goal, mut error) = (BTreeSet::new(), None, None);
    while let Some(Reverse((so_far, state))) = open.pop() {
        if closed.insert(state.clone()) {
            let own = walk(&model.world, &state);
            error = error.or(own.is_none().then_some(so_far));
            let (is_goal, moves) = own.unwrap_or_default();
            goal = goal.or(is_goal.then_some(so_far));
            open.extend(moves.into_iter().map(|(cost, next)| Reverse((so_far + cost, next))));
        }
    }
    [goal, error]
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
        let [goal, error] = nearest(&first);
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
