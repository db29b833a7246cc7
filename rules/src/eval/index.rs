//! Indexes, which turn a search through a constant collection into a look-up.
//!
//! In `e in edges if e.from == v`, `e.from` is the key and `v` the probe. The members are sorted by
//! key once, and each search then visits only those that match, in their old order. Keys may be
//! several: `v in [e.a, e.b]`, or `e.a == v or e.b == v`.
//!
//! An index never hides an error. It is used only if every key has a value, and if nothing that
//! could fail is tested before the key.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::{Constants, Evaluator};
use crate::fault::Result;
use crate::meter::Meter;
use crate::tree::{Binder, Expr, Kind, Needs};
use crate::value::{Op, Set, Value};

/// A shorter collection is searched as it is.
const SHORTEST: u64 = 32;
/// The interpreter builds an index once a collection has been searched this often.
const SEARCHES: u32 = 3;
/// The most keys in an index: this many, and so many for each member that takes memory.
const KEYS: u64 = 1 << 20;
const KEYS_A_MEMBER: u64 = 16;

#[derive(Debug)]
pub(crate) struct Index {
    pub probe: Expr,
    /// How many locals are in scope where the probe stands. Its own binders come after them.
    pub scope: usize,
    pub keys: Arc<Set>,
    /// Where the places of each key start, and where those of the last end.
    pub starts: Vec<u32>,
    pub places: Vec<u32>,
    /// The address of a condition that every match passes.
    pub granted: Option<usize>,
}

