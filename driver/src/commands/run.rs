use statewave::{Error, Log, Search, Solver, Stats};

use crate::answer::{Answer, Detail, Listing};
use crate::driver::Driver;
use crate::erased::Prepared;
use crate::identity::InputName;
use crate::job::Job;
use crate::lanes::Take;
use crate::verdict::Verdict;

impl Job {
    /// Solves each instance.
    ///
    /// # Errors
    /// If the solver does not fit, the model is at fault, or a saved table does not cover the only
    /// instance.
    pub fn run(&self, detail: Detail, take: Take<'_, Answer>) -> Result<(), Error> {
        self.note_idle_weight();
        let is_saved = self.driver.table_file.is_some();
        let solve = |index: usize, search: Search| {
            let log = self.log(index);
            let search = search.logged_to(&log);
            let prepared = search.stage("preparation", || self.instances[index].prepare(&search));
            let answer = prepared.and_then(|prepared| {
                let preparation = log.work();
                search.stage("search", || match is_saved {
                    true => self.look_up(&*prepared, index, &search, detail),
                    false => with_preparation(prepared.solve(&search, detail), &preparation),
                })
            });
            let answer = answer.or_else(|error| match error {
                Error::NotCovered(reason) if self.instances() > 1 => {
                    Ok(Answer::new(Verdict::NotCovered(reason), Stats::default()))
                }
                Error::Unsupported(reason) if index > 0 => {
                    Err(Error::Unsupported(format!("instance {}: {reason}", index + 1)))
                }
                error => Answer::at_limit(error, self.driver.puzzle.places()),
            });
            Ok(Answer { log, ..answer? })
        };
        self.each(self.folders(is_saved), &solve, take)
    }

    /// Lists the solutions of each instance in turn, each as it is found. An instance with none
    /// gets an answer that says so, and a limit ends its list with one.
    ///
    /// # Errors
    /// If the problem is a game or has scores, or the model is at fault.
    pub fn list(
        &self,
        which: Listing,
        detail: Detail,
        take: Take<'_, Answer>,
    ) -> Result<(), Error> {
        self.note_idle_weight();
        for (index, instance) in self.instances.iter().enumerate() {
            let log = self.log(index);
            let search = self.start().logged_to(&log);
            let prepared = search.stage("preparation", || instance.prepare(&search));
            let preparation = if prepared.is_ok() { log.work() } else { Stats::default() };
            let answers = match &prepared {
                Ok(prepared) => prepared.solutions(&search, which, detail),
                Err(error) => Box::new(std::iter::once(Err(error.clone()))),
            };
            for (answer, number) in answers.zip(1..) {
                let answer = with_preparation(answer, &preparation)
                    .or_else(|error| Answer::at_limit(error, self.driver.puzzle.places()))?;
                let (solution, log) = (answer.verdict.total().map(|_| number), Log::clone(&log));
                take(Answer {
                    instance: Some(index + 1),
                    solution: Some(solution),
                    log,
                    ..answer
                })?;
                if solution.is_none() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Whether the puzzle has a [summary](Self::summary), for which the answers must be kept.
    pub fn has_summary(&self) -> bool {
        self.driver.puzzle.summary().is_some()
    }

    /// Whether the puzzle's [summary](Self::summary) is printed in place of the answers.
    pub fn is_only_summary(&self) -> bool {
        self.driver.puzzle.summary().is_some_and(|summary| summary.replaces_answers())
    }

    /// What the puzzle says of all the instances together, if anything, given the texts of the
    /// answers that have a solution.
    ///
    /// # Errors
    /// If the spec's template fails, or reaches a limit.
    pub fn summary(&self, solved: &[String]) -> Result<Option<String>, Error> {
        self.driver.puzzle.summary().map(|summary| summary.write(solved, &self.start())).transpose()
    }

    /// Prepares each instance and solves none, which finds whatever reading could not.
    ///
    /// # Errors
    /// [`Error::Input`] if the input is not valid, and [`Error::Stopped`] at a limit.
    pub fn validate(&self) -> Result<(), Error> {
        self.instances.iter().try_for_each(|instance| instance.prepare(&self.start()).map(drop))
    }

    /// Answers from the instance's own table or, if the file holds its pattern databases instead, by
    /// a search that uses them.
    fn look_up(
        &self,
        prepared: &dyn Prepared,
        index: usize,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error> {
        let tables = &self.driver.tables;
        let identity = prepared.identity().unwrap_or_else(|| self.table_name(index));
        let saved = tables.saved();
        let is_saved = saved.iter().any(|table| table.identity == identity);
        // Rules ask for their pattern databases only while they search, and save nothing else.
        let has_patterns = match self.driver.spec.puzzle_name() {
            Some(_) => tables.serves_preparation(),
            None => !saved.iter().all(|table| InputName::names(&table.identity)),
        };
        let search = search.clone().identity(&identity);
        match is_saved || !has_patterns {
            true => prepared.solve(&search.solver(Solver::Retrograde), detail),
            false => prepared.solve(&search, detail),
        }
    }

    /// What the file calls the table of an instance whose problem has no identity of its own. A table
    /// that may be that of another layout of the input, or of other rules, is marked to be tested.
    fn table_name(&self, index: usize) -> String {
        let Driver { tables, spec, has_other_name, .. } = &self.driver;
        let (own, former) = (self.input_name.of(index), self.input_name.former(index));
        let mut saved = tables.saved().into_iter().map(|table| table.identity);
        let Some(name) = saved.find(|name| name.starts_with(&former)) else { return own };
        if name != own && (name != former || *has_other_name || !spec.was_told_apart()) {
            tables.doubt(&name);
        }
        name
    }
}

/// Counts the searches that prepared an instance with the one that answered it.
fn with_preparation(mut result: Result<Answer, Error>, work: &Stats) -> Result<Answer, Error> {
    match &mut result {
        Ok(answer) => answer.stats += work,
        Err(Error::Stopped(stopped)) => stopped.stats += work,
        Err(_) => {}
    }
    result
}
