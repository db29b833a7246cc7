//! Judging an output that shows some of a solution but not its moves, such as a path on a board.
//!
//! A template cannot be read backwards, so the judge looks for a best solution that fills it to the
//! very text that was given. It goes depth first, and at each fork takes first the move after which
//! the template, filled with the line so far, is most like that text. A right answer is thus found
//! almost at once. An answer is called wrong only when every best solution has been tried; if there
//! are too many, the judge fails.

use foldhash::{HashMap, HashSet};
use statewave::puzzle::{Expected, Rejection};
use statewave::text::{Reader, quote};
use statewave::{Cost, Error, Outcome, Problem, Score, Scoring, Table, closures, list_moves};
use statewave_task::{Move, State, sort_by_key};

use super::{Claim, tidy};
use crate::answer::Line;
use crate::fault::Result;
use crate::model::Model;
use crate::spec::{Figure, Template};
use crate::tree::{Expr, Kind};

/// The most states that are searched to learn which moves are best.
const MOST_STATES: u64 = 1 << 25;
/// The work that trying solutions may take, in characters of filled templates, and what a state of a
/// line and a search by the template count as.
const MOST_WORK: usize = 1 << 28;
const WORK_OF_A_STATE: usize = 1 << 6;
const WORK_OF_A_SEARCH: usize = 1 << 18;

/// What tells the moves that can be part of a best solution.
enum Best {
    /// The states of the cheapest solutions, and what each costs to reach.
    Cheapest(HashMap<State, Cost>),
    Played(Table<State>),
    /// Only its total tells whether a line has the greatest score.
    Scored,
}

/// A state, the move to it unless it is a start, and the total of the gains so far.
struct Waypoint {
    state: State,
    mv: Option<Move>,
    total: i128,
}

/// The search for a solution that gives the claimed text.
pub(crate) struct Shown<'a> {
    model: &'a Model,
    found: &'a Template,
    expected: &'a Expected<'a>,
    claim: &'a Claim,
    outcome: Option<Outcome>,
    states: Vec<State>,
    labels: Vec<String>,
    work: usize,
}

fn undecided(why: impl std::fmt::Display) -> Rejection {
    Rejection::Failure(format!(
        "cannot judge this answer, which is not the engine's but may show another best solution: \
         {why}; if `found` prints `${{moves}}`, any answer can be replayed"
    ))
}

