//! Random tasks of the kinds that the passes are for. Many have a flaw that a pass must notice.

use fastrand::Rng;
use statewave_task::{Arith, Bounds, Expr, Task, Var};

use super::build::Builder;

fn one_in(rng: &mut Rng, times: u8) -> bool {
    rng.u8(..times) == 0
}

/// What letting time pass costs: nothing where there is a score.
fn minute_cost(it: &Builder) -> Expr {
    if it.task.is_scored { Expr::ZERO } else { Expr::TRUE }
}

/// Sometimes adds a move, or a condition of one, that follows no pattern.
fn spoil(it: &mut Builder, rng: &mut Rng) {
    let (count, operators) = (it.task.variables.len(), it.task.operators.len());
    let [tested, written] = [(); 2].map(|()| rng.usize(..count));
    let [number, new] =
        [tested, written].map(|variable| rng.i64(0..=it.task.domain(variable).most));
    let test =
        it.within(tested, [Bounds::of, Bounds::at_least, Bounds::at_most][rng.usize(..3)](number));
    match rng.u8(..9) {
        0 if operators > 0 => {
            let operator = &mut it.task.operators[rng.usize(..operators)];
            operator.condition = it
                .task
                .exprs
                .all([operator.condition, if operator.fails { Expr::TRUE } else { test }]);
        }
        1 => {
            let effect = it.set(written, new);
            it.operator([test], [effect], rng.i64(0..3));
        }
        2 => {
            let effect = it.add(written, [-1, 1][rng.usize(..2)]);
            it.operator([test], [effect], rng.i64(0..3));
        }
        _ => {}
    }
}

/// For each of four directions, where it leads from each place, or -1. Most places are corridors.
fn map(rng: &mut Rng, places: usize, more: usize) -> [Vec<i64>; 4] {
    let mut ways = [(); 4].map(|()| vec![-1; places]);
    let tree = (1..places).map(|to| (if rng.u8(..5) > 0 { to - 1 } else { rng.usize(..to) }, to));
    let mut edges: Vec<_> = tree.collect();
    edges.extend((0..more).map(|_| (rng.usize(..places), rng.usize(..places))));
    for (from, to) in
        edges.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).filter(|it| it.0 != it.1)
    {
        if let Some(way) = ways.iter_mut().find(|way| way[from] < 0) {
            way[from] = to as i64;
        }
    }
    ways
}

