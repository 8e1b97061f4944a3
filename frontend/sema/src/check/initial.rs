//! What each declaration adds to the module, and the first values of globals, statics and tables.

use reed_mir::{
    ConstExpr, ConstOp, ElemMode, ElemSegment, Function, Global, Limits, Memory, Static, Table, TableId, Tag,
};
use rustc_hash::FxHashSet;

use super::*;

/// An item of the module, under provisional ids.
pub(crate) enum Definition {
    Function(Function),
    Global(Global),
    Static(Static),
    Table(Table, Option<ElemSegment>),
    Memory(Memory),
    Tag(Tag),
}

impl Checker<'_> {
    pub fn definition(&mut self) -> Option<Definition> {
        let name = || self.p.full_name(self.decl);
        Some(match self.item.syntax.kind {
            ItemKind::Global(variable) => Definition::Global(self.global(name(), variable)),
            ItemKind::Union { .. } => Definition::Global(self.case_global(name())),
            ItemKind::Static(variable) => Definition::Static(self.static_data(name(), variable, false)),
            ItemKind::ThreadLocal(variable) => Definition::Static(self.static_data(name(), variable, true)),
            ItemKind::Memory(limits) => Definition::Memory(Memory {
                name: name(),
                limits: self.limits(limits, limits::PAGES, "pages")?,
                shared: false,
            }),
            ItemKind::Table { limits, init, .. } => self.table_definition(name(), limits, init)?,
            ItemKind::Tag { params } => Definition::Tag(self.tag_definition(name(), params)?),
            _ => Definition::Function(self.function()?),
        })
    }

    fn global(&mut self, name: String, variable: ast::Variable) -> Global {
        let ty = self.declared_type(self.decl);
        let init = match variable.value {
            Some(value) => self.constant_expression(value, ty),
            None if self.item.syntax.import.is_some() => None,
            None => self.require_zero(ty, variable.ty, "give the global a value").then(|| {
                let zero = self.b.body.zero(wasm_type(ty));
                vec![ConstOp::new(self.b.body.op(zero), self.b.body.imm(zero))]
            }),
        };
        Global { name, ty: wasm_type(ty), mutable: variable.mutable, init }
    }

    /// The one value of a union's case that has no payload.
    fn case_global(&mut self, name: String) -> Global {
        let number = if let Part::Case(number) = self.p.instance(self.decl).part { number } else { 0 };
        let union = self.p.part(self.decl, Part::Whole);
        let init =
            vec![Const::I32(number as i32).into(), ConstOp::new(Op::StructNew, Imm::Def(Defined::Struct(union).id()))];
        Global { name, ty: wasm_type(Ty::reference(Heap::Struct(union))), mutable: false, init: Some(init) }
    }

    /// Lowers an expression like any other, and reads the result back as a constant expression if it is one.
    fn constant_expression(&mut self, id: ExprId, ty: Ty) -> Option<ConstExpr> {
        (self.b, self.in_initializer) = (Builder::new(&[]), true);
        let value = self.expr_as(id, ty);
        if matches!(value.repr, Repr::Missing) && self.live() {
            return None;
        }
        let value = self.value(&value);
        let steps = self.b.suspend().and_then(|_| self.steps(value));
        if steps.is_none() {
            let error = self.problem(
                codes::GLOBAL_VALUE,
                id,
                format!("the first value of `{}` is not constant", self.item.name()),
            );
            let note =
                "it may use compile-time values, functions, immutable globals, and `new` with up to 10,000 of those";
            self.report(error.with_note(note).with_help("make it `mut`, and set it in a `start` function"));
        }
        steps
    }

    fn steps(&self, result: Value) -> Option<ConstExpr> {
        let body = &self.b.body;
        let (mut steps, mut waiting, mut seen) = (Vec::new(), vec![result], FxHashSet::default());
        while let Some(value) = waiting.pop() {
            let (op, imm, args) = (body.op(value), body.imm(value), body.args(value));
            let kind = |decl: Decl| self.p.item_of(decl).syntax.kind;
            let is_constant = match (op, imm) {
                (_, Imm::Global(global)) => {
                    !matches!(kind(Decl(global.as_u32())), ItemKind::Global(ast::Variable { mutable: true, .. }))
                }
                (_, Imm::Static(data, _)) => !self.is_per_thread(data),
                (Op::Const | Op::RefNull | Op::HeapBase | Op::RefFunc, _) => true,
                (Op::RefI31 | Op::AnyConvertExtern | Op::ExternConvertAny, _) | (_, Imm::Def(_)) => {
                    (op.effects().allocates() || op.effects().is_pure()) && seen.insert(value)
                }
                _ => false,
            };
            is_constant.then_some(())?;
            steps.push(ConstOp { op, imm, count: if op == Op::ArrayNewFixed { args.len() as u32 } else { 0 } });
            waiting.extend_from_slice(args);
        }
        steps.reverse();
        body.placed()
            .all(|value| body.op(value) == Op::Jump || !body.op(value).effects().is_observable())
            .then_some(steps)
    }

    fn static_data(&mut self, name: String, variable: ast::Variable, thread_local: bool) -> Static {
        let ty = self.declared_type(self.decl);
        let known = variable.value.and_then(|id| {
            let value = self.expr_as(id, ty);
            self.require_known(value, id, "a static")
        });
        self.needs_memory = true;
        let image = self.image(ty, &known.unwrap_or(Known::Zero));
        let thread_local = thread_local && self.p.options.layout.threads;
        Static { name, mutable: variable.mutable, thread_local, ..image.into_static() }
    }

    fn limits(&mut self, written: ast::Limits, most: u64, unit: &str) -> Option<Limits> {
        let mut size = |id: ExprId| {
            let size = self.known_integer(id, IntType::U32, "a size")? as u64;
            if size > most {
                self.error(codes::SIZE, id, format!("{size} is more than the limit of {most} {unit}"));
            }
            Some(size)
        };
        let (min, max) = (size(written.min), written.max.map(size));
        let limits = Limits { min: min?, max: max.map_or(Some(None), |max| max.map(Some))?, is_64: false };
        if let Some((max, id)) = limits.max.zip(written.max).filter(|&(max, _)| max < limits.min) {
            self.error(codes::SIZE, id, format!("the maximum, {max}, is below the minimum, {}", limits.min));
        }
        Some(limits)
    }

    fn table_definition(&mut self, name: String, written: ast::Limits, init: Option<ExprId>) -> Option<Definition> {
        let (ty, limits) =
            (self.declared_type(self.decl), self.limits(written, limits::TABLE_ENTRIES.into(), "entries")?);
        let mut table = Table { name, ty: wasm_type(ty), limits, init: None };
        let (mut items, mut count) = (Vec::new(), 0);
        match init.map(|id| (id, self.tree[id].kind)) {
            Some((_, ExprKind::Array(list))) => {
                items = self.tree[list].iter().filter_map(|&id| self.constant_expression(id, ty)).collect();
                count = list.len() as u64;
            }
            Some((_, ExprKind::Repeat { value, count: len })) => {
                count = self.known_integer(len, IntType::U32, "a length")? as u64;
                items = vec![
                    self.constant_expression(value, ty)?;
                    count.min(limits.min).min(limits::TABLE_ENTRIES.into()) as usize
                ];
            }
            Some((id, _)) => table.init = Some(self.constant_expression(id, ty)?),
            None => {}
        }
        let range = init.map_or(self.range(self.item.syntax.name), |id| self.range(id));
        if count > limits.min {
            self.error(
                codes::SIZE,
                range,
                format!("the table's size is {}, but it is given {count} entries", limits.min),
            );
        } else if ty.nullability() == Some(false) && table.init.is_none() && self.item.syntax.import.is_none() {
            table.init = items.first().cloned();
            if count < limits.min.max(1) {
                let message =
                    format!("a table of `{}` needs a value for every entry, and at least one", self.spell(ty));
                self.advise(
                    codes::SIZE,
                    range,
                    message,
                    format!("or make its type `{}`", self.spell(ty.with_null(true))),
                );
            }
        }
        let mode = ElemMode::Active(TableId::from_u32(self.decl.0), vec![Const::I32(0).into()]);
        let segment = (!items.is_empty()).then(|| ElemSegment { name: table.name.clone(), ty: table.ty, mode, items });
        Some(Definition::Table(table, segment))
    }

    fn tag_definition(&mut self, name: String, params: List<ast::Param>) -> Option<Tag> {
        let signature = self.signature(self.decl)?;
        for (param, &ty) in self.tree[params].iter().zip(self.p.signature(signature).0) {
            if self.leaves(ty).iter().any(|leaf| leaf.is_compound()) {
                let message = format!(
                    "`{}` has more than {} values, too many for a payload",
                    self.spell(ty),
                    crate::MAX_FLAT_VALUES
                );
                self.advise(
                    codes::INVALID_TYPE,
                    param.ty,
                    message,
                    "put it in a struct, and throw a reference to that",
                );
            }
        }
        if self.wasm_signature(signature).params.len() > limits::VALUES {
            self.error(
                codes::LIMIT,
                self.item.syntax.name,
                format!("a tag carries at most {} WebAssembly values", limits::VALUES),
            );
        }
        Some(Tag { name, ty: Defined::Func(signature).id() })
    }
}
