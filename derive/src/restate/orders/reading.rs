//! Reading a task as a [`Bag`].
//!
//! **Proof condition.** There is one order of the operators in which any bag can be applied that can
//! be applied at all, with the same result and cost. Costs are constant, and each variable is added
//! to, turned round a cycle, or written once. Two operators rule each other out both ways or not at
//! all. Those that draw on one sum leave it above the same limit. Beyond that, either one sum has
//! several limits, and the strictest go first; or operators enable others, with no cycle among them.

use std::collections::BTreeMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use statewave_task::{Bounds, Expr, Origin, sort, sort_by_key};

use super::bag::{Bag, Row, UNLIMITED};
use super::changes::{Changes, Switch, Terms};
use crate::restate::draft::Draft;
use crate::restate::ranges::sides;
use crate::work::Halt;

/// The most operators, the most uses of one, and the most limits of one sum.
const MOST_OPERATORS: usize = 1 << 14;
const MOST_USES: i64 = 1 << 20;
const MOST_LIMITS: usize = 1 << 10;

/// Why a task is no bag.
pub(super) enum Refusal {
    /// It is nothing like one.
    Unlike,
    /// It would be, but for this.
    Nearly(Arc<Origin>, String),
    Halt(Halt),
}

impl From<Halt> for Refusal {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

type Read<T> = Result<T, Refusal>;

fn nearly<T>(origin: &Arc<Origin>, what: &str) -> Read<T> {
    Err(Refusal::Nearly(Arc::clone(origin), format!("`{}` {what}", origin.name)))
}

struct BagReader<'r, 'a, 'w> {
    draft: &'r mut Draft<'a, 'w>,
    changes: Changes,
    bag: Bag,
    /// Operators, each with others of which one must come before it.
    needs: Vec<(usize, Vec<usize>)>,
    /// Whether the bag's order has been fixed.
    is_ordered: bool,
}

/// The task as a bag. Its moves are put first, in the bag's numbering.
pub(super) fn read(draft: &mut Draft<'_, '_>) -> Read<Bag> {
    sort_by_key(&mut draft.task.operators, |operator| operator.fails);
    let mut changes = Changes::new(draft)?.ok_or(Refusal::Unlike)?;
    let (exprs, parts) = (&draft.task.exprs, draft.task.exprs.conjuncts(draft.task.always));
    let kept: Vec<_> = parts.iter().copied().filter(|&it| changes.is_one_way(exprs, it)).collect();
    if kept.len() < parts.len() {
        draft.inline_always(|part| kept.contains(&part))?;
        changes = Changes::new(draft)?.ok_or(Refusal::Unlike)?;
    }
    let count = Some(draft.moves().count()).filter(|it| (1..=MOST_OPERATORS).contains(it));
    let count = count.ok_or(Refusal::Unlike)?;
    draft.work.spend(count * count / 64)?;
    draft.work.search.check_room((count * count / 8) as u64).map_err(Halt::from)?;
    let (most, conflicts) =
        (vec![UNLIMITED; count], vec![FixedBitSet::with_capacity(count); count]);
    let bag = Bag { most, conflicts, order: (0..count).collect(), ..Bag::default() };
    let mut reader = BagReader { draft, changes, bag, needs: Vec::new(), is_ordered: false };
    reader.conditions()?;
    reader.demand(reader.draft.task.always)?;
    reader.rule_out_errors()?;
    reader.demand(reader.draft.task.goal)?;
    reader.costs()?;
    reader.precedence()?;
    Some(reader.bag).filter(Bag::is_modest).ok_or(Refusal::Unlike)
}

