use std::fmt;
use std::iter::FusedIterator;

use crate::limits::{Meter, Running};
use crate::model::Generator;
use crate::solvers::{Extent, Hop, Ranking, Survey};
use crate::space::{Space, Subject, View, fickle};
use crate::{Cost, Error, Limit, Problem, Search, Solution, Solver, Stats};

type NextSolution<P> = Solution<<P as Problem>::State, <P as Problem>::Move>;

/// A lazy iterator over solutions, cheapest first. [`Search::optimal_solutions`] and
/// [`Search::solutions`] make one.
///
/// A solution ends at the first goal that it meets and repeats no state, so a cycle of free moves
/// adds none. Two moves between the same states make two solutions. Symmetry and dominance are not
/// used; a heuristic is, unless the solver chosen is `bfs`, `zero-one` or `dijkstra`.
///
/// The time limit runs from when it is made. After an error, such as [`Error::Stopped`] at a limit,
/// it gives nothing more. Games and scored problems are [`Error::Unsupported`].
#[must_use = "a lazy search does nothing until it is iterated"]
pub struct Solutions<'p, P: Problem> {
    problem: &'p P,
    starts: Vec<P::State>,
    listing: Listing,
}

impl Search {
    /// Every optimal solution. It holds the states that are no farther than the nearest goal, and
    /// then takes time in proportion to each solution's length.
    ///
    /// ```
    /// use statewave::{Search, closures};
    ///
    /// let moves = |&(x, y): &(u32, u32)| [(x + 1, y), (x, y + 1)];
    /// let lattice = closures::problem_by_steps([(0, 0)], moves, |&place| place == (2, 2));
    /// let ways: Vec<_> = Search::new().optimal_solutions(&lattice).collect::<Result<_, _>>()?;
    /// assert_eq!(ways.len(), 6);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn optimal_solutions<'p, P: Problem>(&self, problem: &'p P) -> Solutions<'p, P> {
        Solutions::new(problem, Listing::new(self, Extent::Optimal))
    }

    /// Every solution, so that `take(k)` gives the `k` cheapest. It searches only about twice as
    /// far as those need, so the space may be infinite.
    ///
    /// ```
    /// use statewave::{Search, closures};
    ///
    /// let moves = |&number: &u64| [(number + 1, 1), (number * 2, 2)];
    /// let problem = closures::problem([3], 1..=2, moves, |&number| number == 8);
    /// let costs = Search::new().solutions(&problem).take(3).map(|found| Ok(found?.cost()));
    /// assert_eq!(costs.collect::<Result<Vec<_>, statewave::Error>>()?, [3, 4, 5]);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn solutions<'p, P: Problem>(&self, problem: &'p P) -> Solutions<'p, P> {
        Solutions::new(problem, Listing::new(self, Extent::Past { cost: 0, states: 0 }))
    }
}

impl<'p, P: Problem> Solutions<'p, P> {
    fn new(problem: &'p P, listing: Listing) -> Self {
        Self { problem, starts: Vec::new(), listing }
    }

    /// The work of its searches so far.
    pub fn stats(&self) -> &Stats {
        &self.listing.stats
    }

    /// Whether free moves form a cycle among the solutions so far. Going round it would give endlessly
    /// many of the same cost, which is why [`Ways`](crate::Ways) are then unbounded, though only
    /// those that repeat no state are listed.
    pub fn has_free_cycle(&self) -> bool {
        self.listing.has_free_cycle
    }

    fn find(&mut self) -> Result<Option<NextSolution<P>>, Error> {
        let (problem, view) = (self.problem, View::new(self.problem, false));
        let Some((cost, links)) = self.listing.next(&view.subject())? else { return Ok(None) };
        let _running = Running::enter(&self.listing.search.budget());
        let start = links[0].place as usize;
        if self.starts.is_empty() {
            self.starts = problem.starts().into_iter().collect();
        }
        let mut from = self.starts.get(start).ok_or_else(fickle)?.clone();
        let (mut solution, mut generator) = (Solution::of_cost(cost), Generator::new(problem));
        for link in &links[1..] {
            let (mut place, mut taken) = (0, None);
            generator.visit(&from, &mut |mv, cost, next| {
                if (place, cost) == (link.place, link.cost) {
                    taken = Some((mv, next.clone()));
                }
                place += 1;
            });
            generator.check()?;
            let (mv, next) = taken.ok_or_else(fickle)?;
            solution.states.push(std::mem::replace(&mut from, next));
            solution.moves.push(mv);
            solution.costs.push(link.cost);
        }
        if !problem.is_goal(&from) {
            return Err(fickle());
        }
        solution.states.push(from);
        problem.fault().map_or(Ok(Some(solution)), Err)
    }
}

