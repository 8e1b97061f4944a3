//! The layout that the formatter gives. Each expected text is written by hand, after what `rustfmt` does with Rust.

use reed_diag::FileId;

use crate::{TOUR, formatted, source, tokens};

#[track_caller]
fn check(input: &str, expected: &str) {
    let (once, again) = (formatted(input), formatted(expected));
    assert!(once == expected && again == expected, "expected\n{expected}\ngot\n{once}\nand then\n{again}");
}

/// Checks that a text without comments or empty lines is what its tokens on one line are formatted to.
#[track_caller]
fn check_layout(expected: &str) {
    let words: Vec<_> = tokens(expected).iter().map(|token| &expected[token.range.bytes()]).collect();
    check(&words.join(" "), expected);
}

#[test]
fn the_tour_is_formatted() {
    check(TOUR, TOUR);
}

#[test]
fn spacing_and_optional_signs_are_normalised() {
    check(
        "\n\nstruct P{x:i32,y:mut i32}\n\n\n\nfunc  f(a:i32,)->i32{\n\n\tif(a>0){return-a;};;\n\n\nswitch a{1=>{},2,=>a}\n\n}",
        "struct P {\n    x: i32,\n    y: mut i32,\n}\n\nfunc f(a: i32) -> i32 {\n    if (a > 0) {\n        return -a;\n    };\n\n    \
         switch a {\n        1 => {}\n        2 => a,\n    }\n}\n",
    );
    check("const A=& &a+(1,).0+1 .0;type T=& ? ?U;", "const A = & &a + (1,).0 + 1 .0;\ntype T = &? ?U;\n");
    check(" \n\n", "");
}

#[test]
fn a_line_holds_exactly_100_columns() {
    let call = |name: &str| format!("func f() {{\n    g({name}, b);\n}}\n");
    for letter in ["a", "é"] {
        check_layout(&call(&letter.repeat(89)));
        let long = letter.repeat(90);
        check(&call(&long), &format!("func f() {{\n    g(\n        {long},\n        b,\n    );\n}}\n"));
    }
    check_layout(&call(&"字".repeat(44)));
    assert_eq!(formatted(&call(&"字".repeat(45))).lines().count(), 6);
}

#[test]
fn long_constructs_break_as_in_rustfmt() {
    check_layout(
        r#"use std.string.{
    starts_with, ends_with, trim_start, trim_end, split_once, parse_integer, parse_float, Builder,
    compare,
};
import func environ_sizes_get(count: *mut u32, size: *mut u32) -> u32
    from "wasi_snapshot_preview1" "environ_sizes_get";
static Primes: [30]u32 = [
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97,
    101, 103, 107, 109, 113,
];
pub func interpolate_between_points(
    first_point: &Point,
    second_point: &Point,
    fraction: f64,
) -> (f64, f64) {
    let horizontal_distance_between_points =
        second_point->horizontal_position - first_point->horizontal_position;
    let total = first_point->horizontal_position * fraction
        + second_point->horizontal_position * (1.0 - fraction)
        - correction_for_rounding;
    if first_point->horizontal_position < second_point->horizontal_position
        && first_point->vertical_position < second_point->vertical_position
    {
        return (0.0, 0.0);
    }
    points.push(new Point {
        horizontal_position: horizontal_distance_between_points,
        vertical_position: total,
    });
    let description = builder
        .append_text("the distance is ")
        .append_number(horizontal_distance_between_points)
        .finish();
    let larger = if first_point->horizontal_position > second_point->horizontal_position {
        first_point->horizontal_position
    } else {
        second_point->horizontal_position
    };
    report(describe_the_distance(
        first_point->horizontal_position,
        second_point->horizontal_position,
        fraction,
    ));
    let name = switch color {
        Color.Red => "red",
        else => "other",
    };
    let nearest = find_the_nearest_point(first_point, second_point, fraction, tolerance) else {
        return (total, total);
    };
}
"#,
    );
}

#[test]
fn comments_stay_where_they_are() {
    check(
        "// Top.  \n\n\n/// Doc.\nfunc f(a: i32 /* one */, /* two */ b: i32) { // Open.\n// First.\nlet x = a + // Left.\nb;   // End.\n\n\
         /*\n* Starred.\n*/\ng(a, // A.\nb // B.\n);\nif a { } // Then.\nelse { /* Nothing. */ }\nlet y = // Why.\n1;\n\n// Last.\n\n}\n\
         func g() { /* Empty. */ }\nenum E { A, // First.\n\nB\n// Later.\n}\n// Bottom.",
        "// Top.

/// Doc.
func f(a: i32 /* one */, /* two */ b: i32) { // Open.
    // First.
    let x = a // Left.
        + b; // End.

    /*
     * Starred.
     */
    g(
        a, // A.
        b, // B.
    );
    if a {
    } // Then.
    else { /* Nothing. */
    }
    let y = // Why.
        1;

    // Last.
}
func g() { /* Empty. */ }
enum E {
    A, // First.

    B,
    // Later.
}
// Bottom.
",
    );
    check("// Alone.", "// Alone.\n");
}

#[test]
fn a_windows_file_stays_one() {
    check(
        "\u{feff}func f(){\r\n\tg(\"a\r\nb\");}",
        "\u{feff}func f() {\r\n    g(\r\n        \"a\r\nb\",\r\n    );\r\n}\r\n",
    );
}

#[test]
fn a_file_with_errors_gives_them() {
    let errors = reed_syntax::format(FileId(0), &source("func f( {")).unwrap_err();
    assert_eq!(errors[0].code, reed_syntax::codes::UNEXPECTED_TOKEN);
}
