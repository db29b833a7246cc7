//! Several cases in one input.

use statewave::puzzle::{Params, Rejection};

use crate::{File, run};

/// Counts up to `n` by ones and twos, and never to 7.
fn spec(cases: &str, output: &str) -> String {
    format!(
        "[cases]\ninput = 'n = int(1..=9)'\n{cases}\n[state]\nx = {{ in = '0..=n', start = 0 }}\n\
         [action.add]\nfor = 'k in 1..=2 if x + k <= n'\ndo = 'x += k'\nsay = '${{k}}'\n\
         [goal]\nwhen = 'x == n and n != 7'\n[output]\n{output}"
    )
}

#[test]
fn cases_end_by_a_count_a_closing_line_or_the_file() {
    let (counted, closed) = ("count = 'int(0..=9)'", "until = '0 0'");
    for (cases, input, expected) in [
        ("", "1 4\n7\n", "1: 1\n2: 2\nunsolvable"),
        ("", "", "input:1:1: expected a number"),
        (counted, "2\n3\n5", "1: 2\n2: 3"),
        (counted, "2\n3", "input:2:2: expected case 2 of 2, found the end of the file"),
        (counted, "1\n3\n5", "input:3:1: expected the end of the file, found `5`"),
        (closed, "3\r\n\r\n 0,  0 \r\n", "1: 2"),
        (closed, "3\n", "input:1:2: expected a case or `0 0`, found the end of the file"),
        (closed, "0 0\n3", "input:2:1: expected the end of the file, found `3`"),
        ("count = 1\nuntil = '0'", "", "spec.toml:4:1: give `count` or `until`, not both"),
    ] {
        let found = run(&spec(cases, "found = '${case}: ${cost}'"), input);
        assert!(found.starts_with(expected), "{found}");
    }
    assert_eq!(run(&spec(counted, "last = 'done'"), "0"), "done");
}

#[test]
fn a_case_sees_what_was_read_before_the_cases() {
    let spec = "input = 'k = int(1..=9)'\n".to_owned() + &spec("count = 'k'", "found = '${k * n}'");
    assert_eq!(run(&spec, "2 3 4"), "6\n8");
}

#[test]
fn a_summary_sees_the_answers_of_the_solved_cases() {
    assert_eq!(run(&spec("", "total = '${sum(answers)}'"), "3 7 5"), "5");
    let last = "found = 'a${cost}'\nlast = '${join(answers, \"+\")}'";
    assert_eq!(run(&spec("", last), "3 7 5"), "a2\nunsolvable\na3\na2+a3");
    assert!(run(&spec("", "last = '${n}'"), "1").contains("`n` belongs to one case"));
}

#[test]
fn the_moves_of_each_case_are_judged_apart() {
    for separator in [" ", "\\n"] {
        let found = format!("found = \"${{cost}}\\n${{join(moves, '{separator}')}}\"\nnone = 'no'");
        let judge = |accept: &str, output: &str| {
            let spec = spec("", &format!("{found}\naccept = '{accept}'"));
            let output = output.replace(' ', &separator.replace("\\n", "\n"));
            File::with(&spec, "3 7 2", Params::new()).unwrap().judge(&output)
        };
        assert_eq!(judge("optimal", "2\n1 2\nno\n1\n2"), Ok(()));
        assert_eq!(judge("optimal", "2\n2 1\nno\n1\n2"), Ok(()));
        assert_eq!(judge("any", "3\n1 1 1\nno\n2\n1 1"), Ok(()));
        for (accept, wrong) in [
            ("optimal", "3\n1 1 1\nno\n1\n2"),
            ("any", "2\n1 1\nno\n1\n2"),
            ("any", "2\n1 1 1\nno\n1\n2"),
            ("any", "no\nno\n1\n2"),
        ] {
            assert!(matches!(judge(accept, wrong), Err(Rejection::Wrong(_))), "{wrong}");
        }
    }
    assert!(run(&spec("", "accept = 'any'"), "1").contains("only moves can be judged valid"));
}

/// What the cases share is prepared once, so each way to differ must still tell them apart.
#[test]
fn cases_on_one_graph_share_only_what_is_the_same() {
    let roads: String =
        (1..=40).map(|from| format!("{from} {} {}\n", from + 1, from % 3)).collect();
    for (filter, cost, expected) in [
        ("r.from == at", "r.toll", "3 3 3"),
        ("r.from == at", "r.toll * rate", "6 3 9"),
        ("r.from == at", "r.toll + extra", "15 9 21"),
        ("r.from + k == at + 1", "r.toll", "unsolvable 3 unsolvable"),
    ] {
        let spec = format!(
            "input = 'roads = [{{from = int(1..=41), to = int(1..=41), toll = int(0..=9)}} for i in 0..<40]'
             cases.input = 's = int(1..=41); t = int(1..=41); k = int(1..=3)'
             let = {{ rate = 'k', unit = 'len(roads) / 20', extra = 'unit * k' }}
             state.at = {{ in = '1..=41', start = 's' }}
             action.go = {{ for = 'r in roads if {filter}', do = 'at = r.to', cost = '{cost}' }}
             goal.when = 'at == t'"
        );
        let answers = run(&spec, &format!("{roads}1 4 2\n2 5 1\n10 13 3"));
        assert_eq!(answers.replace('\n', " "), expected, "{filter}, {cost}");
    }
}
