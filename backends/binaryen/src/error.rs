//! Why an operation on a module was refused.

use reed_binaryen_sys::{ItemKind, MergeError};

/// Why an operation on a [`Module`](crate::Module) was refused. The module is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The module breaks a rule of WebAssembly.
    #[error("the module is not valid: {0}")]
    Invalid(String),
    /// The module is valid, and uses the thing named here.
    #[error("Binaryen 117 cannot read {0}")]
    Unreadable(String),
    /// Binaryen has no pass of this name.
    #[error("Binaryen has no pass `{name}`{}", suggestion.as_ref().map(|s| format!("; did you mean `{s}`?")).unwrap_or_default())]
    UnknownPass {
        /// The name that was asked for.
        name: String,
        /// The nearest name that exists.
        suggestion: Option<String>,
    },
    /// The pass cannot run on this module, or with these options.
    #[error("the pass `{pass}` needs {needs}")]
    PassNeeds {
        /// The pass.
        pass: String,
        /// What would let it run.
        needs: String,
    },
    /// The module has no item of this kind and name.
    #[error("the module has no {0} `{1}`")]
    NoSuchItem(ItemKind, String),
    /// The name cannot be given to an item or export.
    #[error("cannot use the name {name:?}: {reason}")]
    BadName {
        /// The name.
        name: String,
        /// What is wrong with it.
        reason: &'static str,
    },
    /// A merge was refused.
    #[error(transparent)]
    Merge(#[from] MergeError),
}
