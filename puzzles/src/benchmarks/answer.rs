//! The line that answers one instance: the optimum and then the moves, or the words for "none".

use std::fmt::Display;

use statewave::puzzle::{Expected, Params, Rejection};
use statewave::text::Reader;
use statewave::{Cost, Error};

#[derive(Debug)]
pub(crate) struct AnswerLine {
    unsolvable: String,
}

impl AnswerLine {
    pub fn configure(params: &mut Params) -> Result<Self, Error> {
        let unsolvable = params.text("unsolvable")?.unwrap_or_else(|| "unsolvable".to_owned());
        if unsolvable.trim().is_empty() || unsolvable.contains(['\n', '\r']) {
            return Err(params.error("unsolvable", "expected one line of text for `unsolvable`"));
        }
        Ok(Self { unsolvable })
    }

    pub fn write(&self, solved: Option<(impl Display, String)>) -> String {
        match solved {
            None => self.unsolvable.clone(),
            Some((optimum, moves)) if moves.is_empty() => optimum.to_string(),
            Some((optimum, moves)) => format!("{optimum} {moves}"),
        }
    }

    /// Reads the next line if it says that there is no solution.
    pub fn claims_unsolvable(&self, output: &mut Reader<'_>) -> bool {
        let says_so = |text: &str| text.split_whitespace().eq(self.unsolvable.split_whitespace());
        output.clone().line().is_some_and(|line| says_so(line.text)) && output.line().is_some()
    }

    /// Judges the next line. `play` reads the moves that follow the count and returns their cost,
    /// of which `unit` is the singular.
    pub fn check(
        &self,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
        unit: &str,
        play: impl FnOnce(&mut Reader<'_>) -> Result<Cost, Rejection>,
    ) -> Result<(), Rejection> {
        if self.claims_unsolvable(output) {
            return expected.unsolvable();
        }
        let claimed = output.number("the optimum", 0..=Cost::from(u32::MAX))?;
        let cost = play(output)?;
        output.end_line()?;
        if claimed != cost {
            let message = format!("the line says {claimed}, but its {unit} count is {cost}");
            return Err(Rejection::Wrong(message));
        }
        expected.valid(cost, unit)
    }
}

/// Rejects the move at `index`, counted from 0.
pub(crate) fn illegal(index: usize, mv: impl Display, fault: impl Display) -> Rejection {
    Rejection::Wrong(format!("move {}, {mv}, {fault}", index + 1))
}
