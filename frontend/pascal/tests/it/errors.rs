//! Programs that are refused.

use crate::*;

/// `source` holds `«` where the error must point.
#[track_caller]
pub fn check(source: &str, code: &str, message: &str) {
    let report = compile(&source.replace('«', ""), Mode::Debug, "encoder").unwrap_err();
    let [error] = &report.diagnostics[..] else { panic!("{report}") };
    let found = (error.code.id, &*error.message, error.span().map(|span| span.start as usize));
    assert_eq!(found, (code, message, source.find('«')), "{source}");
}

#[test]
fn syntax() {
    check("begin WriteLn(1) «WriteLn(2) end.", "E0970", "expected `;` or `end`, found `WriteLn`");
    check("begin end«", "E0970", "expected `.`, found the end of the file");
    check("begin Write(«'text) end.", "E0970", "this is never closed");
    check("«{ comment", "E0970", "this is never closed");
    check("begin Write(«é) end.", "E0970", "expected an expression, found `é`");
    check("procedure A; «procedure B; begin end; begin end; begin end.", "E0970", "this subset has no nested routines");
}

#[test]
fn names() {
    check("var a: Integer; «A: Real; begin end.", "E0971", "`A` is declared twice");
    check("begin «Put(1) end.", "E0971", "`Put` is not declared");
    let report = compile("var total: Integer; begin totl := 1 end.", Mode::Debug, "encoder").unwrap_err();
    assert_eq!(report.diagnostics[0].help, ["did you mean `total`?"]);
}

#[test]
fn types() {
    check("var n: Integer; begin n := «7 / 2 end.", "E0972", "expected `LongInt`, found `Double`");
    check("begin if «1 then end.", "E0972", "expected `Boolean`, found `Int64`");
    check("var i: Integer; begin for i := 1 to 2 do «i := 5 end.", "E0972", "`i` is read-only");
    check("var n: Integer; begin n«[1] := 1 end.", "E0972", "`LongInt` is not an array");
    check("procedure P(n: Byte); begin end; begin «P(1, 2) end.", "E0972", "`P` takes 1 argument(s)");
    check("procedure P; begin end; begin Write(«P) end.", "E0972", "`P` has no result");
    let mismatch = "var b: Byte; procedure P(var n: Integer); begin end; begin P(«b) end.";
    check(mismatch, "E0972", "expected a variable of type `LongInt`, found `Byte`");
    check("var b: Byte; n: Word absolute «b; begin end.", "E0972", "expected a variable that is as large as `Word`");
}

#[test]
fn constants() {
    check("var b: Byte = «256; begin end.", "E0973", "256 does not fit `Byte`");
    check("var n: Byte; const c = «n; begin end.", "E0973", "this is not constant, or it overflows or divides by zero");
    check("var a: array[«2..1] of Byte; begin end.", "E0973", "the upper bound is below the lower");
    check("begin Write(«18446744073709551616) end.", "E0973", "this number is too large");
}

#[test]
fn limits() {
    check("var a: array[«0..MaxInt] of Byte; begin end.", "E0975", "an array is limited to 1 GiB");
    let deep = format!("begin Write({}«{} end.", "(".repeat(249), "(".repeat(100_000));
    check(&deep, "E0975", "nesting is limited to 250 levels");
    let chain = format!("var n: Word; begin {} Write('end') end.", "if n = 1 then else ".repeat(2000));
    assert_eq!(run(&chain, Mode::Debug, "encoder").0, "end");
}
