//! Plainly stated problems, which finish only because they are restated.

use crate::{Folder, ROOT, files};

/// Each problem of `benches/plain`, its optimum, and words from what must be found in every way of
/// stating it.
const PROBLEMS: [(&str, &str, &str); 7] = [
    ("cargo-hold", "58876872", "bounds: "),
    ("hedge-stroll", "1092", "has a choice in only 33 of its"),
    ("night-cleaners", "2616", "`step` only walks `at[0]`"),
    ("pearl-robots", "24", "each paying from its own copy"),
    ("seed-hoppers", "126", "orders: the moves of `press`"),
    ("seedling-lift", "69", "symmetry: 8 things are alike"),
    ("sudoku", "491827563", "orders: the moves of `write`"),
];

#[test]
fn every_way_of_stating_a_plain_problem_finishes() {
    for (problem, optimum, found) in PROBLEMS {
        let input = std::fs::read(format!("{ROOT}/benches/plain/{problem}/input.txt")).unwrap();
        for spec in files(&format!("benches/plain/{problem}"), "toml") {
            let folder = Folder::new().with("s.toml", std::fs::read(&spec).unwrap());
            let ran = folder.engine("run s.toml --threads 1 --state-limit 5000000 --stats", &input);
            assert!(ran.out.trim() == optimum && ran.err.contains(found), "{spec:?}: {ran:?}");
        }
    }
}

const ROADS: &str = r#"input = "limit = int(0..=999)"
[state]
town  = { in = "0..=9", start = 0 }
clock = { in = "0..=limit", start = 0 }
[action.drive]
for  = "k in 1..=3 if town + k <= 9 and clock + k * k <= limit"
do   = "town += k; clock += k * k"
cost = "5 + town % 2"
[goal]
when = "town == 9"
"#;

#[test]
fn explain_names_what_is_found_and_the_line_that_stops_a_pass() {
    let text = Folder::new().with("s.toml", ROADS).engine("explain s.toml", "40").answer();
    assert!(
        text.contains("dominance: `clock` is better low") && text.contains("cost 16"),
        "{text}"
    );
    let exact = ROADS.replace("town == 9\"", "town == 9 and clock == 19\"");
    let text = Folder::new().with("s.toml", exact).engine("explain s.toml", "40").answer();
    assert!(text.contains("no dominance: ") && text.contains("(line 10)"), "{text}");
}

#[test]
fn explain_gives_the_reason_why_there_is_no_solution() {
    let spec = "[state]\nx = { in = '0..=9', start = 0 }\ny = { in = '0..=9', start = 9 }\n\
        [action.pour]\nif = 'y > 0 and x < 9'\ndo = 'x += 1; y -= 1'\n[goal]\nwhen = 'x == 4 and y == 4'";
    let json = Folder::new().with("s.toml", spec).engine("explain s.toml --json", "").answer();
    let record: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(
        record["obstruction"],
        "every move keeps `x + y` at 9, and the goal needs it to be 8"
    );
    assert_eq!(record["result"]["status"], "unsolvable");
}

#[test]
fn an_error_on_the_way_is_not_hidden_by_a_pass() {
    // The best load would leave the domain of `money`, and a smaller one would not.
    let spec = std::fs::read_to_string(format!("{ROOT}/benches/plain/cargo-hold/backwards.toml"));
    let spec = spec.unwrap().replace("sum(c.pay for c in crates)", "50");
    let ran = Folder::new().with("s.toml", spec).engine("run s.toml", "3 11  7 40  5 26  6 27");
    ran.refused(&["`money` would be 53"]);
}
