//! Removes the items that the module's interface does not reach, and numbers the rest again.

use cranelift_entity::PrimaryMap;
use reed_mir::*;

/// An item's kind, as an index into [`Marks`], and its number.
type Key = (u8, u32);

const TYPE: u8 = 0;
const FUNC: u8 = 1;
const GLOBAL: u8 = 2;
const TAG: u8 = 3;
const STATIC: u8 = 4;
const DATA: u8 = 5;
const ELEM: u8 = 6;
const SOURCE: u8 = 7;
const MEMORY: u8 = 8;
const TABLE: u8 = 9;
const KINDS: usize = 10;

#[inline]
fn key(reference: &Reference) -> Key {
    match reference {
        Reference::Type(id) => (TYPE, id.as_u32()),
        Reference::Func(id) => (FUNC, id.as_u32()),
        Reference::Global(id) => (GLOBAL, id.as_u32()),
        Reference::Tag(id) => (TAG, id.as_u32()),
        Reference::Static(id) => (STATIC, id.as_u32()),
        Reference::Data(id) => (DATA, id.as_u32()),
        Reference::Elem(id) => (ELEM, id.as_u32()),
        Reference::Source(id) => (SOURCE, id.as_u32()),
        Reference::Memory(id) => (MEMORY, id.as_u32()),
        Reference::Table(id) => (TABLE, id.as_u32()),
    }
}

struct Marks {
    used: [Vec<bool>; KINDS],
    unvisited: Vec<Key>,
}

impl Marks {
    #[inline]
    fn mark(&mut self, (kind, index): Key) {
        if !std::mem::replace(&mut self.used[usize::from(kind)][index as usize], true) {
            self.unvisited.push((kind, index));
        }
    }

    fn mark_all(&mut self, holder: &mut impl Refers) {
        holder.references(&mut |reference| self.mark(key(&reference)));
    }
}

pub(crate) fn run(module: &mut Module, _: &Context) {
    let used = reachable(module);
    if used.iter().flatten().all(|&used| used) {
        return;
    }
    let is_used = |kind: u8, index: usize| used[usize::from(kind)][index];
    module.panic_handler = module.panic_handler.filter(|handler| is_used(FUNC, handler.index()));
    module.imports.retain(|import| match import.item {
        Item::Func(id) => is_used(FUNC, id.index()),
        Item::Global(id) => is_used(GLOBAL, id.index()),
        Item::Tag(id) => is_used(TAG, id.index()),
        Item::Memory(id) => is_used(MEMORY, id.index()),
        Item::Table(id) => is_used(TABLE, id.index()),
    });
    let numbers = [
        retain(&mut module.types, &used[0]),
        retain(&mut module.funcs, &used[1]),
        retain(&mut module.globals, &used[2]),
        retain(&mut module.tags, &used[3]),
        retain(&mut module.statics, &used[4]),
        retain(&mut module.data, &used[5]),
        retain(&mut module.elems, &used[6]),
        retain(&mut module.sources, &used[7]),
        retain(&mut module.memories, &used[8]),
        retain(&mut module.tables, &used[9]),
    ];
    module.renumber(|reference| {
        let (kind, index) = key(&reference);
        let number = numbers[usize::from(kind)].get(index as usize).copied().unwrap_or(GONE) as usize;
        match reference {
            Reference::Type(id) => *id = TypeId::new(number),
            Reference::Func(id) => *id = FuncId::new(number),
            Reference::Global(id) => *id = GlobalId::new(number),
            Reference::Tag(id) => *id = TagId::new(number),
            Reference::Static(id) => *id = StaticId::new(number),
            Reference::Data(id) => *id = DataId::new(number),
            Reference::Elem(id) => *id = ElemId::new(number),
            Reference::Source(id) => *id = SourceId::new(number),
            Reference::Memory(id) => *id = MemoryId::new(number),
            Reference::Table(id) => *id = TableId::new(number),
        }
    });
}

/// What garbage calls an item that is gone: an id that no live constant can be confused with.
const GONE: u32 = u32::MAX - 1;

/// Keeps the used items, and returns each one's new number.
fn retain<K: EntityRef, V>(items: &mut PrimaryMap<K, V>, used: &[bool]) -> Vec<u32> {
    let all = std::mem::take(items).into_iter().zip(used);
    all.map(|((_, item), &used)| if used { items.push(item).index() as u32 } else { GONE }).collect()
}

