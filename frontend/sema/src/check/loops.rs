//! `loop`, `while`, `for`, `break` and `continue`.

use ast::{ForLoop, Values as Source};
use reed_mir::arith::Compare;

use super::locals::Role;
use super::unwind::Exit;
use super::*;

pub(super) struct Loop {
    label: Option<IdentId>,
    /// Where `continue` and `break` go.
    pub targets: [Label; 2],
    /// How many `defer`s were waiting outside it.
    pub defers: usize,
    has_break: bool,
}

impl Checker<'_> {
    /// Lowers a loop's body, which falls through to `next`, and gives where `continue` and `break` have gone.
    fn loop_body(&mut self, label: Option<IdentId>, body: BlockId, targets: [Label; 2]) -> Loop {
        label.into_iter().for_each(|label| self.mention(label, self.tree.span(label), NameKind::Label, Ty::Error));
        self.flow.loops.push(Loop { label, targets, defers: self.flow.defers.len(), has_break: false });
        let reach = self.flow.reach;
        self.block(body, Want::Nothing);
        self.flow.reach = reach;
        let done = self.flow.loops.pop().expect("the loop was pushed above");
        if self.flow.loops.is_empty() {
            self.check_tail_calls();
        }
        done
    }

    /// Starts a block that can be jumped back to.
    fn loop_head(&mut self) -> Label {
        let mut head = Label::default();
        self.goto(&mut head);
        self.enter(head);
        head
    }

    pub(super) fn endless_loop(&mut self, label: Option<IdentId>, body: BlockId) -> Operand {
        let head = self.loop_head();
        let Loop { targets: [mut head, end], has_break, .. } = self.loop_body(label, body, [head, Label::default()]);
        self.goto(&mut head);
        self.enter(end);
        if has_break { Operand::UNIT } else { self.diverge() }
    }

    pub(super) fn while_loop(&mut self, label: Option<IdentId>, branch: ast::Branch) -> Operand {
        let (head, mark, mut end) = (self.loop_head(), self.locals.mark(), Label::default());
        self.branch_test(&branch, &mut end);
        let [mut head, end] = self.loop_body(label, branch.body, [head, end]).targets;
        self.end_scope(mark);
        self.goto(&mut head);
        self.enter(end);
        Operand::UNIT
    }

    /// Runs `round` for each number from `first` up to what `last` gives before each round. It is given the number and
    /// the label after the loop, and ends where the next round is to start.
    fn count(
        &mut self,
        (ty, first): (IntType, Value),
        last: impl Fn(&mut Self) -> Value,
        inclusive: bool,
        round: impl FnOnce(&mut Self, Value, &mut Label),
    ) {
        let (head, mut end, position) = (self.b.block(), Label::default(), self.b.position);
        let number = self.b.body.add_param(head, ty.repr());
        let leave_unless = |this: &mut Self, how: Compare, value: Value, end: &mut Label| {
            let last = last(this);
            let holds = this.b.op(how.op(ty), &[value, last]);
            this.jump_if(Scalar::Run(holds), false, end);
        };
        if inclusive {
            leave_unless(self, Compare::Le, first, &mut end);
        }
        if self.live() {
            self.b.jump(head, &[first]);
            self.b.switch_to(head);
        }
        if !inclusive {
            leave_unless(self, Compare::Lt, number, &mut end);
        }
        round(self, number, &mut end);
        self.b.position = position;
        if inclusive {
            leave_unless(self, Compare::Lt, number, &mut end);
        }
        let next = arith::offset(&mut self.b, ty, number, 1);
        self.b.jump(head, &[next]);
        self.enter(end);
    }

    /// Runs `round` for each `u32` below `count`.
    pub(super) fn count_up(&mut self, count: Scalar, round: impl FnOnce(&mut Self, Value)) {
        let (zero, count) = (self.u32(0), self.run(count));
        self.count((IntType::U32, zero), |_| count, false, |this, index, _| round(this, index));
    }

    pub(super) fn for_loop(&mut self, label: Option<IdentId>, declared: ForLoop) -> Operand {
        let round = |this: &mut Self, index: Operand, item: Operand, end: &mut Label| {
            let mark = this.locals.mark();
            this.declare_all(
                declared.index.map(|name| (name, index)).into_iter().chain([(declared.item, item)]),
                Role::Bound,
            );
            let next;
            [next, *end] = this.loop_body(label, declared.body, [Label::default(), *end]).targets;
            this.end_scope(mark);
            this.enter(next);
        };
        match declared.source {
            Source::Range { start, end, inclusive, at } => {
                let site = TextRange::new(at, at + 2 + u32::from(inclusive));
                let (item, bounds) = self.range_bounds([start, end], inclusive, site);
                let (ty, mut skipped) = (item.ty.held_in().unwrap_or(IntType::I32), Label::default());
                self.at(site);
                if let [Some(first), Some(last)] = bounds.map(|bound| arith::known_int(self, ty, bound))
                    && first >= last + i128::from(inclusive)
                {
                    self.goto(&mut skipped);
                }
                let bounds = bounds.map(|bound| self.run(bound));
                self.count(
                    (ty, bounds[0]),
                    |_| bounds[1],
                    inclusive,
                    |this, number, end| {
                        let index = declared.index.map_or(number, |_| {
                            let passed = this.b.op(arith::Binary::Sub.op(ty), &[number, bounds[0]]);
                            arith::cast(&mut this.b, Overflow::Wrap, ty.carrier(), IntType::U32, passed)
                        });
                        round(this, Operand::one(Ty::U32, index), Operand { repr: Repr::One(number), ..item }, end);
                    },
                );
                self.enter(skipped);
            }
            Source::Expr(id) => {
                let (term, site, zero) = (self.term(id, Want::Any), self.range(id), self.u32(0));
                if let Some([len, at]) = term.ty().and_then(|ty| self.walking_methods(ty, site)) {
                    let collection = self.operand(term, id, Want::Any);
                    let collection = self.not_null(collection, TextRange::new(site.end, site.end));
                    let len = |this: &mut Self| {
                        let len = this.call_decl(len, std::slice::from_ref(&collection), true);
                        this.value(&len)
                    };
                    self.at(site);
                    self.count((IntType::U32, zero), len, false, |this, index, end| {
                        let index = Operand::one(Ty::U32, index);
                        let item = this.call_decl(at, &[collection.clone(), index.clone()], true);
                        round(this, index, item, end);
                    });
                    return Operand::UNIT;
                }
                let sequence = self.sequence(term, id);
                let sequence = self.at_run_time(sequence);
                self.at(site);
                let len = if sequence.ty.is_absent() { self.int(IntType::U32, 0) } else { self.length(&sequence) };
                let len = self.run(len);
                self.count(
                    (IntType::U32, zero),
                    |_| len,
                    false,
                    |this, index, end| {
                        let element = this.element(&sequence, (IntType::U32, Scalar::Run(index)), site);
                        let item = element.map_or(Operand::ERROR, |place| this.load(place));
                        round(this, Operand::one(Ty::U32, index), item, end);
                    },
                );
            }
        }
        Operand::UNIT
    }

    /// An operand with the type of a range's variable, and the range's bounds.
    fn range_bounds(&mut self, ends: [ExprId; 2], inclusive: bool, site: TextRange) -> (Operand, [Scalar; 2]) {
        let start = self.expr(ends[0], Want::Any);
        let end = self.expr(ends[1], Want::Like(start.ty).of_operand());
        let is_literal = start.ty == Ty::Integer && end.ty == Ty::Integer;
        match self.unify("..", (start, self.range(ends[0])), (end, self.range(ends[1])), site) {
            Some((ty @ Ty::Int(_), first, last)) => {
                let note = match (first, last) {
                    (Scalar::Known(Const::I32(low)), Scalar::Known(Const::I32(end))) if is_literal => {
                        Note::Within(low, end.saturating_sub(i32::from(!inclusive)).max(low))
                    }
                    _ => Note::None,
                };
                (Operand::missing(ty).noted(note), [first, last])
            }
            other => {
                (self.bad_operand("..", other.map_or(Ty::Error, |(ty, ..)| ty), site), [Scalar::Run(self.u32(0)); 2])
            }
        }
    }

    /// The methods `len(self) -> u32` and `at(self, u32)` of a type that has both, and so can be walked by `for`.
    fn walking_methods(&mut self, ty: Ty, site: TextRange) -> Option<[Decl; 2]> {
        let mut method = |name: &str, fits: fn(&[Ty], Ty) -> bool| {
            let (item, args) = self.find_method(written::Named::Type(ty), self.p.files.names.get(name)?)?;
            (self.takes_self(item) && self.p.item(item).generic_lists()[1].is_empty()).then_some(())?;
            let (decl, signature) = self.function_instance(item, args?, site)?;
            let (params, result) = self.p.signature(signature);
            self.require_visible(item, site);
            fits(&params[1..], result).then_some(decl)
        };
        let at = method("at", |params, _| params == [Ty::U32])?;
        Some([method("len", |params, result| params.is_empty() && result == Ty::U32)?, at])
    }

    /// A GC array or a slice, for going through its elements. A fixed array gives a slice that goes nowhere else.
    pub(super) fn sequence(&mut self, term: Term, id: ExprId) -> Operand {
        let term = match term {
            Term::Place(place) if place.mirror.is_some() || !matches!(place.location, Location::Memory(_)) => {
                self.load(place).into()
            }
            term => term,
        };
        let address_taken = self.flow.address_taken;
        let value = self.sliced(term, id);
        self.flow.address_taken = address_taken;
        if !matches!(value.ty, Ty::Slice { .. } | Ty::Ref { heap: Heap::Array { .. }, .. }) {
            return self.wrong_kind(&value.into(), id, "an array or a slice");
        }
        let end = self.range(id).end;
        self.not_null(value, TextRange::new(end, end))
    }

    pub(super) fn leave_loop(&mut self, label: Option<IdentId>, is_break: bool, range: TextRange) -> Operand {
        let (word, loops) = (if is_break { "break" } else { "continue" }, &self.flow.loops);
        let named = |own: Option<IdentId>| {
            label.is_none_or(|label| own.is_some_and(|own| self.tree.symbol(own) == self.tree.symbol(label)))
        };
        match (loops.iter().rposition(|outer| named(outer.label)), label) {
            (Some(index), _) => {
                if let Some((label, declared)) = label.zip(loops[index].label) {
                    self.mention(label, self.tree.span(declared), NameKind::Label, Ty::Error);
                }
                if self.flow.barrier.is_some_and(|barrier| index < barrier.loops) {
                    self.leaves_defer(word, range);
                }
                self.flow.loops[index].has_break |= is_break;
                self.at(range);
                self.depart(Exit::Loop { index, is_break });
            }
            (None, Some(label)) => {
                let error = self.problem(
                    codes::NO_LOOP,
                    label,
                    format!("no loop around this has the label `{}`", self.text(label)),
                );
                let error = match is_break && self.locals.has(self.tree.symbol(label)) {
                    true => error.with_help("a loop has no value; assign to a variable before `break`"),
                    false => error,
                };
                let labels = loops.iter().filter_map(|outer| Some(self.text(outer.label?)));
                self.report(suggest(error, self.text(label), self.tree.span(label), labels));
            }
            (None, None) => _ = self.error(codes::NO_LOOP, range, format!("`{word}` outside a loop")),
        }
        self.diverge()
    }
}
