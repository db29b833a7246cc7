//! A comparison as one self-contained page of bar charts.

use statewave::Stats;
use statewave::text::Markup::Xml;
use statewave_driver::{Row, Verdict, units};

use super::rows::Group;

/// A column of bars.
struct Measure {
    heading: &'static str,
    value: fn(&Stats) -> f64,
    text: fn(&Stats) -> String,
}

const MEASURES: [Measure; 3] = [
    Measure {
        heading: "time",
        value: |stats| stats.time.as_secs_f64(),
        text: |stats| units::time(stats.time),
    },
    Measure {
        heading: "expanded",
        value: |stats| stats.expanded as f64,
        text: |stats| units::count(stats.expanded),
    },
    Measure {
        heading: "memory",
        value: |stats| stats.peak_bytes as f64,
        text: |stats| units::bytes(stats.peak_bytes),
    },
];

pub(super) fn page(title: &str, groups: &[Group]) -> String {
    format!(
        include_str!("chart.html"),
        title = Xml.escape(title),
        style = include_str!("chart.css"),
        sections = groups.iter().map(section).collect::<String>(),
    )
}

fn section(group: &Group) -> String {
    let (skipped, ran): (Vec<_>, Vec<_>) =
        group.rows.iter().partition(|row| matches!(row.verdict, Verdict::Unsupported(_)));
    let paragraph = |class, text: &str| format!("<p class=\"{class}\">{}</p>\n", Xml.escape(text));
    let mut html = format!("<section>\n<h2>{}</h2>\n", Xml.escape(&group.name));
    html.extend(group.disagreement.iter().map(|text| paragraph("alarm", text)));
    if !ran.is_empty() {
        let headings = MEASURES.map(|measure| format!("<th>{}</th>", measure.heading)).concat();
        let gaps = if widest_gap(&ran).is_some() { "<th>gap</th>" } else { "" };
        let lines: String = ran.iter().map(|row| line(row, &ran)).collect();
        html += &format!(
            "<table>\n<tr><th>solver</th><th>result</th>{gaps}{headings}</tr>\n{lines}</table>\n"
        );
    }
    html.extend(
        skipped.iter().map(|row| paragraph("skipped", &format!("{} {}", row.solver, row.note))),
    );
    html + "</section>\n"
}

fn widest_gap(rows: &[&Row]) -> Option<f64> {
    rows.iter().filter_map(|row| row.verdict.gap()).filter(|&gap| gap > 0.0).reduce(f64::max)
}

fn line(row: &Row, rivals: &[&Row]) -> String {
    let gap = widest_gap(rivals).map_or(String::new(), |widest| match row.verdict.gap() {
        Some(gap) => format!(
            "<td class=\"bar\">{:.1}%<div style=\"width:{:.1}%\"></div></td>",
            100.0 * gap,
            100.0 * gap / widest,
        ),
        None => "<td></td>".to_owned(),
    });
    let bars = MEASURES.map(|measure| bar(&measure, row, rivals)).concat();
    format!(
        "<tr class=\"{}\"><th>{} <small>{}</small></th><td>{}</td>{gap}{bars}</tr>\n",
        row.verdict.status(),
        row.name(),
        row.store,
        Xml.escape(&row.verdict.to_string()),
    )
}

fn bar(measure: &Measure, row: &Row, rivals: &[&Row]) -> String {
    let value = |row: &&Row| (measure.value)(&row.stats);
    let longest = rivals.iter().map(value).fold(f64::MIN_POSITIVE, f64::max);
    let best = rivals.iter().filter(|row| row.is_finished()).map(value).fold(f64::MAX, f64::min);
    let (class, ratio) = match value(&row) {
        own if row.is_finished() && own <= best => ("bar best", "best".to_owned()),
        own if row.is_finished() && best > 0.0 => ("bar", format!("{:.1}×", own / best)),
        _ => ("bar", String::new()),
    };
    format!(
        "<td class=\"{class}\">{} <small>{ratio}</small><div style=\"width:{:.1}%\"></div></td>",
        (measure.text)(&row.stats),
        100.0 * value(&row) / longest,
    )
}