impl Index {
    /// The places of the members that have a key.
    pub fn matches(&self, key: &Value) -> &[u32] {
        let Some(key) = self.keys.place(key) else { return &[] };
        &self.places[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

/// A search through the source of the first of some binders.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub binders: &'a [Binder],
    /// What is tested once all are bound, and must hold for anything to come of them.
    pub condition: Option<&'a Expr>,
    /// The local name that the first one binds.
    pub local: usize,
    pub source: &'a Value,
}

/// The index of each binder that has been met, by its address and its place in the spec.
#[derive(Debug, Default)]
pub(crate) struct Indexes(Mutex<HashMap<(usize, usize), Demand>>);

#[derive(Debug, Default)]
struct Demand {
    searches: u32,
    built: Option<Option<Arc<Index>>>,
}

impl Indexes {
    fn entries(&self) -> MutexGuard<'_, HashMap<(usize, usize), Demand>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Query<'_> {
    /// Whether it filters a long constant collection.
    #[inline]
    pub fn is_long(&self) -> bool {
        let binder = &self.binders[0];
        binder.source.needs == Needs::default() && self.source.len() >= SHORTEST
    }

    /// Its index, if it can have one and, unless it is wanted `at_once`, has earned it.
    pub fn index<'a>(
        &self,
        constants: &'a Constants,
        meter: &mut Meter<'a>,
        at_once: bool,
    ) -> Result<Option<Arc<Index>>> {
        let entries = || constants.indexes.entries();
        let key = (self.binders.as_ptr().addr(), self.binders[0].source.at);
        let is_common = || !constants.common.varies(self.indexed());
        match entries().entry(key).or_default() {
            Demand { built: Some(index), .. } => return Ok(index.clone()),
            Demand { searches, .. } if !at_once && *searches < SEARCHES && !is_common() => {
                *searches += 1;
                return Ok(None);
            }
            _ => {}
        }
        let common = Some(&constants.common.indexes).filter(|_| is_common());
        let known = common.and_then(|common| common.entries().get(&key)?.built.clone());
        let index = known.map_or_else(|| self.built(constants, meter), Ok)?;
        common.inspect(|common| {
            _ = common.entries().entry(key).or_default().built.get_or_insert(index.clone())
        });
        Ok(entries().entry(key).or_default().built.get_or_insert(index).clone())
    }

    /// The source, and all the keys that an index of it could have.
    fn indexed(&self) -> impl Iterator<Item = &Expr> {
        let joins = self.tests().into_iter().filter_map(|(test, _)| join(test, self.local));
        joins.flat_map(|join| join.keys).map(|(key, _)| key).chain([&self.binders[0].source])
    }

    fn built<'a>(
        &self,
        constants: &'a Constants,
        meter: &mut Meter<'a>,
    ) -> Result<Option<Arc<Index>>> {
        let mut evaluator = Evaluator::new(constants, &[], Meter::allowing(0));
        std::mem::swap(&mut evaluator.meter, meter);
        let index = self.best(&mut evaluator);
        *meter = evaluator.meter;
        Ok(index?.map(Arc::new))
    }

    /// The tests that come before any error could, each with the number of locals in its scope.
    fn tests(&self) -> Vec<(&Expr, usize)> {
        let mut tests = Vec::new();
        for (at, binder) in self.binders.iter().enumerate() {
            if at > 0 && !cannot_fail(&binder.source) {
                break;
            }
            let condition = self.condition.filter(|_| at + 1 == self.binders.len());
            let parts = binder.filter.iter().chain(condition).flat_map(conjuncts);
            tests.extend(parts.map(|test| (test, self.local + at + 1)));
        }
        tests.truncate(reached(tests.iter().map(|test| test.0)));
        tests
    }

    /// Of the indexes that are possible, the one with the most keys.
    fn best(&self, evaluator: &mut Evaluator<'_, '_>) -> Result<Option<Index>> {
        let mut best = None::<Index>;
        let tests = self.tests();
        let found =
            tests.iter().filter_map(|&(test, scope)| Some((join(test, self.local)?, scope)));
        for (join, scope) in found {
            match self.build(&join, scope, evaluator) {
                Err(fault) if fault.is_limit() => return Err(fault),
                Ok(Some(index))
                    if best.as_ref().is_none_or(|b| b.keys.len() < index.keys.len()) =>
                {
                    best = Some(index);
                }
                _ => {}
            }
        }
        Ok(best)
    }

    fn build(
        &self,
        join: &Join<'_>,
        scope: usize,
        evaluator: &mut Evaluator<'_, '_>,
    ) -> Result<Option<Index>> {
        let is_listed = matches!(self.source, Value::List(_));
        let most = KEYS + KEYS_A_MEMBER * if is_listed { self.source.len() } else { 0 };
        if self.source.len() > most {
            return Ok(None);
        }
        let mut pairs = Vec::new();
        evaluator.locals = vec![Value::Int(0); scope];
        for (member, place) in self.source.members().zip(0u32..) {
            evaluator.locals[self.local] = member;
            for &(key, is_collection) in &join.keys {
                let key = evaluator.value(key)?;
                if !is_collection {
                    evaluator.meter.push(&mut pairs, (key, place))?;
                } else if key.len().saturating_add(pairs.len() as u64) > most {
                    return Ok(None);
                } else {
                    key.members()
                        .try_for_each(|key| evaluator.meter.push(&mut pairs, (key, place)))?;
                }
            }
        }
        sort(&mut pairs);
        pairs.dedup();
        let (mut keys, mut starts) = (Vec::new(), vec![0]);
        for run in pairs.chunk_by(|a, b| a.0 == b.0) {
            starts.push(starts[keys.len()] + run.len() as u32);
            keys.push(run[0].0.clone());
        }
        Ok(Some(Index {
            probe: join.probe.clone(),
            scope,
            keys: Arc::new(Set::new(keys, &mut evaluator.meter)?),
            starts,
            places: pairs.iter().map(|pair| pair.1).collect(),
            granted: join.granted.map(Expr::address),
        }))
    }
}

/// Integers, the usual keys, sort several times faster as such.
fn sort(pairs: &mut [(Value, u32)]) {
    let plain = pairs.iter().map(|(key, place)| Some((key.int().ok()?, *place)));
    let Some(mut plain) = plain.collect::<Option<Vec<_>>>() else { return pairs.sort() };
    plain.sort_unstable_by_key(|&(key, place)| i128::from(key) << 32 | i128::from(place));
    pairs.iter_mut().zip(plain).for_each(|(pair, (key, place))| *pair = (Value::Int(key), place));
}

/// A member can pass some tests only if the probe is among its keys.
struct Join<'a> {
    probe: &'a Expr,
    /// Each gives a key or, if so marked, a collection of them.
    keys: Vec<(&'a Expr, bool)>,
    /// The test that says just that.
    granted: Option<&'a Expr>,
}

/// The sides of an `and`, and theirs.
fn conjuncts(test: &Expr) -> Vec<&Expr> {
    test.as_and().map_or_else(|| vec![test], |sides| sides.map(conjuncts).concat())
}

/// How many of some tests are sure to be reached without an error.
fn reached<'a>(tests: impl Iterator<Item = &'a Expr>) -> usize {
    tests.take_while(|test| cannot_fail(test)).count() + 1
}

