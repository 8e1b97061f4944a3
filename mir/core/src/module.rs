//! A module: the items that functions refer to, and its interface to the host.

use crate::*;
use cranelift_entity::PrimaryMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A whole compilation unit.
///
/// Names are for dumps, traces and the name section; they may be empty or repeat. Imported and defined items can
/// stand in any order, and backends number the imported ones first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    /// The module's name.
    pub name: String,
    /// When an op that can trap has to run.
    pub traps: Traps,
    /// Where statics and the shadow stack go.
    pub layout: Layout,
    /// The files that positions refer to.
    #[serde(with = "serial::fields::list")]
    pub sources: PrimaryMap<SourceId, Source>,
    /// Type definitions.
    #[serde(with = "serial::fields::list")]
    pub types: PrimaryMap<TypeId, TypeDef>,
    /// Imports, in the order in which the host supplies them.
    pub imports: Vec<Import>,
    /// Exports.
    pub exports: Vec<Export>,
    /// Memories.
    #[serde(with = "serial::fields::list")]
    pub memories: PrimaryMap<MemoryId, Memory>,
    /// Tables.
    #[serde(with = "serial::fields::list")]
    pub tables: PrimaryMap<TableId, Table>,
    /// Globals. An initialiser reads only imported and earlier globals.
    #[serde(with = "serial::fields::list")]
    pub globals: PrimaryMap<GlobalId, Global>,
    /// Exception tags.
    #[serde(with = "serial::fields::list")]
    pub tags: PrimaryMap<TagId, Tag>,
    /// Data that `legalize` gives addresses to.
    #[serde(with = "serial::fields::list")]
    pub statics: PrimaryMap<StaticId, Static>,
    /// Data segments.
    #[serde(with = "serial::fields::list")]
    pub data: PrimaryMap<DataId, DataSegment>,
    /// Element segments. Backends declare the functions that `ref.func` names by themselves.
    #[serde(with = "serial::fields::list")]
    pub elems: PrimaryMap<ElemId, ElemSegment>,
    /// The function that runs on instantiation.
    pub start: Option<FuncId>,
    /// A function that is called just before a panic traps; `legalize` drops it if nothing can panic.
    ///
    /// It takes `(message: i32, message_len: i32, a: i64, b: i64, c: i64, file: i32, file_len: i32, line: i32,
    /// column: i32)`. In the message, the bytes 0xFE and 0xFF stand for the next of `a`, `b` and `c`, signed and
    /// unsigned. The message's address is 0 if the host prints the panic itself, and the line is 0 if it is unknown.
    pub panic_handler: Option<FuncId>,
    /// Sections that are copied to the end of the output.
    pub custom_sections: Vec<CustomSection>,
    /// Functions.
    #[serde(with = "serial::fields::list")]
    pub funcs: PrimaryMap<FuncId, Function>,
}

/// When an op that can trap has to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Traps {
    /// Only if its result is used. An access that is derived from the address of a static or slot stays inside it.
    #[default]
    WhenUsed,
    /// Always, and in order, as in WebAssembly itself. Unused imports stay too.
    Exact,
}

/// How `legalize` lays out the main memory: statics first, then the shadow stack, then the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// The size of the shadow stack in bytes, if there is one.
    pub stack_size: u32,
    /// The first address to use. An imported memory needs one, except under `threads`.
    pub memory_base: Option<u32>,
    /// Whether several instances share the memory, so that data is initialised once and thread-locals are real.
    pub threads: bool,
    /// The addresses that statics and the stack took, once `legalize` has placed any.
    pub placed: Option<(u32, u32)>,
}

impl Default for Layout {
    fn default() -> Layout {
        Layout { stack_size: 1 << 20, memory_base: None, threads: false, placed: None }
    }
}

/// A source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// The path, as traces show it.
    pub path: String,
    /// A hash of the text, by which a trace notices that the file has changed.
    pub hash: u32,
}

/// Something that can be imported or exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the variants are named after their ids")]
pub enum Item {
    Func(FuncId),
    Global(GlobalId),
    Memory(MemoryId),
    Table(TableId),
    Tag(TagId),
}

/// An item that the host supplies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import {
    /// The first level of the name.
    pub module: String,
    /// The second level of the name.
    pub name: String,
    /// The item.
    pub item: Item,
}

/// An item that the host can reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Export {
    /// The name, unique among exports.
    pub name: String,
    /// The item.
    pub item: Item,
}

/// Whether calls to a function are replaced with its body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inline {
    /// Where the optimiser expects a gain.
    #[default]
    Auto,
    /// In every mode.
    Always,
    /// Never.
    Never,
}

