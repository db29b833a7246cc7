//! Searches on disk. Real kills and memory limits are tested with the command line.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use statewave::{Disk, Error, Search, Solver};

use crate::graph::Graph;
use crate::threads::wide;

fn on_disk(folder: &Path) -> Search {
    Search::new().disk(Disk::new(folder, "a graph"))
}

/// The name and the bytes of each file.
fn files(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let read = |file: fs::DirEntry| {
        (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())
    };
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|file| read(file.unwrap())).collect();
    files.sort();
    files
}

fn chain() -> Graph {
    let edges: Vec<_> = (0..9).map(|node| (node, node + 1, 1)).collect();
    Graph::new(10, &edges, &[0], &[9])
}

#[test]
fn a_search_that_is_stopped_again_and_again_gives_the_result_of_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    let random = (0..120).map(|seed| Graph::random(&mut Rng::with_seed(seed), 200));
    let mut resumed = 0;
    for graph in
        random.filter(|graph| graph.costs.0 == graph.costs.1).chain([wide(false), wide(true)])
    {
        let depths = Arc::new(Mutex::new(Vec::new()));
        let told = Arc::clone(&depths);
        let disk = Disk::new(folder.path(), "a graph")
            .on_resume(move |depth| told.lock().unwrap().push(depth));
        let (search, alone) = (Search::new().disk(disk), Search::new().explore(&graph).unwrap());
        let limits = || [4, 3, 2].map(|part| alone.states() / part).into_iter();
        let explore = |is_broken: bool| {
            for limit in limits().filter(|_| is_broken) {
                let part = search.clone().state_limit(limit).explore(&graph).unwrap();
                assert!(alone.layers.starts_with(&part.layers));
            }
            let whole = search.explore(&graph).unwrap();
            assert_eq!(
                (&whole.layers, whole.stats.generated),
                (&alone.layers, alone.stats.generated)
            );
            whole.deepest
        };
        assert_eq!(explore(true), explore(false));
        let solve = |is_broken: bool| {
            limits()
                .filter(|_| is_broken)
                .for_each(|limit| _ = search.clone().state_limit(limit).solve(&graph).unwrap());
            let solution = search.solve(&graph).unwrap().into_solution().unwrap();
            assert_eq!(solution.as_ref().map(|it| it.cost()), graph.optimum());
            solution.inspect(|it| graph.replay(it)).map(|it| it.states().to_vec())
        };
        assert_eq!(solve(true), solve(false));
        assert_eq!(files(folder.path()), []);
        resumed += depths.lock().unwrap().iter().filter(|&&depth| depth > 0).count();
    }
    assert!(resumed > 20, "{resumed}");
}

#[test]
fn another_search_is_refused_and_nothing_is_touched() {
    let (folder, graph) = (tempfile::tempdir().unwrap(), chain());
    let (folder, search) = (folder.path(), on_disk(folder.path()));
    fs::write(folder.join("layer-1.txt"), "mine").unwrap();
    assert!(search.clone().cost_limit(4).explore(&graph).unwrap().stopped.is_some());
    let before = files(folder);
    let others = [
        search.solve(&graph).err(),
        search.explore(&Graph { starts: vec![1], ..chain() }).err(),
        search.clone().disk(Disk::new(folder, "another")).explore(&graph).err(),
    ];
    for error in others {
        assert!(
            matches!(&error, Some(Error::File(it)) if it.contains("another search")),
            "{error:?}"
        );
    }
    assert_eq!(files(folder), before);
    assert_eq!(search.explore(&graph).unwrap().states(), 10);
    assert_eq!(files(folder), [("layer-1.txt".to_owned(), b"mine".to_vec())]);
}

#[test]
fn every_damaged_byte_and_missing_file_is_refused() {
    let (folder, graph) = (tempfile::tempdir().unwrap(), chain());
    let search = on_disk(folder.path());
    search.clone().cost_limit(2).explore(&graph).unwrap();
    for (name, bytes) in files(folder.path()) {
        let path = folder.path().join(&name);
        let is_refused = |how| {
            let before = files(folder.path());
            assert!(matches!(search.explore(&graph), Err(Error::File(_))), "{name}: {how}");
            assert_eq!(files(folder.path()), before);
        };
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 2;
            fs::write(&path, damaged).unwrap();
            is_refused(format!("byte {at}"));
        }
        fs::write(&path, &bytes[..5]).unwrap();
        is_refused("cut short".to_owned());
        fs::remove_file(&path).unwrap();
        is_refused("missing".to_owned());
        fs::write(&path, bytes).unwrap();
    }
    assert_eq!(search.explore(&graph).unwrap().states(), 10);
}

