//! Telling the user what the passes find, whether or not a search would wait for them.

use statewave::puzzle::Explanation;
use statewave::{Error, Search};

use crate::model::Erased;
use crate::restate::{Restatement, obstruction};
use crate::work::{Derived, Work};

impl Erased<'_> {
    /// What can be made of the problem's task.
    ///
    /// # Errors
    /// At a limit of `search`.
    pub fn explain(&self, search: &Search) -> Result<Explanation, Error> {
        let mut explanation = Explanation::default();
        if let Err(halt) = self.examine(&mut explanation, &mut Work::new(search, Work::MOST)) {
            explanation.missed.push(format!("nothing is restated, because {}", halt.reason()?));
        }
        Ok(explanation)
    }

    fn examine(&self, explanation: &mut Explanation, work: &mut Work<'_>) -> Derived<()> {
        let task = self.task(work)?;
        for finding in Restatement::new(&task, work)?.findings {
            let list =
                if finding.applies { &mut explanation.found } else { &mut explanation.missed };
            list.push(finding.to_string());
        }
        explanation.obstruction = obstruction(&task, work)?;
        Ok(())
    }
}
