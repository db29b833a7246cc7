//! `--all` and `--top`: many solutions of each instance, printed as they are found.

use statewave::{Error, Log, Search};

use super::Printer;
use crate::console;
use crate::erased::{Detail, Instance, Which};
use crate::spec::Adapter;
use crate::units;

#[derive(Debug, clap::Args)]
#[group(id = "listing", multiple = false, conflicts_with_all = ["table", "kattis", "weight", "disk"])]
#[cfg_attr(feature = "cluster", group(conflicts_with = "hosts"))]
pub(super) struct ListingArgs {
    /// Print every optimal solution
    #[arg(long)]
    all: bool,
    /// Print the K cheapest solutions that repeat no state
    #[arg(long, value_name = "K", value_parser = parse_top)]
    top: Option<u64>,
}

fn parse_top(text: &str) -> Result<u64, String> {
    let count = units::parse_count(text)?;
    if count == 0 { Err("expected at least 1".to_owned()) } else { Ok(count) }
}

impl ListingArgs {
    pub fn which(&self) -> Option<Which> {
        self.top.map(Which::Cheapest).or(self.all.then_some(Which::Optimal))
    }
}

impl Printer<'_> {
    /// Prints the solutions of the instance with this number, from 1.
    pub(super) fn list(
        &mut self,
        (instance, number): (&dyn Instance, usize),
        (which, detail): (Which, Detail),
        search: &Search,
        log: &Log,
    ) -> Result<(), Error> {
        if !self.is_single && self.adapter != Adapter::Json {
            let gap = if number > 1 { "\n" } else { "" };
            self.write(&format!("{gap}instance {number}:\n"))?;
        }
        (self.printed, self.listed, self.summary) = (0, Some(number), None);
        let prepared = match search.stage("preparation", || instance.prepare(search)) {
            Ok(prepared) => prepared,
            Err(error) => return self.take(Err(error), log),
        };
        let (preparation, wants_stats) = (log.work(), std::mem::take(&mut self.stats));
        let mut stats = None;
        for result in prepared.solutions(search, which, detail) {
            let result = super::with_preparation(result, &preparation);
            stats = result.as_ref().ok().map(|answer| answer.stats.clone());
            let is_block = result.as_ref().is_ok_and(|answer| answer.text.contains('\n'));
            if is_block && self.printed > 0 && self.adapter == Adapter::Judge {
                self.write("\n")?;
            }
            self.take(result, log)?;
            // Writing an answer can reach a limit too.
            if stats.is_none() {
                break;
            }
        }
        self.stats = wants_stats;
        if wants_stats {
            stats.iter().for_each(|stats| console::tell(console::stats_line(stats)));
            console::tell_log(log);
        }
        Ok(())
    }
}