impl BagReader<'_, '_, '_> {
    fn origin(&self, operator: usize) -> &Arc<Origin> {
        &self.draft.task.operators[operator].origin
    }

    fn conditions(&mut self) -> Read<()> {
        let Draft { task, work, .. } = &mut *self.draft;
        // For each sum and sign, the operators that ask for it, and the constant that they add.
        let mut limits = BTreeMap::<_, Terms>::new();
        for (at, operator) in task.operators.iter().enumerate().filter(|it| !it.1.fails) {
            for part in task.exprs.conjuncts(operator.condition) {
                let switch = self.changes.switch(&task.exprs, part);
                work.spend(16 + switch.as_ref().map_or(0, |it| it.turners.len()))?;
                match switch {
                    Some(Switch { holds_at_start: true, turners }) => {
                        self.bag.conflicts[at].extend(turners)
                    }
                    Some(Switch { turners, .. }) => self.needs.push((at, turners)),
                    None => {
                        let (number, sides) = sides(&task.exprs, part);
                        for (sign, constant) in sides {
                            limits.entry((number, sign)).or_default().push((at, constant));
                        }
                    }
                }
            }
        }
        for ((number, sign), askers) in limits {
            self.draft.spend(4 * self.bag.most.len())?;
            self.limit(number, sign, &askers)?;
        }
        self.match_conflicts()
    }

    /// Adds the rows for a sum that some operators need to be at least some number.
    fn limit(&mut self, number: Expr, sign: i64, askers: &Terms) -> Read<()> {
        let Some((start, mut terms)) = self.changes.counted(&self.draft.task.exprs, number) else {
            return nearly(
                self.origin(askers[0].0),
                "has a condition that counts of moves cannot tell",
            );
        };
        terms.iter_mut().for_each(|term| term.1 *= sign);
        let draws = Row::new(terms, Bounds::ANY);
        // What the changes must add up to, at the least, once each operator that asks is done.
        let floor =
            |&(at, constant): &(usize, i64)| (at, draws.factor(at) - constant - start * sign);
        let mut floors = BTreeMap::new();
        floors.extend(askers.iter().map(floor));
        if draws.terms.iter().any(|term| term.1 > 0) {
            let holds = askers.iter().all(|it| it.1 + start * sign >= 0);
            return (holds && draws.terms.iter().all(|it| it.1 > 0))
                .then_some(())
                .ok_or(Refusal::Unlike);
        }
        for (&at, floor) in floors.iter_mut().filter(|(at, floor)| **floor > draws.factor(**at)) {
            (self.bag.most[at], *floor) = (0, i64::MIN);
        }
        floors.retain(|_, floor| *floor > i64::MIN);
        // One that does not ask may still be unable to follow any other that draws on the sum.
        let lowest = floors.values().copied().min().unwrap_or(0);
        for &(at, change) in draws.terms.iter().filter(|it| self.bag.most[it.0] > 0) {
            let is_alone = draws.terms.iter().all(|other| self.bag.conflicts[at].contains(other.0));
            floors.entry(at).or_insert(if is_alone && change >= lowest {
                lowest
            } else {
                i64::MIN
            });
        }
        let mut limits: Vec<_> = floors.values().copied().collect();
        sort(&mut limits);
        limits.dedup();
        if limits.len() > 1 {
            if std::mem::replace(&mut self.is_ordered, true) || limits.len() > MOST_LIMITS {
                let what =
                    format!("holds `{}` to a limit of its own", self.draft.task.show(number));
                return nearly(self.origin(askers[0].0), &what);
            }
            sort_by_key(&mut self.bag.order, |at| std::cmp::Reverse(floors.get(at)));
        }
        // What is done by the time of any limit must have kept to it, as its last operator did.
        for limit in limits.into_iter().filter(|&limit| limit > i64::MIN) {
            self.draft.spend(draws.terms.len())?;
            let earlier = draws.terms.iter().filter(|it| floors.get(&it.0) >= Some(&limit));
            self.bag.rows.push(Row::new(earlier.copied().collect(), Bounds::at_least(limit)));
        }
        Ok(())
    }

    /// Checks that each conflict holds both ways.
    fn match_conflicts(&mut self) -> Read<()> {
        for a in 0..self.bag.most.len() {
            let Bag { conflicts, most, rows, .. } = &mut self.bag;
            if conflicts[a].contains(a) {
                conflicts[a].remove(a);
                most[a] = most[a].min(1);
            }
            let lopsided: Vec<_> =
                conflicts[a].ones().filter(|&b| !conflicts[b].contains(a)).collect();
            self.draft
                .work
                .spend(conflicts[a].count_ones(..) + 16 * rows.len() * lopsided.len())?;
            for b in lopsided {
                let is_too_much = |row: &Row| row.factor(a) + row.factor(b) < row.bounds.least;
                if most[a].min(most[b]) > 0 && !rows.iter().any(is_too_much) {
                    let what = format!("can come before `{}`, but not after", self.origin(b).name);
                    return nearly(self.origin(a), &what);
                }
                conflicts[b].insert(a);
            }
        }
        Ok(())
    }

    /// Adds the rows that make a truth hold in the end.
    fn demand(&mut self, truth: Expr) -> Read<()> {
        let task = &self.draft.task;
        for part in task.exprs.conjuncts(truth) {
            let Some(rows) = self.changes.rows(task, part) else {
                return nearly(&task.goal_origin, "asks for more than counts of moves can tell");
            };
            self.bag.rows.extend(rows);
        }
        self.bag.limit_by_rows();
        Ok(())
    }

    fn rule_out_errors(&mut self) -> Read<()> {
        let (Draft { task, work, .. }, count) = (&mut *self.draft, self.bag.most.len());
        let mut cliques = vec![0; count];
        if task.operators.len() > count {
            let all = self.bag.cliques(0..count);
            work.spend(count * all.len() / 4)?;
            all.iter()
                .enumerate()
                .for_each(|(at, own)| own.iter().for_each(|&it| cliques[it] = at));
        }
        for failing in &task.operators[count..] {
            work.spend(8 * count)?;
            if self.changes.may_hold(&task.exprs, failing.condition, &self.bag.most, &cliques) {
                return nearly(&failing.origin, "may leave a domain or meet another error");
            }
        }
        Ok(())
    }

    /// Reads the costs, by which it also knows which repeats are of no use.
    fn costs(&mut self) -> Read<()> {
        let (task, Bag { costs, base, most, .. }) = (&self.draft.task, &mut self.bag);
        let Some((last, changes)) = self.changes.counted(&task.exprs, task.last_cost) else {
            return nearly(&task.goal_origin, "has a worth that is no sum over the moves");
        };
        let changes = Row::new(changes, Bounds::ANY);
        *base = last;
        for (at, operator) in self.draft.moves().enumerate() {
            let Some(cost) = task.exprs.as_constant(operator.cost) else {
                return nearly(&operator.origin, "has a cost that varies");
            };
            costs.push(cost + changes.factor(at));
            let of_use = self.changes.most_of_use(operator).filter(|_| costs[at] >= 0);
            most[at] = most[at].min(of_use.unwrap_or(UNLIMITED));
            if most[at] > MOST_USES {
                return nearly(&operator.origin, "can be repeated without a known limit");
            }
        }
        Ok(())
    }

    /// Adds a row for each need, and puts each operator after all that could meet its needs.
    fn precedence(&mut self) -> Read<()> {
        let Some(&(first, _)) = self.needs.first() else { return Ok(()) };
        let count = self.bag.most.len();
        let (mut waiting, mut enabled) = (vec![0; count], vec![Vec::new(); count]);
        for (at, enablers) in &self.needs {
            waiting[*at] += enablers.len();
            enablers.iter().for_each(|&it| enabled[it].push(*at));
            let most = self.bag.most[*at].max(1);
            let mut terms: Terms =
                enablers.iter().map(|&it| (it, most)).chain([(*at, -1)]).collect();
            sort(&mut terms);
            self.bag.rows.push(Row::new(terms, Bounds::at_least(0)));
        }
        let mut order: Vec<_> = (0..count).filter(|&at| waiting[at] == 0).collect();
        for done in 0..count {
            let Some(&next) = order.get(done).filter(|_| !self.is_ordered) else {
                return nearly(self.origin(first), "waits for other moves, in no fixed order");
            };
            for &later in &enabled[next] {
                waiting[later] -= 1;
                order.extend((waiting[later] == 0).then_some(later));
            }
        }
        self.bag.order = order;
        Ok(())
    }
}
