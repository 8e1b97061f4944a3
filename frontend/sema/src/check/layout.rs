//! How values are represented: their size in memory, and the WebAssembly values that carry them.
//!
//! A value consists of *scalars*, each one WebAssembly value; a struct stores those. In locals, arguments and results
//! it travels as *leaves*, which are the same except that a *large* record or fixed array is one leaf: the address of
//! a copy that nothing changes.

use reed_mir::typing::Types;
use reed_mir::{Signature, Storage};

use super::*;
use crate::MAX_FLAT_VALUES;

/// The WebAssembly type of a leaf.
#[inline]
pub(crate) fn wasm_type(leaf: Ty) -> Type {
    match leaf {
        Ty::Int(ty) | Ty::Enum(_, ty) => ty.repr(),
        Ty::F32 => Type::F32,
        Ty::F64 => Type::F64,
        Ty::V128 => Type::V128,
        Ty::Ref { nullable, heap } => Type::reference(nullable, heap_type(heap)),
        _ => Type::I32,
    }
}

#[inline]
fn heap_type(heap: Heap) -> HeapType {
    match heap {
        Heap::Any => HeapType::Any,
        Heap::Eq => HeapType::Eq,
        Heap::I31 => HeapType::I31,
        Heap::Extern => HeapType::Extern,
        Heap::Exn => HeapType::Exn,
        Heap::Struct(decl) => HeapType::Def(Defined::Struct(decl).id()),
        Heap::Array { element, .. } => HeapType::Def(Defined::Array(element).id()),
        Heap::Func(signature) => HeapType::Def(Defined::Func(signature).id()),
    }
}

/// The one of `[plain, signed, unsigned]` that reads a scalar from a struct or GC array.
#[inline]
pub(super) fn packed_read(scalar: Ty, [plain, signed, unsigned]: [Op; 3]) -> Op {
    match scalar.held_in() {
        Some(ty) if ty.bits() < 32 => [unsigned, signed][usize::from(ty.is_signed())],
        _ => plain,
    }
}

