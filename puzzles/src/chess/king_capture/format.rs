//! Two sizes in either order, then the board; the answer is one number.

use cozy_chess::Piece;
use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::{Alphabet, Reader};
use statewave::{Cost, Error, Problem, Search};

use super::army::{Army, Cell, Man, Pieces};
use super::leg::Leg;
use super::{Hunt, Hunter};

/// Distances must fit an `i16`.
const LONGEST_SIDE: u16 = 30_000;

const BLACK_MEN: [(u8, Piece); 3] =
    [(b'K', Piece::Knight), (b'B', Piece::Bishop), (b'R', Piece::Rook)];

pub(crate) struct KingCapture {
    unsolvable: String,
    by_walks: bool,
}

impl Configure for KingCapture {
    const ABOUT: &'static str = "The fewest moves in which a king takes every black piece";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        Ok(Self {
            unsolvable: params.text("unsolvable")?.unwrap_or_else(|| "-1".into()),
            by_walks: params.choice("moves", &[("walks", true), ("steps", false)])?.unwrap_or(true),
        })
    }
}

impl Puzzle for KingCapture {
    type Instance = (Army, Cell);
    type Problem = Hunt;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<(Army, Cell)>, Error> {
        let (alphabet, sides) = (Alphabet::new(".*KBR"), input.bounds(1..=15, 1..=LONGEST_SIDE));
        let mut rows = input.number("the number of rows", sides.clone())?;
        let mut columns = input.number("the number of columns", sides)?;
        input.end_line()?;
        // The first row settles the order, so that an error further down is reported as itself.
        if input.clone().grid(&alphabet, 1, rows.into()).is_ok() {
            (rows, columns) = (columns, rows);
        }
        let grid = input.grid(&alphabet, rows.into(), columns.into())?;
        let cell = |(row, column)| Cell { row: row as u16, column: column as u16 };
        let [king] = input.exactly(&grid, b'*', "the white king")?;

        let most = *input.bounds(0..=14, 0..=Pieces::MOST).end();
        let men = BLACK_MEN.into_iter().flat_map(|(letter, piece)| {
            grid.find(letter).take(most + 1).map(move |at| Man { piece, cell: cell(at) })
        });
        let mut men: Vec<_> = men.collect();
        men.sort_by_key(|man| (man.cell.row, man.cell.column));
        if let Some(extra) = men.get(most) {
            let message = format!("expected at most {most} black pieces, found more");
            return Err(input.error(input.locate(&grid, extra.cell.into()), message));
        }
        let army = Army { rows, columns, men };
        if let Some(attacker) = army.attacker(cell(king), army.all()) {
            let offset = input.locate(&grid, attacker.cell.into());
            return Err(input.error(offset, "the king must start unattacked, but this attacks him"));
        }
        Ok(vec![(army, cell(king))])
    }

    fn prepare(&self, (army, king): &(Army, Cell), _: &Search) -> Result<Hunt, Error> {
        Ok(Hunt::new(army.clone(), *king, self.by_walks))
    }

    fn answer(
        &self,
        _: &Hunt,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        Ok(solution.map_or_else(|| self.unsolvable.clone(), |found| found.cost().to_string()))
    }

    fn needs_path(&self) -> bool {
        false
    }

    fn steps(
        &self,
        hunt: &Hunt,
        solution: &SolutionOf<Self>,
        search: &Search,
    ) -> Result<Vec<(String, Cost)>, Error> {
        let mut steps = Vec::new();
        for walk in solution.steps() {
            let leg = Leg { army: &hunt.army, from: *walk.from, to: walk.to.king };
            let found = search.auxiliary().solve(&leg)?.into_solution()?;
            let found = found.ok_or_else(|| Error::Model("a walk cannot be retraced".into()))?;
            steps.extend(found.steps().map(|step| {
                (hunt.label(&Hunter { king: *step.from, ..leg.from }, step.to), step.cost)
            }));
        }
        Ok(steps)
    }

    fn check(
        &self,
        _: &Hunt,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        expected.number(output, &self.unsolvable)
    }
}
