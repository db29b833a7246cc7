use crate::{Folder, engine};

/// Far too many states for any machine.
const HUGE: &str = "20 5";

#[test]
fn a_limit_exits_3_with_the_lower_bound_and_the_statistics() {
    let limits = [
        ("state", "--state-limit 500"),
        ("cost", "--cost-limit 4"),
        ("time", "--time-limit 300ms"),
        ("memory", "--memory-limit 20MiB"),
    ];
    for (name, flag) in limits {
        let ran = engine(&format!("run rules/hanoi {flag}"), HUGE);
        assert!(
            ran.code == 3 && ran.out.starts_with(&format!("{name} limit reached: lower bound ")),
            "{ran:?}"
        );
        assert!(ran.err.contains("expanded"));
    }
    let folder = Folder::new().with("s.toml", "puzzle = 'raft'\n[search]\ncost-limit = 1");
    let line = &folder.engine("run s.toml --adapter json", "2 1\n..\n..").json()[0];
    assert!(
        line["status"] == "limit" && line["lower_bound"] == 2 && line["cost"].is_null(),
        "{line}"
    );
    assert_eq!(folder.engine("run s.toml --cost-limit 2", "2 1\n..\n..").answer(), "2\n");
}

#[test]
fn a_limit_in_writing_the_moves_keeps_what_the_search_found() {
    let spec = "state.at = { in = '0..=600000', start = '0' }\n\
                action.step.do = 'at += 1'\ngoal.when = 'at == 600000'";
    let folder = Folder::new().with("s.toml", spec);
    let ran = folder.engine("run s.toml --adapter moves --memory-limit 70MiB", "");
    assert_eq!(ran.out, "memory limit reached: lower bound 600000\n");
    assert!(ran.err.contains("solver bfs") && !ran.err.contains("expanded 0,"), "{ran:?}");
}

#[test]
fn one_instance_at_a_limit_loses_no_other_s_answer() {
    let ran = engine("run sliding-tiles --cost-limit 9", "1 2 0 3\n8 6 7 2 5 4 3 0 1\n1 2 3 0\n");
    let starts: Vec<_> = ran.out.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!((ran.code, starts), (3, vec!["1", "cost", "0"]));
}

#[test]
fn a_limit_within_the_preparation_keeps_what_it_has_proved_of_the_board() {
    let board = "14 5 9 2 18 8 23 19 12 17 15 0 10 20 4 6 11 21 1 7 24 3 16 22 13\n";
    let ran = engine("run sliding-tiles --time-limit 1s --memory-limit 1GiB", board);
    let bound: u64 = ran.out.trim().rsplit(' ').next().unwrap().parse().unwrap();
    assert!(ran.code == 3 && bound > 60, "{ran:?}");
}

#[test]
fn an_input_larger_than_the_memory_limit_is_not_read() {
    let input = "2 1\n..\n..".to_owned() + &"\n".repeat(40 << 20);
    let folder = Folder::new().with("in", &input);
    for (file, piped) in [("in", ""), ("-", &*input)] {
        let ran = folder.engine(&format!("run raft {file} --memory-limit 24MiB"), piped);
        assert!(
            ran.code == 3 && ran.out.is_empty() && ran.err.starts_with("memory limit"),
            "{ran:?}"
        );
    }
}

#[test]
fn a_limit_holds_during_preparation() {
    let room = format!("60 60\n#{}", &("@".repeat(60) + "\n").repeat(60)[1..]);
    let ran = engine("run safe --state-limit 100", room);
    assert_eq!((ran.code, ran.out.as_str()), (3, "state limit reached: lower bound 0\n"));
}

#[test]
fn a_limit_holds_while_a_large_picture_is_drawn() {
    let rows = format!("@{0}\n{1}{0}@\n", ".".repeat(1499), (".".repeat(1500) + "\n").repeat(1498));
    let folder = Folder::new();
    let ran = folder.engine("show knight -o p.svg --memory-limit 60MiB", format!("1500\n{rows}"));
    assert!(
        ran.code == 3 && ran.err.starts_with("memory limit reached: lower bound 1000"),
        "{ran:?}"
    );
    assert!(!folder.path("p.svg").exists());
}

#[test]
fn what_does_not_apply_is_explained_without_rust() {
    for words in [
        "run rush-hour --solver bidirectional",
        "run rush-hour --store dense",
        "compare rush-hour - --solvers bidirectional --stores dense,packed",
    ] {
        let ran = engine(words, format!("AA{}", ".".repeat(34)));
        let said = ran.out + &ran.err;
        assert!(
            said.contains("needs ") && !said.contains("Rust") && !said.contains("::"),
            "{said}"
        );
    }
}

