//! The functions that have no source: a command's entry, and those that make strings.

use reed_mir::*;

use super::Linker;
use crate::program::ids::Defined;
use crate::schedule::Need;
use crate::types::TyId;

/// The provisional type of what a `str` refers to.
pub(super) fn bytes_type() -> TypeId {
    Defined::Array(TyId::U8).id()
}

impl Linker<'_> {
    /// Adds for each string literal a function that makes it on first use, and keeps it in a global.
    pub(super) fn add_strings(&mut self, reached: &[Need]) {
        let images = reached.iter().filter_map(|need| if let Need::String(image) = *need { Some(image) } else { None });
        let texts: Vec<&[u8]> = images.map(|image| &self.p.image(image).bytes[..]).collect();
        if texts.is_empty() {
            return;
        }
        let array = TypeId::from_u32(self.numbers[&Need::Type(bytes_type())]);
        let (module, ty) = (&mut self.module, Type::Ref(HeapType::Def(array)));
        let data = module.data.push(DataSegment { name: "__reed_strings".into(), active: None, bytes: texts.concat() });
        let (signature, mut start) = (module.signature_type(&[], &[ty]), 0);
        for (number, text) in texts.into_iter().enumerate() {
            let (name, null) = (format!("__reed_string_{number}"), ConstOp::new(Op::RefNull, Imm::Type(ty.nullable())));
            let cache = module.globals.push(Global {
                name: name.clone(),
                ty: ty.nullable(),
                mutable: true,
                init: Some(vec![null]),
            });
            let mut b = Builder::new(&[]);
            let (absent, present) = (b.block(), b.block());
            let kept = b.inst(Op::GlobalGet, Imm::Global(cache), &[], ty.nullable());
            let is_null = b.op(Op::RefIsNull, &[kept]);
            b.branch(is_null, absent, present);
            b.switch_to(present);
            let kept = b.inst(Op::RefAsNonNull, Imm::None, &[kept], ty);
            b.ret(&[kept]);
            b.switch_to(absent);
            b.body.blocks[absent].cold = true;
            let args = [start, text.len()].map(|number| b.int(IntType::U32, number as i128));
            let made = b.emit(Op::ArrayNewData, Imm::DefData(array, data), &args);
            b.emit(Op::GlobalSet, Imm::Global(cache), &[made]);
            b.ret(&[made]);
            module.funcs.push(Function::new(name, signature, Some(b.finish())));
            start += text.len();
        }
    }

    /// Adds the function that calls `main`, and then `end` with its result.
    pub(super) fn add_entry(&mut self, main: FuncId, end: Option<FuncId>) -> FuncId {
        let mut b = Builder::new(&[]);
        let status = b.call(Op::Call, Imm::Func(main), &[], &self.module.func_signature(main).results);
        end.into_iter().for_each(|end| _ = b.call(Op::Call, Imm::Func(end), &status, &[]));
        b.ret(&[]);
        self.module.add_function("__reed_start", &[], &[], Some(b.finish()))
    }
}
