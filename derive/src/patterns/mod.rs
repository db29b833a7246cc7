//! Pattern databases: choosing the tokens, how they share costs and how they are grouped.
//!
//! The choices are made on small tables, by the estimates that they give on random states. None of
//! it depends on the start where the goal is one state, so such instances share their tables.

mod counting;
mod estimate;
mod guide;
mod pattern;
mod payment;
mod saved;
mod tokens;

#[cfg(test)]
pub(crate) use counting::Counter;
pub(crate) use estimate::{Estimator, Indices, Reader};
pub(crate) use guide::{Guide, SAVED};
pub(crate) use payment::Split;
pub(crate) use tokens::Family;

use std::cmp::Reverse;
use std::iter::successors;
use std::sync::Arc;

use statewave::{Cost, Error, Pace, Search, Store, Table, Tables};

use self::pattern::Pattern;
use self::payment::Payment;
use crate::analysis::Analysis;
use crate::backward::least;
use crate::random::Random;
use crate::summary::{Effect, Region, only};
use crate::work::{Derived, Halt, Work, obstacle};

/// The entries of tables that do not grow: those of an audit, and of the solvers that improve a
/// solution, which starting again would lose.
pub(crate) const MODEST: u64 = 1 << 16;
pub(crate) const MOST_PATTERNS: usize = 8;
/// The entries of the tables on which the choices are made.
pub(crate) const SMALLEST: u64 = 1 << 12;
/// With more tokens than this, they are grouped in their order and not by what pairs gain.
const MOST_PAIRED: usize = 32;
const SAMPLES: usize = 256;
/// The moves between two samples, and the samples after which a walk from a start begins again.
const STRIDE: usize = 8;
const WALK: usize = 8;

pub(crate) struct Database {
    pub pattern: Pattern,
    table: Table<u32>,
}

impl Database {
    /// Builds a table, or takes it from the search's tables.
    async fn new(
        pattern: Pattern,
        search: &Search,
        work: &mut Work<'_>,
        pace: &Pace,
    ) -> Derived<Self> {
        work.spend(pattern.goal_candidates())?;
        let table = pace.finish(search.auxiliary().store(Store::Dense).start_table(&pattern)).await;
        let table = match table {
            Err(missing @ Error::NotCovered(_)) => {
                return Self::by_shape(pattern, search, work)?.ok_or(Halt::Error(missing));
            }
            table => table?,
        };
        let (stats, tokens) = (table.stats(), pattern.tokens.len() as u64);
        let units = 2 * stats.generated + (4 + tokens) * stats.expanded + pattern.entries() / 16;
        work.spend(512 + units as usize).map(|()| Self { pattern, table })
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<Cost> {
        self.table.distance(&self.pattern, &index).unwrap_or(Some(0))
    }
}

/// Tables that give an estimate together.
pub(crate) struct Databases {
    pub all: Vec<Database>,
    scale: Cost,
    pub is_additive: bool,
}

impl Databases {
    /// The estimate for an index into each table, or `None` at a dead end.
    #[inline(always)]
    pub fn estimate(&self, indices: impl IntoIterator<Item = u32>) -> Option<Cost> {
        let (mut sum, mut most) = (0, 0);
        for (database, index) in self.all.iter().zip(indices) {
            let distance = database.get(index)?;
            (sum, most) = (sum + distance, most.max(distance));
        }
        Some(match (self.is_additive, self.scale) {
            (false, _) => most,
            (true, 1) => sum,
            (true, scale) => sum.div_ceil(scale),
        })
    }

    fn at(&self, positions: &[usize]) -> Option<Cost> {
        self.estimate(self.all.iter().map(|own| own.pattern.index(positions)))
    }
}

/// The choices, from which tables of any size can be made.
pub(crate) struct Plan {
    analysis: Arc<Analysis>,
    pub family: Arc<Family>,
    payment: Payment,
    /// What each two tokens gain in one table over two, if that was measured.
    gains: Vec<Vec<Cost>>,
}

impl Plan {
    /// A plan that is not thorough tries two splits of the costs, and measures no pairs.
    pub async fn new(
        analysis: &Arc<Analysis>,
        is_thorough: bool,
        work: &mut Work<'_>,
        pace: &Pace,
    ) -> Derived<Self> {
        let splits = if is_thorough { &Split::ALL[..] } else { &[Split::Rarest, Split::Evenly] };
        // A file is to hold only the tables that a search reads.
        let search = match work.search.saves_tables() {
            true => work.search.clone().tables(&Tables::new()),
            false => work.search.clone(),
        };
        let mut plans = Self::candidates(analysis, splits, work)?;
        if plans.len() > 1 {
            let (states, mut scores) = (sample(analysis, work)?, Vec::new());
            for plan in &plans {
                scores.push(plan.score(&states, &search, work, pace).await?);
            }
            let best = (0..plans.len()).min_by_key(|&at| Reverse(scores[at]));
            plans.swap(0, best.unwrap_or(0));
        }
        let Some(mut plan) = plans.into_iter().next() else {
            return obstacle("no piece or variable changes by itself alone");
        };
        if is_thorough {
            plan.gains = plan.measure_gains(&search, work, pace).await?;
        }
        Ok(plan)
    }

