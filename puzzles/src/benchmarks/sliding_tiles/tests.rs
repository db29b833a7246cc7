use statewave::text::Source;
use statewave::{Dense, Heuristic, RankMoves, Store, Tables, list_moves};

use super::*;
use crate::benchmarks::testing::*;

fn text(numbers: &[u8], columns: usize) -> String {
    let row = |row: &[u8]| row.iter().map(u8::to_string).collect::<Vec<_>>().join(" ") + "\n";
    numbers.chunks(columns).map(row).collect()
}

fn swaps(numbers: &[u8], columns: usize) -> Vec<Vec<u8>> {
    let blank = numbers.iter().position(|&number| number == 0).unwrap();
    let is_beside = |&cell: &usize| {
        (cell / columns).abs_diff(blank / columns) + (cell % columns).abs_diff(blank % columns) == 1
    };
    let swapped = |cell| {
        let mut next = numbers.to_vec();
        next.swap(cell, blank);
        next
    };
    (0..numbers.len()).filter(is_beside).map(swapped).collect()
}

fn solved(frame: Frame, goal: Goal) -> Vec<u8> {
    let mut numbers = Vec::from_iter(0..frame.cells() as u8);
    numbers.rotate_left(usize::from(goal != Goal::BlankFirst));
    if goal == Goal::Spiral {
        // Peel off the top row, and turn the rest anticlockwise.
        let (cells, mut order) = (Vec::from_iter(0..frame.cells()), Vec::new());
        let mut rest = Vec::from_iter(cells.chunks(frame.columns).map(<[_]>::to_vec));
        while let Some((top, below)) = rest.split_first() {
            order.extend(top.clone());
            let column = |at| Vec::from_iter(below.iter().map(|row: &Vec<usize>| row[at]));
            rest = (0..top.len()).rev().map(column).collect();
        }
        order.into_iter().zip(numbers.clone()).for_each(|(cell, number)| numbers[cell] = number);
    }
    numbers
}

fn scrambled(frame: Frame, goal: Goal, moves: usize, rng: &mut fastrand::Rng) -> Vec<u8> {
    let step = |numbers: Vec<u8>, _| rng.choice(swaps(&numbers, frame.columns)).unwrap();
    (0..moves).fold(solved(frame, goal), step)
}

#[test]
fn every_solver_agrees_with_brute_force() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (rows, columns) in [(1, 1), (1, 2), (1, 3), (4, 1), (2, 2), (2, 3), (3, 2)].repeat(6) {
        let (name, goal) = rng.choice(Goal::NAMED).unwrap();
        let puzzle: SlidingTiles = configured(&[("goal", name)]);
        let mut numbers = solved(Frame { rows, columns }, goal);
        rng.shuffle(&mut numbers);
        let problem = problem(&puzzle, &text(&numbers, columns));
        let layers = layers(numbers, |numbers| swaps(numbers, columns));
        let best = depth_of(&layers, |numbers| *numbers == solved(Frame { rows, columns }, goal));
        for solver in path_solvers() {
            for store in [Store::Auto, Store::Packed] {
                let search = Search::new().solver(solver).store(store);
                assert_eq!(solve(&puzzle, &problem, &search).unwrap().0, best, "{solver}");
            }
        }
        let sizes = Vec::from_iter(layers.iter().map(|layer| layer.len() as u64));
        assert_eq!(Search::new().explore(&problem).unwrap().layers, sizes);
    }
}

#[test]
fn the_8_puzzle_has_the_same_layers_in_both_halves() {
    for board in ["1 2 3 4 5 6 7 8 0", "2 1 3 4 5 6 7 8 0"] {
        let problem = problem(&configured::<SlidingTiles>(&[]), board);
        let space = Search::new().store(Store::Dense).explore(&problem).unwrap();
        assert_eq!((space.states(), &space.layers[29..]), (181_440, &[760, 221, 2][..]));
    }
}

