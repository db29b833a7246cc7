use std::time::Duration;

use serde::Serialize;
use serde_json::Number;
use statewave::text::{quote, unknown_name};
use statewave::{Amount, Error, Film, Play, Prospect, Score, Search, Value};

use crate::driver::Driver;
use crate::job::Job;
use crate::verdict::number;

/// The time for each question to the engine, where the options set none.
const THINKING_TIME: Duration = Duration::from_secs(10);
/// The most words that may stand before the moves of an answer, such as its cost.
const HEADING_WORDS: usize = 3;

/// An instance that is played by hand. Its moves are those of the puzzle's model, which may each
/// stand for several steps. Where there are several starts, the first move chooses one.
#[derive(Debug)]
pub struct Session {
    play: Play,
    driver: Driver,
}

/// The record of where a [`Session`] stands.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Position {
    /// The state, in words.
    pub state: String,
    /// How things stand, in a sentence.
    pub standing: String,
    /// Whether the state is a goal.
    pub is_goal: bool,
    /// In a game: 1 if the player who began is to move, and otherwise 2.
    pub player: Option<u8>,
    /// The cost so far.
    pub cost: Number,
    /// If the puzzle has scores: what stopping here would score, in a game for player 1.
    pub score: Option<Number>,
    /// The labels of the moves made.
    pub line: Vec<String>,
    /// The labels of the legal moves.
    pub moves: Vec<String>,
    /// The cost of each legal move.
    pub move_costs: Vec<Number>,
    /// The gain of each legal move.
    pub move_gains: Vec<Number>,
}

/// The record of how good a move is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mark {
    /// `best`, `worse` or `dead-end`; in a game without scores `win`, `draw` or `loss`; `open` if a
    /// limit left another move unknown, which may be better; and `unknown` for such a move.
    pub status: &'static str,
    /// Whether it is proved that no other move is better.
    pub is_best: bool,
    /// All that is known, in words.
    pub text: String,
    /// The best that the move can come to.
    #[serde(skip)]
    pub prospect: Prospect,
}

/// The record of following someone's answer.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// How many of its moves were made.
    pub made: usize,
    /// What is wrong with the first bad move, if one was found. Play stands just before it.
    pub fault: Option<String>,
}

/// One way to read an answer as moves.
#[derive(Default)]
struct Reading<'a> {
    line: Vec<usize>,
    unread: &'a str,
    /// Whether all of it was read, and leads to a goal.
    is_whole: bool,
}

impl Job {
    /// Begins to play the instance with a number, from 1.
    ///
    /// # Errors
    /// If there is no such instance, its preparation fails, and as [`Play::new`].
    pub fn play(&self, number: usize) -> Result<Session, Error> {
        let play = self.instance(number)?.prepare(&self.start())?.play()?;
        Ok(Session { play, driver: self.driver.clone() })
    }
}

impl Session {
    /// Takes the options and the host of another clone of its driver.
    pub fn drive_with(&mut self, driver: Driver) {
        self.driver = driver;
    }

    /// Where it stands.
    pub fn position(&self) -> Position {
        let (play, choices) = (&self.play, self.play.choices());
        Position {
            state: play.describe(),
            standing: self.standing(),
            is_goal: play.is_goal(),
            player: self.player(),
            cost: self.number(self.cost()),
            score: play.score().map(|score| self.number(score)),
            line: play.line().iter().map(|made| made.label.clone()).collect(),
            moves: choices.iter().map(|choice| choice.label.clone()).collect(),
            move_costs: choices.iter().map(|choice| self.number(choice.cost.into())).collect(),
            move_gains: choices.iter().map(|choice| self.number(choice.gain.into())).collect(),
        }
    }

    /// Makes the move at an index of [`Position::moves`].
    ///
    /// # Errors
    /// As [`Play::choose`].
    pub fn choose(&mut self, index: usize) -> Result<(), Error> {
        self.play.choose(index)
    }

    /// Makes the first move that has a label. If a start is still to be chosen, it may also be a move
    /// from the first start that has one.
    ///
    /// # Errors
    /// [`Error::Input`] if there is none, and as [`choose`](Self::choose).
    pub fn make(&mut self, label: &str) -> Result<(), Error> {
        let find =
            |play: &Play| play.choices().iter().position(|it| it.label.trim() == label.trim());
        let starts = if self.play.needs_start() { self.play.choices().len() } else { 0 };
        for start in 0..starts {
            if find(&self.play).is_none() {
                self.play.choose(start)?;
                if find(&self.play).is_none() {
                    self.play.undo()?;
                }
            }
        }
        let legal = Vec::from_iter(self.play.choices().iter().map(|choice| &choice.label));
        match find(&self.play) {
            Some(index) => self.play.choose(index),
            None if legal.is_empty() => {
                Err(Error::input(format!("no move is left for {}", quote(label))))
            }
            None => Err(Error::input(unknown_name("move", label, &legal))),
        }
    }

