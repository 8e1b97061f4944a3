//! What correct programs parse to.

use std::fmt::Write;

use reed_diag::{FileId, TextRange};
use reed_syntax::*;

use crate::{TOUR, corpus, parsed, source, valid};

/// `statements` with a pair of parentheses around each operation.
#[track_caller]
fn grouped(statements: &str) -> String {
    let text = format!("func f() {{ {statements} }}");
    let mut marks = Vec::new();
    for expr in valid(&text).trees[0].all::<Expr>() {
        if expr.kind.head().is_some() || matches!(expr.kind, ExprKind::Unary { .. } | ExprKind::Assign { .. }) {
            marks.extend([(expr.range.start, '('), (expr.range.end, ')')]);
        }
    }
    marks.sort();
    let mut marked = text.clone();
    marks.iter().rev().for_each(|&(at, mark)| marked.insert(at as usize, mark));
    marked["func f() { ".len()..marked.len() - " }".len()].into()
}

#[test]
fn operators_group_as_the_reference_says() {
    for (written, meant) in [
        (
            "a || b && c == d ?? e | f ^ g & h << i + j * k",
            "(a || (b && (c == (d ?? (e | (f ^ (g & (h << (i + (j * k))))))))))",
        ),
        (
            "a * b + c >> d & e ^ f | g ?? h < i && j || k",
            "((((((((((a * b) + c) >> d) & e) ^ f) | g) ?? h) < i) && j) || k)",
        ),
        ("a - b -% c +| d", "(((a - b) -% c) +| d)"),
        ("a *% b / c % d *| e", "((((a *% b) / c) % d) *| e)"),
        ("-a as u8 * b", "(((-a) as u8) * b)"),
        ("a + b as% u8 as| i8", "(a + ((b as% u8) as| i8))"),
        ("!a is &T && b", "(((!a) is &T) && b)"),
        ("-a.b->c[d](e)!", "(-(((((a.b)->c)[d])(e))!))"),
        ("t.0.1", "((t.0).1)"),
        ("x as u32 < y", "((x as u32) < y)"),
        ("x as u32 << y", "((x as u32) << y)"),
        ("f(x as T < y, z > w)", "(f(((x as T) < y), (z > w)))"),
        ("x as &Vec<Vec<T>> == y", "((x as &Vec<Vec<T>>) == y)"),
        ("f::<Vec<T>>(x) >> 1", "(((f::<Vec<T>>)(x)) >> 1)"),
        ("*p <<= a! != b", "((*p) <<= ((a!) != b))"),
        ("if a { b } -c", "if a { b } (-c)"),
        ("{ a } [b]; loop {} *p = 1", "{ a } [b]; loop {} ((*p) = 1)"),
        ("let x = if a { b } else { c } - d;", "let x = (if a { b } else { c } - d);"),
        ("let v: Vec<T>= a;", "let v: Vec<T>= a;"),
        ("let global = table.test + start;", "let global = ((table.test) + start);"),
        ("switch a { 1 => if b { c } else => -d }", "switch a { 1 => if b { c } else => (-d) }"),
    ] {
        assert_eq!(grouped(written), meant);
    }
}

