//! Finding the renamings of variables and values that map a task to itself.
//!
//! Colour refinement on the task's [graph] says which variables and facts look alike. To swap two of
//! them, each is marked in turn, and refinement shows what else would have to move with it. So an
//! object may span any number of arrays, and may be a value as well as an index.
//!
//! **Proof condition.** The renaming maps each operator to an operator, and the goal to itself. That
//! is checked exactly. The starts need not be kept: a path between renamed states is renamed back.

mod graph;
mod images;
mod sorting;

pub use images::Renamings;
pub(super) use sorting::Sorting;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use statewave_task::{Var, sort, sort_by_key};

use self::graph::{Graph, mix};
use super::draft::{Draft, Pass, listed};
use crate::work::{Derived, Work};

/// The most rounds of one refinement, and the most work for all the swaps.
const MOST_ROUNDS: usize = 12;
const MOST_WORK: u64 = 1 << 25;
/// So many swaps in a row may fail before a class of look-alikes is given up.
const MOST_FAILURES: usize = 3;

/// What a renaming does to one variable.
pub(super) struct Transfer {
    pub from: Var,
    pub to: Var,
    /// The new number for each old one, unless they stay.
    pub numbers: Option<Vec<i64>>,
}

pub(super) struct Automorphism {
    /// In the order of the variables that they write.
    pub transfers: Vec<Transfer>,
    /// The operators that it moves, each with its image.
    pub operators: Vec<(u32, u32)>,
}

/// Renamings, in an order in which they sort alike objects.
#[derive(Default)]
pub(super) struct Symmetries {
    pub renamings: Vec<Automorphism>,
    /// For each operator, the first that means the same. Only those are renamed.
    pub originals: Vec<u32>,
    /// About how many images a state has, in bits.
    pub bits: f64,
}

/// Some alike objects: the first two as lists of atoms, and how many there are.
struct Class {
    pair: [Vec<usize>; 2],
    count: usize,
}

impl Draft<'_, '_> {
    pub fn find_symmetries(&mut self, keeps_starts: bool) -> Derived<Symmetries> {
        let graph = Graph::new(self, keeps_starts)?;
        let mut operator_of = HashMap::default();
        let original = |(&vertex, at): (&usize, u32)| *operator_of.entry(vertex).or_insert(at);
        let originals: Vec<_> = graph.operators.iter().zip(0..).map(original).collect();
        let (mut swaps, mut classes) = (Vec::new(), Vec::new());
        self.work.optional(MOST_WORK, |work| search(&graph, &mut swaps, &mut classes, work))?;
        let renaming = |images: &Vec<usize>| {
            let moved = operator_of.iter().filter(|(vertex, _)| images[**vertex] != **vertex);
            let mut operators: Vec<_> =
                moved.map(|(&it, &at)| (at, operator_of[&images[it]])).collect();
            sort(&mut operators);
            Automorphism { transfers: transfers(&graph, images), operators }
        };
        let renamings = swaps.iter().map(renaming).collect();
        for Class { pair, count } in &classes {
            let [a, b] = pair.each_ref().map(|atoms| self.object(&graph, atoms));
            let text = match count {
                2 => format!("{a} can change places with {b}"),
                _ => format!(
                    "{count} things are alike, such as {a}, which can change places with {b}"
                ),
            };
            self.found(Pass::Symmetry, text);
        }
        let bits = classes.iter().flat_map(|it| 2..=it.count).map(|it| (it as f64).log2()).sum();
        Ok(Symmetries { renamings, originals, bits })
    }

    /// Some atoms by name, without the facts of variables that are among them whole.
    fn object(&self, graph: &Graph, atoms: &[usize]) -> String {
        let atoms = || atoms.iter().map(|&atom| graph.atoms[atom]);
        let whole: HashSet<_> = atoms().filter(|it| it.1.is_none()).map(|it| it.0).collect();
        listed(atoms().filter_map(|(variable, number)| {
            let name = &self.task.variables[variable].name;
            let Some(number) = number else { return Some(name.clone()) };
            (!whole.contains(&variable))
                .then(|| format!("{name} == {}", self.task.show_value(variable, number)))
        }))
    }
}

