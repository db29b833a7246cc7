//! Flags that go one way: once *spent*, such as a cell that has been trodden, they stay so.

use foldhash::HashSet;
use statewave_task::{Expr, Field, State, Var};

use crate::restate::draft::{Draft, Pass};
use crate::restate::machine::Machine;
use crate::work::Derived;

/// The most operators for each place, on average, of a graph in which ways get cut off.
const SPARSE: usize = 6;

/// For each variable that is a flag which goes one way, its value once it is spent.
pub(in crate::restate) fn spent_values(draft: &Draft<'_, '_>) -> Vec<Option<i64>> {
    let task = &draft.task;
    let mut written = vec![None; task.variables.len()];
    for &(variable, new) in draft.moves().flat_map(|operator| &operator.effects) {
        let new = task.exprs.as_constant(new).filter(|new| (0..=1).contains(new));
        let first = written[variable].get_or_insert(new);
        *first = new.filter(|_| *first == new && task.domain(variable).most == 1);
    }
    written.into_iter().map(Option::flatten).collect()
}

impl Draft<'_, '_> {
    /// Stops asking for a flag to be unspent where the other conditions see to that.
    ///
    /// **Proof condition.** Whichever operator spends the flag, each one that asks for it also asks
    /// for another flag that is spent by then.
    pub(super) fn drop_implied_flags(&mut self, walker: Var) -> Derived<()> {
        let (spent, edges) = (spent_values(self), self.edges(walker));
        let certain = self.certain_flags(walker, &edges)?;
        // The flags that are spent after each operator, and those that it needs unspent.
        let (mut after, mut needs) = (Vec::new(), Vec::new());
        let mut users = vec![[Vec::new(), Vec::new()]; spent.len()];
        for (at, operator) in self.task.operators.iter().enumerate() {
            let spends = operator.effects.iter().map(|it| it.0).filter(|&it| spent[it].is_some());
            let facts = self.facts(operator.condition).into_iter();
            let asks = facts.filter(|it| spent[it.0] == Some(1 - it.1)).map(|it| it.0);
            after.push(spends.inspect(|&flag| users[flag][0].push(at)).collect::<HashSet<_>>());
            needs.push(asks.inspect(|&flag| users[flag][1].push(at)).collect::<Vec<_>>());
            self.work.spend(16 + 8 * operator.effects.len())?;
        }
        edges
            .iter()
            .for_each(|it| after[it.operator].extend(certain[it.from].iter().map(|it| it.0)));
        let mut is_dropped = vec![false; spent.len()];
        for (flag, [spenders, askers]) in users.iter().enumerate() {
            let mut looks = 0;
            let is_covered = |&spender: &usize| {
                askers.iter().all(|&asker| {
                    let mut others = needs[asker].iter().rev().inspect(|_| looks += 1);
                    others.any(|&it| it != flag && !is_dropped[it] && after[spender].contains(&it))
                })
            };
            is_dropped[flag] =
                self.task.starts.iter().all(|start| spent[flag] == Some(1 - start[flag]))
                    && spenders.iter().all(is_covered);
            self.work.spend(4 + looks)?;
        }
        let exprs = &mut self.task.exprs;
        for operator in &mut self.task.operators {
            let mut parts = exprs.conjuncts(operator.condition);
            let is_implied =
                |(flag, value): (Var, i64)| is_dropped[flag] && spent[flag] != Some(value);
            parts.retain(|&part| !exprs.as_fact(part).is_some_and(is_implied));
            operator.condition = exprs.all(parts);
        }
        Ok(())
    }
}

/// An operator as [`Forgetting`] sees it. Flags are bits of a state's first two words.
struct Way {
    to: usize,
    /// The flags that it needs unspent, and all that it reads.
    needs: u128,
    reads: u128,
    /// The most that it gains, and the bit of a flag that it needs and spends.
    prize: Option<(i64, usize)>,
}

/// Spends the flags that nothing can read again, so that states which differ only in those are one.
///
/// **Proof condition.** Every operator concerns the one walker. One that needs a spent flag unspent
/// will never apply again, nor will those in the places that only such operators lead to.
pub(in crate::restate) struct Forgetting {
    place: Field,
    ways: Vec<Vec<Way>>,
    /// A bit for each place where the goal may hold.
    goals: u128,
    /// The bits of the flags, those that are spent at 0, and those that the goal reads.
    flags: u128,
    inverted: u128,
    read_at_goal: u128,
    /// The least that stopping costs, if each gain spends a flag and so comes only once.
    least_last_cost: Option<i64>,
}

