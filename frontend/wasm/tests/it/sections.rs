//! Names and custom sections.

use crate::{lift, mir};
use reed_mir::codes::SECTION_DROPPED;

#[test]
fn names_survive() {
    let text = mir(r#"(module $whole
        (type $point (struct (field $x f32)))
        (import "host" "unused" (func $"größe" (param i32)))
        (memory $heap 1) (table $calls 1 funcref) (global $count i32 (i32.const 1)) (tag $oops)
        (elem $items func) (data $bytes "")
        (func $main (param $argument i32)))"#);
    let expected = [
        "module whole",
        "type point = struct(x: f32)",
        "import \"host\" \"unused\" func @größe",
        "memory heap",
        "table calls",
        "global count",
        "tag oops",
        "elem items",
        "data bytes",
        "func main(%0: i32 argument)",
    ];
    assert!(expected.iter().all(|line| text.contains(line)), "{text}");
}

#[test]
fn only_sections_with_code_offsets_are_dropped() {
    let lifted = lift(
        r#"(@custom "b" "1") (@custom ".debug_line" "2") (@custom "a" "") (@custom "sourceMappingURL" "3") (@custom "b" "4")"#,
    );
    let kept: Vec<_> = lifted.module.custom_sections.iter().map(|it| (it.name.as_str(), &it.bytes[..])).collect();
    assert_eq!(kept, [("b", &b"1"[..]), ("a", b""), ("b", b"4")]);
    let [notice] = &lifted.notices[..] else { panic!("{:?}", lifted.notices) };
    assert!(notice.code == SECTION_DROPPED && notice.message.ends_with("`.debug_line`, `sourceMappingURL`"));
}

#[test]
fn a_malformed_name_section_is_only_a_warning() {
    let lifted = lift(r#"(func) (@custom "name" "\01\09\01")"#);
    assert!(lifted.notices[0].message.contains("`name`") && !lifted.notices[0].is_error());
}

#[test]
fn branch_hints_become_cold_blocks() {
    let cold_call = |hint: &str, branch: &str| {
        let code = branch.replace("HINT", &format!(r#"(@metadata.code.branch_hint "\0{hint}")"#));
        let text = mir(&format!("(func $yes) (func $no) (func (param i32) {code})"));
        text.split_once("cold:\n").map(|(_, rest)| rest.lines().next().unwrap().trim().to_owned())
    };
    let choice = "local.get 0 HINT if call $yes else call $no end";
    assert_eq!(cold_call("0", choice).unwrap(), "call @yes()");
    assert_eq!(cold_call("1", choice).unwrap(), "call @no()");
    let exit = "local.get 0 HINT br_if 0 call $no";
    assert_eq!(cold_call("0", exit).unwrap(), "return");
    assert_eq!(cold_call("1", exit).unwrap(), "call @no()");
}