#[test]
fn a_folder_in_use_is_refused() {
    let (folder, graph) = (tempfile::tempdir().unwrap(), chain());
    on_disk(folder.path()).cost_limit(2).explore(&graph).unwrap();
    let (second, error) = (on_disk(folder.path()), Arc::new(Mutex::new(None)));
    let seen = Arc::clone(&error);
    let meanwhile = move |_| *seen.lock().unwrap() = second.explore(&chain()).err();
    Search::new()
        .disk(Disk::new(folder.path(), "a graph").on_resume(meanwhile))
        .explore(&graph)
        .unwrap();
    assert!(matches!(&*error.lock().unwrap(), Some(Error::File(it)) if it.contains("in use")));
}

#[test]
fn only_breadth_first_search_runs_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let unequal = Graph::new(3, &[(0, 1, 1), (1, 2, 5)], &[0], &[2]);
    let search = on_disk(folder.path());
    for error in
        [search.solve(&unequal).err(), search.clone().solver(Solver::AStar).solve(&chain()).err()]
    {
        assert!(matches!(error, Some(Error::Unsupported(it)) if it.contains("runs only `bfs`")));
    }
    assert_eq!(files(folder.path()), []);
}

/// Gives a journal the number of the first format.
fn make_first_format(folder: &Path) {
    let path = folder.join("journal.statewave");
    let mut journal = fs::read(&path).unwrap();
    journal[16] = 1;
    let checksum = crc32fast::hash(&journal[..28]).to_le_bytes();
    journal[28..32].copy_from_slice(&checksum);
    fs::write(path, journal).unwrap();
}

#[test]
fn layers_of_the_first_format_are_tested_unless_their_name_is_known() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (disk, is_repeated) in [
        (Disk::new(folder, "a graph"), false),
        (Disk::new(folder, "new").formerly("a graph"), false),
        (Disk::new(folder, "new"), true),
    ] {
        on_disk(folder).cost_limit(5).explore(&chain()).unwrap();
        make_first_format(folder);
        let before = files(folder);
        let resumed = Arc::new(Mutex::new(Vec::new()));
        let told = Arc::clone(&resumed);
        let search = Search::new().disk(disk.on_resume(move |at| told.lock().unwrap().push(at)));
        if is_repeated {
            let mut forked = chain();
            forked.out[2].push((9, 1));
            let refusal = search.explore(&forked).unwrap_err().to_string();
            assert!(refusal.contains("another search"), "{refusal}");
            assert_eq!(files(folder), before);
        }
        search.clone().cost_limit(7).explore(&chain()).unwrap();
        assert_eq!(folder.join("again-journal.statewave").exists(), is_repeated);
        assert_eq!(search.explore(&chain()).unwrap().layers, [1; 10]);
        let resumed = resumed.lock().unwrap();
        assert!(
            matches!(resumed[..], [first @ (5..), second] if second == first + 2),
            "{resumed:?}"
        );
        assert_eq!(files(folder), []);
    }
}

#[test]
fn what_a_loss_of_power_leaves_of_a_write_is_no_damage() {
    let folder = tempfile::tempdir().unwrap();
    let (search, path) = (on_disk(folder.path()), folder.path().join("journal.statewave"));
    fs::write(&path, [0; 32]).unwrap();
    search.clone().cost_limit(4).explore(&chain()).unwrap();
    let mut journal = fs::read(&path).unwrap();
    let finished = journal.len() / 32 - 1;
    journal.extend([0; 64]);
    fs::write(&path, journal).unwrap();
    fs::write(folder.path().join(format!("layer-{finished}.statewave")), "half").unwrap();
    assert_eq!(search.explore(&chain()).unwrap().layers, [1; 10]);
}
