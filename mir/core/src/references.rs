//! The ids by which code and items refer to other items: visiting them, and giving them new numbers.

use crate::*;
use rayon::prelude::*;

/// A place that holds the id of a module-level item.
#[derive(Debug)]
#[allow(missing_docs, reason = "the variants are named after their ids")]
pub enum Reference<'a> {
    Type(&'a mut TypeId),
    Func(&'a mut FuncId),
    Global(&'a mut GlobalId),
    Memory(&'a mut MemoryId),
    Table(&'a mut TableId),
    Tag(&'a mut TagId),
    Data(&'a mut DataId),
    Elem(&'a mut ElemId),
    Static(&'a mut StaticId),
    Source(&'a mut SourceId),
}

/// Something that refers to module-level items.
pub trait Refers {
    /// Shows `visit` each id, which it may change.
    fn references(&mut self, visit: &mut impl FnMut(Reference));
}

impl Refers for Type {
    #[inline]
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        if let Type::Ref(HeapType::Def(ty)) | Type::RefNull(HeapType::Def(ty)) = self {
            visit(Reference::Type(ty));
        }
    }
}

impl Refers for Imm {
    #[inline]
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        use Reference::*;
        let (first, second) = match self {
            Imm::Type(ty) => return ty.references(visit),
            Imm::Def(ty) | Imm::Field(ty, _) => (Type(ty), None),
            Imm::DefPair(to, from) => (Type(to), Some(Type(from))),
            Imm::DefData(ty, data) => (Type(ty), Some(Data(data))),
            Imm::DefElem(ty, elem) => (Type(ty), Some(Elem(elem))),
            Imm::Func(func) => (Func(func), None),
            Imm::Indirect(ty, table) => (Type(ty), Some(Table(table))),
            Imm::Global(global) => (Global(global), None),
            Imm::Tag(tag) => (Tag(tag), None),
            Imm::Table(table) => (Table(table), None),
            Imm::TablePair(to, from) => (Table(to), Some(Table(from))),
            Imm::TableElem(table, elem) => (Table(table), Some(Elem(elem))),
            Imm::Elem(elem) => (Elem(elem), None),
            Imm::Access(Access { memory, .. }) | Imm::Memory(memory) => (Memory(memory), None),
            Imm::MemoryPair(to, from) => (Memory(to), Some(Memory(from))),
            Imm::MemoryData(memory, data) => (Memory(memory), Some(Data(data))),
            Imm::Data(data) => (Data(data), None),
            Imm::Static(id, _) => (Static(id), None),
            Imm::None
            | Imm::Const(_)
            | Imm::Int(_)
            | Imm::IntPair(..)
            | Imm::Index(_)
            | Imm::Panic(_)
            | Imm::Slot(..) => {
                return;
            }
        };
        visit(first);
        second.into_iter().for_each(visit);
    }
}

impl<T: Refers> Refers for Vec<T> {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        self.iter_mut().for_each(|item| item.references(visit));
    }
}

impl<T: Refers> Refers for Option<T> {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        self.iter_mut().for_each(|item| item.references(visit));
    }
}

impl Refers for ConstOp {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        self.imm.references(visit);
    }
}

impl Refers for Item {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        visit(match self {
            Item::Func(id) => Reference::Func(id),
            Item::Global(id) => Reference::Global(id),
            Item::Memory(id) => Reference::Memory(id),
            Item::Table(id) => Reference::Table(id),
            Item::Tag(id) => Reference::Tag(id),
        });
    }
}

impl Refers for Field {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        if let Storage::Value(ty) = &mut self.storage {
            ty.references(visit);
        }
    }
}

impl Refers for TypeDef {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        self.supertype.iter_mut().for_each(|ty| visit(Reference::Type(ty)));
        match &mut self.composite {
            Composite::Func(Signature { params, results }) => {
                params.references(visit);
                results.references(visit);
            }
            Composite::Struct(fields) => fields.references(visit),
            Composite::Array(element) => element.references(visit),
        }
    }
}

/// Visits garbage too, so a renumbering has to tolerate ids of items that are gone, and may leave them as they are.
/// [`Body::live_references`] visits only what counts.
impl Refers for Body {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        self.rewrite_columns(|imms, types| {
            imms.iter_mut().for_each(|imm| imm.references(visit));
            types.iter_mut().for_each(|ty| ty.references(visit));
        });
        let catches =
            self.blocks.values_mut().flat_map(|block| &mut block.edges).filter_map(|edge| edge.catch.as_mut());
        catches.filter_map(|catch| catch.tag.as_mut()).for_each(|tag| visit(Reference::Tag(tag)));
        self.scopes.values_mut().for_each(|scope| visit(Reference::Source(&mut scope.source)));
    }
}

