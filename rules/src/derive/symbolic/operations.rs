//! Operators and built-in functions on symbols. Most are applied to every value that their operands
//! can have, so that new ones need nothing here.

use std::sync::Arc;

use statewave_derive::Halt;
use statewave_derive::summary::mask;

use super::{Condition, Flow, Hints, Item, Pass, Stop, Symbol};
use crate::fault::Result;
use crate::meter::Meter;
use crate::value::{List, Op, Value};

/// The most combinations of operands in doubt that an operation is applied to.
const MOST_COMBINATIONS: usize = 1 << 12;

type Function<'a> = &'a dyn Fn(&[Value], &mut Meter<'_>) -> Result<Value>;

impl Pass<'_, '_> {
    /// A result, or `None` for an error in the spec.
    pub(super) fn checked<T>(&self, result: Result<T>) -> Flow<Option<T>> {
        match result {
            Err(fault) if fault.is_limit() => {
                Err(Halt::Error(fault.into_error(&self.world.spec.source)).into())
            }
            result => Ok(result.ok()),
        }
    }

    /// Known, if it is a scalar that the region decides.
    pub(super) fn settled(&mut self, symbol: Symbol) -> Flow<Symbol> {
        Ok(match &symbol {
            Symbol::Of(cell, table) => {
                let mut values = self.region.mask(self.cells, *cell).ones().map(|at| &table[at]);
                match values.next() {
                    Some(first) if values.all(|value| value == first) => {
                        Symbol::Known(first.clone())
                    }
                    _ => symbol,
                }
            }
            Symbol::Truth(condition) => match self.reduced(condition)? {
                Condition::Sure(truth) => Symbol::Known(Value::Bool(truth)),
                condition => Symbol::Truth(condition),
            },
            _ => symbol,
        })
    }

    /// As whole values: `Known`, `Of` or `Among`. A collection has them only if it is known.
    pub(super) fn whole(&mut self, symbol: &Symbol) -> Flow<Option<Symbol>> {
        let symbol = self.settled(symbol.clone())?;
        let members = match &symbol {
            Symbol::Truth(Condition::Holds(cell, mask)) => {
                self.spend(mask.len() / 4)?;
                let truths = (0..mask.len()).map(|number| Value::Bool(mask.contains(number)));
                return Ok(Some(Symbol::Of(*cell, truths.collect())));
            }
            Symbol::Truth(condition) => {
                let truths = [false, true].map(Value::Bool).into();
                return Ok(Some(Symbol::among(truths, condition.hints())));
            }
            Symbol::Known(_) | Symbol::Of(..) | Symbol::Among(..) => return Ok(Some(symbol)),
            _ => self.parts(&symbol)?,
        };
        let mut values = Vec::new();
        for member in members.iter().flatten() {
            let Some(Symbol::Known(value)) = self.whole(member)? else { return Ok(None) };
            values.push(value);
        }
        let meter = &mut self.meter;
        let value = match &symbol {
            _ if members.is_none() => return Ok(None),
            Symbol::Set(_) => Op::Set.apply(&values, meter),
            Symbol::Parts(Value::Record(record), _) => Value::record(&record.names, values, meter),
            Symbol::Parts(Value::Array(keys, _), _) => {
                List::new(values, meter).map(|list| Value::Array(Arc::clone(keys), list.into()))
            }
            _ => Value::list(values, meter),
        };
        Ok(self.checked(value)?.map(Symbol::Known))
    }

    /// The values that a whole symbol can have in the region.
    pub(super) fn possible(&self, symbol: &Symbol) -> Vec<Value> {
        match symbol {
            Symbol::Of(cell, table) => {
                self.mask(*cell).ones().map(|at| table[at].clone()).collect()
            }
            Symbol::Among(values, _) => values.to_vec(),
            _ => Vec::from_iter(symbol.known().cloned()),
        }
    }

    /// Any one of some symbols.
    pub(super) fn one_of<'s>(
        &mut self,
        symbols: impl IntoIterator<Item = &'s Symbol>,
        hints: Hints,
    ) -> Flow<Symbol> {
        let mut values = Vec::new();
        for symbol in symbols {
            let Some(whole) = self.whole(symbol)? else { return Err(self.opaque(hints)) };
            values.extend(self.possible(&whole));
        }
        self.spend(values.len())?;
        Ok(Symbol::among(values, hints))
    }

    pub(super) fn truth(&mut self, symbol: &Symbol) -> Flow<Condition> {
        match symbol {
            Symbol::Known(value) => Ok(Condition::Sure(value.is_true())),
            Symbol::Truth(condition) => self.reduced(condition),
            Symbol::Of(cell, table) => {
                let truths = (0..table.len()).filter(|&number| table[number].is_true());
                self.reduced(&Condition::Holds(*cell, mask(table.len(), truths)))
            }
            _ => Ok(Condition::Open(symbol.hints())),
        }
    }

    /// A function of whole values, for all that the operands can be.
    pub(super) fn lift(&mut self, operands: &[Symbol], function: Function<'_>) -> Flow<Symbol> {
        let hints = |operands: &[Symbol]| operands.iter().flat_map(Symbol::hints).collect();
        let wholes = operands.iter().map(|operand| self.whole(operand));
        let Some(operands) = wholes.collect::<Flow<Option<Vec<_>>>>()? else {
            return Err(self.opaque(hints(operands)));
        };
        if let Some(cell) = common_cell(&operands) {
            return self.tabulate(cell, &operands, function);
        }
        let choices: Vec<_> = operands.iter().map(|operand| self.possible(operand)).collect();
        let count = choices.iter().fold(1usize, |count, own| count.saturating_mul(own.len()));
        if count > MOST_COMBINATIONS {
            return Err(self.opaque(hints(&operands)));
        }
        let (mut results, mut values) = (Vec::new(), Vec::new());
        for mut rest in 0..count {
            values.clear();
            for own in &choices {
                values.push(own[rest % own.len()].clone());
                rest /= own.len();
            }
            results.extend(self.call(function, &values)?);
        }
        if results.len() < count {
            self.hazard(hints(&operands));
        }
        if results.is_empty() {
            Err(Stop::Dead)
        } else {
            Ok(Symbol::among(results, hints(&operands)))
        }
    }

    fn call(&mut self, function: Function<'_>, values: &[Value]) -> Flow<Option<Value>> {
        let result = function(values, &mut self.meter);
        let made = result.as_ref().map_or(1, |value| value.weight() as usize);
        self.spend(made.min(1 << 12))?;
        self.checked(result)
    }

    fn tabulate(
        &mut self,
        cell: usize,
        operands: &[Symbol],
        function: Function<'_>,
    ) -> Flow<Symbol> {
        let (len, mut values) = (self.cells[cell].len(), Vec::new());
        let (mut results, mut failing) = (Vec::new(), Vec::new());
        self.spend(len / 4)?;
        for number in self.mask(cell).ones() {
            values.clear();
            values.extend(operands.iter().filter_map(|operand| match operand {
                Symbol::Of(_, table) => Some(table[number].clone()),
                _ => operand.known().cloned(),
            }));
            match self.call(function, &values)? {
                Some(result) => results.push((number, result)),
                None => failing.push(number),
            }
        }
        if !failing.is_empty() {
            let fails = Condition::Holds(cell, mask(len, failing));
            self.under(&fails, |this| Err::<(), _>(this.hazard(Vec::new())))?;
        }
        let mut table = vec![results.first().ok_or(Stop::Dead)?.1.clone(); len];
        results.into_iter().for_each(|(number, result)| table[number] = result);
        self.settled(Symbol::Of(cell, table.into()))
    }

    pub(super) fn apply(&mut self, op: &Op, operands: &[Symbol]) -> Flow<Symbol> {
        let is_plain = operands.iter().all(|own| own.known().is_some());
        if !is_plain && common_cell(operands).is_none() {
            let special = match self.on_sets(op, operands)? {
                None => self.on_parts(op, operands)?,
                symbol => symbol,
            };
            if let Some(symbol) = special {
                return Ok(symbol);
            }
        }
        self.lift(operands, &|values, meter| op.apply(values, meter))
    }

    /// The operations that keep the parts of a list, an array or a record apart.
    fn on_parts(&mut self, op: &Op, operands: &[Symbol]) -> Flow<Option<Symbol>> {
        use Symbol::{Items, Parts};
        let is_list = |own: &Symbol| matches!(own, Parts(..) | Items(_) | Symbol::Set(_));
        Ok(Some(match (op, operands) {
            (Op::Not, [truth]) => Symbol::Truth(self.truth(truth).and_then(|own| self.not(&own))?),
            (Op::List, _) => Symbol::list(operands.to_vec()),
            (Op::Record(names), _) => {
                let places = (0..operands.len() as i64).map(Value::Int).collect();
                let shape = Value::record(names, places, &mut self.meter);
                Parts(self.checked(shape)?.ok_or(Stop::Dead)?, operands.into())
            }
            (Op::Index | Op::Field(_), [Parts(shape, parts), rest @ ..]) => {
                let operands = [&[Symbol::Known(shape.clone())], rest].concat();
                let places = self.lift(&operands, &|values, meter| op.apply(values, meter))?;
                self.pick(parts, &places)?
            }
            (Op::ListOf, [own]) | (Op::Sorted, [own @ Symbol::Set(_)]) if is_list(own) => {
                listed(self.items(own)?)
            }
            (Op::Reversed, [own]) if is_list(own) => {
                listed(self.items(own)?.into_iter().rev().collect())
            }
            (Op::Add, [a, b]) if is_list(a) || is_list(b) => {
                listed([self.items(a)?, self.items(b)?].concat())
            }
            (Op::Equal | Op::Unequal, [a, b]) if is_list(a) || is_list(b) => {
                let same = self.equal(a, b)?;
                Symbol::Truth(if *op == Op::Equal { same } else { self.not(&same)? })
            }
            (Op::In, [member, list @ (Parts(..) | Items(_))]) => {
                let matches = self.matches(list, member)?;
                Symbol::Truth(Condition::any(matches.into_iter().map(|(when, _)| when)))
            }
            (Op::Position, [list @ Parts(..), member]) => {
                let matches = self.matches(list, member)?;
                self.first(matches, None)?
            }
            (Op::Len, [own]) if is_list(own) => {
                let items = self.items(own)?;
                let sure = items.iter().filter(|(when, _)| *when == Condition::TRUE).count();
                let doubt = items.iter().find(|(when, _)| *when != Condition::TRUE);
                let lens = (sure..=items.len()).map(|len| Value::Int(len as i64)).collect();
                Symbol::among(lens, doubt.map(|(when, _)| when.hints()).unwrap_or_default())
            }
            _ => return Ok(None),
        }))
    }

    /// The part at a place, or the list of those at several.
    fn pick(&mut self, parts: &[Symbol], places: &Symbol) -> Flow<Symbol> {
        let part = |place: Value| &parts[place.code().unwrap_or(0) as usize];
        match places {
            Symbol::Known(list) if list.is_list() => {
                Ok(Symbol::list(list.members().map(part).cloned().collect()))
            }
            Symbol::Known(place) => Ok(part(place.clone()).clone()),
            _ if places.example().is_some_and(Value::is_list) => Err(self.opaque(places.pivots())),
            _ => self.one_of(self.possible(places).into_iter().map(part), places.pivots()),
        }
    }

    /// The place of each item of a list, which is there if the item equals `member`.
    fn matches(&mut self, list: &Symbol, member: &Symbol) -> Flow<Vec<Item>> {
        let matches = (0..).zip(self.items(list)?).map(|(place, (when, item))| {
            let same = self.apply(&Op::Equal, &[item, member.clone()])?;
            Ok((Condition::all([when, self.truth(&same)?]), Symbol::Known(Value::Int(place))))
        });
        matches.collect()
    }

    fn equal(&mut self, a: &Symbol, b: &Symbol) -> Flow<Condition> {
        let (Some(ours), Some(theirs)) = (self.parts(a)?, self.parts(b)?) else {
            return Ok(Condition::Open([a.pivots(), b.pivots()].concat()));
        };
        let mut tests = vec![Condition::Sure(ours.len() == theirs.len())];
        for pair in ours.into_iter().zip(theirs) {
            let same = self.apply(&Op::Equal, &<[Symbol; 2]>::from(pair))?;
            tests.push(self.truth(&same)?);
        }
        Ok(Condition::all(tests))
    }

    /// The members of a collection, if it has the same number in every state of the region.
    pub(super) fn parts(&mut self, symbol: &Symbol) -> Flow<Option<Vec<Symbol>>> {
        if matches!(symbol, Symbol::Of(..) | Symbol::Among(..)) {
            return Ok(None);
        }
        let items = self.items(symbol)?.into_iter();
        Ok(items.map(|(when, item)| (when == Condition::TRUE).then_some(item)).collect())
    }

    /// Everything that a collection can hold in the region, in order.
    pub(super) fn items(&mut self, symbol: &Symbol) -> Flow<Vec<Item>> {
        let sure = |item| (Condition::TRUE, item);
        let members = |members: &super::Members| {
            members.iter().map(|(own, when)| (when.clone(), Symbol::Known(own.clone()))).collect()
        };
        let mut items: Vec<Item> = match &self.settled(symbol.clone())? {
            Symbol::Known(value) => {
                self.spend(value.len() as usize)?;
                return Ok(value.members().map(Symbol::Known).map(sure).collect());
            }
            Symbol::Parts(_, parts) => parts.iter().cloned().map(sure).collect(),
            Symbol::Items(items) => items.to_vec(),
            Symbol::Set(own) => members(own),
            table @ Symbol::Of(..) if table.is_set() => members(&*self.members(table)?),
            other => return Err(self.opaque(other.pivots())),
        };
        for (when, _) in &mut items {
            *when = self.reduced(when)?;
        }
        items.retain(|(when, _)| *when != Condition::FALSE);
        Ok(items)
    }
}

fn listed(items: Vec<Item>) -> Symbol {
    match items.iter().all(|(when, _)| *when == Condition::TRUE) {
        true => Symbol::list(items.into_iter().map(|(_, item)| item).collect()),
        false => Symbol::Items(items.into()),
    }
}

/// The one cell that all the operands that are not known are tables of.
fn common_cell(operands: &[Symbol]) -> Option<usize> {
    let mut cells = operands.iter().filter(|own| own.known().is_none()).map(|own| match own {
        Symbol::Of(cell, _) => Some(*cell),
        _ => None,
    });
    let first = cells.next()??;
    cells.all(|cell| cell == Some(first)).then_some(first)
}