/// Walkers fetch keys and pass doors, perhaps against a clock.
pub(super) fn errands(rng: &mut Rng) -> Task {
    let (mut it, robots) = (Builder::default(), [1, 1, 1, 2, 3][rng.usize(..5)]);
    let places = [rng.i64(10..24), rng.i64(9..13), 6][robots - 1];
    let more = rng.usize(..4);
    let ways = map(rng, places as usize, more);
    it.task.is_scored = robots == 1 && one_in(rng, 3);
    let at: Vec<_> = (0..robots)
        .map(|r| it.variable(&format!("at{r}"), places - 1, rng.i64(0..places)))
        .collect();
    let keys: Vec<_> =
        (0..rng.usize(2..4)).map(|k| it.variable(&format!("key{k}"), 1, 0)).collect();
    let spots: Vec<_> = keys.iter().map(|_| [rng.i64(0..places), rng.i64(0..2 * places)]).collect();
    let limit = rng.i64(6..25);
    let clock =
        (robots == 1 && (it.task.is_scored || rng.bool())).then(|| it.variable("clock", limit, 0));
    let (picks_up, is_weighted, is_guarded) = (rng.bool(), one_in(rng, 3), !one_in(rng, 8));
    let lengths: Vec<_> =
        (0..places).map(|_| if is_weighted { rng.i64(0..4) } else { 1 }).collect();
    let tolls: Vec<_> = lengths
        .iter()
        .map(|&length| if is_weighted && one_in(rng, 4) { 4 } else { length })
        .collect();
    let flow = it.sum(0, &keys.iter().map(|&key| (key, -rng.i64(1..4))).collect::<Vec<_>>());
    let flows = it.task.is_scored && !is_weighted && rng.bool();
    let tick =
        |it: &mut Builder, by: Expr, conditions: &mut Vec<Expr>, effects: &mut Vec<(Var, Expr)>| {
            let Some(clock) = clock else { return };
            let later = it.task.exprs.binary(Arith::Add, it.task.exprs.variable(clock), by);
            conditions
                .extend(is_guarded.then(|| it.task.exprs.within(later, Bounds::at_most(limit))));
            effects.push((clock, later));
        };
    for &robot in &at {
        for way in &ways {
            let to = it.lookup(way.iter().copied(), it.of(robot));
            let (mut conditions, mut effects) =
                (vec![it.task.exprs.within(to, Bounds::at_least(0))], vec![(robot, to)]);
            for (&key, &[spot, door]) in keys.iter().zip(&spots) {
                let (held, exprs) = (it.of(key), &mut it.task.exprs);
                let [finds, is_door] = [spot, door].map(|place| exprs.is(to, place));
                conditions.push(exprs.select(is_door, held, Expr::TRUE));
                effects.extend(picks_up.then(|| (key, exprs.any([held, finds]))));
            }
            let [length, toll] =
                [&lengths, &tolls].map(|table| it.lookup(table.iter().copied(), to));
            tick(&mut it, length, &mut conditions, &mut effects);
            it.costing(
                conditions,
                effects,
                if flows {
                    flow
                } else if it.task.is_scored {
                    Expr::ZERO
                } else {
                    toll
                },
            );
        }
        for (&key, &[spot, _]) in keys.iter().zip(&spots).filter(|_| !picks_up) {
            let (mut conditions, mut effects) =
                (vec![it.is(robot, spot), it.is(key, 0)], vec![it.set(key, 1)]);
            tick(&mut it, Expr::TRUE, &mut conditions, &mut effects);
            let gain =
                clock.filter(|_| it.task.is_scored).map(|clock| it.sum(-2 * limit, &[(clock, 2)]));
            it.costing(conditions, effects, if flows { flow } else { gain.unwrap_or(Expr::TRUE) });
        }
    }
    let mut goal = Vec::new();
    if let Some(clock) = clock.filter(|_| flows || one_in(rng, 4)) {
        let (mut conditions, mut effects) = (Vec::new(), Vec::new());
        tick(&mut it, Expr::TRUE, &mut conditions, &mut effects);
        it.costing(conditions, effects, if flows { flow } else { minute_cost(&it) });
        goal.extend(rng.bool().then(|| it.is(clock, limit)));
    } else if let Some(clock) = clock.filter(|_| one_in(rng, 3)) {
        let (station, refill) = (it.is(at[0], rng.i64(0..places)), it.set(clock, 0));
        let once = [station, it.is(keys[0], 0)];
        let spent = it.set(keys[0], 1);
        it.operator(once, [refill, spent], 2);
    }
    match it.task.is_scored {
        true => it.task.last_cost = if picks_up { flow } else { Expr::ZERO },
        false => goal.extend(keys.iter().filter(|_| !one_in(rng, 6)).map(|&key| it.of(key))),
    }
    if rng.bool() {
        let home = rng.i64(0..places);
        goal.extend(at.iter().map(|&robot| it.is(robot, home)));
    }
    spoil(&mut it, rng);
    it.finish(goal)
}

/// A walk that enters no place twice, marking places as it enters or as it leaves.
pub(super) fn stroll(rng: &mut Rng) -> Task {
    let (mut it, places, more) = (Builder::default(), rng.i64(10..30), rng.usize(1..6));
    let (ways, marks_on_entry) = (map(rng, places as usize, more), rng.bool());
    it.task.is_scored = !one_in(rng, 5);
    let at = it.variable("at", places - 1, 0);
    let trodden = (0..places)
        .map(|place| it.variable(&format!("trodden{place}"), 1, (place == 0 && rng.bool()).into()));
    let trodden: Vec<_> = trodden.collect();
    for way in &ways {
        let to = it.lookup(way.iter().copied(), it.of(at));
        let (flags, marked) = (
            trodden.iter().map(|&flag| it.of(flag)).collect(),
            if marks_on_entry { to } else { it.of(at) },
        );
        let gain = it.lookup(
            (0..places)
                .map(|_| rng.i64(0..4) - i64::from(it.task.is_scored) * 3)
                .collect::<Vec<_>>(),
            to,
        );
        let exprs = &mut it.task.exprs;
        let is_trodden = exprs.pick(to, flags);
        let conditions = [exprs.within(to, Bounds::at_least(0)), exprs.not(is_trodden)];
        let mark = |(&flag, place): (&Var, i64)| {
            let either = [exprs.variable(flag), exprs.is(marked, place)];
            (flag, exprs.any(either))
        };
        let effects: Vec<_> = trodden.iter().zip(0..).map(mark).chain([(at, to)]).collect();
        it.costing(conditions, effects, gain);
    }
    let mut goal = Vec::from_iter((!one_in(rng, 6)).then(|| it.is(at, rng.i64(1..places))));
    goal.extend(one_in(rng, 4).then(|| it.is(trodden[rng.usize(..trodden.len())], rng.i64(0..2))));
    spoil(&mut it, rng);
    it.finish(goal)
}

