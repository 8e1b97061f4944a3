//! Syntax errors, and how the parser goes on after them.

use std::sync::Arc;

use reed_diag::{SourceMap, render_human};
use reed_syntax::codes;

use crate::{TOUR, parsed, source, tokens, valid};

fn rendered(text: &str) -> String {
    let mut sources = SourceMap::new();
    sources.add(Arc::clone(&source(text)));
    parsed(text).diagnostics.iter().map(|error| render_human(error, &sources, false)).collect()
}

fn ids(text: &str) -> Vec<&'static str> {
    parsed(text).diagnostics.iter().map(|error| error.code.id).collect()
}

#[test]
fn the_example_of_each_code_gives_that_code_alone() {
    let mut all = String::new();
    for code in codes::ALL.iter().filter(|&&code| code != codes::NESTING_TOO_DEEP) {
        let example = code.explanation.split("```reed,error\n").nth(1).unwrap().split("```").next().unwrap();
        assert_eq!(ids(example), [code.id], "{}", rendered(example));
        all += &rendered(example);
    }
    insta::assert_snapshot!(all);
}

#[test]
fn each_fix_gives_a_correct_program() {
    for (wrong, right) in [
        ("fn f() {}", "func f() {}"),
        ("strcut S {}", "struct S {}"),
        ("@inlin func f() {}", "@inline func f() {}"),
        ("func f(): i32 { 1 }", "func f() -> i32 { 1 }"),
        ("func f() { let mut x = 1; }", "func f() { var x = 1; }"),
        ("func f() {\n    g()\n    h();\n}", "func f() {\n    g();\n    h();\n}"),
        ("func f() { if a = b { } }", "func f() { if a == b { } }"),
        ("func f() { match a { } }", "func f() { switch a { } }"),
        ("func f() { switch a { 1: b } }", "func f() { switch a { 1 => b } }"),
        ("func f() { switch a { 1 | 2 => b } }", "func f() { switch a { 1 , 2 => b } }"),
        ("func f() { Color::Red; }", "func f() { Color.Red; }"),
        ("func f() { max<u8>(1, 2); }", "func f() { max::<u8>(1, 2); }"),
        ("func f() { @sizeof<u8>(); }", "func f() { @sizeof::<u8>(); }"),
        ("func f() { new P { x = 1 }; }", "func f() { new P { x : 1 }; }"),
        ("func f() { if a == P { x: 1 } { } }", "func f() { if a == (P { x: 1 }) { } }"),
        ("func f() { g()； }", "func f() { g(); }"),
        ("struct S { pub a: i32 }", "struct S { a: i32 }"),
        ("struct S {\n    a: i32\n    b: i32,\n}", "struct S {\n    a: i32,\n    b: i32,\n}"),
        ("impl S { func f(&self) {} }", "impl S { func f(self) {} }"),
    ] {
        let errors = parsed(wrong).diagnostics;
        assert!(errors.len() == 1 && errors[0].fixes.len() == 1, "{}", rendered(wrong));
        let (mut fixed, edit) = (wrong.to_owned(), &errors[0].fixes[0].edits[0]);
        fixed.replace_range(edit.span.range().bytes(), &edit.replacement);
        assert_eq!(fixed, right);
        valid(right);
    }
}

#[test]
fn each_of_several_mistakes_is_reported_once() {
    let text = r#"struct Point { x: i32, y i32 }

func half_written(p: &Point) {
    let a = p->;
    let b = max(1, ;
    if a > 1) { b = 2; }
    let loop = 0x;
    @print("no end);
    return a +
}

func unclosed() {
    while true {
        step();
}

impl Point {
    func first(self -> i32 { return 1; }
    func second(self) { }
}

let stray = 1;

func fine() { }
"#;
    insta::assert_snapshot!(rendered(text));
    let ast = parsed(text);
    let items: Vec<_> = ast.items().map(|(tree, item)| (tree.name(item.name), item.has_errors)).collect();
    assert_eq!(items, [("Point", true), ("half_written", true), ("unclosed", true), ("Point", true), ("fine", false)]);
}

#[test]
fn a_windows_file_has_the_same_errors_and_tree() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wrong = "func f() {\n\tlet é = \"a\nb\" 1;\n}\n";
    assert!(rendered(wrong).contains("demo.reed:3:4"));
    assert_eq!(rendered(&windows(wrong)), rendered(wrong));
    assert_eq!(crate::shape(&windows(TOUR)), crate::shape(TOUR));
}

#[test]
fn a_file_cut_at_any_byte_is_whole_items_or_an_error_inside_it() {
    let ends: Vec<_> = valid(TOUR).items().map(|(_, item)| item.range).collect();
    for length in (0..TOUR.len()).filter(|&length| TOUR.is_char_boundary(length)) {
        let errors = parsed(&TOUR[..length]).diagnostics;
        let inside_item = ends.iter().any(|item| item.start < length as u32 && (length as u32) < item.end);
        assert!(!inside_item || (1..=2).contains(&errors.len()), "{}", rendered(&TOUR[..length]));
        for label in errors.iter().flat_map(|error| &error.labels) {
            assert!(TOUR[..length].get(label.span.range().bytes()).is_some(), "{label:?} at length {length}");
        }
    }
}

#[test]
fn a_lost_token_gives_few_errors_and_spares_the_last_item() {
    let tokens = tokens(TOUR);
    let mut total = 0;
    for token in &tokens[..tokens.len() - 30] {
        let text = format!("{} {}", &TOUR[..token.range.start as usize], &TOUR[token.range.end as usize..]);
        let ast = parsed(&text);
        let (tree, last) = ast.items().last().unwrap();
        assert!(
            tree.name(last.name) == "test" && !last.has_errors && ast.diagnostics.len() <= 4,
            "{}",
            rendered(&text)
        );
        total += ast.diagnostics.len();
    }
    assert!(total < tokens.len() * 11 / 10, "{total} errors for {} tokens", tokens.len());
}

#[test]
fn shuffled_tokens_give_errors_that_render() {
    let words: Vec<&str> = tokens(TOUR).iter().map(|token| &TOUR[token.range.bytes()]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let mut text = String::new();
        let mut at = 0;
        for _ in 0..60 {
            at = if random.u8(..5) == 0 { random.usize(..words.len()) } else { (at + 1) % words.len() };
            text += words[at];
            text += random.choice([" ", " ", " ", "", "\n", "\n    "]).unwrap();
        }
        let ast = parsed(&text);
        for (tree, item) in ast.items() {
            assert!(text.get(item.range.bytes()).is_some() && tree.name(item.name).len() < text.len());
        }
        assert_eq!(rendered(&text).matches("error[").count(), ast.diagnostics.len());
    }
}
