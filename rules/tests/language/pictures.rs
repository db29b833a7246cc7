use statewave::Problem;
use statewave::puzzle::Params;
use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};

use crate::{Case, File, gallery, run, shipped};

type Drawn = (Shape, (usize, usize), String);

/// The board, the pieces of the start, and the start in words.
fn draw(spec: &str, input: &str) -> (Board, Vec<Drawn>, String) {
    let model = Case::new(spec, input).unwrap().model;
    let (picture, start) =
        (model.as_picture().unwrap(), model.starts().into_iter().next().unwrap());
    let pieces =
        picture.pieces(&start).into_iter().map(|piece| (piece.shape, piece.at, piece.text));
    (picture.board(), pieces.collect(), model.describe(&start))
}

/// A shipped spec without its `[picture]`.
fn bare(name: &str) -> String {
    let mut spec: toml::Table = shipped(name).parse().unwrap();
    spec.remove("picture");
    spec.to_string()
}

#[test]
fn a_grid_is_enough_for_a_picture() {
    let (board, pieces, words) = draw(&bare("box-pushing"), "#@$ .#");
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
    assert_eq!(draw(&bare("turning-maze"), "S.E").1, [(Shape::Disc, (0, 0), "→".to_owned())]);
    assert_eq!(draw(&bare("sliding-tiles"), "10").1[0], (Shape::Block, (0, 0), "1".to_owned()));
}

#[test]
fn several_sets_carry_their_initials() {
    assert_eq!(
        draw(&bare("tic-tac-toe"), "O..\n.X.\n...").1,
        [(Shape::Block, (1, 1), "x".to_owned()), (Shape::Block, (0, 0), "o".to_owned())]
    );
}

#[test]
fn the_picture_table_refines_it() {
    let (board, pieces, _) = draw(&shipped("raft"), "3 2\n..@\n...\n...");
    assert_eq!(board.rows[0], [Tile::Water, Tile::Water, Tile::Grass]);
    assert!(board.marks.is_empty());
    assert_eq!(pieces[0].0, Shape::Planks);
}

#[test]
fn other_states_are_tables_unless_they_have_words() {
    let (board, pieces, _) = draw(&bare("hanoi"), "2 3");
    assert_eq!(Vec::from_iter(board.marks.iter().map(|mark| &*mark.text)), ["on[0]", "on[1]"]);
    assert_eq!(pieces, [0, 1].map(|row| (Shape::Cell, (row, 2), "0".to_owned())));
    let worded = bare("hanoi") + "[output]\nstate = '${on}'";
    assert!(Case::new(&worded, "2 3").unwrap().model.as_picture().is_none());
}

const COUNTER: &str = "state.x = { in = '0..=2', start = 1 }\naction.add.do = 'x += 1'\ngoal.when = 'x == 2'\n[picture]\n";

/// The marks and the pieces of the start, or the first line of the error.
fn counter(picture: &str) -> Result<[Vec<Piece>; 2], String> {
    let first_line = |error: statewave::Error| error.to_string().lines().next().unwrap().to_owned();
    let model = Case::new(&format!("{COUNTER}{picture}"), "").map_err(first_line)?.model;
    let start = model.starts().into_iter().next().unwrap();
    let drawn = model.as_picture().map(|it| [it.board().marks, it.pieces(&start)]);
    model.fault().map_or_else(|| Ok(drawn.unwrap()), |error| Err(first_line(error)))
}

#[test]
fn layers_are_expressions_of_the_state() {
    let [marks, pieces] = counter(
        "board = '(2, 3)'\ncaption = 'x is ${x}'
         draw.still = { at = '(0, 0)', shape = 'ring', colour = 9 }
         draw.bar = { for = 'k in -1..=1', at = '(k, 0)', size = '(1, x + k - 1)', shape = 'cell', label = '${k}' }
         draw.never = { if = 'x > 1', at = '(0, 0)' }
         draw.top = { at = '(1, 2)', colour = \"'green' if 2 > 1 else 'red'\" }",
    )
    .unwrap();
    assert_eq!(marks, [Piece::new((0, 0), Shape::Ring, Colour::Blue)]);
    let expected = [
        Piece::new((1, 0), Shape::Cell, Colour::Red).labelled(1),
        Piece::new((1, 2), Shape::Disc, Colour::Green),
        Piece::new((2, 0), Shape::Text, Colour::Black).sized(1, 3).labelled("x is 1"),
    ];
    assert_eq!(pieces, expected);
}

#[test]
fn nodes_stand_round_a_ring_unless_they_are_too_many() {
    let ring = |nodes| {
        counter(&format!("nodes = '{nodes}'\ndraw.edge = {{ at = 'x', to = 0, shape = 'arrow' }}"))
    };
    assert_eq!(ring("0..<4").unwrap()[1], [Piece::arrow((3, 6), (0, 3), Colour::Grey)]);
    assert_eq!(ring("0..<65").unwrap()[0][0].text, "x");
}

#[test]
fn mistakes_in_a_picture_are_told_at_their_place() {
    for (layer, message) in [
        ("at = 'x'", "expected a vector"),
        ("at = '(0, 0)', colour = 'gren'", "unknown colour `gren`; did you mean `green`?"),
        ("at = '(0, 0)', shape = \"'bloc' if x > 0 else 'dot'\"", "did you mean `block`?"),
        ("at = '(0, 0)', shape = 'arrow'", "needs `to`"),
        ("at = '(0, 0)', to = '(0, x)', shape = 'dot'", "`to` goes with"),
        ("at = '(0, 1 / (x - 1))'", "in the picture of the state x = 1"),
    ] {
        let error = counter(&format!("board = '(2, 2)'\ndraw.it = {{ {layer} }}")).unwrap_err();
        assert!(error.starts_with("spec.toml:6:") && error.contains(message), "{error}");
    }
    assert!(counter("draw.it.at = '(0, x)'").unwrap_err().contains("needs `board` or `nodes`"));
    assert_eq!(run(&format!("{COUNTER}draw.it.at = '(0, 1 / (x - 1))'"), ""), "1");
}

#[test]
fn every_shipped_spec_draws_the_first_states_of_its_tests() {
    for spec in gallery() {
        let table: toml::Table = spec.parse().unwrap();
        for test in table["test"].as_array().unwrap() {
            let file = File::with(&spec, test["input"].as_str().unwrap(), Params::new()).unwrap();
            for Case { model, .. } in &file.cases {
                let picture = model.as_picture().unwrap_or_else(|| panic!("no picture in\n{spec}"));
                let mut state = model.starts().into_iter().next();
                for step in 0..20 {
                    let Some(now) = state else { break };
                    let drawn = picture.pieces(&now).len() + picture.board().marks.len();
                    assert!(drawn > 0 || step > 0 || table.contains_key("game"), "{spec}");
                    picture.focus(&now);
                    state = statewave::list_moves(model, &now).unwrap().pop().map(|mv| mv.2);
                }
                assert!(model.fault().is_none(), "{:?} in\n{spec}", model.fault());
            }
        }
    }
}
