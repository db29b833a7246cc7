use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Number, json};
use statewave::{Error, Limit, Search, StateGraph, Ways};

use crate::answer;
use crate::erased::{Farthest, Instance, Layers};
use crate::job::Job;
use crate::lanes::Take;

/// What `explore` is asked beside the states at each depth.
#[derive(Clone, Copy, Debug, Default)]
pub struct Questions {
    /// The number of distinct goals, and of shortest solutions.
    pub count: bool,
    /// The states farthest from any goal, and the number that reach none.
    pub hardest: bool,
    /// The graph and its components.
    pub graph: bool,
}

/// The record of `explore`. What was not asked, or not found within the limits, is `None`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Census {
    /// The states at each depth, and any limit that was reached.
    pub layers: Layers,
    /// The cost of the shortest solutions, and their number.
    pub solutions: Option<(Option<Number>, Ways)>,
    /// The number of distinct goal states.
    pub goals: Option<u64>,
    /// The states farthest from any goal.
    pub hardest: Option<Farthest>,
    /// The graph. Only its components are serialised.
    pub graph: Option<StateGraph>,
}

impl Job {
    /// Enumerates the reachable states of each instance.
    ///
    /// # Errors
    /// If the store does not fit, the model is at fault, or the graph would be too large.
    pub fn explore(&self, questions: Questions, take: Take<'_, Census>) -> Result<(), Error> {
        let work = |index: usize, search: Search| {
            let mut census = Census::default();
            match census.fill(&*self.instances[index], &search, questions) {
                Err(Error::Stopped(stopped)) => _ = census.layers.stopped.get_or_insert(*stopped),
                result => result?,
            }
            match census.layers.stopped {
                Some(stop) if stop.limit == Limit::Cancelled => Err(Error::Stopped(Box::new(stop))),
                _ => Ok(census),
            }
        };
        let Questions { count, hardest, graph } = questions;
        self.each(self.folders(count || hardest || graph), &work, take)
    }
}

impl Census {
    fn fill(
        &mut self,
        instance: &dyn Instance,
        search: &Search,
        ask: Questions,
    ) -> Result<(), Error> {
        let prepared = instance.prepare(search)?;
        // The graph comes first, so that one too large is refused at once.
        let graphed = match ask.graph.then(|| prepared.graph(search)).transpose() {
            Err(error) if !matches!(error, Error::Stopped(_)) => return Err(error),
            graph => graph.map(|graph| self.graph = graph),
        };
        self.layers = prepared.explore(search)?;
        // The shortest solutions may lie well within a limit that the whole space exceeds.
        self.solutions = ask.count.then(|| prepared.count_solutions(search)).transpose()?.flatten();
        if self.layers.stopped.is_none() {
            self.goals = ask.count.then(|| prepared.count_goals(search)).transpose()?;
            self.hardest = ask.hardest.then(|| prepared.hardest(search)).transpose()?;
        }
        graphed
    }

    /// The number of states in all layers.
    pub fn states(&self) -> u64 {
        self.layers.counts.iter().sum()
    }
}

impl Serialize for Census {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Layers { counts, deepest, stopped, stats } = &self.layers;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("status", if stopped.is_some() { "limit" } else { "complete" })?;
        map.serialize_entry("states", &self.states())?;
        map.serialize_entry("moves", &stats.generated)?;
        map.serialize_entry("deepest", deepest)?;
        map.serialize_entry("stats", &answer::stats(stats, serde_json::value::Serializer).ok())?;
        if let Some(stopped) = stopped {
            map.serialize_entry("limit", stopped.limit.name())?;
        }
        self.goals.map_or(Ok(()), |goals| map.serialize_entry("goals", &goals))?;
        if let Some((cost, ways)) = &self.solutions {
            map.serialize_entry("cost", cost)?;
            map.serialize_entry("shortest_solutions", &ways.to_string())?;
        }
        if let Some(hardest) = &self.hardest {
            map.serialize_entry("hardest", hardest)?;
        }
        if let Some(sizes) = self.graph.as_ref().map(StateGraph::components) {
            let components = json!({ "count": sizes.len(), "largest": sizes.first() });
            map.serialize_entry("components", &components)?;
        }
        map.serialize_entry("layers", counts)?;
        map.end()
    }
}
