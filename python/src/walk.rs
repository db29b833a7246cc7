//! An instance that is played by hand.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use serde::Deserialize;
use statewave::Search;
use statewave_driver::{Driver, Host, Session};

use crate::spec::Format;
use crate::stream::Stream;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    Position {},
    Make { label: String },
    Choose { index: usize },
    Undo {},
    Marks {},
    Hint {},
    Replay { answer: String },
    Draw { whole: bool, format: Format },
}

/// A session, with the driver that has its options.
#[pyclass(frozen, module = "statewave_search._native")]
pub struct Walk(Arc<Mutex<(Session, Driver)>>);

impl Walk {
    pub fn new(session: Session, driver: Driver) -> Self {
        Self(Arc::new(Mutex::new((session, driver))))
    }
}

#[pymethods]
impl Walk {
    /// Hands over the one record of a step.
    fn step(&self, step: String) -> PyResult<Stream> {
        let shared = Arc::clone(&self.0);
        Stream::of(move |to| {
            let (session, driver) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            session.drive_with(driver.clone().host(to.clone()));
            Ok(match serde_json::from_str(&step)? {
                Step::Position {} => to.record(&session.position()),
                Step::Make { label } => {
                    session.make(&label).and_then(|()| to.record(&session.position()))
                }
                Step::Choose { index } => {
                    session.choose(index).and_then(|()| to.record(&session.position()))
                }
                Step::Undo {} => to.record(&session.undo()?),
                Step::Marks {} => to.record(&session.marks()?),
                Step::Hint {} => to.record(&session.hint()?.map(|(index, _)| index)),
                Step::Replay { answer } => to.record(&session.replay(&answer)?.fault),
                Step::Draw { whole, format } => {
                    let film = if whole { session.film(0) } else { session.still() }?;
                    let search = Search::new().cancelled_by(&to.interruption());
                    to.record(&film.draw(format.into(), &search)?)
                }
            }?)
        })
    }
}
