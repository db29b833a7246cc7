use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::Reader;
use statewave::{Error, Search};

use super::{CUT_OUT, Knight};
use crate::olympiad::floor::Floor;
use crate::olympiad::map;
use crate::olympiad::walk::Walk;

const ALPHABET: &str = ".#@";

/// `N` and N rows of `.`, `#` and two `@`. The answer marks a shortest way with `@`.
pub(in crate::olympiad) struct KnightFormat {
    unsolvable: String,
}

impl Configure for KnightFormat {
    const ABOUT: &str = "Take a knight across a board with squares cut out";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        Ok(Self { unsolvable: map::unsolvable(params, "Impossible")? })
    }
}

impl Puzzle for KnightFormat {
    type Instance = Walk<Knight>;
    type Problem = Walk<Knight>;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Walk<Knight>>, Error> {
        let board = map::square(input, ALPHABET)?;
        let [start, goal] = input.exactly(&board, b'@', "the knight and its target")?;
        let floor = Floor::of(&board, |square| square != CUT_OUT);
        Ok(vec![Walk::new(Knight { board: board.into() }, floor, start, goal)])
    }

    fn prepare(&self, walk: &Walk<Knight>, _: &Search) -> Result<Walk<Knight>, Error> {
        Ok(walk.clone())
    }

    fn answer(
        &self,
        walk: &Walk<Knight>,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        let Some(solution) = solution else { return Ok(self.unsolvable.clone()) };
        let landings = solution.states().iter().map(|&cell| walk.floor.position(cell));
        Ok(map::marked("", &walk.walker.board, landings, b'@'))
    }

    fn check(
        &self,
        walk: &Walk<Knight>,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        map::claims_none(output, &self.unsolvable, expected).unwrap_or_else(|| {
            let copy = map::read_marked(output, &walk.walker.board, ALPHABET, (b".", b'@'))?;
            map::judge_path(walk, &copy, b"@", expected)
        })
    }
}
