//! Compiled code against the tree walker.

mod random;
mod scans;
mod task;

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use statewave::puzzle::Params;
use statewave::text::Source;
use statewave::{Dense, Packed, Search};
use statewave_task::State;

use super::{Allowance, COPIES, Program};
use crate::cases;
use crate::fault::Result;
use crate::packing::{Encoding, Ranks};
use crate::spec::Spec;
use crate::world::World;

fn world(spec: &str, input: &str) -> Result<World> {
    let spec = Arc::new(Spec::parse(&Source::new("spec", spec), &mut Params::new())?);
    let instance = cases::instances(&spec, &mut Source::new("input", input).reader())?.remove(0);
    instance.world(&spec, &Search::new())
}

/// How often the walker had a result, and how often the code had it too.
#[derive(Debug, Default)]
struct Coverage {
    walked: u64,
    compiled: u64,
}

impl Coverage {
    fn count(&mut self, walked: bool, compiled: bool) {
        self.walked += u64::from(walked);
        self.compiled += u64::from(compiled);
    }
}

/// Compares the two on some reachable states, with the most unrolling and with none.
fn compare(world: &World, most_states: usize, coverage: &mut Coverage) {
    let programs = [&COPIES[..], &[1]].map(|copies| {
        Program::new(world, &Default::default(), copies, Allowance(u64::MAX)).unwrap()
    });
    let (spec, mut random) = (&world.spec, fastrand::Rng::with_seed(0));
    let mut pending = world.starts().unwrap_or_default();
    let (mut seen, mut all_next) = (BTreeSet::new(), Vec::new());
    while !pending.is_empty() && seen.len() < most_states {
        let state = pending.swap_remove(random.usize(..pending.len()));
        if !seen.insert(state.clone()) {
            continue;
        }
        let context = || format!("in {} of\n{}", world.describe(&state), spec.source.text());
        let mut expected = Vec::new();
        let result = world.moves(&state, &mut |step| {
            expected.push((step.amount, step.next));
            Ok(Continue(()))
        });
        for program in &programs {
            let mut moves = Vec::new();
            let list = &mut |cost, next| moves.push((cost, next));
            let is_whole = program.moves.visit(&state, &world.search, list);
            assert!(expected.starts_with(&moves), "{moves:?} for {expected:?} {}", context());
            assert!(!is_whole || (result.is_ok() && moves == expected), "{result:?} {}", context());
            let is_bounded =
                expected.iter().all(|(cost, _)| program.costs.contains(&(*cost as u64)));
            assert!(is_bounded || spec.ending.is_scored, "{}", context());
            coverage.count(result.is_ok(), is_whole);
            let ending = &spec.ending;
            for (formula, expr) in
                [(&program.reached, &ending.reached), (&program.heuristic, &ending.heuristic)]
            {
                let Some(expr) = expr else { continue };
                let expected = world.value(expr, &state).ok().and_then(|value| value.code());
                let found = formula.run(&state, &world.search);
                assert!(
                    found.is_none() || found == expected,
                    "{found:?} for {expected:?} {}",
                    context()
                );
                coverage.count(expected.is_some(), found.is_some());
            }
        }
        assert_round_trips(world, &state);
        all_next.extend(expected.iter().map(|(_, next)| next.first));
        pending.extend(expected.into_iter().map(|(_, next)| next));
    }
    for program in programs.iter().filter(|program| program.moves.is_direct()) {
        let (words, mut given) = (Vec::from_iter(seen.iter().map(|it| it.first)), Vec::new());
        program.moves.each_direct(&words, &mut |next| given.extend_from_slice(next));
        [&mut given, &mut all_next].into_iter().for_each(|words| words.sort_unstable());
        assert_eq!(given, all_next, "in\n{}", spec.source.text());
    }
}

fn assert_round_trips(world: &World, state: &State) {
    let packing = Encoding::new(&world.layout).of(&world.layout);
    let mut bytes = vec![0; packing.width()];
    packing.pack(state, &mut bytes);
    let mut unpacked = State { first: 0, rest: state.rest.iter().map(|_| u64::MAX).collect() };
    packing.unpack(&bytes, &mut unpacked);
    assert_eq!(&unpacked, state);
    if let Some(ranks) = Ranks::new(&world.layout) {
        assert!(ranks.rank(state) < ranks.bound());
        assert_eq!(&ranks.unrank(ranks.rank(state)), state);
    }
}

#[test]
fn random_specs_agree_with_the_walker() {
    // Set `RULES_SEEDS` for a longer run.
    let seeds = std::env::var("RULES_SEEDS").map_or(300, |seeds| seeds.parse().unwrap());
    let mut coverage = Coverage::default();
    for seed in 0..seeds {
        let (spec, input) = random::spec(seed);
        let world = world(&spec, &input).unwrap_or_else(|fault| panic!("{fault:?} in\n{spec}"));
        compare(&world, 25, &mut coverage);
    }
    println!("{coverage:?}");
    assert!(coverage.walked > seeds * 20, "{coverage:?}");
    assert!(coverage.compiled * 10 > coverage.walked * 9, "{coverage:?}");
}

#[test]
fn random_stages_and_decimals_agree_with_the_walker() {
    let seeds = std::env::var("RULES_SEEDS").map_or(80, |seeds| seeds.parse().unwrap());
    let mut coverage = Coverage::default();
    for seed in 0..seeds {
        let (spec, input) = random::staged_spec(seed);
        let world = world(&spec, &input).unwrap_or_else(|fault| panic!("{fault:?} in\n{spec}"));
        compare(&world, 25, &mut coverage);
    }
    assert!(coverage.walked > seeds * 10, "{coverage:?}");
    assert!(coverage.compiled * 10 > coverage.walked * 7, "{coverage:?}");
}

#[test]
fn the_gallery_runs_wholly_on_compiled_code() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../specs/rules")).unwrap() {
        let spec = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let table: toml::Table = spec.parse().unwrap();
        let world = world(&spec, table["test"][0]["input"].as_str().unwrap()).unwrap();
        let mut coverage = Coverage::default();
        compare(&world, 200, &mut coverage);
        assert!(
            coverage.walked > 0 && coverage.compiled == coverage.walked,
            "{coverage:?} in\n{spec}"
        );
    }
}
