//! Tasks built by hand, and random ones that are small enough to know in full.

use std::ops::RangeInclusive;
use std::sync::Arc;

use fastrand::Rng;
use statewave::{Cost, Error, Moves, Problem};
use statewave_task::{
    Arith, Bounds, Expr, Field, Grouping, Move, Operator, Origin, State, Task, Values, Var,
    Variable,
};

use crate::{Derived, Grounded, Work};

/// A task as a problem. What it shows to derivation may hide some conditions.
#[derive(Clone, Default)]
pub struct Toy {
    pub task: Task,
    /// The operators whose conditions are shown as unknown.
    hidden: Vec<usize>,
    bits: u32,
}

impl Toy {
    /// Adds an array whose elements hold numbers below `values`, and start as given.
    pub fn array(&mut self, name: &str, values: u64, start: &[i64]) -> Vec<Var> {
        let declare = |at| {
            let mut field = Field { word: 0, shift: 0, most: values - 1 };
            self.bits += if self.bits % 64 + field.width() > 64 { 64 - self.bits % 64 } else { 0 };
            (field.word, field.shift) = (self.bits as usize / 64, self.bits % 64);
            self.bits += field.width();
            let values = if values == 2 { Values::Flag } else { Values::Integers(0) };
            self.task.declare(Variable { name: format!("{name}[{at}]"), field, values })
        };
        let variables: Vec<_> = (0..start.len()).map(declare).collect();
        let (name, range) = (name.to_owned(), variables[0]..variables[0] + start.len());
        self.task.groupings.push(Grouping::Array { name, variables: range });
        self.task.starts.resize(1, Vec::new());
        self.task.starts[0].extend(start);
        variables
    }

    pub fn var(&self, variable: Var) -> Expr {
        self.task.exprs.variable(variable)
    }

    pub fn number(&mut self, number: i64) -> Expr {
        self.task.exprs.constant(number)
    }

    /// Whether each of some variables holds a number.
    pub fn holds(&mut self, facts: impl IntoIterator<Item = (Var, i64)>) -> Expr {
        let exprs = &mut self.task.exprs;
        let tests =
            facts.into_iter().map(|(variable, value)| exprs.is(exprs.variable(variable), value));
        let tests: Vec<_> = tests.collect();
        exprs.all(tests)
    }

    /// Whether a number differs from what each of some variables holds.
    fn avoids(&mut self, number: Expr, variables: &[Var]) -> Expr {
        let exprs = &mut self.task.exprs;
        let tests =
            variables.iter().map(|&own| exprs.binary(Arith::Ne, exprs.variable(own), number));
        let tests: Vec<_> = tests.collect();
        exprs.all(tests)
    }

    /// Adds a move of cost 1, and the error of leaving a domain.
    pub fn operator(&mut self, condition: Expr, effects: Vec<(Var, Expr)>) {
        let origin =
            Arc::new(Origin { name: "move".to_owned(), line: self.task.operators.len() + 1 });
        for &(variable, new) in &effects {
            let fits = self.task.exprs.within(new, self.task.domain(variable));
            let leaves = [condition, self.task.exprs.not(fits)];
            let error = self.task.exprs.all(leaves);
            self.task
                .operators
                .extend((error != Expr::FALSE).then(|| Operator::failing(error, &origin)));
        }
        self.task.operators.push(Operator::new(
            &self.task.exprs,
            condition,
            effects,
            Expr::TRUE,
            &origin,
        ));
    }

    /// Adds a move from some facts to others.
    pub fn step(&mut self, before: &[(Var, i64)], after: &[(Var, i64)]) {
        let condition = self.holds(before.iter().copied());
        let effects =
            after.iter().map(|&(variable, value)| (variable, self.number(value))).collect();
        self.operator(condition, effects);
    }

    /// Adds a move that gives each of some variables what another held.
    pub fn permute(&mut self, condition: Expr, pairs: impl IntoIterator<Item = (Var, Var)>) {
        self.operator(
            condition,
            pairs.into_iter().map(|(to, from)| (to, self.var(from))).collect(),
        );
    }

    pub fn pancakes(stack: &[i64]) -> Self {
        let mut toy = Self::default();
        let row = toy.array("stack", stack.len() as u64, stack);
        (2..=row.len())
            .for_each(|k| toy.permute(Expr::TRUE, (0..k).map(|at| (row[at], row[k - 1 - at]))));
        toy.task.goal = toy.holds(row.into_iter().zip(0..));
        toy
    }

    /// A lift that takes each passenger from one floor to another.
    pub fn lift(floors: i64, trips: &[(i64, i64)]) -> Self {
        let mut toy = Self::default();
        let (lift, riders) = (
            toy.array("lift", floors as u64, &[0])[0],
            toy.array("rider", 3, &vec![0; trips.len()]),
        );
        for to in 0..floors {
            (0..floors)
                .filter(|&from| from != to)
                .for_each(|from| toy.step(&[(lift, from)], &[(lift, to)]));
        }
        for (&rider, &(from, to)) in riders.iter().zip(trips) {
            toy.step(&[(lift, from), (rider, 0)], &[(rider, 1)]);
            toy.step(&[(lift, to), (rider, 1)], &[(rider, 2)]);
        }
        toy.task.goal = toy.holds(riders.into_iter().map(|rider| (rider, 2)));
        toy
    }

