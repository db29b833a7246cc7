//! The [`Expander`] of a problem.

use std::ops::Range;

use super::claims::{FALSE_DOMINANCE, false_claim, shortfall};
use super::keys::{KeyReader, KeyWriter};
use super::{Aspect, Direction, Edge, Expander, Flood, IsDecisive, StrayRank, View, aspect, flood};
use crate::limits::Watch;
use crate::model::{Generator, Receiver, Workbench, can_exist};
use crate::store::{Batch, Id, Keys, List, Selection, States};
use crate::{
    Chance, Cost, Dense, Dominance, Error, Gain, Game, Heuristic, Odds, Outcome, Player, Problem,
    Scoring,
};

pub(super) struct Typed<'p, P: Problem> {
    pub view: View<'p, P>,
    pub bench: Workbench<P::State>,
    /// The last state that had to be unpacked.
    pub scratch: Option<P::State>,
}

type Lent<'a, 'p, P> = Generator<'p, P, &'a mut Workbench<<P as Problem>::State>>;

/// Gives each neighbour a rank, or a place among some keys.
trait Numbering<S> {
    fn number(&mut self, state: &mut S) -> Result<Id, StrayRank>;
}

struct Ranks<D> {
    dense: D,
    bound: u64,
}

impl<S, D: Dense<S>> Numbering<S> for Ranks<D> {
    #[inline(always)]
    fn number(&mut self, state: &mut S) -> Result<Id, StrayRank> {
        StrayRank::check(self.dense.rank(state), self.bound).map(|rank| rank as Id)
    }
}

impl<P: Problem> Numbering<P::State> for KeyWriter<'_, '_, P> {
    #[inline(always)]
    fn number(&mut self, state: &mut P::State) -> Result<Id, StrayRank> {
        self.push(state)
    }
}

/// Lists the moves of a batch as edges.
struct Lister<'a, 'p, P, N> {
    view: View<'p, P>,
    numbering: N,
    /// Those from `len` on are spare, which keeps `len` in a register.
    edges: &'a mut Vec<Edge>,
    len: usize,
    from: u32,
    stray: &'a mut Option<StrayRank>,
}

#[cold]
#[inline(never)]
fn lengthen(edges: &mut Vec<Edge>) -> &mut Edge {
    let len = edges.len();
    edges.resize(len + len / 16 + 8, Edge::default());
    &mut edges[len]
}

impl<P: Problem, N: Numbering<P::State>, M> Receiver<P::State, M> for Lister<'_, '_, P, N> {
    #[inline(always)]
    fn receive(&mut self, _: M, cost: Cost, next: &mut P::State) {
        self.view.canonicalize(next);
        match self.numbering.number(next) {
            Ok(to) => {
                let edge = match self.edges.get_mut(self.len) {
                    Some(edge) => edge,
                    None => lengthen(self.edges),
                };
                *edge = Edge { from: self.from, to, cost };
                self.len += 1;
            }
            Err(stray) => {
                std::hint::cold_path();
                *self.stray = Some(stray);
            }
        }
    }
}

/// A part of a batch that is to be expanded.
struct Task<'a> {
    direction: Direction,
    ids: &'a [Id],
    /// The place in the batch of the first.
    first: usize,
    edges: &'a mut Vec<Edge>,
}

impl<'p, P: Problem> Typed<'p, P> {
    pub fn boxed(view: View<'p, P>) -> Box<dyn Expander<'p> + 'p> {
        Box::new(Self { view, bench: Workbench::default(), scratch: None })
    }

    #[inline(never)]
    fn expand_ranks<D: Dense<P::State>>(
        &mut self,
        dense: Option<D>,
        task: Task<'_>,
        watch: &mut Watch<'_>,
    ) -> Result<(), Error> {
        if const { !can_exist::<D>() } {
            return Ok(());
        }
        let Some(dense) = dense else { return Ok(()) };
        let ranks = Ranks { bound: dense.bound(), dense: &dense };
        self.list(
            task,
            ranks,
            watch,
            #[inline(always)]
            |generator, direction, id, lister| {
                neighbours(generator, direction, &dense.unrank(id.into()), lister);
            },
        )
    }

