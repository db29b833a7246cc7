//! A state as a table: a row for each variable, and for each element of an array.

use statewave::scene::{Board, Colour, Piece, Shape, Tile};

use crate::layout::Slot;
use crate::value::Value;
use crate::world::World;

/// A state of more values than this is told in words.
const MOST_VALUES: usize = 96;
/// A longer table goes on to the right.
const MOST_ROWS: usize = 12;
const LETTERS_OF_A_CELL: usize = 3;
const WIDEST: usize = 12;
/// The members at each end of a domain by which its width is judged.
const SAMPLE: u64 = 32;

pub(super) struct Chart {
    names: Vec<String>,
    rows: usize,
    /// The cells across a name, and across a value.
    name_width: usize,
    value_width: usize,
}

fn cells(letters: usize) -> usize {
    letters.div_ceil(LETTERS_OF_A_CELL).clamp(1, WIDEST)
}

/// A value as it is written, but a string without its quotes.
fn written(value: &Value) -> String {
    if value.chars().is_empty() { value.brief() } else { value.to_string() }
}

/// About the most letters that a slot's value takes.
fn letters(slot: &Slot, is_subset: bool) -> usize {
    let len = slot.domain.len();
    let sample = (0..len.min(SAMPLE)).chain(len.saturating_sub(SAMPLE).max(SAMPLE)..len);
    let lengths =
        sample.filter_map(|at| slot.domain.member(at)).map(|it| it.brief().chars().count());
    if is_subset { lengths.map(|letters| letters + 2).sum() } else { lengths.max().unwrap_or(0) }
}

impl Chart {
    pub fn new(world: &World) -> Option<Self> {
        let placed = &world.layout.variables;
        let count: usize = placed.iter().map(|variable| variable.slots.len()).sum();
        if !(1..=MOST_VALUES).contains(&count) {
            return None;
        }
        let (mut names, mut widest) = (Vec::new(), 0);
        for (variable, placed) in world.spec.variables.iter().zip(placed) {
            for (at, slot) in placed.slots.iter().enumerate() {
                let key = placed.keys.iter().map(|keys| format!("[{}]", written(&keys.listed[at])));
                names.push(variable.name.clone() + &String::from_iter(key));
                widest = widest.max(letters(slot, variable.is_subset));
            }
        }
        let longest = names.iter().map(|name| name.chars().count()).max()?;
        let rows = count.div_ceil(count.div_ceil(MOST_ROWS));
        Some(Self { names, rows, name_width: cells(longest + 1), value_width: cells(widest) })
    }

    /// The top left cell of the name with this number.
    fn place(&self, number: usize) -> (usize, usize) {
        (number % self.rows, number / self.rows * (self.name_width + self.value_width + 1))
    }

    pub fn board(&self) -> Board {
        let columns = self.place(self.names.len() - 1).1 + self.name_width + self.value_width;
        let name = |(number, name)| {
            Piece::new(self.place(number), Shape::Text, Colour::Black)
                .sized(1, self.name_width)
                .labelled(name)
        };
        Board::squares(self.rows, columns, |_, _| Tile::Paper)
            .marked(self.names.iter().enumerate().map(name))
    }

    pub fn pieces(&self, state: &[Value]) -> Vec<Piece> {
        let values = state.iter().flat_map(|value| match value {
            Value::Array(_, elements) => &elements.items[..],
            value => std::slice::from_ref(value),
        });
        let entry = |(number, value)| {
            let (row, column) = self.place(number);
            let piece = Piece::new((row, column + self.name_width), Shape::Cell, Colour::White);
            piece.sized(1, self.value_width).labelled(written(value))
        };
        values.enumerate().map(entry).collect()
    }
}
