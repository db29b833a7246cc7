//! From nodes to instructions.
//!
//! A node is computed where it is first needed, and its register serves all the code that is
//! certain to run after that. Conditions become jumps, with the comparison in the same instruction.

mod sharing;

use foldhash::HashMap;

use self::sharing::{Subroutine, roots};
use super::flood::Flood;
use super::machine::{Code, Instruction, Opcode, Register, WORDS, ZERO};
use crate::compile::graph::{Arith, Carry, Form, Graph, Node, Rule, Step, mask_of};
use crate::compile::stop::{Lowered, Stop};

const MOST_INSTRUCTIONS: usize = 1 << 22;
/// The most operations in a branch that is computed whether or not it is taken.
const CHEAP: u32 = 3;

/// The jumps to a place that is not yet known.
#[derive(Default)]
struct Label(Vec<usize>);

pub(super) struct Emitter<'a> {
    graph: &'a Graph,
    code: Code,
    held: HashMap<Node, Register>,
    /// The keys of `held`, oldest first.
    order: Vec<Node>,
    deferred: HashMap<Node, Subroutine>,
    /// The keys of `deferred`, oldest first.
    declared: Vec<Node>,
    /// The first register that is not in use, and the first that the current subroutine never uses.
    free: usize,
    peak: usize,
    give_up: Label,
    visits: usize,
}

impl<'a> Emitter<'a> {
    pub fn new(graph: &'a Graph, words: usize) -> Self {
        let code = Code { tables: graph.tables.clone(), ..Code::default() };
        let (held, order, deferred, declared, peak, give_up, visits) = Default::default();
        let free = usize::from(WORDS) + words;
        Self { graph, code, held, order, deferred, declared, free, peak, give_up, visits }
    }

    pub fn finish(mut self) -> Lowered<Code> {
        let give_up = std::mem::take(&mut self.give_up);
        self.place(give_up);
        self.stop(Opcode::GiveUp).map(|()| self.code)
    }

    /// The place of the next instruction.
    pub fn here(&self) -> usize {
        self.code.instructions.len()
    }

    fn push(
        &mut self,
        opcode: Opcode,
        [out, a]: [Register; 2],
        (b, constant): (Register, i64),
        extra: usize,
    ) -> Lowered<()> {
        self.code.instructions.push(Instruction {
            opcode,
            out,
            a,
            b,
            extra: extra as u32,
            constant,
        });
        if self.here() > MOST_INSTRUCTIONS { Err(Stop::TooLarge) } else { Ok(()) }
    }

    pub fn stop(&mut self, opcode: Opcode) -> Lowered<()> {
        self.push(opcode, [ZERO; 2], (ZERO, 0), 0)
    }

    fn place(&mut self, label: Label) {
        let here = self.here() as u32;
        label.0.into_iter().for_each(|jump| self.code.instructions[jump].extra = here);
    }

    fn allocate(&mut self, count: usize) -> Lowered<Register> {
        let first = self.free;
        self.free += count;
        self.peak = self.peak.max(self.free);
        Register::try_from(self.free).map(|_| first as Register).map_err(|_| Stop::TooLarge)
    }

    fn hold(&mut self, node: Node, register: Register) {
        self.held.insert(node, register);
        self.order.push(node);
    }

    /// Emits code that may be skipped, and then forgets what it computed.
    fn scoped(&mut self, emit: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let (held, declared, free) = (self.order.len(), self.declared.len(), self.free);
        emit(self)?;
        self.order.drain(held..).for_each(|node| _ = self.held.remove(&node));
        self.declared.drain(declared..).for_each(|node| _ = self.deferred.remove(&node));
        self.free = free;
        Ok(())
    }

