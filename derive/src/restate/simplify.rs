//! Tidying a task, so that the passes meet it in its plainest form.

use std::mem::take;

use foldhash::{HashMap, HashSet};
use statewave_task::{Expr, Form, Operator, Substitution, Var};

use super::draft::Draft;
use crate::work::Derived;

impl Draft<'_, '_> {
    /// Drops what cannot happen, what cannot change and what nothing reads.
    pub fn simplify(&mut self) -> Derived<()> {
        self.split_errors();
        self.use_facts()?;
        self.drop_unreachable()?;
        self.tighten()?;
        self.limit_totals()?;
        self.fix_constants()?;
        self.drop_unread()?;
        let mut seen = HashSet::default();
        let is_scored = self.task.is_scored;
        self.task.operators.retain(|it| {
            let is_idle =
                it.effects.is_empty() && !it.fails && (!is_scored || it.cost == Expr::ZERO);
            !is_idle && seen.insert((it.condition, it.effects.clone(), it.cost, it.fails))
        });
        self.spend(16 * seen.len())
    }

    /// Gives each way to fail an operator of its own, so that each can be ruled out by itself.
    fn split_errors(&mut self) {
        for operator in take(&mut self.task.operators) {
            match &self.task.exprs[operator.condition] {
                Form::Any(ways) if operator.fails => {
                    let way = |&condition| Operator { condition, ..operator.clone() };
                    self.task.operators.extend(ways.iter().map(way));
                }
                _ => self.task.operators.push(operator),
            }
        }
    }

    /// Charges each move what it adds to the last cost, where that does not depend on what is there
    /// already. A total that is only kept for the end then leaves the state.
    pub fn pay_as_it_goes(&mut self) -> Derived<()> {
        let last = self.task.exprs.as_sum(self.task.last_cost);
        let variables =
            last.terms.iter().filter_map(|it| Some((self.task.exprs.as_variable(it.0)?, it.1)));
        let mut factors: HashMap<_, _> = variables.collect();
        let starts = &self.task.starts;
        factors.retain(|&it, _| {
            self.task.is_scored && starts.iter().all(|start| start[it] == starts[0][it])
        });
        let mut operators = take(&mut self.task.operators);
        let mut changes = Vec::new();
        for (at, operator) in operators.iter().enumerate() {
            for &(variable, new) in &operator.effects {
                if factors.contains_key(&variable) {
                    let (change, exprs) = (self.change(operator, variable), &mut self.task.exprs);
                    let change = match change {
                        Some(change) => exprs.constant(change),
                        None => exprs.difference(new, exprs.variable(variable)),
                    };
                    if exprs.reads([change]).contains(&variable) {
                        factors.remove(&variable);
                    }
                    changes.push((at, variable, change));
                }
            }
            self.spend(8 * operator.effects.len())?;
        }
        let exprs = &mut self.task.exprs;
        for (at, variable, change) in changes {
            let parts = factors.get(&variable).map(|&factor| (change, factor));
            operators[at].cost = exprs.sum(0, parts.into_iter().chain([(operators[at].cost, 1)]));
        }
        let is_kept =
            |it: &&(Expr, i64)| exprs.as_variable(it.0).is_none_or(|it| !factors.contains_key(&it));
        let kept: Vec<_> = last.terms.iter().filter(is_kept).copied().collect();
        let paid: i64 = factors.iter().map(|(&it, factor)| self.task.starts[0][it] * factor).sum();
        (self.task.last_cost, self.task.operators) =
            (exprs.sum(last.constant + paid, kept), operators);
        Ok(())
    }

    /// Puts what each operator's condition fixes into its effects and its cost.
    fn use_facts(&mut self) -> Derived<()> {
        let mut operators = take(&mut self.task.operators);
        for operator in &mut operators {
            let (facts, exprs) = (self.facts(operator.condition), &mut self.task.exprs);
            if operator.exprs().skip(1).any(|expr| exprs.as_constant(expr).is_none()) {
                let mut known = Substitution::of_values(exprs, facts.iter().copied());
                operator.cost = known.apply(exprs, operator.cost);
                operator.effects.iter_mut().for_each(|(_, new)| *new = known.apply(exprs, *new));
            }
            let held: HashMap<_, _> = facts.into_iter().collect();
            operator.effects.retain(|(variable, new)| {
                exprs.as_constant(*new).is_none_or(|new| held.get(variable) != Some(&new))
            });
            self.spend(8 + 4 * held.len())?;
        }
        self.task.operators = operators;
        Ok(())
    }

