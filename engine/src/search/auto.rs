//! What `auto` does: which solver and store it takes, what it tries first, and when it gives up on
//! one for another. Nothing else in the engine chooses.

use super::job::{Job, Solved};
use crate::limits::{Budget, Meter};
use crate::solvers::is_sweepable;
use crate::space::Abilities;
use crate::store::NO_ID;
use crate::{Cost, Error, Lattice, Limit, Measure, Search, Solver, Store};

/// With no more ranks than this, the dense store costs little even if few are reached.
const SURELY_DENSE: u64 = 1 << 26;
/// With more than this, a search that reaches few ranks spends most of its time on fresh pages.
const MANY_PAGES: u64 = 1 << 20;
/// With no more than this, the dense store is quick to set up.
const FEW_RANKS: u64 = 1 << 14;
/// The most states of a small search, and so the most whose expansion is wasted by a large one.
const SMALL_SEARCH: u64 = 1000;
/// The same for a breadth-first search with no ranks, whose store is quick to set up and then faster.
const TINY_SEARCH: u64 = 48;
/// The moves by which a way may exceed its estimate before that says anything of the heuristic.
const DETOUR: u64 = 16;
/// The states for which a game of unknown size is analysed whole, and then the expansions for which
/// alpha-beta search may go on among cycles, in one round after another.
const GAME_ROUNDS: [u64; 2] = [1 << 16, 1 << 20];

/// The solver that suits a problem.
pub(super) fn solver(abilities: &Abilities) -> Solver {
    let is_dense = abilities.ranks.is_some_and(|ranks| ranks <= SURELY_DENSE);
    match uninformed(abilities) {
        solver if abilities.game || abilities.has_chance() => solver,
        solver if abilities.measure != Measure::Total => solver,
        _ if abilities.dominance => Solver::Pareto,
        Solver::Bfs if is_dense => Solver::Bfs,
        _ if abilities.heuristic => Solver::AStar,
        solver => solver,
    }
}

/// The best of the solvers that rely on no heuristic and no dominance.
pub(super) fn uninformed(abilities: &Abilities) -> Solver {
    match abilities.uniform_cost() {
        _ if abilities.has_chance() => Solver::ValueIteration,
        _ if abilities.measure == Measure::GreatestStep => Solver::Dijkstra,
        _ if abilities.scored => Solver::Dynamic,
        _ if abilities.game => Solver::Retrograde,
        Some(_) => Solver::Bfs,
        None if abilities.most_cost == 1 => Solver::ZeroOne,
        None => Solver::Dijkstra,
    }
}

impl Search {
    /// Whether it will sweep a map by blocks of cells, which nothing that a strategy derives can beat.
    pub(super) fn sweeps(&self, lattice: &dyn Lattice) -> bool {
        let (rows, columns) = lattice.size();
        (self.solver, self.states, self.cost) == (Solver::Auto, None, None)
            && matches!(self.store, Store::Auto | Store::Dense)
            && rows.saturating_mul(columns) as u64 <= SURELY_DENSE
            && is_sweepable(lattice, self.path)
    }
}

