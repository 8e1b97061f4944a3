//! `wasmglobal` and `section 'WebAssembly.Global'`.

use reed_run::wasmtime::{Global, GlobalType, Mutability, ValType};

use crate::errors::check;
use crate::*;

const EVERY_FORM: &str = "program Forms;
var
  a: LongInt; wasmglobal;
  aa: LongInt = 5; wasmglobal;
  b: LongInt; wasmglobal name 'x';
  c: LongInt; wasmglobal; external name 'q';
  d: LongInt; wasmglobal; import name 'ddd';
  e: LongInt; section 'WebAssembly.Global';
  plain: LongInt;
  wasmglobal: Boolean;
  section, external: Byte;
  w: LongWord = 4000000000; wasmglobal;
  l: Int64 = -1; wasmglobal;
  q: QWord = 18446744073709551615; wasmglobal;
  s: Single = 0.5; wasmglobal;
  r: Double = 2.25; wasmglobal;
  untyped: Pointer; wasmglobal;
  typed: ^LongInt; wasmglobal;
const
  ccc: LongInt = 10; wasmglobal;
begin
  wasmglobal := true;
  for a := 1 to 3 do e := e + a;
  b := aa + ccc + c + d + e;
  d := -1;
  untyped := @plain; typed := untyped; typed^ := 7;
  WriteLn(b, ' ', wasmglobal, ' ', w, ' ', l, ' ', q, ' ', s + r:0:2, ' ', plain)
end.";

#[test]
fn every_form_and_type_works() {
    let mut imported = Vec::new();
    let mut instance =
        Instance::with_imports(&load(EVERY_FORM, Mode::Debug, "encoder"), &Sandbox::default(), |linker, store| {
            for (name, value) in [("q", 100), ("ddd", 1000)] {
                let global = Global::new(&mut *store, GlobalType::new(ValType::I32, Mutability::Var), value.into())?;
                linker.define(&*store, "env", name, global)?;
                imported.push(global);
            }
            Ok(())
        })
        .unwrap();
    instance.call("main", &[]).unwrap();
    assert_eq!(instance.take_stdout(), b"1121 TRUE 4000000000 -1 18446744073709551615 2.75 7\n");
    let (raw, store) = instance.wasmtime();
    assert_eq!(raw.get_global(&mut *store, "x").unwrap().get(&mut *store).i32(), Some(1121));
    assert_eq!(imported[1].get(store).i32(), Some(-1));
}

#[test]
fn each_is_a_global_of_its_type_and_name() {
    use reed_mir::Type::{F32, F64, I32, I64};
    let file = reed_diag::SourceFile::new("forms.pas", EVERY_FORM);
    let module = reed_pascal::compile(reed_diag::FileId(0), &file, true).unwrap();
    let globals: Vec<_> = module.globals.values().collect();
    let types: Vec<_> = globals.iter().map(|global| global.ty).collect();
    assert_eq!(types, [I32, I32, I32, I32, I32, I32, I32, I64, I64, F32, F64, I32, I32, I32]);
    assert_eq!([0, 2, 3].map(|index| &*globals[index].name), ["U_$P$FORMS_$$_A", "x", "q"]);
    assert!(globals[0].mutable && !globals[13].mutable);
}

#[test]
fn other_types_are_refused() {
    for ty in ["SmallInt", "ShortInt", "Byte", "Word", "Boolean", "array[0..1] of LongInt"] {
        let message = format!("a `wasmglobal` cannot have the type `{ty}`");
        check(&format!("var «g: {ty}; wasmglobal; begin end."), "E0974", &message);
    }
    for ty in ["char", "string", "set", "class", "object", "record", "variant"] {
        check(&format!("var g: «{ty}; wasmglobal; begin end."), "E0970", &format!("this subset has no {ty} types"));
    }
    check("var g: «(a, b); wasmglobal; begin end.", "E0970", "this subset has no enumerated types");
}

#[test]
fn each_restriction_is_an_error() {
    let refuse = |rest: &str, message: &str| check(&format!("var g: LongInt; wasmglobal; {rest}"), "E0974", message);
    refuse("p: Pointer; begin p := @«g end.", "a `wasmglobal` has no address");
    for mode in ["var", "constref", "out"] {
        let message = format!("a `wasmglobal` cannot be passed as `{mode}`");
        refuse(&format!("procedure P({mode} n: LongInt); begin end; begin P(«g) end."), &message);
    }
    refuse(
        "procedure P; var «l: LongInt; wasmglobal; begin end; begin end.",
        "a `wasmglobal` cannot be local to a routine",
    );
    refuse("a: LongInt absolute «g; begin end.", "`absolute` cannot name a `wasmglobal`");
    refuse("v: LongInt; «a: LongInt absolute v; wasmglobal; begin end.", "a `wasmglobal` cannot be `absolute`");
    refuse(
        "«e: LongInt = 1; wasmglobal; external; begin end.",
        "an imported `wasmglobal` gets its first value from the host",
    );
    refuse("«m: LongInt; wasmglobal name 'memory'; begin end.", "the export name 'memory' is taken");
    check("const c: LongInt = 1; wasmglobal; begin «c := 2 end.", "E0972", "`c` is read-only");
    check("var g: LongInt; section «'.data'; begin end.", "E0970", "the only section is 'WebAssembly.Global'");
}
