//! The rules compiler: how preparation grows, and the idioms that must not be slow.

use std::fmt::Write;

use fastrand::Rng;

use crate::race::{Contestant, Track, heading};

const GRAPH: &str = r#"
input = """n = int(1..=1000000); m = int(0..=9999999);
           edges = [{from = int(1..=n), to = int(1..=n), toll = int(0..=99)} for i in 0..<m]"""
let.leaving = "[[e for e in edges if e.from == v] for v in 1..=n]"
state.at = { in = "1..=n", start = 1 }
action.go = { for = "e in leaving[at - 1]", do = "at = e.to", cost = "e.toll" }
goal.when = "at == n"
"#;

/// Hanoi on four pegs, but for how it finds the top disc of a peg.
const HANOI: &str = r#"
input = "n = int(1..=20)"
let."top(peg)" = "TOP"
state.on = { for = "d in 0..<n", in = "0..<4", start = 0 }
action.move = { for = "a in 0..<4, b in 0..<4 if top(a) < top(b)", do = "on[top(a)] = b" }
goal.when = "all(on[d] == 3 for d in 0..<n)"
"#;

/// A man pushes rows of boxes, and both fall.
const GRAVITY: &str = r#"
input = "map = grid('#.@$o')"
[let]
floor = "cells(map, '.@$o')"
"run(d)" = "first(k for k in 1..=99 if man + k*d not in boxes)"
"pushed(d)" = "{b + d if b in {man + k*d for k in 1..<run(d)} else b for b in boxes}"
"depth(p)" = "first(k for k in 0..=99 if p + (k + 1)*D not in floor)"
"below(p, all)" = "len([b for b in all if b.c == p.c and b.r > p.r and b.r <= p.r + depth(p)])"
"fall(p, all)" = "p + (depth(p) - below(p, all)) * D"
[state]
man   = { in = "floor", start = "find(map, '@')" }
boxes = { subset_of = "floor", start = "cells(map, '$')" }
[action.push]
for = "d in [L, R] if man + run(d)*d in floor, after = pushed(d)"
do  = "boxes = {fall(b, after) for b in after}; man = fall(man + d, after)"
[action.jump]
for = "d in [L, R], k in 1..=3, to = man + d + k*U if to in floor - boxes and to + D not in floor"
do  = "man = to"
[goal]
when = "cells(map, 'o') <= boxes"
"#;

const LEDGES: &str = "\
...$..$..@..$..$.
..####.####.####.
.......$.........
.####.###.####.#.
oooo.............
";

const WAREHOUSE: &str = "\
############
#    #     #
# $  $  $  #
#  ## ##   #
# .. @  $# #
# .. ## $  #
#  .       #
############
";

pub fn run(track: &Track) {
    heading("The rules compiler");
    let file = |name: &str, text: &str| {
        let path = track.folder.path().join(name);
        std::fs::write(&path, text).expect("the file can be written");
        path.display().to_string()
    };
    let race = |workload: &str, input: &str, specs: &[(&str, &str)]| {
        let contestant = |&(name, spec): &(&str, &str)| {
            Contestant::new(name, track.engine(), &["run", spec, "--threads", "1"], str::to_owned)
        };
        if track.wants(workload) {
            track.race(workload, &file("input", input), specs.iter().map(contestant).collect());
        }
    };
    let spec = file("graph.toml", GRAPH);
    for nodes in [10_000, 100_000] {
        race(&format!("graph {nodes}"), &graph(nodes, 2 * nodes, false), &[("rules", &spec)]);
    }
    for count in [2_000, 20_000] {
        race(&format!("word-ladder {count}"), &words(count), &[("rules", "rules/word-ladder")]);
    }
    race("colour-walk", &graph(1000, 10_000, true), &[("rules", "rules/colour-walk")]);
    race("box-pushes", WAREHOUSE, &[("rules", "rules/box-pushes")]);
    race("gravity", LEDGES, &[("rules", &file("gravity.toml", GRAVITY))]);
    let [min, first] = [
        ("min.toml", "min([d for d in 0..<n if on[d] == peg] + [n])"),
        ("first.toml", "first([d for d in 0..<n if on[d] == peg], n)"),
    ]
    .map(|(name, top)| file(name, &HANOI.replace("TOP", top)));
    race("top disc", "10", &[("min", &min), ("first", &first)]);
}

/// A path through all the nodes, and random edges beside it.
fn graph(nodes: usize, edges: usize, is_coloured: bool) -> String {
    let (mut rng, mut text) = (Rng::with_seed(1), format!("{nodes} {edges}\n"));
    for edge in 1..=edges {
        let mut node = || rng.usize(1..=nodes);
        let (from, to) = if edge < nodes { (edge, edge + 1) } else { (node(), node()) };
        let colour = if is_coloured { format!(" {}", rng.u8(1..=3)) } else { String::new() };
        _ = writeln!(text, "{from} {to} {}{colour}", rng.u8(1..=99));
    }
    text
}

/// Words of five letters, from so few letters that a fifth of all there could be are among them.
fn words(count: usize) -> String {
    let (mut rng, letters) = (Rng::with_seed(1), (count as f64 * 5.0).powf(0.2).round() as u8);
    let word = |_| (0..5).map(|_| char::from(b'a' + rng.u8(..letters))).collect::<String>() + "\n";
    (0..count).map(word).collect()
}
