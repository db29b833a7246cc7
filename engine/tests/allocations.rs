//! What the engine allocates, counted by the allocator of this test binary.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use fastrand::Rng;
use statewave::text::{Alphabet, Source};
use statewave::{Cost, Heuristic, Moves, Packed, Problem, Search, Solver, Store};

thread_local! {
    /// The number of allocations, and the size of the largest.
    static COUNTS: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (count, largest) = COUNTS.get();
        COUNTS.set((count + 1, largest.max(layout.size())));
        // SAFETY: the caller's promises are the ones that it needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn counted<T>(work: impl FnOnce() -> T) -> (T, (usize, usize)) {
    COUNTS.set((0, 0));
    (work(), COUNTS.get())
}

/// Twelve switches in a vector, all to be turned on.
struct Switches;

impl Problem for Switches {
    type State = Vec<u8>;
    type Move = usize;

    fn starts(&self) -> impl IntoIterator<Item = Vec<u8>> {
        [vec![0; 12]]
    }

    fn is_goal(&self, switches: &Vec<u8>) -> bool {
        !switches.contains(&0)
    }

    fn successors(&self, _: &Vec<u8>, out: &mut impl Moves<Vec<u8>, usize>) {
        (0..120).for_each(|mv| out.push_with(mv, 1, |next| next[mv % 12] ^= 1));
    }

    fn as_packed(&self) -> Option<impl Packed<Vec<u8>>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Vec<u8>>> {
        Some(self)
    }
}

impl Packed<Vec<u8>> for Switches {
    fn width(&self) -> usize {
        12
    }

    fn pack(&self, switches: &Vec<u8>, bytes: &mut [u8]) {
        bytes.copy_from_slice(switches);
    }

    fn unpack(&self, bytes: &[u8], switches: &mut Vec<u8>) {
        switches.copy_from_slice(bytes);
    }
}

impl Heuristic<Vec<u8>> for Switches {
    fn estimate(&self, _: &Vec<u8>) -> Option<Cost> {
        Some(0)
    }
}

#[test]
fn a_move_allocates_nothing() {
    let unfit = [
        Solver::Bidirectional,
        Solver::Pareto,
        Solver::Dynamic,
        Solver::AlphaBeta,
        Solver::ValueIteration,
    ];
    for &solver in Solver::ALL.iter().filter(|solver| !unfit.contains(solver)) {
        for store in [Store::Packed, Store::Hashed, Store::Hashbrown] {
            let search = Search::new().solver(solver).store(store).threads(1).state_limit(5000);
            let (report, (count, _)) = counted(|| search.solve(&Switches).unwrap());
            let moves = report.stats.generated as usize;
            assert!(moves > 400_000 && count < moves / 50, "{search:?}: {count} for {moves} moves");
        }
    }
}

#[test]
fn no_header_makes_the_reader_allocate_beyond_its_input() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..5000 {
        let mut size = || rng.u64(..) >> rng.u8(..64);
        let mut bytes = format!("{} {}\n", size(), size()).into_bytes();
        let pieces: [&[u8]; 4] = [b"..", b"\n", "…".as_bytes(), &[rng.u8(..)]];
        (0..rng.usize(..300)).for_each(|_| bytes.extend(rng.choice(pieces).unwrap()));
        let (_, (_, largest)) = counted(|| {
            Source::load("input", &bytes[..])?.read(false, |input| {
                let rows = input.number("the rows", 0..=usize::MAX)?;
                let columns = input.number("the columns", 0..=usize::MAX)?;
                input.grid(&Alphabet::new("."), rows, columns)
            })
        });
        assert!(largest <= 1024 + 16 * bytes.len(), "{largest} bytes for {bytes:?}");
    }
}
