//! Builds the module from what its roots reach, and replaces the provisional ids.
//!
//! Declared items keep the order of the source, and everything else follows the order in which it is reached.

mod features;
mod generated;
mod interface;
mod types;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use reed_diag::{Diagnostic, FileId};
use reed_mir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::interface::Interface;
use crate::check::Definition;
use crate::program::{Decl, ItemId, Program};
use crate::schedule::{Defined, Definitions, Need};
use crate::{Surface, codes, describe, limits};

/// The module so far, and the final number of everything in it.
struct Linker<'p> {
    p: &'p Program<'p>,
    module: Module,
    /// By [`Decl`].
    decls: Vec<Option<Item>>,
    statics: FxHashMap<Need, StaticId>,
    numbers: FxHashMap<Need, u32>,
}

pub(crate) fn link(
    p: &Program,
    interface: &Interface,
    mut definitions: Definitions,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Module, Surface) {
    let mut reached =
        Reached { needs: Vec::new(), decls: vec![false; definitions.len()], others: FxHashSet::default() };
    reached.extend(p, &definitions, interface.roots(p));
    let console = p.files.std_file("runtime");
    let prints = reached.decls().any(|decl| Some(p.item_of(decl).tree.file()) == console);
    reached.extend(p, &definitions, interface.runtime(p).map(Need::Decl));
    let in_source_order = |reached: &Reached| {
        let mut decls: Vec<Decl> = reached.decls().collect();
        decls.sort_by_key(|&decl| p.instance(decl).item);
        decls
    };
    let mut decls = in_source_order(&reached);
    features::check(p, &decls, &definitions, diagnostics);
    let (used, count) = (reached.clone(), reached.needs.len());
    reached.extend(p, &definitions, judged_by_passes(p, &definitions));
    if reached.needs.len() > count {
        decls = in_source_order(&reached);
    }
    let reached = reached.needs;
    let globals = order_globals(p, &definitions, diagnostics);

    let module = Module { layout: p.options.layout, ..Module::default() };
    let (statics, numbers) = Default::default();
    let mut linker = Linker { p, module, decls: vec![None; definitions.len()], statics, numbers };
    let is_global = |decl: &Decl| globals.contains_key(decl);
    let (mut global_decls, others): (Vec<Decl>, Vec<Decl>) = decls.iter().copied().partition(is_global);
    global_decls.sort_by_key(|decl| globals[decl]);
    linker.module.funcs.reserve(others.len());
    let memories = linker.add_memories(&reached, &mut definitions);
    for decl in global_decls.into_iter().chain(others) {
        definitions[decl.0 as usize].take().into_iter().for_each(|defined| linker.add(decl, defined.definition));
    }
    linker.add_literals(&reached);
    linker.renumber(&reached);
    let mut imports = linker.add_imports(memories.into_iter().chain(decls).collect());
    imports.retain(|(item, _)| item.is_none_or(|item| used.has(need_of(p, item))));
    let uses_wasi = imports.iter().any(|(_, import)| import.module == names::WASI);
    // WASI finds the memory by its name.
    let shows_memory = used.has(Need::Memory(0)) && (p.memories.is_empty() || p.main.is_some() || uses_wasi);
    linker.add_strings(&reached);
    interface.export(&mut linker, prints, shows_memory, diagnostics);
    let surface = describe::surface(p, interface, &imports, &linker.module);
    (linker.module, surface)
}

/// The user's functions in which only the passes can find an error: those that are `@proven`, and those that may lie
/// on a cycle of `@inline` functions. They go into the module even if nothing reaches them, and the passes remove them.
fn judged_by_passes(p: &Program, definitions: &Definitions) -> Vec<Need> {
    let function = |decl: Decl| match definitions[decl.0 as usize].as_deref()? {
        Defined { definition: Definition::Function(function), needs } => Some((function, needs)),
        _ => None,
    };
    let is_inline = |decl: Decl| {
        !p.is_std(p.item_of(decl).tree.file()) && function(decl).is_some_and(|(it, _)| it.inline == Inline::Always)
    };
    let is_judged = |&item: &ItemId| {
        function(item.into()).is_some_and(|(function, needs)| {
            function.proven
                || (function.inline == Inline::Always
                    && needs.iter().any(|need| matches!(*need, Need::Decl(callee) if is_inline(callee))))
        })
    };
    p.user_items().map(|(item, _)| item).filter(is_judged).map(Need::from).collect()
}

/// What has to be reached for an item to be in the module.
fn need_of(p: &Program, item: ItemId) -> Need {
    p.memories.binary_search(&item).map_or(item.into(), |index| Need::Memory(index as u32))
}

/// Everything that has been found to be needed, in that order.
#[derive(Clone)]
struct Reached {
    needs: Vec<Need>,
    decls: Vec<bool>,
    others: FxHashSet<Need>,
}

impl Reached {
    fn add(&mut self, need: Need) {
        let is_new = match need {
            Need::Decl(decl) => !std::mem::replace(&mut self.decls[decl.0 as usize], true),
            _ => self.others.insert(need),
        };
        self.needs.extend(is_new.then_some(need));
    }

