//! Compiled conditions and estimates.

use statewave::Search;
use statewave_task::State;

use super::emit::Emitter;
use super::machine::{Code, Exit, FOR_FORMULAS, Machine};
use crate::compile::graph::{Graph, Node};
use crate::compile::stop::Lowered;

/// Code that gives one number. The default always gives up.
#[derive(Default)]
pub(crate) struct Formula {
    code: Code,
    /// If it just tests some bits of the first word: those, and their values.
    pattern: Option<(u64, u64)>,
    /// Whether it is an error in no state.
    pub is_total: bool,
}

impl Formula {
    /// Code for `value` in a state of so many words, which gives up unless `sound` holds.
    pub fn new(graph: &Graph, words: usize, sound: Node, value: Node) -> Lowered<Self> {
        let mut emitter = Emitter::new(graph, words);
        emitter.formula(sound, value)?;
        let is_total = sound == Node::TRUE && !graph[value].has_loop;
        let pattern = graph.first_word_pattern(value).filter(|_| is_total);
        emitter.finish().map(|code| Self { code, pattern, is_total })
    }

    /// Its value in a state, unless it gives up.
    #[inline]
    pub fn run(&self, state: &State, search: &Search) -> Option<i64> {
        match self.pattern {
            Some((mask, bits)) => Some((state.first & mask == bits).into()),
            None => self.run_code(state, search),
        }
    }

    fn run_code(&self, state: &State, search: &Search) -> Option<i64> {
        let mut machine = Machine::new((&self.code, state), search, &FOR_FORMULAS, 0);
        let exit = machine.run(0);
        machine.release(&FOR_FORMULAS);
        if let Exit::Answer(value) = exit { Some(value) } else { None }
    }
}
