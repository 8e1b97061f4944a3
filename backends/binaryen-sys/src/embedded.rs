//! What the Rust that `reedc-binaryen --emit rust` generates is built on.

use crate::ir::exclusively;
use crate::{Ir, ItemKind, MergeError, MergeOptions, Merged};
use binaryen_sys::*;
use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::sync::OnceLock;

/// An export of a compiled unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnitExport {
    /// The name that the unit exports it under.
    pub name: &'static str,
    /// What it is.
    pub kind: ItemKind,
    /// Its name inside the module, for `BinaryenAddFunctionExport` and its like. If the compiler made this name and
    /// the host has it too, the item gets another, which [`Merged::exports`] tells.
    pub item: &'static CStr,
    /// Its type in Reed's spelling, such as `func(i32) -> i32`.
    pub signature: &'static str,
}

/// A compiled unit inside a Rust program.
#[derive(Debug)]
pub struct Embedded {
    wasm: &'static [u8],
    features: BinaryenFeatures,
    parsed: OnceLock<Ir>,
}

impl Embedded {
    /// Wraps the output of `reedc-binaryen`, compiled to do without the `disabled` features.
    pub const fn new(wasm: &'static [u8], disabled: BinaryenFeatures) -> Embedded {
        Embedded { wasm, features: !disabled, parsed: OnceLock::new() }
    }

    fn parsed(&self) -> &Ir {
        let read = || Ir::read(self.wasm, "", crate::catalog_features() & self.features);
        self.parsed.get_or_init(|| read().expect("Binaryen reads what it wrote"))
    }

    /// A new copy of the module, for the caller to dispose of.
    pub fn module(&self) -> BinaryenModuleRef {
        self.parsed().clone().into_raw()
    }

    /// Merges the unit into `host`; see [`Ir::merge`].
    ///
    /// # Safety
    /// `host` is a live module that no other thread is using.
    pub unsafe fn merge_into(&self, host: BinaryenModuleRef, options: &MergeOptions) -> Result<Merged, MergeError> {
        // SAFETY: the caller lends the module, and it is not dropped here.
        ManuallyDrop::new(unsafe { Ir::from_raw(host) }).merge(self.parsed().clone(), options)
    }

    /// The types of a function's parameters and of its results, each a tuple type if there are several.
    fn signature(&self, function: &CStr) -> (BinaryenType, BinaryenType) {
        let module = self.parsed().as_raw();
        // SAFETY: the module is live, and the function is read only if it exists.
        exclusively(|| unsafe {
            let found = BinaryenGetFunction(module, function.as_ptr());
            assert!(!found.is_null(), "the unit has no function {function:?}");
            (BinaryenFunctionGetParams(found), BinaryenFunctionGetResults(found))
        })
    }

    /// The type at `index` in the list of a function's parameters followed by its results.
    ///
    /// # Panics
    /// If the unit has no such function, or the list is not that long.
    pub fn value_type(&self, function: &CStr, index: usize) -> BinaryenType {
        let expand = |tuple| {
            // SAFETY: the buffer has room for each member of the tuple.
            unsafe {
                let mut members = vec![0; BinaryenTypeArity(tuple) as usize];
                BinaryenTypeExpand(tuple, members.as_mut_ptr());
                members
            }
        };
        let (params, results) = self.signature(function);
        [expand(params), expand(results)].concat()[index]
    }

    /// Builds a call of one of the unit's functions.
    ///
    /// # Safety
    /// `host` is a live module that no other thread is using, and the operands are expressions of that module.
    ///
    /// # Panics
    /// If the unit has no such function.
    pub unsafe fn call(
        &self,
        host: BinaryenModuleRef,
        function: &CStr,
        operands: &[BinaryenExpressionRef],
    ) -> BinaryenExpressionRef {
        let (_, results) = self.signature(function);
        // SAFETY: the caller vouches for the module and operands, and Binaryen only reads the list.
        unsafe { BinaryenCall(host, function.as_ptr(), operands.as_ptr().cast_mut(), operands.len() as u32, results) }
    }
}