    #[inline(never)]
    fn expand_keys(
        &mut self,
        from: &Keys,
        task: Task<'_>,
        to: &mut Keys,
        watch: &mut Watch<'_>,
    ) -> Result<(), Error> {
        let Some(writer) = KeyWriter::new(self.view, to) else { return Ok(()) };
        let (reader, mut scratch) = (KeyReader::new(self.view, from), self.scratch.take());
        let result = self.list(
            task,
            writer,
            watch,
            #[inline(always)]
            |generator, direction, id, lister| {
                neighbours(generator, direction, reader.get(id, &mut scratch), lister);
            },
        );
        self.scratch = scratch;
        result
    }

    #[inline(always)]
    fn list<N>(
        &mut self,
        Task { direction, mut ids, first, edges }: Task<'_>,
        numbering: N,
        watch: &mut Watch<'_>,
        mut expand: impl FnMut(&mut Lent<'_, 'p, P>, Direction, Id, &mut Lister<'_, 'p, P, N>),
    ) -> Result<(), Error> {
        let (view, from, stray) = (self.view, first as u32, &mut None);
        let mut lister = Lister { view, numbering, edges, len: 0, from, stray };
        let mut generator = Generator::at(view.problem, &mut self.bench);
        while !ids.is_empty() {
            for &id in watch.split(&mut ids)? {
                expand(&mut generator, direction, id, &mut lister);
                lister.from += 1;
            }
        }
        lister.edges.truncate(lister.len);
        generator.check()?;
        stray.map_or(Ok(()), |stray| Err(stray.into()))
    }

    fn replies_in<G: Game<P::State>>(
        &mut self,
        game: Option<G>,
        (keys, id): (&Keys, Id),
        is_decisive: IsDecisive<'_>,
        aspects: &mut Vec<Aspect>,
        next: &mut Keys,
    ) -> Result<bool, Error> {
        if const { !can_exist::<G>() } {
            return Ok(false);
        }
        let (view @ View { problem, .. }, Some(game)) = (self.view, game) else { return Ok(false) };
        let (mut writer, mut result) = (KeyWriter::new(view, next), Ok(false));
        let mut generator = Generator::at(problem, &mut self.bench);
        let from = KeyReader::new(view, keys).get(id, &mut self.scratch);
        aspects.clear();
        generator.successors(from, &mut |_, cost, next: &mut P::State| {
            if !matches!(result, Ok(false)) {
                return;
            }
            // Siblings look alike only as the moves leave them.
            let sketch = aspect::sketch(next);
            view.canonicalize(next);
            let worth = || problem.as_scoring().map_or(0, |scoring| scoring.worth(next));
            let end = problem.is_goal(next).then(|| (game.outcome(next), worth()));
            let turn = game.turn(next);
            result = view.number(next, writer.as_mut()).map(|to| {
                let aspect = Aspect { to, cost, turn, end, sketch };
                aspects.push(aspect);
                end.is_some() && is_decisive(&aspect)
            });
        });
        generator.check()?;
        Ok(result?)
    }

    #[inline(always)]
    fn state<'a>(&'a mut self, keys: &'a Keys, id: Id) -> &'a P::State {
        KeyReader::new(self.view, keys).get(id, &mut self.scratch)
    }
}

#[inline(always)]
fn neighbours<P: Problem, R>(
    generator: &mut Lent<'_, '_, P>,
    direction: Direction,
    state: &P::State,
    receiver: &mut R,
) where
    R: Receiver<P::State, P::Move> + Receiver<P::State, ()>,
{
    match direction {
        Direction::Forward => generator.successors(state, receiver),
        Direction::Backward => generator.predecessors(state, receiver),
    }
}

