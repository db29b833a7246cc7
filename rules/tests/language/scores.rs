//! Maximising, dominance and games with scores.

use fastrand::Rng;
use statewave::Search;
use statewave::puzzle::Rejection;

use crate::{Case, run, shipped};

#[test]
fn the_knapsack_agrees_with_trying_every_subset() {
    let (spec, mut rng) = (shipped("knapsack"), Rng::with_seed(1));
    for _ in 0..40 {
        let things: Vec<_> = (0..7).map(|_| (rng.i64(0..9), rng.i64(-3..9))).collect();
        let (limit, chosen) = (rng.i64(0..20), |set: u8| {
            let things = (0..).zip(&things).filter(|(at, _)| set >> at & 1 == 1);
            things.fold((0, 0), |sum, (_, thing)| (sum.0 + thing.0, sum.1 + thing.1))
        });
        let best = (0..128).map(chosen).filter(|sum| sum.0 <= limit).map(|sum| sum.1).max();
        let lines: String = things.iter().map(|(w, v)| format!("x: {w} g, worth {v}\n")).collect();
        let answer = run(&spec, &format!("limit {limit}\n{lines}"));
        assert_eq!(answer.split(' ').next().unwrap().parse().ok(), best, "{answer} for\n{lines}");
    }
}

#[test]
fn listed_moves_are_judged_by_their_score() {
    let input = "limit 1\na: 1 g, worth 5\nb: 1 g, worth 5\nc: 1 g, worth 4";
    let best = Case::new(&shipped("knapsack"), input).unwrap();
    assert_eq!([best.judge("5 +--"), best.judge("5 -+-")], [Ok(()), Ok(())]);
    for wrong in ["4 --+", "5 --+", "10 ++-"] {
        assert!(matches!(best.judge(wrong), Err(Rejection::Wrong(_))), "{wrong}");
    }
    let any = shipped("knapsack").replace("[output]", "[output]\naccept = 'any'");
    assert_eq!(Case::new(&any, input).unwrap().judge("4 --+"), Ok(()));
}

/// Takes one or two from a pile of three.
fn pile(better: &str, action: &str, ending: &str) -> String {
    format!(
        "[state]\nn = {{ in = '0..=3', start = 3{better} }}\n\
         [action.take]\nfor = 'k in 1..=2 if k <= n'\ndo = 'n -= k'\n{action}\n{ending}"
    )
}

#[test]
fn the_worth_of_a_game_goes_to_the_player_who_would_move() {
    assert_eq!(run(&pile("", "", "[game]\nworth = -5"), ""), "-5");
    assert_eq!(run(&pile("", "gain = 'k'", "[game]"), ""), "1");
    assert_eq!(run(&pile("", "gain = 'k'", "[game]\nover = 'n < 3'\nworth = 'n'"), ""), "1");
}

#[test]
fn the_audit_tests_a_claim_of_dominance() {
    let is_sound = |better| {
        let case = Case::new(&pile(better, "", "[goal]\nwhen = 'n == 0'"), "").unwrap();
        Search::new().audit(&case.model, 100).unwrap().violation.is_none()
    };
    assert!(is_sound(", better = 'less'") && !is_sound(", better = 'more'"));
}

#[test]
fn keys_that_would_mean_nothing_are_refused() {
    for (action, ending, expected) in [
        ("gain = 1\ncost = 1", "[goal]\nwhen = true", "`cost` plays no part beside a score"),
        ("gain = 1", "[game]\nlost = true", "`lost` is for games without scores"),
        ("", "[game]\nover = true", "`over` is for games with a `gain` or a `worth`"),
        ("", "[game]\n[output]\nunbounded = ''", "`unbounded` goes with a `[goal]`"),
        ("", "[game]\n[output]\nlast = ''", "`last` goes with `[cases]`"),
    ] {
        let found = run(&pile("", action, ending), "");
        assert!(found.contains(expected), "{found}");
    }
}
