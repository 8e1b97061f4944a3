//! `build` and `check`: inputs, outputs and their protection.

use std::fs;

use crate::support::{Dir, HELLO, POKE, Ran, assert_contains};

const TWICE: &str = "export func twice(x: i32) -> i32 { return x * 2; }\n";

#[test]
fn the_output_is_named_after_the_input_and_goes_in_the_current_folder() {
    let dir = Dir::with(&[("src/my.app.reed", HELLO)]);
    assert_eq!(dir.reedc("build src/my.app.reed").ok(), "");
    dir.reedc("build src/my.app.reed --emit wat").ok();
    assert_eq!(dir.names(), ["my.app.wasm", "my.app.wat", "src"]);
    assert_eq!(dir.reedc("build src/my.app.reed -o -").bytes, dir.read("my.app.wasm"));
}

#[test]
fn check_writes_nothing_and_reports_every_file() {
    let dir =
        Dir::with(&[("good.reed", HELLO), ("a.reed", "func main() { one(); }"), ("b.reed", "func main() { two(); }")]);
    dir.reedc("check good.reed").ok();
    dir.reedc("check a.reed good.reed b.reed").fails(1, &["a.reed:1:15", "b.reed:1:15"]);
    assert_eq!(dir.names(), ["a.reed", "b.reed", "good.reed"]);
}

#[test]
fn check_reports_what_only_later_stages_find() {
    let source =
        "memory Main(1, 1);\nstatic Big: mut [100000]u8;\nexport func f(i: u32) -> u8 { Big[1] = 1; return Big[i]; }";
    let dir = Dir::with(&[("big.reed", source)]);
    assert_eq!(dir.reedc("check big.reed").fails(1, &["E0810"]), dir.reedc("build big.reed").stderr);
}

#[test]
fn a_constant_index_out_of_bounds_is_a_compile_error() {
    let dir = Dir::with(&[("demo.reed", &POKE.replace("var index = start + 1", "const index = 5"))]);
    dir.reedc("build demo.reed")
        .fails(1, &["index 5 outside array of length 5", "demo.reed:4:", "buffer[index] = 100;"]);
}

#[test]
fn bad_input_gets_an_error_that_names_the_cause() {
    let deep = format!("func main() {{ _ = {}", "(".repeat(100_000));
    let dir = Dir::with(&[
        ("cut.reed", &POKE[..40]),
        ("deep.reed", &deep),
        ("folder.reed/inside", ""),
        ("notes.txt", HELLO),
        ("text.wasm", "not a module"),
        ("cut.wat", "(module (func"),
        ("bad.mir", "func ("),
        ("bad.ron", "("),
    ]);
    dir.write("latin.reed", b"func main() {}\n// caf\xe9\n");
    for (file, cause) in [
        ("missing.reed", "cannot read `missing.reed`: no such file"),
        ("folder.reed", "cannot read `folder.reed`: it is a directory"),
        ("latin.reed", "invalid UTF-8 at line 2, column 7"),
        ("notes.txt", "cannot tell what `notes.txt` holds"),
        ("cut.reed", "cut.reed:2:"),
        ("deep.reed", "nest"),
        ("text.wasm", "E0803"),
        ("cut.wat", "cut.wat:1:"),
        ("bad.mir", "bad.mir:1:"),
        ("bad.ron", "bad.ron"),
    ] {
        for command in ["build -o out.wasm", "check", "checks", "opt", "test", "run --mode debug"] {
            dir.reedc(&format!("{command} {file}")).fails(1, &[cause]);
        }
    }
    assert!(!dir.path("out.wasm").exists());
}

#[test]
fn a_failed_build_leaves_the_earlier_output() {
    let dir = Dir::with(&[("app.reed", "func main() { nope(); }"), ("app.wasm", "earlier"), ("app.d", "earlier")]);
    dir.reedc("build app.reed --depfile app.d").fails(1, &["nope"]);
    dir.write("app.reed", HELLO);
    dir.reedc("build app.reed --depfile nowhere/app.d").fails(1, &["there is no directory `nowhere`"]);
    assert_eq!([dir.text("app.wasm"), dir.text("app.d")], ["earlier", "earlier"]);
    assert_eq!(dir.names(), ["app.d", "app.reed", "app.wasm"]);
}