impl Job<'_> {
    /// Runs the meter's solver, after whatever is cheap enough to try first.
    pub(super) async fn try_in_turn(&self, meter: &mut Meter<'_>) -> Solved {
        let (solver, abilities) = (meter.stats.solver, &self.subject.abilities);
        let is_auto = self.search.solver == Solver::Auto;
        // A* takes several times as long for each state as a sweep, but on open ground needs few.
        let has_shortcut = is_auto && solver == Solver::Bfs && abilities.heuristic;
        let first = if has_shortcut { Solver::AStar } else { solver };

        let small = async |meter: &mut Meter<'_>| self.small(first, meter).await;
        let is_plain = first == Solver::Bfs && abilities.ranks.is_none();
        let states = if is_plain { TINY_SEARCH } else { SMALL_SEARCH };
        if self.may_be_small(first)
            && let Some(result) = meter.attempt(states, Cost::MAX, small).await
        {
            return result;
        }

        // The columns of A* take far more memory than the sweep's, which must not cause a limit.
        if let (true, Some(ranks @ 4096..)) = (has_shortcut, abilities.ranks)
            && ranks * 16 < meter.memory.budget.room()
        {
            // Where the way is twice as long as the estimate says, the ground is not open.
            let detour = self.problem.first_estimate().unwrap_or(0);
            let detour = detour.saturating_add(abilities.most_cost.saturating_mul(DETOUR));
            let shortcut = async |meter: &mut Meter<'_>| self.run(first, u64::MAX, meter).await;
            // A lattice is swept several times faster still, and the more so with few steps.
            let steps = self.subject.view.lattice().map(|lattice| lattice.steps().len());
            let states = ranks / steps.map_or(10, |steps| if steps > 4 { 20 } else { 256 });
            if let Some(result) = meter.attempt(states, detour.saturating_mul(2), shortcut).await {
                return result;
            }
        }

        // Fronts take several times as long for each state too, and not every claim drops many.
        let fronts = async |meter: &mut Meter<'_>| self.run(solver, u64::MAX, meter).await;
        if let (true, Solver::Pareto, Some(ranks @ FEW_RANKS..=SURELY_DENSE)) =
            (is_auto && !abilities.heuristic, solver, abilities.ranks)
            && ranks * 64 < meter.memory.budget.room()
            && ranks <= meter.state_limit
        {
            return match meter.attempt(ranks / 16, Cost::MAX, fronts).await {
                Some(result) => result,
                None => self.run(uninformed(abilities), u64::MAX, meter).await,
            };
        }

        match is_auto && abilities.game && !self.is_best_left_whole() {
            true => Box::pin(self.analyse_or_prune(solver, meter)).await,
            false => self.run(solver, u64::MAX, meter).await,
        }
    }

    /// Whether to begin with no store. That takes a plain search for a cheapest path, and no limit
    /// that must be kept exactly.
    fn may_be_small(&self, solver: Solver) -> bool {
        let (search, abilities) = (self.search, &self.subject.abilities);
        matches!(solver, Solver::Bfs | Solver::ZeroOne | Solver::Dijkstra | Solver::AStar)
            && search.store == Store::Auto
            && abilities.measure == Measure::Total
            && abilities.ranks.is_none_or(|ranks| ranks > FEW_RANKS)
            && !(abilities.scored || self.is_weighted() || self.subject.watcher.is_some())
            && (search.cost, search.memory) == (None, None)
            && search.states.is_none_or(|limit| limit > SMALL_SEARCH)
    }

    /// Whether a game's table is wanted for others, or its ranks are few, or it can be analysed
    /// backwards on them.
    fn is_best_left_whole(&self) -> bool {
        let (search, abilities) = (self.search, &self.subject.abilities);
        let most = if abilities.reversible { u32::MAX.into() } else { SURELY_DENSE };
        abilities.ranks.is_some_and(|ranks| ranks <= most)
            || search.saves_tables()
            || search.tables.is_some() && self.subject.view.identity().is_some()
    }

    /// Analyses a small game whole, and searches a large one by alpha-beta. Cycles can make that
    /// slow, so with those it goes back to the analysis, for as long as the memory lasts.
    async fn analyse_or_prune(&self, whole: Solver, meter: &mut Meter<'_>) -> Solved {
        let limit = meter.state_limit;
        let met = |result: &Solved, limit| result.as_ref().is_err_and(|error| error.is_at(limit));
        let afresh = async |solver, patience, states: u64, meter: &mut Meter<'_>| {
            meter.restart();
            meter.state_limit = states.min(limit);
            self.run(solver, patience, meter).await
        };
        let mut rounds = GAME_ROUNDS.into_iter().filter(|&states| states < limit);
        let mut result = loop {
            let Some(states) = rounds.next() else {
                break afresh(whole, u64::MAX, limit, meter).await;
            };
            let result = afresh(whole, u64::MAX, states, meter).await;
            if !met(&result, Limit::States) {
                break result;
            }
            let result = afresh(Solver::AlphaBeta, states, limit, meter).await;
            if !met(&result, Limit::States) {
                break result;
            }
        };
        if met(&result, Limit::Memory) && meter.stats.solver == whole {
            result = afresh(Solver::AlphaBeta, u64::MAX, limit, meter).await;
        }
        result
    }
}

/// The stores to try: `first` for at most so many states, if there is one, and then `store`.
pub(super) struct Stores {
    pub first: Option<(Store, u64)>,
    pub store: Store,
}

/// The stores for a solver that may keep so many `states`. `is_portable` asks for one that can be
/// written to a file.
pub(super) fn stores(
    (solver, asked): (Solver, Store),
    abilities: &Abilities,
    (states, is_portable): (u64, bool),
    budget: &Budget,
) -> Result<Stores, Error> {
    let is_bulky = |width| width * 2 <= abilities.state_size && abilities.state_size > 16;
    let sparse = match abilities.width {
        Some(width) if is_portable || abilities.state_owns_memory || is_bulky(width) => {
            Store::Packed
        }
        _ => Store::Hashed,
    };
    if asked != Store::Auto {
        return asked.check(abilities, sparse).map(|()| Stores { first: None, store: asked });
    }
    let ranks = abilities.ranks.filter(|&ranks| ranks < NO_ID.into());
    let is_worthwhile = |&ranks: &u64| {
        let bits = ranks * bits_per_rank(solver, abilities);
        // Touching the columns' pages must not take longer than hashing all the states allowed.
        bits / 2048 <= states.max(1 << 14) && (bits < 1 << 23 || bits / 8 < budget.room())
    };
    Ok(match ranks.filter(is_worthwhile) {
        // A search that reaches few of many ranks would touch a page for each, and one that prunes
        // or keeps scores often does. Fronts hash every state anyway, and gain least from ranks.
        Some(ranks) => {
            let (few, share) = match solver {
                Solver::Pareto | Solver::Beam => (MANY_PAGES, 16),
                Solver::Dynamic | Solver::DepthFirst => (MANY_PAGES, 64),
                Solver::AStar | Solver::Bidirectional => (MANY_PAGES, 512),
                _ => (SURELY_DENSE, 512),
            };
            let first = (ranks > few).then_some((sparse, (ranks / share).max(1 << 13)));
            Stores { first, store: Store::Dense }
        }
        None => Stores { first: None, store: sparse },
    })
}

/// About what a solver's columns take on the dense store.
fn bits_per_rank(solver: Solver, abilities: &Abilities) -> u64 {
    match solver {
        Solver::Bfs => 3,
        Solver::Retrograde if abilities.reversible => 18,
        Solver::MultiSource | Solver::Bidirectional => 98,
        Solver::Pareto | Solver::Dynamic | Solver::Beam | Solver::DepthFirst => 98,
        _ if abilities.scored => 98,
        _ => 49,
    }
}
