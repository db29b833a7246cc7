//! One contestant on one workload, as a process of its own that prints its answer.

use statewave::{Disk, Search, Solver, Store};

use crate::models::{ByteTiles, Hanoi, Map, Tiles};
use crate::ours::{self, Able, Bare, Informed, Recycling};
use crate::peers::{self, pathfinding};

/// Instances 2, 5 and 6 of Richard Korf's hundred (1985), first place in the lowest nibble.
const KORF: [u64; 3] = [0x6bf0_1732_e8c9_a45d, 0x0821_f65b_c93a_de74, 0xd40a_52b8_f63c_917e];

/// `who` is a peer, or a store, or `bare` for the hashed store with no abilities. A `+` after it
/// allows every core.
pub fn answer(workload: &str, who: &str, input: &str) -> u64 {
    let (who, threads) = who.strip_suffix('+').map_or((who, 1), |who| (who, 0));
    let search = &Search::new().threads(threads).store(who.parse().unwrap_or(Store::Hashed));
    let tiles = || Tiles::<2, 5>(Tiles::<2, 5>::SOLVED);
    let on_heap = || ByteTiles((0..10).collect::<Vec<u8>>());
    let wide = || ByteTiles(std::array::from_fn::<u8, 64, _>(|place| place as u8));
    let korf = |solve: &dyn Fn(Tiles<4, 4>) -> u64| KORF.into_iter().map(Tiles).map(solve).sum();
    let informed =
        |solver| korf(&|tiles| ours::optimum(&search.clone().solver(solver), &Informed(tiles)));
    match (workload, who) {
        ("maze", "pathfinding") => pathfinding::shortest(&Map::<false>::read(input)),
        ("maze", "petgraph") => peers::petgraph(&Map::<false>::read(input)),
        ("maze", "bare") => ours::optimum(search, &Bare(Map::<false>::read(input))),
        ("terrain", "pathfinding") => pathfinding::cheapest(&Map::<true>::read(input)),
        ("terrain", "petgraph") => peers::petgraph(&Map::<true>::read(input)),
        ("terrain", "bare") => ours::optimum(search, &Bare(Map::<true>::read(input))),
        ("terrain", _) => ours::optimum(search, &Able(Map::<true>::read(input))),
        ("tiles", "pathfinding") => pathfinding::states(&tiles()),
        ("tiles", "stateright") => peers::stateright(tiles()),
        ("tiles", "bare") => ours::states(search, &Bare(tiles())),
        ("tiles", _) => ours::states(search, &Able(tiles())),
        ("hanoi", "pathfinding") => pathfinding::states(&Hanoi::<12>),
        ("hanoi", "stateright") => peers::stateright(Hanoi::<12>),
        ("hanoi", "bare") => ours::states(search, &Bare(Hanoi::<12>)),
        ("hanoi", _) => ours::states(search, &Able(Hanoi::<12>)),
        ("hanoi-16", _) => {
            let search = search.clone().disk(Disk::new(input, workload)).memory_limit(1 << 30);
            ours::optimum(&search.keep_path(false), &Able(Hanoi::<16>))
        }
        ("heap-state", "pathfinding") => pathfinding::states(&on_heap()),
        ("heap-state", _) => ours::states(search, &Recycling(on_heap())),
        ("wide-state", "pathfinding") => pathfinding::states(&wide()),
        ("wide-state", _) => ours::states(search, &Recycling(wide())),
        ("a-star", "pathfinding") => korf(&|tiles| pathfinding::informed(&tiles, false)),
        ("a-star", _) => informed(Solver::AStar),
        ("ida-star", "pathfinding") => korf(&|tiles| pathfinding::informed(&tiles, true)),
        ("ida-star", _) => informed(Solver::IdaStar),
        _ => panic!("no contestant {who} for {workload}"),
    }
}
