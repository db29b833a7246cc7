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