/// A function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    /// The name.
    pub name: String,
    /// The function type.
    pub ty: TypeId,
    /// Whether calls to it are inlined.
    pub inline: Inline,
    /// Whether it is rarely called.
    pub cold: bool,
    /// Whether code that is merged in later may call it, so that it stays as it is without being exported.
    pub keep: bool,
    /// Whether it is an error for a check in it not to be provable.
    pub proven: bool,
    /// The code, unless it is imported.
    #[serde(with = "serial::fields::body")]
    pub body: Option<Body>,
}

impl Function {
    /// A function with no attributes.
    pub fn new(name: impl Into<String>, ty: TypeId, body: Option<Body>) -> Function {
        Function { name: name.into(), ty, inline: Inline::Auto, cold: false, keep: false, proven: false, body }
    }
}

/// A WebAssembly constant expression, in stack order. `static_addr` and `heap_base` may appear until `legalize`.
pub type ConstExpr = Vec<ConstOp>;

/// One step of a [`ConstExpr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ConstOp {
    /// The op.
    pub op: Op,
    /// Its immediate.
    pub imm: Imm,
    /// The number of elements, for `array.new_fixed`; otherwise 0.
    pub count: u32,
}

impl ConstOp {
    /// A step other than `array.new_fixed`.
    pub fn new(op: Op, imm: Imm) -> ConstOp {
        ConstOp { op, imm, count: 0 }
    }
}

impl From<Const> for ConstOp {
    fn from(constant: Const) -> ConstOp {
        ConstOp::new(Op::Const, Imm::Const(constant))
    }
}

/// A WebAssembly global.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Global {
    /// The name.
    pub name: String,
    /// The type.
    pub ty: Type,
    /// Whether it can be set.
    pub mutable: bool,
    /// The first value, unless it is imported.
    pub init: Option<ConstExpr>,
}

/// The size of a memory in pages, or of a table in entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// The first size.
    pub min: u64,
    /// The greatest size.
    pub max: Option<u64>,
    /// Whether addresses are `i64`.
    pub is_64: bool,
}

impl Limits {
    /// The type of addresses.
    #[inline]
    pub fn address_type(self) -> Type {
        if self.is_64 { Type::I64 } else { Type::I32 }
    }
}

/// A linear memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    /// The name.
    pub name: String,
    /// The size, in pages of 64 KiB.
    pub limits: Limits,
    /// Whether threads share it.
    pub shared: bool,
}

/// A table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    /// The name.
    pub name: String,
    /// The reference type of its entries.
    pub ty: Type,
    /// The size.
    pub limits: Limits,
    /// The first value of every entry, if it is not null.
    pub init: Option<ConstExpr>,
}

/// An exception tag.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tag {
    /// The name.
    pub name: String,
    /// A function type whose parameters are the payload.
    pub ty: TypeId,
}

/// Data in the main memory that has no address yet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Static {
    /// The name.
    pub name: String,
    /// The size in bytes.
    pub size: u32,
    /// The alignment in bytes: a power of two.
    pub align: u32,
    /// Whether anything writes to it.
    pub mutable: bool,
    /// Whether each thread has its own.
    pub thread_local: bool,
    /// Its first bytes; the rest are zero.
    #[serde(with = "serial::fields::bytes")]
    pub init: Vec<u8>,
    /// The addresses of other statics that it holds.
    pub relocations: Vec<Relocation>,
}

/// An address in a static's first value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relocation {
    /// Where the four bytes go.
    pub at: u32,
    /// The static that they point into, which is not thread-local.
    pub target: StaticId,
    /// The offset from the target's start.
    pub offset: u32,
}

/// A data segment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DataSegment {
    /// The name.
    pub name: String,
    /// The memory and address that it is copied to on instantiation; `None` if it is passive.
    pub active: Option<(MemoryId, ConstExpr)>,
    /// The contents.
    #[serde(with = "serial::fields::bytes")]
    pub bytes: Vec<u8>,
}

/// What happens to an element segment on instantiation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ElemMode {
    /// It is copied into a table at an offset.
    Active(TableId, ConstExpr),
    /// It stays for `table.init` and the array ops.
    Passive,
    /// It is dropped.
    Declared,
}

/// An element segment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ElemSegment {
    /// The name.
    pub name: String,
    /// The reference type of its items.
    pub ty: Type,
    /// What happens to it on instantiation.
    pub mode: ElemMode,
    /// The items.
    pub items: Vec<ConstExpr>,
}

/// A custom section.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CustomSection {
    /// The name.
    pub name: String,
    /// The contents.
    #[serde(with = "serial::fields::bytes")]
    pub bytes: Vec<u8>,
}

