//! `.`, `->` and `::<>`: the members of modules, types and values.

use super::call::Callee;
use super::written::Named;
use super::*;
use crate::Candidate;

impl Checker<'_> {
    pub(super) fn dot(&mut self, term: Term, head: ExprId, name: IdentId, site: TextRange, want: Want) -> Term {
        match term {
            Term::Module(file) => {
                let target = self.p.member(file, self.tree, name, &mut self.report);
                self.target(target, name)
            }
            Term::Type(named) => self.type_member(named, name),
            Term::Item(table) if matches!(self.p.item(table).syntax.kind, ItemKind::Table { .. }) => {
                if self.tree.symbol(name) != sym::LEN {
                    let len = self.candidate("len", None, NameKind::Field, Ty::U32);
                    return self
                        .unknown_member(name, format!("a table has no `{}`", self.text(name)), vec![len])
                        .into();
                }
                Operand::one(Ty::U32, self.table_len(table)).into()
            }
            Term::Value(_) | Term::Place(_) => self.value_member(term, head, name, site, want),
            _ => {
                let value = self.operand(term, head, Want::Any);
                self.value_member(value.into(), head, name, site, want)
            }
        }
    }

    /// The declaration that a type's methods belong to.
    fn owner(ty: Ty) -> Option<Decl> {
        match ty {
            Ty::Enum(item, _) => Some(item.into()),
            Ty::Record(decl) | Ty::Bare(Heap::Struct(decl)) | Ty::Ref { heap: Heap::Struct(decl), .. } => Some(decl),
            _ => None,
        }
    }

    /// The item that `named` is an instance of, and its type arguments if they are given.
    pub(super) fn instance_of(&self, named: Named) -> Option<(ItemId, Option<ListId>)> {
        match named {
            Named::Item(item) => Some((item, None)),
            Named::Type(ty) => Self::owner(ty).map(|decl| self.p.instance(decl)).map(|it| (it.item, Some(it.args))),
        }
    }

    pub(super) fn type_member(&mut self, named: Named, name: IdentId) -> Term {
        let symbol = self.tree.symbol(name);
        match (named, self.instance_of(named).map(|(item, _)| self.p.item(item))) {
            (Named::Type(Ty::Error), _) => return Term::ERROR,
            (Named::Type(ty @ Ty::Enum(id, repr)), Some(item)) => {
                if let (ItemKind::Enum { members, .. }, Some(known)) = (item.syntax.kind, self.enumeration(id))
                    && let Some(&index) = known.by_name.get(&symbol)
                {
                    self.mention(name, item.tree.span(item.tree[members][index as usize].name), NameKind::Member, ty);
                    return Operand::known(ty, Known::Scalar(repr.constant(known.values[index as usize]))).into();
                }
            }
            (_, Some(item)) => {
                if let ItemKind::Union { cases, .. } = item.syntax.kind {
                    let cases = &item.tree[cases];
                    let index = match named {
                        Named::Type(ty) => {
                            Self::owner(ty).and_then(|decl| self.fields(decl).by_name.get(&symbol).copied())
                        }
                        Named::Item(_) => {
                            cases.iter().position(|case| item.tree.symbol(case.name) == symbol).map(|i| i as u32)
                        }
                    };
                    if let Some(index) = index {
                        self.mention(name, item.tree.span(cases[index as usize].name), NameKind::Member, Ty::Error);
                        return Term::Case(named, index);
                    }
                }
            }
            _ => {}
        }
        self.method(named, name).map_or_else(|| self.unknown_type_member(named, name).into(), Term::Func)
    }

    /// The method `name` of a type or of its nearest supertype that has one.
    fn method(&mut self, named: Named, name: IdentId) -> Option<Callee> {
        let (method, outer) = self.find_method(named, self.tree.symbol(name))?;
        self.require_visible(method, name);
        self.mention_item(name, Target::Item(method));
        Some(Callee::new(method, outer, name))
    }

    /// A method, and the type arguments of its `impl` if they are given.
    pub(super) fn find_method(&mut self, named: Named, name: ast::Symbol) -> Option<(ItemId, Option<ListId>)> {
        let p = self.p;
        let find = |item: ItemId| p.methods.get(&item)?.get(&name).copied();
        match named {
            Named::Item(item) => Some((find(item)?, None)),
            Named::Type(ty) => {
                let owner = self.ancestor(Self::owner(ty)?, |decl| find(p.instance(decl).item).is_some())?;
                Some((find(p.instance(owner).item)?, Some(p.instance(owner).args)))
            }
        }
    }

    pub(super) fn has_method(&mut self, ty: Ty, name: &str) -> bool {
        self.p.files.names.get(name).is_some_and(|name| self.find_method(Named::Type(ty), name).is_some())
    }

    pub(super) fn require_visible(&mut self, method: ItemId, node: impl Located) {
        let item = self.p.item(method);
        if !item.syntax.public && item.tree.file() != self.tree.file() {
            self.report(self.p.private(item.name(), self.tree.span(node), item.span()));
        }
    }

    /// The methods of a type that this file can call, with or without those that take no `self`.
    fn method_candidates(&mut self, named: Named, on_value: bool) -> Vec<Candidate> {
        let mut owners: Vec<ItemId> = self.instance_of(named).map(|(item, _)| item).into_iter().collect();
        let mut decl = if let Named::Type(ty) = named { Self::owner(ty) } else { None };
        while let Some(parent) = decl.and_then(|decl| self.fields(decl).parent) {
            owners.push(self.p.instance(parent).item);
            decl = Some(parent);
        }
        let methods = owners.iter().filter_map(|owner| self.p.methods.get(owner)).flatten();
        let usable = methods.filter(|&(_, &method)| {
            let item = self.p.item(method);
            (item.syntax.public || item.tree.file() == self.tree.file()) && (!on_value || self.takes_self(method))
        });
        usable.filter_map(|(&name, &method)| self.p.candidate(name, Target::Item(method))).collect()
    }

    pub(super) fn takes_self(&self, func: ItemId) -> bool {
        matches!(self.p.item(func).syntax.kind, ItemKind::Func(ast::Func { receiver: Some(_), .. }))
    }

    #[cold]
    fn unknown_type_member(&mut self, named: Named, name: IdentId) -> Operand {
        let mut candidates = self.method_candidates(named, false);
        let item = self.instance_of(named).map(|(item, _)| self.p.item(item));
        if let Some(item) = item {
            let members: Vec<IdentId> = match item.syntax.kind {
                ItemKind::Enum { members, .. } => item.tree[members].iter().map(|member| member.name).collect(),
                ItemKind::Union { cases, .. } => item.tree[cases].iter().map(|case| case.name).collect(),
                _ => Vec::new(),
            };
            let candidate = |m| self.candidate(item.tree.name(m), Some(item.tree.span(m)), NameKind::Member, Ty::Error);
            candidates.extend(members.into_iter().map(candidate));
            if item.syntax.has_errors {
                return Operand::ERROR;
            }
        }
        let owner =
            if let Named::Type(ty) = named { self.spell(ty) } else { item.map_or("", |item| item.name()).into() };
        self.unknown_member(name, format!("`{owner}` has no member `{}`", self.text(name)), candidates)
    }

    fn value_member(&mut self, term: Term, head: ExprId, name: IdentId, site: TextRange, want: Want) -> Term {
        let (ty, symbol) = (term.ty().unwrap_or(Ty::Error), self.tree.symbol(name));
        if ty.is_absent() {
            return Term::ERROR;
        }
        let field = if let Ty::Record(decl) = ty { self.field(decl, name) } else { None };
        let pointee = if let Ty::Pointer { target, .. } = ty { self.p.ty(target) } else { ty };
        if (want == Want::Callee || (field.is_none() && self.field_behind(ty, name).is_none()))
            && let Some(callee) = self.method(Named::Type(pointee), name)
        {
            let mut receiver = self.operand(term, head, Want::Any);
            receiver = self.not_null(receiver, site);
            if pointee != ty {
                let place = self.pointee(&receiver, site);
                receiver = self.operand(place, head, Want::Any);
            }
            return Term::Func(Callee { receiver: Some(Box::new(receiver)), ..callee });
        }
        match (ty, symbol, field) {
            (_, _, Some((index, field))) => self.project(term, index, field),
            (Ty::Fixed { len, .. }, sym::LEN, _) => {
                if let Term::Place(mut place) = term {
                    self.check_bounds(&mut place);
                }
                Operand::int(IntType::U32, len.into()).into()
            }
            (Ty::Slice { .. } | Ty::Ref { heap: Heap::Array { .. }, .. }, sym::LEN, _) if want != Want::Place => {
                let value = self.operand(term, head, Want::Any);
                let value = self.not_null(value, site);
                self.at(site);
                Operand::scalar(Ty::U32, self.length(&value)).into()
            }
            (Ty::Slice { mutable, element }, sym::PTR, _) if want != Want::Place => {
                let slice = self.operand(term, head, Want::Any);
                let pointer = Ty::Pointer { nullable: false, mutable, target: element };
                Operand::one(pointer, self.values(&slice)[0]).noted(slice.frame_note()).into()
            }
            (Ty::Slice { .. }, sym::LEN | sym::PTR, _) | (Ty::Ref { heap: Heap::Array { .. }, .. }, sym::LEN, _) => {
                self.error(codes::IMMUTABLE, name, format!("`.{}` can only be read", self.text(name))).into()
            }
            _ => self.unknown_value_member(ty, name, site, false).into(),
        }
    }

    /// The number of elements of a slice or GC array.
    pub(super) fn length(&mut self, value: &Operand) -> Scalar {
        match (&value.repr, value.ty) {
            (Repr::Known(Known::Text(text)), _) => Scalar::Known(Const::I32(text.len() as i32)),
            (_, Ty::Slice { .. }) => Scalar::Run(self.values(value)[1]),
            _ => {
                let array = self.value(value);
                Scalar::Run(self.b.op(Op::ArrayLen, &[array]))
            }
        }
    }

    pub(super) fn table_len(&mut self, table: ItemId) -> Value {
        self.b.emit(Op::TableSize, Imm::Table(reed_mir::TableId::from_u32(table.0)), &[])
    }

    #[inline]
    pub(super) fn field(&mut self, decl: Decl, name: IdentId) -> Option<(usize, Field)> {
        let fields = self.fields(decl);
        let index = *fields.by_name.get(&self.tree.symbol(name)).filter(|_| fields.cases.is_empty())? as usize;
        let field = fields.list[index];
        self.mention(name, field.span, NameKind::Field, field.ty);
        Some((index, field))
    }

    /// The struct or record that `->` reaches through a value of type `ty`.
    #[inline]
    fn behind(&self, ty: Ty) -> Option<Decl> {
        match ty {
            Ty::Ref { heap: Heap::Struct(decl), .. } => Some(decl),
            Ty::Pointer { target, .. } => {
                if let Ty::Record(decl) = self.p.ty(target) {
                    Some(decl)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    #[inline]
    fn field_behind(&mut self, ty: Ty, name: IdentId) -> Option<(usize, Field)> {
        self.field(self.behind(ty)?, name)
    }

    pub(super) fn arrow(&mut self, value: Operand, name: IdentId, site: TextRange) -> Term {
        let Some((index, field)) = self.field_behind(value.ty, name) else {
            return self.unknown_value_member(value.ty, name, site, true).into();
        };
        let value = self.not_null(value, site);
        if let Ty::Ref { heap: Heap::Struct(decl), .. } = value.ty {
            let location = Location::Field { object: self.value(&value), decl, first: field.first };
            return Place::new(field.ty, location, (!field.mutable).then_some(ReadOnly::Field(field.span)), site)
                .into();
        }
        let record = self.pointee(&value, site);
        self.project(record, index, field)
    }

    /// `value`, which is about to be followed at `site`, and so must not be nullable.
    #[inline]
    pub(super) fn not_null(&mut self, value: Operand, site: TextRange) -> Operand {
        if value.ty.nullability() != Some(true) {
            return value;
        }
        let error = self.problem(codes::MAYBE_NULL, site, format!("this `{}` may be null", self.spell(value.ty)));
        let before = Span::new(self.tree.file(), site.start, site.start);
        let error = error.with_help("test it with `if let`, or replace null with `??`");
        self.report(if self.text(site) == "*" { error } else { error.with_fix("or panic on null", before, "!") });
        Operand::missing(value.ty.with_null(false))
    }

    fn field_candidates(&mut self, decl: Decl) -> Vec<Candidate> {
        let named = self.fields(decl).list.iter().filter(|field| field.span != Span::default());
        let name = |field: &Field| self.p.files.sources.slice(field.span);
        named.map(|field| self.candidate(name(field), Some(field.span), NameKind::Field, field.ty)).collect()
    }

    /// Reports that a struct or record has no field `name`.
    #[cold]
    pub(super) fn unknown_field(&mut self, decl: Decl, name: IdentId) -> Operand {
        if self.p.item_of(decl).syntax.has_errors {
            return Operand::ERROR;
        }
        let (message, candidates) =
            (format!("`{}` has no field `{}`", self.p.short_name(decl), self.text(name)), self.field_candidates(decl));
        self.unknown_member(name, message, candidates)
    }

    /// What `.` reaches on a value of type `ty`.
    fn dot_candidates(&mut self, ty: Ty) -> Vec<Candidate> {
        let mut candidates = self.method_candidates(Named::Type(ty), true);
        let len = self.candidate("len", None, NameKind::Field, Ty::U32);
        match ty {
            Ty::Record(decl) => candidates.extend(self.field_candidates(decl)),
            Ty::Fixed { .. } | Ty::Ref { heap: Heap::Array { .. }, .. } => candidates.push(len),
            Ty::Slice { mutable, element } => {
                let pointer = Ty::Pointer { nullable: false, mutable, target: element };
                candidates.extend([len, self.candidate("ptr", None, NameKind::Field, pointer)]);
            }
            _ => {}
        }
        candidates
    }

    #[cold]
    fn unknown_value_member(&mut self, ty: Ty, name: IdentId, site: TextRange, by_arrow: bool) -> Operand {
        if ty.is_absent() || Self::owner(ty).is_some_and(|decl| self.p.item_of(decl).syntax.has_errors) {
            return Operand::ERROR;
        }
        let (text, shown, by_dot) = (self.text(name), self.spell(ty.or_default()), self.dot_candidates(ty));
        let (message, other) = if by_arrow && by_dot.iter().any(|candidate| candidate.name == text) {
            (format!("`{text}` of `{shown}` is reached with `.`"), ".")
        } else if !by_arrow && self.field_behind(ty, name).is_some() {
            (format!("the field `{text}` is behind `{shown}`, and so is reached with `->`"), "->")
        } else if let Some(decl) = self.behind(ty).filter(|_| by_arrow) {
            return self.unknown_field(decl, name);
        } else {
            return self.unknown_member(name, format!("`{shown}` has no field or method `{text}`"), by_dot);
        };
        let error = self.problem(codes::WRONG_ACCESS, site, message);
        self.report(error.with_fix(format!("write `{other}`"), self.tree.span(site), other))
    }

    pub(super) fn tuple_index(&mut self, term: Term, head: ExprId, index: u32, id: ExprId) -> Term {
        let (ty, index) = (term.ty().unwrap_or(Ty::Error), index as usize);
        let Ty::Tuple(types) = ty else { return self.wrong_kind(&term, head, "a tuple").into() };
        let types = self.p.list(types);
        let Some(&part) = types.get(index) else {
            let range = TextRange::new(self.tree[id].at + 1, self.range(id).end);
            return self
                .error(codes::UNKNOWN_MEMBER, range, format!("`{}` has no part {index}", self.spell(ty)))
                .into();
        };
        let mut layout = Layout::default();
        types[..index].iter().for_each(|&ty| _ = layout.append(self.layout(ty)));
        if let Term::Value(tuple) = &term {
            let first = types[..index].iter().map(|&ty| self.leaves(ty).len()).sum();
            return self.part_of(tuple, index, part, first).into();
        }
        let (first, offset) = (layout.scalars as u32, layout.append(self.layout(part)));
        self.project(term, index, Field { span: Span::default(), ty: part, mutable: true, offset, first })
    }

    pub(super) fn instantiate(&mut self, term: Term, args: List<ast::TypeId>, id: ExprId) -> Term {
        let range = self.range(id);
        match term {
            Term::Type(named) => Term::Type(Named::Type(self.applied(named, args, range))),
            Term::Func(callee) if callee.own.is_none() => {
                let (own, wanted) = (self.type_list(args), self.p.item(callee.item).generic_lists()[1].len());
                let fits = self.type_argument_count(callee.item, wanted, args.len(), range);
                if fits && own.is_some() { Term::Func(Callee { own, ..callee }) } else { Term::ERROR }
            }
            _ => self.wrong_kind(&term, id, "a generic function or type").into(),
        }
    }
}
