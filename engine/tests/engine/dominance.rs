//! Searches that drop dominated states, against those that keep them all.

use std::ops::RangeInclusive;

use fastrand::Rng;
use statewave::{
    Cost, Dominance, Error, Gain, Law, Moves, Problem, Score, Scoring, Search, Solver,
};

/// A town, and what is in three tanks.
type Place = (u8, [i8; 3]);

/// Roads that have a price, and fill or drain tanks that must not run dry.
#[derive(Clone, Debug)]
struct Tanks {
    roads: Vec<(u8, u8, i8, [i8; 3])>,
    tanks: usize,
    is_scored: bool,
    /// 1, or -1 for the false claim that less is never worse.
    sign: i64,
}

impl Tanks {
    const FULL: i8 = 6;

    fn random(rng: &mut Rng) -> Self {
        let (towns, tanks, is_scored) = (rng.u8(2..9), rng.usize(0..=3), rng.bool());
        let least = if is_scored { -rng.i8(0..3) } else { 0 };
        let road = |_| {
            let change = std::array::from_fn(|tank| if tank < tanks { rng.i8(-3..=2) } else { 0 });
            (rng.u8(..towns), rng.u8(..towns), rng.i8(least..6), change)
        };
        Self { roads: (0..towns * 3).map(road).collect(), tanks, is_scored, sign: 1 }
    }
}

impl Problem for Tanks {
    type State = Place;
    type Move = i8;

    fn starts(&self) -> impl IntoIterator<Item = Place> {
        [(0, [4; 3])]
    }

    fn is_goal(&self, &(town, fuel): &Place) -> bool {
        town == 1 && fuel[0] >= 2
    }

    fn successors(&self, &(town, fuel): &Place, out: &mut impl Moves<Place, i8>) {
        for &(_, to, price, change) in self.roads.iter().filter(|road| road.0 == town) {
            let left = std::array::from_fn(|tank| (fuel[tank] + change[tank]).min(Self::FULL));
            if left.iter().all(|&left| left >= 0) {
                out.push(price, price.unsigned_abs().into(), (to, left));
            }
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        0..=5
    }

    fn as_scoring(&self) -> Option<impl Scoring<Place, i8>> {
        self.is_scored.then_some(self)
    }

    fn as_dominance(&self) -> Option<impl Dominance<Place>> {
        Some(self)
    }
}

impl Scoring<Place, i8> for Tanks {
    fn gain(&self, _: &Place, &price: &i8, _: &Place) -> Gain {
        (-price).into()
    }

    fn worth(&self, (_, fuel): &Place) -> Gain {
        fuel.iter().map(|&left| Gain::from(left)).sum()
    }
}

impl Dominance<Place> for Tanks {
    fn resources(&self) -> usize {
        self.tanks
    }

    fn split(&self, (_, fuel): &mut Place, amounts: &mut [i64]) {
        for (amount, left) in amounts.iter_mut().zip(fuel) {
            *amount = self.sign * i64::from(std::mem::take(left));
        }
    }
}

#[test]
fn dominance_saves_work_and_changes_no_answer() {
    let (mut work, mut whole_work, mut unbounded) = (0, 0, 0);
    for seed in 0..4000 {
        let tanks = Tanks::random(&mut Rng::with_seed(seed));
        let solve = |solver| {
            let report = Search::new().solver(solver).solve(&tanks).unwrap();
            let stats = report.stats.clone();
            (report.into_solution().unwrap().map(|best| (best.cost(), best.score())), stats)
        };
        let (expected, whole) =
            solve(if tanks.is_scored { Solver::Dynamic } else { Solver::Dijkstra });
        let (found, stats) = solve(Solver::Auto);
        assert_eq!((found, stats.solver), (expected, Solver::Pareto), "seed {seed}");
        assert_eq!(solve(Solver::Beam).0, expected, "seed {seed}");
        (work, whole_work) = (work + stats.expanded, whole_work + whole.expanded);
        unbounded += u32::from(found == Some((0, Some(Score::Unbounded))));
    }
    assert!(work * 3 < whole_work && unbounded > 20, "{work} of {whole_work}, {unbounded}");
}

#[test]
fn the_audit_and_the_search_catch_any_claim_that_would_change_the_answer() {
    let mut caught = 0;
    for seed in 0..400 {
        let honest = Tanks::random(&mut Rng::with_seed(seed));
        assert_eq!(Search::new().audit(&honest, 5000).unwrap().violation, None, "seed {seed}");
        let liar = Tanks { sign: -1, ..honest.clone() };
        let best = |tanks| {
            let solution = Search::new().solve(tanks)?.into_solution()?;
            Ok::<_, Error>(solution.map(|solution| (solution.cost(), solution.score())))
        };
        if let Err(error) = best(&liar).inspect(|found| assert_eq!(*found, best(&honest).unwrap()))
        {
            assert!(error.to_string().contains("`better`"), "seed {seed}: {error}");
            let violation = Search::new().audit(&liar, 5000).unwrap().violation;
            assert_eq!(violation.map(|found| found.law), Some(Law::Dominance), "seed {seed}");
            caught += 1;
        }
    }
    assert!(caught > 10, "{caught}");
}

/// Choose items within two budgets, where nearly every choice is on the front of its class.
struct Bags(Vec<[i64; 3]>);

impl Problem for Bags {
    type State = (usize, [i64; 2]);
    type Move = Gain;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        [(0, [150, 150])]
    }

    fn is_goal(&self, state: &Self::State) -> bool {
        state.0 == self.0.len()
    }

    fn successors(&self, &(at, [a, b]): &Self::State, out: &mut impl Moves<Self::State, Gain>) {
        let Some(&[one, other, value]) = self.0.get(at) else { return };
        out.push(0, 1, (at + 1, [a, b]));
        if one <= a && other <= b {
            out.push(value, 1, (at + 1, [a - one, b - other]));
        }
    }

    fn as_scoring(&self) -> Option<impl Scoring<Self::State, Gain>> {
        Some(self)
    }

    fn as_dominance(&self) -> Option<impl Dominance<Self::State>> {
        Some(self)
    }
}

impl Scoring<(usize, [i64; 2]), Gain> for Bags {
    fn gain(&self, _: &(usize, [i64; 2]), &value: &Gain, _: &(usize, [i64; 2])) -> Gain {
        value
    }
}

impl Dominance<(usize, [i64; 2])> for Bags {
    fn resources(&self) -> usize {
        2
    }

    fn split(&self, state: &mut (usize, [i64; 2]), amounts: &mut [i64]) {
        amounts.copy_from_slice(&std::mem::take(&mut state.1));
    }
}

#[test]
fn large_fronts_of_several_resources_change_no_answer() {
    let mut rng = Rng::with_seed(1);
    let item = |_| [rng.i64(1..40), rng.i64(1..40), rng.i64(0..30)];
    let bags = Bags((0..24).map(item).map(|[a, b, more]| [a, b, a + b + more]).collect());
    let [fronts, whole] = [Solver::Pareto, Solver::Dynamic].map(|solver| {
        let report = Search::new().solver(solver).solve(&bags).unwrap();
        (report.stats.expanded, report.into_solution().unwrap().unwrap().score())
    });
    assert_eq!(fronts.1, whole.1);
    assert!((24 * 200..whole.0 / 2).contains(&fronts.0), "{} of {}", fronts.0, whole.0);
}
