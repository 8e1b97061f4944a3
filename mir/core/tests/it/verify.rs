//! Each rule of the verifier, with a module that breaks it.

use crate::parse;
use reed_mir::verify::{Level, verify};
use reed_mir::*;

const PRELUDE: &str = "
    type Cell = struct(fixed: i32, small: mut i8, owner: ref any)
    type Words = array(i32)
    memory min=1
    table things: ref null extern min=1
    global limit: i32 = 1
    tag oops(i64)
    import \"env\" func pair() -> (i32, i64)
    import \"env\" func nothing()
";

#[track_caller]
fn refuses(text: &str, message: &str) {
    let errors = text::parse_str(&format!("{PRELUDE}{}", text.replace(" / ", "\n"))).expect_err(text);
    assert!(errors.contains("E0800") && errors.contains(message), "{text}\n{errors}");
}

#[test]
fn code() {
    for (body, message) in [
        (
            "%1 = i64.add %0, 1 / return",
            "in func f, bb0, `%1 = i64.add %0, 1`: operand 1 has type i32, where i64 is wanted",
        ),
        ("%1 = i32.add %0 / return", "operand count is 1, not 2"),
        ("%1: f32 = i32.eqz %0 / return", "it yields i32, not f32"),
        ("%1 = i32.eqz %0", "does not end in a terminator"),
        ("return / return", "a terminator is the last of its block"),
        ("return %0", "operand count is 1, not 0"),
        ("jump a / a:", "bb1: the block has no instructions"),
        ("top: / jump top", "an edge leads to the entry block"),
        ("%1 = i32.eqz %1 / return", "not defined on every path"),
        (
            "branch %0, a, b / a: / %1 = i32.eqz %0 / jump b / b: / %2 = i32.eqz %1 / return",
            "not defined on every path",
        ),
        ("jump b / a: / %1 = i32.eqz %0 / jump b / b: / %2 = i32.eqz %1 / return", "is in no reachable block"),
        ("jump a / a(%1: i32): / return", "edge 1: argument count is 0, not 1"),
        ("jump a(%0) / a(%1: f64): / return", "argument 1 has type i32, where f64 is wanted"),
        ("branch %0, a / a: / return", "a branch has two edges, not 1"),
        ("switch %0", "at least one edge"),
        ("jump catch_all a / a: / return", "it cannot be a handler"),
        ("call @nothing(), a, b / a: / return / b: / return", "edge 2: it has to be a handler"),
        ("call @nothing(), a, catch_all a / a: / return", "no other predecessor"),
        ("call @nothing(), a, catch @oops b / a: / return / b(%1: i32): / return", "passed value 1 has type i64"),
        ("%1 = call @pair() / %2 = i32.eqz %0 / %3 = pick[0] %1 / return", "directly follows"),
        ("%1 = call @pair() / %2 = pick[2] %1 / return", "only 2 results"),
        ("%1 = call @pair() / %2 = pick[0] %1 / %3 = pick[0] %1 / return", "already picked"),
        ("%1 = call @pair() / %2 = i32.eqz %1 / return", "not a single value"),
        ("return_call @pair()", "result count is 2, not 0"),
        ("global.set @limit 2 / return", "the global is immutable"),
        ("%1 = i32.load align=8 0 / return", "alignment is above"),
        ("%1 = i32.atomic.load align=1 0 / return", "aligned to its size"),
        ("%1 = i32.load offset=0x100000000 0 / return", "does not fit a 32-bit memory"),
        ("%1 = i32.load &slot0 / return", "there is no slot0"),
        ("%1 = i32x4.extract_lane[4] 0 / return", "only 4 lanes"),
        ("%1 = i8x16.shuffle 32 0, 0 / return", "below 32"),
        ("struct.set @Cell[fixed] null, 1 / return", "the field is immutable"),
        ("%1 = struct.get @Cell[small] null / return", "a packed field"),
        ("%1 = struct.new_default @Cell / return", "no default value"),
        ("array.set @Words null, 0, 0 / return", "the field is immutable"),
        ("%1 = struct.new @Words / return", "does not suit `struct.new`"),
        ("call_indirect @4(0) / return", "does not hold functions"),
        ("%1 = narrow.u64 %0 / return", "cannot hold a `u64`"),
        ("%1 = alias %0 / return", "cannot be among a block's instructions"),
        ("return ; scope3:1:1", "there is no scope3"),
    ] {
        let types = "type = func(i64) / type = func() -> (i32, i64) / type = func() / ";
        refuses(&format!("{types}func f(%0: i32) {{ / {body} / }}"), message);
    }
}

