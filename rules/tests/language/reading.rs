use statewave::puzzle::{Params, Puzzle};
use statewave::text::Source;
use statewave_rules::Rules;

use crate::{printing, run, shipped};

#[test]
fn numbers_letters_words_and_records() {
    let input = "n = int(1..=9); es = [{ch = letter('ab'), w = word('xy')} for i in 0..<n]; rest = ints([1, 5])";
    let spec = printing(input, "es} ${rest");
    assert_eq!(
        run(&spec, "2,\r\n A xy\n\nb y 5 1"),
        "{ch = 'a', w = 'xy'} {ch = 'b', w = 'y'} 5 1"
    );
    assert_eq!(run(&spec, "1 ab x"), "input:1:3: expected a single letter, found `ab`");
    assert_eq!(run(&spec, "1 a xz"), "input:1:6: expected one of `x` `y`, found `z`");
    assert_eq!(run(&spec, "1 a x 3"), "input:1:7: expected one of [1, 5], found `3`");
    assert!(
        run(&spec, "0").starts_with("input:1:1: expected a number (a whole number from 1 to 9)")
    );
}

#[test]
fn bad_inputs_point_into_the_input() {
    assert!(run(&shipped("hanoi"), "3 3 3").starts_with("input:1:5: expected the end of the file"));
    assert_eq!(
        run(&shipped("raft"), "2 1\n..\n."),
        "input:3:2: expected 2 cells in row 2, found 1"
    );
    assert_eq!(
        run(&shipped("turning-maze"), "S.\nES"),
        "input:2:2: expected exactly one `S`, found 2"
    );
    assert_eq!(run(&shipped("turning-maze"), ".E"), "input:1:1: expected exactly one `S`, found 0");
}

#[test]
fn strict_reading_wants_the_exact_format() {
    let rules = Rules::parse(&Source::new("raft", shipped("raft")), &mut Params::new()).unwrap();
    let is_read =
        |text: &str| Source::new("input", text).read(true, |input| rules.read(input)).is_ok();
    assert!(is_read("2 1\n..\n..\n"));
    assert!(!is_read("2  1\n..\n..\n") && !is_read("2 1\n\n..\n..\n") && !is_read("2 1\n..\n.."));
}

#[test]
fn text_keeps_its_columns_and_its_lines() {
    let lines = printing("rows = lines()", "join(rows, '|')");
    assert_eq!(run(&lines, "    [D]\n[N] [C]  \n"), "    [D]|[N] [C]");
    assert_eq!(run(&lines, "      [D]\n\n  [N] [C]\n"), "    [D]|[N] [C]");
    let below = printing("n = int(1..=9); rows = [line() for i in 0..<n]", "join(rows, '|')");
    assert_eq!(run(&below, "2\n  ab\n   c"), "ab| c");
    let blocks = printing("groups = blocks()", "join(groups, '|')");
    assert_eq!(run(&blocks, "ab\n c\n \nd\n\n\ne\nf"), "ab\n c|d|e\nf");
}

#[test]
fn a_line_of_spaces_ends_a_block_even_where_a_space_is_a_cell() {
    let spec = printing("a = block(grid(' #')); b = block(grid(' #'))", "size(a)} ${size(b)");
    assert_eq!(run(&spec, "###\n# #\n \n  \n ##\n###\n###"), "(2, 3) (3, 3)");
}

#[test]
fn counted_cases_need_read_nothing() {
    let spec = |cases: &str| printing("size = int(1..=9)", "n") + "\n[cases]\n" + cases;
    assert_eq!(run(&spec("count = 2\ninput = 'n = size * case'"), "7"), "7\n14");
    assert!(run(&spec("input = 'n = size'"), "7 8").ends_with("a case must read something"));
    let cut_short = run(&spec("count = 2\ninput = 'n = ints(0..=9)'"), "7 8");
    assert!(cut_short.contains("expected case 2 of 2"), "{cut_short}");
    assert!(run(&spec("count = 99999999999\ninput = 'n = case'"), "7").contains("too much"));
}

#[test]
fn numbers_never_splits_one() {
    let spec = printing("v = numbers(line())", "v");
    for number in ["0.9", "1.50", ".5", "2.5e+02", "1e5", "3E-2"] {
        let refusal = run(&spec, &format!("1 x={number}, 2"));
        assert!(refusal.contains(&format!("whole numbers, but found `{number}`")), "{refusal}");
    }
    assert_eq!(run(&spec, "x=10..12, y=-3..5. No.7. e2e4 1e5f 3e"), "10 12 -3 5 7 2 4 1 5 3");
}
