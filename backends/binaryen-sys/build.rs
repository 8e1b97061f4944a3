//! Compiles the C++ shim against the headers that `binaryen-sys` vendors.

use std::env;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Names the `binaryen/src` folder of `binaryen-sys`, for builds in which Cargo cannot be asked.
const HEADERS_VARIABLE: &str = "REED_BINARYEN_HEADERS";

const STUB_MANIFEST: &str = r#"
[package]
name = "locate-binaryen"
edition = "2021"
[lib]
path = "unused.rs"
[dependencies]
binaryen-sys = "=0.13.0"
[workspace]
"#;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shim");
    println!("cargo::rerun-if-env-changed={HEADERS_VARIABLE}");
    let headers = match env::var_os(HEADERS_VARIABLE) {
        Some(path) => PathBuf::from(path),
        None => locate_headers().map_err(|error| {
            format!("cannot find Binaryen's headers; set {HEADERS_VARIABLE} to binaryen-sys's binaryen/src: {error}")
        })?,
    };

    let mut build = cc::Build::new();
    // Always optimised: the linker may pick the shim's copy of an inline function for all of Binaryen.
    build.cpp(true).std("c++17").opt_level(2).debug(false).file("shim/shim.cpp");
    if build.get_compiler().is_like_msvc() {
        build.flag("/EHsc").flag("/GR-").include(&headers);
    } else {
        build.flag("-fno-rtti").flag("-isystem").flag(&headers);
    }
    Ok(build.try_compile("reed_binaryen_shim")?)
}

/// `binaryen-sys` does not publish its source folder, so Cargo is asked about a package that depends on nothing else.
fn locate_headers() -> Result<PathBuf, Box<dyn Error>> {
    let stub = Path::new(&env::var("OUT_DIR")?).join("locate");
    fs::create_dir_all(&stub)?;
    fs::write(stub.join("Cargo.toml"), STUB_MANIFEST)?;
    let output = Command::new(env::var("CARGO")?)
        .args(["metadata", "--offline", "--format-version", "1", "--filter-platform", &env::var("HOST")?])
        .arg("--manifest-path")
        .arg(stub.join("Cargo.toml"))
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let manifest = (metadata["packages"].as_array().into_iter().flatten())
        .find(|package| package["name"] == "binaryen-sys")
        .and_then(|package| package["manifest_path"].as_str())
        .ok_or("Cargo does not list binaryen-sys")?;
    Ok(Path::new(manifest).with_file_name("binaryen").join("src"))
}
