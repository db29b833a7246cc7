//! `--disk`, with real kills and limits.

use std::process::{Command, Stdio};
use std::time::Duration;

use fastrand::Rng;
use serde_json::Value;

use crate::{Folder, Ran};

const EIGHT: &str = "8 6 7\n2 5 4\n3 0 1\n";

/// Each line of JSON, without what differs from run to run.
fn results(ran: &Ran) -> Vec<Value> {
    assert_eq!(ran.code, 0, "{ran:?}");
    let mut lines = ran.json();
    lines.iter_mut().for_each(|line| _ = line["stats"].take());
    lines
}

fn is_empty(folder: &Folder, name: &str) -> bool {
    std::fs::read_dir(folder.path(name)).unwrap().next().is_none()
}

#[test]
fn a_run_that_is_killed_again_and_again_gives_the_result_of_an_unbroken_one() {
    let (mut rng, folder) = (Rng::with_seed(1), Folder::new().with("in", EIGHT));
    for command in ["explore --format json", "run --adapter json --set heuristic=manhattan"] {
        let words = format!("{command} sliding-tiles in --disk layers");
        let unbroken = results(&folder.engine(&words, ""));
        let journal =
            || folder.path("layers/journal.statewave").metadata().map_or(0, |it| it.len());
        for layers in [0, 3, 9, 14, 18, 21] {
            let mut engine = Command::new(env!("CARGO_BIN_EXE_engine"));
            engine.args(words.split(' ')).current_dir(folder.path(""));
            let mut child = engine.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            // The journal has 32 bytes, and as many for each layer.
            while journal() <= 32 * layers && child.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_micros(100));
            }
            std::thread::sleep(Duration::from_micros(rng.u64(..2000)));
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        let was_left = journal() > 32;
        let resumed = folder.engine(&words, "");
        assert_eq!(resumed.err.starts_with("note: resuming at depth "), was_left, "{resumed:?}");
        assert_eq!(results(&resumed), unbroken);
        assert!(is_empty(&folder, "layers"));
    }
}

#[test]
fn a_limit_leaves_layers_that_only_the_same_search_takes() {
    let folder = Folder::new();
    let stopped = folder.engine("run rules/hanoi --disk d --cost-limit 20", "5 3");
    assert!(
        stopped.code == 3 && stopped.err.ends_with("run this again to resume\n"),
        "{stopped:?}"
    );
    for (words, input) in [("run rules/hanoi", "5 4"), ("explore rules/hanoi", "5 3")] {
        let other = folder.engine(&format!("{words} --disk d"), input);
        other.refused(&["another search"]);
        assert!(!other.err.contains("resume"));
    }
    let resumed = folder.engine("run rules/hanoi --disk d", "5 3");
    assert!(resumed.err.starts_with("note: resuming at depth "), "{resumed:?}");
    assert_eq!(resumed.out, "31\n");
    folder.engine("run rules/hanoi --disk d --solver dijkstra", "5 3").refused(&["only `bfs`"]);
    folder.engine("explore rules/hanoi --disk d --count", "5 3").refused(&["--count"]);
}

#[test]
fn the_spec_s_key_serves_run_and_explore_and_each_instance_has_a_folder() {
    let spec = "puzzle = 'sliding-tiles'\nsearch.disk = 'd'";
    let folder = Folder::new().with("s.toml", spec).with("in", "1 2 0 3\n0 3 2 1\n1 2 3 0\n");
    for words in ["show s.toml in", "explore s.toml in --count", "run s.toml in --solver a-star"] {
        folder.engine(words, "").answer();
        assert!(!folder.path("d").exists(), "{words}");
    }
    assert_eq!(folder.engine("run s.toml in --cost-limit 3", "").code, 3);
    assert!(folder.path("d/instance-2").exists() && !folder.path("d/instance-1").exists());
    let costs = folder.engine("run s.toml in", "").answer().replace(char::is_alphabetic, "");
    assert_eq!(costs, "1 \n6 \n0\n");
    assert!(is_empty(&folder, "d"));
}

#[test]
#[cfg(unix)]
fn a_full_disk_loses_no_finished_layer() {
    let words = "explore sliding-tiles in --format json --disk d";
    let script = format!("trap '' XFSZ; ulimit -f 20; {:?} {words}", env!("CARGO_BIN_EXE_engine"));
    let folder = Folder::new().with("in", EIGHT).with("script", script);
    let full = folder.run(std::path::Path::new("sh"), "script", b"");
    full.refused(&["cannot write", "run this again to resume"]);
    let resumed = folder.engine(words, "");
    assert!(resumed.err.starts_with("note: resuming at depth "), "{resumed:?}");
    assert_eq!(results(&resumed)[0]["states"], 181_440);
}

const WALK: &str = "input = 'm = matrix(0..=1)'\nstate.at = { in = '(0, 0)..<(8, 8)', start = '(0, 0)' }\n\
    action.step = { for = 'd in DIRS if at + d in keys(m) and m[at + d] == 0', do = 'at += d' }\n\
    goal.when = 'at == (1, 3)'\n";

/// A folder whose `d` holds layers that the first release with `--disk` left. They are never to be
/// made again.
fn released(name: &str) -> Folder {
    let folder = Folder::new().with("s.toml", WALK);
    std::fs::create_dir(folder.path("d")).unwrap();
    for file in crate::files(&format!("tests/layers/{name}"), "statewave") {
        std::fs::copy(&file, folder.path("d").join(file.file_name().unwrap())).unwrap();
    }
    folder
}

#[test]
fn layers_of_format_1_are_gone_on_from() {
    for (name, words, input, answer) in [
        ("hanoi", "run rules/hanoi", "3 3", "7\n"),
        ("raft", "run raft", "3 1\n...\n.@.\n...\n", "4\n"),
        ("matrix", "run s.toml", "0 0 0 1 1 1\n1 0 0 0 0 0\n", "4\n"),
    ] {
        let folder = released(name);
        let resumed = folder.engine(&format!("{words} --disk d"), input);
        assert!(
            resumed.err.contains("resuming at depth 3") && resumed.out == answer,
            "{resumed:?}"
        );
        assert!(is_empty(&folder, "d"));
    }
}

#[test]
fn the_same_numbers_in_other_rows_are_another_search() {
    let new = Folder::new().with("s.toml", WALK);
    assert_eq!(
        new.engine("run s.toml --disk d --cost-limit 3", "0 0 0 1 1 1\n1 0 0 0 0 0").code,
        3
    );
    for folder in [new, released("matrix")] {
        let other = folder.engine("run s.toml --disk d", "0 0 0 1\n1 1 1 0\n0 0 0 0");
        other.refused(&["another search"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn files_in_memory_count_towards_the_limit() {
    let layers = tempfile::tempdir_in("/dev/shm").unwrap();
    let words =
        format!("explore sliding-tiles --memory-limit 48MiB --disk {}", layers.path().display());
    let ran = Folder::new().engine(&words, "1 2 3 4\n5 6 7 8\n9 10 11 0");
    assert!(ran.code == 3 && (ran.out + &ran.err).contains("memory"));
}
