//! Chance, against trying every policy.

use std::ops::RangeInclusive;

use fastrand::Rng;
use statewave::{
    Chance, Cost, Error, Gain, Measure, Moves, Odds, Problem, Scoring, Search, Solver, Status,
};

use crate::stores;

/// The node, the weight and the cost of each outcome.
type Lottery = Vec<(usize, f64, Cost)>;

#[derive(Clone, Debug, Default)]
struct Process {
    choices: Vec<Vec<Lottery>>,
    goals: Vec<usize>,
    measure: Measure,
    /// If it is scored: each node's worth. A move then loses its cost, but gains it if it leads to a
    /// higher node and the process `climbs`.
    worths: Vec<Gain>,
    climbs: bool,
}

impl Problem for Process {
    type State = usize;
    type Move = (u64, f64, Cost);

    fn starts(&self) -> impl IntoIterator<Item = usize> {
        [0]
    }
    fn is_goal(&self, node: &usize) -> bool {
        self.goals.contains(node)
    }
    fn successors(&self, &node: &usize, out: &mut impl Moves<usize, Self::Move>) {
        for (choice, lottery) in (0..).zip(&self.choices[node]) {
            lottery
                .iter()
                .for_each(|&(to, weight, cost)| out.push((choice, weight, cost), cost, to));
        }
    }
    fn costs(&self) -> RangeInclusive<Cost> {
        0..=9
    }
    fn measure(&self) -> Measure {
        self.measure
    }
    fn as_dense(&self) -> Option<impl statewave::Dense<usize>> {
        Some(self)
    }
    fn as_chance(&self) -> Option<impl Chance<usize, Self::Move>> {
        Some(self)
    }
    fn as_scoring(&self) -> Option<impl Scoring<usize, Self::Move>> {
        (!self.worths.is_empty()).then_some(self)
    }
}

impl statewave::Dense<usize> for Process {
    fn bound(&self) -> u64 {
        self.choices.len() as u64
    }
    fn rank(&self, &node: &usize) -> u64 {
        node as u64
    }
    fn unrank(&self, rank: u64) -> usize {
        rank as usize
    }
}

impl Chance<usize, (u64, f64, Cost)> for Process {
    fn odds(&self, _: &usize, moves: &[(u64, f64, Cost)]) -> impl IntoIterator<Item = Odds> {
        moves.iter().map(|&(choice, weight, _)| Odds { choice, weight })
    }
}

impl Scoring<usize, (u64, f64, Cost)> for Process {
    fn gain(&self, from: &usize, &(.., cost): &(u64, f64, Cost), to: &usize) -> Gain {
        cost.cast_signed() * if self.climbs && to > from { 1 } else { -1 }
    }
    fn worth(&self, &goal: &usize) -> Gain {
        self.worths[goal]
    }
}

impl Process {
    /// With free cycles, traps, dead ends and outcomes that never happen.
    fn random(rng: &mut Rng) -> Self {
        let (nodes, dearest) = (rng.usize(2..=6), rng.choice([0, 1, 9]).unwrap());
        let lottery = |rng: &mut Rng| {
            let mut outcome =
                |least| (rng.usize(..nodes), rng.u8(least..4).into(), rng.u64(0..=dearest));
            let outcomes = [outcome(1), outcome(0), outcome(0)];
            outcomes[..rng.usize(1..=3)].to_vec()
        };
        let choices = (0..nodes).map(|_| (0..rng.u8(0..=3)).map(|_| lottery(rng)).collect());
        let choices = choices.collect();
        Self { choices, goals: vec![nodes - 1, rng.usize(1..nodes)], ..Self::default() }
    }

