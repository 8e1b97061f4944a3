//! What the unit offers and is entered by: exports, `main`, `start`, tests, and an embedder's `pub` items.

use reed_diag::{Diagnostic, FileId, Span};
use reed_mir::names::{COMMAND, THREAD_EXPORTS};
use reed_mir::{Item, MemoryId, panic};
use reed_syntax::{ExternKind, ItemKind};
use rustc_hash::FxHashMap;

use super::{Linker, need_of};
use crate::check::{Checker, Report};
use crate::codes;
use crate::program::{Decl, ItemId, Program};
use crate::schedule::Need;
use crate::types::Ty;

const MEMORY_EXPORT: &str = "memory";

#[derive(Default)]
pub(crate) struct Interface {
    pub exports: Vec<(String, ItemId, Span)>,
    /// The tests that are to be exported, each with the name to do that under.
    pub tests: Vec<(String, ItemId)>,
    /// The root file's `pub` items, if they are for an embedder.
    pub embedded: Vec<ItemId>,
    start: Option<ItemId>,
    /// Whether `main` gives an exit status.
    has_status: bool,
}

fn extern_kind(kind: &ItemKind) -> Option<ExternKind> {
    Some(match kind {
        ItemKind::Func(_) => ExternKind::Func,
        ItemKind::Global(_) => ExternKind::Global,
        ItemKind::Memory(_) => ExternKind::Memory,
        ItemKind::Table { .. } => ExternKind::Table,
        ItemKind::Tag { .. } => ExternKind::Tag,
        _ => return None,
    })
}

impl Interface {
    pub fn new(p: &Program, report: &mut Report) -> Interface {
        let mut interface = Interface::default();
        let (mut names, mut first_start) = (FxHashMap::default(), None);
        for (id, item) in p.user_items() {
            let (syntax, mut export, mut start) = (item.syntax, None, None);
            match syntax.kind {
                ItemKind::Export { kind, alias } => {
                    let name = alias
                        .map_or((item.name(), item.span()), |text| (text.value(item.tree), item.tree.span(text.range)));
                    export = named(p, id, kind, report).map(|target| (name, target));
                }
                ItemKind::Start => start = named(p, id, ExternKind::Func, report),
                ItemKind::Func(func) if func.start => start = Some(id),
                ItemKind::Test { .. } if p.options.tests => {
                    interface.tests.push((format!("{}test_{}", panic::RESERVED_PREFIX, interface.tests.len()), id));
                }
                _ => {}
            }
            if let Some(((name, span), target)) = export.or(syntax.exported.then(|| ((item.name(), item.span()), id))) {
                check_export(p, name, span, target, names.insert(name, span), report);
                interface.exports.push((name.to_owned(), target, span));
            }
            if let Some(target) = start {
                check_entry(
                    p,
                    target,
                    item.span(),
                    "a `start` function takes and returns nothing",
                    &[Ty::UNIT],
                    report,
                );
                if let Some(first) = first_start.replace(item.span()) {
                    let error =
                        Diagnostic::error(codes::ENTRY, "a program has only one `start` function").at(item.span());
                    report.push(error.with_secondary(first, "this is another"));
                }
                interface.start = Some(target);
            }
            let can_be_kept = extern_kind(&syntax.kind).is_some();
            if p.options.embedding && syntax.public && can_be_kept && item.tree.file() == FileId(0) {
                interface.embedded.push(id);
            }
        }
        if let Some(main) = p.main {
            let rule = "`main` takes nothing, and returns nothing or an `i32`";
            interface.has_status =
                check_entry(p, main, p.item(main).span(), rule, &[Ty::UNIT, Ty::I32], report) == Ty::I32;
        }
        check_defines(p, report);
        interface
    }

    /// The functions of the runtime that a command calls.
    pub fn runtime(&self, p: &Program) -> impl Iterator<Item = Decl> {
        let names = [Some("panic"), Some("flush"), self.has_status.then_some("exit")];
        names.into_iter().flatten().filter(|_| p.main.is_some()).map(|name| p.runtime("runtime", name).into())
    }

    pub(super) fn roots(&self, p: &Program) -> Vec<Need> {
        let has_code = |item: &&ItemId| p.item(**item).generic_count() == 0 && p.item(**item).syntax.import.is_none();
        let items = self.exports.iter().map(|(_, item, _)| item).chain(self.tests.iter().map(|(_, item)| item));
        let items = items.chain(&self.start).chain(&p.main).chain(self.embedded.iter().filter(has_code));
        let need = |&item: &ItemId| need_of(p, item);
        items.map(need).chain((p.main.is_some() || p.options.layout.threads).then_some(Need::Memory(0))).collect()
    }

