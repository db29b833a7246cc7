//! Files are written as the shell's `>` would write them.

use std::path::Path;

use crate::{Folder, Ran};

/// Runs a script, in which `engine` is the binary and the file `in` has the answer 2.
fn shell(script: &str) -> Ran {
    let engine = env!("CARGO_BIN_EXE_engine");
    let script = format!("set -e; cp {engine:?} engine; PATH=.:$PATH; chmod 755 .\n{script}");
    let folder = Folder::new().with("in", "2 1\n..\n..\n").with("script", script);
    folder.run(Path::new("bash"), "script", b"")
}

/// Runs the rest of a line with no more rights than a file's mode gives.
const UNPRIVILEGED: &str = r#"plain() {
    if [ "$(id -u)" = 0 ]; then setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; else "$@"; fi
}"#;

#[test]
fn a_descriptor_keeps_what_others_write() {
    let script = "echo old > log; engine run raft in -o /dev/stdout >> log
        { echo before >&3; engine run raft in -o /dev/fd/3; echo after >&3; } 3> other
        cat log other";
    assert_eq!(shell(script).answer(), "old\n2\nbefore\n2\nafter\n");
}

#[test]
fn links_are_followed_and_modes_kept() {
    let script = "ln -s target soft; engine run raft in -o soft; test -L soft; cat target
        echo a longer text > one; ln one two; engine run raft in -o one; cat two
        chmod 600 target; engine run raft in -o target; stat -c %a target";
    assert_eq!(shell(script).answer(), "2\n2\n600\n");
}

#[test]
fn the_file_s_own_mode_decides_and_not_its_folder_s() {
    let script = format!(
        "{UNPRIVILEGED}
        mkdir -m 777 open shut; echo precious | tee open/file > shut/file
        chmod 444 open/file; chmod 666 shut/file; chmod 555 shut
        plain engine run raft in -o open/file || echo $?
        plain engine run raft in -o shut/file; chmod 755 shut; cat open/file shut/file"
    );
    assert_eq!(shell(&script).answer(), "2\nprecious\n2\n");
}

#[test]
fn no_command_writes_over_what_it_reads() {
    let script = r#"ln in in.svg; ln -s in in.dot; echo "puzzle = 'raft'" > s.toml; echo 2 > out
        printf 'type octile\nheight 1\nwidth 2\nmap\n..\n' > m.map; echo 0 m.map 2 1 0 0 1 0 1 > scen
        before=$(cat in s.toml out m.map)
        for words in 'run raft in -o in' 'run raft -o in' 'run s.toml in -o s.toml' \
            'show raft in -o in.svg' 'explore raft in --graph in.dot' 'compare raft in --html in' \
            'table build raft in -o ./in' 'run grid-map scen -o m.map' 'check raft in out out out'
        do engine $words < in 2>&1 | grep -c 'reads that file'; done
        test "$before" = "$(cat in s.toml out m.map)""#;
    assert_eq!(shell(script).answer(), "1\n".repeat(9));
}

#[test]
fn a_bad_path_is_refused_before_the_search() {
    for words in ["run @ -o", "show @ -o", "table build @ -o", "compare @ - --html"] {
        for path in ["missing/a.svg", "in/a.svg"] {
            let words = words.replace('@', "rules/hanoi --state-limit 10");
            let ran = Folder::new().with("in", "").engine(&format!("{words} {path}"), "20 5");
            ran.refused(&["cannot write", path]);
            assert!(!ran.err.contains("limit"), "{ran:?}");
        }
    }
}

#[test]
fn ctrl_c_ends_the_wait_for_a_pipe_s_reader() {
    let script = "mkfifo pipe
        timeout --foreground --preserve-status -s INT -k 20 0.5 engine run raft in -o pipe";
    assert_eq!(shell(script).code, 130);
}

#[test]
fn sigterm_leaves_nothing_beside_the_file() {
    let script = r#"mkdir out; echo old > out/p.svg; row=$(printf %0598d 0 | tr 0 .)
        { echo 600; echo "@$row."; yes ".$row." | head -n 598; echo ".$row@"; } > big
        engine show knight big -o out/p.svg & shopt -s dotglob
        while kill -0 $! 2> /dev/null; do
            found=(out/*); if (( ${#found[@]} > 1 )); then kill $! || true; break; fi
        done
        wait; ls -A out; tail -n 1 out/p.svg"#;
    assert_eq!(shell(script).answer(), "p.svg\n</svg>\n");
}
