//! Drawing a solution: in the terminal, as an SVG, or as a page that steps through it.
//!
//! Only `capture` knows a problem's types. It leaves plain data, which the rest draws.

mod capture;
mod effort;
mod escape;
mod figure;
mod ground;
mod html;
mod layout;
mod mosaic;
mod palette;
mod stage;
mod svg;
mod terminal;
#[cfg(test)]
mod tests;
mod visits;

use crate::text::counted;
use crate::{
    Amount, Cost, Error, Expectation, Measure, Outcome, Score, Search, Solution, Stats, Stopped,
};
use effort::Effort;
use stage::Stage;

/// The most frames that a still picture shows.
const MOST_PANELS: usize = 48;
/// About the most cells in all of its panels together.
const MOST_PANEL_CELLS: usize = 6000;

/// A search and its solution, ready to be drawn. [`Search::film`](crate::Search::film) makes one.
///
/// Titles, labels and descriptions stay text in every form, whatever characters they hold.
#[derive(Clone, Debug)]
#[must_use]
pub struct Film {
    title: String,
    ending: Ending,
    stats: Stats,
    /// The label of each move, and its cost or what it adds to the score.
    moves: Vec<(String, i128)>,
    is_game: bool,
    is_scored: bool,
    /// The decimal places of costs and gains.
    places: u32,
    frames: Frames,
}

/// A form in which a [`Film`] is [drawn](Film::draw).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// As [`Film::terminal`].
    Terminal {
        /// The width.
        columns: usize,
        /// Whether to use ANSI colours.
        colour: bool,
    },
    /// As [`Film::svg`].
    Svg,
    /// As [`Film::html`].
    Html,
    /// The data of that page, with the board in it, for a page that has its own copy of `scene.js`.
    Json,
}

#[derive(Clone, Debug)]
enum Ending {
    Solved(Cost),
    Played(Outcome),
    Scored(Score),
    Expected(Measure, Expectation),
    /// With what is known of the gap.
    Bounded(String, Option<Stopped>),
    Unsolvable,
    Stopped(Stopped),
    /// No search was made, and this is how things stand.
    Told(String),
}

impl Ending {
    fn of<S, M>(solution: &Solution<S, M>, measure: Measure) -> Self {
        if let Some(expectation) = solution.expectation() {
            return Self::Expected(measure, expectation);
        }
        let played = solution.score().map(Self::Scored).or(solution.outcome().map(Self::Played));
        played.unwrap_or(Self::Solved(solution.cost()))
    }
}

/// The start, and the state after each move.
#[derive(Clone, Debug)]
enum Frames {
    Scenes(Box<Stage>),
    Texts(Vec<String>),
}

impl Film {
    /// Gives it a heading.
    pub fn titled(self, title: &str) -> Self {
        Self { title: escape::line(title), ..self }
    }

    /// The limit that ended the search, if one did.
    pub fn stopped(&self) -> Option<&Stopped> {
        match &self.ending {
            Ending::Stopped(stopped) | Ending::Bounded(_, Some(stopped)) => Some(stopped),
            _ => None,
        }
    }

    /// Lines of text for a terminal so many `columns` wide, with ANSI colours if `colour` is set.
    /// A board that does not fit is scaled down, and a long solution is abridged.
    pub fn terminal(&self, columns: usize, colour: bool) -> String {
        self.render(Medium::Terminal { columns, colour }, &Effort::new(None))
    }

    /// A still picture: the trail of a lone piece, or else a panel for each frame. Of a long
    /// solution it shows evenly spaced frames.
    pub fn svg(&self) -> String {
        self.render(Medium::Svg, &Effort::new(None))
    }

    /// A page that steps through every move, and needs no other file and no network. Its size is
    /// linear in the board and in what the moves change.
    pub fn html(&self) -> String {
        self.render(Medium::Html, &Effort::new(None))
    }

