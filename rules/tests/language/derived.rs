//! What is worked out from the rules, as a user sees it.

use statewave::puzzle::Params;
use statewave::{Error, Law, Limit, Log, Search, Solver, Status, Tables};

use crate::{Case, file, run};

fn hard(name: &str) -> String {
    file(&format!("benches/hard/{name}.toml"))
}

fn search() -> Search {
    Search::new().threads(1)
}

/// The answer or the first line of the error, and the notes.
fn solve(spec: &str, input: &str, search: Search) -> (String, String) {
    let log = Log::new();
    let answer = crate::outcome(Case::with(spec, input, Params::new(), search.logged_to(&log)));
    (answer, log.notes().join("\n"))
}

#[test]
fn the_same_puzzle_in_other_styles_gets_the_same_abilities() {
    let undoable = "blocks hanoi hanoi-sets pancakes pancakes-burnt pancakes-heavy pancakes-places \
                    pocket-cube sliding-tiles tiles-blank tiles-heavy tiles-places tiles-search topspin";
    for name in undoable.split(' ').chain(["peg-solitaire", "peg-array", "box-steps", "box-pushes"])
    {
        let spec = hard(name);
        let test = &spec.parse::<toml::Table>().unwrap()["test"][0];
        let [input, output] = ["input", "output"].map(|key| test[key].as_str().unwrap());
        let (answer, notes) = solve(&spec, input, search().solver(Solver::Bidirectional));
        assert_eq!(answer, output, "{name}");
        assert_eq!(notes.contains("every move can be undone"), undoable.contains(name), "{name}");
        let (answer, notes) = solve(&spec, input, search().solver(Solver::IdaStar));
        assert_eq!(answer, output, "{name}");
        assert_eq!(notes.contains("needless pairs"), name != "box-pushes", "{name}: {notes}");
        assert!(
            notes.contains("estimated at") && !notes.contains("estimated at 0"),
            "{name}: {notes}"
        );
    }
}

#[test]
fn auto_solves_what_blind_search_cannot_and_the_same_on_any_threads() {
    let english = "  ooo\n  ooo\nooooooo\nooo.ooo\nooooooo\n  ooo\n  ooo";
    for (name, input, cost) in
        [("peg-solitaire", english, 31), ("pocket-cube", "3 5 0 2 1 7 6 4 1 1 2 1 0 2 0 2", 10)]
    {
        let model = Case::new(&hard(name), input).unwrap().model;
        let [one, two] = [1, 2].map(|threads| search().threads(threads).solve(&model).unwrap());
        assert!(one.stats.expanded < 2_000_000, "{name}: {:?}", one.stats);
        assert_eq!(one.stats.expanded, two.stats.expanded, "{name}");
        let [one, two] = [one, two].map(|report| report.into_solution().unwrap().unwrap());
        assert_eq!((one.cost(), one.states()), (cost, two.states()));
    }
}

#[test]
fn a_short_search_derives_nothing() {
    let (answer, notes) = solve(&hard("hanoi"), "6 4", search());
    assert_eq!(answer, "17");
    assert!(notes.contains("not derived: the search was too short"), "{notes}");
}

#[test]
fn derivation_can_be_turned_off() {
    let search = search().derive(false).solver(Solver::Bidirectional);
    assert!(solve(&hard("hanoi"), "3 3", search).0.contains("solver `bidirectional` needs"));
}

#[test]
fn limits_hold_and_keep_the_best_bound() {
    let model =
        Case::new(&hard("sliding-tiles"), "0 2 1 3 4 5 6 7 8 9 10 11 15 14 13 12").unwrap().model;
    for (search, limit) in [
        (search().solver(Solver::AStar).state_limit(5000), Limit::States),
        (search().solver(Solver::IdaStar).cost_limit(12), Limit::Cost),
    ] {
        let Status::Stopped(stop) = search.solve(&model).unwrap().status else { panic!() };
        assert!(stop.limit == limit && stop.lower_bound > 12, "{stop:?}");
    }
}

