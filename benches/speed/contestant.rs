//! One contestant on one workload, as a process of its own that prints its answer.

use statewave::{Disk, Search, Store};

use crate::models::{ByteTiles, Hanoi, Map};
use crate::ours::{self, Able, Bare, Recycling};
use crate::peers::{self, pathfinding};
use crate::tiles::Tiles;

/// `who` is a peer, or a store, or `bare` for the hashed store with no abilities. A `+` after it
/// allows every core.
pub fn answer(workload: &str, who: &str, input: &str) -> u64 {
    let (who, threads) = who.strip_suffix('+').map_or((who, 1), |who| (who, 0));
    let search = &Search::new().threads(threads).store(who.parse().unwrap_or(Store::Hashed));
    let text = || std::fs::read_to_string(input).expect("the input is readable");
    let tiles = || Tiles::parse(&text());
    let on_heap = || ByteTiles((0..10).collect::<Vec<u8>>());
    let wide = || ByteTiles(std::array::from_fn::<u8, 64, _>(|place| place as u8));
    match (workload, who) {
        ("maze", "pathfinding") => pathfinding::shortest(&Map::<false>::read(input)),
        ("maze", "petgraph") => peers::petgraph(&Map::<false>::read(input)),
        ("maze", "bare") => ours::optimum(search, &Bare(Map::<false>::read(input))),
        ("terrain", "pathfinding") => pathfinding::cheapest(&Map::<true>::read(input)),
        ("terrain", "petgraph") => peers::petgraph(&Map::<true>::read(input)),
        ("terrain", "bare") => ours::optimum(search, &Bare(Map::<true>::read(input))),
        ("terrain", _) => ours::optimum(search, &Able(Map::<true>::read(input))),
        ("tiles", "pathfinding") => pathfinding::boards(&tiles()),
        ("tiles", "stateright") => peers::stateright(tiles()),
        ("tiles", "bare") => ours::states(search, &Bare(tiles())),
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
        ("a-star", "pathfinding") => pathfinding::informed(&tiles(), false),
        ("ida-star", "pathfinding") => pathfinding::informed(&tiles(), true),
        _ => panic!("no contestant {who} for {workload}"),
    }
}
