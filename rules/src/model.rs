//! The [`Problem`] that the solvers see.

use std::ops::ControlFlow::{Break, Continue};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use statewave::scene::Picture;
use statewave::{
    Chance, Cost, Dense, Dominance, Error, Gain, Game, Heuristic, Lattice, Measure, Moves, Odds,
    Outcome, Packed, Player, Problem, RankMoves, Scoring, Strategy, Symmetry,
};
use statewave_derive::{Group, Renamings};
use statewave_task::{Move, State};

use crate::compile::{Compiled, Formula, Rest};
use crate::fault::{Fault, Result};
use crate::lattice::Walk;
use crate::meter::Meter;
use crate::packing::{Encoding, Ranks};
use crate::picture::Drawing;
use crate::resources::Resources;
use crate::tree::Expr;
use crate::world::{VisitMove, World};

/// A rules spec, compiled for one input.
pub struct Model {
    pub(crate) world: World,
    pub(crate) starts: Vec<State>,
    pub(crate) program: Compiled,
    ranks: Option<Ranks>,
    walk: Option<Walk>,
    form: Encoding,
    /// Every move asks, so it is kept at hand.
    is_scored: bool,
    resources: Option<Resources>,
    pub(crate) symmetry: Option<Group>,
    /// Those of a game that states none, from when they are first asked for.
    renamings: OnceLock<Renamings>,
    drawing: OnceLock<Option<Drawing>>,
    /// The two values of `turn`, as they were first met.
    players: [OnceLock<i64>; 2],
    /// The error of the least state that had one, so that threads cannot change which is told.
    fault: Mutex<Option<(State, Error)>>,
    failed: AtomicBool,
    /// Whether a limit has ever cut an evaluation short. That spoils one search, not the model.
    was_stopped: AtomicBool,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("spec", &self.world.spec.source.name())
            .finish_non_exhaustive()
    }
}

impl Model {
    pub(crate) fn new(
        mut world: World,
        starts: Vec<State>,
        program: Compiled,
        symmetry: Option<Group>,
    ) -> Self {
        world.search = world.search.inheriting();
        let ranks = Ranks::new(&world.layout);
        // A lattice has the goal tested in cells that may never be reached, where an error is none.
        let ending = &world.spec.ending;
        let may_walk = ending.is_plain_path() && !ending.is_scored && program.reached.is_total;
        let walk = ranks.as_ref().filter(|_| may_walk).and_then(|ranks| Walk::new(&world, ranks));
        Self {
            starts,
            program,
            ranks,
            walk,
            form: Encoding::new(&world.layout),
            is_scored: world.spec.ending.is_scored,
            resources: Resources::new(&world),
            symmetry,
            renamings: OnceLock::new(),
            drawing: OnceLock::new(),
            players: Default::default(),
            fault: Mutex::default(),
            failed: AtomicBool::new(false),
            was_stopped: AtomicBool::new(false),
            world,
        }
    }

    #[cold]
    pub(crate) fn record(&self, state: &State, fault: Fault) {
        if fault.is_limit() && self.world.search.check_limits().is_err() {
            return self.was_stopped.store(true, Relaxed);
        }
        let mut known = self.fault.lock().unwrap_or_else(PoisonError::into_inner);
        let is_limit = |error: &Error| matches!(error, Error::Stopped(_));
        let precedes =
            |(other, error): &(State, Error)| (fault.is_limit(), state) < (is_limit(error), other);
        if known.as_ref().is_none_or(precedes) {
            *known = Some((state.clone(), fault.into_error(&self.world.spec.source)));
        }
        self.failed.store(true, Relaxed);
    }

    /// The value of a condition or an estimate, or `None` after an error.
    #[inline(always)]
    fn compute(&self, formula: &Formula, expr: &Expr, state: &State) -> Option<i64> {
        formula.run(state, &self.world.search).or_else(|| self.evaluate(expr, state))
    }

