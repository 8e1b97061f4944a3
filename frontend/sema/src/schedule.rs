//! Decides what is checked, and runs that in parallel waves.
//!
//! The first wave is everything in the user's files. Each further wave is what the one before it turned out to need:
//! instances of generics, and parts of the standard library. A wave's results are taken in order, so nothing depends
//! on which thread finished first.

use std::sync::PoisonError;

use rayon::prelude::*;
use reed_diag::{Diagnostic, Label, Span};
use reed_mir::{Reference, Refers, TypeId, in_batches};
use reed_syntax::ItemKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::NameKind;
use crate::check::{Checker, Definition, Report};
use crate::link::Interface;
use crate::program::ids::Origin;
use crate::program::{Decl, Instance, ItemId, Part, Program};
use crate::types::Ty;

/// Something that a definition refers to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    Decl(Decl),
    /// The function that gives a string literal.
    String(u32),
    /// The static that holds a literal.
    Image(u32),
    /// The data segment that holds a literal.
    Segment(u32),
    Type(TypeId),
    /// A memory, by its place among the declared ones.
    Memory(u32),
}

/// A definition and what it refers to, in the order of first mention.
pub(crate) struct Defined {
    pub definition: Definition,
    pub needs: Vec<Need>,
}

/// The definitions, by the number of their [`Decl`].
pub(crate) type Definitions = Vec<Option<Box<Defined>>>;

struct Outcome {
    defined: Option<Box<Defined>>,
    instantiations: Vec<(Decl, Span)>,
    report: Report,
}

/// For each instance of a generic function, the code that first asked for it.
type Origins = FxHashMap<Decl, (Decl, Span)>;

pub(crate) fn check_all(p: &Program, interface: &Interface, report: &mut Report) -> Definitions {
    let mut wave = first_wave(p);
    wave.extend(interface.runtime(p));
    let (mut definitions, mut origins, mut queued) = (Definitions::new(), Origins::default(), Vec::new());
    let mut is_new = |decl: Decl| {
        queued.resize(queued.len().max(decl.0 as usize + 1), false);
        !std::mem::replace(&mut queued[decl.0 as usize], true)
    };
    wave.retain(|&decl| is_new(decl));
    while !wave.is_empty() {
        // Waking another thread takes longer than a few small functions do.
        let is_light = wave.iter().try_fold(0, |bytes, &decl| {
            Some(bytes + p.item_of(decl).syntax.range.bytes().len()).filter(|&bytes| bytes < 16_384)
        });
        let check = |seen: &mut FxHashSet<Need>, &decl: &Decl| check(p, decl, seen);
        let outcomes: Vec<Outcome> = match is_light {
            Some(_) => wave.iter().scan(FxHashSet::default(), |seen, decl| Some(check(seen, decl))).collect(),
            None => in_batches(wave.par_iter()).map_init(FxHashSet::default, check).collect(),
        };
        definitions.resize_with(p.decl_count() as usize, || None);
        for (decl, mut outcome) in std::mem::take(&mut wave).into_iter().zip(outcomes) {
            for (instance, span) in outcome.instantiations {
                origins.entry(instance).or_insert((decl, span));
                wave.extend(is_new(instance).then_some(instance));
            }
            let needs = outcome.defined.iter().flat_map(|defined| &defined.needs);
            wave.extend(
                needs
                    .filter_map(|need| if let Need::Decl(decl) = *need { Some(decl) } else { None })
                    .filter(|&decl| is_new(decl)),
            );
            outcome.report.diagnostics.iter_mut().for_each(|found| add_chain(p, &origins, decl, found));
            report.append(outcome.report);
            definitions[decl.0 as usize] = outcome.defined;
        }
    }
    check_types(p);
    definitions.resize_with(p.decl_count() as usize, || None);
    let mut reports = std::mem::take(&mut *p.fact_reports.lock().unwrap_or_else(PoisonError::into_inner));
    reports.sort_by_cached_key(|&(decl, _)| {
        let Instance { item, args, .. } = p.instance(decl);
        (item, !p.list(args).contains(&Ty::Error), p.first_use(decl, None).map(|(_, span)| span), p.full_name(decl))
    });
    for (decl, mut found) in reports {
        found.diagnostics.iter_mut().for_each(|found| add_chain(p, &origins, decl, found));
        report.append(found);
    }
    definitions
}

/// Resolves the user's types and constants in source order, which settles where a cycle is reported, and gives the
/// rest of the user's items. A generic item is there as its template.
fn first_wave(p: &Program) -> Vec<Decl> {
    let mut wave = Vec::with_capacity(p.items.len());
    for (id, item) in p.user_items() {
        let decl = p.decl(Instance {
            item: id,
            args: p.intern_list(&vec![Ty::Error; item.generic_count()]),
            part: Part::Whole,
        });
        match item.syntax.kind {
            ItemKind::Use { .. } | ItemKind::Impl { .. } | ItemKind::Export { .. } | ItemKind::Start => {}
            _ if matches!(p.kind_of(id).1, NameKind::Type | NameKind::Constant) => _ = Checker::new(p, decl).fact(decl),
            _ => wave.push(decl),
        }
    }
    wave
}

