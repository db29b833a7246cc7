//! Each pass, and each pair, against plain search on seeded random tasks that are made to trigger them.

mod build;
mod random;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use statewave::{Error, Run, Search};
use statewave_task::{Bounds, Task};

use self::build::Builder;
use super::{Pass, Restatement, obstruction};
use crate::work::Work;

const PASSES: [Pass; 5] =
    [Pass::Walks, Pass::Symmetry, Pass::Orders, Pass::Dominance, Pass::Bounds];

/// The least cost of a goal, and of a state that meets an error.
#[derive(Debug, Default)]
struct Truth {
    best: Option<i64>,
    error: Option<i64>,
}

/// `None` if the task is too large, or has a cycle that gains.
fn plain_search(task: &Task) -> Option<Truth> {
    let mut least: BTreeMap<_, _> = task.starts.iter().map(|start| (start.clone(), 0)).collect();
    let (mut open, mut truth) = (VecDeque::from(task.starts.clone()), Truth::default());
    let lower = |old: Option<i64>, new: i64| Some(old.map_or(new, |old| old.min(new)));
    for _ in 0..6000 {
        let Some(state) = open.pop_front() else { return Some(truth) };
        let (cost, value) = (least[&state], |expr| task.exprs.value(expr, &|it| state[it]));
        if value(task.goal) != 0 {
            truth.best = lower(truth.best, cost + value(task.last_cost));
        }
        if task.operators.iter().any(|it| it.fails && value(it.condition) != 0) {
            truth.error = lower(truth.error, cost);
            continue;
        }
        for (more, next) in task.operators.iter().filter_map(|it| task.apply(it, &state)) {
            if least.get(&next).is_none_or(|&known| cost + more < known) {
                least.insert(next.clone(), cost + more);
                open.push_back(next);
            }
        }
    }
    None
}

fn restated(task: &Task, passes: &[Pass]) -> Restatement {
    let search = Search::new();
    let work = &mut Work::new(&search, Work::MOST);
    Restatement::by(task, |pass| passes.contains(&pass), work).unwrap()
}

fn optimum(restatement: Restatement) -> Result<Option<i64>, Error> {
    let search = Search::new().threads(1);
    let found = Run::new(async |pace| restatement.solve(&search, pace).await).finish()?;
    assert!(found.stopped.is_none());
    Ok(found.path.map(|path| path.cost))
}

/// Tests every set of one or two passes, and all of them. Returns how often each set fired whole, and
/// how often each kind of finding was made.
fn compare(make: fn(&mut fastrand::Rng) -> Task, seeds: u64) -> BTreeMap<String, usize> {
    let pairs = PASSES.iter().flat_map(|&a| PASSES.map(|b| BTreeSet::from([a, b])));
    let sets: BTreeSet<_> = pairs.chain([PASSES.into()]).map(Vec::from_iter).collect();
    let (mut fired, times) = (BTreeMap::new(), std::env::var("RESTATE_TIMES"));
    for seed in 0..seeds * times.map_or(1, |times| times.parse().unwrap()) {
        let task = make(&mut fastrand::Rng::with_seed(seed));
        let Some(truth) = plain_search(&task) else { continue };
        let reason = obstruction(&task, &mut Work::new(&Search::new(), Work::MOST)).unwrap();
        assert!(reason.is_none() || truth.best.is_none(), "{reason:?} for seed {seed}:\n{task}");
        for passes in &sets {
            let restatement = restated(&task, passes);
            let findings: Vec<_> =
                restatement.findings.iter().filter(|it| it.applies).cloned().collect();
            if !restatement.applies() {
                continue;
            }
            let context = format!(
                "seed {seed}, {passes:?}, {truth:?}, {findings:#?}, from {:?}\n{task}",
                task.starts
            );
            match (optimum(restatement), truth.error) {
                (Err(error), None) => panic!("{error} for {context}"),
                (Err(_), Some(_)) => continue,
                (Ok(found), None) => assert_eq!(found, truth.best, "{context}"),
                // An error may only be missed if it lies beyond the answer.
                (Ok(found), Some(error)) => {
                    assert!(
                        !task.is_scored && found.is_some_and(|it| it <= error),
                        "{found:?} for {context}"
                    );
                    assert_eq!(found, truth.best, "{context}");
                }
            }
            let is_whole = passes.iter().all(|&pass| findings.iter().any(|it| it.pass == pass));
            let whole =
                is_whole.then(|| passes.iter().map(Pass::to_string).collect::<Vec<_>>().join("+"));
            let kinds = findings.iter().filter(|_| passes.len() > 2).map(|it| it.text.clone());
            kinds.chain(whole).for_each(|key| *fired.entry(key).or_default() += 1);
        }
    }
    fired
}

