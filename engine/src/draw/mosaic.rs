//! One scene in characters.

use unicode_width::UnicodeWidthStr;

use super::effort::Effort;
use super::escape::clipped;
use super::layout::{CELL, Cell, Point};
use super::palette;
use super::stage::{Placed, Stage};
use crate::scene::{Colour, Piece, Shape, Tile};

const TRAIL_INK: u8 = 160;
const TRAIL_INK_ON_WATER: u8 = 226;

/// How a board fits the terminal.
#[derive(Clone, Copy)]
pub(super) struct Mosaic<'a> {
    stage: &'a Stage,
    /// The characters across one spot.
    width: usize,
    /// The cells along each side of one spot.
    pub scale: usize,
    colour: bool,
}

/// What stands for one cell, or on a scaled board for a square of them.
#[derive(Clone)]
struct Spot {
    text: String,
    ink: u8,
    /// `None` lets what is beneath show.
    paper: Option<u8>,
}

impl<'a> Mosaic<'a> {
    pub fn new(stage: &'a Stage, columns: usize, colour: bool) -> Self {
        let layout = &stage.layout;
        let longest = stage.looks.iter().map(|look| look.text.width()).max().unwrap_or(0);
        let roomy = if layout.is_hexagonal { 4 } else { (longest + 1).max(3) };
        let width = if layout.columns * roomy <= columns { roomy } else { 2 };
        // A tall board is scaled too, if it would fill several screens.
        let scale =
            layout.columns.div_ceil(columns / width).max(layout.rows.len().div_ceil(2 * columns));
        Self { stage, width, scale: scale.max(1), colour }
    }

    /// The characters in each line.
    pub fn columns(self) -> usize {
        self.stage.layout.columns.div_ceil(self.scale) * self.width
    }

    /// A frame. If it stands `alone`, it also shows the trail and the visits.
    pub fn lines(self, frame: usize, alone: bool, effort: &Effort<'_>) -> Vec<String> {
        let Self { stage, scale, .. } = self;
        let row = |row: usize| {
            let columns = (0..stage.layout.rows[row].len()).step_by(scale);
            columns.map(|column| self.ground((row, column), alone)).collect()
        };
        let tops = (0..stage.layout.rows.len()).step_by(scale);
        let tops = tops.take_while(|_| effort.allows(scale * stage.layout.columns, 0));
        let mut spots: Vec<Vec<Spot>> = tops.map(row).collect();
        let (crowds, marks): (Vec<_>, Vec<_>) =
            stage.marks.iter().copied().partition(|mark| stage.is_crowd(mark.look));
        // Scaled down whole, a crowd would cover everything.
        let sampled =
            crowds.into_iter().filter(|mark| mark.at.0 % scale == 0 && mark.at.1 % scale == 0);
        let beneath = sampled.flat_map(|mark| self.cover(mark));
        let above =
            marks.into_iter().chain(stage.pieces(frame)).flat_map(|piece| self.cover(piece));
        for ((row, column), spot) in beneath.chain(self.trail(frame, alone)).chain(above) {
            if let Some(under) =
                spots.get_mut(row / scale).and_then(|row| row.get_mut(column / scale))
            {
                *under = Spot { paper: spot.paper.or(under.paper), ..spot };
            }
        }
        spots.iter().enumerate().map(|(row, spots)| self.line(row * scale, spots)).collect()
    }

    fn trail(self, frame: usize, alone: bool) -> Vec<(Cell, Spot)> {
        let cells = self.stage.trail(frame);
        if let Some(colour) = self.stage.channel {
            let filled = self.figure(&Piece::new((0, 0), Shape::Block, colour));
            return cells.into_iter().map(|cell| (cell, filled.clone())).collect();
        }
        let sign = |(number, pair): (usize, &[Cell])| {
            let text = match arrow(self.stage.waypoint(pair[0]), self.stage.waypoint(pair[1])) {
                _ if self.scale > 1 => (number * 10 / cells.len()).to_string(),
                Some(arrow) => arrow.to_string(),
                None if number < 100 => number.to_string(),
                None => "•".to_owned(),
            };
            let is_afloat = self.stage.layout.tile(pair[0]) == Some(Tile::Water);
            let ink = if is_afloat { TRAIL_INK_ON_WATER } else { TRAIL_INK };
            (pair[0], Spot { text, ink, paper: None })
        };
        cells.windows(2).enumerate().filter(|_| alone).map(sign).collect()
    }

    fn cover(self, Placed { look, at: (top, left) }: Placed) -> impl Iterator<Item = (Cell, Spot)> {
        let look = &self.stage.looks[look];
        let spot = self.figure(look);
        cells((top, left), look.size).map(move |cell| (cell, spot.clone()))
    }

