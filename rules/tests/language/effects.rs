//! Effects with names, stages, branches and loops; subsets; and whose turn it is.

use fastrand::Rng;
use statewave::puzzle::Params;
use statewave::{Search, Solver};

use crate::{Case, outcome, run, shipped};

/// The variables after one move, from `x = 1`, `y = 2` and `row = 0 1 2`.
fn after(effect: &str) -> String {
    let spec = format!(
        r#"action.go = {{ if = "not done", do = "done = true then {effect}" }}
        goal.when = "done"
        output.found = "${{x}} ${{y}} ${{row}}"
        let.total = "x + y"
        [effect]
        swap = "x = y; y = x"
        "raise(i, by)" = "row[i] += by"
        "repeat(n)" = "for k in 1..=n {{ raise(k % 3, 1) then x += 1 }}"
        [state]
        x = {{ in = "0..=99", start = 1 }}
        y = {{ in = "0..=99", start = 2 }}
        row = {{ for = "i in 0..<3", in = "0..=99", start = "i" }}
        done = {{ in = [false, true], start = false }}"#
    );
    run(&spec, "")
}

#[test]
fn stages_and_rounds_see_what_came_before() {
    let cases = [
        ("x = y; y = x", "2 1 0 1 2"),
        ("x = y then y = x", "2 2 0 1 2"),
        ("x = total; then x = total then y = total", "5 7 0 1 2"),
        ("for k in 1..=4 { x = x * k }", "24 2 0 1 2"),
        ("for k in 1..=y { y += 1 }", "1 4 0 1 2"),
        ("for k in 1..=90 if total < 10 { x += 2 }", "9 2 0 1 2"),
        ("for i in 0..<3, j in 0..<i if row[j] < row[i] { row[i] += row[j] + 1 }", "1 2 0 2 6"),
        ("for k in 1..=3 { x += y }; y = x", "7 1 0 1 2"),
        ("for old = x { x = 9 then y = old }", "9 1 0 1 2"),
        ("if x > y { x = 0 } else if y == 2 { y = 0 } else { row[0] = 9 }", "1 0 0 1 2"),
        ("if x > y { x = 100 }", "1 2 0 1 2"),
        ("swap; raise(x, y); raise(0, 5)", "2 1 5 3 2"),
        ("swap() then swap then repeat(y + 2)", "5 2 1 3 3"),
    ];
    for (effect, expected) in cases {
        assert_eq!(after(effect), expected, "{effect}");
    }
}

#[test]
fn mistakes_in_effects_are_named() {
    let cases = [
        ("x = 0; for k in 1..=2 { x += k }", "`x` is written twice; assignments are simultaneous"),
        ("swap; x = 0", "`x` is written twice"),
        ("raise(0, 1); raise(x - 1, 1)", "`row[0]` is written twice"),
        ("x = 100 then x = 0", "`x` would be 100, which is outside its domain"),
        ("for k in 1..=200 { x += 1 }", "`x` would be 100, which is outside its domain"),
        ("swop", "unknown effect `swop`; did you mean `swap`?"),
        ("raise(1)", "expected `raise(i, by)`, found 1 argument"),
        ("for k in 1..=2 x += k", "expected `{`, found `x`"),
        ("for k in 1..=2 { y = k } then x = k", "unknown name `k`"),
        ("if x { y = 0 }", "expected a boolean, found an integer"),
    ];
    for (effect, expected) in cases {
        assert!(after(effect).contains(expected), "{effect}: {}", after(effect));
    }
    let deep = format!("{}x = 0{}", "if true { ".repeat(5000), " }".repeat(5000));
    assert!(after(&deep).contains("nested more than 200 deep"));
}

#[test]
fn effects_that_double_at_each_use_are_refused() {
    let doubling: String = (1..60).map(|n| format!("e{n} = 'e{0} then e{0}'\n", n - 1)).collect();
    let spec = format!(
        "state.x = {{in = [0], start = 0}}\ngoal.when = true\n[effect]\ne0 = ''\n{doubling}"
    );
    assert!(run(&spec, "").contains("more than 1048576 expressions"), "{}", run(&spec, ""));
}

