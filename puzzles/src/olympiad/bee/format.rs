use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::{Alphabet, Reader};
use statewave::{Error, Search};

use super::Comb;
use crate::olympiad::floor::LONGEST_SIDE;
use crate::olympiad::map;

/// `N` and the 2N-1 rows of a comb of `V`, `D` and one `M`. The answer is the fewest cells passed.
pub(in crate::olympiad) struct BeeFormat {
    unsolvable: String,
}

impl Configure for BeeFormat {
    const ABOUT: &str = "Lead a bee from the rim of a comb to her home";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        Ok(Self { unsolvable: map::unsolvable(params, "0")? })
    }
}

impl Puzzle for BeeFormat {
    type Instance = Comb;
    type Problem = Comb;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Comb>, Error> {
        let bounds = input.bounds(2..=20, 1..=LONGEST_SIDE / 2);
        let side = input.number("the side of the comb", bounds)?;
        input.end_line()?;
        let size = 2 * side - 1;
        let rows = input
            .rows(&Alphabet::new("VDM"), Some(size), |row| Some(size - row.abs_diff(side - 1)))?;
        let [home] = input.exactly(&rows, b'M', "her home")?;
        Ok(vec![Comb::new(rows, home)])
    }

    fn prepare(&self, comb: &Comb, _: &Search) -> Result<Comb, Error> {
        Ok(comb.clone())
    }

    fn answer(
        &self,
        _: &Comb,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        Ok(map::number(solution.map(|solution| solution.cost()), &self.unsolvable))
    }

    fn needs_path(&self) -> bool {
        false
    }

    fn check(
        &self,
        _: &Comb,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        expected.number(output, &self.unsolvable)
    }
}
