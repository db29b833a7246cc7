//! Random puzzles that are small enough to know in full.

use fastrand::Rng;

/// Some variables, the actions and goals that speak of them, and conditions on them. In the texts,
/// `#` is a random digit below 4, and `|` ends a line.
struct Part {
    state: &'static str,
    actions: &'static [&'static str],
    goals: &'static [&'static str],
    conditions: &'static [&'static str],
    costs: &'static [&'static str],
}

const PARTS: [Part; 7] = [
    Part {
        state: r#"row = { for = "i in 0..<5", in = "0..<5", start = "(2 * i + #) % 5" }"#,
        actions: &[
            r#"for = "k in 2..=5"|do = "row = reversed(row[0..<k]) + row[k..<5]""#,
            r#"for = "i in 0..<4"|do = "row[i] = row[i + 1]; row[i + 1] = row[i]""#,
            r#"for = "i in 0..<5 if row[i] == 0, j in [i - 1, i + 2] if j in 0..<5"|do = "row[i] = row[j]; row[j] = 0""#,
            r#"do = "row = row[1..<5] + [row[0]]""#,
            r#"for = "i = position(row, #), j = (i + 1) % 5"|do = "row[i] = row[j]; row[j] = row[i]""#,
            r#"do = "row[0] = row[4]; row[4] = row[0]""#,
        ],
        goals: &[
            "row == [0, 1, 2, 3, 4]",
            "row[0] == # and row[3] != 1",
            "all(row[i] < row[i + 1] for i in 0..<3)",
        ],
        conditions: &["row[#] != #", "row[0] < row[4]", "row[1] + row[2] + row[3] != 6"],
        costs: &["row[#]"],
    },
    Part {
        state: r#"cell = { for = "i in 0..<6", in = "0..<4", start = "[0, 1, 1, 2, 3, 2][i]" }
gap = { in = "0..<6", start = 0 }"#,
        actions: &[
            r#"for = "to in [gap + 3, gap - 3, (gap + 1) % 6] if to in 0..<6"|do = "cell[gap] = cell[to]; cell[to] = 0; gap = to""#,
            r#"for = "to in [gap + 1, gap - 1] if to in 0..<6"|do = "cell[gap] = cell[to]; cell[to] = 0; gap = to""#,
        ],
        goals: &["cell == [3, 2, 2, 1, 1, 0]", "cell[#] == 3 and cell[5] == 1"],
        conditions: &["gap != #", "cell[#] != 2"],
        costs: &["cell[(gap + 1) % 6]", "gap / 2"],
    },
    Part {
        state: r#"on = { for = "d in 0..<4", in = "0..<3", start_in = "[0, 1] if d == # else [0]" }"#,
        actions: &[
            r#"for = "d in 0..<4, to in 0..<3 if to != on[d] and all(on[e] != on[d] and on[e] != to for e in 0..<d)"|do = "on[d] = to""#,
            r#"for = "d in 0..<4 if all(on[e] != on[d] for e in 0..<d)"|do = "on[d] = (on[d] + 1) % 3""#,
            r#"for = "d in 0..<3"|do = "on[d] = on[d + 1]""#,
            r#"do = "on[#] += 1""#,
        ],
        goals: &["all(peg == 2 for peg in on)", "on[3] == 2 and on[0] != on[1]", "sum(on) == 7"],
        conditions: &["on[#] != 1", "on[0] <= on[#]"],
        costs: &["on[#]"],
    },
    Part {
        state: r#"man = { in = "0..<7", start_in = "[0, 6]" }
boxes = { subset_of = "0..<7", at_most = 3, start = "{2, 3 + # % 2}" }"#,
        actions: &[
            r#"for = "d in [1, 6, 2], to = (man + d) % 7 if to not in boxes"|do = "man = to""#,
            r#"for = "d in [1, 6, 2], b = (man + d) % 7, to = (b + d) % 7 if b in boxes and to not in boxes"|do = "man = b; boxes ^= {b, to}""#,
            r#"for = "b in boxes if b < 6 and b + 1 not in boxes"|do = "boxes = boxes - {b} + {b + 1}""#,
            r#"for = "b in [#] if man == 1"|do = "boxes ^= {b}""#,
        ],
        goals: &["boxes <= {1, 5, 6}", "{5, 6} <= boxes", "boxes == {#, 6} and man == 4"],
        conditions: &["man != #", "# not in boxes", "len(boxes & {0, 1, 2}) < 2"],
        costs: &["man % 3", "len(boxes)"],
    },
    Part {
        state: r#"pegs = { subset_of = "0..<7", start = "set(0..<7) - {#}" }"#,
        actions: &[
            r#"for = "p in pegs, d in [1, 6] if (p + d) % 7 in pegs and (p + 2*d) % 7 not in pegs"|do = "pegs ^= {p, (p + d) % 7, (p + 2*d) % 7}""#,
            r#"for = "p in 0..<6"|do = "pegs ^= {p, p + 1}""#,
            r#"for = "p in [#] if pegs != {}"|do = "pegs -= {min(pegs), p}""#,
        ],
        goals: &["len(pegs) <= 2", "pegs == {}", "pegs == {#, 5}"],
        conditions: &["# in pegs", "pegs != {4}"],
        costs: &["len(pegs & {0, 1})"],
    },
    Part {
        state: r#"at = { for = "t in 0..<3", in = "0..<5", start = "(t + #) % 5" }"#,
        actions: &[
            r#"for = "t in 0..<3, d in [1, 4], to = (at[t] + d) % 5 if to not in at"|do = "at[t] = to""#,
            r#"for = "t in 1..<3 if abs(at[t] - at[0]) <= 2"|do = "at[t] = at[0]; at[0] = at[t]""#,
            r#"for = "k in 2..=5"|do = "at = [k - 1 - p if p < k else p for p in at]""#,
        ],
        goals: &["at == [4, 2, 0]", "set(at) == {0, 2, 4}", "max(at) == 2"],
        conditions: &["at[0] != #", "at[1] < at[2]"],
        costs: &["at[2]"],
    },
    Part {
        state: r#"n = { in = "0..=5", start = 1 }
lamp = { in = "[false, true]", start = false }"#,
        actions: &[
            r#"do = "n += 1""#,
            r#"for = "k in [1, 2] if n + k <= 5"|do = "n += k; lamp = not lamp""#,
            r#"do = "n = n * 2 % 6; lamp = n > #""#,
            r#"for = "k in [1] if lamp"|do = "n = 5 / (n - #) % 6""#,
        ],
        goals: &["n == 4", "n >= # and lamp"],
        conditions: &["lamp", "n != #", "n % 2 == 1"],
        costs: &["n", "2 if lamp else 0"],
    },
];