    /// Whether a state is a goal and its moves, or `None` if it meets an error.
    pub fn walk(&self, state: &State) -> Option<(bool, Vec<(Cost, State)>)> {
        let (task, numbers) = (&self.task, self.task.unpack(state));
        let holds = |expr| task.exprs.value(expr, &|variable| numbers[variable]) != 0;
        task.operators.iter().all(|own| !own.fails || !holds(own.condition)).then(|| {
            let moves = task.operators.iter().filter_map(|own| task.apply(own, &numbers));
            (holds(task.goal), moves.map(|(cost, next)| (cost as Cost, task.pack(&next))).collect())
        })
    }

    pub fn random(seed: u64) -> Self {
        let (mut toy, rng) = (Self::default(), &mut Rng::with_seed(seed));
        let parts = [
            Self::row,
            Self::blank,
            Self::discs,
            Self::pegs,
            Self::pieces,
            Self::facts,
            Self::counter,
        ];
        let mut goals = vec![parts[rng.usize(..parts.len())](&mut toy, rng)];
        goals.extend((rng.u8(..3) == 0).then(|| toy.counter(rng)));
        toy.task.goal = toy.task.exprs.all(goals);
        let (has_costs, is_guarded) = (rng.bool(), rng.u8(..4) == 0);
        for at in 0..toy.task.operators.len() {
            if has_costs {
                let variable = rng.usize(..toy.task.variables.len());
                toy.task.operators[at].cost =
                    if rng.u8(..4) == 0 { toy.var(variable) } else { toy.number(rng.i64(0..4)) };
            }
            if is_guarded && !toy.task.operators[at].fails && rng.u8(..4) == 0 {
                let both = [toy.task.operators[at].condition, toy.condition(rng)];
                toy.task.operators[at].condition = toy.task.exprs.all(both);
                toy.hidden.extend(rng.bool().then_some(at));
            }
        }
        let always = toy.condition(rng);
        if rng.u8(..4) == 0
            && toy.task.exprs.value(always, &|variable| toy.task.starts[0][variable]) != 0
        {
            toy.task.always = always;
        }
        toy
    }

    /// Something that holds in most states.
    fn condition(&mut self, rng: &mut Rng) -> Expr {
        let [a, b, c] = [(); 3].map(|()| self.var(rng.usize(..self.task.variables.len())));
        let exprs = &mut self.task.exprs;
        let number = if rng.bool() {
            exprs.sum(0, [(a, 1), (b, 1), (c, -1)])
        } else {
            exprs.pick(a, vec![b, c, b])
        };
        let is = exprs.is(number, rng.i64(0..3));
        exprs.not(is)
    }

    /// That some of the variables hold their numbers.
    fn partly(&mut self, variables: &[Var], numbers: &[i64], rng: &mut Rng) -> Expr {
        let is_whole = rng.bool();
        self.holds(
            variables
                .iter()
                .copied()
                .zip(numbers.iter().copied())
                .filter(|_| is_whole || rng.bool()),
        )
    }

    /// Flips, exchanges and turns of a row.
    fn row(&mut self, rng: &mut Rng) -> Expr {
        let mut start = [0, 1, 2, 3, rng.i64(3..5)];
        rng.shuffle(&mut start);
        let row = self.array("row", 5, &start);
        for _ in 0..rng.usize(2..5) {
            let (k, by) = (rng.usize(2..=5), rng.u8(..3));
            let source = |at: usize| if by == 0 { (at + 1) % k } else { k - 1 - at };
            self.permute(Expr::TRUE, (0..k).map(|at| (row[at], row[source(at)])));
        }
        start.sort_unstable();
        self.partly(&row, &start, rng)
    }

    /// Tiles that slide into a gap, whose place is a variable and an index.
    fn blank(&mut self, rng: &mut Rng) -> Expr {
        let (cells, gap) =
            (self.array("cell", 4, &[0, 1, 1, 2, 3, 2]), self.array("gap", 6, &[0])[0]);
        let (old, place) =
            (Vec::from_iter(cells.iter().map(|&cell| self.var(cell))), self.var(gap));
        for by in [1, -1, 3, -3].into_iter().take(rng.usize(3..=4)) {
            let exprs = &mut self.task.exprs;
            let to = exprs.offset(place, by);
            let (inside, tile) = (exprs.within(to, Bounds::new(0, 5)), exprs.pick(to, old.clone()));
            let effects = (0..6).map(|at| {
                let (is_gap, is_left) = (exprs.is(place, at as i64), exprs.is(to, at as i64));
                let kept = exprs.select(is_left, Expr::ZERO, old[at]);
                (cells[at], exprs.select(is_gap, tile, kept))
            });
            let effects = effects.chain([(gap, to)]).collect();
            self.operator(inside, effects);
        }
        self.partly(&cells, &[3, 2, 2, 1, 1, 0], rng)
    }

