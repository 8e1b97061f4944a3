//! A report for a terminal, and as Markdown.

use comfy_table::{CellAlignment, presets};

use super::report::Report;
use super::tables::{self, Table};

pub(super) fn terminal(report: &Report) -> String {
    let mut out = String::new();
    for program in &report.programs {
        out += &format!("{}\n\n", tables::heading(program));
        for table in tables::of(program) {
            let mut grid = comfy_table::Table::new();
            grid.load_style(presets::NOTHING).set_header(table.columns.iter().map(|column| &column.name));
            grid.add_rows(&table.rows);
            for (column, _) in grid.column_iter_mut().zip(&table.columns).filter(|(_, column)| column.numeric) {
                column.set_cell_alignment(CellAlignment::Right);
            }
            out += &format!("{}\n{}\n\n", table.title, grid.trim_fmt());
        }
    }
    out + &tables::conclusion(report) + "\n"
}

pub(super) fn markdown(report: &Report) -> String {
    let mut out = format!("# Backend comparison\n\n{}\n", tables::conclusion(report));
    for program in &report.programs {
        out += &format!("\n## {}\n", escape(&tables::heading(program)));
        for Table { title, columns, rows } in tables::of(program) {
            out += &format!("\n### {title}\n\n");
            out += &row(columns.iter().map(|column| escape(&column.name)));
            out += &row(columns.iter().map(|column| if column.numeric { "---:" } else { "---" }.to_owned()));
            out.extend(rows.iter().map(|cells| row(cells.iter().map(|cell| escape(cell)))));
        }
    }
    out
}

fn row(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
}

/// Escapes what could start inline markup, HTML, a link, an emoji, a mention or a table cell.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if r"\`*_[]<>|&~#!$@:".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped.replace("www.", r"www\.")
}