impl Forgetting {
    pub fn new(draft: &mut Draft<'_, '_>, machine: &Machine, walkers: &[Var]) -> Option<Self> {
        let &[walker] = walkers else { return None };
        let (edges, places, spent) =
            (draft.edges(walker), draft.places(walker), spent_values(draft));
        let (task, exprs) = (&draft.task, &draft.task.exprs);
        let is_fit = edges.len() == task.operators.len() && edges.len() <= SPARSE * places;
        (is_fit
            && places <= 128
            && machine.words <= 2
            && !task.operators.iter().any(|it| it.fails))
        .then_some(())?;
        let bit = |flag: Var| 64 * machine.fields[flag].word + machine.fields[flag].shift as usize;
        let mask = |variables: Vec<Var>| {
            let flags = variables.into_iter().filter(|&it| spent[it].is_some());
            flags.fold(0u128, |mask, flag| mask | 1 << bit(flag))
        };
        let needed = |condition: Expr| -> Vec<Var> {
            let facts = draft.facts(condition).into_iter();
            facts.filter(|it| spent[it.0] == Some(1 - it.1)).map(|it| it.0).collect()
        };
        let mut askers = vec![0; spent.len()];
        task.operators
            .iter()
            .flat_map(|it| needed(it.condition))
            .for_each(|flag| askers[flag] += 1);
        let mut ways: Vec<Vec<Way>> = (0..places).map(|_| Vec::new()).collect();
        let (mut is_bounded, mut cuts_off) = (task.is_scored, false);
        for edge in edges {
            let operator = &task.operators[edge.operator];
            let (needs, least) =
                (needed(operator.condition), exprs.range(operator.cost, &draft.ranges).least);
            let once = needs.iter().filter(|&&flag| operator.effect(flag).is_some());
            let once =
                once.max_by_key(|&&flag| askers[flag]).filter(|_| (-1 << 48..0).contains(&least));
            is_bounded &= least >= 0 || once.is_some();
            cuts_off |= edge.from != edge.to && !needs.is_empty();
            let prize = once.map(|&flag| (-least, bit(flag)));
            let (needs, reads) = (mask(needs), mask(exprs.reads(operator.exprs())));
            ways[edge.from].push(Way { to: edge.to, needs, reads, prize });
        }
        cuts_off.then_some(())?;
        let (allows, all) = (draft.goal_allows(walker), || 0..spent.len());
        let forgetting = Self {
            place: machine.fields[walker],
            ways,
            goals: (0..places).filter(|&at| allows(at as i64)).fold(0, |mask, at| mask | 1 << at),
            flags: mask(all().collect()),
            inverted: mask(all().filter(|&flag| spent[flag] == Some(0)).collect()),
            read_at_goal: mask(exprs.reads([task.goal, task.last_cost])),
            least_last_cost: is_bounded.then(|| exprs.range(task.last_cost, &draft.ranges).least),
        };
        drop(allows);
        let name = draft.names([walker]);
        draft.found(Pass::Walks, format!("what {name} can no longer get to is forgotten"));
        if is_bounded {
            draft.found(
                Pass::Bounds,
                format!("no more can be gained than lies where {name} can still get"),
            );
        }
        Some(forgetting)
    }

    /// Visits the operators that may yet apply. Returns whether a goal may yet be reached.
    #[inline]
    fn flood(&self, state: &State, mut visit: impl FnMut(&Way)) -> bool {
        let spent = bits(state) ^ self.inverted;
        let mut seen = 1u128 << self.place.get(state);
        let mut pending = seen;
        while pending != 0 {
            let place = pending.trailing_zeros() as usize;
            pending &= pending - 1;
            for way in self.ways[place].iter().filter(|way| way.needs & spent == 0) {
                visit(way);
                pending |= 1 << way.to & !seen;
                seen |= 1 << way.to;
            }
        }
        seen & self.goals != 0
    }

    /// Returns false for a dead end.
    pub fn forget(&self, state: &mut State) -> bool {
        let mut read = self.read_at_goal;
        let is_alive = self.flood(state, |way| read |= way.reads);
        let forgotten = self.flags & !read;
        let bits = bits(state) & !forgotten | forgotten & !self.inverted;
        state.first = bits as u64;
        state.rest.iter_mut().for_each(|word| *word = (bits >> 64) as u64);
        is_alive
    }

    pub fn has_bound(&self) -> bool {
        self.least_last_cost.is_some()
    }

    /// A lower bound on the rest of the cost: each flag yields the most that any way to spend it gains.
    pub fn bound(&self, state: &State) -> i64 {
        let Some(mut bound) = self.least_last_cost else { return i64::MIN };
        let mut best = [0; 128];
        self.flood(state, |way| {
            if let Some((gain, flag)) = way.prize.filter(|&(gain, flag)| gain > best[flag]) {
                bound = bound.saturating_sub(gain - std::mem::replace(&mut best[flag], gain));
            }
        });
        bound
    }
}

fn bits(state: &State) -> u128 {
    u128::from(state.first) | u128::from(state.rest.first().copied().unwrap_or(0)) << 64
}
