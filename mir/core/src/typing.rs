//! Subtyping, and the operand and result types of every op.

use crate::*;
use smallvec::SmallVec;

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// The types that an instruction takes and gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpSignature {
    /// Each operand has this type or a subtype.
    pub params: Types,
    /// The results.
    pub results: Types,
}

/// The result type of an op that needs no module to tell: a numeric op, a constant, a check of numbers, a test or
/// cast, a store. Addresses are taken to be `i32`. For every other op it is [`Type::Void`].
#[inline]
pub fn result(op: Op, imm: Imm) -> Type {
    if let Some((_, results)) = op.info().signature {
        return results.first().map_or(Type::Void, |result| result.ty(Type::I32));
    }
    match (op, imm) {
        (Op::Const, Imm::Const(constant)) => constant.ty(),
        (Op::AddSafe | Op::SubSafe | Op::MulSafe | Op::FloatCastSafe, Imm::Int(ty)) => ty.repr(),
        (Op::AddExact | Op::SubExact | Op::MulExact, Imm::Int(ty)) => ty.repr(),
        (Op::IntCastSafe, Imm::IntPair(_, to)) => to.repr(),
        (Op::Select | Op::RefNull | Op::RefCast | Op::CastSafe, Imm::Type(ty)) => ty,
        (Op::RefEq | Op::RefIsNull | Op::RefTest | Op::I31GetS | Op::I31GetU | Op::ArrayLen, _) => Type::I32,
        (Op::RefI31, _) => Type::Ref(HeapType::I31),
        (
            Op::StructNew | Op::StructNewDefault | Op::ArrayNew | Op::ArrayNewDefault | Op::ArrayNewFixed,
            Imm::Def(ty),
        )
        | (Op::ArrayNewData, Imm::DefData(ty, _))
        | (Op::ArrayNewElem, Imm::DefElem(ty, _)) => Type::Ref(HeapType::Def(ty)),
        _ => Type::Void,
    }
}

impl Module {
    /// Whether a value of type `sub` can be used where `sup` is wanted. Defined types are compared by id.
    #[inline]
    pub fn is_subtype(&self, sub: Type, sup: Type) -> bool {
        match (sub, sup) {
            (Type::Ref(sub), Type::Ref(sup) | Type::RefNull(sup)) | (Type::RefNull(sub), Type::RefNull(sup)) => {
                self.is_heap_subtype(sub, sup)
            }
            _ => sub == sup,
        }
    }

    /// Whether `sub` is `sup` or below it.
    pub fn is_heap_subtype(&self, sub: HeapType, sup: HeapType) -> bool {
        match sub {
            HeapType::None | HeapType::NoFunc | HeapType::NoExtern | HeapType::NoExn => self.top(sub) == self.top(sup),
            _ => std::iter::successors(Some(sub), |&heap| self.parent(heap)).any(|heap| heap == sup),
        }
    }

    /// The root of the hierarchy that `heap` is in.
    pub fn top(&self, heap: HeapType) -> HeapType {
        match heap {
            HeapType::Func | HeapType::NoFunc => HeapType::Func,
            HeapType::Extern | HeapType::NoExtern => HeapType::Extern,
            HeapType::Exn | HeapType::NoExn => HeapType::Exn,
            HeapType::Def(ty) if matches!(self.types[ty].composite, Composite::Func(_)) => HeapType::Func,
            _ => HeapType::Any,
        }
    }

    fn parent(&self, heap: HeapType) -> Option<HeapType> {
        Some(match heap {
            HeapType::Def(ty) => match (self.types[ty].supertype, &self.types[ty].composite) {
                (Some(supertype), _) => HeapType::Def(supertype),
                (None, Composite::Func(_)) => HeapType::Func,
                (None, Composite::Struct(_)) => HeapType::Struct,
                (None, Composite::Array(_)) => HeapType::Array,
            },
            HeapType::I31 | HeapType::Struct | HeapType::Array => HeapType::Eq,
            HeapType::Eq => HeapType::Any,
            _ => return None,
        })
    }

    /// The fields of a struct type.
    #[inline]
    pub fn fields(&self, ty: TypeId) -> Option<&[Field]> {
        match &self.types[ty].composite {
            Composite::Struct(fields) => Some(fields),
            _ => None,
        }
    }

