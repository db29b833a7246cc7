//! A decision process, held explicitly.

use std::ops::Range;

use crate::amounts::gain_of;
use crate::limits::{Memory, Meter};
use crate::space::{Direction, Edge, Edges, Graph, Space};
use crate::store::{Column, Id};
use crate::{Error, Limit, Measure, Odds};

/// States expanded together.
const BATCH: usize = 1024;

/// The node at which play is over. It has no choices.
pub(super) const END: u32 = 0;

/// Nodes, their choices and the outcomes of those, each laid end to end.
#[derive(Debug)]
pub(super) struct Process {
    pub starts: Vec<u32>,
    /// Where the choices of each node begin, and where the last one's end.
    nodes: Vec<u32>,
    /// Likewise for the outcomes of each choice.
    choices: Vec<u32>,
    /// What each choice is expected to lose at once.
    pub losses: Vec<f64>,
    targets: Vec<u32>,
    probabilities: Vec<f64>,
}

impl Process {
    /// One that has only [`END`].
    pub fn new() -> Self {
        let (starts, losses, targets, probabilities) = Default::default();
        Self { starts, nodes: vec![0, 0], choices: vec![0], losses, targets, probabilities }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.nodes.len() - 1
    }

    #[inline]
    pub fn choices(&self, nodes: Range<u32>) -> Range<usize> {
        self.nodes[nodes.start as usize] as usize..self.nodes[nodes.end as usize] as usize
    }

    #[inline]
    pub fn choices_of(&self, node: u32) -> Range<usize> {
        self.choices(node..node + 1)
    }

    /// The number of outcomes of some choices.
    pub fn size(&self, choices: Range<usize>) -> u64 {
        (self.choices[choices.end] - self.choices[choices.start]).into()
    }

    /// The node and the probability of each outcome of a choice.
    #[inline]
    pub fn outcomes(&self, choice: usize) -> impl Iterator<Item = (u32, f64)> + Clone {
        let places = self.choices[choice] as usize..self.choices[choice + 1] as usize;
        self.targets[places.clone()].iter().copied().zip(self.probabilities[places].iter().copied())
    }

    /// Gives the next node a choice, unless it has no outcomes. Their weights and the loss are
    /// divided by the sum of the weights.
    pub fn add_choice(
        &mut self,
        loss: f64,
        outcomes: impl Iterator<Item = (u32, f64)> + Clone,
        memory: &Memory,
    ) -> Result<(), Limit> {
        let total: f64 = outcomes.clone().map(|(_, weight)| weight).sum();
        if total == 0.0 {
            return Ok(());
        }
        for (to, weight) in outcomes {
            memory.push(&mut self.targets, to)?;
            memory.push(&mut self.probabilities, weight / total)?;
        }
        memory.push(&mut self.losses, loss / total)?;
        memory.push(&mut self.choices, self.targets.len().try_into().map_err(|_| Limit::States)?)
    }

    /// Says that the next node has all its choices.
    pub fn close_node(&mut self, memory: &Memory) -> Result<(), Limit> {
        memory.push(&mut self.nodes, self.losses.len() as u32)
    }

    pub fn free(self, memory: &Memory) {
        [self.nodes, self.choices, self.targets].into_iter().for_each(|list| memory.free(list));
        [self.losses, self.probabilities].into_iter().for_each(|list| memory.free(list));
    }

    /// All that the starts reach, with the nodes in order of discovery.
    pub async fn record(space: &mut Space<'_>, meter: &mut Meter<'_>) -> Result<Self, Error> {
        let measure = space.abilities().measure;
        let is_scored = measure != Measure::Probability && space.abilities().scored;
        let (process, ids, nodes) = (Self::new(), Vec::new(), Column::default());
        let mut recorder = Recorder { process, measure, is_scored, ids, nodes, odds: Vec::new() };
        let starts = space.seeds(Direction::Forward, meter)?;
        recorder.nodes.cover(space.bound(), &meter.memory)?;
        for start in starts {
            let start = recorder.node(start, meter)?;
            meter.memory.push(&mut recorder.process.starts, start)?;
        }
        let (mut done, mut edges) = (0, Edges::new());
        while done < recorder.ids.len() {
            meter.pause().await?;
            let batch = done..done + meter.batch(BATCH.min(recorder.ids.len() - done))?;
            done = batch.end;
            recorder.expand(space, batch, &mut edges, meter)?;
        }
        recorder.nodes.free(&meter.memory);
        meter.memory.free(recorder.ids);
        Ok(recorder.process)
    }
}

