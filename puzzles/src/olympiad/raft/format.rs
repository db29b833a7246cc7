use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::{Alphabet, Reader};
use statewave::{Error, Search};

use super::{ISLAND, Raft};
use crate::olympiad::map;
use crate::olympiad::walk::Walk;

/// `N M` and N rows of `.` and `@`. The answer is the fewest steps.
pub(in crate::olympiad) struct RaftFormat {
    unsolvable: String,
}

impl Configure for RaftFormat {
    const ABOUT: &str = "Steer a square raft across a lake with islands";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        Ok(Self { unsolvable: map::unsolvable(params, "No")? })
    }
}

impl Puzzle for RaftFormat {
    type Instance = Raft;
    type Problem = Walk<Raft>;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Raft>, Error> {
        let (header, alphabet) = (input.offset(), Alphabet::new(".@"));
        let mut size = map::size(input, "the side of the lake", 2..=300)?;
        let second = input.offset();
        let mut side = map::size(input, "the side of the raft", 1..=size - 1)?;
        input.end_line()?;
        if side > size {
            if !input.has_shape(&alphabet, side, side) {
                return Err(input.error(
                    second,
                    format!("a raft of side {side} does not fit a lake of side {size}"),
                ));
            }
            (size, side) = (side, size);
            input.note(
                header,
                format!("the sizes are swapped: the lake's is {size}, the raft's {side}"),
            );
        }
        let lake = input.grid(&alphabet, size, size)?;
        let under =
            |row| Some((row, lake.row(row)[..side].iter().position(|&cell| cell == ISLAND)?));
        match (0..side).find_map(under) {
            Some(island) => {
                Err(input.error(input.locate(&lake, island), "the raft starts on this island"))
            }
            None => Ok(vec![Raft { lake: lake.into(), side }]),
        }
    }

    fn prepare(&self, raft: &Raft, _: &Search) -> Result<Walk<Raft>, Error> {
        Ok(raft.voyage())
    }

    fn answer(
        &self,
        _: &Walk<Raft>,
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
        _: &Walk<Raft>,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        expected.number(output, &self.unsolvable)
    }
}
