//! Contest tasks that are stated in the rules language, at their statements' largest sizes.

use std::path::Path;

use fastrand::Rng;

use crate::questions;
use crate::race::{Contestant, Track, heading};

type Generator = fn(&mut Rng) -> Vec<String>;

/// Each spec of `specs/rules`, with any remark on the input, and what makes the lines of its input.
const TASKS: [(&str, Generator); 18] = [
    ("roads", roads),
    ("fire", fire),
    ("pumps", pumps),
    ("longest-trail", longest_trail),
    ("parcels", parcels),
    ("shortcuts", shortcuts),
    ("cave", cave),
    ("purse", purse),
    ("purse cycle", purse_cycle),
    ("coins", coins),
    ("switchboards", switchboards),
    ("rearrange", rearrange),
    ("tour", questions::tour),
    ("depots", questions::depots),
    ("checkpoints", questions::checkpoints),
    ("ridge", questions::ridge),
    ("sowing", questions::sowing),
    ("ladders", questions::ladders),
];

/// `rivals` holds programs, named after the tasks, that read standard input and print the answer.
pub fn run(track: &Track, rivals: Option<&Path>) {
    heading("Contest tasks in the rules language, on one thread");
    for (task, _) in TASKS.into_iter().filter(|(task, _)| track.wants(task)) {
        let answer = |text: &str| text.trim().to_owned();
        let spec = task.split(' ').next().unwrap_or(task);
        let rival = rivals.map(|folder| folder.join(spec)).filter(|program| program.exists());
        let rival = rival.map(|program| Contestant::new("rival", program, &[], answer));
        let words = ["run", &format!("rules/{spec}"), "--threads", "1"];
        let ours = Contestant::new("engine", track.engine(), &words, answer);
        let input = track.input(&format!("task-{task}"), 0);
        track.race(task, &input, rival.into_iter().chain([ours]).collect());
    }
}

pub fn input(task: &str, rng: &mut Rng) -> String {
    let (_, generate) = TASKS.iter().find(|(name, _)| *name == task).expect("a task");
    generate(rng).join("\n") + "\n"
}

pub fn spaced<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

fn rows(map: Vec<Vec<char>>) -> impl Iterator<Item = String> {
    map.into_iter().map(String::from_iter)
}

/// Two cases of 100,000 towns and 200,000 roads, which lead only a little way on, so that the whole
/// graph is searched.
fn roads(rng: &mut Rng) -> Vec<String> {
    let (towns, mut lines) = (100_000, Vec::new());
    for _ in 0..2 {
        let mut roads = Vec::new();
        for from in 1..=towns {
            for to in [from % towns + 1, (from + rng.i32(-300..=300)).clamp(1, towns)] {
                roads.push(spaced([from, to, rng.i32(0..=10_000)]));
            }
        }
        rng.shuffle(&mut roads);
        lines.push(spaced([towns, 2 * towns]));
        lines.extend(roads);
    }
    lines.push("0 0".to_owned());
    lines
}

/// Three walled squares of a million cells, with the fire in one corner and the door in the other.
fn fire(rng: &mut Rng) -> Vec<String> {
    let mut lines = vec!["3".to_owned()];
    for walls in [25, 10, 0] {
        let mut map = vec![vec!['#'; 1000]; 1000];
        for (row, column) in (1..999).flat_map(|row| (1..999).map(move |column| (row, column))) {
            let is_in_corner = row.max(column) < 30 || row.min(column) > 990;
            map[row][column] = if is_in_corner || rng.u8(..100) >= walls { '.' } else { '#' };
        }
        (map[1][1], map[20][20], map[999][998]) = ('*', '@', '.');
        lines.push("1000 1000".to_owned());
        lines.extend(rows(map));
    }
    lines
}

/// Sixty rooms on a ring with twenty chords, and a pump in every fourth.
fn pumps(rng: &mut Rng) -> Vec<String> {
    let name = |room: u8| match room {
        0 => "HQ".to_owned(),
        _ => String::from_iter([b'A' + room / 26, b'A' + room % 26].map(char::from)),
    };
    let mut doors: Vec<_> = (0..60).map(|room| (room, (room + 1) % 60)).collect();
    doors.extend((0..20).map(|chord| (3 * chord, (3 * chord + rng.u8(2..59)) % 60)));
    let describe = |room| {
        let others = doors.iter().filter(|(a, b)| [*a, *b].contains(&room));
        let others: Vec<_> = others.map(|(a, b)| name(a + b - room)).collect();
        let (rate, others) = (if room % 4 == 1 { rng.u8(1..=25) } else { 0 }, others.join(", "));
        format!("Room {} can pump {rate} a minute and opens onto {others}.", name(room))
    };
    (0..60).map(describe).collect()
}

