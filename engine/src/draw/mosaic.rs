//! One scene in characters.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::effort::Effort;
use super::escape::clipped;
use super::layout::{CELL, Cell, Point};
use super::palette;
use super::stage::{Placed, Stage};
use crate::scene::{Colour, Corner, Piece, Shape, Tile};

const TRAIL_INK: u8 = 160;
const TRAIL_INK_ON_WATER: u8 = 226;
const ARROWS: [[char; 3]; 3] = [['↖', '↑', '↗'], ['←', '•', '→'], ['↙', '↓', '↘']];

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
        let in_a_cell = |look: &Piece| match look.shape {
            Shape::Line(_) | Shape::Arrow(_) => look.text.width(),
            Shape::Text => look.text.width().div_ceil(look.size.1).saturating_sub(1),
            _ => look.text.width().div_ceil(look.size.1),
        };
        let longest = stage.looks.iter().map(in_a_cell).max().unwrap_or(0);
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

    fn cover(self, Placed { look, at }: Placed) -> Vec<(Cell, Spot)> {
        let look = &self.stage.looks[look];
        let (spot, (rows, columns)) = (self.figure(look), look.size);
        let saying = |text| Spot { text, ..spot.clone() };
        if let Shape::Line(start) | Shape::Arrow(start) = look.shape {
            let place = |((row, column), text)| ((at.0 + row, at.1 + column), saying(text));
            return strokes(look, start, self.width).map(place).collect();
        }
        let is_spread = look.shape == Shape::Text || columns > 1 && look.text.width() > 1;
        if !is_spread {
            return cells(at, look.size).map(|cell| (cell, spot.clone())).collect();
        }
        let spare = (columns * self.width).saturating_sub(look.text.width());
        let indent = " ".repeat(if look.shape == Shape::Text { 0 } else { spare / 2 });
        let text = clipped(&(indent + &look.text), columns * self.width);
        let mut parts = parts(&text, self.width);
        let part = |cell: Cell| {
            let text = if cell.0 == at.0 + (rows - 1) / 2 { parts.next() } else { None };
            let is_seen = text.is_some() || look.shape != Shape::Text;
            is_seen.then(|| (cell, saying(text.unwrap_or_default())))
        };
        cells(at, look.size).filter_map(part).collect()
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
            Tile::Void | Tile::Paper => String::new(),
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
            Shape::Block | Shape::Cell if self.colour => String::new(),
            Shape::Cell if piece.colour == Colour::White => "·".repeat(self.width),
            Shape::Cell => "░".repeat(self.width),
            Shape::Text | Shape::Line(_) | Shape::Arrow(_) => String::new(),
            Shape::Block => "█".repeat(self.width),
            Shape::Planks => "≡".repeat(self.width),
            Shape::Disc => "●".to_owned(),
            Shape::Ring => "○".to_owned(),
            Shape::Dot | Shape::Glyph => "•".to_owned(),
        };
        let (ink, paper) = match piece.shape {
            Shape::Block | Shape::Planks | Shape::Cell => {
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

/// A text in parts that each fill so many columns.
fn parts(text: &str, width: usize) -> impl Iterator<Item = String> {
    let mut chars = text.chars().peekable();
    std::iter::from_fn(move || {
        let mut part = String::from(chars.next()?);
        while let Some(next) =
            chars.next_if(|next| part.width() + next.width().unwrap_or(0) <= width)
        {
            part.push(next);
        }
        Some(format!("{part}{:1$}", "", width.saturating_sub(part.width())))
    })
}

/// The cells of a line between its ends, counted from the piece's corner, and what stands in each.
fn strokes(line: &Piece, start: Corner, width: usize) -> impl Iterator<Item = (Cell, String)> {
    let ([from, to], (rows, columns)) = (start.ends(line.size), (line.size.0 - 1, line.size.1 - 1));
    let (steps, is_flat, is_upright) = (rows.max(columns), 2 * rows < columns, 2 * columns < rows);
    let stroke = match start.is_bottom == start.is_right {
        _ if is_flat => "─".repeat(width),
        _ if is_upright => "│".to_owned(),
        true => "╲".to_owned(),
        false => "╱".to_owned(),
    };
    let way = |is_level, is_back| {
        if is_level {
            1
        } else if is_back {
            0
        } else {
            2
        }
    };
    let head = ARROWS[way(is_flat, start.is_bottom)][way(is_upright, start.is_right)];
    (1..steps).map(move |step| {
        let along =
            |from: usize, to: usize| (from * (steps - step) + to * step + steps / 2) / steps;
        let text = match line.shape {
            _ if step == (steps * 2 / 5).max(1) && !line.text.is_empty() => line.text.clone(),
            Shape::Arrow(_) if step + 1 == steps => head.to_string(),
            _ => stroke.clone(),
        };
        ((along(from.0, to.0), along(from.1, to.1)), text)
    })
}

/// The direction of a step to a neighbouring cell. A leap has none.
fn arrow(from: Point, to: Point) -> Option<char> {
    let is_near = from.0.abs_diff(to.0) <= CELL && from.1.abs_diff(to.1) <= CELL;
    let [column, row] =
        [to.0.cmp(&from.0), to.1.cmp(&from.1)].map(|order| (order as i8 + 1) as usize);
    is_near.then_some(ARROWS[row][column])
}

fn hollow(figure: char) -> char {
    let mut pairs = "♚♛♜♝♞♟".chars().zip("♔♕♖♗♘♙".chars());
    pairs.find(|pair| pair.0 == figure).map_or(figure, |pair| pair.1)
}
