use std::path::Path;

use serde_json::{Value, json};

use crate::{Folder, ROOT, files};

fn example(name: &str, words: &str, input: &str) -> String {
    let program = Path::new(env!("CARGO_BIN_EXE_engine")).with_file_name("examples").join(name);
    Folder::new().run(&program, words, input.as_bytes()).answer()
}

#[test]
fn the_examples_run() {
    assert_eq!(example("numbers", "", ""), "8 steps: +1 +1 *2 *2 *2 +1 *2 *2\n");
    assert_eq!(example("nim", "", ""), "win in 11 plies\ntake 1, leaving 20\n");
    assert!(example("closures", "", "").starts_with("4 jumps through 5 squares\n41 squares"));
    assert!(example("walls", "test walls raft", "").ends_with("4 passed, 0 failed\n"));
    let json = example("walls", "run walls --adapter json", "1 4\ns#.e");
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((&json["cost"], &json["moves"]), (&json!(1), &json!(["R", "R", "R"])));
    assert_eq!(json["stats"]["solver"], "zero-one");
}

#[test]
fn the_walk_through_quotes_code_that_compiles() {
    let read = |path: &str| std::fs::read_to_string(format!("{ROOT}/{path}")).unwrap();
    let (page, code) = (
        read("docs/adding-a-puzzle.md") + &read("docs/library.md"),
        ["numbers", "walls/main", "nim", "closures"]
            .map(|it| read(&format!("examples/{it}.rs")))
            .concat(),
    );
    let blocks: Vec<_> =
        page.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(blocks.len() >= 4);
    blocks.iter().for_each(|block| assert!(code.contains(block), "{block}"));
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    let readme = Path::new(ROOT).join("README.md");
    let pages = files("docs", "md");
    for page in pages.iter().chain([&readme]) {
        let text = std::fs::read_to_string(page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.starts_with("http") && !target.is_empty()) {
            assert!(page.with_file_name(target).exists(), "{page:?}: {target}");
        }
    }
    let readme = std::fs::read_to_string(readme).unwrap();
    pages.iter().for_each(|page| {
        assert!(readme.contains(page.file_name().unwrap().to_str().unwrap()), "{page:?}")
    });
}
