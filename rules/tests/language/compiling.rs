//! What is compiled, when, and what the statistics say of the rest.

use std::fmt::Write;

use statewave::puzzle::Params;
use statewave::{Log, Search, Solver};

use crate::{Case, gallery, run, shipped};

/// The answer, and the notes about compiling.
fn logged(spec: &str, input: &str) -> (String, Vec<String>) {
    let log = Log::new();
    let search = Search::new().threads(1).solver(Solver::Dijkstra).logged_to(&log);
    let (answer, _) = Case::with(spec, input, Params::new(), search).unwrap().solve().unwrap();
    (answer, log.notes().into_iter().filter(|note| is_about_compiling(note)).collect())
}

fn is_about_compiling(note: &str) -> bool {
    note.starts_with("interpreted") || note.contains("compiling")
}

#[track_caller]
fn compiled(spec: &str, input: &str) -> String {
    let (answer, notes) = logged(spec, input);
    assert_eq!(notes, [""; 0], "in\n{spec}");
    answer
}

#[test]
fn the_gallery_is_compiled_before_the_search() {
    for spec in gallery() {
        let (table, log) = (spec.parse::<toml::Table>().unwrap(), Log::new());
        let input = table["test"][0]["input"].as_str().unwrap();
        Case::with(&spec, input, Params::new(), Search::new().logged_to(&log)).unwrap();
        assert!(!log.notes().iter().any(|note| is_about_compiling(note)), "{log:?} in\n{spec}");
        assert!(log.stages().iter().any(|stage| stage.0 == "compiling"));
    }
}

