//! An owned Binaryen module, and the shim's operations on it.
//!
//! Nothing here reads or sets Binaryen's process-wide options. One lock covers every operation, because Binaryen has
//! one thread pool, and because even writing a module changes it in passing.

use crate::ffi::{self, List, Sink, Text};
use binaryen_sys::*;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::{Mutex, PoisonError};

/// Binaryen's reader, writer and printer recurse on nested expressions. Only the pages that they touch cost memory.
const DEEP_STACK: usize = if cfg!(target_pointer_width = "64") { 1 << 30 } else { 1 << 26 };

/// What kind of thing a name in a module stands for. Each kind has its own names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the variants are WebAssembly's own terms")]
pub enum ItemKind {
    Function,
    Table,
    Memory,
    Global,
    Tag,
    DataSegment,
    ElementSegment,
}

impl ItemKind {
    /// In the order of Binaryen's `ModuleItemKind`.
    pub(crate) const ALL: [ItemKind; 7] =
        [Self::Function, Self::Table, Self::Memory, Self::Global, Self::Tag, Self::DataSegment, Self::ElementSegment];
}

impl fmt::Display for ItemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["function", "table", "memory", "global", "tag", "data segment", "element segment"][*self as usize])
    }
}

/// The size of a memory or table, or the addresses that a data segment spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The lower bound.
    pub min: u64,
    /// The upper bound, if there is one or it is known.
    pub max: Option<u64>,
}

/// A function, table, memory, global, tag or segment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// What it is.
    pub kind: ItemKind,
    /// The name by which the module's code refers to it.
    pub name: String,
    /// The two levels of its import name, if it is imported.
    pub import: Option<(String, String)>,
    /// Its size; see [`Limits`].
    pub limits: Limits,
    /// An interned type, and whether a global is mutable or a memory shared.
    pub(crate) ty: (u64, bool),
    /// The memory that a data segment is copied to on instantiation.
    pub(crate) memory: Option<String>,
}

/// An item that a module's host can reach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// The name that the host sees.
    pub name: String,
    /// What the item is.
    pub kind: ItemKind,
    /// The item's name inside the module.
    pub item: String,
}

/// Passes to run, with their options.
#[derive(Clone, Copy, Debug, Default)]
pub struct Job<'a> {
    /// Names from [`pass_catalog`], or [`Job::DEFAULT_PIPELINE`].
    pub passes: &'a [&'a str],
    /// What `wasm-opt` takes as `--pass-arg KEY@VALUE`.
    pub arguments: &'a [(String, String)],
    /// How hard to work for speed, from 0 to 3.
    pub optimize_level: u8,
    /// How hard to work for size, from 0 to 2.
    pub shrink_level: u8,
    /// Whether nothing outside the module looks into its GC objects or calls its function references.
    pub closed_world: bool,
    /// Whether the first 1,024 bytes of memory are never used.
    pub low_memory_unused: bool,
}

impl Job<'_> {
    /// Stands for the passes that `wasm-opt` runs at the job's levels, less those that would change an import or export.
    pub const DEFAULT_PIPELINE: &'static str = "";

    fn with_raw<R>(&self, action: impl FnOnce(&ffi::Job) -> R) -> R {
        let passes: Vec<Text> = self.passes.iter().map(|&name| name.into()).collect();
        let pairs =
            self.arguments.iter().map(|(key, value)| ffi::Pair { key: (&**key).into(), value: (&**value).into() });
        action(&ffi::Job {
            passes: List::new(&passes),
            arguments: List::new(&pairs.collect::<Vec<_>>()),
            optimize_level: self.optimize_level.into(),
            shrink_level: self.shrink_level.into(),
            closed_world: self.closed_world,
            low_memory_unused: self.low_memory_unused,
        })
    }
}

/// What came of trying a [`Job`] in a copy of the process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rehearsal {
    /// Every pass finished, and this is the module that they made.
    Finished(Vec<u8>),
    /// The copy ended early.
    Died {
        /// The last pass that began.
        pass: String,
        /// What Binaryen printed after that.
        message: String,
    },
    /// This system cannot copy the process.
    Impossible,
}

/// How to write a module.
#[derive(Clone, Copy, Debug, Default)]
pub struct Output {
    /// Whether to write the name section.
    pub names: bool,
    /// Whether to run the last, stack-level optimisations. A source map rules them out.
    pub polish: bool,
    /// Whether to produce a source map.
    pub source_map: bool,
}

/// An owned Binaryen module.
///
/// These operations are sound, but Binaryen ends the process where their stated conditions are not met.
#[derive(Debug)]
pub struct Ir(BinaryenModuleRef);

// SAFETY: a module belongs to no thread, and every operation through a shared reference takes the lock.
unsafe impl Send for Ir {}
// SAFETY: as above.
unsafe impl Sync for Ir {}

pub(crate) fn install_hints() {
    // SAFETY: it takes no argument, and acts once.
    unsafe { ffi::reed_install_hints() }
}

