//! What the lifter makes of a module. Whether the result behaves alike is for the `.wast` scripts to say.

mod generated;
mod refusals;
mod sections;

use reed_diag::{Diagnostic, FileId, SourceFile};
use reed_lift::Lifted;
use reed_mir::verify::{Level, verify};

fn try_lift(wat: &str) -> Result<Lifted, Diagnostic> {
    reed_lift::lift_text(FileId(0), &SourceFile::new("input.wat", wat))
}

#[track_caller]
fn lift(wat: &str) -> Lifted {
    let lifted = try_lift(wat).unwrap();
    assert_eq!(verify(&lifted.module, Level::Valid), Ok(()));
    lifted
}

fn mir(wat: &str) -> String {
    reed_mir::text::print(&lift(wat).module)
}

#[test]
fn locals_become_block_parameters() {
    insta::assert_snapshot!(mir(r#"
        (func $factorial (export "factorial") (param $n i64) (result i64) (local $product i64)
          (local.set $product (i64.const 1))
          (block $done
            (loop $again
              (br_if $done (i64.eqz (local.get $n)))
              (local.set $product (i64.mul (local.get $product) (local.get $n)))
              (local.set $n (i64.sub (local.get $n) (i64.const 1)))
              (br $again)
              (drop (i32.const 0))))
          (local.get $product))"#));
}

#[test]
fn a_call_gets_the_handlers_that_can_catch() {
    insta::assert_snapshot!(mir("
        (tag $first (param i32)) (tag $second)
        (func $f (result i32)
          (block $other
            (try_table (result i32) (catch $first 1) (catch_all $other) (catch $second $other)
              (block $inner (result i32)
                (try_table (result i32) (catch $first $inner) (call $f))))
            (return))
          (i32.const -1))"));
}

#[test]
fn casts_refine_the_type_on_each_side() {
    insta::assert_snapshot!(mir("
        (type $box (struct (field $value i32)))
        (func $f (param anyref) (result (ref any))
          (block $is_box (result (ref null $box))
            (return (br_on_cast $is_box anyref (ref null $box) (local.get 0))))
          (ref.i31 (struct.get $box $value)))"));
}

#[test]
fn equivalent_types_become_one() {
    let module = lift(
        "
        (rec (type $a (struct (field (ref null $a)))) (type $b (func)))
        (rec (type $c (struct (field (ref null $c)))) (type $d (func)))
        (type $alone (struct (field (ref null $c))))
        (global (ref $a) (struct.new_default $c))",
    )
    .module;
    assert_eq!(module.types.values().map(|def| def.name.as_str()).collect::<Vec<_>>(), ["a", "b", "alone"]);
}

#[test]
fn deep_nesting_does_not_recurse() {
    let depth = 20_000;
    let wat = format!("(func (param i32) {} {})", "local.get 0 if loop ".repeat(depth), "end end ".repeat(depth));
    assert_eq!(lift(&wat).module.bodies().map(|(_, body)| body.blocks.len()).sum::<usize>(), 3 * depth + 1);
}
