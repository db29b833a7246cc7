//! The compiled move generator.

use statewave::Search;
use statewave_task::State;

use super::checks;
use super::emit::Emitter;
use super::guards::{GROUP, GuardTables, Spend};
use super::machine::{Code, Exit, FOR_FORMULAS, FOR_MOVES, Machine, Opcode};
use crate::compile::graph::{Arith, Form, Graph, Masking, Node, Rule, Step, mask_of};
use crate::compile::stop::Lowered;

/// The words of moves that are listed at a time.
const CHUNK: usize = 1 << 10;

/// A move to `word & keep ^ flip`. The *amount* of a move is its cost or, with scores, its gain.
#[derive(Clone, Copy)]
struct Direct {
    keep: u64,
    flip: u64,
    amount: i64,
}

/// What to do for a rule that has passed the guard tables.
#[derive(Clone, Copy)]
enum Update {
    Direct(Direct),
    /// Run the code from this place.
    Coded(usize),
}

pub(crate) struct Generator(Rules);

enum Rules {
    /// Those that need no machine, 64 to a block.
    Direct(Vec<(GuardTables, Box<[Direct; 64]>)>),
    /// The code starts with what the rules share.
    Coded(Vec<(GuardTables, Vec<Update>)>, Code),
}

/// The moves from one state, which come a chunk at a time.
pub(crate) struct Listing<'a> {
    machine: Machine<'a>,
    state: &'a State,
    /// The blocks still to come, and the rules of the present one that are.
    blocks: std::slice::Iter<'a, (GuardTables, Vec<Update>)>,
    updates: &'a [Update],
    passing: u64,
    resume: Option<usize>,
}

/// How a chunk of moves ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rest {
    More,
    None,
    /// The evaluator must give the others.
    Unknown,
}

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
            effects.push(direct(graph, rule).map_or(Update::Coded(emitter.here()), Update::Direct));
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
        if rules.iter().any(|rule| is_coded(&rule)) {
            return Ok(Self(Rules::Coded(blocks, emitter.finish()?)));
        }
        let directs = |updates: Vec<Update>| {
            Box::new(std::array::from_fn(|at| match updates.get(at) {
                Some(&Update::Direct(direct)) => direct,
                _ => Direct { keep: 0, flip: 0, amount: 0 },
            }))
        };
        let blocks = blocks.into_iter().map(|(guards, updates)| (guards, directs(updates)));
        Ok(Self(Rules::Direct(blocks.collect())))
    }

    /// One that leaves every state to the evaluator.
    pub fn absent() -> Self {
        Self(Rules::Coded(Vec::new(), Code::default()))
    }

    /// About the units of work that a state takes beside its moves, unless it is left to the
    /// evaluator. Of the code, a state runs the less, the more there is.
    pub fn effort(&self) -> Option<u64> {
        let (tables, code): (usize, _) = match &self.0 {
            Rules::Direct(blocks) => (blocks.iter().map(|it| it.0.len()).sum(), 0),
            Rules::Coded(_, code) if code.instructions.is_empty() => return None,
            Rules::Coded(blocks, code) => {
                (blocks.iter().map(|it| it.0.len()).sum(), code.instructions.len())
            }
        };
        Some((tables / 4 + code.isqrt()) as u64)
    }

    /// Gives `visit` the amount and the one word of each move, if they need no machine. Otherwise it
    /// returns their listing, which must be [ended](Listing::end).
    #[inline(always)]
    pub fn generate<'a>(
        &'a self,
        state: &'a State,
        search: &'a Search,
        mut visit: impl FnMut(i64, u64),
    ) -> Option<Listing<'a>> {
        let blocks = match &self.0 {
            Rules::Direct(blocks) => blocks,
            Rules::Coded(blocks, code) => {
                let machine = Machine::new((code, state), search, &FOR_MOVES, CHUNK);
                return Some(Listing::new(machine, blocks, state));
            }
        };
        for (guards, directs) in blocks {
            let mut passing = guards.passing(state);
            while passing != 0 {
                let Direct { keep, flip, amount } = directs[passing.trailing_zeros() as usize];
                passing &= passing - 1;
                visit(amount, state.first & keep ^ flip);
            }
        }
        None
    }

    /// Whether its moves need no machine.
    pub fn is_direct(&self) -> bool {
        matches!(self.0, Rules::Direct(_))
    }

    /// If it [is direct](Self::is_direct), gives `visit` the words of the moves from some states, a
    /// run at a time.
    pub fn each_direct(&self, words: &[u64], visit: &mut dyn FnMut(&[u64])) {
        let Rules::Direct(blocks) = &self.0 else { return };
        // A byte is never out of bounds.
        let (mut passing, mut next, mut len) = ([0; GROUP], [0; 256], 0u8);
        for (guards, directs) in blocks {
            let directs = &**directs;
            for words in words.chunks(GROUP) {
                guards.passing_each(words, &mut passing);
                for (&(mut passing), &word) in passing.iter().zip(words) {
                    if len > u8::MAX - 64 {
                        visit(&next[..std::mem::take(&mut len).into()]);
                    }
                    while passing != 0 {
                        let Direct { keep, flip, .. } = directs[passing.trailing_zeros() as usize];
                        passing &= passing - 1;
                        (next[usize::from(len)], len) = (word & keep ^ flip, len + 1);
                    }
                }
            }
        }
        visit(&next[..len.into()]);
    }

    /// Whether there is any move, unless it gives up.
    pub fn any(&self, state: &State, search: &Search) -> Option<bool> {
        let (blocks, code) = match &self.0 {
            Rules::Direct(blocks) => return Some(blocks.iter().any(|it| it.0.passing(state) != 0)),
            Rules::Coded(blocks, code) => (blocks, code),
        };
        let machine = Machine::new((code, state), search, &FOR_FORMULAS, 1);
        let mut listing = Listing::new(machine, blocks, state);
        let (rest, has_move) = (listing.fill(1), !listing.words().is_empty());
        listing.machine.release(&FOR_FORMULAS);
        (has_move || rest != Rest::Unknown).then_some(has_move)
    }

    /// Gives `visit` each move, for callers that are not solvers. Returns false if it gave up.
    pub fn visit(&self, state: &State, search: &Search, visit: &mut dyn FnMut(i64, State)) -> bool {
        let listing =
            self.generate(state, search, |amount, word| visit(amount, State::of_word(word)));
        let (Some(mut listing), mut rest) = (listing, Rest::More) else { return true };
        while rest == Rest::More {
            rest = listing.next_chunk();
            for words in listing.words().chunks_exact(2 + state.rest.len()) {
                visit(words[0] as i64, State { first: words[1], rest: words[2..].into() });
            }
        }
        listing.end();
        rest == Rest::None
    }
}

