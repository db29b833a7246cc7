//! Decimals: in expressions, in the input, and as costs.

use fastrand::Rng;

use crate::text::given;
use crate::{Case, printing, run, shipped};

#[test]
fn arithmetic_is_exact_for_what_people_write() {
    let cases = [
        ("0.1 + 0.2 == 0.3", "true"),
        ("[7 / 2, 7.0 / 2, 7 / 2.0, decimal(7) / 2]", "3 3.5 3.5 3.5"),
        ("(0.5 + 0.5) / 2", "0.5"),
        ("[-7.5 % 2, 7.5 % -2, -0.0, 1e3, 2.5E-3]", "0.5 -0.5 0 1000 0.0025"),
        ("[round(2.675, 2), round(-2.5), floor(-0.1), ceil(0.1)]", "2.68 -3 -1 1"),
        ("[fixed(-0.004, 2), fixed(12.5, 2), fixed(3, 1), fixed(0.5, 0)]", "0.00 12.50 3.0 1"),
        (
            "[sqrt(1.21), sqrt(0), sqrt(1e-28), sqrt(9000000000000000000 / 1e18)]",
            "1.1 0 0.00000000000001 3",
        ),
        ("fixed(sqrt(2), 17)", "1.41421356237309505"),
        (
            "[pow(1.5, 2), pow(2.0, -2), pow(9, 0.5), pow(0.0, 0), pow(0.5, 9999999999)]",
            "2.25 0.25 3 1 0",
        ),
        (
            "[sum([0.5, 1, 0.25]), sum(x / 2.0 for x in {1, 2}), min(1, 0.5), max(1, 0.5)]",
            "1.75 1.5 0.5 1",
        ),
        ("[len({1, 1.5, 3}), len({1, 1.0}), int(2 in {1, 1.5, 3})]", "3 1 0"),
        ("sorted([2, -0.5, 1.5, 1])", "-0.5 1 1.5 2"),
        ("values(distances([1], {to = v + 1, cost = v / 4.0} for v in 1..=3))", "0 0.25 0.75"),
    ];
    for (expression, expected) in cases {
        assert_eq!(run(&printing("", expression), ""), expected, "{expression}");
    }
}

#[test]
fn mistakes_with_decimals_are_named() {
    let cases = [
        ("[1, 2][1.0]", "expected an integer, found a decimal"),
        ("0..=1.5", "expected an integer, found a decimal"),
        ("1.5 & 1", "`&` does not apply to a decimal and an integer"),
        ("int(1.5)", "use `floor`, `ceil` or `round`"),
        ("1.5 / 0", "division by zero"),
        ("sqrt(-0.5)", "-0.5 has no square root"),
        ("ln(0)", "0 has no logarithm"),
        ("pow(-2, 0.5)", "-2 has no fractional power"),
        ("9000000000000000000.5 * 2", "overflow"),
        ("exp(1000)", "overflow"),
        ("1e99", "`1e99` is not a number that fits"),
        ("fixed(1, 29)", "from 0 to 28 places"),
        ("decimal('1,5')", "'1,5' is not a number that fits"),
    ];
    for (expression, expected) in cases {
        let found = run(&printing("", expression), "");
        assert!(found.starts_with("spec.toml:3:") && found.contains(expected), "{found}");
    }
    let halving =
        "state.x = {in = '0..=8', start = 8}\naction.a.do = 'x = x / 2.0'\ngoal.when = true";
    assert!(run(halving, "").ends_with("expected an integer, found a decimal"));
}

#[test]
fn decimals_are_read_as_they_are_written() {
    let all = "decimals(-1000..=1000)";
    let cases = [
        (all, "7 -0.25 2.5e+02 -3.125E-01 +.5 5. 007.50", "[7, -0.25, 250, -0.3125, 0.5, 5, 7.5]"),
        (all, "1.5, 2.5,\n-0.0", "[1.5, 2.5, 0]"),
        (all, "0.1234567890123456789012345678901234", "[0.1234567890123456789012345679]"),
        ("line('${decimal} kg for ${x = decimal(0..=9.99)}.')", "1.5 kg for 3.", "{x = 3}"),
        ("line('${decimal...,}')", "1.5,2,.25", "[1.5, 2, 0.25]"),
    ];
    for (reading, input, expected) in cases {
        assert_eq!(given(reading, input), expected, "{input}");
    }
    let mistakes = [
        ("1 1,5", "input:1:3: `1,5` could be one number or several"),
        ("1000.01", "input:1:1: expected a number from -1000 to 1000, found `1000.01`"),
        ("1 nan", "input:1:3: expected a number"),
        ("1_0", "input:1:1: expected a number"),
        ("1.2.3", "input:1:1: expected a number"),
        ("1e", "input:1:1: expected a number"),
        ("-", "input:1:1: expected a number"),
        ("1e4000000000", "input:1:1: expected a number"),
    ];
    for (input, expected) in mistakes {
        assert!(given(all, input).starts_with(expected), "{input}: {}", given(all, input));
    }
}

