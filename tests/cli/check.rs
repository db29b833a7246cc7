use crate::{Folder, OLYMPIAD, case};

const FIELD: &str = "3\n@..\n...\n..X\n";
const LAKE: &str = "2 1\n..\n..\n";
const CRATERS: &str = "3 5\n.....\n.X.X.\n.....\n";

#[test]
fn any_optimal_answer_is_accepted_and_a_rejection_is_explained() {
    let knight = "5\n@....\n..@..\n.....\n.....\n.....\n";
    let cases = [
        ("lines", FIELD, "Y\n@++\n..+\n..+", 0, "ok"),
        ("lines", FIELD, "\u{feff}Y\r\n@..\r\n++.\r\n.++\r\n", 0, "ok"),
        ("lines", FIELD, "Y\n@++\n+.+\n..+", 1, "there are 5 of them where 4 suffice"),
        ("lines", "3\n@.X\n...\n...", "Y\n@.+\n+++\n...", 1, "valid, but 4 steps where 2 suffice"),
        ("lines", FIELD, "Y\n@+.\n..+\n..+", 1, "do not lead from (1, 1) to (3, 3)"),
        ("lines", FIELD, "Y\n@++\n..+\n..X", 1, "do not lead"),
        ("lines", "2\n@O\n.X", "Y\n@+\n.+", 1, "cell (1, 2) is `O` in the input"),
        ("lines", FIELD, "N", 1, "claims no solution"),
        ("lines", FIELD, "Y\n@++\n..+", 2, "expected row 3 of 3"),
        (
            "knight",
            knight,
            "@....\n..@..\n.@...\n...@.\n.....",
            1,
            "there are 3 of them where 1 suffice",
        ),
        ("knight", knight, "Impossible", 1, "claims no solution"),
        ("island", CRATERS, ".*.*.\n.X.X.\n.....", 0, "ok"),
        ("island", CRATERS, ".....\n.X*X.\n..*..", 0, "ok"),
        ("island", CRATERS, ".....\n.X*X.\n.....", 1, "no crater is joined"),
        ("island", CRATERS, ".*...\n.X*X.\n.....", 1, "only one crater"),
        ("island", CRATERS, ".***.\n.X.X.\n.....", 1, "valid, but 3 dug cells where 2 suffice"),
        ("raft", LAKE, " 2 ", 0, "ok"),
        ("raft", LAKE, "1", 1, "expected `2`, found `1`"),
        ("raft", LAKE, "No", 1, "expected `2`"),
        ("raft", LAKE, "2 2", 2, "expected the end of the file"),
    ];
    for (puzzle, input, output, code, reason) in cases {
        let ran = Folder::new()
            .with("in", input)
            .with("out", output)
            .engine(&format!("check {puzzle} in out"), "");
        let start = ["ok", "wrong answer", "wrong output format"][code as usize];
        assert!(
            ran.code == code && ran.err.starts_with(start) && ran.err.contains(reason),
            "{output}: {ran:?}"
        );
    }
}

#[test]
fn any_output_gets_a_verdict() {
    for puzzle in OLYMPIAD {
        let junk = case(&format!("{puzzle}/sample-1.ans")) + "junk\n";
        let outputs: [&[u8]; 5] =
            [b"", b"\0\xff\x01", b"NaN", b"9223372036854775808", junk.as_bytes()];
        let mut folder = Folder::new().with("in", case(&format!("{puzzle}/sample-1.in")));
        assert_eq!(folder.engine(&format!("check {puzzle} in missing"), "").code, 2);
        for output in outputs {
            folder = folder.with("out", output);
            let ran = folder.engine(&format!("check {puzzle} in out"), "");
            assert!(
                ran.code == 2 && ran.err.starts_with("wrong output format"),
                "{puzzle}: {ran:?}"
            );
        }
    }
}

#[test]
fn the_judge_s_own_failures_exit_3() {
    let folder =
        Folder::new().with("in", LAKE).with("bad", "2 1\n.").with("right", "2").with("wrong", "3");
    let failures = [
        "raft bad right",
        "raft in right wrong",
        "raft in right missing",
        "rafts in right",
        "raft in",
    ];
    for words in failures.into_iter().chain(["raft in right --cost-limit 1"]) {
        let ran = folder.engine(&format!("check {words}"), "");
        assert!(ran.code == 3 && ran.err.starts_with("FAIL"), "{words}: {ran:?}");
    }
}