    /// Drops the operators that need a fact which no start has, and no other operator brings about.
    fn drop_unreachable(&mut self) -> Derived<()> {
        let (task, mut askers) =
            (&self.task, vec![HashMap::<_, Vec<_>>::default(); self.ranges.len()]);
        let mut lacking = Vec::new();
        for (at, operator) in task.operators.iter().enumerate() {
            let facts = self.facts(operator.condition);
            self.work.spend(16 + 12 * facts.len())?;
            lacking.push(facts.len());
            facts
                .into_iter()
                .for_each(|(variable, it)| askers[variable].entry(it).or_default().push(at));
        }
        let written = |at: usize| {
            task.operators[at]
                .effects
                .iter()
                .map(|&(variable, new)| (variable, task.exprs.as_constant(new)))
        };
        // A variable with no number has been given one that is not known.
        let starts =
            task.starts.iter().flat_map(|start| start.iter().map(|&it| Some(it)).enumerate());
        let mut reached: Vec<_> = starts
            .chain((0..lacking.len()).filter(|&at| lacking[at] == 0).flat_map(written))
            .collect();
        while let Some((variable, number)) = reached.pop() {
            let served = match number {
                Some(number) => askers[variable].remove(&number).unwrap_or_default(),
                None => take(&mut askers[variable]).into_values().flatten().collect(),
            };
            for at in served {
                lacking[at] -= 1;
                reached.extend((lacking[at] == 0).then(|| written(at)).into_iter().flatten());
            }
        }
        let mut lacking = lacking.into_iter();
        self.task.operators.retain(|_| lacking.next() == Some(0));
        Ok(())
    }

    fn fix_constants(&mut self) -> Derived<()> {
        let fixed =
            self.ranges.iter().enumerate().filter_map(|(v, range)| Some((v, range.only()?)));
        let mut fixing = Substitution::of_values(&mut self.task.exprs, fixed);
        for operator in &mut self.task.operators {
            operator.effects.retain(|effect| self.ranges[effect.0].only().is_none());
        }
        self.substitute(&mut fixing)
    }

    /// Makes a substitution throughout the task.
    pub fn substitute(&mut self, change: &mut Substitution) -> Derived<()> {
        for operator in take(&mut self.task.operators) {
            let changed = operator.substituted(&mut self.task.exprs, change);
            self.task.operators.extend(changed);
            self.spend(16 + operator.effects.len() + operator.steps.len() / 8)?;
        }
        let task = &mut self.task;
        for expr in [&mut task.goal, &mut task.last_cost, &mut task.always] {
            *expr = change.apply(&mut task.exprs, *expr);
        }
        Ok(())
    }

    /// Stops writing the variables on which no condition and no cost depends, however indirectly.
    fn drop_unread(&mut self) -> Derived<()> {
        let task = &mut self.task;
        let mut written = vec![Vec::new(); task.variables.len()];
        let mut pending = vec![task.goal, task.last_cost, task.always];
        for operator in &task.operators {
            pending.extend([operator.condition, operator.cost]);
            operator.effects.iter().for_each(|&(variable, new)| written[variable].push(new));
        }
        let mut is_read = vec![false; task.variables.len()];
        while !pending.is_empty() {
            self.work.spend(8 * pending.len())?;
            for variable in task.exprs.reads(take(&mut pending)) {
                is_read[variable] = true;
                pending.append(&mut written[variable]);
            }
        }
        task.operators.iter_mut().for_each(|it| it.effects.retain(|effect| is_read[effect.0]));
        Ok(())
    }

    /// Makes the parts of `always` into conditions of the moves, but for those that are `kept`. A
    /// move need only be asked about the parts whose variables it writes.
    pub fn inline_always(&mut self, kept: impl Fn(Expr) -> bool) -> Derived<()> {
        let exprs = &mut self.task.exprs;
        let (kept, parts): (Vec<_>, Vec<_>) =
            exprs.conjuncts(self.task.always).into_iter().partition(|&part| kept(part));
        self.task.always = exprs.all(kept);
        let mut readers = HashMap::<Var, Vec<Expr>>::default();
        for &part in &parts {
            exprs.reads([part]).into_iter().for_each(|v| readers.entry(v).or_default().push(part));
        }
        for operator in take(&mut self.task.operators) {
            let exprs = &mut self.task.exprs;
            let touched = operator.effects.iter().filter_map(|effect| readers.get(&effect.0));
            let mut conditions: Vec<_> = touched.flatten().copied().collect();
            let mut condition = operator.condition;
            if !conditions.is_empty() {
                let mut after = Substitution::of_variables(exprs, operator.effects.iter().copied());
                conditions.iter_mut().for_each(|part| *part = after.apply(exprs, *part));
                condition = exprs.all(conditions.into_iter().chain([condition]));
            }
            let operator = (condition != Expr::FALSE).then_some(Operator { condition, ..operator });
            self.task.operators.extend(operator);
            self.spend(4)?;
        }
        Ok(())
    }

    /// The variables that the task still mentions, in order.
    pub fn used(&self) -> Vec<Var> {
        let mut used =
            self.task.exprs.reads(self.task.roots().chain(self.observed.iter().copied()));
        used.extend(self.moves().flat_map(|operator| &operator.effects).map(|effect| effect.0));
        used.sort_unstable();
        used.dedup();
        used
    }
}
