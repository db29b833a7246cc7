use cozy_chess::util::{display_san_move, parse_san_move};
use cozy_chess::{Board, Color, GameStatus, Piece};
use fastrand::Rng;
use statewave::{Outcome, Search, Store, Tables, Value};

use super::{ChessTablebase, Ending, notation};
use crate::chess::board::Figure;
use crate::chess::four_men::{Figures, Position};
use crate::chess::testing::{Solved, mutations, random_position, read, refusal};

fn sharing() -> Search {
    Search::new().tables(&Tables::new())
}

/// The men of a name such as `KQvKR`.
fn figures(name: &str) -> Figures {
    let sides = name.split('v').zip(Color::ALL);
    let mut men = sides.flat_map(|(side, color)| {
        let piece = |letter: char| Piece::try_from(letter.to_ascii_lowercase()).unwrap();
        side.chars().skip(1).map(move |letter| Figure::new(color, piece(letter)))
    });
    [men.next(), men.next()]
}

fn solve(position: Position, search: &Search) -> Solved<ChessTablebase> {
    Solved::new(&position.to_string(), search)
}

fn outcome(fen: &str, search: &Search) -> Outcome {
    Solved::<ChessTablebase>::new(fen, search).solution.unwrap().outcome().unwrap()
}

/// Checks a material's longest win, in moves, and its mates, and replays some best lines on
/// another program's board.
fn examine(name: &str, longest: u64, search: &Search) {
    let mut rng = Rng::with_seed(1);
    let ending =
        Ending::new(random_position(&mut rng, figures(name), Color::White), search).unwrap();
    let info = search.table(&ending).unwrap().info(&ending);
    let wins = info.counts.iter().filter(|count| count.value == Some(Value::Win));
    assert_eq!(
        wins.filter_map(|count| count.depth).max().unwrap_or(0).div_ceil(2),
        longest,
        "{name}"
    );

    let (numbering, men) = (&ending.numbering, ending.material.figures());
    for turn in Color::ALL {
        let all = numbering.kings().flat_map(|kings| numbering.placements(kings, men, turn));
        let mates = all.filter(|position| position.is_checkmate() && position.is_legal());
        assert!(mates.eq(numbering.mates(men, turn)), "{name}");
    }

    for turn in Color::ALL.repeat(20) {
        let position = random_position(&mut rng, figures(name), turn);
        let [solved, swapped] =
            [position, position.with_colors_swapped()].map(|p| solve(p, search));
        assert_eq!(solved.cost(), swapped.cost(), "{position}");
        assert_eq!(swapped.judge(&swapped.answer), "ok");
        let Ok(mut board) = format!("{} 0 1", position.with_colors_swapped()).parse::<Board>()
        else {
            continue;
        };
        let (value, line) = swapped.answer.split_once(": ").unwrap_or((&swapped.answer, ""));
        for name in line.split_whitespace() {
            board.play(parse_san_move(&board, name).unwrap());
        }
        if value != "draw" {
            assert_eq!(Some(line.split_whitespace().count() as u64), swapped.cost());
            assert_eq!(board.status(), GameStatus::Won, "{position}");
        }
    }
}

#[test]
fn three_men_and_queen_against_rook_have_the_known_longest_mates() {
    let search = sharing();
    examine("KQvKR", 35, &search);
    let start = random_position(&mut Rng::with_seed(1), figures("KRvKQ"), Color::White);
    let needed = Ending::new(start, &search).unwrap().solved;
    let needed: Vec<_> = needed.iter().map(|known| known.ending.material.to_string()).collect();
    assert_eq!(needed, ["KvK", "KRvK", "KQvK"]);
    for (name, longest) in [("KQvK", 10), ("KRvK", 16), ("KBvK", 0), ("KNvK", 0), ("KPvK", 28)] {
        examine(name, longest, &search);
    }
}

