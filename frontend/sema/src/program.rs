//! What all threads share: the items of every file, their instances, and what has been worked out about each.

pub(crate) mod facts;
pub(crate) mod ids;
mod scopes;
mod spell;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use reed_diag::{FileId, Span};
use reed_mir::{Feature, Relocation, Static};
use reed_syntax::{self as ast, ExprKind, IdentId, ItemKind, List, Symbol, Tree, sym};
use rustc_hash::FxHashMap;

use self::facts::Fact;
pub(crate) use self::scopes::{Binding, Target, suggest};
use crate::Options;
use crate::check::{Checker, Report};
use crate::files::Files;
use crate::intern::Interner;
use crate::types::{Heap, ListId, Ty, TyId, Types};

/// A top-level item or a method. Items are numbered in source order, file by file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ItemId(pub u32);

/// An item with its type arguments. One with none has its item's number; the others follow in no fixed order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Decl(pub u32);

impl From<ItemId> for Decl {
    #[inline]
    fn from(item: ItemId) -> Decl {
        Decl(item.0)
    }
}

/// What a [`Decl`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub item: ItemId,
    pub args: ListId,
    pub part: Part,
}

/// An item itself, or something that the compiler derives from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Whole,
    /// A case of a union.
    Case(u32),
    /// The host's function behind an import whose results have to be brought into range.
    RawImport,
    /// The function that gives the name of an enum's member, as a `[]u8` or a `str`.
    Names {
        linear: bool,
    },
}

pub(crate) struct Item<'a> {
    pub tree: &'a Tree,
    pub syntax: &'a ast::Item,
    /// For a method, its type (unless that is in error) and the type parameters of its `impl`.
    pub owner: Option<(Option<ItemId>, List<IdentId>)>,
    /// Whether values can reach it from the host, through an import, an export or an embedder.
    pub faces_host: bool,
    instances: AtomicU32,
    fact: OnceLock<Fact>,
}

impl<'a> Item<'a> {
    pub fn name(&self) -> &'a str {
        self.tree.name(self.syntax.name)
    }

    pub fn span(&self) -> Span {
        self.tree.span(self.syntax.name)
    }

    /// The type parameters of its `impl`, if any, and its own.
    pub fn generic_lists(&self) -> [&'a [IdentId]; 2] {
        let own = match self.syntax.kind {
            ItemKind::Func(ast::Func { generics, .. })
            | ItemKind::Struct { generics, .. }
            | ItemKind::Record { generics, .. }
            | ItemKind::Union { generics, .. }
            | ItemKind::Alias { generics, .. } => generics,
            _ => List::EMPTY,
        };
        [&self.tree[self.owner.map_or(List::EMPTY, |(_, generics)| generics)], &self.tree[own]]
    }

    pub fn generics(&self) -> impl Iterator<Item = IdentId> + use<'a> {
        self.generic_lists().into_iter().flatten().copied()
    }

    #[inline]
    pub fn generic_count(&self) -> usize {
        self.generic_lists().iter().map(|list| list.len()).sum()
    }
}

#[derive(Default)]
struct InstanceData {
    fact: OnceLock<Fact>,
    /// If it is a type, the first code that names it, and where. The user's comes before the standard library's.
    first_use: Mutex<Option<(Decl, Span)>>,
}

/// The bytes of a literal, and the addresses in them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Image {
    /// What follows these, up to `size`, is zero.
    pub bytes: Vec<u8>,
    pub size: u32,
    pub align: u32,
    pub relocations: Vec<Relocation>,
}

impl Image {
    /// An unnamed static that nothing writes to.
    pub fn into_static(self) -> Static {
        Static {
            size: self.size,
            align: self.align,
            init: self.bytes,
            relocations: self.relocations,
            ..Static::default()
        }
    }
}

impl std::hash::Hash for Image {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (&self.bytes, self.size).hash(state);
        self.relocations.iter().for_each(|relocation| relocation.target.hash(state));
    }
}

