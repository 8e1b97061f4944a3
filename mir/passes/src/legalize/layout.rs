//! Gives addresses in the main memory to the statics, then the shadow stack, then the heap.

use super::{Generate, add_exported_global, add_global, threads};
use crate::util::fail;
use reed_mir::*;
use std::ops::Range;

/// Nothing lives below this address, so that null, and a small offset from it, is never an object.
const FIRST_ADDRESS: u64 = 16;
pub(super) const STACK_ALIGN: u64 = 16;
const PAGE: u64 = 1 << 16;
/// A run of zeros this long costs more than starting another data segment.
const SEGMENT_GAP: usize = 16;
/// Engines take 100,000 data segments; this leaves room for the program's own.
const MAX_SEGMENTS: usize = 30_000;

/// Where everything went.
pub(super) struct MemoryMap {
    /// Each static's address; for a thread's own, its offset from `tls_base`.
    pub addresses: Vec<u32>,
    pub thread_local: Vec<bool>,
    pub tls_base: Option<GlobalId>,
    pub stack: Option<Stack>,
    pub heap_base: u32,
}

/// The shadow stack, which grows down from `top`.
#[derive(Clone, Copy)]
pub(super) struct Stack {
    pub pointer: GlobalId,
    pub top: u32,
    pub limit: Limit,
}

/// The lowest address of the stack.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    Fixed(u32),
    PerThread(GlobalId),
}

/// Hands out addresses in order. It counts in 64 bits, so that too much is found out and does not wrap.
pub(super) struct Allocator {
    pub next: u64,
}

impl Allocator {
    pub fn take(&mut self, size: u64, align: u64) -> u32 {
        let address = self.next.next_multiple_of(align.max(1));
        self.next = address + size;
        address as u32
    }

    /// Places the `chosen` statics, those with contents first and small before large, which keeps addresses short.
    pub fn place(&mut self, module: &Module, addresses: &mut [u32], chosen: impl Fn(&Static) -> bool) -> Vec<StaticId> {
        let mut ids: Vec<StaticId> = module.statics.iter().filter(|(_, data)| chosen(data)).map(|(id, _)| id).collect();
        let is_zero = |data: &Static| data.relocations.is_empty() && data.init.iter().all(|&byte| byte == 0);
        ids.sort_by_cached_key(|&id| (is_zero(&module.statics[id]), module.statics[id].size.checked_ilog2()));
        for &id in &ids {
            addresses[id.index()] = self.take(module.statics[id].size.into(), module.statics[id].align.into());
        }
        ids
    }
}

fn first_free(module: &Module) -> Range<u64> {
    let base = module.layout.memory_base.map_or(0, u64::from).max(FIRST_ADDRESS);
    module.layout.placed.map_or(base..base, |(start, end)| start.into()..end.into())
}

fn is_imported(module: &Module) -> bool {
    module.imports.iter().any(|import| import.item == Item::Memory(MemoryId::MAIN))
}

/// Places the statics ahead of `legalize`, so that passes can compute with their addresses.
pub(crate) fn place_statics(module: &mut Module, context: &Context) {
    let mentions_heap = |expr: &ConstExpr| expr.iter().any(|step| step.op == Op::HeapBase);
    if module.statics.is_empty() || module.layout.threads || initialisers(module).any(|expr| mentions_heap(expr)) {
        return;
    }
    let Some(map) = lay_out(module, false, context) else { return };
    module.update_bodies(|_, _, body| resolve_addresses(body, &map, false));
    module.statics.clear();
}

/// Places what has no address yet, and adds the data, globals and start code that go with it.
pub(super) fn finish(module: &mut Module, has_stack: bool, context: &Context) -> Option<MemoryMap> {
    lay_out(module, has_stack || (module.layout.threads && !module.memories.is_empty()), context)
}