#[test]
fn a_contestant_who_beats_the_judge_is_its_failure() {
    let spec = format!("{}[output]\nfound = \"${{join(moves, ' ')}}\"", crate::specs::OVERESTIMATE);
    let folder = Folder::new().with("s.toml", spec).with("in", "").with("out", "step step");
    assert_eq!(folder.engine("check s.toml in out --solver dijkstra", "").code, 0);
    let ran = folder.engine("check s.toml in out --solver a-star", "");
    assert!(ran.code == 3 && ran.err.contains("beats the judge"), "{ran:?}");
}

#[test]
fn kattis_gets_its_codes_and_its_message() {
    let folder = Folder::new().with("in", LAKE).with("ans", "2").with("wrong", "3");
    for (output, code, message) in
        [("2\n", 42, "ok"), ("4\n", 43, "wrong answer"), ("", 43, "wrong output format")]
    {
        assert_eq!(folder.engine("check --kattis raft in ans .", output).code, code);
        assert!(folder.read("judgemessage.txt").starts_with(message));
    }
    assert_eq!(folder.engine("check --kattis raft in wrong .", "2").code, 3);
    assert_eq!(
        folder.with("ans", "").engine("check --kattis raft in ans . case_sensitive", "2").code,
        42
    );
}

#[test]
fn testlib_and_ejudge_get_their_reports_and_codes() {
    for (output, answer, outcome, testlib, ejudge) in [
        ("2", "2", "accepted", 0, 0),
        ("3", "2", "wrong-answer", 1, 5),
        ("<a>&", "2", "presentation-error", 2, 4),
        ("2", "3", "fail", 3, 6),
    ] {
        let folder = Folder::new().with("in", LAKE).with("out", output).with("ans", answer);
        let ran = folder.engine("check raft --testset tests in out ans r -APPES --group 2", "");
        let report = folder.read("r");
        assert_eq!(ran.code, testlib);
        assert!(report.contains(&format!("?><result outcome = \"{outcome}\">")), "{report}");
        assert_eq!(report.matches('<').count(), 3, "{report}");
        assert_eq!(folder.engine("check --ejudge raft in out ans r", "").code, ejudge);
        assert_eq!(folder.read("r"), report);
    }
    assert_eq!(crate::engine("check --ejudge raft", "").code, 6);
}

#[test]
fn kattis_may_pass_any_flags_and_validate_inputs() {
    let folder = Folder::new().with("in", LAKE).with("ans", "2");
    for flags in ["--mode exact", "floor -1", "-h", "--time-limit none"] {
        assert_eq!(folder.engine(&format!("check --kattis raft in ans . {flags}"), "2").code, 42);
    }
    assert_eq!(folder.engine("check --kattis --cost-limit 1 raft in ans .", "2").code, 3);
    for (spec, input, code) in [
        ("raft", LAKE, 42),
        ("raft --group 1", "3 1\n.@.\n@@.\n...\n", 42),
        ("raft", "2  1\n..\n..\n", 43),
        ("raft", "\0", 43),
        ("rules/turning-maze", ".E\n", 43),
        ("rafts", LAKE, 2),
        ("raft --max_n 10", LAKE, 42),
        ("raft max_n=10 small", "2  1\n..\n..\n", 43),
        ("raft in small -h", "", 42),
        ("raft --set nothing=1 small", LAKE, 2),
    ] {
        assert_eq!(folder.engine(&format!("run --strict --kattis {spec}"), input).code, code);
    }
}

#[test]
fn a_validator_takes_testlib_s_flags() {
    let flags =
        "--testOverviewLogFileName a --testMarkupFileName b --testCase 1 --testCaseFileName c";
    let words = format!("run --strict raft {flags}");
    assert_eq!(Folder::new().engine(&words, LAKE).answer(), "2\n");
    Folder::new().engine(&words, "2  1\n..\n..\n").refused(&["<stdin>:1:"]);
}

#[test]
fn notes_follow_the_verdict() {
    let folder = Folder::new().with("in", format!("Input 1\n{LAKE}")).with("out", "2");
    let said = folder.engine("check raft in out", "").err;
    assert_eq!(said, "ok: accepted\nnote: in:1:1: skipped the title line `Input 1`\n");
}
