//! Merging one module into another.

use crate::*;
use reed_binaryen::{Error, MergeError, MergeOptions};

fn merge(host: &mut Module, unit: &str) -> Result<reed_binaryen::Merged, Error> {
    host.merge(&parse(unit), &MergeOptions::default())
}

/// The reason for a refusal, which must have left the host as it was.
fn refusal(host: &str, unit: &str, options: MergeOptions) -> MergeError {
    let mut host = parse(host);
    let before = host.to_bytes().unwrap();
    let Err(Error::Merge(error)) = host.merge(&parse(unit), &options) else { panic!("the merge went through") };
    assert_eq!(host.to_bytes().unwrap(), before);
    error
}

#[test]
fn every_kind_of_item_is_copied_and_no_export() {
    let mut host = parse(
        r#"(module (memory 1) (data (i32.const 0) "\01") (table 1 funcref) (global i32 (i32.const 0)) (tag)
          (elem (i32.const 0) $own) (func $own (export "own") (param i32) (result i32) (i32.load8_u (local.get 0))))"#,
    );
    let merged = merge(
        &mut host,
        r#"(module (type $bytes (array i8)) (type $get (func (result i32)))
          (memory 1) (data (i32.const 0) "\02") (data $text "\28") (table 1 funcref) (elem (i32.const 0) $three)
          (global i32 (i32.const 500)) (tag (param i32))
          (func $three (type $get) (i32.const 3000))
          (func $sum (export "total") (param i32) (result i32)
            (block (result i32) (try_table (catch 0 0) (throw 0 (global.get 0))) (unreachable))
            (i32.add (i32.load8_u (local.get 0)))
            (i32.add (call_indirect (type $get) (i32.const 0)))
            (i32.add (array.get_u $bytes (array.new_data $bytes $text (i32.const 0) (i32.const 1)) (i32.const 0)))))"#,
    );
    assert_eq!(
        merged.unwrap().exports,
        [Export { name: "total".into(), kind: ItemKind::Function, item: "sum".into() }]
    );
    assert_eq!(host.exports().len(), 1);
    assert!(host.to_text().unwrap().contains("(type $bytes (array i8))"));
    export_function(&mut host, "sum");
    let mut running = Running::new(&host);
    assert_eq!((running.call("own", 0), running.call("sum", 0)), (1, 3542));
}

#[test]
fn the_unit_starts_before_the_host() {
    let unit = |name: &str, digit: i32| {
        format!(
            r#"(module (import "env" "memory" (memory 1)) (start ${name})
              (func ${name} (i32.store (i32.const 0)
                (i32.add (i32.mul (i32.load (i32.const 0)) (i32.const 10)) (i32.const {digit})))))"#
        )
    };
    let mut host = parse(
        r#"(module (memory (export "memory") 1) (func (export "read") (param i32) (result i32) (i32.load (local.get 0))))"#,
    );
    for (name, digit) in [("a", 1), ("b", 2), ("c", 3)] {
        merge(&mut host, &unit(name, digit)).unwrap();
    }
    assert_eq!(Running::new(&host).call("read", 0), 321);
}

#[test]
fn collisions_of_every_kind_are_named() {
    let both = "(module (func $f) (func $std.io.flush) (table $t 1 funcref) (memory $m 1) (global $g i32 (i32.const 0))
      (global $__stack_pointer i32 (i32.const 0)) (tag $e) (data $d))";
    assert_eq!(
        refusal(both, both, MergeOptions::default()).to_string(),
        "the host already has function `f`, table `t`, memory `m`, global `g`, tag `e`"
    );
}

#[test]
fn an_identical_import_is_shared_whatever_its_name() {
    let mut host = parse(r#"(module (import "env" "double" (func $twice (param i32) (result i32))))"#);
    let unit = r#"(module (import "env" "double" (func $double (param i32) (result i32)))
      (func $quadruple (param i32) (result i32) (call $double (call $double (local.get 0)))))"#;
    merge(&mut host, unit).unwrap();
    assert_eq!(host.items().iter().filter(|item| item.import.is_some()).count(), 1);
    export_function(&mut host, "quadruple");
    assert_eq!(Running::new(&host).call("quadruple", 5), 20);

    let other_type = r#"(module (import "env" "double" (func $double (param i64))))"#;
    assert!(matches!(refusal(other_type, unit, MergeOptions::default()), MergeError::Collisions(_)));
}

#[test]
fn an_imported_memory_is_bound_on_request_and_grown_to_fit() {
    let mut host = parse(r#"(module (memory $heap 1 4) (data (i32.const 8) "\2a"))"#);
    let unit = parse(
        r#"(module (import "env" "memory" (memory $Main 3))
          (func $peek (param i32) (result i32) (i32.add (i32.load8_u (local.get 0)) (memory.size))))"#,
    );
    host.merge(&unit, &MergeOptions::default().bind_memory("Main", "heap")).unwrap();
    export_function(&mut host, "peek");
    assert_eq!(Running::new(&host).call("peek", 8), 45);
}

#[test]
fn a_memory_that_does_not_fit_is_refused() {
    let reason = |host: &str, unit: &str, (ours, theirs): (&str, &str)| {
        let unit = format!(r#"(module (import "env" "memory" (memory $Main {unit})))"#);
        refusal(&format!("(module (memory $heap {host}))"), &unit, MergeOptions::default().bind_memory(ours, theirs))
            .to_string()
    };
    assert!(reason("1 2", "3", ("Main", "heap")).ends_with("the unit needs more pages than the host's maximum"));
    assert!(reason("1", "1 2", ("Main", "heap")).ends_with("the host's may grow past the unit's maximum"));
    assert!(reason("1 2", "1 2 shared", ("Main", "heap")).ends_with("in being shared"));
    assert!(reason("1", "1", ("Main", "stack")).ends_with("the host has no memory of that name"));
    assert!(reason("1", "1", ("Other", "heap")).ends_with("the unit imports no memory of that name"));
}

#[test]
fn overlapping_data_is_refused() {
    let host = |offset: &str| {
        format!(r#"(module (import "env" "at" (global i32)) (memory (export "memory") 1) (data ({offset}) "abcd"))"#)
    };
    let unit = r#"(module (import "env" "memory" (memory 1)) (data (i32.const 20) "ef"))"#;
    let overlap = |taken| MergeError::Overlap { memory: "0".into(), wanted: 20..22, taken };
    assert_eq!(refusal(&host("i32.const 17"), unit, MergeOptions::default()), overlap(Some(17..21)));
    assert_eq!(refusal(&host("global.get 0"), unit, MergeOptions::default()), overlap(None));
    merge(&mut parse(&host("i32.const 16")), unit).unwrap();
}