#[test]
fn no_input_is_overwritten() {
    let root = "use \"lib.reed\" as lib;\nfunc main() { lib.go(); }\n";
    let files = [("app.reed", root), ("lib.reed", "pub func go() {}\n"), ("other.reed", HELLO), ("reed.ron", "()")];
    let dir = Dir::with(&files);
    for output in ["-o app.reed", "-o ./lib.reed", "-o other.reed", "-o reed.ron", "--depfile app.reed"] {
        dir.reedc(&format!("build app.reed {output}")).fails(1, &["E0903"]);
    }
    dir.reedc("opt app.reed -o app.reed").fails(1, &["E0903"]);
    files.iter().for_each(|(name, text)| assert_eq!(dir.text(name), *text));
}

#[test]
fn a_module_is_rebuilt_in_place_only_when_it_is_named_as_the_output() {
    let dir = Dir::with(&[("twice.reed", TWICE)]);
    dir.reedc("build twice.reed").ok();
    let before = dir.read("twice.wasm");
    dir.reedc("build twice.wasm").fails(1, &["will not overwrite `twice.wasm`", "-o"]);
    dir.reedc("build twice.wasm --emit wat -o twice.wasm").fails(1, &["E0903"]);
    assert_eq!(dir.read("twice.wasm"), before);
    dir.reedc("build twice.wasm --strip -o twice.wasm").ok();
    assert!(dir.read("twice.wasm").len() < before.len());
    assert_eq!(dir.reedc("run twice.wasm --invoke twice 21").ok(), "42\n");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive_a_write() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let dir = Dir::with(&[("app.reed", HELLO), ("real.wasm", "old"), ("plain", "")]);
    let mode = |name| fs::metadata(dir.path(name)).unwrap().permissions().mode();
    fs::set_permissions(dir.path("real.wasm"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real.wasm", dir.path("link.wasm")).unwrap();
    symlink("app.reed", dir.path("source.wasm")).unwrap();
    dir.reedc("build app.reed -o link.wasm").ok();
    assert!(dir.path("link.wasm").is_symlink() && dir.read("real.wasm").starts_with(b"\0asm"));
    assert_eq!(mode("real.wasm") & 0o777, 0o750);
    dir.reedc("build app.reed").ok();
    assert_eq!(mode("app.wasm"), mode("plain"));
    dir.reedc("build app.reed -o source.wasm").fails(1, &["E0903"]);
}

#[test]
fn the_depfile_lists_what_was_read() {
    let root = "use \"my lib/a$.reed\" as lib;\nfunc main() { lib.go(); }\n";
    let library = "pub func go() { @print(\"x\"); }\n";
    let dir = Dir::with(&[("app.reed", root), ("my lib/a$.reed", library), ("reed.ron", "()")]);
    dir.reedc("build app.reed --depfile app.d").ok();
    assert_eq!(dir.text("app.d"), "app.wasm: app.reed my\\ lib/a$$.reed reed.ron\n\nmy\\ lib/a$$.reed:\n\nreed.ron:\n");
}

#[test]
fn the_bytes_do_not_depend_on_the_folder_or_the_threads() {
    let functions = (0..900).map(|n| format!("export func f{n}(x: i32) -> i32 {{ return lib.step(x) + {n}; }}\n"));
    let root = format!("use \"lib/step.reed\" as lib;\n{}", functions.collect::<String>());
    let files = [("app/main.reed", &*root), ("app/lib/step.reed", "pub func step(x: i32) -> i32 { return x * 3; }")];
    let (dir, other) = (Dir::with(&files), Dir::with(&files));
    for mode in ["debug", "release-safe"] {
        let alone = dir.reedc(&format!("build app/main.reed -o - -j 1 --mode {mode}")).bytes;
        assert!(alone.starts_with(b"\0asm"));
        let mut elsewhere = dir.command(&format!("build -o - -j 4 --mode {mode}"));
        assert!(Ran::of(elsewhere.arg(other.path("app/./main.reed")), b"").bytes == alone);
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_module() {
    let dir = Dir::with(&[("a/app.reed", POKE), ("b/app.reed", &format!("\u{feff}{}", POKE.replace('\n', "\r\n")))]);
    assert_eq!(dir.reedc("build a/app.reed --emit wat -o -").ok(), dir.reedc("build b/app.reed --emit wat -o -").ok());
}

#[test]
fn mir_text_and_ron_build_to_the_same_bytes_as_their_source() {
    let dir = Dir::with(&[("demo.reed", POKE)]);
    dir.reedc("build demo.reed -o demo.mir").ok();
    dir.reedc("build demo.reed -o demo.ron").ok();
    for mode in ["debug", "release-safe"] {
        let build = |file| dir.reedc(&format!("build {file} --mode {mode} -o -")).bytes;
        assert!(build("demo.reed").starts_with(b"\0asm"));
        assert!(build("demo.mir") == build("demo.reed") && build("demo.ron") == build("demo.reed"));
    }
}

/// Every section that is not a custom one.
fn code(wasm: &[u8]) -> Vec<(u8, &[u8])> {
    let sections = wasmparser::Parser::new(0).parse_all(wasm).filter_map(|payload| payload.unwrap().as_section());
    sections.filter(|&(id, _)| id != 0).map(|(id, range)| (id, &wasm[range])).collect()
}

#[test]
fn wat_is_annotated_and_reassembles_to_the_same_code() {
    let source = POKE.replace("= 100;", "= 100; // ;) (; \"\u{202e} \u{2028} (func").replace("poke(4)", "poke(3)");
    let dir = Dir::with(&[("demo.reed", &source)]);
    let wat = dir.reedc("build demo.reed --emit wat -o -").ok();
    assert_contains(&wat, &["(func $poke", ";; demo.reed:3: var index = start + 1;", ";; demo.reed:4: buffer[index]"]);
    assert_contains(&wat, &[";; panic: integer overflow", ";; panic: index out of bounds"]);
    for options in ["--mode debug", "--mode release-safe", "--mode release-fast", "--backend waffle", "--strip"] {
        let wat = dir.reedc(&format!("build demo.reed {options} --emit wat -o -")).ok();
        let wasm = dir.reedc(&format!("build demo.reed {options} -o -")).bytes;
        assert!(code(&wat::parse_str(wat).unwrap()) == code(&wasm), "{options}");
    }
}

#[test]
fn defines_count_before_and_after_the_command() {
    let source = "param A: i32 = 1;\nparam B: i32 = 2;\nexport func f() -> (i32, i32) { return (A, B); }\n";
    let dir = Dir::with(&[("p.reed", source)]);
    assert_eq!(dir.reedc("-D A=10 run p.reed -DB=20 --invoke f").ok(), "10\n20\n");
    assert_eq!(dir.reedc("-D A=10 --mode release-fast run p.reed --invoke f -D A=-5").ok(), "-5\n2\n");
    dir.reedc("check p.reed -D C=1").fails(1, &["`C`"]);
    dir.reedc("check p.reed -D A=3000000000").fails(1, &["3000000000"]);
    dir.reedc("check p.reed -D A").fails(2, &["NAME=VALUE"]);
}

#[test]
fn a_disabled_feature_is_an_error_in_source_and_in_a_module() {
    let source = "struct P { x: i32 }\nexport func f() -> &P { return new P { x: 1 }; }\n";
    let vector = "(module (func (export \"f\") (result v128) (v128.const i64x2 0 1)))";
    let dir = Dir::with(&[("gc.reed", source), ("simd.wat", vector), ("twice.reed", TWICE)]);
    dir.reedc("check gc.reed --disable simd,gc").fails(1, &["gc.reed:", "`gc`"]);
    dir.reedc("check simd.wat --disable simd").fails(1, &["`simd`"]);
    dir.reedc("check twice.reed --disable simd,gc,bulk-memory,multi-value,sign-extension").ok();
}

#[test]
fn json_messages_are_one_object_a_line() {
    let dir = Dir::with(&[("two.reed", "func main() {\n    one();\n    two();\n}\n")]);
    let parse = |text: String| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let messages: Vec<serde_json::Value> = parse(dir.reedc("--message-format json check two.reed").fails(1, &[]));
    assert_eq!(messages.iter().map(|message| message["line"].as_u64().unwrap()).collect::<Vec<_>>(), [2, 3]);
    let messages: Vec<serde_json::Value> = parse(dir.reedc("check gone.reed --message-format json").fails(1, &[]));
    assert_eq!(messages[0]["code"], "E0900");
}