fn lay_out(module: &mut Module, has_stack: bool, context: &Context) -> Option<MemoryMap> {
    let before = first_free(module);
    let mut allocator = Allocator { next: before.end };
    let threads = module.layout.threads && (has_stack || !module.statics.is_empty());
    let mut map = MemoryMap {
        addresses: vec![0; module.statics.len()],
        thread_local: module.statics.values().map(|data| threads && data.thread_local).collect(),
        tls_base: None,
        stack: None,
        heap_base: 0,
    };
    let shared = allocator.place(module, &mut map.addresses, |data| !(threads && data.thread_local));
    let statics_end = allocator.next;
    let plan = threads.then(|| threads::Plan::new(module, &mut allocator, &mut map.addresses));
    let stack_size = u64::from(module.layout.stack_size).next_multiple_of(STACK_ALIGN);
    let bottom = has_stack.then(|| allocator.take(stack_size, STACK_ALIGN));
    let end = allocator.next;
    map.heap_base = allocator.take(0, STACK_ALIGN);
    if has_stack || !module.statics.is_empty() {
        claim(module, before.start..end, context)?;
    }
    map.stack = bottom.map(|bottom| add_stack(module, bottom, end as u32));
    let image = image(module, &shared, &map.addresses);
    match plan {
        Some(plan) => map.tls_base = Some(plan.add_runtime(module, image, &map)),
        None => add_data(module, image, before.end as u32..statics_end as u32, context.features),
    }
    for step in initialisers(module).flatten() {
        if let Some(address) = map.address(step.op, step.imm) {
            *step = Const::I32(address as i32).into();
        }
    }
    Some(map)
}

/// Makes the main memory hold `addresses`, or reports why it cannot.
fn claim(module: &mut Module, addresses: Range<u64>, context: &Context) -> Option<()> {
    if module.memories.is_empty() {
        module.memories.push(Memory { shared: module.layout.threads, ..Memory::default() });
    }
    let imported = is_imported(module) && !module.layout.threads;
    let limits = &mut module.memories[MemoryId::MAIN].limits;
    let pages = addresses.end.div_ceil(PAGE);
    let (code, message) = match limits.max {
        _ if imported && module.layout.memory_base.is_none() => {
            (codes::MEMORY_BASE, "statics or a stack in an imported memory need `--memory-base`".to_owned())
        }
        _ if limits.is_64 => (codes::LAYOUT, "statics and the stack need a first memory with 32-bit addresses".into()),
        _ if addresses.end + STACK_ALIGN > u32::MAX.into() => {
            (codes::LAYOUT, format!("statics and the stack take {} bytes, which is past 4 GiB", addresses.end))
        }
        Some(max) if max < pages => {
            (codes::LAYOUT, format!("statics and the stack take {pages} pages, but the memory's maximum is {max}"))
        }
        _ => {
            limits.min = limits.min.max(pages);
            if module.layout.threads {
                limits.max.get_or_insert(PAGE);
            }
            module.layout.placed = Some((addresses.start as u32, addresses.end as u32));
            return Some(());
        }
    };
    fail(context, code, message, None);
    None
}

fn add_stack(module: &mut Module, bottom: u32, top: u32) -> Stack {
    let add = if module.layout.threads { add_exported_global } else { add_global };
    let pointer = add(module, names::STACK_POINTER, true, Const::I32(top as i32));
    let limit = match module.layout.threads {
        true => Limit::PerThread(add(module, names::STACK_LIMIT, true, Const::I32(bottom as i32))),
        false => Limit::Fixed(bottom),
    };
    Stack { pointer, top, limit }
}