#[test]
fn ranks_round_trip_within_the_half_of_the_start() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (rows, columns) in [(2, 4), (3, 3), (2, 5), (5, 2), (3, 4), (4, 3)].repeat(200) {
        let (frame, mut numbers) =
            (Frame { rows, columns }, solved(Frame { rows, columns }, Goal::BlankLast));
        rng.shuffle(&mut numbers);
        let start = Tiles::new(&numbers);
        let ranks = ranks::Ranks::new(frame, start).unwrap();
        assert_eq!(ranks.unrank(ranks.rank(&start)), start);
        let rank = rng.u64(..ranks.bound());
        assert_eq!(ranks.rank(&ranks.unrank(rank)), rank);
        assert!(frame.connects(start, ranks.unrank(rank)));
    }
}

#[test]
fn moves_on_ranks_are_the_slides_on_every_shape() {
    let mut rng = fastrand::Rng::with_seed(4);
    let shapes = (1..=12).flat_map(|rows| (1..=12).map(move |columns| Frame { rows, columns }));
    for frame in shapes.filter(|frame| (3..=12).contains(&frame.cells())) {
        for _ in 0..300 {
            let mut numbers = solved(frame, Goal::BlankLast);
            rng.shuffle(&mut numbers);
            let (start, mut given) = (Tiles::new(&numbers), Vec::new());
            let problem = Sliding::new(frame, start, Goal::BlankLast);
            let rank = |tiles| ranks::Ranks::new(frame, start).unwrap().rank(&tiles) as u32;
            problem.append(&[rank(start)], &mut given);
            let slides = list_moves(&problem, &start).unwrap().into_iter();
            assert_eq!(given, Vec::from_iter(slides.map(|it| rank(it.2))), "{numbers:?} {frame:?}");
        }
    }
}

#[test]
fn patterns_lie_between_manhattan_and_the_optimum_on_every_shape() {
    let mut rng = fastrand::Rng::with_seed(3);
    let search = Search::new().solver(Solver::IdaStar).tables(&Tables::new());
    let shapes = (1..=5).flat_map(|rows| (2..=5).map(move |columns| (rows, columns)));
    for (rows, columns) in shapes.chain([(2, 12), (12, 2)]) {
        for (name, goal) in Goal::NAMED.repeat(3) {
            let (frame, puzzle) =
                (Frame { rows, columns }, configured::<SlidingTiles>(&[("goal", name)]));
            let start = Tiles::new(&scrambled(frame, goal, 60, &mut rng));
            let mut problem = Sliding::new(frame, start, goal);
            let (manhattan, best) = (problem.estimate(&start), solve(&puzzle, &problem, &search));
            problem.patterns = Some(Patterns::new(frame, goal, 4, &search).unwrap());
            let best = best.unwrap().0;
            assert!((manhattan..=best).contains(&problem.estimate(&start)));
            assert_eq!(solve(&puzzle, &problem, &search).unwrap().0, best);
            let estimate = problem.estimate(&start).unwrap();
            for next in Direction::ALL.into_iter().filter_map(|way| problem.slide(start, way)) {
                assert_eq!(problem.update(&start, estimate, &next), problem.estimate(&next));
            }
        }
    }
}

#[test]
fn only_a_hard_board_asks_for_tables() {
    let puzzle: SlidingTiles = configured(&[]);
    let has_patterns = |board| problem(&puzzle, board).patterns.is_some();
    assert!(!has_patterns("1 2 3 4 5 6 7 8 9 10 11 12 0 13 14 15"));
    assert!(!has_patterns("1 2 3 4 5 6 7 8 9 10 11 12 13 15 14 0"));
    assert!(has_patterns("0 5 3 2 1\n9 4 8 7 6"));
}

#[test]
fn the_two_forms_are_told_apart() {
    let puzzle: SlidingTiles = configured(&[("goal", "blank-first")]);
    let answers = |text: &str| answers(&puzzle, &Source::new("in", text));
    assert_eq!(answers("0 1 2 3\n4 5 6 7"), ["0"]);
    assert_eq!(answers("0 1 2 3\n1 0 2 3\n0 2 1 3"), ["0", "1 L", "unsolvable"]);
    assert_eq!(answers("Input 1\r\n\r\n 3, 1, 2\r\n\r\n0\t4 5 \r\n6 7 8"), ["1 U"]);
}

