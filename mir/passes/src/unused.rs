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

/// Memories and tables have no key: they always stay.
#[inline]
fn key(reference: &Reference) -> Option<Key> {
    Some(match reference {
        Reference::Type(id) => (TYPE, id.as_u32()),
        Reference::Func(id) => (FUNC, id.as_u32()),
        Reference::Global(id) => (GLOBAL, id.as_u32()),
        Reference::Tag(id) => (TAG, id.as_u32()),
        Reference::Static(id) => (STATIC, id.as_u32()),
        Reference::Data(id) => (DATA, id.as_u32()),
        Reference::Elem(id) => (ELEM, id.as_u32()),
        Reference::Source(id) => (SOURCE, id.as_u32()),
        Reference::Memory(_) | Reference::Table(_) => return None,
    })
}

struct Marks {
    used: [Vec<bool>; 8],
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
        holder.references(&mut |reference| key(&reference).into_iter().for_each(|key| self.mark(key)));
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
        Item::Memory(_) | Item::Table(_) => true,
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
    ];
    module.renumber(|reference| {
        let Some((kind, index)) = key(&reference) else { return };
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
            Reference::Memory(_) | Reference::Table(_) => {}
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

fn reachable(module: &mut Module) -> [Vec<bool>; 8] {
    let mut mentions = vec![Vec::new(); module.funcs.len()];
    for (func, keys) in module.map_bodies(|_, body| mentioned(body, module.panic_handler)) {
        mentions[func.index()] = keys;
    }
    let Module { types, funcs, globals, tags, statics, data, elems, sources, .. } = &*module;
    let counts =
        [types.len(), funcs.len(), globals.len(), tags.len(), statics.len(), data.len(), elems.len(), sources.len()];
    let mut marks = Marks { used: counts.map(|count| vec![false; count]), unvisited: Vec::new() };
    mark_roots(module, &mut marks);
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
            _ => {}
        }
    }
    marks.used
}

fn mark_roots(module: &mut Module, marks: &mut Marks) {
    module.exports.iter_mut().for_each(|export| marks.mark_all(&mut export.item));
    module.tables.values_mut().for_each(|table| marks.mark_all(table));
    let kept = module.funcs.iter().filter(|(_, func)| func.keep).map(|(id, _)| id);
    kept.chain(module.start).for_each(|func| marks.mark((FUNC, func.as_u32())));
    let active = module.data.iter().filter(|(_, segment)| segment.active.is_some());
    active.for_each(|(id, _)| marks.mark((DATA, id.as_u32())));
    let active = module.elems.iter().filter(|(_, segment)| matches!(segment.mode, ElemMode::Active(..)));
    active.for_each(|(id, _)| marks.mark((ELEM, id.as_u32())));
    if module.traps == Traps::Exact {
        module.imports.iter_mut().for_each(|import| marks.mark_all(&mut import.item));
        // An initialiser that allocates can trap.
        let traps = |global: &Global| global.init.iter().flatten().any(|step| step.op.effects().traps());
        module.globals.iter().filter(|(_, global)| traps(global)).for_each(|(id, _)| marks.mark((GLOBAL, id.as_u32())));
    }
}

/// The items that a body needs, which include the panic handler if it can panic.
fn mentioned(body: &Body, handler: Option<FuncId>) -> Vec<Key> {
    let mut keys = Vec::new();
    body.live_references(&mut |reference| keys.extend(key(&reference).filter(|key| keys.last() != Some(key))));
    let panics = |inst: Value| body.op(inst).effects().is_check() || body.op(inst) == Op::Panic;
    let needed = handler.filter(|_| !body.slots.is_empty() || body.placed().any(panics));
    keys.extend(needed.map(|handler| (FUNC, handler.as_u32())));
    keys
}
