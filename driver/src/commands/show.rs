use statewave::{Error, Film, Limit, Medium, Stopped};

use crate::job::Job;

impl Job {
    /// Solves the instance with a number, from 1, and records the solution for drawing.
    ///
    /// # Errors
    /// If there is no such instance, and as [`Search::film`](statewave::Search::film).
    pub fn film(&self, number: usize) -> Result<Film, Error> {
        let search = self.start();
        self.instance(number)?.prepare(&search)?.film(&search)
    }

    /// As [`film`](Self::film), and draws it within the same limits. Beside the drawing comes the
    /// limit that ended the search, if one did.
    ///
    /// # Errors
    /// The same, and [`Error::Stopped`] if a limit ends the drawing.
    pub fn show(
        &self,
        number: usize,
        title: &str,
        medium: Medium,
    ) -> Result<(String, Option<Stopped>), Error> {
        let (instance, search) = (self.instance(number)?, self.start());
        self.note_idle_weight();
        let film = instance.prepare(&search)?.film(&search)?.titled(&match self.instances() {
            1 => title.to_owned(),
            count => format!("{title}, instance {number} of {count}"),
        });
        match film.stopped().cloned() {
            Some(stop) if stop.limit == Limit::Cancelled => Err(Error::Stopped(Box::new(stop))),
            stopped => Ok((film.draw(medium, &search)?, stopped)),
        }
    }
}
