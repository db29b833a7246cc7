//! From what a search found to its [`Answer`], for every puzzle alike.

use std::time::Duration;

use statewave::{Cancel, Cost, Error, Film, Gain, Search, Stats};

use crate::answer::{Answer, Detail, Listing};
use crate::erased::Prepared;
use crate::verdict::{Verdict, number};

/// About what a move takes as a label, and again in the output.
const BYTES_OF_A_STEP: u64 = 120;
/// The time for writing out a solution after a limit has been reached.
const WRITING_TIME: Duration = Duration::from_secs(1);
const ENDLESS: &str =
    "free moves form a cycle, so solutions are endless; those that repeat no state are listed";

/// How a search ended, and the means to write that out.
pub(crate) struct Conclusion<'a> {
    pub verdict: Verdict,
    pub stats: Stats,
    pub writer: Box<dyn Writer + 'a>,
}

/// A solution, or the lack of one, with its puzzle.
pub(crate) trait Writer {
    fn moves(&self) -> usize;
    fn text(&self, search: &Search) -> Result<String, Error>;
    fn steps(&self, search: &Search) -> Result<Vec<(String, Cost)>, Error>;
    /// `None` unless it has a score.
    fn gains(&self) -> Option<Vec<Gain>>;
}

impl dyn Prepared + '_ {
    pub fn solve(&self, search: &Search, detail: Detail) -> Result<Answer, Error> {
        self.write(self.find(&self.aimed(search, detail))?, search, detail)
    }

    #[cfg(feature = "cluster")]
    pub fn solve_among(
        &self,
        peers: &mut statewave::Peers,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error> {
        let found = self.find_among(peers, &self.aimed(search, detail))?;
        // Writing an answer may take searches of its own, and only one process prints it.
        self.write(found, search, if peers.process() == 0 { detail } else { Detail::Cost })
    }

    /// An answer for each solution, as it is found, or one that says that there is none.
    pub fn solutions<'a>(
        &'a self,
        search: &'a Search,
        which: Listing,
        detail: Detail,
    ) -> Box<dyn Iterator<Item = Result<Answer, Error>> + 'a> {
        let (mut next, mut had_cycle) = (self.find_each(search, which), false);
        let most = if let Listing::Cheapest(count) = which { count } else { u64::MAX };
        Box::new((0..most).map_while(move |given| {
            let (found, has_cycle) = match search.stage("search", &mut next) {
                Ok((Conclusion { verdict: Verdict::Unsolvable, .. }, _)) if given > 0 => {
                    return None;
                }
                Ok(next) => next,
                Err(error) => return Some(Err(error)),
            };
            let is_news = !std::mem::replace(&mut had_cycle, has_cycle) && has_cycle;
            Some(self.write(found, search, detail).map(|mut answer| {
                answer.hints.extend(is_news.then(|| ENDLESS.into()));
                answer
            }))
        }))
    }

    pub fn film(&self, search: &Search, detail: Detail) -> Result<(Answer, Film), Error> {
        let (found, film) = self.find_filming(search)?;
        let answer = found.and_then(|found| self.write(found, search, detail));
        Ok((answer.or_else(|error| Answer::at_limit(error, self.places()))?, film))
    }

    /// The search that finds as much as the answer needs.
    fn aimed(&self, search: &Search, detail: Detail) -> Search {
        let path = detail != Detail::Text || self.needs_path();
        search.clone().keep_path(path).keep_plies(self.needs_plies())
    }

    fn write(
        &self,
        found: Conclusion<'_>,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error> {
        let (mut answer, writer) = (Answer::new(found.verdict, found.stats), found.writer);
        let writing = match answer.verdict.limit() {
            None => search.auxiliary(),
            Some(_) => {
                search.auxiliary().time_limit(WRITING_TIME).cancelled_by(&Cancel::new()).started()
            }
        };
        let proved = |error| answer.verdict.explain(error, &answer.stats);
        if detail >= Detail::Text {
            answer.text = Some(search.stage("answer", || writer.text(&writing)).map_err(proved)?);
            if answer.verdict.total().is_none() {
                answer.hints = search.stage("answer", || self.hints(search));
            }
        }
        if detail == Detail::Steps {
            let room = writing.check_room(writer.moves() as u64 * BYTES_OF_A_STEP);
            let steps = room.and_then(|()| writer.steps(&writing)).map_err(proved)?;
            let (shown, costs): (_, Vec<Cost>) = steps.into_iter().unzip();
            let amount = |units: i128| number(units, self.places());
            answer.moves = shown;
            match writer.gains() {
                Some(gains) => {
                    answer.move_gains = Some(gains.iter().map(|&it| amount(it.into())).collect());
                }
                None => {
                    answer.move_costs = Some(costs.iter().map(|&it| amount(it.into())).collect());
                }
            }
        }
        self.fault().map_or(Ok(answer), Err)
    }
}
