//! `engine show`, and the chart of `engine compare`.

use crate::{Folder, engine};

/// The raft's only way is right, right, down, down.
const LAKE: &str = "3 1\n...\n@@.\n.@.\n";
const SEALED_LAKE: &str = "3 1\n..@\n.@.\n@..\n";
const TWO_ENDINGS: &str = "k7/8/1K6/8/8/8/8/7R w - - 0 1\nk7/8/2K5/8/8/8/8/7R w - - 0 1\n";

#[test]
fn a_pipe_gets_the_trail_without_colour() {
    let picture = engine("show raft", LAKE).answer();
    let lines: Vec<_> = picture.lines().collect();
    assert_eq!(lines[0], "Raft on a square lake");
    assert!(lines[1].starts_with("Cost 4 in 4 moves"));
    assert_eq!(lines[3..], [" →  →  ↓", " \"  \"  ↓", " ~  \" ≡≡≡", "", "right ×2, down ×2"]);
    assert!(engine("show raft --color always", LAKE).answer().contains("\x1b[38;5;"));
}

#[test]
fn the_name_of_the_file_chooses_its_form() {
    let folder = Folder::new();
    for (name, start) in [("raft.svg", "<svg xmlns"), ("RAFT.HTML", "<!doctype html>")] {
        assert_eq!(folder.engine(&format!("show raft -o {name}"), LAKE).answer(), "");
        assert!(folder.read(name).starts_with(start));
    }
    folder.engine("show raft -o raft.png", "").refused(&[".html or .svg"]);
    assert!(!folder.path("raft.png").exists());
}

#[test]
fn a_bad_input_leaves_the_old_picture() {
    let folder = Folder::new().with("old.svg", "old");
    folder.engine("show raft -o old.svg", "3 1\n...\n").refused(&["<stdin>:"]);
    assert_eq!(folder.read("old.svg"), "old");
}

#[test]
fn with_no_solution_it_shows_what_was_visited() {
    let picture = engine("show raft", SEALED_LAKE).answer();
    assert!(picture.contains("No solution"));
    assert!(picture.ends_with("≡≡≡ +  \"\n +  \"  ~\n \"  ~  ○\n"), "{picture}");
}

#[test]
fn a_limit_is_drawn_and_is_not_called_unsolvable() {
    let folder = Folder::new();
    let ran = folder.engine("show raft --cost-limit 2 -o raft.svg", LAKE);
    assert_eq!(ran.code, 3);
    for text in [folder.read("raft.svg"), ran.err] {
        assert!(text.contains("limit reached: lower bound 3") && !text.contains("No solution"));
    }
}

#[test]
fn one_instance_of_many_is_drawn() {
    let first = engine("show chess-tablebase", TWO_ENDINGS);
    assert!(first.out.contains("win in 1 ply") && first.out.contains("1. Rh8#"));
    assert!(first.err.contains("first of 2 instances"));
    let second = engine("show chess-tablebase --instance 2", TWO_ENDINGS);
    assert!(second.out.contains("instance 2 of 2") && second.out.contains("win in 3 plies"));
    assert_eq!(second.err, "");
    for missing in [0, 3] {
        let words = format!("show chess-tablebase --instance {missing}");
        engine(&words, TWO_ENDINGS).refused(&["the input has 2"]);
    }
}

#[test]
fn a_puzzle_with_no_picture_shows_its_states() {
    let picture = engine("show rules/knapsack", "limit 9\npan: 6 g, worth 3\n").answer();
    let rows = picture.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    assert!(
        Vec::from_iter(rows).ends_with(&["next 0 next 1".into(), "room 9 room 3".into()]),
        "{picture}"
    );
}

#[test]
fn the_chart_has_a_row_for_each_solver() {
    let folder = Folder::new().with("in", LAKE);
    let table =
        folder.engine("compare raft in --solvers bfs,a-star --html chart.html", "").answer();
    let chart = folder.read("chart.html");
    assert!(
        table.contains("a-star") && chart.contains("<th>bfs ") && chart.contains("<th>a-star ")
    );
    assert_eq!(chart.matches("<td>cost 4</td>").count(), 2);

    folder.engine("compare raft in --solvers bfs --cost-limit 2 --html chart.html", "").answer();
    let chart = folder.read("chart.html");
    assert!(chart.contains("<tr class=\"limit\">") && !chart.contains("bar best"));
}

#[test]
fn titles_and_file_names_stay_text() {
    let spec = "title = \"<i>\\u001b\"\npuzzle = 'raft'";
    let folder = Folder::new().with("spec.toml", spec).with("a&b", LAKE);
    folder.engine("compare spec.toml a&b --html chart.html", "").answer();
    folder.engine("show spec.toml a&b -o page.html", "").answer();
    assert!(folder.read("chart.html").contains("<h2>a&amp;b</h2>"));
    for html in [folder.read("chart.html"), folder.read("page.html")] {
        assert!(html.contains("<h1>&lt;i&gt;") && !html.contains("<i>") && !html.contains('\x1b'));
    }
}