    fn ground(self, corner: Cell, shades: bool) -> Spot {
        let Self { stage, scale, .. } = self;
        let mut cells = cells(corner, (scale, scale));
        let mut tiles: Vec<_> = cells.clone().filter_map(|cell| stage.layout.tile(cell)).collect();
        tiles.sort_unstable_by_key(|&tile| tile as u8);
        let commonest = tiles.chunk_by(PartialEq::eq).max_by_key(|run| run.len());
        let tile = commonest.map_or(Tile::Void, |run| run[0]);
        let is_visited = shades && cells.any(|cell| stage.visits.shade(cell).is_some());
        let text = match tile {
            Tile::Void => String::new(),
            // Without colour, visits would hide a trail, but they explain a failure.
            _ if is_visited && !self.colour && stage.frames.len() == 1 => "+".to_owned(),
            Tile::Wall | Tile::Grass | Tile::Hazard | Tile::Light | Tile::Dark if self.colour => {
                String::new()
            }
            Tile::Wall => "#".repeat(self.width),
            Tile::Hazard => "X".to_owned(),
            Tile::Grass => "\"".to_owned(),
            Tile::Water => "~".to_owned(),
            Tile::Dark => ":".to_owned(),
            Tile::Sand if self.colour || stage.layout.is_hexagonal => ".".to_owned(),
            Tile::Sand => ",".to_owned(),
            Tile::Floor | Tile::Light => ".".to_owned(),
        };
        let (ink, paper) = match tile {
            Tile::Water if is_visited => (74, 32),
            Tile::Water => (153, palette::of_tile(tile).ansi),
            Tile::Floor if is_visited => (246, 189),
            Tile::Sand if is_visited => (246, 215),
            Tile::Light if is_visited => (246, 143),
            Tile::Dark if is_visited => (246, 101),
            Tile::Grass if is_visited => (246, 65),
            _ => (246, palette::of_tile(tile).ansi),
        };
        Spot { text, ink, paper: (tile != Tile::Void).then_some(paper) }
    }

    /// What stands in each cell that a piece covers.
    fn figure(self, piece: &Piece) -> Spot {
        let paint = palette::of_piece(piece.colour);
        let text = match piece.shape {
            // Without colour, only the hollow chess figures can tell White from Black.
            Shape::Glyph if !self.colour && piece.colour == Colour::White => {
                piece.text.chars().map(hollow).collect()
            }
            _ if !piece.text.is_empty() => piece.text.clone(),
            Shape::Block if self.colour => String::new(),
            Shape::Block => "█".repeat(self.width),
            Shape::Planks => "≡".repeat(self.width),
            Shape::Disc => "●".to_owned(),
            Shape::Ring => "○".to_owned(),
            Shape::Dot | Shape::Glyph => "•".to_owned(),
        };
        let (ink, paper) = match piece.shape {
            Shape::Block | Shape::Planks => {
                (if paint.is_pale { 16 } else { 231 }, Some(paint.ansi))
            }
            Shape::Disc if paint.is_pale => (paint.ansi, Some(239)),
            _ => (paint.ansi, None),
        };
        Spot { text, ink, paper }
    }

    fn line(self, row: usize, spots: &[Spot]) -> String {
        let indent = self.stage.layout.indent(row) / self.scale * self.width / 2;
        let (mut line, mut pen) = (" ".repeat(indent), None);
        for Spot { text, ink, paper } in spots {
            if self.colour && pen.replace((ink, paper)) != Some((ink, paper)) {
                let paper = paper.map_or("49".to_owned(), |paper| format!("48;5;{paper}"));
                line += &format!("\x1b[38;5;{ink};{paper}m");
            }
            let text = clipped(text, self.width);
            let spare = self.width.saturating_sub(text.width());
            let before = spare / 2;
            line += &format!("{:before$}{text}{:after$}", "", "", after = spare - before);
        }
        let rest = self.columns().saturating_sub(indent + spots.len() * self.width);
        format!("{line}{}{:rest$}", if pen.is_some() { "\x1b[0m" } else { "" }, "")
    }
}

fn cells((top, left): Cell, (rows, columns): (usize, usize)) -> impl Iterator<Item = Cell> + Clone {
    (top..top + rows).flat_map(move |row| (left..left + columns).map(move |column| (row, column)))
}

/// The direction of a step to a neighbouring cell. A leap has none.
fn arrow(from: Point, to: Point) -> Option<char> {
    let is_near = from.0.abs_diff(to.0) <= CELL && from.1.abs_diff(to.1) <= CELL;
    let [column, row] =
        [to.0.cmp(&from.0), to.1.cmp(&from.1)].map(|order| (order as i8 + 1) as usize);
    is_near.then_some([['↖', '↑', '↗'], ['←', '•', '→'], ['↙', '↓', '↘']][row][column])
}

fn hollow(figure: char) -> char {
    let mut pairs = "♚♛♜♝♞♟".chars().zip("♔♕♖♗♘♙".chars());
    pairs.find(|pair| pair.0 == figure).map_or(figure, |pair| pair.1)
}