/// The short way passes 6, so the long one is the optimum only if the domain is believed.
#[test]
fn no_estimate_hides_that_a_domain_is_too_small() {
    let spec = r#"
        [state]
        x = { in = "0..=5", start = 0 }
        [action.step]
        if = "x in 0..<4"
        do = "x += 1"
        cost = 10
        [action.leap]
        if = "x in [0, 5]"
        do = "x = 5 + x / 5"
        [goal]
        when = "x == 4"
    "#;
    for solver in [Solver::AStar, Solver::IdaStar, Solver::DepthFirst] {
        assert!(
            solve(spec, "", search().solver(solver)).0.contains("outside its domain"),
            "{solver}"
        );
    }
    let (refusal, _) = solve(spec, "", search().solver(Solver::Bidirectional));
    assert!(refusal.contains("line 8 may leave a domain"), "{refusal}");
}

#[test]
fn a_table_covers_states_that_the_start_does_not_reach_first() {
    let model = Case::new(&hard("pancakes"), "5  1 2 3 4 5").unwrap().model;
    let states = |search: Search| {
        let info = search.table(&model).unwrap().info(&model);
        (info.is_complete, info.counts.iter().map(|count| count.states).sum::<u64>())
    };
    assert_eq!([states(search()), states(search().derive(false))], [(true, 120), (false, 1)]);
}

#[test]
fn instances_share_pattern_databases() {
    let (tables, spec) = (Tables::new(), hard("pancakes"));
    let names = |input| {
        solve(&spec, input, search().tables(&tables).solver(Solver::AStar));
        format!("{tables:?}")
    };
    let first = names("6  2 1 4 3 6 5");
    assert!(first.contains("derived pattern") && first == names("6  6 1 2 3 4 5"), "{first}");
}

/// A saved pattern database is found by its identity, which follows from every choice on the way to
/// it. These are the sums of the identities that the first release with such files made.
/// `box-pushes` is cut into other rules now, so its tables are found by their shape.
#[test]
fn pattern_databases_keep_the_identities_under_which_they_were_saved() {
    for (name, expected) in [
        ("blocks", 0xd1c430bbcb3fe809),
        ("box-steps", 0xcd459a6694e865d3),
        ("hanoi-sets", 0xc3f1b0a50c1e3426),
        ("hanoi", 0x9b091ea7484258e2),
        ("pancakes-burnt", 0x8bc0b089403fb06c),
        ("pancakes-heavy", 0x53ff2a40d2646a15),
        ("pancakes-places", 0x3d3097d61d511802),
        ("pancakes", 0x25879a01d415894f),
        ("peg-array", 0xa4a6290eb6b1b89a),
        ("peg-solitaire", 0x073bbd858e315353),
        ("pocket-cube", 0xf2e9a174e9dff7d3),
        ("sliding-tiles", 0x6a23145e0c6eb835),
        ("tiles-blank", 0x919a9ea5fffd4490),
        ("tiles-heavy", 0x22af430bc3d432ca),
        ("tiles-places", 0x4e381a286bf6e7f0),
        ("tiles-search", 0x6a23145e0c6eb835),
        ("topspin", 0x259800118b9c4dac),
    ] {
        let (tables, spec) = (Tables::new(), hard(name));
        let test = &spec.parse::<toml::Table>().unwrap()["test"][0];
        solve(
            &spec,
            test["input"].as_str().unwrap(),
            search().tables(&tables).solver(Solver::Beam).cost_limit(0),
        );
        let names = format!("{tables:?}");
        let numbers =
            names.split("pattern ").skip(1).map(|own| u64::from_str_radix(&own[..16], 16));
        assert_eq!(numbers.map(Result::unwrap).fold(0, u64::wrapping_add), expected, "{name}");
    }
}

