use crate::run;

/// Line 2 is the variable, 5 the parameters, 6 the effect, 7 the extra key and 9 the goal.
fn spec(effect: &str, extra: &str, goal: &str) -> String {
    format!(
        "[state]\nx = {{ in = '0..=3', start = 0 }}\nrow = {{ for = 'i in 0..<2', in = '0..=1', start = 0 }}\n\
         [action.add]\nfor = 'k in 1..=2'\ndo = \"{effect}\"\n{extra}\n[goal]\nwhen = \"{goal}\""
    )
}

fn assert_starts(found: &str, expected: &str) {
    assert!(found.starts_with(&format!("spec.toml:{expected}")), "{found}\nis not\n{expected}");
}

#[test]
fn mistakes_point_into_the_string() {
    let cases = [
        ("x = = 1", "9:11: expected an operator or the end, found `=`; equality is `==`"),
        ("x in 0..3", "9:15: there is no `..`; write `..=`"),
        ("(x == 1", "9:16: expected `)`, found the end"),
        ("0 < x < 2", "9:15: comparisons do not chain"),
        ("x == 'a", "9:14: this quote is never closed"),
        ("x == 99999999999999999999", "9:14: `99999999999999999999` is not a whole number"),
        ("roww[0] == 1", "9:9: unknown name `roww`; did you mean `row`?"),
        ("lenn(row) == 1", "9:9: unknown function `lenn`; did you mean `len`?"),
        ("dist(R) == 1", "9:9: expected `dist(a, b)`, found 1 argument"),
        ("R.x == 1", "9:11: unknown field `x`"),
        ("x", "9:9: expected a boolean, found an integer"),
        ("x + R == x", "9:11: `+` does not apply to an integer and a vector"),
        ("[x, R] == []", "9:13: expected an integer, found a vector"),
        ("int(0..=1) == 1", "9:9: `int` can be used only in `input`"),
        ("'\\u00e9\\t' == y", "9:23: unknown name `y`"),
    ];
    for (goal, expected) in cases {
        assert_starts(&run(&spec("x = 0", "", goal), ""), expected);
    }
    let folded = spec("x = 0", "if = \"\"\"\ntrue \\\n   and\n oops\"\"\"", "true");
    assert_starts(&run(&folded, ""), "10:2: unknown name `oops`");
}

#[test]
fn mistakes_in_the_tables() {
    let cases = [
        ("x = 0", "cots = 1", "7:1: unknown key `cots`; did you mean `cost`?"),
        (
            "x = 0",
            "cost = 1979-05-27",
            "7:8: expected an expression in a string for `cost`, found a datetime",
        ),
        ("x = 0", "[game]", "7:2: give `goal` or `game`, not both"),
        ("x = 0", "[let]\n'f(a)' = 'f(a)'", "8:11: `f` uses itself; there is no recursion"),
        ("x = 0", "[let]\na = 'b'\nb = 1", "8:6: `b` is used before its definition"),
        ("x = 0", "[let]\nx = 1", "8:1: `x` is defined twice"),
        ("x = 0; x += 1", "", "6:14: `x` is written twice"),
        ("k = 0", "", "6:7: unknown state variable `k`"),
        ("x = R", "", "6:11: expected an integer, found a vector"),
        ("x[0] = 0", "", "6:7: `x` is not an array"),
    ];
    for (effect, extra, expected) in cases {
        assert_starts(&run(&spec(effect, extra, "true"), ""), expected);
    }
}

#[test]
fn errors_in_a_search_show_the_state_and_the_action() {
    let at =
        |k, x| format!("; in the action `add` with k = {k}, from the state x = {x}, row = [0, 0]");
    let cases = [
        ("x += k", "", "6:7: `x` would be 4, which is outside its domain 0..=3", at(2, 2)),
        ("row[k] = 0", "", "6:11: index 2 is out of the array's range", at(2, 0)),
        ("row[x] = 0; row[k - 1] = 1", "", "6:19: `row[0]` is written twice", at(1, 0)),
        ("row = [x]", "", "6:7: the array has 2 elements, but the list 1", at(1, 0)),
        ("x = 1 / (1 - x)", "", "6:13: division by zero", at(1, 1)),
        ("x = 1", "cost = '-x'", "7:9: the cost -1 is negative", at(1, 1)),
        (
            "x = k",
            "if = 'x * 9223372036854775807 > -1'",
            "7:9: overflow: the result does not fit in 64 bits",
            at(1, 2),
        ),
    ];
    for (effect, extra, message, context) in cases {
        assert_eq!(run(&spec(effect, extra, "false"), ""), format!("spec.toml:{message}{context}"));
    }
    let in_goal = "spec.toml:9:15: index 2 is out of range for a length of 2; in the state x = 2, row = [0, 0]";
    assert_eq!(run(&spec("x = k", "", "[0, 1][x] == 5"), ""), in_goal);
}
