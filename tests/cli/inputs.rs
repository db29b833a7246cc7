use fastrand::Rng;

use crate::{OLYMPIAD, case, engine};

#[test]
fn pasted_forms_of_every_puzzle_read_like_the_clean_file() {
    for puzzle in OLYMPIAD {
        let (clean, run) = (case(&format!("{puzzle}/sample-1.in")), format!("run {puzzle}"));
        let answer = engine(&run, &clean).answer();
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let forms = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', " \n\n  "),
            clean.replace("...", "…").replace(' ', "\u{a0}") + "\u{1a}",
            clean.to_lowercase().replace('x', "Х").replace('m', "М").replace('k', "К"),
            format!("Ввод 1\n{clean}"),
        ];
        for form in forms.map(String::into_bytes).into_iter().chain([utf16]) {
            let ran = engine(&run, &form);
            assert_eq!(ran.err.contains("note: "), form.starts_with("Ввод".as_bytes()));
            assert_eq!(ran.answer(), answer, "{puzzle}");
            if form != clean.as_bytes() {
                engine(&format!("{run} --strict"), &form).refused(&["<stdin>:"]);
            }
        }
    }
}

#[test]
fn swapped_sizes_are_read_with_a_note() {
    for (puzzle, file, header) in
        [("raft", "sample-1", "2 7"), ("safe", "sample-2", "3 4"), ("island", "sample-2", "13 9")]
    {
        let clean = case(&format!("{puzzle}/{file}.in"));
        let swapped = format!("{header}\n{}", clean.split_once('\n').unwrap().1);
        let ran = engine(&format!("run {puzzle}"), &swapped);
        assert!(ran.err.starts_with("note: <stdin>:1:1: the sizes are swapped"), "{ran:?}");
        assert_eq!(ran.answer(), engine(&format!("run {puzzle}"), clean).answer());
        engine(&format!("run {puzzle} --strict"), swapped).refused(&[]);
    }
}

#[test]
fn a_broken_premise_is_refused_at_its_cell() {
    let cases = [
        ("raft", "3 2\n...\n.@.\n...", "3:2: the raft starts on this island"),
        ("raft", "2 3\n..\n..", "1:3: a raft of side 3 does not fit"),
        ("knight", "2\n@@\n.@", "3:2: expected exactly 2 `@`"),
        ("lines", "2\n@.\n..", "expected exactly 1 `X` (the target), found 0"),
        ("island", "3 3\n...\n..X\n...", "3:3: expected land on the border"),
        ("safe", "2 2\n.#\n..", "2:2: expected the safe in the top left corner"),
        ("bee", "2\nVV\nVM\nVD", "3:3: expected 3 cells in row 2"),
        ("lines", "50000\n", "from 1 to 40000"),
    ];
    for (puzzle, input, message) in cases {
        engine(&format!("run {puzzle}"), input).refused(&[message]);
    }
}

#[test]
fn only_strict_reading_keeps_to_the_statement_s_bounds() {
    let lake = format!("301 1\n{}", (".".repeat(301) + "\n").repeat(301));
    assert_eq!(engine("run raft", &lake).answer(), "600\n");
    engine("run raft --strict", &lake).refused(&["from 2 to 300"]);
}

#[test]
fn no_bytes_break_a_reader() {
    let mut rng = Rng::with_seed(11);
    for puzzle in OLYMPIAD {
        let clean = case(&format!("{puzzle}/sample-1.in")).into_bytes();
        for _ in 0..80 {
            let mut bytes = clean.clone();
            for _ in 0..rng.u8(1..4) {
                let at = rng.usize(..bytes.len());
                let pieces: [&[u8]; 5] = [
                    &[rng.u8(..)],
                    &[rng.choice(&clean).copied().unwrap()],
                    b"",
                    b"1",
                    b"999999999999",
                ];
                bytes.splice(at..at + rng.usize(..2), rng.choice(pieces).unwrap().iter().copied());
            }
            let ran = engine(&format!("run {puzzle}"), &bytes);
            if ran.code != 0 {
                ran.refused(&["error: <stdin>:"]);
            }
        }
    }
}
