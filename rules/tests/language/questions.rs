//! Questions beyond one best path, against plain programs on seeded random inputs.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::{Case, run, shipped};

const FAR: u32 = 1 << 20;

type Road = [usize; 3];

fn roads(rng: &mut Rng, towns: usize) -> Vec<Road> {
    let count = rng.usize(..=2 * towns);
    (0..count).map(|_| [rng.usize(1..=towns), rng.usize(1..=towns), rng.usize(1..=3)]).collect()
}

fn spaced<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

/// Between all the nodes up to `last`, by the algorithm of Floyd and Warshall.
fn closure(last: usize, roads: &[Road], join: fn(u32, u32) -> u32) -> Vec<Vec<u32>> {
    let mut costs = vec![vec![FAR; last + 1]; last + 1];
    (0..=last).for_each(|node| costs[node][node] = 0);
    roads.iter().for_each(|&[a, b, cost]| costs[a][b] = costs[a][b].min(cost as u32));
    for via in 0..=last {
        for (a, b) in (0..=last).flat_map(|a| (0..=last).map(move |b| (a, b))) {
            costs[a][b] = costs[a][b].min(join(costs[a][via], costs[via][b]));
        }
    }
    costs
}

fn both_ways(roads: &[Road]) -> Vec<Road> {
    roads.iter().flat_map(|&[a, b, cost]| [[a, b, cost], [b, a, cost]]).collect()
}

#[test]
fn depots_agree_with_all_the_distances() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..60 {
        let (towns, count) = (rng.usize(1..=14), rng.usize(1..=4));
        let (roads, mut depots) = (roads(&mut rng, towns), rng.choose_multiple(1..=towns, count));
        rng.shuffle(&mut depots);
        let costs = closure(towns, &both_ways(&roads), |a, b| a + b);
        let report = |town| match depots.iter().map(|&depot| (costs[depot][town], depot)).min() {
            Some((cost @ ..FAR, depot)) => format!("{cost} {depot}"),
            _ => "-".to_owned(),
        };
        let input =
            spaced([&[towns, roads.len(), depots.len()], &depots[..], &roads.concat()].concat());
        let expected = Vec::from_iter((1..=towns).map(report)).join("\n");
        assert_eq!(run(&shipped("depots"), &input), expected, "{input}");
    }
}

#[test]
fn checkpoints_agree_with_closing_each_town() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let towns = rng.usize(1..=8);
        let (roads, s, t) = (roads(&mut rng, towns), rng.usize(1..=towns), rng.usize(1..=towns));
        let costs = closure(towns, &roads, |a, b| a + b);
        let is_needed = |town: &usize| {
            let open =
                Vec::from_iter(roads.iter().copied().filter(|road| !road[..2].contains(town)));
            [s, t].contains(town) || closure(towns, &open, |a, b| a + b)[s][t] > costs[s][t]
        };
        let some = (1..=towns).filter(|&town| costs[s][town] + costs[town][t] == costs[s][t]);
        let expected = match costs[s][t] {
            ..FAR => format!("{}\n{}", some.count(), spaced((1..=towns).filter(is_needed))),
            _ => "unreachable".to_owned(),
        };
        let input = spaced([&[towns, roads.len(), s, t], &roads.concat()[..]].concat());
        assert_eq!(run(&shipped("checkpoints"), &input), expected, "{input}");
    }
}

#[test]
fn ridges_agree_with_all_the_bottlenecks() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..40 {
        let (rows, columns) = (rng.usize(1..=5), rng.usize(1..=5));
        let heights = Vec::from_iter((0..rows * columns).map(|_| rng.usize(..30)));
        let pairs = (0..heights.len()).flat_map(|a| [(a, a + 1), (a, a + columns)]);
        let steps =
            pairs.filter(|&(a, b)| b < heights.len() && (b == a + columns || b % columns > 0));
        let steps = Vec::from_iter(steps.map(|(a, b)| [a, b, heights[a].abs_diff(heights[b])]));
        let strains = closure(heights.len() - 1, &both_ways(&steps), u32::max);
        let map = Vec::from_iter(heights.chunks(columns).map(spaced)).join("\n");
        let huts =
            spaced((0..heights.len()).flat_map(|hut| [hut / columns + 1, hut % columns + 1]));
        let input = format!("{rows} {columns} {}\n{map}\n{huts}", heights.len());
        assert_eq!(
            run(&shipped("ridge"), &input),
            spaced(&strains[0]).replace(' ', "\n"),
            "{input}"
        );
    }
}

