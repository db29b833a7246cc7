use std::collections::BTreeSet;

use statewave::text::Source;
use statewave::{Solver, Store};

use super::matching::least_matching;
use super::*;
use crate::benchmarks::testing::*;

const BEND: &str = "#####\n#@  #\n# $ #\n#  .#\n#####\n";
const WIDTH: usize = 7;

type Plain = (usize, BTreeSet<usize>);

/// Single steps by the bare rules.
fn steps(walls: &[bool], (player, boxes): &Plain) -> Vec<Plain> {
    let step = |by: isize| {
        let (to, mut boxes) = (player.wrapping_add_signed(by), boxes.clone());
        let beyond = to.wrapping_add_signed(by);
        let is_legal = !walls[to] && (!boxes.remove(&to) || !walls[beyond] && boxes.insert(beyond));
        is_legal.then_some((to, boxes))
    };
    [-1, 1, -(WIDTH as isize), WIDTH as isize].into_iter().filter_map(step).collect()
}

fn pushes(walls: &[bool], from: &Plain) -> Vec<Plain> {
    let walks = |at: &Plain| steps(walls, at).into_iter().filter(|to| to.1 == from.1).collect();
    let reach = layers(from.clone(), walks).concat();
    reach.iter().flat_map(|at| steps(walls, at)).filter(|to| to.1 != from.1).collect()
}

#[test]
fn every_solver_agrees_with_brute_force() {
    let (mut rng, mut solvable) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..300 {
        let is_inside = |cell| (1..5).contains(&(cell / WIDTH)) && (1..6).contains(&(cell % WIDTH));
        let walls = Vec::from_iter((0..6 * WIDTH).map(|cell| !is_inside(cell) || rng.u8(..7) == 0));
        let mut floor = Vec::from_iter((0..walls.len()).filter(|&cell| !walls[cell]));
        rng.shuffle(&mut floor);
        let count = rng.usize(1..4);
        let targets = BTreeSet::from_iter(floor[..count].iter().copied());
        // Boxes on the rim can seldom be solved, so most start away from it.
        rng.shuffle(&mut floor);
        floor[2..].sort_by_key(|&cell| !(is_inside(cell - 8) && is_inside(cell + 8)));
        let boxes = floor[1 + usize::from(rng.u8(..4) > 0)..].iter().take(count).copied();
        let start: Plain = (floor[0], boxes.collect());
        let letter = |cell| {
            let kind = usize::from(cell == start.0) + 2 * usize::from(start.1.contains(&cell));
            if walls[cell] {
                b'#'
            } else {
                b" @$.+*"[kind + 3 * usize::from(targets.contains(&cell))]
            }
        };
        let cells = Vec::from_iter((0..walls.len()).map(letter));
        let text = String::from_utf8(Vec::from_iter(cells.chunks(WIDTH)).join(&b'\n')).unwrap();
        for (metric, next) in [("pushes", pushes as fn(&_, &_) -> _), ("moves", steps)] {
            let space = layers(start.clone(), |state| next(&walls, state));
            let best = depth_of(&space, |state| state.1 == targets);
            solvable += usize::from(best.is_some());
            let puzzle: Sokoban = configured(&[("metric", metric)]);
            let warehouse = problem(&puzzle, &text);
            for solver in path_solvers() {
                if solver != Solver::IdaStar || best.is_some_and(|best| best < 12) {
                    let store = if rng.bool() { Store::Packed } else { Store::Hashed };
                    let found =
                        solve(&puzzle, &warehouse, &Search::new().solver(solver).store(store));
                    assert_eq!(found.unwrap().0, best, "{solver}, {metric} in\n{text}");
                }
            }
        }
    }
    assert!(solvable > 100, "{solvable}");
}

#[test]
fn matchings_are_the_cheapest() {
    fn cheapest(rows: &[Vec<i32>], used: u32) -> i32 {
        let Some((row, rest)) = rows.split_first() else { return 0 };
        let free = (0..row.len()).filter(|column| used >> column & 1 == 0);
        free.map(|column| row[column] + cheapest(rest, used | 1 << column)).min().unwrap()
    }
    let mut rng = fastrand::Rng::with_seed(2);
    for size in [1, 2, 3, 4, 5, 6].repeat(100) {
        let mut cost = |_| if rng.u8(..5) == 0 { 1 << 24 } else { rng.i32(0..9) };
        let rows = Vec::from_iter((0..size).map(|_| Vec::from_iter((0..size).map(&mut cost))));
        assert_eq!(least_matching(size, |row| &rows[row]), cheapest(&rows, 0));
    }
}

#[test]
fn dead_squares_and_frozen_boxes_are_pruned() {
    let states = |text| {
        let warehouse = problem(&configured::<Sokoban>(&[]), text);
        Search::new().explore(&warehouse).unwrap().states()
    };
    // The box never passes its target, and the two boxes never meet along the wall.
    assert_eq!(states("#######\n#@$ . #\n#######"), 3);
    assert_eq!(states("########\n#@$ $..#\n########"), 1);
}

#[test]
fn the_largest_level_and_many_boxes_work() {
    let wall = "#".repeat(64) + "\n";
    let lanes =
        format!("# $.{}\n", "#".repeat(60)) + &format!("# *#{}\n", "#".repeat(60)).repeat(60);
    let text = format!("{wall}#@{}$.#\n{lanes}{wall}", " ".repeat(59));
    let answers = answers(&configured::<Sokoban>(&[]), &Source::new("in", text));
    assert!(answers[0].starts_with("2 "));
}

