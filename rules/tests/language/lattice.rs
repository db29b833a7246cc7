//! Walks on a map, which are searched by blocks of cells.

use fastrand::Rng;
use statewave::{Problem, Store};

use super::Case;

fn spec(action: &str, goal: &str) -> String {
    format!(
        "input = \"h = int(1..=999); w = int(1..=999); map = grid('.#SE', h, w)\"
         let.free = \"cells(map, '.SE')\"
         state.pos = {{ in = 'free', start = \"find(map, 'S')\" }}
         action.step = {{ {action} }}
         goal.when = \"{goal}\""
    )
}

fn map(rng: &mut Rng, (rows, columns): (usize, usize)) -> String {
    let mut cell = || if rng.u8(..4) == 0 { '#' } else { '.' };
    let mut cells = Vec::from_iter((0..rows * columns).map(|_| cell()));
    let half = cells.len() / 2;
    (cells[rng.usize(..half)], cells[half + rng.usize(..half)]) = ('S', 'E');
    let lines = cells.chunks(columns).map(|row| String::from_iter(row) + "\n");
    format!("{rows} {columns}\n{}", String::from_iter(lines))
}

#[test]
fn a_walk_on_a_map_has_a_lattice_that_agrees_with_its_rules() {
    let actions = [
        "for = 'd in DIRS if pos + d in free', do = 'pos += d'",
        "for = 'd in KING', if = 'd + pos in free', do = 'pos = pos + d', cost = 2",
        "for = 'd in [(0, 3), (0, -3), (2, 1), (-2, -1), (1, 0)] if pos + d in free', do = 'pos += d'",
    ];
    let goals = ["pos == find(map, 'E')", "map[pos] == 'E'", "pos.r == h - 1"];
    let (rng, mut solved) = (&mut Rng::with_seed(1), 0);
    for (round, size) in
        [(130, 128), (129, 129), (200, 127), (600, 33)].repeat(3).iter().enumerate()
    {
        let case =
            Case::new(&spec(actions[round % 3], goals[round / 4]), &map(rng, *size)).unwrap();
        assert!(case.model.as_lattice().is_some(), "round {round}");
        assert_eq!(case.search.audit(&case.model, 500).unwrap().violation, None);
        let [by_blocks, by_states] = [Store::Dense, Store::Hashed].map(|store| {
            let report = case.search.clone().store(store).solve(&case.model).unwrap();
            report.into_solution().unwrap().map(|solution| solution.cost())
        });
        assert_eq!(by_blocks, by_states, "round {round}");
        solved += u32::from(by_blocks.is_some());
    }
    assert!(solved > 6);
}

#[test]
fn a_whole_rectangle_is_swept_unless_a_limit_rules_that_out() {
    let spec = "input = 'n = int(1..=999)'
        let.board = '(0, 0)..<(n, n + 3)'
        state.pos = { in = 'board', start = '(0, 0)' }
        action.jump = { for = 'd in KNIGHT if pos + d in board', do = 'pos += d' }
        goal.when = 'pos == (n - 1, n - 1)'";
    let case = Case::new(spec, "301").unwrap();
    assert_eq!(case.search.audit(&case.model, 500).unwrap().violation, None);
    for (search, is_swept) in
        [(case.search.clone(), true), (case.search.clone().cost_limit(200), false)]
    {
        let report = search.solve(&case.model).unwrap();
        assert_eq!(report.stats.generated < report.stats.stored, is_swept);
        assert_eq!(report.into_solution().unwrap().unwrap().cost(), 200);
    }
}

#[test]
fn anything_more_than_a_walk_has_no_lattice() {
    let (walk, goal) = ("for = 'd in DIRS if pos + d in free', do = 'pos += d'", "map[pos] == 'E'");
    let input = map(&mut Rng::with_seed(1), (130, 130));
    for (action, goal) in [
        (&*format!("{walk}, if = 'pos.r != 7'"), goal),
        (&format!("{walk}, cost = 'pos.r + 1'"), goal),
        (&format!("{walk}, gain = -1"), goal),
        ("for = 'd in DIRS if pos + d in free', do = 'pos -= d'", goal),
        ("for = 'd in DIRS if pos + d in cells(map)', do = 'pos += d'", goal),
        (walk, "1 / (pos.r - 100) == 1"),
    ] {
        let case = Case::new(&spec(action, goal), &input).unwrap();
        assert!(case.model.as_lattice().is_none(), "{action} and {goal}");
    }
}