    /// A node as a second operand.
    fn second(&mut self, node: Node) -> Lowered<(Register, i64)> {
        Ok(match self.graph[node].form {
            Form::Constant(number) => (ZERO, number),
            _ if self.deferred.contains_key(&node) => (self.value(node)?, 0),
            Form::Binary(Arith::Add, a, b) if let Some(number) = self.graph.as_constant(b) => {
                (self.value(a)?, number)
            }
            _ => (self.value(node)?, 0),
        })
    }

    fn copy(&mut self, out: Register, node: Node) -> Lowered<()> {
        let second = self.second(node)?;
        self.push(Opcode::Add, [out, ZERO], second, 0)
    }

    fn list(&mut self, nodes: &[Node]) -> Lowered<usize> {
        let registers = nodes.iter().map(|&node| self.value(node)).collect::<Lowered<_>>()?;
        self.code.lists.push(registers);
        Ok(self.code.lists.len() - 1)
    }

    fn value(&mut self, node: Node) -> Lowered<Register> {
        if let Some(&register) = self.held.get(&node) {
            return Ok(register);
        }
        let register = match self.graph[node].form {
            _ if let Some(&Subroutine { link, entry, result }) = self.deferred.get(&node) => {
                self.push(Opcode::Once, [link, link], (ZERO, 0), entry).map(|()| result)?
            }
            Form::Constant(0) => ZERO,
            Form::Word(word) => {
                Register::try_from(word + usize::from(WORDS)).map_err(|_| Stop::TooLarge)?
            }
            Form::Assume(number, _) => self.value(number)?,
            Form::Result(source, index) => self.value(source)? + index as Register,
            Form::Select(test, a, b) => self.select(test, a, b)?,
            Form::All(_) | Form::Any(_) => self.select(node, Node::TRUE, Node::FALSE)?,
            Form::Loop(ref carries, running, check) => self.repeat(carries, running, check, &[])?,
            ref form => self.compute(form)?,
        };
        self.hold(node, register);
        Ok(register)
    }

    /// Emits the one instruction of a form.
    fn compute(&mut self, form: &Form) -> Lowered<Register> {
        let none = (ZERO, 0);
        let (opcode, a, second, extra) = match *form {
            Form::Constant(number) => (Opcode::Add, ZERO, (ZERO, number), 0),
            Form::Field { of, shift, most } => {
                (Opcode::Field, self.value(of)?, (ZERO, mask_of(most) as i64), shift as usize)
            }
            Form::Put { into, value, shift, mask } => {
                (Opcode::Put, self.value(into)?, (self.value(value)?, mask as i64), shift as usize)
            }
            Form::Binary(arith, a, b) => {
                (Opcode::computing(arith), self.value(a)?, self.second(b)?, 0)
            }
            Form::Lookup(table, index) => {
                (Opcode::Lookup, self.value(index)?, none, table.0 as usize)
            }
            Form::Cell(frame, row, column) => {
                // Moving the frame the other way saves adding a constant to each coordinate.
                let ((row, down), (column, across)) = (self.second(row)?, self.second(column)?);
                let (top, left) = (frame.top.wrapping_sub(down), frame.left.wrapping_sub(across));
                self.code.frames.push(crate::value::Frame { top, left, ..frame });
                (Opcode::Cell, row, (column, 0), self.code.frames.len() - 1)
            }
            Form::Pick(index, ref options) => {
                (Opcode::Pick, self.value(index)?, none, self.list(options)?)
            }
            Form::NextOne(from, ref words) => {
                (Opcode::NextOne, self.value(from)?, none, self.list(words)?)
            }
            Form::Flood(table, start, ref words) => {
                let table = table.0 as usize;
                self.code.floods.resize_with(self.graph.tables.len(), || None);
                self.code.floods[table]
                    .get_or_insert_with(|| Flood::new(&self.graph.tables[table], words.len()));
                (Opcode::Flood, self.value(start)?, (ZERO, table as i64), self.list(words)?)
            }
            _ => return Err(Stop::Unsupported),
        };
        let out =
            self.allocate(if let Form::Flood(.., words) = form { 3 * words.len() } else { 1 })?;
        self.push(opcode, [out, a], second, extra).map(|()| out)
    }

