//! How a module's items and types are spelled in WebAssembly.

use reed_mir::typing::Types;
use reed_mir::*;
use rustc_hash::FxHashMap;
use wasm_encoder::{AbstractHeapType, BlockType, RefType, ValType};

/// A module that is being emitted.
#[derive(Debug)]
pub struct Unit<'a> {
    /// The module.
    pub module: &'a Module,
    /// What the backend was told.
    pub options: &'a BackendOptions,
    pub(crate) funcs: Space<FuncId>,
    pub(crate) globals: Space<GlobalId>,
    pub(crate) memories: Space<MemoryId>,
    pub(crate) tables: Space<TableId>,
    pub(crate) tags: Space<TagId>,
    /// The results of the blocks that yield several values. Their types follow the module's own.
    pub(crate) block_results: Vec<Types>,
    block_types: FxHashMap<Types, u32>,
    /// For each op that is always the same single byte and never has a site, that byte.
    pub(crate) opcodes: [Option<u8>; Op::ALL.len()],
}

/// An index space: imports first, in the host's order, and then the definitions.
#[derive(Debug)]
pub(crate) struct Space<Id> {
    order: Vec<Id>,
    indices: Vec<u32>,
    imported: usize,
}

impl<Id: EntityRef> Space<Id> {
    fn new(count: usize, imports: impl Iterator<Item = Id>) -> Self {
        let mut order: Vec<Id> = imports.collect();
        let imported = order.len();
        let mut indices = vec![u32::MAX; count];
        for (index, id) in (0..).zip(&order) {
            indices[id.index()] = index;
        }
        for (id, index) in indices.iter_mut().enumerate().filter(|(_, index)| **index == u32::MAX) {
            *index = order.len() as u32;
            order.push(Id::new(id));
        }
        Space { order, indices, imported }
    }

    #[inline]
    pub(crate) fn index(&self, id: Id) -> u32 {
        self.indices[id.index()]
    }

    pub(crate) fn all(&self) -> &[Id] {
        &self.order
    }

    pub(crate) fn defined(&self) -> &[Id] {
        &self.order[self.imported..]
    }
}

impl<'a> Unit<'a> {
    pub(crate) fn new(module: &'a Module, options: &'a BackendOptions) -> Self {
        macro_rules! space {
            ($items:ident, $kind:ident) => {
                Space::new(
                    module.$items.len(),
                    module.imports.iter().filter_map(|import| match import.item {
                        Item::$kind(id) => Some(id),
                        _ => None,
                    }),
                )
            };
        }
        let mut block_results = Vec::new();
        let mut block_types = FxHashMap::default();
        for results in module.map_bodies(|_, body| wide_landings(body)).into_iter().flat_map(|(_, found)| found) {
            block_types.entry(results).or_insert_with_key(|results: &Types| {
                block_results.push(results.clone());
                (module.types.len() + block_results.len() - 1) as u32
            });
        }
        let mut unit = Unit {
            module,
            options,
            opcodes: [None; Op::ALL.len()],
            funcs: space!(funcs, Func),
            globals: space!(globals, Global),
            memories: space!(memories, Memory),
            tables: space!(tables, Table),
            tags: space!(tags, Tag),
            block_results,
            block_types,
        };
        let mut bytes = Vec::new();
        for &op in Op::ALL.iter().filter(|&&op| op.info().imm == ImmKind::None && !options.wants_site(op)) {
            bytes.clear();
            if let (Ok(()), &[opcode]) = (crate::instruction::encode(&unit, op, Imm::None, 0, &mut bytes), &bytes[..]) {
                unit.opcodes[op as usize] = Some(opcode);
            }
        }
        unit
    }

    /// The WebAssembly index of a global.
    pub fn global_index(&self, global: GlobalId) -> u32 {
        self.globals.index(global)
    }

    /// The WebAssembly index of a memory.
    pub fn memory_index(&self, memory: MemoryId) -> u32 {
        self.memories.index(memory)
    }

    /// Whether locals get names: for debugging, and in lifted code, which keeps what it had.
    pub fn names_locals(&self) -> bool {
        !self.options.strip && (self.options.goal == Goal::Debug || self.module.traps == Traps::Exact)
    }

    /// The type of a block that yields `values`. Several values must be the parameters of a landing block.
    pub fn block_type(&self, body: &Body, values: &[Value]) -> BlockType {
        match *values {
            [] => BlockType::Empty,
            [only] => BlockType::Result(self.val_type(body.ty(only))),
            _ => BlockType::FunctionType(self.block_types[&types_of(body, values)]),
        }
    }

    /// The closest type that the enabled features can spell.
    #[inline]
    pub(crate) fn expressible(&self, ty: Type) -> Type {
        match ty.heap() {
            Some(heap) if !self.options.features.has(Feature::FunctionReferences) => {
                Type::RefNull(self.module.top(heap))
            }
            _ => ty,
        }
    }

    pub(crate) fn val_type(&self, ty: Type) -> ValType {
        match ty {
            Type::I32 => ValType::I32,
            Type::I64 => ValType::I64,
            Type::F32 => ValType::F32,
            Type::F64 => ValType::F64,
            Type::V128 => ValType::V128,
            _ => ValType::Ref(self.ref_type(ty)),
        }
    }

    pub(crate) fn ref_type(&self, ty: Type) -> RefType {
        let ty = self.expressible(ty);
        let plain = |ty| wasm_encoder::HeapType::Abstract { shared: false, ty };
        let heap_type = match ty.heap().expect("valid MIR has a reference type here") {
            HeapType::Any => plain(AbstractHeapType::Any),
            HeapType::Eq => plain(AbstractHeapType::Eq),
            HeapType::I31 => plain(AbstractHeapType::I31),
            HeapType::Struct => plain(AbstractHeapType::Struct),
            HeapType::Array => plain(AbstractHeapType::Array),
            HeapType::None => plain(AbstractHeapType::None),
            HeapType::Func => plain(AbstractHeapType::Func),
            HeapType::NoFunc => plain(AbstractHeapType::NoFunc),
            HeapType::Extern => plain(AbstractHeapType::Extern),
            HeapType::NoExtern => plain(AbstractHeapType::NoExtern),
            HeapType::Exn => plain(AbstractHeapType::Exn),
            HeapType::NoExn => plain(AbstractHeapType::NoExn),
            HeapType::Def(id) => wasm_encoder::HeapType::Concrete(id.as_u32()),
        };
        RefType { nullable: matches!(ty, Type::RefNull(_)), heap_type }
    }
}

fn types_of(body: &Body, values: &[Value]) -> Types {
    values.iter().map(|&value| body.ty(value)).collect()
}

/// The parameter types of each landing block that has several, in an order that does not depend on ids.
fn wide_landings(body: &Body) -> Vec<Types> {
    if !body.blocks.keys().any(|block| body.has_handlers(block)) {
        return Vec::new();
    }
    let cfg = Cfg::new(body);
    let edges =
        cfg.order().iter().filter(|&&block| body.has_handlers(block)).flat_map(|&block| &body.blocks[block].edges);
    let params = edges.map(|edge| &body.blocks[edge.target].params);
    params.filter(|params| params.len() > 1).map(|params| types_of(body, params)).collect()
}
