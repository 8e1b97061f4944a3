//! What editors are told.

use reed_sema::{Compilation, NameKind, Options};

use crate::compile;

fn indexed(source: &str) -> Compilation {
    compile(source, &Options { index: true, ..Options::default() })
}

/// The offset of the text that follows `before`.
fn after(source: &str, before: &str) -> u32 {
    (source.find(before).unwrap() + before.len()) as u32
}

#[test]
fn a_name_leads_to_its_definition() {
    let source = "
        struct Point { x: i32 }
        impl Point { func norm(self) -> i32 { self->x } }
        enum Color { Red }
        const Limit: u32 = 3;
        func never_used<T>(value: T) -> T { return value; }
        func f(p: &Point) -> Color {
            let n = p.norm();
            let n = n as u32 + Limit;
            rounds: while n > 0 { break rounds; }
            return Color.Red;
        }";
    let compilation = indexed(source);
    let rows = [
        ("self->", "struct Point { ", NameKind::Field, "x: i32"),
        ("f(p: &", "struct ", NameKind::Type, "struct Point"),
        ("= p.", "impl Point { func ", NameKind::Method, "func norm(self) -> i32"),
        ("u32 + ", "const ", NameKind::Constant, "const Limit: u32 = 3"),
        ("norm();\n            let n = ", "Color {\n            let ", NameKind::Local, "n: i32"),
        ("while ", "norm();\n            let ", NameKind::Local, "n: u32"),
        ("break ", "Limit;\n            ", NameKind::Label, "rounds"),
        ("return Color.", "enum Color { ", NameKind::Member, "Red: Color"),
        ("T { return ", "<T>(", NameKind::Local, "value"),
        ("(value: ", "never_used<", NameKind::Type, "T"),
    ];
    for (mention, definition, kind, detail) in rows {
        for at in [after(source, mention), after(source, definition)] {
            let found = compilation.index.occurrences.iter().find(|occurrence| occurrence.span.start == at);
            let found = found.map(|found| (found.definition.start, found.kind, found.detail.as_str()));
            assert_eq!(found, Some((after(source, definition), kind, detail)), "after `{mention}`");
        }
    }
}

#[test]
fn half_written_code_has_completions() {
    let start = "
        struct Shape { id: i32 }
        struct Circle: Shape { radius: f64 }
        impl Shape { func area(self) -> f64 { 0.0 } func unit() {} }
        enum Color { Red, Green }
        func f(c: &Circle, s: []u8) { _ = ";
    let rows: [(&str, &[&str]); 5] = [
        ("c->", &["id", "radius"]),
        ("c.", &["area"]),
        ("s.", &["len", "ptr"]),
        ("Color.", &["Green", "Red"]),
        ("Shape.", &["area", "unit"]),
    ];
    for (typed, expected) in rows {
        let compilation = indexed(&format!("{start}{typed}; }}"));
        let names = compilation.index.completions.iter().flat_map(|completion| &completion.candidates);
        assert_eq!(names.map(|candidate| candidate.name.as_str()).collect::<Vec<_>>(), expected, "after `{typed}`");
        assert_eq!(compilation.diagnostics.len(), 1, "only the syntax error is reported");
    }
}
