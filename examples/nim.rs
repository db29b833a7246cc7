//! A game: two players take one, two or three matches in turn, and whoever takes the last wins.

use statewave::{Error, Game, Moves, Outcome, Problem, Search};

struct Matches(u32);

impl Problem for Matches {
    type State = u32;
    type Move = u32;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [self.0]
    }

    fn is_goal(&self, &left: &u32) -> bool {
        left == 0
    }

    fn successors(&self, &left: &u32, out: &mut impl Moves<u32, u32>) {
        (1..=left.min(3)).for_each(|taken| out.push(taken, 1, left - taken));
    }

    fn as_game(&self) -> Option<impl Game<u32>> {
        Some(self)
    }
}

impl Game<u32> for Matches {
    /// The player who would move next has seen the other take the last match.
    fn outcome(&self, _: &u32) -> Outcome {
        Outcome::loss(0)
    }
}

fn main() -> Result<(), Error> {
    let game = Matches(21);
    let table = Search::new().table(&game)?;
    println!("{}", table.outcome(&game, &21)?);
    for (taken, left) in table.best_moves(&game, &21)? {
        println!("take {taken}, leaving {left}");
    }
    Ok(())
}