#[test]
fn items() {
    for (text, message) in [
        ("func f()", "in func f: it needs a body or an import"),
        ("import \"a\" \"b\" global @limit", "imported and also has a first value"),
        ("import \"a\" \"b\" func @pair", "already imported"),
        ("export \"a\" func @pair / export \"a\" tag @oops", "two exports are named \"a\""),
        ("start @pair", "the start function"),
        ("panic_handler @nothing", "the panic handler takes"),
        ("type A = struct(ref @B) / type B = struct()", "a later type outside its recursion group"),
        ("type A = struct() extends @Cell", "is final"),
        ("type A = open struct(mut ref any) / type B = struct(mut ref eq) extends @A", "does not match its supertype"),
        ("type A = open struct() extends @A", "does not come before it"),
        ("global g: i64 = 1_i32", "result 1 has type i32"),
        ("global g: i32 = [1, 2, i32.div_s]", "cannot be in a constant expression"),
        ("global g: i32 = global.get @g", "has no value yet"),
        ("global m: mut i32 = 0 / global g: i32 = global.get @m", "is mutable"),
        ("global g: ref @Words = array.new_fixed @Words count=4000000000", "too few operands"),
        ("static s size=4 thread_local / global g: i32 = &@s", "thread-local is not constant"),
        ("memory min=2 max=1", "minimum size is above"),
        ("memory min=65537", "above the limit"),
        ("table t: ref func min=1", "needs a first value"),
        ("elem: ref func in @things at 0", "do not fit the table"),
        ("static s size=1 = \"ab\"", "longer than its size"),
        ("static s size=4, 1: &@s", "does not lie inside it"),
    ] {
        refuses(text, message);
    }
}

#[test]
fn a_backend_gets_no_checks_or_irreducible_loops() {
    for (body, message) in [
        ("%1 = add_safe.u8 %0, 1\nreturn", "has to remove it"),
        ("%1 = i32.eqz heap_base\nreturn", "has to remove `heap_base`"),
        ("branch %0, a, b\na:\njump b\nb:\njump a", "a single entry"),
    ] {
        let module = parse(&format!("func f(%0: i32) {{\n{body}\n}}"));
        let errors = verify(&module, Level::Legal).expect_err(body);
        assert!(errors[0].message.contains(message), "{errors:?}");
    }
}

#[test]
fn misuse_of_the_builder_is_named() {
    let check = |build: fn(&mut Builder), expected: &str| {
        let mut b = Builder::new(&[Type::I32]);
        build(&mut b);
        b.ret(&[]);
        let mut module = Module::default();
        module.add_function("made", &[Type::I32], &[], Some(b.finish()));
        assert_eq!(verify(&module, Level::Valid).unwrap_err()[0].to_string(), expected);
    };
    check(
        |b| _ = b.call(Op::Call, Imm::Func(FuncId::new(9)), &[], &[]),
        "in func made, bb0, `call @9()`: there is no func 9",
    );
    check(
        |b| _ = b.op(Op::I32Eqz, &[Value::new(77)]),
        "in func made, bb0, `%1 = i32.eqz %?`: an operand is no value of this function",
    );
    check(
        |b| _ = b.op(Op::I32Load, &[b.param(0)]),
        "in func made, bb0, `%1 = i32.load %0`: `i32.load` takes an immediate of kind Access(4)",
    );
}