fn reachable(module: &mut Module) -> [Vec<bool>; KINDS] {
    let mut mentions = vec![Vec::new(); module.funcs.len()];
    for (func, keys) in module.map_bodies(|_, body| mentioned(body, module)) {
        mentions[func.index()] = keys;
    }
    let Module { types, funcs, globals, tags, statics, data, elems, sources, memories, tables, .. } = &*module;
    let counts = [
        types.len(),
        funcs.len(),
        globals.len(),
        tags.len(),
        statics.len(),
        data.len(),
        elems.len(),
        sources.len(),
        memories.len(),
        tables.len(),
    ];
    let mut initial = vec![Vec::new(); tables.len()];
    for (id, segment) in elems.iter() {
        if let ElemMode::Active(table, _) = segment.mode {
            initial[table.index()].push(id);
        }
    }
    let mut marks = Marks { used: counts.map(|count| vec![false; count]), unvisited: Vec::new() };
    mark_roots(module, &initial, &mut marks);
    while let Some((kind, number)) = marks.unvisited.pop() {
        let index = number as usize;
        match kind {
            TYPE => {
                // A type's identity is that of its whole recursion group.
                let joins = |index: usize| module.types.get(TypeId::new(index)).is_some_and(|def| def.joins_group);
                if number > 0 && joins(index) {
                    marks.mark((TYPE, number - 1));
                }
                if joins(index + 1) {
                    marks.mark((TYPE, number + 1));
                }
                marks.mark_all(&mut module.types[TypeId::new(index)]);
            }
            FUNC => {
                marks.mark((TYPE, module.funcs[FuncId::new(index)].ty.as_u32()));
                mentions[index].iter().for_each(|&key| marks.mark(key));
            }
            GLOBAL => marks.mark_all(&mut module.globals[GlobalId::new(index)]),
            TAG => marks.mark_all(&mut module.tags[TagId::new(index)]),
            STATIC => marks.mark_all(&mut module.statics[StaticId::new(index)]),
            DATA => marks.mark_all(&mut module.data[DataId::new(index)]),
            ELEM => marks.mark_all(&mut module.elems[ElemId::new(index)]),
            // The first memory is the one that statics and slots are in, so no other may take its place.
            MEMORY => marks.mark((MEMORY, MemoryId::MAIN.as_u32())),
            TABLE => {
                marks.mark_all(&mut module.tables[TableId::new(index)]);
                initial[index].iter().for_each(|segment| marks.mark((ELEM, segment.as_u32())));
            }
            _ => {}
        }
    }
    // Statics, the heap's base and the threads' runtime are in the first memory without naming it.
    let mut initialisers = module.globals.values().flat_map(|global| global.init.iter().flatten());
    let is_implied = module.layout.threads
        || marks.used[usize::from(STATIC)].contains(&true)
        || initialisers.any(|step| step.op == Op::HeapBase);
    marks.used[usize::from(MEMORY)].iter_mut().take(1).for_each(|main| *main |= is_implied);
    marks.used
}

/// `initial` has the active segments of each table.
fn mark_roots(module: &mut Module, initial: &[Vec<ElemId>], marks: &mut Marks) {
    module.exports.iter_mut().for_each(|export| marks.mark_all(&mut export.item));
    let kept = module.funcs.iter().filter(|(_, func)| func.keep).map(|(id, _)| id);
    kept.chain(module.start).for_each(|func| marks.mark((FUNC, func.as_u32())));
    let active = module.data.iter().filter(|(_, segment)| segment.active.is_some());
    active.for_each(|(id, _)| marks.mark((DATA, id.as_u32())));
    // The host sees what is put into its own table.
    for import in &module.imports {
        if let Item::Table(table) = import.item
            && !initial[table.index()].is_empty()
        {
            marks.mark((TABLE, table.as_u32()));
        }
    }
    if module.traps == Traps::Exact {
        module.memories.keys().for_each(|id| marks.mark((MEMORY, id.as_u32())));
        module.tables.keys().for_each(|id| marks.mark((TABLE, id.as_u32())));
        module.imports.iter_mut().for_each(|import| marks.mark_all(&mut import.item));
        // An initialiser that allocates can trap.
        let traps = |global: &Global| global.init.iter().flatten().any(|step| step.op.effects().traps());
        module.globals.iter().filter(|(_, global)| traps(global)).for_each(|(id, _)| marks.mark((GLOBAL, id.as_u32())));
    }
}

/// The items that a body needs, which include the panic handler if it can panic.
fn mentioned(body: &Body, module: &Module) -> Vec<Key> {
    let mut keys = Vec::with_capacity(64);
    body.warm_up();
    body.live_references(&mut |reference| keys.extend(Some(key(&reference)).filter(|key| keys.last() != Some(key))));
    let main = (MEMORY, MemoryId::MAIN.as_u32());
    if !module.memories.is_empty() && !keys.contains(&main) {
        let mut is_implied = !body.slots.is_empty();
        if body.ops().any(|op| op == Op::HeapBase) {
            body.for_each_live(|value| is_implied |= body.op(value) == Op::HeapBase);
        }
        keys.extend(is_implied.then_some(main));
    }
    let panics = |inst: Value| body.op(inst).effects().is_check() || body.op(inst) == Op::Panic;
    let needed = module.panic_handler.filter(|_| !body.slots.is_empty() || body.placed().any(panics));
    keys.extend(needed.map(|handler| (FUNC, handler.as_u32())));
    keys
}