    fn before_evaluating(&self) -> Result<()> {
        self.world.search.check_limits()?;
        self.program.catch_up(&self.world)
    }

    #[cold]
    fn evaluate(&self, expr: &Expr, state: &State) -> Option<i64> {
        let value = self.before_evaluating().and_then(|()| self.world.value(expr, state));
        value.map_err(|fault| self.record(state, fault)).ok()?.code()
    }

    /// After an error every condition holds, which ends the search soonest.
    #[inline(always)]
    fn holds(&self, formula: &Formula, expr: Option<&Expr>, state: &State) -> bool {
        expr.is_some_and(|expr| self.compute(formula, expr, state) != Some(0))
    }

    /// Visits the moves by the definition, while `visit` asks for more. An error is recorded.
    #[cold]
    fn evaluate_moves(&self, state: &State, visit: VisitMove<'_>) -> bool {
        let result = self.before_evaluating().and_then(|()| self.world.moves(state, visit));
        result.map_err(|fault| self.record(state, fault)).is_ok()
    }

    /// Completes the words of a listing that has given up, after so many moves in earlier chunks.
    #[cold]
    fn list_rest(&self, state: &State, earlier: u64, words: &mut Vec<u64>) -> bool {
        let mut skipped = earlier + (words.len() / (2 + state.rest.len())) as u64;
        let mut meter = Meter::new(&self.world.search);
        self.evaluate_moves(state, &mut |step| {
            if skipped == 0 {
                let mut all =
                    [step.amount as u64, step.next.first].into_iter().chain(step.next.rest);
                all.try_for_each(|word| meter.push(words, word))?;
            }
            skipped = skipped.saturating_sub(1);
            Ok(Continue(()))
        })
    }

    fn is_stuck(&self, state: &State) -> bool {
        self.program.moves.any(state, &self.world.search).map(|any| !any).unwrap_or_else(|| {
            let mut is_stuck = true;
            self.evaluate_moves(state, &mut |_| {
                is_stuck = false;
                Ok(Break(()))
            });
            is_stuck
        })
    }

    /// How a game stands, if it is over. Being stuck in a draw is left to the solver.
    fn result(&self, state: &State, stuck: Outcome) -> Option<Outcome> {
        let ending = &self.world.spec.ending;
        if self.holds(&self.program.reached, ending.reached.as_ref(), state) {
            Some(Outcome::loss(0))
        } else if self.holds(&self.program.won, ending.won.as_ref(), state) {
            Some(Outcome::win(0))
        } else {
            let matters = stuck != Outcome::DRAW || ending.worth.is_some();
            (matters && self.is_stuck(state)).then_some(stuck)
        }
    }

    pub(crate) fn try_label(&self, from: &State, mv: Move) -> Result<String> {
        let (mut label, mut count) = (String::new(), 0);
        self.world.moves(from, &mut |mut step| {
            count += 1;
            if count <= mv.place {
                return Ok(Continue(()));
            }
            label = step.label()?;
            Ok(Break(()))
        })?;
        Ok(label)
    }
}

/// The move at a place, which it counts, and its cost. An amount below 0 is a loss, with scores.
#[inline(always)]
fn next_move(place: &mut u64, amount: i64) -> (Move, Cost) {
    *place += 1;
    (Move { place: *place - 1, gain: amount }, amount.max(0) as Cost)
}

impl Problem for Model {
    type State = State;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = State> {
        self.starts.iter().cloned()
    }

    #[inline]
    fn is_goal(&self, state: &State) -> bool {
        let ending = &self.world.spec.ending;
        match ending.stuck {
            None => self.holds(&self.program.reached, ending.reached.as_ref(), state),
            Some(stuck) => self.result(state, stuck).is_some(),
        }
    }

