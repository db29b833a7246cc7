use statewave::text::Source;
use statewave::{Heuristic, Solver, Tables};

use super::*;
use crate::benchmarks::testing::*;

const YARD: &str = "type octile\nheight 3\nwidth 4\nmap\n....\n.@..\n....\n";

fn between(from: &str, to: &str) -> GridMap {
    configured(&[("from", from), ("to", to)])
}

/// Relaxes every step until nothing changes.
fn brute_force(rows: &[Vec<u8>], from: (i32, i32), to: (i32, i32)) -> Option<f64> {
    let at =
        |(x, y): (i32, i32)| *rows.get(y as usize).and_then(|r| r.get(x as usize)).unwrap_or(&b'@');
    let enters = |a, b| matches!((at(a), at(b)), (b'.' | b'S', b'.' | b'S') | (b'W', b'W'));
    let mut best = HashMap::from([(from, 0.0)]);
    loop {
        let before = best.clone();
        for (&(x, y), &so_far) in &before {
            for (dx, dy) in (0..9).map(|step| (step % 3 - 1, step / 3 - 1)) {
                let next = (x + dx, y + dy);
                if [next, (x + dx, y), (x, y + dy)].iter().all(|&cell| enters((x, y), cell)) {
                    let known = best.entry(next).or_insert(f64::MAX);
                    *known = known.min(so_far + f64::from(dx).hypot(dy.into()));
                }
            }
        }
        if best == before {
            return best.get(&to).copied();
        }
    }
}

#[test]
fn every_solver_agrees_with_brute_force() {
    let mut rng = fastrand::Rng::with_seed(1);
    for letters in [&b"....@T"[..], b"....@SWW"].repeat(60) {
        let (width, height) = (rng.i32(1..7), rng.i32(1..6));
        let mut row = |_| (0..width).map(|_| *rng.choice(letters).unwrap()).collect();
        let mut rows: Vec<Vec<u8>> = (0..height).map(&mut row).collect();
        let [from, to] = [(); 2].map(|()| (rng.i32(0..width), rng.i32(0..height)));
        for (x, y) in [from, to] {
            rows[y as usize][x as usize] = *rng
                .choice(letters.iter().filter(|l| !b"@T".contains(l)).collect::<Vec<_>>())
                .unwrap();
        }
        let cells = String::from_utf8(rows.join(&b'\n')).unwrap();
        let puzzle = between(&format!("{from:?}"), &format!("{to:?}"));
        let mut route =
            problem(&puzzle, &format!("type octile\nheight {height}\nwidth {width}\nmap\n{cells}"));
        let best = brute_force(&rows, from, to).map_or("unsolvable".to_owned(), decimal);
        for _ in ["without landmarks", "with them"] {
            for solver in path_solvers().filter(|s| ![Solver::Bfs, Solver::ZeroOne].contains(s)) {
                let (_, answer) = solve(&puzzle, &route, &Search::new().solver(solver)).unwrap();
                assert_eq!(answer.split(' ').next(), Some(&*best), "{solver} on\n{cells}");
            }
            route.landmarks = Landmark::best_for(&route, &Search::new()).unwrap();
        }
    }
}

#[test]
fn scenarios_find_their_map_and_share_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    std::fs::write(folder.path().join("maps/my yard.map"), YARD).unwrap();
    std::fs::write(folder.path().join("yard.map"), YARD).unwrap();
    let open = |text: &str| {
        std::fs::write(folder.path().join("in.scen"), text).unwrap();
        Source::open(folder.path().join("in.scen")).unwrap()
    };
    let source = open(
        "version 1\r\n0\tgone/yard.map\t4\t3\t0\t0\t3\t0\t3\r\n\r\n0 yard.map 4 3 2 0 3 1 1.41421\r\n\
         0\tmaps\\my yard.map\t4\t3\t0\t2\t0\t2\t0",
    );
    let puzzle: GridMap = configured(&[]);
    assert_eq!(answers(&puzzle, &source), ["3 3E", "1.414214 SE", "0"]);
    let scenarios = read(&puzzle, &source).unwrap();
    assert!(Arc::ptr_eq(&scenarios[0].route.map, &scenarios[1].route.map));
    for (text, answer, note) in [
        ("0 yard.map 0 0 3 0 3", "3 3E", ""),
        ("version 1\n0 yard.map 8 6 2 1 2 4 5", "5 ", "scaled the map from 4 × 3 to 8 × 6"),
        ("version 1\n0 yard.map 4 3 1 1 1 1 0", "unsolvable", "on an obstacle"),
        ("version 1\n0 yard.map 4 3 0 0 1 1 0", "unsolvable", "on an obstacle"),
    ] {
        let notes = open(text).read(false, |input| puzzle.read(input)).unwrap().1.concat();
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{notes}");
        let route =
            puzzle.prepare(&read(&puzzle, &open(text)).unwrap()[0], &Search::new()).unwrap();
        for solver in [Solver::AStar, Solver::Bidirectional, Solver::Retrograde, Solver::IdaStar] {
            let found = solve(&puzzle, &route, &Search::new().solver(solver)).unwrap().1;
            assert!(found.starts_with(answer), "{text}: {found}");
        }
    }
    let is_strict = |text| open(text).read(true, |input| puzzle.read(input)).is_ok();
    assert!(is_strict("version 1\n0\tyard.map\t4\t3\t0\t0\t3\t0\t3\n"));
    assert!(!is_strict("version 1\n0\tyard.map\t4\t3\t0\t0\t3\t0\t\t3\n"));

    for (line, cause) in [
        ("0 none.map 4 3 0 0 1 0 1", ":2:3: cannot find the map `none.map`"),
        ("0 yard.map 30000 30000 0 0 1 0 1", ":2:12: cannot scale the map from 4 × 3"),
        ("0 yard.map 4 3 0 0 4 0 1", ":2:20: the goal (4, 0) is outside the map"),
        ("0 yard.map 4 3 0 0 1 0\n0", ":2:23: expected the length, found the end of the line"),
        ("0 yard.map 4 3 0 0 1 0 NaN", ":2:24: expected the scenario's length"),
    ] {
        let error = read(&puzzle, &open(&format!("version 1\n{line}"))).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let map = folder.path().join("yard.map");
    survives_damage(
        &puzzle,
        &Source::new("in", format!("version 1\n0 {} 4 3 0 0 3 2 4", map.display())),
    );
}