#[test]
fn a_search_of_rules_can_be_stepped_while_it_derives() {
    let model = Case::new(&hard("pancakes"), "11  2 4 6 8 10 1 3 5 7 11 9").unwrap().model;
    let (mut run, mut steps) = (search().start(&model), 0);
    while !run.step(1000) {
        steps += 1;
    }
    let [stepped, whole] = [run.finish(), search().solve(&model)].map(Result::unwrap);
    assert!(steps > 10 && stepped.stats.expanded == whole.stats.expanded, "{steps}");
}

#[test]
fn a_limit_within_a_table_says_nothing_of_that_table() {
    let model = Case::new(&hard("pancakes"), "12  2 1 3 4 5 6 7 8 9 10 11 12").unwrap().model;
    let answer = search().solver(Solver::Beam).state_limit(2000).solve(&model).unwrap();
    assert_eq!(answer.into_solution().unwrap().unwrap().cost(), 1);
    let answer = search().solver(Solver::IdaStar).state_limit(100).solve(&model).unwrap();
    let Status::Stopped(stop) = answer.status else { panic!("{answer:?}") };
    assert!(stop.lower_bound <= 1 && stop.stats.solver != Solver::Retrograde, "{stop:?}");
}

#[test]
fn a_symmetry_serves_scores_and_is_never_dropped_without_a_word() {
    let spec = |better: &str| {
        format!(
            "state.heap = {{ for = 'i in 0..<3', in = '0..=6', start = 6{better} }}
             action.take = {{ for = 'i in 0..<3, k in 1..=2 if k <= heap[i]', do = 'heap[i] -= k', gain = 'k * k' }}
             goal.when = 'true'
             symmetry.alike = {{ for = 'i in 1..<3', do = 'heap[0] = heap[i]; heap[i] = heap[0]' }}"
        )
    };
    for (better, warnings) in [("", 0), (", better = 'more'", 1)] {
        let log = Log::new();
        let case = Case::with(&spec(better), "", Params::new(), search().logged_to(&log)).unwrap();
        let is_used = statewave::Problem::as_symmetry(&case.model).is_some();
        assert_eq!((log.warnings().len(), is_used), (warnings, warnings == 0), "{:?}", log.notes());
        assert_eq!(case.solve().unwrap().0, "36");
    }
}

#[test]
fn an_audit_tests_what_is_derived() {
    let model = Case::new(&hard("hanoi"), "4 3").unwrap().model;
    let audit = search().audit(&model, 100).unwrap();
    assert_eq!((audit.violation, audit.estimates), (None, 81));
    assert!(
        [Law::Undo, Law::Predecessors, Law::Heuristic, Law::Pruning]
            .iter()
            .all(|law| audit.laws.contains(law))
    );
}

fn with_symmetry(spec: &str, symmetry: &str) -> String {
    spec.replacen("[[test]]", &format!("{symmetry}\n[[test]]"), 1)
}

const KNIGHTS: &str = r#"
    [let]
    board = "(0, 0)..<(3, 4)"
    [state]
    at = { for = "k in 0..<3", in = "board", start = "(k, 0)" }
    [action.jump]
    for = "k in 0..<3, d in KNIGHT, to = at[k] + d if to in board and to not in at"
    do = "at[k] = to"
    [goal]
    when = "all(p.c == 3 for p in at)"
    [[test]]
"#;

