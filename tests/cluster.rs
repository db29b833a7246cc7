//! Clusters of real processes on the loopback interface, held against one machine.
#![cfg(feature = "cluster")]

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

const EIGHT: &str = "8 6 7\n2 5 4\n3 0 1\n";
/// A space that no test sees the end of.
const FIFTEEN: &str = "1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 0\n";
/// Far more than anything here should take; it only keeps a hang from being endless.
const PATIENCE: Duration = Duration::from_secs(120);

/// A folder with an input, and a hosts file of free ports.
struct Site {
    folder: TempDir,
    addresses: Vec<String>,
}

/// A process that is killed if its test ends first.
struct Process {
    child: Child,
    logs: [PathBuf; 2],
}

#[derive(Debug)]
struct End {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

fn free_address() -> String {
    static GIVEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let any = || TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    std::iter::repeat_with(any)
        .find(|address| GIVEN.lock().unwrap().insert(address.clone()))
        .unwrap()
}

impl Site {
    fn new(processes: usize, input: &str) -> Self {
        let addresses: Vec<_> = (0..processes).map(|_| free_address()).collect();
        let site = Self { folder: TempDir::new().unwrap(), addresses };
        site.write("hosts", &site.addresses.join("\n"));
        site.write("input", input);
        site
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn spawn(&self, name: &str, words: &str) -> Process {
        let logs = ["out", "err"].map(|kind| self.folder.path().join(format!("{name}.{kind}")));
        // A test that runs in the background would hand down an ignored SIGINT.
        let child = Command::new("env")
            .args(cfg!(target_os = "linux").then_some("--default-signal=INT"))
            .arg(env!("CARGO_BIN_EXE_engine"))
            .args(words.split_whitespace())
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(File::create(&logs[0]).unwrap())
            .stderr(File::create(&logs[1]).unwrap())
            .spawn();
        Process { child: child.unwrap(), logs }
    }

    fn alone(&self, words: &str) -> End {
        self.spawn("alone", words).end()
    }

    fn start(&self, process: usize, words: &str) -> Process {
        let threads = if words.contains("--threads") { "" } else { "--threads 1" };
        let words = format!("{words} {threads} --hosts hosts --process {process}");
        self.spawn(&process.to_string(), &words)
    }

    fn start_all(&self, words: &str) -> Vec<Process> {
        (0..self.addresses.len()).map(|process| self.start(process, words)).collect()
    }

    /// What process 0 prints, when all succeed and the rest print nothing.
    fn together(&self, words: &str) -> String {
        let mut ends = ends(self.start_all(words));
        for (process, end) in ends.iter().enumerate() {
            assert!(end.code == Some(0) && end.stderr.is_empty(), "{words}: {ends:#?}");
            assert!(process == 0 || end.stdout.is_empty(), "{words}: {ends:#?}");
        }
        ends.remove(0).stdout
    }

    /// Three processes in the middle of an endless search.
    #[cfg(target_os = "linux")]
    fn busy() -> (Self, Vec<Process>) {
        let site = Self::new(3, FIFTEEN);
        let processes = site.start_all("explore sliding-tiles input --memory-limit 2GiB");
        // Timely's threads start once all have met.
        let is_searching = |process: &Process| {
            let threads = fs::read_dir(format!("/proc/{}/task", process.child.id())).unwrap();
            let name = |thread: fs::DirEntry| fs::read_to_string(thread.path().join("comm")).ok();
            threads.flatten().filter_map(name).any(|name| name.starts_with("timely"))
        };
        wait_until(|| processes.iter().all(is_searching));
        sleep(Duration::from_millis(200));
        (site, processes)
    }
}

impl Process {
    fn end(mut self) -> End {
        wait_until(|| self.child.try_wait().unwrap().is_some());
        let [stdout, stderr] = self.logs.each_ref().map(|log| fs::read_to_string(log).unwrap());
        End { code: self.child.wait().unwrap().code(), stdout, stderr }
    }