    /// Takes the last move back, and tells whether there was one.
    ///
    /// # Errors
    /// As [`Play::undo`].
    pub fn undo(&mut self) -> Result<bool, Error> {
        self.play.undo()
    }

    /// Marks each legal move. They share the time limit, which is 10 s unless one is set.
    ///
    /// # Errors
    /// As [`Play::prospects`].
    pub fn marks(&mut self) -> Result<Vec<Mark>, Error> {
        self.marks_within(&self.search())
    }

    /// The index and the mark of the move that the engine would make: a best one or, where limits
    /// leave that open, the most promising. `None` if there is no legal move, or stopping is best.
    ///
    /// # Errors
    /// As [`marks`](Self::marks).
    pub fn hint(&mut self) -> Result<Option<(usize, Mark)>, Error> {
        // An unknown move is a better bet than a known loss or a dead end.
        let promise = |mark: &Mark| match mark.status {
            "unknown" => (1, None),
            "loss" | "dead-end" => (2, mark.prospect.loss()),
            _ => (0, mark.prospect.loss()),
        };
        let (marks, play) = (self.marks()?.into_iter().enumerate(), &self.play);
        let best =
            marks.min_by_key(|(index, mark)| (promise(mark), play.visits(&play.choices()[*index])));
        Ok(best.filter(|(_, mark)| {
            play.stopping().is_none_or(|stop| promise(mark) < (0, stop.loss()))
        }))
    }

    /// Goes back to the start, and makes the moves of someone's answer until one is illegal or is
    /// proved not to be a best one. Moves are known by their labels, with or without blanks or commas
    /// between them, and a few words before them are skipped.
    ///
    /// # Errors
    /// As [`marks`](Self::marks).
    pub fn replay(&mut self, answer: &str) -> Result<Replay, Error> {
        let (mut rest, mut readings) = (answer.trim_start(), Vec::new());
        for _ in 0..=HEADING_WORDS {
            readings.push(self.read(rest)?);
            rest = rest.trim_start_matches(|ch: char| !ch.is_whitespace()).trim_start();
        }
        // A heading may read like a move, so a reading that ends at a goal comes first.
        let best = readings.into_iter().rev().max_by_key(|it| (it.is_whole, it.line.len()));
        let Reading { line, unread, .. } =
            best.filter(|it| !it.line.is_empty()).unwrap_or_default();
        let search = self.search();
        for (made, &index) in line.iter().enumerate() {
            let marks = self.marks_within(&search)?;
            let (mark, least) =
                (&marks[index], marks.iter().filter_map(|it| it.prospect.loss()).min());
            if mark.prospect.loss() > least {
                let label = quote(&self.play.choices()[index].label);
                return Ok(Replay {
                    made,
                    fault: Some(format!("move {}, {label}, is {}", made + 1, mark.text)),
                });
            }
            self.play.choose(index)?;
        }
        let word = unread.split_whitespace().next().filter(|_| !self.play.is_goal());
        let fault =
            word.map(|it| format!("move {}, {}, cannot be made there", line.len() + 1, quote(it)));
        Ok(Replay { made: line.len(), fault })
    }

