use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fastrand::Rng;
use statewave::Error;
use statewave::text::{Alphabet, Markup, Reader, Room, Source, unknown_name};

const CLEAN: &str = "2 5\n...XK\n.a..M\n";

fn read(bytes: &[u8], strict: bool) -> Result<(String, Vec<String>), Error> {
    Source::load("map.txt", bytes)?.read(strict, |input| {
        let rows = input.number("the rows", 1..=usize::MAX)?;
        let columns = input.number("the columns", 1..=usize::MAX)?;
        input.end_line()?;
        let grid = input.grid(&Alphabet::new(".XKMa"), rows, columns)?;
        input.exactly::<1>(&grid, b'K', "the king")?;
        Ok(grid.to_string())
    })
}

#[test]
fn ordinary_forms_read_like_the_clean_file_unless_strict() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        "\u{feff}2 5\r\n…XK\r\n.a..M".encode_utf16().flat_map(unit).collect()
    };
    let mut forms: Vec<Vec<u8>> = vec![utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    let texts = [
        "2 5\r\n...XK\r\n.a..M\r\n",
        "2 5\r...XK\r.a..M\r",
        "2 5\n...XK\n.a..M",
        "2 5\n...XK\n.a..M\n\u{1a}",
        "\u{feff}2 5\n...XK\n.a..M\n",
        "\n\n2 5\n\n...XK\n \n.a..M\n\n",
        " 2\t5 \n  ...XK  \n\t.a..M\n",
        "2\u{a0}5\n...XK\n.a..M\n",
        "2\n5\n...XK\n.a..M\n",
        "2, 5\n...XK\n.a..M\n",
        "2,5\n. . . X K\n.a. .M\n",
        "2 5\n…XK\n.a..M\n",
        "2 5\n...xk\n.A..m\n",
        "2 5\n...ХК\n.а..м\n",
        "02 5\n...XK\n.a..M\n",
        "2 5\n...XK\n.a..M\n\n",
    ];
    forms.extend(texts.map(|text| text.as_bytes().to_vec()));
    let clean = read(CLEAN.as_bytes(), true).unwrap();
    for form in forms {
        assert_eq!(read(&form, false).unwrap(), clean, "{form:?}");
        assert!(read(&form, true).is_err(), "{form:?}");
    }
}

#[test]
fn a_title_is_skipped_with_a_note() {
    for title in ["Input 1", "Ввод 1", "# Example:", "INPUT.TXT", "A. The king's walk"] {
        let (grid, notes) = read(format!("{title}\n{CLEAN}").as_bytes(), false).unwrap();
        assert_eq!((grid.as_str(), notes.len()), ("...XK\n.a..M", 1));
    }
}

#[test]
fn where_no_count_confirms_it_only_a_plain_heading_is_skipped() {
    let read = |first: &str| {
        let numbers = |input: &mut Reader<'_>| {
            let mut numbers = vec![input.number("a number", 0..=9)?];
            while input.peek().is_some() {
                numbers.push(input.number("a number", 0..=9)?);
            }
            Ok(numbers)
        };
        Source::new("in", format!("{first}\n8\n2\n")).read(false, numbers)
    };
    for heading in ["Sample Input #2:", "Входные данные", "input.txt"] {
        assert_eq!(read(heading).unwrap().0, [8, 2]);
    }
    for data in ["Speed: 3", "Level: 3", "seven", "Hit Points"] {
        assert!(read(data).unwrap_err().to_string().starts_with("in:1:1: "), "{data}");
    }
}

#[test]
fn no_encoding_is_guessed() {
    for (bytes, place) in [
        (&b"2 5\n...\xd5\xca\n"[..], "2:4: expected UTF-8"),
        (b"caf\xe9\r\n", "1:4: expected UTF-8"),
        (b"\xef\xbb\xbf2 5\n\xd5\n", "2:1: expected UTF-8"),
        (b"\xff\xfe2\0\0\xd8 \0", "1:2: expected UTF-16LE"),
    ] {
        let message = read(bytes, false).unwrap_err().to_string();
        assert!(message.starts_with(&format!("map.txt:{place}")), "{message}");
        assert!(message.contains("iconv"), "{message}");
    }
}