    /// The Towers of Hanoi.
    fn discs(&mut self, rng: &mut Rng) -> Expr {
        let on = self.array("on", 3, &[0, rng.i64(0..2), 0, 0]);
        for (disc, to) in (0..4).flat_map(|disc| (0..3).map(move |to| (disc, to))) {
            let to = self.number(to);
            let free =
                [self.avoids(self.var(on[disc]), &on[..disc]), self.avoids(to, &on[..=disc])];
            let condition = self.task.exprs.all(free);
            self.operator(condition, vec![(on[disc], to)]);
        }
        self.partly(&on, &[2; 4], rng)
    }

    /// Pegs that jump on a ring.
    fn pegs(&mut self, rng: &mut Rng) -> Expr {
        let pegs = self.array("peg", 2, &[1, 1, 0, 1, 1, 1, rng.i64(0..2)]);
        for (at, by) in (0..7).flat_map(|at| [(at, 1), (at, 6)]) {
            let [a, b, c] = [0, 1, 2].map(|steps| pegs[(at + steps * by) % 7]);
            self.step(&[(a, 1), (b, 1), (c, 0)], &[(a, 0), (b, 0), (c, 1)]);
        }
        let terms = Vec::from_iter(pegs.iter().map(|&peg| (self.var(peg), 1)));
        let count = self.task.exprs.sum(0, terms);
        self.task.exprs.within(count, Bounds::at_most(rng.i64(1..4)))
    }

    /// Pieces that step on a ring, and block each other.
    fn pieces(&mut self, rng: &mut Rng) -> Expr {
        let (at, size) = (self.array("at", 5, &[0, 1, rng.i64(2..5)]), self.number(5));
        for (&piece, by) in at.iter().flat_map(|piece| [(piece, 1), (piece, 4), (piece, 2)]) {
            let far = self.task.exprs.offset(self.var(piece), by);
            let to = self.task.exprs.binary(Arith::Mod, far, size);
            let is_free = self.avoids(to, &at);
            if by != 2 || rng.u8(..6) == 0 {
                self.operator(is_free, vec![(piece, to)]);
            }
        }
        self.partly(&at, &[2, 4, 0], rng)
    }

    /// Steps between random facts.
    fn facts(&mut self, rng: &mut Rng) -> Expr {
        let variables = self.array("v", 3, &[0; 5]);
        for _ in 0..16 {
            let [before, after] = [0, 1].map(|least| {
                let count = rng.usize(least..3);
                let chosen = rng.choose_multiple(variables.iter().copied(), count);
                Vec::from_iter(chosen.into_iter().map(|variable| (variable, rng.i64(0..3))))
            });
            self.step(&before, &after);
        }
        self.partly(&variables, &[1, 2, 1, 2, 1], rng)
    }

    /// A number that may leave its domain.
    fn counter(&mut self, rng: &mut Rng) -> Expr {
        let n = self.array("n", 6, &[1])[0];
        for by in [rng.i64(1..3), -rng.i64(1..3)] {
            let new = self.task.exprs.offset(self.var(n), by);
            let slack = i64::from(rng.u8(..3) == 0);
            let fits = self.task.exprs.within(new, Bounds::new(0, 5 + slack));
            self.operator(fits, vec![(n, new)]);
        }
        self.holds([(n, rng.i64(2..5))])
    }
}

impl Problem for Toy {
    type State = State;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = State> {
        self.task.starts.iter().map(|start| self.task.pack(start))
    }

    fn is_goal(&self, state: &State) -> bool {
        let Task { exprs, goal, variables, .. } = &self.task;
        exprs.value(*goal, &|variable| variables[variable].field.get(state) as i64) != 0
    }

    fn successors(&self, state: &State, out: &mut impl Moves<State, Move>) {
        let Some((_, moves)) = self.walk(state) else { return out.fail("it leaves a domain") };
        (0..)
            .zip(moves)
            .for_each(|(place, (cost, next))| out.push(Move { place, gain: 0 }, cost, next));
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        let moves = self.task.operators.iter().filter(|operator| !operator.fails);
        let costs = moves.map(|own| self.task.exprs.bounds(own.cost)).reduce(Bounds::hull);
        costs.map_or(1..=1, |costs| costs.least as Cost..=costs.most as Cost)
    }
}

impl Grounded for Toy {
    fn task(&self, _: &mut Work<'_>) -> Derived<Task> {
        let mut task = self.task.clone();
        for &at in &self.hidden {
            let (mut known, unknown) = (
                task.exprs.conjuncts(task.operators[at].condition),
                task.exprs.unknown(Bounds::new(0, 1)),
            );
            known.pop();
            task.operators[at].condition = task.exprs.all(known.into_iter().chain([unknown]));
        }
        Ok(task)
    }
}

/// The cost of the answer, if the search gave one.
pub fn cost(result: Result<statewave::Report<State, Move>, Error>) -> Result<Option<Cost>, Error> {
    Ok(result?.into_solution()?.map(|solution| solution.cost()))
}
