//! The safe library.

use std::collections::HashMap;

use reedc_binaryen::{Constant, Error, MergeError, ModuleError, compile_str, compile_str_with};

use crate::*;

fn run(module: &Module) -> Running {
    Running::new(&module.to_bytes().unwrap())
}

fn host(text: &str) -> Module {
    Module::read(&wat::parse_str(text).unwrap()).unwrap()
}

#[test]
fn a_param_is_set_from_rust() -> Result<(), Error> {
    let source = "param BufferSize: u32 = 1024; export func size() -> u32 { return BufferSize; }";
    let mut defines = HashMap::new();
    defines.insert("BufferSize".to_string(), "4096".to_string());

    let unit = reedc_binaryen::compile_str_with(
        source,
        &reedc_binaryen::Options {
            compiler: reedc_core::Options { defines, ..Default::default() },
            ..Default::default()
        },
    )?;
    let [value] = unit.comptime_values() else { panic!("{:?}", unit.comptime_values()) };
    assert_eq!((&*value.name, &value.value), ("BufferSize", &Constant::Int(4096)));
    assert_eq!(Running::new(unit.wasm()).call("size", ()), 4096);
    Ok(())
}

#[test]
fn gc_types_stay_gc_types() {
    let source = r#"
        struct Point { x: mut i32, y: mut i32 }
        pub func first(p: &Point) -> i32 { return p->x; }
        export func check as "check";
        func check() -> i32 {
          let p: &Point = new Point { x: 3, y: 4 };
          p->x = p->x + 10;
          return p->x + p->y;
        }"#;
    let unit = compile_str(source).unwrap();
    let text = unit.module().to_text().unwrap();
    assert!(text.contains("(struct.new $Point") && text.contains("(struct.get $Point"), "{text}");
    assert!(text.contains("(param $p (ref $Point)) (result i32)") && !text.contains("(memory"), "{text}");
    assert_eq!(run(unit.module()).call("check", ()), 17);
}

#[test]
fn a_collision_is_named_and_a_rename_resolves_it() {
    let mut host = host(
        r#"(module (global $Counter i32 (i32.const 5)) (func $helper (result i32) (global.get $Counter))
          (func (export "own") (result i32) (call $helper)))"#,
    );
    let (unit, before) = (compile_str(FIRST_UNIT).unwrap(), host.to_bytes().unwrap());
    let collisions = vec![(ItemKind::Function, "helper".to_owned()), (ItemKind::Global, "Counter".to_owned())];
    assert_eq!(unit.merge_into(&mut host), Err(ModuleError::Merge(MergeError::Collisions(collisions))));
    assert_eq!(host.to_bytes().unwrap(), before);

    host.rename_function("helper", "own_helper").unwrap();
    host.rename(ItemKind::Global, "Counter", "own_counter").unwrap();
    unit.merge_into(&mut host).unwrap();
    export_function(&mut host, "check");
    let mut running = run(&host);
    assert_eq!((running.call("own", ()), running.call("check", ())), (5, 143));
}