    #[cfg(target_os = "linux")]
    fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl End {
    #[track_caller]
    fn failed(&self, code: i32, reason: &str) {
        assert_eq!((self.code, &*self.stdout), (Some(code), ""), "{self:#?}");
        assert!(self.stderr.contains(reason) && !self.stderr.contains("panic"), "{self:#?}");
    }
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < PATIENCE, "a process hangs");
        sleep(Duration::from_millis(5));
    }
}

fn ends(processes: Vec<Process>) -> Vec<End> {
    processes.into_iter().map(Process::end).collect()
}

#[track_caller]
fn all_fail(processes: Vec<Process>, code: i32, reason: &str) {
    for end in ends(processes) {
        end.failed(code, reason);
    }
}

/// Some fields of each line of JSON.
fn fields(text: &str, names: &[&str]) -> Vec<Vec<Value>> {
    assert!(!text.is_empty());
    let pick = |line: Value| names.iter().map(|name| line[name].clone()).collect();
    text.lines().map(|line| pick(serde_json::from_str(line).unwrap())).collect()
}

#[test]
fn layers_are_those_of_one_machine() {
    for (spec, input, processes, threads) in [
        ("sliding-tiles", EIGHT, 1, 1),
        ("sliding-tiles", EIGHT, 4, 1),
        // Layers that take several rounds.
        ("sliding-tiles", "1 2 3 4 5\n6 7 8 9 0\n", 1, 1),
        ("sliding-tiles", "1 2 3 4 5\n6 7 8 9 0\n", 2, 1),
        ("sliding-tiles", "1 2 3 0\n1 2 3 4 5 6 7 0 8\n2 1 3 0\n", 3, 2),
        ("rules/hanoi", "6 4", 3, 2),
        ("rules/jugs", "3  7 11 13  4", 2, 3),
        ("rules/bridge-and-torch", "4  1 2 5 10", 2, 1),
        ("rules/tic-tac-toe", "...\n...\n...\n", 2, 2),
        ("knight", "5\n.....\n.@@..\n.....\n.....\n.....\n", 2, 1),
    ] {
        let (site, words) =
            (Site::new(processes, input), format!("explore {spec} input --format json"));
        let names = ["status", "states", "moves", "layers"];
        assert_eq!(
            fields(&site.together(&format!("{words} --threads {threads}")), &names),
            fields(&site.alone(&words).stdout, &names),
            "{spec}"
        );
    }
}

#[test]
fn on_disk_a_cluster_resumes_after_one_process_is_killed() {
    let (site, words) = (Site::new(2, EIGHT), "explore sliding-tiles input --format json");
    let (on_disk, layers) = (format!("{words} --disk layers"), site.folder.path().join("layers"));
    // The limit leaves layers even if the kill comes late.
    let mut processes = site.start_all(&format!("{on_disk} --cost-limit 29"));
    let journal = layers.join("process-1-journal.statewave");
    wait_until(|| journal.metadata().is_ok_and(|journal| journal.len() > 32 * 15));
    drop(processes.pop());
    assert!(matches!(ends(processes)[0].code, Some(2 | 3)));
    let resumed = ends(site.start_all(&on_disk));
    assert!(
        resumed.iter().all(|end| end.stderr.starts_with("note: resuming at depth ")),
        "{resumed:#?}"
    );
    let names = ["status", "states", "moves", "layers"];
    assert_eq!(fields(&resumed[0].stdout, &names), fields(&site.alone(words).stdout, &names));
    assert_eq!(fs::read_dir(layers).unwrap().count(), 0);
}

#[test]
fn the_maps_that_a_scenario_names_must_be_alike() {
    let site = Site::new(2, "");
    let start = |(process, row)| {
        let folder = site.folder.path().join(format!("at-{process}"));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("m.map"), format!("type octile\nheight 1\nwidth 3\nmap\n{row}"))
            .unwrap();
        fs::write(folder.join("m.scen"), "version 1\n0 m.map 3 1 0 0 1 0 1").unwrap();
        site.start(process, &format!("explore grid-map at-{process}/m.scen"))
    };
    all_fail([(0, "..."), (1, "..@")].map(start).into(), 2, "files that the input names");
}

#[test]
fn the_table_is_that_of_one_machine() {
    let (site, words) = (Site::new(2, "1 2\n3 0\n"), "explore sliding-tiles input");
    assert_eq!(site.together(words), site.alone(words).stdout);
}

#[test]
fn solutions_are_optimal_replay_and_do_not_depend_on_the_cluster() {
    for (spec, input) in [
        ("sliding-tiles", EIGHT),
        ("sliding-tiles", "1 2 3 0\n2 1 3 0\n0 1 3 4 2 5 7 8 6\n"),
        ("rush-hour", "...x..\n......\nAA.Q..\n...Q..\n...RR.\n......\n"),
        ("rules/hanoi", "5 4"),
        ("rules/lights-out", "###\n###\n###\n"),
        ("rules/jugs", "2  3 5  4"),
        ("rules/jugs", "2  2 6  5"),
    ] {
        let (small, large) = (Site::new(2, input), Site::new(3, input));
        let words = format!("run {spec} input --adapter json");
        let (found, names) = (small.together(&words), ["status", "cost"]);
        assert_eq!(fields(&found, &names), fields(&small.alone(&words).stdout, &names), "{spec}");
        let again = large.together(&format!("{words} --threads 2"));
        assert_eq!(fields(&found, &["moves"]), fields(&again, &["moves"]), "{spec}");

        assert_eq!(small.together(&format!("run {spec} input -o output")), "");
        let verdict = small.alone(&format!("check {spec} input output"));
        assert_eq!(verdict.code, Some(0), "{spec}: {verdict:?}");
    }
}

#[test]
fn processes_with_different_work_refuse_each_other() {
    let usual = "explore sliding-tiles input";
    for (other, reason) in [
        ("run sliding-tiles input", "same command"),
        ("explore rules/hanoi discs", "same spec"),
        ("explore sliding-tiles input --set goal=blank-first", "same settings"),
        ("explore sliding-tiles board", "same input"),
        ("explore sliding-tiles input --threads 2", "same number of threads"),
    ] {
        let site = Site::new(3, EIGHT);
        site.write("discs", "3 3");
        site.write("board", "1 2\n3 0\n");
        all_fail(vec![site.start(0, usual), site.start(1, other), site.start(2, usual)], 2, reason);
    }
}

