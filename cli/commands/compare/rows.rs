//! The results of a comparison, and their forms.

use serde_json::json;
use statewave::{Cost, Limit, Outcome, Solver, Stats};

use crate::sheet::Sheet;
use crate::{console, units};

#[derive(Debug, PartialEq)]
pub(crate) enum Verdict {
    /// With the optimum, if there is a solution, and the outcome of a game.
    Finished(Option<Cost>, Option<Outcome>),
    /// With the lower bound.
    Limit(Limit, Cost),
    Unsupported(String),
}

/// One solver on one store.
#[derive(Debug)]
pub(crate) struct Row {
    pub solver: Solver,
    pub store: &'static str,
    pub verdict: Verdict,
    pub stats: Stats,
}

/// The rows of one instance: the finished ones by time, then those at a limit, then the rest.
#[derive(Debug)]
pub(crate) struct Group {
    input: String,
    instance: usize,
    /// The input, and the instance's number if it has several.
    pub name: String,
    pub rows: Vec<Row>,
}

impl Row {
    pub fn is_finished(&self) -> bool {
        matches!(self.verdict, Verdict::Finished(..))
    }

    pub fn status(&self) -> &'static str {
        match self.verdict {
            Verdict::Finished(Some(_), _) => "solved",
            Verdict::Finished(None, _) => "unsolvable",
            Verdict::Limit(..) => "limit",
            Verdict::Unsupported(_) => "unsupported",
        }
    }

    pub fn cost(&self) -> Option<Cost> {
        match self.verdict {
            Verdict::Finished(_, Some(outcome)) => outcome.plies().map(Cost::from),
            Verdict::Finished(cost, None) => cost,
            _ => None,
        }
    }

    pub fn note(&self) -> String {
        match &self.verdict {
            Verdict::Finished(_, Some(outcome)) => outcome.to_string(),
            Verdict::Finished(..) if self.solver == Solver::Auto => {
                format!("chose {}", self.stats.solver)
            }
            Verdict::Finished(..) => String::new(),
            Verdict::Limit(limit, bound) => format!("{} limit, lower bound {bound}", limit.name()),
            Verdict::Unsupported(reason) => format!("skipped: {reason}"),
        }
    }

    fn claim(&self) -> String {
        let result = match self.verdict {
            Verdict::Finished(Some(cost), None) => format!("cost {cost}"),
            Verdict::Finished(None, _) => "unsolvable".to_owned(),
            _ => self.note(),
        };
        format!("{} on {} gives {result}", self.solver, self.store)
    }
}

impl Group {
    pub(super) fn new(input: String, (instance, of): (usize, usize), mut rows: Vec<Row>) -> Self {
        rows.sort_by_key(|row| match row.verdict {
            Verdict::Finished(..) => (0, Some(row.stats.time)),
            Verdict::Limit(..) => (1, None),
            Verdict::Unsupported(_) => (2, None),
        });
        let name = if of > 1 { format!("{input} #{instance}") } else { input.clone() };
        Self { input, instance, name, rows }
    }

    pub(super) fn disagreement(&self) -> Option<String> {
        let first = self.rows.first().filter(|row| row.is_finished())?;
        let other = self.rows.iter().find(|row| match row.verdict {
            Verdict::Finished(..) => row.verdict != first.verdict,
            Verdict::Limit(_, bound) => first.cost().is_some_and(|cost| cost < bound),
            Verdict::Unsupported(_) => false,
        })?;
        Some(format!("solvers disagree on {}: {}, but {}", self.name, first.claim(), other.claim()))
    }
}

pub(super) fn for_people(groups: &[Group]) -> Sheet {
    let mut rows = Vec::new();
    for group in groups {
        let finished = || group.rows.iter().filter(|row| row.is_finished()).map(|row| &row.stats);
        let fastest = finished().map(|stats| stats.time.as_secs_f64()).fold(f64::MAX, f64::min);
        let leanest = finished().map(|stats| stats.peak_bytes).min().unwrap_or(0) as f64;
        for row in &group.rows {
            let ratio = |value: f64, best: f64| match value {
                _ if !row.is_finished() => String::new(),
                value if value <= best => "best".to_owned(),
                _ if best == 0.0 => String::new(),
                value => format!("{:.1}x", value / best),
            };
            let Stats { expanded, stored, time, peak_bytes, .. } = row.stats;
            let mut figures = [
                row.cost().map(|cost| cost.to_string()).unwrap_or_default(),
                units::count(expanded),
                units::count(stored),
                units::time(time),
                ratio(time.as_secs_f64(), fastest),
                units::bytes(peak_bytes),
                ratio(peak_bytes as f64, leanest),
            ];
            if matches!(row.verdict, Verdict::Unsupported(_)) {
                figures = Default::default();
            }
            let names =
                [&group.name, row.solver.name(), row.store, row.status()].map(str::to_owned);
            rows.push(names.into_iter().chain(figures).chain([row.note()]).collect());
        }
    }
    let names = ["input", "solver", "store", "status"].map(|name| (name, false));
    let figures =
        ["cost", "expanded", "stored", "time", "ratio", "memory", "ratio"].map(|name| (name, true));
    Sheet { columns: names.into_iter().chain(figures).chain([("note", false)]).collect(), rows }
}

pub(super) fn for_programs(groups: &[Group]) -> Sheet {
    let row = |group: &Group, row: &Row| {
        let Stats { expanded, generated, stored, time, peak_bytes, .. } = row.stats;
        let cost = row.cost().map(|cost| cost.to_string()).unwrap_or_default();
        let (seconds, status) = (format!("{:.6}", time.as_secs_f64()), row.status());
        let cells: [&dyn ToString; 12] = [
            &group.input,
            &group.instance,
            &row.solver,
            &row.store,
            &status,
            &cost,
            &expanded,
            &generated,
            &stored,
            &seconds,
            &peak_bytes,
            &row.note(),
        ];
        cells.map(ToString::to_string).to_vec()
    };
    let headings =
        "input instance solver store status cost expanded generated stored seconds peak_bytes note";
    let rows = groups.iter().flat_map(|group| group.rows.iter().map(move |each| row(group, each)));
    Sheet {
        columns: headings.split(' ').map(|heading| (heading, false)).collect(),
        rows: rows.collect(),
    }
}

pub(super) fn json(groups: &[Group]) -> String {
    let line = |group: &Group, row: &Row| {
        let mut object = json!({
            "input": group.input,
            "instance": group.instance,
            "solver": row.solver.name(),
            "store": row.store,
            "status": row.status(),
            "cost": row.cost(),
            "stats": console::stats_json(&row.stats),
        });
        match &row.verdict {
            Verdict::Finished(_, None) => {}
            Verdict::Finished(_, Some(outcome)) => {
                object["value"] = json!(outcome.value().to_string());
                object["plies"] = json!(outcome.plies());
            }
            Verdict::Limit(limit, bound) => {
                object["limit"] = json!(limit.name());
                object["lower_bound"] = json!(bound);
            }
            Verdict::Unsupported(reason) => object["reason"] = json!(reason),
        }
        format!("{object}\n")
    };
    groups.iter().flat_map(|group| group.rows.iter().map(move |row| line(group, row))).collect()
}
