//! The compiled move generator.

use statewave::{Cost, Moves, Search};
use statewave_task::{Move, State};

use super::checks;
use super::emit::Emitter;
use super::guards::{GuardTables, Spend};
use super::machine::{Code, Exit, FOR_FORMULAS, FOR_MOVES, Machine, Opcode};
use crate::compile::graph::{Arith, Form, Graph, Masking, Node, Rule, Step, mask_of};
use crate::compile::stop::Lowered;

/// What to do for a rule that has passed the guard tables.
#[derive(Clone, Copy)]
enum Update {
    /// The next state is `word & keep ^ flip`.
    Direct { keep: u64, flip: u64, cost: Cost },
    /// Run the code from this place.
    Coded(usize),
}

pub(crate) struct Generator {
    blocks: Vec<(GuardTables, Vec<Update>)>,
    /// It starts with what the rules share. There is none if every effect is direct.
    code: Option<Code>,
}

/// A next state: its first word and, if there are more, the machine and its registers for them.
type Words<'a> = (u64, Option<(&'a Machine<'a>, &'a [super::machine::Register])>);

impl Generator {
    pub fn new(
        rules: Vec<Rule>,
        words: usize,
        graph: &mut Graph,
        spend: Spend<'_>,
    ) -> Lowered<Self> {
        let mut rules = checks::set_apart(rules, graph);
        let lengths: Vec<_> = rules.iter().map(Vec::len).collect();
        let tables = rules.chunks_mut(64).map(|block| GuardTables::new(block, graph, spend));
        let tables = tables.collect::<Lowered<Vec<_>>>()?;
        let is_whole =
            Vec::from_iter(rules.iter().zip(lengths).map(|(rule, len)| rule.len() == len));
        let mut masking = Masking::new(graph);
        // What is direct is read off the nodes as they are.
        let masked = Vec::from_iter(rules.iter().map(|rule| masking.rule(rule)));
        let graph = &*graph;
        let either = |(rule, masked): (Rule, Rule)| {
            if direct(graph, &rule).is_some() { rule } else { masked }
        };
        let rules = Vec::from_iter(rules.into_iter().zip(masked).map(either));
        let is_coded = |rule: &&Rule| direct(graph, rule).is_none();
        let mut emitter = Emitter::new(graph, words);
        emitter.share_among_few(rules.iter().filter(is_coded), passing(&tables, words))?;
        // Rules that the tables cannot refuse need no dispatch, while they follow the shared code.
        let leading = is_whole.iter().take_while(|&&is_whole| is_whole).count();
        let leading = if rules[..leading].iter().any(|rule| is_coded(&rule)) { leading } else { 0 };
        rules[..leading].iter().try_for_each(|rule| emitter.rule(rule))?;
        emitter.stop(Opcode::Halt)?;
        let (mut effects, mut blocks) = (vec![Update::Coded(0); leading], Vec::new());
        for rule in &rules[leading..] {
            spend(rule.len() as u64)?;
            effects.push(direct(graph, rule).unwrap_or(Update::Coded(emitter.here())));
            if is_coded(&rule) {
                emitter.rule(rule)?;
                emitter.stop(Opcode::Halt)?;
            }
        }
        for (first, (guards, effects)) in
            (0..).step_by(64).zip(tables.into_iter().zip(effects.chunks(64)))
        {
            let done = leading.saturating_sub(first);
            blocks.extend(
                (done < effects.len()).then(|| (guards.without_first(done), effects.to_vec())),
            );
        }
        let code = rules.iter().any(|rule| is_coded(&rule)).then(|| emitter.finish());
        Ok(Self { blocks, code: code.transpose()? })
    }

    /// One that leaves every state to the evaluator.
    pub fn absent() -> Self {
        Self { blocks: Vec::new(), code: Some(Code::default()) }
    }

    /// About the units of work that a state takes beside its moves, unless it is left to the
    /// evaluator. Of the code, a state runs the less, the more there is.
    pub fn effort(&self) -> Option<u64> {
        let tables: usize = self.blocks.iter().map(|(guards, _)| guards.len()).sum();
        let code = self.code.as_ref().map(|code| code.instructions.len());
        (code != Some(0)).then(|| (tables / 4 + code.unwrap_or(0).isqrt()) as u64)
    }

    /// Gives `out` the moves from a state, or else tells how many it gave before it gave up.
    #[inline(always)]
    pub fn generate(
        &self,
        state: &State,
        search: &Search,
        out: &mut impl Moves<State, Move>,
    ) -> Result<(), u64> {
        let mut machine =
            self.code.as_ref().map(|code| Machine::new(code, state, search, &FOR_MOVES));
        let mut count = 0;
        let exit = self.each(
            state,
            machine.as_mut(),
            #[inline(always)]
            |cost, (first, rest)| {
                match rest {
                    None => out.push(Move::new(count, cost), cost, State::of_word(first)),
                    Some((machine, rest)) => out.push_with(Move::new(count, cost), cost, |next| {
                        next.first = first;
                        let words = next.rest.iter_mut().zip(rest);
                        words.for_each(|(word, &register)| *word = machine.get(register) as u64);
                    }),
                }
                count += 1;
                true
            },
        );
        machine.into_iter().for_each(|machine| machine.release(&FOR_MOVES));
        if exit == Exit::Halt { Ok(()) } else { Err(count) }
    }

    /// Whether there is any move, unless it gives up.
    pub fn any(&self, state: &State, search: &Search) -> Option<bool> {
        let mut machine =
            self.code.as_ref().map(|code| Machine::new(code, state, search, &FOR_FORMULAS));
        let exit = self.each(state, machine.as_mut(), |_, _| false);
        machine.into_iter().for_each(|machine| machine.release(&FOR_FORMULAS));
        (exit != Exit::GiveUp).then_some(exit == Exit::Yield)
    }

