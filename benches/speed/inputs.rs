//! The benchmarks' inputs, made from a fixed seed.

use fastrand::Rng;

type Map = Vec<Vec<u8>>;

/// Instance 5 of Richard Korf's hundred (1985).
const KORF: &str = "4 7 14 13\n10 3 9 12\n11 5 6 15\n1 2 8 0\n";

pub fn write(name: &str, side: usize, path: &str) {
    let mut rng = Rng::with_seed(1);
    let (puzzle, shape) = name.split_once('-').unwrap_or((name, ""));
    let last = side.saturating_sub(1);
    let mut maze = |free, wall, marks: &[(usize, usize, u8)]| {
        let mut map = maze(shape, side, free, wall, &mut rng);
        marks.iter().for_each(|&(row, column, mark)| map[row][column] = mark);
        map
    };
    let text = match (puzzle, shape) {
        ("raft", _) => lines(format!("{side} 1"), maze(b'.', b'@', &[])),
        ("knight", _) => lines(side, maze(b'.', b'#', &[(0, 0, b'@'), (last, last, b'@')])),
        ("lines", _) => lines(side, maze(b'.', b'O', &[(0, 0, b'@'), (last, last, b'X')])),
        ("safe", _) => {
            let corner = [(0, 0, b'#'), (0, 1, b'@'), (1, 0, b'@'), (1, 1, b'@')];
            let free = [0, 1, 2].map(|left| (last, last - left, b'.'));
            lines(format!("{side} {side}"), maze(b'@', b'*', &[&corner[..], &free].concat()))
        }
        ("island", _) => {
            let craters = [(side / 2, side / 2 - 2, b'X'), (side / 2, side / 2 + 2, b'X')];
            lines(format!("{side} {side}"), maze(b'.', b'X', &craters))
        }
        ("bee", _) => {
            let mut comb: Map = (0..2 * side - 1)
                .map(|row| vec![b'D'; 2 * side - 1 - row.abs_diff(last)])
                .collect();
            comb[last][last] = b'M';
            lines(side, comb)
        }
        ("terrain", _) => lines(
            side,
            (0..side).map(|_| (0..side).map(|_| rng.u8(b'1'..=b'9')).collect()).collect(),
        ),
        ("task", task) => crate::tasks::input(task, &mut rng),
        ("hanoi", _) => format!("{side} 4\n"),
        ("korf", _) => KORF.to_owned(),
        ("2x5", _) => "0 1 2 3 4\n5 6 7 8 9\n".to_owned(),
        ("3x4", _) => "1 2 3 4\n5 6 7 8\n9 10 11 0\n".to_owned(),
        ("boards", _) => (0..side * 4).map(|_| shuffled(&mut rng)).collect(),
        ("king", _) => {
            include_str!("../../tests/cases/king-capture/large-most-states.in").to_owned()
        }
        ("chess", "status") => {
            include_str!("../../tests/cases/chess-status/16-checkers.in").to_owned()
        }
        ("chess", "endgame") => {
            include_str!("../../tests/cases/chess-endgame/large-QvQ.in").to_owned()
        }
        ("chess", "tablebase") => "8/8/8/2k5/8/1r6/8/4K2Q w - - 0 1\n".to_owned(),
        _ => panic!("no input {name}"),
    };
    std::fs::write(path, text).expect("the input can be written");
}

/// A quarter walls at random but for two corners, one winding corridor, or no walls.
fn maze(shape: &str, side: usize, free: u8, wall: u8, rng: &mut Rng) -> Map {
    let mut is_wall = |row: usize, column: usize| match shape {
        "random" => rng.u8(..4) == 0 && row.max(column) >= 8 && row.min(column) + 8 < side,
        "winding" => {
            row % 2 == 1 && row + 1 < side && column != if row % 4 == 1 { side - 1 } else { 0 }
        }
        _ => false,
    };
    (0..side)
        .map(|row| (0..side).map(|column| if is_wall(row, column) { wall } else { free }).collect())
        .collect()
}

fn lines(header: impl ToString, map: Map) -> String {
    map.iter()
        .fold(header.to_string() + "\n", |text, row| text + &String::from_utf8_lossy(row) + "\n")
}

/// A 15-puzzle after a random walk.
fn shuffled(rng: &mut Rng) -> String {
    let (mut tiles, mut blank): ([usize; 16], usize) =
        (std::array::from_fn(|place| (place + 1) % 16), 15);
    for _ in 0..180 {
        let beside = (0..16usize)
            .filter(|place| (place / 4).abs_diff(blank / 4) + (place % 4).abs_diff(blank % 4) == 1);
        let next = rng.choice(beside.collect::<Vec<_>>()).unwrap_or(blank);
        tiles.swap(std::mem::replace(&mut blank, next), next);
    }
    tiles.map(|tile| tile.to_string()).join(" ") + "\n"
}
