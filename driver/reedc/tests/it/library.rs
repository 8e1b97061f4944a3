//! The standard library: its own `test` blocks, the tests in `tests/std`, and comparisons with Rust's library.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;

use crate::modes::modes;
use crate::support::{Dir, Ran, repository};

/// `reedc ARGS FILE` in a new folder, in every mode. The file is named from the root of the repository.
fn in_every_mode(args: &str, file: impl AsRef<Path>, input: &str, check: impl Fn(Ran)) {
    for mode in modes() {
        println!("{} {mode}", file.as_ref().display());
        let dir = Dir::with(&[]);
        check(Ran::of(dir.command(&format!("{args} {mode}")).arg(repository().join(&file)), input.as_bytes()));
    }
}

fn tests_pass(file: &str) {
    in_every_mode("test --dir .", file, "", |ran| {
        assert_eq!(ran.stderr, "");
        assert!(ran.ok().contains("... ok"));
    });
}

/// Runs a program of `tests/std` on one line a case, and calls `check` with each line that it prints in answer.
fn answers<T>(program: &str, cases: &[(String, T)], check: impl Fn(&str, &str, &T)) {
    let input: String = cases.iter().flat_map(|(line, _)| [line.as_str(), "\n"]).collect();
    in_every_mode("run", Path::new("driver/reedc/tests/std").join(program), &input, |ran| {
        let output = ran.ok();
        assert_eq!(output.lines().count(), cases.len());
        output.lines().zip(cases).for_each(|(answer, (line, expected))| check(line, answer, expected));
    });
}

fn exact_answers(program: &str, cases: &[(String, String)]) {
    answers(program, cases, |line, answer, expected| assert_eq!(answer, expected, "for `{line}`"));
}

#[test]
fn the_modules_own_tests_pass() {
    for module in ["io", "map", "math", "mem", "sort", "string", "vec"] {
        tests_pass(&format!("frontend/sema/std/{module}.reed"));
    }
}

#[test]
fn containers_agree_with_simple_models() {
    tests_pass("driver/reedc/tests/std/containers.reed");
}

#[test]
fn strings_are_searched_split_and_decoded() {
    tests_pass("driver/reedc/tests/std/strings.reed");
}

#[test]
fn files_are_written_read_and_listed() {
    tests_pass("driver/reedc/tests/std/files.reed");
}

/// Floats of every size, everyday ones, and those where printing and reading go wrong most easily.
fn floats(random: &mut Rng) -> Vec<f64> {
    let mut floats = vec![0.0, -0.0, 0.5, 1.5, 2.5, 0.125, 1e21, 1e22, 1e23, 9.9995, f64::MAX, f64::INFINITY, f64::NAN];
    floats.extend(
        (0..2047).step_by(3).flat_map(|exponent: u64| [exponent << 52, (exponent << 52) + 1]).map(f64::from_bits),
    );
    floats.extend((0..1500).map(|_| f64::from_bits(random.u64(..))));
    floats.extend((0..1500).map(|_| f64::from(random.i32(-99999..99999)) / 10f64.powi(random.i32(0..8))));
    floats
}

#[test]
fn values_print_as_in_rust() {
    let mut random = Rng::with_seed(1);
    let case = |x: f64| {
        let bits = x.to_bits();
        let (single, int) = (f32::from_bits((bits >> 32) as u32), bits as i64 >> (bits % 64));
        let (narrow, odd) = (int as i8, bits & 1 == 1);
        let mut text = format!("{x} {x:.0} {x:.3} {x:12.1} {x:012.2} {x:.30} {single} {single:.2} {}", x as f32);
        write!(text, " {int} {bits} {int:8} {int:08} {int:x} {narrow:x} {bits:018x} {odd} {odd:6} {:4}|", "é").unwrap();
        (bits.to_string(), text)
    };
    exact_answers("print.reed", &floats(&mut random).into_iter().map(case).collect::<Vec<_>>());
}