/// The figures are Kirill Kryukov's. Each is the larger of White's longest win and Black's.
#[test]
#[ignore = "slow: every table; run it with --release"]
fn every_material_of_four_men_has_the_known_longest_mate() {
    let search = sharing();
    let known = "KQQvK 4, KQRvK 6, KQBvK 8, KQNvK 9, KQPvK 10, KRRvK 7, KRBvK 16, KRNvK 16, \
        KRPvK 16, KBBvK 19, KBNvK 33, KBPvK 31, KNNvK 1, KNPvK 27, KPPvK 32, KQvKQ 13, KQvKR 35, \
        KQvKB 17, KQvKN 21, KQvKP 29, KRvKR 19, KRvKB 29, KRvKN 40, KRvKP 43, KBvKB 1, KBvKN 1, \
        KBvKP 29, KNvKN 1, KNvKP 29, KPvKP 33";
    for (name, longest) in known.split(", ").filter_map(|row| row.split_once(' ')) {
        examine(name, longest.parse().unwrap(), &search);
    }
    // Unless White takes it en passant, Black's pawn promotes while his king stops White's.
    let value = |passed| outcome(&format!("k7/8/8/Pp6/8/8/8/7K w - {passed}"), &search).value();
    assert_eq!([value("-"), value("b6")], [Value::Loss, Value::Draw]);
}

#[test]
fn every_store_gives_the_same_answers_with_and_without_symmetry() {
    // White must promote to a rook, since a queen stalemates.
    let fen = "8/1P6/k7/8/K7/8/8/8 w - - 0 1";
    let expected = Solved::<ChessTablebase>::new(fen, &Search::new()).answer;
    assert!(expected.starts_with("win in") && expected.contains(": b8=R "), "{expected}");
    let others = [Store::Packed, Store::Hashed].map(|store| Search::new().store(store));
    for search in others.into_iter().chain([Search::new().symmetry(false)]) {
        assert_eq!(Solved::<ChessTablebase>::new(fen, &search).answer, expected, "{search:?}");
    }
}

#[test]
fn mated_mate_in_one_and_stalemate_differ() {
    let search = sharing();
    let answer = |fen| Solved::<ChessTablebase>::new(fen, &search).answer;
    assert_eq!(answer("k6R/8/1K6/8/8/8/8/8 b - -"), "loss in 0 plies");
    assert_eq!(answer("K7/8/1k6/8/8/8/8/7r b - -"), "win in 1 ply: Rh8#");
    assert_eq!(answer("k7/1R6/1K6/8/8/8/8/8 b - -"), "draw");
    assert_eq!(answer("k7/1R6/8/8/8/8/8/7K b - -"), "draw: Kxb7");
}

#[test]
fn notation_agrees_with_cozy_chess() {
    let mut rng = Rng::with_seed(1);
    for name in ["KRRvK", "KNNvK", "KPvKP", "KPvKR", "KvKQQ", "KvKPP"].repeat(300) {
        let turn = Color::index(rng.usize(..2));
        let position = random_position(&mut rng, figures(name), turn).after_double_step();
        assert_eq!(read::<ChessTablebase>(&position.to_string(), false).unwrap().len(), 1);
        let Ok(board) = format!("{position} 0 1").parse::<Board>() else { continue };
        for (mv, next) in position.move_list() {
            let (ours, theirs) = (notation::algebraic(position, mv), display_san_move(&board, mv));
            assert_eq!(ours, theirs.to_string(), "{position}");
            assert_eq!(
                notation::Written::parse(&ours).unwrap().results(position),
                [next],
                "{ours}"
            );
        }
    }
}

#[test]
fn rejections_are_explained() {
    let solved = Solved::<ChessTablebase>::new("k7/8/2K5/8/8/8/8/7R w - -", &sharing());
    for (output, verdict) in [
        ("win in 3 plies: Kb6 Kb8 Rh8#", "ok"),
        ("win in 3 plies: Kc7 Ka7 Ra1", "ok"),
        (
            "win in 5 plies: Kb6",
            "wrong answer: claims a win in 5 plies, but it is a win in 3 plies",
        ),
        ("win in 3 plies: 1. Kc6-b6! $1 1...Kab8 2.R1h8#!?", "ok"),
        ("win in 3 plies: Kdb6", "wrong answer: move 1, Kdb6, is not a legal move"),
        ("win in 3 plies: Kb7", "wrong answer: move 1, Kb7, is not a legal move"),
        ("win in 3 plies: Kd5", "wrong answer: move 1, Kd5, turns a win in 3 plies into a win in"),
        ("win in 3 plies: Kb6", "wrong answer: the line stops before checkmate"),
        ("win in 3 plies: Kb6 Kb8 Rh8# junk", "wrong output format"),
        ("", "wrong output format"),
    ] {
        assert!(solved.judge(output).starts_with(verdict), "{}", solved.judge(output));
    }
    assert!(mutations(&solved.answer).all(|output| !solved.judge(&output).starts_with("FAIL")));
}