    #[inline(always)]
    fn successors(&self, state: &State, out: &mut impl Moves<State, Move>) {
        // No call that is not inlined gets `out`, so the solver's side of it stays in registers.
        let (mut place, mut is_sound) = (0, true);

        let listing = self.program.moves.generate(
            state,
            &self.world.search,
            #[inline(always)]
            |amount, word| {
                let (mv, cost) = next_move(&mut place, amount);
                out.push(mv, cost, State::of_word(word));
            },
        );
        if let Some(mut listing) = listing {
            let mut rest = Rest::More;
            while rest == Rest::More {
                rest = listing.next_chunk();
                if rest == Rest::Unknown {
                    is_sound = self.list_rest(state, place, listing.words());
                }
                if state.rest.is_empty() {
                    for &[amount, word] in listing.words().as_chunks().0 {
                        let (mv, cost) = next_move(&mut place, amount as i64);
                        out.push(mv, cost, State::of_word(word));
                    }
                    continue;
                }
                let mut words = &listing.words()[..];
                while let Some((&[amount, first], later)) = words.split_first_chunk()
                    && let Some((own, later)) = later.split_at_checked(state.rest.len())
                {
                    let (mv, cost) = next_move(&mut place, amount as i64);
                    out.push_with(mv, cost, |next| {
                        next.first = first;
                        next.rest.iter_mut().zip(own).for_each(|(word, &own)| *word = own);
                    });
                    words = later;
                }
            }
            listing.end();
        }
        if !is_sound || self.failed.load(Relaxed) {
            out.fail("the rules met an error");
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.program.costs.clone()
    }

    fn measure(&self) -> Measure {
        self.world.spec.ending.measure
    }

    fn places(&self) -> u32 {
        self.world.spec.ending.unit_places()
    }

    fn label(&self, from: &State, mv: &Move) -> String {
        self.try_label(from, *mv).unwrap_or_else(|fault| {
            self.record(from, fault);
            "?".to_owned()
        })
    }

    fn describe(&self, state: &State) -> String {
        let Some(template) = &self.world.spec.output.state else {
            return self.world.describe(state);
        };
        match self.world.value(template, state) {
            Ok(text) => text.to_string().trim_end_matches('\n').to_owned(),
            Err(fault) => {
                format!("the template `state` failed: {}", fault.message())
            }
        }
    }

    fn fault(&self) -> Option<Error> {
        let known = self.fault.lock().unwrap_or_else(PoisonError::into_inner);
        let limit = || self.was_stopped.load(Relaxed).then(|| self.world.search.check_limits());
        known.as_ref().map(|(_, error)| error.clone()).or_else(|| limit()?.err())
    }

    #[inline(always)]
    fn as_dense(&self) -> Option<impl Dense<State>> {
        self.ranks.as_ref()
    }

    fn as_lattice(&self) -> Option<&dyn Lattice> {
        Some(self.walk.as_ref()?)
    }

    fn as_rank_moves(&self) -> Option<&dyn RankMoves> {
        (self.ranks.is_some() && self.program.moves.is_direct()).then_some(self)
    }

    #[inline(always)]
    fn as_packed(&self) -> Option<impl Packed<State>> {
        Some(self.form.of(&self.world.layout))
    }

    #[inline(always)]
    fn as_heuristic(&self) -> Option<impl Heuristic<State>> {
        self.world.spec.ending.heuristic.as_ref().map(|expr| Estimate(self, expr))
    }

    #[inline(always)]
    fn as_game(&self) -> Option<impl Game<State>> {
        self.world.spec.ending.stuck.map(|stuck| Referee(self, stuck))
    }

    #[inline(always)]
    fn as_scoring(&self) -> Option<impl Scoring<State, Move>> {
        self.is_scored.then_some(Scorer(self))
    }

    fn as_chance(&self) -> Option<impl Chance<State, Move>> {
        self.world.spec.ending.has_chance.then_some(Dice(self))
    }

    #[inline(always)]
    fn as_dominance(&self) -> Option<impl Dominance<State>> {
        self.resources.as_ref()
    }

    #[inline(always)]
    fn as_symmetry(&self) -> Option<impl Symmetry<State>> {
        self.symmetry.as_ref()
    }

    fn as_strategy(&self) -> Option<&dyn Strategy<State, Move>> {
        self.world.spec.ending.is_plain_path().then_some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<State>> {
        let drawing = self.drawing.get_or_init(|| {
            let drawing = Drawing::new(&self.world, self.starts.first());
            drawing.map_err(|fault| self.record(&State::default(), fault)).ok()?
        });
        drawing
            .as_ref()
            .map(|drawing| drawing.of(&self.world, |state, fault| self.record(state, fault)))
    }
}

impl RankMoves for Model {
    fn append(&self, ranks: &[u32], next: &mut Vec<u32>) {
        let Some(dense) = &self.ranks else { return };
        let visit = &mut |words: &[u64]| dense.append(words, next);
        self.program.moves.each_direct(&dense.words(ranks), visit);
    }
}

struct Estimate<'a>(&'a Model, &'a Expr);

impl Heuristic<State> for Estimate<'_> {
    #[inline]
    fn estimate(&self, state: &State) -> Option<Cost> {
        let Self(model, expr) = self;
        Some(model.compute(&model.program.heuristic, expr, state)?.max(0) as Cost)
    }
}

struct Scorer<'a>(&'a Model);

