use fastrand::Rng;
use serde_json::{Value, json};

use crate::{Folder, engine, files};

fn shipped() -> Vec<(Folder, toml::Table)> {
    let paths = [files("specs", "toml"), files("specs/rules", "toml")].concat();
    let load = |path| {
        let text = std::fs::read_to_string(path).unwrap();
        (Folder::new().with("spec.toml", &text), text.parse().unwrap())
    };
    paths.iter().map(load).collect()
}

#[test]
fn every_shipped_spec_passes_its_tests() {
    for (folder, spec) in shipped() {
        let tests = spec["test"].as_array().unwrap().len();
        assert!(spec["title"].is_str());
        assert!(
            folder
                .engine("test spec.toml", "")
                .answer()
                .ends_with(&format!("{tests} passed, 0 failed\n"))
        );
    }
}

#[test]
fn every_shipped_model_passes_an_audit() {
    for (folder, spec) in shipped() {
        for test in spec["test"].as_array().unwrap().iter().take(2) {
            let word = |(name, value): (&String, &toml::Value)| {
                format!(
                    " --set {name}={}",
                    value.as_str().map_or(value.to_string(), str::to_owned).replace(' ', "")
                )
            };
            let set: String = test
                .get("set")
                .and_then(toml::Value::as_table)
                .into_iter()
                .flatten()
                .map(word)
                .collect();
            let input = test.get("input").and_then(toml::Value::as_str).unwrap_or_default();
            let report =
                folder.engine(&format!("audit spec.toml --sample 300{set}"), input).answer();
            assert!(report.contains("ok: ") && report.contains("deterministic"), "{report}");
        }
    }
}

#[test]
fn a_failed_test_or_audit_exits_1() {
    let spec = "puzzle = 'raft'\n[[test]]\ninput = \"2 1\\n..\\n..\"\noutput = '3'";
    let ran = Folder::new().with("s.toml", spec).engine("test s.toml", "");
    assert!(
        ran.code == 1
            && ran.out.contains("FAIL  s.toml test 1")
            && ran.out.ends_with("0 passed, 1 failed\n")
    );
    let ran = Folder::new().with("s.toml", OVERESTIMATE).engine("audit s.toml", "");
    assert!(
        ran.code == 1 && ran.out.contains("never overestimates") && ran.out.contains("state: "),
        "{ran:?}"
    );
}

/// A short way whose middle is thought dear, and a long one.
/// Its heuristic is false only off the path that it leads to, and the states that are `lost` make it
/// too large to be solved again without. So a search does not catch it.
pub const OVERESTIMATE: &str = r#"
[state]
at = { in = "0..=2", start = "0" }
lost = { in = "0..=9999", start = "0" }
[action.step]
if = "at < 2 and lost == 0"
do = "at += 1"
[action.leap]
if = "at == 0 and lost == 0"
do = "at = 2"
cost = 5
[action.wander]
if = "at == 0 and lost < 9999"
do = "lost += 1"
cost = 0
[goal]
when = "at == 2"
heuristic = "9 if at == 1 or lost > 0 else 0"
"#;

#[test]
fn a_bad_spec_is_refused_at_its_place_with_a_suggestion() {
    let cases: [(&str, &[&str]); 12] = [
        ("puzzle = 'rafft'", &["s.toml:1:10", "did you mean `raft`?", "knight"]),
        ("puzle = 'raft'", &["s.toml:1:1", "did you mean `puzzle`?"]),
        (
            "puzzle = 'raft'\n[search]\nsolver = 'djikstra'",
            &["s.toml:3:10", "did you mean `dijkstra`?"],
        ),
        (
            "puzzle = 'raft'\n[search]\ntime_limit = '1s'",
            &["s.toml:3:1", "did you mean `time-limit`?"],
        ),
        ("puzzle = 'raft'\n[search]\ntime-limit = 'soon'", &["s.toml:3:14", "found `soon`"]),
        ("puzzle = 'raft'\n[search]\nthreads = 'two'", &["s.toml:3:11", "string"]),
        ("puzzle = 'raft'\n[io]\nadapter = 'jsn'", &["s.toml:3:11", "did you mean `json`?"]),
        ("puzzle = 'raft'\n[params]\nunsolvable = 0", &["s.toml:3:1", "expected a string"]),
        (
            "puzzle = 'raft'\n[params]\nunsolveable = ''",
            &["s.toml:3:1", "did you mean `unsolvable`?"],
        ),
        (
            "puzzle = 'raft'\n[[test]]\noutput = ''\ninputs = ''",
            &["s.toml:4:1", "did you mean `input`?"],
        ),
        ("puzzle = 'raft", &["s.toml:1:"]),
        ("", &["s.toml:1:1", "expected `puzzle"]),
    ];
    for (spec, parts) in cases {
        Folder::new().with("s.toml", spec).engine("run s.toml", "2 1\n..\n..").refused(parts);
    }
    engine("run rafts", "").refused(&["did you mean `raft`?"]);
    engine("run raft --set unsolvble=1", "").refused(&["did you mean `unsolvable`?"]);
    let windows =
        Folder::new().with("s.toml", "\u{feff}puzzle = 'raft'\r\n[search]\r\nsolver = 'bfs'\r\n");
    assert_eq!(windows.engine("run s.toml", "2 1\n..\n..").answer(), "2\n");
}

#[test]
fn no_bytes_break_the_spec_loader() {
    let (mut rng, clean) =
        (Rng::with_seed(5), std::fs::read(format!("{}/specs/raft.toml", crate::ROOT)).unwrap());
    let deep = ["[".repeat(100_000), "{a=".repeat(100_000), "a.".repeat(100_000)];
    for round in 0..400 {
        let mut bytes = clean.clone();
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(..220);
            let pieces: [&[u8]; 7] =
                [&[rng.u8(..)], b"\n", b"=", b"[", b"\"", b"-99999999999999999999", "ю".as_bytes()];
            let piece = deep.get(round).map_or(rng.choice(pieces).unwrap(), String::as_bytes);
            bytes.splice(at..at + rng.usize(..3), piece.iter().copied());
        }
        let ran = Folder::new().with("s.toml", bytes).engine("run s.toml", "2 1\n..\n..");
        if ran.code != 0 {
            ran.refused(&["error: s.toml:"]);
        }
    }
}

#[test]
fn the_schema_names_every_key_that_shipped_specs_use() {
    fn holds(schema: &Value, table: &toml::Table) {
        for (key, value) in table.iter().filter(|_| schema["additionalProperties"] == false) {
            assert!(schema["properties"][key].is_object(), "{key}");
            value.as_table().into_iter().for_each(|table| holds(&schema["properties"][key], table));
        }
    }
    let schema: Value = serde_json::from_str(&engine("schema", "").answer()).unwrap();
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(
        schema["properties"]["io"]["properties"]["adapter"]["enum"],
        json!(["judge", "moves", "json"])
    );
    shipped().iter().for_each(|(_, spec)| holds(&schema, spec));
}
