//! The group that some renamings generate, and the least state of each of its classes.

use std::sync::Arc;

use foldhash::HashSet;
use statewave::Symmetry;
use statewave_task::{State, sort};

use crate::summary::{Cells, Effect, Region, Rule, mask};
use crate::work::{Derived, Work, obstacle};

/// The most renamings that are tried on each state.
const MOST_IMAGES: usize = 1 << 10;

/// A one-to-one map of states: for each cell, the cell that it comes from and a table of numbers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Renaming(Vec<(usize, Arc<[usize]>)>);

impl Renaming {
    /// That of a rule, if the rule is one.
    pub fn new(cells: &Cells, rule: &Rule) -> Option<Self> {
        let origin = |cell: usize| {
            let (source, table) = match rule.effect(cell) {
                None => (cell, None),
                Some(Effect::Copy(source, table)) => (*source, Some(table)),
                Some(_) => return None,
            };
            let (held, mut images) = (&cells[source].full, vec![0usize; cells[source].len()]);
            held.ones().for_each(|old| images[old] = table.map_or(old, |table| table[old]));
            let is_onto =
                mask(cells[cell].len(), held.ones().map(|old| images[old])) == cells[cell].full;
            let is_as_large = held.count_ones(..) == cells[cell].full.count_ones(..);
            (is_onto && is_as_large).then(|| (source, images.into()))
        };
        let origins: Vec<(usize, Arc<[usize]>)> =
            (0..cells.len()).map(origin).collect::<Option<_>>()?;
        let sources: HashSet<_> = origins.iter().map(|&(source, _)| source).collect();
        let keeps_limit = |(flags, most): &(std::ops::Range<usize>, usize)| {
            let is_from = |(other, limit): &(std::ops::Range<usize>, usize)| {
                limit == most && flags.clone().all(|at| other.contains(&origins[at].0))
            };
            cells.limited.iter().any(is_from) && flags.clone().all(|at| *origins[at].1 == [0, 1])
        };
        let is_whole = rule.guard == Region::default() && sources.len() == cells.len();
        (is_whole && cells.limited.iter().all(keeps_limit)).then_some(Self(origins))
    }

    fn then(&self, cells: &Cells, next: &Self) -> Self {
        let origins = next.0.iter().map(|(middle, second)| {
            let (source, first) = &self.0[*middle];
            let image = |old| if cells[*source].full[old] { second[first[old]] } else { 0 };
            (*source, (0..first.len()).map(image).collect())
        });
        Self(origins.collect())
    }

    /// The image of a state.
    pub fn apply(&self, cells: &Cells, state: &State) -> State {
        let mut image = state.clone();
        for (cell, (source, table)) in cells.all.iter().zip(&self.0) {
            cell.set(&mut image, table[cells[*source].get(state)]);
        }
        image
    }

    /// The two rows of cells that it exchanges, if that is all it does.
    fn swapped(&self, identity: &Self) -> Option<[PieceCells; 2]> {
        let is_plain = |(cell, (source, table)): (usize, &(usize, Arc<[usize]>))| {
            self.0[*source].0 == cell && *table == identity.0[cell].1
        };
        let firsts: PieceCells = (0..self.0.len()).filter(|&cell| cell < self.0[cell].0).collect();
        let seconds = firsts.iter().map(|&cell| self.0[cell].0).collect();
        (!firsts.is_empty() && self.0.iter().enumerate().all(is_plain)).then_some([firsts, seconds])
    }

    /// Whether it turns each class of rows into a class, treating its rows alike.
    fn respects(&self, classes: &[Vec<PieceCells>]) -> bool {
        classes.iter().all(|class| {
            let sources =
                |row: &PieceCells| row.iter().map(|&cell| self.0[cell].0).collect::<PieceCells>();
            let is_alike = |row: &PieceCells| {
                row.iter().zip(&class[0]).all(|(&a, &b)| self.0[a].1 == self.0[b].1)
            };
            let is_source =
                |other: &Vec<PieceCells>| class.iter().all(|row| other.contains(&sources(row)));
            class.iter().all(is_alike) && classes.iter().any(is_source)
        })
    }
}