/// Runs `operation` under the lock.
pub(crate) fn exclusively<R>(operation: impl FnOnce() -> R) -> R {
    static LOCK: Mutex<()> = Mutex::new(());
    let _guard = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
    install_hints();
    operation()
}

/// Runs `operation` under the lock, on a stack that no nesting of expressions overflows.
fn deeply<R: Send>(operation: impl Fn() -> R + Sync) -> R {
    exclusively(|| {
        std::thread::scope(|scope| {
            match std::thread::Builder::new().stack_size(DEEP_STACK).spawn_scoped(scope, &operation) {
                Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(_) => operation(),
            }
        })
    })
}

/// Runs `call`, and returns its result with the bytes that it sent to the sink.
fn collect<R>(call: impl FnOnce(Sink<Text>) -> R) -> (R, Vec<u8>) {
    let mut bytes = Vec::new();
    let result = call(Sink::new(&mut |text: &Text| bytes.extend_from_slice(text.as_slice())));
    (result, bytes)
}

fn to_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The name and description of every pass, in order of name.
pub fn pass_catalog() -> Vec<(String, String)> {
    let mut passes = Vec::new();
    let mut add = |pass: &ffi::Pair| passes.push((pass.key.to_text(), pass.value.to_text()));
    // SAFETY: the sink outlives the call.
    exclusively(|| unsafe { ffi::reed_passes(Sink::new(&mut add)) });
    passes
}

impl Ir {
    /// An empty module that may use `features`.
    pub fn new(features: BinaryenFeatures) -> Ir {
        // SAFETY: the new module is valid and has no other owner.
        unsafe {
            let module = BinaryenModuleCreate();
            BinaryenModuleSetFeatures(module, features);
            Ir(module)
        }
    }

    /// Reads a valid module, leaving out the custom sections that hold code offsets.
    ///
    /// `source_map` may be empty. Expressions that it maps to the first line get no location.
    pub fn read(wasm: &[u8], source_map: &str, features: BinaryenFeatures) -> Result<Ir, String> {
        deeply(|| {
            // SAFETY: the arguments outlive the call, and the module that it returns has no other owner.
            let (module, error) =
                collect(|error| unsafe { ffi::reed_read(List::new(wasm), source_map.into(), features, error) });
            if module.is_null() { Err(to_text(&error)) } else { Ok(Ir(module)) }
        })
    }

    /// Takes over a module.
    ///
    /// # Safety
    /// `module` is live, and nothing else uses or disposes of it while the result exists.
    pub unsafe fn from_raw(module: BinaryenModuleRef) -> Ir {
        Ir(module)
    }

    /// The handle for Binaryen's C API.
    pub fn as_raw(&self) -> BinaryenModuleRef {
        self.0
    }

    /// Gives up the module, for the caller to dispose of.
    pub fn into_raw(self) -> BinaryenModuleRef {
        ManuallyDrop::new(self).0
    }

    /// The binary form of a valid module, and its source map if one is asked for.
    pub fn write(&self, output: Output) -> (Vec<u8>, Vec<u8>) {
        deeply(|| {
            let (((), wasm), map) = collect(|map| {
                let map = output.source_map.then_some(&map);
                // SAFETY: the module is live, and the sinks outlive the call.
                collect(|wasm| unsafe { ffi::reed_write(self.as_raw(), output.names, output.polish, wasm, map) })
            });
            (wasm, map)
        })
    }

    /// Binaryen's text form.
    pub fn print(&self) -> String {
        // SAFETY: the module is live, and the sink outlives the call.
        to_text(&deeply(|| collect(|out| unsafe { ffi::reed_print(self.as_raw(), out) }).1))
    }

    /// Runs Binaryen's validator.
    pub fn validate(&self) -> Result<(), String> {
        // SAFETY: the module is live, and the sink outlives the call.
        let (valid, errors) = deeply(|| collect(|errors| unsafe { ffi::reed_validate(self.as_raw(), errors) }));
        if valid { Ok(()) } else { Err(to_text(&errors)) }
    }

