//! Takes the measurements that a Markdown page asks for, and writes their tables into it.
//!
//! A table stands between a line `<!-- reed-bench ARGUMENTS -->` and a line `<!-- end -->`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use wasmtime::error::Context;
use wasmtime::{Result, ensure};

const OPEN: &str = "<!-- reed-bench ";
const CLOSE: &str = "<!-- end -->";

/// Renews the tables of the measurements in `only`, or all if it is empty. One that fails keeps its old table.
pub fn update(page: &Path, only: &[String], options: &[&std::ffi::OsStr]) -> Result<()> {
    let mut failed = Vec::new();
    let text = fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
    let renewed = renew(&text, |arguments| {
        let arguments: Vec<&str> = arguments.split_whitespace().collect();
        if !only.is_empty() && !only.iter().any(|name| arguments.first() == Some(&name.as_str())) {
            return Ok(None);
        }
        let mut command = Command::new(std::env::current_exe()?);
        let output = command.args(options).args(&arguments).stderr(Stdio::inherit()).output()?;
        let tables = String::from_utf8(output.stdout)?;
        print!("{tables}");
        if !output.status.success() {
            failed.push(arguments.join(" "));
        }
        Ok(output.status.success().then_some(tables))
    })?;
    fs::write(page, renewed)?;
    ensure!(failed.is_empty(), "these failed, and their tables are as they were: {}", failed.join(", "));
    Ok(())
}

fn renew(text: &str, mut measure: impl FnMut(&str) -> Result<Option<String>>) -> Result<String> {
    let mut parts = text.split(OPEN);
    let mut renewed = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (arguments, rest) = part.split_once(" -->").context("a marker is not closed")?;
        let (old, after) = rest.split_once(CLOSE).with_context(|| format!("`{arguments}` has no `{CLOSE}`"))?;
        let tables = measure(arguments)?.map_or(old.to_owned(), |tables| format!("\n\n{}\n\n", tables.trim()));
        renewed.extend([OPEN, arguments, " -->", &tables, CLOSE, after]);
    }
    Ok(renewed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_table_that_was_measured_is_replaced() {
        let page = "a\n<!-- reed-bench x -->\nold\n<!-- end -->\nb\n<!-- reed-bench y 1 -->\nold\n<!-- end -->\nc";
        let renewed = renew(page, |arguments| Ok((arguments == "y 1").then(|| "\nnew\n".into()))).unwrap();
        assert_eq!(
            renewed,
            "a\n<!-- reed-bench x -->\nold\n<!-- end -->\nb\n<!-- reed-bench y 1 -->\n\nnew\n\n<!-- end -->\nc"
        );
    }
}
