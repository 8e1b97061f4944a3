//! `run`: exit statuses, traces, values and the sandbox.

use crate::support::{Dir, HELLO, POKE, Ran};

const TRACE: &str = "\
panic: index out of bounds: index 5, len 5
demo.reed:4:11: in poke
    buffer[index] = 100;
          ^
demo.reed:8:9: in main
    poke(4);
        ^
";

#[test]
fn a_panic_has_the_same_trace_on_each_backend_in_both_checked_modes() {
    let dir = Dir::with(&[("demo.reed", POKE)]);
    for backend in ["encoder", "waffle"] {
        for mode in ["debug", "release-safe"] {
            let stderr = dir.reedc(&format!("run demo.reed --backend {backend} --mode {mode}")).fails(134, &[]);
            assert_eq!(&stderr[stderr.find("panic: ").unwrap()..], TRACE, "{backend} {mode}");
        }
    }
}

#[test]
fn a_prebuilt_module_is_traced_with_the_source_that_is_at_hand() {
    let dir = Dir::with(&[("demo.reed", POKE)]);
    dir.reedc("build demo.reed").ok();
    assert_eq!(dir.reedc("run demo.wasm").fails(134, &[]), TRACE);
    dir.write("demo.reed", format!("// moved down\n{POKE}"));
    assert!(!dir.reedc("run demo.wasm").fails(134, &["demo.reed:4:11: in poke", "has changed"]).contains('^'));
    std::fs::remove_file(dir.path("demo.reed")).unwrap();
    let bare: String = TRACE.split_inclusive('\n').filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(dir.reedc("run demo.wasm").fails(134, &[]), bare);
}

#[test]
fn a_stripped_panic_has_a_message_and_no_position() {
    let dir = Dir::with(&[("demo.reed", POKE)]);
    assert_eq!(dir.reedc("run demo.reed --strip").fails(134, &[]), "panic: index out of bounds: index 5, len 5\n");
}

#[test]
fn frames_name_files_as_the_command_line_does() {
    let root = "use \"lib/div.reed\" as lib;\nexport func f(x: i32) -> i32 { return lib.div(1, x); }\n";
    let library = "@inline pub func div(a: i32, b: i32) -> i32 { return a / b; }\n";
    let dir = Dir::with(&[("app/main.reed", root), ("app/lib/div.reed", library)]);
    let parts = ["panic: division by zero\napp/lib/div.reed:1:56: in ", "app/main.reed:2:46: in f"];
    dir.reedc("run app/main.reed --invoke f 0").fails(134, &parts);
}

#[test]
fn a_panic_in_a_start_function_is_traced() {
    let source = "global G: mut u8 = 255;\nfunc init() { G += 1; }\nstart func init;\nfunc main() {}\n";
    let dir = Dir::with(&[("s.reed", source)]);
    let stderr = dir.reedc("run s.reed").fails(134, &["panic: integer overflow\ns.reed:2:17: in init"]);
    assert_eq!(stderr.matches("panic:").count(), 1);
}

#[test]
fn output_is_flushed_before_every_kind_of_failure() {
    let source = r#"
        tag Failure(code: i32);
        func main() {}
        export func panics() { @print("before"); @panic("stop here"); }
        export func throws() { @print("before"); throw Failure(3); }
        export func traps() -> u8 { @print("before"); return *(0xFFFF_0000 as *u8); }
        export func returns() { @print("before"); }
    "#;
    let dir = Dir::with(&[("f.reed", source)]);
    for (export, message) in [
        ("panics", "panic: stop here\nf.reed:4:"),
        ("throws", "uncaught exception: Failure(3)\nf.reed:5:"),
        ("traps", "trap: out of bounds memory access\nf.reed:6:"),
    ] {
        let ran = dir.reedc(&format!("run f.reed --invoke {export}"));
        assert_eq!(ran.stdout, "before");
        ran.fails(134, &[message]);
    }
    assert_eq!(dir.reedc("run f.reed --invoke returns").ok(), "before");
}

