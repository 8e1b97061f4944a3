//! How text refers to items: by name where that is unique, and else by number.

use super::spell::Name;
use crate::*;
use rustc_hash::FxHashMap;
use std::fmt::{self, Display};
use std::sync::OnceLock;

/// The id of a kind of item.
pub(crate) trait Labelled: EntityRef {
    /// The word that declares one.
    const KEYWORD: &str;
    /// The index of `KEYWORD` in [`KEYWORDS`].
    const KIND: usize;

    fn name(self, module: &Module) -> Option<&str>;
}

macro_rules! labelled {
    ($($kind:literal $id:ident $keyword:literal $items:ident.$name:ident,)*) => {
        /// The words that declare items.
        pub(super) const KEYWORDS: [&str; KINDS] = [$($keyword),*];

        $(impl Labelled for $id {
            const KEYWORD: &str = $keyword;
            const KIND: usize = $kind;

            fn name(self, module: &Module) -> Option<&str> {
                module.$items.get(self).map(|item| item.$name.as_str())
            }
        })*
    };
}

pub(super) const KINDS: usize = 10;

labelled! {
    0 SourceId "source" sources.path,
    1 TypeId "type" types.name,
    2 MemoryId "memory" memories.name,
    3 TableId "table" tables.name,
    4 GlobalId "global" globals.name,
    5 TagId "tag" tags.name,
    6 StaticId "static" statics.name,
    7 DataId "data" data.name,
    8 ElemId "elem" elems.name,
    9 FuncId "func" funcs.name,
}

/// A module, with what it takes to refer to its items. Each table is made when it is first needed.
pub(crate) struct Labels<'a> {
    pub module: &'a Module,
    /// For each kind, which items have a name of their own.
    unique: [OnceLock<Vec<bool>>; KINDS],
    standalone: OnceLock<FxHashMap<Signature, TypeId>>,
}

impl<'a> Labels<'a> {
    pub fn new(module: &'a Module) -> Labels<'a> {
        Labels { module, unique: Default::default(), standalone: OnceLock::new() }
    }

    pub(super) fn unique_name<K: Labelled>(&self, id: K) -> Option<&'a str> {
        let unique = self.unique[K::KIND].get_or_init(|| {
            let names = || (0..).map_while(|index| K::new(index).name(self.module));
            let mut counts: FxHashMap<&str, u32> = FxHashMap::default();
            names().for_each(|name| *counts.entry(name).or_default() += 1);
            names().map(|name| !name.is_empty() && counts[name] == 1).collect()
        });
        id.name(self.module).filter(|_| unique[id.index()])
    }

    /// A reference to an item, which need not exist.
    pub fn of<K: Labelled>(&self, id: K) -> impl Display {
        fmt::from_fn(move |f| match self.unique_name(id) {
            Some(name) => write!(f, "@{}", Name(name)),
            None => write!(f, "@{}", id.index()),
        })
    }

    /// The start of an item's declaration.
    pub fn describe<K: Labelled>(&self, id: K) -> String {
        match (self.unique_name(id), id.name(self.module).unwrap_or_default()) {
            (Some(name), _) => format!("{} {}", K::KEYWORD, Name(name)),
            (None, "") => format!("{} {}", K::KEYWORD, id.index()),
            (None, name) => format!("{} {} {}", K::KEYWORD, id.index(), Name(name)),
        }
    }

    /// Whether a function or tag has this type when it states only the signature.
    pub(super) fn is_implied(&self, ty: TypeId) -> bool {
        self.standalone.get_or_init(|| standalone_types(self.module)).get(self.module.signature(ty)) == Some(&ty)
    }
}

/// For each signature, the first final function type that has it and a recursion group to itself.
pub(super) fn standalone_types(module: &Module) -> FxHashMap<Signature, TypeId> {
    let mut found = FxHashMap::default();
    for (id, def) in &module.types {
        let Composite::Func(signature) = &def.composite else { continue };
        let recursive =
            signature.params.iter().chain(&signature.results).any(|ty| ty.heap() == Some(HeapType::Def(id)));
        let joined = def.joins_group || module.types.get(TypeId::new(id.index() + 1)).is_some_and(|it| it.joins_group);
        if def.is_final && def.supertype.is_none() && !joined && !recursive {
            found.entry(signature.clone()).or_insert(id);
        }
    }
    found
}
