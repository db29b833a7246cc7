//! Tests for a character that the input cannot hold, such as `map[p] == '0'` where it has `O`.
//!
//! Each expression is given the characters that its value can contain, which start from the
//! alphabets of `input` and from literals.

use std::collections::{BTreeMap, BTreeSet};

use statewave::text::quote;

use crate::spec::Constant;
use crate::tree::{Binder, Expr, Kind, Needs, Reading};
use crate::types::Type;
use crate::value::Op;
use crate::world::World;

/// Functions are followed at each call, which could take for ever.
const MOST_VISITS: u32 = 1 << 21;

/// The characters that a value can contain.
#[derive(Clone, Default)]
struct Letters {
    chars: BTreeSet<char>,
    /// Whether some come from the input.
    are_read: bool,
    /// Where the spec states them, if it is just those, and no choice among them.
    stated: Option<usize>,
}

/// `None` where they could be any.
type Possible = Option<Letters>;

struct Tracer<'w> {
    world: &'w World,
    constants: Vec<Possible>,
    variables: Vec<Possible>,
    /// By the place where some characters are stated: those that no test of them could meet, and
    /// the alphabet that the tests met instead.
    tests: BTreeMap<usize, (BTreeSet<char>, BTreeSet<char>)>,
    visits: u32,
}

pub(super) fn hints(world: &World) -> Vec<String> {
    let (spec, (constants, variables, tests, visits)) = (&world.spec, Default::default());
    let mut walk = Tracer { world, constants, variables, tests, visits };
    let read =
        spec.cases.iter().flat_map(|cases| [None].into_iter().chain(cases.input.iter().map(Some)));
    let defined = spec.constants.iter().map(|Constant { value, .. }| Some(value));
    for expr in spec.input.iter().map(Some).chain(read).chain(defined) {
        let letters = expr.and_then(|expr| walk.letters(expr, &mut Vec::new()));
        walk.constants.push(letters);
    }
    for variable in &spec.variables {
        let mut locals = Vec::new();
        walk.bind(variable.index.as_slice(), &mut locals);
        walk.letters(&variable.starts, &mut locals);
        let letters = walk.letters(&variable.domain, &mut locals);
        walk.variables.push(letters);
    }
    for action in &spec.actions {
        let mut locals = Vec::new();
        walk.bind(&action.binders, &mut locals);
        // The expressions of other effects have local names of their own.
        let writes = action.plain().map(|_| action.effect.exprs()).into_iter().flatten();
        for expr in writes.chain(&action.guard).chain([&action.cost]) {
            walk.letters(expr, &mut locals);
        }
    }
    let end = &spec.ending;
    for expr in
        [&end.reached, &end.won, &end.always, &end.heuristic, &end.worth].into_iter().flatten()
    {
        walk.letters(expr, &mut Vec::new());
    }
    let hint = |(at, (absent, alphabet)): (usize, (BTreeSet<char>, BTreeSet<char>))| {
        let [absent, alphabet] = [absent, alphabet].map(|chars| quote(&String::from_iter(chars)));
        let place = spec.source.place(at);
        format!(
            "{place}: this tests for {absent}, which is outside the input's alphabet {alphabet}"
        )
    };
    let tests = walk.tests.into_iter().filter(|(_, (absent, _))| !absent.is_empty());
    tests.filter(|_| walk.visits < MOST_VISITS).map(hint).collect()
}

fn union(all: impl IntoIterator<Item = Possible>) -> Possible {
    all.into_iter().try_fold(Letters::default(), |mut union, letters| {
        let Letters { chars, are_read, .. } = letters?;
        union.chars.extend(chars);
        Some(Letters { are_read: union.are_read || are_read, ..union })
    })
}

