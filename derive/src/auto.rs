//! What `auto` does: the search as stated races whatever can be derived.

use std::sync::Arc;

use statewave::{Error, Pace, Run, Solver, Status};

use crate::analysis::Analysis;
use crate::backward::Backward;
use crate::equipped::Equipped;
use crate::informed;
use crate::landmarks::Landmarks;
use crate::model::Setting;
use crate::race::{Answer, Attempt, Effort, Grant, Next, Race, Rival, is_of_one_search};
use crate::restate::{Finding, Restatement};
use crate::work::{Work, obstacle};

/// With more ranks than this, the search as stated ends soon only by luck.
const MANY_RANKS: u64 = 1 << 28;
/// What the analysis and each estimate are then given: about a tenth of a second at most.
pub(crate) const ESTIMATING: Grant = Grant { work: 1 << 24, after: 1 << 21 };
/// What restating is given, but no more than a search of every rank would take.
const RESTATING: Grant = Grant { work: 1 << 27, after: 1 << 20 };
/// The work of expanding a state from which restating is tried before anything else, and the most work
/// of that try.
const SLOW_STATE: u64 = 1 << 13;
const FIRST_TRY: u64 = 1 << 25;
/// The most goals from which to search backwards.
const MOST_GOALS: usize = 1 << 8;

/// Solves a problem in whichever way turns out to be quickest.
pub(crate) async fn auto(setting: Setting<'_>, pace: &Pace) -> Result<Answer, Error> {
    let Setting { model, search, .. } = setting;
    let is_vast = model.ranks.is_none_or(|ranks| ranks > MANY_RANKS);
    // The visits of several searches would make no picture.
    let unwatched = Setting { watcher: None, ..setting };
    // One turn of a search whose every state is slow could take longer than all of a restated one.
    if is_vast && model.effort().expanded >= SLOW_STATE {
        let mut first = Race::new(search);
        first.enter(restated(unwatched, FIRST_TRY));
        match first.run(pace).await? {
            Ok(Answer { status: Status::Stopped(stop), .. }) if is_of_one_search(stop.limit) => {}
            Ok(answer) => return Ok(proved(answer)),
            Err(_) => {}
        }
    }

    let mut race = Race::new(search);
    race.enter_stated(stated(setting));
    let work = model.ranks.map_or(RESTATING.work, |ranks| RESTATING.work.min(ranks / 2));
    race.enter(restated(unwatched, u64::MAX).granted(Some(Grant { work, ..RESTATING })));
    if model.is_plain {
        race.enter(analysed(unwatched, is_vast.then_some(ESTIMATING), move |analysis| {
            vec![
                informed::rival(unwatched, analysis, Solver::Auto),
                landmarks(unwatched, analysis),
                bidirectional(unwatched, analysis),
            ]
        }));
    }
    race.run(pace).await?.map(proved).map_err(Error::Unsupported)
}

/// `auto` gives no solution that is not proved.
fn proved(mut answer: Answer) -> Answer {
    if let Status::Bounded(held) = &answer.status
        && let Some(stopped) = held.stopped(&answer.stats)
    {
        answer.status = Status::Stopped(stopped);
    }
    answer
}

/// The search that would run if nothing were derived.
pub(crate) fn stated(Setting { model, search, watcher }: Setting<'_>) -> Attempt<'_> {
    Attempt::new(model.start_as_stated(search, watcher), model.effort())
}

/// A search of what the [passes](crate::restate) make of the task. It is given up once they, or it, have
/// taken more work than `patience`.
fn restated(Setting { model, search, .. }: Setting<'_>, patience: u64) -> Rival<'_> {
    Rival::new("a restatement", move |work| {
        let restating = |work: &mut Work<'_>| Restatement::new(&*model.task(work)?, work);
        let Some(restatement) = work.optional(patience, restating)? else {
            return obstacle("that takes too long for a first try");
        };
        let (found, missed): (Vec<_>, Vec<_>) =
            restatement.findings.iter().partition(|it| it.applies);
        missed.into_iter().for_each(|finding| search.note(finding));
        if !restatement.applies() {
            return obstacle("no pass applies");
        }
        let notes = found.into_iter().map(Finding::to_string).collect();
        let effort = Effort { generated: restatement.effort, ..Effort::default() };
        let is_favoured = restatement.is_promising;
        let run = Run::new(async move |pace| {
            model.report(search, restatement.solve(search, pace).await?)
        });
        Ok(Next::Search(Attempt { notes, is_favoured, patience, ..Attempt::new(run, effort) }))
    })
}

/// The rivals that need the analysis of the rules, which is made once for all of them.
pub(crate) fn analysed<'a>(
    setting: Setting<'a>,
    grant: Option<Grant>,
    rivals: impl Fn(&Arc<Analysis>) -> Vec<Rival<'a>> + 'a,
) -> Rival<'a> {
    let name = "estimates and backward moves";
    let prepare = move |work: &mut Work<'_>| {
        let analysis = setting.model.analyse(work)?;
        // An estimate that must take errors for goals seldom tells much.
        let grant = grant.filter(|_| analysis.hazards.is_empty());
        Ok(Next::Rivals(rivals(&analysis).into_iter().map(|own| own.granted(grant)).collect()))
    };
    Rival::new(name, prepare).granted(grant)
}

/// A* with the landmark-cut estimate.
pub(crate) fn landmarks<'a>(setting: Setting<'a>, analysis: &Arc<Analysis>) -> Rival<'a> {
    let (Setting { model, search, watcher }, analysis) = (setting, Arc::clone(analysis));
    Rival::new("landmarks", move |work| {
        let landmarks = Landmarks::new(&analysis, work)?;
        let effort = Effort { stored: landmarks.effort, ..model.effort() };
        let notes = vec![landmarks.describe(model)];
        let run = Run::new(async move |pace| {
            let problem = Equipped { landmarks: Some(&landmarks), ..Equipped::bare(model) };
            pace.adopt(search.clone().solver(Solver::AStar).start_watching(&problem, watcher)).await
        });
        Ok(Next::Search(Attempt { notes, ..Attempt::new(run, effort) }))
    })
    // Pattern databases catch up as they grow, and landmarks stay as they are.
    .handicapped(4.0)
}

/// Blind search from both ends.
fn bidirectional<'a>(setting: Setting<'a>, analysis: &Arc<Analysis>) -> Rival<'a> {
    let (Setting { model, search, .. }, analysis) = (setting, Arc::clone(analysis));
    Rival::new("backward moves", move |work| {
        // Checking candidates by the real rules takes work that the statistics do not show.
        analysis.ensure_exact()?;
        let backward = Backward::new(model, &analysis, MOST_GOALS, work)?;
        let (own, notes) = (model.effort(), vec![backward.to_string()]);
        let effort = Effort { generated: own.generated + backward.effort(), ..own };
        let run = Run::new(async move |pace| {
            let problem = Equipped::reversible(model, &backward);
            pace.adopt(search.clone().solver(Solver::Bidirectional).start(&problem)).await
        });
        Ok(Next::Search(Attempt { notes, ..Attempt::new(run, effort) }))
    })
}
