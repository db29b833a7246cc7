//! The ground task against the tree walker.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use statewave_derive::Work;
use statewave_task::Exprs;

use super::{Coverage, random, world};
use crate::compile::ground;
use crate::world::World;

fn compare(world: &World, most_states: usize, coverage: &mut Coverage) {
    let mut pending = world.starts().unwrap_or_default();
    let task = ground(world, &pending, &mut Work::new(&world.search, 1 << 22));
    let is_plain = |exprs: &Exprs, expr| exprs.is_known(expr) && exprs.size(expr) < 1 << 12;
    let task = task.ok().filter(|task| task.roots().all(|expr| is_plain(&task.exprs, expr)));
    let (mut seen, mut random) = (BTreeSet::new(), fastrand::Rng::with_seed(0));
    while !pending.is_empty() && seen.len() < most_states {
        let state = pending.swap_remove(random.usize(..pending.len()));
        if !seen.insert(state.clone()) {
            continue;
        }
        let mut expected = Vec::new();
        let result = world.moves(&state, &mut |step| {
            expected.push((step.amount, step.next));
            Ok(Continue(()))
        });
        pending.extend(expected.iter().map(|(_, next)| next.clone()));
        let Some(task) = &task else {
            coverage.count(result.is_ok(), false);
            continue;
        };
        let context =
            || format!("in {} of\n{}\n{task}", world.describe(&state), world.spec.source.text());
        let numbers = task.unpack(&state);
        let value = |expr| task.exprs.value(expr, &|variable| numbers[variable]);
        let fails = task.operators.iter().any(|it| it.fails && value(it.condition) != 0);
        coverage.count(result.is_ok(), !fails);
        if fails {
            continue;
        }
        let moves = task.operators.iter().filter_map(|operator| task.apply(operator, &numbers));
        let sign = if task.is_scored { -1 } else { 1 };
        let moves: Vec<_> = moves.map(|(cost, next)| (cost * sign, task.pack(&next))).collect();
        assert!(result.is_ok() && moves == expected, "{moves:?} for {expected:?} {}", context());
        if let Some(goal) =
            world.spec.ending.reached.as_ref().filter(|_| world.spec.ending.stuck.is_none())
        {
            let expected = world.value(goal, &state).ok().and_then(|value| value.code());
            assert_eq!(Some(value(task.goal)), expected, "{}", context());
        }
    }
}

#[test]
fn the_tasks_of_random_specs_agree_with_the_walker() {
    let seeds = std::env::var("RULES_SEEDS").map_or(100, |seeds| seeds.parse().unwrap());
    let mut coverage = Coverage::default();
    for seed in 0..seeds {
        let (spec, input) = random::spec(seed);
        compare(&world(&spec, &input).unwrap(), 25, &mut coverage);
    }
    assert!(coverage.walked > seeds * 4 && coverage.compiled * 3 > coverage.walked, "{coverage:?}");
}

#[test]
fn the_tasks_of_the_gallery_agree_with_the_walker() {
    let mut coverage = Coverage::default();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../specs/rules")).unwrap() {
        let spec = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let table: toml::Table = spec.parse().unwrap();
        compare(
            &world(&spec, table["test"][0]["input"].as_str().unwrap()).unwrap(),
            60,
            &mut coverage,
        );
    }
    assert!(coverage.compiled * 10 > coverage.walked * 8, "{coverage:?}");
}
