//! Rows of text as a table for the terminal, as Markdown or as CSV.

use comfy_table::{CellAlignment, Table, presets};
use statewave::text::Markup;
use statewave_driver::units::plain;

pub(crate) struct Sheet {
    /// Each column's heading, and whether it holds numbers.
    pub columns: Vec<(&'static str, bool)>,
    pub rows: Vec<Vec<String>>,
}

impl Sheet {
    pub fn terminal(&self) -> String {
        let mut table = self.table(plain);
        table.load_style(presets::NOTHING);
        table.trim_fmt() + "\n"
    }

    pub fn markdown(&self) -> String {
        let mut table = self.table(|cell| Markup::Markdown.escape(cell));
        table.load_style(presets::ASCII_MARKDOWN);
        table.trim_fmt() + "\n"
    }

    pub fn csv(&self) -> String {
        // A spreadsheet would run text that starts like a formula.
        let guarded = |(cell, &(_, is_numeric)): (&String, &(_, bool))| {
            let is_risky = !is_numeric && cell.starts_with(['=', '+', '-', '@', '\t', '\r']);
            if is_risky { format!("'{cell}") } else { cell.clone() }
        };
        let mut csv = csv::Writer::from_writer(Vec::new());
        // Rows of one length are always written to memory.
        _ = csv.write_record(self.columns.iter().map(|(heading, _)| heading));
        self.rows
            .iter()
            .for_each(|row| _ = csv.write_record(row.iter().zip(&self.columns).map(guarded)));
        String::from_utf8_lossy(&csv.into_inner().unwrap_or_default()).into_owned()
    }

    fn table(&self, escape: impl Fn(&str) -> String) -> Table {
        let mut table = Table::new();
        table.set_header(self.columns.iter().map(|(heading, _)| heading));
        table.add_rows(
            self.rows.iter().map(|row| row.iter().map(|cell| escape(cell)).collect::<Vec<_>>()),
        );
        for (column, _) in
            table.column_iter_mut().zip(&self.columns).filter(|(_, (_, numeric))| *numeric)
        {
            column.set_cell_alignment(CellAlignment::Right);
        }
        table
    }
}