#[test]
fn published_forms_give_their_boards() {
    let answers = |settings, text: &str| {
        answers(&configured::<SlidingTiles>(settings), &Source::new("in", text)).join(", ")
    };
    for text in [
        "3\n1 2 3\n4 5 6\n7 0 8",
        "# solvable\n3\n1 2 3 # top\n4 5 6\n7 0 8",
        "3\n1 2 3 4 5 6 7 0 8",
        "2 3\n1 2 3\n4 0 5",
        "1 2 3 4 5 6 7 x 8",
        "1,2,3\n4,5,6\n7,_,8",
        "3 2\n1 2\n3 4\n0 5",
        "57  1 2 3 4 5 6 7 0 8",
        "1 2 3 4 5 6 7 0 8  3 276361933",
        "2  1 2 3 4 5 6 7 0 8  1",
    ] {
        assert_eq!(answers(&[], text), "1 R", "{text}");
    }
    assert_eq!(answers(&[], "2\n1 2\n0 3\n2\n1 0\n3 2"), "1 R, 1 D");
    assert_eq!(answers(&[("numbered", "false")], "1 2 3 4 5 6 7 0 8 1"), "1 R");
    assert_eq!(answers(&[("goal", "spiral")], "1 2 3\n0 8 4\n7 6 5"), "1 R");
}

#[test]
fn a_file_for_the_other_goal_gets_a_note() {
    let puzzle: SlidingTiles = configured(&[]);
    let notes = |text| Source::new("in", text).read(false, |input| puzzle.read(input)).unwrap().1;
    assert!(notes("0 1 2 3\n1 0 2 3")[0].ends_with("`--set goal=blank-first`"));
    assert!(notes("0 1 2 3\n1 2 3 0").is_empty());
}

#[test]
fn broken_boards_are_refused() {
    let puzzle: SlidingTiles = configured(&[]);
    for (text, place, cause) in [
        ("", "in:1:1", "an empty file"),
        ("1 2 3\n4 5\n7 8 0", "in:2:3", "(3), found 2"),
        ("1 2 3\n4 5 5\n7 8 0", "in:2:5", "a second 5"),
        ("1 2 3\n4 5 6\n7 8 9", "in:3:5", "3×3 board, found 9"),
        ("1 2 3\n4 y 6", "in:2:3", "found `y`"),
        ("1 2 3 4 5 6 7 0", "in:1:1", "25 numbers), found 8"),
        ("1 2 3 4 5 6 7 8 0\n1 2 3 4 5 6 7 0", "in:2:1", "25 numbers), found 8"),
        ("1 2 3 4 5 6 7 8 0 9", "in:1:1", "25 numbers), found 10"),
        ("1 2 3 4 5 6 7 0 8 1", "in:1:1", "`--set numbered=true`"),
        ("3\n1 2 3\n4 5 0", "in:1:1", "that many rows"),
        (&"1 2\n".repeat(13), "in:13:3", "25 cells, found 26"),
    ] {
        let refusal = refusal(&puzzle, text);
        assert!(refusal.starts_with(place) && refusal.ends_with(cause), "{refusal}");
    }
    survives_damage(&puzzle, &Source::new("in", "4 1 3\n7 2 5\n0 8 6\n"));
}

#[test]
fn the_judge_explains_itself() {
    let puzzle: SlidingTiles = configured(&[]);
    for (output, expected) in [
        ("2 r d", "ok"),
        ("2 RR", "wrong answer: move 2, R, takes the blank off the board"),
        ("2 DR", "wrong answer: the moves end at 3 1 / 2 0, not at the goal"),
        ("4 RLRD", "wrong answer: valid, but 4 moves where 2 suffice"),
        ("3 RD", "wrong answer: the line says 3, but its move count is 2"),
        ("unsolvable", "wrong answer: claims no solution, but there is one of cost 2"),
        ("2 RD!", "wrong output format: out:1:5: expected one of `L` `U` `R` `D`, found `!`"),
    ] {
        assert_eq!(verdict(&puzzle, "0 1\n3 2", output), expected);
    }
}
