//! The first stage: from checked expressions to terms, by partial evaluation.
//!
//! Whatever does not depend on the state is evaluated at once, and functions are inlined. What
//! could be an error is collected as a condition beside the value. Code that finds such a
//! condition false gives up, and the evaluator then finds the right result or words the error.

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

pub(crate) use ground::Grounding;
pub(crate) use term::{Sort, Term};

use std::mem::{replace, take};

use foldhash::HashMap;

use self::lookup::{Locator, Purpose};
use crate::compile::graph::{Graph, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::meter::Meter;
use crate::tree::{Expr, Kind};
use crate::value::Value;
use crate::world::World;

/// The budgets of one attempt at compiling: nodes, their depth, and steps.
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
    /// By address. Each entry holds its value, so that the address is not used again.
    pub locators: HashMap<(*const (), Purpose), (Value, Option<Locator>)>,
    steps: u64,
}

impl<'w> Lowering<'w> {
    pub fn new(world: &'w World, copies: u64) -> Lowered<Self> {
        let mut this = Self {
            world,
            graph: Graph::new(),
            meter: Meter::new(&world.search),
            state: Vec::new(),
            locals: Vec::new(),
            checks: Vec::new(),

            copies,
            locators: HashMap::default(),
            steps: 0,
        };
        let words = this.words();
        let variables = world.layout.variables.iter();
        this.state = variables.map(|placed| this.read(placed, &words)).collect::<Lowered<_>>()?;
        Ok(this)
    }

    /// Counts work against the budgets and the user's limits.
    pub fn spend(&mut self, steps: u64) -> Lowered<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MOST_STEPS
            || self.graph.size() > MOST_NODES
            || self.graph.depth > DEEPEST_NODE
        {
            return Err(Stop::Unsupported);
        }
        Ok(self.meter.spend(steps)?)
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

    pub fn lower(&mut self, expr: &Expr) -> Lowered<Term> {
        self.spend(4)?;
        let mut locals = self.locals.iter().enumerate();
        if !expr.needs.state
            && locals.all(|(at, term)| term.known().is_some() || !expr.uses_local(at))
        {
            return self.fold(expr).map(Term::Known);
        }
        match &expr.kind {
            Kind::Local(index) => Ok(self.locals[*index].clone()),
            Kind::Variable(index) => Ok(self.state[*index].clone()),
            Kind::Apply(op, operands) => {
                let operands = self.all(operands)?;
                self.apply(op, &operands)
            }
            Kind::If(parts) => self.conditional(parts),
            Kind::Call(body, arguments) => {
                let arguments = self.all(arguments)?;
                let outer = replace(&mut self.locals, arguments);
                let term = self.lower(body);
                self.locals = outer;
                term
            }
            Kind::Reduce(reduce) => self.reduce(reduce),
            _ => Err(Stop::Unsupported),
        }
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
