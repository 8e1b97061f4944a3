//! Conditions, `if`, and the meeting of branches.
//!
//! Dead code is code with no current block: the builder discards it. A block is made only when live code jumps to it,
//! so a compile-time condition leaves no trace of the branch that it skips.

use ast::{BinaryOp, UnaryOp};

use super::*;

/// Somewhere to jump to, which has a block once something does.
#[derive(Clone, Copy, Default)]
pub(super) struct Label(Option<Block>);

/// Whether the text alone says that control cannot get here. Compile-time conditions play no part in it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Reach {
    #[default]
    Open,
    Ended,
    /// Ended, and the user has been told.
    Warned,
}

/// Branches that meet again. Each stays open until the type of their common value is known.
pub(super) struct Merge {
    want: Want,
    arms: SmallVec<[(Option<Block>, Operand, TextRange); 2]>,
    end: Label,
    before: Reach,
    any_open: bool,
}

impl Checker<'_> {
    pub(super) fn block_of(&mut self, label: &mut Label) -> Block {
        *label.0.get_or_insert_with(|| self.b.block())
    }

    #[inline]
    pub(super) fn goto(&mut self, label: &mut Label) {
        if self.live() {
            let block = self.block_of(label);
            self.b.jump(block, &[]);
        }
    }

    /// Goes on at `label`, where the current code also leads. Says whether that is live.
    #[inline]
    pub(super) fn enter(&mut self, label: Label) -> bool {
        if let Some(block) = label.0 {
            self.b.jump(block, &[]);
            self.b.switch_to(block);
        }
        self.live()
    }

    /// Goes to `label` if `condition` is `when`, and otherwise goes on.
    pub(super) fn jump_if(&mut self, condition: Scalar, when: bool, label: &mut Label) {
        match condition {
            Scalar::Known(constant) if (constant != Const::I32(0)) == when => self.goto(label),
            Scalar::Run(condition) if self.live() => {
                let (next, target) = (self.b.block(), self.block_of(label));
                let (then, otherwise) = if when { (target, next) } else { (next, target) };
                self.b.branch(condition, then, otherwise);
                self.b.switch_to(next);
            }
            _ => {}
        }
    }

    /// Marks that control does not go on from here.
    pub(super) fn diverge(&mut self) -> Operand {
        self.b.unreachable();
        if self.flow.reach == Reach::Open {
            self.flow.reach = Reach::Ended;
        }
        Operand::NEVER
    }

    /// The operands of a chain of one operator, from left to right.
    fn chain(&self, op: BinaryOp, mut id: ExprId) -> SmallVec<[ExprId; 4]> {
        let mut operands = SmallVec::new();
        while let ExprKind::Binary { op: own, lhs, rhs } = self.tree[id].kind
            && own == op
        {
            operands.push(rhs);
            id = lhs;
        }
        operands.push(id);
        operands.reverse();
        operands
    }

    /// Goes to `label` if the condition `id` is `when`, and otherwise goes on. Says whether that is decided at compile
    /// time.
    pub(super) fn test(&mut self, id: ExprId, when: bool, label: &mut Label) -> bool {
        match self.tree[id].kind {
            _ if self.skips() => true,
            ExprKind::Paren(inner) => self.test(inner, when, label),
            ExprKind::Unary { op: UnaryOp::Not, operand } if self.is_logical(operand) => {
                self.test(operand, !when, label)
            }
            ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), .. } => {
                let (decisive, mut skip) = (op == BinaryOp::Or, Label::default());
                let (last, known) = self.test_leading(op, id, if decisive == when { &mut *label } else { &mut skip });
                let (reach, was_live) = (self.flow.reach, self.live());
                let last_known = self.test(last, when, label);
                self.flow.reach = reach;
                self.enter(skip);
                known && (last_known || !was_live)
            }
            _ => {
                let condition = self.expr_as(id, Ty::Bool);
                let condition = self.scalar(&condition);
                self.jump_if(condition, when, label);
                self.known(condition).is_some()
            }
        }
    }

    fn is_logical(&self, mut id: ExprId) -> bool {
        while let ExprKind::Paren(inner) = self.tree[id].kind {
            id = inner;
        }
        matches!(self.tree[id].kind, ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. })
    }

    /// Tests all operands of `&&` or `||` but the last, which it gives, and goes to `decided` if one settles the whole.
    fn test_leading(&mut self, op: BinaryOp, id: ExprId, decided: &mut Label) -> (ExprId, bool) {
        let mut operands = self.chain(op, id);
        let (last, reach, mut known) = (operands.pop().unwrap_or(id), self.flow.reach, true);
        for operand in operands {
            let was_live = self.live();
            known &= self.test(operand, op == BinaryOp::Or, decided) || !was_live;
            self.flow.reach = reach;
        }
        (last, known)
    }

    /// The value of `&&` or `||`.
    pub(super) fn logical(&mut self, op: BinaryOp, id: ExprId) -> Operand {
        let (mut merge, mut decided) = (self.merge(Want::Exact(Ty::Bool)), Label::default());
        let (last, known) = self.test_leading(op, id, &mut decided);
        let value = if self.skips() { Operand::NEVER } else { self.expr_as(last, Ty::Bool) };
        self.arm(&mut merge, value, last);
        self.enter(decided);
        self.arm(&mut merge, Operand::bool(op == BinaryOp::Or), last);
        self.merged(merge, known)
    }

    /// Makes the test of an `if` or `while`, and binds its name if it has one.
    pub(super) fn branch_test(&mut self, branch: &ast::Branch, otherwise: &mut Label) -> bool {
        let Some(name) = branch.binding else { return self.test(branch.condition, false, otherwise) };
        if !self.skips() {
            let (to, value) = (branch.ty.map(|ty| self.value_type(ty)), self.expr(branch.condition, Want::Any));
            let value = self.narrow(value, to, self.range(branch.condition), otherwise);
            self.declare(name, value, locals::Role::Bound);
        }
        false
    }

    pub(super) fn if_chain(&mut self, branches: List<ast::Branch>, otherwise: Option<BlockId>, want: Want) -> Operand {
        let mut merge = self.merge(if otherwise.is_some() { want } else { Want::Nothing });
        // Where a value is wanted, the missing `else` is the one thing to report.
        let lacks_else = want.ty().filter(|&ty| otherwise.is_none() && ty != Ty::UNIT);
        let mut known = true;
        for branch in &self.tree[branches] {
            let (mark, was_live, mut next) = (self.locals.mark(), self.live(), Label::default());
            known &= self.branch_test(branch, &mut next) || !was_live;
            let value = self.block(branch.body, lacks_else.map_or(merge.arm_want(), Want::Like));
            self.end_scope(mark);
            self.arm(&mut merge, value, self.value_range(branch.body));
            self.enter(next);
        }
        let value = otherwise.map_or(Operand::UNIT, |block| self.block(block, merge.arm_want()));
        self.arm(&mut merge, value, otherwise.map_or(TextRange::default(), |block| self.value_range(block)));
        self.merged(merge, known)
    }

    pub(super) fn merge(&self, want: Want) -> Merge {
        let want = match want {
            Want::Exact(Ty::UNIT) => Want::Nothing,
            Want::Place | Want::Callee => Want::Any,
            _ => want,
        };
        Merge { want, arms: SmallVec::new(), end: Label::default(), before: self.flow.reach, any_open: false }
    }

    /// Ends a branch with its value. What follows is dead until the next branch is entered.
    pub(super) fn arm(&mut self, merge: &mut Merge, value: Operand, node: impl Located) {
        merge.any_open |= std::mem::replace(&mut self.flow.reach, merge.before) == Reach::Open;
        match merge.want {
            Want::Nothing => self.goto(&mut merge.end),
            _ if value.ty.is_absent() && !self.live() => {}
            Want::Exact(ty) => {
                let value = self.coerce(value, ty, node);
                merge.arms.push((self.b.suspend(), value, self.range(node)));
            }
            _ => merge.arms.push((self.b.suspend(), value, self.range(node))),
        }
    }

    /// Goes on where the branches meet. If the choice between them is `known` at compile time, the value may be too.
    pub(super) fn merged(&mut self, mut merge: Merge, known: bool) -> Operand {
        if !merge.any_open && merge.before == Reach::Open {
            self.flow.reach = Reach::Ended;
        }
        if merge.want == Want::Nothing {
            self.enter(merge.end);
            return if merge.any_open { Operand::UNIT } else { Operand::NEVER };
        }
        let mut ty = self.merged_type(&merge);
        let is_literal = ty == Ty::Integer && merge.want.ty().is_none();
        merge.arms.retain(|(block, ..)| block.is_some());
        if let ([(Some(block), value, _)], true) = (&merge.arms[..], known && ty.is_untyped())
            && value.ty == ty
        {
            self.b.switch_to(*block);
            return value.clone();
        } else if ty.is_untyped() || ty == Ty::Null {
            ty = merge.want.ty().filter(|&wanted| self.converts(ty, wanted)).unwrap_or(ty.or_default());
        }
        let end = (merge.arms.len() > 1).then(|| self.b.block());
        let (mut bounds, mut note) = (is_literal.then_some((i32::MAX, i32::MIN)), Note::None);
        let mut result = Operand::missing(ty);
        for (block, value, range) in merge.arms {
            block.into_iter().for_each(|block| self.b.switch_to(block));
            let value = self.coerce(value, ty, range);
            bounds = bounds.zip(value.as_int()).map(|((low, high), n)| (low.min(n as i32), high.max(n as i32)));
            note = if note == Note::Frame { note } else { value.frame_note() };
            match end {
                Some(end) => {
                    let values = self.values(&value);
                    self.b.jump(end, &values);
                }
                None => result = if known { value } else { self.at_run_time(value) },
            }
        }
        if let Some(end) = end {
            self.b.switch_to(end);
            let params = self.leaves(ty).into_iter().map(|leaf| self.b.body.add_param(end, wasm_type(leaf)));
            result = Operand::many(ty, params.collect());
        }
        match bounds {
            Some((low, high)) => result.noted(Note::Within(low.min(high), high.max(low.min(high)))),
            None if result.note == Note::Fresh => result,
            None => result.noted(note),
        }
    }

    /// The type that holds every branch's value, or failing that the wanted one.
    fn merged_type(&mut self, merge: &Merge) -> Ty {
        let mut ty = Ty::Never;
        for (_, value, range) in &merge.arms {
            let Some(joined) = self.join(ty, value.ty) else {
                if let Some(wanted) = merge.want.ty()
                    && merge.arms.iter().all(|(_, value, _)| self.fits(value, wanted))
                {
                    return wanted;
                } else if self.fits(value, ty) {
                    continue;
                }
                let [first, other] = [ty, value.ty].map(|ty| self.spell(ty.or_default()));
                let error = self.problem(
                    codes::MISMATCH,
                    *range,
                    format!("this branch gives `{other}`, but an earlier one `{first}`"),
                );
                return self
                    .report(error.with_secondary(self.tree.span(merge.arms[0].2), "the first branch's value"))
                    .ty;
            };
            ty = joined;
        }
        ty
    }
}

impl Merge {
    /// What is wanted of the next branch.
    pub fn arm_want(&self) -> Want {
        match (self.want, self.arms.first()) {
            (Want::Any, Some((_, first, _))) if first.ty.is_compound() || first.ty.nullability().is_some() => {
                Want::Like(first.ty)
            }
            _ => self.want,
        }
    }
}
