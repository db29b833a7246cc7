use cozy_chess::{Board, Color, GameStatus, Piece};
use fastrand::Rng;
use statewave::{Heuristic, Problem, Search, Solver, Store, Tables};

use super::estimate::Geometry;
use super::{ChessEndgame, Endgame};
use crate::chess::board::Figure;
use crate::chess::four_men::{Figures, Position};
use crate::chess::testing::{Solved, mutations, random_position, read, refusal, searches};

const SAMPLE: &str = "Ka1 Qb5\nKa3 Qa8\n";

fn figures(white: Piece, black: Piece) -> Figures {
    [Some(Figure::new(Color::White, white)), Some(Figure::new(Color::Black, black))]
}

fn written(position: Position) -> String {
    let side = |color: Color| {
        let (figure, square) = position.man(color as usize).unwrap();
        format!("K{} {}{square}\n", position.king(color), figure.letter())
    };
    side(Color::White) + &side(Color::Black)
}

/// The statement, on another program's board.
fn can_finish(board: &Board, plies: u64) -> bool {
    let finishes = |mv| {
        let mut next = board.clone();
        next.play_unchecked(mv);
        can_finish(&next, plies - 1)
    };
    board.occupied().len() == 2
        || !board.checkers().is_empty() && board.status() == GameStatus::Won
        || plies > 0 && board.generate_moves(|moves| moves.into_iter().any(finishes))
}

/// Holds the published figures and the heuristic against the table of one pairing, and returns
/// how many placements are mate, take six plies, and cannot finish.
fn census(white: Piece, black: Piece) -> [u64; 3] {
    let [white, black] = figures(white, black);
    let start = random_position(&mut Rng::with_seed(1), [white, black], Color::Black);
    let endgame = Endgame::new(start);
    let (table, mut counts) = (Search::new().table(&endgame).unwrap(), [0; 3]);
    for figures in [[white, black], [white, None], [None, black], [None, None]] {
        for (kings, turn) in endgame.numbering.kings().flat_map(|k| Color::ALL.map(|c| (k, c))) {
            let is_input = figures == start.figures() && turn == Color::Black;
            let placements = endgame.numbering.placements(kings, figures, turn);
            placements.filter(|position| position.is_legal()).for_each(|position| {
                let distance = table.distance(&endgame, &position).unwrap();
                assert!(
                    distance.is_none() || Geometry.estimate(&position) <= distance,
                    "{position}"
                );
                match distance.filter(|_| is_input) {
                    Some(0) => counts[0] += 1,
                    Some(6) => counts[1] += 1,
                    Some(plies) => assert!(plies < 6),
                    None => counts[2] += u64::from(is_input),
                }
            });
        }
    }
    counts
}

#[test]
fn the_table_of_queen_against_rook_has_the_known_figures() {
    assert_eq!(census(Piece::Queen, Piece::Rook), [10_972, 150_352, 16]);
}

#[test]
#[ignore = "slow: three more tables"]
fn the_other_tables_have_the_known_figures() {
    assert_eq!(census(Piece::Queen, Piece::Queen), [6_408, 5_208, 312]);
    assert_eq!(census(Piece::Rook, Piece::Queen), [2_448, 280, 8]);
    assert_eq!(census(Piece::Rook, Piece::Rook), [4_824, 50_872, 0]);
}

#[test]
fn forward_solvers_agree_with_the_statement() {
    use Solver::{AStar, Bfs, Dijkstra, MultiSource, ZeroOne};
    let mut rng = Rng::with_seed(1);
    for round in 0..40 {
        let [white, black] = [(); 2].map(|()| if rng.bool() { Piece::Queen } else { Piece::Rook });
        let start = random_position(&mut rng, figures(white, black), Color::Black);
        let (text, board) = (written(start), format!("{start} 0 1").parse().unwrap());
        let optimum = (0..=6).find(|&plies| can_finish(&board, plies));
        let others = searches(&[Bfs, ZeroOne, Dijkstra, MultiSource, AStar]).filter(|_| round < 4);
        for search in others.chain([Search::new().solver(Solver::IdaStar)]) {
            let solved = Solved::<ChessEndgame>::new(&text, &search);
            assert_eq!(solved.cost(), optimum, "{search:?}\n{text}");
            assert_eq!(solved.judge(&solved.answer), "ok");
        }
    }
}