impl Scoring<State, Move> for Scorer<'_> {
    #[inline(always)]
    fn gain(&self, _: &State, mv: &Move, _: &State) -> Gain {
        mv.gain
    }

    fn worth(&self, goal: &State) -> Gain {
        let Self(model) = self;
        let worth = model.world.spec.ending.worth.as_ref();
        worth.and_then(|worth| model.compute(&model.program.worth, worth, goal)).unwrap_or(0)
    }
}

struct Dice<'a>(&'a Model);

impl Chance<State, Move> for Dice<'_> {
    fn odds(&self, from: &State, _: &[Move]) -> impl IntoIterator<Item = Odds> {
        let (Self(model), world, mut listed) = (self, &self.0.world, Vec::new());
        if !model.program.odds.visit(from, &world.search, &mut |bits, _| listed.push(bits)) {
            listed.clear();
            let result = world.moves_by(&world.spec.odds, from, &mut |step| {
                listed.push(step.amount);
                Ok(Continue(()))
            });
            result.unwrap_or_else(|fault| model.record(from, fault));
        }
        let mut choice = 0;
        listed.into_iter().filter_map(move |bits| {
            choice += u64::from(bits == 0);
            (bits != 0).then(|| Odds { choice, weight: f64::from_bits(bits as u64) })
        })
    }

    fn precision(&self) -> f64 {
        0.1f64.powi(self.0.world.spec.ending.places as i32)
    }
}

/// A model, and what being stuck comes to.
struct Referee<'a>(&'a Model, Outcome);

impl Game<State> for Referee<'_> {
    fn outcome(&self, goal: &State) -> Outcome {
        self.0.result(goal, self.1).unwrap_or(Outcome::DRAW)
    }

    #[inline]
    fn turn(&self, state: &State) -> Option<Player> {
        let Self(model, _) = self;
        let turn = model.world.spec.ending.turn.as_ref()?;
        let mover = model.compute(&model.program.turn, turn, state).unwrap_or_default();
        let is = |place: usize| *model.players[place].get_or_init(|| mover) == mover;
        if is(0) {
            return Some(Player::First);
        }
        if !is(1) {
            let message = "`turn` has more than two values, but a game has two players";
            model.record(state, Fault::at(turn.at, message));
        }
        Some(Player::Second)
    }

    fn images(&self, state: &State) -> Vec<State> {
        let Self(model, _) = self;
        if model.symmetry.is_some() {
            return Vec::new();
        }
        model.renamings.get_or_init(|| model.find_renamings()).images(state)
    }
}