#[test]
fn a_cost_can_read_the_next_state() {
    let spec = r#"
        input = "map = grid('.#')"
        state.pos = { in = "cells(map, '.')", start = "(0, 0)" }
        goal.when = "pos == size(map) - (1, 1)"
        output.found = "${cost}: ${moves}"
        [action.slide]
        for  = "d in DIRS"
        do   = "for k in 1..=99 if pos + d in cells(map, '.') { pos += d }"
        cost = "dist(pos, next.pos)"
        say  = "${next.pos}"
    "#;
    assert_eq!(run(spec, "...#\n#...\n#.#."), "5: (0, 2) (1, 2) (1, 3) (2, 3)");
}

#[test]
fn subsets_of_the_state_are_moves() {
    // The bridge and the torch, where up to `k` cross at once.
    let spec = r#"
        input = "k = int(1..=9); times = ints(1..=99)"
        let.all = "set(0..<len(times))"
        state.over = { subset_of = "all", start = "{}" }
        state.torch = { in = [false, true], start = false }
        goal.when = "over == all"
        [action.cross]
        for  = "group in subsets(over if torch else all - over, 1..=k)"
        do   = "over ^= group; torch = not torch"
        cost = "max(times[i] for i in group)"
    "#;
    for (input, expected) in
        [("2  1 2 5 10", "17"), ("3  1 2 5 10", "13"), ("1  1 2", "unsolvable")]
    {
        assert_eq!(run(spec, input), expected);
    }
    assert!(run(&spec.replace("1..=k", "k"), "").contains("`1..=k` for up to k"));
}

/// The final lead of the player to move, with both stores on the ring as the statement has them.
fn sown(ring: &[i32]) -> i32 {
    let p = ring.len() / 2 - 1;
    let (own, other) = ring.split_at(p + 1);
    if [own, other].iter().any(|side| side[..p].iter().all(|&seeds| seeds == 0)) {
        return own.iter().sum::<i32>() - other.iter().sum::<i32>();
    }
    let play = |mut at: usize| {
        let mut ring = ring.to_vec();
        for _ in 0..std::mem::take(&mut ring[at]) {
            at = (at + 1) % (2 * p + 1);
            ring[at] += 1;
        }
        if at < p && ring[at] == 1 && ring[2 * p - at] > 0 {
            ring[p] += std::mem::take(&mut ring[at]) + std::mem::take(&mut ring[2 * p - at]);
        }
        if at == p { sown(&ring) } else { -sown(&[&ring[p + 1..], &ring[..=p]].concat()) }
    };
    (0..p).filter(|&bowl| ring[bowl] > 0).map(play).max().unwrap()
}

#[test]
fn sowing_agrees_with_playing_it_out() {
    let mut rng = Rng::with_seed(2);
    for round in 0..40 {
        let p = 1 + round % 3;
        let [own, other] =
            [(); 2].map(|()| Vec::from_iter((0..p).map(|_| rng.i32(0..=[9, 5, 2][p - 1]))));
        let input = format!("{p} {own:?} {other:?}").replace(['[', ']'], "");
        let expected = sown(&[own, vec![0], other, vec![0]].concat());
        for solver in [Solver::Dynamic, Solver::AlphaBeta] {
            let case =
                Case::with(&shipped("sowing"), &input, Params::new(), Search::new().solver(solver));
            assert_eq!(outcome(case), expected.to_string(), "{input} by {solver}");
        }
    }
}

#[test]
fn a_player_can_move_twice_in_a_game_that_is_won() {
    // Take one or two, and after two move again. Who cannot move has lost.
    let spec = r#"
        input = "n = int(0..=99)"
        state.left = { in = "0..=n", start = "n" }
        state.player = { in = "'abc'", start = "'a'" }
        action.one = { if = "left >= 1", do = "left -= 1; player = 'b' if player == 'a' else 'a'" }
        action.two = { if = "left >= 2", do = "left -= 2" }
        game = { stuck = "loss", turn = "player" }
    "#;
    let mut wins = vec![false, true];
    (2..20).for_each(|n| wins.push(!wins[n - 1] || wins[n - 2]));
    for (n, wins) in wins.into_iter().enumerate() {
        for solver in [Solver::Retrograde, Solver::AlphaBeta] {
            let case =
                Case::with(spec, &n.to_string(), Params::new(), Search::new().solver(solver));
            assert_eq!(outcome(case), if wins { "win" } else { "loss" }, "{n} by {solver}");
        }
    }
    let three = spec.replace("else 'a'", "else 'c'");
    assert!(run(&three, "5").contains("`turn` has more than two values"));
}
