//! Writing the moves out for each value of a few variables, such as a position on a map.
//!
//! Variables whose next values depend only on each other become one new variable, which numbers the
//! combinations that can be reached. Each operator that writes them is copied for each such *place*,
//! with its look-ups done. The passes then see a graph, and not a formula.

use std::mem::take;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use statewave_task::{
    Expr, Exprs, Field, Form, Lookup, Operator, Substitution, Values, Var, Variable, sort, sort_by,
};

use super::draft::Draft;
use crate::work::Derived;

/// The most variables that make one place, and the most operators that all places may have.
const MOST_FUSED: usize = 4;
const MOST_OPERATORS: usize = 1 << 18;
/// Without resources, places of more bits are made only if the rest of the state has as many.
const FEW_BITS: f64 = 6.0;
/// An operator with more effects than this is expected to leave most variables as they are.
const FEW_EFFECTS: usize = 8;

type Effects = Vec<(Var, Expr)>;

/// An operator that is to be copied for each place.
struct Template {
    /// Without the effects below.
    operator: Operator,
    /// Effects that change nothing unless some number, which the place decides, has a given value.
    rare: Vec<(Expr, HashMap<i64, Effects>)>,
}

impl Template {
    fn new(exprs: &mut Exprs, operator: &Operator, group: &[Var]) -> Self {
        let mut template = Self { operator: operator.clone(), rare: Vec::new() };
        if operator.effects.len() <= FEW_EFFECTS {
            return template;
        }
        let mut is_decided = HashMap::default();
        template.operator.effects.retain(|&(variable, new)| {
            let (mut pending, mut triggers) = (vec![new], Vec::new());
            while let Some(part) = pending.pop().filter(|_| triggers.len() + pending.len() < 32) {
                let (number, value, otherwise) = match exprs[part] {
                    Form::Within(number, bounds) => (number, bounds.only(), Expr::FALSE),
                    Form::Differs(number, value) => (number, Some(value), Expr::TRUE),
                    _ => (part, None, part),
                };
                let decided = || exprs.reads([number]).iter().all(|read| group.contains(read));
                match (*is_decided.entry(number).or_insert_with(decided), value) {
                    (true, Some(value)) => triggers.push((part, otherwise, number, value)),
                    (true, None) => {}
                    (false, _) => pending.extend(exprs[part].operands()),
                }
            }
            let mut quiet = Substitution::new(exprs, triggers.iter().map(|it| (it.0, it.1)));
            if quiet.apply(exprs, new) != exprs.variable(variable) {
                return true;
            }
            for (.., number, value) in triggers {
                let known = template.rare.iter().position(|rare| rare.0 == number);
                let at = known.unwrap_or(template.rare.len());
                template.rare.extend(known.is_none().then(|| (number, HashMap::default())));
                template.rare[at].1.entry(value).or_default().push((variable, new));
            }
            false
        });
        template
    }

    fn at(&self, exprs: &mut Exprs, place: &mut Substitution) -> Option<Operator> {
        let mut copy = self.operator.substituted(exprs, place)?;
        for (number, effects) in &self.rare {
            let number = place.apply(exprs, *number);
            let due = exprs.as_constant(number).and_then(|value| effects.get(&value));
            for &(variable, new) in due.into_iter().flatten() {
                let new = place.apply(exprs, new);
                copy.effects.extend((new != exprs.variable(variable)).then_some((variable, new)));
            }
        }
        sort(&mut copy.effects);
        copy.effects.dedup();
        Some(copy)
    }
}