/// The bytes of these statics, which are in address order, as runs that leave out long stretches of zeros.
pub(super) fn image(module: &Module, ids: &[StaticId], addresses: &[u32]) -> Vec<(u32, Vec<u8>)> {
    let mut runs: Vec<(u32, Vec<u8>)> = Vec::new();
    for &id in ids {
        let data = &module.statics[id];
        let mut bytes = data.init.clone();
        for relocation in &data.relocations {
            let at = relocation.at as usize;
            let address = addresses[relocation.target.index()].wrapping_add(relocation.offset);
            bytes.resize(bytes.len().max(at + 4), 0);
            bytes[at..at + 4].copy_from_slice(&address.to_le_bytes());
        }
        for (offset, &byte) in bytes.iter().enumerate().filter(|(_, byte)| **byte != 0) {
            let (address, full) = (addresses[id.index()] + offset as u32, runs.len() >= MAX_SEGMENTS);
            match runs.last_mut() {
                Some((start, run)) if full || (address - *start) as usize <= run.len() + SEGMENT_GAP => {
                    run.resize((address - *start) as usize, 0);
                    run.push(byte);
                }
                _ => runs.push((address, vec![byte])),
            }
        }
    }
    runs
}

/// Adds active segments. An imported memory may have been used, so there the zeros are written too.
fn add_data(module: &mut Module, mut image: Vec<(u32, Vec<u8>)>, span: Range<u32>, features: Features) {
    if is_imported(module) && !span.is_empty() {
        let mut whole = Vec::new();
        for (address, bytes) in image.drain(..) {
            whole.resize((address - span.start) as usize, 0);
            whole.extend(bytes);
        }
        let rest = span.start + whole.len() as u32..span.end;
        if rest.len() > PAGE as usize / 64 && features.has(Feature::BulkMemory) {
            let mut b = Builder::new(&[]);
            let args = [rest.start, 0, rest.len() as u32].map(|value| b.word(value));
            b.emit(Op::MemoryFill, Imm::Memory(MemoryId::MAIN), &args);
            call_start(module, &mut b);
            set_start(module, b);
        } else {
            whole.resize(span.len(), 0);
        }
        image.push((span.start, whole));
    }
    for (address, bytes) in image {
        let active = Some((MemoryId::MAIN, vec![Const::I32(address as i32).into()]));
        module.data.push(DataSegment { name: String::new(), active, bytes });
    }
}

pub(super) fn call_start(module: &Module, b: &mut Builder) {
    if let Some(start) = module.start {
        b.call(Op::Call, Imm::Func(start), &[], &[]);
    }
}

pub(super) fn set_start(module: &mut Module, mut b: Builder) {
    b.ret(&[]);
    let name = format!("{}start", panic::RESERVED_PREFIX);
    module.start = Some(module.add_function(&name, &[], &[], Some(b.finish())));
}

fn initialisers(module: &mut Module) -> impl Iterator<Item = &mut ConstExpr> {
    let globals = module.globals.values_mut().filter_map(|global| global.init.as_mut());
    let tables = module.tables.values_mut().filter_map(|table| table.init.as_mut());
    let data = module.data.values_mut().filter_map(|segment| Some(&mut segment.active.as_mut()?.1));
    let elems = module.elems.values_mut().flat_map(|segment| {
        let offset = if let ElemMode::Active(_, offset) = &mut segment.mode { Some(offset) } else { None };
        segment.items.iter_mut().chain(offset)
    });
    globals.chain(tables).chain(data).chain(elems)
}

impl MemoryMap {
    /// The number that a symbolic address stands for, if it is the same for all threads.
    fn address(&self, op: Op, imm: Imm) -> Option<u32> {
        match (op, imm) {
            (Op::HeapBase, _) => Some(self.heap_base),
            (_, Imm::Static(id, offset)) if !*self.thread_local.get(id.index())? => {
                Some(self.addresses[id.index()].wrapping_add(offset))
            }
            _ => None,
        }
    }
}

/// Makes constants of the addresses of statics and, if the layout is `complete`, of the heap.
pub(super) fn resolve_addresses(body: &mut Body, map: &MemoryMap, complete: bool) {
    for value in (0..body.value_count()).map(Value::new) {
        let op = body.op(value);
        if (op == Op::StaticAddr || (op == Op::HeapBase && complete))
            && let Some(address) = map.address(op, body.imm(value))
        {
            body.replace(value, Op::Const, Imm::Const(Const::I32(address as i32)), &[]);
        }
    }
}
