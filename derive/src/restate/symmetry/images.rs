//! Symmetries as a means to make images of a state, for searches that merge no states.

use statewave_task::{Expr, Field, State, Task};

use super::Transfer;
use crate::analysis::Analysis;
use crate::restate::draft::{Draft, LARGEST};
use crate::work::{Derived, Work, obstacle};

/// The most images of one position.
const MOST_IMAGES: usize = 15;

/// Renamings that keep a task's moves and its goal.
#[derive(Default)]
pub struct Renamings {
    /// What they exchange, in words for the user.
    pub notes: Vec<String>,
    fields: Vec<Field>,
    renamings: Vec<Vec<Transfer>>,
}

impl Renamings {
    /// Finds some that also keep some expressions and the starts, so the images of a state that can be
    /// reached can be too.
    ///
    /// # Errors
    /// If the work runs out, or the task cannot be evaluated.
    pub fn find(task: Task, observed: Vec<Expr>, work: &mut Work<'_>) -> Derived<Self> {
        Self::keeping(task, observed, true, work)
    }

    /// Finds some that may move the starts.
    pub(crate) fn of_goal(task: Task, work: &mut Work<'_>) -> Derived<Self> {
        Self::keeping(task, Vec::new(), false, work)
    }

    fn keeping(
        task: Task,
        observed: Vec<Expr>,
        starts: bool,
        work: &mut Work<'_>,
    ) -> Derived<Self> {
        let is_hard = |expr| !task.exprs.is_known(expr) || task.exprs.size(expr) > LARGEST;
        if task.roots().chain(observed.iter().copied()).any(is_hard) {
            return obstacle("the rules depend on too much of the state");
        }
        let fields = task.variables.iter().map(|variable| variable.field).collect();
        let mut draft = Draft::new(task, work);
        draft.observed = observed;
        let found = draft.find_symmetries(starts)?.renamings;
        let renamings = found.into_iter().map(|renaming| renaming.transfers).collect();
        let notes = draft.findings.iter().map(ToString::to_string).collect();
        Ok(Self { notes, fields, renamings })
    }

    /// The image of every fact, by each renaming that makes lawful states of lawful ones. It does if
    /// the images of the starts are lawful, since their successors are then too.
    pub(crate) fn of_facts(&self, analysis: &Analysis) -> Vec<Vec<usize>> {
        let Analysis { cells, starts, invariants, .. } = analysis;
        let images = |transfers: &Vec<Transfer>| {
            let mut images = Vec::from_iter(0..cells.facts());
            for Transfer { from, to, numbers } in transfers {
                let [from, to] = [from, to].map(|&variable| &cells[cells.of_variable[variable]]);
                (from.is_plain() && to.is_plain() && from.len() == to.len()).then_some(())?;
                for (old, image) in images[from.facts()].iter_mut().enumerate() {
                    *image = to.first + numbers.as_ref().map_or(old, |new| new[old] as usize);
                }
            }
            let is_lawful = |start: &Vec<usize>| {
                let mut image = start.clone();
                for (cell, number) in cells.all.iter().zip(start) {
                    let (to, new) = cells.of_fact(images[cell.first + number]);
                    image[to] = new;
                }
                invariants.admit(cells, &image)
            };
            starts.iter().all(is_lawful).then_some(images)
        };
        self.renamings.iter().filter_map(images).collect()
    }

    /// Some of the other states that they make of one.
    pub fn images(&self, state: &State) -> Vec<State> {
        let (mut images, mut done) = (vec![state.clone()], 0);
        while done < images.len() {
            for transfers in &self.renamings {
                let mut image = images[done].clone();
                for Transfer { from, to, numbers } in transfers {
                    let old = self.fields[*from].get(&images[done]);
                    let new = numbers.as_ref().map_or(old, |numbers| numbers[old as usize] as u64);
                    self.fields[*to].set(&mut image, new);
                }
                if images.len() <= MOST_IMAGES && !images.contains(&image) {
                    images.push(image);
                }
            }
            done += 1;
        }
        images.split_off(1)
    }
}