    /// Adds `roots` and all that they need.
    fn extend(&mut self, p: &Program, definitions: &Definitions, roots: impl IntoIterator<Item = Need>) {
        let mut next = self.needs.len();
        roots.into_iter().for_each(|root| self.add(root));
        while let Some(&need) = self.needs.get(next) {
            next += 1;
            match need {
                Need::Decl(decl) => {
                    definitions[decl.0 as usize]
                        .iter()
                        .flat_map(|defined| &defined.needs)
                        .for_each(|&need| self.add(need));
                }
                Need::Image(image) => {
                    let target = |&Relocation { mut target, .. }| Need::of(&Reference::Static(&mut target));
                    p.image(image)
                        .relocations
                        .iter()
                        .filter_map(target)
                        .chain([Need::Memory(0)])
                        .for_each(|need| self.add(need));
                }
                Need::String(_) => self.add(Need::Type(generated::bytes_type())),
                Need::Memory(_) => self.add(Need::Memory(0)),
                Need::Segment(_) | Need::Type(_) => {}
            }
        }
    }

    fn has(&self, need: Need) -> bool {
        if let Need::Decl(decl) = need { self.decls[decl.0 as usize] } else { self.others.contains(&need) }
    }

    fn decls(&self) -> impl Iterator<Item = Decl> {
        self.needs.iter().filter_map(|need| if let Need::Decl(decl) = *need { Some(decl) } else { None })
    }
}

/// A rank for each global that puts it after those that its first value reads. Reports the cycles among them.
fn order_globals(p: &Program, definitions: &Definitions, diagnostics: &mut Vec<Diagnostic>) -> FxHashMap<Decl, usize> {
    let defined = (0..).map(Decl).zip(definitions).filter_map(|(decl, defined)| Some((decl, defined.as_deref()?)));
    let globals = defined.filter(|(_, defined)| matches!(defined.definition, Definition::Global(_)));
    let mut graph = DiGraph::<Decl, ()>::new();
    let nodes: FxHashMap<Need, _> = globals.clone().map(|(decl, _)| (Need::Decl(decl), graph.add_node(decl))).collect();
    for (decl, defined) in globals {
        let reads = defined.needs.iter().filter_map(|need| nodes.get(need));
        reads.for_each(|&read| _ = graph.add_edge(nodes[&Need::Decl(decl)], read, ()));
    }
    let mut ranks = FxHashMap::default();
    for component in kosaraju_scc(&graph) {
        let first = component.iter().copied().min().unwrap_or_default();
        if component.len() > 1 || graph.contains_edge(first, first) {
            let item = p.item_of(graph[first]);
            let message = format!("the first value of `{}` is defined by itself", item.name());
            diagnostics.push(
                Diagnostic::error(codes::CYCLE, message).at(item.span()).with_help("set it in a `start` function"),
            );
        }
        let rank = graph.neighbors(first).filter_map(|read| Some(ranks.get(&graph[read])? + 1)).max().unwrap_or(0);
        ranks.extend(component.into_iter().map(|node| (graph[node], rank)));
    }
    ranks
}