/// Each of `wanted` is a set of passes, or words from a finding.
fn assert_fired(fired: &BTreeMap<String, usize>, wanted: &[&str]) {
    for wanted in wanted {
        let is_it =
            |key: &String| if wanted.contains(' ') { key.contains(wanted) } else { key == wanted };
        let count: usize = fired.iter().filter(|it| is_it(it.0)).map(|it| it.1).sum();
        assert!(count >= 5, "`{wanted}` fired {count} times");
    }
}

#[test]
fn errands_on_maps() {
    let pairs = ["walks+dominance", "walks+bounds", "walks+symmetry", "dominance+bounds"];
    let fired = compare(random::errands, 250);
    assert_fired(&fired, &pairs);
    assert_fired(&fired, &["walks", "only walks", "goes on until", "shortest tree", "each prize"]);
}

#[test]
fn strolls_that_never_return() {
    let wanted = ["walks", "has a choice", "is forgotten", "can still get"];
    assert_fired(&compare(random::stroll, 150), &wanted);
}

#[test]
fn alike_objects() {
    let wanted = ["symmetry", "symmetry+dominance", "things are alike"];
    assert_fired(&compare(random::objects, 150), &wanted);
}

#[test]
fn bags_of_moves() {
    let wanted = ["orders", "symmetry+orders", "orders+bounds", "fractions of moves"];
    assert_fired(&compare(random::bag, 400), &wanted);
}

#[test]
fn ways_within_budgets() {
    let wanted = ["bounds", "symmetry+bounds", "dominance+bounds", "with a price"];
    assert_fired(&compare(random::budgets, 200), &wanted);
}

#[test]
fn economies() {
    let wanted = ["dominance", "dominance+bounds", "its own copy"];
    assert_fired(&compare(random::economy, 200), &wanted);
}

fn reason(task: &Task) -> Option<String> {
    obstruction(task, &mut Work::new(&Search::new(), Work::MOST)).unwrap()
}

#[test]
fn no_solution_has_a_reason() {
    let pouring = |from_a: i64, to_b: i64, wanted: [i64; 2]| {
        let mut it = Builder::default();
        let [a, b] = [("a", 9), ("b", 0)].map(|(name, start)| it.variable(name, 9, start));
        for sign in [1, -1] {
            let changes = [(a, -from_a * sign), (b, to_b * sign)];
            let fits = changes.map(|(variable, by)| it.within(variable, Bounds::new(-by, 9 - by)));
            let effects = changes.map(|(variable, by)| it.add(variable, by));
            it.operator(fits, effects, 1);
        }
        let goal = [it.is(a, wanted[0]), it.is(b, wanted[1])];
        it.finish(goal)
    };
    let kept = "every move keeps `a + 2 * b` at 9, and the goal needs it to be 11";
    assert_eq!(reason(&pouring(2, 1, [5, 3])).as_deref(), Some(kept));
    let parity = "every move keeps `a` at 1 modulo 2, and the goal needs 0";
    assert_eq!(reason(&pouring(2, 2, [6, 3])).as_deref(), Some(parity));
    assert_eq!(reason(&pouring(2, 1, [5, 2])), None);

    let mut it = Builder::default();
    let [key, door] = ["key", "door"].map(|name| it.variable(name, 1, 0));
    for (needed, given) in [(key, door), (door, key)] {
        let (condition, effect) = (it.is(needed, 1), it.set(given, 1));
        it.operator([condition], [effect], 1);
    }
    let goal = it.is(door, 1);
    let unreached = "the goal needs `door`, which no move can bring about";
    assert_eq!(reason(&it.finish([goal])).as_deref(), Some(unreached));
}