    /// The probability of stopping at a goal and the expected total, when each node always makes one
    /// choice, or stops. It squares the matrix of steps until all that will end has ended.
    fn play(&self, policy: &[Option<&Lottery>]) -> (f64, f64) {
        let nodes = policy.len();
        let (mut steps, mut totals) = (vec![vec![0.0; nodes]; nodes], vec![0.0; nodes]);
        let mut ended = vec![0.0; nodes];
        for (node, lottery) in policy.iter().enumerate() {
            let Some(lottery) = lottery else {
                ended[node] = f64::from(u8::from(self.is_goal(&node)));
                totals[node] = self.worths.get(node).map_or(0.0, |&worth| worth as f64);
                continue;
            };
            let sum: f64 = lottery.iter().map(|outcome| outcome.1).sum();
            for &(to, weight, cost) in *lottery {
                let gain = self.gain(&node, &(0, weight, cost), &to);
                steps[node][to] += weight / sum;
                totals[node] += weight / sum * gain as f64;
            }
        }
        for _ in 0..22 {
            let after = |values: &[f64], row: &[f64]| {
                row.iter().zip(values).map(|(a, b)| a * b).sum::<f64>()
            };
            [ended, totals] = [ended, totals].map(|values| {
                (0..nodes).map(|node| values[node] + after(&values, &steps[node])).collect()
            });
            let column = |to: usize| Vec::from_iter(steps.iter().map(|row| row[to]));
            steps = steps
                .iter()
                .map(|row| (0..nodes).map(|to| after(&column(to), row)).collect())
                .collect();
        }
        (ended[0], totals[0])
    }

    fn best(&self) -> Option<f64> {
        let mut policies = vec![Vec::new()];
        for (node, lotteries) in self.choices.iter().enumerate() {
            let goes_on = !self.is_goal(&node) || !self.worths.is_empty();
            let mut options = Vec::from_iter(lotteries.iter().filter(|_| goes_on).map(Some));
            options.extend((options.is_empty() || self.is_goal(&node)).then_some(None));
            let longer = |policy: &Vec<_>| {
                Vec::from_iter(options.iter().map(|it| [&policy[..], &[*it]].concat()))
            };
            policies = policies.iter().flat_map(longer).collect();
        }
        let value = |(probability, total): (f64, f64)| match self.measure {
            Measure::Probability => Some(probability),
            _ => (probability > 1.0 - 1e-9).then_some(total),
        };
        let best = policies.iter().filter_map(|policy| value(self.play(policy))).reduce(f64::max);
        best.map(|best| if self.worths.is_empty() { best.abs() } else { best })
    }
}

fn solve(search: &Search, process: &Process) -> Result<Option<f64>, Error> {
    let solution = search.solve(process)?.into_solution()?;
    Ok(solution.map(|solution| solution.expectation().unwrap().value()))
}

fn is_near(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 1.01e-9 * expected.abs().max(1.0)
}

#[test]
fn every_question_agrees_with_the_best_policy() {
    let (mut rng, mut solved, mut refused) = (Rng::with_seed(1), [0; 4], 0);
    for round in 0..1200 {
        let mut process = Process::random(&mut rng);
        match round % 4 {
            0 => {}
            1 => process.measure = Measure::Probability,
            kind => {
                process.worths = process.choices.iter().map(|_| rng.i64(-9..=9)).collect();
                process.climbs = kind == 3;
            }
        }
        let search = stores().nth(round / 4 % 5).unwrap();
        match (solve(&search, &process), process.best()) {
            (Err(Error::Unsupported(why)), _) if process.climbs && why.contains("for ever") => {
                refused += 1
            }
            (Ok(None), None) => {}
            (Ok(Some(found)), Some(best)) if is_near(found, best) => solved[round % 4] += 1,
            other => panic!("{other:?} in {process:?}"),
        }
    }
    assert!(solved.iter().all(|&count| count > 50) && refused > 0, "{solved:?} {refused}");
}

/// A walk to the right or, as likely, back to `fall(node)`; with `idles`, also a worse choice.
fn walk(len: usize, fall: fn(usize) -> usize, idles: bool) -> Process {
    let choices = (0..=len).map(|node| {
        let lottery = |cost| vec![((node + 1).min(len), 1.0, cost), (fall(node), 1.0, cost)];
        if idles { vec![lottery(2), lottery(1)] } else { vec![lottery(1)] }
    });
    Process { choices: choices.collect(), goals: vec![len], ..Process::default() }
}

