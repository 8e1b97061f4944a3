//! Function bodies are as tight as a person would write them.

use crate::{emit, lift, parse};
use reed_mir::*;
use wasmparser::{KnownCustom, Operator, Parser, Payload};

const ITEMS: &str = "(type $s (struct (field i32))) (memory 1) (global (mut i32) (i32.const 0))
    (func $f (param i32) (result i32) local.get 0) (func $take (param (ref $s)))
    (func $two (result i32 i32) unreachable) (tag $t (param i32))";

fn operators(bytes: &[u8]) -> Vec<Operator<'_>> {
    let bodies = Parser::new(0).parse_all(bytes).filter_map(|payload| match payload.unwrap() {
        Payload::CodeSectionEntry(body) => Some(body),
        _ => None,
    });
    bodies.last().unwrap().get_operators_reader().unwrap().into_iter().map(Result::unwrap).collect()
}

fn check(signature: &str, input: &str, expected: &str) {
    let module = |code| format!("(module {ITEMS} (func {signature} {code}))");
    let actual = emit(&lift(&module(input)), &BackendOptions::default());
    let expected = wat::parse_str(module(expected)).unwrap();
    assert!(operators(&actual) == operators(&expected), "{}", wasmprinter::print_bytes(&actual).unwrap());
}

fn unchanged(signature: &str, code: &str) {
    check(signature, code, code);
}

#[test]
fn a_rotated_loop_ends_in_one_br_if_and_copies_nothing() {
    unchanged(
        "(param i32) (result i32) (local i32)",
        "loop  local.get 1 local.get 0 i32.load i32.sub local.set 1
               local.get 0 i32.const 4 i32.sub local.tee 0 br_if 0  end  local.get 1",
    );
}

#[test]
fn a_condition_is_inverted_and_not_wrapped() {
    check(
        "(param i32 i32)",
        "block  loop  local.get 0 call $f local.get 1 i32.lt_s br_if 1  br 0  end  end  i32.const 1 global.set 0",
        "loop  local.get 0 call $f local.get 1 i32.ge_s br_if 0  end  i32.const 1 global.set 0",
    );
}

#[test]
fn an_ordered_float_comparison_is_never_inverted() {
    check(
        "(param f32 f32)",
        "block  loop  local.get 0 local.get 1 f32.lt br_if 1  br 0  end  end  i32.const 1 global.set 0",
        "loop  local.get 0 local.get 1 f32.lt i32.eqz br_if 0  end  i32.const 1 global.set 0",
    );
}

#[test]
fn a_merged_value_is_the_result_of_its_if() {
    check(
        "(param i32) (result i32) (local i32)",
        "local.get 0 if  i32.const 5 call $f local.set 1  else  i32.const 7 local.set 1  end  local.get 1 call $f",
        "local.get 0 if (result i32)  i32.const 5 call $f  else  i32.const 7  end  call $f",
    );
}

#[test]
fn a_value_waits_on_the_stack_under_a_store() {
    check(
        "(param i32) (result i32) (local i32)",
        "local.get 0 i32.load local.set 1  local.get 0 i32.const 9 i32.store  local.get 1",
        "local.get 0 i32.load  local.get 0 i32.const 9 i32.store",
    );
}

#[test]
fn a_read_does_not_move_below_a_write() {
    check(
        "(param i32) (result i32) (local i32)",
        "global.get 0 local.set 1  local.get 0 call $f local.get 1 i32.sub",
        "global.get 0 local.set 1  local.get 0 call $f local.get 1 i32.sub",
    );
}

#[test]
fn locals_are_reused() {
    check(
        "(local i32 i32)",
        "i32.const 1 call $f local.tee 0 local.get 0 i32.store  i32.const 2 call $f local.tee 1 local.get 1 i32.store",
        "i32.const 1 call $f local.tee 0 local.get 0 i32.store  i32.const 2 call $f local.tee 0 local.get 0 i32.store",
    );
}

#[test]
fn a_reference_stays_non_nullable_where_that_validates() {
    unchanged("(local (ref $s))", "struct.new_default $s local.tee 0 call $take  local.get 0 call $take");
}

#[test]
fn the_first_of_several_results_stays_on_the_stack() {
    unchanged("(result i32) (local i32)", "call $two local.set 0  call $f  local.get 0 i32.sub");
}

#[test]
fn calls_share_the_block_of_their_handler() {
    unchanged(
        "(param i32) (result i32)",
        "block (result i32)
           try_table (result i32) (catch $t 0)  local.get 0 i32.load call $f  end  drop
           try_table (result i32) (catch $t 0)  i32.const 2 call $f  end  return
         end  call $f",
    );
}

#[test]
fn a_constant_that_several_branches_pass_is_stored_once() {
    unchanged(
        "(param i32) (local i32)",
        "local.get 0 i32.load i32.eqz  i32.const 7 local.set 1  if
                local.get 0 call $f br_if 0  local.get 0 i32.load8_u br_if 0
                local.get 0 call $f local.set 1
         end  local.get 0 local.get 1 i32.store",
    );
}

#[test]
fn a_long_else_if_chain_does_not_nest() {
    let arms: String = (0..3_000)
        .map(|arm| format!("local.get 0 i32.const {arm} i32.lt_u if i32.const {arm} global.set 0 else "))
        .collect();
    let wat = format!("(module {ITEMS} (func (param i32) {arms} {} i32.const 0 call $f drop))", "end ".repeat(3_000));
    let bytes = emit(&lift(&wat), &BackendOptions::default());
    let depths = operators(&bytes).into_iter().scan(0, |depth, operator| {
        *depth += i32::from(matches!(operator, Operator::If { .. } | Operator::Block { .. }))
            - i32::from(operator == Operator::End);
        Some(*depth)
    });
    assert!(depths.max().unwrap() < 50);
}

#[test]
fn checks_and_cold_blocks_are_hinted_unless_size_matters() {
    let mut module = parse("func fail(%site: i32) {\n unreachable\n}");
    let mut b = Builder::new(&[Type::I32; 2]);
    let site = b.int(IntType::I32, 0);
    b.inst(Op::PanicIf, Imm::Func(FuncId::new(0)), &[b.param(0), site], Type::Void);
    let (usual, rare) = (b.block(), b.block());
    b.branch(b.param(1), usual, rare);
    b.switch_to(usual);
    b.ret(&[]);
    b.switch_to(rare);
    b.body.blocks[rare].cold = true;
    b.unreachable();
    module.add_function("f", &[Type::I32; 2], &[], Some(b.finish()));

    let hinted = |goal| {
        let bytes = emit(&module, &BackendOptions { goal, ..Default::default() });
        let (mut hints, mut start) = (Vec::new(), 0);
        for payload in Parser::new(0).parse_all(&bytes) {
            match payload.unwrap() {
                Payload::CustomSection(section) if let KnownCustom::BranchHints(functions) = section.as_known() => {
                    hints.extend(functions.into_iter().flat_map(|function| function.unwrap().hints).flatten());
                }
                Payload::CodeSectionEntry(body) => start = body.range().start,
                _ => {}
            }
        }
        hints.iter().map(|hint| (bytes[start + hint.func_offset as usize], hint.taken)).collect::<Vec<_>>()
    };
    let (r#if, br_if) = (0x04, 0x0d);
    assert_eq!(hinted(Goal::Speed), [(r#if, false), (br_if, true)]);
    assert_eq!(hinted(Goal::Size), []);
}
