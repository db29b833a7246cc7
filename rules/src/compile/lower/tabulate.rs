//! Compiling an operation by evaluating it for every value that its operands can have.
//!
//! This is what makes strings, records and most built-in functions work on a state, with no code
//! of their own.

use std::sync::Arc;

use foldhash::HashMap;

use super::Lowering;
use super::term::{SetTerm, Term};
use crate::compile::graph::Arith::{Add, Mul};
use crate::compile::graph::{Facts, Form, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::fault::Result;
use crate::meter::Meter;
use crate::value::{List, Set, Value};

/// The most combinations of several numbers, and the most values of a single one.
const MOST_COMBINATIONS: u64 = 1 << 16;
const MOST_VALUES: u64 = 1 << 20;
/// The most operations that are followed back to a single number.
const HEAVIEST: u32 = 32;

/// A small number that terms depend on, as a digit of the place of a combination.
struct Digit {
    node: Node,
    least: i64,
    count: u64,
    weight: u64,
}

type Operation<'a> = &'a dyn Fn(&[Value], &mut Meter<'_>) -> Result<Value>;

impl Lowering<'_> {
    pub fn tabulate(&mut self, operands: &[Term], operation: Operation<'_>) -> Lowered<Term> {
        let (digits, results) = self.enumerate(operands, operation)?;
        let mut place = Node::ZERO;
        for digit in digits {
            let from_zero = self.graph.offset(digit.node, digit.least.wrapping_neg());
            let weighted = self.graph.with(Mul, from_zero, digit.weight as i64);
            place = self.graph.binary(Add, place, weighted);
        }
        let filler = results.iter().flatten().next().ok_or(Stop::Fails)?.clone();
        if results.iter().any(Option::is_none) {
            let sound =
                self.graph.lookup(place, results.iter().map(|result| result.is_some().into()));
            self.require(sound)?;
        }
        let results = results.into_iter().map(|result| result.unwrap_or_else(|| filler.clone()));
        self.choose(place, results.collect())
    }

    /// Every value that a term can have, and perhaps more.
    pub fn possible(&mut self, term: &Term) -> Lowered<Vec<Value>> {
        let (_, values) =
            self.enumerate(std::slice::from_ref(term), &|only, _| Ok(only[0].clone()))?;
        Ok(values.into_iter().flatten().collect())
    }

    /// The result for each combination of the digits, or `None` where it is an error.
    fn enumerate(
        &mut self,
        operands: &[Term],
        operation: Operation<'_>,
    ) -> Lowered<(Vec<Digit>, Vec<Option<Value>>)> {
        let mut nodes = Vec::new();
        for operand in operands {
            self.realise(operand, &mut |this, node| {
                nodes.extend(this.graph.as_constant(node).is_none().then_some(node));
                None
            })?;
        }
        // The numbers themselves may have fewer combinations than those that they are made from.
        let bases = nodes.iter().map(|&node| self.graph[node].basis.unwrap_or(node)).collect();
        let roots = nodes.iter().map(|&node| self.root(node)).collect();
        let ways = [bases, roots, nodes.clone()].map(|made_from: Vec<_>| {
            let (digits, combinations) = self.digits(made_from.clone());
            (made_from, digits, combinations)
        });
        let (made_from, digits, combinations) =
            ways.into_iter().min_by_key(|way| way.2).ok_or(Stop::Unsupported)?;
        let digit_of = |from: &Node| digits.iter().find(|digit| digit.node == *from);
        let digit_of: HashMap<_, _> =
            nodes.into_iter().zip(made_from.iter().map(digit_of)).collect();
        if combinations > if digits.len() > 1 { MOST_COMBINATIONS } else { MOST_VALUES } {
            return Err(Stop::Unsupported);
        }
        let mut results = Vec::new();
        for place in 0..combinations {
            let mut number = |this: &Self, node: Node| {
                let Some(&Some(digit)) = digit_of.get(&node) else {
                    return this.graph.as_constant(node);
                };
                let value = digit.least + (place / digit.weight % digit.count) as i64;
                Some(this.graph.evaluate(node, (digit.node, value)))
            };
            let values = operands.iter().map(|operand| self.realise(operand, &mut number));
            let result = values.collect::<Lowered<Option<Vec<_>>>>()?;
            results.push(match result.map(|values| operation(&values, &mut self.meter)) {
                Some(Err(fault)) if fault.is_limit() => return Err(fault.into()),
                result => result.and_then(Result::ok),
            });
        }
        Ok((digits, results))
    }

    /// The one number that a short chain of look-ups and arithmetic starts from, or else the node.
    fn root(&self, node: Node) -> Node {
        let Facts {
            form: form @ (Form::Lookup(..) | Form::Binary(..)), weight: ..=HEAVIEST, ..
        } = &self.graph[node]
        else {
            return node;
        };
        let operands = form.operands().into_iter();
        let mut roots = operands
            .filter(|&part| self.graph.as_constant(part).is_none())
            .map(|part| self.root(part));
        let first = roots.next().filter(|&first| self.graph[first].bounds.count() <= MOST_VALUES);
        first.filter(|&first| roots.all(|root| root == first)).unwrap_or(node)
    }

    /// A digit for each distinct node, and the number of their combinations.
    fn digits(&self, mut nodes: Vec<Node>) -> (Vec<Digit>, u64) {
        nodes.sort_unstable();
        nodes.dedup();
        let mut combinations = 1u64;
        let digit = |node: Node| {
            let (bounds, weight) = (self.graph[node].bounds, combinations);
            combinations = combinations.saturating_mul(bounds.count());
            Digit { node, least: bounds.least, count: bounds.count(), weight }
        };
        (nodes.into_iter().map(digit).collect(), combinations)
    }

    /// The value of a term, if `number` gives one for each of its nodes. It is asked for them all.
    fn realise(
        &mut self,
        term: &Term,
        number: &mut dyn FnMut(&Self, Node) -> Option<i64>,
    ) -> Lowered<Option<Value>> {
        self.spend(1)?;
        let mut each = |this: &mut Self, terms: &mut dyn Iterator<Item = (Node, &Term)>| {
            let mut values = Vec::new();
            for (present, term) in terms {
                let (present, value) = (number(this, present), this.realise(term, number)?);
                values.extend((present != Some(0)).then_some(value));
            }
            Ok::<_, Stop>(values.into_iter().collect::<Option<Vec<_>>>())
        };
        Ok(match term {
            Term::Known(value) => Some(value.clone()),
            Term::Choice(place, values) => {
                number(self, *place).and_then(|place| values.get(place as usize).cloned())
            }
            Term::Scalar(sort, node) => number(self, *node).map(|code| sort.value(code)),
            Term::Vector(r, c) => number(self, *r).zip(number(self, *c)).map(Value::from),
            Term::Range(first, last) => {
                number(self, *first).zip(number(self, *last)).and_then(|(first, last)| {
                    Some(Value::Range {
                        first,
                        len: last.checked_sub(first)?.checked_add(1)?.max(0),
                    })
                })
            }
            Term::List(items) => {
                let items = each(self, &mut items.iter().map(|item| (item.present, &item.term)))?;
                items.map(|items| Value::list(items, &mut self.meter)).transpose()?
            }
            Term::Array(keys, elements) => {
                let elements = each(self, &mut elements.iter().map(|term| (Node::TRUE, term)))?;
                let list = elements.map(|items| List::new(items, &mut self.meter)).transpose()?;
                list.map(|list| Value::Array(Arc::clone(keys), Arc::new(list)))
            }
            Term::Record(names, fields) => {
                let fields = each(self, &mut fields.iter().map(|term| (Node::TRUE, term)))?;
                fields.map(|fields| Value::record(names, fields, &mut self.meter)).transpose()?
            }
            Term::Set(set) => {
                let members = match &**set {
                    SetTerm::Items(items) => {
                        each(self, &mut items.iter().map(|i| (i.present, &i.term)))?
                    }
                    SetTerm::Bits(universe, words) if words.len() == 1 => number(self, words[0])
                        .and_then(|word| {
                            Set::ones(word as u64).map(|bit| universe.member(bit)).collect()
                        }),
                    _ => return Err(Stop::Unsupported),
                };
                let set = members.map(|members| Set::new(members, &mut self.meter)).transpose()?;
                set.map(|set| Value::Set(Arc::new(set)))
            }
        })
    }
}