fn join(test: &Expr, local: usize) -> Option<Join<'_>> {
    let is_key = |expr: &Expr| expr.needs == Needs { locals: 1 << local, ..Needs::default() };
    let is_probe = |Expr { needs, .. }: &Expr| {
        needs.locals >> local == 0 && !needs.input && *needs != Needs::default()
    };
    let (probe, key) = match &test.kind {
        Kind::Apply(Op::Equal, sides) if is_key(&sides[0]) => (&sides[1], (&sides[0], false)),
        Kind::Apply(op @ (Op::Equal | Op::In), sides) => (&sides[0], (&sides[1], *op == Op::In)),
        _ => {
            let sides = test.as_or()?;
            let [left, mut right] = sides.map(|side| {
                let tests = conjuncts(side);
                let tests = tests.iter().take(reached(tests.iter().copied()));
                tests.filter_map(|test| join(test, local)).collect::<Vec<_>>()
            });
            return left.into_iter().find_map(|left| {
                let at = right.iter().position(|right| is_same(left.probe, right.probe))?;
                let right = right.swap_remove(at);
                let granted = [left.granted, right.granted].map(|test| test.map(Expr::address));
                let is_exact = granted == sides.map(|side| Some(side.address()));
                let keys = [left.keys, right.keys].concat();
                Some(Join { probe: left.probe, keys, granted: is_exact.then_some(test) })
            });
        }
    };
    (is_probe(probe) && is_key(key.0)).then(|| Join { probe, keys: vec![key], granted: Some(test) })
}

fn is_same(a: &Expr, b: &Expr) -> bool {
    let is_alike = match (&a.kind, &b.kind) {
        (Kind::Literal(x), Kind::Literal(y)) => a.ty == b.ty && x == y,
        (Kind::Constant(x), Kind::Constant(y))
        | (Kind::Local(x), Kind::Local(y))
        | (Kind::Variable(x), Kind::Variable(y)) => x == y,
        (Kind::Apply(x, _), Kind::Apply(y, _)) => x == y,
        (Kind::Call(x, _), Kind::Call(y, _)) => Arc::ptr_eq(x, y),
        _ => false,
    };
    let (a, b) = (a.kind.parts(), b.kind.parts());
    is_alike && a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| is_same(a, b))
}

fn cannot_fail(expr: &Expr) -> bool {
    use Op::*;
    let is_total = match &expr.kind {
        Kind::Literal(_) | Kind::Constant(_) | Kind::Local(_) | Kind::Variable(_) | Kind::If(_) => {
            true
        }
        Kind::Apply(op, _) => matches!(
            op,
            Not | Equal
                | Unequal
                | Less
                | AtMost
                | Greater
                | AtLeast
                | In
                | Field(_)
                | Len
                | Vector
                | List
                | Set
                | Record(_)
        ),
        _ => false,
    };
    is_total && expr.kind.parts().into_iter().all(cannot_fail)
}
