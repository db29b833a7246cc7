//! What a rules spec asks of the commands.

use crate::{Folder, OLYMPIAD, engine, files};

const MACHINES: &str = "11: [1] [2]\n0000011111: [6] [7] [8] [9] [10]\n";

#[test]
fn a_total_stands_for_the_answers() {
    assert_eq!(engine("run rules/switchboards", MACHINES).answer(), "7\n");
    assert_eq!(engine("run rules/switchboards --adapter json", MACHINES).json().len(), 2);
    let folder = Folder::new().with("in", MACHINES).with("right", "7\n").with("wrong", "2\n5\n");
    assert_eq!(folder.engine("check rules/switchboards in right", "").code, 0);
    assert_eq!(folder.engine("check rules/switchboards in wrong", "").code, 1);
}

#[test]
fn a_limit_in_one_case_leaves_no_total() {
    let ran = engine("run rules/switchboards --cost-limit 3", MACHINES);
    assert_eq!((ran.code, ran.out.lines().count()), (3, 1), "{ran:?}");
    assert!(ran.out.contains("limit reached"), "{ran:?}");
}

#[test]
fn the_hardest_state_reads_back_as_a_level() {
    let spec = "input = \"map = grid('#.SE')\"\n[let]\nfloor = \"cells(map, '.SE')\"\n\
                [state]\npos = { in = 'floor', start = \"find(map, 'S')\" }\n\
                [action.step]\nfor = 'd in DIRS if pos + d in floor'\ndo = 'pos += d'\n\
                [goal]\nwhen = \"map[pos] == 'E'\"\n\
                [output]\nstate = \"${paint(paint(map, cells(map, 'S'), '.'), [pos], 'S')}\"";
    let folder = Folder::new().with("maze.toml", spec);
    let found = folder.engine("explore maze.toml --hardest --format json", "ES.\n##.\n...").json();
    let level = found[0]["hardest"]["examples"][0].as_str().unwrap();
    assert_eq!(level, "E..\n##.\nS..");
    assert_eq!(folder.engine("run maze.toml", level).answer(), "6\n");
}

#[test]
fn a_limit_in_preparation_names_the_constant() {
    let spec = "[let]\nquick = 1\nslow = 'sum(i % 7 for i in 0..<pow(10, 15))'\n\
                [state]\nx = { in = [0], start = 0 }\n[goal]\nwhen = true";
    let ran = Folder::new().with("s.toml", spec).engine("run s.toml --time-limit 100ms", "");
    assert!(ran.code == 3 && ran.err.contains("`slow` of `[let]`"), "{ran:?}");
}

/// The Rust puzzle of the same name judges each answer.
#[test]
fn the_olympiad_problems_as_rules() {
    for puzzle in OLYMPIAD.into_iter().filter(|&puzzle| puzzle != "island") {
        for path in files(&format!("tests/cases/{puzzle}"), "in") {
            if path.file_name().unwrap().to_string_lossy().starts_with("large") {
                continue;
            }
            let input = std::fs::read(&path).unwrap();
            let output = engine(&format!("run rules/{puzzle}"), &input).answer();
            let folder = Folder::new().with("in", input).with("out", output);
            let checked = folder.engine(&format!("check {puzzle} in out"), "");
            assert_eq!(checked.code, 0, "{path:?}: {checked:?}");
        }
    }
}

#[test]
fn hints_follow_no_solution_and_an_audit() {
    let spec = "[state]\nx = { in = '0..=3', start = 0 }\n[action.up]\nif = 'x == 1'\ndo = 'x += 1'\n\
                [goal]\nwhen = 'x == 2'";
    let folder = Folder::new().with("my.toml", spec);
    let hint = "hint: my.toml:3:9: the action `up` never fired";
    let ran = folder.engine("run my.toml", "");
    assert!(ran.err.contains(hint), "{ran:?}");
    assert_eq!(ran.answer(), "unsolvable\n");
    assert!(folder.engine("audit my.toml", "").answer().contains(hint));
}
