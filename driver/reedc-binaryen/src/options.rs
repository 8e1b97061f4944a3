//! The options of an embedding build, and the backend that follows them.

use std::sync::Arc;

use reed_binaryen::{Translation, check_passes};
use reed_mir::{Artifact, Backend, BackendError, BackendOptions};

use crate::{ModuleError, OptLevel, PassOptions};

/// How to compile a unit. The default is a `debug` build on which Binaryen runs no pass.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The options of the Reed compiler.
    pub compiler: reedc_core::Options,
    /// How much Binaryen optimises. Every `pub` function stays callable.
    pub opt_level: OptLevel,
    /// Binaryen [`passes`](crate::passes()) to run after those of the level.
    pub passes: Vec<String>,
    /// See [`PassOptions::arguments`].
    pub pass_arguments: Vec<(String, String)>,
    /// See [`PassOptions::closed_world`].
    pub closed_world: bool,
    /// See [`PassOptions::low_memory_unused`].
    pub low_memory_unused: bool,
}

impl Options {
    /// The backend for a [`Compiler`](reedc_core::Compiler) of your own, whose result [`Unit::new`](crate::Unit::new)
    /// takes. Its output can be merged if [`embedding`](reedc_core::Options::embedding) is set.
    pub fn backend(&self) -> Result<Arc<dyn Backend>, ModuleError> {
        check_passes(&self.pass_names(), &self.pass_options())?;
        Ok(Arc::new(ChosenPasses(self.clone())))
    }

    pub(crate) fn embedding(&self) -> Options {
        Options { compiler: reedc_core::Options { embedding: true, ..self.compiler.clone() }, ..self.clone() }
    }

    fn pass_names(&self) -> Vec<&str> {
        self.passes.iter().map(String::as_str).collect()
    }

    fn pass_options(&self) -> PassOptions {
        let &Options { opt_level: level, closed_world, low_memory_unused, .. } = self;
        PassOptions { level, closed_world, low_memory_unused, arguments: self.pass_arguments.clone() }
    }
}

/// Binaryen with the user's passes in place of the mode's.
struct ChosenPasses(Options);

impl Backend for ChosenPasses {
    fn name(&self) -> &str {
        "binaryen"
    }

    fn emit(&self, module: &reed_mir::Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        let (to_merge, pass_options) = (self.0.compiler.embedding, self.0.pass_options());
        let mut translation =
            if to_merge { Translation::with_names(module, options) } else { Translation::new(module, options) }?;
        let failed = |error: ModuleError| BackendError::Failed(error.to_string());
        translation.module.optimize_with(&pass_options).map_err(failed)?;
        translation.module.run_passes_with(&self.0.pass_names(), &pass_options).map_err(failed)?;
        translation.finish(to_merge)
    }
}
