//! Variables, operators, starts and a goal.

use std::ops::Range;
use std::sync::Arc;

use crate::{Bounds, Expr, Exprs, Field, State, Substitution, Var};

/// What the numbers that a variable holds stand for.
#[derive(Clone, Debug)]
pub enum Values {
    /// The integers from this one up.
    Integers(i64),
    /// Whether a set has some member.
    Flag,
    /// Anything else, each as people read it.
    Named(Arc<[String]>),
}

/// A part of the state, which holds a number from 0 to its field's `most`.
#[derive(Clone, Debug)]
pub struct Variable {
    /// As people know it, such as `lamp[3]`.
    pub name: String,
    /// Where a [`State`] keeps it.
    pub field: Field,
    /// What its numbers mean.
    pub values: Values,
}

/// Variables that belong together.
#[derive(Clone, Debug)]
pub enum Grouping {
    /// The elements of an array, whose equal values mean the same.
    Array {
        /// As people know it.
        name: String,
        /// The elements.
        variables: Range<Var>,
    },
    /// Flags of which only so many are ever set.
    Limit {
        /// The flags.
        flags: Range<Var>,
        /// The most that are set.
        most: usize,
    },
    /// A row and, in the next variable, a column, which are one position on a map.
    Position {
        /// The first of the two.
        row: Var,
        /// Whether the position can be each place, row by row.
        places: Arc<[bool]>,
    },
}

/// The part of a problem's statement that something comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// As people know it, such as the name of an action.
    pub name: String,
    /// Its line, counted from 1.
    pub line: usize,
}

/// One way to move. Its expressions all read the state before the move.
#[derive(Clone, Debug)]
pub struct Operator {
    /// Where it applies.
    pub condition: Expr,
    /// The new numbers of some variables, in their order. They are in range unless an operator
    /// that [`fails`](Self::fails) applies too.
    pub effects: Vec<(Var, Expr)>,
    /// What it adds to the cost. A gain is a negative cost.
    pub cost: Expr,
    /// Whether it is no move, but marks the states in which the problem may meet an error.
    pub fails: bool,
    /// The part of the statement that it comes from.
    pub origin: Arc<Origin>,
    /// In a task that restates another, that task's operators which it stands for, in turn.
    pub steps: Vec<u32>,
}

impl Operator {
    /// A move. Effects may come in any order, and those that change nothing are dropped.
    pub fn new(
        exprs: &Exprs,
        condition: Expr,
        mut effects: Vec<(Var, Expr)>,
        cost: Expr,
        origin: &Arc<Origin>,
    ) -> Self {
        effects.retain(|&(variable, new)| new != exprs.variable(variable));
        effects.sort_unstable();
        Self { condition, effects, cost, fails: false, origin: Arc::clone(origin), steps: vec![] }
    }

    /// One that marks the states where a condition holds as errors.
    pub fn failing(condition: Expr, origin: &Arc<Origin>) -> Self {
        let (effects, steps, origin) = (Vec::new(), Vec::new(), Arc::clone(origin));
        Self { condition, effects, cost: Expr::ZERO, fails: true, origin, steps }
    }

    /// What it writes to a variable.
    pub fn effect(&self, variable: Var) -> Option<Expr> {
        let at = self.effects.binary_search_by_key(&variable, |effect| effect.0).ok()?;
        Some(self.effects[at].1)
    }

    /// Its condition, its cost and what it writes.
    pub fn exprs(&self) -> impl Iterator<Item = Expr> {
        [self.condition, self.cost].into_iter().chain(self.effects.iter().map(|effect| effect.1))
    }

    /// The same with a substitution made throughout, unless it then never applies.
    pub fn substituted(&self, exprs: &mut Exprs, change: &mut Substitution) -> Option<Self> {
        let condition = Some(change.apply(exprs, self.condition)).filter(|&c| c != Expr::FALSE)?;
        let effects =
            self.effects.iter().map(|&(variable, new)| (variable, change.apply(exprs, new)));
        let effects = effects.collect();
        let cost = change.apply(exprs, self.cost);
        let moved = Self::new(exprs, condition, effects, cost, &self.origin);
        Some(Self { fails: self.fails, steps: self.steps.clone(), ..moved })
    }
}

/// A search for the path of least cost from a start to a goal.
///
/// A path may pass through goals. Its cost is that of its operators and the
/// [`last_cost`](Self::last_cost) of the goal where it stops.
#[derive(Clone, Debug)]
pub struct Task {
    /// The expressions that all the rest refers to.
    pub exprs: Exprs,
    /// Add to these with [`declare`](Self::declare).
    pub variables: Vec<Variable>,
    /// What is known of how they belong together.
    pub groupings: Vec<Grouping>,
    /// The moves, and the errors.
    pub operators: Vec<Operator>,
    /// The number in each variable, for each start.
    pub starts: Vec<Vec<i64>>,
    /// What holds in every start, and must hold after a move for it to be one.
    pub always: Expr,
    /// Where a path may stop.
    pub goal: Expr,
    /// What stopping there costs.
    pub last_cost: Expr,
    /// The part of the statement that the last three come from.
    pub goal_origin: Arc<Origin>,
    /// Whether costs are negated scores, and so may be negative.
    pub is_scored: bool,
}

impl Default for Task {
    fn default() -> Self {
        Self {
            exprs: Exprs::default(),
            variables: Vec::new(),
            groupings: Vec::new(),
            operators: Vec::new(),
            starts: Vec::new(),
            always: Expr::TRUE,
            goal: Expr::FALSE,
            last_cost: Expr::ZERO,
            goal_origin: Arc::default(),
            is_scored: false,
        }
    }
}

impl Task {
    /// Adds a variable, whose field's `most` must be below 2⁶³.
    pub fn declare(&mut self, variable: Variable) -> Var {
        let most = variable.field.most as i64;
        self.variables.push(variable);
        self.exprs.declare(most)
    }

    /// All the numbers that a variable can hold.
    pub fn domain(&self, variable: Var) -> Bounds {
        Bounds::new(0, self.variables[variable].field.most as i64)
    }

    /// The number in each variable of a state.
    pub fn unpack(&self, state: &State) -> Vec<i64> {
        self.variables.iter().map(|variable| variable.field.get(state) as i64).collect()
    }

    /// The state in which the variables hold these numbers.
    pub fn pack(&self, numbers: &[i64]) -> State {
        let words = self.variables.iter().map(|variable| variable.field.word + 1).max();
        let mut state = State::zeroed(words.unwrap_or(1));
        for (variable, &number) in self.variables.iter().zip(numbers) {
            variable.field.set(&mut state, number as u64);
        }
        state
    }

    /// The cost and the next numbers, if an operator is a move from a state with these.
    pub fn apply(&self, operator: &Operator, numbers: &[i64]) -> Option<(i64, Vec<i64>)> {
        let value = |expr| self.exprs.value(expr, &|variable| numbers[variable]);
        (!operator.fails && value(operator.condition) != 0).then_some(())?;
        let mut next = numbers.to_vec();
        operator.effects.iter().for_each(|&(variable, new)| next[variable] = value(new));
        let is_allowed = self.exprs.value(self.always, &|variable| next[variable]) != 0;
        is_allowed.then(|| (value(operator.cost), next))
    }

    /// Every expression that it is stated with.
    pub fn roots(&self) -> impl Iterator<Item = Expr> {
        let own = [self.always, self.goal, self.last_cost];
        self.operators.iter().flat_map(Operator::exprs).chain(own)
    }
}
