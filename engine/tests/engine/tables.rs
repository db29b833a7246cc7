use std::collections::HashSet;

use fastrand::Rng;
use statewave::{Error, Search, Solver, Tables};

use crate::games::{fixpoint, random_game};
use crate::graph::Graph;
use crate::stores;

fn save(graph: &Graph, search: Search, path: &std::path::Path) {
    let tables = Tables::for_saving("graphs");
    search.tables(&tables).identity("one").table(graph).unwrap();
    tables.save(path).unwrap();
}

#[test]
fn a_saved_table_answers_as_the_built_one_without_searching() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.table");
    for (seed, search) in (0..120).zip(stores().collect::<Vec<_>>().into_iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let is_game = seed % 2 == 0;
        let graph = if is_game { random_game(&mut rng) } else { Graph::random(&mut rng, 200) };
        save(&graph, search.clone(), &path);
        let opened = Tables::open(&path, "graphs").unwrap();
        let from_file = Search::new().solver(Solver::Retrograde).tables(&opened).identity("one");
        let (built, saved) = (search.table(&graph).unwrap(), from_file.table(&graph).unwrap());
        assert_eq!(saved.stats().expanded, 0);
        assert_eq!(saved.info(&graph).counts, built.info(&graph).counts);
        for node in graph.nodes() {
            assert_eq!(saved.distance(&graph, &node).ok(), built.distance(&graph, &node).ok());
            assert_eq!(saved.outcome(&graph, &node).ok(), built.outcome(&graph, &node).ok());
        }
        let listed = |table: &statewave::Table<u32>| -> HashSet<_> {
            match is_game {
                true => {
                    table.outcomes(&graph).unwrap().map(|it| (it.0, it.1.to_string())).collect()
                }
                false => {
                    table.distances(&graph).unwrap().map(|it| (it.0, it.1.to_string())).collect()
                }
            }
        };
        assert_eq!(listed(&saved), listed(&built));
        let solution = from_file.solve(&graph).unwrap().into_solution().unwrap();
        match is_game {
            true => assert_eq!(
                solution.unwrap().outcome(),
                Some(fixpoint(&graph)[graph.starts[0] as usize])
            ),
            false => assert_eq!(solution.map(|solution| solution.cost()), graph.optimum()),
        }
    }
}

#[test]
fn a_damaged_or_foreign_table_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.table");
    let graph = Graph::new(3, &[(0, 1, 1), (1, 2, 1)], &[0], &[2]);
    save(&graph, Search::new(), &path);
    let search = Search::new().tables(&Tables::open(&path, "graphs").unwrap());
    assert!(matches!(search.clone().identity("two").table(&graph), Err(Error::NotCovered(_))));
    assert!(matches!(
        search.identity("one").table(&Graph::new(9, &[], &[0], &[2])),
        Err(Error::File(_))
    ));

    assert!(matches!(Tables::open(&path, "mazes"), Err(Error::File(_))));
    let whole = std::fs::read(&path).unwrap();
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped[..], &whole[..at]] {
            std::fs::write(&path, damaged).unwrap();
            assert!(matches!(Tables::open(&path, "graphs"), Err(Error::File(_))), "byte {at}");
        }
    }
}

#[test]
fn problems_of_one_identity_share_a_table_only_where_it_covers_them() {
    let graph = Graph { reversible: false, ..Graph::new(3, &[(0, 1, 1), (1, 2, 1)], &[1], &[2]) };
    let search = Search::new().solver(Solver::Retrograde).tables(&Tables::new()).identity("line");
    let expansions = |starts: &[u32]| {
        let (graph, mut count) = (Graph { starts: starts.to_vec(), ..graph.clone() }, 0);
        let report = search.solve_watching(&graph, |_| count += 1).unwrap();
        assert_eq!(
            report.into_solution().unwrap().map(|solution| solution.cost()),
            graph.optimum()
        );
        count
    };
    assert_eq!(
        [expansions(&[1]), expansions(&[1]), expansions(&[0]), expansions(&[1])],
        [1, 0, 2, 0]
    );
}

#[test]
fn a_doubted_table_is_taken_only_if_its_answer_is_true() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.table");
    let solve = |graph: &Graph| {
        let tables = Tables::open(&path, "graphs").unwrap();
        tables.doubt("one");
        let search = Search::new().solver(Solver::Retrograde).keep_path(false).tables(&tables);
        search.identity("one").solve(graph).map(|report| report.into_solution().unwrap())
    };
    let mut refused = 0;
    for (seed, search) in (0..150).zip(stores().collect::<Vec<_>>().into_iter().cycle()) {
        let (mut rng, is_game) = (Rng::with_seed(seed), seed % 2 == 0);
        let graph = if is_game { random_game(&mut rng) } else { Graph::random(&mut rng, 20) };
        let graph = Graph { twins: Vec::new(), ..graph };
        save(&graph, search, &path);
        assert!(solve(&graph).is_ok(), "seed {seed}");
        let mut other = graph.clone();
        other.out.iter_mut().for_each(|moves| moves.retain(|_| rng.u8(..8) > 0));
        match solve(&other) {
            Ok(found) if is_game => {
                let outcome = fixpoint(&other)[other.starts[0] as usize];
                assert_eq!(found.unwrap().outcome(), Some(outcome), "seed {seed}");
            }
            Ok(found) => assert_eq!(found.map(|it| it.cost()), other.optimum(), "seed {seed}"),
            Err(Error::NotCovered(_)) => refused += 1,
            Err(error) => panic!("seed {seed}: {error}"),
        }
    }
    assert!(refused > 5, "{refused}");

    // Two states that vouch for each other by free moves, and whose way out has gone.
    save(&Graph::new(3, &[(0, 1, 0), (1, 0, 0), (1, 2, 1)], &[0], &[2]), Search::new(), &path);
    let cut = Graph::new(3, &[(0, 1, 0), (1, 0, 0), (2, 2, 1)], &[0], &[2]);
    assert!(matches!(solve(&cut), Err(Error::NotCovered(_))));
}
