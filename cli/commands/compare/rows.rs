//! The forms of a comparison.

use serde::Serialize;
use statewave::Stats;
use statewave_driver::{Bound, Comparison, Row, Verdict, units};

use crate::console;
use crate::sheet::Sheet;

/// The rows of one instance.
pub(super) struct Group {
    input: String,
    /// The input, and the instance's number if it has several.
    pub name: String,
    pub disagreement: Option<String>,
    pub rows: Vec<Row>,
}

impl Group {
    pub fn new(input: String, instances: usize, comparison: Comparison) -> Self {
        let name =
            if instances > 1 { format!("{input} #{}", comparison.instance) } else { input.clone() };
        let disagreement =
            comparison.disagreement().map(|claims| format!("solvers disagree on {name}: {claims}"));
        Self { input, name, disagreement, rows: comparison.rows }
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
                row.verdict.total().map_or_else(String::new, |total| match total.number() {
                    None if total.name() == "score" => "unbounded".to_owned(),
                    number => cell(number),
                }),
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
            rows.push(names.into_iter().chain(figures).chain([row.note.clone()]).collect());
        }
    }
    let names = ["input", "solver", "store", "status"].map(|name| (name, false));
    let mut verdicts = groups.iter().flat_map(|group| &group.rows).map(|row| &row.verdict);
    let total = verdicts.find_map(Verdict::total).map_or("cost", |total| total.name());
    let figures =
        [total, "expanded", "stored", "time", "ratio", "memory", "ratio"].map(|name| (name, true));
    Sheet { columns: names.into_iter().chain(figures).chain([("note", false)]).collect(), rows }
}

pub(super) fn for_programs(groups: &[Group]) -> Sheet {
    let row = |group: &Group, row: &Row| {
        let Stats { expanded, generated, stored, time, peak_bytes, .. } = row.stats;
        let (seconds, status) = (format!("{:.6}", time.as_secs_f64()), row.verdict.status());
        let cells: [&dyn ToString; 16] = [
            &group.input,
            &row.instance,
            &row.solver,
            &row.store,
            &status,
            &cell(row.verdict.number("cost")),
            &expanded,
            &generated,
            &stored,
            &seconds,
            &peak_bytes,
            &row.note,
            &cell(row.verdict.number("score").or(row.verdict.number("probability"))),
            &row.weight,
            &cell(row.verdict.bound().and_then(Bound::finite)),
            &cell(row.verdict.gap().map(|gap| format!("{gap:.4}"))),
        ];
        cells.map(ToString::to_string).to_vec()
    };
    let headings = "input instance solver store status cost expanded generated stored seconds peak_bytes note \
         score weight bound gap";
    let is_text = |heading| matches!(heading, "input" | "note");
    let rows = groups.iter().flat_map(|group| group.rows.iter().map(move |each| row(group, each)));
    Sheet {
        columns: headings.split(' ').map(|heading| (heading, !is_text(heading))).collect(),
        rows: rows.collect(),
    }
}

pub(super) fn json(groups: &[Group]) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        input: &'a str,
        #[serde(flatten)]
        row: &'a Row,
    }
    let line = |group: &Group, row| console::json(&Line { input: &group.input, row }) + "\n";
    groups.iter().flat_map(|group| group.rows.iter().map(move |row| line(group, row))).collect()
}
