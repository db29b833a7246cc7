//! The first stage: from checked expressions to terms, by partial evaluation.
//!
//! Whatever does not depend on the state is evaluated at once, and functions are inlined. What
//! could be an error is collected as a condition beside the value. Code that finds such a
//! condition false gives up, and the evaluator then finds the right result or words the error.

mod cache;
mod choices;
mod compare;
mod comprehension;
mod effects;
mod ground;
mod lists;
mod lookup;
mod operators;
mod reduce;
mod sequence;
mod sets;
mod tabulate;
mod term;
mod variables;

pub(crate) use cache::Shared;
pub(crate) use ground::Grounding;
pub(crate) use term::{Sort, Term};

use std::mem::{replace, take};

use foldhash::HashSet;

use self::cache::{Memos, Tables};
use self::comprehension::is_comprehension;
use crate::compile::graph::{Graph, Node};
use crate::compile::stop::{Allowance, Lowered, Stop};
use crate::meter::Meter;
use crate::tree::{Expr, Kind};
use crate::value::{Op, Value};
use crate::world::World;

/// The budgets of one attempt at compiling: nodes, their depth, and steps. Each byte of the spec
/// adds a node, and the steps grow with the [size](super::size) of spec and constants.
const MOST_NODES: usize = 1 << 19;
const DEEPEST_NODE: u32 = 500;
const MOST_STEPS: u64 = 1 << 24;

pub(crate) struct Lowering<'w> {
    pub world: &'w World,
    pub graph: Graph,
    pub meter: Meter<'w>,
    /// The terms of the state's variables.
    pub state: Vec<Term>,
    /// The locals of the function being inlined.
    pub locals: Vec<Term>,
    /// What must hold if there has been no error in the current scope.
    pub checks: Vec<Node>,
    /// How many times more the current expression may be copied by unrolling.
    pub copies: u64,
    pub allowance: Allowance,
    tables: Tables,
    memos: Memos,
    /// The addresses of the conditions that an index has answered.
    granted: HashSet<usize>,
    steps_left: u64,
    /// The entries of the graph's tables that have been counted as work.
    tabulated: u64,
}

impl<'w> Lowering<'w> {
    pub fn new(world: &'w World, copies: u64, allowance: Allowance) -> Lowered<Self> {
        Self::on(Graph::new(false), world, copies, allowance)
    }

    /// One whose graph is [literal](Graph::is_literal).
    pub fn literal(world: &'w World, allowance: Allowance) -> Lowered<Self> {
        Self::on(Graph::new(true), world, u64::MAX, allowance)
    }

    fn on(graph: Graph, world: &'w World, copies: u64, allowance: Allowance) -> Lowered<Self> {
        let mut this = Self {
            world,
            graph,
            meter: Meter::new(&world.search),
            state: Vec::new(),
            locals: Vec::new(),
            checks: Vec::new(),
            copies,
            allowance,
            tables: Tables::default(),
            memos: Memos::default(),
            granted: HashSet::default(),
            steps_left: MOST_STEPS.saturating_add(super::size(world)),
            tabulated: 0,
        };
        let words = this.words();
        this.state = this.variables(&words)?;
        Ok(this)
    }

    /// Counts work against the budgets and the user's limits.
    pub fn spend(&mut self, steps: u64) -> Lowered<()> {
        let most_nodes = MOST_NODES + self.world.spec.source.text().len();
        match self.steps_left.checked_sub(steps) {
            Some(left) if self.graph.size() <= most_nodes && self.graph.depth <= DEEPEST_NODE => {
                self.steps_left = left;
            }
            _ => return Err(Stop::TooLarge),
        }
        let entries = self.graph.tabulated - replace(&mut self.tabulated, self.graph.tabulated);
        self.allowance.spend(&mut self.meter, steps + entries / 4)
    }

    pub fn require(&mut self, truth: Node) -> Lowered<()> {
        self.checks.extend((truth != Node::TRUE).then_some(truth));
        if truth == Node::FALSE { Err(Stop::Fails) } else { Ok(()) }
    }

    /// Lowers something that is evaluated in some states only. Returns the condition that it has
    /// no error, and its result unless it always has one.
    pub fn scoped<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<(Node, Option<T>)> {
        let (outer, locals) = (take(&mut self.checks), self.locals.len());
        let result = lower(self);
        self.locals.truncate(locals);
        let checks = replace(&mut self.checks, outer);
        match result {
            Ok(value) => Ok((self.graph.all(checks), Some(value))),
            Err(Stop::Fails) => Ok((Node::FALSE, None)),
            Err(stop) => Err(stop),
        }
    }