impl<'a> Listing<'a> {
    #[inline(always)]
    fn new(
        machine: Machine<'a>,
        blocks: &'a [(GuardTables, Vec<Update>)],
        state: &'a State,
    ) -> Self {
        Self { machine, state, blocks: blocks.iter(), updates: &[], passing: 0, resume: Some(0) }
    }

    /// The present chunk: for each move its amount, and then the words of the next state.
    #[inline(always)]
    pub fn words(&mut self) -> &mut Vec<u64> {
        self.machine.moves()
    }

    #[inline(always)]
    pub fn next_chunk(&mut self) -> Rest {
        self.fill(CHUNK)
    }

    #[inline(always)]
    pub fn end(self) {
        self.machine.release(&FOR_MOVES);
    }

    /// Replaces the chunk with the next moves, up to about so many words of them.
    #[inline(never)]
    fn fill(&mut self, wanted: usize) -> Rest {
        self.words().clear();
        loop {
            if let Some(at) = self.resume.take() {
                match self.machine.run(at) {
                    Exit::Full(at) => {
                        self.resume = Some(at);
                        return Rest::More;
                    }
                    Exit::Halt => {}
                    Exit::GiveUp | Exit::Answer(_) => return Rest::Unknown,
                }
            }
            while self.passing == 0 {
                let Some((guards, updates)) = self.blocks.next() else { return Rest::None };
                (self.passing, self.updates) = (guards.passing(self.state), updates);
            }
            let update = self.updates[self.passing.trailing_zeros() as usize];
            self.passing &= self.passing - 1;
            match update {
                Update::Coded(at) => self.resume = Some(at),
                Update::Direct(Direct { keep, flip, amount }) => {
                    let word = self.state.first & keep ^ flip;
                    self.words().extend([amount as u64, word]);
                    if self.words().len() >= wanted {
                        return Rest::More;
                    }
                }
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
fn direct(graph: &Graph, rule: &Rule) -> Option<Direct> {
    let [Step::Move(cost, words)] = &rule[..] else { return None };
    let [word] = words[..] else { return None };
    let Bitwise { shift, when } = Bitwise::of(graph, word)?;
    let (keep, amount) = (when[0] ^ when[1], graph.as_constant(*cost)?);
    (shift == 0 || keep == 0).then_some(Direct { keep, flip: when[0], amount })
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