    /// How many of some states its smallest tables call dead ends, and the sum of their estimates.
    async fn score(
        &self,
        states: &[Vec<usize>],
        search: &Search,
        work: &mut Work<'_>,
        pace: &Pace,
    ) -> Derived<(usize, Cost)> {
        let databases = self.build(&self.groups(SMALLEST), search, work, pace).await?;
        work.spend(states.len() * self.analysis.cells.facts() / 8)?;
        let located = states.iter().filter_map(|state| self.family.locate(&self.analysis, state));
        Ok(located.fold((0, 0), |(dead, sum), positions| match databases.at(&positions) {
            Some(estimate) => (dead, sum + estimate),
            None => (dead + 1, sum),
        }))
    }

    /// Each family of tokens with each split that differs from the others.
    pub fn candidates(
        analysis: &Arc<Analysis>,
        splits: &[Split],
        work: &mut Work<'_>,
    ) -> Derived<Vec<Self>> {
        let mut plans = Vec::<Self>::new();
        for family in Family::all(analysis, work)?.into_iter().map(Arc::new) {
            let others = plans.len();
            for &split in splits.iter().filter(|_| !family.tokens.is_empty()) {
                work.spend(analysis.rules.len() * analysis.cells.facts() / 2)?;
                let payment = Payment::new(analysis, &family, split);
                if plans[others..].iter().all(|plan| plan.payment != payment) {
                    let (analysis, family) = (Arc::clone(analysis), Arc::clone(&family));
                    plans.push(Self { analysis, family, payment, gains: Vec::new() });
                }
            }
        }
        Ok(plans)
    }

    /// By how many thousandths a table of each two tokens should shrink a search, against a table
    /// of each. A search spends its time where estimates are low, so an entry weighs the less, the
    /// greater it is.
    async fn measure_gains(
        &self,
        search: &Search,
        work: &mut Work<'_>,
        pace: &Pace,
    ) -> Derived<Vec<Vec<Cost>>> {
        let (Family { tokens, leaders, .. }, rules) = (&*self.family, &self.analysis.rules);
        let longest = (*leaders..tokens.len()).map(|own| self.len(own)).max().unwrap_or(1);
        if tokens.len() > MOST_PAIRED || self.entries(&[]) * longest * longest > 16 * SMALLEST {
            return Ok(Vec::new());
        }
        let usual = rules.iter().map(|rule| rule.cost as f64).sum::<f64>() / rules.len() as f64;
        let decay = 1.0 / (1.0 + 1.0 / (usual * self.payment.scale as f64).max(1.0));
        let weights: Vec<_> =
            successors(Some(1.0), |weight| Some(weight * decay)).take(1 << 12).collect();
        let weight = |distance: Cost| weights.get(distance as usize).copied().unwrap_or(0.0);
        let mut table = async |group: &[usize]| {
            let pattern = self.pattern(&self.payment, (group, false), work)?;
            work.spend(pattern.entries() as usize / 2)?;
            Database::new(pattern, search, work, pace).await
        };
        let (mut gains, mut alone) = (vec![vec![0; tokens.len()]; tokens.len()], Vec::new());
        for b in *leaders..tokens.len() {
            let own = table(&[b]).await?;
            alone.push(Vec::from_iter(
                (0..own.pattern.entries() as u32).map(|index| own.get(index)),
            ));
            for a in (*leaders..b).filter(|&a| tokens[a] != tokens[b]) {
                let (pair, lead) = (table(&[a, b]).await?, self.entries(&[]) as usize);
                let (firsts, seconds) = (&alone[a - leaders], &alone[b - leaders]);
                let (mut apart, mut together) = (0.0, 0.0);
                // An index has the leaders' digits lowest, and then those of the two tokens.
                let seconds =
                    seconds.chunks(lead).flat_map(|own| own.iter().cycle().take(firsts.len()));
                for (index, (first, second)) in (0..).zip(firsts.iter().cycle().zip(seconds)) {
                    if let (Some(both), &Some(first), &Some(second)) =
                        (pair.get(index), first, second)
                    {
                        let is_sum = self.payment.is_additive;
                        apart += weight(if is_sum { first + second } else { first.max(second) });
                        together += weight(both);
                    }
                }
                gains[a][b] = (1000.0 * (1.0 - together / apart)).round() as Cost;
                gains[b][a] = gains[a][b];
            }
        }
        Ok(gains)
    }

    fn len(&self, token: usize) -> u64 {
        self.family.kind(token).len() as u64
    }

    /// The entries of the table of some tokens, with the leaders.
    pub fn entries(&self, group: &[usize]) -> u64 {
        (0..self.family.leaders).chain(group.iter().copied()).map(|own| self.len(own)).product()
    }

    /// What a token gains with the others of a group.
    fn gain(&self, token: usize, group: &[usize]) -> Cost {
        self.gains.get(token).map_or(0, |gains| group.iter().map(|&other| gains[other]).sum())
    }

