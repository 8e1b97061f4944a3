//! Calls, `become`, and functions as values.

use super::infer::{Inference, Pattern};
use super::report::counted;
use super::*;

/// A function that has been named, with as much as is known of its type arguments.
pub(super) struct Callee {
    pub item: ItemId,
    /// The type arguments of its `impl`.
    pub outer: Option<ListId>,
    /// Its own type arguments.
    pub own: Option<ListId>,
    pub receiver: Option<Box<Operand>>,
    pub name: IdentId,
}

impl Callee {
    pub fn new(item: ItemId, outer: Option<ListId>, name: IdentId) -> Callee {
        Callee { item, outer, own: None, receiver: None, name }
    }
}

/// A call whose operands have been evaluated.
struct Call {
    op: Op,
    imm: Imm,
    args: Values,
    params: ListId,
}

impl Checker<'_> {
    pub(super) fn call(&mut self, term: Term, id: ExprId, head: ExprId, args: List<ExprId>, want: Want) -> Operand {
        if let Term::Case(union, index) = term {
            return self.case_value(union, index, args, None, self.range(head), want);
        }
        let Some(call) = self.prepare(term, head, args, want) else { return Operand::ERROR };
        self.at(self.site(id, 1));
        self.invoke(call.op, call.imm, call.args, self.p.signature(call.params).1, true)
    }

    /// Calls a function of the runtime, which never throws, with operands of exactly its types.
    pub(super) fn call_runtime(&mut self, file: &str, name: &str, type_args: &[Ty], args: &[Operand]) -> Operand {
        let decl = self.p.decl(Instance {
            item: self.p.runtime(file, name),
            args: self.p.intern_list(type_args),
            part: Part::Whole,
        });
        self.call_decl(decl, args, false)
    }

    pub(super) fn call_decl(&mut self, decl: Decl, args: &[Operand], may_throw: bool) -> Operand {
        let Some(signature) = self.signature(decl) else { return Operand::ERROR };
        let mut values = Values::new();
        args.iter().for_each(|arg| self.push_values(arg, &mut values));
        self.invoke(Op::Call, Imm::Func(decl.func()), values, self.p.signature(signature).1, may_throw)
    }

    fn invoke(&mut self, op: Op, imm: Imm, mut args: Values, result: Ty, may_throw: bool) -> Operand {
        let (outs, types) = self.result_types(result);
        // A callee's `become` hands on the result of the host's function as it is.
        let from_host = self.p.shares_functions && (op == Op::CallRef || self.p.has_become);
        let call = |this: &mut Self, args: &[Value]| {
            let values =
                if may_throw { this.throwing(op, imm, args, &types) } else { this.b.call(op, imm, args, &types) };
            if from_host { this.results_from_host(result, values) } else { values }
        };
        if outs == 0 {
            return Operand::many(result, call(self, &args));
        }
        let leaves = self.leaves(result);
        let large = leaves.iter().filter(|leaf| leaf.is_compound());
        let outs: Values = large
            .map(|&leaf| {
                let slot = self.temporary(leaf);
                self.address_value(slot)
            })
            .collect();
        args.insert_from_slice(0, &outs);
        let (mut direct, mut outs) = (call(self, &args).into_iter(), outs.into_iter());
        let values = leaves.iter().filter_map(|leaf| if leaf.is_compound() { outs.next() } else { direct.next() });
        Operand::many(result, values.collect()).noted(if self.is_large(result) { Note::Fresh } else { Note::None })
    }

    fn prepare(&mut self, term: Term, head: ExprId, args: List<ExprId>, want: Want) -> Option<Call> {
        if let Term::Func(callee) = term {
            return self.prepare_direct(callee, head, args, want);
        }
        let Some(Ty::Ref { heap: Heap::Func(signature), .. }) = term.ty() else {
            match (self.tree[head].kind, term.ty()) {
                (ExprKind::Dot { name, .. }, Some(Ty::U32)) if self.tree.symbol(name) == sym::LEN => {
                    self.advise(codes::WRONG_KIND, name, "`len` is a field here, not a method", "remove the `()`");
                }
                _ => _ = self.wrong_kind(&term, head, "a function"),
            }
            self.ignore(self.tree[args].iter().copied());
            return None;
        };
        let (end, function) = (self.range(head).end, self.operand(term, head, Want::Any));
        let function = self.not_null(function, TextRange::new(end, end));
        let (function, mut values) = (self.value(&function), Values::new());
        self.arguments(self.p.signature(signature).0, args, head, None, &mut values);
        values.push(function);
        Some(Call { op: Op::CallRef, imm: Imm::Def(Defined::Func(signature).id()), args: values, params: signature })
    }

    fn prepare_direct(&mut self, callee: Callee, head: ExprId, args: List<ExprId>, want: Want) -> Option<Call> {
        let (item, site, mut values) = (self.p.item(callee.item), self.range(callee.name), Values::new());
        let ItemKind::Func(ref func) = item.syntax.kind else { return None };
        if callee.receiver.is_some() && func.receiver.is_none() {
            let owner = item.owner.and_then(|(owner, _)| owner).map_or("", |owner| self.p.item(owner).name());
            let message = format!("`{}` takes no `self`, so it is not called on a value", item.name());
            self.advise(codes::WRONG_KIND, site, message, format!("write `{owner}.{}(...)`", item.name()));
            return self.ignore(self.tree[args].iter().copied()).none();
        }
        callee.receiver.iter().for_each(|receiver| self.push_values(receiver, &mut values));
        let given = usize::from(callee.receiver.is_some());
        let (decl, signature);
        if let Some(type_args) = self.stated_type_args(&callee) {
            let found = self.function_instance(callee.item, type_args, site);
            (decl, signature) = found.or_else(|| self.ignore(self.tree[args].iter().copied()).none())?;
            self.arguments(&self.p.signature(signature).0[given..], args, head, Some(callee.item), &mut values);
        } else {
            let receiver = func.receiver.filter(|_| given == 0).map(|_| Pattern::Own);
            let patterns =
                receiver.into_iter().chain(item.tree[func.params].iter().map(|param| Pattern::Written(param.ty)));
            let patterns: SmallVec<[Pattern; 4]> = patterns.collect();
            self.argument_count(patterns.len(), args, head, Some(callee.item)).then_some(())?;
            let mut inference = self.inference(&callee);
            func.result.into_iter().for_each(|result| self.expect(&mut inference, Pattern::Written(result), want));
            let operands = self.infer_from(&mut inference, patterns.into_iter().zip(self.tree[args].iter().copied()));
            let type_args = self.conclude(inference, site)?;
            (decl, signature) = self.function_instance(callee.item, type_args, site)?;
            for ((operand, &arg), &ty) in
                operands.into_iter().zip(&self.tree[args]).zip(&self.p.signature(signature).0[given..])
            {
                let operand = self.coerce(operand, ty, arg);
                self.push_values(&operand, &mut values);
            }
        }
        Some(Call { op: Op::Call, imm: Imm::Func(decl.func()), args: values, params: signature })
    }

    /// All of a function's type arguments, unless some have to be inferred.
    #[inline]
    fn stated_type_args(&mut self, callee: &Callee) -> Option<ListId> {
        let outer = callee.outer?;
        if self.p.item(callee.item).generic_lists()[1].is_empty() {
            return Some(outer);
        }
        Some(self.p.intern_list(&[self.p.list(outer), self.p.list(callee.own?)].concat()))
    }

    fn inference(&self, callee: &Callee) -> Inference {
        let mut inference = Inference::new(self.p, callee.item);
        let outer_count = self.p.item(callee.item).generic_lists()[0].len();
        for (first, list) in [(0, callee.outer), (outer_count, callee.own)] {
            list.into_iter().for_each(|list| inference.fix(first, self.p.list(list)));
        }
        inference
    }

    #[inline]
    pub(super) fn function_instance(&mut self, item: ItemId, args: ListId, site: TextRange) -> Option<(Decl, ListId)> {
        if self.p.item(item).owner.is_some_and(|(owner, _)| owner.is_none()) {
            return None;
        }
        let decl = self.instance(item, args, site)?;
        if args != ListId::EMPTY {
            self.instantiations.push((decl, self.tree.span(site)));
        }
        Some((decl, self.signature(decl)?))
    }

    /// Evaluates arguments for these parameters.
    pub(super) fn arguments(
        &mut self,
        params: &[Ty],
        args: List<ExprId>,
        head: ExprId,
        declared: Option<ItemId>,
        values: &mut Values,
    ) {
        if self.argument_count(params.len(), args, head, declared) {
            for (&arg, &ty) in self.tree[args].iter().zip(params) {
                let value = self.expr_as(arg, ty);
                self.push_values(&value, values);
            }
        }
    }

    #[inline]
    fn argument_count(&mut self, wanted: usize, args: List<ExprId>, head: ExprId, declared: Option<ItemId>) -> bool {
        let declared = declared.map(|item| self.p.item(item));
        if wanted != args.len() && !declared.is_some_and(|item| item.syntax.has_errors) {
            let name = declared.map_or("this function".into(), |item| format!("`{}`", item.name()));
            let message = format!("{name} takes {}, but is given {}", counted(wanted, "argument"), args.len());
            let site =
                if let ExprKind::Dot { name, .. } = self.tree[head].kind { self.range(name) } else { self.range(head) };
            let error = self.problem(codes::ARGUMENT_COUNT, site, message);
            self.report(
                declared.into_iter().fold(error, |error, item| error.with_secondary(item.span(), "declared here")),
            );
        }
        if wanted != args.len() {
            self.ignore(self.tree[args].iter().copied());
        }
        wanted == args.len()
    }

    pub(super) fn function_value(&mut self, callee: Callee, want: Want) -> Operand {
        let site = self.range(callee.name);
        if callee.receiver.is_some() {
            let error =
                self.problem(codes::WRONG_KIND, site, format!("the method `{}` has to be called", self.text(site)));
            return self.report(error.with_fix(
                "add its arguments",
                Span::new(self.tree.file(), site.end, site.end),
                "()",
            ));
        }
        let type_args = self.stated_type_args(&callee).or_else(|| {
            let mut inference = self.inference(&callee);
            self.expect(&mut inference, Pattern::Function, want);
            self.conclude(inference, site)
        });
        match type_args.and_then(|args| self.function_instance(callee.item, args, site)) {
            Some((decl, signature)) if !self.p.list(signature).contains(&Ty::Error) => {
                Operand::known(Ty::reference(Heap::Func(signature)), Known::Func(decl))
            }
            _ => Operand::ERROR,
        }
    }

    pub(super) fn tail_call(&mut self, id: ExprId, range: TextRange) -> Operand {
        let (result, keyword) =
            (self.result_for("become", range), TextRange::new(range.start, range.start + "become".len() as u32));
        let ExprKind::Call { callee, args } = self.tree[id].kind else {
            self.advise(codes::BAD_BECOME, id, "`become` takes a call of a function", "use `return`");
            self.ignore([id]);
            return self.diverge();
        };
        let term = self.term(callee, Want::Callee);
        let Some(mut call) = self.prepare(term, callee, args, Want::Exact(result)) else { return self.diverge() };
        let (params, given) = self.p.signature(call.params);
        let obstacle = if !self.flow.defers.is_empty() {
            Some("a `defer` is waiting to run after the call")
        } else if !self.flow.tries.is_empty() {
            Some("a `try` is waiting for the call's exceptions")
        } else if self.passes_frame(params, &call.args) {
            Some("a large argument is passed by its address, which is in this function's frame")
        } else {
            None
        };
        if let Some(obstacle) = obstacle {
            self.advise(codes::BAD_BECOME, keyword, format!("`become` cannot leave here: {obstacle}"), "use `return`");
        } else if !given.is_absent() && !result.is_absent() && !self.is_subtype(given, result) {
            let message =
                format!("this call gives `{}`, but the function returns `{}`", self.spell(given), self.spell(result));
            self.advise(
                codes::BAD_BECOME,
                id,
                message,
                "nothing runs after `become`, not even a conversion; use `return`",
            );
        }
        self.flow.tail_calls.push(keyword);
        if self.flow.loops.is_empty() {
            self.check_tail_calls();
        }
        call.args.insert_from_slice(0, &self.flow.outs);
        self.at(self.site(id, 1));
        self.b.terminate(
            if call.op == Op::Call { Op::ReturnCall } else { Op::ReturnCallRef },
            call.imm,
            &call.args,
            [],
        );
        self.diverge()
    }

    /// Whether a large argument is anywhere but in a static or with the function's own caller.
    fn passes_frame(&mut self, params: &[Ty], args: &[Value]) -> bool {
        let leaves: Tys = params.iter().flat_map(|&param| self.leaves(param)).collect();
        let outlives = |arg: Value| self.b.body.op(arg) == Op::StaticAddr || self.b.body.params().contains(&arg);
        leaves.iter().zip(args).any(|(leaf, &arg)| leaf.is_compound() && !outlives(arg))
    }

    pub(super) fn check_tail_calls(&mut self) {
        for keyword in std::mem::take(&mut self.flow.tail_calls) {
            if self.flow.address_taken {
                let message = "`become` cannot leave here: the address of a local has been taken";
                self.advise(codes::BAD_BECOME, keyword, message, "the call would end that local; use `return`");
            }
        }
    }
}