fn steps(action: &str, goal: &str, found: &str) -> String {
    let spec = format!(
        "state.x = {{in = '0..=3', start = 0}}\n[action.go]\nfor = 'k in 1..=3 if x + k <= 3'\n\
         do = 'x += k'\n{action}\n[goal]\nwhen = 'x == 3'\n{goal}\n[output]\nfound = \"{found}\""
    );
    run(&spec, "")
}

#[test]
fn costs_add_up_exactly_to_their_places() {
    assert_eq!(steps("cost = 'k * 0.1'", "", "${cost} ${ways}"), "0.3 4");
    assert_eq!(steps("cost = 0.25", "", "${cost} ${values(within(0.2))}"), "0.25 0");
    assert_eq!(steps("cost = 'k / 3.0 * 3'", "", "${cost} ${ways}"), "3 4");
    assert_eq!(steps("cost = 'k * k / 7.0'", "places = 2", "${cost}"), "0.45");
    assert_eq!(steps("gain = '1 / 3.0'", "worth = 1\nplaces = 3", "${score}"), "1.999");
    assert_eq!(steps("cost = 'k'", "heuristic = '(3 - x) / 2.0'", "${cost / 2}"), "1");
    assert!(steps("cost = 1e10", "", "").contains("too large to count to 9 places; state fewer"));
    assert_eq!(steps("cost = 10000000000.5", "places = 1", "${cost}"), "10000000000.5");
    assert!(steps("cost = -0.5", "", "").contains("the cost -0.5 is negative"));
    assert!(steps("cost = 1", "places = 16", "").ends_with("`places` is a number from 0 to 15"));
}

#[test]
fn tours_agree_with_trying_every_order() {
    fn shortest(masts: &[[f64; 2]], at: usize, left: &[usize]) -> f64 {
        let leg = |to: usize| (masts[at][0] - masts[to][0]).hypot(masts[at][1] - masts[to][1]);
        let onward = left.iter().map(|&to| {
            let rest: Vec<_> = left.iter().copied().filter(|&other| other != to).collect();
            leg(to) + shortest(masts, to, &rest)
        });
        onward.reduce(f64::min).unwrap_or(leg(0))
    }
    let mut rng = Rng::with_seed(1);
    for _ in 0..30 {
        let mut place = || [(); 2].map(|()| f64::from(rng.i32(-999_999..=999_999)) / 1000.0);
        let masts: Vec<_> = std::iter::repeat_with(&mut place).take(7).collect();
        let masts = &masts[..rng.usize(1..=7)];
        let lines: String = masts.iter().map(|[x, y]| format!("{x} {y:e}\n")).collect();
        let expected = shortest(masts, 0, &Vec::from_iter(1..masts.len()));
        let input = format!("{}\n{lines}", masts.len());
        assert_eq!(run(&shipped("tour"), &input), format!("{expected:.2}"), "{input}");
    }
}

#[test]
fn a_checker_allows_the_tolerance_and_no_more() {
    let spec = |output: &str| {
        format!(
            "state.x = {{in = '0..=2', start = 0}}\ngoal.when = 'x == 2'\n[action.go]\n\
             for = 'k in 1..=2 if x + k <= 2, way in [0, 1]'\ndo = 'x += k'\n\
             cost = 'sqrt(2 * k * k) + way / 100.0'\nsay = '${{k}}${{\"ab\"[way]}}'\n[output]\n{output}"
        )
    };
    let verdicts = |output: &str, answers: &[&str]| {
        let case = Case::new(&spec(output), "").unwrap();
        Vec::from_iter(answers.iter().map(|answer| case.judge(answer).is_ok()))
    };
    let near = [
        "7: 2.828427km",
        "7: 2.8284e0km",
        "7: 2.829km",
        "8: 2.828427km",
        "7: nankm",
        "7: 2.828427",
    ];
    let expected = [true, true, false, false, false, false];
    assert_eq!(verdicts("found = '7: ${cost}km'\ntolerance = 1e-4", &near), expected);
    assert_eq!(
        verdicts("found = '${fixed(cost, 2)}'", &["2.83", "2.830", "2.8"]),
        [true, false, false]
    );
    // Two short moves round to one unit more than the long one.
    let listed = ["2.83 2a", "2.83 1a 1a", "2.84 2b", "2.83 2b", "2.82843 2a"];
    let listing = "found = '${fixed(cost, 2)} ${moves}'";
    assert_eq!(verdicts(listing, &listed), [true, true, false, false, false]);
    assert_eq!(
        verdicts(&format!("{listing}\ntolerance = 0.001"), &listed),
        [true, true, false, false, true]
    );
}