impl Linker<'_> {
    /// Adds the memories that are reached, and gives the declared ones among them.
    fn add_memories(&mut self, reached: &[Need], definitions: &mut Definitions) -> Vec<Decl> {
        let mut indices: Vec<u32> = reached
            .iter()
            .filter_map(|need| if let Need::Memory(index) = *need { Some(index) } else { None })
            .collect();
        indices.sort_unstable();
        let mut declared = Vec::new();
        for index in indices {
            let decl = self.p.memories.get(index as usize).map(|&item| Decl::from(item));
            let mut memory =
                match decl.and_then(|decl| definitions[decl.0 as usize].take()).map(|defined| defined.definition) {
                    Some(Definition::Memory(memory)) => memory,
                    _ => Memory {
                        name: "__reed_memory".into(),
                        limits: Limits { min: 1, ..Limits::default() },
                        shared: false,
                    },
                };
            memory.shared = index == 0 && self.p.options.layout.threads;
            memory.limits.max = memory.limits.max.or(memory.shared.then_some(limits::PAGES));
            let id = self.module.memories.push(memory);
            self.numbers.insert(Need::Memory(index), id.as_u32());
            decl.into_iter().for_each(|decl| self.decls[decl.0 as usize] = Some(Item::Memory(id)));
            declared.extend(decl);
        }
        declared
    }

    fn add(&mut self, decl: Decl, definition: Definition) {
        let module = &mut self.module;
        self.decls[decl.0 as usize] = Some(match definition {
            Definition::Function(function) => Item::Func(module.funcs.push(function)),
            Definition::Global(global) => Item::Global(module.globals.push(global)),
            Definition::Tag(tag) => Item::Tag(module.tags.push(tag)),
            Definition::Memory(memory) => Item::Memory(module.memories.push(memory)),
            Definition::Table(table, segment) => {
                module.elems.extend(segment);
                Item::Table(module.tables.push(table))
            }
            Definition::Static(data) => {
                self.statics.insert(Need::Decl(decl), module.statics.push(data));
                return;
            }
        });
    }

    fn add_literals(&mut self, reached: &[Need]) {
        let mut next_function = self.module.funcs.len() as u32..;
        for &need in reached {
            match need {
                Need::Image(image) => {
                    _ = self.statics.insert(need, self.module.statics.push(self.p.image(image).clone().into_static()))
                }
                Need::Segment(image) => {
                    let image = self.p.image(image);
                    let mut bytes = image.bytes.clone();
                    bytes.resize(image.size as usize, 0);
                    let id = self.module.data.push(DataSegment { name: String::new(), active: None, bytes });
                    self.numbers.insert(need, id.as_u32());
                }
                Need::String(_) => self.numbers.extend(next_function.next().map(|number| (need, number))),
                _ => {}
            }
        }
    }

    /// Imports those of `decls` that the host supplies, in source order. Gives each import with its declaration.
    fn add_imports(&mut self, mut decls: Vec<Decl>) -> Vec<(Option<ItemId>, Import)> {
        decls.retain(|&decl| self.p.item_of(decl).syntax.import.is_some());
        decls.sort_by_key(|&decl| self.p.instance(decl).item);
        let mut declarations = Vec::new();
        for (decl, item) in decls.into_iter().filter_map(|decl| Some((decl, self.decls[decl.0 as usize]?))) {
            let declared = self.p.item_of(decl);
            let is_wrapper = matches!(item, Item::Func(func) if self.module.funcs[func].body.is_some());
            if let Some(from) = declared.syntax.import.filter(|_| !is_wrapper) {
                self.module.import(from.module.value(declared.tree), from.name.value(declared.tree), item);
                declarations.push(Some(self.p.instance(decl).item));
            }
        }
        if self.p.options.layout.threads
            && !self.module.imports.iter().any(|import| import.item == Item::Memory(MemoryId::MAIN))
        {
            self.module.import("env", "memory", Item::Memory(MemoryId::MAIN));
            declarations.push(None);
        }
        declarations.into_iter().zip(self.module.imports.iter().cloned()).collect()
    }

    fn renumber(&mut self, reached: &[Need]) {
        let used = reached.iter().filter_map(|need| if let Need::Type(ty) = *need { Some(ty) } else { None });
        let (definitions, types) = types::number(self.p, used);
        let mut sources = vec![None; self.p.files.sources.len()];
        let scopes =
            self.module.funcs.values().filter_map(|func| func.body.as_ref()).flat_map(|body| body.scopes.values());
        for index in scopes.map(|scope| scope.source.index()) {
            sources[index].get_or_insert_with(|| {
                let file = self.p.files.source(FileId(index as u32));
                self.module.sources.push(Source { path: file.path().to_owned(), hash: file.content_hash() as u32 })
            });
        }
        let Linker { decls, statics, numbers, module, .. } = self;
        // An id that is not found is in dead code.
        let number = |need: Option<Need>| match need {
            Some(Need::Decl(decl)) => match decls.get(decl.0 as usize).copied().flatten() {
                Some(Item::Func(id)) => id.as_u32(),
                Some(Item::Global(id)) => id.as_u32(),
                Some(Item::Table(id)) => id.as_u32(),
                Some(Item::Tag(id)) => id.as_u32(),
                Some(Item::Memory(_)) | None => 0,
            },
            need => need.and_then(|need| numbers.get(&need).copied()).unwrap_or(0),
        };
        module.renumber(|reference| match (Need::of(&reference), reference) {
            (_, Reference::Type(id)) => *id = types.get(id).copied().unwrap_or(TypeId::new(0)),
            (need, Reference::Func(id)) => *id = FuncId::from_u32(number(need)),
            (need, Reference::Global(id)) => *id = GlobalId::from_u32(number(need)),
            (need, Reference::Memory(id)) => *id = MemoryId::from_u32(number(need)),
            (need, Reference::Table(id)) => *id = TableId::from_u32(number(need)),
            (need, Reference::Tag(id)) => *id = TagId::from_u32(number(need)),
            (need, Reference::Data(id)) => *id = DataId::from_u32(number(need)),
            (need, Reference::Static(id)) => {
                *id = need.and_then(|need| statics.get(&need).copied()).unwrap_or(StaticId::new(0))
            }
            (_, Reference::Source(id)) => *id = sources[id.index()].unwrap_or(*id),
            (_, Reference::Elem(_)) => {}
        });
        module.types = definitions;
        numbers
            .extend(types.get(&generated::bytes_type()).map(|id| (Need::Type(generated::bytes_type()), id.as_u32())));
    }

    fn func(&self, decl: Decl) -> Option<FuncId> {
        if let Some(Item::Func(func)) = self.decls[decl.0 as usize] { Some(func) } else { None }
    }
}
