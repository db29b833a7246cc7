//! `distances`: the least cost of reaching each node of a graph that a comprehension describes.

use std::cell::OnceCell;
use std::hash::Hash;
use std::mem::swap;
use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use statewave::closures::reach;

use super::Evaluator;
use crate::fault::{Fault, Result};
use crate::tree::{Binder, Distances, Expr, Kind};
use crate::value::{Frame, Op, Set, Table, Value};

impl Evaluator<'_, '_> {
    pub fn distances(&mut self, graph: &Distances) -> Result<Value> {
        let starts = self.value(&graph.starts)?;
        let nodes = self.value(&graph.nodes.source)?.to_set(&mut self.meter)?;
        let place = |start: Value| {
            let outside = || format!("the start {} is not one of the nodes", start.brief());
            nodes.place(&start).ok_or_else(|| Fault::at(graph.starts.at, outside()))
        };
        let places = starts.members().map(place).collect::<Result<Vec<_>>>()?;
        let table = match (graph.offsets(), nodes.bits(&mut self.meter)?) {
            (Some(offsets), Some(cells)) if !places.is_empty() => {
                let offsets = self.value(offsets)?.to_vec(&mut self.meter)?;
                self.flood(&starts, cells, &offsets, graph.nodes.filter.as_ref())?
            }
            _ => self.spread(graph, &nodes, places)?,
        };
        Ok(Value::Table(Arc::new(table)))
    }

    /// The distances in any graph, whose nodes go by their places.
    fn spread(&mut self, graph: &Distances, nodes: &Set, starts: Vec<u64>) -> Result<Table> {
        let mut reached = least_costs(starts, |&place, steps| {
            self.locals.extend(nodes.member(place));
            if self.passes(graph.nodes.filter.as_ref())? {
                let _ = self.bind(&graph.binders, &mut |this| {
                    let (to, cost) = graph.edge(this.value(&graph.step)?)?;
                    let step = nodes.place(&to).map(|to| (to, cost));
                    step.map_or(Ok(()), |step| this.meter.push(steps, step)).map(Continue)
                })?;
            }
            self.locals.pop();
            Ok(())
        })?;
        reached.sort_unstable();
        let keys = nodes.subset(reached.iter().map(|&(place, _)| place), &mut self.meter)?;
        let costs = reached.into_iter().map(|(_, cost)| Value::of_units(cost, graph.places));
        Ok(Table::new(Arc::new(keys), costs.collect::<Result<Vec<_>>>()?))
    }

    /// The fewest steps to each cell, where the same steps lead from every one. Nothing is evaluated but
    /// the `filter` of the cells that can be left, which makes it many times faster than the general way.
    fn flood(
        &mut self,
        starts: &Value,
        (frame, cells): (Frame, Vec<u64>),
        offsets: &[Value],
        filter: Option<&Expr>,
    ) -> Result<Table> {
        self.meter.allocate::<u32>(frame.area())?;
        let (mut open, mut counts) = (cells.clone(), vec![0u32; frame.area() as usize]);
        let columns = frame.columns as i64;
        let is_short = |&(down, across): &(i64, i64)| {
            down.unsigned_abs() < frame.rows && across.unsigned_abs() < frame.columns
        };
        let offsets = Vec::from_iter(offsets.iter().filter_map(Value::vector).filter(is_short));
        // A cell goes by its place and its column. A step beyond the first or last row finds no bit.
        let mut layer = Vec::new();
        for place in starts.members().filter_map(|start| frame.place(start.vector()?)) {
            let (word, bit) = (&mut open[place as usize / 64], 1 << (place % 64));
            layer.extend((*word & bit != 0).then_some((place as i64, place as i64 % columns)));
            *word &= !bit;
        }
        let (mut next, mut count) = (Vec::new(), 0);
        while !layer.is_empty() {
            self.meter.spend(layer.len() as u64 * offsets.len() as u64)?;
            count += 1;
            if let Some(filter) = filter {
                for cell in std::mem::take(&mut layer) {
                    self.locals.push(frame.cell(cell.0 as u64).into());
                    layer.extend(self.value(filter)?.is_true().then_some(cell));
                    self.locals.pop();
                }
            }
            // Whether a cell is new is as good as random, so 64 are tested before any branch on that.
            for group in layer.chunks(64) {
                for &(down, across) in &offsets {
                    let step = |(place, column): (i64, i64)| {
                        (place + down * columns + across, column + across)
                    };
                    let is_new = |(place, column): (i64, i64)| {
                        let word = open.get(place as usize / 64).copied().unwrap_or(0);
                        word >> (place & 63) & u64::from((column as u64) < frame.columns)
                    };
                    let new = group.iter().rfold(0, |new, &cell| new * 2 + is_new(step(cell)));
                    for at in Set::ones(new) {
                        let cell @ (place, _) = step(group[at as usize]);
                        open[place as usize / 64] &= !(1 << (place & 63));
                        counts[place as usize] = count;
                        next.push(cell);
                    }
                }
            }
            layer.clear();
            swap(&mut layer, &mut next);
        }
        let reached: Vec<_> = cells.iter().zip(open).map(|(cells, open)| cells ^ open).collect();
        let mut kept = 0;
        for (first, &word) in (0..).step_by(64).zip(&reached) {
            for bit in Set::ones(word) {
                counts[kept] = counts[first + bit as usize];
                kept += 1;
            }
        }
        counts.truncate(kept);
        counts.shrink_to_fit();
        Ok(Table::of_counts(Set::of_cells(frame, reached), counts))
    }
}

impl Distances {
    /// The neighbour and the units of cost that a value of `step` stands for.
    fn edge(&self, step: Value) -> Result<(Value, i128)> {
        let (Some((to, cost)), Value::Record(edge)) = (self.fields, &step) else {
            return Ok((step, 1));
        };
        let cost = &edge.fields.items[cost];
        match cost.units(self.places)? {
            ..0 => Err(Fault::at(self.step.at, format!("the cost {cost} is negative"))),
            units => Ok((edge.fields.items[to].clone(), units)),
        }
    }

    /// `offsets`, if this is `p + d for p in cells, d in offsets`: the same steps from every node.
    fn offsets(&self) -> Option<&Expr> {
        let [Binder { iterates: true, source, filter: None, .. }] = &self.binders[..] else {
            return None;
        };
        let Kind::Apply(Op::Add, terms) = &self.step.kind else { return None };
        let is_plain = terms.iter().all(|term| matches!(term.kind, Kind::Local(_)))
            && self.step.needs.locals == 0b11 << self.node;
        (is_plain && !source.uses_local(self.node)).then_some(source)
    }
}

/// Each node that can be reached, with its least cost. `steps` lists the
/// neighbours of a node, and what they cost.
fn least_costs<Node: Clone + Eq + Hash>(
    starts: impl IntoIterator<Item = Node>,
    mut steps: impl FnMut(&Node, &mut Vec<(Node, i128)>) -> Result<()>,
) -> Result<Vec<(Node, i128)>> {
    let fault = OnceCell::new();
    let reached = reach(starts, |node: &Node| {
        let mut next = Vec::new();
        _ = steps(node, &mut next).map_err(|found| fault.set(found));
        next
    });
    let reached = reached.take_while(|_| fault.get().is_none()).collect();
    fault.into_inner().map_or(Ok(reached), Err)
}