#[test]
fn numbers_are_read_as_in_rust() {
    let mut random = Rng::with_seed(2);
    let edges = "|+|-|.|-0|+5|5.|.5|1e|e1|1e+|1_0| 1|0x1|inf|-Infinity|nan|127|128|-128|-129|18446744073709551615|\
        18446744073709551616|9007199254740993|2.4703282292062327e-324|2.4703282292062328e-324|1e400|1e-99999999999999|\
        1.7976931348623158e308|1.7976931348623159e308|1.00000005960464477539062500001";
    let mut texts: Vec<String> = edges.split('|').map(String::from).collect();
    for (i, x) in floats(&mut random).into_iter().enumerate() {
        texts.push(if i % 2 == 0 { format!("{x}") } else { format!("{x:.*e}", random.usize(..40)) });
    }
    // Exactly halfway between two floats, and just above.
    for _ in 0..300 {
        let halfway = u128::from(random.u64(1 << 53..1 << 54) | 1) << random.u32(..70);
        texts.extend([format!("{halfway}"), format!("{halfway}.{:0>900}", 1)]);
    }
    fn show(value: Option<impl ToString>) -> String {
        value.map_or("-".into(), |value| value.to_string())
    }
    let case = |text: String| {
        let parts = [show(text.parse::<f64>().ok()), show(text.parse::<f32>().ok())];
        let line = format!("{} {} {}", parts.join(" "), show(text.parse::<i8>().ok()), show(text.parse::<u64>().ok()));
        (text, line)
    };
    exact_answers("parse.reed", &texts.into_iter().map(case).collect::<Vec<_>>());
}

#[test]
fn elementary_functions_are_within_three_units_of_rusts() {
    let mut random = Rng::with_seed(3);
    let special = [0.0, 0.5, 1.0, 2.0, 3.0, 710.0, 5e-324, 1e300, std::f64::consts::PI, f64::INFINITY, f64::NAN];
    let special: Vec<f64> = special.into_iter().flat_map(|x| [x, -x]).collect();
    let mut pairs: Vec<(f64, f64)> = special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y))).collect();
    for scale in [1e-5, 1.0, 4.0, 50.0, 750.0, 1e7] {
        pairs.extend((0..500).map(|_| ((random.f64() * 2.0 - 1.0) * scale, random.f64() * 200.0 - 100.0)));
    }
    pairs.extend((0..1000).map(|_| (f64::from_bits(random.u64(..)), f64::from_bits(random.u64(..)))));
    let unary = [f64::exp, f64::exp_m1, f64::ln, f64::ln_1p, f64::log2, f64::log10, f64::cbrt, f64::round, f64::sin];
    let more = [f64::cos, f64::tan, f64::asin, f64::acos, f64::atan, f64::sinh, f64::cosh, f64::tanh];
    let case = |(x, y): (f64, f64)| {
        let mut values: Vec<f64> = unary.iter().chain(&more).map(|function| function(x)).collect();
        values.extend([x.powf(y), x.atan2(y), x.hypot(y), x % y]);
        (format!("{} {}", x.to_bits(), y.to_bits()), values)
    };
    answers("functions.reed", &pairs.into_iter().map(case).collect::<Vec<_>>(), |line, answer, expected| {
        let actual: Vec<f64> = answer.split_whitespace().map(|bits| f64::from_bits(bits.parse().unwrap())).collect();
        assert_eq!(actual.len(), expected.len());
        for (i, (ours, theirs)) in actual.iter().zip(expected).enumerate() {
            let near = ours.to_bits().abs_diff(theirs.to_bits()) <= 3 || (ours.is_nan() && theirs.is_nan());
            assert!(near, "function {i} of `{line}` is {ours:e}, not {theirs:e}");
        }
    });
}

#[test]
fn output_is_flushed_before_an_exit_and_a_panic() {
    let dir = Dir::with(&[
        ("exit.reed", "use std.io; func main() { @print(\"{}\", io.args()[1]); io.exit(7); }"),
        ("panic.reed", "use std.vec.{Vec}; func main() { @print(\"before\"); Vec::<u8>.empty().get(0); }"),
    ]);
    for mode in modes() {
        let ran = dir.reedc(&format!("run exit.reed {mode} -- größe"));
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(7), "größe"));
        let ran = dir.reedc(&format!("run panic.reed {mode}"));
        assert_eq!(ran.stdout, "before");
        ran.fails(134, &["panic: Vec index out of bounds"]);
    }
}
