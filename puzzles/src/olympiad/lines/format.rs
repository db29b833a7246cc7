use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::Reader;
use statewave::{Error, Search};

use super::{Ball, OTHER_BALL};
use crate::olympiad::floor::Floor;
use crate::olympiad::map;
use crate::olympiad::walk::Walk;

const ALPHABET: &str = ".O@X";

/// `N` and N rows of `.`, `O`, one `@` and one `X`. The answer is `Y` and the path marked `+`.
pub(in crate::olympiad) struct LinesFormat {
    unsolvable: String,
}

impl Configure for LinesFormat {
    const ABOUT: &str = "Roll a ball to its target between other balls";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        Ok(Self { unsolvable: map::unsolvable(params, "N")? })
    }
}

impl Puzzle for LinesFormat {
    type Instance = Walk<Ball>;
    type Problem = Walk<Ball>;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Walk<Ball>>, Error> {
        let field = map::square(input, ALPHABET)?;
        let [start] = input.exactly(&field, b'@', "the ball to move")?;
        let [goal] = input.exactly(&field, b'X', "the target")?;
        let floor = Floor::of(&field, |cell| cell != OTHER_BALL);
        Ok(vec![Walk::new(Ball { field: field.into() }, floor, start, goal)])
    }

    fn prepare(&self, walk: &Walk<Ball>, _: &Search) -> Result<Walk<Ball>, Error> {
        Ok(walk.clone())
    }

    fn answer(
        &self,
        walk: &Walk<Ball>,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        let Some(solution) = solution else { return Ok(self.unsolvable.clone()) };
        let path = solution.states().iter().skip(1).map(|&cell| walk.floor.position(cell));
        Ok(map::marked("Y\n", &walk.walker.field, path, b'+'))
    }

    fn check(
        &self,
        walk: &Walk<Ball>,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        map::claims_none(output, &self.unsolvable, expected).unwrap_or_else(|| {
            if output.peek().is_none_or(|token| token.text != "Y") {
                return Err(output.expected(format!("`Y` or `{}`", self.unsolvable)).into());
            }
            output.token("`Y`")?;
            let copy = map::read_marked(output, &walk.walker.field, ALPHABET, (b".X", b'+'))?;
            map::judge_path(walk, &copy, b"@+", expected)
        })
    }
}