/// The whole lattice, from corner to corner.
fn longest_trail(rng: &mut Rng) -> Vec<String> {
    let across = (1..=36).filter(|at| at % 6 != 0).map(|at| [at, at + 1]);
    let paths = across.chain((1..=30).map(|at| [at, at + 6]));
    let paths = paths.map(|[a, b]| spaced([a, b, rng.i32(1..=500)]));
    ["36 60 1 36".to_owned()].into_iter().chain(paths).collect()
}

/// Corridors one cell wide that reach every cell of odd row and column, with `loops` more gaps.
fn labyrinth(side: usize, loops: usize, rng: &mut Rng) -> Vec<Vec<char>> {
    let (mut map, mut trail) = (vec![vec!['#'; side]; side], vec![(1, 1)]);
    map[1][1] = '.';
    while let Some(&(row, column)) = trail.last() {
        let around = [(row + 2, column), (row, column + 2), (row.max(3) - 2, column)];
        let around = around.into_iter().chain([(row, column.max(3) - 2)]);
        let fresh: Vec<_> =
            around.filter(|&(r, c)| r.max(c) < side - 1 && map[r][c] == '#').collect();
        match rng.choice(fresh) {
            Some((r, c)) => {
                (map[r][c], map[(r + row) / 2][(c + column) / 2]) = ('.', '.');
                trail.push((r, c));
            }
            None => drop(trail.pop()),
        }
    }
    (0..loops).for_each(|_| map[rng.usize(..side / 2 - 1) * 2 + 1][rng.usize(1..side - 1)] = '.');
    map
}

fn parcels(rng: &mut Rng) -> Vec<String> {
    let mut map = labyrinth(200, 2000, rng);
    for part in 0..16 {
        let mut within = |quarter: usize| quarter * 50 + rng.usize(1..24) * 2 + 1;
        map[within(part / 4)][within(part % 4)] = 'P';
    }
    map[1][1] = 'S';
    ["200 200".to_owned()].into_iter().chain(rows(map)).collect()
}

fn shortcuts(rng: &mut Rng) -> Vec<String> {
    let mut map = labyrinth(141, 0, rng);
    (map[1][1], map[139][139]) = ('S', 'E');
    ["100".to_owned()].into_iter().chain(rows(map)).collect()
}

fn cave(rng: &mut Rng) -> Vec<String> {
    let seed = rng.u32(1..=30_000);
    vec![format!("rows: 800\ncolumns: 100\nseed: {seed}\nchange: 7\ntarget: 799,99")]
}

/// One chain of losses through all the towns, with a hundred roads back that close gainful cycles.
fn purse(rng: &mut Rng) -> Vec<String> {
    let mut lines = vec!["1900 2000 100".to_owned()];
    lines.extend((1..1900).map(|from| spaced([from, from + 1, rng.i32(-20..=5)])));
    for _ in 0..101 {
        let from = rng.i32(10..=1900);
        lines.push(spaced([from, from - rng.i32(1..10), rng.i32(0..=30)]));
    }
    lines
}

/// A long way down, and then a cycle of 1,000 roads that gains 20 a round until the purse is full.
fn purse_cycle(rng: &mut Rng) -> Vec<String> {
    let mut gains: Vec<_> = (0..1000).map(|_| rng.i32(-100..=0)).collect();
    gains.extend((0..500).flat_map(|pair| {
        let loss = rng.i32(0..100);
        [-loss, loss + i32::from(pair < 20)]
    }));
    let road = |(from, gain)| spaced([from, if from < 2000 { from + 1 } else { 1001 }, gain]);
    ["2000 2000 100".to_owned()].into_iter().chain((1..).zip(gains).map(road)).collect()
}

fn coins(rng: &mut Rng) -> Vec<String> {
    vec!["1000".to_owned(), spaced((0..1000).map(|_| rng.i32(-1000..=1000)))]
}

fn switchboards(rng: &mut Rng) -> Vec<String> {
    let machine = |_| {
        let switches: Vec<_> = (0..13).map(|_| rng.u16(1..1 << 10)).collect();
        let wanted = switches.iter().filter(|_| rng.bool()).fold(0, |lit, switch| lit ^ switch);
        let lamps = |switch: u16| (1..=10).filter(move |lamp| switch >> (10 - lamp) & 1 == 1);
        let switches = switches.iter().map(|&switch| format!("[{}]", spaced(lamps(switch))));
        format!("{wanted:010b}: {}", spaced(switches))
    };
    (0..200).map(machine).collect()
}

/// Nine tokens on twelve cells, in 1,108,800 ways, to be turned half round.
fn rearrange(_: &mut Rng) -> Vec<String> {
    vec!["AAAB\nBBCC\nD...\n\n...D\nCCBB\nBAAA".to_owned()]
}
