use crate::model::Generator;
use crate::space::View;
use crate::{Error, Problem};

pub(super) type Visit<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Error>;

/// A problem whose states are canonical and packed, for one thread.
pub(super) trait Mover {
    fn starts(&mut self, visit: Visit<'_>) -> Result<(), Error>;
    fn is_goal(&mut self, state: &[u8]) -> bool;
    /// Replaces `next` with the successors of a state, end to end.
    fn successors(&mut self, state: &[u8], next: &mut Vec<u8>) -> Result<(), Error>;
}

pub(super) struct Packer<'p, P: Problem> {
    view: View<'p, P>,
    width: usize,
    generator: Generator<'p, P>,
    /// Some state for unpacking to overwrite. Without a start there is nothing to unpack.
    scratch: Option<P::State>,
}

impl<'p, P: Problem> Packer<'p, P> {
    pub fn new(view: View<'p, P>, width: usize) -> Self {
        let scratch = view.problem.starts().into_iter().next();
        Self { view, width, generator: Generator::new(view.problem), scratch }
    }

    pub fn unpack_all(&self, states: &[u8]) -> Vec<P::State> {
        let unpack = |bytes| {
            let mut state = self.scratch.clone()?;
            self.view.unpack(bytes, &mut state);
            Some(state)
        };
        states.chunks(self.width).filter_map(unpack).collect()
    }
}

impl<P: Problem> Mover for Packer<'_, P> {
    fn starts(&mut self, visit: Visit<'_>) -> Result<(), Error> {
        let mut bytes = vec![0; self.width];
        self.view.problem.starts().into_iter().try_for_each(|mut start| {
            self.view.canonicalize(&mut start);
            bytes.fill(0);
            self.view.pack(&start, &mut bytes)?;
            visit(&bytes)
        })
    }

    fn is_goal(&mut self, bytes: &[u8]) -> bool {
        self.scratch.as_mut().is_some_and(|state| {
            self.view.unpack(bytes, state);
            self.view.problem.is_goal(state)
        })
    }

    fn successors(&mut self, bytes: &[u8], next: &mut Vec<u8>) -> Result<(), Error> {
        next.clear();
        let Self { view, width, generator, scratch: Some(state) } = self else { return Ok(()) };
        view.unpack(bytes, state);
        let mut packed = Ok(());
        generator.successors(state, &mut |_, _, successor: &mut P::State| {
            view.canonicalize(successor);
            let end = next.len();
            next.resize(end + *width, 0);
            packed = packed.and(view.pack(successor, &mut next[end..]));
        });
        generator.check()?;
        Ok(packed?)
    }
}
