//! The bits of the state that a node depends on.

use super::Arith::{And, Covers, Lacks, Meets, Misses};
use super::{Form, Graph, Node, mask_of};

/// Some bits of one word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Support {
    pub word: usize,
    pub bits: u64,
}

impl Support {
    pub const NONE: Self = Self { word: 0, bits: 0 };

    /// The bits of both, unless they lie in different words.
    pub fn with(self, other: Self) -> Option<Self> {
        let word = if self.bits == 0 { other.word } else { self.word };
        (other.bits == 0 || other.word == word)
            .then_some(Self { word, bits: self.bits | other.bits })
    }
}

impl Graph {
    pub(super) fn support(&self, form: &Form) -> Option<Support> {
        let word =
            |node: Node| if let Form::Word(word) = self[node].form { Some(word) } else { None };
        match *form {
            Form::Word(word) => Some(Support { word, bits: u64::MAX }),
            Form::Field { of, shift, most } if let Some(word) = word(of) => {
                Some(Support { word, bits: mask_of(most) << shift })
            }
            Form::Binary(And | Covers | Lacks | Meets | Misses, a, b)
                if let Some(word) = word(a) =>
            {
                Some(Support { word, bits: self.as_constant(b)? as u64 })
            }
            _ if !form.is_simple() => None,
            _ => form
                .operands()
                .iter()
                .try_fold(Support::NONE, |all, &node| all.with(self[node].support?)),
        }
    }
}