#[test]
fn only_many_long_scenarios_ask_for_landmarks() {
    let folder = tempfile::tempdir().unwrap();
    let (map, wall) = (folder.path().join("bend.map"), "@".repeat(29) + ".\n");
    let cells = format!("{0}\n{1}{0}", ".".repeat(30), wall.repeat(20));
    std::fs::write(&map, format!("type octile\nheight 22\nwidth 30\nmap\n{cells}")).unwrap();
    let puzzle: GridMap = configured(&[]);
    let estimate = |count: usize, search: Search| {
        let text = format!("0 {} 30 22 0 0 0 21 79\n", map.display()).repeat(count);
        let scenarios = read(&puzzle, &Source::new("in", text)).unwrap();
        let route = puzzle.prepare(&scenarios[0], &search.tables(&Tables::new())).unwrap();
        route.estimate(&route.from).unwrap() / STRAIGHT
    };
    assert_eq!(estimate(1, Search::new()), 21);
    assert_eq!(estimate(200, Search::new()), 79);
    assert_eq!(estimate(200, Search::new().state_limit(10)), 21);
}

#[test]
fn broken_maps_are_refused() {
    let puzzle = between("0,0", "3,2");
    for (text, cause) in [
        (YARD.replace("octile", "hex"), "in:1:6: expected `octile`, found `hex`"),
        (YARD.replace(".@..", ".@."), "in:6:4: expected 4 cells in row 2, found 3"),
        (YARD.replace("height 3", "height 30000"), "in:7:5: expected row 4 of 30000"),
        (YARD.replace("map\n.", "map\nT"), "--set from: (0, 0) is an obstacle"),
    ] {
        assert!(refusal(&puzzle, &text).starts_with(cause), "{}", refusal(&puzzle, &text));
    }
    assert!(refusal(&configured::<GridMap>(&[]), YARD).contains("--set from=X,Y"));
    let swapped = Source::new("in", YARD.replace("height 3\nwidth 4", "height 4\nwidth 3"));
    assert_eq!(answers(&puzzle, &swapped), answers(&puzzle, &Source::new("in", YARD)));
    survives_damage(&puzzle, &Source::new("in", YARD));
}

#[test]
fn the_judge_explains_itself() {
    for (output, expected) in [
        ("4.41421 e e se s", "ok"),
        ("4.41421", "ok"),
        ("4.41", "ok"),
        ("4.414 2E SE S", "ok"),
        ("4.4", "wrong answer: expected `4.414214`, found `4.4`"),
        ("4.415", "wrong answer: expected `4.414214`, found `4.415`"),
        ("5 3E 2S", "wrong answer: valid, but of length 5 where 4.414214 suffices"),
        ("4.41421 3E 2S", "wrong answer: the line says `4.41421`, but its moves have length 5"),
        ("3 3E", "wrong answer: the moves end at (3, 0), not at (3, 2)"),
        ("9 9E", "wrong answer: move 1, 9E, meets an obstacle or the edge after (3, 0)"),
        (
            "4 E 2SE",
            "wrong answer: move 2, 2SE, cuts a corner or enters closed terrain after (1, 0)",
        ),
        ("NaN", "wrong output format: out:1:1: expected a length, found `NaN`"),
    ] {
        assert_eq!(verdict(&between("0,0", "3,2"), YARD, output), expected);
    }
}
