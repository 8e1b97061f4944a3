//! `reedc backends`.

use std::process::ExitCode;

use reed_cli::{Result, print};
use reed_host::{Config, backend_programs};
use reedc_core::{Mode, built_in_backends};

/// The modes are as the current folder's `reed.ron` sets them.
pub fn run() -> Result {
    let config = Config::find_in(".".as_ref())?;
    let built_in = built_in_backends().into_iter().map(|backend| (backend.name().to_owned(), "built in".to_owned()));
    let programs = backend_programs().into_iter().map(|program| (program.name, program.path.display().to_string()));
    let mut backends: Vec<(String, String)> = built_in.chain(programs).collect();
    for name in Mode::ALL.into_iter().flat_map(|mode| [mode.default_backend(), config.backend(mode)]) {
        if backends.iter().all(|(known, _)| known != name) {
            backends.push((name.to_owned(), "not installed".to_owned()));
        }
    }
    let name_width = backends.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let place_width = backends.iter().map(|(_, place)| place.chars().count()).max().unwrap_or(0);
    for (name, place) in &backends {
        let modes: Vec<&str> =
            Mode::ALL.into_iter().filter(|&mode| config.backend(mode) == name).map(Mode::name).collect();
        let row = format!("{name:name_width$}  {place:place_width$}  {}", modes.join(", "));
        print(format!("{}\n", row.trim_end()))?;
    }
    Ok(ExitCode::SUCCESS)
}
