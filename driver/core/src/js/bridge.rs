//! The small module through which JavaScript makes and reads GC arrays, which are opaque to it.
//!
//! It starts with the program's own type section, so the engine takes the two modules' types for the same. For array
//! type `N` it exports `emptyN`, `newN`, `lenN`, `getN` and `setN`. If the elements are numbers, `readN` and `writeN`
//! copy a range of them to and from the start of the bridge's one page of memory.

use std::collections::BTreeSet;

use wasm_encoder::reencode::{Error, Reencode, RoundtripReencoder};
use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, Function, FunctionSection, HeapType, Instruction, MemArg,
    MemorySection, MemoryType, Module, RefType, StorageType, TypeSection, ValType,
};
use wasmparser::{SubType, TypeSectionReader};

#[derive(Default)]
struct Bridge {
    types: TypeSection,
    type_count: u32,
    functions: FunctionSection,
    exports: ExportSection,
    code: CodeSection,
}

pub(super) fn build(section: TypeSectionReader, types: &[SubType], arrays: &BTreeSet<u32>) -> Result<Vec<u8>, Error> {
    let mut bridge = Bridge { type_count: types.len() as u32, ..Bridge::default() };
    RoundtripReencoder.parse_type_section(&mut bridge.types, section)?;
    for &array in arrays {
        let element = types[array as usize].unwrap_array().0.element_type;
        bridge.accessors(array, RoundtripReencoder.storage_type(element)?);
    }
    let mut memories = MemorySection::new();
    memories.memory(MemoryType { minimum: 1, maximum: Some(1), memory64: false, shared: false, page_size_log2: None });
    bridge.exports.export("memory", ExportKind::Memory, 0);
    let mut module = Module::new();
    module.section(&bridge.types).section(&bridge.functions).section(&memories);
    module.section(&bridge.exports).section(&bridge.code);
    Ok(module.finish())
}

impl Bridge {
    fn accessors(&mut self, array: u32, element: StorageType) {
        use Instruction::*;
        use ValType::I32;
        let reference = ValType::Ref(RefType { nullable: false, heap_type: HeapType::Concrete(array) });
        let value = element.unpack();
        let get = if matches!(element, StorageType::Val(_)) { ArrayGet(array) } else { ArrayGetU(array) };
        let mut add = |name: &str, params: &[ValType], results: &[ValType], body: &[Instruction]| {
            self.function(&format!("{name}{array}"), params, results, body);
        };
        add("empty", &[], &[reference], &[ArrayNewFixed { array_type_index: array, array_size: 0 }]);
        add("new", &[value, I32], &[reference], &[LocalGet(0), LocalGet(1), ArrayNew(array)]);
        add("len", &[reference], &[I32], &[LocalGet(0), ArrayLen]);
        add("get", &[reference, I32], &[value], &[LocalGet(0), LocalGet(1), get.clone()]);
        add("set", &[reference, I32, value], &[], &[LocalGet(0), LocalGet(1), LocalGet(2), ArraySet(array)]);

        let at = MemArg { offset: 0, align: 0, memory_index: 0 };
        let (size, load, store) = match element {
            StorageType::I8 => (1, I32Load8U(at), I32Store8(at)),
            StorageType::I16 => (2, I32Load16U(at), I32Store16(at)),
            StorageType::Val(I32) => (4, I32Load(at), I32Store(at)),
            StorageType::Val(ValType::I64) => (8, I64Load(at), I64Store(at)),
            StorageType::Val(ValType::F32) => (4, F32Load(at), F32Store(at)),
            StorageType::Val(ValType::F64) => (8, F64Load(at), F64Store(at)),
            StorageType::Val(_) => return,
        };
        // The parameters are the array, the index, the end (which is above it) and the address.
        let each = |step: [Instruction<'static>; 5]| {
            let advance = [LocalGet(3), I32Const(size), I32Add, LocalSet(3), LocalGet(1), I32Const(1), I32Add];
            let repeat = [LocalTee(1), LocalGet(2), I32LtU, BrIf(0), End];
            [&[Loop(BlockType::Empty)][..], &step, &advance, &repeat].concat()
        };
        let params = [reference, I32, I32, I32];
        add("read", &params, &[], &each([LocalGet(3), LocalGet(0), LocalGet(1), get, store]));
        add("write", &params, &[], &each([LocalGet(0), LocalGet(1), LocalGet(3), load, ArraySet(array)]));
    }

    fn function(&mut self, name: &str, params: &[ValType], results: &[ValType], body: &[Instruction]) {
        let index = self.functions.len();
        self.types.ty().function(params.iter().copied(), results.iter().copied());
        self.functions.function(self.type_count + index);
        self.exports.export(name, ExportKind::Func, index);
        let mut function = Function::new([]);
        body.iter().chain([&Instruction::End]).for_each(|instruction| _ = function.instruction(instruction));
        self.code.function(&function);
    }
}
