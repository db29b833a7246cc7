//! Everything derived, against the tree walker and blind search.

mod puzzles;
mod symmetry;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use statewave::puzzle::{Params, Puzzle};
use statewave::text::Source;
use statewave::{Cost, Error, Search, Solver};
use statewave_task::State;

use super::analysis::Analysis;
use super::audit::audit_pruning;
use super::backward::Backward;
use super::cells::Cells;
use super::counting::Counter;
use super::estimate::Estimator;
use super::informed::Guide;
use super::patterns::{Plan, Split};
use super::pruning::{Pruned, Pruning};
use super::rule::{Effect, Rule};
use super::symbolic::{Summaries, summarise};
use super::work::Work;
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
        let Ok(cells) = Cells::new(&world.layout, work) else { continue };
        let Ok(summaries) = summarise(world, &cells, work) else { continue };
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

/// How often each thing was derived, and so tested.
#[derive(Debug, Default)]
struct Coverage {
    analysed: u64,
    backward: u64,
    undoable: u64,
    sums: u64,
    dead_ends: u64,
    counters: u64,
    pruned: u64,
    errors: u64,
}

struct Case<'a> {
    model: &'a Model,
    analysis: Arc<Analysis>,
    space: &'a Space,
    optimum: Option<Cost>,
    spec: &'a str,
}

impl Case<'_> {
    fn check_backward(&self, work: &mut Work<'_>, coverage: &mut Coverage) {
        let Self { model, analysis, space, spec, .. } = self;
        let Ok(backward) = Backward::new(model, analysis, 1 << 12, work) else { return };
        coverage.backward += 1;
        coverage.undoable += u64::from(backward.is_undoable);
        for (state, own) in &space.states {
            let is_goal =
                own.as_ref().unwrap_or_else(|| panic!("an error was missed in\n{spec}")).0;
            assert_eq!(backward.goals.contains(state), is_goal, "{spec}");
            let mut found = BTreeSet::new();
            backward.each_predecessor(model, state, &mut |cost, earlier| {
                let moves = walk(&model.world, &earlier).unwrap().1;
                assert!(moves.contains(&(cost, state.clone())), "{spec}");
                found.insert((cost, earlier));
            });
            assert!(
                space.predecessors.get(state).is_none_or(|own| own.is_subset(&found)),
                "{spec}"
            );
        }
    }

    fn check_estimates(&self, work: &mut Work<'_>, coverage: &mut Coverage) {
        let Self { model, analysis, space, spec, .. } = self;
        let (distances, search) = (space.distances(true, true), Search::new().threads(1));
        let counter = Counter::best(analysis, 0, work).unwrap().map(Arc::new);
        let pruning = Pruning::new(model, analysis, work).ok();
        coverage.counters += u64::from(counter.is_some());
        let plans = Plan::candidates(analysis, &Split::ALL, work).unwrap();
        for (plan, entries) in plans.iter().flat_map(|plan| [(plan, 1), (plan, 64)]) {
            let databases = plan.build(&plan.groups(entries), &search, work).unwrap();
            coverage.sums += u64::from(databases.is_additive);
            let mut estimator = Estimator::new(analysis, &plan.family, databases);
            estimator.counter.clone_from(&counter);
            for state in space.states.keys() {
                let (estimate, distance) =
                    (estimator.estimate(|at| state.word(at)), distances.get(state));
                let holds = distance.is_none_or(|&own| estimate.is_some_and(|bound| bound <= own));
                let state = model.world.describe(state);
                assert!(holds, "{estimate:?} for {distance:?} in {state} of\n{spec}");
                coverage.dead_ends += u64::from(estimate.is_none());
            }
            let Some(pruning) = pruning.as_ref().filter(|_| entries > 1) else { continue };
            let search = search.clone().solver(Solver::IdaStar).state_limit(5000);
            let report = search.solve(&Pruned { model, pruning, estimator: &estimator }).unwrap();
            if let Ok(solution) = report.into_solution() {
                assert_eq!(solution.map(|solution| solution.cost()), self.optimum, "{spec}");
                coverage.pruned += u64::from(pruning.pairs > 0);
            }
        }
    }
}

#[test]
fn all_that_is_derived_from_random_puzzles_holds_in_every_state() {
    let (search, mut coverage) = (Search::new().threads(1), Coverage::default());
    for seed in 0..seeds(250) {
        let spec = &puzzles::spec(seed);
        let (model, work) = (&model(spec, "").unwrap(), &mut Work::new(&search, u64::MAX));
        let Ok(analysis) = Analysis::new(&model.world, &model.starts, &[], work) else { continue };
        let (space, summaries) =
            (&Space::new(model), summarise(&model.world, &analysis.cells, work));
        for state in space.states.keys() {
            assert!(
                analysis.invariants.admit(&analysis.cells, &analysis.cells.read(state)),
                "{spec}"
            );
            assert!(check_summaries(
                &model.world,
                &analysis.cells,
                summaries.as_ref().unwrap(),
                state
            ));
        }
        let distances = space.distances(true, false);
        let optimum = model.starts.iter().filter_map(|start| distances.get(start).copied()).min();
        let case = Case { model, analysis: Arc::new(analysis), space, optimum, spec };
        coverage.analysed += 1;
        coverage.errors += u64::from(space.states.values().any(Option::is_none));
        case.check_backward(work, &mut coverage);
        case.check_estimates(work, &mut coverage);
    }
    println!("{coverage:?}");
    let Coverage { analysed, backward, undoable, sums, dead_ends, counters, pruned, errors } =
        coverage;
    assert!(analysed * 10 > seeds(250) * 8, "{coverage:?}");
    let counts = [backward, undoable, sums, dead_ends, counters, pruned, errors];
    assert!(counts.iter().all(|count| count * 25 > analysed), "{coverage:?}");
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

#[test]
fn the_audit_finds_pruning_that_loses_a_path() {
    let spec = r#"
        state.at = { for = "k in 0..<2", in = "0..<3", start = 0 }
        action.turn = { for = "k in 0..<2", do = "at[k] = (at[k] + 1) % 3" }
        goal.when = "at == [2, 2]"
    "#;
    let (model, search) = (&model(spec, "").unwrap(), &Search::new());
    let work = &mut Work::new(search, u64::MAX);
    let analysis = model.analyse(work).unwrap();
    let estimator = &Guide::first(&analysis, work).unwrap().estimator;
    let violation = |pruning: &Pruning| {
        audit_pruning(&Pruned { model, pruning, estimator }, search, 9).unwrap()
    };
    let mut pruning = Pruning::new(model, &analysis, work).unwrap();
    assert!(pruning.pairs > 0 && violation(&pruning).is_none());
    pruning.prune_all();
    assert!(violation(&pruning).is_some());
}
