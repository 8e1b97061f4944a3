//! `fmt`: which files it touches, and that the compiled code stays the same. The formatter has its own tests.

use crate::support::{Dir, HELLO, Ran};

const UNTIDY: &str = "func   main( ) {\n@print( \"hello\\n\" ) ;\n}";

#[test]
fn files_and_folders_are_formatted_in_place() {
    let others = [("src/.hidden/c.reed", UNTIDY), ("src/notes.txt", UNTIDY), ("src/broken.reed", "func main( {")];
    let dir = Dir::with(&[&[("a.reed", UNTIDY), ("src/deep/b.reed", UNTIDY)], &others[..]].concat());
    dir.reedc("fmt a.reed src").fails(1, &["src/broken.reed:1:"]);
    dir.reedc("fmt src/notes.txt").fails(1, &["only `.reed` files"]);
    dir.reedc("fmt gone.reed").fails(1, &["no such file"]);
    assert_eq!([dir.text("a.reed"), dir.text("src/deep/b.reed")], [HELLO, HELLO]);
    others.iter().for_each(|(name, text)| assert_eq!(dir.text(name), *text));
}

#[test]
fn check_lists_files_and_changes_none() {
    let windows = format!("\u{feff}{}", HELLO.replace('\n', "\r\n"));
    let dir = Dir::with(&[("tidy.reed", HELLO), ("windows.reed", &windows), ("untidy.reed", UNTIDY)]);
    assert_eq!(dir.reedc("fmt --check tidy.reed windows.reed").ok(), "");
    let ran = dir.reedc("fmt --check tidy.reed untidy.reed");
    assert_eq!((ran.status, &*ran.stdout), (Some(1), "untidy.reed\n"));
    assert_eq!(dir.text("untidy.reed"), UNTIDY);
}

#[test]
fn a_dash_is_standard_input() {
    let dir = Dir::with(&[]);
    assert_eq!(Ran::of(&mut dir.command("fmt -"), UNTIDY.as_bytes()).ok(), HELLO);
    let broken = Ran::of(&mut dir.command("fmt -"), b"func (");
    assert_eq!(broken.stdout, "");
    broken.fails(1, &["<stdin>:1:"]);
}

#[test]
fn formatting_changes_the_code_of_no_fixture() {
    let options = reedc_core::Options { strip: true, ..Default::default() };
    let mut compared = 0;
    for entry in walkdir::WalkDir::new(crate::support::repository().join("conformance/fixtures")) {
        let path = entry.unwrap().into_path();
        let code = |file: reed_diag::SourceFile| {
            let disk = reed_host::Disk::default();
            let input = reedc_core::Input::Text(reedc_core::Language::Reed, file.into());
            reedc_core::Compiler::new(&options).with_loader(&disk).compile(input).ok().map(|compiled| compiled.bytes)
        };
        let read = || reed_host::read_source(&path).ok().filter(|file| file.path().ends_with(".reed"));
        let Some(before) = read().and_then(code) else { continue };
        let formatted = reed_syntax::format(reed_diag::FileId(0), &read().unwrap().into()).unwrap();
        assert!(code(reed_diag::SourceFile::new(path.to_str().unwrap(), formatted)) == Some(before), "{path:?}");
        compared += 1;
    }
    assert!(compared > 400);
}
