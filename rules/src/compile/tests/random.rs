//! Random specs that are well typed, and now and then fail when they run.

use fastrand::Rng;

/// What each type can be made of. `$x` is an expression of the type `x`, and `@x` a binder that
/// brings a name of that type into scope for the rest of the form; since the binder is written
/// last, `|` marks where the text before it goes.
///
/// The types: `i`nteger, `b`oolean, `c`haracter, `v`ector, `l`ist and `s`et of integers, set of
/// `p`ositions, `t`ext and `r`ecord. The first forms of each, up to `""`, need nothing further.
#[rustfmt::skip]
const FORMS: [(char, &[&str]); 9] = [
    ('i', &[
        "n", "m", "row[1]", "row[2]", "0", "1", "2", "-3", "pos.r", "",
        "($i + $i)", "($i - $i)", "($i * $i)", "($i / $i)", "($i % 5)", "($i % $i)", "($i / -2)",
        "(-$i)", "($i ^ $i)", "($i & $i)", "abs($i)", "min($i, $i)", "max($i, $i, $i)", "$v.c",
        "($i if $b else $i)", "row[$i % 4 + 1]", "row[$i]", "len($l)", "len($s)", "len($p)",
        "dist($v, $v)", "[3, 1, 4, 1][$i % 4]", "$l[0]", "$l[$i % 3]", "sum($l)", "sum($s)", "max($l + [0])",
        "sum(| for @i)$i", "min(| for @v)$i", "first(| for @i)$i", "first([| for @i], 7)$i",
        "max([1] + [| for @i, @i])$i", "twice($i)", "gcd($i % 9, 6)", "$r.k", "code($c)", "len($t)",
        "count(map, '.a', $v, (2, $i))", "($i * 3074457345618258602)", "position(row, $i % 3)",
        "tall[$i % 3]", "len(bags[$i % 2])",
        "len([| for @v])$i", "sum(e.k for e in net if e.from == $i % 9)", "first([e.k for e in net if $i in [e.from, e.to]], -1)",
        "len([e for e in net if e.k > 1 and (e.from == m or m == e.to)])", "links[$i % 3][$i % 3]", "position(links[$i % 3], $i % 5)",
        "position($l, $i % 3)", "pow($i * 99999, 2)", "lcm($i * 99991, $i * 77)", "gcd($i * 100003, $i)", "hops[$i % 3][$v % (2, 2)]",
        "position(spread, $i * 1000003)", "position(triples, [$i * 99991 % 700000, $i % 7, $i % 7])", "min($s + {9})",
    ]),
    ('b', &[
        "flag", "true", "(n < 3)", "(pos in far)", "(2 in bag)", "",
        "($b and $b)", "($b or $b)", "(not $b)", "($i == $i)", "($i != $i)", "($i < $i)",
        "($i >= $i)", "($v == $v)", "($v < $v)", "($v >= $v)", "($c <= $c)", "($b == $b)",
        "($b ^ $b)", "($i in $l)", "($i not in $s)", "($v in $p)", "($s <= $s)", "($s == $s)",
        "($p < $p)", "($p != $p)", "($l == $l)", "($t == $t)", "($r == $r)", "($c in 'a#')", "(map[pos + dir] == 'a')", "(map[$v] > 'a')",
        "all(| for @i)$b", "any(| for @v)$b", "any(| for @i, @v)$b", "($i in {-7, 2, 9000000000})",
        "any(e.to == $i and $b for e in net)", "($i in links[$i % 3])", "($r < $r)", "($l <= $l)", "($t < $t)",
        "([$i * 99991 % 700000, $i % 7, $i % 7] in triples)",
    ]),
    ('c', &["map[pos]", "'a'", "", "map[$v]", "upper($c)", "'xyz'[$i % 3]", "($c if $b else '.')", "arrow(dir)", "$t[$i % 2]"]),
    ('v', &[
        "pos", "dir", "R", "(1, 2)", "",
        "($v + $v)", "($v - $v)", "($i * $v)", "($v % size(map))", "(-$v)", "left($v)", "right($v)",
        "($i, $i)", "($v if $b else $v)", "DIRS[$i % 4]", "min($p + {pos})", "max(| for @i)$v",
        "$r.at", "sorted([$v, $v, $v])[1]",
    ]),
    ('l', &[
        "list(row)", "(0..<3)", "(1..=n)", "[5, 0, 2, 2, 1, 8]", "",
        "[$i, $i]", "($l + $l)", "(($i % 7)..=($i % 9))", "[| for @i]$i", "reversed($l)",
        "sorted([$i, $i, $i])", "sorted($s)", "($l if $b else $l)", "row[2..=3]", "links[$i % 3]",
        "sorted($l)", "[e.to for e in net if e.from == $i]", "min([$i, $i], [$i, $i])",
    ]),
    ('s', &[
        "bag", "{1, 3}", "bags[0]", "",
        "{$i % 6, $i % 4}", "($s + $s)", "($s - $s)", "($s & $s)", "($s ^ $s)", "bags[$i % 2]",
        "{| % 6 for @i}$i", "($s if $b else $s)", "[{0}, {1, 5}, {2, 9}][$i % 3]",
    ]),
    ('p', &[
        "far", "{pos}", "cells(map, 'a')", "",
        "{pos + dir, $v % (3, 3)}", "($p + $p)", "($p - $p)", "($p & $p)", "($p ^ $p)",
        "reach(pos, open - $p)", "{q + R for q in $p}", "{| for @v}$v", "{q + first(k for k in 0..=40 if q + k*D not in far) * U for q in far}",
    ]),
    ('t', &["name", "'on'", "", "($t if $b else $c)", "($c + 'n')", "lower($t)", "($t if $b else $t)", "max($t, $t)", "['x', 'on', 'no'][$i % 3]"]),
    ('r', &["edges[0]", "", "edges[$i % 2]", "{k = $i, at = $v}", "($r if $b else $r)", "min(| for @i)$r", "first([| for @i], edges[1])$r"]),
];