#[test]
fn the_layout_tells_where_lines_and_blocks_end_and_no_more() {
    let layout = |text: &str| Source::new("in", text).layout();
    assert_eq!(layout("1 2\n\n3\n"), layout("\n 1,  2 \r\n \r\n\r\n3"));
    for other in ["1 2\n3", "1\n\n2 3", "1 2 3"] {
        assert_ne!(layout("1 2\n\n3\n"), layout(other), "{other}");
    }
}

#[test]
fn reading_keeps_to_its_limits() {
    /// Allows so many looks.
    #[derive(Debug)]
    struct Looks(AtomicU32);
    impl Room for Looks {
        fn check(&self, _: u64) -> Result<(), Error> {
            let left = self.0.try_update(Relaxed, Relaxed, |left| left.checked_sub(1));
            left.map(drop).map_err(|_| Error::File("no room".into()))
        }
    }
    let endless = Source::load_within("in", std::io::repeat(b'\n'), &Looks(3.into()));
    assert_eq!(endless.unwrap_err().to_string(), "no room");
    let numbers = |input: &mut Reader<'_>| {
        (0..100_000).try_for_each(|_| input.number("a digit", 0..=9).map(drop))
    };
    let source = Source::new("in", "7 ".repeat(100_000));
    assert!(source.read_within(false, &Looks(3.into()), numbers).is_err());
    assert!(source.read_within(false, &Looks(30.into()), numbers).is_ok());
}

#[test]
fn the_caret_stands_under_its_character() {
    let excerpt = |text: &str, at| Source::new("in", text).place(at).error("no").to_string();
    assert_eq!(excerpt("日本x", 6), "in:1:3: no\n 1 | 日本x\n   |     ^");
    assert_eq!(excerpt("ab\n", 2), "in:1:3: no\n 1 | ab\n   |   ^");
    assert!(excerpt("", 0).ends_with("\n   | ^"), "{}", excerpt("", 0));
}

