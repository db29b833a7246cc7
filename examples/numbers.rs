//! The library alone: from 1 to 100 in the fewest steps, each of which adds one or doubles.

use statewave::{Moves, Problem, Search};

struct Reach(u32);

impl Problem for Reach {
    type State = u32;
    type Move = &'static str;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [1]
    }

    fn is_goal(&self, &number: &u32) -> bool {
        number == self.0
    }

    fn successors(&self, &number: &u32, out: &mut impl Moves<u32, &'static str>) {
        out.push("+1", 1, number + 1);
        out.push("*2", 1, number * 2);
    }
}

fn main() -> Result<(), statewave::Error> {
    if let Some(solution) = Search::new().solve(&Reach(100))?.into_solution()? {
        println!("{} steps: {}", solution.cost(), solution.moves().join(" "));
    }
    Ok(())
}