/// Resolves every instance of a type that has been named, and those that they name in turn.
fn check_types(p: &Program) {
    let mut decl = Decl(p.items.len() as u32);
    while decl.0 < p.decl_count() {
        if p.fact(decl).get().is_none() {
            Checker::new(p, decl).fact(decl);
        }
        decl.0 += 1;
    }
}

fn check(p: &Program, decl: Decl, seen: &mut FxHashSet<Need>) -> Outcome {
    let mut checker = Checker::new(p, decl);
    let mut definition = checker.definition();
    let report = checker.take_report();
    if p.list(p.instance(decl).args).contains(&Ty::Error) {
        return Outcome { defined: None, instantiations: Vec::new(), report };
    }
    let needs = definition.as_mut().map_or(Vec::new(), |definition| needs(definition, checker.needs_memory, seen));
    let defined = definition.map(|definition| Box::new(Defined { definition, needs }));
    Outcome { defined, instantiations: checker.instantiations, report }
}

fn needs(definition: &mut Definition, needs_memory: bool, seen: &mut FxHashSet<Need>) -> Vec<Need> {
    let mut needs = Vec::new();
    let mut add = |need: Need| needs.extend((needs.last() != Some(&need) && seen.insert(need)).then_some(need));
    if needs_memory {
        add(Need::Memory(0));
    }
    let visit = &mut |reference: Reference| Need::of(&reference).into_iter().for_each(&mut add);
    match definition {
        Definition::Function(function) => {
            visit(Reference::Type(&mut function.ty));
            function.body.iter().for_each(|body| body.live_references(visit));
        }
        Definition::Global(global) => global.references(visit),
        Definition::Static(data) => data.references(visit),
        Definition::Table(table, segment) => {
            table.references(visit);
            segment.references(visit);
        }
        Definition::Tag(tag) => tag.references(visit),
        Definition::Memory(_) => {}
    }
    needs.iter().for_each(|need| _ = seen.remove(need));
    needs
}

impl Need {
    /// What a provisional id stands for, unless it is a source file.
    #[inline]
    pub fn of(reference: &Reference) -> Option<Need> {
        let origin = |number: u32, literal: fn(u32) -> Need| match Origin::of(number) {
            Origin::Decl(decl) => Need::Decl(decl),
            Origin::Image(image) => literal(image),
        };
        Some(match reference {
            Reference::Type(ty) => Need::Type(**ty),
            Reference::Func(func) => origin(func.as_u32(), Need::String),
            Reference::Static(data) => origin(data.as_u32(), Need::Image),
            Reference::Global(global) => Need::Decl(Decl(global.as_u32())),
            Reference::Table(table) => Need::Decl(Decl(table.as_u32())),
            Reference::Tag(tag) => Need::Decl(Decl(tag.as_u32())),
            Reference::Memory(memory) => Need::Memory(memory.as_u32()),
            Reference::Data(data) => Need::Segment(data.as_u32()),
            Reference::Elem(_) | Reference::Source(_) => return None,
        })
    }
}

impl From<ItemId> for Need {
    fn from(item: ItemId) -> Need {
        Need::Decl(item.into())
    }
}

/// Adds to a diagnostic of an instance how that instance came to be.
fn add_chain(p: &Program, origins: &Origins, decl: Decl, diagnostic: &mut Diagnostic) {
    const MAX_FOLLOWED: usize = 300;
    const SHOWN: usize = 4;
    const NAME_CHARS: usize = 80;
    let link = |decl: Decl| {
        let whole = p.part(decl, Part::Whole);
        origins.get(&decl).copied().or_else(|| p.first_use(whole, None)).map(|(user, span)| (whole, span, user))
    };
    let links = std::iter::successors(link(decl), |&(.., user)| link(user)).take(MAX_FOLLOWED);
    let mut chain: Vec<(Decl, Span)> = links.map(|(decl, span, _)| (decl, span)).collect();
    chain.dedup_by_key(|&mut (_, span)| span);
    if chain.len() > SHOWN {
        let skipped = chain.drain(SHOWN - 1..chain.len() - 1).len();
        diagnostic.notes.push(format!("{skipped} more instantiations lie between"));
    }
    let first_link = diagnostic.labels.len();
    for (decl, span) in chain {
        let mut name = p.short_name(decl);
        if let Some((end, _)) = name.char_indices().nth(NAME_CHARS) {
            name.replace_range(end.., "...");
        }
        diagnostic.labels.push(Label { span, message: format!("`{name}` is instantiated here"), primary: false });
    }
    // The user cannot change the standard library, so the fault is where it is used.
    if diagnostic.span().is_some_and(|span| p.is_std(span.file))
        && let Some(own) =
            (first_link..diagnostic.labels.len()).find(|&index| !p.is_std(diagnostic.labels[index].span.file))
    {
        diagnostic
            .labels
            .iter_mut()
            .filter(|label| label.primary && label.message.is_empty())
            .for_each(|label| label.message = "it fails here".into());
        diagnostic.labels.iter_mut().enumerate().for_each(|(index, label)| label.primary = index == own);
        diagnostic.fixes.clear();
        if p.list(p.instance(decl).args).iter().any(|ty| matches!(ty, Ty::Fixed { .. })) {
            diagnostic.help = vec!["a fixed array is passed as a copy; pass a slice of it, such as `items[..]`".into()];
        }
    }
}
