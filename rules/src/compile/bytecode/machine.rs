//! The register machine.

use std::cell::Cell;
use std::sync::Arc;
use std::thread::LocalKey;

use statewave::Search;
use statewave_task::State;

use super::flood::Flood;
use crate::compile::graph::{Arith, Lookup, put};
use crate::value::Frame;

pub(super) type Register = u16;
/// Always holds 0.
pub(super) const ZERO: Register = 0;
/// Holds the first word of the state, and those after it the others.
pub(super) const WORDS: Register = 1;
/// The turns of loops between two looks at the limits.
const STRIDE: u32 = 1 << 16;

/// What a machine writes.
pub(super) struct Scratch {
    /// One for each value of a [`Register`], so that no index needs a check. The system hands out
    /// only the pages that are touched.
    registers: Box<Registers>,
    /// The moves that it has yielded: for each its amount, and then the words of the next state.
    moves: Vec<u64>,
}

type Registers = [i64; 1 << Register::BITS];
type Spare = Cell<Option<Box<Scratch>>>;

thread_local! {
    /// Goals are tested while moves are being generated, so each has registers of its own.
    pub(super) static FOR_MOVES: Spare = const { Cell::new(None) };
    pub(super) static FOR_FORMULAS: Spare = const { Cell::new(None) };
}

/// The second operand of most instructions is register `b` plus `constant`, so that one opcode
/// serves for a register and for a number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub opcode: Opcode,
    pub out: Register,
    pub a: Register,
    pub b: Register,
    /// A place in the code, a shift, or the index of a table, a frame or a list of registers.
    pub extra: u32,
    pub constant: i64,
}

#[derive(Debug, Default)]
pub(super) struct Code {
    pub instructions: Vec<Instruction>,
    pub tables: Vec<Arc<Lookup>>,
    /// For each table of neighbours.
    pub floods: Vec<Option<Flood>>,
    pub frames: Vec<Frame>,
    pub lists: Vec<Vec<Register>>,
}

/// Why the machine stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    /// With as many moves as were wanted. It can go on from this place.
    Full(usize),
    /// With the value of a formula.
    Answer(i64),
    Halt,
    /// At what may be an error, or at a limit. The evaluator must take over.
    GiveUp,
}

pub(super) struct Machine<'a> {
    code: &'a Code,
    search: &'a Search,
    scratch: Box<Scratch>,
    /// The words of moves at which it stops.
    wanted: usize,
    until_look: u32,
}

/// Declares the opcodes. Those named after an [`Arith`] compute it or branch on it; each has an
/// arm of its own, so that an instruction costs one dispatch.
macro_rules! opcodes {
    (compute: $($arith:ident)*; branch: $($test:ident $jump:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Opcode {
            $($arith,)*
            $($jump,)*
            Field,
            Put,
            Lookup,
            Cell,
            /// `out` becomes the second operand if `a` is true.
            CopyIf,
            Pick,
            NextOne,
            Flood,
            Jump,
            /// The jump that closes a loop.
            Repeat,
            /// Clears the links of some subroutines, and jumps over their code.
            Declare,
            /// Calls a subroutine, unless its link shows that it has run.
            Once,
            Return,
            /// Lists a move to the state of one word that is `a`, at the cost of the second operand.
            Yield,
            /// Likewise, with a list of further words.
            YieldWords,
            Answer,
            Halt,
            GiveUp,
        }

        impl Opcode {
            pub fn computing(arith: Arith) -> Self {
                match arith {
                    $(Arith::$arith => Self::$arith,)*
                }
            }

            pub fn branching(test: Arith) -> Option<Self> {
                match test {
                    $(Arith::$test => Some(Self::$jump),)*
                    _ => None,
                }
            }
        }

        impl Machine<'_> {
            /// Runs from `at` until the code stops.
            pub fn run(&mut self, at: usize) -> Exit {
                let Scratch { registers, moves } = &mut *self.scratch;
                let (code, registers) = (self.code, &mut **registers);
                let instructions = &code.instructions[..];
                // The instructions still to come. A jump beyond them gives up.
                let from = |at: usize| instructions.get(at..).unwrap_or_default().iter();
                let mut rest = from(at);
                while let Some(this) = rest.next() {
                    let a = registers[usize::from(this.a)];
                    let b = registers[usize::from(this.b)];
                    let second = || b.wrapping_add(this.constant);
                    let (extra, out) = (|| this.extra as usize, || usize::from(this.out));
                    let here = || instructions.len() - rest.len();
                    match this.opcode {
                        $(Opcode::$arith => registers[out()] = Arith::$arith.apply(a, second()),)*
                        $(Opcode::$jump => {
                            if Arith::$test.apply(a, second()) != 0 {
                                rest = from(extra());
                            }
                        })*
                        Opcode::Field => registers[out()] = a.wrapping_shr(this.extra) & this.constant,
                        Opcode::Put => registers[out()] = put(a, b, this.extra, this.constant),
                        Opcode::Lookup => registers[out()] = code.tables[extra()].get(a),
                        Opcode::Cell => {
                            let place = code.frames[extra()].place((a, b));
                            registers[out()] = place.map_or(-1, |place| place as i64);
                        }
                        Opcode::CopyIf => {
                            registers[out()] =
                                std::hint::select_unpredictable(a != 0, second(), registers[out()]);
                        }
                        Opcode::Pick => {
                            let picked = code.lists[extra()].get(a as usize).unwrap_or(&ZERO);
                            registers[out()] = registers[usize::from(*picked)];
                        }
                        Opcode::NextOne => registers[out()] = next_one(registers, &code.lists[extra()], a),
                        Opcode::Flood => flood(registers, code, this),
                        Opcode::Jump => rest = from(extra()),
                        Opcode::Repeat => {
                            rest = from(extra());
                            self.until_look = (self.until_look + STRIDE - 1) % STRIDE;
                            if self.until_look == 0 && is_stopped(self.search) {
                                break;
                            }
                        }
                        Opcode::Declare => {
                            registers[out()..][..this.constant as usize].fill(0);
                            rest = from(extra());
                        }
                        Opcode::Once if a == 0 => (registers[out()], rest) = (here() as i64, from(extra())),
                        Opcode::Once => {}
                        Opcode::Return => rest = from(a as usize),
                        Opcode::Yield => {
                            moves.extend([second() as u64, a as u64]);
                            if moves.len() >= self.wanted {
                                return Exit::Full(here());
                            }
                        }
                        Opcode::YieldWords => {
                            moves.extend([second() as u64, a as u64]);
                            let rest = code.lists[extra()].iter();
                            moves.extend(rest.map(|&word| registers[usize::from(word)] as u64));
                            if moves.len() >= self.wanted {
                                return Exit::Full(here());
                            }
                        }
                        Opcode::Answer => return Exit::Answer(second()),
                        Opcode::Halt => return Exit::Halt,
                        Opcode::GiveUp => break,
                    }
                }
                Exit::GiveUp
            }
        }
    };
}

