use unicode_width::UnicodeWidthStr;

use super::stage::Stage;
use super::visits::SHADES;
use super::{Film, Frames, Medium};
use crate::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use crate::{Cancel, Error, Limit, Moves, Problem, Search};

type Cell = (usize, usize);

/// Plays given scenes, one after another.
struct Slides {
    board: Option<Board>,
    scenes: Vec<(Vec<Piece>, Option<Cell>)>,
    text: &'static str,
}

impl Problem for Slides {
    type State = usize;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = usize> {
        (0..self.scenes.len()).take(1)
    }
    fn is_goal(&self, &at: &usize) -> bool {
        at + 1 == self.scenes.len()
    }
    fn successors(&self, &at: &usize, out: &mut impl Moves<usize, ()>) {
        out.push((), 1, at + 1);
    }
    fn label(&self, _: &usize, (): &()) -> String {
        self.text.to_owned()
    }
    fn describe(&self, at: &usize) -> String {
        format!("state {at}\n{}", self.text)
    }
    fn as_picture(&self) -> Option<impl Picture<usize>> {
        self.board.as_ref().map(|_| self)
    }
}

impl Picture<usize> for Slides {
    fn board(&self) -> Board {
        self.board.clone().unwrap()
    }
    fn pieces(&self, &at: &usize) -> Vec<Piece> {
        self.scenes[at].0.clone()
    }
    fn focus(&self, &at: &usize) -> Option<Cell> {
        self.scenes[at].1
    }
}

fn film(slides: &Slides) -> Film {
    Search::new().film(slides).unwrap()
}

fn stage(film: &Film) -> &Stage {
    let Frames::Scenes(stage) = &film.frames else { panic!("no picture") };
    stage
}

fn floor(rows: usize, columns: usize) -> Option<Board> {
    Some(Board::squares(rows, columns, |_, _| Tile::Floor))
}

fn disc(at: Cell) -> Piece {
    Piece::new(at, Shape::Disc, Colour::Red)
}

#[test]
fn a_state_with_no_picture_is_its_description() {
    let slides = Slides { board: None, scenes: vec![Default::default(); 3], text: "on" };
    let expected = "\
Solution
Cost 2 in 2 moves; bfs expanded 2 states

start     1. on     2. on
state 0   state 1   state 2
on        on        on
";
    assert_eq!(film(&slides).terminal(80, false), expected);
}

#[test]
fn text_stays_text() {
    let text = "<i>\x1b[2J\0\u{202e}\u{ffff}";
    let piece = disc((0, 0)).labelled(text);
    for board in [None, floor(1, 1)] {
        let scenes = vec![(vec![piece.clone()], None); 2];
        let film = film(&Slides { board, scenes, text }).titled(text);
        for drawing in [film.svg(), film.html(), film.terminal(80, false)] {
            assert!(!drawing.contains(['\x1b', '\0', '\u{202e}', '\u{ffff}']), "{drawing}");
            assert!(drawing.contains(r"\u{1b}[2J"), "{drawing}");
        }
        assert!(!(film.svg() + &film.html()).contains("<i>"));
    }
}

#[test]
fn visits_cover_the_whole_of_a_large_walker() {
    let scenes = (0..4).map(|step| (vec![disc((1, step)).sized(3, 3)], Some((1, step)))).collect();
    let film = film(&Slides { board: floor(5, 7), scenes, text: "" });
    let shades =
        |row| Vec::from_iter((0..7).map(|column| stage(&film).visits.shade((row, column))));
    let (first, second, third) = (Some(0), Some(SHADES / 3), Some(2 * SHADES / 3));
    for row in 1..=3 {
        assert_eq!(shades(row), [first, first, first, second, third, None, None]);
    }
    assert_eq!([shades(0), shades(4)], [[None; 7]; 2]);
}

#[test]
fn with_no_focus_visits_are_where_pieces_went() {
    let scenes = (1..5).map(|step| (vec![disc((0, 0)), disc((0, step))], None)).collect();
    let film = film(&Slides { board: floor(1, 5), scenes, text: "" });
    let visited = (0..5).filter(|&column| stage(&film).visits.shade((0, column)).is_some());
    assert_eq!(Vec::from_iter(visited), [2, 3]);
}

#[test]
fn a_long_walk_on_a_large_board_stays_small() {
    let mut random = fastrand::Rng::with_seed(1);
    let tiles: Vec<_> =
        (0..300 * 300).map(|_| [Tile::Floor, Tile::Wall][random.usize(..2)]).collect();
    let board = Some(Board::squares(300, 300, |row, column| tiles[row * 300 + column]));
    let cells = (0..=60_000).map(|step| (step / 300, step % 300));
    let scenes = cells.map(|at| (vec![disc(at)], Some(at))).collect();
    let film = film(&Slides { board, scenes, text: "on" });
    assert!(film.html().len() < 4 << 20 && film.svg().len() < 2 << 20);
    let terminal = film.terminal(80, false);
    assert!(terminal.lines().count() < 50 && terminal.lines().all(|line| line.width() <= 80));
    assert!(terminal.ends_with("on ×60000\n"));
}

