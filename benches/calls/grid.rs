//! A square map, as a user of either crate would write it.

use fastrand::Rng;
use statewave::{Cost, Dense, Heuristic, Moves, Problem};

pub type Place = (i32, i32);

pub struct Grid {
    side: i32,
    /// The cost of entering each cell, from 1 to 9.
    costs: Vec<u8>,
}

impl Grid {
    pub fn new(side: i32) -> Self {
        let mut rng = Rng::with_seed(1);
        Self { side, costs: (0..side * side).map(|_| rng.u8(1..=9)).collect() }
    }

    pub fn corner(&self) -> Place {
        (self.side - 1, self.side - 1)
    }

    /// No allocation for a move, which would hide the difference between the searches.
    #[inline]
    pub fn beside(&self, &(x, y): &Place) -> impl Iterator<Item = Place> + use<> {
        let inside = 0..self.side;
        let sides = [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)].into_iter();
        sides.filter(move |(x, y)| inside.contains(x) && inside.contains(y))
    }

    #[inline]
    pub fn priced(&self, from: &Place) -> impl Iterator<Item = (Place, u32)> + use<'_> {
        self.beside(from).map(|(x, y)| ((x, y), self.costs[(y * self.side + x) as usize].into()))
    }
}

#[inline]
pub fn distance(from: &Place, to: Place) -> u32 {
    from.0.abs_diff(to.0) + from.1.abs_diff(to.1)
}

/// A walk at unit costs, with ranks and a heuristic.
pub struct Trip<'a> {
    pub grid: &'a Grid,
    pub from: Place,
    pub to: Place,
    /// Whether the heuristic is taken on trust, as `pathfinding` takes it.
    pub is_proved: bool,
}

impl Problem for Trip<'_> {
    type State = Place;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = Place> {
        [self.from]
    }

    fn is_goal(&self, &place: &Place) -> bool {
        place == self.to
    }

    fn successors(&self, place: &Place, out: &mut impl Moves<Place, ()>) {
        self.grid.beside(place).for_each(|next| out.push((), 1, next));
    }

    fn as_dense(&self) -> Option<impl Dense<Place>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Place>> {
        Some(self)
    }
}

impl Dense<Place> for Trip<'_> {
    fn bound(&self) -> u64 {
        self.grid.costs.len() as u64
    }

    fn rank(&self, &(x, y): &Place) -> u64 {
        (y * self.grid.side + x) as u64
    }

    fn unrank(&self, rank: u64) -> Place {
        (rank as i32 % self.grid.side, rank as i32 / self.grid.side)
    }
}

impl Heuristic<Place> for Trip<'_> {
    fn estimate(&self, place: &Place) -> Option<Cost> {
        Some(distance(place, self.to).into())
    }

    fn is_proved(&self) -> bool {
        self.is_proved
    }
}