#[cfg(target_os = "linux")]
mod process {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command, Stdio};

    use super::HUGE;
    use crate::Folder;

    /// Starts a shell script in which `$0` is the binary.
    fn start(script: &str, input: &str) -> Child {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_engine")]);
        let mut child = shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
        child
    }

    fn finish(child: Child) -> (Option<i32>, String) {
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code() == Some(3), !output.stdout.is_empty());
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }

    #[test]
    fn the_real_peak_keeps_to_the_memory_limit() {
        for (solver, store) in
            [("bfs", "packed"), ("dijkstra", "hashed"), ("retrograde", "hashbrown")]
        {
            let script = format!(
                "exec \"$0\" run rules/hanoi --solver {solver} --store {store} --memory-limit 64MiB"
            );
            let mut child = start(&script, HUGE);
            drop(child.stdin.take());
            // Not the usage that waiting gives, which starts at the peak of this very process.
            let (status, mut peak) = (format!("/proc/{}/status", child.id()), 0);
            while child.try_wait().unwrap().is_none() {
                let text = std::fs::read_to_string(&status).unwrap_or_default();
                let line = text.lines().find_map(|line| line.strip_prefix("VmHWM:"));
                let kib = line.and_then(|line| line.trim_end_matches("kB").trim().parse().ok());
                peak = kib.unwrap_or(0).max(peak);
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            assert_eq!(child.wait().unwrap().code(), Some(3));
            assert!((16 << 10..=(64 << 10) * 11 / 10).contains(&peak), "{solver}: {peak} KiB");
        }
    }

    #[test]
    fn a_search_stops_before_it_exhausts_the_address_space() {
        let (code, message) =
            finish(start("ulimit -v 400000; exec \"$0\" run rules/hanoi --no-derive", HUGE));
        assert!(
            code == Some(3) && message.starts_with("memory limit reached"),
            "{code:?} {message}"
        );
    }

    #[test]
    fn an_allocation_that_no_search_makes_fails_as_a_limit() {
        let script = "ulimit -v 100000; yes . | head -c 500000000 | \"$0\" run raft";
        let output = start(script, "").wait_with_output().unwrap();
        assert!(matches!(output.status.code(), Some(2 | 3)), "{output:?}");
        let spec = "state.y = { subset_of = '0..<16000000', start = '{}' }\ngoal.when = 'len(y) == 5'\n\
                    action.flip = { for = 'k in 0..<3000', do = 'y ^= {k}' }";
        let script = "ulimit -v 100000; exec \"$0\" run /dev/stdin /dev/null --threads 1";
        let output = start(script, spec).wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{output:?}");
    }

    #[test]
    fn instances_and_their_searches_share_the_threads() {
        let board = "24 23 22 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0\n";
        let script = "exec \"$0\" run sliding-tiles --set heuristic=manhattan --solver bfs \
                      --threads 3 --state-limit 300000";
        let mut child = start(script, &board.repeat(5));
        drop(child.stdin.take());
        let mut counts = Vec::new();
        while child.try_wait().unwrap().is_none() {
            counts.extend(
                std::fs::read_dir(format!("/proc/{}/task", child.id())).map(Iterator::count),
            );
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        // The helpers of the first instance may take a moment to end.
        counts.sort_unstable();
        assert!(counts[counts.len() * 3 / 4] <= 3, "{counts:?}");
    }

    /// Sends SIGINT once the engine has set up its handlers, of which that of SIGXFSZ is the last.
    fn interrupted(script: &str) -> std::process::Output {
        let mut child = start(script, HUGE);
        drop(child.stdin.take());
        let is_ready = || {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:\t")).unwrap();
            let caught = u64::from_str_radix(caught, 16).unwrap() >> (libc::SIGXFSZ - 1);
            status.starts_with("Name:\tengine") && caught & 1 != 0
        };
        while !is_ready() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        child.wait_with_output().unwrap()
    }

    #[test]
    fn ctrl_c_prints_the_statistics_and_is_the_cause_of_death() {
        let end =
            interrupted("exec env --default-signal=INT \"$0\" run rules/hanoi --time-limit 60s");
        let message = String::from_utf8(end.stderr).unwrap();
        assert_eq!((end.status.signal(), end.stdout.len()), (Some(libc::SIGINT), 0));
        assert!(message.starts_with("interrupted") && message.contains("expanded"), "{message}");
    }

    #[test]
    fn an_ignored_ctrl_c_stays_ignored() {
        let end = interrupted("trap '' INT; exec \"$0\" run rules/hanoi --time-limit 1s");
        assert_eq!(end.status.code(), Some(3), "{end:?}");
    }

    #[test]
    fn a_closed_pipe_is_quiet() {
        let mut child = start("exec \"$0\" run raft", "2 1\n..\n..\n");
        drop(child.stdout.take());
        assert_eq!(finish(child), (Some(0), String::new()));
    }

    #[test]
    fn a_full_disk_is_an_error_and_leaves_the_old_file_whole() {
        let folder = Folder::new().with("out", "old");
        for script in [
            "exec \"$0\" run raft > /dev/full",
            "trap '' XFSZ; ulimit -f 0; exec \"$0\" run raft -o out",
            "ulimit -f 0; exec \"$0\" run raft -o out",
        ] {
            let (code, message) =
                finish(start(&format!("cd {:?}; {script}", folder.path("")), "2 1\n..\n..\n"));
            assert!(code == Some(2) && message.starts_with("error: cannot write"), "{message}");
        }
        assert_eq!(folder.read("out"), "old");
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
    }
}