#[test]
fn literals_have_the_values_that_rust_gives_them() {
    let value = |literal: &str| {
        let ast = valid(&format!("const C = {literal};"));
        match ast.trees[0].all::<Expr>()[0].kind {
            ExprKind::Int(value) => format!("{value}"),
            ExprKind::Float { double, single } => format!("{double:?} {single:?}"),
            ExprKind::Str(bytes) => format!("{:?}", &ast.trees[0][bytes]),
            other => panic!("{other:?}"),
        }
    };
    macro_rules! same {
        ($show:expr; $($literal:literal)*) => {$(assert_eq!(value(stringify!($literal)), $show($literal));)*};
    }
    same!(|n: u64| n.to_string(); 0 1_000 0xFF 0xdead_beef 0b101 0o17 18446744073709551615);
    same!(|c: char| u32::from(c).to_string(); 'a' '\n' '\'' '"' '\x7F' '\0' 'é' '\u{1F600}');
    same!(|x: f64| format!("{x:?} {:?}", x as f32); 1.5 2e-3 1_0.2_5E+2 1e300 7.);
    same!(|s: &str| format!("{:?}", s.as_bytes()); "" "é\t\r\\\"" "\u{1F600}\x41" r"\n" r##"a"#b"##);
    assert_eq!(value("\"a\r\nb\\\n   c\\xFF\""), format!("{:?}", b"a\nbc\xFF"));
    // Through `f64`, this one would round to 1.0.
    assert!(value("1.00000005960464477539062500001").ends_with(" 1.0000001"));
}

#[test]
fn the_tour_has_these_nodes() {
    let ast = valid(TOUR);
    let tree = &ast.trees[0];
    let mut nodes: Vec<(TextRange, String)> = Vec::new();
    let items = tree.items().iter().chain(tree.all::<Item>());
    nodes.extend(items.map(|item| (item.range, format!("{:?}", item.kind))));
    nodes.extend(tree.all::<Pattern>().iter().map(|pattern| (pattern.range, format!("Pattern{:?}", pattern.kind))));
    nodes.extend(tree.all::<Type>().iter().map(|ty| (ty.range, format!("Type{:?}", ty.kind))));
    nodes.extend(tree.all::<Expr>().iter().map(|expr| (expr.range, format!("{:?}", expr.kind))));
    nodes.retain(|(_, kind)| !kind.starts_with("Name(") && !kind.starts_with("Int("));
    nodes.sort_by_key(|(range, _)| (range.start, !range.end));
    let (mut outline, mut around) = (String::new(), Vec::new());
    for (range, kind) in nodes {
        around.retain(|&end| end > range.start);
        let (kind, line) = (kind.split([' ', '(']).next().unwrap(), TOUR[range.bytes()].lines().next().unwrap());
        writeln!(outline, "{:indent$}{kind} `{line}`", "", indent = around.len() * 2).unwrap();
        around.push(range.end);
    }
    insta::assert_snapshot!(outline);
}

#[test]
fn only_fixtures_that_expect_an_error_have_syntax_errors() {
    let mut refused = Vec::new();
    for (path, text) in
        corpus().iter().filter(|(path, text)| !text.contains("//! errors:") && !path.contains("support"))
    {
        refused.extend(parsed(text).diagnostics.first().map(|error| format!("{path}: {error}")));
    }
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
fn doc_comments_belong_to_the_next_declaration() {
    let file =
        source("/// One.\n///  Two.\n@cold\nfunc a(b: i32) {}\n// No.\nconst c = 1;\n/// Lost.\n\nconst d = 1;\n");
    let doc = |name| doc_comment(&file, file.text().find(name).unwrap() as u32);
    assert_eq!([doc("a("), doc("b:"), doc("c ="), doc("d =")], [Some("One.\n Two.".into()), None, None, None]);
}

#[test]
fn files_share_their_symbols() {
    let mut names = Interner::new();
    let files = [(FileId(0), source("const a = 1; const b = 1;")), (FileId(1), source("const b = 1; const main = 1;"))];
    let asts = parse_files(&files, &mut names);
    let symbols: Vec<_> = asts.iter().flat_map(Ast::items).map(|(tree, item)| tree.symbol(item.name)).collect();
    assert_eq!(symbols, [names.get("a").unwrap(), names.get("b").unwrap(), names.get("b").unwrap(), sym::MAIN]);
}

#[test]
fn identifiers_are_unreserved_words_of_any_script() {
    assert!(["a", "_", "größe", "変数1", "global"].into_iter().all(is_identifier));
    assert!(!["", "1a", "a b", "func", "a-b", "😀"].into_iter().any(is_identifier));
}
