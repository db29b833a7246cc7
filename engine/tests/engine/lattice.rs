//! The search by blocks of cells, against the same problems searched state by state.

use fastrand::Rng;
use statewave::{Dense, Error, Lattice, Law, Moves, Problem, Search, Solver, Store};

const SIDES: [(i32, i32); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];

/// Ranks from `open.len()` on are doors: starts outside the map, each of which leads to one cell.
#[derive(Clone)]
struct Map {
    columns: usize,
    open: Vec<bool>,
    steps: Vec<(i32, i32)>,
    starts: Vec<usize>,
    doors: Vec<usize>,
    goals: Vec<usize>,
    /// The steps that it tells the engine, if it has a lattice.
    claimed: Option<Vec<(i32, i32)>>,
    /// The goals whose blocks it tells, if it does.
    told_goals: Option<Vec<usize>>,
}

impl Map {
    fn random(rng: &mut Rng) -> Self {
        let columns = *rng.choice(&[1, 7, 64, 125, 131, 500]).unwrap();
        let cells = (rng.usize(17_000..20_000) / columns + 1) * columns;
        let (walls, is_winding) = (rng.u8(..45), rng.u8(..4) == 0);
        let is_open = |cell: usize| match (cell / columns, cell % columns) {
            (row, _) if is_winding && row % 2 == 0 => true,
            (row, column) if is_winding => column == if row % 4 == 1 { columns - 1 } else { 0 },
            _ => rng.u8(..100) >= walls,
        };
        let open = Vec::from_iter((0..cells).map(is_open));
        let (mut steps, reach) = (Vec::new(), *rng.choice(&[1, 2, 8]).unwrap());
        let is_undoable = rng.u8(..4) > 0;
        for _ in 0..rng.usize(1..6) {
            let (down, right) = (rng.i32(-reach..=reach), rng.i32(-reach..=reach));
            steps.push((down, right));
            steps.extend(is_undoable.then_some((-down, -right)));
        }
        let diagonals = [(1, 1), (-1, -1), (1, -1), (-1, 1)];
        let steps = match rng.usize(..6) {
            pairs @ ..3 => [&SIDES[..], &diagonals[..2 * pairs]].concat(),
            _ => steps,
        };
        let doors =
            (0..rng.usize(..3)).map(|_| rng.usize(..cells)).filter(|&it| open[it]).collect();
        let starts = (0..rng.usize(..3)).map(|_| rng.usize(..cells)).collect();
        let goals: Vec<_> = (0..rng.usize(..6)).map(|_| rng.usize(..cells)).collect();
        let told_goals = rng.bool().then(|| goals.clone());
        Self {
            columns,
            open,
            claimed: Some(steps.clone()),
            steps,
            starts,
            doors,
            goals,
            told_goals,
        }
    }
}

impl Problem for Map {
    type State = usize;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = usize> {
        self.starts.iter().copied().chain((self.open.len()..).take(self.doors.len()))
    }

    fn is_goal(&self, cell: &usize) -> bool {
        self.goals.contains(cell)
    }

    fn successors(&self, &from: &usize, out: &mut impl Moves<usize, ()>) {
        if let Some(door) = from.checked_sub(self.open.len()) {
            return out.push((), 3, self.doors[door]);
        }
        let columns = self.columns as i32;
        for (down, right) in &self.steps {
            let (row, column) = (from as i32 / columns + down, from as i32 % columns + right);
            let to = (row * columns + column) as usize;
            if (0..columns).contains(&column) && self.open.get(to) == Some(&true) {
                out.push((), 3, to);
            }
        }
    }

    fn costs(&self) -> std::ops::RangeInclusive<u64> {
        3..=3
    }

    fn as_dense(&self) -> Option<impl Dense<usize>> {
        Some(self)
    }

    fn as_lattice(&self) -> Option<&dyn Lattice> {
        self.claimed.as_ref().map(|_| self as _)
    }
}

impl Dense<usize> for Map {
    fn bound(&self) -> u64 {
        (self.open.len() + self.doors.len()) as u64
    }

    fn rank(&self, &cell: &usize) -> u64 {
        cell as u64
    }

    fn unrank(&self, rank: u64) -> usize {
        rank as usize
    }
}