#[test]
fn collections_keep_their_levels_apart() {
    let text = format!(
        "; A set\r\n# by us #\r\n\r\n#1\n{BEND}Title: Bend\nComment:\n####\nComment-End:\n\
         'Two'\n--#####\n--#@$.#  \n--#####\n\n  ####\n  #@*#\n  ####\n; 4\n#####\n#@.$#\n#####"
    );
    let answers = |settings| answers(&configured::<Sokoban>(settings), &Source::new("in", &text));
    assert_eq!(answers(&[])[1..], ["1 R", "0", "unsolvable"]);
    assert!(answers(&[("level", "1"), ("metric", "moves")])[0].starts_with("5 "));
    assert_eq!(answers(&[("level", "2")]), ["1 R"]);
    let refusal = refusal(&configured::<Sokoban>(&[("level", "5")]), &text);
    assert_eq!(refusal, "--set level: expected a level from 1 to 4, found 5");
}

#[test]
fn every_published_form_gives_the_same_level() {
    let puzzle: Sokoban = configured(&[]);
    let rows: String = BEND.lines().map(|row| format!("<L>{row}</L>\n")).collect();
    let level = format!("<Level Id='1'>{}</Level>", rows.replace('$', "&#36;"));
    let forms = [
        "5#\n#@2-#\n#-$-#\n#2-.#\n5#\n",
        "5#|#p2 #|#-b-#|#2_.#|2(2#)#|\n",
        "5#|#@--#|\n#-$-#|#--.#\n5#\n",
        &format!("#########\nOur levels\n#########\n\n{BEND}-----\n"),
        &format!("{BEND}-\n"),
    ];
    let files = forms.map(|form| format!("{form}\nPuzzle #2\n\n{form}")).into_iter().chain([
        format!("{BEND}------\n{BEND}"),
        format!("<?xml version='1.0'?>\n<SokobanLevels><Title>#@$.#</Title>{level}{level}</SokobanLevels>"),
    ]);
    let clean = answers(&puzzle, &Source::new("in", format!("{BEND}\n{BEND}")));
    for file in files {
        assert_eq!(answers(&puzzle, &Source::new("in", &file)), clean, "{file}");
    }
    assert_eq!(problem(&puzzle, &format!(" # #\n-\n{BEND}")).level.rows, 7);
    assert_eq!(answers(&puzzle, &Source::new("in", "6#|#-bB-#|#-P--#|6#")).len(), 1);
    survives_damage(&puzzle, &Source::new("in", forms[1]));
}

#[test]
fn broken_levels_are_refused() {
    let puzzle: Sokoban = configured(&[]);
    for (text, cause) in [
        ("; nothing".to_owned(), "in:1:1: expected a level"),
        (BEND.replace('@', " "), "in:1:1: expected one player (`@` or `+`), found 0"),
        (BEND.replace('.', "+"), "in:4:4: expected one player (`@` or `+`), found 2"),
        (BEND.replace('.', "$"), "in:1:1: expected as many boxes as targets"),
        (BEND.replace("$ #", "$"), "in:2:4: expected walls all round the player"),
        (BEND.replace("$ #", "$x#"), "in:3:4: expected one of"),
        (BEND.replace("$ #", "$\t#"), "in:3:4: expected one of"),
        ("#".repeat(65) + "@", "in:1:65: expected at most 64 columns"),
        ("5#|#@$x.#|5#".to_owned(), "in:1:7: expected one of"),
        ("5#|#@$.#|2(#".to_owned(), "in:1:11: found `(` with no `)`"),
        ("#@999999999(9(#|))".to_owned(), "in:1:18: expected at most 8192 characters"),
        ("<SokobanLevels>\n<Level></L>".to_owned(), "in:2:8: broken XML"),
        ("<SokobanLevels>\n<Level/></SokobanLevels>".to_owned(), "in:2:1: expected rows"),
        ("<SokobanLevels>".repeat(9999), "in:1:3001: expected elements at most 200 deep"),
        ("#\n".repeat(65), "in:65:1: expected at most 64 rows"),
    ] {
        assert!(refusal(&puzzle, &text).starts_with(cause), "{}", refusal(&puzzle, &text));
    }
    survives_damage(&puzzle, &Source::new("in", format!("; 1\n{BEND}\n; 2\n{BEND}")));
}

#[test]
fn the_judge_explains_itself() {
    for (output, expected) in [
        ("2 dRurD", "ok"),
        ("2 rlr D ldR", "ok"),
        ("2 2(rl)dRurD", "ok"),
        ("2 d2R", "wrong answer: move 3, R, pushes a box into a wall"),
        ("2 u", "wrong answer: move 1, u, walks into a wall"),
        ("2 dRR", "wrong answer: move 3, R, pushes a box into a wall"),
        ("1 dR", "wrong answer: the moves leave no box on the target in row 4, column 4"),
        ("5 dRurD", "wrong answer: the line says 5, but its push count is 2"),
    ] {
        assert_eq!(verdict(&configured::<Sokoban>(&[]), BEND, output), expected);
    }
}
