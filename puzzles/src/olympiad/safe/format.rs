use std::sync::Arc;

use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::Reader;
use statewave::{Cost, Error, Search};

use super::room::{Room, SAFE};
use super::{Clearing, TURN_LABEL, TURN_SECONDS};
use crate::olympiad::map;

/// `M N` and M rows of `.`, `@`, `*` and one `#`. The answer is the fewest seconds.
pub(in crate::olympiad) struct SafeFormat {
    unsolvable: String,
}

impl Configure for SafeFormat {
    const ABOUT: &str = "Move chairs aside so that a safe can turn out of its corner";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        Ok(Self { unsolvable: map::unsolvable(params, "No")? })
    }
}

impl Puzzle for SafeFormat {
    type Instance = Arc<Room>;
    type Problem = Clearing;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Arc<Room>>, Error> {
        let header = input.offset();
        let tiles = map::rectangle(input, "#.@*", 2..=300)?;
        if tiles.height().min(tiles.width()) < 2 {
            return Err(input.error(header, "expected a room of at least 2 by 2 tiles"));
        }
        match input.exactly(&tiles, SAFE, "the safe")? {
            [(0, 0)] => Ok(vec![Arc::new(Room::new(tiles))]),
            [at] => {
                Err(input
                    .error(input.locate(&tiles, at), "expected the safe in the top left corner"))
            }
        }
    }

    fn prepare(&self, room: &Arc<Room>, search: &Search) -> Result<Clearing, Error> {
        Clearing::new(room, search)
    }

    fn answer(
        &self,
        _: &Clearing,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        Ok(map::number(solution.map(|solution| solution.cost()), &self.unsolvable))
    }

    fn needs_path(&self) -> bool {
        false
    }

    fn steps(
        &self,
        clearing: &Clearing,
        solution: &SolutionOf<Self>,
        search: &Search,
    ) -> Result<Vec<(String, Cost)>, Error> {
        // Each second is a step, whose label takes about this many bytes.
        search.check_room(solution.cost() * 160)?;
        let shifts = solution.states().last().into_iter().flat_map(|end| clearing.shifts(end));
        let steps = clearing.room.single_steps(shifts, search)?.into_iter();
        let steps = steps.map(|(from, to)| (clearing.room.shift_label(from, to), 1));
        Ok(steps.chain([(TURN_LABEL.to_owned(), TURN_SECONDS)]).collect())
    }

    fn check(
        &self,
        _: &Clearing,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        expected.number(output, &self.unsolvable)
    }
}
