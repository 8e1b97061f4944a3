//! Binaryen's C API, as `binaryen-sys` binds it, with what Reed adds: merging one module into another, inlining hints,
//! and optimisation of code with exceptions.
//!
//! Rust that `reedc-binaryen --emit rust` generates depends on this crate alone. `reed-binaryen` has a safe module type.

#![allow(unsafe_code, reason = "this crate is the boundary with C++")]

mod embedded;
mod ffi;
mod ir;
mod merge;
mod notes;

pub use binaryen_sys::*;
pub use embedded::{Embedded, UnitExport};
pub use ir::{Export, Ir, Item, ItemKind, Job, Limits, Output, Rehearsal, pass_catalog};
pub use merge::{MergeError, MergeOptions, Merged};
pub use notes::{NOTES_SECTION, Note, Role};

/// Every WebAssembly feature that a Reed unit can use, for `BinaryenModuleSetFeatures`: all that Binaryen knows, less
/// the string and continuation proposals.
pub fn catalog_features() -> BinaryenFeatures {
    ir::install_hints();
    // SAFETY: these functions return constants.
    unsafe {
        BinaryenFeatureAtomics()
            | BinaryenFeatureBulkMemory()
            | BinaryenFeatureExceptionHandling()
            | BinaryenFeatureExtendedConst()
            | BinaryenFeatureGC()
            | BinaryenFeatureMemory64()
            | BinaryenFeatureMultiMemory()
            | BinaryenFeatureMultivalue()
            | BinaryenFeatureMutableGlobals()
            | BinaryenFeatureNontrappingFPToInt()
            | BinaryenFeatureReferenceTypes()
            | BinaryenFeatureRelaxedSIMD()
            | BinaryenFeatureSIMD128()
            | BinaryenFeatureSignExt()
            | BinaryenFeatureTailCall()
    }
}

/// Optimises `module` as `wasm-opt` does at these levels: `-O2` is 2 and 0, `-Oz` is 2 and 2.
///
/// Use it in place of `BinaryenModuleOptimize`, which aborts on a module that catches or rethrows exceptions.
///
/// # Safety
/// `module` is live and valid, and no other thread is using it.
pub unsafe fn optimize(module: BinaryenModuleRef, optimize_level: u8, shrink_level: u8) {
    let job = Job { passes: &[Job::DEFAULT_PIPELINE], optimize_level, shrink_level, ..Job::default() };
    // SAFETY: the caller lends the module, and it is not dropped here.
    std::mem::ManuallyDrop::new(unsafe { Ir::from_raw(module) }).run(&job);
}

/// The binary form of `module`, with names, or why it is not valid.
///
/// # Safety
/// `module` is live, and no other thread is using it.
pub unsafe fn to_bytes(module: BinaryenModuleRef) -> Result<Vec<u8>, String> {
    // SAFETY: the caller lends the module, and it is not dropped here.
    let module = std::mem::ManuallyDrop::new(unsafe { Ir::from_raw(module) });
    module.validate()?;
    Ok(module.write(Output { names: true, ..Output::default() }).0)
}