/// A spec that reads no input.
pub(super) fn spec(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut parts = vec![&PARTS[random.usize(..PARTS.len())]];
    if random.u8(..3) == 0 && !std::ptr::eq(parts[0], &PARTS[6]) {
        parts.push(&PARTS[6]);
    }
    let any = |random: &mut Rng, of: fn(&Part) -> &'static [&'static str]| {
        let options = of(parts[random.usize(..parts.len())]);
        options[random.usize(..options.len())]
    };
    let state: Vec<_> = parts.iter().map(|part| part.state).collect();
    let (mut text, has_costs) = (format!("[state]\n{}\n", state.join("\n")), random.bool());
    for (index, part) in parts.iter().enumerate() {
        let count = random.usize(1..=2);
        for (name, action) in random.choose_multiple(part.actions, count).into_iter().enumerate() {
            text += &format!("[action.a{index}{name}]\n{}\n", action.replace('|', "\n"));
            if random.u8(..5) == 0 {
                text += &format!("if = \"{}\"\n", any(random, |part| part.conditions));
            }
            if has_costs {
                let cost = if random.bool() { "#" } else { any(random, |part| part.costs) };
                text += &format!("cost = \"{cost}\"\n");
            }
        }
    }
    let goals = parts.iter().map(|part| part.goals[random.usize(..part.goals.len())]);
    let mut when = goals.collect::<Vec<_>>().join(" and ");
    if random.u8(..5) == 0 {
        when = format!("({when}) or ({})", any(random, |part| part.goals));
    }
    text += &format!("[goal]\nwhen = \"{when}\"\n");
    if random.u8(..4) == 0 {
        let either = [(); 2].map(|()| any(random, |part| part.conditions));
        text += &format!("always = \"{}\"\n", either.join(" or "));
    }
    let digit = |ch| if ch == '#' { char::from(b'0' + random.u8(..4)) } else { ch };
    text.chars().map(digit).collect()
}