    /// The element of an array type.
    #[inline]
    pub fn element(&self, ty: TypeId) -> Option<&Field> {
        match &self.types[ty].composite {
            Composite::Array(element) => Some(element),
            _ => None,
        }
    }

    /// The parameter types of the landing block of a handler.
    pub fn caught_types(&self, catch: Catch) -> Types {
        let payload = catch.tag.map_or(&[][..], |tag| &self.signature(self.tags[tag].ty).params);
        payload.iter().copied().chain(catch.with_ref.then_some(Type::Ref(HeapType::Exn))).collect()
    }
}

/// The signature of `op` with this immediate, whose ids must exist.
///
/// `args` are the operands' types, which settle the generic ops (`ref.is_null`, `array.new_fixed`...); for the
/// others they can be left empty. A tail call's results are its callee's. There is no signature for `return`,
/// `param`, `pick` and `alias`, whose types come from their surroundings, nor if the immediate does not suit the op.
pub fn signature(module: &Module, op: Op, imm: Imm, args: &[Type]) -> Option<OpSignature> {
    use Type::I32;
    let make = |params: &[Type], results: &[Type]| Some(OpSignature { params: params.into(), results: results.into() });
    let yields = |params: &[Type]| match result(op, imm) {
        Type::Void => make(params, &[]),
        result => make(params, &[result]),
    };
    let memory = |memory: MemoryId| module.memories[memory].limits.address_type();
    let table = |table: TableId| module.tables[table].limits.address_type();
    let narrower = |a: Type, b: Type| if a == b { a } else { I32 };
    let def = |ty: TypeId| Type::RefNull(HeapType::Def(ty));
    let element = |ty: TypeId| Some(module.element(ty)?.storage.unpacked());
    let call = |ty: TypeId, callee: Option<Type>| match &module.types[ty].composite {
        Composite::Func(signature) => Some(OpSignature {
            params: signature.params.iter().copied().chain(callee).collect(),
            results: signature.results[..].into(),
        }),
        _ => None,
    };
    let reference = || args.first().copied().filter(|ty| ty.heap().is_some());
    let convert = |from: HeapType, to: HeapType| {
        make(&[Type::RefNull(from)], &[Type::reference(matches!(reference()?, Type::RefNull(_)), to)])
    };

    if let Some((params, results)) = op.info().signature {
        let address = match imm {
            Imm::Access(Access { memory: id, .. }) | Imm::Memory(id) | Imm::MemoryData(id, _) => memory(id),
            Imm::Table(id) | Imm::TableElem(id, _) => table(id),
            _ => I32,
        };
        let types = |operands: &[Operand]| operands.iter().map(|operand| operand.ty(address)).collect();
        return Some(OpSignature { params: types(params), results: types(results) });
    }
    match (op, imm) {
        (Op::Const, Imm::Const(_)) | (Op::RefNull, Imm::Type(Type::RefNull(_))) => yields(&[]),
        (Op::Select, Imm::Type(ty)) if ty.is_value() => yields(&[ty, ty, I32]),

        (Op::Call | Op::ReturnCall, Imm::Func(func)) => call(module.funcs[func].ty, None),
        (Op::CallRef | Op::ReturnCallRef, Imm::Def(ty)) => call(ty, Some(def(ty))),
        (Op::CallIndirect | Op::ReturnCallIndirect, Imm::Indirect(ty, id)) => call(ty, Some(table(id))),
        (Op::Throw, Imm::Tag(tag)) => call(module.tags[tag].ty, None),
        (Op::ThrowRef, _) => yields(&[Type::RefNull(HeapType::Exn)]),
        (Op::PanicIf, Imm::Func(func)) => yields(&[&[I32], &call(module.funcs[func].ty, None)?.params[..]].concat()),

        (Op::GlobalGet, Imm::Global(global)) => make(&[], &[module.globals[global].ty]),
        (Op::GlobalSet, Imm::Global(global)) => yields(&[module.globals[global].ty]),
        (Op::MemoryCopy, Imm::MemoryPair(to, from)) => {
            yields(&[memory(to), memory(from), narrower(memory(to), memory(from))])
        }
        (Op::TableGet, Imm::Table(id)) => make(&[table(id)], &[module.tables[id].ty]),
        (Op::TableSet, Imm::Table(id)) => yields(&[table(id), module.tables[id].ty]),
        (Op::TableGrow, Imm::Table(id)) => make(&[module.tables[id].ty, table(id)], &[table(id)]),
        (Op::TableFill, Imm::Table(id)) => yields(&[table(id), module.tables[id].ty, table(id)]),
        (Op::TableCopy, Imm::TablePair(to, from)) => {
            yields(&[table(to), table(from), narrower(table(to), table(from))])
        }

        (Op::RefFunc, Imm::Func(func)) => make(&[], &[def(module.funcs[func].ty).non_null()]),
        (Op::RefEq, _) => yields(&[Type::RefNull(HeapType::Eq); 2]),
        (Op::RefIsNull, _) => yields(&[reference()?.nullable()]),
        (Op::RefAsNonNull | Op::CheckNull, _) => make(&[reference()?.nullable()], &[reference()?.non_null()]),
        (Op::RefTest | Op::RefCast | Op::CastSafe, Imm::Type(ty)) => yields(&[Type::RefNull(module.top(ty.heap()?))]),
        (Op::RefI31, _) => yields(&[I32]),
        (Op::I31GetS | Op::I31GetU, _) => yields(&[Type::RefNull(HeapType::I31)]),
        (Op::AnyConvertExtern, _) => convert(HeapType::Extern, HeapType::Any),
        (Op::ExternConvertAny, _) => convert(HeapType::Any, HeapType::Extern),

        (Op::StructNew, Imm::Def(ty)) => {
            yields(&module.fields(ty)?.iter().map(|field| field.storage.unpacked()).collect::<Types>())
        }
        (Op::StructNewDefault, Imm::Def(ty)) => module.fields(ty).and(yields(&[])),
        (Op::StructGet | Op::StructGetS | Op::StructGetU | Op::StructSet, Imm::Field(ty, index)) => {
            let field = module.fields(ty)?.get(index as usize)?.storage.unpacked();
            if op == Op::StructSet { yields(&[def(ty), field]) } else { make(&[def(ty)], &[field]) }
        }

        (Op::ArrayLen, _) => yields(&[Type::RefNull(HeapType::Array)]),
        (Op::ArrayNew, Imm::Def(ty)) => yields(&[element(ty)?, I32]),
        (Op::ArrayNewDefault, Imm::Def(ty)) => element(ty).and(yields(&[I32])),
        (Op::ArrayNewFixed, Imm::Def(ty)) => yields(&Types::from_elem(element(ty)?, args.len())),
        (Op::ArrayNewData, Imm::DefData(ty, _)) | (Op::ArrayNewElem, Imm::DefElem(ty, _)) => {
            element(ty).and(yields(&[I32, I32]))
        }
        (Op::ArrayGet | Op::ArrayGetS | Op::ArrayGetU, Imm::Def(ty)) => make(&[def(ty), I32], &[element(ty)?]),
        (Op::ArraySet, Imm::Def(ty)) => yields(&[def(ty), I32, element(ty)?]),
        (Op::ArrayFill, Imm::Def(ty)) => yields(&[def(ty), I32, element(ty)?, I32]),
        (Op::ArrayCopy, Imm::DefPair(to, from)) => {
            element(to).and(element(from)).and(yields(&[def(to), I32, def(from), I32, I32]))
        }
        (Op::ArrayInitData, Imm::DefData(ty, _)) | (Op::ArrayInitElem, Imm::DefElem(ty, _)) => {
            element(ty).and(yields(&[def(ty), I32, I32, I32]))
        }

        (Op::AddSafe | Op::SubSafe | Op::MulSafe | Op::CheckQuotient, Imm::Int(ty)) => yields(&[ty.repr(); 2]),
        (Op::AddExact | Op::SubExact | Op::MulExact, Imm::Int(ty)) => yields(&[ty.repr(); 2]),
        (Op::IntCastSafe, Imm::IntPair(from, _)) | (Op::CheckDivisor, Imm::Int(from)) => yields(&[from.repr()]),
        (Op::FloatCastSafe, Imm::Int(_)) => yields(&[if args == [Type::F32] { Type::F32 } else { Type::F64 }]),
        (Op::CheckShift | Op::CheckBounds, Imm::Int(ty)) => yields(&[ty.repr(), I32]),
        (Op::CheckSlice, Imm::IntPair(start, end)) => yields(&[start.repr(), end.repr(), I32]),
        _ => None,
    }
}
