//! Drives a puzzle from its text, as the command line does.

use cozy_chess::{Color, Square};
use fastrand::Rng;
use statewave::puzzle::{Configure, Expected, Params, Puzzle, SolutionOf};
use statewave::text::Source;
use statewave::{Error, Search, Solver, Store};

use super::four_men::{Figures, Position};

pub(super) fn puzzle<Z: Configure>() -> Z {
    Z::configure(&mut Params::new()).unwrap()
}

pub(super) fn read<Z: Configure>(text: &str, strict: bool) -> Result<Vec<Z::Instance>, Error> {
    Ok(Source::new("in", text).read(strict, |input| puzzle::<Z>().read(input))?.0)
}

/// The first line of the error for an input.
pub(super) fn refusal<Z: Configure>(text: &str, strict: bool) -> String {
    let error = read::<Z>(text, strict).err().unwrap_or_else(|| panic!("accepted {text:?}"));
    error.to_string().lines().next().unwrap().to_owned()
}

pub(super) struct Solved<Z: Puzzle> {
    pub(super) problem: Z::Problem,
    pub(super) solution: Option<SolutionOf<Z>>,
    pub(super) answer: String,
}

impl<Z: Configure> Solved<Z> {
    pub(super) fn new(text: &str, search: &Search) -> Self {
        let instance = &read::<Z>(text, false).unwrap()[0];
        let problem = puzzle::<Z>().prepare(instance, search).unwrap();
        let solution = search.solve(&problem).unwrap().into_solution().unwrap();
        let answer = puzzle::<Z>().answer(&problem, solution.as_ref(), search).unwrap();
        Self { problem, solution, answer }
    }

    pub(super) fn cost(&self) -> Option<u64> {
        self.solution.as_ref().map(|solution| solution.cost())
    }

    /// `ok`, or the first line of the rejection.
    pub(super) fn judge(&self, output: &str) -> String {
        let source = Source::new("out", output);
        let (mut output, expected) = (source.reader(), Expected::new(&self.answer, self.cost()));
        let verdict = puzzle::<Z>().check(&self.problem, &mut output, &expected);
        match verdict.and_then(|()| Ok(output.end()?)) {
            Ok(()) => "ok".to_owned(),
            Err(rejection) => rejection.to_string().lines().next().unwrap().to_owned(),
        }
    }
}

/// Each of the solvers on every store.
pub(super) fn searches(solvers: &[Solver]) -> impl Iterator<Item = Search> {
    let on_stores =
        |&solver| Store::ALL.iter().map(move |&s| Search::new().solver(solver).store(s));
    solvers.iter().flat_map(on_stores)
}

/// Copies of a text with a few characters changed, added or removed.
pub(super) fn mutations(text: &str) -> impl Iterator<Item = String> {
    let mut rng = Rng::with_seed(1);
    let letters: Vec<char> = text.chars().chain("0189-/;#x \n\t…К€".chars()).collect();
    (0..2000).map(move |_| {
        let mut chars: Vec<char> = text.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let (at, letter) = (rng.usize(..chars.len()), letters[rng.usize(..letters.len())]);
            match rng.u8(..4) {
                0 => chars.insert(at, letter),
                1 => drop(chars.remove(at)),
                _ => chars[at] = letter,
            }
        }
        chars.into_iter().collect()
    })
}

/// A legal position, with no right to capture en passant.
pub(super) fn random_position(rng: &mut Rng, figures: Figures, turn: Color) -> Position {
    loop {
        let mut square = || Square::index(rng.usize(..64));
        let (kings, men) = ([square(), square()], figures.map(|man| Some((man?, square()))));
        let position = Position::new(kings, men, turn);
        if position.men().all(|(figure, at)| figure.squares().has(at)) && position.is_legal() {
            return position;
        }
    }
}