impl Draft<'_, '_> {
    /// Makes places of the variables by which tables and arrays are indexed, but not of `spared`.
    pub fn fuse_indices(&mut self, spared: &[Var]) -> Derived<()> {
        let groups = self.index_groups(spared)?;
        let mut movers = groups.concat();
        let space: f64 = self.used().iter().map(|&v| (self.ranges[v].count() as f64).log2()).sum();
        for group in &groups {
            // To write out the moves of nearly the whole state is a slow way to search it.
            let own: f64 = group.iter().map(|&v| (self.ranges[v].count() as f64).log2()).sum();
            let is_worthwhile =
                space - own >= if spared.is_empty() && own > FEW_BITS { FEW_BITS } else { 2.0 };
            let writes =
                |it: &&Operator| group.iter().any(|&variable| it.effect(variable).is_some());
            let copies =
                |it: &Operator| if self.needed(it, group[0]).is_some() { 1.0 } else { own.exp2() };
            if is_worthwhile
                && self.moves().filter(writes).map(copies).sum::<f64>()
                    <= 2.0 * MOST_OPERATORS as f64
            {
                let fused = self.fuse(group, &movers)?;
                movers.extend(fused);
            }
        }
        Ok(())
    }

    fn index_groups(&mut self, spared: &[Var]) -> Derived<Vec<Vec<Var>>> {
        let exprs = &self.task.exprs;
        let parts = exprs.parts(self.task.roots());
        self.work.spend(16 * parts.len())?;
        let mut written = vec![Vec::new(); self.task.variables.len()];
        self.moves().flat_map(|it| &it.effects).for_each(|&(v, new)| written[v].push(new));
        // The variables that decide how one changes, with itself, if they are few.
        let closure = |variable: Var| {
            let (mut group, mut done) = (vec![variable], 0);
            while let Some(&next) = group.get(done) {
                let reads = exprs.reads(written[next].iter().copied());
                group.extend(reads.into_iter().filter(|v| !group.contains(v)).collect::<Vec<_>>());
                (group.len() <= MOST_FUSED && !spared.contains(&next)).then_some(())?;
                done += 1;
            }
            (self.ranges[variable].count() > 2).then_some(group)
        };
        let mut indices: Vec<_> = (parts.into_iter())
            .filter_map(|part| match exprs[part] {
                Form::Lookup(_, index) | Form::Pick(index, _) => Some(exprs.reads([index])),
                _ => None,
            })
            .filter(|reads| reads.len() <= MOST_FUSED)
            .collect();
        sort(&mut indices);
        indices.dedup();
        let (mut closures, mut groups) = (HashMap::default(), Vec::<Vec<Var>>::new());
        for index in indices {
            let own =
                index.into_iter().map(|v| closures.entry(v).or_insert_with(|| closure(v)).clone());
            let mut group: Vec<_> = own.flatten().flatten().collect();
            let meets = |other: &mut Vec<Var>| other.iter().any(|v| group.contains(v));
            let met: Vec<_> = groups.extract_if(.., meets).flatten().collect();
            group.extend(met);
            group.sort_unstable();
            group.dedup();
            groups.extend((!group.is_empty()).then_some(group));
        }
        groups.retain(|group| group.len() <= MOST_FUSED);
        sort(&mut groups);
        Ok(groups)
    }

