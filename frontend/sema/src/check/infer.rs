//! Infers type arguments, by matching the types that a generic declares against those of the values it is given.

use ast::TypeKind;

use super::written::Named;
use super::*;

/// Aliases within aliases are followed this far, which also ends a cycle among them.
const MAX_ALIAS_DEPTH: u32 = 16;

/// A type in a generic declaration.
#[derive(Clone, Copy)]
pub(super) enum Pattern {
    Written(ast::TypeId),
    /// The declared type itself, or the `self` of a method.
    Own,
    /// The type of the field of this name, which a supertype declares.
    Inherited(ast::Symbol),
    /// A reference to the declared function.
    Function,
}

pub(super) struct Inference {
    item: ItemId,
    slots: SmallVec<[Slot; 2]>,
    /// Whether one of the values was in error, and so might have told more.
    is_spoilt: bool,
}

/// What is known of one type parameter.
#[derive(Clone, Copy, Default)]
struct Slot {
    ty: Option<Ty>,
    /// Whether it has to be exactly `ty`, rather than anything that `ty` converts to.
    is_rigid: bool,
    /// What the context would like it to be.
    hint: Option<Ty>,
}

/// Where a matched type comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Value,
    Context,
    /// From inside another type, where nothing converts.
    Inside,
}

impl Inference {
    pub fn new(p: &Program, item: ItemId) -> Inference {
        Inference { item, slots: smallvec![Slot::default(); p.item(item).generic_count()], is_spoilt: false }
    }

    /// Sets the type parameters from number `first` on.
    pub fn fix(&mut self, first: usize, types: &[Ty]) {
        for (slot, &ty) in self.slots.iter_mut().skip(first).zip(types).filter(|(slot, _)| !slot.is_rigid) {
            *slot = Slot { ty: Some(ty), is_rigid: true, hint: None };
        }
    }
}