impl CustomSection {
    /// Whether loaders look for it only as the first section, so that it cannot go at the end like the others.
    pub fn leads(&self) -> bool {
        self.name == "dylink.0"
    }
}

impl Module {
    /// The standalone function type with this signature, added if it is new. This searches all types, so a frontend
    /// with many signatures keeps its own map.
    pub fn signature_type(&mut self, params: &[Type], results: &[Type]) -> TypeId {
        let wanted = Composite::Func(Signature { params: params.to_vec(), results: results.to_vec() });
        let starts_group = |index: usize| self.types.values().as_slice().get(index).is_none_or(|def| !def.joins_group);
        let found = self.types.iter().enumerate().find(|(index, (id, def))| {
            let refers_to_itself = params.iter().chain(results).any(|ty| ty.heap() == Some(HeapType::Def(*id)));
            let plain = def.is_final && def.supertype.is_none() && !refers_to_itself;
            def.composite == wanted && plain && starts_group(*index) && starts_group(index + 1)
        });
        match found {
            Some((_, (id, _))) => id,
            None => self.types.push(TypeDef::standalone(wanted)),
        }
    }

    /// Adds a function with a standalone type.
    pub fn add_function(&mut self, name: &str, params: &[Type], results: &[Type], body: Option<Body>) -> FuncId {
        let ty = self.signature_type(params, results);
        self.funcs.push(Function::new(name, ty, body))
    }

    /// Has the host supply an item.
    pub fn import(&mut self, module: &str, name: &str, item: Item) {
        self.imports.push(Import { module: module.into(), name: name.into(), item });
    }

    /// Shows an item to the host.
    pub fn export(&mut self, name: &str, item: Item) {
        self.exports.push(Export { name: name.into(), item });
    }

    /// The signature of a function type.
    ///
    /// # Panics
    /// If `ty` is another kind of type, which the verifier rules out.
    #[inline]
    pub fn signature(&self, ty: TypeId) -> &Signature {
        match &self.types[ty].composite {
            Composite::Func(signature) => signature,
            _ => panic!("{ty} is not a function type"),
        }
    }

    /// The signature of a function.
    #[inline]
    pub fn func_signature(&self, func: FuncId) -> &Signature {
        self.signature(self.funcs[func].ty)
    }

    /// The defined functions and their code.
    pub fn bodies(&self) -> impl Iterator<Item = (FuncId, &Body)> {
        self.funcs.iter().filter_map(|(id, func)| Some((id, func.body.as_ref()?)))
    }

    /// Calls `visit` on every body in parallel, and returns the results in function order.
    pub fn map_bodies<R: Send>(&self, visit: impl Fn(FuncId, &Body) -> R + Sync) -> Vec<(FuncId, R)> {
        let bodies: Vec<_> = self.bodies().collect();
        in_batches(bodies.into_par_iter())
            .map(|(id, body)| (id, in_function(&self.funcs[id].name, || visit(id, body))))
            .collect()
    }

    /// What the host or an embedder can reach directly: the imports, the exports and the kept functions.
    pub fn interface(&self) -> impl Iterator<Item = Item> {
        let kept = self.funcs.iter().filter(|(_, func)| func.keep).map(|(id, _)| Item::Func(id));
        self.imports.iter().map(|import| import.item).chain(self.exports.iter().map(|export| export.item)).chain(kept)
    }

    /// Lets `change` rewrite every body in parallel, and returns the results in function order. The module that it
    /// is shown has no bodies.
    pub fn update_bodies<R: Send>(&mut self, change: impl Fn(&Module, FuncId, &mut Body) -> R + Sync) -> Vec<R> {
        let all: Vec<FuncId> = self.funcs.keys().collect();
        self.update_some_bodies(&all, change)
    }

    /// Like [`update_bodies`](Self::update_bodies) for the given functions. The others keep their bodies.
    pub fn update_some_bodies<R: Send>(
        &mut self,
        funcs: &[FuncId],
        change: impl Fn(&Module, FuncId, &mut Body) -> R + Sync,
    ) -> Vec<R> {
        let mut taken: Vec<_> = funcs.iter().filter_map(|&id| Some((id, self.funcs[id].body.take()?))).collect();
        let run = |(id, body): &mut (FuncId, Body)| in_function(&self.funcs[*id].name, || change(self, *id, body));
        let results = if taken.len() == 1 {
            vec![run(&mut taken[0])]
        } else {
            in_batches(taken.par_iter_mut()).map(run).collect()
        };
        for (id, body) in taken {
            self.funcs[id].body = Some(body);
        }
        results
    }
}
