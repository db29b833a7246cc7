//! Bytecode for the inner loops of constants, such as a test of every cell under every position of
//! a raft, or of every pair of words.
//!
//! The local names that a loop uses are given to it as the words of a state: a number as itself,
//! and any other value by its place in a constant.

use foldhash::HashMap;
use statewave_task::State;

use super::graph::{Bounds, Form, Node};
use super::lower::{Lowering, Shared, Sort, Term};
use super::stop::{Allowance, Lowered, Stop};
use super::{COPIES, Formula, attempt, first_allowance, formula};
use crate::eval::Shortcut;
use crate::fault::Result;
use crate::tree::{Binder, Expr};
use crate::types::Type;
use crate::value::{Set, Value};
use crate::world::World;

/// A reduction is compiled once it has been evaluated this often, and a filter once it has been
/// tested so often.
const HOT_REDUCTION: u64 = 64;
const HOT_FILTER: u64 = 1 << 14;
/// The most forms of its locals that one loop is compiled for.
const MOST_FORMS: usize = 8;
/// Code is made for numbers within these bounds, which spares it most checks for overflow.
const MODEST: Bounds = Bounds::new(i32::MIN as i64, i32::MAX as i64);

/// How a local is passed to code, in two words.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passed {
    Unused,
    /// A scalar of some sort, or a vector.
    Numbers(Option<Sort>),
    Constant(usize),
    MemberOf(usize),
}

/// A loop, for one form of its locals.
struct Site {
    locals: Vec<Passed>,
    /// The work done without code, and how much calls for the next attempt at compiling.
    heat: u64,
    due: u64,
    allowance: Allowance,
    code: Option<Formula>,
}

/// Evaluates a constant of `[let]`.
pub(crate) fn fold(world: &World, expr: &Expr) -> Result<Value> {
    let mut folder = Folder::new(world);
    let mut evaluator = world.evaluator(&[]);
    evaluator.shortcut = Some(&mut folder);
    evaluator.value(expr)
}

/// Compiles the loops that are met often while one constant is evaluated.
struct Folder<'w> {
    world: &'w World,
    sites: HashMap<usize, Vec<Site>>,
    /// The constants and their members, by address, with their places.
    known: Option<HashMap<usize, (Passed, i64)>>,
    /// How often they were wanted. A few times do not repay listing them.
    misses: u64,
    /// The locals of the latest call.
    passed: Vec<Passed>,
}

impl Shortcut for Folder<'_> {
    fn reduction(&mut self, expr: &Expr, locals: &[Value]) -> Result<Option<Value>> {
        let sort = match expr.ty {
            Type::Int => Sort::Int,
            Type::Bool => Sort::Bool,
            _ => return Ok(None),
        };
        let lower = |lowering: &mut Lowering<'_>| lowering.number_of(expr);
        let code = self.run((expr.address(), expr), locals, 0, (1, HOT_REDUCTION), &lower)?;
        Ok(code.map(|code| sort.value(code)))
    }

    fn next_passing(
        &mut self,
        binder: &Binder,
        source: &Value,
        from: u64,
        locals: &[Value],
    ) -> Result<Option<u64>> {
        let (Some(filter), Ok(len)) = (&binder.filter, i32::try_from(source.len())) else {
            return Ok(None);
        };
        let lower = |lowering: &mut Lowering<'_>| {
            let from = lowering.graph.make(Form::Word(0));
            let from = lowering.graph.assume(from, Bounds::new(0, len.into()));
            lowering.next_passing(binder, source, from)
        };
        // The filter may be a site of its own, but a collection never is.
        let (site, heat) = ((binder.source.address(), filter), source.len().min(HOT_FILTER / 4));
        Ok(self.run(site, locals, from, (heat, HOT_FILTER), &lower)?.map(|place| place as u64))
    }
}

