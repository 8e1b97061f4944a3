//! `try_table` and `throw_ref` under the optimiser.

use crate::*;
use reed_binaryen::Error;

const UNIT: &str = r#"(module
  (type $box (struct (field i32)))
  (tag $small (param i32))
  (tag $pair (param i64 (ref $box)))
  (tag $only_caught (param f32))
  (global $saved (mut exnref) (ref.null exn))
  (global $cleanups (mut i32) (i32.const 0))
  (func $risky (param $n i32) (result i32)
    (if (i32.eq (local.get $n) (i32.const 1)) (then (throw $small (i32.const 10))))
    (if (i32.eq (local.get $n) (i32.const 2)) (then (throw $pair (i64.const 20) (struct.new $box (i32.const 3)))))
    (local.get $n))
  (func $with_cleanup (param $n i32) (result i32)
    (block $any (result exnref)
      (return (try_table (result i32) (catch_all_ref $any) (call $risky (local.get $n)))))
    (global.set $cleanups (i32.add (global.get $cleanups) (i32.const 100)))
    (throw_ref))
  (func (export "caught") (param $n i32) (result i32) (local $box i32) (local $step i32)
    (global.set $cleanups (i32.const 0))
    (block $never (result f32 exnref)
      (block $pair (result i64 (ref $box) exnref)
        (block $small (result i32)
          (local.set $step (i32.const 1000))
          (try_table (result i32) (catch $small $small) (catch_ref $pair $pair) (catch_ref $only_caught $never)
            (call $with_cleanup (local.get $n))
            (local.set $step (i32.const 2000)))
          (return (i32.add (local.get $step))))
        (return (i32.add (i32.add (global.get $cleanups)) (local.get $step))))
      (global.set $saved)
      (local.set $box (struct.get $box 0))
      (return (i32.add (i32.add (i32.wrap_i64) (local.get $box)) (global.get $cleanups))))
    (unreachable))
  (func (export "again") (param i32) (result i32)
    (block $pair (result i64 (ref $box))
      (block $other (try_table (catch $pair $pair) (catch_all $other) (throw_ref (global.get $saved))))
      (return (i32.const -1)))
    (return (struct.get $box 0))))"#;

#[test]
fn exceptions_and_their_references_survive_every_level() {
    for level in LEVELS {
        let mut module = parse(UNIT);
        module.optimize(level).unwrap();
        module.optimize(level).unwrap();
        let mut running = Running::new(&module);
        let null = running.try_call("again", 0).unwrap_err();
        assert!(null.is::<wasmtime::Trap>(), "{level:?}: {null:?}");
        assert_eq!([0, 1, 2].map(|n| running.call("caught", n)), [2000, 1110, 123], "{level:?}");
        assert_eq!(running.call("again", 0), 3, "{level:?}");
        assert!(!module.to_text().unwrap().contains("__reed_"), "{level:?}");
    }
}

#[test]
fn a_label_may_take_a_non_null_exception_reference() {
    let mut module = parse(
        r#"(module (tag $t (param i32))
          (func $pass (param (ref exn)) (throw_ref (local.get 0)))
          (func (export "f") (param i32) (result i32)
            (try_table (catch $t 0)
              (call $pass (block $any (result (ref exn))
                (try_table (catch_all_ref $any) (throw $t (local.get 0)))
                (unreachable))))
            (i32.const -1)))"#,
    );
    module.optimize(OptLevel::O3).unwrap();
    assert_eq!(Running::new(&module).call("f", 7), 7);
}

#[test]
fn flow_analysis_through_exception_references_is_refused() {
    let error = parse(UNIT).run_passes(&["gufa"]).unwrap_err();
    assert!(matches!(&error, Error::PassNeeds { needs, .. } if needs.contains("exception references")), "{error}");
}
