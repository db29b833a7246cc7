//! Pattern databases of one size, and the way to the next.

use std::sync::Arc;

use statewave::{Cost, Pace};

use super::counting::Counter;
use super::estimate::Estimator;
use super::{Plan, SMALLEST};
use crate::analysis::Analysis;
use crate::model::Erased;
use crate::work::{Derived, Work};

/// Tables grow by this factor, up to so many entries.
const GROWTH: u64 = 16;
const LARGEST: u64 = 1 << 28;
/// The entries of the tables that are saved, and of the largest that instances share the price of.
pub(crate) const SAVED: u64 = 1 << 24;

/// Tables of one size, and the choices that they came from.
pub(crate) struct Guide {
    analysis: Arc<Analysis>,
    plan: Arc<Plan>,
    pub estimator: Estimator,
    /// The most entries that each table could have.
    pub entries: u64,
    /// The entries that the tables really have together, and the work that they took.
    size: u64,
    work: u64,
}

impl Guide {
    /// Tables of so many entries at most. The smallest are chosen in haste, since they only have to
    /// show whether larger ones would pay.
    pub async fn new(
        analysis: &Arc<Analysis>,
        entries: u64,
        work: &mut Work<'_>,
        pace: &Pace,
    ) -> Derived<Self> {
        let plan = Plan::new(analysis, entries > SMALLEST, work, pace).await?;
        let mut this = Self::of_plan(Arc::new(plan), entries, work, pace).await?;
        let known = this.first_estimate().unwrap_or(Cost::MAX);
        this.estimator.counter = Counter::best(analysis, known, work)?.map(Arc::new);
        Ok(this)
    }

    /// The tables to begin with, which are the saved ones if there is a file.
    pub async fn first(
        analysis: &Arc<Analysis>,
        work: &mut Work<'_>,
        pace: &Pace,
    ) -> Derived<Self> {
        let entries = if work.search.saves_tables() { SAVED } else { SMALLEST };
        Self::new(analysis, entries, work, pace).await
    }

    async fn of_plan(
        plan: Arc<Plan>,
        entries: u64,
        work: &mut Work<'_>,
        pace: &Pace,
    ) -> Derived<Self> {
        let (groups, before, search) = (plan.groups(entries), work.spent, work.search);
        let size = groups.iter().map(|group| plan.entries(group)).sum::<u64>();
        // The search that the tables serve needs room too.
        search.check_room(size * 4)?;
        let databases = plan.build(&groups, search, work, pace).await?;
        let analysis = Arc::clone(&plan.analysis);
        let estimator = Estimator::new(&analysis, &plan.family, databases);
        Ok(Self { analysis, plan, estimator, entries, size, work: work.spent - before })
    }

    /// Has the estimate [look up images](Estimator::reflect) by some renamings of the facts.
    pub fn reflect(&mut self, renamings: &[Vec<usize>]) {
        self.estimator.reflect(&self.analysis, &self.plan.family, renamings);
    }

    /// A guess at the number of states.
    pub fn states(&self) -> f64 {
        self.plan.family.guess_states(&self.analysis)
    }

    /// The least estimate of a start.
    pub fn first_estimate(&self) -> Option<Cost> {
        let starts = self.analysis.starts.iter().map(|start| self.analysis.cells.state(start));
        starts.filter_map(|start| self.estimator.estimate(|word| start.word(word))).min()
    }

    /// The entries of the next larger tables and the work that they should take, if there are any.
    pub fn next(&self) -> Option<(u64, u64)> {
        let size_of = |entries| {
            self.plan.groups(entries).iter().map(|group| self.plan.entries(group)).sum::<u64>()
        };
        let (entries, size) = std::iter::successors(Some(self.entries), |own| Some(own * GROWTH))
            .take_while(|&entries| entries <= LARGEST)
            .map(|entries| (entries, size_of(entries)))
            .find(|&(_, size)| size > self.size)?;
        let choosing = if self.entries == SMALLEST { GROWTH * self.work } else { 0 };
        Some((entries, choosing + self.work.saturating_mul(size) / self.size))
    }

    /// Larger tables.
    pub async fn grown(&self, entries: u64, work: &mut Work<'_>, pace: &Pace) -> Derived<Self> {
        if self.entries == SMALLEST {
            return Self::new(&self.analysis, entries, work, pace).await;
        }
        let mut larger = Self::of_plan(Arc::clone(&self.plan), entries, work, pace).await?;
        larger.estimator.counter.clone_from(&self.estimator.counter);
        Ok(larger)
    }

    pub fn describe(&self, model: &Erased<'_>) -> String {
        let databases = &self.estimator.databases;
        let sizes = databases.all.iter().map(|own| own.pattern.tokens.len().to_string());
        let joined = match databases.all.len() {
            1 => "",
            _ if databases.is_additive => ", added",
            _ => ", of which the greatest counts",
        };
        let mirrored =
            if self.estimator.images > 0 { ", for a state and its mirror images" } else { "" };
        let counted =
            self.estimator.counter.as_ref().map(|counter| {
                format!("; a count in `{}`", self.analysis.cells.names[counter.array])
            });
        let start = match self.first_estimate() {
            Some(estimate) => format!("estimated at {}", model.amount(estimate)),
            None => "a dead end".to_owned(),
        };
        format!(
            "derived: pattern databases of {} pieces ({} entries){joined}{mirrored}{}; the start is {start}",
            sizes.collect::<Vec<_>>().join(", "),
            self.size,
            counted.unwrap_or_default(),
        )
    }
}