#[test]
fn recursion_goes_deep_and_its_end_has_a_short_trace() {
    let source = "export func down(n: i64) -> i64 { if n == 0 { return 0; } return down(n - 1) + 1; }\n";
    let dir = Dir::with(&[("r.reed", source)]);
    assert_eq!(dir.reedc("run r.reed --invoke down 200000").ok(), "200000\n");
    let stderr = dir.reedc("run r.reed --invoke down -1").fails(134, &["trap: call stack exhausted", "more times"]);
    assert!(stderr.lines().count() < 12, "{stderr}");
}

#[test]
fn the_status_is_the_programs_own() {
    let dir = Dir::with(&[("s.reed", "param Status: i32 = 0;\nfunc main() -> i32 { return Status; }\n")]);
    for (returned, status) in [(0, 0), (3, 3), (200, 200), (-1, 255), (256, 1)] {
        assert_eq!(dir.reedc(&format!("run s.reed -D Status={returned}")).fails(status, &[]), "");
    }
}

#[test]
fn values_are_spelt_as_in_reed() {
    let source = "
        enum Color: u8 { Red, Green = 200 }
        export func ints(a: i32, b: u32, c: u64, d: i8) -> (i32, u32, u64, i8) { return (a, b, c, d); }
        export func others(a: bool, b: Color, c: f32, d: f64) -> (bool, Color, f32, f64) { return (!a, b, c, d); }
        export func text(s: str) -> (str, u32) { return (s, s.len); }
        export func list(a: &[u16]) -> &[u16] { return a[1..]; }
    ";
    let dir = Dir::with(&[("v.reed", source)]);
    dir.reedc("build v.reed").ok();
    for file in ["v.reed", "v.wasm", "v.reed --strip"] {
        let invoke = |call: &str| dir.reedc(&format!("run {file} --invoke {call}")).ok().replace('\n', " ");
        assert_eq!(
            invoke("ints -0x10 4_294_967_295 0xFFFFFFFFFFFFFFFF -128"),
            "-16 4294967295 18446744073709551615 -128 "
        );
        assert_eq!(invoke("others false Color.Green 0.1 -inf"), "true Green 0.1 -inf ");
        assert_eq!(invoke("text né"), "né 3 ");
        assert_eq!(invoke("list [1,2,65535]"), "[2, 65535] ");
    }
    for (call, cause) in [
        ("ints 0 -1 0 0", "argument 2 of `ints` is `-1`, but must be an integer from 0 to 4294967295"),
        ("ints 0 0 0 128", "from -128 to 127"),
        ("ints 1", "`ints` takes 4 arguments, not 1"),
        ("others 1 Red 0 0", "`true` or `false`"),
        ("others true Blue 0 0", "one of `Red`, `Green`"),
        ("lsit", "did you mean `list`?"),
    ] {
        dir.reedc(&format!("run v.wasm --invoke {call}")).fails(1, &[cause]);
    }
    dir.reedc("run v.reed").fails(1, &["no `main`", "--invoke"]);
}

#[test]
fn an_import_that_is_not_supplied_is_named() {
    let dir = Dir::with(&[("i.reed", "import func log(x: i32) from \"env\" \"log\";\nfunc main() { log(1); }\n")]);
    dir.reedc("run i.reed").fails(1, &["imports `log` from `env`"]);
}

#[test]
fn a_threaded_module_gets_its_shared_memory() {
    let source = "threadlocal T: mut i32 = 41;\nfunc main() { T += 1; @print(\"{}\\n\", T); }\n";
    assert_eq!(Dir::with(&[("t.reed", source)]).reedc("run t.reed --threads").ok(), "42\n");
}

