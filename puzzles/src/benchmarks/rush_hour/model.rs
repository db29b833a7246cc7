//! Cars slide along their lanes, any distance in one move, until the red one is at the right edge.

use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use statewave::{Cost, Heuristic, Moves, Packed, Problem};

pub(crate) const SIDE: usize = 6;
/// The bits of one car in [`Parking`].
const FIELD: usize = 3;

/// A bit for each cell, in reading order.
type Cells = u64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Car {
    pub letter: char,
    pub is_horizontal: bool,
    /// Its row if it is horizontal, and otherwise its column.
    pub lane: usize,
    pub length: usize,
}

impl Car {
    /// The cell at some distance from the left or top end of its lane.
    fn cell(&self, offset: usize) -> usize {
        if self.is_horizontal { self.lane * SIDE + offset } else { offset * SIDE + self.lane }
    }

    fn cells(&self, offset: usize) -> Cells {
        const COLUMN: Cells = ((1 << (SIDE * SIDE)) - 1) / ((1 << SIDE) - 1);
        let shape = match self.is_horizontal {
            true => (1 << self.length) - 1,
            false => COLUMN >> (SIDE * (SIDE - self.length)),
        };
        shape << self.cell(offset)
    }
}

/// Each car's distance from the left or top end of its lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Parking(u64);

impl Parking {
    fn of(self, car: usize) -> usize {
        (self.0 >> (FIELD * car)) as usize % (1 << FIELD)
    }

    fn with(self, car: usize, offset: usize) -> Self {
        Self(self.0 ^ ((self.of(car) ^ offset) as u64) << (FIELD * car))
    }
}

/// A car by its index, and how far it goes: right or down if positive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slide {
    pub car: usize,
    pub by: isize,
}

#[derive(Clone, Debug)]
pub(crate) struct Jam {
    /// The red car comes first.
    pub cars: Vec<Car>,
    walls: Cells,
    pub start: Parking,
}

impl Jam {
    /// From each car with its offset, and the cells of the walls.
    pub fn new(parked: &[(Car, usize)], walls: impl Iterator<Item = usize>) -> Self {
        let park = |parking: Parking, car: usize| parking.with(car, parked[car].1);
        Self {
            cars: parked.iter().map(|&(car, _)| car).collect(),
            walls: walls.map(|cell| 1 << cell).sum(),
            start: (0..parked.len()).fold(Parking(0), park),
        }
    }

    /// The parking after a slide, or what is in its way.
    pub fn play(&self, parking: Parking, Slide { car, by }: Slide) -> Result<Parking, String> {
        let (mover, mut offset) = (&self.cars[car], parking.of(car));
        for _ in 0..by.unsigned_abs() {
            let next = offset.checked_add_signed(by.signum());
            offset = next.filter(|next| next + mover.length <= SIDE).ok_or("leaves the board")?;
            let mut hit = self.footprints(parking).filter(|&(other, cells)| {
                other.letter != mover.letter && cells & mover.cells(offset) != 0
            });
            if let Some((other, _)) = hit.next() {
                return Err(format!("runs into car {}", other.letter));
            }
            if self.walls & mover.cells(offset) != 0 {
                return Err("runs into a wall".to_owned());
            }
        }
        Ok(parking.with(car, offset))
    }

    fn footprints(&self, parking: Parking) -> impl Iterator<Item = (&Car, Cells)> {
        self.cars.iter().enumerate().map(move |(index, car)| (car, car.cells(parking.of(index))))
    }
}

impl Problem for Jam {
    type State = Parking;
    type Move = Slide;

    fn starts(&self) -> impl IntoIterator<Item = Parking> {
        [self.start]
    }

    fn is_goal(&self, parking: &Parking) -> bool {
        parking.of(0) + self.cars[0].length == SIDE
    }

    fn successors(&self, &parking: &Parking, out: &mut impl Moves<Parking, Slide>) {
        let taken = self.footprints(parking).fold(self.walls, |taken, (_, cells)| taken | cells);
        for (index, car) in self.cars.iter().enumerate() {
            let (at, is_free) = (parking.of(index), |offset| taken >> car.cell(offset) & 1 == 0);
            let back = (0..at).rev().take_while(|&to| is_free(to));
            let on = (at + 1..=SIDE - car.length).take_while(|to| is_free(to + car.length - 1));
            back.chain(on).for_each(|to| {
                let slide = Slide { car: index, by: to as isize - at as isize };
                out.push(slide, 1, parking.with(index, to));
            });
        }
    }

    fn is_undoable(&self) -> bool {
        true
    }

    fn label(&self, _: &Parking, slide: &Slide) -> String {
        format!("{}{:+}", self.cars[slide.car].letter, slide.by)
    }

    fn describe(&self, &parking: &Parking) -> String {
        let letter = |cell: usize| {
            let car = self.footprints(parking).find(|(_, cells)| cells >> cell & 1 != 0);
            car.map_or(if self.walls >> cell & 1 != 0 { 'x' } else { 'o' }, |(car, _)| car.letter)
        };
        (0..SIDE * SIDE).map(letter).collect()
    }

    fn as_packed(&self) -> Option<impl Packed<Parking>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Parking>> {
        Some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<Parking>> {
        Some(self)
    }
}

impl Packed<Parking> for Jam {
    fn width(&self) -> usize {
        (FIELD * self.cars.len()).div_ceil(8)
    }

    fn pack(&self, parking: &Parking, bytes: &mut [u8]) {
        bytes.copy_from_slice(&parking.0.to_le_bytes()[..bytes.len()]);
    }

    fn unpack(&self, bytes: &[u8], parking: &mut Parking) {
        parking.0 = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    }
}

/// The red car must move, and so must each car between it and the exit.
impl Heuristic<Parking> for Jam {
    fn estimate(&self, &parking: &Parking) -> Option<Cost> {
        let (red, front) = (&self.cars[0], parking.of(0) + self.cars[0].length);
        let way: Cells = ((1 << (SIDE - front)) - 1) << red.cell(front);
        let mut blockers = self.footprints(parking).filter(|(_, cells)| cells & way != 0);
        let count = |moves, (car, _): (&Car, _)| (!car.is_horizontal).then_some(moves + 1);
        blockers.try_fold(Cost::from(way != 0), count).filter(|_| self.walls & way == 0)
    }

    fn is_proved(&self) -> bool {
        true
    }
}

impl Picture<Parking> for Jam {
    fn board(&self) -> Board {
        let is_wall = |row, column| self.walls >> (row * SIDE + column) & 1_u64 != 0;
        let tile = |row, column| if is_wall(row, column) { Tile::Wall } else { Tile::Floor };
        let exit = Piece::new((self.cars[0].lane, SIDE - 1), Shape::Ring, Colour::Red);
        Board::squares(SIDE, SIDE, tile).marked([exit])
    }

    fn pieces(&self, parking: &Parking) -> Vec<Piece> {
        use Colour::{Blue, Brown, Green, Orange, Purple, Red, Yellow};
        let colours = [Blue, Green, Yellow, Purple, Orange, Brown].into_iter().cycle();
        let piece = |((index, car), colour): ((usize, &Car), Colour)| {
            let cell = car.cell(parking.of(index));
            let (rows, columns) = if car.is_horizontal { (1, car.length) } else { (car.length, 1) };
            let block = Piece::new((cell / SIDE, cell % SIDE), Shape::Block, colour);
            block.sized(rows, columns).labelled(car.letter)
        };
        self.cars.iter().enumerate().zip([Red].into_iter().chain(colours)).map(piece).collect()
    }
}
