use statewave::puzzle::Puzzle;

use crate::{Case, gallery};

const MAZE: &str = r#"input = "map = grid('.SEO')"
[let]
"is(p, ch)" = "map[p] == ch"
[state]
pos = { in = "cells(map)", start = "find(map, 'S')" }
[action.walk]
for = "d in DIRS if pos + d in cells(map)"
do  = "pos += d"
[action.jump]
if = "is(pos, 'O')"
do = "pos = find(map, 'E')"
[goal]
when   = "is(pos, 'E')"
always = "pos.r == 0 and map[pos] in 'SEO.'"
"#;

fn hints(spec: &str, input: &str) -> Vec<String> {
    let case = Case::new(spec, input).unwrap();
    case.rules.hints(&case.model, &case.search)
}

#[test]
fn sound_rules_get_none() {
    assert_eq!(hints(MAZE, "S..O.E"), [""; 0]);
    for spec in gallery() {
        let table: toml::Table = spec.parse().unwrap();
        let hints = hints(&spec, table["test"][0]["input"].as_str().unwrap());
        assert!(!hints.iter().any(|hint| hint.contains("alphabet")), "{hints:?} in\n{spec}");
    }
}

#[test]
fn a_start_that_breaks_always() {
    let expected = "spec.toml:14:35: the start breaks `always`: pos = (0, 0)";
    assert_eq!(hints(&MAZE.replace("'SEO.'", "'EO.'"), "S.OE"), [expected]);
    let several = MAZE.replace(r#"start = "find(map, 'S')""#, r#"start_in = "cells(map, 'S')""#);
    let [hint] = &hints(&several, "SOE\nSS.")[..] else { panic!() };
    assert!(hint.ends_with("`always` drops 2 of the 3 starts, such as pos = (1, 0)"), "{hint}");
}

#[test]
fn an_action_that_never_fires() {
    let expected = "spec.toml:9:9: the action `jump` never fired, in any state that can be reached";
    assert_eq!(hints(MAZE, "S..E\n.O.."), [expected]);
}

#[test]
fn a_character_outside_the_alphabet() {
    for (right, wrong) in [
        ("is(pos, 'O')", "is(pos, '0')"),
        ("is(pos, 'O')", "pos in cells(map, '0.')"),
        ("is(pos, 'O')", "'0' != map[pos]"),
        ("'SEO.'", "['S', 'E', '0', '.']"),
    ] {
        let hints = hints(&MAZE.replace(right, wrong), "S..O.E");
        let expected = "this tests for `0`, which is outside the input's alphabet `.EOS`";
        assert!(hints[0].ends_with(expected), "{hints:?} for {wrong}");
    }
    let painted = MAZE.replace("is(pos, 'O')", "paint(map, [(0, 1)], '0')[pos] == '0'");
    assert_eq!(hints(&painted, "S..O.E"), [""; 0]);
}
