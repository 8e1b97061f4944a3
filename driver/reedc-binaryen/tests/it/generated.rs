//! Generates Rust, compiles it into the programs of `tests/embedder` and `example`, and runs the modules they write.

use std::fs;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::*;

fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// What `tests/embedder/host.rs` and the generator wrote, by file name.
fn written(name: &str) -> Vec<u8> {
    static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let folder = TempDir::new().unwrap();
        let (sources, out) = (package().join("tests/embedder"), folder.path());
        for (source, module, options) in [
            ("unit.reed", "unit.rs", &[][..]),
            ("shapes.reed", "shapes.rs", &["-O2"]),
            ("shapes.reed", "small_shapes.rs", &["-Oz", "--mode=release-small"]),
            ("large.reed", "large.rs", &[]),
            ("bump.reed", "bump.rs", &["--memory-base=1024", "--stack-size=4096"]),
            ("names.reed", "names.rs", &["-D", "Size=4096"]),
        ] {
            let module = out.join(module);
            succeeded(program(
                &sources,
                &[&[source, "--emit", "rust", "-o", module.to_str().unwrap()], options].concat(),
            ));
            succeeded(
                Command::new(rustc::tool("rustfmt")).args(["--check", "--edition=2024"]).arg(module).output().unwrap(),
            );
        }
        fs::copy(sources.join("host.rs"), out.join("main.rs")).unwrap();
        let embedder = out.join("embedder");
        succeeded(rustc::compiler(&out.join("main.rs"), "reed_binaryen_sys", &embedder).output().unwrap());
        succeeded(Command::new(&embedder).current_dir(out).output().unwrap());
        fs::remove_file(embedder).unwrap();
        let files = out.read_dir().unwrap().map(Result::unwrap);
        files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())).collect()
    });
    FILES.iter().find(|(found, _)| found == name).unwrap().1.clone()
}

#[test]
fn hand_built_code_calls_a_pub_function() {
    let mut running = Running::new(&written("first.wasm"));
    assert_eq!(running.call("driver", ()), 43);
    assert_eq!((running.call("check", ()), running.call("scale", 5)), (143, 15));
}

#[test]
fn a_gc_struct_crosses_into_an_optimised_unit() {
    for name in ["shapes.wasm", "small_shapes.wasm"] {
        assert_eq!(Running::new(&written(name)).call("driver", ()), 17, "{name}");
    }
}

#[test]
fn a_unit_works_on_the_memory_of_its_host() {
    let mut running = Running::new(&written("bump.wasm"));
    assert_eq!(running.call("driver", ()), 10 + 20 + 30);
    assert_eq!(running.call("driver", ()), 2 * (10 + 20 + 30));
}

#[test]
fn two_units_share_a_host_and_panic_in_named_functions() {
    let mut running = Running::new(&written("both.wasm"));
    assert_eq!(running.call("driver", 2), (2 * 2 + 1) + 1);
    let error = running.try_call::<i32, i32>("driver", 1 << 16).unwrap_err();
    assert!(trapped_in(&error).contains("integer_overflow"), "{error:?}");
}

#[test]
fn a_large_inline_function_is_inlined_only_by_the_optimiser() {
    let calls = |name: &str| {
        let wasm = written(name);
        assert_eq!(Running::new(&wasm).call("driver", 3), mix(mix(3) as i32) as i32, "{name}");
        wasmprinter::print_bytes(wasm).unwrap().lines().filter(|line| line.trim().starts_with("call $mix")).count()
    };
    assert_eq!(["large_none.wasm", "large_o2.wasm", "large_pass.wasm"].map(calls), [2, 0, 0]);
}

/// `mix` of `large.reed`.
pub fn mix(seed: i32) -> u32 {
    (0..seed as u32 % 7 + 1).fold(seed as u32, |x, round| {
        let x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d).wrapping_add(round);
        let x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b).wrapping_add(round);
        (x ^ (x >> 13)).wrapping_mul(0x2c1b_3c6d) ^ x.rotate_left(7)
    })
}

#[test]
fn a_function_without_a_builder_has_a_comment() {
    let rust = String::from_utf8(written("names.rs")).unwrap();
    assert!(rust.contains("// No builder for `log`: it is imported"), "{rust}");
    assert!(rust.contains("// No builder for `same`: it is generic"), "{rust}");
}

#[test]
fn the_example_builds_through_its_build_script_and_runs() {
    let (example, out) = (package().join("example"), TempDir::new().unwrap());
    let manifest = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(&example)
        .output();
    let manifest = succeeded(manifest.unwrap());
    for library in ["../build", "../../backends/binaryen-sys"] {
        assert!(manifest.contains(package().join(library).canonicalize().unwrap().to_str().unwrap()), "{manifest}");
    }

    let script = out.path().join("script");
    succeeded(rustc::compiler(&example.join("build.rs"), "reedc_build", &script).output().unwrap());
    let run_script = |folder: &Path, program: &str| {
        let mut command = Command::new(&script);
        command
            .current_dir(folder)
            .env("OUT_DIR", out.path())
            .env(reedc_build::PROGRAM_VARIABLE, program)
            .output()
            .unwrap()
    };
    let complaint = |output: Output| String::from_utf8(output.stderr).unwrap();
    assert!(complaint(run_script(&example, "./absent")).contains("cannot run `./absent`"));
    assert!(complaint(run_script(out.path(), PROGRAM)).contains("cannot read `src/runtime.reed`"));
    let directives = succeeded(run_script(&example, PROGRAM));
    let watched: Vec<_> = directives.lines().filter_map(|line| line.strip_prefix("cargo::rerun-if-changed=")).collect();
    assert_eq!(watched, [PROGRAM, "src/runtime.reed", "src/gcd.reed"]);

    let (fractions, wasm) = (out.path().join("fractions"), out.path().join("out.wasm"));
    let mut compiler = rustc::compiler(&example.join("src/main.rs"), "reed_binaryen_sys", &fractions);
    succeeded(compiler.env("OUT_DIR", out.path()).output().unwrap());
    succeeded(Command::new(fractions).arg(&wasm).args("1 x / 1 6 / +".split(' ')).output().unwrap());
    let mut running = Running::new(&fs::read(wasm).unwrap());
    assert_eq!(running.try_call::<i64, (i64, i64)>("formula", 3).unwrap(), (1, 2));
    assert_eq!(running.try_call::<i64, (i64, i64)>("formula", -4).unwrap(), (-1, 12));
    let error = running.try_call::<i64, (i64, i64)>("formula", 0).unwrap_err();
    assert!(trapped_in(&error).contains("assertion_failed"), "{error:?}");
}
