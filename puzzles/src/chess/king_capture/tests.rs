use std::collections::HashSet;

use fastrand::Rng;
use statewave::puzzle::Puzzle;
use statewave::{Search, Solver};

use super::{Cell, Hunt, KingCapture};
use crate::chess::testing::{Solved, mutations, puzzle, read, refusal, searches};

const SAMPLE: &str = "4 5\n..R.K\n.....\n...B.\n*....\n";

type Rows = Vec<Vec<u8>>;

fn at(board: &Rows, (row, column): (i32, i32)) -> Option<u8> {
    board.get(usize::try_from(row).ok()?)?.get(usize::try_from(column).ok()?).copied()
}

fn is_attacked(board: &Rows, (row, column): (i32, i32)) -> bool {
    (-2..=2).flat_map(|down| (-2..=2).map(move |right| (down, right))).any(|(down, right)| {
        let mut ray = (1..).map_while(|n| at(board, (row + n * down, column + n * right)));
        match down * down + right * right {
            1 => ray.find(|&letter| letter != b'.') == Some(b'R'),
            2 => ray.find(|&letter| letter != b'.') == Some(b'B'),
            5 => ray.next() == Some(b'K'),
            _ => false,
        }
    })
}

/// The statement: a breadth-first search over whole boards, from which the king is lifted.
fn brute_force(board: &Rows, king: (i32, i32)) -> Option<u64> {
    let (mut layer, mut seen) = (vec![(board.clone(), king)], HashSet::new());
    for moves in 0.. {
        if layer.iter().any(|(board, _)| board.concat().iter().all(|&letter| letter == b'.')) {
            return Some(moves);
        }
        for (board, (row, column)) in std::mem::take(&mut layer) {
            for to in (0..9).map(|n| (row + n / 3 - 1, column + n % 3 - 1)) {
                if at(&board, to).is_some() && !is_attacked(&board, to) {
                    let mut board = board.clone();
                    board[to.0 as usize][to.1 as usize] = b'.';
                    layer.extend(seen.insert((board.clone(), to)).then_some((board, to)));
                }
            }
        }
        if layer.is_empty() {
            break;
        }
    }
    None
}

/// An input whose king starts unattacked, and its optimum.
fn random_case(rng: &mut Rng, side: usize) -> (String, Option<u64>) {
    loop {
        let (rows, columns) = (rng.usize(1..=side), rng.usize(1..=side));
        let mut board = vec![vec![b'.'; columns]; rows];
        for _ in 0..rng.usize(..7) {
            board[rng.usize(..rows)][rng.usize(..columns)] = b"KKBR"[rng.usize(..4)];
        }
        let (row, column) = (rng.usize(..rows), rng.usize(..columns));
        board[row][column] = b'.';
        if !is_attacked(&board, (row as i32, column as i32)) {
            let optimum = brute_force(&board, (row as i32, column as i32));
            board[row][column] = b'*';
            let board = String::from_utf8(board.join(&b'\n')).unwrap();
            return (format!("{rows} {columns}\n{board}\n"), optimum);
        }
    }
}

#[test]
fn every_solver_agrees_with_the_statement() {
    use Solver::{AStar, Bfs, Dijkstra, MultiSource, Retrograde, ZeroOne};
    let (mut rng, mut unsolvable) = (Rng::with_seed(1), 0);
    for round in 0..120 {
        let (text, optimum) = random_case(&mut rng, if round % 4 == 0 { 18 } else { 7 });
        let (army, king) = read::<KingCapture>(&text, false).unwrap().remove(0);
        for (by_walks, solvers) in [
            (true, [AStar, Dijkstra, MultiSource, Retrograde]),
            (false, [AStar, Bfs, ZeroOne, Retrograde]),
        ] {
            let hunt = Hunt::new(army.clone(), king, by_walks);
            for search in searches(&solvers) {
                let found = search.solve(&hunt).unwrap().into_solution().unwrap();
                assert_eq!(found.map(|found| found.cost()), optimum, "{search:?}\n{text}");
            }
        }
        unsolvable += usize::from(optimum.is_none());
    }
    assert!((10..100).contains(&unsolvable), "{unsolvable}");
}

#[test]
fn the_reported_moves_are_single_steps_that_replay() {
    let (mut rng, search) = (Rng::with_seed(2), Search::new());
    for _ in 0..60 {
        let (text, optimum) = random_case(&mut rng, 15);
        let Solved { problem, solution, .. } = Solved::<KingCapture>::new(&text, &search);
        let Some(solution) = solution else { continue };
        let steps = puzzle::<KingCapture>().steps(&problem, &solution, &search).unwrap();
        assert_eq!(Some(steps.len() as u64), optimum);
        let by_steps = Hunt::new(problem.army, solution.states()[0].king, false);
        let replayed = statewave::puzzle::replay(&by_steps, steps.iter().map(|step| &step.0));
        assert_eq!(replayed.ok(), optimum, "{text}");
    }
}

#[test]
fn takes_more_pieces_and_larger_boards_than_the_statement() {
    // Knights on one row never guard it, so the king walks straight along it.
    let text = format!("1 1000\n*{}{}\n", ".".repeat(967), "K".repeat(32));
    assert_eq!(Solved::<KingCapture>::new(&text, &Search::new()).answer, "999");
    assert!(refusal::<KingCapture>(&text, true).contains("from 1 to 15"));
    let crowded = refusal::<KingCapture>(&text.replace(".K", "KK"), false);
    assert_eq!(crowded, "in:2:1000: expected at most 32 black pieces, found more");
    let (army, _) = read::<KingCapture>(&text, false).unwrap().remove(0);
    let names = [0, 25, 26, 701, 702].map(|column| army.name(Cell { row: 0, column }));
    assert_eq!(names, ["a1", "z1", "aa1", "zz1", "aaa1"]);
}

#[test]
fn the_sizes_come_in_either_order() {
    for text in [SAMPLE.to_owned(), SAMPLE.replace("4 5", "5 4")] {
        assert_eq!(read::<KingCapture>(&text, true).unwrap()[0].0.rows, 4);
        let short = refusal::<KingCapture>(&text.replace("...B.", "...B"), false);
        assert_eq!(short, "in:4:5: expected 5 cells in row 3, found 4");
    }
}

#[test]
fn an_attacked_king_is_refused() {
    let error = refusal::<KingCapture>("1 3\n*.R\n", false);
    assert_eq!(error, "in:2:3: the king must start unattacked, but this attacks him");
}

#[test]
fn no_damaged_input_causes_a_panic() {
    for text in mutations(SAMPLE).filter(|text| read::<KingCapture>(text, false).is_ok()) {
        let solved = Solved::<KingCapture>::new(&text, &Search::new());
        assert_eq!(solved.judge(&solved.answer), "ok");
    }
}
