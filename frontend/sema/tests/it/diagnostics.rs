//! Every code, as the user sees it.

use reed_mir::{Feature, Features};
use reed_sema::{Options, codes};

use crate::{compile, compile_files, rendered};

const OTHER: &str = "func hidden() {}\npub func shown() {}\n";

/// A program for each code, which gives that code and no other.
const PROGRAMS: &[(&str, &str)] = &[
    ("E0100", "
func f(count: i32) -> usize { cuont + sqrt(2.0) }
func g(_v: &Vec<u8>) {}
func unused<T>(x: T) -> T { x + missing }
use std.vek;"),
    ("E0101", "
func twice(_a: i32, _a: i32) {}
struct twice { x: i32, x: i32 }"),
    ("E0102", "
use \"other.reed\".{hidden};
func f() { hidden(); }"),
    ("E0103", "
use \"absent.reed\".{gone};
func f() { gone(1); }"),
    ("E0104", "
struct Box { width: i32, height: i32 }
enum Color { Red, Green }
func f(b: &Box, a: &[i32]) { _ = b->widht; _ = b->depth; _ = Color.Gren; _ = a.length; _ = (1, 2).2; }"),
    ("E0105", "
struct Point { x: i32 }
record Pair { a: i32 }
union Shape { Circle(f64) }
func f(a: &[i32]) { _ = Point { x: 1 }; _ = new Pair { a: 1 }; _ = Shape.Circle(1.0); _ = a.len(); }
func g(_x: f) { _ = Point; }"),
    ("E0106", "
struct Point { x: i32 }
impl Point { func norm(self) -> i32 { self.x } }
func f(p: &Point) -> i32 { p->norm() }"),
    ("E0107", "
func f() { _ = @sqr(2.0); _ = @wasm.i32.addd(1, 2); @wasm.br(); }"),
    ("E0108", "
func f() { outer: loop { break outre; } }
func g() { continue; }"),
    ("E0200", "
struct Shape {}
struct Circle: Shape {}
func narrow(x: i64) -> i32 { x }
func down(s: &Shape) -> &Circle { s }
func branches(c: bool) { _ = if c { \"text\" } else { 1.5 }; }
func truth(n: i32) { while n {} }"),
    ("E0201", "
func f(a: i32, b: u32, s: str) { _ = a + b; _ = s + s; _ = !a; _ = 1.5 % 2.0; _ = (a, b) == (a, b); }"),
    ("E0202", "
func f(x: f64, n: i32, r: &any) { _ = x as% i32; _ = n as bool; _ = r as &[mut u8]; _ = @bitcast::<u32>(x); }"),
    ("E0203", "
struct Box<T> { value: T }
func two(_a: i32, _b: &Box<i32, i32>) { two(1); }"),
    ("E0204", "
struct Point { x: i32, y: i32, z: i32 }
func f() { _ = new Point { x: 1 }; _ = new Point { x: 1, x: 2, y: 3, z: 4 }; }"),
    ("E0205", "
func f(x: u8) -> f32 { _ = x + 300; _ = 3_000_000_000; 1e39 }"),
    ("E0206", "
func f(high: u32, low: u64) -> u64 { high << 32 - 1 | low }"),
    ("E0207", "
struct Node { value: i32 }
func f(n: &?Node) -> &Node { _ = n->value; n }"),
    ("E0208", "
enum Level { Low = 1 }
func f() { var _l: Level; _ = new [mut str; 3]; }"),
    ("E0209", "
struct Point {}
func f(_p: Point, _n: &i32, _s: &?str, _a: &[mut (i32, i32)]) {}"),
    ("E0210", "
record Named { name: str }"),
    ("E0211", "
func f(a: i32) { a == 1; a + 1; f; }"),
    ("E0212", "
func f(name: str) { @print(name); @print(\"{} {}\", 1); @print(\"{name}\"); @print(\"{:x}\", 1.5); @print(\"{}\", (1, 2)); }"),
    ("E0213", "
use std.vec.{Vec};
func f() { let _v = Vec.empty(); let _p = null; let _a = []; }"),
    ("E0300", "
func one() -> i32 { 1 }
const One = one();
func f(n: u32) { var _cells: [n]u8; }"),
    ("E0301", "
const Top: u8 = 255;
func f(x: i32, a: [5]u8) { _ = Top + 1; _ = x / 0; _ = x << 32; _ = a[5]; _ = a[2..9]; _ = 300 as u8; }"),
    ("E0302", "
const A = B;
const B = C;
const C = A;
record Nest { inner: [2]Nest }
type Loop = &[Loop];"),
    ("E0303", "
param Size: u8 = 4;"),
    ("E0304", "
enum Color { Red = 1, Green = 0, Blue }"),
    ("E0400", "
struct Point { x: i32 }
const Limit = 1;
func f(p: &Point, n: i32, s: str) { let a = 1; a = 2; n += 1; p->x = 1; s[0] = 1; Limit = 2; }"),
    ("E0401", "
global Count: mut i32 = 0;
func f(a: &[mut i32]) { _ = &Count; _ = &a[0]; _ = &(1 + 2); }"),
    ("E0402", "
func f() -> []u8 { var bytes: [4]u8; let part = bytes[1..]; part }"),
    ("E0500", "
func f(c: bool) -> i32 { if c { return 1; } }
func g() -> i32 { return; }"),
    ("E0501", "
func f() { loop { defer { break; } } }"),
    ("E0502", "
func g(_p: *?i32) {}
func f(n: i32) { var p: *?i32; loop { if n > 0 { become g(p); } p = &n; } }
func h() { defer g(null); become g(null); }"),
    ("E0503", "
enum Color { Red, Green, Blue }
func f(c: Color, n: u8) { switch c { Color.Red => {} } switch n { 0, 2..=200 => {} } }"),
    ("E0504", "
union Shape { Circle(f64), Square(f64) }
func f(x: f64, n: i32, s: &Shape) {
    switch x { else => {} }
    switch n { 5..5 => {} else => {} }
    _ = switch s { Shape.Circle(size), Shape.Square(_) => size };
}"),
    ("E0505", "
func f(text: ?str) -> str { let present = text else { }; present }"),
    ("E0600", "
global Pair: (i32, i32) = (1, 2);"),
    ("E0601", "
global Seed: mut i32 = 1;
global State: i32 = Seed;"),
    ("E0602", "
export func same<T>(x: T) -> T { x }
export func f() {}
export func f;
export func f as \"__reed_panic\";"),
    ("E0603", "
func main() -> u8 { 0 }
start func init(_n: i32) {}"),
    ("E0604", "
memory Main(2, 1);
table Handlers(2): &func() = [nothing];
func nothing() {}"),
    ("E0605", "
export func f(x: i32) -> i32 { @wasm.i8x16.bitmask(@wasm.i32x4.splat(x)) }"),
    ("E0700", "
func grow<T>(x: T) { grow((x, x)); }
export func f() { grow(1); }"),
    ("W0100", "
func f(parameter: i32, _quiet: i32) { let spare = 1; }
func generic<T>(x: T) {}"),
    ("W0101", "
func f() -> i32 { return 1; _ = 2; _ = 3; }
func g() -> i32 { loop {} @unreachable() }"),
    ("W0102", "
func f(n: i32) { switch n { 0..10 => {} 5 => {} 5..=10 => {} else => {} 11 => {} } }"),
];

#[test]
fn every_code_has_a_program_that_gives_it() {
    let ids: Vec<&str> = PROGRAMS.iter().map(|&(id, _)| id).collect();
    assert_eq!(ids, codes::ALL.iter().map(|code| code.id).collect::<Vec<_>>());
    for &(id, source) in PROGRAMS {
        let defines = if id == "E0303" { vec![("Size", "256"), ("Sise", "1")] } else { Vec::new() };
        let options = Options {
            defines: defines.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            features: Features::default().without(Feature::Simd),
            ..Options::default()
        };
        let compilation = compile_files(&[("main.reed", source.trim_start()), ("other.reed", OTHER)], &options, 1);
        let (text, found) = (rendered(&compilation), &compilation.diagnostics);
        assert!(!found.is_empty() && found.iter().all(|diagnostic| diagnostic.code.id == id), "{id}:\n{text}");
        assert_eq!(compilation.module.is_some(), id.starts_with('W'), "{id}");
        insta::assert_snapshot!(id, text);
    }
}

#[test]
fn an_error_in_an_instance_shows_how_it_came_to_be() {
    let source = "\
func twice<T>(x: T) -> T { x + x }
func outer<T>(x: T) -> T { twice(x) }
record Cell<T> { value: T }
export func f(b: bool, _c: *Cell<str>) -> bool { outer(b) }
";
    insta::assert_snapshot!(rendered(&compile(source, &Options::default())));
}

#[test]
fn an_error_in_the_standard_library_is_reported_where_the_user_caused_it() {
    let source = "use std.vec.{Vec};\nexport func f() { _ = Vec::<(i32, i32)>.empty(); }\n";
    let compilation = compile(source, &Options::default());
    let lines = compilation.diagnostics.iter().map(|found| found.span().map(|span| (span.file.0, found.code.id)));
    assert_eq!(lines.collect::<Vec<_>>(), [Some((0, "E0209"))], "{}", rendered(&compilation));
}

#[test]
fn one_mistake_is_one_error() {
    let source = "
        struct Broken { field: Missing }
        const Wrong: Missing = 1;
        func takes(x: Missing) -> Missing { x }
        func f(b: &Broken) -> i32 {
            let x = b->field;
            var y = takes(x) + Wrong;
            y += x[0]->next.len;
            for item in x { y = item; }
            @print(\"{}\", y);
            switch y { 1 => 2, Also.Missing => 3 }
        }";
    let compilation = compile(source, &Options::default());
    let messages: Vec<&str> = compilation.diagnostics.iter().map(|found| found.message.as_str()).collect();
    assert_eq!(messages, ["cannot find the type `Missing`"; 4]);
}

/// The editor checks a file after every key, so every prefix of a program has to be answered without a crash.
#[test]
fn half_written_programs_are_refused_calmly() {
    let options = Options { index: true, embedding: true, ..Options::default() };
    for (id, source) in PROGRAMS {
        for (end, _) in source.match_indices([' ', '(', '.', '>', '[']).step_by(3) {
            let compilation = compile_files(&[("main.reed", &source[..=end])], &options, 1);
            let has_errors = compilation.diagnostics.iter().any(|found| found.is_error());
            assert_eq!(compilation.module.is_none(), has_errors, "{id} up to {end}");
        }
    }
}