    /// As [`scoped`](Self::scoped), for something that is evaluated just when `test` holds.
    pub fn when<T>(
        &mut self,
        test: Node,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<Option<T>> {
        if test == Node::FALSE {
            return Ok(None);
        }
        let (sound, value) = self.scoped(lower)?;
        let sound = self.graph.implies(test, sound);
        self.require(sound).map(|()| value)
    }

    /// Tries one way to lower something, and leaves no trace if that way is not open.
    pub fn tried<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<Option<T>> {
        let (checks, locals) = (self.checks.len(), self.locals.len());
        match lower(self) {
            Err(Stop::Unsupported | Stop::Obstacle(..)) => {
                self.checks.truncate(checks);
                self.locals.truncate(locals);
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    pub fn lower(&mut self, expr: &Expr) -> Lowered<Term> {
        self.spend(4)?;
        if self.is_known(expr) {
            return self.fold(expr).map(Term::Known);
        }
        match self.of_kind(expr) {
            Err(Stop::Unsupported) => Err(Stop::Obstacle(expr.at, obstacle(&expr.kind))),
            result => result,
        }
    }

    fn is_known(&self, expr: &Expr) -> bool {
        expr.is_known(self.locals.iter().map(|term| term.known().is_some()))
    }

    fn of_kind(&mut self, expr: &Expr) -> Lowered<Term> {
        match &expr.kind {
            _ if self.granted.contains(&expr.address()) => Ok(Term::Known(Value::Bool(true))),
            Kind::Apply(op @ (Op::Len | Op::SetOf), list) if is_comprehension(&list[0]) => {
                self.remembered(expr, |this| this.summarise(op, &list[0], None))
            }
            Kind::Local(index) => Ok(self.locals[*index].clone()),
            Kind::Variable(index) => Ok(self.state[*index].clone()),
            Kind::Apply(op, operands) => {
                let operands = self.all(operands)?;
                self.apply(op, &operands)
            }
            Kind::If(parts) => self.conditional(parts),
            Kind::Call(body, arguments) => {
                self.call(arguments, |this| this.remembered(body, |this| this.lower(body)))
            }
            Kind::Reduce(reduce) => self.remembered(expr, |this| this.reduce(reduce)),
            _ => Err(Stop::Unsupported),
        }
    }

    /// Lowers the body of a function.
    fn call(
        &mut self,
        arguments: &[Expr],
        body: impl FnOnce(&mut Self) -> Lowered<Term>,
    ) -> Lowered<Term> {
        let arguments = self.all(arguments)?;
        let outer = replace(&mut self.locals, arguments);
        let term = body(self);
        self.locals = outer;
        term
    }

    fn all(&mut self, exprs: &[Expr]) -> Lowered<Vec<Term>> {
        exprs.iter().map(|expr| self.lower(expr)).collect()
    }

    /// Evaluates an expression whose locals are all known.
    fn fold(&mut self, expr: &Expr) -> Lowered<Value> {
        let mut evaluator = self.world.evaluator(&[]);
        let known = |term: &Term| term.known().cloned().unwrap_or(Value::Int(0));
        evaluator.locals = self.locals.iter().map(known).collect();
        std::mem::swap(&mut evaluator.meter, &mut self.meter);
        let value = evaluator.value(expr);
        self.meter = evaluator.meter;
        Ok(value?)
    }

    fn conditional(&mut self, [test, a, b]: &[Expr; 3]) -> Lowered<Term> {
        let test = self.number_of(test)?;
        let a = self.when(test, |this| this.lower(a))?;
        let otherwise = self.graph.not(test);
        match (a, self.when(otherwise, |this| this.lower(b))?) {
            (Some(a), Some(b)) => self.select(test, &a, &b),
            (a, b) => a.or(b).ok_or(Stop::Fails),
        }
    }

    /// The node of an integer, a boolean or a character.
    pub fn number(&mut self, term: &Term) -> Lowered<Node> {
        match self.graph.numbers(term) {
            Some((Some(_), numbers)) => Ok(numbers[0]),
            _ => Err(Stop::Unsupported),
        }
    }

    pub fn number_of(&mut self, expr: &Expr) -> Lowered<Node> {
        let term = self.lower(expr)?;
        self.number(&term)
    }

    /// The row and the column of a vector.
    pub fn parts(&mut self, term: &Term) -> Lowered<(Node, Node)> {
        match self.graph.numbers(term) {
            Some((None, numbers)) => Ok((numbers[0], numbers[1])),
            _ => Err(Stop::Unsupported),
        }
    }

    pub fn truth(&self, node: Node) -> Term {
        self.graph.scalar(Sort::Bool, node)
    }

    pub fn int(&self, node: Node) -> Term {
        self.graph.scalar(Sort::Int, node)
    }
}

/// Why an expression of some kind has no code, if its parts have.
fn obstacle(kind: &Kind) -> &'static str {
    match kind {
        Kind::Distances(_) => {
            "`distances` depends on the state here, so it searches anew each time"
        }
        Kind::Apply(..) => {
            "this operation has no bytecode for its operands, which have too many values to tabulate"
        }
        _ => "this chooses among values that are not made of numbers, and too many to tabulate",
    }
}
