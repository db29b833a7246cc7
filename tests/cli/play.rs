use crate::{Folder, Ran};

fn play(words: &str, input: &str, lines: &str) -> Ran {
    Folder::new().with("in", input).engine(&format!("play {words} in"), lines)
}

/// How things stand in the last position that was drawn under a title.
fn standing(ran: Ran, title: &str) -> String {
    ran.answer().rsplit(&format!("{title}\n")).next().unwrap().lines().next().unwrap().to_owned()
}

#[test]
fn the_moves_of_run_reach_the_goal() {
    let moves = Folder::new().engine("run rules/hanoi --adapter moves", "3 3").answer();
    let after = |lines: &str| standing(play("rules/hanoi", "3 3", lines), "Towers of Hanoi");
    assert_eq!(after(&moves), "Solved: cost 7");
    assert_eq!(
        after(&format!("\u{feff}{}\r\nundo\r\n", moves.replace('\n', "\r\n"))),
        "Move 7: cost 6 so far"
    );
    assert_eq!(after("#1\nundo\nundo\nquit\n#1\n"), "Move 1: cost 0 so far");
    assert_eq!(after(&"go\n".repeat(7)), "Solved: cost 7");
}

#[test]
fn a_wrong_line_from_a_pipe_ends_the_play() {
    for line in ["jump", "#0", "#3"] {
        let ran = play("rules/hanoi", "3 3", &format!("hint\n{line}\n#1\n"));
        assert!(ran.code == 2 && ran.err.contains("<stdin>:2: "), "{ran:?}");
        assert!(!ran.out.contains("Move 2"), "{ran:?}");
    }
    Folder::new().engine("play rules/hanoi -", "3 3").refused(&["must be a file"]);
}

#[test]
fn marks_tell_best_from_worse_and_from_dead_ends() {
    let spec = "state.at = { in = '0..=3', start = 0 }\ngoal.when = 'at == 2'
        action.undo = { if = 'at < 2', do = 'at += 1', say = 'undo' }
        action.leap = { if = 'at == 0', do = 'at = 2', cost = 5, say = 'leap' }
        action.fall = { if = 'at == 0', do = 'at = 3', say = 'fall' }";
    let folder = Folder::new().with("s.toml", spec).with("in", "");
    let out = folder.engine("play s.toml in", "marks\nundo\n:undo\nundo\nundo\n").answer();
    for part in
        ["undo (best: 2 to go)", "leap (3 worse: 5 to go)", "fall (a dead end)", "Solved: cost 2"]
    {
        assert!(out.contains(part), "no {part} in {out}");
    }
}

#[test]
fn a_limit_is_never_a_mark() {
    let out = play("rules/hanoi --state-limit 50", "9 3", "marks\n").answer();
    assert_eq!(out.matches("(unknown: state limit reached)").count(), 2, "{out}");
}

#[test]
fn the_engine_wins_a_won_game_and_undo_takes_back_its_reply() {
    let after = |flags: &str, input, lines| {
        standing(play(&format!("rules/nim {flags}"), input, lines), "Nim")
    };
    assert_eq!(after("", "2 1 1", "#1\n"), "Player 2 wins");
    assert_eq!(after("", "2 2 2", "#1\n#1\n"), "Player 2 wins");
    assert_eq!(after("--opponent first", "2 1 2", "#1\n"), "Player 1 wins");
    assert_eq!(after("--opponent none", "2 1 1", "#1\n"), "Player 2 to move");
    assert_eq!(after("", "2 1 1", "#1\nundo\n"), "Player 1 to move");
}
