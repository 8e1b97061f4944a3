//! Inputs whose size would overflow a stack or pass a limit of engines.

use crate::{BACKENDS, check_results, emit, lift};
use reed_mir::*;
use wasmparser::{Operator, Parser, Payload};

fn with_run(mut module: Module, build: impl FnOnce(&mut Builder)) -> Module {
    let mut b = Builder::new(&[Type::I32]);
    build(&mut b);
    let id = module.add_function("run", &[Type::I32], &[Type::I32], Some(b.finish()));
    module.export("run", Item::Func(id));
    module
}

fn int(b: &mut Builder, value: i32) -> Value {
    b.body.constant(Const::I32(value))
}

#[test]
fn a_long_operator_chain_needs_no_stack() {
    let module = with_run(Module::default(), |b| {
        let sum = (0..50_000).fold(b.param(0), |sum, _| b.op(Op::I32Add, &[sum, b.param(0)]));
        b.ret(&[sum]);
    });
    check_results(&module, &[(3, 150_003)]);
}

#[test]
fn a_high_dominator_tree_needs_no_stack() {
    let module = with_run(Module::default(), |b| {
        let count = b.variable(Type::I32, None);
        for bound in 0..15_000 {
            let (bump, next, bound, one) = (b.block(), b.block(), int(b, bound), int(b, 1));
            let is_above = b.op(Op::I32GtS, &[b.param(0), bound]);
            b.branch(is_above, bump, next);
            b.switch_to(bump);
            let old = b.get(count);
            let new = b.op(Op::I32Add, &[old, one]);
            b.set(count, new);
            b.jump(next, &[]);
            b.switch_to(next);
        }
        let count = b.get(count);
        b.ret(&[count]);
    });
    for backend in BACKENDS {
        emit(backend, &module, &BackendOptions::default());
    }
}

#[test]
fn a_long_else_if_chain_picks_the_right_arm() {
    // The chain counts down in a loop, so that arms both leave and repeat.
    let module = with_run(Module::default(), |b| {
        let (header, exit) = (b.block(), b.block());
        let [left, result] = [header, exit].map(|block| b.body.add_param(block, Type::I32));
        b.jump(header, &[b.param(0)]);
        b.switch_to(header);
        for arm in 0..1_000 {
            let (next, bound, less, square) = (b.block(), int(b, arm), int(b, arm - 1), int(b, arm * arm));
            let matches = b.op(Op::I32Eq, &[left, bound]);
            b.branch(matches, if arm % 3 == 0 { Edge::new(exit, &[square]) } else { Edge::new(header, &[less]) }, next);
            b.switch_to(next);
        }
        b.jump(exit, &[left]);
        b.switch_to(exit);
        b.ret(&[result]);
    });
    check_results(&module, &[(0, 0), (5, 9), (998, 996 * 996), (999, 999 * 999), (1_000, 1_000)]);
}

#[test]
fn a_switch_with_many_arms_picks_the_right_one() {
    let module = with_run(Module::default(), |b| {
        let merge = b.block();
        let result = b.body.add_param(merge, Type::I32);
        let edges: Vec<Edge> = (0..2_000).map(|arm| Edge::new(merge, &[int(b, arm * 3)])).collect();
        b.terminate(Op::Switch, Imm::None, &[b.param(0)], edges);
        b.switch_to(merge);
        b.ret(&[result]);
    });
    check_results(&module, &[(0, 0), (1_234, 3_702), (1_999, 5_997), (-1, 5_997)]);
}

/// Checks the results, and that no `array.new_fixed` is too long for V8.
fn check_literal(wat: &str, cases: &[(i32, i32)]) {
    let module = lift(wat);
    check_results(&module, cases);
    for backend in BACKENDS {
        let bytes = emit(backend, &module, &BackendOptions::default()).bytes;
        let mut readers = Vec::new();
        for payload in Parser::new(0).parse_all(&bytes) {
            match payload.unwrap() {
                Payload::CodeSectionEntry(body) => readers.push(body.get_operators_reader().unwrap()),
                Payload::GlobalSection(globals) => {
                    readers.extend(globals.into_iter().map(|global| global.unwrap().init_expr.get_operators_reader()));
                }
                _ => {}
            }
        }
        let mut operators = readers.into_iter().flatten().flatten();
        assert!(!operators.any(|operator| matches!(operator, Operator::ArrayNewFixed { array_size: 10_001.., .. })));
    }
}

fn constants() -> String {
    (0..10_000).map(|item| format!("(i32.const {}) ", item * 2)).collect()
}

#[test]
fn a_long_literal_of_numbers_comes_from_a_data_segment() {
    let wat = format!(
        r#"(module (type $a (array (mut i16))) (func (export "run") (param i32) (result i32)
            (array.get_u $a (array.new_fixed $a 10001 {} (i32.add (local.get 0) (i32.const 5))) (local.get 0))))"#,
        constants()
    );
    check_literal(&wat, &[(0, 0), (9_999, 19_998), (10_000, 10_005)]);
}

#[test]
fn a_long_literal_of_references_is_filled_item_by_item() {
    let items = "(local.get 1) ".repeat(10_000);
    let wat = format!(
        r#"(module (type $a (array (mut (ref i31)))) (func (export "run") (param i32) (result i32) (local (ref i31))
            (local.set 1 (ref.i31 (i32.const 4)))
            (i31.get_s (array.get $a (array.new_fixed $a 10002 {items} (ref.i31 (local.get 0)) (local.get 1)) (local.get 0)))))"#
    );
    check_literal(&wat, &[(0, 4), (10_000, 10_000), (10_001, 4)]);
}

#[test]
fn a_long_literal_in_a_global_is_ready_before_the_start_function() {
    let wat = format!(
        r#"(module (type $a (array i32)) (type $s (struct (field (ref $a))))
            (global $table (ref $a) (array.new_fixed $a 10001 {} (i32.const 77)))
            (global $holder (ref $s) (struct.new $s (global.get $table)))
            (global $length (mut i32) (i32.const 0))
            (func $start (global.set $length (array.len (global.get $table)))) (start $start)
            (func (export "run") (param i32) (result i32)
              (i32.add (global.get $length) (array.get $a (struct.get $s 0 (global.get $holder)) (local.get 0)))))"#,
        constants()
    );
    check_literal(&wat, &[(1, 10_003), (10_000, 10_078)]);
}

#[test]
fn too_many_live_values_are_refused_by_name() {
    let module = with_run(lift("(module (memory 1))"), |b| {
        let access = Imm::Access(Access::natural(Op::I32Load, 0));
        let loads: Vec<Value> = (0..50_001).map(|_| b.inst(Op::I32Load, access, &[b.param(0)], Type::I32)).collect();
        let next = b.block();
        b.jump(next, &[]);
        b.switch_to(next);
        loads.iter().for_each(|&value| _ = b.inst(Op::I32Store, access, &[value, value], Type::Void));
        b.ret(&[b.param(0)]);
    });
    for backend in BACKENDS {
        let Err(BackendError::TooLarge(message)) = backend.emit(&module, &BackendOptions::default()) else {
            panic!("{} accepted the function", backend.name());
        };
        assert_eq!(message, "function `run` has 50002 locals, and WebAssembly engines accept at most 50000");
    }
}