    /// Adds the exports. A command flushes its output only if it `prints`.
    pub(super) fn export(
        &self,
        linker: &mut Linker,
        prints: bool,
        shows_memory: bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let p = linker.p;
        let exports = self
            .exports
            .iter()
            .map(|(name, item, _)| (name, item))
            .chain(self.tests.iter().map(|(name, item)| (name, item)));
        for (name, item) in exports {
            linker.decls[item.0 as usize].into_iter().for_each(|item| linker.module.export(name, item));
        }
        for &id in &self.embedded {
            match linker.decls[id.0 as usize] {
                Some(Item::Func(func)) => linker.module.funcs[func].keep = linker.module.funcs[func].body.is_some(),
                Some(item) => linker.module.export(&format!("{}{}", panic::KEEP_PREFIX, p.item(id).name()), item),
                None => {}
            }
        }
        linker.module.start = self.start.and_then(|start| linker.func(start.into()));
        if let Some(main) = p.main.and_then(|main| linker.func(main.into())) {
            let runtime = |name| linker.func(p.runtime("runtime", name).into());
            let flush = runtime("flush").filter(|_| prints);
            let (handler, end) = (runtime("panic"), if self.has_status { runtime("exit") } else { flush });
            let entry = linker.add_entry(main, end);
            linker.module.export(COMMAND, Item::Func(entry));
            flush.into_iter().for_each(|flush| linker.module.export(panic::FLUSH_FUNCTION, Item::Func(flush)));
            linker.module.panic_handler = handler;
        }
        if shows_memory {
            match self.exports.iter().find(|(name, ..)| name == MEMORY_EXPORT) {
                None => linker.module.export(MEMORY_EXPORT, Item::Memory(MemoryId::MAIN)),
                Some((_, item, _)) if p.memories.first() == Some(item) => {}
                Some(&(_, _, span)) => {
                    let message = "the export `memory` is needed for the unit's first memory";
                    diagnostics.push(Diagnostic::error(codes::BAD_EXPORT, message).at(span));
                }
            }
        }
    }
}

/// The item that an `export` or `start` names, which has to be of the stated kind.
fn named(p: &Program, statement: ItemId, kind: ExternKind, report: &mut Report) -> Option<ItemId> {
    let statement = p.item(statement);
    let target = p.top_level(statement.tree, statement.syntax.name, report)?;
    if extern_kind(&p.item(target).syntax.kind) == Some(kind) {
        return Some(target);
    }
    let message =
        format!("`{}` is {}, not a `{}`", statement.name(), p.kind_of(target).0, format!("{kind:?}").to_lowercase());
    report.push(
        Diagnostic::error(codes::WRONG_KIND, message)
            .at(statement.span())
            .with_secondary(p.item(target).span(), "declared here"),
    );
    None
}

fn check_export(p: &Program, name: &str, span: Span, target: ItemId, earlier: Option<Span>, report: &mut Report) {
    let error = |message: String| Diagnostic::error(codes::BAD_EXPORT, message).at(span);
    let is_reserved = name.starts_with(panic::RESERVED_PREFIX)
        || (name == COMMAND && p.main.is_some())
        || (THREAD_EXPORTS.contains(&name) && p.options.layout.threads);
    if let Some(earlier) = earlier {
        report.push(error(format!("`{name}` is exported twice")).with_secondary(earlier, "first exported here"));
    } else if is_reserved {
        report.push(error(format!("the compiler needs the name `{name}` for an export of its own")));
    } else if p.item(target).generic_count() > 0 {
        report.push(
            error("a generic function cannot be exported".into())
                .with_help("export a function that calls one instance of it"),
        );
    }
}

/// Checks that a function takes nothing and has one of the `results`, and gives the one that it has.
fn check_entry(p: &Program, func: ItemId, span: Span, rule: &str, results: &[Ty], report: &mut Report) -> Ty {
    let signature =
        (p.item(func).generic_count() == 0).then(|| Checker::new(p, func.into()).signature(func.into())).flatten();
    match signature.map(|signature| p.signature(signature)) {
        Some(([], result)) if result == Ty::Error || results.contains(&result) => return result,
        _ if p.item(func).syntax.has_errors => {}
        _ => report.push(Diagnostic::error(codes::ENTRY, rule).at(span)),
    }
    Ty::Error
}

fn check_defines(p: &Program, report: &mut Report) {
    let params = || {
        p.user_items().filter(|(_, item)| matches!(item.syntax.kind, ItemKind::Param(_))).map(|(_, item)| item.name())
    };
    for (name, _) in p.options.defines.iter().filter(|(name, _)| !params().any(|param| param == name)) {
        let mut error =
            Diagnostic::error(codes::BAD_DEFINE, format!("`-D` sets `{name}`, but the program has no such `param`"));
        error.help.extend(reed_diag::did_you_mean(name, params()).map(|near| format!("did you mean `{near}`?")));
        report.push(error);
    }
}
