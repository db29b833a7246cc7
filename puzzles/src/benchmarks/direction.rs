//! The four steps on a square grid, and their letters.

use statewave::puzzle::Rejection;
use statewave::text::{Reader, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Up,
    Left,
    Right,
    Down,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Up, Self::Left, Self::Right, Self::Down];

    pub fn letter(self) -> char {
        match self {
            Self::Up => 'U',
            Self::Left => 'L',
            Self::Right => 'R',
            Self::Down => 'D',
        }
    }

    /// Reads the rest of a line of letters in either case, and gives each as it was written.
    pub fn read_line(output: &mut Reader<'_>) -> Result<Vec<(Self, char)>, Rejection> {
        let mut steps = Vec::new();
        while !output.at_line_end() {
            let word = output.token("moves")?;
            for (at, ch) in word.text.char_indices() {
                steps.push(Self::written(output, ch, word.offset + at)?);
            }
        }
        Ok(steps)
    }

    /// The step that a letter at `offset` stands for, and the letter.
    pub fn written(
        output: &Reader<'_>,
        letter: char,
        offset: usize,
    ) -> Result<(Self, char), Rejection> {
        let step = Self::ALL.into_iter().find(|step| step.letter() == letter.to_ascii_uppercase());
        step.map(|step| (step, letter)).ok_or_else(|| {
            let found = quote(&letter.to_string());
            output.error(offset, format!("expected one of `L` `U` `R` `D`, found {found}")).into()
        })
    }
}
