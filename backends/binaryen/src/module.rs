//! A Binaryen module that is safe to use.

use crate::features::validate;
use crate::passes::{check_passes, rehearse};
use crate::readable::check_readable;
use crate::sections::without_label_names;
use crate::{Error, Export, Item, ItemKind, MergeOptions, Merged, OptLevel, PassOptions};
use reed_binaryen_sys::{BinaryenModuleRef, Ir, Job, Output};
use reed_mir::Features;
use std::sync::atomic::{AtomicBool, Ordering};

/// A module in Binaryen's IR.
///
/// ```
/// use reed_binaryen::{Module, OptLevel};
///
/// let mut module = Module::read(b"\0asm\x01\0\0\0")?;
/// module.optimize(OptLevel::O2)?;
/// assert!(module.run_passes(&["no-such-pass"]).is_err());
/// assert!(module.to_bytes()?.starts_with(b"\0asm"));
/// # Ok::<(), reed_binaryen::Error>(())
/// ```
#[derive(Debug)]
pub struct Module {
    pub(crate) ir: Ir,
    /// Whether an optimisation level has run, so that writing applies the last, stack-level passes.
    pub(crate) optimized: bool,
    /// Whether the raw handle has been out. The module may then be invalid, which Binaryen does not survive.
    exposed: AtomicBool,
}

impl Module {
    /// An empty module with every feature that Reed can use.
    pub fn new() -> Module {
        Module::with_features(Features::default())
    }

    /// An empty module whose passes keep to `features`, and to those of what is merged into it.
    pub fn with_features(features: Features) -> Module {
        Module::wrap(Ir::new(crate::binaryen_features(features)))
    }

    pub(crate) fn wrap(ir: Ir) -> Module {
        Module { ir, optimized: false, exposed: AtomicBool::new(false) }
    }

    /// Reads a binary module. Custom sections that hold code offsets are left out, since Binaryen moves code.
    pub fn read(wasm: &[u8]) -> Result<Module, Error> {
        Module::read_with(wasm, Features::default())
    }

    /// Reads a binary module that uses only `features`, and keeps passes to them.
    pub fn read_with(wasm: &[u8], features: Features) -> Result<Module, Error> {
        validate(wasm, features).map_err(Error::Invalid)?;
        Module::read_valid(wasm, "", features)
    }

    pub(crate) fn read_valid(wasm: &[u8], source_map: &str, features: Features) -> Result<Module, Error> {
        check_readable(wasm)?;
        let ir = Ir::read(&without_label_names(wasm), source_map, crate::binaryen_features(features));
        ir.map(Module::wrap).map_err(|error| Error::Unreadable(format!("this module ({error})")))
    }

    /// Takes over a module made with Binaryen's C API.
    ///
    /// # Safety
    /// `module` is live, and from now on is used only through the result.
    #[allow(unsafe_code, reason = "the raw handle is the one unsafe part of the API")]
    pub unsafe fn from_raw(module: BinaryenModuleRef) -> Module {
        // SAFETY: the caller gives the module up.
        Module { exposed: AtomicBool::new(true), ..Module::wrap(unsafe { Ir::from_raw(module) }) }
    }

    /// The handle for Binaryen's C API and for generated call builders. It is valid for as long as this value, and
    /// must not be used while another thread uses the module.
    pub fn as_raw(&self) -> BinaryenModuleRef {
        self.exposed.store(true, Ordering::Relaxed);
        self.ir.as_raw()
    }

    /// Gives up the module; the caller disposes of it with `BinaryenModuleDispose`.
    pub fn into_raw(self) -> BinaryenModuleRef {
        self.ir.into_raw()
    }

    /// Checks the module with Binaryen's validator, if its raw handle has been out, and then with a stricter one.
    pub fn validate(&self) -> Result<(), Error> {
        validate(&self.to_bytes()?, Features::default()).map_err(Error::Invalid)
    }

    fn check_raw_changes(&self) -> Result<(), Error> {
        if self.exposed.load(Ordering::Relaxed) { self.ir.validate().map_err(Error::Invalid) } else { Ok(()) }
    }