    /// Every item, by kind. In a module just read, each kind is in the order of its indices.
    pub fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        let mut add = |item: &ffi::Item| {
            items.push(Item {
                kind: ItemKind::ALL[item.kind as usize],
                name: item.name.to_text(),
                import: item.imported.then(|| (item.import_module.to_text(), item.import_field.to_text())),
                limits: Limits { min: item.min, max: Some(item.max).filter(|&max| max != u64::MAX) },
                ty: (item.ty, item.mutable_or_shared),
                memory: Some(item.memory.to_text()).filter(|name| !name.is_empty()),
            });
        };
        // SAFETY: the module is live, and the sink outlives the call.
        exclusively(|| unsafe { ffi::reed_items(self.0, Sink::new(&mut add)) });
        items
    }

    /// Whether there is an item of this kind and name.
    pub fn contains(&self, kind: ItemKind, name: &str) -> bool {
        // SAFETY: the module is live, and the name outlives the call.
        exclusively(|| unsafe { ffi::reed_has_item(self.0, kind as u32, name.into()) })
    }

    /// Whether something is exported under this name.
    pub fn has_export(&self, name: &str) -> bool {
        // SAFETY: the module is live, and the name outlives the call.
        exclusively(|| unsafe { ffi::reed_has_export(self.0, name.into()) })
    }

    /// Every export, in order.
    pub fn exports(&self) -> Vec<Export> {
        let mut exports = Vec::new();
        let mut add = |export: &ffi::Rename| {
            let kind = ItemKind::ALL[export.kind as usize];
            exports.push(Export { name: export.to.to_text(), kind, item: export.from.to_text() });
        };
        // SAFETY: the module is live, and the sink outlives the call.
        exclusively(|| unsafe { ffi::reed_exports(self.0, Sink::new(&mut add)) });
        exports
    }

    /// Exports an item that exists and is not a segment, under a name that is not yet exported.
    pub fn add_export(&mut self, Export { name, kind, item }: &Export) {
        let export = ffi::Rename { kind: *kind as u32, from: (&**item).into(), to: (&**name).into() };
        // SAFETY: the module is live, and the names outlive the call.
        exclusively(|| unsafe { ffi::reed_add_export(self.0, export) });
    }

    /// Removes the export of this name, if there is one.
    pub fn remove_export(&mut self, name: &str) {
        if let Ok(name) = std::ffi::CString::new(name) {
            // SAFETY: the module is live, and the name outlives the call.
            exclusively(|| unsafe { BinaryenRemoveExport(self.0, name.as_ptr()) });
        }
    }

    /// Renames items, with every reference to them and every note on them. No two items may end up with one name.
    pub fn rename(&mut self, renames: &[(ItemKind, &str, &str)]) {
        let raw =
            renames.iter().map(|&(kind, from, to)| ffi::Rename { kind: kind as u32, from: from.into(), to: to.into() });
        let raw: Vec<_> = raw.collect();
        // SAFETY: the module is live, and the names outlive the call.
        exclusively(|| unsafe { ffi::reed_rename(self.0, List::new(&raw)) });
        self.rename_in_notes(renames);
    }

    /// Copies in the items of `unit` whose names are new, and its start function. The others are taken to be shared.
    pub(crate) fn absorb(&mut self, unit: Ir) {
        // SAFETY: both modules are live, and they are distinct.
        exclusively(|| unsafe { ffi::reed_absorb(self.0, unit.0) });
    }

    /// The contents of a custom section; empty if there is none.
    pub(crate) fn section(&self, name: &str) -> Vec<u8> {
        // SAFETY: the module is live, and the name and sink outlive the call.
        exclusively(|| collect(|out| unsafe { ffi::reed_section(self.0, name.into(), out) }).1)
    }

    /// Replaces a custom section; empty contents remove it.
    pub(crate) fn set_section(&mut self, name: &str, contents: &[u8]) {
        // SAFETY: the module is live, and the name and contents outlive the call.
        exclusively(|| unsafe { ffi::reed_set_section(self.0, name.into(), List::new(contents)) });
    }

    /// Runs passes that can handle this module. [`rehearse`](Self::rehearse) finds out whether they can.
    pub fn run(&mut self, job: &Job) {
        let this = &*self;
        // SAFETY: the module is live and exclusively borrowed, and the job outlives the call.
        deeply(|| job.with_raw(|job| unsafe { ffi::reed_run(this.as_raw(), job) }));
        self.drop_stale_notes();
    }

    /// Runs passes in a copy of the process, so that this one and the module are unharmed whatever they do.
    pub fn rehearse(&self, job: &Job) -> Rehearsal {
        // SAFETY: the module is live, and the job and sink outlive the call.
        let (ran, report) =
            deeply(|| job.with_raw(|job| collect(|out| unsafe { ffi::reed_rehearse(self.as_raw(), job, out) })));
        if !ran {
            return Rehearsal::Impossible;
        }
        // The copy writes byte 1 and a line before each pass, and byte 1 and an empty line before the finished module.
        const FINISHED: &[u8] = b"\x01\n\0asm";
        if let Some(at) = report.windows(FINISHED.len()).position(|window| window == FINISHED) {
            return Rehearsal::Finished(report[at + 2..].to_vec());
        }
        let report = to_text(&report);
        let (pass, message) =
            report.rsplit_once('\x01').and_then(|(_, last)| last.split_once('\n')).unwrap_or(("", &report));
        Rehearsal::Died { pass: pass.to_owned(), message: message.trim().to_owned() }
    }
}

impl Clone for Ir {
    fn clone(&self) -> Ir {
        // SAFETY: the module is live, and the copy has no other owner.
        Ir(exclusively(|| unsafe { ffi::reed_copy(self.0) }))
    }
}

impl Drop for Ir {
    fn drop(&mut self) {
        // SAFETY: this is the module's only owner.
        unsafe { BinaryenModuleDispose(self.0) }
    }
}
