//! The page's requests. Each holds all that it needs, since Stop ends the worker and what it knew.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use statewave::puzzle::Param;
use statewave::text::Source;
use statewave::{Error, Film, Medium, Progress, Search, Solver};
use statewave_driver::{
    Answer, Bound, Catalog, Comparison, Detail, Driver, Entrants, Host, Job, Options, Position,
    Questions, Session, Settings, Total, Verdict, units,
};

use crate::gallery::gallery;
use crate::mistake::{INPUT, Mistake, SPEC};

/// A module has 4 GiB of addresses, of which the allocator wastes some.
const MOST_MEMORY: u64 = 2 << 30;
/// The limits where neither the page nor the spec sets one, and the time for each compared solver.
const USUAL_MEMORY: u64 = 1 << 30;
const USUAL_TIME: Duration = Duration::from_secs(10);
const COMPARED_TIME: Duration = Duration::from_secs(2);
/// The most states of a search whose visits are drawn.
const WATCHED_STATES: u64 = 100_000;
/// The most legal moves whose results are drawn.
const PREVIEWS: usize = 120;

/// Answers the page's requests.
#[derive(Debug)]
pub(crate) struct Playground {
    catalog: Catalog,
    page: Page,
    /// Kept so that each move need not prepare and solve the puzzle again.
    played: Option<(Texts, Session)>,
}

/// The page as the driver's host. It takes events as JSON.
#[derive(Clone, Copy, Debug)]
struct Page {
    tell: fn(&str),
    /// The decimal places of the puzzle's costs.
    places: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Texts {
    spec: String,
    input: String,
    /// `NAME=VALUE`, a line each.
    settings: String,
    instance: usize,
}

#[derive(Debug, Deserialize)]
struct Request {
    command: Command,
    #[serde(default)]
    texts: Texts,
    #[serde(default)]
    options: Options,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
enum Command {
    Gallery,
    Lint,
    Solve,
    Compare,
    Explore,
    Check { answer: String },
    Play { line: Vec<usize>, wants_marks: bool, engine_moves: bool },
}

impl Host for Page {
    fn memory_limit(&self, asked: Option<u64>) -> Option<u64> {
        Some(asked.unwrap_or(USUAL_MEMORY).min(MOST_MEMORY))
    }

    fn progress(&self, progress: &Progress) {
        let Progress { work, resident_bytes, stats, .. } = progress;
        let bound = Bound::new(progress.lower_bound, progress.upper_bound).in_places(self.places);
        let best = progress.best_score.map(|score| Total::Score(score, self.places));
        let best = best.or(progress.best_cost.map(|cost| Total::Cost(cost, self.places)));
        let best = best.map_or(String::new(), |best| format!(", best {best}"));
        let (solver, work, memory) =
            (stats.solver, units::count(*work), units::bytes(*resident_bytes));
        self.tell(json!({ "progress": {
            "bounds": format!("{bound}{best}"),
            "work": format!("{solver}, {work} states expanded, {memory}"),
        } }));
    }

    fn note(&self, note: &str) {
        self.tell(json!({ "note": note }));
    }
}

impl Page {
    fn tell(self, event: Value) {
        (self.tell)(&event.to_string());
    }
}

impl Playground {
    /// `tell` takes the events that come before a reply.
    pub fn new(tell: fn(&str)) -> Self {
        Self { catalog: Catalog::new(), page: Page { tell, places: 0 }, played: None }
    }

    /// The reply to a request: its result under `Ok`, or a mistake under `Err`.
    pub fn answer(&mut self, request: &str) -> String {
        let request = serde_json::from_str(request).map_err(Error::input);
        json!(request.and_then(|request| self.obey(request)).map_err(Mistake::from)).to_string()
    }

    fn obey(&mut self, Request { command, texts, options }: Request) -> Result<Value, Error> {
        // Whatever the last play holds would count against this request's memory.
        let played = self
            .played
            .take()
            .filter(|(old, _)| *old == texts && matches!(command, Command::Play { .. }));
        match command {
            Command::Gallery => Ok(gallery(&self.catalog)),
            Command::Lint => self.lint(&texts, options),
            Command::Solve => solve(&read(&self.driver(&texts, options)?, &texts)?),
            Command::Compare => self.compare(&texts, options),
            Command::Explore => {
                let (questions, mut found) =
                    (Questions { count: true, hardest: true, graph: false }, Value::Null);
                read(&self.driver(&texts, options)?, &texts)?.explore(
                    questions,
                    &mut |census| {
                        found = json!(census);
                        Ok(())
                    },
                )?;
                Ok(found)
            }
            Command::Check { answer } => {
                let driver = self.driver(&texts, options)?;
                let job = driver.read(&Source::new(INPUT, &texts.input))?;
                let ruling = job.check(&Source::new("answer", &answer), None)?;
                // The moves of one instance cannot be told from those of the next.
                let mut session = (job.instances() == 1).then(|| job.play(1).ok()).flatten();
                let replay = session.as_mut().map(|session| {
                    Ok::<_, Error>(json!({ "record": session.replay(&answer)?, "film": drawn(&session.film(0)?)? }))
                });
                Ok(json!({ "ruling": ruling, "replay": replay.transpose()? }))
            }
            Command::Play { line, wants_marks, engine_moves } => {
                let driver = self.driver(&texts, options)?;
                let mut session = match played {
                    Some((_, session)) => session,
                    None => read(&driver, &texts)?.play(1)?,
                };
                session.drive_with(driver);
                let reply = play(&mut session, line, wants_marks, engine_moves);
                self.played = Some((texts, session));
                reply
            }
        }
    }