#[test]
fn fen_and_epd_are_read() {
    let text = "# Two pawns\n\n7k/8/8/Pp6/8/8/8/K7 w - b6 0 1\r\n7k/8/8/Pp6/8/8/8/K7 w - b6 id \"x\";\n\
        7k/8/8/Pp6/8/8/8/K7 w\n7k/8/8/P1p5/8/8/8/K7 w - c6";
    let positions = read::<ChessTablebase>(text, false).unwrap();
    let ends: Vec<_> = positions.iter().map(|p| p.to_string().split_off(20)).collect();
    assert_eq!(ends, ["w - b6", "w - b6", "w - -", " w - -"]);
    assert!(read::<ChessTablebase>(text, true).is_err());
    assert!(read::<ChessTablebase>("7k/8/8/Pp6/8/8/8/K7 w - b6 0 1\n", true).is_ok());
}

#[test]
fn links_and_games_give_their_positions() {
    let fen = "7k/8/8/Pp6/8/8/8/K7 w - - 0 1";
    let game = format!("[Event \"é\"]\n[FEN \"{fen}\"]\n\n1. a6 {{ so }}\n1/2-1/2\n\n");
    let text = format!("{}\n7k/8/8/Pp6/8/8/8/K7 w -\n", fen.replace(' ', "_"));
    let clean = read::<ChessTablebase>(fen, false).unwrap().repeat(2);
    for text in [text, game.repeat(2)] {
        assert_eq!(read::<ChessTablebase>(&text, false).unwrap(), clean);
    }
    for (text, error) in [
        (format!("[Event \"?\"]\n\n1. e4 *\n\n{game}"), "in:1:1: expected a `FEN` tag"),
        (game.replace("Pp6", "Pp5"), "in:2:17: expected 8 squares in rank 5"),
    ] {
        assert!(refusal::<ChessTablebase>(&text, false).starts_with(error), "{text}");
    }
}

#[test]
fn what_no_table_covers_is_refused() {
    for (fen, error) in [
        (
            "4k3/8/8/8/8/8/8/4K2R w K -",
            "1:24: expected `-`, since castling rights are not supported",
        ),
        ("4k3/8/8/8/8/8/PPP5/4K3 w - -", "1:21: expected at most 4 men, kings included, found 5"),
        ("4k3/8/8/8/8/8/8/4R3 w - -", "1:1: expected one king for White, found 0"),
        ("4k3/4K3/8/8/8/8/8/8 w - -", "1:2: illegal position: the kings stand next to each other"),
        ("4k3/8/8/8/8/8/8/K3R3 w - -", "1:2: illegal position: Black is in check, but White is to"),
        ("4k2P/8/8/8/8/8/8/K7 w - -", "1:4: illegal position: a pawn stands on h8"),
        (
            "4k3/8/8/8/8/8/8/K7 w - a6",
            "1:24: illegal position: no pawn of Black has just passed a6",
        ),
        ("4k2/8/8/8/8/8/8/K7 w - -", "1:4: expected 8 squares in rank 8, found 7"),
        ("4k3/8/8/8/8/8/K7 w - -", "1:17: expected 8 ranks, found 7"),
        ("4k3/8/8/8/8/8/8/K7", "1:19: expected the side to move, `w` or `b`, found the end of the"),
        ("4k3/8/8/8/8/8/8/K7 w - - k7/8", "1:26: expected the end of the line"),
        ("", "1:1: expected a position in FEN or EPD, found an empty file"),
    ] {
        let found = refusal::<ChessTablebase>(fen, false);
        assert!(found.starts_with(&format!("in:{error}")), "{found}");
    }
}

#[test]
fn no_damaged_input_causes_a_panic() {
    for text in mutations("7k/8/8/Pp6/8/8/8/K7 w - b6 0 1\n") {
        for position in read::<ChessTablebase>(&text, false).unwrap_or_default() {
            assert!(position.is_legal(), "{text}");
            assert_eq!(read::<ChessTablebase>(&position.to_string(), false).unwrap(), [position]);
        }
    }
}
