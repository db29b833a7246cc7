use fastrand::Rng;
use statewave::{Search, Solver};

use super::ChessStatus;
use crate::chess::testing::{Solved, mutations, read, refusal, searches};

const MATE: &str =
    "r.......\n.p...p.n\nbbp.rp..\n...KQr..\n..p...r.\n.p......\n..p.pp..\n...n....\n";

/// The statement, on a board of letters from which the king is lifted.
fn brute_force(board: &[[u8; 8]; 8], king: (i32, i32)) -> String {
    let cells = || (0..8).flat_map(|column| (0..8).rev().map(move |row| (row, column)));
    let at = |(row, column): (i32, i32)| board[row as usize][column as usize];
    let attacks = |from: (i32, i32), to: (i32, i32)| {
        let (down, right) = (to.0 - from.0, to.1 - from.1);
        let is_clear = (1..down.abs().max(right.abs()))
            .take_while(|_| down * right == 0 || down.abs() == right.abs())
            .all(|n| at((from.0 + n * down.signum(), from.1 + n * right.signum())) == b'.');
        let (straight, diagonal) = (down * right == 0, down.abs() == right.abs());
        from != to
            && match at(from) {
                b'p' => down == -1 && right.abs() == 1,
                b'n' => (down * right).abs() == 2,
                b'b' => diagonal && is_clear,
                b'r' => straight && is_clear,
                b'Q' => (straight || diagonal) && is_clear,
                _ => false,
            }
    };
    let name =
        |(row, column): (i32, i32)| format!("\n{}{}", (b'a' + column as u8) as char, 8 - row);
    let moves: String = cells()
        .filter(|to| (to.0 - king.0).abs().max((to.1 - king.1).abs()) == 1)
        .filter(|&to| !cells().any(|from| attacks(from, to)))
        .map(name)
        .collect();
    match cells().filter(|&from| attacks(from, king)).map(name).collect::<String>() {
        _ if !moves.is_empty() => format!("Continue{moves}"),
        checkers if checkers.is_empty() => "Stalemate".to_owned(),
        checkers => format!("Checkmate{checkers}"),
    }
}

#[test]
fn every_solver_agrees_with_the_statement() {
    use Solver::{Bfs, Dijkstra, MultiSource, Retrograde, ZeroOne};
    let (mut rng, mut verdicts) = (Rng::with_seed(1), std::collections::HashSet::new());
    for _ in 0..200 {
        let mut board = [[b'.'; 8]; 8];
        for _ in 0..rng.usize(..30) {
            board[rng.usize(..8)][rng.usize(..8)] = b"pnbrQ"[rng.usize(..5)];
        }
        let king = (rng.usize(..8), rng.usize(..8));
        board[king.0][king.1] = b'.';
        let expected = brute_force(&board, (king.0 as i32, king.1 as i32));
        board[king.0][king.1] = b'K';
        let text = String::from_utf8(board.map(Vec::from).join(&b'\n')).unwrap();
        for search in searches(&[Bfs, ZeroOne, Dijkstra, MultiSource, Retrograde]) {
            let solved = Solved::<ChessStatus>::new(&text, &search);
            assert_eq!(solved.answer, expected, "{search:?}\n{text}");
            assert_eq!(solved.judge(&expected), "ok");
        }
        verdicts.insert(expected[..8].to_owned());
    }
    assert_eq!(verdicts.len(), 3);
}

#[test]
fn squares_may_come_in_any_order_but_only_once() {
    let solved = Solved::<ChessStatus>::new(MATE, &Search::new());
    for (output, verdict) in [
        ("Checkmate e5 c4", "ok"),
        ("Checkmate e5", "wrong answer: check is given from c4, which is not listed"),
        ("Checkmate e5 e5 c4", "wrong answer: e5 is listed twice"),
        ("Checkmate e5 c4 a1", "wrong answer: a1 is not a square that check is given from"),
        ("Stalemate", "wrong answer: expected `Checkmate`, found `Stalemate`"),
        ("Checkmate e5 c4 junk", "wrong output format"),
        ("", "wrong output format"),
    ] {
        assert!(solved.judge(output).starts_with(verdict), "{}", solved.judge(output));
    }
}

#[test]
fn pasted_boards_are_read_and_broken_ones_refused() {
    let pasted = MATE.replace("...", "…").replace('\n', "\r\n\r\n  ").replace('K', "К");
    assert_eq!(Solved::<ChessStatus>::new(&pasted, &Search::new()).answer, "Checkmate\nc4\ne5");
    assert!(read::<ChessStatus>(MATE, true).is_ok() && read::<ChessStatus>(&pasted, true).is_err());
    let short = refusal::<ChessStatus>(&MATE.replace("bbp.rp..", "bbp.rp."), false);
    assert_eq!(short, "in:3:8: expected 8 cells in row 3, found 7");
    assert!(refusal::<ChessStatus>(&MATE.replace('Q', "K"), false).starts_with("in:4:5: "));
}

#[test]
fn no_damaged_input_causes_a_panic() {
    for text in mutations(MATE).filter(|text| read::<ChessStatus>(text, false).is_ok()) {
        let solved = Solved::<ChessStatus>::new(&text, &Search::new());
        assert_eq!(solved.judge(&solved.answer), "ok");
    }
}
