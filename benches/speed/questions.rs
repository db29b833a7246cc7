//! Inputs for the contest tasks that ask more than one best path.

use fastrand::Rng;

use crate::tasks::spaced;

pub fn tour(rng: &mut Rng) -> Vec<String> {
    let mut coordinate = || f64::from(rng.i32(-1_000_000_000..=1_000_000_000)) / 1e6;
    let masts = (0..15).map(|_| spaced([coordinate(), coordinate()]));
    ["15".to_owned()].into_iter().chain(masts).collect()
}

/// 150,000 roads, in no order: a chain through 100,000 towns, and a bypass from every other one.
fn roads(rng: &mut Rng, mut bypass: impl FnMut(&mut Rng, i32) -> [i32; 2]) -> Vec<String> {
    let mut roads = Vec::from_iter((1..=100_000).map(|from| spaced([from, from % 100_000 + 1, 2])));
    for from in (1..100_000).step_by(2) {
        let [to, length] = bypass(rng, from);
        roads.push(spaced([from, to.clamp(1, 100_000), length]));
    }
    rng.shuffle(&mut roads);
    roads
}

pub fn depots(rng: &mut Rng) -> Vec<String> {
    let depots = spaced(rng.choose_multiple(1..=100_000, 1000));
    let roads = roads(rng, |rng, from| [from + rng.i32(-300..=300), rng.i32(1..=1000)]);
    ["100000 150000 1000".to_owned(), depots].into_iter().chain(roads).collect()
}

/// Most bypasses cost just what the chain does, so the cheapest routes are very many.
pub fn checkpoints(rng: &mut Rng) -> Vec<String> {
    let roads = roads(rng, |rng, from| [from + 2, 4 + i32::from(rng.u8(..4) == 0)]);
    ["100000 150000 1 100000".to_owned()].into_iter().chain(roads).collect()
}

pub fn ridge(rng: &mut Rng) -> Vec<String> {
    let mut lines = vec!["500 500 1000".to_owned()];
    lines.extend((0..500).map(|_| spaced((0..500).map(|_| rng.i32(0..=99_999)))));
    lines.extend((0..1000).map(|_| spaced([rng.i32(1..=500), rng.i32(1..=500)])));
    lines
}

pub fn sowing(_: &mut Rng) -> Vec<String> {
    vec!["4\n3 4 3 3\n3 3 4 3".to_owned()]
}

/// Short snakes all along the board, which tie it into long cycles.
pub fn ladders(rng: &mut Rng) -> Vec<String> {
    let dice = "10000 3 1990\n4 1 1 2 3\n6 1 2 3 4 5 6\n6 4 5 6 7 8 9".to_owned();
    let snakes = (8..1998).map(|at| spaced([5 * at, 5 * (at - rng.i32(1..=7)) + 1]));
    [dice].into_iter().chain(snakes).collect()
}
