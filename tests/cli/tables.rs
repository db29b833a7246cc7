use crate::{Folder, case, files};

#[test]
fn a_saved_table_answers_without_a_search() {
    for (spec, input) in [
        ("raft", case("raft/sample-1.in")),
        ("island", case("island/sample-2.in")),
        ("rules/nim", "3 3 4 5".into()),
    ] {
        for store in ["auto", "hashed"] {
            let folder = Folder::new().with("in", &input);
            folder.engine(&format!("table build {spec} in -o t --store {store}"), "").answer();
            let saved = &folder
                .engine(
                    &format!("run {spec} --table t --adapter json"),
                    input.replace('\n', "\r\n\r\n  "),
                )
                .json()[0];
            let fresh = &folder.engine(&format!("run {spec} in --adapter json"), "").json()[0];
            assert_eq!(
                (&saved["cost"], saved["stats"]["expanded"].as_u64()),
                (&fresh["cost"], Some(0))
            );
        }
    }
}

#[test]
fn a_table_does_not_outlive_the_map_that_its_scenario_names() {
    let map = |row| format!("type octile\nheight 1\nwidth 3\nmap\n{row}\n");
    let folder = Folder::new()
        .with("a.map", map("..."))
        .with("a.scen", "version 1\n0 a.map 3 1 0 0 2 0 2\n");
    folder.engine("table build grid-map a.scen -o t --solver retrograde", "").answer();
    assert!(folder.engine("run grid-map a.scen --table t", "").answer().starts_with('2'));
    folder
        .with("a.map", map(".@."))
        .engine("run grid-map a.scen --table t", "")
        .refused(&["not covered"]);
}

#[test]
fn a_deep_table_is_summed_up_in_a_few_rows() {
    let folder = Folder::new();
    folder.engine("table build rules/hanoi -o t", "10 3").answer();
    let info = folder.engine("table info t", "").answer();
    assert!(
        info.lines().count() < 280
            && info.contains("longest: distance 1023")
            && info.contains(" 0-3 "),
        "{info}"
    );
}

#[test]
fn a_table_for_something_else_is_refused() {
    let folder = Folder::new();
    folder.engine("table build raft -o t", case("raft/sample-1.in")).answer();
    folder.engine("run raft --table t", case("raft/sample-2.in")).refused(&["not covered"]);
    folder.engine("run lines --table t", case("lines/sample-1.in")).refused(&["made for `raft`"]);
    let mut bytes = std::fs::read(folder.path("t")).unwrap();
    bytes[40] ^= 4;
    let folder = folder.with("t", bytes).with("text", "no table");
    folder
        .engine("run raft --table t", case("raft/sample-1.in"))
        .refused(&["cut short or altered"]);
    folder.engine("table info text", "").refused(&["not a table file"]);
}

#[test]
fn info_counts_values_and_a_position_outside_is_not_a_draw() {
    let (folder, rook) = (Folder::new(), "k7/8/2K5/8/8/8/8/7R w - - 0 1\n");
    folder.engine("table build chess-tablebase -o t", rook).answer();
    let info = folder.engine("table info t", "").answer();
    assert!(info.contains("format: 1") && info.contains("longest: loss in 32 plies"), "{info}");
    let ran = folder
        .engine("run chess-tablebase --table t", format!("{rook}k7/8/2K5/8/8/8/8/6Q1 w - - 0 1\n"));
    assert!(
        ran.code == 2
            && ran.out.starts_with("win in 3 plies")
            && ran.out.ends_with("\nnot covered\n"),
        "{ran:?}"
    );
}

/// These files were saved by the first release that could save their kind. They are never to be made again: every later
/// release must open them, so a change to ranks, packing or identities that fails here needs a
/// migration.
#[test]
fn tables_of_format_1_still_answer() {
    for table in files("tests/tables/format-1", "table") {
        let read = |extension| std::fs::read(table.with_extension(extension)).unwrap();
        let with = |folder: Folder, name| folder.with(name, read(name));
        let folder = ["table", "toml", "in", "ans"].into_iter().fold(Folder::new(), with);
        let ran = folder.engine("run toml in --table table -o out", "");
        assert!(ran.code == 0 && !ran.err.contains("no pattern databases"), "{table:?}: {ran:?}");
        assert_eq!(folder.engine("check toml in out ans", "").code, 0, "{table:?}");
    }
}

/// As above, for the built-in specs by name. One whose rules are rewritten needs its old edition.
#[test]
fn tables_of_the_built_in_specs_still_answer() {
    for table in files("tests/tables/built-in", "table") {
        let read = |extension| std::fs::read_to_string(table.with_extension(extension)).unwrap();
        let folder = Folder::new().with("t", std::fs::read(&table).unwrap());
        let command = format!("run rules/{} --table t", table.file_stem().unwrap().display());
        assert_eq!(folder.engine(&command, read("in")).answer().trim(), read("ans").trim());
    }
}

const BUSES: &str = "input = 'routes = lines(ints(1..=9))'\nstate.stop = { in = '1..=9', start = 1 }\n\
    action.ride = { for = 'r in routes if stop in r, to in r', do = 'stop = to' }\ngoal.when = 'stop == 4'\n";

#[test]
fn a_table_answers_for_other_lines_only_if_it_is_right_for_them() {
    let new = Folder::new().with("s.toml", BUSES);
    new.engine("table build s.toml -o t", "1 2\n2 3\n3 4\n").answer();
    let old = std::fs::read(&files("tests/tables/doubtful", "table")[0]).unwrap();
    for folder in [new, Folder::new().with("s.toml", BUSES).with("t", old)] {
        for alike in ["1 2\n2 3\n3 4\n", "1,  2\r\n\r\n2 3\r\n3 4"] {
            assert_eq!(folder.engine("run s.toml --table t", alike).answer(), "3\n");
        }
        folder.engine("run s.toml --table t", "1 2 2\n3 3 4\n").refused(&["not covered"]);
    }
}

#[test]
fn every_key_that_can_change_a_table_is_in_its_name() {
    let folder = Folder::new().with("s.toml", BUSES);
    folder.engine("table build s.toml -o t", "1 4").answer();
    let folder =
        folder.with("s.toml", format!("title = 'Buses'\n{BUSES}output.found = '${{cost}}!'"));
    assert_eq!(folder.engine("run s.toml --table t", "1 4").answer(), "1!\n");
    for key in ["cases = { count = 1, input = 'n = case' }", "symmetry.same.do = 'stop = stop'"] {
        let other = Folder::new().with("t", std::fs::read(folder.path("t")).unwrap());
        let other = other.with("s.toml", format!("{BUSES}{key}"));
        other.engine("run s.toml --table t", "1 4").refused(&["made for"]);
    }
}