pub(crate) struct Program<'a> {
    pub files: &'a Files,
    pub options: &'a Options,
    pub items: Vec<Item<'a>>,
    /// Each file's top-level names.
    pub scopes: Vec<FxHashMap<Symbol, Binding>>,
    /// Each file's name as a module, which no other has. The root's is empty.
    pub module_names: Vec<String>,
    pub methods: FxHashMap<ItemId, FxHashMap<Symbol, ItemId>>,
    /// The declared memories, in order.
    pub memories: Vec<ItemId>,
    /// The root file's `main`, if the unit is a command.
    pub main: Option<ItemId>,
    /// Whether a call could throw. If none can, `defer` does without the exception instructions.
    pub may_throw: bool,
    /// Whether function references may pass to or from the host, which could then be behind any call.
    pub shares_functions: bool,
    /// Whether the user's files have a `become`. It is worked out only if functions are shared.
    pub has_become: bool,
    /// What was found while working out each [`Fact`].
    pub fact_reports: Mutex<Vec<(Decl, Report)>>,
    types: Types,
    instances: Interner<Instance, InstanceData>,
    images: Interner<Arc<Image>, ()>,
}

impl<'a> Program<'a> {
    pub fn new(files: &'a Files, options: &'a Options, report: &mut Report) -> Program<'a> {
        let mut program = Program {
            files,
            options,
            items: Vec::new(),
            scopes: Vec::new(),
            module_names: scopes::module_names(files),
            methods: FxHashMap::default(),
            memories: Vec::new(),
            main: None,
            may_throw: false,
            shares_functions: false,
            has_become: false,
            fact_reports: Mutex::default(),
            types: Types::default(),
            instances: Interner::default(),
            images: Interner::default(),
        };
        program.declare_items(report);
        program.main = program.scopes[0].get(&sym::MAIN).and_then(Binding::item).filter(|&main| {
            let main = program.item(main);
            !options.tests && main.tree.file() == FileId(0) && matches!(main.syntax.kind, ItemKind::Func(_))
        });
        program.shares_functions = program.meets_host_functions();
        let is_become = |it: &ast::Expr| matches!(it.kind, ExprKind::Become(_));
        program.has_become = program.shares_functions && program.user_trees().flat_map(Tree::all).any(is_become);
        program.may_throw = options.features.has(Feature::Exceptions) && program.meets_exceptions();
        program
    }

    fn user_trees(&self) -> impl Iterator<Item = &'a Tree> {
        self.files.asts.iter().flat_map(|ast| &ast.trees).filter(|tree| !self.is_std(tree.file()))
    }

    /// Whether the program writes a function type, and has an item through which the host could give or take one.
    fn meets_host_functions(&self) -> bool {
        let is_function = |it: &ast::Type| matches!(it.kind, ast::TypeKind::Func { .. });
        let mut facing = self.user_items().filter(|(_, item)| item.faces_host && item.generic_count() == 0);
        self.user_trees().flat_map(Tree::all).any(is_function)
            && facing.any(|(item, _)| Checker::new(self, item.into()).may_carry_function())
    }

    /// Whether an exception could come from the program's own code or from the host's.
    fn meets_exceptions(&self) -> bool {
        let trees = || self.files.asts.iter().flat_map(|ast| &ast.trees);
        let defers = || trees().flat_map(Tree::all).any(|it: &ast::Stmt| matches!(it.kind, ast::StmtKind::Defer(_)));
        let throws = || trees().flat_map(Tree::all).any(|it: &ast::Expr| matches!(it.kind, ExprKind::Throw(_)));
        let imports = || {
            self.user_items()
                .any(|(_, item)| item.syntax.import.is_some() && matches!(item.syntax.kind, ItemKind::Func(_)))
        };
        defers() && (throws() || imports() || self.shares_functions)
    }

    #[inline]
    pub fn item(&self, item: ItemId) -> &Item<'a> {
        &self.items[item.0 as usize]
    }

    /// The items of the user's files.
    pub fn user_items(&self) -> impl Iterator<Item = (ItemId, &Item<'a>)> {
        (0..).map(ItemId).zip(&self.items).filter(|(_, item)| !self.is_std(item.tree.file()))
    }

    #[inline]
    pub fn is_std(&self, file: FileId) -> bool {
        self.files.std_path(file).is_some()
    }

    /// A function of the runtime, whose file `Files` has read for this purpose.
    pub fn runtime(&self, file: &str, name: &str) -> ItemId {
        let find = || self.scopes[self.files.std_file(file)?.index()].get(&self.files.names.get(name)?)?.item();
        find().unwrap_or_else(|| panic!("the standard library lacks `{name}` in `{file}`"))
    }

    #[inline]
    fn instance_entry(&self, decl: Decl) -> Option<&(Instance, InstanceData)> {
        Some(self.instances.get(decl.0.checked_sub(self.items.len() as u32)?))
    }

    #[inline]
    pub fn instance(&self, decl: Decl) -> Instance {
        let plain = Instance { item: ItemId(decl.0), args: ListId::EMPTY, part: Part::Whole };
        self.instance_entry(decl).map_or(plain, |(instance, _)| *instance)
    }

    #[inline]
    pub fn item_of(&self, decl: Decl) -> &Item<'a> {
        self.item(self.instance(decl).item)
    }

    pub fn decl(&self, instance: Instance) -> Decl {
        if instance.args == ListId::EMPTY && instance.part == Part::Whole {
            return instance.item.into();
        }
        let number = self.instances.intern(&instance, || {
            self.item(instance.item).instances.fetch_add(u32::from(instance.part == Part::Whole), Ordering::Relaxed);
            (instance, InstanceData::default())
        });
        Decl(self.items.len() as u32 + number)
    }

    pub fn part(&self, decl: Decl, part: Part) -> Decl {
        self.decl(Instance { part, ..self.instance(decl) })
    }

    /// One more than the highest [`Decl`] so far.
    pub fn decl_count(&self) -> u32 {
        self.items.len() as u32 + self.instances.len()
    }

    pub fn instance_count(&self, item: ItemId) -> u32 {
        self.item(item).instances.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn fact(&self, decl: Decl) -> &OnceLock<Fact> {
        match self.instance_entry(decl) {
            Some((_, data)) => &data.fact,
            None => &self.items[decl.0 as usize].fact,
        }
    }

    /// The first place known to name an instance of a generic type, counting `another`.
    pub fn first_use(&self, decl: Decl, another: Option<(Decl, Span)>) -> Option<(Decl, Span)> {
        let mut first = self.instance_entry(decl)?.1.first_use.lock().unwrap_or_else(PoisonError::into_inner);
        *first = first.into_iter().chain(another).min_by_key(|(_, span)| (self.is_std(span.file), *span));
        *first
    }

    #[inline]
    pub fn intern(&self, ty: Ty) -> TyId {
        if ty == Ty::U8 { TyId::U8 } else { TyId(self.types.singles.intern(&ty, || (ty, self.parts(ty)))) }
    }

    #[inline]
    pub fn ty(&self, id: TyId) -> Ty {
        self.types.singles.get(id.0).0
    }

    pub fn intern_list(&self, types: &[Ty]) -> ListId {
        let parts = || types.iter().fold(0u32, |sum, &ty| sum.saturating_add(self.parts(ty)));
        if types.is_empty() {
            ListId::EMPTY
        } else {
            ListId(self.types.lists.intern(types, || (types.into(), parts())))
        }
    }

    #[inline]
    pub fn list(&self, id: ListId) -> &[Ty] {
        &self.types.lists.get(id.0).0
    }

    /// The parameters and result of a function type.
    #[inline]
    pub fn signature(&self, id: ListId) -> (&[Ty], Ty) {
        self.list(id).split_last().map_or((&[], Ty::Error), |(&result, params)| (params, result))
    }

    /// The count that [`limits::TYPE_PARTS`](crate::limits::TYPE_PARTS) bounds.
    pub fn parts(&self, ty: Ty) -> u32 {
        let list = |list: ListId| self.types.lists.get(list.0).1;
        let inner = match ty {
            Ty::Record(decl) | Ty::Ref { heap: Heap::Struct(decl), .. } | Ty::Bare(Heap::Struct(decl)) => {
                list(self.instance(decl).args)
            }
            Ty::Tuple(types) | Ty::Ref { heap: Heap::Func(types), .. } | Ty::Bare(Heap::Func(types)) => list(types),
            Ty::Fixed { element, .. }
            | Ty::Pointer { target: element, .. }
            | Ty::Slice { element, .. }
            | Ty::Ref { heap: Heap::Array { element, .. }, .. }
            | Ty::Bare(Heap::Array { element, .. }) => self.types.singles.get(element.0).1,
            _ => 0,
        };
        inner.saturating_add(1)
    }

    pub fn intern_image(&self, image: Image) -> u32 {
        let image = Arc::new(image);
        self.images.intern(&image, || (Arc::clone(&image), ()))
    }

    pub fn intern_text(&self, text: &[u8]) -> u32 {
        self.intern_image(Image { bytes: text.to_vec(), size: text.len() as u32, align: 1, relocations: Vec::new() })
    }

    pub fn image(&self, number: u32) -> &Image {
        &self.images.get(number).0
    }
}