impl Checker<'_> {
    /// Uses what the context wants of something whose type is `pattern`.
    pub(super) fn expect(&mut self, inference: &mut Inference, pattern: Pattern, want: Want) {
        if let Some(ty) = want.ty() {
            self.match_pattern(inference, pattern, ty, Source::Context);
        }
    }

    /// Evaluates each expression, and matches its type against its pattern.
    pub(super) fn infer_from(
        &mut self,
        inference: &mut Inference,
        args: impl Iterator<Item = (Pattern, ExprId)>,
    ) -> Vec<Operand> {
        let (tree, mut adaptable) = (self.p.item(inference.item).tree, Vec::new());
        let evaluate = |(pattern, id): (Pattern, ExprId)| {
            let (written, hint) = match pattern {
                Pattern::Written(written) => (Some(tree[written].kind), self.hint(inference, written, id)),
                _ => (None, Want::Any),
            };
            let (term, wants_slice) = (self.term(id, hint), matches!(written, Some(TypeKind::Slice { .. })));
            let value = if wants_slice { self.sliced(term, id) } else { self.operand(term, id, hint) };
            match (value.note, &value.repr) {
                (Note::Within(..), _) => adaptable.push((pattern, value.clone())),
                (_, Repr::Known(Known::Text(_))) if wants_slice => {
                    self.match_pattern(inference, pattern, Ty::BYTES, Source::Value)
                }
                _ => self.match_pattern(inference, pattern, value.ty, Source::Value),
            }
            value
        };
        let values = args.map(evaluate).collect();
        for (pattern, value) in adaptable {
            self.match_pattern(inference, pattern, value.ty, Source::Value);
        }
        values
    }

    /// The type that `written` has with what is known so far, if that could matter to the expression `id`.
    fn hint(&mut self, inference: &Inference, written: ast::TypeId, id: ExprId) -> Want {
        let is_plain = matches!(
            self.tree[id].kind,
            ExprKind::Int(_) | ExprKind::Str(_) | ExprKind::Binary { .. } | ExprKind::Cast { .. } | ExprKind::Null
        );
        if is_plain {
            return Want::Any;
        }
        let so_far =
            |slot: &Slot| slot.ty.filter(|ty| !ty.is_untyped() && *ty != Ty::Null).or(slot.hint).unwrap_or(Ty::Error);
        let ty = match self.parameter_named(inference.item, written) {
            Some(index) => so_far(&inference.slots[index]),
            None => {
                let type_args = self.p.list(self.p.intern_list(&inference.slots.iter().map(so_far).collect::<Tys>()));
                self.within(inference.item.into(), |scope| {
                    scope.type_args = type_args;
                    scope.value_type(written)
                })
            }
        };
        if ty.is_absent() { Want::Any } else { Want::Like(ty) }
    }

    /// The number of the type parameter of `item` that `written` is.
    fn parameter_named(&self, item: ItemId, written: ast::TypeId) -> Option<usize> {
        let item = self.p.item(item);
        let TypeKind::Path { segments, .. } = item.tree[written].kind else { return None };
        let &[name] = &item.tree[segments] else { return None };
        item.generics().position(|generic| item.tree.symbol(generic) == item.tree.symbol(name))
    }

    fn match_pattern(&mut self, inference: &mut Inference, pattern: Pattern, ty: Ty, source: Source) {
        let item = self.p.item(inference.item);
        match (pattern, ty, &item.syntax.kind) {
            _ if ty.is_absent() => inference.is_spoilt = true,
            (Pattern::Written(written), ..) => self.match_written(inference, written, ty, source, 0),
            (Pattern::Inherited(name), ..) => self.match_field(inference, name, ty, 0),
            (Pattern::Own, ..) => {
                let own = item.owner.and_then(|(owner, _)| owner).unwrap_or(inference.item);
                self.arguments_for(own, ty).into_iter().for_each(|args| inference.fix(0, self.p.list(args)));
            }
            (Pattern::Function, Ty::Ref { heap: Heap::Func(signature), .. }, ItemKind::Func(func)) => {
                let (params, result) = self.p.signature(signature);
                let declared = item.tree[func.params].iter().map(|param| Pattern::Written(param.ty));
                let declared =
                    func.receiver.map(|_| Pattern::Own).into_iter().chain(declared).zip(params.iter().copied());
                for (pattern, ty) in declared.chain(func.result.map(|written| (Pattern::Written(written), result))) {
                    self.match_pattern(inference, pattern, ty, Source::Inside);
                }
            }
            _ => {}
        }
    }

    /// Matches the value for a struct's field, which it declares or inherits.
    fn match_field(&mut self, inference: &mut Inference, name: ast::Symbol, ty: Ty, depth: u32) {
        let item = self.p.item(inference.item);
        let (tree, ItemKind::Struct { parent, fields, .. }) = (item.tree, item.syntax.kind) else { return };
        if let Some(field) = tree[fields].iter().find(|field| tree.symbol(field.name) == name) {
            self.match_written(inference, field.ty, ty, Source::Value, 0);
        } else if let Some(TypeKind::Path { segments, args }) = parent.map(|parent| tree[parent].kind)
            && depth < limits::SUPERTYPES
            && let Named::Item(parent) = self.within(inference.item.into(), |scope| scope.type_path(segments))
        {
            let mut inner = Inference::new(self.p, parent);
            self.match_field(&mut inner, name, ty, depth + 1);
            for (&arg, slot) in tree[args].iter().zip(inner.slots) {
                let source = if slot.is_rigid { Source::Inside } else { Source::Value };
                slot.ty.into_iter().for_each(|ty| self.match_written(inference, arg, ty, source, 0));
            }
        }
    }

    /// The type arguments with which `ty`, or a supertype of it, is an instance of `item`.
    fn arguments_for(&mut self, item: ItemId, ty: Ty) -> Option<ListId> {
        let (Ty::Record(decl) | Ty::Bare(Heap::Struct(decl)) | Ty::Ref { heap: Heap::Struct(decl), .. }) = ty else {
            return None;
        };
        let p = self.p;
        Some(p.instance(self.ancestor(decl, |decl| p.instance(decl).item == item)?).args)
    }

    fn match_written(&mut self, inference: &mut Inference, written: ast::TypeId, ty: Ty, source: Source, depth: u32) {
        if let Some(index) = self.parameter_named(inference.item, written) {
            return self.bind(&mut inference.slots[index], ty, source);
        }
        let (p, tree) = (self.p, self.p.item(inference.item).tree);
        let inside = |lists: &[ast::TypeId], types: &[Ty]| lists.iter().copied().zip(types.iter().copied()).collect();
        let mut source_within = Source::Inside;
        let pairs: SmallVec<[(ast::TypeId, Ty); 2]> = match (tree[written].kind, ty) {
            (TypeKind::Nullable(inner), _) if ty != Ty::Null => {
                source_within = if source == Source::Inside { Source::Value } else { source };
                smallvec![(inner, ty.with_null(false))]
            }
            (TypeKind::Tuple(parts), Ty::Tuple(types)) => {
                source_within = source;
                inside(&tree[parts], p.list(types))
            }
            (TypeKind::Ref { target, .. }, Ty::Ref { heap, .. }) => smallvec![(target, Ty::Bare(heap))],
            (TypeKind::Pointer { target: inner, .. }, Ty::Pointer { target: element, .. })
            | (TypeKind::GcArray { element: inner, .. }, Ty::Bare(Heap::Array { element, .. }))
            | (TypeKind::FixedArray { element: inner, .. }, Ty::Fixed { element, .. })
            | (TypeKind::Slice { element: inner, .. }, Ty::Slice { element, .. } | Ty::Fixed { element, .. }) => {
                smallvec![(inner, p.ty(element))]
            }
            (TypeKind::Func { params, result }, Ty::Bare(Heap::Func(signature))) => {
                let (types, returned) = p.signature(signature);
                tree[params]
                    .iter()
                    .copied()
                    .zip(types.iter().copied())
                    .chain(result.map(|result| (result, returned)))
                    .collect()
            }
            (TypeKind::Path { segments, args }, _) if !args.is_empty() => {
                let Named::Item(item) = self.within(inference.item.into(), |scope| scope.type_path(segments)) else {
                    return;
                };
                if let (ItemKind::Alias { ty: aliased, .. }, true) = (p.item(item).syntax.kind, depth < MAX_ALIAS_DEPTH)
                {
                    let mut inner = Inference::new(p, item);
                    self.match_written(&mut inner, aliased, ty, Source::Inside, depth + 1);
                    tree[args].iter().zip(inner.slots).filter_map(|(&arg, slot)| Some((arg, slot.ty?))).collect()
                } else {
                    inside(&tree[args], self.arguments_for(item, ty).map_or(&[], |args| p.list(args)))
                }
            }
            _ => return,
        };
        pairs.into_iter().for_each(|(written, ty)| self.match_written(inference, written, ty, source_within, depth));
    }

    fn bind(&mut self, slot: &mut Slot, ty: Ty, source: Source) {
        match source {
            _ if slot.is_rigid || matches!(ty, Ty::Bare(_)) => {}
            Source::Inside => (slot.ty, slot.is_rigid) = (Some(ty), true),
            Source::Context => slot.hint = Some(ty),
            Source::Value => slot.ty = Some(slot.ty.map_or(ty, |earlier| self.join(earlier, ty).unwrap_or(earlier))),
        }
    }

    /// The type arguments, or an error at `site` if one is still open.
    pub(super) fn conclude(&mut self, inference: Inference, site: TextRange) -> Option<ListId> {
        let (item, mut types) = (self.p.item(inference.item), Tys::new());
        for (slot, name) in inference.slots.iter().zip(item.generics()) {
            let ty = match slot.ty {
                Some(ty) if ty.is_untyped() || ty == Ty::Null => {
                    slot.hint.filter(|&hint| self.converts(ty, hint)).or(Some(ty.or_default()))
                }
                ty => ty.or(slot.hint),
            };
            match ty.filter(|&ty| ty != Ty::Null) {
                _ if inference.is_spoilt => return None,
                Some(ty) => types.push(ty),
                None => {
                    let message = format!("cannot infer `{}` of `{}`", item.tree.name(name), item.name());
                    let owner =
                        item.owner.and_then(|(owner, _)| owner).filter(|_| types.len() < item.generic_lists()[0].len());
                    let generic = owner.map_or(item.name(), |owner| self.p.item(owner).name());
                    self.advise(
                        codes::CANNOT_INFER,
                        site,
                        message,
                        format!("state the type arguments: `{generic}::<...>`"),
                    );
                    return None;
                }
            }
        }
        Some(self.p.intern_list(&types))
    }
}