/// Says what WASI gives it: the numbers of arguments and variables, and whether it can open `secret`.
const PROBE: &str = r#"(module
    (import "wasi_snapshot_preview1" "args_sizes_get" (func $args (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "environ_sizes_get" (func $env (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
    (memory (export "memory") 1)
    (data (i32.const 100) "secret")
    (data (i32.const 200) "\00\01\00\00\10\00\00\00")
    (func (export "probe") (result i32 i32 i32)
        (drop (call $args (i32.const 0) (i32.const 8)))
        (drop (call $env (i32.const 4) (i32.const 8)))
        (i32.load (i32.const 0))
        (i32.load (i32.const 4))
        (i32.eqz (call $open (i32.const 3) (i32.const 0) (i32.const 100) (i32.const 6) (i32.const 0)
            (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 8))))
    (func (export "read") (result i32)
        (drop (call $read (i32.const 0) (i32.const 200) (i32.const 1) (i32.const 0)))
        (i32.load (i32.const 0))))"#;

#[test]
fn a_program_has_only_what_it_is_granted() {
    let dir = Dir::with(&[("probe.wat", PROBE), ("secret", ""), ("empty/other", "")]);
    let probe = |grants: &str| dir.reedc(&format!("run probe.wat --invoke probe {grants}")).ok().replace('\n', " ");
    assert_eq!(probe(""), "1 0 0 ");
    assert_eq!(probe("--dir empty"), "1 0 0 ");
    assert_eq!(probe("--dir . --env A=1 --env PATH --env NOT_SET_HERE -- a --b"), "3 2 1 ");
    assert_eq!(Ran::of(&mut dir.command("run probe.wat --invoke read"), b"four").ok(), "4\n");
    dir.reedc("run probe.wat --invoke probe --dir nowhere").fails(1, &["cannot open the folder `nowhere`"]);
}

#[test]
fn the_timeout_stops_a_loop_and_a_wait() {
    let dir = Dir::with(&[("spin.reed", "func main() { @print(\"before\"); loop {} }"), ("probe.wat", PROBE)]);
    let ran = dir.reedc("run spin.reed --timeout 500ms");
    assert_eq!(ran.stdout, "before");
    ran.fails(124, &["timeout: still running after 500ms", "in main"]);

    let mut waiting = dir.command("run probe.wat --invoke read --timeout 0.1").spawn().unwrap();
    let _open = waiting.stdin.take();
    assert_eq!(waiting.wait().unwrap().code(), Some(124));
}

#[test]
fn the_memory_limit_covers_the_gc_heap_and_memories() {
    let source = "
        memory Main(2);
        struct Node { next: &?Node, load: &[u8] }
        export func hoard() { var head: &?Node = null; loop { head = new Node { next: head, load: new [mut u8; 4096] }; } }
        export func grow(pages: u32) -> i32 { return @wasm.memory.grow(Main, pages); }
    ";
    let dir = Dir::with(&[("m.reed", source)]);
    dir.reedc("run m.reed --max-memory 16M --invoke hoard").fails(134, &["out of memory", "limit was reached"]);
    assert_eq!(dir.reedc("run m.reed --max-memory 16M --invoke grow 100").ok(), "2\n");
    assert_eq!(dir.reedc("run m.reed --max-memory 16M --invoke grow 300").ok(), "-1\n");
    dir.reedc("run m.reed --max-memory 64K --invoke grow 0").fails(1, &["more memory than the limit of 65536"]);
}

#[test]
fn the_cache_follows_the_code_and_survives_damage() {
    let program = |word: &str| HELLO.replace("hello", &word.repeat(1000));
    let dir = Dir::with(&[("c.reed", &program("one")), (".cache/mine.txt", "mine")]);
    let cached = || walkdir::WalkDir::new(dir.path(".cache/machine-code")).min_depth(3).into_iter().flatten();
    dir.reedc("run c.reed --no-cache").ok();
    assert_eq!(cached().count(), 0);
    assert!(dir.reedc("run c.reed").ok().starts_with("one"));
    assert!(cached().count() > 0);
    dir.write("c.reed", program("two"));
    assert!(dir.reedc("run c.reed").ok().starts_with("two"));
    cached().for_each(|file| std::fs::write(file.path(), "damaged").unwrap());
    assert!(dir.reedc("run c.reed").ok().starts_with("two"));
    assert!(Ran::of(dir.command("run c.reed").env("REED_CACHE_DIR", "c.reed"), b"").ok().starts_with("two"));
    assert_eq!(dir.text(".cache/mine.txt"), "mine");
}
