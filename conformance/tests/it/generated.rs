//! Fixtures that are too long, or too oddly saved, to keep as files.

use reed_conformance::Suite;

use crate::{common, file};

fn passes(text: &str) {
    passes_on(&Suite::new(common::backends()), text);
}

fn passes_on(suite: &Suite, text: &str) {
    let tally = suite.check(&file("generated.reed", text).1);
    assert!(tally.failures.is_empty(), "{:.2000}", tally.describe_failures());
}

fn repeat(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(line).collect()
}

/// 10,001 items: one more than V8 takes in `array.new_fixed`.
pub fn long_array_literal() -> String {
    let items = repeat(10_000, |n| format!("{}, ", n % 7));
    let sum: u32 = (0..10_000).map(|n| n % 7).sum();
    format!(
        "//! calls: [(\"constant()\", Is(\"{}\")), (\"computed(100)\", Is(\"{}\"))],
        func sum(items: &[u32]) -> u32 {{ var total: u32 = 0; for x in items {{ total += x; }} return total; }}
        export func constant() -> u32 {{ return sum(new [mut u32] {{ {items} 9 }}); }}
        export func computed(last: u32) -> u32 {{ return sum(new [mut u32] {{ {items} last }}); }}",
        sum + 9,
        sum + 100,
    )
}

#[test]
fn an_array_literal_of_ten_thousand_and_one_items() {
    passes(&long_array_literal());
}

#[test]
fn fifteen_thousand_blocks_that_bump_one_variable() {
    let blocks = repeat(15_000, |n| format!("if x > {n} {{ count +%= 1; }}\n"));
    // Binaryen's own optimiser takes twenty seconds a mode on this.
    passes_on(
        &Suite::new(reedc_core::built_in_backends()),
        &format!(
            "//! calls: [(\"f(0)\", Is(\"0\")), (\"f(7777)\", Is(\"7777\")), (\"f(99999)\", Is(\"15000\"))],
        export func f(x: u32) -> u32 {{ var count: u32 = 0; {blocks} return count; }}"
        ),
    );
}

#[test]
fn a_switch_of_ten_thousand_arms() {
    let arms = repeat(10_000, |n| format!("{n} => {},\n", n * 7 % 1001));
    passes(&format!(
        "//! calls: [(\"f(3)\", Is(\"21\")), (\"f(9999)\", Is(\"{}\")), (\"f(10000)\", Is(\"-1\"))],
        export func f(x: u32) -> i32 {{ return switch x {{ {arms} else => -1 }}; }}",
        9999 * 7 % 1001
    ));
}

#[test]
fn a_hundred_thousand_open_parentheses() {
    passes(&format!("//! errors: [(\"nest\", \"\")],\nconst A = {}", "(".repeat(100_000)));
}

#[test]
fn positions_are_the_same_when_saved_on_windows() {
    for clean in [
        include_str!("../../fixtures/panics/calling_frames.reed"),
        include_str!("../../fixtures/errors/constants/index.reed"),
    ] {
        passes(&format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    }
}