struct Recorder {
    process: Process,
    measure: Measure,
    is_scored: bool,
    /// The state of each node after [`END`].
    ids: Vec<Id>,
    /// The node of each state, or 0.
    nodes: Column,
    odds: Vec<Odds>,
}

impl Recorder {
    fn node(&mut self, id: Id, meter: &mut Meter<'_>) -> Result<u32, Limit> {
        if self.nodes.get(id) == 0 {
            meter.memory.push(&mut self.ids, id)?;
            meter.stats.stored += 1;
            self.nodes.set(id, self.ids.len() as u64, &meter.memory)?;
        }
        self.nodes.get(id).try_into().map_err(|_| Limit::States)
    }

    fn expand(
        &mut self,
        space: &mut Space<'_>,
        batch: Range<usize>,
        edges: &mut Edges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let states = Vec::from_iter(self.ids[batch].iter().map(|&id| (id, space.is_goal(id))));
        let goes_on = |is_goal: bool| !is_goal || self.is_scored;
        let (is_scored, open) = (self.is_scored, states.iter().filter(|it| goes_on(it.1)));
        space.expand(Direction::Forward, &Vec::from_iter(open.map(|it| it.0)), edges, meter)?;
        self.nodes.cover(space.bound(), &meter.memory)?;
        let (mut edges, mut moves, mut place) = (edges.iter().flatten().peekable(), Vec::new(), 0);
        for (id, is_goal) in states {
            meter.tick()?;
            let stopping = match (self.measure, is_goal) {
                (Measure::Probability, _) => Some(-f64::from(u8::from(is_goal))),
                (_, true) => Some(-(space.worth(id) as f64)),
                (_, false) => None,
            };
            if let Some(loss) = stopping {
                self.process.add_choice(loss, [(END, 1.0)].into_iter(), &meter.memory)?;
            }
            if !is_goal || is_scored {
                moves.clear();
                moves.extend(std::iter::from_fn(|| edges.next_if(|edge| edge.from == place)));
                place += 1;
                space.odds(id, &mut self.odds)?;
                self.add_choices(&moves, meter)?;
            }
            self.process.close_node(&meter.memory)?;
        }
        Ok(())
    }

    fn add_choices(&mut self, moves: &[&Edge], meter: &mut Meter<'_>) -> Result<(), Error> {
        let wrong = |what: String| Err(Error::Model(format!("`Chance::odds` gave {what}")));
        if self.odds.len() != moves.len() {
            return wrong(format!("{} odds for {} moves", self.odds.len(), moves.len()));
        }
        let (odds, mut moves, mut outcomes) =
            (std::mem::take(&mut self.odds), moves.iter(), Vec::new());
        for choice in odds.chunk_by(|a, b| a.choice == b.choice) {
            let mut loss = 0.0;
            outcomes.clear();
            for (&Odds { weight, .. }, edge) in choice.iter().zip(&mut moves) {
                if !weight.is_finite() || weight < 0.0 {
                    return wrong(format!("the weight {weight}"));
                }
                if weight > 0.0 {
                    outcomes.push((self.node(edge.to, meter)?, weight));
                    loss += weight * self.loss(edge);
                }
            }
            if outcomes.is_empty() {
                return wrong("a choice whose weights are all 0".to_owned());
            }
            self.process.add_choice(loss, outcomes.iter().copied(), &meter.memory)?;
        }
        self.odds = odds;
        Ok(())
    }

    fn loss(&self, edge: &Edge) -> f64 {
        match self.measure {
            Measure::Probability => 0.0,
            _ if self.is_scored => -(gain_of(edge.cost) as f64),
            _ => edge.cost as f64,
        }
    }
}