#[test]
fn ladders_agree_with_playing_for_a_long_time() {
    let (mut rng, mut never) = (Rng::with_seed(4), 0);
    for _ in 0..40 {
        let last = rng.usize(4..=14);
        let dice = [(); 2].map(|()| Vec::from_iter((0..rng.u8(1..=4)).map(|_| rng.usize(1..=3))));
        let froms = rng.choose_multiple(2..last, 2);
        let mut lands = Vec::from_iter(0..=last);
        for &from in &froms {
            lands[from] =
                rng.choice(Vec::from_iter((0..=last).filter(|to| !froms.contains(to)))).unwrap();
        }
        // The least expected turns if play is stopped after so many, and the well is dear.
        let mut turns = vec![0.0; last + 1];
        turns[0] = 1e12;
        for square in (0..20_000).flat_map(|_| 1..last) {
            let after = |face: &usize| turns[*lands.get(square + face).unwrap_or(&square)];
            let mean = |die: &Vec<_>| die.iter().map(after).sum::<f64>() / die.len() as f64;
            turns[square] = 1.0 + mean(&dice[0]).min(mean(&dice[1]));
        }
        let dice = spaced(dice.iter().map(|die| format!("{} {}", die.len(), spaced(die))));
        let input =
            format!("{last} 2 2 {dice} {}", spaced(froms.iter().flat_map(|&it| [it, lands[it]])));
        match run(&shipped("ladders"), &input).parse::<f64>() {
            Ok(found) => {
                assert!((found - turns[1]).abs() < 0.000_051, "{input}: {found} {}", turns[1])
            }
            Err(_) => {
                assert!(run(&shipped("ladders"), &input) == "never" && turns[1] > 500.0, "{input}");
                never += 1;
            }
        }
    }
    assert!((1..30).contains(&never), "{never}");
}

/// How many craters touch the cells that a map's `*` join to the ocean.
fn joined(map: &[Vec<u8>]) -> usize {
    let cells =
        || (0..map.len()).flat_map(|row| (0..map[0].len()).map(move |column| (row, column)));
    let beside =
        |a: (usize, usize)| cells().filter(move |b| a.0.abs_diff(b.0) + a.1.abs_diff(b.1) == 1);
    let flood = |seeds: Vec<(usize, usize)>, mark| {
        let (mut open, mut wet) = (seeds, BTreeSet::new());
        while let Some(cell) = open.pop() {
            if map[cell.0][cell.1] == mark && wet.insert(cell) {
                open.extend(beside(cell));
            }
        }
        wet
    };
    let wet = flood(cells().filter(|&cell| beside(cell).count() < 4).collect(), b'*');
    let craters =
        wet.into_iter().flat_map(beside).filter_map(|cell| flood(vec![cell], b'X').pop_first());
    BTreeSet::from_iter(craters).len()
}

/// Whether digging so many more cells, from the place `first` on, can join two craters.
fn can_join(map: &mut [Vec<u8>], first: usize, cells: usize) -> bool {
    let columns = map[0].len();
    cells == 0 && joined(map) >= 2
        || (first..map.len() * columns).filter(|_| cells > 0).any(|place| {
            let (row, column) = (place / columns, place % columns);
            map[row][column] == b'.' && {
                map[row][column] = b'*';
                let can = can_join(map, place + 1, cells - 1);
                map[row][column] = b'.';
                can
            }
        })
}

#[test]
fn islands_are_dug_as_little_as_can_be() {
    let (mut rng, mut sizes) = (Rng::with_seed(5), BTreeSet::new());
    for _ in 0..25 {
        let mut map = vec![vec![b'.'; 6]; 5];
        (0..rng.u8(1..=4)).for_each(|_| map[rng.usize(1..4)][rng.usize(1..5)] = b'X');
        let text = Vec::from_iter(map.iter().map(|row| String::from_utf8_lossy(row))).join("\n");
        let answer = run(&shipped("island"), &format!("5 6\n{text}"));
        let dug = answer.matches('*').count();
        if answer == "No" {
            assert!(
                joined(&Vec::from_iter(text.replace('.', "*").lines().map(Vec::from))) < 2,
                "{text}"
            );
        } else {
            assert_eq!(answer.replace('*', "."), text);
            assert!(joined(&Vec::from_iter(answer.lines().map(Vec::from))) >= 2, "{answer}");
            assert!(!can_join(&mut map, 0, dug - 1), "{answer}");
        }
        sizes.insert(dug);
    }
    assert!(sizes.len() >= 3, "{sizes:?}");
}

/// OEIS A000170.
#[test]
fn queens_are_counted_once_each() {
    let counts = (1..=7).map(|side| run(&shipped("queens"), &side.to_string()));
    assert_eq!(spaced(counts), "1 0 0 2 10 4 40");
}

/// Two towns, and fuel that driving burns. `extra` goes into the action, and `rest` after it.
fn drive(better: &str, extra: &str, rest: &str) -> String {
    format!(
        "state.town = {{in = [0, 1], start = 0}}\nstate.fuel = {{in = '0..=5', start = 5{better}}}\n\
         [action.drive]\nif = 'fuel > 0'\ndo = 'town = 1 - town; fuel -= 1'\n{extra}\n{rest}"
    )
}

