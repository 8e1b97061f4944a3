//! What a module needs when several instances share its memory, after the WebAssembly tool conventions.

use super::layout::{self, Allocator, Limit, MemoryMap, STACK_ALIGN};
use super::{Generate, add_exported_global, export_once};
use reed_mir::*;

/// The states of the word through which instances agree on who initialises the data.
const UNTOUCHED: u32 = 0;
const CLAIMED: u32 = 1;
const READY: u32 = 2;

const MAIN: Imm = Imm::Memory(MemoryId::MAIN);

/// The addresses that threads need besides the shared statics.
pub(super) struct Plan {
    locals: Vec<StaticId>,
    tls_size: u32,
    tls_align: u32,
    state: u32,
    first_tls: u32,
    spare: Option<Spare>,
}

/// `start` runs in every instance before the host can give it a stack, so later instances take turns on this one.
struct Spare {
    tls: u32,
    bottom: u32,
    top: u32,
}

impl Plan {
    pub fn new(module: &Module, allocator: &mut Allocator, addresses: &mut [u32]) -> Plan {
        let mut block = Allocator { next: 0 };
        let locals = block.place(module, addresses, |data| data.thread_local);
        let align = locals.iter().map(|&id| module.statics[id].align).max().unwrap_or(1);
        let state = allocator.take(4, 4);
        let first_tls = allocator.take(block.next, align.into());
        let spare = module.start.map(|_| {
            let tls = allocator.take(block.next, align.into());
            let bottom = allocator.take(module.layout.stack_size.into(), STACK_ALIGN);
            Spare { tls, bottom, top: allocator.take(0, STACK_ALIGN) }
        });
        Plan { locals, tls_size: block.next as u32, tls_align: align, state, first_tls, spare }
    }

    /// Adds the exports and the start function, and returns `__tls_base`.
    pub fn add_runtime(self, module: &mut Module, shared: Vec<(u32, Vec<u8>)>, map: &MemoryMap) -> GlobalId {
        let base = add_exported_global(module, names::TLS_BASE, true, Const::I32(self.first_tls as i32));
        add_exported_global(module, names::TLS_SIZE, false, Const::I32(self.tls_size as i32));
        add_exported_global(module, names::TLS_ALIGN, false, Const::I32(self.tls_align as i32));

        let mut b = Builder::new(&[Type::I32]);
        let block = b.param(0);
        b.set_global(base, block);
        let args = [block, b.word(0), b.word(self.tls_size)];
        b.emit(Op::MemoryFill, MAIN, &args);
        for (offset, bytes) in layout::image(module, &self.locals, &map.addresses) {
            let address = arith::offset(&mut b, IntType::U32, block, offset.into());
            copy_in(module, &mut b, address, bytes);
        }
        b.ret(&[]);
        let init_tls = module.add_function(names::INIT_TLS, &[Type::I32], &[], Some(b.finish()));
        export_once(module, names::INIT_TLS, Item::Func(init_tls));
        self.add_start(module, shared, init_tls, map);
        base
    }

    fn add_start(&self, module: &mut Module, shared: Vec<(u32, Vec<u8>)>, init_tls: FuncId, map: &MemoryMap) {
        let mut b = Builder::new(&[]);
        let [first, later, take_turn, done] = [(); 4].map(|()| b.block());
        let [state, untouched, claimed, ready] = [self.state, UNTOUCHED, CLAIMED, READY].map(|value| b.word(value));
        let was = b.access(Op::I32AtomicRmwCmpxchg, 0, &[state, untouched, claimed]);
        b.branch(was, later, first);

        b.switch_to(first);
        for (address, bytes) in shared {
            let address = b.word(address);
            copy_in(module, &mut b, address, bytes);
        }
        let tls = b.word(self.first_tls);
        b.call(Op::Call, Imm::Func(init_tls), &[tls], &[]);
        b.access(Op::I32AtomicStore, 0, &[state, ready]);
        layout::call_start(module, &mut b);
        b.jump(done, &[]);

        // It spins, since a browser's main thread may not wait.
        b.switch_to(later);
        let was = b.access(Op::I32AtomicRmwCmpxchg, 0, &[state, ready, claimed]);
        let busy = b.op(Op::I32Ne, &[was, ready]);
        b.branch(busy, later, take_turn);

        b.switch_to(take_turn);
        if let Some(spare) = &self.spare {
            let [tls, bottom, top] = [spare.tls, spare.bottom, spare.top].map(|value| b.word(value));
            if let Some(layout::Stack { pointer, limit: Limit::PerThread(limit), .. }) = map.stack {
                b.set_global(pointer, top);
                b.set_global(limit, bottom);
            }
            b.call(Op::Call, Imm::Func(init_tls), &[tls], &[]);
            layout::call_start(module, &mut b);
        }
        b.access(Op::I32AtomicStore, 0, &[state, ready]);
        b.jump(done, &[]);
        b.switch_to(done);
        layout::set_start(module, b);
    }
}

/// Copies `bytes` to `address` from a new passive segment.
fn copy_in(module: &mut Module, b: &mut Builder, address: Value, bytes: Vec<u8>) {
    let args = [address, b.word(0), b.word(bytes.len() as u32)];
    let segment = module.data.push(DataSegment { name: String::new(), active: None, bytes });
    b.emit(Op::MemoryInit, Imm::MemoryData(MemoryId::MAIN, segment), &args);
}
