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
