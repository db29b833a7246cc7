use super::effort::Effort;
use super::stage::Stage;
use super::visits::Visits;
use super::{Ending, Film, Frames, escape};
use crate::scene::Picture;
use crate::{Cost, Error, Game, Measure, Problem, Report, Search, Solution, Stats, Status};

impl Search {
    /// Solves a problem and records the solution for drawing: as scenes if the problem has a
    /// [`Picture`], and otherwise as its [descriptions](Problem::describe). With no solution, or at
    /// a limit, the film shows the first start and what the search visited.
    ///
    /// ```
    /// # use statewave::{Moves, Problem, Report, Search};
    /// # struct Doubling;
    /// # impl Problem for Doubling {
    /// #     type State = u32;
    /// #     type Move = &'static str;
    /// #     fn starts(&self) -> impl IntoIterator<Item = u32> { [1] }
    /// #     fn is_goal(&self, &number: &u32) -> bool { number == 8 }
    /// #     fn successors(&self, &number: &u32, out: &mut impl Moves<u32, Self::Move>) {
    /// #         out.push("double", 1, 2 * number);
    /// #     }
    /// # }
    /// let film = Search::new().film(&Doubling)?.titled("From 1 to 8");
    /// assert!(film.terminal(80, false).contains("Cost 3 in 3 moves"));
    /// assert!(film.html().contains("<title>From 1 to 8</title>"));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`solve`](Self::solve); [`Error::Unsupported`] for a board of more than 4096 × 4096 cells;
    /// and [`Error::Stopped`] if a limit is reached after the search, while the frames are made.
    pub fn film<P: Problem>(&self, problem: &P) -> Result<Film, Error> {
        self.solve_filming(problem).map(|(_, film)| film)
    }

    /// As [`film`](Self::film), with the report of the search.
    ///
    /// # Errors
    /// The same.
    #[expect(clippy::type_complexity, reason = "the documentation should show the pair")]
    pub fn solve_filming<P: Problem>(
        &self,
        problem: &P,
    ) -> Result<(Report<P::State, P::Move>, Film), Error> {
        let (search, picture) = (self.clone().keep_path(true), problem.as_picture());
        let start = problem.starts().into_iter().next();
        let (report, frames) = match &picture {
            Some(picture) => {
                let mut stage = Stage::new(picture.board(), Effort::new(Some(self)))?;
                let pieces = start.as_ref().map(|start| picture.pieces(start));
                stage.visits = Visits::new(&stage.layout, pieces.unwrap_or_default());
                let report = search.solve_watching(problem, |state| {
                    stage.visits.add(picture.focus(state), &|| picture.pieces(state));
                })?;
                (report, Frames::Scenes(Box::new(stage)))
            }
            None => (search.solve(problem)?, Frames::Texts(Vec::new())),
        };
        let solution = report.solution();
        let (states, moves) = solution.map_or((&[][..], &[][..]), |it| (it.states(), it.moves()));
        let mut film = Film::new(problem, frames);
        let add_frame = &|frames: &mut Frames, at: usize| {
            frames.add(problem, picture.as_ref(), states.get(at).or(start.as_ref()));
        };
        let tell_move = &|at: usize| {
            let passes_turn = problem.as_game().is_some_and(|game| {
                game.turn(&states[at]).is_none_or(|turn| game.turn(&states[at + 1]) != Some(turn))
            });
            (problem.label(&states[at], &moves[at]), passes_turn)
        };
        film.record(&search, report.map(outline), problem.measure(), add_frame, tell_move)?;
        problem.fault().map_or(Ok((report, film)), Err)
    }
}

