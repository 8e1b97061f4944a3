//! The [`Fact`] of each kind of declaration.

use rustc_hash::FxHashMap;

use super::*;
use crate::program::facts::Enum;

impl Checker<'_> {
    pub(super) fn declaration(&mut self) -> Fact {
        let part = self.p.instance(self.decl).part;
        if part == Part::Whole {
            self.declare_generics();
        }
        match (self.item.syntax.kind, part) {
            (ItemKind::Func(_), Part::RawImport) => {
                self.signature(self.p.part(self.decl, Part::Whole)).map_or(Fact::None, Fact::Signature)
            }
            (ItemKind::Func(func), _) => self.function_signature(&func),
            (ItemKind::Test { .. }, _) => Fact::Signature(self.p.intern_list(&[Ty::UNIT])),
            (ItemKind::Tag { params }, _) => self.signature_of(Tys::new(), params, Ty::UNIT),
            (ItemKind::Struct { parent, fields, .. }, _) => self.structure(parent, fields),
            (ItemKind::Record { fields, .. }, _) => self.record(fields),
            (ItemKind::Union { cases, .. }, Part::Case(index)) => self.union_case(self.tree[cases][index as usize]),
            (ItemKind::Union { cases, .. }, _) => self.union(cases),
            (ItemKind::Enum { .. }, Part::Names { linear }) => {
                let whole = self.named_type(self.p.instance(self.decl).item, ListId::EMPTY, TextRange::default());
                Fact::Signature(self.p.intern_list(&[whole, if linear { Ty::BYTES } else { Ty::STR }]))
            }
            (ItemKind::Enum { repr, members }, _) => self.enum_members(repr, members),
            (ItemKind::Alias { ty, .. }, _) => Fact::Type(self.written(ty)),
            (ItemKind::Const(constant), _) => self.constant_fact(constant, false),
            (ItemKind::Param(constant), _) => self.constant_fact(constant, true),
            (ItemKind::Global(global), _) => Fact::Type(self.global_type(global.ty)),
            (ItemKind::Static(variable) | ItemKind::ThreadLocal(variable), _) => {
                let ty = self.memory_type(variable.ty);
                Fact::Type(if self.fits_memory(ty, variable.ty) { ty } else { Ty::Error })
            }
            (ItemKind::Table { element, .. }, _) => Fact::Type(match self.value_type(element) {
                ty @ (Ty::Ref { .. } | Ty::Error) => ty,
                ty => {
                    self.error(
                        codes::INVALID_TYPE,
                        element,
                        format!("a table holds references, not `{}`", self.spell(ty)),
                    )
                    .ty
                }
            }),
            _ => Fact::None,
        }
    }

    fn declare_generics(&mut self) {
        let mut seen = FxHashMap::default();
        for name in self.item.generics() {
            self.unique(&mut seen, name);
            self.mention(name, self.tree.span(name), NameKind::Type, Ty::Error);
        }
    }

    /// Reports `name` if `seen` has it already.
    pub(super) fn unique(&mut self, seen: &mut FxHashMap<ast::Symbol, IdentId>, name: IdentId) {
        let first = *seen.entry(self.tree.symbol(name)).or_insert(name);
        if first != name && !matches!(self.tree.symbol(name), sym::UNDERSCORE | sym::MISSING) {
            self.report.duplicate(self.tree.name(name), self.tree.span(name), self.tree.span(first));
        }
    }

    fn function_signature(&mut self, func: &ast::Func) -> Fact {
        let receiver = func.receiver.map(|name| self.self_type(name));
        let result = func.result.map_or(Ty::UNIT, |ty| self.value_type(ty));
        self.signature_of(receiver.into_iter().collect(), func.params, result)
    }

    fn self_type(&mut self, name: IdentId) -> Ty {
        let Some((Some(owner), generics)) = self.item.owner else { return Ty::Error };
        if self.is_template() && !generics.is_empty() && !self.indexing() {
            return Ty::Error;
        }
        match self.named_type(owner, self.p.intern_list(&self.type_args[..generics.len()]), self.range(name)) {
            Ty::Bare(heap) => Ty::reference(heap),
            ty => ty,
        }
    }

    fn signature_of(&mut self, mut types: Tys, params: List<ast::Param>, result: Ty) -> Fact {
        let has_body = matches!(self.item.syntax.kind, ItemKind::Func(ast::Func { body: Some(_), .. }));
        for param in &self.tree[params] {
            let ty = self.value_type(param.ty);
            types.push(ty);
            if !has_body {
                self.mention(param.name, self.tree.span(param.name), NameKind::Local, ty);
            }
        }
        types.push(result);
        Fact::Signature(self.p.intern_list(&types))
    }

    fn global_type(&mut self, written: ast::TypeId) -> Ty {
        let ty = self.value_type(written);
        let kind = match ty {
            Ty::Record(_) => "a record",
            Ty::Fixed { .. } => "a fixed array",
            Ty::Slice { .. } => "a slice",
            Ty::Tuple(_) => "a tuple",
            _ => return ty,
        };
        let error = self.problem(codes::GLOBAL_TYPE, written, format!("a global cannot be {kind}"));
        let error =
            error.with_note("a global holds one WebAssembly value: a scalar, an enum, a pointer or a reference");
        self.report(error.with_help("declare it as a `static`, which is in linear memory")).ty
    }

    fn structure(&mut self, parent: Option<ast::TypeId>, declared: List<ast::Field>) -> Fact {
        let mut fields = Fields::default();
        if let Some((parent, written)) = parent.and_then(|written| Some((self.supertype(written)?, written)))
            && let Fact::Fields(inherited) = self.fact(parent)
        {
            if inherited.depth < limits::SUPERTYPES {
                let (list, by_name) = (inherited.list.clone(), inherited.by_name.clone());
                let (parent, depth, layout) = (Some(parent), inherited.depth + 1, inherited.layout);
                fields = Fields { list, by_name, parent, depth, layout, ..fields };
            } else {
                self.error(codes::LIMIT, written, format!("a struct has at most {} supertypes", limits::SUPERTYPES));
            }
        }
        for field in &self.tree[declared] {
            let ty = self.value_type(field.ty);
            self.add_field(&mut fields, Some(field.name), ty, field.mutable);
        }
        self.finish_struct(fields)
    }

    fn supertype(&mut self, written: ast::TypeId) -> Option<Decl> {
        match self.written(written) {
            Ty::Bare(Heap::Struct(parent)) if !self.is_union(parent) => return Some(parent),
            Ty::Error => {}
            ty => _ = self.error(codes::INVALID_TYPE, written, format!("`{}` is not a struct", self.spell(ty))),
        }
        None
    }

    pub(super) fn is_union(&self, decl: Decl) -> bool {
        matches!(self.p.item_of(decl).syntax.kind, ItemKind::Union { .. })
    }

    fn add_field(&mut self, fields: &mut Fields, name: Option<IdentId>, ty: Ty, mutable: bool) {
        let span = name.map_or(Span::default(), |name| self.tree.span(name));
        if let Some(name) = name {
            self.mention(name, span, NameKind::Field, ty);
            let first = *fields.by_name.entry(self.tree.symbol(name)).or_insert(fields.list.len() as u32);
            if let Some(first) = fields.list.get(first as usize) {
                return self.report.duplicate(self.tree.name(name), span, first.span);
            }
        }
        fields.is_broken |= ty == Ty::Error;
        let first = fields.layout.scalars as u32;
        let offset = fields.layout.append(self.layout(ty));
        fields.list.push(Field { span, ty, mutable, offset, first });
    }

    fn finish_struct(&mut self, mut fields: Fields) -> Fact {
        if fields.layout.scalars > limits::FIELDS as u64 {
            let message = format!("`{}` holds more than {} values", self.p.short_name(self.decl), limits::FIELDS);
            self.advise(codes::LIMIT, self.item.syntax.name, message, "keep long sequences in a GC array");
            fields.list.iter_mut().for_each(|field| field.ty = Ty::Error);
        }
        Fact::Fields(Box::new(fields))
    }

    fn record(&mut self, declared: List<ast::Field>) -> Fact {
        let mut fields = Fields::default();
        for field in &self.tree[declared] {
            let mut ty = self.memory_type(field.ty);
            match self.record_depth(ty) {
                Some(depth) if depth < limits::RECORD_DEPTH => fields.depth = fields.depth.max(depth + 1),
                Some(_) => {
                    let message = format!("records lie at most {} deep within each other", limits::RECORD_DEPTH);
                    ty = self.error(codes::LIMIT, field.ty, message).ty;
                }
                None => ty = Ty::Error,
            }
            self.add_field(&mut fields, Some(field.name), ty, true);
        }
        fields.layout = fields.layout.padded();
        fields.has_zero = fields.list.iter().all(|field| self.has_zero(field.ty));
        Fact::Fields(Box::new(fields))
    }

    /// How deeply compound types lie within `ty`, unless it holds a record that is still being laid out.
    fn record_depth(&mut self, ty: Ty) -> Option<u32> {
        match ty {
            Ty::Record(decl) => {
                if let Fact::Fields(fields) = self.fact(decl) {
                    Some(fields.depth)
                } else {
                    None
                }
            }
            Ty::Fixed { element, .. } => Some(self.record_depth(self.p.ty(element))? + 1),
            Ty::Tuple(types) => {
                self.p.list(types).iter().try_fold(0, |depth, &ty| Some(depth.max(self.record_depth(ty)? + 1)))
            }
            _ => Some(0),
        }
    }

    fn union(&mut self, cases: List<ast::Case>) -> Fact {
        let (mut fields, mut seen) = (Fields::default(), FxHashMap::default());
        self.add_field(&mut fields, None, Ty::U32, false);
        for (index, case) in (0..).zip(&self.tree[cases]) {
            self.unique(&mut seen, case.name);
            self.mention(case.name, self.tree.span(case.name), NameKind::Member, Ty::Error);
            fields.by_name.entry(self.tree.symbol(case.name)).or_insert(index);
            fields.cases.push(self.p.part(self.decl, Part::Case(index)));
        }
        Fact::Fields(Box::new(fields))
    }

    fn union_case(&mut self, case: ast::Case) -> Fact {
        let mut fields = Fields { parent: Some(self.p.part(self.decl, Part::Whole)), depth: 1, ..Fields::default() };
        self.add_field(&mut fields, None, Ty::U32, false);
        for &written in &self.tree[case.payload] {
            let ty = self.value_type(written);
            self.add_field(&mut fields, None, ty, false);
        }
        self.finish_struct(fields)
    }

    fn enum_members(&mut self, repr: Option<ast::TypeId>, members: List<ast::Member>) -> Fact {
        let repr = match repr.map(|written| (self.value_type(written), written)) {
            None => IntType::I32,
            Some((Ty::Int(repr), _)) => repr,
            Some((Ty::Error, _)) => return Fact::None,
            Some((ty, written)) => {
                let message = format!("an enum is based on an integer type, not `{}`", self.spell(ty));
                self.error(codes::INVALID_TYPE, written, message);
                return Fact::None;
            }
        };
        let (mut values, mut by_name) = (Vec::new(), FxHashMap::default());
        let (mut seen, mut owners) = (FxHashMap::default(), FxHashMap::default());
        let mut next = Some(0);
        for (index, member) in (0..).zip(&self.tree[members]) {
            let (name, span) = (self.tree.name(member.name), self.tree.span(member.name));
            self.unique(&mut seen, member.name);
            self.mention(member.name, span, NameKind::Member, Ty::Enum(ItemId(self.decl.0), repr));
            let mut value = member.value.map_or(next, |value| self.known_integer(value, repr, "an enum's member"));
            if let Some(large) = value.take_if(|value| !repr.fits(*value)) {
                let message = format!("`{name}` would be {large}, which does not fit `{}`", repr.name());
                self.error(codes::LITERAL_RANGE, member.name, message);
            }
            if let Some((value, first)) = value.and_then(|value| Some((value, owners.insert(value, span)?))) {
                let error =
                    self.problem(codes::DUPLICATE_VALUE, member.name, format!("`{name}` repeats the value {value}"));
                self.report(error.with_secondary(first, "this member has it too"));
            }
            next = value.map(|value| value + 1);
            by_name.entry(self.tree.symbol(member.name)).or_insert(index);
            values.push(value.unwrap_or(0));
        }
        let mut sorted = values.clone();
        sorted.sort_unstable();
        let runs = sorted.chunk_by(|a, b| b - a <= 1).map(|run| (run[0], run[run.len() - 1])).collect();
        Fact::Enum(Box::new(Enum { repr, values, by_name, runs }))
    }
}
