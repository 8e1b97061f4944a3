//! The code in the pages about the language and its library.
//!
//! Each `reed` block is a whole file. A `text` block after it is its output, or the message of its panic or error.

use std::fs;

use crate::modes::modes;
use crate::support::{Dir, repository};

fn check_page(name: &str) {
    let page = fs::read_to_string(repository().join("docs").join(name)).unwrap().replace("\r\n", "\n");
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect();
    assert!(blocks.len() > 5);
    let dir = Dir::with(&[]);
    for (i, &(_, code)) in blocks.iter().enumerate().filter(|(_, (language, _))| *language == "reed") {
        let named =
            code.lines().next().and_then(|line| line.strip_prefix("// ")).filter(|name| name.ends_with(".reed"));
        let file = named.unwrap_or("example.reed");
        dir.write(file, code);
        println!("{code}");
        dir.reedc(&format!("fmt --check {file}")).ok();
        let run = |mode: &str| dir.reedc(&format!("run {file} --dir . {mode}"));
        let shown = blocks.get(i + 1).filter(|(language, _)| *language == "text").map(|(_, text)| *text);
        if let Some(message) = shown.and_then(|text| text.strip_prefix("error: ")) {
            run("").fails(1, &[message]);
            continue;
        }
        let checked = dir.reedc(&format!("check {file}"));
        assert_eq!((checked.status, checked.stderr.as_str()), (Some(0), ""));
        if let Some(message) = shown.filter(|text| text.starts_with("panic: ")) {
            run("").fails(134, &[message]);
            continue;
        }
        for mode in modes() {
            match shown {
                Some(output) => assert_eq!(run(mode).ok(), output),
                None if code.contains("test \"") => drop(dir.reedc(&format!("test {file} {mode}")).ok()),
                None => assert!(!code.contains("func main"), "the program's output is not shown"),
            }
        }
    }
}

#[test]
fn the_language_page_is_true() {
    check_page("language.md");
}

#[test]
fn the_library_page_is_true() {
    check_page("std.md");
}