    /// The binary form, with names.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.check_raw_changes()?;
        Ok(self.ir.write(Output { names: true, polish: self.optimized, source_map: false }).0)
    }

    /// Binaryen's text form.
    pub fn to_text(&self) -> Result<String, Error> {
        self.check_raw_changes()?;
        Ok(self.ir.print())
    }

    /// Every function, table, memory, global, tag and segment.
    pub fn items(&self) -> Vec<Item> {
        self.ir.items()
    }

    /// Whether there is an item of this kind and name.
    pub fn contains(&self, kind: ItemKind, name: &str) -> bool {
        self.ir.contains(kind, name)
    }

    /// Every export, in order.
    pub fn exports(&self) -> Vec<Export> {
        self.ir.exports()
    }

    /// Exports an item.
    pub fn add_export(&mut self, export: &Export) -> Result<(), Error> {
        let refuse = |reason| Err(Error::BadName { name: export.name.clone(), reason });
        if !self.contains(export.kind, &export.item) {
            return Err(Error::NoSuchItem(export.kind, export.item.clone()));
        } else if matches!(export.kind, ItemKind::DataSegment | ItemKind::ElementSegment) {
            return refuse("a segment cannot be exported");
        } else if self.ir.has_export(&export.name) {
            return refuse("it is already exported");
        }
        self.ir.add_export(export);
        Ok(())
    }

    /// Renames a function, along with every reference to it. Its exports keep their names.
    pub fn rename_function(&mut self, from: &str, to: &str) -> Result<(), Error> {
        self.rename(ItemKind::Function, from, to)
    }

    /// Renames an item of any kind, along with every reference to it.
    pub fn rename(&mut self, kind: ItemKind, from: &str, to: &str) -> Result<(), Error> {
        let refuse = |reason| Err(Error::BadName { name: to.to_owned(), reason });
        if !self.contains(kind, from) {
            return Err(Error::NoSuchItem(kind, from.to_owned()));
        } else if to.is_empty() || to.contains(['\0', '\\']) {
            return refuse("Binaryen needs a name that is not empty and has no zero byte or backslash");
        } else if to != from && self.contains(kind, to) {
            return refuse("another item of the same kind has it");
        }
        self.ir.rename(&[(kind, from, to)]);
        Ok(())
    }

    /// Copies in the functions, globals, tags, tables, memories and segments of `unit`, but not its exports. Its start
    /// function runs before this module's. A refused merge changes nothing.
    pub fn merge(&mut self, unit: &Module, options: &MergeOptions) -> Result<Merged, Error> {
        unit.check_raw_changes()?;
        Ok(self.ir.merge(unit.ir.clone(), options)?)
    }

    /// Runs the passes that `wasm-opt` runs at `level`.
    pub fn optimize(&mut self, level: OptLevel) -> Result<(), Error> {
        self.optimize_with(&PassOptions { level, ..PassOptions::default() })
    }

    /// Runs the passes that `wasm-opt` runs with these options.
    pub fn optimize_with(&mut self, options: &PassOptions) -> Result<(), Error> {
        self.check_raw_changes()?;
        if options.closed_world && options.level != OptLevel::None {
            rehearse(&self.ir, &options.job(&[Job::DEFAULT_PIPELINE]))?;
        }
        self.run_pipeline(options);
        Ok(())
    }

    /// Optimises a module for which the promises in `options` are known to hold.
    pub(crate) fn run_pipeline(&mut self, options: &PassOptions) {
        if options.level != OptLevel::None {
            self.ir.run(&options.job(&[Job::DEFAULT_PIPELINE]));
            self.optimized = true;
        }
    }

    /// Runs the named [`passes`](crate::passes()) in order: all of them, or none if one cannot run.
    pub fn run_passes(&mut self, names: &[&str]) -> Result<(), Error> {
        self.run_passes_with(names, &PassOptions::default())
    }

    /// Like [`run_passes`](Self::run_passes), with options.
    pub fn run_passes_with(&mut self, names: &[&str], options: &PassOptions) -> Result<(), Error> {
        check_passes(names, options)?;
        self.check_raw_changes()?;
        if !names.is_empty() {
            let job = options.job(names);
            rehearse(&self.ir, &job)?;
            self.ir.run(&job);
        }
        Ok(())
    }
}

impl Default for Module {
    fn default() -> Module {
        Module::new()
    }
}

impl Clone for Module {
    fn clone(&self) -> Module {
        let exposed = AtomicBool::new(self.exposed.load(Ordering::Relaxed));
        Module { ir: self.ir.clone(), optimized: self.optimized, exposed }
    }
}
