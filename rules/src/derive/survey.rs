//! What a glance at a spec's expressions tells of the price of searching it.

use foldhash::HashSet;

use crate::spec::Spec;
use crate::tree::{Binder, Expr, Kind};
use crate::value::{Op, Value};

/// Whether an action fills a region or measures distances that depend on the state.
pub(super) fn floods(spec: &Spec) -> bool {
    any_part(of_actions(spec), &|expr| {
        expr.memo.is_none() && matches!(expr.kind, Kind::Apply(Op::Reach, _) | Kind::Distances(_))
    })
}

/// How many of the cases of an input are sure to share their tables, given the values read for
/// each: all if they differ only in their starts, and otherwise one.
pub(crate) fn sharers(spec: &Spec, cases: &[Vec<Value>]) -> u64 {
    let Some(first) = cases.first() else { return 1 };
    let differs = |at: usize| cases.iter().any(|case| case[at] != first[at]);
    let mut varying: Vec<_> = (0..first.len()).map(differs).collect();
    let varies = |exprs, varying: &[bool]| {
        any_part(exprs, &|expr| matches!(expr.kind, Kind::Constant(at) if varying[at]))
    };
    for constant in &spec.constants {
        varying.push(varies(vec![&constant.value], &varying));
    }
    let mut rules = of_actions(spec);
    rules.extend(spec.ending.reached.iter().chain(&spec.ending.always));
    for variable in &spec.variables {
        rules.extend(variable.index.iter().flat_map(Binder::parts).chain([&variable.domain]));
    }
    if varies(rules, &varying) { 1 } else { cases.len() as u64 }
}

fn of_actions(spec: &Spec) -> Vec<&Expr> {
    let mut exprs = Vec::new();
    for action in &spec.actions {
        exprs.extend(action.binders.iter().flat_map(Binder::parts).chain(&action.guard));
        exprs.extend(action.effect.exprs());
        exprs.push(&action.cost);
    }
    exprs
}

/// Whether a test holds anywhere in some expressions, or in the functions that they call.
fn any_part(mut open: Vec<&Expr>, test: &dyn Fn(&Expr) -> bool) -> bool {
    let mut called = HashSet::default();
    while let Some(expr) = open.pop() {
        match &expr.kind {
            _ if test(expr) => return true,
            Kind::Call(body, _) if called.insert(&raw const **body) => open.push(body),
            _ => {}
        }
        open.extend(expr.kind.parts());
    }
    false
}
