//! Building tasks by hand.

use std::sync::Arc;

use statewave_task::{Bounds, Expr, Field, Lookup, Operator, Origin, Task, Values, Var, Variable};

#[derive(Default)]
pub(super) struct Builder {
    pub task: Task,
    start: Vec<i64>,
}

impl Builder {
    pub fn variable(&mut self, name: &str, most: i64, start: i64) -> Var {
        let field = Field { word: self.start.len(), shift: 0, most: most as u64 };
        let values = if most == 1 { Values::Flag } else { Values::Integers(0) };
        self.start.push(start);
        self.task.declare(Variable { name: name.to_owned(), field, values })
    }

    pub fn of(&self, variable: Var) -> Expr {
        self.task.exprs.variable(variable)
    }

    pub fn within(&mut self, variable: Var, bounds: Bounds) -> Expr {
        self.task.exprs.within(self.of(variable), bounds)
    }

    pub fn is(&mut self, variable: Var, number: i64) -> Expr {
        self.within(variable, Bounds::of(number))
    }

    pub fn is_not(&mut self, variable: Var, number: i64) -> Expr {
        let is = self.is(variable, number);
        self.task.exprs.not(is)
    }

    pub fn set(&mut self, variable: Var, number: i64) -> (Var, Expr) {
        (variable, self.task.exprs.constant(number))
    }

    pub fn add(&mut self, variable: Var, by: i64) -> (Var, Expr) {
        (variable, self.sum(by, &[(variable, 1)]))
    }

    pub fn sum(&mut self, constant: i64, terms: &[(Var, i64)]) -> Expr {
        let terms: Vec<_> =
            terms.iter().map(|&(variable, factor)| (self.of(variable), factor)).collect();
        self.task.exprs.sum(constant, terms)
    }

    pub fn lookup(&mut self, entries: impl IntoIterator<Item = i64>, index: Expr) -> Expr {
        let table = self.task.exprs.add_table(Arc::new(Lookup::new(0, entries)));
        self.task.exprs.lookup(table, index)
    }

    pub fn operator(
        &mut self,
        conditions: impl IntoIterator<Item = Expr>,
        effects: impl IntoIterator<Item = (Var, Expr)>,
        cost: i64,
    ) {
        let cost = self.task.exprs.constant(cost);
        self.costing(conditions, effects, cost);
    }

    /// Adds a move, and an error wherever it would leave a domain.
    pub fn costing(
        &mut self,
        conditions: impl IntoIterator<Item = Expr>,
        effects: impl IntoIterator<Item = (Var, Expr)>,
        cost: Expr,
    ) {
        let origin =
            Arc::new(Origin { name: "move".to_owned(), line: self.task.operators.len() + 1 });
        let (condition, effects) = (self.task.exprs.all(conditions), Vec::from_iter(effects));
        for &(variable, new) in &effects {
            let (domain, exprs) = (self.task.domain(variable), &mut self.task.exprs);
            let fits = exprs.within(new, domain);
            let leaves = [condition, exprs.not(fits)];
            let leaves = Some(exprs.all(leaves)).filter(|&it| it != Expr::FALSE);
            self.task.operators.extend(leaves.map(|it| Operator::failing(it, &origin)));
        }
        self.task.operators.push(Operator::new(
            &self.task.exprs,
            condition,
            effects,
            cost,
            &origin,
        ));
    }

    pub fn finish(mut self, goal: impl IntoIterator<Item = Expr>) -> Task {
        self.task.goal = self.task.exprs.all(goal);
        let holds = self.task.exprs.value(self.task.always, &|it| self.start[it]) != 0;
        self.task.always = if holds { self.task.always } else { Expr::TRUE };
        Task { starts: vec![self.start], ..self.task }
    }
}
