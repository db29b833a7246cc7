use crate::{file, printing, run, run_tests};

/// The fenced blocks of a page that have this language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_specs_in_the_docs_pass_their_tests() {
    for page in [
        "docs/rules-tutorial.md",
        "docs/rules-reference.md",
        "docs/rules-input.md",
        "docs/rules-pictures.md",
        "docs/rules-questions.md",
    ] {
        assert!(blocks(&file(page), "toml").map(run_tests).sum::<usize>() >= 2, "{page}");
    }
}

#[test]
fn the_symmetric_spec_passes_its_test() {
    assert_eq!(blocks(&file("docs/derivation.md"), "toml").map(run_tests).sum::<usize>(), 1);
}

#[test]
fn the_expressions_in_the_reference_print_what_it_says() {
    let page = file("docs/rules-reference.md");
    let examples: Vec<_> = blocks(&page, "rules").flat_map(str::lines).collect();
    assert!(examples.len() > 30);
    for example in examples {
        let (expression, printed) = example.split_once('→').unwrap();
        let found = run(&printing("map = grid('#.S')", expression), "S.#\n#..");
        assert_eq!(found.replace('\n', "⏎"), printed.trim(), "{expression}");
    }
}

#[test]
fn the_readings_in_the_docs_give_what_they_say() {
    let page = file("docs/rules-input.md");
    let examples: Vec<_> = blocks(&page, "input").flat_map(str::lines).collect();
    assert!(examples.len() > 10);
    for example in examples {
        let parts: Vec<_> =
            example.split(['←', '→']).map(|it| it.trim().replace('⏎', "\n")).collect();
        assert_eq!(crate::text::given(&parts[0], &parts[1]), parts[2], "{example}");
    }
}
