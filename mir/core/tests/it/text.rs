//! Printing and parsing.

use crate::{TOUR, parse};
use reed_mir::*;

#[test]
fn prints_every_construct() {
    insta::assert_snapshot!(text::print(&parse(TOUR)));
}

#[test]
fn printed_text_reads_back_unchanged() {
    let printed = text::print(&parse(TOUR));
    assert_eq!(text::print(&parse(&printed)), printed);
    assert_eq!(text::print(&parse(&format!("\u{feff}{}", printed.replace('\n', "\r\n").replace("  ", "\t")))), printed);
}

#[test]
fn constants_keep_their_bits() {
    let mut rng = fastrand::Rng::with_seed(1);
    let edges = [0, 1, 1 << 31, 1 << 63, u64::MAX, 0x7f80_0000, 0x7fc0_0000, 0x7ff8 << 48, 0xfff0 << 48];
    let mut module = Module::default();
    for bits in edges.into_iter().chain((0..500).map(|_| rng.u64(..))) {
        let vector = Const::V128((u128::from(bits) << 64 | 7).to_le_bytes());
        for constant in
            [Const::I32(bits as i32), Const::I64(bits as i64), Const::F32(bits as u32), Const::F64(bits), vector]
        {
            let init = Some(vec![constant.into()]);
            module.globals.push(Global { name: String::new(), ty: constant.ty(), mutable: false, init });
        }
    }
    assert_eq!(parse(&text::print(&module)).globals, module.globals);
}

#[test]
fn any_name_survives() {
    let names = [
        "",
        "0",
        "a b",
        "min",
        "in",
        "func",
        "type",
        "{",
        "#;",
        "\"\\\r\n",
        "名前",
        "\u{feff}\u{2028}",
        "-x",
        "a.b/c",
        "scope1",
    ];
    let mut module = Module::default();
    for name in names.into_iter().chain(["twin", "twin"]) {
        let memory = module.memories.push(Memory { name: name.into(), ..Memory::default() });
        let source = module.sources.push(Source { path: name.into(), hash: 0 });
        let mut b = Builder::new(&[Type::I32]);
        b.set_source(name, source, Position::new(1, 1));
        let size = b.emit(Op::MemoryGrow, Imm::Memory(memory), &[b.param(0)]);
        b.name(b.param(0), name);
        b.name(size, name);
        b.ret(&[]);
        module.add_function(name, &[Type::I32], &[], Some(b.finish()));
    }
    let read = parse(&text::print(&module));
    assert_eq!((&read.memories, &read.sources), (&module.memories, &module.sources));
    for (id, body) in read.bodies() {
        let name = module.funcs[id].name.as_str();
        assert_eq!(read.funcs[id].name, name);
        assert_eq!(body.names.iter().map(|&(_, text)| body.text(text)).collect::<Vec<_>>(), [name; 2]);
        assert_eq!(body.imm(body.placed().next().unwrap()), Imm::Memory(MemoryId::new(id.index())));
    }
}

#[test]
fn every_op_with_a_fixed_signature_reads_back() {
    let module = parse("memory min=1");
    let regular = |op: &&Op| op.info().signature.is_some() && !op.effects().is_terminator() && !op.effects().floats();
    let mut count = 0;
    for &op in Op::ALL.iter().filter(regular) {
        let imm = match op.info().imm {
            ImmKind::None => Imm::None,
            ImmKind::Lane(lanes) => Imm::Index(u32::from(lanes) - 1),
            ImmKind::Access(_) | ImmKind::AccessLane(_) => Imm::Access(Access::natural(op, 3)),
            _ => continue,
        };
        let signature = typing::signature(&module, op, imm, &[]).unwrap();
        let mut b = Builder::new(&[]);
        let args: Vec<Value> = signature.params.iter().map(|&ty| b.body.zero(ty)).collect();
        b.emit(op, imm, &args);
        b.ret(&[]);
        let mut module = module.clone();
        let func = module.add_function("f", &[], &[], Some(b.finish()));
        let read = parse(&text::print(&module));
        let body = read.funcs[func].body.as_ref().unwrap();
        let inst = body.placed().next().unwrap();
        assert_eq!((body.op(inst), body.imm(inst)), (op, imm));
        count += 1;
    }
    assert!(count > 450, "only {count} ops were tried");
}

#[test]
fn marks_last_uses_on_each_path() {
    let printed = text::print(&parse(
        "func f(%0: i32, %1: i32) -> i32 {
           branch %0, left, right
         left:
           return %1
         right:
           %again = i32.eqz %1
           branch %again, right, out
         out:
           return 0
         }",
    ));
    for line in ["branch %0!,", "return %1!", "i32.eqz %1\n", "branch %2!,"] {
        assert!(printed.contains(line), "{line} is not in {printed}");
    }
}

#[test]
fn draws_a_graph() {
    insta::assert_snapshot!(text::dot(&parse(TOUR), &[FuncId::new(6)]));
}

#[test]
fn errors_point_at_the_fault() {
    for (text, message, place) in [
        ("mir 2", "format version 2", "1:5"),
        ("function f() {", "expected a declaration", "1:1"),
        ("func f() {\nreturn", "has no `}`", "1:1"),
        ("func 1 f() {\nreturn\n}", "this is func 0", "1:6"),
        ("func f() {\n%0 = i32.ad 1, 2\n}", "did you mean `i32.add`", "2:6"),
        ("func f() {\n%0 = add_safe 1, 2\n}", "as in `add_safe.u32`", "2:6"),
        ("func f() {\n%0 = i32.eqz %1\nreturn\n}", "not defined", "2:14"),
        ("func f(%0: i32) {\n%0 = i32.eqz 1\n}", "already defined", "2:1"),
        ("func f() {\n%0 = i32.eqz 4294967296\n}", "not a number of type i32", "2:14"),
        ("func f() {\njump nowhere\n}", "no block has this label", "2:6"),
        ("func f() {\ncall @g()\n}", "no func is named \"g\"", "2:6"),
        ("func f() {\nreturn ; all done\n}", "a comment starts with `#`", "2:14"),
        ("data = \"open", "does not end", "1:8"),
        ("func f() {\n  %0 = i64.eqz 1_i32\n  return\n}", "operand 1 has type i32", "2:3"),
    ] {
        let errors = text::parse_str(text).expect_err(text);
        assert!(errors.contains(message) && errors.contains(&format!("input.mir:{place}")), "{text}\n{errors}");
    }
}
