//! No spec panics, overflows the stack or escapes the limits.

use std::time::Duration;

use statewave::puzzle::Params;
use statewave::{Error, Problem, Search};

use crate::{Case, gallery, printing, run};

fn limited(spec: &str, input: &str, time: Duration) -> Result<(), Error> {
    let search = Search::new().threads(1).state_limit(300).time_limit(time).started();
    let case = Case::with(spec, input, Params::new(), search)?;
    drop(case.model.as_picture());
    case.solve().map(drop)
}

fn walking(guard: &str, goal: &str) -> String {
    format!(
        "[state]\nx = {{ in = '0..=999999999', start = 1 }}\n\
         [action.up]\nif = '{guard}'\ndo = 'x += 1'\n[goal]\nwhen = '{goal}'\n"
    )
}

#[test]
fn deep_nesting_is_refused_and_the_deepest_allowed_runs() {
    let forms = [
        ("(", ")"),
        ("-", ""),
        ("", " + x"),
        ("abs(", ")"),
        ("[", "][0]"),
        ("x if x < 0 else ", ""),
        ("sum(", " for i in 0..<x % 9)"),
    ];
    for (before, after) in forms {
        let nested = |depth| {
            let guard = format!("({}x{}) != 77", before.repeat(depth), after.repeat(depth));
            run(&walking(&guard, "x == 2"), "")
        };
        assert!(nested(100_000).contains("nested more than 200 deep"), "{before}{after}");
        let deepest = (1..=200).rev().map(nested).find(|answer| !answer.contains("more than"));
        assert_eq!(deepest.as_deref(), Some("1"), "{before}{after}");
    }
    let comb = (0..150).fold("x".to_owned(), |inner, _| format!("({inner}{})", " + x".repeat(40)));
    assert!(run(&walking(&comb, "true"), "").contains("nested more than 200 deep"));
    let chain = |link: &str| {
        let links =
            (1..1000).map(|i| link.replace('%', &i.to_string()).replace('#', &(i - 1).to_string()));
        format!(
            "{}[let]\n'f0(a)' = 'a'\nc0 = 0\n{}",
            walking("true", "true"),
            links.collect::<String>()
        )
    };
    for link in ["'f%(a)' = 'f#(a) + 1'\n", "c% = '[c#]'\n", "c% = '{a = c#, b = c#}'\n"] {
        assert!(run(&chain(link), "").contains("nested more than 200 deep"), "{link}");
    }
}

#[test]
fn endless_work_stops_at_the_limit() {
    let endless = "any(i * i == -x for i in 0..<3000000000, j in 0..<3000000000)";
    let doubling: String =
        (1..50).map(|i| format!("'f{i}(a)' = 'f{0}(a) - f{0}(a + 1)'\n", i - 1)).collect();
    let specs = [
        walking(endless, "false"),
        walking("true", endless),
        walking(&endless.replace("-x", "-1"), "false"),
        walking("f49(x) == 0", "false") + "[let]\n'f0(a)' = 'a'\n" + &doubling,
        walking("true", "false")
            + "[action.many]\nfor = 'i in 0..<9000000000000 if i % 7 == x * 9'\ndo = ''",
        printing("", &endless.replace("-x", "-1")),
    ];
    for spec in specs {
        let result = limited(&spec, "", Duration::from_millis(100));
        assert!(matches!(result, Err(Error::Stopped(_))), "{result:?} for\n{spec}");
    }
}

#[test]
fn huge_values_are_refused() {
    assert!(run(&printing("", "0..<1000000000000"), "").contains("too large"));
    assert!(run(&printing("", "set(0..<1000000000000) - {1}"), "").contains("too large"));
    assert!(run(&printing("n = sum(0..<1000000000000)", "n"), "").contains("computes too much"));
    let wide =
        "[state]\ns = { subset_of = '0..<1000000000000', start = '{}' }\n[goal]\nwhen = true";
    assert!(run(wide, "").contains("a state has at most"));
}

#[test]
fn mutated_specs_and_inputs_get_answers_or_errors() {
    let pieces = [
        "0",
        "-1",
        "9223372036854775807",
        "(",
        "]",
        "{}",
        "[]",
        "''",
        ",",
        " in ",
        "..=",
        "é",
        "\\",
        "\n",
        "R",
        "x",
        "${",
        "-",
        "*",
        "len",
        "true",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut mutate = |text: &str| {
        let mut parts: Vec<_> = text
            .split_inclusive(|ch: char| !ch.is_alphanumeric())
            .flat_map(|part| {
                <[&str; 2]>::from(part.split_at(part.floor_char_boundary(part.len() - 1)))
            })
            .filter(|part| !part.is_empty())
            .collect();
        if let Some(place) = random.choice(0..parts.len()) {
            let is_word = |part: &str| part.starts_with(char::is_alphanumeric);
            let alike: Vec<_> = parts
                .iter()
                .copied()
                .filter(|part| is_word(part) == is_word(parts[place]))
                .collect();
            parts[place] =
                if random.bool() { random.choice(alike) } else { random.choice(pieces) }.unwrap();
        }
        parts.concat()
    };
    let (mut answered, mut refused) = (0, 0);
    for spec in gallery() {
        let table: toml::Table = spec.parse().unwrap();
        let input = table["test"][0]["input"].as_str().unwrap();
        let rules = &spec[spec.find("\ntitle").unwrap()..spec.find("[[test]]").unwrap()];
        for round in 0..60 {
            let (rules, input) = if round % 6 == 0 {
                (rules.into(), mutate(input))
            } else {
                (mutate(rules), input.into())
            };
            match limited(&rules, &input, Duration::from_millis(50)) {
                Ok(()) | Err(Error::Stopped(_) | Error::Overflow) => answered += 1,
                Err(Error::Input { place: Some(_), .. }) => refused += 1,
                Err(Error::Model(reason)) if reason.contains("can repeat") => refused += 1,
                Err(other) => panic!("{other} for\n{rules}\n{input}"),
            }
        }
    }
    assert!(answered > 100 && refused > 1000, "{answered} answered, {refused} refused");
}
