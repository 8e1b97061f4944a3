//! Writes types and items as the user would, for messages and for names in the module.

use std::fmt::{self, Display};

use reed_syntax::ItemKind;

use super::{Decl, ItemId, Part, Program};
use crate::NameKind;
use crate::types::{Heap, Ty};

impl Program<'_> {
    pub fn spell(&self, ty: Ty) -> String {
        self.shown(ty, false).to_string()
    }

    /// The name of `decl` without its module, such as `Stack<u8>.push`.
    pub fn short_name(&self, decl: Decl) -> String {
        fmt::from_fn(|f| self.write_decl(f, decl, false)).to_string()
    }

    /// The name that `decl` has in the MIR, such as `std.vec.Vec<geometry.Point>.push`.
    pub fn full_name(&self, decl: Decl) -> String {
        fmt::from_fn(|f| self.write_decl(f, decl, true)).to_string()
    }

    fn shown(&self, ty: Ty, full: bool) -> impl Display {
        fmt::from_fn(move |f| {
            let inner = |id| self.shown(self.ty(id), full);
            let mark = |shown: bool, text: &'static str| if shown { text } else { "" };
            match ty {
                Ty::Error => f.write_str("_"),
                Ty::Never => f.write_str("!"),
                Ty::Integer => f.write_str("{integer}"),
                Ty::Float => f.write_str("{float}"),
                Ty::Null => f.write_str("null"),
                Ty::Bool => f.write_str("bool"),
                Ty::Int(ty) => f.write_str(ty.name()),
                Ty::F32 => f.write_str("f32"),
                Ty::F64 => f.write_str("f64"),
                Ty::V128 => f.write_str("v128"),
                Ty::STR => f.write_str("str"),
                Ty::Enum(item, _) => self.write_decl(f, item.into(), full),
                Ty::Record(decl) | Ty::Bare(Heap::Struct(decl)) => self.write_decl(f, decl, full),
                Ty::Tuple(types) => {
                    let types = self.list(types);
                    write!(f, "({}{})", self.listed(types, full), mark(types.len() == 1, ","))
                }
                Ty::Fixed { len, element } => write!(f, "[{len}]{}", inner(element)),
                Ty::Pointer { nullable, mutable, target } => {
                    write!(f, "*{}{}{}", mark(nullable, "?"), mark(mutable, "mut "), inner(target))
                }
                Ty::Slice { mutable, element } => write!(f, "[]{}{}", mark(mutable, "mut "), inner(element)),
                Ty::Ref { nullable, heap } => write!(f, "&{}{}", mark(nullable, "?"), self.shown(Ty::Bare(heap), full)),
                Ty::Bare(Heap::Any) => f.write_str("any"),
                Ty::Bare(Heap::Eq) => f.write_str("eq"),
                Ty::Bare(Heap::I31) => f.write_str("i31"),
                Ty::Bare(Heap::Extern) => f.write_str("extern"),
                Ty::Bare(Heap::Exn) => f.write_str("exn"),
                Ty::Bare(Heap::Array { mutable, element }) => {
                    write!(f, "[{}{}]", mark(mutable, "mut "), inner(element))
                }
                Ty::Bare(Heap::Func(signature)) => match self.signature(signature) {
                    (params, Ty::UNIT) => write!(f, "func({})", self.listed(params, full)),
                    (params, result) => {
                        write!(f, "func({}) -> {}", self.listed(params, full), self.shown(result, full))
                    }
                },
            }
        })
    }

    /// The types with commas between them.
    pub fn listed(&self, types: &[Ty], full: bool) -> impl Display {
        fmt::from_fn(move |f| {
            let separators = std::iter::once("").chain(std::iter::repeat(", "));
            separators.zip(types).try_for_each(|(separator, &ty)| write!(f, "{separator}{}", self.shown(ty, full)))
        })
    }

    fn write_decl(&self, f: &mut fmt::Formatter, decl: Decl, full: bool) -> fmt::Result {
        let instance = self.instance(decl);
        let item = self.item(instance.item);
        let module = &self.module_names[item.tree.file().index()];
        if full && !module.is_empty() {
            write!(f, "{module}.")?;
        }
        let with_args = |f: &mut fmt::Formatter, name: &str, args: &[Ty]| match args {
            [] => f.write_str(name),
            _ => write!(f, "{name}<{}>", self.listed(args, full)),
        };
        let args = self.list(instance.args);
        let (outer, own) = args.split_at(args.len().min(item.generic_lists()[0].len()));
        if let Some((Some(owner), _)) = item.owner {
            with_args(f, self.item(owner).name(), outer)?;
            f.write_str(".")?;
        }
        match (item.syntax.kind, instance.part) {
            (ItemKind::Test { title, .. }, _) => write!(f, "test {:?}", title.value(item.tree)),
            (ItemKind::Union { cases, .. }, Part::Case(index)) => {
                with_args(f, item.name(), own)?;
                write!(f, ".{}", item.tree.name(item.tree[cases][index as usize].name))
            }
            (_, Part::Names { linear }) => write!(f, "{}.<{}>", item.name(), if linear { "bytes" } else { "name" }),
            (_, Part::RawImport) => write!(f, "{}.<import>", item.name()),
            _ => with_args(f, item.name(), own),
        }
    }

    /// What an item is: in words with their article, and for an editor.
    pub fn kind_of(&self, item: ItemId) -> (&'static str, NameKind) {
        let item = self.item(item);
        match item.syntax.kind {
            ItemKind::Func(_) if item.owner.is_some() => ("a method", NameKind::Method),
            ItemKind::Struct { .. } => ("a struct", NameKind::Type),
            ItemKind::Record { .. } => ("a record", NameKind::Type),
            ItemKind::Union { .. } => ("a union", NameKind::Type),
            ItemKind::Enum { .. } => ("an enum", NameKind::Type),
            ItemKind::Alias { .. } => ("a type", NameKind::Type),
            ItemKind::Const(_) => ("a constant", NameKind::Constant),
            ItemKind::Param(_) => ("a `param`", NameKind::Constant),
            ItemKind::Global(_) => ("a global", NameKind::Global),
            ItemKind::Static(_) => ("a static", NameKind::Global),
            ItemKind::ThreadLocal(_) => ("a thread-local", NameKind::Global),
            ItemKind::Memory(_) => ("a memory", NameKind::Global),
            ItemKind::Table { .. } => ("a table", NameKind::Global),
            ItemKind::Tag { .. } => ("a tag", NameKind::Tag),
            _ => ("a function", NameKind::Function),
        }
    }

    /// An item's declaration on one line, without its body.
    pub fn header(&self, item: ItemId) -> String {
        const MAX_WORDS: usize = 64;
        let item = self.item(item);
        let (range, name) = (item.syntax.range, item.tree[item.syntax.name].range);
        let text = item.tree.source().text();
        let rest = &text[name.end.min(range.end) as usize..range.end as usize];
        let end = match item.syntax.kind {
            ItemKind::Const(_) | ItemKind::Param(_) | ItemKind::Alias { .. } => rest.find('\n'),
            _ => rest.find(['{', '=']),
        };
        let end = range.end as usize - rest.len() + end.unwrap_or(rest.len());
        let words = text[range.start as usize..end].split_whitespace().filter(|word| !word.starts_with('@'));
        let line = words.take(MAX_WORDS).collect::<Vec<_>>().join(" ");
        line.trim_end_matches(';').replace("( ", "(").replace(", )", ")")
    }
}
