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
                let named = |step: &Self| step.letter() == ch.to_ascii_uppercase();
                let Some(step) = Self::ALL.into_iter().find(named) else {
                    let found = quote(&ch.to_string());
                    let message = format!("expected one of `L` `U` `R` `D`, found {found}");
                    return Err(output.error(word.offset + at, message).into());
                };
                steps.push((step, ch));
            }
        }
        Ok(steps)
    }
}