/// Swaps neighbours in each class of look-alikes, unless earlier swaps already connect them.
fn search(
    graph: &Graph,
    swaps: &mut Vec<Vec<usize>>,
    classes: &mut Vec<Class>,
    work: &mut Work<'_>,
) -> Derived<()> {
    let [colours] = refined(graph, [graph.colours()], work)?;
    let mut alike = HashMap::<_, Vec<_>>::default();
    (0..graph.atoms.len()).for_each(|atom| alike.entry(colours[atom]).or_default().push(atom));
    let mut alike: Vec<_> = alike.into_values().filter(|atoms| atoms.len() > 1).collect();
    // A small class is more likely to be one of objects, and a large one of their pairs.
    sort_by_key(&mut alike, |atoms| (atoms.len(), graph.atoms[atoms[0]].1.is_some(), atoms[0]));
    let mut orbits: Vec<_> = (0..graph.atoms.len()).collect();
    for atoms in alike {
        let (mut failures, mut last) = (0, Vec::new());
        for pair in atoms.windows(2) {
            if failures == MOST_FAILURES || root(&orbits, pair[0]) == root(&orbits, pair[1]) {
                continue;
            }
            let Some(images) = swap(graph, &colours, [pair[0], pair[1]], work)? else {
                failures += 1;
                continue;
            };
            let moved = || (0..graph.atoms.len()).filter(|&atom| atom < images[atom]);
            let mut pair: [Vec<_>; 2] =
                [moved().collect(), moved().map(|atom| images[atom]).collect()];
            pair[1].sort_unstable();
            // The next object of a class is swapped with the last one.
            let is_next = std::mem::replace(&mut last, pair[1].clone()) == pair[0];
            match classes.last_mut().filter(|_| is_next) {
                Some(class) => class.count += 1,
                None => classes.push(Class { pair, count: 2 }),
            }
            for atom in moved() {
                let [a, b] = [atom, images[atom]].map(|it| root(&orbits, it));
                orbits[a.max(b)] = a.min(b);
            }
            failures = 0;
            work.search.check_room((images.len() * size_of::<usize>()) as u64)?;
            swaps.push(images);
        }
    }
    Ok(())
}

fn root(orbits: &[usize], mut atom: usize) -> usize {
    while orbits[atom] != atom {
        atom = orbits[atom];
    }
    atom
}

/// Refines some colourings side by side, until the first tells no more atoms apart.
fn refined<const N: usize>(
    graph: &Graph,
    mut colourings: [Vec<u64>; N],
    work: &mut Work<'_>,
) -> Derived<[Vec<u64>; N]> {
    let count = |colours: &[u64]| colours[..graph.atoms.len()].iter().collect::<HashSet<_>>().len();
    let mut told = count(&colourings[0]);
    for _ in 0..MOST_ROUNDS {
        work.spend(N * graph.size + 2 * graph.atoms.len())?;
        colourings.iter_mut().for_each(|colours| graph.refine(colours));
        if std::mem::replace(&mut told, count(&colourings[0])) == told {
            break;
        }
    }
    Ok(colourings)
}

/// An automorphism that swaps two atoms and moves as little else as it can, if one is found.
fn swap(
    graph: &Graph,
    colours: &[u64],
    pair: [usize; 2],
    work: &mut Work<'_>,
) -> Derived<Option<Vec<usize>>> {
    let marked = [0, 1].map(|side| {
        let mut colours = colours.to_vec();
        colours[pair[side]] = mix(colours[pair[side]]);
        colours[pair[1 - side]] = mix(!colours[pair[1 - side]]);
        colours
    });
    let [before, after] = refined(graph, marked, work)?;
    let mut images: Vec<_> = (0..graph.atoms.len()).collect();
    let [from, to] = [&before, &after].map(|colours| {
        let mut moved: Vec<_> =
            images.iter().copied().filter(|&it| before[it] != after[it]).collect();
        sort_by_key(&mut moved, |&atom| colours[atom]);
        moved
    });
    from.into_iter().zip(to).for_each(|(atom, image)| images[atom] = image);
    work.spend(2 * graph.size)?;
    Ok(graph.extend(images))
}

fn transfers(graph: &Graph, images: &[usize]) -> Vec<Transfer> {
    let mut all = BTreeMap::new();
    for (&(from, number), &image) in graph.atoms.iter().zip(images) {
        let (to, new) = graph.atoms[image];
        let (_, numbers) = all.entry(to).or_insert((from, Vec::new()));
        numbers.extend(number.and(new));
    }
    let transfer = |(to, (from, numbers)): (Var, (Var, Vec<i64>))| {
        let numbers = (!numbers.is_sorted()).then_some(numbers);
        (from != to || numbers.is_some()).then_some(Transfer { from, to, numbers })
    };
    all.into_iter().filter_map(transfer).collect()
}
