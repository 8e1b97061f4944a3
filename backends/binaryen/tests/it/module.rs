//! Reading, names, renaming and passes.

use crate::*;
use reed_binaryen::{Error, PassOptions};

#[test]
fn what_binaryen_cannot_read_is_refused_by_name() {
    for (what, text) in [
        ("blocks with parameters", "(func (i32.const 1) (block (param i32) (drop)))"),
        (
            "`table.init`",
            "(table 1 funcref) (elem func) (func (table.init 0 (i32.const 0) (i32.const 0) (i32.const 0)))",
        ),
        ("`elem.drop`", "(elem func) (func (elem.drop 0))"),
        ("table initialisers", "(table 1 (ref i31) (ref.i31 (i32.const 0)))"),
        ("64-bit tables", "(table i64 1 funcref)"),
        ("64-bit tables", r#"(import "a" "b" (table i64 1 funcref))"#),
        ("declarative element segments that hold expressions", "(elem declare funcref (ref.null func))"),
        ("tags whose type has a recursion group or a supertype", "(rec (type (func)) (type (struct))) (tag (type 0))"),
        (
            "`br_on_*` instructions that carry other values along",
            "(func (param anyref) (result i32) (i32.const 1) (br_on_null 0 (local.get 0)) (drop))",
        ),
        (
            "arrays made from an element segment that is, or follows, a declarative one",
            "(type (array funcref)) (elem declare func) (elem func)
             (func (drop (array.new_elem 0 1 (i32.const 0) (i32.const 0))))",
        ),
    ] {
        let wasm = wat::parse_str(format!("(module {text})")).unwrap();
        assert_eq!(Module::read(&wasm).unwrap_err(), Error::Unreadable(what.into()));
    }
    assert!(matches!(Module::read(b"\0asm\x01\0\0\0\x01"), Err(Error::Invalid(_))));
}

#[test]
fn names_in_any_script_survive_in_order() {
    let module = parse(
        r#"(module (type $"Точка" (struct (field $a i32) (field $"é" i32) (field $c i32)))
          (global $"größe" (ref null 0) (ref.null 0))
          (func $"max<u8, 日本>" (param $"ñ" i32)))"#,
    );
    assert!(module.contains(ItemKind::Function, "max<u8, 日本>") && module.contains(ItemKind::Global, "größe"));
    let text = wasmprinter::print_bytes(module.to_bytes().unwrap()).unwrap();
    let expected = wasmprinter::print_bytes(wat::parse_str(module.to_text().unwrap()).unwrap()).unwrap();
    for name in ["\\u{422}\\u{43e}", "(field $a i32) (field $\"\\u{e9}\" i32) (field $c i32)", "\\u{f1}"] {
        assert!(text.contains(name) && expected.contains(name), "{name} in {text} and {expected}");
    }
}

#[test]
fn renaming_follows_every_reference() {
    let mut module = parse(
        r#"(module (type $t (func (param i32) (result i32))) (table funcref (elem $f))
          (global $g (ref $t) (ref.func $f)) (func $init) (start $init)
          (func $f (export "f") (type $t) (i32.add (local.get 0) (i32.const 1)))
          (func (export "all") (type $t)
            (call_ref $t (call_indirect (type $t) (call $f (local.get 0)) (i32.const 0)) (global.get $g))))"#,
    );
    module.rename_function("f", "next").unwrap();
    module.rename_function("init", "f").unwrap();
    assert_eq!(module.rename_function("gone", "x"), Err(Error::NoSuchItem(ItemKind::Function, "gone".into())));
    for bad in ["next", "", "a\0b"] {
        assert!(matches!(module.rename_function("f", bad), Err(Error::BadName { .. })), "{bad:?}");
    }
    let mut running = Running::new(&module);
    assert_eq!((running.call("f", 1), running.call("all", 1)), (2, 4));
}

#[test]
fn a_pass_that_cannot_run_changes_nothing_and_says_why() {
    let mut module =
        parse(r#"(module (func $f (export "f") (param i32) (result i32) (nop) (i32.eqz (i32.eqz (local.get 0)))))"#);
    let before = module.to_bytes().unwrap();
    let mut message =
        |passes: &[&str], options: &PassOptions| module.run_passes_with(passes, options).unwrap_err().to_string();
    let plain = PassOptions::default();
    assert_eq!(message(&["vacum"], &plain), "Binaryen has no pass `vacum`; did you mean `vacuum`?");
    assert!(message(&[""], &plain).starts_with("Binaryen has no pass ``"));
    assert_eq!(
        message(&["vacuum", "dfo"], &plain),
        "the pass `dfo` needs flat code: run the pass `flatten` just before it"
    );
    let missing = PassOptions { arguments: vec![("extract-function".into(), "g".into())], ..plain };
    assert!(message(&["extract-function"], &missing).contains("could not find the function to extract"));
    assert_eq!(module.to_bytes().unwrap(), before);
    module.run_passes(&["flatten", "dfo"]).unwrap();
    assert_eq!(Running::new(&module).call("f", 9), 1);
}

#[test]
fn deep_nesting_needs_no_stack_from_the_caller() {
    let depth = 30_000;
    let body = "i32.const 1 i32.add ".repeat(depth);
    let nest = format!("{} {}", "local.get 0 if ".repeat(depth / 10), "end ".repeat(depth / 10));
    let mut module =
        parse(&format!(r#"(module (func (export "f") (param i32) (result i32) {nest} local.get 0 {body}))"#));
    assert_eq!(Running::new(&module).call("f", 1), 30_001);
    module.optimize(OptLevel::O1).unwrap();
    assert_eq!(Running::new(&module).call("f", 1), 30_001);
}

#[test]
fn threads_do_not_see_each_others_options() {
    let compile = |level: OptLevel| {
        let mut module = parse(
            r#"(module (func $add (param i32) (result i32) (i32.add (i32.mul (local.get 0) (local.get 0)) (i32.const 1)))
              (func (export "f") (param i32) (result i32) (call $add (call $add (local.get 0)))))"#,
        );
        module.optimize(level).unwrap();
        module.run_passes(&["vacuum"]).unwrap();
        module.to_bytes().unwrap()
    };
    let alone = LEVELS.map(compile);
    assert_ne!(alone[0], alone[3]);
    let together =
        std::thread::scope(|scope| LEVELS.map(|level| scope.spawn(move || compile(level))).map(|t| t.join().unwrap()));
    assert_eq!(together, alone);
}

#[test]
#[allow(unsafe_code, reason = "only the C API can make an invalid module")]
fn invalid_code_from_the_c_api_is_an_error() {
    use reed_binaryen_sys as bn;
    let mut module = Module::new();
    let (raw, nothing) = (module.as_raw(), std::ptr::null_mut());
    // SAFETY: the module is live, and the empty lists are not read.
    unsafe {
        let call = bn::BinaryenCall(raw, c"missing".as_ptr(), nothing, 0, bn::BinaryenTypeNone());
        bn::BinaryenAddFunction(
            raw,
            c"f".as_ptr(),
            bn::BinaryenTypeNone(),
            bn::BinaryenTypeNone(),
            nothing.cast(),
            0,
            call,
        );
    }
    assert!(module.optimize(OptLevel::O2).unwrap_err().to_string().contains("call target must exist"));
    assert!(matches!(module.to_bytes(), Err(Error::Invalid(_))));
}
