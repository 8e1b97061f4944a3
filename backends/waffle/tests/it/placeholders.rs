//! What waffle cannot say comes out whole, and what it can say is optimised by it.

use crate::{BACKENDS, check_results, emit, lift};
use reed_mir::*;
use reed_waffle::Waffle;

fn text(module: &Module) -> String {
    wasmprinter::print_bytes(emit(&Waffle, module, &BackendOptions::default()).bytes).unwrap()
}

#[test]
fn waffle_folds_constants_and_merges_repeated_work() {
    let text = text(&lift(
        "(module (func (param i32) (result i32)
           (i32.sub (i32.mul (local.get 0) (i32.add (i32.const 40) (i32.const 2)))
                    (i32.clz (i32.popcnt (local.get 0))))
           (i32.xor (i32.popcnt (local.get 0)))))",
    ));
    assert!(text.contains("i32.const 42") && !text.contains("i32.add"), "{text}");
    assert_eq!(text.matches("i32.popcnt").count(), 1, "{text}");
}

#[test]
fn work_before_a_loop_stays_before_it() {
    let text = text(&lift(
        "(module (memory 1) (func (param i32 i32) (local i32)
           (local.set 2 (i32.mul (local.get 0) (local.get 0)))
           (loop (i32.store (local.get 1) (local.get 2))
                 (br_if 0 (local.tee 1 (i32.sub (local.get 1) (i32.const 4)))))))",
    ));
    assert!(text.find("i32.mul").unwrap() < text.find("loop").unwrap(), "{text}");
}

#[test]
fn a_loop_variable_needs_no_copy_and_no_spare_local() {
    let text = text(&lift(
        "(module (memory 1) (func (param i32)
           (loop (i32.store (local.get 0) (i32.const 1))
                 (br_if 0 (local.tee 0 (i32.load (local.get 0)))))))",
    ));
    assert!(!text.contains("local.set") && !text.contains("(local i32"), "{text}");
}

#[test]
fn for_speed_a_loop_branches_to_its_exit_and_falls_into_its_body() {
    let module = lift(
        "(module (memory 1) (func (param i32)
           (loop (if (i32.lt_u (i32.load (local.get 0)) (i32.const 9))
             (then (local.set 0 (i32.load offset=4 (local.get 0))) (br 1))))))",
    );
    for backend in BACKENDS {
        let bytes = emit(backend, &module, &BackendOptions { goal: Goal::Speed, ..Default::default() }).bytes;
        let text = wasmprinter::print_bytes(bytes).unwrap();
        assert!(text.contains("i32.ge_u") && !text.contains("i32.eqz"), "{text}");
    }
}

#[test]
fn wide_offsets_atomics_and_tail_calls_survive() {
    let text = text(&lift(
        "(module (memory i64 1 1 shared)
           (func $f (param i64) (result i32)
             (drop (i32.atomic.rmw.add (local.get 0) (i32.load offset=0x100000000 (local.get 0))))
             (return_call $f (local.get 0))))",
    ));
    for expected in ["i32.load offset=4294967296", "i32.atomic.rmw.add", "return_call $f"] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn subtypes_merge_into_their_supertype() {
    let module = lift(
        r#"(module (type $base (sub (struct (field i32)))) (type $more (sub $base (struct (field i32) (field i32))))
           (func $field (param (ref $base)) (result i32) (struct.get $base 0 (local.get 0)))
           (func (export "run") (param i32) (result i32)
             (call $field (if (result (ref $base)) (local.get 0)
               (then (struct.new $more (i32.const 7) (i32.const 8))) (else (struct.new $base (i32.const 9)))))))"#,
    );
    check_results(&module, &[(1, 7), (0, 9)]);
}

#[test]
fn each_handler_gets_its_own_payload() {
    let module = lift(
        r#"(module (tag $one (param i32)) (tag $two (param i64 i32)) (tag $other)
           (func $pick (param i32) (result i32 i32)
             (if (i32.eq (local.get 0) (i32.const 1)) (then (throw $one (i32.const 10))))
             (if (i32.eq (local.get 0) (i32.const 2)) (then (throw $two (i64.const 20) (i32.const 3))))
             (if (i32.eq (local.get 0) (i32.const 3)) (then (throw $other)))
             (i32.const 10) (i32.const 3))
           (func (export "run") (param i32) (result i32)
             (block $again
               (try_table (catch $other $again)
                 (throw_ref (block $any (result exnref)
                   (block $two (result i64 i32)
                     (return (block $one (result i32)
                       (try_table (catch $one $one) (catch $two $two) (catch_all_ref $any)
                         (return (i32.sub (call $pick (local.get 0)))))
                       unreachable)))
                   (local.set 0) (return (i32.sub (i32.wrap_i64) (local.get 0)))))))
             (i32.const 99)))"#,
    );
    check_results(&module, &[(0, 7), (1, 10), (2, 17), (3, 99)]);
}

#[test]
fn a_handler_does_not_catch_what_computing_an_operand_throws() {
    let module = lift(
        r#"(module (tag $t)
           (func $positive (param i32) (result i32) (if (i32.eqz (local.get 0)) (then (throw $t))) (i32.sub (local.get 0) (i32.const 1)))
           (func $inner (param i32) (result i32)
             (local.set 0 (call $positive (local.get 0)))
             (block $caught (try_table (catch $t $caught) (return (call $positive (local.get 0)))))
             (i32.const 100))
           (func (export "run") (param i32) (result i32)
             (block $caught (try_table (catch $t $caught) (return (call $inner (local.get 0)))))
             (i32.const 200)))"#,
    );
    check_results(&module, &[(0, 200), (1, 100), (5, 3)]);
}

#[test]
fn sites_point_at_their_instructions_and_change_no_code() {
    let mut module = lift("(module (memory 1) (func $callee (param i32)))");
    let source = module.sources.push(Source { path: "a.reed".into(), hash: 0 });
    let mut b = Builder::new(&[Type::I32]);
    b.set_source("f", source, Position::new(1, 1));
    b.position = Position::new(2, 5);
    let loaded = b.inst(Op::I32Load, Imm::Access(Access::natural(Op::I32Load, 0)), &[b.param(0)], Type::I32);
    b.position = Position::new(3, 9);
    let sum = b.op(Op::I32Add, &[loaded, loaded]);
    b.call(Op::Call, Imm::Func(FuncId::new(0)), &[sum], &[]);
    b.ret(&[]);
    module.add_function("f", &[Type::I32], &[], Some(b.finish()));
    for backend in BACKENDS {
        let Artifact { bytes, sites } = emit(backend, &module, &BackendOptions::default());
        let found: Vec<_> = sites.iter().map(|site| (bytes[site.offset as usize], site.position.line)).collect();
        assert_eq!(found, [(0x28, 2), (0x10, 3)], "{}", backend.name());
        let code = |all_sites| {
            emit(backend, &module, &BackendOptions { goal: Goal::Speed, all_sites, ..Default::default() }).bytes
        };
        assert_eq!(code(true), code(false), "{}", backend.name());
    }
}