/// The cells of one piece.
type PieceCells = Vec<usize>;

/// Interchangeable pieces are sorted, since their orders are too many to try. All else is tried.
pub struct Group {
    cells: Cells,
    classes: Vec<Vec<PieceCells>>,
    /// Without the identity.
    images: Vec<Renaming>,
    /// The renamings that it was made from.
    pub(crate) generators: Vec<Rule>,
}

impl Group {
    /// The group of some renamings, each beside its rule.
    pub(super) fn new(
        cells: Cells,
        generators: Vec<(Rule, Renaming)>,
        work: &mut Work<'_>,
    ) -> Derived<Self> {
        let (generators, renamings): (Vec<_>, Vec<_>) = generators.into_iter().collect();
        let Some(identity) = Renaming::new(&cells, &Rule::stay()) else {
            return obstacle("there is no state");
        };
        let (mut classes, mut rest) = (Vec::new(), Vec::new());
        for renaming in &renamings {
            if !renaming.swapped(&identity).is_some_and(|rows| join(&mut classes, rows)) {
                rest.push(renaming);
            }
        }
        if !rest.iter().all(|renaming| renaming.respects(&classes)) {
            (classes, rest) = (Vec::new(), renamings.iter().collect());
        }
        let (mut images, mut done) = (vec![identity], 0);
        let mut seen: HashSet<_> = images.iter().cloned().collect();
        while let Some(image) = images.get(done) {
            work.spend(rest.len() * cells.facts())?;
            let products: Vec<_> = rest.iter().map(|next| image.then(&cells, next)).collect();
            images.extend(products.into_iter().filter(|product| seen.insert(product.clone())));
            work.search.check_room((images.len() * cells.facts() * size_of::<usize>()) as u64)?;
            if images.len() > MOST_IMAGES {
                return obstacle(format!("a state has over {MOST_IMAGES} images"));
            }
            done += 1;
        }
        images.remove(0);
        Ok(Self { cells, classes, images, generators })
    }

    /// The most states in a class.
    pub fn order(&self) -> u64 {
        let factors = self.classes.iter().flat_map(|class| 1..=class.len() as u64);
        factors.fold(self.images.len() as u64 + 1, u64::saturating_mul)
    }

    fn sort(&self, state: &mut State) {
        let cells = &self.cells;
        for class in &self.classes {
            for end in 1..class.len() {
                for pair in class[..=end].windows(2).rev() {
                    let numbers = |row: usize| pair[row].iter().map(|&cell| cells[cell].get(state));
                    if numbers(0).le(numbers(1)) {
                        break;
                    }
                    for (&a, &b) in pair[0].iter().zip(&pair[1]) {
                        let (first, second) = (cells[a].get(state), cells[b].get(state));
                        cells[a].set(state, second);
                        cells[b].set(state, first);
                    }
                }
            }
        }
    }

    fn least(&self, mut state: State) -> State {
        let images = self.images.iter().map(|renaming| {
            let mut image = renaming.apply(&self.cells, &state);
            self.sort(&mut image);
            image
        });
        let least = images.min();
        self.sort(&mut state);
        least.filter(|least| *least < state).unwrap_or(state)
    }
}

impl Symmetry<State> for Group {
    /// No call gets the caller's state, which without a symmetry can then stay in registers.
    #[inline(always)]
    fn canonicalize(&self, state: &mut State) {
        *state = self.least(std::mem::take(state));
    }
}

/// Notes that two rows are interchangeable, unless they overlap others.
fn join(classes: &mut Vec<Vec<PieceCells>>, rows: [PieceCells; 2]) -> bool {
    let mut joined = Vec::new();
    let is_apart = |row: &PieceCells| {
        classes.iter().flatten().all(|own| own == row || own.iter().all(|cell| !row.contains(cell)))
    };
    if !rows.iter().all(is_apart) {
        return false;
    }
    let known = classes.extract_if(.., |class| rows.iter().any(|row| class.contains(row)));
    joined.extend(known.flatten());
    joined.extend(rows);
    sort(&mut joined);
    joined.dedup();
    classes.push(joined);
    true
}
