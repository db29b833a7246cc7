//! The ground task of a model.

use statewave::{Error, Search};
use statewave_derive::Work;
use statewave_task::Task;

use crate::compile::ground;
use crate::model::Model;

impl Model {
    /// The rules as a ground task: variables and operators as plain data, which prints. That of a
    /// game has its moves, and no goal.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if the rules are too large to be written out, and the limits of `search`.
    pub fn task(&self, search: &Search) -> Result<Task, Error> {
        let task = ground(&self.world, &self.starts, &mut Work::new(search, Work::MOST));
        task.or_else(|halt| Err(Error::Unsupported(format!("no task, because {}", halt.reason()?))))
    }
}