#[test]
fn within_heeds_better_and_costs_are_the_same_with_it() {
    let found = "[output]\nfound = '${len(keys(within(3)))}, ${costs(town)}, ${costs(fuel)}'";
    assert_eq!(run(&drive("", "", found), ""), "4, 0 1, 5 4 3 2 1 0");
    assert_eq!(run(&drive(", better = 'more'", "", found), ""), "2, 0 1, 5 4 3 2 1 0");
    let found = "[output]\nfound = '${costs(town)} ${len(keys(within(-1)))}'";
    assert_eq!(run(&drive(", better = 'more'", "cost = 0.5", found), ""), "0 0.5 0");
}

#[test]
fn questions_combine() {
    let (goal, chance) = ("[goal]\nwhen = 'fuel == 0'", "chance = 'k in 1..=2'");
    let cases = [
        ("cost = 'fuel / 4.0'".to_owned(), format!("{goal}\nmeasure = 'greatest-step'"), "1.25"),
        (format!("{chance}\ncost = 'k / 10.0'"), goal.to_owned(), "0.75"),
        (format!("{chance}\nweight = 'k / 3.0'\ngain = 'k'"), goal.to_owned(), "8.333333333"),
        (chance.to_owned(), format!("{goal}\n[output]\nfound = '${{goals}} ${{states}}'"), "1 6"),
        (chance.to_owned(), "[goal]\nwhen = false\nmeasure = 'probability'".to_owned(), "0"),
        (chance.to_owned(), "[goal]\nwhen = false".to_owned(), "unsolvable"),
        ("gain = 0.5".to_owned(), "[game]\nturn = 'fuel < 2'".to_owned(), "1.5"),
    ];
    for (extra, rest, expected) in cases {
        assert_eq!(run(&drive("", &extra, &rest), ""), expected, "{extra} {rest}");
    }
    let listing =
        format!("{goal}\nmeasure = 'greatest-step'\n[output]\nfound = '${{cost}} ${{moves}}'");
    let case =
        Case::new(&drive("", "for = 'k in 1..=3'\ncost = 'max(k, 2)'\nsay = '${k}'", &listing), "")
            .unwrap();
    assert_eq!(
        ["2 1 2 2 1 2", "3 1 2 3 1 2", "2 1 2 3 1 2"].map(|it| case.judge(it).is_ok()),
        [true, false, false]
    );
}

#[test]
fn what_makes_no_sense_is_refused() {
    let (chance, goal) = ("chance = 'k in 1..=2'", "[goal]\nwhen = 'fuel == 0'\n");
    let found = |name: &str| format!("[output]\nfound = '${{{name}}}'");
    let steep = format!("{goal}measure = 'greatest-step'\n");
    let cases = [
        (chance, "[game]".to_owned(), "6:1: `chance` does not go with `[game]`"),
        (chance, steep.clone(), "6:1: `chance` does not go with `greatest-step`"),
        ("gain = 1", steep.clone(), "6:1: `gain` does not go with `greatest-step`"),
        ("", format!("{steep}heuristic = 0"), "`heuristic` does not go with `greatest-step`"),
        (
            "",
            steep + &found("ways"),
            "there is no `ways` here, where a path counts as its greatest",
        ),
        ("", format!("{goal}measure = 'probability'"), "no action has `chance`"),
        ("weight = 2", goal.to_owned(), "6:1: `weight` goes with `chance`"),
        (chance, format!("{goal}always = true"), "`always` does not go with `chance`"),
        (
            chance,
            goal.to_owned() + &found("moves"),
            "there is no `moves` in this answer about chance",
        ),
        (chance, goal.to_owned() + &found("town"), "this cannot depend on the state"),
        (chance, goal.to_owned() + &found("costs(town)"), "`costs` can be used only in `found`"),
        ("cost = 'costs(town)[0]'", goal.to_owned(), "`costs` can be used only in `found`"),
        ("", found("costs(1)"), "expected what tells states apart"),
        ("", found("cost"), "there is no `cost` without a goal"),
        ("", found("1"), "needs `goal` or `game`"),
        ("", "[goal]".to_owned(), "needs the key `when`"),
        ("cost = '1 / 2 + 0.25'", goal.to_owned(), "write `1.0 / 2`"),
        ("cost = 'len(subsets([1, 1], [1]))'", "[goal]\nwhen = false".to_owned(), "count once"),
        ("chance = 'k in 1..=2'\nweight = 'k / 3'", goal.to_owned(), "`/` rounds down on integers"),
        (
            "chance = 'k in 1..=2'\nweight = '1 - k'",
            goal.to_owned(),
            "a weight is negative; in the action `drive` with k = 2,",
        ),
        (
            "chance = 'k in 1..<fuel'",
            "[goal]\nwhen = false".to_owned(),
            "6:1: this choice has no outcome",
        ),
    ];
    for (extra, rest, expected) in cases {
        let found = run(&drive("", extra, &rest), "");
        assert!(
            found.starts_with("spec.toml:") && found.contains(expected),
            "{extra} {rest}: {found}"
        );
    }
}
