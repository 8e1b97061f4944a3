//! Resolves types as they are written.

use ast::TypeKind;

use super::report::counted;
use super::*;

const BUILT_IN: [(&str, ast::Symbol, Ty); 18] = [
    ("i32", sym::I32, Ty::I32),
    ("u32", sym::U32, Ty::U32),
    ("u8", sym::U8, Ty::U8),
    ("i64", sym::I64, Ty::Int(IntType::I64)),
    ("u64", sym::U64, Ty::Int(IntType::U64)),
    ("bool", sym::BOOL, Ty::Bool),
    ("f64", sym::F64, Ty::F64),
    ("str", sym::STR, Ty::STR),
    ("f32", sym::F32, Ty::F32),
    ("i8", sym::I8, Ty::Int(IntType::I8)),
    ("i16", sym::I16, Ty::Int(IntType::I16)),
    ("u16", sym::U16, Ty::Int(IntType::U16)),
    ("v128", sym::V128, Ty::V128),
    ("any", sym::ANY, Ty::Bare(Heap::Any)),
    ("eq", sym::EQ, Ty::Bare(Heap::Eq)),
    ("i31", sym::I31, Ty::Bare(Heap::I31)),
    ("extern", sym::EXTERN, Ty::Bare(Heap::Extern)),
    ("exn", sym::EXN, Ty::Bare(Heap::Exn)),
];

/// What the path of a type names.
#[derive(Clone, Copy)]
pub(super) enum Named {
    Type(Ty),
    /// An item, which may still need type arguments.
    Item(ItemId),
}

