//! Rush Hour on a board of 6×6.

mod model;
mod read;
mod red;
#[cfg(test)]
mod tests;

use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::{Reader, Token};
use statewave::{Cost, Error, Problem, Search};

use self::model::{Jam, Slide};
use super::answer::{AnswerLine, illegal};

#[derive(Debug)]
pub(crate) struct RushHour {
    /// The letter of the car to free, unless each board is to tell.
    red: Option<char>,
    line: AnswerLine,
}

impl Configure for RushHour {
    const ABOUT: &'static str =
        "Rush Hour: slide the cars until the red one reaches the right edge";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        let red = match params.text("red")?.as_deref().map(str::as_bytes) {
            None => None,
            Some(&[letter]) if letter.is_ascii_alphabetic() => Some(letter.into()),
            Some(_) => return Err(params.error("red", "expected the letter of a car for `red`")),
        };
        Ok(Self { red, line: AnswerLine::configure(params)? })
    }
}

impl Puzzle for RushHour {
    type Instance = Jam;
    type Problem = Jam;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Jam>, Error> {
        read::boards(input, self.red)
    }

    fn prepare(&self, jam: &Jam, _: &Search) -> Result<Jam, Error> {
        Ok(jam.clone())
    }

    fn answer(
        &self,
        jam: &Jam,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        Ok(self.line.write(solution.map(|found| {
            let labels: Vec<_> = found.steps().map(|step| jam.label(step.from, step.mv)).collect();
            (found.cost(), labels.join(" "))
        })))
    }

    fn check(
        &self,
        jam: &Jam,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        self.line.check(output, expected, "move", |output| {
            let (mut parking, mut made) = (jam.start, 0);
            while !output.at_line_end() {
                let parsed = output.peek().and_then(slide);
                let (letter, by) = parsed.ok_or_else(|| output.expected("a move such as `A+2`"))?;
                let written = output.token("a move")?.text;
                let named = |letter| jam.cars.iter().position(|car| car.letter == letter);
                let car = named(letter).or_else(|| named(letter.to_ascii_uppercase()));
                let car =
                    car.ok_or_else(|| illegal(made, written, "names no car of this board"))?;
                let played = jam.play(parking, Slide { car, by });
                parking = played.map_err(|fault| illegal(made, written, fault))?;
                made += 1;
            }
            if !jam.is_goal(&parking) {
                let red = jam.cars[0].letter;
                return Err(Rejection::Wrong(format!(
                    "the moves leave car {red} short of the exit"
                )));
            }
            Ok(made as Cost)
        })
    }
}

/// The letter and the distance of a move such as `B-2`.
fn slide(word: Token<'_>) -> Option<(char, isize)> {
    let &[letter, sign @ (b'+' | b'-'), digit @ b'1'..=b'9'] = word.text.as_bytes() else {
        return None;
    };
    let by = isize::from(digit - b'0') * if sign == b'+' { 1 } else { -1 };
    letter.is_ascii_alphabetic().then(|| (char::from(letter), by))
}
