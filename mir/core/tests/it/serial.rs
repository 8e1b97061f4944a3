//! RON and the binary form.

use crate::{TOUR, parse};
use reed_diag::{Diagnostic, FileId, SourceFile};
use reed_mir::*;

pub fn from_ron(text: &str) -> Result<Module, Vec<Diagnostic>> {
    serial::from_ron(FileId(0), &SourceFile::new("input.ron", text))
}

#[test]
fn both_forms_read_back() {
    let module = parse(TOUR);
    let printed = text::print(&module);
    assert_eq!(text::print(&from_ron(&serial::to_ron(&module)).unwrap()), printed);
    assert_eq!(text::print(&serial::from_bytes(&serial::to_bytes(&module)).unwrap()), printed);
}

#[test]
fn constants_are_still_shared_after_reading() {
    let bytes = serial::to_bytes(&parse("func f() -> i32 {\nreturn 7\n}"));
    let mut body = serial::from_bytes(&bytes).unwrap().funcs[FuncId::new(0)].body.take().unwrap();
    assert_eq!(body.constant(Const::I32(7)), body.args(body.terminator(Block::ENTRY))[0]);
}

#[test]
fn other_versions_are_refused_as_such() {
    assert_eq!(from_ron("(version: 2, module: Unheard(of: 1))").unwrap_err()[0].code, codes::MIR_VERSION);
    assert_eq!(from_ron("(version: 1, module: 5)").unwrap_err()[0].code, codes::UNREADABLE_MIR);
    let mut bytes = serial::to_bytes(&Module::default());
    bytes[5] = b'9';
    assert_eq!(serial::from_bytes(&bytes).unwrap_err().code, codes::MIR_VERSION);
    assert_eq!(serial::from_bytes(b"\0asm").unwrap_err().code, codes::UNREADABLE_MIR);
}

#[test]
fn ron_spells_out_the_code() {
    let module = parse("data = \"hi\"\nfunc f(%0: i32 x) {\ncheck \"no\" %0 ; 2:3\n%1 = i32.add %0, 7\nreturn\n}");
    let ron = serial::to_ron(&module);
    insta::assert_snapshot!(ron);
    let errors = from_ron(&ron.replace("args: [0, 4]", "args: [0, 40]")).unwrap_err();
    assert_eq!(errors[0].message, "in func f, bb0, `%1 = i32.add %0, %?`: an operand is no value of this function");
    assert!(from_ron(&ron.replace("id: 4", "id: 0")).unwrap_err()[0].message.contains("two values"));
}