/// A lift carries the two parts of some objects between floors, one of which may be a little different.
pub(super) fn objects(rng: &mut Rng) -> Task {
    let (mut it, count, top) = (Builder::default(), rng.usize(3..5), rng.i64(1..3));
    let (lift, is_paired) = (it.variable("lift", 2, 0), count == 3 && rng.bool());
    let parts = (0..count * (1 + usize::from(is_paired)))
        .map(|at| it.variable(&format!("part{at}"), 2, rng.i64(0..=top)));
    let parts: Vec<_> = parts.collect();
    let fuel = rng.bool().then(|| it.variable("fuel", 12, rng.i64(4..=12)));
    let held = one_in(rng, 3).then(|| it.variable("held", count as i64, count as i64));
    let odd = if one_in(rng, 3) { rng.usize(..parts.len()) } else { usize::MAX };
    for (from, to) in
        [(0, 1), (1, 0), (1, 2), (2, 1), (0, 2)].into_iter().filter(|it| it.0.max(it.1) <= top)
    {
        let (cost, burnt) = (rng.i64(1..3), rng.i64(0..3));
        for carried in (0..parts.len()).map(Some).chain([None]) {
            let (mut conditions, mut effects) = (vec![it.is(lift, from)], vec![it.set(lift, to)]);
            if let Some(at) = carried {
                conditions.push(it.task.exprs.binary(Arith::Eq, it.of(parts[at]), it.of(lift)));
                conditions.extend(held.map(|held| it.is_not(held, (at % count) as i64)));
                effects.push(it.set(parts[at], to));
                effects.extend(held.map(|held| it.set(held, (at % count) as i64)));
            }
            conditions.extend(fuel.map(|fuel| it.within(fuel, Bounds::at_least(burnt))));
            effects.extend(fuel.map(|fuel| it.add(fuel, -burnt)));
            it.operator(conditions, effects, cost + i64::from(carried == Some(odd)));
        }
    }
    for own in (0..count).filter(|_| is_paired) {
        let exprs = &mut it.task.exprs;
        let apart = (0..count).map(|other| {
            exprs.binary(
                Arith::Ne,
                exprs.variable(parts[count + other]),
                exprs.variable(parts[own]),
            )
        });
        let apart: Vec<_> = apart.collect();
        let safe = [exprs.not(apart[own]), exprs.all(apart)];
        let both = [it.task.always, exprs.any(safe)];
        it.task.always = exprs.all(both);
    }
    let goal: Vec<_> = parts.iter().map(|&part| it.is(part, top)).collect();
    spoil(&mut it, rng);
    it.finish(goal)
}

