//! Everything that is derived, against all the states of tasks that are built by hand.

mod race;
mod tasks;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::sync::Arc;

use statewave::{Cost, Error, Problem, Run, Search, Solver};
use statewave_task::State;

use self::tasks::{Toy, cost};
use crate::analysis::Analysis;
use crate::audit::audit_pruning;
use crate::backward::Backward;
use crate::landmarks::Landmarks;
use crate::patterns::{Counter, Estimator, Guide, Plan, Split};
use crate::pruning::{Pruned, Pruning};
use crate::restate::Renamings;
use crate::summary::{Cells, Effect, Rule, Summaries};
use crate::{Erased, Grounded, Work};

type Moves = Vec<(Cost, State)>;

/// Set `DERIVE_SEEDS` for a longer run.
fn seeds(usual: u64) -> u64 {
    std::env::var("DERIVE_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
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

/// All that the starts reach.
struct Space {
    states: BTreeMap<State, Option<(bool, Moves)>>,
    predecessors: BTreeMap<State, BTreeSet<(Cost, State)>>,
    /// Also those whose moves meet an error, since a search need not try them.
    goals: BTreeSet<State>,
}

impl Space {
    fn new(toy: &Toy) -> Self {
        let (states, predecessors, goals) = Default::default();
        let (mut this, mut open) =
            (Self { states, predecessors, goals }, Vec::from_iter(toy.starts()));
        while let Some(state) = open.pop() {
            if this.states.contains_key(&state) {
                continue;
            }
            let own = toy.walk(&state);
            this.goals.extend(toy.is_goal(&state).then(|| state.clone()));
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
        let ends = self.states.iter().filter(|(state, own)| {
            (errors && own.is_none()) || (goals && self.goals.contains(state))
        });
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
    inexact: u64,
    backward: u64,
    undoable: u64,
    sums: u64,
    images: u64,
    dead_ends: u64,
    counters: u64,
    landmarks: u64,
    pruned: u64,
    errors: u64,
}

struct Case<'a> {
    seed: u64,
    toy: &'a Toy,
    model: &'a Erased<'a>,
    analysis: Arc<Analysis>,
    space: &'a Space,
}

impl Case<'_> {
    fn check_summaries(&self, work: &mut Work<'_>) {
        let (task, seed) = (self.toy.task(work).unwrap(), self.seed);
        let cells = Cells::new(&task, work).unwrap();
        let Summaries { rules, goals, hazards, .. } = Summaries::new(&task, &cells, work).unwrap();
        for (state, own) in &self.space.states {
            let before = cells.read(state);
            assert!(self.analysis.invariants.admit(&cells, &before), "{seed}");
            let Some((is_goal, moves)) = own else {
                assert!(hazards.iter().any(|hazard| hazard.region.holds(&before)), "{seed}");
                continue;
            };
            let moves: Vec<_> =
                moves.iter().map(|(cost, next)| (*cost, cells.read(next))).collect();
            for (cost, after) in &moves {
                let is_allowed =
                    rules.iter().any(|own| own.cost <= *cost && allows(own, &before, after));
                assert!(is_allowed, "no rule leads from {before:?} to {after:?} in {seed}");
            }
            for rule in rules.iter().filter(|rule| rule.is_exact && rule.guard.holds(&before)) {
                let is_real =
                    moves.iter().any(|own| own.0 == rule.cost && allows(rule, &before, &own.1));
                assert!(is_real, "{rule:?} is no move from {before:?} in {seed}");
            }
            let mut cases = goals.iter().filter(|(region, _)| region.holds(&before));
            assert!(
                if *is_goal { cases.next().is_some() } else { cases.all(|own| !own.1) },
                "{seed}"
            );
        }
    }

    fn check_backward(&self, work: &mut Work<'_>, coverage: &mut Coverage) {
        let Self { seed, toy, model, analysis, space } = self;
        let Ok(backward) = Backward::new(model, analysis, 1 << 12, work) else { return };
        coverage.backward += 1;
        coverage.undoable += u64::from(backward.is_undoable);
        for (state, own) in &space.states {
            let is_goal = own.as_ref().unwrap_or_else(|| panic!("an error was missed in {seed}")).0;
            assert_eq!(backward.goals.contains(state), is_goal, "{seed}");
            let mut found = BTreeSet::new();
            backward.each_predecessor(model, state, &mut |cost, earlier| {
                assert!(toy.walk(earlier).unwrap().1.contains(&(cost, state.clone())), "{seed}");
                found.insert((cost, earlier.clone()));
            });
            assert!(
                space.predecessors.get(state).is_none_or(|own| own.is_subset(&found)),
                "{seed}"
            );
        }
    }

    /// Returns how many states it calls dead ends.
    fn check_estimate(
        &self,
        distances: &BTreeMap<&State, Cost>,
        estimate: impl Fn(&State) -> Option<Cost>,
    ) -> u64 {
        let is_dead = |state: &&State| {
            let (estimate, distance) = (estimate(state), distances.get(state));
            let holds = distance.is_none_or(|&own| estimate.is_some_and(|bound| bound <= own));
            assert!(holds, "{estimate:?} for {distance:?} in {state:?} of {}", self.seed);
            estimate.is_none()
        };
        self.space.states.keys().filter(is_dead).count() as u64
    }

    fn check_estimates(&self, work: &mut Work<'_>, coverage: &mut Coverage) {
        let Self { seed, toy, model, analysis, space } = self;
        let (distances, search) = (space.distances(true, true), Search::new().threads(1));
        let landmarks = Landmarks::new(analysis, work).unwrap();
        self.check_estimate(&distances, |state| landmarks.estimate(state));
        coverage.landmarks +=
            u64::from(toy.starts().into_iter().any(|start| landmarks.estimate(&start) > Some(1)));
        let counter = Counter::best(analysis, 0, work).unwrap().map(Arc::new);
        let pruning = Pruning::new(analysis, work).ok();
        coverage.counters += u64::from(counter.is_some());
        let renamings = Renamings::of_goal(toy.task(work).unwrap(), work)
            .unwrap_or_default()
            .of_facts(analysis);
        let plans = Plan::candidates(analysis, &Split::ALL, work).unwrap();
        for (plan, entries) in plans.iter().flat_map(|plan| [(plan, 1), (plan, 64)]) {
            let build = Run::new(async |pace| {
                Ok(plan.build(&plan.groups(entries), &search, work, pace).await)
            });
            let databases = build.finish().unwrap().unwrap();
            coverage.sums += u64::from(databases.is_additive);
            let mut estimator = Estimator::new(analysis, &plan.family, databases);
            estimator.counter.clone_from(&counter);
            estimator.reflect(analysis, &plan.family, &renamings);
            coverage.images += u64::from(estimator.images > 0);
            coverage.dead_ends +=
                self.check_estimate(&distances, |state| estimator.estimate(|at| state.word(at)));
            let Some(pruning) = pruning.as_ref().filter(|_| entries > 1) else { continue };
            let search = search.clone().solver(Solver::IdaStar).state_limit(5000);
            let report = search.solve(&Pruned { model, pruning, estimator: &estimator }).unwrap();
            if let Ok(solution) = report.into_solution() {
                let optimum = toy
                    .starts()
                    .into_iter()
                    .filter_map(|start| distances.get(&start).copied())
                    .min();
                assert_eq!(solution.map(|solution| solution.cost()), optimum, "{seed}");
                coverage.pruned += u64::from(pruning.pairs > 0);
            }
        }
    }
}

#[test]
fn all_that_is_derived_from_random_tasks_holds_in_every_state() {
    let (search, mut coverage) = (Search::new().threads(1), Coverage::default());
    for seed in 0..seeds(250) {
        let (toy, work) = (&Toy::random(seed), &mut Work::new(&search, u64::MAX));
        let (model, space) = (&Erased::new(toy), &Space::new(toy));
        let case = Case { seed, toy, model, analysis: model.analyse(work).unwrap(), space };
        coverage.inexact += u64::from(case.analysis.doubt.is_some());
        coverage.errors += u64::from(space.states.values().any(Option::is_none));
        case.check_summaries(work);
        case.check_backward(work, &mut coverage);
        case.check_estimates(work, &mut coverage);
    }
    let Coverage {
        inexact,
        backward,
        undoable,
        sums,
        images,
        dead_ends,
        counters,
        landmarks,
        pruned,
        errors,
    } = coverage;
    let counts =
        [inexact, backward, undoable, sums, images, dead_ends, counters, landmarks, pruned, errors];
    assert!(counts.iter().all(|count| count * 50 > seeds(250)), "{coverage:?}");
}

#[test]
fn solvers_give_the_optimum_or_the_error_that_comes_before_it() {
    use Solver::{AStar, Auto, Bidirectional, DepthFirst, IdaStar, Retrograde};
    let (mut solved, mut failed) = (0, 0);
    for seed in 1000..1000 + seeds(120) {
        let toy = &Toy::random(seed);
        let space = Space::new(toy);
        let [goal, error] = [space.distances(true, false), space.distances(false, true)]
            .map(|own| toy.starts().into_iter().filter_map(|start| own.get(&start).copied()).min());
        for solver in [Auto, AStar, IdaStar, Bidirectional, Retrograde, DepthFirst] {
            let search = Search::new().threads(1).solver(solver).state_limit(20_000);
            match cost(Erased::new(toy).start(search, solver, None).finish()) {
                Ok(cost) => {
                    assert_eq!(cost, goal, "{solver} on {seed}");
                    let is_hidden = error.is_some_and(|error| goal.is_none_or(|goal| error < goal));
                    // A blind search ends on meeting a goal, a move before it would have to.
                    assert!(!is_hidden || solver == Auto, "{solver} hides an error in {seed}");
                    solved += 1;
                }
                Err(Error::Unsupported(_) | Error::Stopped(_)) => {}
                Err(other) => {
                    assert!(error.is_some(), "{other} from {solver} on {seed}");
                    failed += 1;
                }
            }
        }
        if error.is_none() {
            assert_eq!(
                Erased::new(toy).audit(&Search::new(), 200).unwrap().violation,
                None,
                "{seed}"
            );
        }
    }
    assert!(solved > seeds(120) * 3 && failed > seeds(120) / 10, "{solved} and {failed}");
}

#[test]
fn the_audit_finds_pruning_that_loses_a_path() {
    let (toy, search) = (&Toy::pancakes(&[2, 0, 3, 1]), &Search::new());
    let (model, work) = (&Erased::new(toy), &mut Work::new(search, u64::MAX));
    let analysis = model.analyse(work).unwrap();
    let guide = Run::new(async |pace| Ok(Guide::first(&analysis, work, pace).await)).finish();
    let estimator = &guide.unwrap().unwrap().estimator;
    let violation = |pruning: &Pruning| {
        audit_pruning(&Pruned { model, pruning, estimator }, search, 9).unwrap()
    };
    let mut pruning = Pruning::new(&analysis, work).unwrap();
    assert!(pruning.pairs > 0 && violation(&pruning).is_none());
    pruning.prune_all();
    assert!(violation(&pruning).is_some());
}
