//! What goes into the module, under which names, and in which order.

use reed_mir::{Composite, Module, Op};
use reed_sema::Options;

use crate::{compile, compile_files, verified};

fn function_names(module: &Module) -> Vec<&str> {
    module.funcs.values().map(|function| function.name.as_str()).collect()
}

#[test]
fn only_what_is_reached_is_emitted_in_source_order() {
    let main = "
        use \"lib/shapes.reed\" as shapes;
        use \"shapes.reed\" as other;
        param Verbose: bool = false;
        func unused() { @print(\"never\"); }
        func same<T>(x: T) -> T { x }
        export func f() -> i32 { if Verbose { unused(); } same(shapes.area()) + other.area() }";
    let area = "pub func area() -> i32 { 1 }";
    let files = [("main.reed", main), ("lib/shapes.reed", area), ("shapes.reed", area)];
    let compilation = compile_files(&files, &Options::default(), 1);
    let module = verified(&compilation);
    assert_eq!(function_names(module), ["same<i32>", "f", "shapes.area", "shapes#2.area"]);
    assert!(module.imports.is_empty() && module.memories.is_empty());
}

#[test]
fn hello_world_reads_little_of_the_standard_library() {
    let compilation = compile("func main() { @print(\"hello\\n\"); }", &Options::default());
    let paths: Vec<&str> = compilation.sources.iter().map(|(_, file)| file.path()).collect();
    assert_eq!(paths, ["main.reed", "<std>/runtime/equal.reed", "<std>/runtime.reed"]);
    let is_named = |name: &&str| *name == "main" || name.starts_with("std.") || name.starts_with("__reed_");
    assert!(function_names(verified(&compilation)).iter().all(is_named));
}

#[test]
fn the_module_is_the_same_on_any_number_of_threads() {
    let unit = |n: usize| {
        format!(
            "struct S{n} {{ items: &Vec<&?S{}> }}
            export func f{n}(s: &S{n}) -> str {{ s->items.push(null); @format(\"{n}: {{}}\", pair(s, [{n}; 20]).1[1]) }}\n",
            (n * 7) % 300
        )
    };
    let source = "use std.vec.{Vec};\nfunc pair<A, B>(a: A, b: B) -> (A, B) { (a, b) }\n".to_owned();
    let source = source + &(0..300).map(unit).collect::<String>();
    let text = |threads| {
        reed_mir::text::print(verified(&compile_files(&[("main.reed", &source)], &Options::default(), threads)))
    };
    assert!(text(1) == text(4));
}

#[test]
fn only_types_between_structs_join_their_group() {
    let source = "
        struct Tree { name: str, children: &[&Tree] }
        export func f(forest: &[&?Tree]) -> u32 { forest[0]!->name.len }";
    let compilation = compile(source, &Options::default());
    let kind = |composite: &Composite| match composite {
        Composite::Struct(_) => "struct",
        Composite::Array(_) => "array",
        Composite::Func(_) => "func",
    };
    let types: Vec<_> =
        verified(&compilation).types.values().map(|def| (kind(&def.composite), def.joins_group)).collect();
    assert_eq!(types, [("array", false), ("struct", false), ("array", true), ("array", false), ("func", false)]);
}

#[test]
fn defer_catches_exceptions_only_where_there_can_be_any() {
    let rethrows = |step: &str| {
        let source = format!("{step}\nexport func f() {{ defer step(); step(); }}");
        let compilation = compile(&source, &Options::default());
        verified(&compilation).bodies().any(|(_, body)| body.placed().any(|value| body.op(value) == Op::ThrowRef))
    };
    assert!(!rethrows("func step() {}"));
    assert!(rethrows("tag Stop(); func step() { throw Stop(); }"));
    assert!(rethrows("import func step() from \"host\" \"step\";"));
}