impl Shown<'_> {
    /// Judges an output, for a problem that has a solution.
    pub fn judge(
        model: &Model,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        let mut ahead = output.clone();
        let has_cases = model.world.spec.cases.is_some();
        if expected.tokens(&mut ahead).is_ok()
            && (ahead.peek().is_none() || has_cases && ahead.at_line_end())
        {
            *output = ahead;
            return Ok(());
        }
        if output.peek().is_none() && !has_cases && !expected.answer().trim().is_empty() {
            return Err(output.expected("an answer").into());
        }
        let claim = &Claim::new(model, output.clone(), Some(Claim::most_lines(expected)));
        let (found, states, labels) = (&model.world.spec.output.found, Vec::new(), Vec::new());
        let mut shown =
            Shown { model, found, expected, claim, outcome: None, states, labels, work: 0 };
        claim.settle(shown.verdict(), model, output)
    }

    /// Where the answer ends, if it is right.
    fn verdict(&mut self) -> Result<Result<usize, Rejection>> {
        let world = &self.model.world;
        let none = world.spec.output.none.fill(self.model, &Line::default(), &world.search)?;
        if self.claim.end_of(&none).is_some_and(|end| end > 0) {
            return Ok(self.expected.unsolvable().map(|()| 0));
        }
        let best = self.best();
        if let Some(opening) = self.opening().filter(|_| best.is_ok() || !self.is_game()) {
            let opening = self.fill(&opening)?;
            if self.claim.after(&opening).is_none() {
                let why = format!("every right answer begins with {}", quote(&opening));
                return Ok(Err(Rejection::Wrong(why)));
            }
        }
        match best {
            Ok((best, starts)) => self.search(&best, starts),
            Err(error) => Ok(Err(undecided(error))),
        }
    }

    fn is_game(&self) -> bool {
        self.model.as_game().is_some()
    }

    /// The parts of the template before the first that differs between best solutions.
    fn opening(&self) -> Option<Template> {
        let Kind::Apply(op, parts) = &self.found.text.kind else { return None };
        let template = |text: Expr| Template { text, figures: self.found.figures.clone() };
        let fixed = parts.iter().take_while(|&part| !template(part.clone()).needs_path());
        let kind = Kind::Apply(op.clone(), fixed.cloned().collect());
        Some(template(Expr { kind, ..self.found.text.clone() }))
    }

    /// The best moves, and the starts of the best solutions.
    fn best(&mut self) -> Result<(Best, Vec<State>), Error> {
        let (model, mut starts) = (self.model, Vec::from_iter(self.model.starts()));
        let search = model.world.search.auxiliary().state_limit(MOST_STATES);
        if self.is_game() {
            let table = search.table(model)?;
            let solution = search.clone().keep_path(false).solve(model)?.into_solution()?;
            self.outcome = solution.and_then(|solution| solution.outcome());
            starts.retain(|start| table.outcome(model, start).ok() == self.outcome);
            return Ok((Best::Played(table), starts));
        }
        if model.as_scoring().is_some() {
            return Ok((Best::Scored, starts));
        }
        let states = HashSet::from_iter(search.optimal(model)?.states);
        starts.retain(|start| states.contains(start));
        let moves = |state: &State| {
            let moves = list_moves(model, state).unwrap_or_default().into_iter();
            moves.filter(|mv| states.contains(&mv.2)).map(|(_, cost, next)| (next, cost))
        };
        let costs = closures::reach(starts.clone(), moves).collect();
        Ok((Best::Cheapest(costs), starts))
    }

    /// The ways in which a best solution may go on.
    fn after(
        &self,
        best: &Best,
        Waypoint { state, total, .. }: &Waypoint,
    ) -> Result<Vec<Waypoint>> {
        let moves = match best {
            Best::Played(table) => table.best_moves(self.model, state)?,
            _ => {
                let is_best = |(_, cost, next): &(Move, Cost, State)| match best {
                    Best::Cheapest(costs) => costs
                        .get(next)
                        .is_some_and(|&it| Some(it) == costs[state].checked_add(*cost)),
                    _ => true,
                };
                let moves = list_moves(self.model, state)?.into_iter().filter(is_best);
                moves.map(|(mv, _, next)| (mv, next)).collect()
            }
        };
        let step = |(mv, next): (Move, State)| {
            let gain = self.model.as_scoring().map_or(0, |it| it.gain(state, &mv, &next));
            Waypoint { state: next, mv: Some(mv), total: total + i128::from(gain) }
        };
        Ok(moves.into_iter().map(step).collect())
    }

    /// Whether a best solution can end with this step.
    fn is_end(&self, best: &Best, Waypoint { state, total, .. }: &Waypoint) -> bool {
        match (best, self.model.as_scoring(), self.expected.score().and_then(Score::finite)) {
            (Best::Cheapest(costs), ..) => {
                self.model.is_goal(state) && Some(costs[state]) == self.expected.cost()
            }
            (_, Some(scoring), Some(score)) => {
                self.model.is_goal(state)
                    && total + i128::from(scoring.worth(state)) == score.into()
            }
            // A drawn line may be left anywhere.
            _ => self.model.is_goal(state) || self.outcome == Some(Outcome::DRAW),
        }
    }

    fn search(&mut self, best: &Best, starts: Vec<State>) -> Result<Result<usize, Rejection>> {
        let shows_line = self.found.names(Figure::Path) || self.found.names(Figure::Moves);
        let starts =
            starts.into_iter().map(|state| Waypoint { state, mv: None, total: 0 }).collect();
        // For each step of the line, those that are left to try in its place.
        let mut forks = vec![self.likeliest_last(starts)?];
        // The total at each state of the line, and the ends that have been tried.
        let (mut totals, mut tried) = (HashMap::default(), HashSet::default());
        let mut has_cycle = false;
        while let Some(fork) = forks.last_mut() {
            let Some(step) = fork.pop() else {
                forks.pop();
                self.retreat().inspect(|state| _ = totals.remove(state));
                continue;
            };
            self.model.world.search.check_limits()?;
            if self.work > MOST_WORK {
                return Ok(Err(undecided("there are too many to try")));
            }
            if !shows_line && !tried.insert((step.state.clone(), step.total)) {
                continue;
            }
            self.advance(&step)?;
            if self.is_end(best, &step)
                && let Some(end) = self.claim.end_of(&self.fill(self.found)?)
            {
                return Ok(Ok(end));
            }
            if let Some(&before) = totals.get(&step.state) {
                has_cycle |= before == step.total;
                self.retreat();
                continue;
            }
            let next = self.after(best, &step)?;
            totals.insert(step.state, step.total);
            forks.push(if shows_line { self.likeliest_last(next)? } else { next });
        }
        Ok(Err(match has_cycle {
            true => undecided("they can go round a cycle, and so are endless"),
            false => Rejection::Wrong("no best solution gives this answer".to_owned()),
        }))
    }

    fn likeliest_last(&mut self, steps: Vec<Waypoint>) -> Result<Vec<Waypoint>> {
        if steps.len() < 2 {
            return Ok(steps);
        }
        let mut ranked = Vec::new();
        for step in steps {
            self.advance(&step)?;
            // A template need not make sense of a line that has not ended.
            let text = self.fill(self.found).unwrap_or_default();
            self.retreat();
            let is_alike =
                || text.bytes().zip(self.claim.text.bytes()).map(|(ours, theirs)| ours == theirs);
            ranked.push((
                (is_alike().take_while(|&it| it).count(), is_alike().filter(|&it| it).count()),
                step,
            ));
        }
        sort_by_key(&mut ranked, |&(likeness, _)| likeness);
        Ok(ranked.into_iter().map(|(_, step)| step).collect())
    }

    fn advance(&mut self, step: &Waypoint) -> Result<()> {
        if let Some((from, mv)) =
            self.states.last().zip(step.mv).filter(|_| self.found.names(Figure::Moves))
        {
            self.labels.push(self.model.try_label(from, mv)?);
        }
        self.work += WORK_OF_A_STATE;
        self.states.push(step.state.clone());
        Ok(())
    }

    fn retreat(&mut self) -> Option<State> {
        self.labels.pop();
        self.states.pop()
    }

    /// What a template makes of the line so far.
    fn fill(&mut self, template: &Template) -> Result<String> {
        let searches =
            [Figure::Ways, Figure::OnBest, Figure::OnEvery, Figure::States, Figure::Goals];
        let searches = searches.iter().any(|&it| template.names(it)) || template.text.needs.input;
        self.work += WORK_OF_A_STATE * self.states.len() + WORK_OF_A_SEARCH * usize::from(searches);
        let line = Line {
            cost: self.expected.cost().unwrap_or(0),
            score: self.expected.score().and_then(Score::finite).unwrap_or(0),
            outcome: self.outcome,
            states: &self.states,
            labels: self.labels.clone(),
            ..Line::default()
        };
        let text = template.fill(self.model, &line, &self.model.world.search)?;
        self.work += text.len();
        Ok(tidy(&text))
    }
}