#[test]
fn blanks_and_signs_stay_text_in_every_markup() {
    assert_eq!(Markup::Xml.escape("a\tb\r<\u{1b}"), "a\tb&#13;&lt;\u{fffd}");
    assert_eq!(Markup::Dot.escape("a\tb\n\""), r#"a b\n\""#);
    assert_eq!(Markup::Markdown.escape("~~a~~\t$b$"), r"\~\~a\~\~ \$b\$");
}

#[test]
fn with_no_width_blanks_are_dropped_only_where_they_cannot_be_cells() {
    let read = |text: &str| {
        let rows = |input: &mut Reader<'_>| input.rows(&Alphabet::new("#.SE012"), None, |_| None);
        match Source::new("in", text).read(false, rows) {
            Ok((grid, _)) => grid.to_string(),
            Err(error) => error.to_string().split(": ").next().unwrap().to_owned(),
        }
    };
    for (text, read_as) in [
        ("  S#  \n  #E", "S#\n#E"),
        ("S . #\n# . E", "S.#\n#.E"),
        ("0\t1\n2\t0", "01\n20"),
        ("S.#\n   #.E", "S.#\n#.E"),
        ("S.#\nE", "S.#\nE"),
        ("####\nS  E", "in:2:2"),
        ("S E\n# #", "in:1:2"),
        ("S. #\n#. E", "in:1:3"),
        ("10 2\n1 12", "in:1:3"),
        ("S##\n ##\nE##", "in:2:1"),
        ("S#\n #E", "in:2:1"),
        ("S. \n#.E", "in:1:3"),
    ] {
        assert_eq!(read(text), read_as, "{text}");
    }
}

#[test]
fn a_broken_file_is_refused_with_place_and_cause() {
    let cases = [
        ("", "1:1: expected the rows", "found an empty file"),
        ("two 5\n...XK\n.a..M\n", "1:1: expected the rows", "found `two`"),
        ("2 99999999999999999999999\n", "1:3: expected the columns", "found `999"),
        ("2 5 7\n...XK\n.a..M\n", "1:5: expected the end of the line", "found `7`"),
        ("2 5\n...XK\n.a.M\n", "3:5: expected 5 cells in row 2", "found 4"),
        ("2 5\n...XK..\n.a..M\n", "2:6: expected 5 cells in row 1", "found 7"),
        ("2 5\n...XK\n", "2:6: expected row 2 of 2", "found the end of the file"),
        ("2 5\n...XK\n.a..M\n.....\n", "4:1: expected the end of the file", "found `.....`"),
        ("Input\n2 5\n…XK\n.a\u{1b}.M\n", "4:3: expected one of", "found `\\u{1b}`"),
        ("2 5\n…XK\n. K..M\n", "3:3: expected exactly 1 `K`", "found 2"),
        ("2 5\n..\0", "2:3: expected text", "binary"),
        ("4000000000 4000000000\n..\n", "2:3: expected 4000000000 cells", "found 2"),
    ];
    for (text, start, found) in cases {
        let message = read(text.as_bytes(), false).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("map.txt:{start}")) && message.contains(found),
            "{message}"
        );
        assert!(!message.contains(|ch: char| ch.is_control() && ch != '\n'));
    }
    let message = read(b"2 5\n...XK\n.a?.M\n", false).unwrap_err().to_string();
    assert!(message.ends_with("\n 3 | .a?.M\n   |   ^"), "{message}");
}

#[test]
fn any_bytes_give_a_grid_or_a_placed_error() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..30_000 {
        let mut bytes = CLEAN.as_bytes().to_vec();
        for _ in 0..rng.u8(1..5) {
            let pieces: [&[u8]; 7] =
                [&[rng.u8(..)], b"\xff\xfe", "…".as_bytes(), b"\r", b"\n", b"99999", b"Title\n"];
            let at = rng.usize(..=bytes.len());
            let end = (at + rng.usize(..2)).min(bytes.len());
            bytes.splice(at..end, rng.choice(pieces).unwrap().iter().copied());
        }
        match read(&bytes, rng.bool()) {
            Ok((grid, _)) => assert!(grid.len() <= 3 * bytes.len()),
            Err(error) => assert!(matches!(error, Error::Input { place: Some(_), .. })),
        }
    }
}

#[test]
fn spaces_that_are_cells_count_in_the_grid_and_in_the_fingerprint() {
    let read = |text: &str| {
        let parse = |input: &mut Reader<'_>| {
            input.number("a number", 0..=9)?;
            Ok((
                input.rows(&Alphabet::new(" #S"), None, |_| None)?.to_string(),
                input.fingerprint(),
            ))
        };
        Source::new("map", text).read(false, parse).unwrap().0
    };
    let (grid, fingerprint) = read("1\nS#\n  \n");
    assert_eq!(grid, "S#\n  ");
    assert_eq!(read(" 01 \r\n\r\ns#\r\n  ").1, fingerprint);
    for other in ["2\nS#\n  \n", "1\nS#\n \n", "1\nS#  \n"] {
        assert_ne!(read(other).1, fingerprint);
    }
}

#[test]
fn the_nearest_name_is_suggested() {
    let valid = ["bfs", "dijkstra"];
    assert_eq!(
        unknown_name("solver", "djikstra", &valid),
        "unknown solver `djikstra`; did you mean `dijkstra`? Valid: bfs, dijkstra"
    );
    assert!(unknown_name("solver", "dfs", &valid).contains("did you mean `bfs`"));
    assert!(!unknown_name("solver", "zzz", &valid).contains("did you mean"));
}