/// Moves that fill bins, choose items, colour nodes and turn dials, in any mixture.
pub(super) fn bag(rng: &mut Rng) -> Task {
    let (mut it, mut goal) = (Builder::default(), Vec::new());
    it.task.is_scored = one_in(rng, 3);
    let orders: Vec<_> = (0..rng.usize(..3)).map(|_| rng.i64(1..9)).collect();
    let (room, by_always) = ([0, 20, rng.i64(0..6)][rng.usize(..3)], one_in(rng, 4));
    let bins: Vec<_> = orders.iter().map(|&order| it.variable("bin", order + room, 0)).collect();
    let (period, is_uniform, has_deadlines) = (rng.i64(2..5), rng.bool(), one_in(rng, 3));
    let dials: Vec<_> = (0..rng.usize(..6).saturating_sub(2))
        .map(|_| it.variable("dial", period - 1, rng.i64(0..period)))
        .collect();
    let colours = if dials.is_empty() && rng.bool() { rng.i64(2..4) } else { 1 };
    let nodes: Vec<_> = (0..rng.usize(usize::from(bins.is_empty())..5))
        .map(|_| it.variable("node", colours, 0))
        .collect();
    let edges: Vec<_> = nodes
        .iter()
        .flat_map(|&a| nodes.iter().map(move |&b| (a, b)))
        .filter(|it| it.0 < it.1)
        .filter(|_| one_in(rng, 3))
        .collect();
    let covered: Vec<_> = (0..rng.usize(..3)).map(|_| it.variable("covered", 1, 0)).collect();
    let choices =
        nodes.iter().flat_map(|&node| (1..=colours).map(move |colour| Some((node, colour))));
    for choice in
        choices.chain(vec![None; rng.usize(usize::from(nodes.is_empty())..4)]).collect::<Vec<_>>()
    {
        let rng = &mut Rng::with_seed(
            rng.get_seed()
                ^ choice
                    .filter(|_| is_uniform)
                    .map_or_else(|| it.task.operators.len() + 9, |it| it.0)
                    as u64,
        );
        let (mut conditions, mut effects) = (Vec::new(), Vec::new());
        if let Some((node, colour)) = choice {
            let others = edges
                .iter()
                .filter_map(|&(a, b)| (a == node).then_some(b).or((b == node).then_some(a)));
            conditions.extend(others.map(|other| it.is_not(other, colour)));
            conditions.push(it.is(node, 0));
            effects.push(it.set(node, colour));
        }
        for (&bin, &order) in bins.iter().zip(&orders) {
            let (more, order) =
                (rng.i64(0..4), order - if has_deadlines { rng.i64(0..3) } else { 0 });
            conditions.extend(
                (more > 0 && !by_always && !(room > 0 && choice.is_some() && is_uniform))
                    .then(|| it.within(bin, Bounds::at_most(order - more))),
            );
            effects.push(it.add(bin, more));
        }
        for &dial in &dials {
            let (turned, period) =
                (it.add(dial, rng.i64(0..period)).1, it.task.exprs.constant(period));
            effects.push((dial, it.task.exprs.binary(Arith::Mod, turned, period)));
        }
        effects.extend(covered.iter().filter(|_| rng.bool()).map(|&flag| (flag, Expr::TRUE)));
        conditions.extend(nodes.first().filter(|_| one_in(rng, 8)).map(|&node| it.is_not(node, 0)));
        let gains = it.task.is_scored && (choice.is_some() || !bins.is_empty());
        it.operator(conditions, effects, if gains { rng.i64(-6..2) } else { rng.i64(0..4) });
    }
    for (&bin, &order) in bins.iter().zip(&orders) {
        let always =
            [it.task.always, it.within(bin, Bounds::at_most(if by_always { order } else { 99 }))];
        it.task.always = it.task.exprs.all(always);
        goal.extend(rng.bool().then(|| it.within(bin, Bounds::at_least(order - rng.i64(0..2)))));
    }
    goal.extend(dials.iter().map(|&dial| it.is(dial, 0)));
    goal.extend(covered.iter().filter(|_| rng.bool()).map(|&flag| it.of(flag)));
    if let [a, b, ref rest @ ..] = nodes[..]
        && rng.bool()
    {
        let related = it.task.exprs.binary(
            [Arith::Ne, Arith::Gap, Arith::Mul][rng.usize(..3)],
            it.of(a),
            it.of(b),
        );
        let clause =
            [a, b].iter().chain(rest).map(|&node| it.is(node, rng.i64(0..2))).collect::<Vec<_>>();
        goal.push(if rng.bool() { related } else { it.task.exprs.any(clause) });
    }
    let filled: Vec<_> = nodes.iter().map(|&node| (it.is_not(node, 0), 1)).collect();
    let filled = it.task.exprs.sum(0, filled);
    goal.push(it.task.exprs.within(filled, Bounds::at_least(rng.i64(0..=nodes.len() as i64))));
    if let Some(&bin) = bins.first().filter(|_| it.task.is_scored && rng.bool()) {
        it.task.last_cost = it.sum(1, &[(bin, rng.i64(-2..2))]);
    }
    spoil(&mut it, rng);
    it.finish(goal)
}

