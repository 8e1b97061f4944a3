//! Wrong usage, help, colour and closed pipes.

use std::collections::HashSet;

use crate::support::{Dir, HELLO, assert_contains};

#[test]
fn wrong_usage_exits_with_2() {
    let dir = Dir::with(&[("app.reed", HELLO)]);
    for (args, part) in [
        ("", "Usage"),
        ("biuld app.reed", "build"),
        ("build", "<FILE>"),
        ("build app.reed --mode fast", "release-fast"),
        ("build app.reed --emit exe", "wasm"),
        ("build app.reed --disable gcc", "gc"),
        ("build app.reed -j 0", "--jobs"),
        ("build app.reed --stack-size 4G", "less than 4 GiB"),
        ("run app.reed --invoke", "--invoke"),
        ("run app.reed --timeout soon", "500ms"),
        ("explain E9999", "no code `E9999`"),
    ] {
        dir.reedc(args).fails(2, &[part]);
    }
    assert_eq!(dir.names(), ["app.reed"]);
}

#[test]
fn every_code_is_explained_once() {
    let dir = Dir::with(&[]);
    let list = dir.reedc("explain").ok();
    assert_contains(&list, &["E0001", "E0800", "E0900"]);
    let mut seen = HashSet::new();
    for (code, title) in list.lines().map(|line| line.split_once("  ").unwrap()) {
        assert!(seen.insert(code), "{code} is used twice");
        let text = dir.reedc(&format!("explain {}", code.to_lowercase())).ok();
        assert!(text.strip_prefix(&format!("{code}: {title}\n\n")).unwrap().len() > 20, "{text}");
    }
}

#[test]
fn completions_know_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_contains(&Dir::with(&[]).reedc(&format!("completions {shell}")).ok(), &["checks", "verbose-ir"]);
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let dir = Dir::with(&[("bad.reed", "func (")]);
    assert!(!dir.reedc("check bad.reed").stderr.contains('\x1b'));
    assert!(dir.reedc("--color always check bad.reed").stderr.contains('\x1b'));
}

fn closed_pipe() -> std::io::PipeWriter {
    let (_reader, writer) = std::io::pipe().unwrap();
    writer
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let endless = "func main() { loop { @print(\"y\\n\"); } }\ntest \"passes\" {}\n";
    let dir = Dir::with(&[("yes.reed", endless)]);
    for args in [
        "run yes.reed",
        "build yes.reed -o -",
        "build yes.reed --emit wat -o -",
        "opt yes.reed",
        "opt --list-passes",
        "checks yes.reed",
        "test yes.reed",
        "fmt --check yes.reed",
        "backends",
        "explain",
        "completions bash",
    ] {
        let output = dir.command(args).stdout(closed_pipe()).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(141), "".into()), "{args}");
    }
    let unheard = dir.command("check yes.reed --verbose-ir").stderr(closed_pipe()).status().unwrap();
    assert!(unheard.success());
}
