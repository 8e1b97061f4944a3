//! The `binaryen` backend.
//!
//! Binaryen's C API cannot build every instruction that its reader accepts, so the module goes in as the encoder's
//! bytes. What comes out has the same imports, exports and custom sections as the other backends give.

use crate::features::{uses, validate};
use crate::sections::{restore_import_order, without_custom_sections, without_data_count};
use crate::{Error, ItemKind, Module, OptLevel, PassOptions, source_map};
use reed_binaryen_sys::{Note, Output, Role};
use reed_encoder::Encoder;
use reed_mir::{self as mir, Artifact, Backend, BackendError, BackendOptions, Feature, Goal, HeapType, Inline, Item};
use std::collections::HashSet;

const MAX_OPTIMIZED_INSTRUCTIONS: usize = 20_000;
const MAX_OPTIMIZED_ARMS: usize = 2_000;

/// The backend that runs Binaryen's optimiser: `-O0` for debugging, `-O2` with checks, `-O3` without, `-Oz` for size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Binaryen;

impl Backend for Binaryen {
    fn name(&self) -> &str {
        "binaryen"
    }

    fn emit(&self, module: &mir::Module, options: &BackendOptions) -> Result<Artifact, BackendError> {
        let level = match options.goal {
            Goal::Debug => OptLevel::None,
            Goal::Speed if options.checked => OptLevel::O2,
            Goal::Speed => OptLevel::O3,
            Goal::Size => OptLevel::Oz,
        };
        let mut translation = Translation::new(module, options)?;
        let closed_world = has_closed_interface(module) && !has_grouped_signatures(module);
        let passes = PassOptions { level, closed_world, ..PassOptions::default() };
        translation.module.run_pipeline(&passes);
        if options.goal == Goal::Size && !translation.has_huge_function {
            shrink_again(&mut translation.module, &passes);
        }
        translation.finish(false)
    }
}

/// A second round of passes often finds a little more, and sometimes loses a little.
fn shrink_again(module: &mut Module, passes: &PassOptions) {
    let size = |module: &Module| module.ir.write(Output { polish: true, ..Output::default() }).0.len();
    let mut again = module.clone();
    again.run_pipeline(passes);
    if size(&again) < size(module) {
        *module = again;
    }
}

/// A legalised MIR module on its way through Binaryen, for a backend that chooses its own passes.
#[derive(Debug)]
pub struct Translation<'a> {
    /// The module. Passes keep its imports and the functions marked `keep`, and follow the MIR's inlining attributes.
    pub module: Module,
    source: &'a mir::Module,
    options: BackendOptions,
    sites: Vec<mir::CodeSite>,
    /// It rules out the stack-level passes, which cannot skip one function.
    has_huge_function: bool,
}

impl<'a> Translation<'a> {
    /// Loads `source` into Binaryen.
    pub fn new(source: &'a mir::Module, options: &BackendOptions) -> Result<Self, BackendError> {
        Translation::load(source, options, Encoder.emit(source, options)?)
    }

    /// Like [`new`](Self::new), but keeps the names, which a merge goes by, even if the options strip.
    pub fn with_names(source: &'a mir::Module, options: &BackendOptions) -> Result<Self, BackendError> {
        let named = BackendOptions { strip: false, ..*options };
        let mut encoded = Encoder.emit(source, &named)?;
        encoded.sites.retain(|site| options.wants_site(site.op));
        Translation::load(source, &named, encoded)
    }

    fn load(source: &'a mir::Module, options: &BackendOptions, encoded: Artifact) -> Result<Self, BackendError> {
        let Artifact { bytes, sites } = encoded;
        // Given the GC feature, Binaryen uses its types even in a module that had none.
        let typed = uses(&bytes, Feature::FunctionReferences);
        if typed && !options.features.has(Feature::Gc) {
            return Err(BackendError::Unsupported("typed function references without the `gc` feature".into()));
        }
        let features = if typed { options.features } else { options.features.without(Feature::FunctionReferences) };
        let module = Module::read_valid(&without_custom_sections(&bytes), &source_map::encode(&sites), features);
        let mut module = module.map_err(|error| match error {
            Error::Unreadable(what) => BackendError::Unsupported(format!("{what}, which Binaryen 117 cannot read")),
            other => BackendError::Failed(other.to_string()),
        })?;
        let mut notes = notes(source, &module, options.strip);
        for export in module.exports().into_iter().filter(|export| export.name.starts_with(mir::panic::KEEP_PREFIX)) {
            module.ir.remove_export(&export.name);
            notes.push(Note { role: Role::Keep, kind: export.kind, name: export.item });
        }
        module.ir.set_notes(&notes);
        let has_huge_function = notes.iter().any(|note| note.role == Role::Huge);
        Ok(Translation { module, source, options: *options, sites, has_huge_function })
    }

