//! Sets that depend on the state, as a condition for each member.

use std::collections::BTreeMap;
use std::rc::Rc;

use statewave_derive::summary::mask;

use super::{Condition, Flow, Members, Pass, Symbol};
use crate::value::{Op, Value};

type Combine<'c, 'a, 'w> =
    &'c mut dyn FnMut(&mut Pass<'a, 'w>, Condition, Condition) -> Flow<Condition>;

impl<'a, 'w> Pass<'a, 'w> {
    /// The result of an operation, if it is one on sets.
    pub(super) fn on_sets(&mut self, op: &Op, operands: &[Symbol]) -> Flow<Option<Symbol>> {
        Ok(Some(match (op, operands) {
            (Op::Set, _) => Symbol::Set(self.members(&Symbol::list(operands.to_vec()))?),
            (Op::SetOf, [collection]) => Symbol::Set(self.members(collection)?),
            (Op::In, [member, set @ Symbol::Set(members)]) => {
                Symbol::Truth(self.contains(set, members, member)?)
            }
            (Op::Reach, [start, through]) => {
                let start = self.members(&Symbol::list(vec![start.clone()]))?;
                let through = Symbol::Set(self.members(through)?);
                self.combine(&Symbol::Set(start), &through, &mut |_, is_start, is_open| {
                    let is_reached = Condition::all([is_open, Condition::Open(Vec::new())]);
                    Ok(Condition::any([is_start, is_reached]))
                })?
            }
            (_, [a, b]) if a.is_set() && b.is_set() => match op {
                Op::Add => self.combine(a, b, &mut |_, a, b| Ok(Condition::any([a, b])))?,
                Op::Intersect => self.combine(a, b, &mut |_, a, b| Ok(Condition::all([a, b])))?,
                Op::Subtract => {
                    self.combine(a, b, &mut |this, a, b| Ok(Condition::all([a, this.not(&b)?])))?
                }
                Op::Toggle => self.combine(a, b, &mut |this, a, b| {
                    let without = this.not(&a)?;
                    this.either(&b, without, a)
                })?,
                Op::AtMost => Symbol::Truth(self.is_subset(a, b)?),
                Op::AtLeast => Symbol::Truth(self.is_subset(b, a)?),
                Op::Equal | Op::Unequal | Op::Less | Op::Greater => {
                    let (within, around) = (self.is_subset(a, b)?, self.is_subset(b, a)?);
                    Symbol::Truth(match op {
                        Op::Less => Condition::all([within, self.not(&around)?]),
                        Op::Greater => Condition::all([around, self.not(&within)?]),
                        Op::Equal => Condition::all([within, around]),
                        _ => self.not(&Condition::all([within, around]))?,
                    })
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    /// The distinct members of a collection.
    pub(super) fn members(&mut self, collection: &Symbol) -> Flow<Rc<Members>> {
        let mut cases = BTreeMap::<Value, Vec<Condition>>::new();
        match &self.settled(collection.clone())? {
            Symbol::Set(members) => return Ok(Rc::clone(members)),
            Symbol::Known(value) => {
                self.spend(value.len() as usize)?;
                return Ok(Rc::new(value.members().map(|own| (own, Condition::TRUE)).collect()));
            }
            Symbol::Of(cell, sets) => {
                for number in self.mask(*cell).ones() {
                    self.spend(sets[number].len() as usize * (2 + sets.len() / 256))?;
                    let when = Condition::Holds(*cell, mask(sets.len(), [number]));
                    let members = sets[number].members();
                    members.for_each(|member| cases.entry(member).or_default().push(when.clone()));
                }
            }
            other => {
                for (present, item) in self.items(other)? {
                    for (value, when) in self.cases(&item)? {
                        cases
                            .entry(value)
                            .or_default()
                            .push(Condition::all([present.clone(), when]));
                    }
                }
            }
        }
        Ok(Rc::new(cases.into_iter().map(|(own, cases)| (own, Condition::any(cases))).collect()))
    }

    /// Each value that a symbol can have, and when it does.
    fn cases(&mut self, symbol: &Symbol) -> Flow<Vec<(Value, Condition)>> {
        let Some(whole) = self.whole(symbol)? else { return Err(self.opaque(symbol.hints())) };
        let values = self.possible(&whole);
        self.spend(values.len() * (4 + values.len() / 256))?;
        let conditions: Vec<_> = match &whole {
            Symbol::Of(cell, table) => {
                let holds = |number| Condition::Holds(*cell, mask(table.len(), [number]));
                self.mask(*cell).ones().map(holds).collect()
            }
            Symbol::Among(_, hints) => vec![Condition::Open(hints.clone()); values.len()],
            _ => vec![Condition::TRUE],
        };
        Ok(values.into_iter().zip(conditions).collect())
    }

    /// The set that has each member of two others when `join` says so.
    pub(super) fn combine(
        &mut self,
        a: &Symbol,
        b: &Symbol,
        join: Combine<'_, 'a, 'w>,
    ) -> Flow<Symbol> {
        let (a, b, mut members) = (self.members(a)?, self.members(b)?, Vec::new());
        self.spend(2 * (a.len() + b.len()))?;
        for member in a.keys().chain(b.keys().filter(|member| !a.contains_key(member))) {
            let [ours, theirs] = [&a, &b].map(|set| set.get(member).cloned());
            let when =
                join(self, ours.unwrap_or(Condition::FALSE), theirs.unwrap_or(Condition::FALSE))?;
            members.extend((when != Condition::FALSE).then(|| (member.clone(), when)));
        }
        Ok(Symbol::Set(Rc::new(members.into_iter().collect())))
    }

    fn is_subset(&mut self, a: &Symbol, b: &Symbol) -> Flow<Condition> {
        let (a, b) = (self.members(a)?, self.members(b)?);
        let tests = a.iter().map(|(member, when)| {
            self.either(when, b.get(member).cloned().unwrap_or(Condition::FALSE), Condition::TRUE)
        });
        let tests = tests.collect::<Flow<Vec<_>>>()?;
        self.spend(tests.len())?;
        Ok(Condition::all(tests))
    }

    fn contains(&mut self, set: &Symbol, members: &Members, member: &Symbol) -> Flow<Condition> {
        let when = |value: &Value| members.get(value).cloned().unwrap_or(Condition::FALSE);
        let Some(member) = self.whole(member)? else {
            return Ok(Condition::Open([member.hints(), set.hints()].concat()));
        };
        if let Some(value) = member.known() {
            return self.reduced(&when(value));
        }
        for value in self.possible(&member) {
            self.spend(1)?;
            if !matches!(when(&value), Condition::Sure(_)) {
                return Ok(Condition::Open(member.pivots()));
            }
        }
        let is_in =
            self.lift(&[member], &|own, _| Ok(Value::Bool(when(&own[0]) == Condition::TRUE)))?;
        self.truth(&is_in)
    }
}
