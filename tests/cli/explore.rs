use serde_json::json;

use crate::{Folder, engine};

#[test]
fn the_8_puzzle_has_its_published_layers() {
    let line =
        &engine("explore sliding-tiles --format json --hardest", "1 2 3\n4 5 6\n7 8 0").json()[0];
    // OEIS A089473.
    let layers = [
        1, 2, 4, 8, 16, 20, 39, 62, 116, 152, 286, 396, 748, 1024, 1893, 2512, 4485, 5638, 9529,
        10878, 16993, 17110, 23952, 20224, 24047, 15578, 14560, 6274, 3910, 760, 221, 2,
    ];
    assert_eq!(
        [&line["status"], &line["states"], &line["layers"]],
        [&json!("complete"), &json!(181_440), &json!(layers[..])]
    );
    assert_eq!(
        ["cost", "count", "hopeless"].map(|field| line["hardest"][field].clone()),
        [31, 2, 0]
    );
}

#[test]
fn an_unsolvable_instance_is_explored_too() {
    let report = engine("explore sliding-tiles --count --hardest", "2 1\n3 0").answer();
    for part in [
        "states: 12\nmoves: 24",
        "█",
        "deepest: 1 at depth 6",
        "shortest solutions: 0",
        "reach no goal: 12",
    ] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn shortest_solutions_are_counted_beyond_64_bits() {
    let lake = format!("40 1\n{}", (".".repeat(40) + "\n").repeat(40));
    let line = &engine("explore raft --count --format json", lake).json()[0];
    assert_eq!(line["shortest_solutions"], "27217014869199032015600");
}

#[test]
fn near_solutions_are_counted_in_a_space_too_large_to_finish() {
    let ran = engine(
        "explore sliding-tiles --format json --count --cost-limit 6",
        "1 2 3 4\n5 6 7 8\n9 10 11 12\n0 13 14 15",
    );
    assert_eq!((ran.code, &ran.json()[0]["shortest_solutions"]), (3, &json!("1")));
}

#[test]
fn a_limit_keeps_the_finished_layers() {
    let ran = engine("explore rules/hanoi --format json --cost-limit 2", "9 3");
    assert_eq!(
        (ran.code, &ran.json()[0]["status"], &ran.json()[0]["layers"]),
        (3, &json!("limit"), &json!([1, 2, 2]))
    );
}

#[test]
fn labels_stay_text_in_graphs_and_a_large_graph_is_refused() {
    let spec = "[state]\nat = { in = '0..=1', start = '0' }\n[action.go]\ndo = 'at = 1'\nsay = '<b>\"&\\'\n[goal]\nwhen = 'at == 1'";
    let folder = Folder::new().with("s.toml", spec);
    assert!(
        folder
            .engine("explore s.toml --graph g.dot", "")
            .answer()
            .contains("strongly connected components: 2")
    );
    assert!(folder.read("g.dot").contains(r#"label="<b>\"&amp;\\" cost=1 color=red"#));
    folder.engine("explore s.toml --graph g.graphml", "").answer();
    assert!(folder.read("g.graphml").contains("&lt;b&gt;\"&amp;\\<"));
    folder.engine("explore s.toml --graph g.png", "").refused(&[".dot or .graphml"]);
    folder.engine("explore rules/hanoi --graph big.dot", "12 3").refused(&["200000 states"]);
    assert!(!folder.path("big.dot").exists());
}

#[test]
fn a_graph_keeps_to_the_limits() {
    let (folder, words) = (Folder::new(), "explore rules/hanoi --format json --graph g.graphml");
    let ran = folder.engine(&format!("{words} --state-limit 100"), "20 3");
    assert_eq!((ran.code, &ran.json()[0]["layers"][2]), (3, &json!(2)));
    assert!(!folder.path("g.graphml").exists());
    assert_eq!(folder.engine(&format!("{words} --cost-limit 2"), "20 3").code, 3);
    let graph = folder.read("g.graphml");
    assert_eq!((graph.matches("<node ").count(), graph.matches("<edge ").count()), (5, 10));
    assert!(!graph.contains(r#"for="all""#));
}