/// Stocks are produced and spent on more production, for some minutes or until there is enough.
pub(super) fn economy(rng: &mut Rng) -> Task {
    let (mut it, minutes) = (Builder::default(), rng.i64(4..10));
    it.task.is_scored = !one_in(rng, 4);
    let (minute, plenty) =
        (it.variable("minute", minutes, 0), if one_in(rng, 6) { 12 } else { 200 });
    let stocks = [0, 1].map(|at| it.variable(&format!("stock{at}"), plenty, rng.i64(0..2)));
    let makers = [0, 1].map(|at| it.variable(&format!("makers{at}"), 20, i64::from(at == 0)));
    let (pays, by_gain) = (rng.u8(..3), it.task.is_scored && rng.bool());
    for bought in [None, Some(0), Some(1), Some(1)].into_iter().skip(usize::from(one_in(rng, 8))) {
        let prices = [rng.i64(1..4), rng.i64(0..3) * rng.i64(0..2)]
            .map(|price| if bought.is_some() { price } else { 0 });
        let mut conditions = vec![it.within(minute, Bounds::at_most(minutes - 1))];
        let mut effects = vec![it.add(minute, 1)];
        for at in 0..2 {
            conditions.push(it.within(stocks[at], Bounds::at_least(prices[at])));
            effects.push((stocks[at], it.sum(-prices[at], &[(stocks[at], 1), (makers[at], 1)])));
        }
        effects.extend(bought.map(|at| it.add(makers[at], 1)));
        let cost = match (by_gain, pays) {
            (false, _) => minute_cost(&it),
            (_, 0) => it.sum(i64::from(bought.is_some()), &[(makers[1], -1)]),
            _ if bought != Some(1) => Expr::ZERO,
            (_, 1) => it.sum(1 - minutes, &[(minute, 1)]),
            _ => it.sum(0, &[(minute, -1)]),
        };
        it.costing(conditions, effects, cost);
    }
    let goal = match it.task.is_scored {
        true => it.within(minute, Bounds::at_least(if rng.bool() { minutes } else { 0 })),
        false => it.within(stocks[1], Bounds::at_least(rng.i64(2..9))),
    };
    if it.task.is_scored && !by_gain {
        it.task.last_cost = it.sum(0, &[(stocks[1], -2), (stocks[0], rng.i64(-1..1))]);
    }
    spoil(&mut it, rng);
    it.finish([goal])
}

/// A way through a list or a map that draws on one or two budgets, which may be alike.
pub(super) fn budgets(rng: &mut Rng) -> Task {
    let (mut it, places, limit) = (Builder::default(), rng.i64(4..9), rng.i64(6..14));
    let (is_list, are_alike, sign) = (rng.bool(), rng.bool(), [1, -1][rng.usize(..2)]);
    it.task.is_scored = is_list && !one_in(rng, 4);
    let at = it.variable("at", places - 1, 0);
    let budgets = (0..rng.usize(1..3))
        .map(|_| it.variable("budget", limit, if sign > 0 { 0 } else { limit }));
    let budgets: Vec<_> = budgets.collect();
    for from in (0..places - 1).flat_map(|from| [from; 3]) {
        let to = if is_list || rng.bool() { from + 1 } else { rng.i64(0..places) };
        let amounts: Vec<_> =
            budgets.iter().map(|_| rng.i64(0..6) * i64::from(!one_in(rng, 3))).collect();
        let used: i64 = amounts.iter().sum();
        let cost = rng.i64(0..3) + if it.task.is_scored { -used } else { 10 - used };
        for turn in 0..if are_alike { budgets.len() } else { 1 } {
            let (mut conditions, mut effects) = (vec![it.is(at, from)], vec![it.set(at, to)]);
            for (&budget, amount) in budgets.iter().zip(amounts.iter().cycle().skip(turn)) {
                conditions
                    .push(it.within(budget, Bounds::new(-amount * sign, limit - amount * sign)));
                effects.push(it.add(budget, amount * sign));
            }
            it.operator(conditions, effects, cost);
        }
    }
    if one_in(rng, 3) {
        let (from, level) = (rng.i64(0..places), rng.i64(0..limit));
        let room = if sign > 0 { Bounds::at_least(level + 1) } else { Bounds::at_most(level) };
        let conditions = [it.is(at, from), it.within(budgets[0], room)];
        let refill = if rng.bool() {
            it.add(budgets[0], -sign)
        } else {
            it.set(budgets[0], rng.i64(0..=limit))
        };
        it.operator(conditions, [refill], rng.i64(0..3));
    }
    let mut goal = vec![it.is(at, places - 1)];
    goal.extend(
        one_in(rng, 4)
            .then(|| it.within(budgets[0], Bounds::new(rng.i64(0..5), rng.i64(4..limit)))),
    );
    if it.task.is_scored && one_in(rng, 3) {
        it.task.last_cost = it.sum(2, &[(budgets[0], rng.i64(-1..2))]);
    }
    spoil(&mut it, rng);
    it.finish(goal)
}
