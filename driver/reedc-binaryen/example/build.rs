//! Compiles the runtime.

fn main() -> Result<(), reedc_build::Error> {
    reedc_build::Build::new("src/runtime.reed").arg("--mode=release-safe").compile()?;
    Ok(())
}