    /// Replaces some variables by one that numbers their places, unless those are too many. An
    /// operator that only reads them is copied too, unless it writes one of `movers`.
    pub fn fuse(&mut self, group: &[Var], movers: &[Var]) -> Derived<Option<Var>> {
        let (mut templates, mut is_copied) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for at in 0..self.task.operators.len() {
            let operator = &self.task.operators[at];
            let writes = |some: &[Var]| some.iter().any(|&v| operator.effect(v).is_some());
            let key = self.needed(operator, group[0]);
            let reads =
                || self.task.exprs.reads(operator.exprs()).iter().any(|v| group.contains(v));
            is_copied.push(key.is_some() || writes(group) || (!writes(movers) && reads()));
            let units = 32 + 64 * operator.effects.len();
            if is_copied[at] {
                let template = Template::new(&mut self.task.exprs, operator, group);
                templates.entry(key).or_default().push(template);
            }
            self.spend(units)?;
        }
        let place_of = |start: &Vec<i64>| group.iter().map(|&v| start[v]).collect::<Vec<_>>();
        let mut seen: HashSet<_> = self.task.starts.iter().map(place_of).collect();
        let mut pending: Vec<_> = seen.iter().cloned().collect();
        let mut copies = Vec::new();
        while let Some(place) = pending.pop() {
            let exprs = &mut self.task.exprs;
            let mut here = Substitution::of_values(exprs, group.iter().copied().zip(place.clone()));
            let (mut own, mut tried) = (Vec::new(), 0);
            for template in [None, Some(place[0])].iter().filter_map(|k| templates.get(k)).flatten()
            {
                tried += 1;
                let Some(mut copy) = template.at(exprs, &mut here) else { continue };
                let next = group.iter().zip(&place).map(|(&variable, &old)| {
                    let new = copy.effect(variable).map_or(Some(old), |new| exprs.as_constant(new));
                    // Leaving the range is an error, which has an operator of its own.
                    new.filter(|&new| self.ranges[variable].contains(new))
                });
                let Some(next) = next.collect::<Option<Vec<_>>>() else { continue };
                copy.effects.retain(|effect| !group.contains(&effect.0));
                if !seen.contains(&next) {
                    seen.insert(next.clone());
                    pending.push(next.clone());
                }
                own.push((copy, next));
            }
            self.spend(32 + 16 * tried + 48 * own.len())?;
            copies.extend(own.into_iter().map(|(copy, next)| (place.clone(), copy, next)));
            if copies.len() > MOST_OPERATORS {
                return Ok(None);
            }
        }
        let mut places = Vec::from_iter(seen);
        sort(&mut places);
        sort_by(&mut copies, |a, b| a.0.cmp(&b.0));
        let number = |place: &Vec<i64>| places.partition_point(|other| other < place) as i64;
        let fused = self.declare_places(group, &places);
        self.task.starts.iter_mut().for_each(|start| start.push(number(&place_of(start))));

        let (exprs, mut is_copied) = (&mut self.task.exprs, is_copied.into_iter());
        let held = exprs.variable(fused);
        let parts = group.iter().enumerate().map(|(at, &variable)| {
            let table = Lookup::new(0, places.iter().map(|place| place[at]));
            let table = exprs.add_table(Arc::new(table));
            (variable, exprs.lookup(table, held))
        });
        let parts: Vec<_> = parts.collect();
        let mut reading = Substitution::of_variables(exprs, parts);
        self.task.operators.retain(|_| is_copied.next() == Some(false));
        self.substitute(&mut reading)?;
        let mut operators = take(&mut self.task.operators);
        for (place, mut copy, next) in copies {
            let exprs = &mut self.task.exprs;
            let is_here = exprs.is(held, number(&place));
            copy.condition = exprs.all([copy.condition, is_here]);
            copy.effects.extend((next != place).then(|| (fused, exprs.constant(number(&next)))));
            operators.push(copy);
            self.spend(32)?;
        }
        self.task.operators = operators;
        Ok(Some(fused))
    }

    fn declare_places(&mut self, group: &[Var], places: &[Vec<i64>]) -> Var {
        let task = &mut self.task;
        let mut names: Vec<_> = group.iter().map(|&v| task.variables[v].name.as_str()).collect();
        if let [row, column] = names[..]
            && let Some(whole) =
                row.strip_suffix(".r").filter(|&it| column.strip_suffix(".c") == Some(it))
        {
            names = vec![whole];
        }
        let shown = |place: &Vec<i64>| {
            let parts = group.iter().zip(place).map(|(&v, &number)| task.show_value(v, number));
            parts.collect::<Vec<_>>().join(", ")
        };
        let values = Values::Named(places.iter().map(shown).collect());
        let field = Field { most: places.len() as u64 - 1, ..Field::default() };
        let fused = task.declare(Variable { name: names.join(", "), field, values });
        self.ranges.push(task.domain(fused));
        fused
    }
}