impl Checker<'_> {
    /// How a struct or GC array stores a scalar.
    pub fn storage(scalar: Ty) -> Storage {
        match scalar.held_in().map(IntType::bits) {
            Some(8) => Storage::I8,
            Some(16) => Storage::I16,
            _ => Storage::Value(wasm_type(scalar)),
        }
    }

    pub fn layout(&mut self, ty: Ty) -> Layout {
        let scalar = |size: u32| Layout { size: size.into(), align: size, scalars: 1, has_array: false };
        match ty {
            Ty::Record(decl) => self.fields(decl).layout,
            Ty::Tuple(types) => {
                let mut layout = Layout::default();
                self.p.list(types).iter().for_each(|&ty| _ = layout.append(self.layout(ty)));
                layout.padded()
            }
            Ty::Fixed { len, element } => {
                let Layout { size, align, scalars, .. } = self.layout(self.p.ty(element));
                let times = |count: u64| count.saturating_mul(len.into());
                Layout { size: times(size), align, scalars: times(scalars), has_array: true }
            }
            Ty::Slice { .. } => Layout { size: 8, scalars: 2, ..scalar(4) },
            Ty::F64 => scalar(8),
            Ty::V128 => scalar(16),
            _ => scalar(ty.held_in().map_or(4, |ty| ty.bits() / 8)),
        }
    }

    /// The size of a type that [fits memory](Self::fits_memory).
    #[inline]
    pub(super) fn size(&mut self, ty: Ty) -> u32 {
        self.layout(ty).size as u32
    }

    pub(super) fn fits_memory(&mut self, ty: Ty, node: impl Located) -> bool {
        let fits = self.layout(ty).size <= limits::BYTES;
        if !fits {
            self.error(codes::LIMIT, node, format!("`{}` is too large for a memory of 4 GiB", self.spell(ty)));
        }
        fits
    }

    #[inline]
    pub fn is_large(&mut self, ty: Ty) -> bool {
        matches!(ty, Ty::Record(_) | Ty::Fixed { .. }) && self.layout(ty).scalars > MAX_FLAT_VALUES.into()
    }

    /// Whether it can be in linear memory.
    pub(super) fn is_storable(&self, ty: Ty) -> bool {
        match ty {
            Ty::Ref { .. } | Ty::Bare(_) => false,
            Ty::Tuple(types) => self.p.list(types).iter().all(|&ty| self.is_storable(ty)),
            _ => true,
        }
    }

    /// Whether all bits zero is a value of it.
    pub(super) fn has_zero(&mut self, ty: Ty) -> bool {
        match ty {
            Ty::Ref { nullable, .. } | Ty::Pointer { nullable, .. } => nullable,
            Ty::Fixed { len, element } => len == 0 || self.has_zero(self.p.ty(element)),
            Ty::Tuple(types) => self.p.list(types).iter().all(|&ty| self.has_zero(ty)),
            Ty::Record(decl) => self.fields(decl).has_zero,
            // In generic code `?T` always has a zero, to stand in the places that hold nothing yet.
            Ty::Enum(item, _) => {
                self.is_generic()
                    || self.enumeration(item).is_none_or(|e| e.runs.iter().any(|&(low, high)| low <= 0 && 0 <= high))
            }
            _ => true,
        }
    }

    pub(super) fn require_zero(&mut self, ty: Ty, node: impl Located, help: &str) -> bool {
        let has_zero = self.has_zero(ty);
        if !has_zero {
            self.advise(codes::NO_ZERO, node, format!("`{}` has no zero to start from", self.spell(ty)), help);
        }
        has_zero
    }

    /// Calls `visit` with the type and offset of each part of a compound type.
    pub fn for_each_part(&mut self, ty: Ty, mut visit: impl FnMut(&mut Self, Ty, u32)) {
        match ty {
            Ty::Record(decl) => self.fields(decl).list.iter().for_each(|field| visit(self, field.ty, field.offset)),
            Ty::Tuple(types) => {
                let mut layout = Layout::default();
                for &ty in self.p.list(types) {
                    let offset = layout.append(self.layout(ty));
                    visit(self, ty, offset);
                }
            }
            Ty::Fixed { len, element } => {
                let element = self.p.ty(element);
                let size = self.size(element);
                (0..len).for_each(|index| visit(self, element, index.wrapping_mul(size)));
            }
            Ty::Slice { .. } => [0, 4].into_iter().for_each(|offset| visit(self, Ty::U32, offset)),
            _ => {}
        }
    }

    /// The type and offset of each scalar, or with `leaves` of each leaf.
    pub fn flatten(&mut self, ty: Ty, leaves: bool) -> SmallVec<[(Ty, u32); 4]> {
        let mut flat = SmallVec::new();
        self.flatten_into(ty, 0, leaves, &mut flat);
        flat
    }

    fn flatten_into(&mut self, ty: Ty, start: u32, leaves: bool, flat: &mut SmallVec<[(Ty, u32); 4]>) {
        if !ty.is_compound() || (leaves && self.is_large(ty)) {
            flat.push((ty, start));
        } else if ty != Ty::UNIT && self.layout(ty).scalars > 0 {
            self.for_each_part(ty, |this, part, offset| {
                this.flatten_into(part, start.wrapping_add(offset), leaves, flat)
            });
        }
    }

    #[inline]
    pub(super) fn leaves(&mut self, ty: Ty) -> Tys {
        match ty {
            Ty::UNIT => Tys::new(),
            _ if ty.is_compound() => self.flatten(ty, true).into_iter().map(|(leaf, _)| leaf).collect(),
            _ => smallvec![ty],
        }
    }

    /// The WebAssembly types of a function. The address for each large part of its result comes before the arguments.
    pub fn wasm_signature(&mut self, signature: ListId) -> Signature {
        let (params, result) = self.p.signature(signature);
        let (outs, results) = self.result_types(result);
        let mut types = vec![Type::I32; outs];
        params.iter().for_each(|&param| types.extend(self.leaves(param).into_iter().map(wasm_type)));
        Signature { params: types, results: results.into_vec() }
    }

    /// How many parts of a result are large, and the types of the others.
    #[inline]
    pub(super) fn result_types(&mut self, result: Ty) -> (usize, Types) {
        let leaves = self.leaves(result);
        let direct: Types = leaves.iter().filter(|leaf| !leaf.is_compound()).map(|&leaf| wasm_type(leaf)).collect();
        (leaves.len() - direct.len(), direct)
    }
}
