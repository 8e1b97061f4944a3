//! The ways out of a block: `return`, `defer`, `throw` and `try`.
//!
//! A deferred statement is lowered once. Every way out of its block sets a selector and jumps to that code, which ends
//! by choosing where to go on. So the code grows with the sum of the `defer`s and the exits, not with their product.

use ast::CatchKind;
use reed_mir::{Catch, Edge, TagId, Variable};

use super::locals::Role;
use super::loops::Loop;
use super::report::counted;
use super::*;

/// What surrounds the code that is being lowered.
#[derive(Default)]
pub(super) struct Flow {
    pub reach: Reach,
    pub loops: Vec<Loop>,
    pub defers: Vec<Defer>,
    pub tries: Vec<Try>,
    /// What lies outside the innermost deferred statement, if this is in one.
    pub barrier: Option<Barrier>,
    /// The function's result type, unless this is not in a function.
    pub result: Option<Ty>,
    /// Where the large parts of the result go.
    pub outs: Values,
    /// What holds the rest of the result while deferred statements run.
    held: Option<Held>,
    /// Whether the address of a local has been taken so far.
    pub address_taken: bool,
    /// The `become`s that an address taken later in their loop could still reach.
    pub tail_calls: Vec<TextRange>,
    /// The addresses that are returned, and where.
    pub returned: Vec<(Value, TextRange)>,
}

#[derive(Clone, Copy)]
pub(super) struct Barrier {
    pub loops: usize,
    tries: usize,
}

pub(super) struct Defer {
    entry: Block,
    /// Where its code ends, still open.
    end: Option<Block>,
    selector: Variable,
    /// Where to go on, by the value of the selector.
    exits: Vec<Exit>,
    /// The block that catches every exception for it.
    landing: Option<Block>,
}

pub(super) struct Try {
    /// Each `catch`, and whether something leads to it.
    handlers: Vec<(Catch, Block, bool)>,
    defers: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// On to what follows the block.
    End,
    Loop {
        index: usize,
        is_break: bool,
    },
    Return,
    Rethrow(Variable),
}

/// Variables that carry values through deferred code. They are nullable, since other paths leave them unset.
#[derive(Clone)]
struct Held(SmallVec<[(Variable, Type); 2]>);