    /// As [`generate`](Self::generate), for callers that are not solvers.
    pub fn visit(
        &self,
        state: &State,
        search: &Search,
        visit: &mut dyn FnMut(Cost, State),
    ) -> Result<(), u64> {
        let mut machine =
            self.code.as_ref().map(|code| Machine::new(code, state, search, &FOR_MOVES));
        let mut count = 0;
        let exit = self.each(state, machine.as_mut(), |cost, (first, rest)| {
            let words = |(machine, rest): (&Machine<'_>, &[_])| {
                rest.iter().map(|&word| machine.get(word) as u64).collect()
            };
            visit(cost, State { first, rest: rest.map(words).unwrap_or_default() });
            count += 1;
            true
        });
        machine.into_iter().for_each(|machine| machine.release(&FOR_MOVES));
        if exit == Exit::Halt { Ok(()) } else { Err(count) }
    }

    /// Visits moves in order, while `visit` asks for more.
    #[inline(always)]
    fn each(
        &self,
        state: &State,
        mut machine: Option<&mut Machine<'_>>,
        mut visit: impl FnMut(Cost, Words<'_>) -> bool,
    ) -> Exit {
        let (mut blocks, mut passing, mut effects) = (self.blocks.iter(), 0u64, &[][..]);
        let mut resume = machine.is_some().then_some(0);
        loop {
            if let (Some(at), Some(machine), Some(code)) =
                (resume.take(), machine.as_deref_mut(), &self.code)
            {
                let at = match machine.run(at) {
                    (Exit::Yield, at) => at,
                    (Exit::Halt, _) => continue,
                    (Exit::GiveUp, _) => return Exit::GiveUp,
                };
                let this = &code.instructions[at - 1];
                let rest = (!state.rest.is_empty())
                    .then(|| (&*machine, &code.lists[this.extra as usize][..]));
                if !visit(machine.second(this) as Cost, (machine.get(this.a) as u64, rest)) {
                    return Exit::Yield;
                }
                resume = (code.instructions[at].opcode != Opcode::Halt).then_some(at);
                continue;
            }
            while passing != 0 && resume.is_none() {
                match effects[passing.trailing_zeros() as usize] {
                    Update::Direct { keep, flip, cost } => {
                        if !visit(cost, (state.first & keep ^ flip, None)) {
                            return Exit::Yield;
                        }
                    }
                    Update::Coded(at) => resume = Some(at),
                }
                passing &= passing - 1;
            }
            if resume.is_none() {
                let Some((guards, next)) = blocks.next() else { return Exit::Halt };
                (passing, effects) = (guards.passing(state), next);
            }
        }
    }
}

/// A guess at how many rules pass the tables in a state.
fn passing(tables: &[GuardTables], words: usize) -> usize {
    const SAMPLES: usize = 16;
    let mut random = fastrand::Rng::with_seed(0);
    let sample = |_| {
        let state =
            State { first: random.u64(..), rest: (1..words).map(|_| random.u64(..)).collect() };
        tables.iter().map(|guards| guards.passing(&state).count_ones() as usize).sum::<usize>()
    };
    (0..SAMPLES).map(sample).sum::<usize>().div_ceil(SAMPLES)
}

/// The effect of a rule that only sets, clears and flips fixed bits of a one-word state.
fn direct(graph: &Graph, rule: &Rule) -> Option<Update> {
    let [Step::Move(cost, words)] = &rule[..] else { return None };
    let [word] = words[..] else { return None };
    let Bitwise { shift, when } = Bitwise::of(graph, word)?;
    let (keep, cost) = (when[0] ^ when[1], graph.as_constant(*cost)? as Cost);
    (shift == 0 || keep == 0).then_some(Update::Direct { keep, flip: when[0], cost })
}

/// A number each of whose bits depends on one bit of the state: the one `shift` places higher.
#[derive(Clone, Copy)]
struct Bitwise {
    shift: i32,
    /// Its bits where that one is clear, and where it is set.
    when: [u64; 2],
}

impl Bitwise {
    fn of(graph: &Graph, node: Node) -> Option<Self> {
        let of = |node| Self::of(graph, node);
        match graph[node].form {
            _ if graph[node].weight > 1 << 12 => None,
            Form::Constant(number) => Some(Self { shift: 0, when: [number as u64; 2] }),
            Form::Word(0) => Some(Self { shift: 0, when: [0, u64::MAX] }),
            Form::Field { of: word, shift, most } => {
                let Self { shift: inner, when } = of(word)?;
                Some(Self {
                    shift: inner + shift as i32,
                    when: when.map(|bits| bits >> shift & mask_of(most)),
                })
            }
            Form::Put { into, value, shift, mask } => {
                let Self { shift: inner, when } = of(value)?;
                let value = Self {
                    shift: inner - shift as i32,
                    when: when.map(|bits| bits << shift & mask),
                };
                let into = of(into)?;
                Self { when: into.when.map(|bits| bits & !mask), ..into }.with(Arith::Or, value)
            }
            Form::Binary(arith @ (Arith::And | Arith::AndNot | Arith::Or | Arith::Xor), a, b) => {
                of(a)?.with(arith, of(b)?)
            }
            _ => None,
        }
    }

    fn with(self, arith: Arith, other: Self) -> Option<Self> {
        let mut varying = [self, other].into_iter().filter(|side| side.when[0] != side.when[1]);
        let shift = varying.next().map_or(0, |side| side.shift);
        let when =
            [0, 1].map(|bit| arith.apply(self.when[bit] as i64, other.when[bit] as i64) as u64);
        varying.all(|side| side.shift == shift).then_some(Self { shift, when })
    }
}
