//! A Moving AI map: its terrain, and the steps that the terrain allows.

use statewave::Cost;
use statewave::text::{Grid, fingerprint};

/// The fixed-point costs. Their ratio is within 1.6e-6 of √2, and they are small enough for the
/// engine's bucket queue.
pub(crate) const STRAIGHT: Cost = 408;
pub(crate) const DIAGONAL: Cost = 577;

/// Kinds of terrain, one bit each. An obstacle has none.
pub(crate) const GROUND: u8 = 1;
pub(crate) const SWAMP: u8 = 2;
pub(crate) const WATER: u8 = 4;

/// A column and a row, counted from 1 because the map has a border of obstacles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub x: u16,
    pub y: u16,
}

impl Cell {
    /// From the coordinates of the files, which count from 0.
    pub fn new(x: usize, y: usize) -> Self {
        Self { x: x as u16 + 1, y: y as u16 + 1 }
    }

    /// The row and the column, counted from 0.
    pub fn place(self) -> (usize, usize) {
        (usize::from(self.y) - 1, usize::from(self.x) - 1)
    }

    #[inline(always)]
    pub fn step(self, Heading { dx, dy }: Heading) -> Self {
        Self { x: self.x.wrapping_add_signed(dx), y: self.y.wrapping_add_signed(dy) }
    }

    /// The cost of the way to `other` on an empty map.
    #[inline(always)]
    pub fn octile(self, other: Self) -> Cost {
        let (dx, dy) = (self.x.abs_diff(other.x), self.y.abs_diff(other.y));
        Cost::from(dx.max(dy)) * STRAIGHT + Cost::from(dx.min(dy)) * (DIAGONAL - STRAIGHT)
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({}, {})", self.x - 1, self.y - 1)
    }
}

/// A point of the compass. North is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Heading {
    dx: i16,
    dy: i16,
}

impl Heading {
    /// Clockwise, so that a diagonal lies between its two sides.
    pub const NAMED: [(&str, Self); 8] = [
        ("N", Self { dx: 0, dy: -1 }),
        ("NE", Self { dx: 1, dy: -1 }),
        ("E", Self { dx: 1, dy: 0 }),
        ("SE", Self { dx: 1, dy: 1 }),
        ("S", Self { dx: 0, dy: 1 }),
        ("SW", Self { dx: -1, dy: 1 }),
        ("W", Self { dx: -1, dy: 0 }),
        ("NW", Self { dx: -1, dy: -1 }),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED.iter().find(|named| named.1 == self).map_or("", |named| named.0)
    }

    #[inline(always)]
    pub fn is_diagonal(self) -> bool {
        self.dx != 0 && self.dy != 0
    }

    #[inline(always)]
    pub fn cost(self) -> Cost {
        if self.is_diagonal() { DIAGONAL } else { STRAIGHT }
    }
}

#[derive(Debug)]
pub(crate) struct Map {
    pub width: usize,
    pub height: usize,
    /// Row after row, with the border.
    terrain: Vec<u8>,
    pub has_water: bool,
    pub fingerprint: String,
}

impl Map {
    pub const ALPHABET: &str = ".G@OTSW";

    pub fn new(grid: &Grid) -> Self {
        let (width, height) = (grid.width(), grid.height());
        let mut terrain = vec![0; (width + 2) * (height + 2)];
        for (row, letters) in terrain.chunks_mut(width + 2).skip(1).zip(grid.cells().chunks(width))
        {
            for (kind, letter) in row[1..].iter_mut().zip(letters) {
                *kind = match letter {
                    b'.' | b'G' => GROUND,
                    b'S' => SWAMP,
                    b'W' => WATER,
                    _ => 0,
                };
            }
        }
        Self::of(width, height, terrain)
    }

    /// The map stretched or shrunk to another size, each cell taking the terrain at its top left.
    pub fn scaled(&self, width: usize, height: usize) -> Self {
        let mut terrain = vec![0; (width + 2) * (height + 2)];
        for (y, row) in terrain.chunks_mut(width + 2).skip(1).take(height).enumerate() {
            for (x, kind) in row[1..=width].iter_mut().enumerate() {
                *kind = self.terrain(Cell::new(x * self.width / width, y * self.height / height));
            }
        }
        Self::of(width, height, terrain)
    }

    fn of(width: usize, height: usize, terrain: Vec<u8>) -> Self {
        let (has_water, fingerprint) = (terrain.contains(&WATER), fingerprint(&terrain));
        Self { width, height, terrain, has_water, fingerprint }
    }

    /// The number of cells, with the border.
    pub fn len(&self) -> usize {
        self.terrain.len()
    }

    #[inline(always)]
    pub fn index(&self, cell: Cell) -> usize {
        usize::from(cell.y) * (self.width + 2) + usize::from(cell.x)
    }

    #[inline(always)]
    pub fn cell(&self, index: u32) -> Cell {
        let stride = self.width as u32 + 2;
        Cell { x: (index % stride) as u16, y: (index / stride) as u16 }
    }

    #[inline(always)]
    pub fn terrain(&self, cell: Cell) -> u8 {
        self.terrain[self.index(cell)]
    }

    /// The steps from a free cell. Land leads to land, and water to water. A diagonal needs both
    /// cells beside it to be of that kind too.
    #[inline(always)]
    pub fn exits(&self, from: Cell) -> impl Iterator<Item = Heading> {
        let (at, stride) = (self.index(from), self.width + 2);
        let around = [at - stride, at, at + stride].map(|middle| &self.terrain[middle - 1..][..3]);
        let enterable = if around[1][1] == WATER { WATER } else { GROUND | SWAMP };
        let mut open = 0_u8;
        for (bit, (_, Heading { dx, dy })) in Heading::NAMED.into_iter().enumerate() {
            open |= u8::from(around[(dy + 1) as usize][(dx + 1) as usize] & enterable != 0) << bit;
        }
        open &= 0b0101_0101 | open.rotate_left(1) & open.rotate_right(1);
        std::iter::from_fn(move || {
            let (_, heading) = Heading::NAMED.get(open.trailing_zeros() as usize)?;
            open &= open - 1;
            Some(*heading)
        })
    }

    pub fn allows(&self, from: Cell, heading: Heading) -> bool {
        self.terrain(from) != 0 && self.exits(from).any(|exit| exit == heading)
    }
}