impl<'p, P: Problem> Expander<'p> for Typed<'p, P> {
    fn fork(&self) -> Box<dyn Expander<'p> + 'p> {
        Self::boxed(self.view)
    }

    fn seeds(
        &mut self,
        direction: Direction,
        seeds: &mut Selection,
        check: &mut dyn FnMut(&mut Selection) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.view.seeds(direction, &mut |seed| {
            check(seeds)?;
            self.view.select(seed, seeds)
        })
    }

    fn sources(&self) -> Vec<u32> {
        let problem = self.view.problem;
        let source = |(place, start)| problem.source(&start).unwrap_or(place);
        (0..).zip(problem.starts()).map(source).collect()
    }

    fn expand(
        &mut self,
        direction: Direction,
        batch: Batch<'_>,
        part: Range<usize>,
        edges: &mut Vec<Edge>,
        keys: &mut Keys,
        watch: &mut Watch<'_>,
    ) -> Result<(), Error> {
        let task = Task { direction, first: part.start, ids: &batch.ids[part], edges };
        match batch.keys {
            Keys::Ranks => self.expand_ranks(self.view.problem.as_dense(), task, watch),
            from => self.expand_keys(from, task, keys, watch),
        }
    }

    fn flood(&mut self, flood: &mut Flood<'_>, watch: &mut Watch<'_>) -> Result<(), Error> {
        flood::run(self, flood, watch)
    }

    fn find_goal(&mut self, batch: Batch<'_>) -> Option<usize> {
        let (reader, problem) = (KeyReader::new(self.view, batch.keys), self.view.problem);
        if let (Keys::Ranks, Some(dense)) = (batch.keys, problem.as_dense()) {
            return batch.ids.iter().position(|&rank| problem.is_goal(&dense.unrank(rank.into())));
        }
        batch.ids.iter().position(|&id| problem.is_goal(reader.get(id, &mut self.scratch)))
    }

    fn estimate(&mut self, keys: &Keys, id: Id) -> Option<Cost> {
        let heuristic = self.view.problem.as_heuristic();
        heuristic.map_or(Some(0), |heuristic| heuristic.estimate(self.state(keys, id)))
    }

    fn turn(&mut self, keys: &Keys, id: Id) -> Option<Player> {
        self.view.problem.as_game()?.turn(self.state(keys, id))
    }

    fn outcome(&mut self, keys: &Keys, goal: Id) -> Outcome {
        let game = self.view.problem.as_game();
        game.map_or(Outcome::DRAW, |game| game.outcome(self.state(keys, goal)))
    }

    fn worth(&mut self, keys: &Keys, goal: Id) -> Gain {
        self.view.problem.as_scoring().map_or(0, |scoring| scoring.worth(self.state(keys, goal)))
    }

    fn odds(&mut self, keys: &Keys, id: Id, odds: &mut Vec<Odds>) -> Result<(), Error> {
        let problem = self.view.problem;
        let Some(chance) = problem.as_chance() else { return Ok(()) };
        let (state, mut generator, mut moves) =
            (self.state(keys, id), Generator::new(problem), Vec::new());
        generator.visit(state, &mut |mv, _, _| moves.push(mv));
        odds.clear();
        odds.extend(chance.odds(state, &moves));
        generator.check()
    }

    fn split(&mut self, keys: &Keys, id: Id, amounts: &mut Vec<i64>, rest: &mut Keys) {
        let Some(dominance) = self.view.problem.as_dominance() else { return };
        if rest.is_ranks() {
            *rest = States::<P::State>::keys();
        }
        let Some(rest) = rest.list_mut().map(States::of_mut) else { return };
        rest.clear();
        rest.push_copy(self.state(keys, id));
        amounts.resize(dominance.resources(), 0);
        rest.as_mut_slice().iter_mut().for_each(|state| dominance.split(state, amounts));
    }

    fn check_dominance(&mut self, keys: &Keys, pair: [Id; 2]) -> Result<(), Error> {
        let problem = self.view.problem;
        let Some(dominance) = problem.as_dominance() else { return Ok(()) };
        let pair = pair.map(self.view.states(keys));
        let blame = |how: String| false_claim(FALSE_DOMINANCE, &problem.describe(&pair[0]), &how);
        shortfall(problem, &dominance, pair.each_ref())?.map(blame).map_or(Ok(()), Err)
    }

    fn describe(&mut self, keys: &Keys, id: Id) -> String {
        self.view.problem.describe(&self.view.state(keys, id))
    }

    fn replies(
        &mut self,
        from: (&Keys, Id),
        is_decisive: IsDecisive<'_>,
        aspects: &mut Vec<Aspect>,
        next: &mut Keys,
    ) -> Result<bool, Error> {
        self.replies_in(self.view.problem.as_game(), from, is_decisive, aspects, next)
    }

    fn images(&mut self, keys: &Keys, id: Id, images: &mut Selection) -> Result<(), Error> {
        let (view, Some(game)) = (self.view, self.view.problem.as_game()) else { return Ok(()) };
        game.images(self.state(keys, id)).into_iter().try_for_each(|it| view.select(it, images))
    }
}
