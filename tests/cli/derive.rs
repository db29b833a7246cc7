use crate::{Folder, ROOT};

fn pancakes() -> Folder {
    let spec = std::fs::read_to_string(format!("{ROOT}/benches/hard/pancakes.toml")).unwrap();
    Folder::new().with("s.toml", spec)
}

#[test]
fn the_statistics_say_what_was_derived_and_a_flag_turns_it_off() {
    let (folder, input) = (pancakes(), "5  3 1 5 2 4");
    let ran = folder.engine("run s.toml --solver bidirectional --stats", input);
    assert!(ran.out == "5\n" && ran.err.contains("every move can be undone"), "{ran:?}");
    folder.engine("run s.toml --solver bidirectional --no-derive", input).refused(&["needs"]);
}

/// The file was saved by the first release that had pattern databases, and is never to be made again.
#[test]
fn a_saved_pattern_database_of_another_name_is_found_by_its_shape() {
    let read =
        |name: &str| std::fs::read(format!("{ROOT}/tests/tables/recut/recut.{name}")).unwrap();
    let folder = Folder::new().with("s.toml", read("toml")).with("t", read("table"));
    let ran = folder.engine("run s.toml --table t --solver a-star --stats", "0");
    assert!(ran.out == "11\n" && ran.err.contains("(96 entries)"), "{ran:?}");
    assert!(!ran.err.contains("no pattern databases"), "{ran:?}");
}