impl Body {
    /// Calls `visit` on every block parameter, every placed instruction, and every use of a constant.
    #[inline]
    pub fn for_each_live(&self, mut visit: impl FnMut(Value)) {
        let floats = |value: &&Value| self.op(**value).effects().floats();
        for block in self.blocks.values() {
            block.params.iter().for_each(|&param| visit(param));
            for &inst in &block.insts {
                self.args(inst).iter().filter(floats).for_each(|&constant| visit(constant));
                visit(inst);
            }
            block.edges.iter().flat_map(|edge| &edge.args).filter(floats).for_each(|&constant| visit(constant));
        }
    }

    /// Shows `visit` a copy of each id that the code in the blocks refers to, some of them many times.
    pub fn live_references(&self, visit: &mut impl FnMut(Reference)) {
        let mut show = |value: Value| {
            self.imm(value).references(visit);
            self.ty(value).references(visit);
        };
        // Only these constants refer to anything, and most bodies have none, so their operands need no look.
        if self.ops().fold(false, |found, op| found | matches!(op, Op::RefNull | Op::StaticAddr)) {
            self.for_each_live(show);
        } else {
            self.blocks
                .values()
                .for_each(|block| block.params.iter().chain(&block.insts).for_each(|&value| show(value)));
        }
        let catches = self.blocks.values().flat_map(|block| &block.edges).filter_map(|edge| edge.catch);
        catches.filter_map(|catch| catch.tag).for_each(|mut tag| visit(Reference::Tag(&mut tag)));
        self.scopes.values().for_each(|&ScopeData { mut source, .. }| visit(Reference::Source(&mut source)));
    }
}

impl Refers for Function {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        visit(Reference::Type(&mut self.ty));
        self.body.references(visit);
    }
}

impl Refers for Global {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        self.ty.references(visit);
        self.init.references(visit);
    }
}

impl Refers for Table {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        self.ty.references(visit);
        self.init.references(visit);
    }
}

impl Refers for Tag {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        visit(Reference::Type(&mut self.ty));
    }
}

impl Refers for Static {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        self.relocations.iter_mut().for_each(|relocation| visit(Reference::Static(&mut relocation.target)));
    }
}

impl Refers for DataSegment {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        if let Some((memory, offset)) = &mut self.active {
            visit(Reference::Memory(memory));
            offset.references(visit);
        }
    }
}

impl Refers for ElemSegment {
    fn references(&mut self, visit: &mut impl FnMut(Reference)) {
        self.ty.references(visit);
        if let ElemMode::Active(table, offset) = &mut self.mode {
            visit(Reference::Table(table));
            offset.references(visit);
        }
        self.items.references(visit);
    }
}

impl Module {
    /// Lets `change` rewrite every id in the module, bodies in parallel. Moving the items themselves is up to the
    /// caller. As with a single [`Body`], it also sees ids in garbage.
    pub fn renumber(&mut self, change: impl Fn(Reference) + Sync) {
        in_batches(self.funcs.values_mut().into_slice().par_iter_mut()).for_each(|func| func.references(&mut &change));
        let visit = &mut &change;
        self.types.values_mut().for_each(|def| def.references(visit));
        self.globals.values_mut().for_each(|global| global.references(visit));
        self.tables.values_mut().for_each(|table| table.references(visit));
        self.tags.values_mut().for_each(|tag| tag.references(visit));
        self.statics.values_mut().for_each(|data| data.references(visit));
        self.data.values_mut().for_each(|segment| segment.references(visit));
        self.elems.values_mut().for_each(|segment| segment.references(visit));
        self.imports.iter_mut().for_each(|import| import.item.references(visit));
        self.exports.iter_mut().for_each(|export| export.item.references(visit));
        self.start.iter_mut().chain(&mut self.panic_handler).for_each(|func| visit(Reference::Func(func)));
    }
}
