//! Each puzzle against a literal reading of its statement, on seeded small inputs.

use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;

use fastrand::Rng;
use statewave::puzzle::{Configure, Expected, Params};
use statewave::text::Source;
use statewave::{Cost, Error, Search, Solver, Store};

use super::bee::BeeFormat;
use super::island::IslandFormat;
use super::knight::KnightFormat;
use super::lines::LinesFormat;
use super::raft::RaftFormat;
use super::safe::SafeFormat;

type Map = Vec<Vec<u8>>;
type At = (i32, i32);

fn random_map(rng: &mut Rng, rows: usize, columns: usize, cells: &str) -> Map {
    (0..rows).map(|_| (0..columns).map(|_| rng.choice(cells.bytes()).unwrap()).collect()).collect()
}

fn text(header: String, map: &Map) -> String {
    map.iter().fold(header, |text, row| text + "\n" + str::from_utf8(row).unwrap()) + "\n"
}

fn at(map: &Map, (row, column): At) -> Option<u8> {
    map.get(row as usize)?.get(column as usize).copied()
}

fn cells(map: &Map) -> impl Iterator<Item = At> {
    (0..).zip(map).flat_map(|(row, cells)| (0..cells.len() as i32).map(move |column| (row, column)))
}

fn beside((row, column): At) -> [At; 4] {
    [(row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)]
}

/// The states at each depth.
fn layers<S: Clone + Eq + Hash, I: IntoIterator<Item = S>>(
    starts: Vec<S>,
    next: impl Fn(&S) -> I,
) -> impl Iterator<Item = Vec<S>> {
    let mut seen: HashSet<S> = starts.iter().cloned().collect();
    let grow = move |layer: &Vec<S>| {
        Some(layer.iter().flat_map(&next).filter(|s| seen.insert(s.clone())).collect())
    };
    std::iter::successors(Some(starts), grow).take_while(|layer| !layer.is_empty())
}

fn fewest<S: Clone + Eq + Hash, I: IntoIterator<Item = S>>(
    starts: Vec<S>,
    next: impl Fn(&S) -> I,
    is_goal: impl Fn(&S) -> bool,
) -> Option<Cost> {
    layers(starts, next).position(|layer| layer.iter().any(&is_goal)).map(|depth| depth as Cost)
}

/// Holds every solver and store to `optimum`, has the checker accept each answer, audits the model,
/// and returns the real moves of each solution.
fn hold<Z: Configure>(
    input: &str,
    optimum: Option<Cost>,
    unit_costs: bool,
) -> Vec<Vec<(String, Cost)>> {
    let puzzle = Z::configure(&mut Params::new()).unwrap();
    let (instances, _) =
        Source::new("input", input).read(false, |input| puzzle.read(input)).unwrap();
    let problem = puzzle.prepare(&instances[0], &Search::new()).unwrap();
    assert_eq!(Search::new().audit(&problem, 200).unwrap().violation, None, "{input}");
    let mut played = Vec::new();
    // IDA* takes exponential time to prove a map unsolvable.
    for &solver in
        Solver::ALL.iter().filter(|&&solver| optimum.is_some() || solver != Solver::IdaStar)
    {
        for store in [Store::Dense, Store::Packed, Store::Hashed] {
            let required = match solver {
                Solver::Bfs | Solver::ZeroOne => unit_costs,
                _ => matches!(solver, Solver::Dijkstra | Solver::MultiSource | Solver::Retrograde),
            };
            let solution = match Search::new().solver(solver).store(store).solve(&problem) {
                Err(Error::Unsupported(_)) if !required => continue,
                report => report.unwrap().into_solution().unwrap(),
            };
            assert_eq!(
                solution.as_ref().map(|solution| solution.cost()),
                optimum,
                "{solver} on {store}:\n{input}"
            );
            let answer = puzzle.answer(&problem, solution.as_ref(), &Search::new()).unwrap();
            let output = Source::new("output", &answer);
            let verdict =
                puzzle.check(&problem, &mut output.reader(), &Expected::new(&answer, optimum));
            assert_eq!(verdict, Ok(()), "{input}{answer}");
            if let Some(solution) = solution {
                let steps = puzzle.steps(&problem, &solution, &Search::new()).unwrap();
                assert_eq!(Some(steps.iter().map(|step| step.1).sum()), optimum, "{input}");
                played.push(steps);
            }
        }
    }
    played
}

