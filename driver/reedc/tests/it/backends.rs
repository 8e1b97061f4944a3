//! Backend programs, played by shell scripts.
#![cfg(unix)]

use crate::support::{Dir, HELLO, REEDC, Ran, assert_contains};

/// A folder with `app.reed` and the backend `mock`, which runs `script`.
fn with_mock(script: &str) -> Dir {
    let dir = Dir::with(&[("app.reed", HELLO), ("bin/script", &format!("#!/bin/sh\n{script}\n"))]);
    // A file that this process had open for writing may not be runnable yet, if another test's child inherited it.
    Ran::of(dir.program("sh").args(["-c", "cp bin/script bin/reedc-mock && chmod +x bin/reedc-mock"]), b"").ok();
    dir
}

#[test]
fn a_program_gets_the_settings_and_its_module_is_written() {
    let dir = with_mock(r#"echo "$@" > args; cat > request; printf 'reed-backend 1\nok 8\n\0asm\1\0\0\0'"#);
    dir.reedc("build app.reed --backend mock --mode release-small --disable simd").ok();
    assert_eq!(dir.read("app.wasm"), b"\0asm\x01\0\0\0");
    assert_eq!(dir.text("args"), "--reed-backend\n");
    let request = dir.read("request");
    let parts: Vec<&[u8]> = request.splitn(3, |&byte| byte == b'\n').collect();
    assert_eq!(parts[0], b"reed-backend 1");
    let settings =
        r#"{"goal":"Size","checked":false,"disabled":["relaxed-simd","simd"],"strip":true,"all_sites":false}"#;
    let json = |text| serde_json::from_slice::<serde_json::Value>(text).unwrap();
    assert_eq!(json(parts[1]), json(settings.as_bytes()));
    assert!(reed_mir::serial::from_bytes(parts[2]).unwrap().exports.iter().any(|export| export.name == "_start"));
    assert_contains(&dir.reedc("backends").ok(), &["encoder", "waffle", "mock", "bin/reedc-mock"]);
}

#[test]
fn a_program_that_goes_wrong_is_named_with_the_cause_and_nothing_is_written() {
    for (script, parts) in [
        ("echo 'out of ideas' >&2; kill -KILL $$", ["crashed with signal: 9", "out of ideas"]),
        ("echo 'no such flag' >&2; exit 2", ["ended with exit status: 2", "no such flag"]),
        ("printf 'reed-backend 7\\nanything'; exit 1", ["speaks version 7", "not version 1"]),
        ("echo hello", ["reedc-mock", "does not speak the backend protocol"]),
        ("printf 'reed-backend 1\\nok 100\\nshort'", ["reedc-mock", "cut short"]),
        ("printf 'reed-backend 1\\nok 4\\njunk'", ["E0999", "backend `mock` produced an invalid module"]),
        ("printf 'reed-backend 1\\nunsupported\\nloops'", ["backend `mock` cannot express loops", "--backend encoder"]),
        ("printf 'reed-backend 1\\nfailed\\nno licence'", ["E0911", "backend `mock` failed: no licence"]),
    ] {
        let dir = with_mock(script);
        dir.reedc("build app.reed --backend mock").fails(1, &parts);
        assert_eq!(dir.names(), ["app.reed", "bin"]);
    }
}

#[test]
fn a_missing_backend_says_how_to_get_on() {
    let dir = with_mock("exit 1");
    dir.reedc("build app.reed --backend wafle").fails(1, &["did you mean `waffle`?", "--backend encoder"]);
    dir.reedc("build app.reed --backend ../bin/reedc-mock").fails(1, &["not installed"]);

    // Here no `reedc-binaryen` is beside `reedc` or on `PATH`.
    let alone = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::hard_link(REEDC, alone.path().join("reedc")).unwrap();
    let mut command = dir.program(alone.path().join("reedc"));
    command.env("PATH", dir.path("bin")).args(["build", "app.reed", "--mode", "release-small"]);
    Ran::of(&mut command, b"").fails(1, &["`binaryen` is not installed", "cargo install", "--backend encoder"]);
    assert_eq!(dir.names(), ["app.reed", "bin"]);
}
