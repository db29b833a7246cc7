//! The answers of `run`, in the form of each adapter.

use std::io::IsTerminal;

use serde::Serialize;
use serde_json::{Value, json};
use statewave::puzzle::Summary;
use statewave::{Cost, Error, Gain, Limit, Log, Score, Solver, Stats};

use crate::console;
use crate::erased::Answer;
use crate::exit::Exit;
use crate::gap::Gap;
use crate::job::Options;
use crate::output::Output;
use crate::spec::Adapter;

/// Writes each instance's result as it comes, or keeps them all for a file.
pub(super) struct Printer<'a> {
    pub adapter: Adapter,
    pub stats: bool,
    pub is_single: bool,
    pub printed: usize,
    /// The number of the instance whose solutions are being listed.
    pub listed: Option<usize>,
    pub kept: Option<String>,
    pub summary: Option<&'a dyn Summary>,
    /// The answers that the summary is made from.
    pub solved: Vec<String>,
    pub exit: Exit,
}

impl Printer<'_> {
    pub fn take(&mut self, result: Result<Answer, Error>, log: &Log) -> Result<(), Error> {
        let is_json = self.adapter == Adapter::Json;
        let mut unproved = None;
        let result = result.and_then(|answer| match &answer.gap {
            Some(Gap { stopped: Some(stopped), is_aside: true, .. }) => {
                let moves = Vec::from_iter(answer.steps.iter().map(|(label, _)| label));
                unproved =
                    Some(json!({ "cost": answer.cost, "answer": answer.text, "moves": moves }));
                console::tell(format!("the best so far: {}", console::plain(&answer.text)));
                Err(Error::Stopped(stopped.clone()))
            }
            Some(gap) => {
                self.warn(&answer, gap);
                Ok(answer)
            }
            None => Ok(answer),
        });
        let mut text = match result {
            Ok(answer) => {
                if self.stats {
                    console::tell(console::stats_line(&answer.stats));
                    console::tell_log(log);
                }
                answer
                    .hints
                    .iter()
                    .for_each(|hint| console::tell(format!("hint: {}", console::plain(hint))));
                if self.adapter == Adapter::Moves && answer.score == Some(Score::Unbounded) {
                    console::tell(
                        "the score is unbounded: these moves go round a cycle that gains",
                    );
                }
                if let Some(summary) = self.summary {
                    self.solved.extend(answer.cost.map(|_| answer.text.clone()));
                    if summary.replaces_answers() {
                        return Ok(());
                    }
                }
                self.answer(answer)
            }
            Err(Error::Stopped(stopped)) if stopped.limit != Limit::Cancelled => {
                let mut object = object("limit", &stopped.stats);
                let bounds = (stopped.lower_bound, stopped.upper_bound);
                console::add_bounds(&mut object, Some(stopped.limit), bounds);
                unproved.into_iter().for_each(|unproved| object["unproved"] = unproved);
                let text =
                    if is_json { without_moves(&object) } else { console::limit_line(&stopped) };
                // On a terminal, the line of the result says it already.
                if self.kept.is_some() || !std::io::stdout().is_terminal() {
                    console::tell(console::limit_line(&stopped));
                }
                console::tell(console::stats_line(&stopped.stats));
                // Where no solver ran, only the log says what took the time.
                if self.stats || stopped.stats.solver == Solver::Auto {
                    console::tell_log(log);
                }
                self.exit = self.exit.or(Exit::LIMIT);
                text
            }
            Err(error @ Error::NotCovered(_)) if !self.is_single => {
                self.exit = self.exit.or(console::failure(&error));
                if is_json {
                    without_moves(&object("not-covered", &Stats::default()))
                } else {
                    "not covered".into()
                }
            }
            Err(Error::Unsupported(reason)) if self.printed > 0 && self.listed.is_none() => {
                return Err(Error::Unsupported(format!("instance {}: {reason}", self.printed + 1)));
            }
            Err(error) => return Err(error),
        };
        if !text.is_empty() || !self.is_single {
            text.push('\n');
        }
        if self.adapter == Adapter::Moves && self.printed > 0 {
            text.insert(0, '\n');
        }
        self.printed += 1;
        self.write(&text)
    }

    /// Says that an answer is not proved optimal.
    fn warn(&mut self, answer: &Answer, gap: &Gap) {
        let total = answer
            .score
            .map_or(format!("cost {}", answer.cost.unwrap_or(0)), |score| format!("score {score}"));
        let cause = gap.stopped.as_ref().map(|stopped| format!("{stopped}; ")).unwrap_or_default();
        let bound = console::bound(gap.lower_bound, gap.upper_bound);
        if self.adapter != Adapter::Json {
            console::tell(format!("{cause}{total} is not proved optimal: {bound}"));
        }
        gap.stopped
            .iter()
            .for_each(|stopped| self.exit = self.exit.or(Exit::of(&stopped.limit.into())));
    }

    pub fn write(&mut self, text: &str) -> Result<(), Error> {
        match &mut self.kept {
            Some(kept) => kept.push_str(text),
            None => console::print(text)?,
        }
        Ok(())
    }

    pub fn finish(mut self, output: Option<Output>, options: &Options) -> Result<Exit, Error> {
        if let Some(summary) = self.summary.filter(|_| self.exit == Exit::OK) {
            self.write(&(summary.write(&self.solved, &options.start())? + "\n"))?;
        }
        if let (Some(file), Some(text)) = (output, self.kept) {
            file.write(&text)?;
        }
        Ok(self.exit)
    }

    fn answer(&self, answer: Answer) -> String {
        let (labels, costs): (Vec<&str>, Vec<&Cost>) =
            answer.steps.iter().map(|(label, cost)| (label.as_str(), cost)).unzip();
        match self.adapter {
            Adapter::Moves if answer.cost.is_some() => labels.join("\n"),
            Adapter::Moves => "unsolvable".to_owned(),
            Adapter::Judge => answer.text,
            Adapter::Json => {
                let status = match answer.score {
                    _ if answer.cost.is_none() => "unsolvable",
                    _ if answer.gap.is_some() => "bounded",
                    Some(Score::Unbounded) => "unbounded",
                    _ => "solved",
                };
                let mut object = object(status, &answer.stats);
                object["cost"] = json!(answer.cost);
                object["answer"] = json!(answer.text);
                if let Some(instance) = self.listed {
                    object["instance"] = json!(instance);
                    object["solution"] = json!(answer.cost.map(|_| self.printed + 1));
                }
                if let Some(outcome) = answer.outcome {
                    object["value"] = json!(outcome.value().to_string());
                    object["plies"] = json!(outcome.plies());
                    object["cost"] = json!(outcome.plies());
                }
                if let Some(Gap { lower_bound, upper_bound, stopped, .. }) = &answer.gap {
                    let limit = stopped.as_ref().map(|stopped| stopped.limit);
                    console::add_bounds(&mut object, limit, (*lower_bound, *upper_bound));
                }
                if let Some(score) = answer.score {
                    (object["cost"], object["score"]) = (Value::Null, json!(score.finite()));
                }
                let move_gains = answer.score.map(|_| &*answer.gains);
                let move_costs = move_gains.is_none().then_some(costs);
                console::json_line(&object, Moves { moves: labels, move_costs, move_gains })
            }
        }
    }
}

#[derive(Serialize)]
struct Moves<'a> {
    moves: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    move_costs: Option<Vec<&'a Cost>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    move_gains: Option<&'a [Gain]>,
}

fn without_moves(object: &Value) -> String {
    console::json_line(object, json!({ "moves": [] }))
}

/// The fields that every line of JSON has, but for the moves.
fn object(status: &str, stats: &Stats) -> Value {
    let stats = console::stats_json(stats);
    json!({ "status": status, "cost": null, "answer": null, "stats": stats })
}
