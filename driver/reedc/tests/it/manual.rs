//! Runs the examples of `README.md` and `docs/*.md`.
//!
//! Each page gets a folder with copies of [`COPIED`]. A fenced block that starts with a comment holding only a file
//! name is written to that file. In a `console` block, a line that starts with `$ ` is run by `sh`, and the lines after
//! it are all that it prints, with `...` for any text. A command with no such lines has to succeed.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Dir, Ran, repository};

const COPIED: [&str; 2] = ["docs/examples", "conformance/fixtures"];

#[test]
fn the_manual_is_true() {
    check_pages(|block| !needs_binaryen(block));
}

#[test]
#[ignore = "needs reedc-binaryen"]
fn the_manual_is_true_of_binaryen() {
    check_pages(|_| true);
}

fn needs_binaryen(block: &str) -> bool {
    let mut commands = block.lines().filter(|line| line.starts_with("$ "));
    commands.any(|command| {
        let every_backend =
            ["reedc conform", "reedc compare", "reedc backends"].iter().any(|name| command.contains(name));
        command.contains("binaryen")
            || (every_backend || command.contains("release-small")) && !command.contains("--backend")
    })
}

fn check_pages(is_wanted: fn(&str) -> bool) {
    let docs = repository().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let pages: Vec<PathBuf> = pages.chain([repository().join("README.md")]).collect();
    let faults: Vec<String> = pages.iter().flat_map(|page| check_page(page, is_wanted)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn check_page(page: &Path, is_wanted: fn(&str) -> bool) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    if !text.contains("```console") {
        return Vec::new();
    }
    let dir = Dir::with(&[]);
    for entry in COPIED.iter().filter(|folder| text.contains(**folder)).flat_map(|folder| files_under(folder)) {
        dir.write(entry.strip_prefix(repository()).unwrap().to_str().unwrap(), fs::read(&entry).unwrap());
    }
    let mut faults = Vec::new();
    for block in text.split("\n```").skip(1).step_by(2) {
        let (language, block) = block.split_once('\n').unwrap_or((block, ""));
        if language == "console" && is_wanted(block) {
            faults.extend(check_session(&dir, block).map(|fault| format!("{}: {fault}", page.display())));
        } else if let Some(name) = file_name(block) {
            dir.write(name, format!("{block}\n"));
        }
    }
    faults
}

fn files_under(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(repository().join(folder)).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

fn file_name(block: &str) -> Option<&str> {
    let first = block.lines().next().filter(|line| line.starts_with(['/', ';', '#', '{']))?;
    let name = first.trim_matches(['/', ';', '#', '{', '}', ' ']);
    (name.contains('.') && name.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c))).then_some(name)
}

/// What is wrong with the first command that does not do as the block says.
fn check_session(dir: &Dir, block: &str) -> Option<String> {
    let mut status = 0;
    format!("\n{block}").split("\n$ ").skip(1).find_map(|step| {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let script = format!("exec 2>&1; (exit {status}); {}", without_cargo(command));
        let ran = Ran::of(dir.program("sh").args(["-c", &script]), b"");
        status = ran.status.unwrap_or(-1);
        let is_right = if expected.trim().is_empty() { status == 0 } else { matches(expected, &ran.stdout) };
        (!is_right).then(|| format!("$ {command}\n{expected}\nbut it ends with {status} and prints\n{}", ran.stdout))
    })
}

/// `cargo run ... --` stands for the program that it builds.
fn without_cargo(command: &str) -> String {
    let Some((before, rest)) = command.split_once("cargo run ") else { return command.to_owned() };
    let (options, args) = rest.split_once("-- ").unwrap_or((rest, ""));
    format!("{before}{} {args}", if options.contains("reedc-binaryen") { "reedc-binaryen" } else { "reedc" })
}

fn matches(pattern: &str, text: &str) -> bool {
    let tidy = |text: &str| text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let (pattern, text) = (tidy(pattern), tidy(text));
    let Some((start, rest)) = pattern.split_once("...") else { return pattern == text };
    let (middle, end) = rest.rsplit_once("...").unwrap_or(("", rest));
    let inner = text.strip_prefix(start.trim_end()).and_then(|text| text.strip_suffix(end.trim_start()));
    let after = |text: &'_ str, part: &str| Some(text.split_once(part.trim())?.1.to_owned());
    inner.is_some_and(|inner| middle.split("...").try_fold(inner.to_owned(), |text, part| after(&text, part)).is_some())
}

#[test]
fn a_wrong_example_is_caught() {
    let dir = Dir::with(&[]);
    assert_eq!(check_session(&dir, "$ echo a b c d\na ... c ...\n$ echo x; exit 3\nx\n$ echo $?\n3"), None);
    for wrong in ["$ echo a\nb", "$ echo a b c\na ... c ... b ...", "$ echo a b\na", "$ false"] {
        assert!(check_session(&dir, wrong).is_some(), "{wrong}");
    }
}
