use statewave::Search;
use statewave::puzzle::{Param, Params};

use crate::{Case, outcome, printing, run, shipped};

#[test]
fn precedence_order_and_laziness() {
    let cases = [
        ("1 + 2 * 3 - -4", "11"),
        ("10 - 3 - 2", "5"),
        ("not 1 == 2 and false or true", "true"),
        ("2 in 0..=1 + 1", "true"),
        ("1 if false else 2 if false else 3", "3"),
        ("[x for x in [1] if false else [2, 3] if x > 2]", "3"),
        ("[7 / -2, 7 % -2, -7 / 2, -7 % 2]", "-4 -1 -4 1"),
        ("false and 1 / 0 == 0", "false"),
        ("any(6 / x == 3 for x in [2, 0])", "true"),
        ("first(x for x in 5..=9000000000000000000)", "5"),
        ("{(1, 0), (0, 2), (0, 1)}", "(0, 1) (0, 2) (1, 0)"),
        ("[0..<3 == [0, 1, 2], 3..<3 == 7..=1, {0, 1} == set(0..<2)]", "true true true"),
        ("{'b', 'ab', 'a', ''}", " a ab b"),
        ("[{1} < {1, 2}, {1} <= {2}, {2} <= {1}]", "true false false"),
        ("len({1, 2} ^ {2, 3} & {3})", "3"),
    ];
    for (expression, printed) in cases {
        assert_eq!(run(&printing("", expression), ""), printed, "{expression}");
    }
}

#[test]
fn ways_are_exact_beyond_64_bits() {
    let spec = |found: &str| {
        format!(
            "[state]\np = {{ in = '{{(r, c) for r in 0..<40, c in 0..<40}}', start = '(0, 0)' }}\n\
             [action.go]\nfor = 'd in [R, D] if max((p + d).r, (p + d).c) < 40'\ndo = 'p += d'\n\
             [goal]\nwhen = 'p == (39, 39)'\n[output]\nfound = '{found}'"
        )
    };
    assert_eq!(run(&spec("${ways} ${ways % 1000}"), ""), "27217014869199032015600 600");
    assert!(run(&spec("${ways + 1}"), "").contains("overflow"));
}

#[test]
fn settings_override_constants() {
    let spec = format!(
        "{}\n[let]\nk = 1\nword = \"'a'\"\nds = '[R]'\ntwice = '2 * k'",
        printing("", "twice} ${word} ${ds")
    );
    let with = |name: &str, value: &str| {
        let mut params = Params::new();
        params.set(name, Param::Untyped(value.into()), None);
        outcome(Case::with(&spec, "", params, Search::new()))
    };
    assert_eq!(with("k", "-4"), "-8 a (0, 1)");
    assert_eq!(with("word", "No way"), "2 No way (0, 1)");
    assert_eq!(with("ds", "[U, k * D]"), "2 a (-1, 0) (1, 0)");
    assert_eq!(with("k", "true"), "--set k: expected an integer, found a boolean");
    assert!(with("twise", "1").contains("did you mean `twice`?"));
}

#[test]
fn starts_that_break_always_are_dropped() {
    let spec = |starts: &str| {
        format!(
            "[state]\nx = {{ in = '0..=9', start_in = '{starts}' }}\n[action.up]\ndo = 'x += 1'\n\
             [goal]\nwhen = 'x == 9'\nalways = 'x != 8'"
        )
    };
    assert_eq!(run(&spec("[8, 0]"), ""), "unsolvable");
    assert_eq!(run(&spec("[]"), ""), "unsolvable");
    assert_eq!(run(&spec("[8, 9]"), ""), "0");
}

#[test]
fn games_tell_value_and_plies() {
    let nim = |stuck: &str, input| {
        let spec = shipped("nim").replace(
            "stuck = \"loss\"",
            &format!("{stuck}\n[output]\nfound = '${{value}} ${{plies}}'"),
        );
        run(&spec, input)
    };
    assert_eq!(nim("stuck = 'loss'", "2  1 1"), "loss 2");
    assert_eq!(nim("stuck = 'win'", "2  1 1"), "win 2");
    assert_eq!(nim("stuck = 'draw'", "2  1 1"), "draw 0");
    assert_eq!(nim("won = 'sum(heap) == 1'", "2  1 1"), "loss 1");
}

/// The inner loops of `[let]` run as bytecode, and those of a template do not.
#[test]
fn constants_are_the_same_when_compiled() {
    let mut random = fastrand::Rng::with_seed(3);
    let row =
        |_| (0..20).map(|_| if random.u8(..9) == 0 { '#' } else { '.' }).collect::<String>() + "\n";
    let map: String = (0..20).map(row).collect();
    let both = |list: &str| {
        let spec = |shown| printing("map = grid('.#')", shown);
        [run(&format!("{}\n[let]\nk = \"{list}\"", spec("k")), &map), run(&spec(list), &map)]
    };
    for list in [
        "[all(map[p + (r, c)] == '.' for r in 0..<3, c in 0..<6) for p in cells(map) if max(p.r, p.c) < 14]",
        "[sum(k * i % 7 for i in 0..<k % 30 if odd) for j in 0..<99, k in [j, j * 9999999999], odd = j % 2 == 1]",
        "[first([i for i in 0..<20 if map[(i, p.c)] == ch], -1) for p in cells(map), ch in '.#']",
    ] {
        let [compiled, walked] = both(list);
        assert!(compiled == walked && !walked.contains("spec.toml"), "{compiled}\n{walked}");
    }
    let [error, _] = both("[any(map[(i / 5, j)] == 'x' for j in 0..<9) for i in 0..<200]");
    assert!(error.ends_with("index (20, 0) is out of range for a 20×20 grid"), "{error}");
}

#[test]
fn rules_with_no_bytecode_still_run() {
    let spec = "[state]\nx = { in = '0..=9999999', start = 1 }\n\
                [action.grow]\nfor = 'k in 2..=3'\nif = \"len(join([x, k], '')) < 5\"\ndo = 'x = x * k'\n\
                [goal]\nwhen = 'x == 216'";
    assert_eq!(run(spec, ""), "6");
}

#[test]
fn every_string_is_a_template() {
    let print = |expression| crate::run(&crate::printing("n = int(0..=9)", expression), "3");
    assert_eq!(print("'done in ${cost + n}' if n > 0 else 'there'"), "done in 3");
    assert_eq!(print("['${k}/${n}' for k in 1..=2]"), "1/3 2/3");
    assert_eq!(print("'$' + '{n}'"), "${n}");
    assert!(print("'a ${join(moves, '')}'").starts_with("spec.toml:3:12: this string ends inside"));
    assert!(print("'${m}'").starts_with("spec.toml:3:15: unknown name `m`"));
    let refusing = crate::printing("n = int(0..=9); require(n < 3, '${n} is too many')", "n");
    assert_eq!(crate::run(&refusing, "3"), "input:1:1: 3 is too many");
}