impl<'w> Folder<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, sites: HashMap::default(), known: None, misses: 0, passed: Vec::new() }
    }

    /// The number that `lower` describes, from the locals that `expr` uses and a first word, if
    /// there is code for it by now.
    fn run(
        &mut self,
        (site, expr): (usize, &Expr),
        locals: &[Value],
        first: u64,
        (heat, hot): (u64, u64),
        lower: &dyn Fn(&mut Lowering<'_>) -> Lowered<Node>,
    ) -> Result<Option<i64>> {
        let Some(rest) = self.pass(expr, locals) else { return Ok(None) };
        let (world, passed, sites) =
            (self.world, &self.passed, self.sites.entry(site).or_default());
        let place = sites.iter().position(|site| site.locals == *passed).unwrap_or(sites.len());
        if place == sites.len() && place < MOST_FORMS {
            let allowance = first_allowance(world);
            sites.push(Site { locals: passed.clone(), heat: 0, due: hot, allowance, code: None });
        }
        let Some(site) = sites.get_mut(place) else { return Ok(None) };
        site.heat += heat;
        if site.heat >= site.due {
            let compile = |lowering: &mut Lowering<'_>| {
                let words = bind(passed, lowering)?;
                formula(words, lowering, lower)
            };
            site.due = u64::MAX;
            match attempt(world, &COPIES[1..], site.allowance, compile) {
                Ok(code) => site.code = Some(code),
                Err(Stop::Limit(fault)) => return Err(fault),
                Err(Stop::Postponed) => {
                    (site.due, site.allowance) = (site.heat * 16, site.allowance.next())
                }
                Err(_) => {}
            }
        }
        Ok(site.code.as_ref().and_then(|code| code.run(&State { first, rest }, &world.search)))
    }

    /// The words for the locals that an expression uses, if all can be passed.
    fn pass(&mut self, expr: &Expr, locals: &[Value]) -> Option<Box<[u64]>> {
        let used = expr.needs.locals & ((1u128 << locals.len()) - 1) as u64;
        let mut words = Vec::with_capacity(2 * used.count_ones() as usize);
        self.passed.clear();
        for (local, value) in locals.iter().enumerate() {
            let (passed, numbers) = match value.vector().or(value.code().map(|code| (code, 0))) {
                _ if !expr.uses_local(local) => {
                    self.passed.push(Passed::Unused);
                    continue;
                }
                Some(numbers) => (Passed::Numbers(Sort::of(value)), numbers.into()),
                None if self.misses < HOT_REDUCTION => {
                    self.misses += 1;
                    return None;
                }
                None => {
                    let known = self.known.get_or_insert_with(|| addresses(self.world));
                    known.get(&value.address()?).map(|&(passed, place)| (passed, [place, 0]))?
                }
            };
            if numbers.iter().any(|&number| MODEST.hull(Bounds::of(number)) != MODEST) {
                return None;
            }
            self.passed.push(passed);
            words.extend(numbers.map(|number| number as u64));
        }
        Some(words.into())
    }
}

fn addresses(world: &World) -> HashMap<usize, (Passed, i64)> {
    let mut known = HashMap::default();
    for (index, constant) in world.constants.named.iter().enumerate().rev() {
        known.extend(constant.address().map(|address| (address, (Passed::Constant(index), 0))));
        let members = match constant {
            Value::List(list) => &list.items[..],
            Value::Set(set) if let Set::Sorted(list) = &**set => &list.items,
            _ => &[],
        };
        let place = |(member, place): (&Value, i64)| {
            Some((member.address()?, (Passed::MemberOf(index), place)))
        };
        known.extend(members.iter().zip(0..).filter_map(place));
    }
    known
}

/// Gives the locals their terms, and returns the number of words.
fn bind(locals: &[Passed], lowering: &mut Lowering<'_>) -> Lowered<usize> {
    let (constants, mut words) = (&lowering.world.constants.named, 1);
    for &passed in locals {
        let bounds = match passed {
            Passed::Numbers(Some(Sort::Bool)) => Bounds::TRUTH,
            Passed::Numbers(Some(Sort::Char)) => Bounds::new(0, u32::from(char::MAX).into()),
            Passed::MemberOf(index) => Bounds::new(0, constants[index].len() as i64 - 1),
            _ => MODEST,
        };
        let nodes = [words, words + 1].map(|word| {
            let word = lowering.graph.make(Form::Word(word));
            lowering.graph.assume(word, bounds)
        });
        let term = match passed {
            Passed::Unused => Term::Known(Value::Int(0)),
            Passed::Numbers(sort) => lowering.graph.term(sort, &nodes),
            Passed::Constant(index) => Term::Known(constants[index].clone()),
            Passed::MemberOf(index) => lowering.member_at(&constants[index], nodes[0])?,
        };
        lowering.locals.push(term);
        words += if passed == Passed::Unused { 0 } else { 2 };
    }
    Ok(words)
}