impl Tracer<'_> {
    fn bind(&mut self, binders: &[Binder], locals: &mut Vec<Possible>) {
        for binder in binders {
            let letters = self.letters(&binder.source, locals);
            locals.push(letters);
            binder.filter.iter().for_each(|filter| _ = self.letters(filter, locals));
        }
    }

    fn all<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        locals: &mut Vec<Possible>,
    ) -> Vec<Possible> {
        exprs.into_iter().map(|expr| self.letters(expr, locals)).collect()
    }

    fn letters(&mut self, expr: &Expr, locals: &mut Vec<Possible>) -> Possible {
        self.visits = (self.visits < MOST_VISITS).then_some(self.visits + 1)?;
        let outer = locals.len();
        let letters = match &expr.kind {
            Kind::Literal(value) => Some(Letters {
                chars: value.chars().iter().copied().collect(),
                are_read: false,
                stated: Some(expr.at),
            }),
            Kind::Constant(index) => self.constants.get(*index).cloned().flatten(),
            Kind::Local(index) => locals.get(*index).cloned().flatten(),
            Kind::Variable(index) => self.variables.get(*index).cloned().flatten(),
            Kind::Apply(op, operands) => {
                let letters = self.all(operands, locals);
                self.apply(op, letters, expr.at)
            }
            Kind::If(parts) => union(self.all(&**parts, locals)),
            Kind::Call(body, arguments) => {
                let mut arguments = self.all(arguments, locals);
                self.letters(body, &mut arguments)
            }
            Kind::Reduce(reduce) => {
                let otherwise = self.all(&reduce.otherwise, locals);
                self.bind(&reduce.binders, locals);
                union(otherwise.into_iter().chain([self.letters(&reduce.item, locals)]))
            }
            Kind::Distances(graph) => {
                let starts = self.letters(&graph.starts, locals);
                self.bind(std::slice::from_ref(&graph.nodes), locals);
                self.bind(&graph.binders, locals);
                union([starts, self.letters(&graph.step, locals)])
            }
            Kind::Recurrence(table) => {
                let keys = self.letters(&table.keys, locals);
                union([keys.clone(), self.letters(&table.entry, &mut vec![None, keys])])
            }
            Kind::Read(
                Reading::Letter | Reading::Word | Reading::Words | Reading::Grid,
                arguments,
            ) => self.alphabet(&arguments[0]),
            Kind::Read(Reading::Part(_), inside) => union(self.all(inside, locals)),
            _ => None,
        };
        locals.truncate(outer);
        if has_text(&expr.ty) { letters } else { Some(Letters::default()) }
    }

    fn alphabet(&self, alphabet: &Expr) -> Possible {
        let is_constant = alphabet.needs == Needs::default();
        let alphabet = is_constant.then(|| self.world.evaluator(&[]).value(alphabet))?.ok()?;
        Some(Letters {
            chars: alphabet.chars().iter().copied().collect(),
            are_read: true,
            stated: None,
        })
    }

    fn apply(&mut self, op: &Op, letters: Vec<Possible>, at: usize) -> Possible {
        match op {
            Op::Equal | Op::Unequal | Op::In => {
                self.test(&letters[0], &letters[1]);
                self.test(&letters[1], &letters[0]);
            }
            Op::Cells | Op::Find | Op::Count if letters.len() > 1 => {
                self.test(&letters[0], &letters[1]);
            }
            Op::List | Op::Set
                if letters.iter().all(|it| it.as_ref().is_some_and(|it| it.stated.is_some())) =>
            {
                return Some(Letters { stated: Some(at), ..union(letters)? });
            }
            Op::Arrow | Op::Join | Op::Lower | Op::Text | Op::Upper => return None,
            _ => {}
        }
        union(letters)
    }

    /// Notes a test of some value against one that the spec states.
    fn test(&mut self, tested: &Possible, wanted: &Possible) {
        let Some(Letters { chars: wanted, stated: Some(at), .. }) = wanted else { return };
        let (absent, alphabet) =
            self.tests.entry(*at).or_insert_with(|| (wanted.clone(), BTreeSet::new()));
        match tested {
            Some(Letters { chars, are_read: true, .. }) => {
                absent.retain(|ch| !chars.contains(ch));
                alphabet.extend(chars);
            }
            _ => absent.clear(),
        }
    }
}

fn has_text(ty: &Type) -> bool {
    match ty {
        Type::Int | Type::Decimal | Type::Bool | Type::Vector => false,
        Type::List(member) | Type::Set(member) => has_text(member),
        _ => true,
    }
}