    fn select(&mut self, test: Node, a: Node, b: Node) -> Lowered<Register> {
        let out = self.allocate(1)?;
        let is_cheap = |node: Node| {
            self.held.contains_key(&node)
                || (self.graph[node].weight <= CHEAP && !self.graph[node].has_loop)
        };
        let is_junction = matches!(self.graph[test].form, Form::All(_) | Form::Any(_));
        if is_cheap(a) && is_cheap(b) && (!is_junction || self.held.contains_key(&test)) {
            let (test, a) = (self.value(test)?, self.second(a)?);
            self.copy(out, b)?;
            return self.push(Opcode::CopyIf, [out, test], a, 0).map(|()| out);
        }
        let (mut otherwise, mut end) = (Label::default(), Label::default());
        self.scoped(|this| {
            this.branch(test, false, &mut otherwise)?;
            this.copy(out, a)?;
            this.branch(Node::TRUE, true, &mut end)
        })?;
        self.place(otherwise);
        self.scoped(|this| this.copy(out, b))?;
        self.place(end);
        Ok(out)
    }

    /// Jumps to a label if a condition has the truth `when`.
    fn branch(&mut self, test: Node, when: bool, label: &mut Label) -> Lowered<()> {
        let graph = self.graph;
        let sense = |arith: Arith| {
            if when { Some(arith) } else { arith.negated() }.and_then(Opcode::branching)
        };
        let is_computed = self.held.contains_key(&test) || self.deferred.contains_key(&test);
        let form = (!is_computed).then_some(&graph[test].form);
        let (opcode, a, second) = match (form, graph.as_constant(test)) {
            (_, Some(truth)) if (truth != 0) != when => return Ok(()),
            (_, Some(_)) => (Some(Opcode::Jump), ZERO, (ZERO, 0)),
            (Some(form @ (Form::All(parts) | Form::Any(parts))), _) => {
                return self.junction(parts, matches!(form, Form::Any(_)), when, label);
            }
            (Some(&Form::Binary(Arith::Eq, truth, Node::FALSE)), _)
                if graph[truth].bounds.is_truth() =>
            {
                return self.branch(truth, !when, label);
            }
            (Some(&Form::Binary(arith, a, b)), _) if sense(arith).is_some() => {
                (sense(arith), self.value(a)?, self.second(b)?)
            }
            (Some(&Form::Field { of, shift, most: 1 }), _) => {
                (sense(Arith::Meets), self.value(of)?, (ZERO, 1 << shift))
            }
            _ => (sense(Arith::Ne), self.value(test)?, (ZERO, 0)),
        };
        label.0.push(self.here());
        self.push(opcode.ok_or(Stop::Unsupported)?, [ZERO, a], second, 0)
    }

    /// As [`branch`](Self::branch), for parts of which any that is `decisive` decides.
    fn junction(
        &mut self,
        parts: &[Node],
        decisive: bool,
        when: bool,
        label: &mut Label,
    ) -> Lowered<()> {
        let Some((&last, others)) = parts.split_last().filter(|_| decisive != when) else {
            return parts.iter().try_for_each(|&part| self.branch(part, when, label));
        };
        let mut decided = Label::default();
        self.scoped(|this| {
            others.iter().try_for_each(|&part| this.branch(part, decisive, &mut decided))?;
            this.branch(last, when, label)
        })?;
        self.place(decided);
        Ok(())
    }