/// Each variable: its declaration, and assignments that mostly stay within its domain.
const VARIABLES: [(&str, &[&str]); 11] = [
    (r#"n = { in = "0..=6", start_in = "[0, 3]" }"#, &["n = $i % 7", "n += 1"]),
    (r#"m = { in = "[-4, 0, 1, 50]", start = 1 }"#, &["m = [-4, 0, 1, 50][$i % 4]", "m = $i % 2"]),
    (r#"flag = { in = "[false, true]", start = false }"#, &["flag = $b", "flag = not flag"]),
    (
        r#"pos = { in = "open", start = "(0, 0)" }"#,
        &["pos = pos + dir if pos + dir in open else pos", "pos = $v % (2, 2)"],
    ),
    (r#"dir = { in = "DIRS", start_in = "[R, D]" }"#, &["dir = left(dir)", "dir = DIRS[$i % 4]"]),
    (r#"name = { in = "['on', 'off', 'x']", start = "'on'" }"#, &["name = 'off' if $b else 'x'"]),
    (
        r#"row = { for = "i in 1..=4", in = "0..=2", start = "i % 3" }"#,
        &[
            "row[$i % 4 + 1] = $i % 3",
            "row[1] = row[2]; row[$i % 4 + 1] = 0",
            "row = reversed(row)",
            "row = row[2..=(n % 3 + 2)] + row[(n % 3 + 3)..=4] + [$i % 3]",
        ],
    ),
    (
        r#"tall = { for = "i in 0..<3", in = "0..=i*high", start = 0 }"#,
        &["tall[$i % 3] = $i % 2", "tall[2] = $i % high"],
    ),
    (
        r#"bag = { subset_of = "0..<6", start = "{2}" }"#,
        &[
            "bag ^= {$i % 6}",
            "bag = $s & set(0..<6)",
            "bag += $s",
            "bag -= {1, 2}",
            "bag = {(b + $i) % 7 for b in $s}",
        ],
    ),
    (
        r#"bags = { for = "i in 0..<2", subset_of = "0..<5", start = "{i}" }"#,
        &["bags[$i % 2] ^= {$i % 5}"],
    ),
    (
        r#"far = { subset_of = "zone", at_most = 9, start = "{(1, 1)}" }"#,
        &[
            "far ^= {pos} & zone",
            "far = $p & zone",
            "far += {$v % (2, 2)}",
            "far = {q + $v % (2, 2) for q in far}",
        ],
    ),
];

/// More forms, for specs with [stages](staged_spec). `d` is a decimal.
#[rustfmt::skip]
const MORE_FORMS: [(char, &[&str]); 4] = [
    ('d', &["0.5", "(n / 2.0)", "[0.25, 2, -1.5][m % 3]", "($d + $d)", "($d * $i)", "($i / $d)", "sqrt($d)", "($d if $b else $i)", "min($d, $i)", "max(| for @i)$d", "sum(| for @i)$d"]),
    ('i', &["floor($d)", "round($d)", "len(subsets($s, 1..=$i % 3))"]),
    ('b', &["($d < $d)", "($d == $i)", "($i <= $d)", "($d in $l)", "($i in [1, 0.5, 3])", "([$d, 1] < [$d, $i])"]),
    ('s', &["first(subsets($s, [2]), {})", "max(subsets($s, 0..=2))"]),
];

/// The forms of an effect, in which `!` is another.
const STAGES: [&str; 6] = [
    "! then !",
    "if $b { ! }",
    "if $b { ! } else { ! }",
    "for @i { ! }",
    "! then for @v { ! }",
    "for turn in 1..=40 if $b { ! }",
];

struct Writer {
    random: Rng,
    has_stages: bool,
    names: Vec<(char, String)>,
}

impl Writer {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.random.usize(..options.len())]
    }

    fn expression(&mut self, ty: char, depth: u32) -> String {
        if let Some((_, forms)) = MORE_FORMS.iter().find(|(own, _)| *own == ty)
            && (ty == 'd' || self.has_stages && depth > 0 && self.random.u32(..5) == 0)
        {
            let (form, outer) =
                (self.pick(if depth > 0 { forms } else { &forms[..3] }), self.names.len());
            let text = self.fill(form, depth.saturating_sub(1));
            self.names.truncate(outer);
            return text;
        }
        let forms = FORMS.iter().find(|(own, _)| *own == ty).unwrap().1;
        let (leaves, branches) =
            forms.split_at(forms.iter().position(|form| form.is_empty()).unwrap());
        if depth > 0 && self.random.u32(..5) > 0 {
            let (form, outer) = (self.pick(&branches[1..]), self.names.len());
            let text = self.fill(form, depth - 1);
            self.names.truncate(outer);
            return text;
        }
        let names: Vec<_> = self.names.iter().filter(|(own, _)| *own == ty).collect();
        match self.random.choice(names).filter(|_| self.random.bool()) {
            Some((_, name)) => name.clone(),
            None => self.pick(leaves).to_owned(),
        }
    }

    fn binder(&mut self, ty: char, depth: u32) -> String {
        let sources =
            if ty == 'i' { ["in $l", "in $s", "= $i"] } else { ["in $p", "in DIRS", "= $v"] };
        let (source, name) = (self.pick(&sources), format!("x{}", self.names.len()));
        let source = self.fill(source, depth);
        self.names.push((ty, name.clone()));
        let filter = self.pick(&["", "", " if $b"]);
        format!("{name} {source}{}", self.fill(filter, depth))
    }

    fn fill(&mut self, form: &str, depth: u32) -> String {
        let (mut text, mut chars) = (String::new(), form.chars());
        while let Some(ch) = chars.next() {
            match ch {
                '@' => text += &self.binder(chars.next().unwrap(), depth),
                '!' if STAGES.contains(&form) => text += &self.effect(depth),
                '$' => match self.expression(chars.next().unwrap(), depth) {
                    item if chars.as_str().is_empty() && text.contains('|') => {
                        text = text.replace('|', &item)
                    }
                    operand => text += &operand,
                },
                _ => text.push(ch),
            }
        }
        text
    }

    fn action(&mut self, name: usize) -> String {
        let binders = self.pick(&["", "for = \"@i\"\n", "for = \"@v, @i\"\n"]);
        let mut text = format!("[action.a{name}]\n{}", self.fill(binders, 1));
        let rest = self.pick(&["", "if = \"$b\"\n", "if = \"$b and $b\"\ncost = \"abs($i)\"\n"]);
        text += &self.fill(rest, 2);
        text += &format!("do = \"{}\"\n", self.effect(if self.has_stages { 2 } else { 0 }));
        if self.has_stages && !rest.contains("cost") {
            text += self.pick(&["", "cost = \"abs(next.n - n) + len(next.bag) / 4.0\"\n"]);
        }
        self.names.clear();
        text
    }

    fn effect(&mut self, depth: u32) -> String {
        if depth > 0 {
            let (form, outer) = (self.pick(&STAGES), self.names.len());
            let text = self.fill(form, depth - 1);
            self.names.truncate(outer);
            return text;
        }
        let count = self.random.usize(1..=3);
        let written = self.random.choose_multiple(VARIABLES, count);
        let writes = written.iter().map(|(_, writes)| {
            let write = self.pick(writes);
            self.fill(write, 2)
        });
        writes.collect::<Vec<_>>().join("; ")
    }
}

/// A spec and an input. Sizes vary so that states take one word or several, and so that positions
/// are numbered or kept as coordinates.
pub(crate) fn spec(seed: u64) -> (String, String) {
    write(Writer { random: Rng::with_seed(seed), has_stages: false, names: Vec::new() })
}

/// As [`spec`], with stages and loops in its effects, and with decimals.
pub(super) fn staged_spec(seed: u64) -> (String, String) {
    write(Writer { random: Rng::with_seed(seed), has_stages: true, names: Vec::new() })
}

fn write(mut writer: Writer) -> (String, String) {
    let (side, zone, high) = match writer.random.u32(..12) {
        0 => (130, 3, 2),
        1 => (30, 30, 2),
        2 | 3 => (9, 9, 1u64 << 40),
        _ => (4, 3, 2),
    };
    let mut cell = |r, c| match (r, c) {
        (1, 1) => "z",
        (..2, ..2) => ".",
        _ => writer.pick(&[".", ".", ".", "a", "#"]),
    };
    let rows = (0..side)
        .map(|r| (0..side - r / (side - 1)).map(|c| cell(r, c)).collect::<String>() + "\n");
    let input = rows.collect();
    let state = VARIABLES.map(|(declaration, _)| declaration).join("\n");
    let actions: String = (0..writer.random.usize(2..=4)).map(|name| writer.action(name)).collect();
    let always = writer.pick(&["", "", "always = \"n != 5 or $b\"\n"]);
    let goal = writer.fill(&format!("when = \"$b\"\nheuristic = \"$i\"\n{always}"), 3);
    let spec = format!(
        r#"input = "map = grid('.az#')"
[let]
open = "cells(map, '.az')"
zone = "{{p for p in open if p.r < {zone} and p.c < {zone}}}"
high = {high}
links = "[[1, 2], [], [0, 4, 4, 6, 2, 1]]"
edges = "[{{k = 2, at = U}}, {{k = 5, at = (1, 1)}}]"
net = "[{{from = i * i % 7, to = i % 11 * 5, k = i % 4}} for i in 0..<40]"
spread = "[i * i % 5 * 1000003 for i in 0..<9]"
triples = "[[i % 11 * 99991 % 700000, i % 7, i * i % 5] for i in 0..<300]"
"hops[i in 0..=2]" = "distances([(0, i % 2)], p + d for p in (0, 0)..=(i, 1), d in DIRS)"
"twice(x)" = "x + x + n"
[state]
{state}
{actions}[goal]
{goal}"#
    );
    (spec, input)
}