    fn driver(&self, texts: &Texts, options: Options) -> Result<Driver, Error> {
        let spec = self.catalog.parse(Source::new(SPEC, &texts.spec))?;
        let time_limit = options.time_limit.or(spec.options().time_limit).or(Some(USUAL_TIME));
        let options = Options { time_limit, ..options };
        let driver = Driver::new(spec, settings(texts)?)?.options(options);
        let page = Page { places: driver.places(), ..self.page };
        Ok(driver.host(Arc::new(page)))
    }

    /// Every mistake in the spec or, if it has none, the first in the input.
    fn lint(&self, texts: &Texts, options: Options) -> Result<Value, Error> {
        let mut errors = self.catalog.mistakes(&Source::new(SPEC, &texts.spec), &settings(texts)?);
        let mut instances = 0;
        if errors.is_empty() {
            match self.driver(texts, options)?.read(&Source::new(INPUT, &texts.input)) {
                Ok(job) => instances = job.instances(),
                Err(error) => errors.push(error),
            }
        }
        let mistakes = Vec::from_iter(errors.into_iter().map(Mistake::from));
        Ok(json!({ "mistakes": mistakes, "instances": instances }))
    }

    /// Tells each solver's row as it is ready, with the film of a run before it. That also has the
    /// browser compile the solver, which would otherwise count as its time.
    fn compare(&self, texts: &Texts, options: Options) -> Result<Value, Error> {
        let options = Options { time_limit: options.time_limit.or(Some(COMPARED_TIME)), ..options };
        let (driver, mut all) = (self.driver(texts, options.clone())?, None::<Comparison>);
        for &solver in Solver::ALL.iter().filter(|&&solver| solver != Solver::Auto) {
            let driver =
                driver.clone().options(Options { solver: Some(solver), ..options.clone() });
            let job = read(&driver, texts)?;
            let film = job.film(1).and_then(|(_, film)| drawn(&film)).ok();
            job.compare(&Entrants::default(), &mut |comparison| {
                for row in &comparison.rows {
                    let figures = [units::time(row.stats.time), units::bytes(row.stats.peak_bytes)];
                    let words = words(&row.verdict);
                    self.page.tell(json!({ "run": { "row": row, "words": words, "figures": figures, "film": film } }));
                }
                match &mut all {
                    Some(all) => all.rows.extend(comparison.rows),
                    None => all = Some(comparison),
                }
                Ok(())
            })?;
        }
        Ok(json!({ "disagreement": all.and_then(|all| all.disagreement()) }))
    }
}

/// The chosen instance alone.
fn read(driver: &Driver, texts: &Texts) -> Result<Job, Error> {
    driver.read(&Source::new(INPUT, &texts.input))?.only(texts.instance)
}

fn settings(texts: &Texts) -> Result<Settings, Error> {
    let setting = |line: &str| {
        let wrong = || Error::input(format!("expected NAME=VALUE in the settings, found `{line}`"));
        let (name, value) = line.split_once('=').ok_or_else(wrong)?;
        Ok((name.trim().to_owned(), Param::Untyped(value.trim().to_owned())))
    };
    texts.settings.lines().filter(|line| !line.trim().is_empty()).map(setting).collect()
}

fn solve(job: &Job) -> Result<Value, Error> {
    let mut found = Value::Null;
    job.run(Detail::Steps, &mut |answer| {
        // Watching where a search goes makes it many times slower, so only a short one is made again.
        let is_short = answer.stats.expanded <= WATCHED_STATES && answer.verdict.limit().is_none();
        let film = match (!is_short).then(|| retraced(job, &answer)).flatten() {
            Some(film) => film,
            None => job.film(1)?.1,
        };
        found = json!({ "words": words(&answer.verdict), "answer": answer, "film": drawn(&film)? });
        Ok(())
    })?;
    Ok(found)
}

/// The film of an answer's moves, if their labels are enough to make them again.
fn retraced(job: &Job, answer: &Answer) -> Option<Film> {
    let mut session = job.play(1).ok()?;
    answer.moves.iter().try_for_each(|label| session.make(label)).ok()?;
    let (end, verdict) = (session.position(), &answer.verdict);
    let is_same = match verdict.total() {
        Some(Total::Cost(..)) => end.is_goal && Some(end.cost) == verdict.number("cost"),
        Some(Total::Score(..)) => end.score == verdict.number("score"),
        _ => true,
    };
    is_same.then(|| session.film(0).ok())?
}

fn play(
    session: &mut Session,
    mut line: Vec<usize>,
    wants_marks: bool,
    engine_moves: bool,
) -> Result<Value, Error> {
    while session.undo()? {}
    line.iter().try_for_each(|&index| session.choose(index))?;
    let hint = if engine_moves { session.hint()? } else { None };
    if let Some((index, _)) = hint {
        session.choose(index)?;
        line.push(index);
    }
    let Position { standing, player, moves, .. } = session.position();
    Ok(json!({
        "standing": standing,
        "player": player,
        "moves": moves,
        "line": line,
        "made": hint.map(|(_, mark)| mark),
        "marks": wants_marks.then(|| session.marks()).transpose()?,
        "film": drawn(&session.film(PREVIEWS)?)?,
    }))
}

/// JSON within a string, which the worker need not take apart.
fn drawn(film: &Film) -> Result<String, Error> {
    film.draw(Medium::Json, &Search::new().memory_limit(MOST_MEMORY))
}

/// A verdict for people. Its numbers are exact, which JavaScript's would not be.
fn words(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Unsolvable => "no solution".to_owned(),
        Verdict::Stopped(bound, limit) => format!("{}: {bound}", Error::from(*limit)),
        Verdict::Bounded(..) => format!("not proved optimal: {verdict}"),
        _ => verdict.to_string(),
    }
}
