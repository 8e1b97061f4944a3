//! Builds the files of the standard library into the compiler.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

fn main() {
    println!("cargo::rerun-if-changed=std");
    let mut table = String::from("&[\n");
    for entry in WalkDir::new("std").sort_by_file_name() {
        let path = entry.expect("the folder `std` can be read").into_path();
        if path.extension().is_some_and(|extension| extension == "reed") {
            let parts: Vec<_> = path.iter().skip(1).map(|part| part.to_string_lossy()).collect();
            let name = parts.join("/");
            let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/std/{name}\"))");
            writeln!(table, "    ({name:?}, {text}),").expect("a string takes any text");
        }
    }
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("std.rs"), table + "]").expect("OUT_DIR can be written");
}
