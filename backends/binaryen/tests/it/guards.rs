//! Code that Binaryen 117 gets wrong when left to itself.

use wasmtime::Trap;

use crate::*;

fn at_every_level(text: &str, expected: i32) {
    for level in LEVELS {
        let mut module = parse(text);
        module.optimize(level).unwrap();
        assert_eq!(Running::new(&module).call("f", 0), expected, "{level:?}");
    }
}

#[test]
fn an_indirect_call_reaches_a_subtype() {
    at_every_level(
        r#"(module (type $base (sub (func (result i32)))) (type $derived (sub $base (func (result i32))))
          (func $seven (type $derived) (i32.const 7)) (table funcref (elem $seven))
          (func (export "f") (param i32) (result i32) (call_indirect (type $base) (i32.const 0))))"#,
        7,
    );
}

#[test]
fn an_indirect_call_reaches_an_entry_that_growth_added() {
    at_every_level(
        r#"(module (func $seven (result i32) (i32.const 7)) (table 0 funcref) (elem declare func $seven)
          (func (export "f") (param i32) (result i32)
            (drop (table.grow (ref.func $seven) (i32.const 1)))
            (call_indirect (result i32) (i32.const 0))))"#,
        7,
    );
}

#[test]
fn a_relaxed_instruction_is_left_to_the_engine() {
    at_every_level(
        r#"(module (func (export "f") (param i32) (result i32)
          (i32.trunc_f32_s (f32x4.extract_lane 0
            (f32x4.relaxed_madd (v128.const f32x4 2 0 0 0) (v128.const f32x4 3 0 0 0) (v128.const f32x4 10 0 0 0))))))"#,
        16,
    );
}

#[test]
fn an_access_through_null_traps_as_such_after_its_operands() {
    let mut running = Running::new(&parse(
        r#"(module (type $cell (struct (field (mut i32)))) (global $seen (mut i32) (i32.const 0))
          (func (export "f") (param i32) (result i32)
            (struct.set $cell 0 (ref.null $cell) (block (result i32) (global.set $seen (i32.const 1)) (i32.const 2)))
            (i32.const 0))
          (func (export "seen") (param i32) (result i32) (global.get $seen)))"#,
    ));
    assert_eq!(running.try_call("f", 0).unwrap_err().downcast_ref(), Some(&Trap::NullReference));
    assert_eq!(running.call("seen", 0), 1);
}