opcodes! {
    compute: Add Sub Mul Div Mod Min Max Gap Gcd And AndNot Or Xor Shl Shr Ones Anchors
        AddFits SubFits MulFits
        Eq Ne Lt Le Gt Ge Covers Lacks Meets Misses;
    branch: Eq IfEq Ne IfNe Lt IfLt Le IfLe Gt IfGt Ge IfGe
        Covers IfCovers Lacks IfLacks Meets IfMeets Misses IfMisses
}

impl<'a> Machine<'a> {
    /// One that stops once it has so many words of moves.
    #[inline]
    pub fn new(
        (code, state): (&'a Code, &State),
        search: &'a Search,
        spare: &'static LocalKey<Spare>,
        wanted: usize,
    ) -> Self {
        let mut scratch = spare.take().unwrap_or_else(allocate);
        scratch.moves.clear();
        scratch.registers[usize::from(WORDS)] = state.first as i64;
        let rest = scratch.registers[usize::from(WORDS) + 1..].iter_mut();
        rest.zip(&state.rest).for_each(|(register, &word)| *register = word as i64);
        Self { code, search, scratch, wanted, until_look: 0 }
    }

    /// Leaves its memory for the next machine on this thread.
    #[inline]
    pub fn release(self, spare: &'static LocalKey<Spare>) {
        spare.set(Some(self.scratch));
    }

    /// The moves that it has yielded, as [`Scratch`] has them.
    #[inline(always)]
    pub fn moves(&mut self) -> &mut Vec<u64> {
        &mut self.scratch.moves
    }
}

#[cold]
fn allocate() -> Box<Scratch> {
    let registers = vec![0; 1 << Register::BITS].into_boxed_slice();
    let registers = registers.try_into().expect("the length is that of the type");
    Box::new(Scratch { registers, moves: Vec::new() })
}

#[cold]
fn is_stopped(search: &Search) -> bool {
    search.check_limits().is_err()
}

#[inline(always)]
fn next_one(registers: &Registers, words: &[Register], from: i64) -> i64 {
    let (mut index, mut wanted) = (from as usize / 64, -1 << (from & 63));
    while let Some(&word) = words.get(index) {
        let ones = registers[usize::from(word)] & wanted;
        if ones != 0 {
            return index as i64 * 64 + i64::from(ones.trailing_zeros());
        }
        (index, wanted) = (index + 1, -1);
    }
    words.len() as i64 * 64
}

/// Fills three runs of registers from `out` on: the cells reached, those not yet reached, and those
/// whose neighbours are still to be visited.
#[inline(never)]
fn flood(registers: &mut Registers, code: &Code, this: &Instruction) {
    let Some(flood) = &code.floods[this.constant as usize] else { return };
    let words = &code.lists[this.extra as usize];
    let (count, start) = (words.len(), registers[usize::from(this.a)] as usize);
    let (inputs, outputs) = registers.split_at_mut(usize::from(this.out));
    let (reached, rest) = outputs[..3 * count].split_at_mut(count);
    let (open, frontier) = rest.split_at_mut(count);
    open.iter_mut().zip(words).for_each(|(open, &word)| *open = inputs[usize::from(word)]);
    reached.copy_from_slice(open);
    flood.run(start, open, frontier);
    reached.iter_mut().zip(open).for_each(|(reached, open)| *reached ^= *open);
}