#[test]
fn only_processes_with_the_same_key_meet() {
    let (site, key) = (Site::new(2, EIGHT), "0123456789abcdef".repeat(4));
    site.write("key", &key);
    site.write("same", &format!("\u{feff}{key}\r\n"));
    site.write("other", &key.replace('0', "1"));
    site.write("short", "secret");
    let start = |process, more| site.start(process, &format!("explore sliding-tiles input {more}"));
    let first = start(0, "--key-file key");
    start(1, "--key-file short").end().failed(2, "at least 32 characters");
    for stranger in ["--key-file other --wait 1s", "--wait 1s"] {
        start(1, stranger).end().failed(2, "did not join");
    }
    let ends = ends(vec![first, start(1, "--key-file same")]);
    assert!(ends.iter().all(|end| end.code == Some(0)), "{ends:#?}");
}

#[test]
fn what_a_cluster_cannot_do_is_refused() {
    for (words, input, reason) in [
        ("run rules/bridge-and-torch input", "4  1 2 5 10", "needs moves of equal cost"),
        ("run rules/tic-tac-toe input", "...\n...\n...\n", "a game"),
        ("run rules/hanoi input --solver dijkstra", "3 3", "only `bfs`"),
        ("explore rules/hanoi input --store hashed", "3 3", "only the store `packed`"),
        ("explore rules/hanoi input --count", "3 3", "cannot be used with"),
        ("explore rules/hanoi input --hardest", "3 3", "cannot be used with"),
        ("explore rules/hanoi input --graph g.dot", "3 3", "cannot be used with"),
        ("run rules/hanoi input --table t", "3 3", "cannot be used with"),
    ] {
        let site = Site::new(2, input);
        all_fail(site.start_all(words), 2, reason);
    }
}

#[test]
fn a_bad_place_in_the_cluster_is_refused() {
    let (site, words) = (Site::new(2, EIGHT), "explore sliding-tiles input");
    site.start(2, words).end().failed(2, "there is no process 2");
    site.alone(&format!("{words} --hosts hosts")).failed(2, "--process");
    let _holder = TcpListener::bind(&site.addresses[0]).unwrap();
    site.start(0, words).end().failed(2, &format!("cannot listen on {}", site.addresses[0]));
    site.start(1, &format!("{words} --wait 300ms")).end().failed(2, "nothing answers");
    site.write("hosts", &format!("{}\n127.0.0.1\n", site.addresses[1]));
    site.start(0, words).end().failed(2, "hosts:2:1");
}

#[test]
fn a_peer_that_never_starts_ends_the_others() {
    let (site, words) = (Site::new(3, EIGHT), "explore sliding-tiles input --wait 1s");
    let reason = format!("process 1 ({}) did not join within 1s", site.addresses[1]);
    all_fail(vec![site.start(0, words), site.start(2, words)], 2, &reason);
}

#[test]
fn a_limit_in_one_process_ends_all() {
    for (limit, reason) in [
        ("--state-limit 5000", "state limit reached"),
        ("--cost-limit 5", "cost limit reached"),
        ("--time-limit 100ms", "time limit reached"),
        ("--memory-limit 32MiB", "memory limit reached"),
    ] {
        let (site, words) = (Site::new(3, FIFTEEN), "explore sliding-tiles input --threads 2");
        let limited = site.start(1, &format!("{words} {limit}"));
        all_fail(
            vec![site.start(0, words), site.start(2, words)],
            3,
            &format!("process 1: {reason}"),
        );
        limited.end().failed(3, reason);
    }
}

#[test]
fn a_limit_in_a_later_instance_leaves_no_counts() {
    let site = Site::new(2, "1 2 3 0\n1 2 3 4 5 6 7 8 0\n");
    all_fail(site.start_all("explore sliding-tiles input --state-limit 100"), 3, "state limit");
}

#[test]
#[cfg(target_os = "linux")]
fn a_death_ends_the_others() {
    for victim in [0, 2] {
        let (_site, mut processes) = Site::busy();
        drop(processes.remove(victim));
        all_fail(processes, 2, &format!("lost process {victim}"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_freeze_ends_the_others() {
    let (_site, mut processes) = Site::busy();
    let frozen = processes.remove(1);
    frozen.signal("STOP");
    all_fail(processes, 2, "lost process 1: it has been silent");
    frozen.signal("CONT");
    frozen.end().failed(2, "lost process");
}

#[test]
#[cfg(target_os = "linux")]
fn an_interruption_of_one_process_ends_all() {
    let (_site, mut processes) = Site::busy();
    let interrupted = processes.remove(1);
    interrupted.signal("INT");
    all_fail(processes, 130, "process 1: interrupted");
    let end = interrupted.end();
    assert!(end.code.is_none() && end.stderr.contains("solver bfs, store packed"), "{end:#?}");
}
