//! Distances and recurrences.

use fastrand::Rng;

use crate::{printing, run};

fn with_lets(lets: &str, expression: &str) -> String {
    run(&format!("{}\n[let]\n{lets}", printing("", expression)), "")
}

#[test]
fn distances_agree_with_floyd_and_warshall() {
    let input = "n = int(1..=9); es = lines('${from = int} ${to = int} ${cost = int}')";
    let table = "distances([1], e for v in 1..=n, e in es if e.from == v)";
    let spec = printing(input, &format!("[[v, t[v]] for t = {table}, v in keys(t)]"));
    let mut rng = Rng::with_seed(1);
    for _ in 0..100 {
        let n = rng.usize(1..=9);
        let (mut input, mut least) = (format!("{n}\n"), [[u64::MAX / 2; 10]; 10]);
        least[1][1] = 0;
        for _ in 0..rng.usize(..20) {
            let (from, to, cost) = (rng.usize(1..=n), rng.usize(1..=n), rng.u64(..6));
            input += &format!("{from} {to} {cost}\n");
            least[from][to] = least[from][to].min(cost);
        }
        for (via, a, b) in (0..1000).map(|all| (all / 100, all / 10 % 10, all % 10)) {
            least[a][b] = least[a][b].min(least[a][via] + least[via][b]);
        }
        let reached = (1..=n).filter(|&to| least[1][to] < 99);
        let expected: Vec<_> = reached.map(|to| format!("{to} {}", least[1][to])).collect();
        assert_eq!(run(&spec, &input), expected.join(" "), "{input}");
    }
}

#[test]
fn the_fast_way_across_a_grid_agrees_with_the_general_one() {
    let mut rng = Rng::with_seed(2);
    for steps in ["DIRS", "KNIGHT", "[R, D]", "[(0, 0), (0, 99)]"] {
        for nodes in [
            "cells(map, '.*')",
            "(0, 0)..<size(map)",
            "cells(map) if map[p] != '#'",
            "cells(map, '.*') if (p.r + p.c) % 5 > 0",
        ] {
            let table = format!("distances(cells(map, '*'), p + d for p in {nodes}, d in {steps}");
            let spec = printing("map = grid('#.*')", &format!("{table}) == {table} if true)"));
            for _ in 0..10 {
                let mut cell = || char::from(b"*###........"[rng.usize(..12)]);
                let map: String =
                    (1..=130).map(|at| if at % 13 == 0 { '\n' } else { cell() }).collect();
                assert_eq!(run(&spec, &map), "true", "{steps} on\n{map}");
            }
        }
    }
}

#[test]
fn a_filter_on_a_grid_is_asked_only_about_cells_that_are_reached() {
    let table = "distances([(0, 0)], p + d for p in cells(map) if 6 / (3 - p.c) < bar, d in [R])";
    let spec = printing("bar = int(0..=9); map = grid('.')", &format!("values({table})"));
    assert_eq!(run(&spec, "6\n....."), "0 1 2");
    assert!(run(&spec, "7\n.....").contains("division by zero"));
}

#[test]
fn a_large_table_finds_its_keys_however_they_are_spread() {
    let (min, max) = (i64::MIN + 1, i64::MAX);
    let spreads = [
        "i + i / 7",
        "i * i * i",
        "i + 9000 * (i / 500)",
        "i * 1.5",
        &format!("{max} - 3 * i"),
        &format!("{min} + i if i < 500 else {max} - i"),
    ];
    for key in spreads {
        let lets = format!(
            "'key(i)' = '{key}'\neven = '{{key(2 * i) for i in 0..<500}}'\n't[k in even]' = 'k'"
        );
        let test = "all((key(i) in even) == (i % 2 == 0) and (i % 2 == 1 or t[key(i)] == key(i)) for i in 0..<1000)";
        assert_eq!(with_lets(&lets, test), "true", "{key}");
    }
}

