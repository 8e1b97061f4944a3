//! What `conform` and `compare` share: the backends and modes to cross, and a progress bar.

use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use reed_cli::{Result, Session};
use reed_mir::Backend;
use reedc_core::Mode;

/// The backend and mode that the command line names, or else all of them.
pub struct Matrix {
    pub backends: Vec<Arc<dyn Backend>>,
    pub modes: Vec<Mode>,
    /// The backends that a mode uses by default, but that are not installed.
    pub missing: Vec<&'static str>,
}

impl Matrix {
    pub fn new(session: &Session) -> Result<Matrix> {
        let modes = session.args.mode.map_or(Mode::ALL.into(), |mode| vec![mode]);
        if let Some(name) = &session.args.backend {
            return Ok(Matrix { backends: vec![reed_host::find_backend(name)?], modes, missing: Vec::new() });
        }
        let backends = reed_host::installed_backends();
        let is_missing = |name: &&str| backends.iter().all(|backend| backend.name() != *name);
        let missing = Mode::ALL.map(Mode::default_backend).into_iter().filter(is_missing).collect();
        Ok(Matrix { backends, modes, missing })
    }
}

/// A bar on standard error, which shows only if that is a terminal.
pub fn progress_bar(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed}").expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style)
}