impl<P: Problem> Iterator for Solutions<'_, P> {
    type Item = Result<Solution<P::State, P::Move>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.find().map_err(|error| self.listing.fail(error)).transpose()
    }
}

impl<P: Problem> FusedIterator for Solutions<'_, P> {}

impl<P: Problem> fmt::Debug for Solutions<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solutions").field("stats", self.stats()).finish_non_exhaustive()
    }
}

/// Ranks the solutions of one survey after another, each with twice the states of the last.
struct Listing {
    search: Search,
    ranking: Option<Ranking>,
    /// Of the next survey, if there is to be one.
    extent: Option<Extent>,
    /// Every solution that costs less has been given.
    given: Cost,
    /// The value of `given` when the ranking began, which goes through those solutions again.
    repeated: Cost,
    has_free_cycle: bool,
    stats: Stats,
}

impl Listing {
    fn new(search: &Search, extent: Extent) -> Self {
        let search = Search { clock: Some(search.budget()), ..search.clone() };
        let (extent, stats) = (Some(extent), Stats::default());
        Self { search, ranking: None, extent, given: 0, repeated: 0, has_free_cycle: false, stats }
    }

    fn next(&mut self, subject: &Subject<'_>) -> Result<Option<(Cost, Vec<Hop>)>, Error> {
        loop {
            let Some(ranking) = &mut self.ranking else {
                let Some(extent) = self.extent else { return Ok(None) };
                self.begin(extent, subject)?;
                continue;
            };
            match ranking.next(&self.search.budget())? {
                Some((cost, _)) if cost < self.repeated.into() => {}
                Some((cost, links)) => {
                    let fitting = Cost::try_from(cost).ok().filter(|&cost| cost < Cost::MAX);
                    self.given = fitting.ok_or(Error::Overflow)?;
                    return match self.search.cost {
                        Some(limit) if self.given > limit => Err(Limit::Cost.into()),
                        _ => Ok(Some((self.given, links))),
                    };
                }
                None => {
                    self.given = ranking.survey.horizon.unwrap_or(self.given);
                    self.ranking = None;
                }
            }
        }
    }

    fn begin(&mut self, extent: Extent, subject: &Subject<'_>) -> Result<(), Error> {
        if self.given == Cost::MAX {
            return Err(Error::Overflow);
        }
        let (survey, stats) = self.search.survey(subject, extent)?;
        // Looking ahead must not be what reaches the state limit.
        let most = self.search.states.map_or(u64::MAX, |limit| limit / 2);
        let states = stats.stored.saturating_mul(2).min(most);
        self.extent = match (extent, survey.horizon) {
            (Extent::Optimal, _) if survey.has_solution() => None,
            (_, horizon) => horizon.map(|cost| Extent::Past { cost, states }),
        };
        self.count(stats);
        self.has_free_cycle |= subject.abilities.least_cost == 0 && survey.has_free_cycle();
        (self.ranking, self.repeated) = (Some(Ranking::new(survey)), self.given);
        Ok(())
    }

    fn count(&mut self, latest: Stats) {
        let earlier = std::mem::replace(&mut self.stats, latest);
        self.stats += &earlier;
    }

    /// Ends the listing, and completes a limit's report.
    fn fail(&mut self, mut error: Error) -> Error {
        (self.ranking, self.extent) = (None, None);
        if let Error::Stopped(stopped) = &mut error {
            if stopped.stats.solver != Solver::Auto {
                self.count(stopped.stats.clone());
            }
            if self.given > 0 {
                stopped.lower_bound = self.given;
            }
            stopped.stats = self.stats.clone();
        }
        error
    }
}

impl Search {
    fn survey(&self, subject: &Subject<'_>, extent: Extent) -> Result<(Survey, Stats), Error> {
        let is_blind = matches!(self.solver, Solver::Bfs | Solver::ZeroOne | Solver::Dijkstra);
        let abilities = &subject.abilities;
        if abilities.game || abilities.scored {
            let reason = "solutions are listed by their cost, which a game or a scored problem does not have";
            return Err(Error::Unsupported(reason.to_owned()));
        }
        let is_informed = abilities.heuristic && !is_blind;
        let solver = if is_informed { Solver::AStar } else { Solver::Dijkstra };
        self.analyse(subject, solver, async |space: &mut Space<'_>, meter: &mut Meter<'_>| {
            Survey::new(space, is_informed, extent, meter).await
        })
    }
}
