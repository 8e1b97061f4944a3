//! What the Reed compiler needs from an operating system: files, `reed.ron` and backend programs.
//!
//! ```no_run
//! use reed_host::Project;
//! use reedc_core::Options;
//!
//! let (project, input) = Project::open("main.reed".as_ref(), Options::default())?;
//! let compiled = project.compiler()?.with_backend(project.backend(None)?).compile(input)?;
//! project.write("main.wasm".as_ref(), &compiled.bytes)?;
//! # Ok::<(), reedc_core::Report>(())
//! ```

mod backends;
mod config;
mod disk;
mod output;
mod project;
pub mod protocol;
mod source_map;

pub use backends::{BackendProgram, backend_programs, find_backend, installed_backends};
pub use config::{CONFIG_FILE, Config};
pub use disk::{Disk, folder_of, read_bytes, read_source, real_path};
pub use output::write_atomically;
pub use project::Project;
pub use source_map::with_source_map;