#[test]
#[ignore = "slow: a table on every store"]
fn backward_solvers_agree_with_forward_ones_on_every_store() {
    let mut rng = Rng::with_seed(1);
    for &store in Store::ALL {
        let search = Search::new().store(store).tables(&Tables::new());
        for _ in 0..20 {
            let start = random_position(&mut rng, figures(Piece::Rook, Piece::Queen), Color::Black);
            let cost = |solver| {
                Solved::<ChessEndgame>::new(&written(start), &search.clone().solver(solver)).cost()
            };
            assert_eq!(cost(Solver::Retrograde), cost(Solver::IdaStar), "{start}");
            assert_eq!(cost(Solver::Bidirectional), cost(Solver::IdaStar), "{start}");
        }
    }
}

#[test]
fn the_identity_is_the_material() {
    let identity = |text| Endgame::new(read::<ChessEndgame>(text, true).unwrap()[0]).identity();
    assert_eq!(identity("Kh1 Qb5\nKd3 Ra8\n").unwrap(), "chess-endgame KQvKR");
    assert_eq!(identity("Kh1 Rb5\nKd3 Qa7\n").unwrap(), "chess-endgame KRvKQ");
}

#[test]
fn rejections_are_explained() {
    let solved = Solved::<ChessEndgame>::new("Ka1 Qf5\nKa3 Rh8\n", &Search::new());
    for (output, verdict) in [
        ("Rh8-f8 Qf5-f1 Rf8-f1", "ok"),
        ("Rh8-h1 Qf5-f4", "wrong answer: move 2, Qf5-f4, leaves the king in check"),
        ("Rh8-g7", "wrong answer: move 1, Rh8-g7, is impossible: that man cannot reach g7"),
        (
            "Qf5-f1",
            "wrong answer: move 1, Qf5-f1, is impossible: Black is to move, and has no queen",
        ),
        ("Rh8-h3 Qf5-f6 Rh3-a3", "wrong answer: move 3, Rh3-a3, is impossible: a3 holds a man"),
        ("Rh8-f8 Qf5-f1 Rf8-f1 Ka1-b1", "wrong answer: move 4, Ka1-b1, comes after the end"),
        ("Rh8-f8", "wrong answer: the game is not over"),
        ("Rh8-g8 Qf5-f6 Rg8-f8 Qf6-f1 Rf8-f1", "wrong answer: valid, but 5 moves where 3 suffice"),
        ("No", "wrong answer: claims no solution"),
        ("Rh8-f8 Qf5-f1 Rf8-f1 junk", "wrong output format"),
        ("", "wrong output format"),
    ] {
        assert!(solved.judge(output).starts_with(verdict), "{}", solved.judge(output));
    }
    assert!(mutations(&solved.answer).all(|output| !solved.judge(&output).starts_with("FAIL")));
    let mated = Solved::<ChessEndgame>::new("Kc1 Ra4\nKa1 Re8\n", &Search::new());
    assert_eq!((mated.answer.as_str(), mated.judge("").as_str()), ("", "ok"));
}

#[test]
fn pasted_positions_are_read_and_impossible_ones_refused() {
    let clean = read::<ChessEndgame>(SAMPLE, true).unwrap();
    for pasted in ["ka1 qb5\r\n\r\n  KA3\tQA8", "Input 1\nКа1 Qb5\nКа3 Qа8\n"] {
        assert_eq!(read::<ChessEndgame>(pasted, false).unwrap(), clean);
        assert!(read::<ChessEndgame>(pasted, true).is_err());
    }
    for (text, error) in [
        ("Ka1 Qb5\nKa3 Qb5", "in:2:5: two men share b5"),
        ("Ka1 Qb5\nKa2 Qh7", "in:2:1: the kings stand next to each other"),
        ("Ka1 Qb5\nKa3 Qh8", "in:2:5: White is in check, but Black is to move"),
        ("Ka1 Nb5\nKa3 Qa8", "in:1:5: expected White's queen or rook, as in `Qb5` or `Rb5`, found"),
        ("Ka1 Qb5\nKa9 Qa8", "in:2:1: expected Black's king, as in `Ka1`, found `Ka9`"),
        ("Ka1\nKa3 Qa8", "in:1:1: expected White's queen or rook on the line of the king"),
    ] {
        let found = refusal::<ChessEndgame>(text, false);
        assert!(found.starts_with(error), "{found}");
    }
}

#[test]
fn no_damaged_input_causes_a_panic() {
    for text in mutations(SAMPLE).filter(|text| read::<ChessEndgame>(text, false).is_ok()) {
        let solved = Solved::<ChessEndgame>::new(&text, &Search::new().solver(Solver::IdaStar));
        assert_eq!(solved.judge(&solved.answer), "ok");
    }
}
