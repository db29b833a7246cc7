use std::collections::HashSet;

use cozy_chess::{Board, Color, Piece};
use fastrand::Rng;
use statewave::{Dense, Symmetry};

use super::{Figures, Mirrors, Numbering, Position};
use crate::chess::board::Figure;
use crate::chess::testing::random_position;

/// Positions of every material, many of them of two pawns that can meet en passant.
fn samples() -> impl Iterator<Item = Position> {
    let mut rng = Rng::with_seed(1);
    (0..40_000).map(move |round| {
        let turn = Color::index(rng.usize(..2));
        let figures: Figures = match round % 2 {
            0 => Color::ALL.map(|color| Some(Figure::new(color, Piece::Pawn))),
            _ => [(); 2].map(|()| {
                let piece = Some(Piece::index(rng.usize(..6))).filter(|&p| p != Piece::King)?;
                Some(Figure::new(Color::index(rng.usize(..2)), piece))
            }),
        };
        let position = random_position(&mut rng, figures, turn);
        if rng.bool() { position.after_double_step() } else { position }
    })
}

fn unmoves(position: Position, earlier: Figures) -> Vec<Position> {
    let mut found = Vec::new();
    position.unmoves(earlier, |before| found.push(before));
    found
}

#[test]
fn moves_agree_with_cozy_chess() {
    let (mut compared, mut en_passant) = (0, 0);
    for position in samples() {
        // It refuses some checks that no game can produce.
        let Ok(board) = format!("{position} 0 1").parse::<Board>() else { continue };
        let mut expected = HashSet::new();
        board.generate_moves(|moves| {
            expected.extend(moves);
            false
        });
        let moves = position.move_list();
        assert_eq!(moves.len(), expected.len(), "{position}");
        assert_eq!(position.is_checkmate(), expected.is_empty() && !board.checkers().is_empty());
        for (mv, next) in moves {
            assert!(expected.contains(&mv), "{mv} in {position}");
            let mut after = board.clone();
            after.play(mv);
            assert_eq!(next.occupied(), after.occupied(), "{mv} in {position}");
            assert!(next.men().all(|(figure, at)| after.piece_on(at) == Some(figure.piece())));
            let takes_en_passant = after.generate_moves_for(after.pieces(Piece::Pawn), |moves| {
                !(moves.to - moves.from.file().bitboard() - after.occupied()).is_empty()
            });
            assert_eq!(next.en_passant, takes_en_passant, "{mv} in {position}");
        }
        compared += 1;
        en_passant += usize::from(position.en_passant);
    }
    assert!(compared > 39_000 && en_passant > 20, "{compared} and {en_passant}");
}

#[test]
fn unmoves_mirror_moves() {
    for position in samples() {
        let moves = position.move_list();
        let changes = |next: &Position| next.figures != position.figures || next.en_passant;
        let nexts = moves.iter().map(|&(_, next)| next);
        for next in nexts.clone().filter(changes).chain(nexts.take(2)) {
            let befores = unmoves(next, position.figures);
            assert_eq!(befores.iter().filter(|&&before| before == position).count(), 1, "{next}");
            for before in befores {
                assert!(before.is_legal() && before.men().all(|(man, at)| man.squares().has(at)));
                assert!(before.move_list().iter().any(|m| m.1 == next), "{before} to {next}");
            }
        }
    }
}

#[test]
fn ranks_round_trip_and_symmetry_keeps_moves() {
    for position in samples().filter(|p| p.en_passant).chain(samples().take(1000)) {
        let (numbering, mirrors) =
            (Numbering::new(position.figures, |_| true), Mirrors::of(position.figures));
        let canonical = |mut position| {
            mirrors.canonicalize(&mut position);
            position
        };
        let nexts = |position: Position| position.move_list().into_iter().map(|(_, next)| next);
        for position in nexts(position).chain([position]) {
            assert!(numbering.rank(&position) < numbering.bound());
            assert_eq!(numbering.unrank(numbering.rank(&position)), position);
        }
        let classes = |position| nexts(position).map(canonical).collect::<HashSet<_>>();
        assert_eq!(classes(position), classes(canonical(position)), "{position}");
    }
}