#[test]
fn what_the_compiler_names_never_collides() {
    let unit = |name: &str, digit: i32| {
        let source = format!(
            r#"use std.vec.{{Vec}};
            static {name}_table: mut [4]i32;
            start func {name}_start;
            func {name}_start() {{ {name}_table[1] = {digit}; }}
            pub func {name}(index: i32) -> i32 {{
                var local: [4]i32 = [1, 2, 3, 4];
                let list = Vec::<i32>.empty();
                list.push(local[index] * 10 + {name}_table[index]);
                return list.get(0) * 10 + @format("{{}}", index).len as i32 + "text".len as i32;
            }}"#
        );
        compile_str(&source).unwrap()
    };
    let mut host = host(r#"(module (memory $memory (export "memory") 1))"#);
    for (name, digit) in [("a", 7), ("b", 8)] {
        unit(name, digit).merge_into(&mut host).unwrap();
        export_function(&mut host, name);
    }
    let mut running = run(&host);
    assert_eq!((running.call("a", 1), running.call("b", 1)), (275, 285));
}

#[test]
fn two_units_cannot_take_the_same_addresses() {
    let unit = |name: &str, memory_base| {
        let source = format!(
            r#"import memory Main(1) from "env" "memory";
            static {name}_cell: mut [64]i32;
            pub func {name}(by: i32) -> i32 {{ {name}_cell[0] += by; return {name}_cell[0]; }}"#
        );
        let compiler = reedc_core::Options { memory_base: Some(memory_base), ..Default::default() };
        compile_str_with(&source, &Options { compiler, ..Options::default() }).unwrap()
    };
    let mut host = host(r#"(module (memory (export "memory") 1))"#);
    unit("a", 1024).merge_into(&mut host).unwrap();
    let before = host.to_bytes().unwrap();
    let refusal = unit("b", 1200).merge_into(&mut host).unwrap_err();
    assert!(matches!(refusal, ModuleError::Merge(MergeError::Overlap { .. })), "{refusal}");
    assert_eq!(host.to_bytes().unwrap(), before);

    unit("b", 2048).merge_into(&mut host).unwrap();
    ["a", "b"].into_iter().for_each(|name| export_function(&mut host, name));
    let mut running = run(&host);
    assert_eq!([running.call("a", 1), running.call("b", 10), running.call("a", 1)], [1, 10, 2]);
}

#[test]
fn an_inline_function_is_inlined_into_the_hosts_calls() {
    let inlined_by = |optimize: fn(&mut Module)| {
        let mut host = Module::new();
        compile(include_str!("../embedder/large.reed"), OptLevel::None).merge_into(&mut host).unwrap();
        add_double_call(&host, "mix");
        export_function(&mut host, "driver");
        optimize(&mut host);
        assert_eq!(run(&host).call("driver", 3) as u32, generated::mix(generated::mix(3) as i32));
        !host.to_text().unwrap().contains("call $mix")
    };
    assert!(!inlined_by(|host| host.optimize(OptLevel::None).unwrap()));
    assert!(inlined_by(|host| host.optimize(OptLevel::O2).unwrap()));
    assert!(inlined_by(|host| host.run_passes(&["inlining-optimizing"]).unwrap()));
}

#[test]
fn a_function_of_that_size_is_not_inlined_without_the_attribute() {
    let mut host = Module::new();
    let source = include_str!("../embedder/large.reed").replace("@inline", "");
    compile(&source, OptLevel::None).merge_into(&mut host).unwrap();
    add_double_call(&host, "mix");
    export_function(&mut host, "driver");
    host.optimize(OptLevel::O2).unwrap();
    assert_eq!(host.to_text().unwrap().matches("call $mix").count(), 2);
}

/// Adds `driver(x)`, which is `target(target(x))`.
#[allow(unsafe_code, reason = "an embedder builds calls with the C API")]
fn add_double_call(host: &Module, target: &str) {
    use reed_binaryen_sys as bn;
    let (host, target) = (host.as_raw(), std::ffi::CString::new(target).unwrap());
    // SAFETY: the module is live, and each list is as long as the count beside it.
    unsafe {
        let int = bn::BinaryenTypeInt32();
        let call = |operand| bn::BinaryenCall(host, target.as_ptr(), [operand].as_mut_ptr(), 1, int);
        let body = call(call(bn::BinaryenLocalGet(host, 0, int)));
        bn::BinaryenAddFunction(host, c"driver".as_ptr(), int, int, std::ptr::null_mut(), 0, body);
    }
}

#[test]
fn every_level_keeps_each_pub_function_as_it_was_declared() {
    let source = "pub func a(x: i32, unused: i32) -> i32 { return x + 1; }
        pub func b(x: i32, unused: i32) -> i32 { return x + 1; }
        export func c() -> i32 { return a(1, 2); }";
    for level in [OptLevel::O1, OptLevel::O2, OptLevel::O3, OptLevel::Os, OptLevel::Oz] {
        let mut host = Module::new();
        compile(source, level).merge_into(&mut host).unwrap();
        ["a", "b"].into_iter().for_each(|name| export_function(&mut host, name));
        let mut running = run(&host);
        assert_eq!((running.call("a", (5, 0)), running.call("b", (6, 0))), (6, 7), "{level:?}");
    }
}

#[test]
fn a_pub_item_that_the_unit_never_changes_is_still_the_hosts_to_change() {
    let source =
        "pub global Scale: mut i32 = 2; pub tag Unused(); pub func scaled(x: i32) -> i32 { return x * Scale; }";
    let compiler = reedc_core::Options { mode: reedc_core::Mode::ReleaseSafe, ..Default::default() };
    let unit = compile_str_with(source, &Options { compiler, opt_level: OptLevel::O2, ..Options::default() }).unwrap();
    assert!(unit.module().contains(ItemKind::Tag, "Unused"));
    assert!(unit.module().exports().iter().all(|export| export.item != "Scale"));

    let mut host = Module::new();
    unit.merge_into(&mut host).unwrap();
    export_function(&mut host, "scaled");
    host.add_export(&Export { name: "scale".into(), kind: ItemKind::Global, item: "Scale".into() }).unwrap();
    let mut running = run(&host);
    running.1.get_global(&mut running.0, "scale").unwrap().set(&mut running.0, 10.into()).unwrap();
    assert_eq!(running.call("scaled", 7), 70);
}

#[test]
fn a_huge_function_is_spared_the_slow_passes_and_its_neighbour_is_not() {
    let function = |name: &str, steps: usize| {
        let body = "v = (v ^ x) *% 3;".repeat(steps);
        format!("export func {name}(x: i32) -> i32 {{ var v = x *% 1; {body} return v; }}")
    };
    let unit = compile(&(function("huge", 10_001) + &function("small", 2)), OptLevel::O2);
    assert_eq!(unit.module().to_text().unwrap().matches("(i32.const 1)").count(), 1);
    let expected = |steps| (0..steps).fold(5, |v: i32, _| (v ^ 5).wrapping_mul(3));
    let mut running = Running::new(unit.wasm());
    assert_eq!((running.call("huge", 5), running.call("small", 5)), (expected(10_001), expected(2)));
}

#[test]
fn threads_compile_and_merge_at_once() {
    let shared = compile(FIRST_UNIT, OptLevel::None);
    let build = |level| {
        let mut host = compile(include_str!("../embedder/shapes.reed"), level).into_module();
        shared.merge_into(&mut host).unwrap();
        export_function(&mut host, "check");
        host.optimize(level).unwrap();
        host.to_bytes().unwrap()
    };
    let levels = [OptLevel::None, OptLevel::O2, OptLevel::Oz, OptLevel::O3];
    let together = std::thread::scope(|s| levels.map(|level| s.spawn(move || build(level))).map(|t| t.join().unwrap()));
    assert_eq!(together, levels.map(build));
}

#[test]
fn an_error_shows_its_source_line() {
    let error = compile_str("pub func f() -> i32 { return missing; }").unwrap_err();
    assert!(matches!(error, Error::Compile(_)) && error.to_string().contains("return missing;"), "{error}");
}
