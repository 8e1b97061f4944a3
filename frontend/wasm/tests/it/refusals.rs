//! Modules that cannot be lifted.

use crate::try_lift;
use reed_lift::lift;
use reed_mir::codes::{INVALID_WASM, UNSUPPORTED_WASM};

#[test]
fn proposals_are_named() {
    for (wat, proposal) in [
        ("(func try catch_all end)", "legacy exception handling"),
        ("(type $f (func)) (type (cont $f))", "stack switching"),
        ("(memory 1 (pagesize 1))", "custom page sizes"),
        ("(global (shared i32) (i32.const 0))", "shared-everything threads"),
        ("(func (result i64 i64) (i64.mul_wide_u (i64.const 1) (i64.const 2)))", "wide arithmetic"),
        ("(component)", "component model"),
    ] {
        let error = try_lift(wat).unwrap_err();
        assert!(error.code == UNSUPPORTED_WASM && error.message.contains(proposal), "{error}");
    }
}

#[test]
fn errors_in_text_mark_the_word() {
    for (wat, message, word) in [
        ("(func (i32.bogus))", "unknown operator", "i32.bogus"),
        ("(func (call $nobody))", "$nobody", "$nobody"),
        (
            r#"(import "a" "b" (func)) (func) (func nop (drop (i64.eqz (i32.const 1))))"#,
            "in function 2: type mismatch",
            "i64.eqz",
        ),
        ("(func (result i32) nop)", "in function 0: type mismatch", "func"),
    ] {
        let error = try_lift(wat).unwrap_err();
        assert!(error.code == INVALID_WASM && error.message.contains(message), "{error}");
        assert_eq!(&wat[error.span().unwrap().range().bytes()], word);
    }
}

#[test]
fn errors_in_a_binary_give_the_offset() {
    let error = lift(b"\0asm\x01\0\0\0\x01\x04\x01\x60\0\0\x03\x02\x01\0\x0a\x05\x01\x03\0\x1a\x0b").unwrap_err();
    assert!(error.message.contains("function 0"), "{error}");
    assert_eq!(error.notes, ["at offset 0x17"]);
    assert!(lift(b"#!/bin/sh").unwrap_err().message.contains("does not start with"));
}

#[test]
fn the_first_fault_is_the_one_reported() {
    let bytes = wat::parse_str(format!("{}{}", "(func)".repeat(300), "(func drop)".repeat(300))).unwrap();
    assert!(lift(&bytes).unwrap_err().message.contains("in function 300:"));
}

#[test]
#[ignore = "needs half a minute and a gigabyte"]
fn quadratic_ssa_is_refused() {
    let count = 20_000;
    let each = |code: &str| (1..=count).map(|local| code.replace('N', &local.to_string())).collect::<String>();
    let parts = ["(local i32)", "local.get 0 if i32.const 1 local.set N ", "end ", "local.get N drop "].map(each);
    let error = try_lift(&format!("(func (param i32) {})", parts.concat())).unwrap_err();
    assert!(error.message.contains("in function 0 pass more than"), "{error}");
}
