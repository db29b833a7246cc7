use statewave::{Error, Film, Medium, Stopped};

use crate::answer::{Answer, Detail};
use crate::job::Job;

impl Job {
    /// Solves the instance with a number, from 1, and records that search for drawing.
    ///
    /// # Errors
    /// If there is no such instance, and as [`Search::film`](statewave::Search::film).
    pub fn film(&self, number: usize) -> Result<(Answer, Film), Error> {
        let search = self.start();
        self.instance(number)?.prepare(&search)?.film(&search, Detail::Steps)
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
        let film = instance.prepare(&search)?.film(&search, Detail::Cost)?.1.titled(&match self
            .instances()
        {
            1 => title.to_owned(),
            count => format!("{title}, instance {number} of {count}"),
        });
        Ok((film.draw(medium, &search)?, film.stopped().cloned()))
    }
}