fn each_seed(test: impl Fn(&mut Rng)) {
    (0..200).for_each(|seed| test(&mut Rng::with_seed(seed)));
}

#[test]
fn raft_agrees_with_testing_every_cell_under_it() {
    each_seed(|rng| {
        // Few places keep IDA* quick, and some rafts are wider than a byte of the floor.
        let side = if rng.bool() { rng.usize(1..=3) } else { rng.usize(4..=20) };
        let size = side + rng.usize(1..=8);
        let mut lake =
            random_map(rng, size, size, &("@".to_owned() + &".".repeat(3 * side * side)));
        lake[..side].iter_mut().for_each(|row| row[..side].fill(b'.'));
        let (side, last) = (side as i32, (size - side) as i32);
        let floats = |&(r, c): &At| {
            (r..r + side).all(|r| (c..c + side).all(|c| at(&lake, (r, c)) == Some(b'.')))
        };
        let optimum =
            fewest(vec![(0, 0)], |&p| beside(p).into_iter().filter(floats), |&p| p == (last, last));
        hold::<RaftFormat>(&text(format!("{size} {side}"), &lake), optimum, true);
    });
}

/// A square map with two marks, and the fewest `steps` between them that avoid `wall`.
fn walk(
    rng: &mut Rng,
    wall: u8,
    marks: [u8; 2],
    steps: impl Fn(At) -> Vec<At>,
) -> (String, Option<Cost>) {
    let size = rng.usize(2..=9);
    let mut map = random_map(rng, size, size, &format!("..{}", char::from(wall)));
    let ends = rng.choose_multiple(cells(&map), 2);
    ends.iter()
        .zip(marks)
        .for_each(|(&(row, column), mark)| map[row as usize][column as usize] = mark);
    let next = |&from: &At| {
        steps(from).into_iter().filter(|&to| at(&map, to).is_some_and(|cell| cell != wall))
    };
    (text(size.to_string(), &map), fewest(vec![ends[0]], next, |&cell| cell == ends[1]))
}

#[test]
fn knight_and_lines_agree_with_a_plain_search() {
    each_seed(|rng| {
        let offsets = || {
            (-2..=2).flat_map(|r| (-2..=2).map(move |c| (r, c))).filter(|(r, c)| r * r + c * c == 5)
        };
        let jumps = |(row, column): At| offsets().map(|(r, c)| (row + r, column + c)).collect();
        let (input, optimum) = walk(rng, b'#', *b"@@", jumps);
        hold::<KnightFormat>(&input, optimum, true);
        let (input, optimum) = walk(rng, b'O', *b"@X", |from| beside(from).to_vec());
        hold::<LinesFormat>(&input, optimum, true);
    });
}

#[test]
fn bee_agrees_with_the_geometry_of_hexagons() {
    each_seed(|rng| {
        let side = rng.usize(2..=5);
        let row =
            |row: usize| random_map(rng, 1, 2 * side - 1 - row.abs_diff(side - 1), "VD").remove(0);
        let mut comb: Map = (0..2 * side - 1).map(row).collect();
        let home = rng.choose_multiple(cells(&comb), 1)[0];
        comb[home.0 as usize][home.1 as usize] = b'M';
        let x = |(row, column): At| 2 * column - comb[row as usize].len() as i32;
        let touching = |a: At| {
            cells(&comb).filter(move |&b| 3 * (a.0 - b.0).pow(2) + (x(a) - x(b)).pow(2) == 4)
        };
        let is_friendly = |&cell: &At| at(&comb, cell) != Some(b'V');
        let rim =
            cells(&comb).filter(|&cell| touching(cell).count() < 6).filter(is_friendly).collect();
        let steps = fewest(rim, |&cell| touching(cell).filter(is_friendly), |&cell| cell == home);
        hold::<BeeFormat>(&text(side.to_string(), &comb), steps.map(|steps| steps + 1), true);
    });
}

