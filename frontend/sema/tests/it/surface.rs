//! What hosts and embedders are told.

use reed_sema::{Constant, NoCode, Options};

use crate::{compile, verified};

#[test]
fn imports_and_exports_are_spelled_as_in_the_source() {
    let source = "
        import func byte(at: u32) -> u8 from \"host\" \"byte\";
        import func unused() from \"host\" \"unused\";
        /// Counts calls.
        export global Calls: mut u32 = 0;
        export memory Main(1, 256);
        export table Things(4): &?any;
        export tag Failure(code: i32);
        func read(text: str) -> (u8, bool) { (byte(text.len), true) }
        export func read as \"read text\";";
    let surface = compile(source, &Options::default()).surface;
    let exports: Vec<_> = surface.exports.iter().map(|it| (&*it.name, &*it.item_name, &*it.spelling)).collect();
    assert_eq!(
        exports,
        [
            ("Calls", "Calls", "global mut u32"),
            ("Main", "Main", "memory(1, 256)"),
            ("Things", "Things", "table(4): &?any"),
            ("Failure", "Failure", "tag(i32)"),
            ("read text", "read", "func(str) -> (u8, bool)"),
        ]
    );
    assert_eq!(surface.exports[0].doc.as_deref(), Some("Counts calls."));
    let imports: Vec<_> = surface.imports.iter().map(|it| (&*it.module, &*it.name, &*it.spelling)).collect();
    assert_eq!(imports, [("host", "byte", "func(u32) -> u8")]);
}

#[test]
fn an_embedder_gets_the_public_functions() {
    let source = "
        pub struct Point { x: i32 }
        impl Point { pub func norm(self) -> i32 { self->x } }
        @inline pub func twice(x: i32) -> i32 { x * 2 }
        pub func same<T>(x: T) -> T { x }
        pub import func log(x: i32) from \"host\" \"log\";
        func private() {}";
    let compilation = compile(source, &Options { embedding: true, ..Options::default() });
    let functions = compilation.surface.functions.iter();
    let functions: Vec<_> =
        functions.map(|it| (&*it.name, &*it.spelling, it.signature.as_ref().err(), it.inline)).collect();
    assert_eq!(
        functions,
        [
            ("Point.norm", "func(&Point) -> i32", None, false),
            ("twice", "func(i32) -> i32", None, true),
            ("same", "func<T>(x: T) -> T", Some(&NoCode::Generic), false),
            ("log", "func(i32)", Some(&NoCode::Imported), false),
        ]
    );
    let kept: Vec<_> = verified(&compilation).funcs.values().map(|function| (&*function.name, function.keep)).collect();
    assert_eq!(kept, [("Point.norm", true), ("twice", true)]);
}

#[test]
fn compile_time_values_follow_defines_before_defaults() {
    let source = "
        param Size: u32 = 1;
        param Scale: f32 = 1.0;
        const Big = 1 << 40;
        const Pair = (Size - 1, \"text\");
        enum Color: u8 { Red = 2, Green }";
    let pairs = |pairs: &[(&str, &str)]| pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let options = Options {
        defines: pairs(&[("Size", "7"), ("Size", "0x1_00")]),
        defaults: pairs(&[("Size", "9"), ("Scale", "2.5"), ("Absent", "1")]),
        ..Options::default()
    };
    let surface = compile(source, &options).surface;
    let values: Vec<_> = surface.values.iter().map(|it| (&*it.name, &*it.ty.spelling, it.value.clone())).collect();
    assert_eq!(
        values,
        [
            ("Size", "u32", Constant::Int(256)),
            ("Scale", "f32", Constant::Float(2.5)),
            ("Big", "i64", Constant::Int(1 << 40)),
            ("Pair", "(u32, str)", Constant::List(vec![Constant::Int(255), Constant::Bytes(b"text".into())])),
            ("Red", "Color", Constant::Int(2)),
            ("Green", "Color", Constant::Int(3)),
        ]
    );
}

#[test]
fn tests_take_the_place_of_main() {
    let source = "func main() {}\ntest \"one\" { @assert(true); }\ntest \"two\" {}";
    let compilation = compile(source, &Options { tests: true, ..Options::default() });
    let (surface, exports) = (&compilation.surface, &verified(&compilation).exports);
    assert!(!surface.is_command);
    assert_eq!(surface.tests.iter().map(|test| &*test.name).collect::<Vec<_>>(), ["one", "two"]);
    assert!(surface.tests.iter().map(|test| &test.export).eq(exports.iter().map(|export| &export.name)));
}
