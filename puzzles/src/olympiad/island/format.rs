use std::collections::HashSet;
use std::sync::Arc;

use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::Reader;
use statewave::{Cost, Error, Search};

use super::Digging;
use super::craters::{CRATER, Island};
use crate::olympiad::floor::{Position, name};
use crate::olympiad::map;

const ALPHABET: &str = ".X";

/// `N M` and N rows of `.` and `X`. The answer marks the cells to dig with `*`.
pub(in crate::olympiad) struct IslandFormat {
    unsolvable: String,
}

impl Configure for IslandFormat {
    const ABOUT: &str = "Dig the fewest cells to join two craters to the ocean";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        Ok(Self { unsolvable: map::unsolvable(params, "No")? })
    }
}

fn dug(digging: &Digging, solution: &SolutionOf<IslandFormat>) -> impl Iterator<Item = Position> {
    solution
        .moves()
        .iter()
        .flat_map(|&works| digging.dug(works))
        .map(|cell| digging.island.land.position(cell))
}

impl Puzzle for IslandFormat {
    type Instance = Arc<Island>;
    type Problem = Digging;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Arc<Island>>, Error> {
        let island = Island::new(map::rectangle(input, ALPHABET, 3..=50)?);
        let mut border = island.land.border().map(|cell| island.land.position(cell));
        if let Some(at) = border.find(|&(row, column)| island.map.row(row)[column] == CRATER) {
            return Err(input.error(
                input.locate(&island.map, at),
                "expected land on the border, found a crater",
            ));
        }
        drop(border);
        Ok(vec![Arc::new(island)])
    }

    fn prepare(&self, island: &Arc<Island>, search: &Search) -> Result<Digging, Error> {
        Digging::new(island, search)
    }

    fn answer(
        &self,
        digging: &Digging,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        let marked = |solution| map::marked("", &digging.island.map, dug(digging, solution), b'*');
        Ok(solution.map_or_else(|| self.unsolvable.clone(), marked))
    }

    fn steps(
        &self,
        digging: &Digging,
        solution: &SolutionOf<Self>,
        _: &Search,
    ) -> Result<Vec<(String, Cost)>, Error> {
        Ok(dug(digging, solution).map(|at| (format!("dig {}", name(at)), 1)).collect())
    }

    fn check(
        &self,
        digging: &Digging,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        map::claims_none(output, &self.unsolvable, expected).unwrap_or_else(|| {
            let copy = map::read_marked(output, &digging.island.map, ALPHABET, (b".", b'*'))?;
            let flooded = digging.island.through_channels(copy);
            let field = Search::new().field(&flooded, 2)?;
            let mouths = flooded.land.border();
            let joined: HashSet<_> =
                mouths.flat_map(|mouth| field.nearest(&flooded, &mouth)).map(|c| c.0).collect();
            match joined.len() {
                0 => Err(Rejection::Wrong("no crater is joined to the ocean".to_owned())),
                1 => Err(Rejection::Wrong("only one crater is joined to the ocean".to_owned())),
                _ => expected.valid(flooded.map.find(b'*').count() as Cost, "dug cell"),
            }
        })
    }
}
