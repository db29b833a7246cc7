//! Bytecode for the inner loops of constants, such as a test of every cell under every position of
//! a raft. The local names that a reduction uses are given to it as the words of a state.

use foldhash::HashMap;

use super::graph::{Bounds, Form};
use super::lower::{Lowering, Sort, Term};
use super::stop::{Lowered, Stop};
use super::{COPIES, Formula, attempt, formula};
use crate::check::Type;
use crate::fault::Result;
use crate::state::State;
use crate::tree::Expr;
use crate::value::Value;
use crate::world::World;

/// A reduction is compiled once it has been evaluated this often.
const HOT: u32 = 64;
/// Code is made for numbers within these bounds, which spares it most checks for overflow.
const MODEST: Bounds = Bounds::new(i32::MIN as i64, i32::MAX as i64);

#[derive(Default)]
struct Heat {
    evaluations: u32,
    /// Code, and the sort of each local that it was made for.
    compiled: Option<(Formula, Vec<Option<Sort>>)>,
}

/// Compiles the reductions that are met often while one constant is evaluated.
pub(crate) struct Folder<'w> {
    world: &'w World,
    heat: HashMap<*const Expr, Heat>,
}

impl<'w> Folder<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, heat: HashMap::default() }
    }

    /// The value of a reduction, if code has it.
    pub fn value(&mut self, expr: &Expr, locals: &[Value]) -> Result<Option<Value>> {
        let sort = match expr.ty {
            Type::Int => Sort::Int,
            Type::Bool => Sort::Bool,
            _ => return Ok(None),
        };
        let heat = self.heat.entry(expr).or_default();
        heat.evaluations = heat.evaluations.saturating_add(1);
        if heat.evaluations == HOT {
            let formula =
                attempt(self.world, &COPIES[1..], |lowering| compile(expr, locals, lowering))?;
            heat.compiled = formula.map(|formula| (formula, locals.iter().map(Sort::of).collect()));
        }
        let Some((formula, sorts)) = &heat.compiled else { return Ok(None) };
        let mut words = Vec::new();
        for (local, value) in locals.iter().enumerate().filter(|&(at, _)| expr.uses_local(at)) {
            match numbers(value).filter(|_| Sort::of(value) == sorts[local]) {
                Some(numbers) => words.extend(numbers.map(|number| number as u64)),
                None => return Ok(None),
            }
        }
        let arguments = State { first: 0, rest: words.into() };
        Ok(formula.run(&arguments, &self.world.search).map(|code| sort.value(code)))
    }
}

/// The two words of a modest scalar or vector.
fn numbers(value: &Value) -> Option<[i64; 2]> {
    let numbers: [i64; 2] = value.vector().or(value.code().map(|code| (code, 0)))?.into();
    numbers.iter().all(|&number| MODEST.hull(Bounds::of(number)) == MODEST).then_some(numbers)
}

fn compile(expr: &Expr, locals: &[Value], lowering: &mut Lowering<'_>) -> Lowered<Formula> {
    let mut words = 1;
    for (local, value) in locals.iter().enumerate() {
        if !expr.uses_local(local) {
            lowering.locals.push(Term::Known(value.clone()));
            continue;
        }
        numbers(value).ok_or(Stop::Unsupported)?;
        let (sort, graph) = (Sort::of(value), &mut lowering.graph);
        let nodes = [words, words + 1].map(|word| {
            let word = graph.make(Form::Word(word));
            graph.assume(word, if sort == Some(Sort::Bool) { Bounds::TRUTH } else { MODEST })
        });
        lowering.locals.push(graph.term(sort, &nodes));
        words += 2;
    }
    formula(expr, words, lowering)
}
