//! The sections around the code.

use crate::{emit, lift, parse};
use reed_encoder::Encoder;
use reed_mir::*;
use wasmparser::{Validator, WasmFeatures};

const EVERYTHING: &str = r#"(module $all
  (type $unary (func (param i32) (result i32)))
  (rec (type $node (sub (struct (field $next (ref null $list))))) (type $list (array (mut (ref null $node)))))
  (type $thunk (func))
  (import "host" "limit" (global $limit i32))
  (import "host" "log" (func $log (type $thunk)))
  (table $calls 2 funcref)
  (memory $heap 1 4)
  (tag $oops (type $thunk))
  (global $next (mut i32) (i32.add (global.get $limit) (i32.const 8)))
  (export "id" (func $id))
  (start $init)
  (elem $first (i32.const 0) func $id $log)
  (func $id (type $unary) (param $x i32) (result i32) local.get $x)
  (func $init (type $thunk) data.drop $spare)
  (data $text (i32.const 16) "hi")
  (data $spare "more"))"#;

#[test]
fn a_tight_module_comes_back_byte_for_byte() {
    let actual = emit(&lift(EVERYTHING), &BackendOptions::default());
    let expected = wat::parse_str(EVERYTHING).unwrap();
    assert_eq!(wasmprinter::print_bytes(&actual).unwrap(), wasmprinter::print_bytes(&expected).unwrap());
    assert!(actual.len() <= expected.len());
}

#[test]
fn stripping_leaves_no_names() {
    let bytes = emit(&lift(EVERYTHING), &BackendOptions { strip: true, ..Default::default() });
    assert!(!wasmprinter::print_bytes(&bytes).unwrap().contains('$'));
}

#[test]
fn imports_are_numbered_first() {
    let mut module = parse("export func own() {\n return\n}");
    let late = module.add_function("late", &[], &[], None);
    module.import("host", "late", Item::Func(late));
    let text = wasmprinter::print_bytes(emit(&module, &BackendOptions { strip: true, ..Default::default() })).unwrap();
    assert!(text.contains(r#"(export "own" (func 1))"#), "{text}");
}

fn without_features(kept: &[Feature]) -> BackendOptions {
    let disabled = Feature::OPTIONAL.iter().filter(|feature| !kept.contains(feature));
    BackendOptions {
        features: disabled.fold(Features::default(), |rest, &feature| rest.without(feature)),
        ..Default::default()
    }
}

#[test]
fn code_that_needs_no_feature_uses_none() {
    let module = lift(
        r#"(module (table 1 funcref) (memory 1) (elem (i32.const 0) $f) (data (i32.const 0) "x")
           (func $f (param i32) (result i32)
             (select (call_indirect (result i32) (i32.const 0)) (i32.const 1) (local.get 0))))"#,
    );
    let bytes = emit(&module, &without_features(&[]));
    Validator::new_with_features(WasmFeatures::WASM1).validate_all(&bytes).unwrap();
}

#[test]
fn function_references_are_untyped_without_their_feature() {
    let module = lift(
        r#"(module (table 2 funcref) (elem declare func $f) (func $f (local funcref)
             (table.set (i32.const 0) (local.tee 0 (ref.func $f))) (table.set (i32.const 1) (local.get 0))))"#,
    );
    let bytes = emit(&module, &without_features(&[Feature::ReferenceTypes, Feature::BulkMemory]));
    Validator::new_with_features(WasmFeatures::WASM2).validate_all(&bytes).unwrap();
}

#[test]
fn an_op_of_a_disabled_feature_is_refused_by_name() {
    let module = lift("(module (func (param i32) (result i32) (i32.extend8_s (local.get 0))))");
    let error = Encoder.emit(&module, &without_features(&[])).unwrap_err();
    assert_eq!(error.to_string(), "it cannot express `i32.extend8_s` without the `sign-extension` feature");
}

#[test]
fn a_check_is_refused_by_name() {
    let module = parse("func f(%x: i32) -> i32 {\n %sum = add_safe.u8 %x, 1\n return %sum\n}");
    let error = Encoder.emit(&module, &BackendOptions::default()).unwrap_err();
    assert_eq!(error.to_string(), "it cannot express `add_safe`, which `legalize` removes");
}

#[test]
fn too_many_parameters_are_refused_by_name() {
    let mut module = Module::default();
    let wide = module.add_function("wide", &[Type::I32; 1_001], &[], None);
    module.import("host", "wide", Item::Func(wide));
    let expected = "function `wide` has 1001 parameters, and WebAssembly engines accept at most 1000";
    assert_eq!(Encoder.emit(&module, &BackendOptions::default()), Err(BackendError::TooLarge(expected.into())));
}
