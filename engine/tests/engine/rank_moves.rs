//! Moves on ranks, against the same problems searched by their states.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;
use statewave::{Dense, Error, Law, Moves, Problem, RankMoves, Search, Solver, Store};

const BOUND: u32 = 1 << 18;

/// Each move flips some bits.
struct Flips {
    masks: Vec<u32>,
    goal: u32,
    is_undoable: bool,
    /// The masks that it gives as moves on ranks, if it does.
    claimed: Option<Vec<u32>>,
    /// It gives a rank out of bounds for this one.
    stray: Option<u32>,
    asked: AtomicU64,
}

impl Flips {
    fn random(seed: u64, has_rank_moves: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let masks = Vec::from_iter((0..rng.usize(18..22)).map(|_| rng.u32(1..BOUND)));
        let claimed = has_rank_moves.then(|| masks.clone());
        Self {
            masks,
            goal: rng.u32(..BOUND),
            is_undoable: rng.bool(),
            claimed,
            stray: None,
            asked: 0.into(),
        }
    }
}

impl Problem for Flips {
    type State = u32;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [0]
    }

    fn is_goal(&self, &bits: &u32) -> bool {
        bits == self.goal
    }

    fn successors(&self, bits: &u32, out: &mut impl Moves<u32, ()>) {
        self.masks.iter().for_each(|mask| out.push((), 1, bits ^ mask));
    }

    fn is_undoable(&self) -> bool {
        self.is_undoable
    }

    fn as_dense(&self) -> Option<impl Dense<u32>> {
        Some(self)
    }

    fn as_rank_moves(&self) -> Option<&dyn RankMoves> {
        self.claimed.as_ref().map(|_| self as _)
    }
}

impl Dense<u32> for Flips {
    fn bound(&self) -> u64 {
        BOUND.into()
    }

    fn rank(&self, &bits: &u32) -> u64 {
        bits.into()
    }

    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

impl RankMoves for Flips {
    fn append(&self, ranks: &[u32], next: &mut Vec<u32>) {
        self.asked.fetch_add(ranks.len() as u64, Relaxed);
        next.extend(self.stray.filter(|stray| ranks.contains(stray)).map(|_| BOUND));
        for mask in self.claimed.iter().flatten() {
            next.extend(ranks.iter().map(|rank| rank ^ mask));
        }
    }
}

fn search() -> Search {
    Search::new().solver(Solver::Bfs).store(Store::Dense)
}

#[test]
fn moves_on_ranks_find_what_moves_on_states_do() {
    let (mut exploring, mut solving) = (0, 0);
    for seed in 0..16 {
        let both = [true, false].map(|has_rank_moves| Flips::random(seed, has_rank_moves));
        let search = search().threads(1 + seed as usize % 2).keep_path(seed % 3 > 0);
        let [ours, theirs] = both.each_ref().map(|it| search.explore(it).unwrap());
        assert_eq!(ours.layers, theirs.layers, "seed {seed}");
        assert_eq!(ours.stats.generated, theirs.stats.generated, "seed {seed}");
        exploring += u32::from(both[0].asked.swap(0, Relaxed) > ours.states() / 2);

        let solve = |it| search.solve(it).unwrap().into_solution().unwrap();
        let [ours, theirs] = both.each_ref().map(solve);
        let summary = |it: statewave::Solution<_, _>| (it.cost(), it.moves().len());
        assert_eq!(ours.map(summary), theirs.map(summary), "seed {seed}");
        solving += u32::from(both[0].asked.load(Relaxed) > 0);
    }
    assert!(exploring > 8 && solving > 3, "{exploring} and {solving}");
}

#[test]
fn ranks_that_are_not_the_moves_are_an_error() {
    let masks = Vec::from_iter((0..18).map(|bit| 1 << bit));
    let flips = |claimed| Flips { masks: masks.clone(), claimed, ..Flips::random(0, false) };
    for (claimed, how) in [
        (masks[1..].to_vec(), "a move leads to rank 1, which is not given"),
        ([&masks[..], &[3]].concat(), "rank 3 is given, but no move leads to it"),
    ] {
        let flips = flips(Some(claimed));
        let result = search().explore(&flips).map(drop);
        let is_told =
            matches!(&result, Err(Error::Model(it)) if it.contains("`Problem::as_rank_moves`"));
        assert!(is_told, "{result:?}");
        let violation = Search::new().audit(&flips, 100).unwrap().violation.unwrap();
        assert_eq!((violation.law, violation.detail.as_str()), (Law::RankMoves, how));
    }
    let stray = Flips { stray: Some(0b01_0101_0101_0101_0101), ..flips(Some(masks.clone())) };
    let error = search().explore(&stray).unwrap_err().to_string();
    assert!(error.contains("gave 262144, but `Dense::bound` is 262144"), "{error}");
    let audit = Search::new().audit(&flips(Some(masks.clone())), 100).unwrap();
    assert!(audit.violation.is_none() && audit.laws.contains(&Law::RankMoves));
}
