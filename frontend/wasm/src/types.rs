//! Translates types. The MIR compares defined types by id, so equivalent recursion groups become one.

use reed_mir::{Composite, EntityRef, Field, HeapType, Module, Signature, Storage, Type, TypeDef, TypeId};
use rustc_hash::FxHashMap;
use wasmparser::types::TypesRef;
use wasmparser::{AbstractHeapType, CompositeInnerType, FieldType, RecGroup, RefType, StorageType, ValType};

/// The id for each type index of a valid module.
#[derive(Default)]
pub struct TypeMap {
    ids: Vec<TypeId>,
}

impl TypeMap {
    pub fn new(validated: TypesRef) -> TypeMap {
        let mut seen = FxHashMap::default();
        let id = |index| {
            let next = TypeId::new(seen.len());
            *seen.entry(validated.core_type_at_in_module(index)).or_insert(next)
        };
        TypeMap { ids: (0..validated.core_type_count_in_module()).map(id).collect() }
    }

    /// The id of an index that validation has seen.
    pub fn id(&self, index: u32) -> TypeId {
        self.ids[index as usize]
    }

    /// The id of an index from a custom section.
    pub fn get(&self, index: u32) -> Option<TypeId> {
        self.ids.get(index as usize).copied()
    }

    /// Adds the group whose first type has this index, unless an equivalent one is there.
    pub fn add_group(&self, module: &mut Module, first: u32, group: &RecGroup) {
        if self.get(first) != Some(module.types.next_key()) {
            return;
        }
        for (position, def) in group.types().enumerate() {
            let values = |types: &[ValType]| types.iter().map(|&ty| self.value(ty)).collect();
            let composite = match &def.composite_type.inner {
                CompositeInnerType::Func(it) => {
                    Composite::Func(Signature { params: values(it.params()), results: values(it.results()) })
                }
                CompositeInnerType::Struct(it) => {
                    Composite::Struct(it.fields.iter().map(|it| self.field(it)).collect())
                }
                CompositeInnerType::Array(it) => Composite::Array(self.field(&it.0)),
                CompositeInnerType::Cont(_) => unreachable!("validation refuses continuations"),
            };
            let supertype = def.supertype_idx.and_then(|index| index.as_module_index()).map(|index| self.id(index));
            let joins_group = position > 0;
            module.types.push(TypeDef {
                name: String::new(),
                joins_group,
                is_final: def.is_final,
                supertype,
                composite,
            });
        }
    }

    fn field(&self, field: &FieldType) -> Field {
        let storage = match field.element_type {
            StorageType::I8 => Storage::I8,
            StorageType::I16 => Storage::I16,
            StorageType::Val(ty) => Storage::Value(self.value(ty)),
        };
        Field { name: String::new(), storage, mutable: field.mutable }
    }

    pub fn value(&self, ty: ValType) -> Type {
        match ty {
            ValType::I32 => Type::I32,
            ValType::I64 => Type::I64,
            ValType::F32 => Type::F32,
            ValType::F64 => Type::F64,
            ValType::V128 => Type::V128,
            ValType::Ref(ty) => self.reference(ty),
        }
    }

    pub fn reference(&self, ty: RefType) -> Type {
        Type::reference(ty.is_nullable(), self.heap(ty.heap_type()))
    }

    pub fn heap(&self, heap: wasmparser::HeapType) -> HeapType {
        macro_rules! same_name {
            ($ty:expr, $($name:ident)*) => {
                match $ty {
                    $(AbstractHeapType::$name => HeapType::$name,)*
                    AbstractHeapType::Cont | AbstractHeapType::NoCont => unreachable!("validation refuses continuations"),
                }
            };
        }
        match heap {
            wasmparser::HeapType::Abstract { ty, .. } => {
                same_name!(ty, Any Eq I31 Struct Array None Func NoFunc Extern NoExtern Exn NoExn)
            }
            wasmparser::HeapType::Concrete(index) | wasmparser::HeapType::Exact(index) => {
                HeapType::Def(self.id(index.as_module_index().expect("the reader gives indices into the module")))
            }
        }
    }
}