impl Checker<'_> {
    fn holder(&mut self, types: impl IntoIterator<Item = Type>) -> Held {
        Held(types.into_iter().map(|ty| (self.b.variable(ty.nullable(), None), ty)).collect())
    }

    fn hold(&mut self, held: &Held, values: &[Value]) {
        held.0.iter().zip(values).for_each(|(&(variable, _), &value)| self.b.set(variable, value));
    }

    fn release(&mut self, held: &Held) -> Values {
        let value = |&(variable, ty): &(Variable, Type)| match (self.b.get(variable), ty) {
            (value, Type::Ref(_)) => self.b.inst(Op::RefAsNonNull, Imm::None, &[value], ty),
            (value, _) => value,
        };
        held.0.iter().map(value).collect()
    }

    pub(super) fn defer(&mut self, statement: ExprId) {
        let (resume, entry, reach) = (self.b.suspend(), self.b.block(), self.flow.reach);
        if resume.is_some() {
            self.b.switch_to(entry);
        }
        let outer = self.flow.barrier.replace(Barrier { loops: self.flow.loops.len(), tries: self.flow.tries.len() });
        self.effect(statement);
        (self.flow.barrier, self.flow.reach) = (outer, reach);
        let (end, selector) = (self.b.suspend(), self.b.variable(Type::I32, None));
        self.flow.defers.push(Defer { entry, end, selector, exits: Vec::new(), landing: None });
        resume.into_iter().for_each(|block| self.b.switch_to(block));
    }

    /// Leaves by `exit`, through the deferred statements on the way.
    pub(super) fn depart(&mut self, exit: Exit) {
        let floor = if let Exit::Loop { index, .. } = exit { self.flow.loops[index].defers } else { 0 };
        if !self.live() {
        } else if let Some(defer) = self.flow.defers[floor..].last_mut() {
            let number = defer.exits.iter().position(|&known| known == exit).unwrap_or_else(|| {
                defer.exits.push(exit);
                defer.exits.len() - 1
            });
            let number = self.b.int(IntType::I32, number as i128);
            self.b.set(defer.selector, number);
            self.b.jump(defer.entry, &[]);
        } else if let Exit::Loop { index, is_break } = exit {
            let mut target = self.flow.loops[index].targets[usize::from(is_break)];
            self.goto(&mut target);
            self.flow.loops[index].targets[usize::from(is_break)] = target;
        } else {
            let values = self.flow.held.clone().map_or(Values::new(), |held| self.release(&held));
            self.b.ret(&values);
        }
    }

    /// Runs the statements that were deferred in `block`, from number `floor` on, at its end.
    pub(super) fn run_defers(&mut self, floor: usize, mut value: Operand, want: Want, block: BlockId) -> Operand {
        if value.ty.is_untyped() {
            let ty = want.ty().filter(|&ty| self.converts(value.ty, ty)).unwrap_or(value.ty.or_default());
            value = self.coerce(value, ty, self.value_range(block));
        }
        let is_shared =
            self.flow.defers[floor..].iter().any(|defer| !defer.exits.is_empty() || defer.landing.is_some());
        let held = (is_shared && matches!(value.repr, Repr::One(_) | Repr::Many(_))).then(|| {
            let (leaves, values) = (self.leaves(value.ty), self.values(&value));
            let held = self.holder(leaves.into_iter().map(wasm_type));
            self.hold(&held, &values);
            held
        });
        let end = self.range(block).end.saturating_sub(1);
        while self.flow.defers.len() > floor {
            self.at(TextRange::new(end, end));
            self.finish_defer();
        }
        held.map_or(value.clone(), |held| Operand::many(value.ty, self.release(&held)).noted(value.frame_note()))
    }

    fn finish_defer(&mut self) {
        self.depart(Exit::End);
        if let Some(landing) = self.flow.defers.last().and_then(|defer| defer.landing) {
            self.b.switch_to(landing);
            let exception = self.b.variable(Type::RefNull(HeapType::Exn), None);
            self.b.set(exception, self.b.body.blocks[landing].params[0]);
            self.depart(Exit::Rethrow(exception));
        }
        let Some(Defer { end: Some(end), selector, exits, .. }) = self.flow.defers.pop() else { return };
        let mut blocks = vec![end; exits.len()];
        if exits.len() > 1 {
            self.b.switch_to(end);
            blocks.fill_with(|| self.b.block());
            match (self.b.get(selector), &blocks[..]) {
                (selector, &[zero, one]) => self.b.branch(selector, one, zero),
                (selector, _) => {
                    self.b.terminate(Op::Switch, Imm::None, &[selector], blocks.iter().copied().map(Edge::from))
                }
            }
        }
        let mut follows = None;
        for (exit, block) in exits.into_iter().zip(blocks) {
            self.b.switch_to(block);
            match exit {
                Exit::End => follows = self.b.suspend(),
                Exit::Rethrow(exception) => {
                    let exception = self.b.get(exception);
                    self.throwing(Op::ThrowRef, Imm::None, &[exception], &[]);
                }
                _ => self.depart(exit),
            }
        }
        follows.into_iter().for_each(|block| self.b.switch_to(block));
    }

    #[cold]
    pub(super) fn leaves_defer(&mut self, word: &str, range: TextRange) {
        self.error(codes::LEAVES_DEFER, range, format!("`{word}` cannot leave a `defer`"));
    }

    /// The result type, if `word` may leave the function from here.
    pub(super) fn result_for(&mut self, word: &str, range: TextRange) -> Ty {
        if self.flow.barrier.is_some() {
            self.leaves_defer(word, range);
        }
        self.flow
            .result
            .unwrap_or_else(|| self.error(codes::NOT_CONSTANT, range, format!("`{word}` outside a function")).ty)
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>, range: TextRange) -> Operand {
        let ty = self.result_for("return", range);
        let result = value.map_or(Operand::UNIT, |value| self.borrowed_as(value, ty));
        if value.is_none() && ty != Ty::UNIT && !ty.is_absent() {
            self.error(codes::MISSING_RETURN, range, format!("this `return` has to give `{}`", self.spell(ty)));
        }
        self.at(range);
        self.return_value(&result, value.map_or(range, |value| self.range(value)));
        self.diverge()
    }

    /// Returns a value that has the function's result type.
    pub(super) fn return_value(&mut self, result: &Operand, range: TextRange) {
        self.note_returned(result, range);
        let mut values = Values::new();
        match self.flow.outs[..] {
            [] => self.push_values(result, &mut values),
            [out] if !matches!(result.ty, Ty::Tuple(_)) => self.write(Address::of(out), result),
            _ => {
                let mut outs = self.flow.outs.clone().into_iter();
                for (leaf, value) in self.leaves(result.ty).into_iter().zip(self.values(result)) {
                    match leaf.is_compound().then(|| outs.next()).flatten() {
                        Some(out) => self.copy_value(Address::of(out), Address::of(value), leaf),
                        None => values.push(value),
                    }
                }
            }
        }
        if self.flow.defers.is_empty() {
            return self.b.ret(&values);
        }
        let held = self.flow.held.take().unwrap_or_else(|| {
            let (_, types) = self.result_types(self.flow.result.unwrap_or(Ty::UNIT));
            self.holder(types)
        });
        self.hold(&held, &values);
        self.flow.held = Some(held);
        self.depart(Exit::Return);
    }

    /// Emits a call or throw, with edges to whatever catches exceptions here.
    #[inline]
    pub(super) fn throwing(&mut self, op: Op, imm: Imm, args: &[Value], results: &[Type]) -> Values {
        let handlers = if self.live() { self.handlers() } else { Vec::new() };
        self.b.call_with_handlers(op, imm, args, results, &handlers)
    }

    fn handlers(&mut self) -> Vec<(Catch, Block)> {
        let mut handlers: Vec<(Catch, Block)> = Vec::new();
        let (cleans_up, defers) = (self.p.may_throw, self.flow.defers.len());
        let tries = self.flow.tries.iter_mut().rev().take_while(|outer| !cleans_up || outer.defers == defers);
        for (catch, block, reached) in tries.flat_map(|outer| &mut outer.handlers) {
            *reached = true;
            handlers.push((*catch, *block));
            if catch.tag.is_none() {
                return handlers;
            }
        }
        if let Some(defer) = self.flow.defers.last_mut().filter(|_| cleans_up) {
            let landing = *defer.landing.get_or_insert_with(|| {
                let landing = self.b.block();
                self.b.body.add_param(landing, Type::Ref(HeapType::Exn));
                landing
            });
            handlers.push((Catch { tag: None, with_ref: true }, landing));
        }
        handlers
    }

    /// The tag that `term`, written as `id`, names, and its signature.
    fn tag(&mut self, term: &Term, id: ExprId) -> Option<(ItemId, ListId)> {
        match *term {
            Term::Item(tag) if matches!(self.p.item(tag).syntax.kind, ItemKind::Tag { .. }) => {
                Some((tag, self.signature(tag.into())?))
            }
            _ => self.wrong_kind(term, id, "a tag").none(),
        }
    }

    pub(super) fn throw(&mut self, thrown: ExprId, range: TextRange) -> Operand {
        if self.flow.barrier.is_some_and(|barrier| barrier.tries == self.flow.tries.len()) {
            self.leaves_defer("throw", range);
        }
        let exception = match self.tree[thrown].kind {
            ExprKind::Call { callee, args } => match self.term(callee, Want::Callee) {
                term @ Term::Item(_) => {
                    if let Some((tag, signature)) = self.tag(&term, callee) {
                        let mut payload = Values::new();
                        self.arguments(self.p.signature(signature).0, args, callee, Some(tag), &mut payload);
                        self.at(range);
                        self.throwing(Op::Throw, Imm::Tag(TagId::from_u32(tag.0)), &payload, &[]);
                    }
                    return self.diverge();
                }
                term => self.call(term, thrown, callee, args, Want::Any),
            },
            _ => match self.term(thrown, Want::Any) {
                Term::Item(_) => self.advise(
                    codes::WRONG_KIND,
                    thrown,
                    "a tag is thrown with its payload",
                    "add `()`, even if it has none",
                ),
                term => self.operand(term, thrown, Want::Any),
            },
        };
        let exception = self.coerce(exception, Ty::reference(Heap::Exn), thrown);
        let exception = self.value(&exception);
        self.at(range);
        self.throwing(Op::ThrowRef, Imm::None, &[exception], &[]);
        self.diverge()
    }

    pub(super) fn try_catch(&mut self, body: BlockId, catches: List<ast::Catch>, want: Want) -> Operand {
        let catches = &self.tree[catches];
        let (handlers, caught): (Vec<_>, Vec<_>) = catches.iter().map(|catch| self.handler(catch)).unzip();
        self.flow.tries.push(Try { handlers, defers: self.flow.defers.len() });
        let mut merge = self.merge(want);
        let value = self.block(body, merge.arm_want());
        let handlers = self.flow.tries.pop().map_or(Vec::new(), |done| done.handlers);
        self.arm(&mut merge, value, self.value_range(body));
        for ((catch, (_, block, reached)), (types, from_host)) in catches.iter().zip(handlers).zip(caught) {
            if reached {
                self.b.switch_to(block);
            }
            self.at(catch.range);
            let (mark, mut params) = (self.locals.mark(), self.b.body.blocks[block].params.clone().into_iter());
            let names = match &catch.kind {
                CatchKind::Tag { bindings, .. } => &self.tree[*bindings],
                CatchKind::All(name) => name.as_slice(),
            };
            let values = names.iter().zip(types).map(|(&name, ty)| (name, self.received(ty, &mut params, from_host)));
            let values: Vec<_> = values.collect();
            self.declare_all(values, Role::Bound);
            let value = self.block(catch.body, merge.arm_want());
            self.end_scope(mark);
            self.arm(&mut merge, value, self.value_range(catch.body));
        }
        self.merged(merge, false)
    }

    /// The edge to a `catch`, the types that it binds, and whether they may come from the host.
    fn handler(&mut self, catch: &ast::Catch) -> ((Catch, Block, bool), (Tys, bool)) {
        let (edge, types, from_host) = match catch.kind {
            CatchKind::All(name) => {
                let with_ref = name.is_some_and(|name| self.tree.symbol(name) != sym::UNDERSCORE);
                if let Some(name) = name
                    && let Some(Target::Item(item)) = self.top_level(name)
                    && let ItemKind::Tag { .. } = self.p.item(item).syntax.kind
                {
                    let message = format!("without parentheses, `{}` would name every exception", self.text(name));
                    self.advise(
                        codes::WRONG_KIND,
                        name,
                        message,
                        format!("to catch the tag, write `catch {}(...)`", self.text(name)),
                    );
                }
                (
                    Catch { tag: None, with_ref },
                    with_ref.then_some(Ty::reference(Heap::Exn)).into_iter().collect(),
                    false,
                )
            }
            CatchKind::Tag { tag: id, bindings } => {
                let term = self.term(id, Want::Any);
                let tag = self.tag(&term, id);
                let mut types: Tys = tag.map_or(&[][..], |(_, signature)| self.p.signature(signature).0).into();
                if tag.is_some() && types.len() != bindings.len() {
                    let message = format!(
                        "`{}` carries {}, but this names {}",
                        self.text(id),
                        counted(types.len(), "value"),
                        bindings.len()
                    );
                    self.error(codes::ARGUMENT_COUNT, id, message);
                }
                types.resize(bindings.len(), Ty::Error);
                let edge = Catch { tag: Some(TagId::from_u32(tag.map_or(0, |(tag, _)| tag.0))), with_ref: false };
                (edge, types, tag.is_some_and(|(tag, _)| self.p.item(tag).faces_host))
            }
        };
        let block = self.b.block();
        for &ty in &types {
            self.leaves(ty).into_iter().for_each(|leaf| _ = self.b.body.add_param(block, wasm_type(leaf)));
        }
        ((edge, block, false), (types, from_host))
    }
}
