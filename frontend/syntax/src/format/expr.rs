//! Operators, operands and literals.

use smallvec::SmallVec;

use super::list::Shape;
use super::printer::{Gap, Style};
use super::writer::Writer;
use crate::{BinaryOp, CastOp, ExprId, ExprKind, FieldInit, IdentId, List};

/// Names and literals of at most this many bytes are packed into the lines of a broken list.
const MAX_PACKED_BYTES: usize = 10;
/// A method chain keeps its first call on the line of a name that is no longer than one indentation.
const MAX_SHORT_RECEIVER_BYTES: usize = 4;

impl Writer<'_> {
    pub(super) fn expr(&mut self, id: ExprId) {
        match self.tree[id].kind {
            ExprKind::Binary { op, .. } => self.operation(id, op.precedence()),
            kind if kind.head().is_some() => self.postfix_chain(id),
            kind if kind.is_block_like() => self.block_like(kind, true),
            _ => self.primary(id),
        }
    }

    /// The innermost left operand of `id`, and the operations on it that are `linked`, in source order.
    fn chain(&self, mut id: ExprId, linked: impl Fn(ExprKind) -> bool) -> (ExprId, SmallVec<[ExprId; 8]>) {
        let mut links = SmallVec::new();
        while let Some(head) = self.tree[id].kind.head().filter(|_| linked(self.tree[id].kind)) {
            links.push(id);
            id = head;
        }
        links.reverse();
        (id, links)
    }

    /// Operators of one precedence, which all start a line if one does.
    fn operation(&mut self, id: ExprId, precedence: u8) {
        let (first, links) =
            self.chain(id, |kind| matches!(kind, ExprKind::Binary { op, .. } if op.precedence() == precedence));
        self.group(Style::Plain, |writer| {
            writer.expr(first);
            writer.indented(|writer| {
                for &link in &links {
                    if let ExprKind::Binary { op, rhs, .. } = writer.tree[link].kind {
                        writer.operator(op);
                        writer.expr(rhs);
                    }
                }
            });
        });
    }

    /// An operator moves to the next line past a comment that follows it.
    fn operator(&mut self, op: BinaryOp) {
        let length = op.spelling().len();
        let early = self.text[self.at + length..].trim_ascii_start().starts_with("//").then(|| self.skip(length));
        self.gap(Gap::Space);
        self.leading_comments();
        let range = early.unwrap_or_else(|| self.skip(length));
        self.copy(range);
        self.space();
    }

    /// Casts and postfix operators. Two or more method calls can each take a line.
    fn postfix_chain(&mut self, id: ExprId) {
        let tree = self.tree;
        let (root, links) = self.chain(id, |kind| !matches!(kind, ExprKind::Binary { .. }));
        let starts_call = |index: &usize| {
            let mut kinds = links[*index..].iter().map(|&link| tree[link].kind);
            matches!(kinds.next(), Some(ExprKind::Dot { .. }))
                && matches!(
                    kinds.take(2).find(|kind| !matches!(kind, ExprKind::Instantiate { .. })),
                    Some(ExprKind::Call { .. })
                )
        };
        let mut calls = (0..links.len()).filter(starts_call);
        let (Some(first), Some(second)) = (calls.next(), calls.next()) else {
            self.expr(root);
            return links.iter().for_each(|&link| self.postfix(link));
        };
        let name = self.tree.source().slice(tree[root].range);
        let keeps_first = matches!(tree[root].kind, ExprKind::Name(_))
            && (first == 0 && name.len() <= MAX_SHORT_RECEIVER_BYTES || name.starts_with(char::is_uppercase));
        let split = if keeps_first { second } else { first };
        self.group(Style::Plain, |writer| {
            writer.expr(root);
            links[..split].iter().for_each(|&link| writer.postfix(link));
            writer.indented(|writer| {
                for (index, &link) in links.iter().enumerate().skip(split) {
                    if starts_call(&index) {
                        writer.gap(Gap::Nothing);
                    }
                    writer.postfix(link);
                }
            });
        });
    }

    /// What an operation adds to its left operand.
    fn postfix(&mut self, id: ExprId) {
        match self.tree[id].kind {
            ExprKind::Cast { op, ty, .. } => {
                self.spaced(match op {
                    CastOp::Checked => "as",
                    CastOp::Wrap => "as%",
                    CastOp::Saturate => "as|",
                });
                self.ty(ty);
            }
            ExprKind::Is { ty, .. } => {
                self.spaced("is");
                self.ty(ty);
            }
            ExprKind::Dot { name, .. } => {
                self.put(".");
                self.name(name);
            }
            ExprKind::Arrow { name, .. } => {
                self.put("->");
                self.name(name);
            }
            ExprKind::TupleIndex { base, .. } => {
                // Without the space, `1 .0` would be a float.
                if matches!(self.tree[base].kind, ExprKind::Int(_)) {
                    self.space();
                }
                self.put(".");
                self.put_until(self.tree[id].range.end);
            }
            ExprKind::Instantiate { args, .. } => self.type_args(args),
            ExprKind::Call { args, .. } => self.exprs(Shape::PARENS, args),
            ExprKind::Index { index, .. } => {
                self.put("[");
                self.expr(index);
                self.put("]");
            }
            ExprKind::Slice { start, end, inclusive, .. } => {
                self.put("[");
                self.range(start, end, inclusive);
                self.put("]");
            }
            _ => self.put("!"),
        }
    }

    pub(super) fn range(&mut self, start: Option<ExprId>, end: Option<ExprId>, inclusive: bool) {
        start.into_iter().for_each(|start| self.expr(start));
        self.put(if inclusive { "..=" } else { ".." });
        end.into_iter().for_each(|end| self.expr(end));
    }

    fn primary(&mut self, id: ExprId) {
        let (tree, expr) = (self.tree, self.tree[id]);
        match expr.kind {
            ExprKind::Paren(inner) => {
                self.put("(");
                self.expr(inner);
                self.put(")");
            }
            ExprKind::Tuple(elements) => self.exprs(Shape::TUPLE, elements),
            ExprKind::Array(elements) => self.exprs(Shape::BRACKETS, elements),
            ExprKind::Repeat { value, count } => {
                self.put("[");
                self.expr(value);
                self.count(count);
            }
            ExprKind::Record { ty, fields } | ExprKind::NewStruct { ty, fields } => {
                if matches!(expr.kind, ExprKind::NewStruct { .. }) {
                    self.word("new");
                }
                self.ty(ty);
                self.space();
                self.list(Shape::BRACES, &tree[fields], Self::field_init);
            }
            ExprKind::NewCase(new) => {
                self.word("new");
                self.ty(tree[new].union);
                self.put(".");
                self.name(tree[new].case);
                if self.at < expr.range.end as usize {
                    self.exprs(Shape::PARENS, tree[new].args);
                }
            }
            ExprKind::NewArray { mutable, element, len, fill } => {
                self.word("new");
                self.pointer("[", false, mutable, element);
                self.count(len);
                if let Some(fill) = fill {
                    self.expr_list(Shape::PARENS, &[fill]);
                }
            }
            ExprKind::NewArrayOf { mutable, element, items } => {
                self.word("new");
                self.pointer("[", false, mutable, element);
                self.word("]");
                self.exprs(Shape::BRACES, items);
            }
            ExprKind::Builtin(call) | ExprKind::Wasm(call) => {
                self.name(tree[call].name);
                if self.sees("::") {
                    self.type_args(tree[call].type_args);
                }
                self.exprs(Shape::PARENS, tree[call].args);
            }
            ExprKind::Unary { operand, .. } => {
                self.put_until(expr.range.start + 1);
                self.expr(operand);
            }
            ExprKind::Assign { op, place, value } => {
                self.expr(place);
                self.space();
                self.put_until(expr.at + op.map_or(0, |op| op.spelling().len() as u32) + 1);
                self.hang(|writer| writer.expr(value));
            }
            ExprKind::Discard(value) => {
                self.put("_");
                self.initialiser(Some(value));
            }
            ExprKind::Break(label) => self.jump_to("break", label),
            ExprKind::Continue(label) => self.jump_to("continue", label),
            ExprKind::Return(None) => self.put("return"),
            ExprKind::Return(Some(value)) => self.jump_with("return", value),
            ExprKind::Become(value) => self.jump_with("become", value),
            ExprKind::Throw(value) => self.jump_with("throw", value),
            _ => self.put_until(expr.range.end),
        }
    }

    /// `; count]`.
    fn count(&mut self, count: ExprId) {
        self.word(";");
        self.expr(count);
        self.skip_optional(",");
        self.put("]");
    }

    fn jump_to(&mut self, word: &str, label: Option<IdentId>) {
        self.put(word);
        if let Some(label) = label {
            self.space();
            self.name(label);
        }
    }

    fn jump_with(&mut self, word: &str, value: ExprId) {
        self.word(word);
        self.expr(value);
    }

    fn field_init(&mut self, field: FieldInit) {
        self.name(field.name);
        if self.sees(":") {
            self.put(":");
            self.hang(|writer| writer.expr(field.value));
        }
    }

    fn exprs(&mut self, shape: Shape, elements: List<ExprId>) {
        self.expr_list(shape, &self.tree[elements]);
    }

    fn expr_list(&mut self, shape: Shape, elements: &[ExprId]) {
        let style = if matches!(*elements, [only] if self.ends_with_bracket(only)) { Style::Hug } else { Style::Plain };
        let shape = if elements.iter().all(|&element| self.is_short(element)) { shape.filled() } else { shape };
        self.group(style, |writer| writer.elements(shape, elements, Self::expr));
    }

    /// Whether an expression ends with a list or block of its own, which can share its brackets' lines with a list
    /// around it.
    fn ends_with_bracket(&self, id: ExprId) -> bool {
        match self.tree[id].kind {
            ExprKind::Call { callee, args } => {
                let (root, _) = self.chain(callee, |kind| !matches!(kind, ExprKind::Call { .. }));
                !args.is_empty() && matches!(self.tree[root].kind, ExprKind::Name(_))
            }
            ExprKind::Record { .. }
            | ExprKind::NewStruct { .. }
            | ExprKind::NewCase(_)
            | ExprKind::NewArrayOf { .. }
            | ExprKind::Array(_)
            | ExprKind::Tuple(_)
            | ExprKind::Builtin(_)
            | ExprKind::Wasm(_) => true,
            kind => kind.is_block_like(),
        }
    }

    fn is_short(&self, mut id: ExprId) -> bool {
        if let ExprKind::Unary { operand, .. } = self.tree[id].kind {
            id = operand;
        }
        let is_token = matches!(
            self.tree[id].kind,
            ExprKind::Int(_)
                | ExprKind::Float { .. }
                | ExprKind::Bool(_)
                | ExprKind::Null
                | ExprKind::Str(_)
                | ExprKind::Name(_)
        );
        is_token && self.tree[id].range.bytes().len() <= MAX_PACKED_BYTES
    }
}
