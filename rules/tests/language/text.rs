//! Lines, blocks and patterns.

use statewave::puzzle::{Params, Puzzle};
use statewave::text::Source;
use statewave_rules::Rules;

use crate::{printing, run};

/// A spec that prints what one reading gives, as it would be written.
fn reading(reading: &str) -> String {
    printing(&format!("x = {}", reading.replace('"', "\\\"")), "{x = x}")
}

/// What a reading gives, or the first line of its error.
pub fn given(what: &str, input: &str) -> String {
    let found = run(&reading(what), input);
    found.strip_prefix("{x = ").and_then(|rest| rest.strip_suffix('}')).unwrap_or(&found).to_owned()
}

fn assert_reads(cases: &[(&str, &str, &str)]) {
    for &(what, input, expected) in cases {
        assert_eq!(given(what, input), expected, "{what} on {input:?}");
    }
}

const ROOM: &str = "line('Room ${name = word} pumps ${rate = int(0..=25)} into ${to = word...,}.')";

#[test]
fn patterns_give_typed_values() {
    let room = "{name = 'KD', rate = 13, to = ['HQ', 'BX']}";
    assert_reads(&[
        (ROOM, "Room KD pumps 13 into HQ, BX.", room),
        (ROOM, "\u{feff}\r\n  Room\tKD  pumps 13 into HQ ,BX . \r\n\r\n", room),
        ("line('[${int...}]')", "[1 -2 +3]", "[1, -2, 3]"),
        ("line('[${int...}]')", "[]", "[]"),
        ("line('{${int...,}}')", "{1,2}", "[1, 2]"),
        ("line('${(${int...,})...}')", "(1,2) (3)", "[[1, 2], [3]]"),
        ("line('${${a = int},${b = int}...->}')", "1,2 -> 3,4", "[{a = 1, b = 2}, {a = 3, b = 4}]"),
        ("line('${a = int}-${b = int}')", "3-5", "{a = 3, b = 5}"),
        ("line('K${f = letter(\"ab\")}${r = int}')", "Kb7", "{f = 'b', r = 7}"),
        ("line('${n = int} ${word} left')", "1 cup left", "{n = 1}"),
        ("line('${word...} end')", "a endless end", "['a', 'endless']"),
        (
            "line('${a = text} to ${b = text}')",
            "Porto torto to A b",
            "{a = 'Porto torto', b = 'A b'}",
        ),
        ("line('${text...,}.')", "a b, c d.", "['a b', 'c d']"),
        ("line('${a = text} ${b = int}')", "x-y 3", "{a = 'x-y', b = 3}"),
        (
            "blocks('A: ${a = int} B: ${b = int}')",
            "A: 1\nB: 2\n\nA: 3\nB: 4",
            "[{a = 1, b = 2}, {a = 3, b = 4}]",
        ),
        ("lines()", " two words \n\n жук", "['two words', 'жук']"),
    ]);
}

#[test]
fn a_mismatch_points_at_its_column() {
    assert_reads(&[
        (
            ROOM,
            "Room KD pumps 26 into A.",
            "input:1:15: expected a whole number from 0 to 25, found `26`",
        ),
        (ROOM, "Room KD pump 1 into A.", "input:1:9: expected `pumps`, found `pump`"),
        (ROOM, "Room KD pumps 1 into A, .", "input:1:25: expected a word, found `.`"),
        (ROOM, "Room KD pumps 1 into A", "input:1:23: expected `.`, found the end of the line"),
        (ROOM, "Room KD pumps 1 into A. B", "input:1:25: expected the end of the line, found `B`"),
        ("line('${a = int} ${b = int}')", "1-2", "input:1:2: expected a blank, found `-2`"),
        (
            "line('${int}')",
            "99999999999999999999",
            "input:1:1: expected a whole number of 64 bits, found `99999999999999999999`",
        ),
        ("line('${int}')", "1.5", "input:1:2: expected the end of the line, found `.5`"),
    ]);
}

#[test]
fn a_bad_pattern_points_into_the_spec() {
    for (pattern, expected) in [
        ("${x = integer}", "1:26: unknown kind of hole `integer`"),
        ("${int} ${int}", "1:27: name the holes to keep"),
        ("${a = int} ${a = int}", "1:33: the field `a` is given twice"),
        ("${int(1..=k)}", "1:30: unknown name `k`"),
        ("${int", "1:19: this string ends inside `${`"),
        ("${int x}", "1:20: a hole is `${int}`"),
    ] {
        let found = run(&reading(&format!("line('{pattern}')")), "");
        assert!(found.starts_with(&format!("spec.toml:{expected}")), "{found}");
    }
}

#[test]
fn lines_and_blocks_bound_any_reading() {
    assert_reads(&[
        ("lines(ints(0..=9))", "1 2\n\n3,4,5\n", "[[1, 2], [3, 4, 5]]"),
        ("blocks(ints(0..=9))", "1 2\n3\n \n\n4", "[[1, 2, 3], [4]]"),
        ("blocks(lines(ints(0..=9)))", "1 2\n3\n\n4", "[[[1, 2], [3]], [[4]]]"),
        ("blocks(grid('#.'))", "#.\n..\n\n##\n", "['#.\n..', '##']"),
        ("grid('#.')", "#.\n\n##", "'#.\n##'"),
        (
            "lines([int(0..=9), int(0..=9)])",
            "1\n2 3",
            "input:1:2: expected a number, found the end of the line",
        ),
        ("lines(int(0..=9))", "1 2\n3", "input:1:3: expected the end of the line, found `2`"),
        ("block(grid('#.', 2))", "#\n\n#", "input:1:2: expected row 2, found the end of the block"),
        (
            "[block(), block()]",
            "a",
            "input:1:2: expected a block of lines, found the end of the file",
        ),
        ("matrix(0..=99)[(1, 0)]", "1 20\n30 4", "30"),
        ("matrix(0..=9)", "1 2\n3\n4", "input:2:2: expected a number, found the end of the line"),
        ("matrix(0..=9, 2, 1)", "1\n3 4", "input:2:3: expected the end of the line, found `4`"),
        ("matrix(0..=9, 2)", "1", "input:1:2: expected row 2, found the end of the file"),
    ]);
}

#[test]
fn a_spec_can_refuse_an_input() {
    let spec = printing("a = int(0..=9); b = int(0..=9); require(a < b, 'they must rise')", "b");
    assert_eq!([run(&spec, "1\n2"), run(&spec, "2\n1\n")], ["2", "input:2:1: they must rise"]);
}

#[test]
fn strict_reading_holds_patterns_and_blocks_to_the_letter() {
    let spec = reading("blocks(lines('a: ${int...,}'))");
    let rules = Rules::parse(&Source::new("spec", spec), &mut Params::new()).unwrap();
    let is_read = |text| Source::new("input", text).read(true, |input| rules.read(input)).is_ok();
    assert!(is_read("a: 1,2\na: 3\n\na: 4\n"));
    let loose =
        ["a:  1\n", " a: 1\n", "a: 1 \n", "a: 01\n", "a: 1", "\na: 1\n", "a: 1\n\n\na: 2\n"];
    assert_eq!(loose.into_iter().find(|text| is_read(text)), None);
}
