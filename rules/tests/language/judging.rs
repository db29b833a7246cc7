use statewave::puzzle::Rejection;

use crate::{Case, shipped};

fn wrong(case: &Case, output: &str) -> String {
    match case.judge(output) {
        Err(Rejection::Wrong(reason)) => reason,
        other => panic!("{other:?} for {output}"),
    }
}

#[test]
fn any_optimal_moves_are_accepted() {
    let case = Case::new(&shipped("ice-slide"), "S..\n...\n..E").unwrap();
    assert_eq!([case.judge("RD"), case.judge("\nDR\n")], [Ok(()), Ok(())]);
    assert_eq!(wrong(&case, "RLRD"), "valid, but 4 moves where 2 suffice");
    assert_eq!(wrong(&case, "R"), "the moves do not reach a goal");
    assert_eq!(wrong(&case, "RDx"), "move 3, at `x`, cannot be made there");
    assert!(wrong(&case, "unsolvable").starts_with("claims no solution"));
    assert_eq!(Case::new(&shipped("ice-slide"), "S.E.").unwrap().judge("unsolvable"), Ok(()));
}

#[test]
fn text_around_the_moves_must_fit_them() {
    let case = Case::new(&shipped("pancakes"), "3  1 3 2").unwrap();
    assert_eq!([case.judge("3\n2 3 2"), case.judge("3 3\n2 3")], [Ok(()), Ok(())]);
    assert!(wrong(&case, "2\n2 3 2").contains("does not fit"));
    assert!(matches!(case.judge("three 2 3 2"), Err(Rejection::Malformed(_))));
    let ladder = Case::new(&shipped("word-ladder"), "aa ab ba bb").unwrap();
    assert_eq!([ladder.judge("aa ab bb"), ladder.judge("aa ba bb")], [Ok(()), Ok(())]);
    assert!(ladder.judge("ab ab bb").is_err());
}

#[test]
fn labels_may_hold_spaces() {
    let spec = shipped("hanoi").replacen(
        "[goal]",
        "[output]\nfound = \"${join(moves, '\\n')}\"\n[goal]",
        1,
    );
    let case = Case::new(&spec, "2 4").unwrap();
    for spare in [1, 2] {
        assert_eq!(case.judge(&format!("move 0 {spare}\nmove 1 3\nmove 0 3")), Ok(()));
    }
    assert!(wrong(&case, "move 0 3\nmove 1 3").starts_with("move 2"));
}

#[test]
fn a_number_is_judged_as_one() {
    let case = Case::new(&shipped("hanoi"), "2 3").unwrap();
    assert_eq!(wrong(&case, "4"), "expected `3`, found `4`");
    assert!(matches!(case.judge("NaN"), Err(Rejection::Malformed(_))));
}

/// A walk right and down across a lattice, whose answer is this template.
fn lattice(side: u32, found: &str, more: &str) -> Case {
    let spec = format!(
        "output.found = \"{found}\"\nstate.at = {{ in = '(0, 0)..=({side}, {side})', start = '(0, 0)' }}\n\
         goal.when = 'at.r + at.c == {side}'\n[action.go]\n\
         for = 'd in [(0, 1), (1, 0)] if at.r + at.c < {side}'\ndo = 'at += d'\n{more}"
    );
    Case::new(&spec, "").unwrap()
}

#[test]
fn any_best_path_is_accepted_where_only_a_part_of_it_is_shown() {
    let knight = Case::new(&shipped("knight"), "4\n@...\n....\n....\n...@").unwrap();
    for right in ["@...\n..@.\n....\n...@", "@...\n....\n.@..\n...@"] {
        assert_eq!(knight.judge(right), Ok(()));
    }
    for other in ["@...\n.@..\n....\n...@", "@.@.\n@.@.\n.@..\n.@.@", "@..."] {
        assert_eq!(wrong(&knight, other), "no best solution gives this answer");
    }
    let end = lattice(40, "${at.r}", "");
    assert_eq!([end.judge("0"), end.judge("17"), end.judge("40")], [Ok(()), Ok(()), Ok(())]);
    assert!(
        wrong(&end, "41").starts_with("no best") && wrong(&end, "unsolvable").starts_with("claims")
    );
    let scored =
        lattice(3, "${score}: ${[s.at.r for s in path]}", "gain = 'd.r if at.r == 0 else 0'");
    assert_eq!([scored.judge("1: 0 0 0 1"), scored.judge("1: 0 1 2 2")], [Ok(()), Ok(())]);
    assert!(wrong(&scored, "1: 0 0 0 0").starts_with("no best"));
}

#[test]
fn among_too_many_paths_a_right_one_is_found_and_no_other_is_called_wrong_untried() {
    let (case, mut rng) =
        (lattice(60, "${cost}: ${[s.at.r for s in path]}", ""), fastrand::Rng::with_seed(1));
    let mut rows = vec![0];
    (0..60).for_each(|step| rows.push(rows[step] + rng.u32(..2)));
    let listed = |rows: &[u32]| rows.iter().map(|row| format!(" {row}")).collect::<String>();
    assert_eq!(case.judge(&format!("60:{}", listed(&rows))), Ok(()));
    assert_eq!(
        wrong(&case, &format!("61:{}", listed(&rows))),
        "every right answer begins with `60:`"
    );
    let verdict = case.judge(&format!("60:{}", listed(&rows[1..])));
    assert!(matches!(&verdict, Err(Rejection::Failure(why)) if why.starts_with("cannot judge")));
}

#[test]
fn any_quickest_winning_move_is_accepted() {
    let spec = "state.x = { in = '0..=9', start = 3 }\ngame.stuck = 'loss'\n\
                output.found = '${value} by ${moves[0]}'\n\
                [action.take]\nfor = 'k in [1, 3, 4]'\nif = 'x > 0'\ndo = 'x = max(0, x - k)'";
    let case = Case::new(spec, "").unwrap();
    assert_eq!([case.judge("win by take 3"), case.judge("win by take 4")], [Ok(()), Ok(())]);
    assert!(wrong(&case, "win by take 1").starts_with("no best"));
    assert!(wrong(&case, "loss by take 3").starts_with("every right answer"));
}