    /// The moves from the start that a text begins with. Play is left at the start.
    fn read<'a>(&mut self, mut text: &'a str) -> Result<Reading<'a>, Error> {
        let mut line = Vec::new();
        while self.play.undo()? {}
        loop {
            text = text.trim_start_matches(|ch: char| ch.is_whitespace() || ch == ',' || ch == ';');
            let labels = self.play.choices().iter().map(|choice| choice.label.trim()).enumerate();
            let fitting = labels.filter(|(_, label)| !label.is_empty() && text.starts_with(label));
            let Some((index, label)) = fitting.rev().max_by_key(|(_, label)| label.len()) else {
                break;
            };
            text = &text[label.len()..];
            line.push(index);
            self.play.choose(index)?;
        }
        let is_whole = text.is_empty() && self.play.is_goal();
        while self.play.undo()? {}
        Ok(Reading { line, unread: text, is_whole })
    }

    /// The position, for drawing.
    ///
    /// # Errors
    /// As [`Play::still`].
    pub fn still(&self) -> Result<Film, Error> {
        let title = self.driver.spec.title().unwrap_or(self.driver.spec.source().name());
        Ok(self.play.still(&self.standing())?.titled(title))
    }

    /// A frame for the start and for each move made, and after those one for each of the first so
    /// many legal moves.
    ///
    /// # Errors
    /// As [`Play::film`].
    pub fn film(&self, legal_moves: usize) -> Result<Film, Error> {
        self.play.film(&self.standing(), legal_moves)
    }

    fn search(&self) -> Search {
        let time = self.driver.options.time_limit.unwrap_or(THINKING_TIME);
        self.driver.start(self.driver.search().time_limit(time))
    }

    fn marks_within(&mut self, search: &Search) -> Result<Vec<Mark>, Error> {
        let prospects = self.play.prospects(search)?;
        // An unknown loss sorts first, and then none is known to be the least.
        let least = prospects
            .iter()
            .copied()
            .chain(self.play.stopping())
            .map(Prospect::loss)
            .min()
            .flatten();
        Ok(prospects
            .into_iter()
            .map(|prospect| Mark::new(prospect, least, self.driver.puzzle.places()))
            .collect())
    }

    fn player(&self) -> Option<u8> {
        self.play.is_first_player_s_turn().map(|is_first| if is_first { 1 } else { 2 })
    }

    fn cost(&self) -> i128 {
        self.play.line().iter().map(|made| i128::from(made.cost)).sum()
    }

    fn number(&self, units: i128) -> Number {
        number(units, self.driver.puzzle.places())
    }

    fn standing(&self) -> String {
        let (play, is_over) = (&self.play, self.play.choices().is_empty());
        let (name, units) = play.score().map_or(("cost", self.cost()), |score| ("score", score));
        let total = format!("{name} {}", self.number(units));
        match (self.player(), play.outcome().map(|outcome| outcome.value())) {
            _ if play.needs_start() => "Choose a start".to_owned(),
            (Some(_), Some(Value::Draw)) => "A draw".to_owned(),
            (Some(player), Some(Value::Win)) => format!("Player {player} wins"),
            (Some(player), Some(Value::Loss)) => format!("Player {} wins", 3 - player),
            (Some(_), None) if is_over => format!("The game is over: {total} for player 1"),
            (Some(player), None) if play.score().is_none() => format!("Player {player} to move"),
            (Some(player), None) => format!("Player {player} to move: {total} for player 1"),
            (None, _) if play.is_goal() && is_over => format!("Solved: {total}"),
            (None, _) if play.is_goal() => format!("At a goal: {total}"),
            (None, _) if is_over => format!("No move is left: {total}"),
            (None, _) => format!("Move {}: {total} so far", play.line().len() + 1),
        }
    }
}

impl Mark {
    fn new(prospect: Prospect, least: Option<i128>, places: u32) -> Self {
        let shown = |units| Amount { units, places };
        let excess = prospect.loss().zip(least).map(|(own, least)| own - least);
        let ranked = |rest: String| match excess {
            None => ("open", rest),
            Some(0) => ("best", format!("best: {rest}")),
            Some(excess) if excess < 1 << 66 => {
                ("worse", format!("{} worse: {rest}", shown(excess)))
            }
            Some(_) => ("worse", format!("worse: {rest}")),
        };
        let (status, text) = match prospect {
            Prospect::Cost(cost) => ranked(format!("{} to go", shown(cost.into()))),
            Prospect::Score(Score::Finite(score)) => {
                ranked(format!("{} to gain", shown(score.into())))
            }
            Prospect::Score(score) => ranked(format!("{score} to gain")),
            Prospect::Outcome(outcome) => match outcome.value() {
                Value::Win => ("win", format!("a {outcome}")),
                Value::Draw => ("draw", format!("a {outcome}")),
                Value::Loss => ("loss", format!("a {outcome}")),
            },
            Prospect::DeadEnd => ("dead-end", "a dead end".to_owned()),
            Prospect::Unknown(limit) => ("unknown", format!("unknown: {}", Error::from(limit))),
            _ => ("unknown", "unknown".to_owned()),
        };
        Self { status, is_best: excess == Some(0) && prospect != Prospect::DeadEnd, text, prospect }
    }
}
