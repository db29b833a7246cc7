use statewave::Problem;
use statewave::scene::{Board, Picture, Shape, Tile};

use crate::{Case, shipped};

type Drawn = (Shape, (usize, usize), String);

/// The board, the pieces of the start, and the start in words.
fn draw(spec: &str, input: &str) -> (Board, Vec<Drawn>, String) {
    let model = Case::new(&shipped(spec), input).unwrap().model;
    let (picture, start) =
        (model.as_picture().unwrap(), model.starts().into_iter().next().unwrap());
    let pieces =
        picture.pieces(&start).into_iter().map(|piece| (piece.shape, piece.at, piece.text));
    (picture.board(), pieces.collect(), model.describe(&start))
}

#[test]
fn a_grid_is_enough_for_a_picture() {
    let (board, pieces, words) = draw("box-pushing", "#@$ .#");
    assert_eq!(board.rows[0][..2], [Tile::Wall, Tile::Floor]);
    assert_eq!(
        Vec::from_iter(board.marks.iter().map(|mark| (mark.shape, mark.at))),
        [(Shape::Ring, (0, 4))]
    );
    assert_eq!(
        pieces,
        [(Shape::Block, (0, 2), String::new()), (Shape::Disc, (0, 1), String::new())]
    );
    assert_eq!(words, "man = (0, 1), boxes = {(0, 2)}");
    assert_eq!(draw("turning-maze", "S.E").1, [(Shape::Disc, (0, 0), "→".to_owned())]);
    assert_eq!(draw("sliding-tiles", "10").1[0], (Shape::Block, (0, 0), "1".to_owned()));
    assert!(Case::new(&shipped("hanoi"), "2 3").unwrap().model.as_picture().is_none());
}

#[test]
fn several_sets_carry_their_initials() {
    assert_eq!(
        draw("tic-tac-toe", "O..\n.X.\n...").1,
        [(Shape::Block, (1, 1), "x".to_owned()), (Shape::Block, (0, 0), "o".to_owned())]
    );
}

#[test]
fn the_picture_table_refines_it() {
    let (board, pieces, _) = draw("raft", "3 2\n..@\n...\n...");
    assert_eq!(board.rows[0], [Tile::Water, Tile::Water, Tile::Grass]);
    assert!(board.marks.is_empty());
    assert_eq!(pieces[0].0, Shape::Planks);
}