    /// Any of the three forms, within the time and memory limits of `search`. A small picture is
    /// drawn even if they have been reached.
    ///
    /// # Errors
    /// [`Error::Stopped`].
    pub fn draw(&self, medium: Medium, search: &Search) -> Result<String, Error> {
        let effort = Effort::new(Some(search));
        let drawing = self.render(medium, &effort);
        let proved = match &self.ending {
            Ending::Solved(cost) => *cost,
            Ending::Stopped(stop) => stop.lower_bound,
            _ => 0,
        };
        effort.finish(drawing).map_err(|error| capture::after_search(error, proved, &self.stats))
    }

    fn render(&self, medium: Medium, effort: &Effort<'_>) -> String {
        match medium {
            Medium::Terminal { columns, colour } => {
                terminal::draw(self, columns.max(20), colour, effort)
            }
            Medium::Svg => svg::draw(self, effort),
            Medium::Html => html::draw(self, effort),
            Medium::Json => html::json(self, effort),
        }
    }

    /// What the moves add up to.
    fn measure(&self) -> &'static str {
        match self.is_game {
            _ if self.is_scored => "gained",
            true => "plies",
            false => "cost",
        }
    }

    fn verdict(&self) -> String {
        let (shown, moves) =
            (|units| Amount { units, places: self.places }, counted(self.moves.len(), "move"));
        match &self.ending {
            Ending::Solved(cost) => format!("Cost {} in {moves}", shown((*cost).into())),
            Ending::Expected(Measure::Probability, value) => format!("Probability {value}"),
            Ending::Expected(_, units) => {
                let name = if self.is_scored { "score" } else { "cost" };
                format!("Expected {name} {}", units.value() / 10f64.powi(self.places as i32))
            }
            Ending::Played(outcome) => format!("For the side to move: {outcome}"),
            Ending::Scored(Score::Finite(score)) if self.is_game => {
                format!("For the side to move: score {}", shown((*score).into()))
            }
            Ending::Scored(Score::Unbounded) => {
                "Unbounded score: this path has a cycle that gains".into()
            }
            Ending::Scored(Score::Finite(score)) => {
                format!("Score {} in {moves}", shown((*score).into()))
            }
            Ending::Bounded(gap, _) => format!("The {gap}"),
            Ending::Told(standing) => standing.clone(),
            Ending::Unsolvable => "No solution".to_owned(),
            Ending::Stopped(stop) if self.is_scored => format!("No answer, {stop}"),
            Ending::Stopped(stop) => {
                format!("No answer, {stop}: lower bound {}", shown(stop.lower_bound.into()))
            }
        }
    }

    fn effort(&self) -> String {
        format!("{} expanded {}", self.stats.solver, counted(self.stats.expanded, "state"))
    }

    /// The frames that a still picture shows, in order. The last is always among them.
    fn panels(&self) -> Vec<usize> {
        let last = self.moves.len();
        let room = match &self.frames {
            Frames::Scenes(stage) if stage.is_walk() => return vec![last],
            Frames::Scenes(stage) => MOST_PANEL_CELLS / stage.layout.cells().max(1),
            Frames::Texts(_) => MOST_PANELS,
        };
        let gaps = last.min(room.clamp(2, MOST_PANELS) - 1);
        (0..=gaps).map(|panel| panel * last / gaps.max(1)).collect()
    }

    /// What led to a frame.
    fn caption(&self, frame: usize) -> String {
        match frame.checked_sub(1) {
            Some(before) => format!("{frame}. {}", self.moves[before].0),
            None => "start".to_owned(),
        }
    }

    /// The verdict, the effort, and a warning if `panels` leave frames out.
    fn summary(&self, panels: &[usize]) -> String {
        let (summary, frames) =
            (format!("{}; {}", self.verdict(), self.effort()), self.moves.len() + 1);
        match panels.len() {
            _ if matches!(self.ending, Ending::Told(_)) => self.verdict(),
            shown if shown == 1 || shown == frames => summary,
            shown => format!("{summary}; {shown} of {frames} frames"),
        }
    }
}