#[test]
fn safe_agrees_with_searching_whole_layouts_and_its_moves_are_real() {
    const SWEPT: [At; 3] = [(0, 1), (1, 0), (1, 1)];
    each_seed(|rng| {
        let (rows, columns) = (rng.usize(2..=4), rng.usize(2..=4));
        let mut room = random_map(rng, rows, columns, "....@@@@@@@*");
        room[0][0] = b'#';
        let shifted = |room: &Map, from: At, to: At| {
            let is_legal = at(room, from) == Some(b'@')
                && at(room, to) == Some(b'.')
                && beside(from).contains(&to);
            let mut room = is_legal.then(|| room.clone())?;
            (room[from.0 as usize][from.1 as usize], room[to.0 as usize][to.1 as usize]) =
                (b'.', b'@');
            Some(room)
        };
        let next = |room: &Map| -> Vec<Map> {
            cells(room)
                .flat_map(|from| beside(from).map(|to| shifted(room, from, to)))
                .flatten()
                .collect()
        };
        let is_clear = |room: &Map| SWEPT.iter().all(|&tile| at(room, tile) == Some(b'.'));
        let optimum = fewest(vec![room.clone()], next, is_clear).map(|seconds| seconds + 60);
        for steps in hold::<SafeFormat>(&text(format!("{rows} {columns}"), &room), optimum, false) {
            let play = |room: Map, (label, _): &(String, Cost)| {
                let n: Vec<i32> =
                    label.chars().filter_map(|ch| ch.to_digit(10)).map(|n| n as i32 - 1).collect();
                shifted(&room, (n[0], n[1]), (n[2], n[3])).unwrap()
            };
            assert!(is_clear(&steps[..steps.len() - 1].iter().fold(room.clone(), play)));
        }
    });
}

#[test]
fn island_agrees_with_trying_every_set_of_cells() {
    each_seed(|rng| {
        let (rows, columns) = (rng.usize(3..=8), rng.usize(3..=8));
        let mut map = random_map(rng, rows, columns, "......X");
        let is_border =
            |map: &Map, cell| beside(cell).iter().any(|&other| at(map, other).is_none());
        for (row, column) in cells(&map).filter(|&cell| is_border(&map, cell)).collect::<Vec<_>>() {
            map[row as usize][column as usize] = b'.';
        }
        let map = &map;
        let holding = |kind| move |&cell: &At| at(map, cell) == Some(kind);
        let crater = |cell| {
            layers(vec![cell], |&c| beside(c).into_iter().filter(holding(b'X'))).flatten().min()
        };
        let joins_two = |dug: &BTreeSet<At>| {
            let shore = dug.iter().flat_map(|&cell| beside(cell)).filter(holding(b'X'));
            shore.map(crater).collect::<HashSet<_>>().len() >= 2
        };
        // Only sets that the ocean floods matter, and each grows from a smaller one.
        let grow = |dug: &BTreeSet<At>| -> Vec<BTreeSet<At>> {
            let floods = |&cell: &At| {
                is_border(map, cell) || beside(cell).iter().any(|other| dug.contains(other))
            };
            cells(map)
                .filter(holding(b'.'))
                .filter(floods)
                .map(|cell| dug | &BTreeSet::from([cell]))
                .collect()
        };
        let coast = cells(map).filter(|&cell| is_border(map, cell)).collect();
        let land = layers(coast, |&cell| beside(cell).into_iter().filter(holding(b'.')))
            .flatten()
            .collect();
        let optimum =
            joins_two(&land).then(|| fewest(vec![BTreeSet::new()], grow, joins_two)).flatten();
        hold::<IslandFormat>(&text(format!("{rows} {columns}"), map), optimum, false);
    });
}
