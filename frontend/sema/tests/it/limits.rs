//! Long and deep programs compile, and those beyond a limit are refused by name.

use reed_sema::{Constant, Options, codes};

use crate::{compile, rendered, verified};

/// Far more links than a recursion along them would have stack for.
const LONG: usize = 30_000;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn a_long_chain_of_constants_in_the_worst_order() {
    let source = lines(LONG, |n| format!("const C{n} = C{} + 1;\n", n + 1)) + &format!("const C{LONG} = 0;");
    let compilation = compile(&source, &Options::default());
    assert_eq!(compilation.surface.values[0].value, Constant::Int(LONG as i128));
}

#[test]
fn a_long_cycle_is_one_error() {
    let compilation = compile(&lines(LONG, |n| format!("type T{n} = T{};\n", (n + 1) % LONG)), &Options::default());
    let messages: Vec<&str> = compilation.diagnostics.iter().map(|found| found.message.as_str()).collect();
    assert_eq!(messages, ["`T0` is defined by itself"]);
}

#[test]
fn long_chains_of_operators_and_references() {
    let chain = |first: &str, link: &str| format!("{first}{}", link.repeat(LONG));
    let source = format!(
        "struct Node {{ next: &Node }}
        export func literals() -> i64 {{ {} }}
        export func logic(b: bool) -> bool {{ {} }}
        export func fields(n: &Node) -> &Node {{ {} }}
        export func structs(_s: &S0) {{}}
        {}struct S{LONG} {{}}",
        chain("1", " + 1"),
        chain("b", " && b"),
        chain("n", "->next"),
        lines(LONG, |n| format!("struct S{n} {{ next: &S{} }}\n", n + 1)),
    );
    verified(&compile(&source, &Options::default()));
}

#[test]
fn the_deepest_nesting_fits_the_stack() {
    let depth = reed_syntax::MAX_NESTING as usize / 2 - 8;
    let shapes = [
        ("(", ")"),
        ("-(", ")"),
        ("{ defer _ = x; ", " }"),
        ("if x > 0 { ", " } else { x }"),
        ("switch x { 0 => x, else => ", " }"),
        ("same(", ")"),
        ("@max(x, ", ")"),
        ("x + (", ")"),
        ("try { ", " } catch { x }"),
    ];
    for (open, close) in shapes {
        let body = format!("{}x{}", open.repeat(depth), close.repeat(depth));
        let source = format!("func same<T>(x: T) -> T {{ x }}\nexport func f(x: i32) -> i32 {{ return {body}; }}");
        verified(&compile(&source, &Options::default()));
    }
}

#[test]
fn many_defers_and_exits_make_linear_code() {
    let size = |count: usize| {
        let body = lines(count, |n| format!("defer log({n}); if x == {n} {{ return {n}; }}\n"));
        let source =
            format!("import func log(n: i32) from \"host\" \"log\";\nexport func f(x: i32) -> i32 {{ {body} x }}");
        let compilation = compile(&source, &Options::default());
        verified(&compilation).bodies().map(|(_, body)| body.placed().count()).sum::<usize>()
    };
    assert!(size(1000) < 11 * size(100));
}

#[test]
fn a_billion_zeros_take_no_room() {
    let source = "
        static Zeros: mut [1_000_000_000]u8 = [0; 1_000_000_000];
        export func f(i: u32) -> u8 { var local: [1_000_000_000]u8 = [7; 1_000_000_000]; local[i] + Zeros[i] }";
    let compilation = compile(source, &Options::default());
    let statics: Vec<_> = verified(&compilation).statics.values().map(|data| (data.size, data.init.len())).collect();
    assert_eq!(statics, [(1_000_000_000, 0)]);
}

#[test]
fn what_is_beyond_a_limit_is_refused() {
    let programs = [
        "static Ones: [1_000_000_000]u8 = [1; 1_000_000_000];".to_owned(),
        "static Huge: mut [1_000_000_000][1_000_000_000]u8;".to_owned(),
        "func f() { var _a: [3_000_000_000]u8; var _b: [3_000_000_000]u8; }".to_owned(),
        "struct Wide { cells: [10_001]u8 }".to_owned(),
        "struct Grows<T> { next: &?Grows<(T, T)> } func f(_g: &Grows<u8>) {}".to_owned(),
        "func fork<T>(x: *T) { fork(&x); fork(x as *[1]T); } export func f(x: *u8) { fork(x); }".to_owned(),
        lines(40, |n| format!("type T{} = (T{n}, T{n});\n", n + 1)) + "type T0 = ();",
        lines(64, |n| format!("struct S{}: S{n} {{}}\n", n + 1)) + "struct S0 {}",
        lines(2000, |n| format!("record R{n} {{ inner: R{} }}\n", n + 1)) + "record R2000 {}",
        format!("func f(x: u8) -> u8 {{ x{} }}", "^x".repeat(1_000_000)),
        format!("func f({}) {{}}", lines(1001, |n| format!("_p{n}: i32, "))),
    ];
    for source in programs {
        let compilation = compile(&source, &Options::default());
        let found = &compilation.diagnostics;
        assert!(
            !found.is_empty() && found.iter().all(|it| it.code == codes::LIMIT),
            "{source:.80}\n{:.2000}",
            rendered(&compilation)
        );
    }
}