impl Lattice for Map {
    fn size(&self) -> (usize, usize) {
        (self.open.len() / self.columns, self.columns)
    }

    fn steps(&self) -> &[(i32, i32)] {
        self.claimed.as_deref().unwrap()
    }

    fn is_open(&self, (row, column): (usize, usize)) -> bool {
        self.open[row * self.columns + column]
    }

    fn may_have_goal(&self, (top, left): (usize, usize)) -> bool {
        let is_within = |goal: &usize| {
            (goal / self.columns / 8, goal % self.columns / 8) == (top / 8, left / 8)
        };
        self.told_goals.as_ref().is_none_or(|goals| goals.iter().any(is_within))
    }
}

fn search() -> Search {
    Search::new().solver(Solver::Bfs).store(Store::Dense)
}

#[test]
fn blocks_of_cells_find_what_single_states_do() {
    let (mut by_blocks, mut solved) = (0, 0);
    for seed in 0..400 {
        let map = Map::random(&mut Rng::with_seed(seed));
        let plain = Map { claimed: None, ..map.clone() };
        let search = search().keep_path(seed % 3 > 0);
        let [ours, theirs] = [&map, &plain].map(|it| search.solve(it).unwrap());
        by_blocks += u32::from(ours.stats.generated < theirs.stats.generated / 2);
        let stored = [ours.stats.stored, theirs.stats.stored];
        let costs = [ours, theirs].map(|it| it.into_solution().unwrap().map(|it| it.cost()));
        assert_eq!(costs[0], costs[1], "seed {seed}");
        assert!(costs[0].is_some() || stored[0] == stored[1], "seed {seed}: {stored:?}");
        solved += u32::from(costs[0].is_some());

        let [ours, theirs] = [&map, &plain].map(|it| search.nearest_goals(it, 6).unwrap());
        assert!(ours.is_sorted_by_key(|goal| goal.1), "seed {seed}");
        assert!(ours.len() == theirs.len() && ours.iter().all(|it| theirs.contains(it)), "{seed}");
    }
    assert!(by_blocks > 100 && solved > 100, "{by_blocks} and {solved}");
}

fn open_ground() -> Map {
    let (open, steps, doors) = (vec![true; 400 * 400], SIDES.to_vec(), Vec::new());
    let (starts, goals) = (vec![0], vec![open.len() - 1]);
    Map {
        columns: 400,
        open,
        claimed: Some(steps.clone()),
        steps,
        starts,
        doors,
        goals,
        told_goals: None,
    }
}

#[test]
fn a_search_by_blocks_steps_and_tells_its_bound() {
    let map = open_ground();
    let (mut run, mut bounds) = (search().start(&map), Vec::new());
    while !run.step(1000) {
        bounds.push(run.progress().lower_bound);
    }
    assert_eq!(run.finish().unwrap().into_solution().unwrap().unwrap().cost(), 3 * 798);
    assert!(bounds.len() > 100 && bounds.is_sorted() && bounds.last() <= Some(&(3 * 798)));
}

#[test]
fn steps_that_are_not_the_moves_are_an_error() {
    for (claimed, how) in [
        ([&SIDES[..], &[(1, 1), (-1, -1)]].concat(), "a step leads to (1, 1), but no move does"),
        (vec![(0, 1), (0, -1)], "a move leads to (1, 0), but no step does"),
    ] {
        let map = Map { claimed: Some(claimed), ..open_ground() };
        let result = search().solve(&map).map(drop);
        assert!(matches!(&result, Err(Error::Model(it)) if it.contains(how)), "{result:?}");
        let violation = Search::new().audit(&map, 100).unwrap().violation.unwrap();
        assert_eq!((violation.law, violation.detail.as_str()), (Law::Lattice, how));
    }
    assert_eq!(Search::new().audit(&open_ground(), 100).unwrap().violation, None);
}

#[test]
fn an_audit_finds_a_goal_in_a_block_that_may_have_none() {
    let audit = |told| {
        let map = Map { goals: vec![9], told_goals: Some(vec![told]), ..open_ground() };
        Search::new().audit(&map, 100).unwrap().violation.map(|it| (it.law, it.state))
    };
    assert_eq!((audit(8), audit(7)), (None, Some((Law::Lattice, "9".to_owned()))));
}
