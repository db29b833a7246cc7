//! The olympiad problems at the statements' largest sizes, and far beyond.

use std::path::Path;

use crate::race::{Contestant, Track, heading};

/// Each puzzle, the shapes of its inputs and their sides, of which the first is the statement's
/// largest. A side of 0 stands for a fixed input.
const PUZZLES: [(&str, &str, &[usize]); 10] = [
    ("raft", "random open winding", &[300, 3000]),
    ("knight", "random open", &[300, 3000]),
    ("lines", "random open winding", &[300, 3000]),
    ("safe", "random open winding", &[300, 3000]),
    ("island", "centre", &[50, 1000]),
    ("bee", "open", &[20, 1000]),
    ("king-capture", "", &[0]),
    ("chess-status", "", &[0]),
    ("chess-endgame", "", &[0]),
    ("chess-tablebase", "", &[0]),
];

/// What all optimal answers share: a number, or else how many marks and lines they have.
fn gist(answer: &str) -> String {
    match answer.trim().parse::<i64>() {
        Ok(number) => number.to_string(),
        Err(_) => format!(
            "{} marks, {} lines",
            answer.matches(['+', '@', '*']).count(),
            answer.lines().count()
        ),
    }
}

/// `rivals` holds programs, named after the puzzles, that read standard input and print the answer.
pub fn run(track: &Track, rivals: Option<&Path>) {
    heading("Olympiad problems, each with its own spec, on one thread");
    for (puzzle, shapes, sides) in PUZZLES {
        for (shape, side) in
            shapes.split(' ').flat_map(|shape| sides.iter().map(move |&side| (shape, side)))
        {
            let name =
                if shape.is_empty() { puzzle.to_owned() } else { format!("{puzzle}-{shape}") };
            let workload = if side == 0 { name.clone() } else { format!("{name} {side}") };
            if track.wants(&workload) {
                // A tablebase's line of play has no gist that another program would share.
                let answer =
                    if puzzle == "chess-tablebase" { |_: &str| String::new() } else { gist };
                let rival =
                    rivals.map(|folder| folder.join(puzzle)).filter(|program| program.exists());
                let rival = rival.map(|program| Contestant::new("rival", program, &[], answer));
                let ours = Contestant::new(
                    "engine",
                    track.engine(),
                    &["run", puzzle, "--threads", "1"],
                    answer,
                );
                // The rules keep to the statement's bounds.
                let has_rules =
                    side == sides[0] && !["island", "chess-tablebase"].contains(&puzzle);
                let words = ["run", &format!("rules/{puzzle}"), "--threads", "1"];
                let rules =
                    has_rules.then(|| Contestant::new("rules", track.engine(), &words, answer));
                track.race(
                    &workload,
                    &track.input(&name, side),
                    rival.into_iter().chain([ours]).chain(rules).collect(),
                );
            }
        }
    }
}