    /// Groups of the tokens that do not lead, for tables of about so many entries at most.
    pub fn groups(&self, entries: u64) -> Vec<Vec<usize>> {
        let mut free: Vec<_> = (self.family.leaders..self.family.tokens.len()).collect();
        let mut groups = vec![Vec::new()];
        while !free.is_empty() {
            let last = groups.len() - 1;
            let (group, room) = (&groups[last], entries / self.entries(&groups[last]));
            let fitting =
                (0..free.len()).filter(|&at| group.is_empty() || self.len(free[at]) <= room);
            match fitting.min_by_key(|&at| !self.gain(free[at], group)) {
                Some(at) => groups[last].push(free.remove(at)),
                None if groups.len() == MOST_PATTERNS => break,
                None => groups.push(Vec::new()),
            }
        }
        while !self.gains.is_empty() && self.exchange(&mut groups) {}
        groups.iter_mut().for_each(|group| group.sort_unstable());
        groups
    }

    /// Makes the exchange of two tokens that gains most, and returns whether there was one.
    fn exchange(&self, groups: &mut [Vec<usize>]) -> bool {
        let seats =
            groups.iter().enumerate().flat_map(|(g, own)| (0..own.len()).map(move |at| (g, at)));
        let seats: Vec<_> = seats.collect();
        let pairs = seats.iter().flat_map(|&one| seats.iter().map(move |&other| (one, other)));
        let gains = pairs.filter(|(one, other)| one.0 < other.0).filter_map(|(one, other)| {
            let (ours, theirs) = (&groups[one.0], &groups[other.0]);
            let (a, b) = (ours[one.1], theirs[other.1]);
            let before = self.gain(a, ours) + self.gain(b, theirs) + 2 * self.gains[a][b];
            let gain = (self.gain(a, theirs) + self.gain(b, ours)).saturating_sub(before);
            (gain > 0 && self.len(a) == self.len(b)).then_some((gain, (one, a), (other, b)))
        });
        let Some((_, (one, a), (other, b))) = gains.max() else { return false };
        (groups[one.0][one.1], groups[other.0][other.1]) = (b, a);
        true
    }

    fn pattern(
        &self,
        payment: &Payment,
        (group, is_first): (&[usize], bool),
        work: &mut Work<'_>,
    ) -> Derived<Pattern> {
        let tokens = (0..self.family.leaders).chain(group.iter().copied()).collect();
        Pattern::new(&self.analysis, (&self.family, payment), (tokens, is_first), work)
    }

    /// Builds the tables of some groups, or takes them from the search's tables.
    pub async fn build(
        &self,
        groups: &[Vec<usize>],
        search: &Search,
        work: &mut Work<'_>,
        pace: &Pace,
    ) -> Derived<Databases> {
        let whole =
            (groups.len() == 1).then(|| Payment::new(&self.analysis, &self.family, Split::Not));
        let (payment, mut all) = (whole.as_ref().unwrap_or(&self.payment), Vec::new());
        for (index, group) in groups.iter().enumerate() {
            let pattern = self.pattern(payment, (group, index == 0), work)?;
            all.push(Database::new(pattern, search, work, pace).await?);
        }
        Ok(Databases { all, scale: payment.scale, is_additive: payment.is_additive })
    }
}

/// States on a random walk by the rules: from the goal if it is one state that has moves, and
/// otherwise in short walks from a start.
fn sample(analysis: &Analysis, work: &mut Work<'_>) -> Derived<Vec<Vec<usize>>> {
    let Analysis { cells, rules, goals, starts, .. } = analysis;
    let mut random = Random::default();
    let is_state =
        |goal| (0..cells.len()).all(|cell| only(Region::mask(goal, cells, cell)).is_some());
    let goal = goals.first().filter(|goal| is_state(goal)).map(|goal| least(analysis, goal));
    let goal = goal.filter(|goal| rules.iter().any(|rule| rule.guard.holds(goal)));
    let origin = goal.as_ref().unwrap_or(&starts[0]);
    let (mut state, mut samples) = (origin.clone(), Vec::new());
    for step in 1..=SAMPLES * STRIDE {
        work.spend((rules.len() + cells.len()) / 4)?;
        let applicable: Vec<_> = rules.iter().filter(|rule| rule.guard.holds(&state)).collect();
        let (before, rule) = (state.clone(), applicable.get(random.below(applicable.len())));
        for (cell, effect) in rule.iter().flat_map(|rule| &rule.writes) {
            state[*cell] = match effect {
                Effect::Set(number) => *number,
                Effect::Copy(source, table) => table[before[*source]],
                Effect::Any(mask) => {
                    mask.ones().nth(random.below(mask.count_ones(..))).unwrap_or(0)
                }
            };
        }
        samples.extend((step % STRIDE == 0).then(|| state.clone()));
        if rule.is_none() || (goal.is_none() && step % (STRIDE * WALK) == 0) {
            state.clone_from(origin);
        }
    }
    Ok(samples)
}