    /// Emits a loop, and returns the register of its first variable. The others follow it.
    fn repeat(
        &mut self,
        carries: &[Carry],
        running: Node,
        check: Node,
        body: &[Rule],
    ) -> Lowered<Register> {
        let first = self.allocate(carries.len())?;
        (first..)
            .zip(carries)
            .try_for_each(|(register, carry)| self.copy(register, carry.first))?;
        let own: Vec<_> = carries.iter().map(|carry| carry.next).chain([running, check]).collect();
        let all = [body.iter().flat_map(|rule| roots(rule)).chain(own.iter().copied()).collect()];
        self.hoist(&all, 1)?;
        self.defer(&all[0], 2)?;
        let (top, mut end) = (self.here(), Label::default());
        self.scoped(|this| {
            (first..)
                .zip(carries)
                .for_each(|(register, carry)| this.hold(carry.variable, register));
            this.branch(running, false, &mut end)?;
            this.defer(&own, 1)?;
            this.require(check)?;
            this.share(body)?;
            body.iter().try_for_each(|rule| this.rule(rule))?;
            let nexts =
                carries.iter().map(|carry| this.second(carry.next)).collect::<Lowered<Vec<_>>>()?;
            // A next value may be an old one, but only of the same variable or of the last.
            (first..).zip(nexts).filter(|&(register, next)| next != (register, 0)).try_for_each(
                |(register, next)| this.push(Opcode::Add, [register, ZERO], next, 0),
            )?;
            this.push(Opcode::Repeat, [ZERO; 2], (ZERO, 0), top)
        })?;

        self.place(end);
        Ok(first)
    }

    pub fn rule(&mut self, rule: &Rule) -> Lowered<()> {
        let mut end = Label::default();
        self.scoped(|this| {
            // Most tries of a rule end at its first filters, so nothing is declared before those.
            let has_loop = |step| {
                roots(std::slice::from_ref(step)).iter().any(|&root| this.graph[root].has_loop)
            };
            let (plain, rest) = rule.split_at(rule.iter().position(has_loop).unwrap_or(rule.len()));
            plain.iter().try_for_each(|step| this.step(step, &mut end))?;
            this.defer(&roots(rest), 1)?;
            rest.iter().try_for_each(|step| this.step(step, &mut end))
        })?;
        self.place(end);
        Ok(())
    }

    fn step(&mut self, step: &Step, end: &mut Label) -> Lowered<()> {
        match step {
            Step::Filter(test) => self.branch(*test, false, end),
            Step::Require(test) => self.require(*test),
            Step::Loop(carry, running, body) => {
                self.repeat(&[*carry], *running, Node::TRUE, body).map(drop)
            }
            Step::Move(cost, words) => {
                let first = self.value(words[0])?;
                let (opcode, rest) = match &words[1..] {
                    [] => (Opcode::Yield, 0),
                    rest => (Opcode::YieldWords, self.list(rest)?),
                };
                let cost = self.second(*cost)?;
                self.push(opcode, [ZERO, first], cost, rest)
            }
        }
    }

    fn require(&mut self, test: Node) -> Lowered<()> {
        let mut give_up = Label::default();
        self.branch(test, false, &mut give_up)?;
        self.give_up.0.extend(give_up.0);
        Ok(())
    }

    /// Emits code that answers with a value, unless `sound` is false.
    pub fn formula(&mut self, sound: Node, value: Node) -> Lowered<()> {
        let parts = self.graph.conjuncts(sound).into_iter().map(|part| vec![part]);
        let values = match &self.graph[value].form {
            Form::Any(parts) => parts.iter().map(|&part| vec![part]).collect(),
            _ => vec![vec![value]],
        };
        let groups: Vec<_> = parts.chain(values).collect();
        self.share_among(&groups)?;
        self.defer(&[sound, value], 1)?;
        self.require(sound)?;
        if self.graph[value].bounds.is_truth() {
            let mut is_false = Label::default();
            self.branch(value, false, &mut is_false)?;
            self.push(Opcode::Answer, [ZERO; 2], (ZERO, 1), 0)?;
            self.place(is_false);
            return self.stop(Opcode::Answer);
        }
        let value = self.second(value)?;
        self.push(Opcode::Answer, [ZERO; 2], value, 0)
    }
}