impl Film {
    /// Records any states, with no search. Each after the first has a label and an amount, as a move
    /// has its cost or gain. `standing` is shown in place of a result.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for a board of more than 4096 × 4096 cells, or the problem's fault.
    pub fn of<'s, P: Problem>(
        problem: &P,
        first: &P::State,
        rest: impl IntoIterator<Item = (&'s str, i128, &'s P::State)>,
        standing: &str,
    ) -> Result<Self, Error> {
        let picture = problem.as_picture();
        let mut frames = match &picture {
            Some(it) => Frames::Scenes(Box::new(Stage::new(it.board(), Effort::new(None))?)),
            None => Frames::Texts(Vec::new()),
        };
        frames.add(problem, picture.as_ref(), Some(first));
        let moves = Vec::from_iter(rest.into_iter().map(|(label, amount, state)| {
            frames.add(problem, picture.as_ref(), Some(state));
            (escape::line(label), amount)
        }));
        let ending = Ending::Told(escape::line(standing));
        problem.fault().map_or(Ok(Self { ending, moves, ..Self::new(problem, frames) }), Err)
    }

    /// One with no ending and no moves yet.
    fn new<P: Problem>(problem: &P, frames: Frames) -> Self {
        let (is_game, is_scored) = (problem.as_game().is_some(), problem.as_scoring().is_some());
        let (title, ending, places) = ("Solution".into(), Ending::Unsolvable, problem.places());
        let (stats, moves) = Default::default();
        Self { title, ending, stats, moves, frames, is_game, is_scored, places }
    }

    /// Records how a search ended. Given a place in its solution, `add_frame` shows that state, and
    /// `tell_move` gives that move's label and whether the opponent moves next.
    fn record(
        &mut self,
        search: &Search,
        report: Report<(), ()>,
        measure: Measure,
        add_frame: &dyn Fn(&mut Frames, usize),
        tell_move: &dyn Fn(usize) -> (String, bool),
    ) -> Result<(), Error> {
        self.ending = match &report.status {
            Status::Solved(solution) => Ending::of(solution, measure),
            Status::Bounded(it) => Ending::Bounded(it.to_string(), it.stopped(&report.stats)),
            Status::Stopped(stop) => Ending::Stopped(stop.clone()),
            Status::Unsolvable => Ending::Unsolvable,
        };
        add_frame(&mut self.frames, 0);
        // In a game, what the opponent gains counts against the score.
        let (mut sign, mut cost) = (1, 0);
        for (at, step) in report.solution().iter().flat_map(|it| it.steps()).enumerate() {
            if let Status::Solved(solution) = &report.status {
                let explain = |error| after_search(error, solution.cost(), &report.stats);
                search.check_limits().map_err(explain)?;
            }
            let (before, (label, passes_turn)) = (cost, tell_move(at));
            cost = measure.extend(before, step.cost).ok_or(Error::Overflow)?;
            let amount = i128::from(cost - before) + sign * i128::from(step.gain);
            self.moves.push((escape::line(&label), amount));
            add_frame(&mut self.frames, at + 1);
            sign = if passes_turn { -sign } else { sign };
        }
        self.stats = report.stats;
        Ok(())
    }
}

impl Frames {
    fn add<P: Problem>(
        &mut self,
        problem: &P,
        picture: Option<&impl Picture<P::State>>,
        state: Option<&P::State>,
    ) {
        match (self, picture.zip(state)) {
            (Self::Scenes(stage), Some((picture, state))) => {
                stage.add_frame(picture.pieces(state), picture.focus(state));
            }
            (Self::Scenes(stage), None) => stage.add_frame(Vec::new(), None),
            (Self::Texts(texts), _) => {
                texts.push(escape::lines(&state.map(|s| problem.describe(s)).unwrap_or_default()));
            }
        }
    }
}

/// A solution with the amounts of its moves, but with units for its states and moves.
fn outline<S, M>(solution: &Solution<S, M>) -> Solution<(), ()> {
    let (states, moves) = (vec![(); solution.states.len()], vec![(); solution.moves.len()]);
    let (costs, gains) = (solution.costs.clone(), solution.gains.clone());
    Solution { states, moves, costs, gains, ..solution.retyped() }
}

/// Completes a limit that was reached after the search with what that found.
pub(super) fn after_search(mut error: Error, proved: Cost, stats: &Stats) -> Error {
    if let Error::Stopped(stopped) = &mut error {
        (stopped.lower_bound, stopped.stats) = (proved, stats.clone());
    }
    error
}
