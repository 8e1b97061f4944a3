//! `--emit js` and `--source-map`.

use crate::support::{Dir, HELLO, POKE, Ran, repository};

#[test]
fn the_files_go_beside_each_other() {
    let dir = Dir::with(&[("app.reed", HELLO)]);
    dir.reedc("build app.reed --emit js").ok();
    dir.reedc("build app.reed -o b.mjs --source-map").ok();
    let expected = ["app.d.ts", "app.js", "app.reed", "app.wasm", "b.d.mts", "b.mjs", "b.wasm", "b.wasm.map"];
    assert_eq!(dir.names(), expected);
    assert_eq!(dir.reedc("run b.wasm").ok(), "hello\n");
}

#[test]
fn nothing_is_written_unless_every_file_may_be() {
    let dir = Dir::with(&[("app.reed", HELLO)]);
    dir.reedc("build app.reed").ok();
    dir.reedc("build app.wasm --emit js --source-map").fails(1, &["will not overwrite `app.wasm`"]);
    dir.reedc("build app.reed --emit js -o -").fails(2, &["several files"]);
    dir.reedc("build app.reed --emit js --depfile app.d.ts").fails(2, &["`--depfile`"]);
    dir.reedc("build app.reed --emit wat --source-map").fails(2, &["`--source-map`"]);
    assert_eq!(dir.names(), ["app.reed", "app.wasm"]);
}

mod v8 {
    use super::*;

    fn library() -> Dir {
        Dir::with(&[
            ("library.reed", include_str!("../javascript/library.reed")),
            ("library.test.ts", include_str!("../javascript/library.test.ts")),
            ("package.json", r#"{"type": "module"}"#),
        ])
    }

    fn node(dir: &Dir, script: &str) -> Ran {
        Ran::of(dir.program("node").arg("--input-type=module"), script.as_bytes())
    }

    #[test]
    #[ignore = "needs Node 25"]
    fn values_and_panics_cross_in_every_mode() {
        let dir = library();
        let small = if std::env::var_os("REED_TEST_BINARYEN").is_some() { "binaryen" } else { "encoder" };
        for (mode, backend) in [
            ("debug", "encoder"),
            ("release-safe", "encoder"),
            ("release-safe", "waffle"),
            ("release-fast", "waffle"),
            ("release-small", small),
        ] {
            dir.reedc(&format!("build library.reed --emit js --mode {mode} --backend {backend}")).ok();
            Ran::of(dir.program("node").arg("library.test.ts").env("MODE", mode), b"").ok();
        }
    }

    #[test]
    #[ignore = "needs Node 25 and npm"]
    fn the_declarations_admit_right_calls_and_no_wrong_ones() {
        let (dir, playground) = (library(), repository().join("tools/playground"));
        dir.reedc("build library.reed --emit js").ok();
        Ran::of(dir.program(playground.join("run")).arg("install"), b"").ok();
        let mut tsc = dir.program(playground.join("node_modules/.bin/tsc"));
        tsc.args("--strict --noEmit --module nodenext --target es2022 library.test.ts --types node".split(' '));
        Ran::of(tsc.arg("--typeRoots").arg(playground.join("node_modules/@types")), b"").ok();
    }

    #[test]
    #[ignore = "needs Node 25"]
    fn a_command_has_its_arguments_input_and_status() {
        let source = r#"use std.io;
            func main() -> i32 { @print("{} {}\n", io.args()[1], io.read_all()); @eprint("bye"); return 7; }"#;
        let dir = Dir::with(&[("a #1%.reed", source)]);
        Ran::of(dir.command("build --emit js").arg("a #1%.reed"), b"").ok();
        let script = r#"import { instantiate } from "./a%20%231%25.js";
            process.exitCode = (await instantiate({ args: ["a", "é"], stdin: "in" })).main();"#;
        let ran = node(&dir, script);
        assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (Some(7), "é in\n", "bye"));
    }

    #[test]
    #[ignore = "needs Node 25"]
    fn a_module_from_another_language_gets_plain_types() {
        let source = r#"(module (func (export "f") (param i64) (result i64 i32) local.get 0 i32.const -1))"#;
        let dir = Dir::with(&[("m.wat", source)]);
        dir.reedc("build m.wat -o m.mjs").ok();
        let script = r#"import { instantiate } from "./m.mjs"; console.log(`${(await instantiate()).exports.f(2n)}`);"#;
        assert_eq!(node(&dir, script).ok(), "2,-1\n");
    }

    #[test]
    #[ignore = "needs Node 25"]
    fn the_source_map_places_the_frames_of_the_engine() {
        let dir = Dir::with(&[("app.reed", &POKE.replace("    poke(4)", "/*😀*/poke(4)"))]);
        let script = r#"import { readFileSync } from "node:fs";
            import { SourceMap } from "node:module";
            import { instantiate } from "./app.mjs";
            const module = new WebAssembly.Module(readFileSync("app.wasm"));
            const [link] = WebAssembly.Module.customSections(module, "sourceMappingURL");
            const map = new SourceMap(JSON.parse(readFileSync(Buffer.from(link, 1).toString())));
            try { (await instantiate()).main(); } catch (panic) {
                for (const [, offset] of [...panic.cause.stack.matchAll(/:(0x\w+)/g)].slice(1, 3)) {
                    const { originalSource, originalLine, originalColumn } = map.findEntry(0, Number(offset));
                    const text = map.payload.sourcesContent[map.payload.sources.indexOf(originalSource)];
                    console.log(originalSource, text.split("\n")[originalLine].slice(originalColumn));
                }
            }"#;
        for backend in ["encoder", "waffle"] {
            dir.reedc(&format!("build app.reed -o app.mjs --source-map --backend {backend}")).ok();
            assert_eq!(node(&dir, script).ok(), "app.reed [index] = 100;\napp.reed (4);\n", "{backend}");
        }
    }
}
