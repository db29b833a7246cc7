//! The normal form against arithmetic done literally.

use std::sync::Arc;

use fastrand::Rng;

use super::{Expr, Exprs, Substitution};
use crate::{Arith, Bounds, Lookup};

const MOST: [i64; 4] = [1, 1, 3, 4];

fn states() -> Vec<[i64; 4]> {
    (0..80).map(|n| [n % 2, n / 2 % 2, n / 4 % 4, n / 16]).collect()
}

fn declared() -> Exprs {
    let mut exprs = Exprs::default();
    MOST.iter().for_each(|&most| _ = exprs.declare(most));
    exprs
}

/// A random expression, and its value in each state.
fn random(exprs: &mut Exprs, rng: &mut Rng, depth: u32) -> (Expr, Vec<i64>) {
    use Arith::*;
    if depth == 0 || rng.u8(..8) == 0 {
        let (variable, number) = (rng.usize(..4), rng.i64(-2..5));
        let number = if rng.u8(..20) == 0 { [i64::MIN, i64::MAX][variable % 2] } else { number };
        return match rng.u8(..3) {
            0 => (exprs.constant(number), vec![number; 80]),
            _ => (exprs.variable(variable), states().iter().map(|s| s[variable]).collect()),
        };
    }
    let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| random(exprs, rng, depth - 1));
    let each = |f: &dyn Fn(i64, i64, i64) -> i64| (0..80).map(|i| f(x[i], y[i], z[i])).collect();
    match rng.u8(..12) {
        0 => (exprs.not(a), each(&|x, _, _| (x == 0).into())),
        1 => (exprs.all([a, b, c]), each(&|x, y, z| (x != 0 && y != 0 && z != 0).into())),
        2 => (exprs.any([a, b]), each(&|x, y, _| (x != 0 || y != 0).into())),
        3 => (exprs.select(a, b, c), each(&|x, y, z| if x != 0 { y } else { z })),
        4 => (exprs.pick(a, vec![b, c]), each(&|x, y, z| *[y, z].get(x as usize).unwrap_or(&0))),
        5 => {
            let bounds = Bounds::new(rng.i64(-2..3), rng.i64(0..5));
            (exprs.within(a, bounds), each(&|x, _, _| bounds.contains(x).into()))
        }
        6 => {
            let table = Arc::new(Lookup::new(0, [3, 1, -4, 1]));
            let place = exprs.add_table(Arc::clone(&table));
            (exprs.lookup(place, a), each(&|x, _, _| table.get(x)))
        }
        _ => {
            let all = [Add, Add, Sub, Sub, Mul, Div, Mod, Min, Max, Gap, And, Or, Xor, Shr];
            let tests = [Eq, Ne, Lt, Le, Gt, Ge];
            let arith = *rng.choice(all.iter().chain(&tests).collect::<Vec<_>>()).unwrap();
            (exprs.binary(arith, a, b), each(&|x, y, _| arith.apply(x, y)))
        }
    }
}

#[test]
fn building_substituting_and_bounding_keep_the_value() {
    for seed in 0..3000 {
        let (mut exprs, mut rng) = (declared(), Rng::with_seed(seed));
        let (expr, expected) = random(&mut exprs, &mut rng, 1 + seed as u32 % 4);
        for (state, expected) in states().into_iter().zip(expected) {
            assert_eq!(exprs.value(expr, &|v| state[v]), expected, "seed {seed} in {state:?}");
            assert!(exprs.bounds(expr).contains(expected), "seed {seed}");
            let ranges = state.map(|held| Bounds::new(held - rng.i64(0..=held), held));
            assert!(exprs.range(expr, &ranges).contains(expected), "seed {seed}");
            let variable = rng.usize(..4);
            let mut fixing = Substitution::of_values(&mut exprs, [(variable, state[variable])]);
            let fixed = fixing.apply(&mut exprs, expr);
            assert!(!exprs.reads([fixed]).contains(&variable), "seed {seed}");
            assert_eq!(exprs.value(fixed, &|v| state[v]), expected, "seed {seed}");
        }
    }
}

#[test]
fn one_condition_has_one_form() {
    let mut exprs = declared();
    let [a, b, x, y] = [0, 1, 2, 3].map(|variable| exprs.variable(variable));
    let (less, next) = (exprs.binary(Arith::Lt, x, y), exprs.offset(x, 1));
    let exceeds = exprs.binary(Arith::Gt, next, y);
    assert_eq!(exprs.not(exceeds), less);
    assert_eq!(exprs.all([less, exceeds]), Expr::FALSE);
    let count = exprs.sum(0, [(a, 1), (b, 1)]);
    assert_eq!(exprs.is(count, 2), exprs.all([b, a]));
}
