//! A function as a whole: its parameters, attributes and result.

use ast::AttributeKind;
use reed_mir::{Body, Case, Function, Inline, SourceId};

use super::locals::Role;
use super::*;

impl Checker<'_> {
    pub(super) fn function(&mut self) -> Option<Function> {
        let (signature, part) = (self.signature(self.decl)?, self.p.instance(self.decl).part);
        if self.is_of_broken_type() {
            return None;
        }
        let types = self.wasm_signature(signature);
        if types.params.len().max(types.results.len()) > limits::VALUES {
            let message = format!("a function takes and returns at most {} WebAssembly values", limits::VALUES);
            self.error(codes::LIMIT, self.item.syntax.name, message);
        }
        let mut function = Function::new(self.p.full_name(self.decl), Defined::Func(signature).id(), None);
        let (params, result) = self.p.signature(signature);
        let is_narrow = |leaf: &Ty| leaf.held_in().is_some_and(|ty| ty.bits() < 32);
        let is_import = self.item.syntax.import.is_some();
        if is_import && self.is_generic() {
            self.error(codes::BAD_EXPORT, self.item.syntax.name, "a generic function cannot be imported");
        }
        if is_import && (part == Part::RawImport || !self.leaves(result).iter().any(is_narrow)) {
            return Some(function);
        }

        self.b = Builder::new(&types.params);
        self.at(self.item.syntax.name);
        let mut incoming = self.b.body.blocks[Block::ENTRY].params.clone().into_iter();
        self.flow.outs = incoming.by_ref().take(self.result_types(result).0).collect();
        self.flow.result = Some(result);
        if !is_import && part == Part::Whole {
            self.b.set_source(&function.name, SourceId::from_u32(self.tree.file().0), self.b.position);
        }
        match self.item.syntax.kind {
            ItemKind::Enum { members, .. } => self.member_names(members, result),
            ItemKind::Test { body, .. } => self.body(body, result, None),
            ItemKind::Func(_) if is_import => {
                function.inline = Inline::Always;
                self.import_wrapper(result, &types.results);
            }
            ItemKind::Func(func) => {
                self.attributes(&func, &mut function);
                let body = func.body.filter(|body| self.is_within_limit(body))?;
                self.locals.scan(self.tree, &self.tree[body.exprs]);
                self.b.reserve(body.exprs.len());
                self.untyped.reserve(body.exprs.len() / 4);
                self.spine.reserve(16);
                let names = func.receiver.into_iter().chain(self.tree[func.params].iter().map(|param| param.name));
                let from_host = self.item.faces_host || self.p.shares_functions;
                let values = names.zip(params).map(|(name, &ty)| (name, self.received(ty, &mut incoming, from_host)));
                let values: SmallVec<[_; 4]> = values.collect();
                self.declare_all(values, Role::Parameter);
                self.body(body, result, func.result);
            }
            _ => return None,
        }
        function.body = self.finish_body();
        Some(function)
    }

    fn is_within_limit(&mut self, body: &ast::Body) -> bool {
        let exprs = &self.tree[body.exprs];
        let counts = |expr: &&ast::Expr| !matches!(expr.kind, ExprKind::Int(_) | ExprKind::Float { .. });
        let fits = exprs.len() <= limits::FUNCTION_SIZE || exprs.iter().filter(counts).count() <= limits::FUNCTION_SIZE;
        if !fits {
            let message = format!("a function has at most {} operations and names", limits::FUNCTION_SIZE);
            self.advise(codes::LIMIT, self.item.syntax.name, message, "split it into several functions");
        }
        fits
    }

    /// Whether this is a method of an instance whose fields are in error, which its code would only report again.
    fn is_of_broken_type(&mut self) -> bool {
        let Some((Some(item), generics)) = self.item.owner.filter(|_| !self.is_template()) else { return false };
        let owner = self.p.decl(Instance {
            item,
            args: self.p.intern_list(&self.type_args[..generics.len()]),
            part: Part::Whole,
        });
        !generics.is_empty() && self.fields(owner).is_broken
    }

    fn finish_body(&mut self) -> Option<Body> {
        if !self.report.has_errors() && !self.is_template() {
            self.settle_the_rest();
        }
        let builder = std::mem::replace(&mut self.b, Builder::new(&[]));
        let mut body = (!self.report.has_errors() && !self.is_template()).then(|| builder.finish())?;
        self.check_returned(&mut body);
        Some(body)
    }

    fn attributes(&mut self, func: &ast::Func, function: &mut Function) {
        for attribute in &self.tree[func.attributes] {
            match attribute.kind {
                AttributeKind::Inline => function.inline = Inline::Always,
                AttributeKind::NoInline => function.inline = Inline::Never,
                AttributeKind::Cold => function.cold = true,
                AttributeKind::Checked => self.checked = true,
                AttributeKind::Unchecked => self.checked = false,
                AttributeKind::Proven => function.proven = true,
            }
        }
        self.proven = function.proven;
        self.checked |= function.proven;
    }

    /// A value of type `ty` from the next of the incoming `values`.
    pub(super) fn received(&mut self, ty: Ty, values: &mut impl Iterator<Item = Value>, from_host: bool) -> Operand {
        let leaves = self.leaves(ty).into_iter().zip(values);
        Operand::many(
            ty,
            leaves.map(|(leaf, value)| if from_host { self.narrowed_from_host(leaf, value) } else { value }).collect(),
        )
    }

    fn body(&mut self, body: ast::Body, result: Ty, written: Option<ast::TypeId>) {
        if let ItemKind::Test { .. } = self.item.syntax.kind {
            self.locals.scan(self.tree, &self.tree[body.exprs]);
        }
        let (value, range) = (self.block(body.block, Want::Exact(result)), self.value_range(body.block));
        if let Some(written) = written.filter(|_| value.ty == Ty::UNIT && result != Ty::UNIT && !result.is_absent()) {
            self.missing_return(body.block, result, written);
        } else {
            let value = self.coerce(value, result, range);
            self.at(range);
            self.return_value(&value, range);
        }
        self.end_scope(0);
    }

    #[cold]
    fn missing_return(&mut self, block: BlockId, result: Ty, written: ast::TypeId) {
        let message = format!("`{}` can reach its end without returning `{}`", self.item.name(), self.spell(result));
        let (error, end) = (self.problem(codes::MISSING_RETURN, written, message), self.range(block).end);
        let error =
            error.with_secondary(Span::new(self.tree.file(), end.saturating_sub(1), end), "nothing is returned here");
        let is_if = |tail: ExprId| matches!(self.tree[tail].kind, ExprKind::If { otherwise: None, .. });
        self.report(if self.tree[block].tail.is_some_and(is_if) {
            error.with_note("the last `if` has no `else`")
        } else {
            error
        });
    }

    /// Calls the host's function, and brings its results into range.
    fn import_wrapper(&mut self, result: Ty, types: &[Type]) {
        let (raw, args) =
            (self.p.part(self.decl, Part::RawImport).func(), self.b.body.blocks[Block::ENTRY].params.clone());
        let results = self.b.call(Op::Call, Imm::Func(raw), &args, types);
        let results = self.results_from_host(result, results);
        self.b.ret(&results);
    }

    /// Brings the WebAssembly results of a call into range.
    pub(super) fn results_from_host(&mut self, result: Ty, values: Values) -> Values {
        let leaves = self.leaves(result).into_iter().filter(|leaf| !leaf.is_compound());
        leaves.zip(values).map(|(leaf, value)| self.narrowed_from_host(leaf, value)).collect()
    }

    /// Whether the item's type has a reference that is a function, or could lead to one.
    pub fn may_carry_function(&mut self) -> bool {
        let types: Tys = match *self.fact(self.decl) {
            Fact::Signature(signature) => self.p.list(signature).into(),
            Fact::Type(ty) => smallvec![ty],
            _ => Tys::new(),
        };
        let p = self.p;
        types.into_iter().filter(|ty| !ty.is_absent()).flat_map(|ty| self.leaves(ty)).any(|leaf| match leaf {
            Ty::Ref { heap: Heap::Array { element, .. }, .. } => matches!(p.ty(element), Ty::Ref { .. }),
            _ => matches!(leaf, Ty::Ref { .. }),
        })
    }

    /// Returns the name of the member that the parameter is, as a `text`.
    fn member_names(&mut self, members: List<ast::Member>, text: Ty) {
        let Some(known) = self.enumeration(self.p.instance(self.decl).item) else { return };
        let mut cases: Vec<Case> =
            known.values.iter().map(|&value| Case { low: value, high: value, target: self.b.block() }).collect();
        let (blocks, other): (Vec<Block>, _) = (cases.iter().map(|case| case.target).collect(), self.b.block());
        self.b.switch(self.b.param(0), known.repr, &mut cases, other);
        let names = self.tree[members].iter().map(|member| self.tree.name(member.name));
        for (block, name) in blocks.into_iter().zip(names).chain([(other, "?")]) {
            self.b.switch_to(block);
            self.return_value(&Operand::known(text, Known::Text(name.as_bytes().into())), TextRange::default());
        }
    }
}
