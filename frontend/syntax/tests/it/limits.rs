//! Deep, long and large input.

use reed_syntax::{MAX_NESTING, codes};

use crate::{TOUR, formatted, parsed, valid};

/// Runs `work` on a pool whose threads have `stack` bytes.
fn on_pool<T: Send>(threads: usize, stack: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(stack).build().unwrap().install(work)
}

#[test]
fn nesting_is_accepted_to_1000_and_refused_beyond_the_limit() {
    let forms = [
        ("let x = ", "(", "1", ")"),
        ("let x = ", "[", "1", "]"),
        ("let x = ", "-", "1", ""),
        ("let x = ", "f(", "1", ")"),
        ("let x = ", "a[", "1", "]"),
        ("let x = ", "a || b && c == d ?? e | f ^ g & h << i + j * (", "1", ")"),
        ("let x = ", "new S { a: ", "1", " }"),
        ("", "{", "", "}"),
        ("", "if a { let b = ", "1", "; }"),
        ("", "switch a { 1 => ", "1", " }"),
        ("", "try {} catch { defer ", "1", "; }"),
        ("", "return ", "1", ""),
        ("var x: ", "Vec<", "T", ">"),
        ("var x: ", "&[", "T", "]"),
        ("var x: ", "*", "T", ""),
    ];
    on_pool(1, 32 << 20, || {
        for (before, open, middle, close) in forms {
            let nest = |n: usize| format!("func f() {{ {before}{}{middle}{}; }}", open.repeat(n), close.repeat(n));
            valid(&formatted(&nest(1000)));
            let errors = parsed(&nest(MAX_NESTING as usize * 3)).diagnostics;
            assert_eq!(errors.iter().map(|error| error.code).collect::<Vec<_>>(), [codes::NESTING_TOO_DEEP], "{open}");
        }
        for open in ["(", "func f() { ", "let (", "impl S { "] {
            assert!(!parsed(&format!("func f() {{ {}", open.repeat(100_000))).diagnostics.is_empty());
        }
    });
}

#[test]
fn long_chains_need_little_stack() {
    let chains = [
        ("a", " + 1"),
        ("a", " && b < 1"),
        ("a", " as u8"),
        ("a", ".b()"),
        ("a", "->b[0]!"),
        ("if a {}", " else if a {}"),
        ("try {}", " catch {}"),
        ("a", "; a"),
        ("a", " /* b */"),
        ("a", " // b\n"),
    ];
    on_pool(1, 256 << 10, || {
        for (first, link) in chains {
            let text = formatted(&format!("func f() {{ {first}{}; }}", link.repeat(20_000)));
            assert!(text.len() > 60_000 && valid(&text).items().count() == 1);
        }
    });
}

#[test]
fn a_large_file_is_the_same_on_any_number_of_threads() {
    let text = TOUR.repeat(100);
    let describe = || {
        let ast = valid(&text);
        assert!(ast.trees.len() > 3);
        ast.items().map(|(tree, item)| (item.range, tree.symbol(item.name))).collect::<Vec<_>>()
    };
    let items = on_pool(1, 2 << 20, describe);
    assert_eq!(items.len(), valid(TOUR).items().count() * 100);
    assert_eq!(items, on_pool(4, 2 << 20, describe));
    assert!(formatted(&text) == text);
}

#[test]
fn a_large_file_is_not_cut_inside_anything() {
    let lines = "const A = 1;\n".repeat(10_000);
    for (open, close) in
        [("/*\n", "*/"), ("const S = \"\n", "\";"), ("const S = r#\"\n", "\"#;"), ("func f() {\n", "}")]
    {
        let ast = valid(&format!("{lines}{open}{lines}{close}\n{lines}"));
        assert_eq!(ast.items().count(), 20_000 + usize::from(open != "/*\n"));
    }
}

#[test]
fn every_error_of_a_large_file_is_reported() {
    let errors = parsed(&"func f() {\n    let a = ;\n}\n".repeat(10_000)).diagnostics;
    assert_eq!(errors.len(), 10_000);
}
