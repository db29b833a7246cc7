//! Random scans of arrays, which become masks, look-ups and guard tables.

use fastrand::Rng;

use super::{Coverage, compare, world};

/// In the texts, `#` is a random digit below 4, `@` a random part of the array, and `?` a random test.
const SCANS: [&str; 9] = [
    "all(? for k in @)",
    "any(? for k in @)",
    "not any(? for k in @)",
    "not all(? for k in @)",
    "sum(1 for k in @ if ?) > #",
    "any(? for k in @) and (row[#] == # or all(? for k in @))",
    "all(? for k in min(i, 3 * c)..=max(i, 3 * c))",
    "first(k for k in @ if ?) % 3 != 1",
    "row[first(k for k in @ if ?)] != #",
];
const TESTS: [&str; 7] = [
    "row[k] == 0",
    "row[k] == #",
    "row[k] != #",
    "row[k] != 0 and row[k] != c",
    "row[k] > #",
    "lit[k]",
    "not lit[k] or row[k] == c",
];

fn spec(random: &mut Rng) -> String {
    let (len, values) = (random.usize(13..30), random.usize(4..9));
    let start = Vec::from_iter((0..len).map(|_| random.usize(..values) * random.usize(..2)));
    let [one, two, goal] = [(); 3].map(|()| SCANS[random.usize(..SCANS.len())]);
    let text = format!(
        "state.row = {{ for = 'k in 0..<{len}', in = '0..<{values}', start = '{start:?}[k]' }}
         state.lit = {{ for = 'k in 0..<{len}', in = '[false, true]', start = 'k % 3 == 0' }}
         action.set = {{ for = 'i in [1, 5, 11], c in 0..=2', if = '{one}', do = 'row[i] = c; lit[i] = not lit[i]' }}
         action.take = {{ for = 'i in [2, 7, 12], c = row[i] % 4, d = first(k for k in @ if ?)', if = '{two}', do = 'row[d] = c' }}
         action.turn = {{ do = 'row = row[1..<{len}] + [row[0]]' }}
         goal.when = 'all({goal} for i in [3], c in [1])'"
    );
    let text = String::from_iter(text.chars().map(|ch| match ch {
        '?' => format!("({})", TESTS[random.usize(..TESTS.len())]),
        '@' if random.bool() => format!("reversed({}..<{len})", random.usize(..len - 2)),
        '@' => format!("{}..<{}", random.usize(..4), random.usize(6..len)),
        ch => ch.to_string(),
    }));
    text.chars().map(|ch| if ch == '#' { char::from(b'0' + random.u8(..4)) } else { ch }).collect()
}

#[test]
fn random_scans_agree_with_the_walker() {
    let mut coverage = Coverage::default();
    for seed in 0..60 {
        let spec = spec(&mut Rng::with_seed(seed));
        let world = world(&spec, "").unwrap_or_else(|fault| panic!("{fault:?} in\n{spec}"));
        compare(&world, 40, &mut coverage);
    }
    assert!(coverage.walked > 3000 && coverage.compiled * 10 > coverage.walked * 9, "{coverage:?}");
}

#[test]
fn shapes_in_many_places_agree_with_the_walker() {
    let mut coverage = Coverage::default();
    for (seed, test) in (0..24).zip(
        [
            "any(s <= a for s in shapes)",
            "all(not s <= a - b for s in shapes)",
            "not any(s <= a + b for s in shapes)",
        ]
        .iter()
        .cycle(),
    ) {
        let random = &mut Rng::with_seed(seed);
        let [one, two] = [(); 2].map(|()| random.usize(1..8));
        let spec = format!(
            "let.shapes = '{{{{p, p + {one}, p + {one} + d}} for p in 0..<16, d in [1, {two}] if p % 5 != 3}}'
             state.a = {{ subset_of = '0..<31', start = '{{p for p in 0..<31 if p * {two} % 7 < 3}}' }}
             state.b = {{ subset_of = '0..<31', start = '{{p for p in 0..<31 if p % 6 == {one}}}' }}
             action.put = {{ for = 'p in {{q for q in 0..<31}} - (a + b)', do = 'a += {{p}}' }}
             action.pass = {{ for = 'p in a - b if p % 4 == 0', if = '{test}', do = 'b += {{p}}; a -= {{p}}' }}
             goal.when = '{test}'"
        );
        let world = world(&spec, "").unwrap_or_else(|fault| panic!("{fault:?} in\n{spec}"));
        compare(&world, 40, &mut coverage);
    }
    assert!(coverage.walked > 1000 && coverage.compiled == coverage.walked, "{coverage:?}");
}