fn random_piece(random: &mut fastrand::Rng) -> Piece {
    use Shape::{Block, Disc, Dot, Glyph, Planks, Ring};
    let shape = random.choice([Block, Disc, Dot, Glyph, Planks, Ring]).unwrap();
    let text =
        random.choice(["", "7", "♞", "漢字", "\u{301}", "far too long for any cell"]).unwrap();
    let mut number = || random.choice([0, 0, 1, 1, 2, 3, 90, usize::MAX]).unwrap();
    Piece::new((number(), number()), shape, Colour::White).sized(number(), number()).labelled(text)
}

/// Boards may be empty or ragged, and pieces off the board or of no size.
#[test]
fn any_scene_is_replayed_exactly_and_fits_the_terminal() {
    use Tile::{Dark, Floor, Grass, Hazard, Sand, Void, Wall, Water};
    for seed in 0..300 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (height, width) = (random.usize(..6), random.choice([1, 5, 120]).unwrap());
        let mut row = || {
            let tiles = [Dark, Floor, Grass, Hazard, Sand, Void, Wall, Water];
            (0..random.usize(..=width)).map(|_| random.choice(tiles).unwrap()).collect()
        };
        let mut board = Board::hexagons((0..height).map(|_| row()).collect());
        if random.bool() {
            board.tiling = crate::scene::Tiling::Square;
        }
        let mut scene = || {
            let pieces = Vec::from_iter((0..random.usize(..4)).map(|_| random_piece(random)));
            (pieces, random.bool().then(|| random_piece(random).at))
        };
        let (board, scenes) = (board.marked(scene().0), (0..seed % 5).map(|_| scene()).collect());
        let slides = Slides { board: Some(board), scenes, text: "on" };
        let film = film(&slides);

        let stage = stage(&film);
        for (frame, (pieces, _)) in slides.scenes.iter().enumerate() {
            let given = pieces.iter().filter(|piece| stage.layout.tile(piece.at).is_some());
            let kept =
                stage.pieces(frame).into_iter().map(|it| (it.at, stage.looks[it.look].shape));
            assert!(given.map(|piece| (piece.at, piece.shape)).eq(kept), "seed {seed}");
        }
        assert!(film.terminal(60, false).lines().all(|line| line.width() <= 60), "seed {seed}");
        assert!(film.terminal(0, true).contains("\x1b[0m"));
        assert!(film.svg().ends_with("</svg>\n") && film.html().ends_with("</html>\n"));
    }
}

#[test]
fn only_a_large_drawing_stops_at_a_limit() {
    let cancel = Cancel::new();
    cancel.cancel();
    let search = Search::new().cancelled_by(&cancel);
    let of_side = |side| {
        let scenes = vec![(vec![disc((0, 0))], None); 2];
        film(&Slides { board: floor(side, side), scenes, text: "" })
    };
    let (small, large) = (of_side(50), of_side(2100));
    for medium in [Medium::Svg, Medium::Html, Medium::Terminal { columns: 80, colour: false }] {
        assert!(small.draw(medium, &search).is_ok());
        let Err(Error::Stopped(stop)) = large.draw(medium, &search) else { panic!("{medium:?}") };
        assert_eq!((stop.limit, stop.lower_bound), (Limit::Cancelled, 1));
    }
}

#[test]
fn lines_and_words_are_drawn_in_every_form() {
    let pieces = vec![
        Piece::arrow((0, 4), (0, 0), Colour::Grey).labelled(7),
        Piece::line((0, 0), (2, 2), Colour::Grey),
        disc((0, 0)),
        Piece::new((3, 0), Shape::Text, Colour::Black).sized(1, 5).labelled("a <b> 日本語"),
        Piece::new((2, 4), Shape::Cell, Colour::Blue),
    ];
    let board = Some(Board::squares(4, 5, |_, _| Tile::Paper));
    let film = film(&Slides { board, scenes: vec![(pieces, None)], text: "" });
    let drawn = film.terminal(80, false);
    assert!(drawn.ends_with(" ●  ← ─── 7\n    ╲\n            ░░░\na <b> 日 本 語\n"), "{drawn}");
    for markup in [film.svg(), film.html()] {
        assert!(markup.contains("rotate(180.0)") && markup.contains("a &lt;b&gt; 日本語"));
    }
}