    /// Writes the module, with the sites at their new offsets, and with the notes for later passes if it is `to_merge`.
    pub fn finish(mut self, to_merge: bool) -> Result<Artifact, BackendError> {
        if !to_merge {
            self.module.ir.set_notes(&[]);
        }
        let output = Output {
            names: !self.options.strip,
            polish: self.module.optimized && !self.has_huge_function,
            source_map: !self.sites.is_empty(),
        };
        let (mut bytes, map) = self.module.ir.write(output);
        restore_import_order(&mut bytes, self.source);
        let is_valid = |bytes: &Vec<u8>| validate(bytes, self.options.features).is_ok();
        match without_data_count(&bytes).filter(|shorter| self.sites.is_empty() && is_valid(shorter)) {
            Some(shorter) => bytes = shorter,
            None => validate(&bytes, self.options.features)
                .map_err(|error| BackendError::Failed(format!("Binaryen wrote an invalid module: {error}")))?,
        }
        let artifact = Artifact { bytes, sites: source_map::decode(&map, &self.sites) };
        Ok(reed_encoder::with_custom_sections(artifact, &self.source.custom_sections))
    }
}

/// Whether a function type has a recursion group that lifted code may tell it apart by. Closed-world passes regroup types.
fn has_grouped_signatures(module: &mir::Module) -> bool {
    let is_signature = |def: &mir::TypeDef| matches!(def.composite, mir::Composite::Func(_));
    module.traps == mir::Traps::Exact
        && module.types.iter().any(|(id, def)| is_signature(def) && !stands_alone(module, id))
}

fn stands_alone(module: &mir::Module, ty: mir::TypeId) -> bool {
    !module.types.values().as_slice()[ty.as_u32() as usize..].iter().take(2).any(|def| def.joins_group)
}

/// Whether no reference that could be a GC object, a function or an exception passes between the module and its host.
fn has_closed_interface(module: &mir::Module) -> bool {
    let is_plain = |ty: &mir::Type| matches!(ty.heap(), None | Some(HeapType::I31));
    let is_plain_signature = |ty: mir::TypeId| {
        let mir::Signature { params, results } = module.signature(ty);
        stands_alone(module, ty) && module.types[ty].supertype.is_none() && params.iter().chain(results).all(is_plain)
    };
    module.interface().all(|item| match item {
        Item::Func(id) => is_plain_signature(module.funcs[id].ty),
        Item::Tag(id) => is_plain_signature(module.tags[id].ty),
        Item::Global(id) => is_plain(&module.globals[id].ty),
        Item::Table(id) => is_plain(&module.tables[id].ty),
        Item::Memory(_) => true,
    })
}

/// Whether to spare a function the passes that take time quadratic in its length or in the nesting of its blocks.
fn is_huge(body: &mir::Body) -> bool {
    let arms =
        |edges: &[mir::Edge]| edges.iter().map(|edge| (edge.target, &edge.args[..])).collect::<HashSet<_>>().len();
    let has_many_arms = |edges: &[mir::Edge]| edges.len() > MAX_OPTIMIZED_ARMS && arms(edges) > MAX_OPTIMIZED_ARMS;
    body.placed().count() > MAX_OPTIMIZED_INSTRUCTIONS || body.blocks.values().any(|block| has_many_arms(&block.edges))
}

/// What Binaryen's passes must know of a module just read from the encoding of `source`.
fn notes(source: &mir::Module, module: &Module, stripped: bool) -> Vec<Note> {
    let items = module.items();
    let note = |role, item: &crate::Item| Note { role, kind: item.kind, name: item.name.clone() };
    let of_kind = |kind| items.iter().filter(move |item| item.kind == kind);
    let mut notes: Vec<_> =
        items.iter().filter(|item| item.import.is_some()).map(|item| note(Role::Keep, item)).collect();

    let defined = source.funcs.values().filter(|func| func.body.is_some());
    for (func, item) in defined.zip(of_kind(ItemKind::Function).filter(|item| item.import.is_none())) {
        let names_a_panic = !stripped && func.name.starts_with(mir::panic::FUNCTION_PREFIX);
        let huge = func.body.as_ref().is_some_and(is_huge);
        let never = func.inline == Inline::Never || names_a_panic || (huge && func.inline != Inline::Always);
        let roles = [
            (func.keep, Role::Keep),
            (func.inline == Inline::Always, Role::Inline),
            (never, Role::NoInline),
            (huge, Role::Huge),
        ];
        notes.extend(roles.into_iter().filter(|(holds, _)| *holds).map(|(_, role)| note(role, item)));
    }

    // Statics and the stack are in the MIR's first memory; Binaryen has the imported memories first.
    if let (Some((start, end)), Some(first)) = (source.layout.placed, source.memories.keys().next()) {
        let imported = source.imports.iter().map(|import| import.item).filter(|item| matches!(item, Item::Memory(_)));
        let index = imported.take_while(|&item| item != Item::Memory(first)).count();
        notes.extend(
            of_kind(ItemKind::Memory).nth(index).map(|item| note(Role::Reserved(start.into()..end.into()), item)),
        );
    }
    notes
}