#[test]
fn a_proved_symmetry_keeps_the_answer_and_spares_states() {
    let pegs = r#"[symmetry.spare]
        do = "on = [3 - peg if peg in [1, 2] else peg for peg in on]""#;
    let knights = r#"[symmetry.alike]
        for = "k in 1..<3"
        do = "at[0] = at[k]; at[k] = at[0]"
        [symmetry.mirror]
        do = "at = [(2 - p.r, p.c) for p in at]""#;
    let mirror = r#"[symmetry.mirror]
        do = """mine = {(p.r, width - 1 - p.c) for p in mine};
                theirs = {(p.r, width - 1 - p.c) for p in theirs}""""#;
    for (spec, symmetry, input, order) in [
        (hard("hanoi"), pegs, "5 4", 2),
        (KNIGHTS.to_owned(), knights, "", 12),
        (hard("connect-four"), mirror, "4 2", 2),
    ] {
        let (log, symmetric) = (Log::new(), with_symmetry(&spec, symmetry));
        let case = Case::with(&symmetric, input, Params::new(), search().logged_to(&log)).unwrap();
        let proved = format!("proved: the symmetry; up to {order} states are one");
        assert!(log.notes().contains(&proved), "{:?}", log.notes());
        assert_eq!(case.solve().unwrap().0, run(&spec, input));
        let stored = |merges| search().symmetry(merges).solve(&case.model).unwrap().stats.stored;
        assert!(stored(true) * 3 < stored(false) * 2, "{symmetry}");
        assert_eq!(search().audit(&case.model, 2000).unwrap().violation, None);
        for solver in [Solver::AStar, Solver::Bidirectional] {
            match search().solver(solver).solve(&case.model) {
                Err(Error::Unsupported(reason)) => assert!(reason.contains("game"), "{reason}"),
                report => {
                    let cost = report.unwrap().into_solution().unwrap().unwrap().cost();
                    assert_eq!(cost.to_string(), run(&spec, input));
                }
            }
        }
    }
}

#[test]
fn a_false_symmetry_is_an_error_that_shows_a_state() {
    for (assignments, expected) in [
        ("on = [3 - peg for peg in on]", "differ in whether or how they end the puzzle"),
        ("on[0] = on[1]; on[1] = on[0]", "have different moves"),
        ("on[0] = on[1]", "one to one"),
        ("on[0] += 1", "one to one"),
    ] {
        let spec =
            with_symmetry(&hard("hanoi"), &format!("[symmetry.wrong]\ndo = \"{assignments}\""));
        let error = run(&spec, "6 4");
        assert!(error.contains("the symmetry `wrong`") && error.contains(expected), "{error}");
    }
}

#[test]
fn a_game_is_found_to_be_its_own_mirror_image_only_if_it_is() {
    let spec = hard("connect-four");
    let lopsided = spec.replacen("if line <= board", "if line <= board - {(0, 0)}", 1);
    let uneven =
        spec.replacen("[game]", "[game]\nturn = '(len(taken) + len({(0, 0)} & taken)) % 2'", 1);
    for (spec, is_symmetric) in [(spec, true), (lopsided, false), (uneven, false)] {
        let model = Case::new(&spec, "5 4").unwrap().model;
        let [ours, plain] = [true, false].map(|derives| {
            search().solver(Solver::AlphaBeta).derive(derives).solve(&model).unwrap()
        });
        let expanded = [ours.stats.expanded, plain.stats.expanded];
        assert!(expanded[0] <= expanded[1], "{expanded:?}");
        assert_eq!(expanded[0] < expanded[1], is_symmetric, "{expanded:?}");
        let [ours, plain] = [ours, plain].map(|it| it.into_solution().unwrap().unwrap().outcome());
        assert_eq!(ours, plain);
    }
}

#[test]
fn the_tree_that_bounds_a_tour_counts_costs_with_many_decimal_places() {
    let masts = (0..15).map(|at| format!("{} {}\n", at * 389 % 1000, at * at * 61 % 1000));
    let case =
        Case::new(&file("specs/rules/tour.toml"), &format!("15\n{}", String::from_iter(masts)));
    let model = case.unwrap().model;
    let [ours, plain] = [true, false].map(|it| search().derive(it).solve(&model).unwrap());
    assert!(ours.stats.expanded * 2 < plain.stats.expanded, "{:?} {:?}", ours.stats, plain.stats);
    let [ours, plain] = [ours, plain].map(|it| it.into_solution().unwrap().unwrap().cost());
    assert_eq!(ours, plain);
}
