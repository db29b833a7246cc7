use statewave::text::Source;
use statewave::{Solver, Store};

use super::*;
use crate::benchmarks::testing::*;

const ROWS: &str = "...x..\n......\nAA.Q..\n...Q..\n......\n....ZZ\n";

/// Every board after sliding one letter's cells, a cell at a time.
fn slides(board: &[u8; 36]) -> Vec<[u8; 36]> {
    let mut found = Vec::new();
    for letter in b'A'..=b'Z' {
        let body = Vec::from_iter((0..36).filter(|&cell| board[cell as usize] == letter));
        let [first, second, ..]: [i32] = body[..] else { continue };
        for step in [first - second, second - first] {
            for distance in 1.. {
                let mut next = board.map(|cell| if cell == letter { b'o' } else { cell });
                let fits = |&cell: &i32| {
                    let to = cell + step * distance;
                    next.get(to as usize) == Some(&b'o') && (step % 6 == 0 || to / 6 == cell / 6)
                };
                if !body.iter().all(fits) {
                    break;
                }
                body.iter().for_each(|cell| next[(cell + step * distance) as usize] = letter);
                found.push(next);
            }
        }
    }
    found
}

fn random_board(rng: &mut fastrand::Rng) -> [u8; 36] {
    let (mut board, red) = ([b'o'; 36], rng.usize(..6) * 6 + rng.usize(..2));
    board[rng.usize(..36)] = b'x';
    board[red..red + 2].fill(b'A');
    for letter in b'B'..=b'Z' {
        let (length, lane, upright) = (rng.usize(2..4), rng.usize(..6), rng.bool());
        let offset = rng.usize(..=6 - length);
        let body =
            (offset..offset + length).map(|at| if upright { at * 6 + lane } else { lane * 6 + at });
        if body.clone().all(|cell| board[cell] == b'o') {
            body.for_each(|cell| board[cell] = letter);
        }
    }
    board
}

#[test]
fn every_solver_agrees_with_brute_force() {
    let (puzzle, mut rng) = (configured::<RushHour>(&[("red", "A")]), fastrand::Rng::with_seed(1));
    for _ in 0..60 {
        let board = random_board(&mut rng);
        let jam = problem(&puzzle, str::from_utf8(&board).unwrap());
        assert_eq!(jam.describe(&jam.start).as_bytes(), board);
        let layers = layers(board, slides);
        let best = depth_of(&layers, |board| board.chunks(6).any(|row| row[5] == b'A'));
        // IDA* tries every order of the moves, which only a short solution allows.
        let applies = |solver: &Solver| match solver {
            Solver::IdaStar => best.is_some_and(|best| best < 6),
            solver => *solver != Solver::Bidirectional,
        };
        for solver in path_solvers().filter(applies) {
            assert_eq!(solve(&puzzle, &jam, &Search::new().solver(solver)).unwrap().0, best);
        }
        let sizes = Vec::from_iter(layers.iter().map(|layer| layer.len() as u64));
        assert_eq!(Search::new().store(Store::Packed).explore(&jam).unwrap().layers, sizes);
    }
}

#[test]
fn every_form_reads_alike() {
    let line = ROWS.replace('\n', "");
    let forms = [
        ROWS.to_owned(),
        format!("Input 1\n\n{}", ROWS.replace('\n', "\r\n\r\n  ").replace("...", "…")),
        ROWS.replace('\n', " ").to_lowercase(),
        format!("02 {} 40", line.replace('.', "о")),
        format!("# first board\n{line}\n#\n# 2\n{ROWS}\n# the end"),
        format!("2 {line}\n{line}\n{ROWS}"),
    ];
    for form in forms {
        for answer in answers(&configured::<RushHour>(&[]), &Source::new("in", form)) {
            assert!(["2 Q+1 A+4", "2 Q+2 A+4"].contains(&&*answer), "{answer}");
        }
    }
}

#[test]
fn the_red_car_is_found_and_a_doubt_is_told() {
    for (top, third, setting, red, rival) in [
        ("AA....", "XX....", None, 'X', Some('A')),
        ("AA....", "XX....", Some("a"), 'A', None),
        ("XX....", "AA----", None, 'A', None),
        ("BB....", "rr....", None, 'R', None),
        ("RRR...", "rr....", None, 'r', None),
        ("......", "RRAA..", None, 'A', None),
        ("......", "AAXX..", None, 'X', Some('A')),
        ("AA....", "RR....", None, 'A', Some('R')),
        ("aa....", "xx....", None, 'A', Some('x')),
        ("aa....", "xx....", Some("x"), 'X', None),
    ] {
        let puzzle: RushHour = configured(setting.map(|red| ("red", red)).as_slice());
        let board = Source::new("in", format!("{top}......{third}{}", ".".repeat(18)));
        let (jams, notes) = board.read(false, |input| puzzle.read(input)).unwrap();
        let told = notes.first().and_then(|note| note.chars().nth_back(1));
        assert_eq!((jams[0].cars[0].letter, told), (red, rival), "{top} {third}");
        assert!(answers(&puzzle, &board)[0].starts_with(&format!("1 {red}+")));
    }
}

#[test]
fn broken_boards_are_refused() {
    let (puzzle, line) = (configured::<RushHour>(&[]), ROWS.replace('\n', ""));
    for (text, cause) in [
        (String::new(), "in:1:1: expected a board, found an empty file"),
        ("12".to_owned(), "in:1:1: expected a board of 36 cells, found 0"),
        (format!("{line}."), "in:1:37: expected a board of 36 cells, found 37"),
        (format!("2 {line} 3x"), "in:1:40: expected a whole number, found `3x`"),
        (ROWS.replace("AA", "BB"), "in:1:1: expected a car `A`"),
        (ROWS.replace("AA", "..").replace('Q', "A"), "in:3:4: expected car `A` to lie along a row"),
        (ROWS.replace("ZZ", ".Z"), "in:6:6: expected car `Z` to be one straight line"),
        (ROWS.replace('Z', "Q"), "in:6:5: expected car `Q` to be one straight line"),
        (line.replace("x...", "x.BB"), "in:1:7: expected car `B` to be one straight line"),
        (ROWS.replace("....ZZ\n", ""), "in:5:7: expected row 6 of 6"),
    ] {
        assert!(refusal(&puzzle, &text).starts_with(cause), "{}", refusal(&puzzle, &text));
    }
    survives_damage(&puzzle, &Source::new("in", format!("2 {line} 40\n{ROWS}")));
}

#[test]
fn the_judge_explains_itself() {
    for (output, expected) in [
        ("2 q+2 a+4", "ok"),
        ("1 A+4", "wrong answer: move 1, A+4, runs into car Q"),
        ("2 Q-2 A+4", "wrong answer: move 1, Q-2, runs into a wall"),
        ("2 Q+1 A+5", "wrong answer: move 2, A+5, leaves the board"),
        ("2 B+1 A+4", "wrong answer: move 1, B+1, names no car of this board"),
        ("2", "wrong answer: the moves leave car A short of the exit"),
        ("3 Q+1 A+1 A+3", "wrong answer: valid, but 3 moves where 2 suffice"),
        ("2 Q1", "wrong output format: out:1:3: expected a move such as `A+2`, found `Q1`"),
    ] {
        assert_eq!(verdict(&configured::<RushHour>(&[]), ROWS, output), expected);
    }
}