/// Were any of these quadratic, it would take minutes.
#[test]
fn a_large_graph_in_every_idiom() {
    let towns = 30_000;
    let mut input = format!("{towns} {}\n", towns - 1);
    (1..towns).rev().for_each(|town| _ = writeln!(input, "{town} {} 2", town + 1));
    for (named, action) in [
        ("'[[e for e in edges if e.from == v] for v in 1..=n]'", "for = 'e in out[at - 1]'"),
        ("0", "for = 'e in edges if e.toll > 0 and at == e.from'"),
        ("0", "for = 'e in edges'\nif = 'e.from == at'"),
        ("0", "for = 'e in edges if e.from == at or e.to == at'"),
        ("'[e for e in edges if at in [e.from, e.to]]'", "for = 'e in out'"),
    ] {
        let spec = format!(
            "input = '''n = int(1..=99999); m = int(0..=99999);
                 edges = [{{from = int(1..=n), to = int(1..=n), toll = int(0..=9)}} for i in 0..<m]'''
             [let]\nout = {named}\n[state]\nat = {{ in = '1..=n', start = 1 }}
             [action.go]\n{action}\ndo = 'at = e.from + e.to - at'\ncost = 'e.toll'
             [goal]\nwhen = 'not any(e.from == at for e in edges)'"
        );
        assert_eq!(compiled(&spec, &input), (2 * (towns - 1)).to_string());
    }
}

#[test]
fn an_index_or_a_compiled_filter_changes_no_result() {
    let printed = |filter: &str| {
        let spec = format!(
            "[let]
             edges = '[{{a = i * i % 13, b = i * 7 % 10, name = \"xyz\"[i % 3] + \"!\"}} for i in 0..<400]'
             all = '[[position(edges, e) for e in edges if {filter}] for f in edges, v = f.a]'
             [state]\nstill = {{ in = [0], start = 0 }}\n[goal]\nwhen = true\n[output]\nfound = '${{all}}'"
        );
        run(&spec, "").split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let matches = |test: fn([usize; 3], [usize; 3]) -> bool| {
        let edges: Vec<_> = (0..400).map(|i| [i * i % 13, i * 7 % 10, i % 3]).collect();
        let pairs = edges.iter().flat_map(|f| edges.iter().filter(move |e| test(**e, *f)));
        let places = pairs.map(|e| edges.iter().position(|other| other == e).unwrap().to_string());
        places.collect::<Vec<_>>().join(" ")
    };
    assert!(printed("e.a == v") == matches(|e, f| e[0] == f[0]));
    assert!(printed("v in [e.b, e.a]") == matches(|e, f| e[0] == f[0] || e[1] == f[0]));
    assert!(
        printed("e.a == v and e.b > 4 or v == e.b")
            == matches(|e, f| e[0] == f[0] && e[1] > 4 || e[1] == f[0])
    );
    assert!(
        printed("e.name == f.name and e.b == v") == matches(|e, f| e[2] == f[2] && e[1] == f[0])
    );
    assert!(
        printed("e.name[0] != f.name[0] and e.b > f.a")
            == matches(|e, f| e[2] != f[2] && e[1] > f[0])
    );
    // Only the last values of `v` fail, and only at members that an index would pass over.
    assert!(
        printed("1 / (e.b + 3 - v + 12 * (e.a - 9) * (e.a - 9)) < 9 and e.a == v")
            .contains("division by zero")
    );
    assert!(printed("e.a == 12 / (v - 12)").contains("division by zero"));
}

#[test]
fn a_long_word_ladder_meets_no_obstacle() {
    let letters =
        |n: usize| (0..5).map(move |at| char::from(b'a' + (n / 8usize.pow(at) % 8) as u8));
    let words: Vec<String> = (0..12_288).map(|n| letters(n).collect()).collect();
    let (ladder, notes) = logged(&shipped("word-ladder"), &words.join(" "));
    assert!(notes.iter().all(|note| note.contains("compiling")), "{notes:?}");
    assert_eq!(ladder.split(' ').count(), 6, "{ladder}");
}

#[test]
fn chains_of_boxes_that_fall() {
    let spec = r##"
        input = "map = grid('#.@$o')"
        [let]
        floor = "cells(map, '.@$o')"
        "run(d)" = "first(k for k in 1..=99 if man + k*d not in boxes)"
        "pushed(d)" = "{b + d if b in {man + k*d for k in 1..<run(d)} else b for b in boxes}"
        "depth(p)" = "first(k for k in 0..=99 if p + (k + 1)*D not in floor)"
        "fall(p, all)" = "p + (depth(p) - len([b for b in all if b.c == p.c and b.r > p.r and b.r <= p.r + depth(p)])) * D"
        [state]
        man   = { in = "floor", start = "find(map, '@')" }
        boxes = { subset_of = "floor", start = "cells(map, '$')" }
        [action.push]
        for = "d in [L, R] if man + run(d)*d in floor, after = pushed(d)"
        do  = "boxes = {fall(b, after) for b in after}; man = fall(man + d, after)"
        [goal]
        when = "cells(map, 'o') <= boxes"
    "##;
    let map = ".............\n@.$$.........\n######.######\n######o######\n######o######";
    assert_eq!(compiled(spec, map), "5");
}

#[test]
fn thousands_of_actions() {
    let mut spec =
        "[state]\nx = { in = '0..=5000', start = 0 }\n[goal]\nwhen = 'x == 5000'\n".to_owned();
    (0..5000).for_each(|x| _ = writeln!(spec, "[action.a{x}]\nif = 'x == {x}'\ndo = 'x += 1'"));
    assert_eq!(compiled(&spec, ""), "5000");
}

#[test]
fn what_is_interpreted_is_named_with_the_reason() {
    let spec = "[state]\nx = { in = '0..=1000000000', start = 1 }\n[action.double]\ndo = 'x = 2 * x'\n\
                [goal]\nwhen = 'pow(x, x % 3) == 64'";
    let (answer, notes) = logged(spec, "");
    assert_eq!(answer, "3");
    let [note] = &notes[..] else { panic!("{notes:?}") };
    assert!(note.starts_with("interpreted: the goal: at spec.toml:6:9, this operation"), "{note}");
}

#[test]
fn only_a_large_search_waits_for_slow_compiling() {
    let spec = |goal: u32| {
        format!(
            "[state]\nx = {{ in = '0..=400000', start = 0 }}\n[action.step]\ndo = 'x += 1'
             if = 'sum(1 for k in 0..<9 if k < x) >= 0 and len(join([x], \"\")) < 7'\n[goal]\nwhen = 'x == {goal}'"
        )
    };
    let (answer, notes) = logged(&spec(10), "");
    assert_eq!((&*answer, notes.len()), ("10", 1));
    assert!(notes[0].starts_with("interpreted: the actions: compiling would outlast"), "{notes:?}");
    let (answer, notes) = logged(&spec(400_000), "");
    assert_eq!((&*answer, notes.len()), ("400000", 2));
    assert!(notes[1].ends_with("compiling was finished"), "{notes:?}");
}

#[test]
fn sliding_tiles_of_any_size() {
    let board = "1 2 3 4\n5 6 7 8\n9 10 0 11\n13 14 15 12\n";
    assert_eq!(compiled(&shipped("sliding-tiles"), board), "2");
    assert_eq!(compiled(&shipped("sliding-tiles"), "123\n045\n"), "2");
}

#[test]
fn each_case_is_indexed_anew() {
    let spec = "[cases]\ninput = '''all = [int(0..=99) for i in 0..<40];
                    found = [sum(x for x in all if x == v) for v in 0..<9]'''
                [state]\nstill = { in = [0], start = 0 }\n[goal]\nwhen = true\n[output]\nfound = '${sum(found)}'";
    assert_eq!(run(spec, &format!("{}\n{}", "7 ".repeat(40), "8 ".repeat(40))), "280\n320");
}
