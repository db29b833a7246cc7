//! Rows of text as a table for the terminal, as Markdown or as CSV.

use comfy_table::{CellAlignment, Table, presets};

use crate::console::plain;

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
        let escape = |cell: &str| {
            let special = ['\\', '|', '<', '*', '_', '[', '&'];
            special.iter().fold(plain(cell).replace('\n', " "), |text, ch| {
                text.replace(*ch, &format!("\\{ch}"))
            })
        };
        let mut table = self.table(escape);
        table.load_style(presets::ASCII_MARKDOWN);
        table.trim_fmt() + "\n"
    }

    pub fn csv(&self) -> String {
        let field = |cell: &str| {
            // A spreadsheet would run text that starts like a formula.
            let guard = if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
            match cell.contains([',', '"', '\n', '\r']) {
                true => format!("\"{guard}{}\"", cell.replace('"', "\"\"")),
                false => format!("{guard}{cell}"),
            }
        };
        let header = self.columns.iter().map(|(heading, _)| field(heading)).collect::<Vec<_>>();
        let rows = self.rows.iter().map(|row| row.iter().map(|cell| field(cell)).collect());
        [header].into_iter().chain(rows).map(|fields| fields.join(",") + "\n").collect()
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
