//! The results of a comparison, and their forms.

use serde_json::json;
use statewave::{Score, Solver, Stats};

use super::verdict::{Total, Verdict};
use crate::sheet::Sheet;
use crate::{console, units};

/// One solver on one store.
#[derive(Debug)]
pub(crate) struct Row {
    pub solver: Solver,
    pub weight: f64,
    pub store: &'static str,
    pub verdict: Verdict,
    pub stats: Stats,
}

/// The rows of one instance: the exact ones by time, then the bounded, those at a limit, and the rest.
#[derive(Debug)]
pub(crate) struct Group {
    input: String,
    instance: usize,
    /// The input, and the instance's number if it has several.
    pub name: String,
    pub rows: Vec<Row>,
}

impl Row {
    /// Whether it ended by itself.
    pub fn is_finished(&self) -> bool {
        self.verdict.limit().is_none() && !matches!(self.verdict, Verdict::Unsupported(_))
    }

    /// The solver, and its weight if it has one.
    pub fn name(&self) -> String {
        match self.weight {
            1.0 => self.solver.to_string(),
            weight => format!("{} x{weight}", self.solver),
        }
    }

    pub fn note(&self) -> String {
        match self.verdict.total() {
            Some(Total::Outcome(outcome)) => outcome.to_string(),
            _ if self.solver == Solver::Auto && self.is_finished() => {
                format!("chose {}", self.stats.solver)
            }
            _ => self.verdict.caveat().unwrap_or_default(),
        }
    }

    fn claim(&self) -> String {
        format!("{} on {} gives {}", self.name(), self.store, self.verdict.claim())
    }
}

impl Group {
    pub(super) fn new(input: String, (instance, of): (usize, usize), mut rows: Vec<Row>) -> Self {
        rows.sort_by_key(|row| match row.verdict {
            Verdict::Solved(_) | Verdict::Unsolvable => (0, Some(row.stats.time)),
            Verdict::Bounded(..) => (1, None),
            Verdict::Limit(_) => (2, None),
            Verdict::Unsupported(_) => (3, None),
        });
        let name = if of > 1 { format!("{input} #{instance}") } else { input.clone() };
        Self { input, instance, name, rows }
    }

    pub(super) fn disagreement(&self) -> Option<String> {
        let mut pairs =
            self.rows.iter().flat_map(|one| self.rows.iter().map(move |two| (one, two)));
        let (one, two) = pairs.find(|(one, two)| one.verdict.contradicts(&two.verdict))?;
        Some(format!("solvers disagree on {}: {}, but {}", self.name, one.claim(), two.claim()))
    }
}

/// A cell that may be empty.
fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub(super) fn for_people(groups: &[Group]) -> Sheet {
    let mut rows = Vec::new();
    for group in groups {
        let finished =
            || group.rows.iter().filter(|row| row.verdict.is_exact()).map(|row| &row.stats);
        let fastest = finished().map(|stats| stats.time.as_secs_f64()).fold(f64::MAX, f64::min);
        let leanest = finished().map(|stats| stats.peak_bytes).min().unwrap_or(0) as f64;
        for row in &group.rows {
            let ratio = |value: f64, best: f64| match value {
                _ if !row.verdict.is_exact() => String::new(),
                value if value <= best => "best".to_owned(),
                _ if best == 0.0 => String::new(),
                value => format!("{:.1}x", value / best),
            };
            let Stats { expanded, stored, time, peak_bytes, .. } = row.stats;
            let mut figures = [
                cell(row.verdict.cost()) + &cell(row.verdict.score()),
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
                [&group.name, &row.name(), row.store, row.verdict.status()].map(str::to_owned);
            rows.push(names.into_iter().chain(figures).chain([row.note()]).collect());
        }
    }
    let names = ["input", "solver", "store", "status"].map(|name| (name, false));
    let mut verdicts = groups.iter().flat_map(|group| &group.rows).map(|row| &row.verdict);
    let total = if verdicts.any(|verdict| verdict.score().is_some()) { "score" } else { "cost" };
    let figures =
        [total, "expanded", "stored", "time", "ratio", "memory", "ratio"].map(|name| (name, true));
    Sheet { columns: names.into_iter().chain(figures).chain([("note", false)]).collect(), rows }
}

pub(super) fn for_programs(groups: &[Group]) -> Sheet {
    let row = |group: &Group, row: &Row| {
        let Stats { expanded, generated, stored, time, peak_bytes, .. } = row.stats;
        let bound = row
            .verdict
            .bounds()
            .map(|(lower, upper)| upper.map_or(lower.to_string(), |upper| cell(upper.finite())));
        let (seconds, status) = (format!("{:.6}", time.as_secs_f64()), row.verdict.status());
        let cells: [&dyn ToString; 16] = [
            &group.input,
            &group.instance,
            &row.solver,
            &row.store,
            &status,
            &cell(row.verdict.cost()),
            &expanded,
            &generated,
            &stored,
            &seconds,
            &peak_bytes,
            &row.note(),
            &cell(row.verdict.score().and_then(Score::finite)),
            &row.weight,
            &cell(bound),
            &cell(row.verdict.gap().map(|gap| format!("{gap:.4}"))),
        ];
        cells.map(ToString::to_string).to_vec()
    };
    let headings = "input instance solver store status cost expanded generated stored seconds peak_bytes note \
         score weight bound gap";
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
            "weight": row.weight,
            "status": row.verdict.status(),
            "cost": row.verdict.cost(),
            "stats": console::stats_json(&row.stats),
        });
        match &row.verdict {
            Verdict::Solved(Total::Outcome(outcome)) => {
                object["value"] = json!(outcome.value().to_string());
                object["plies"] = json!(outcome.plies());
            }
            Verdict::Bounded(..) => object["gap"] = json!(row.verdict.gap()),
            Verdict::Unsupported(reason) => object["reason"] = json!(reason),
            _ => {}
        }
        if let Some(score) = row.verdict.score() {
            object["score"] = json!(score.finite());
        }
        if let Some(bounds) = row.verdict.bounds() {
            console::add_bounds(&mut object, row.verdict.limit(), bounds);
        }
        format!("{object}\n")
    };
    groups.iter().flat_map(|group| group.rows.iter().map(move |row| line(group, row))).collect()
}
