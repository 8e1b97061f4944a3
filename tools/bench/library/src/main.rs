//! Makes each library call once on the Reed file SOURCE, with the system's allocator, as an embedder would. Prints
//! its seconds and its name, and writes the modules that it made to COMPILED and MERGED.

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use reedc_binaryen::{Export, ItemKind, Module};
use reedc_core::{Input, Mode, Options};

fn timed<T>(name: &str, call: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = call();
    println!("{} {name}", start.elapsed().as_secs_f64());
    result
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, source, compiled, merged] = &env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: reed-bench-library SOURCE COMPILED MERGED".into());
    };
    let source = fs::read_to_string(source)?;
    for mode in [Mode::Debug, Mode::ReleaseSafe] {
        let (input, options) = (Input::reed("unit.reed", &*source), Options { mode, ..Options::default() });
        fs::write(
            compiled,
            timed(&format!("`reedc_core::compile`, `{mode}`"), || reedc_core::compile(input, &options))?.bytes,
        )?;
    }
    let unit = timed("`reedc_binaryen::compile_str`", || reedc_binaryen::compile_str(&source))?;
    timed("`Unit::to_rust`", || unit.to_rust());
    let mut host = Module::new();
    timed("`Unit::merge_into`", || unit.merge_into(&mut host))?;
    host.add_export(&Export { name: "run".into(), kind: ItemKind::Function, item: "run".into() })?;
    Ok(fs::write(merged, timed("`Module::to_bytes`", || host.to_bytes())?)?)
}
