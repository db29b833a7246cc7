use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use statewave::{
    Cancel, Cost, Error, Heuristic, Limit, Moves, Packed, Problem, Reversible, Search, Solver,
    Status, Store,
};

/// An endless tree from the start, and another that leads to the goal. They never meet.
#[derive(Default)]
struct Endless {
    reversible: bool,
    /// Raised once this many states are expanded.
    cancel: Option<(u64, Cancel)>,
    expanded: AtomicU64,
}

impl Endless {
    fn branch<M: Default>(&self, state: u128, out: &mut impl Moves<u128, M>) {
        if let Some((after, cancel)) = &self.cancel
            && self.expanded.fetch_add(1, Relaxed) == *after
        {
            std::thread::scope(|scope| _ = scope.spawn(|| cancel.cancel()));
        }
        // The top bit stays, so a solver that dives deep never comes round to the goal.
        let even = state << 1 | state & 1 << 127;
        out.push(M::default(), 1, even);
        out.push(M::default(), 1, even + 1);
    }
}

impl Problem for Endless {
    type State = u128;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u128> {
        [2]
    }

    fn is_goal(&self, &state: &u128) -> bool {
        state == 3
    }

    fn successors(&self, &state: &u128, out: &mut impl Moves<u128, ()>) {
        self.branch(state, out);
    }

    fn as_packed(&self) -> Option<impl Packed<u128>> {
        Some(self)
    }

    fn as_reversible(&self) -> Option<impl Reversible<u128>> {
        self.reversible.then_some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<u128>> {
        Some(self)
    }
}

impl Packed<u128> for Endless {
    fn width(&self) -> usize {
        16
    }

    fn pack(&self, state: &u128, bytes: &mut [u8]) {
        bytes.copy_from_slice(&state.to_le_bytes());
    }

    fn unpack(&self, bytes: &[u8], state: &mut u128) {
        *state = u128::from_le_bytes(bytes.try_into().unwrap());
    }
}

impl Reversible<u128> for Endless {
    fn goals(&self) -> impl IntoIterator<Item = u128> {
        [3]
    }

    fn predecessors(&self, &state: &u128, out: &mut impl Moves<u128, ()>) {
        self.branch(state, out);
    }
}

impl Heuristic<u128> for Endless {
    fn estimate(&self, _: &u128) -> Option<Cost> {
        Some(0)
    }
}

/// Asserts that every solver and store stops at `limit`, having proved at least `least`.
fn all_stop(limit: Limit, least: Cost, limited: impl Fn(Search, &mut Endless) -> Search) {
    for solver in crate::path_solvers() {
        for (store, reversible) in
            [(Store::Hashed, true), (Store::Packed, true), (Store::Hashbrown, false)]
        {
            let mut problem = Endless {
                reversible: reversible || solver == Solver::Bidirectional,
                ..Endless::default()
            };
            let search = limited(Search::new().solver(solver).store(store), &mut problem);
            let Status::Stopped(stop) = search.solve(&problem).unwrap().status else {
                panic!("{search:?}")
            };
            assert_eq!(stop.limit, limit, "{search:?}");
            let dives = matches!(solver, Solver::DepthFirst | Solver::Beam) && limit != Limit::Cost;
            assert!(
                stop.lower_bound >= if dives { least.min(1) } else { least },
                "{search:?}: {stop:?}"
            );
            assert!(least == 0 || stop.stats.expanded > 0);
        }
    }
}

#[test]
fn an_endless_search_stops_at_each_limit() {
    all_stop(Limit::Cost, 9, |search, _| search.cost_limit(8));
    all_stop(Limit::States, 5, |search, _| search.state_limit(5000));
    all_stop(Limit::Time, 0, |search, _| search.time_limit(Duration::from_millis(5)));
    all_stop(Limit::Memory, 0, |search, _| search.memory_limit(1));
    all_stop(Limit::Cancelled, 5, |search, problem| {
        let (_, cancel) = problem.cancel.insert((5000, Cancel::new()));
        search.cancelled_by(cancel)
    });
}

#[test]
fn the_state_limit_is_kept_closely() {
    for solver in crate::path_solvers() {
        let problem = Endless { reversible: true, ..Endless::default() };
        let stats =
            Search::new().solver(solver).state_limit(100_000).solve(&problem).unwrap().stats;
        let counted = if matches!(solver, Solver::IdaStar | Solver::DepthFirst) {
            stats.expanded
        } else {
            stats.stored
        };
        assert!((100_000..100_010).contains(&counted), "{stats:?}");
    }
}

#[test]
fn tables_fields_and_counts_stop_too() {
    let (search, problem) = (Search::new().state_limit(1000), Endless::default());
    let errors = [
        search.table(&problem).err(),
        search.field(&problem, 2).err(),
        search.optimal(&problem).err(),
        search.hardest(&problem).err(),
        search.nearest_goals(&problem, 2).err(),
    ];
    for error in errors {
        assert!(matches!(error, Some(Error::Stopped(stop)) if stop.limit == Limit::States));
    }
    let exploration = search.explore(&problem).unwrap();
    assert_eq!(exploration.layers, [1, 2, 4, 8, 16, 32, 64, 128, 256]);
    assert!(exploration.stopped.is_some());
}

#[test]
fn playing_a_solution_from_elsewhere_again_stops_too() {
    struct Line;
    impl Problem for Line {
        type State = u32;
        type Move = ();
        fn starts(&self) -> impl IntoIterator<Item = u32> {
            [0]
        }
        fn is_goal(&self, &at: &u32) -> bool {
            at == 100_000
        }
        fn successors(&self, &at: &u32, out: &mut impl Moves<u32, ()>) {
            out.push((), 1, at + 1);
        }
    }
    let cancel = Cancel::new();
    let search = Search::new().cancelled_by(&cancel);
    let report = || {
        let best = Some((100_000, (0..=100_000).collect()));
        search.report_on(&Line, best, None, Default::default())
    };
    assert!(matches!(report().unwrap().status, Status::Solved(it) if it.moves().len() == 100_000));
    cancel.cancel();
    let Err(Error::Stopped(stop)) = report() else { panic!("it did not stop") };
    assert_eq!((stop.limit, stop.lower_bound), (Limit::Cancelled, 100_000));
}

#[test]
fn a_started_clock_is_shared_with_preparation() {
    let search = Search::new().time_limit(Duration::from_millis(2)).started();
    std::thread::sleep(Duration::from_millis(3));
    assert!(
        matches!(search.auxiliary().check_limits(), Err(Error::Stopped(stop)) if stop.limit == Limit::Time)
    );
}