impl Checker<'_> {
    /// The type of a value.
    pub(super) fn value_type(&mut self, written: ast::TypeId) -> Ty {
        let ty = self.written(written);
        if let Ty::Bare(_) = ty {
            let message = format!("`{}` is used through a reference", self.spell(ty));
            let (error, span) = (self.problem(codes::INVALID_TYPE, written, message), self.tree.span(written));
            let fix = format!("write `&{}`", self.text(written));
            return self.report(error.with_fix(fix, Span { end: span.start, ..span }, "&")).ty;
        }
        ty
    }

    /// The type of something in linear memory.
    pub(super) fn memory_type(&mut self, written: ast::TypeId) -> Ty {
        let ty = self.written(written);
        if self.require_storable(ty, written) { ty } else { Ty::Error }
    }

    pub(super) fn require_storable(&mut self, ty: Ty, node: impl Located) -> bool {
        let storable = self.is_storable(ty);
        if !storable {
            let message = format!("`{}` cannot be stored in linear memory", self.spell(ty));
            let help = match ty {
                Ty::STR => "text in linear memory is a `[]u8`",
                _ => "GC references go in structs, GC arrays, tables and globals",
            };
            self.advise(codes::NOT_IN_MEMORY, node, message, help);
        }
        storable
    }

    /// The element type of a GC array.
    pub(super) fn element_type(&mut self, written: ast::TypeId) -> Ty {
        let ty = self.value_type(written);
        if ty.is_compound() {
            let message =
                format!("an element of a GC array is one WebAssembly value, which `{}` is not", self.spell(ty));
            return self
                .advise(codes::INVALID_TYPE, written, message, "put it in a struct, and hold references to that")
                .ty;
        }
        ty
    }

    /// Any type, or what a reference points to.
    pub(super) fn written(&mut self, written: ast::TypeId) -> Ty {
        self.demands.depth += 1;
        let ty = self.written_kind(written);
        self.demands.depth -= 1;
        ty.map_or(Ty::Error, |ty| self.limited(ty, written))
    }

    fn written_kind(&mut self, written: ast::TypeId) -> Option<Ty> {
        let p = self.p;
        let inner = |ty: Ty| (ty != Ty::Error).then(|| p.intern(ty));
        Some(match self.tree[written].kind {
            TypeKind::Path { segments, args } => {
                let named = self.type_path(segments);
                self.applied(named, args, self.range(written))
            }
            TypeKind::Ref { nullable, target } => match self.written(target) {
                Ty::Bare(heap) => Ty::Ref { nullable, heap },
                Ty::Error => return None,
                ty => self.not_referable(ty, nullable, written, target),
            },
            TypeKind::Pointer { nullable, mutable, target } => {
                Ty::Pointer { nullable, mutable, target: inner(self.memory_type(target))? }
            }
            TypeKind::Nullable(ty) => self.value_type(ty).with_null(true),
            TypeKind::GcArray { mutable, element } => {
                Ty::Bare(Heap::Array { mutable, element: inner(self.element_type(element))? })
            }
            TypeKind::FixedArray { len, element } => {
                let len = self.known_integer(len, IntType::U32, "the length of a fixed array");
                Ty::Fixed { element: inner(self.memory_type(element))?, len: len? as u32 }
            }
            TypeKind::Slice { mutable, element } => Ty::Slice { mutable, element: inner(self.memory_type(element))? },
            TypeKind::Func { params, result } => {
                let types = self.tree[params].iter().map(|&ty| self.value_type(ty));
                let mut types: Tys = types.collect();
                types.push(result.map_or(Ty::UNIT, |ty| self.value_type(ty)));
                Ty::Bare(Heap::Func((!types.contains(&Ty::Error)).then(|| p.intern_list(&types))?))
            }
            TypeKind::Tuple(types) => Ty::Tuple(self.type_list(types)?),
            TypeKind::Error => return None,
        })
    }

    /// The types of several values, unless one is in error.
    pub(super) fn type_list(&mut self, written: List<ast::TypeId>) -> Option<ListId> {
        let types: Tys = self.tree[written].iter().map(|&ty| self.value_type(ty)).collect();
        (!types.contains(&Ty::Error)).then(|| self.p.intern_list(&types))
    }

    #[cold]
    fn not_referable(&mut self, ty: Ty, nullable: bool, whole: ast::TypeId, target: ast::TypeId) -> Ty {
        let (name, mark) = (self.text(target), if nullable { "?" } else { "" });
        let (message, fix) = match ty {
            Ty::Ref { .. } => (format!("`{name}` is a reference already"), format!("{mark}{name}")),
            _ => (
                format!("`{}` is not on the GC heap, so `&` cannot refer to it", self.spell(ty)),
                format!("*{mark}{name}"),
            ),
        };
        let error = self.problem(codes::INVALID_TYPE, whole, message);
        self.report(error.with_fix(format!("write `{fix}`"), self.tree.span(whole), fix)).ty
    }

    /// `ty`, unless it has too many parts.
    pub(super) fn limited(&mut self, ty: Ty, node: impl Located) -> Ty {
        if !ty.is_number() && self.p.parts(ty) > limits::TYPE_PARTS {
            return self.error(codes::LIMIT, node, format!("this type has more than {} parts", limits::TYPE_PARTS)).ty;
        }
        ty
    }

    /// The place of `name` among the item's type parameters.
    pub(super) fn generic_index(&self, name: ast::Symbol) -> Option<(usize, IdentId)> {
        self.item.generics().enumerate().find(|&(_, generic)| self.tree.symbol(generic) == name)
    }

    pub(super) fn generic_type(&mut self, name: IdentId) -> Option<Ty> {
        let (index, declared) = self.generic_index(self.tree.symbol(name)).filter(|_| self.is_generic())?;
        self.mention(name, self.tree.span(declared), NameKind::Type, Ty::Error);
        Some(self.type_args[index])
    }

    pub(super) fn built_in_type(name: ast::Symbol) -> Option<Ty> {
        BUILT_IN.iter().find(|(_, symbol, _)| *symbol == name).map(|(.., ty)| *ty)
    }

    pub(super) fn type_path(&mut self, segments: List<IdentId>) -> Named {
        let (&first, rest) = self.tree[segments].split_first().expect("a path has a name");
        if rest.is_empty()
            && let Some(ty) = self.generic_type(first).or_else(|| Self::built_in_type(self.tree.symbol(first)))
        {
            return Named::Type(ty);
        }
        let mut target = self.top_level(first).unwrap_or_else(|| self.unknown_type(first));
        let mut last = first;
        for &name in rest {
            target = match target {
                Target::File(file) => self.p.member(file, self.tree, name, &mut self.report),
                Target::Item(item) if matches!(self.p.item(item).syntax.kind, ItemKind::Union { .. }) => {
                    let message = format!("a case of `{}` is not a type", self.text(last));
                    self.advise(codes::WRONG_KIND, name, message, "tell the cases of a union apart with `switch`");
                    Target::Error
                }
                Target::Item(_) => {
                    self.error(codes::WRONG_KIND, last, format!("`{}` is not a module", self.text(last)));
                    Target::Error
                }
                _ => Target::Error,
            };
            last = name;
        }
        let kind = match target {
            Target::Item(item) if self.p.kind_of(item).1 == NameKind::Type => return Named::Item(item),
            Target::Item(item) => self.p.kind_of(item).0,
            Target::File(_) => "a module",
            _ => return Named::Type(Ty::Error),
        };
        Named::Type(self.error(codes::WRONG_KIND, last, format!("`{}` is {kind}, not a type", self.text(last))).ty)
    }

    /// What `name` stands for at the top of this file.
    #[inline]
    pub(super) fn top_level(&mut self, name: IdentId) -> Option<Target> {
        let target = self.p.scopes[self.tree.file().index()].get(&self.tree.symbol(name))?.target;
        self.mention_item(name, target);
        Some(target)
    }

    #[cold]
    fn unknown_type(&mut self, name: IdentId) -> Target {
        let text = self.tree.name(name);
        let error = self.problem(codes::UNKNOWN_NAME, name, format!("cannot find the type `{text}`"));
        let usual = match text {
            "usize" | "char" | "uint" => Some("u32"),
            "isize" | "int" => Some("i32"),
            "float" | "double" => Some("f64"),
            "string" | "String" => Some("str"),
            _ => None,
        };
        let generics = self.item.generics().map(|name| self.tree.name(name));
        let names = generics.chain(BUILT_IN.map(|(name, ..)| name));
        self.report.unknown_names.push(self.tree.span(name));
        let error = match usual {
            Some(usual) => error.with_fix(format!("write `{usual}`"), self.tree.span(name), usual),
            None => self.with_std_advice(suggest(error, text, self.tree.span(name), names), text),
        };
        self.report(error);
        Target::Error
    }

    /// Adds the `use` that would bring in a well-known name of the standard library.
    pub(super) fn with_std_advice(&self, error: Diagnostic, name: &str) -> Diagnostic {
        let path = match name {
            "Vec" => "vec.{Vec}",
            "Map" => "map.{Map}",
            _ if crate::files::STD_MODULES.contains(&name) => name,
            _ => return error,
        };
        error.with_help(format!("add `use std.{path};` to this file"))
    }

    /// `named` with the type arguments that are written after it.
    pub(super) fn applied(&mut self, named: Named, args: List<ast::TypeId>, range: TextRange) -> Ty {
        // In a template, editors want the members of `Stack<T>` even though `T` is unknown.
        let list = if self.is_template() && self.indexing() {
            let types: Tys = self.tree[args].iter().map(|&ty| self.value_type(ty)).collect();
            Some(self.p.intern_list(&types))
        } else {
            self.type_list(args)
        };
        match named {
            Named::Type(ty) if args.is_empty() || ty == Ty::Error => ty,
            Named::Type(ty) => {
                self.error(codes::ARGUMENT_COUNT, range, format!("`{}` takes no type arguments", self.spell(ty))).ty
            }
            Named::Item(item) => {
                let fits = self.type_argument_count(item, self.p.item(item).generic_count(), args.len(), range);
                list.filter(|_| fits).map_or(Ty::Error, |args| self.named_type(item, args, range))
            }
        }
    }

    pub(super) fn type_argument_count(&mut self, item: ItemId, wanted: usize, given: usize, range: TextRange) -> bool {
        if wanted != given {
            let item = self.p.item(item);
            let message = format!("`{}` takes {}, but is given {given}", item.name(), counted(wanted, "type argument"));
            self.report(
                self.problem(codes::ARGUMENT_COUNT, range, message).with_secondary(item.span(), "declared here"),
            );
        }
        wanted == given
    }

    /// The type that a declaration of one gives for these arguments.
    pub(super) fn named_type(&mut self, item: ItemId, args: ListId, range: TextRange) -> Ty {
        let Some(decl) = self.instance(item, args, range) else { return Ty::Error };
        if args != ListId::EMPTY && (args != self.p.instance(self.decl).args || !self.belongs_to(item)) {
            self.p.first_use(decl, Some((self.decl, self.tree.span(range))));
        }
        match self.p.item(item).syntax.kind {
            ItemKind::Record { .. } => Ty::Record(decl),
            ItemKind::Enum { .. } => self.enumeration(item).map_or(Ty::Error, |members| Ty::Enum(item, members.repr)),
            ItemKind::Alias { .. } => self.declared_type(decl),
            _ => Ty::Bare(Heap::Struct(decl)),
        }
    }

    /// Whether this is the type `item` itself, or one of its methods.
    fn belongs_to(&self, item: ItemId) -> bool {
        self.item.owner.and_then(|(owner, _)| owner).unwrap_or(self.p.instance(self.decl).item) == item
    }

    /// The instance of `item` for `args`, unless it is beyond the limits.
    #[inline]
    pub(super) fn instance(&mut self, item: ItemId, args: ListId, range: TextRange) -> Option<Decl> {
        if args == ListId::EMPTY {
            return Some(item.into());
        }
        let name = self.p.item(item).name();
        let message = if self.p.parts(Ty::Tuple(args)) > limits::TYPE_ARGUMENT_PARTS {
            format!(
                "the type arguments of this instance of `{name}` have more than {} parts",
                limits::TYPE_ARGUMENT_PARTS
            )
        } else if self.p.instance_count(item).saturating_sub(self.p.items.len() as u32) > limits::INSTANCES {
            format!("`{name}` has more than {} instances", limits::INSTANCES)
        } else {
            return Some(self.p.decl(Instance { item, args, part: Part::Whole }));
        };
        self.advise(codes::LIMIT, range, message, "a generic that instantiates itself with a larger type never ends");
        None
    }
}