#[test]
fn distances_may_depend_on_the_state() {
    let spec = "[state]\nwall = { in = '1..=3', start = 1 }\n[action.shift]\nif = 'wall < 3'\n\
                do = 'wall += 1'\n[goal]\n\
                when = '2 in keys(distances([0], v + 1 for v in set(0..=3) - {wall}))'";
    assert_eq!(run(spec, ""), "2");
}

#[test]
fn an_entry_reads_those_before_it_in_the_written_order() {
    let fibonacci = "'f[i in 0..=50]' = 'i if i < 2 else f[i - 1] + f[i - 2]'";
    assert_eq!(with_lets(fibonacci, "f[50]"), "12586269025");
    let suffixes = "'s[i in reversed(1..=3)]' = '[i] + (s[i + 1] if i < 3 else [])'";
    assert_eq!(with_lets(suffixes, "s[1]"), "1 2 3");
    assert_eq!(with_lets("'t[i in 1..=5 if i != 2]' = '1 + sum(values(t))'", "t"), "1 2 4 8");
}

#[test]
fn mistakes_with_tables() {
    for (lets, expected) in [
        (
            "'t[i in 0..=1]' = 't[1 - i] + 1'",
            "entry 1 is not known yet; read only earlier entries; in entry 0",
        ),
        ("'t[i in [1, 1]]' = 'i'", "the key 1 repeats"),
        ("'t[i in 0..=1]' = '[t[0]]'", "the entries of a table must all have one type"),
        ("'t[i in 0..=1]' = 'still'", "this cannot depend on the state"),
        ("'u[i in 0..=1]' = 'i'\nt = 'u[2]'", "the table has no key 2"),
        ("'u[i in 0..=1]' = 'i'\nt = '1 in u'", "`keys(table)` or `values(table)`, found a table"),
        ("t = 'distances([0], v + 1 for v in 1..=2)'", "the start 0 is not one of the nodes"),
        ("t = 'distances(1, v + 1 for v in 1..=2)'", "expected the starts, as a list of integers"),
        ("t = 'distances([1], {to = 2, cost = -1} for v in 1..=2)'", "the cost -1 is negative"),
        (
            "t = 'distances([1], U for v in 1..=2)'",
            "or a record with `to` and `cost`, found a vector",
        ),
        ("'t[i in [1]]' = 'within(i)'", "`within` can be used only in `found` and `none`"),
    ] {
        let found = with_lets(lets, "t");
        assert!(found.starts_with("spec.toml:") && found.contains(expected), "{found}");
    }
}

#[test]
fn a_rectangle_is_a_domain_of_any_size() {
    let spec = "[let]\nplane = '(-1000000000, -1000000000)..=(1000000000, 1000000000)'\n\
                [state]\npos = { in = 'plane', start = '(0, 0)' }\n[goal]\nwhen = 'pos == (-3, 4)'\n\
                [action.jump]\nfor = 'd in KNIGHT if pos + d in plane'\ndo = 'pos += d'\n\
                [output]\nfound = '${cost} ${len(keys(within(1)))} ${max(values(within(2)))}'";
    assert_eq!(run(spec, ""), "3 9 2");
}

#[test]
fn only_a_written_minus_counts_from_the_end() {
    assert_eq!(with_lets("len = 7", "[[1, 2, 3][-1], [1, 2, 3][-3]]"), "3 1");
    assert!(with_lets("i = -1", "[1, 2, 3][i]").contains("index -1 is out of range"));
}

#[test]
fn rectangles_compare_as_their_cells_do() {
    let all = "all = '[a..<b for a in (0, 0)..=(1, 1), b in (1, 1)..=(3, 3)]'";
    let alike =
        "all((a <= b) == (set(list(a)) <= set(list(b))) and ([a] < [b]) == (list(a) < list(b))";
    assert_eq!(with_lets(all, &format!("{alike} for a in all, b in all)")), "true");
    let plane = "plane = '(0, 0)..<(2000000000, 2000000000)'";
    assert_eq!(
        with_lets(plane, "[plane == plane, (1, 1)..<max(plane & {(9, 9)}) < plane]"),
        "true true"
    );
}