#[test]
fn long_play_is_valued_exactly_or_refused() {
    let search = Search::new().time_limit(std::time::Duration::from_secs(60));
    let value = |process| solve(&search, &process).map(Option::unwrap);
    let back = |node: usize| node.saturating_sub(1);
    assert!(is_near(value(walk(10_000, back, false)).unwrap(), 10_000.0 * 10_001.0));
    assert!(is_near(value(walk(300, back, true)).unwrap(), 300.0 * 301.0));
    assert!(is_near(value(walk(60, |_| 0, false)).unwrap(), 2f64.powi(61) - 2.0));
    let error = value(walk(30, |_| 0, true)).unwrap_err().to_string();
    assert!(error.contains("ask for less precision"), "{error}");
    let error = value(walk(200, |_| 0, true)).unwrap_err().to_string();
    assert!(error.contains("rounding hides its value"), "{error}");
}

/// Early policies drift backwards here, and many choices tie.
#[test]
fn long_boards_with_many_snakes_are_valued_or_refused() {
    let (search, rng) = (Search::new(), &mut Rng::with_seed(1));
    let (search, mut valued) = (search.time_limit(std::time::Duration::from_secs(60)), 0);
    for round in 0..40 {
        let (last, back) = (1500, [8, 30, 60][round % 3]);
        let mut lands = Vec::from_iter(0..=last);
        for at in (2..last).step_by([5, 10][round % 2]) {
            lands[at] = at.saturating_sub(rng.usize(1..=back));
        }
        let dice = [3, 6, 9].map(|most| Vec::from_iter((0..4).map(|_| rng.usize(1..=most))));
        let throw = |at: usize, die: &Vec<usize>| {
            Vec::from_iter(die.iter().map(|face| (lands[(at + face).min(last)], 1.0, 1)))
        };
        let choices = (0..=last).map(|at| dice.iter().map(|die| throw(at, die)).collect());
        let process =
            Process { choices: choices.collect(), goals: vec![last], ..Process::default() };
        match solve(&search, &process) {
            Ok(Some(found)) if found < 1000.0 => {
                let mut turns = vec![0.0; last + 1];
                for at in (0..1000).flat_map(|_| (0..last).rev()) {
                    let total = |throw: &Lottery| throw.iter().map(|it| turns[it.0]).sum::<f64>();
                    let least = process.choices[at].iter().map(total).fold(f64::MAX, f64::min);
                    turns[at] = 1.0 + least / 4.0;
                }
                assert!(is_near(found, turns[0]), "round {round}: {found} {}", turns[0]);
                valued += 1;
            }
            Ok(_) => {}
            Err(error) => assert!(error.to_string().contains("rounding"), "round {round}: {error}"),
        }
    }
    assert!(valued > 15, "{valued}");
}

#[test]
fn what_does_not_apply_is_refused() {
    let process = walk(3, |_| 0, false);
    for &solver in Solver::ALL {
        let fits = matches!(solver, Solver::Auto | Solver::ValueIteration);
        assert_eq!(Search::new().solver(solver).solve(&process).is_ok(), fits, "{solver}");
    }
    let search = Search::new();
    assert!(search.optimal(&process).is_err() && search.table(&process).is_err());
    assert!(search.solutions(&process).next().unwrap().is_err());
    assert!(search.clone().cost_limit(99).solve(&process).is_err());
    let stopped = search.state_limit(100).solve(&walk(9999, |_| 0, false)).unwrap();
    assert!(matches!(stopped.status, Status::Stopped(_)));
    for weight in [0.0, -1.0, f64::NAN] {
        let wrong = Process { choices: vec![vec![vec![(0, weight, 1)]]], ..Process::default() };
        assert!(matches!(Search::new().solve(&wrong), Err(Error::Model(_))), "{weight}");
    }
}
