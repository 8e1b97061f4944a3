//! Blocks, statements and control flow.

use super::list::Shape;
use super::printer::{Gap, Style};
use super::writer::Writer;
use crate::{
    Arm, Binding, BlockId, Branch, Catch, CatchKind, ExprId, ExprKind, IdentId, Let, List, PatternKind, Stmt, StmtKind,
    Values,
};

/// How a block is laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Body {
    /// A line for each statement, or `{}`.
    Lines,
    /// The same, but the braces of an empty block are on two lines: one of a chain of blocks.
    Link,
    /// On one line if its group fits.
    Short,
}

impl Writer<'_> {
    /// A block after its head, as a group of its own.
    pub(super) fn body(&mut self, block: BlockId, body: Body) {
        self.realign();
        self.group(Style::Plain, |writer| writer.block(block, body));
    }

    /// A block that breaks with the group around it.
    fn block(&mut self, id: BlockId, body: Body) {
        let (tree, block) = (self.tree, self.tree[id]);
        let gap = if body == Body::Short { Gap::Space } else { Gap::Line };
        self.put("{");
        self.skip_empty_statements();
        if !block.stmts.is_empty() || block.tail.is_some() || body == Body::Link || self.has_line_comment() {
            self.inside_braces(gap, |writer| {
                let start_line = |writer: &mut Self| {
                    writer.gap(gap);
                    writer.keep_blank_line();
                };
                for stmt in &tree[block.stmts] {
                    start_line(writer);
                    writer.statement(stmt);
                    writer.skip_empty_statements();
                }
                if let Some(tail) = block.tail {
                    start_line(writer);
                    writer.expr(tail);
                }
            });
        }
        self.put("}");
    }

    pub(super) fn inside_braces(&mut self, gap: Gap, contents: impl FnOnce(&mut Self)) {
        self.indented(|writer| {
            contents(writer);
            writer.closing_comments();
        });
        self.gap(gap);
    }

    fn skip_empty_statements(&mut self) {
        while self.skip_optional(";") {}
    }

    /// Whether a block is only a value, with no block in turn.
    fn is_plain_value(&self, block: BlockId) -> bool {
        let block = self.tree[block];
        block.stmts.is_empty() && block.tail.is_some_and(|tail| !self.tree[tail].kind.is_block_like())
    }

    fn short_if(condition: bool) -> Body {
        if condition { Body::Short } else { Body::Lines }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt.kind {
            StmtKind::Let(local) => self.local(local),
            StmtKind::Const { name, constant } => {
                self.word("const");
                self.name(name);
                self.constant(constant);
            }
            StmtKind::Expr { expr, .. } => self.action(expr),
            StmtKind::Defer(action) => {
                self.word("defer");
                self.action(action);
            }
        }
        if self.at < stmt.range.end as usize {
            self.put(";");
        }
    }

    /// An expression whose blocks always take lines of their own.
    fn action(&mut self, expr: ExprId) {
        match self.tree[expr].kind {
            kind if kind.is_block_like() => self.block_like(kind, false),
            _ => self.expr(expr),
        }
    }

    fn local(&mut self, local: Let) {
        self.word(if local.mutable { "var" } else { "let" });
        self.binding(self.tree[local.binding]);
        self.annotation(local.ty);
        self.initialiser(local.value);
        if let Some(otherwise) = local.otherwise {
            let block = self.tree[otherwise];
            self.realign();
            self.put("else");
            self.body(otherwise, Self::short_if(block.stmts.len() + usize::from(block.tail.is_some()) == 1));
        }
    }

    fn binding(&mut self, binding: Binding) {
        let tree = self.tree;
        match binding {
            Binding::Name(name) => self.parenthesised(tree[name].range.start, |writer| writer.name(name)),
            Binding::Tuple { elements, range } => {
                self.parenthesised(range.start, |writer| writer.list(Shape::TUPLE, &tree[elements], Self::binding));
            }
        }
    }

    /// An expression that ends with a block. One that `is_value` may stay on one line.
    pub(super) fn block_like(&mut self, kind: ExprKind, is_value: bool) {
        let tree = self.tree;
        match kind {
            ExprKind::Block(block) => {
                let body = Self::short_if(is_value && self.is_plain_value(block));
                self.group(Style::Plain, |writer| writer.block(block, body));
            }
            ExprKind::Checks { checked, body } => {
                self.put(if checked { "@checked" } else { "@unchecked" });
                self.body(body, Self::short_if(self.is_plain_value(body)));
            }
            ExprKind::If { branches, otherwise } => self.conditional(&tree[branches], otherwise, is_value),
            ExprKind::Switch { value, arms } => {
                self.word("switch");
                self.expr(value);
                self.realign();
                self.lines(&tree[arms], Self::arm);
            }
            ExprKind::While { label, branch } => {
                self.label(label);
                self.condition("while", &tree[branch]);
                self.body(tree[branch].body, Body::Lines);
            }
            ExprKind::Loop { label, body } => {
                self.label(label);
                self.put("loop");
                self.body(body, Body::Lines);
            }
            ExprKind::For { label, for_loop } => {
                let for_loop = tree[for_loop];
                self.label(label);
                self.word("for");
                if let Some(index) = for_loop.index {
                    self.name(index);
                    self.word(",");
                }
                self.name(for_loop.item);
                self.spaced("in");
                self.values(for_loop.source);
                self.body(for_loop.body, Body::Lines);
            }
            ExprKind::Try { body, catches } => {
                self.put("try");
                self.body(body, Body::Link);
                tree[catches].iter().for_each(|catch| self.catch(catch));
            }
            _ => unreachable!("the caller has seen that the expression is block-like"),
        }
    }

    fn conditional(&mut self, branches: &[Branch], otherwise: Option<BlockId>, is_value: bool) {
        let body = match (branches, otherwise) {
            ([_], None) => Body::Lines,
            ([only], Some(other)) if is_value && self.is_plain_value(only.body) && self.is_plain_value(other) => {
                Body::Short
            }
            _ => Body::Link,
        };
        let block = |writer: &mut Self, block| {
            writer.realign();
            writer.block(block, body);
        };
        self.group(Style::Plain, |writer| {
            for (index, branch) in branches.iter().enumerate() {
                if index > 0 {
                    writer.realign();
                    writer.word("else");
                }
                writer.condition("if", branch);
                block(writer, branch.body);
            }
            if let Some(otherwise) = otherwise {
                writer.realign();
                writer.put("else");
                block(writer, otherwise);
            }
        });
    }

    fn condition(&mut self, word: &str, branch: &Branch) {
        self.word(word);
        match branch.binding {
            Some(binding) => {
                self.word("let");
                self.name(binding);
                self.annotation(branch.ty);
                self.initialiser(Some(branch.condition));
            }
            None => self.expr(branch.condition),
        }
    }

    fn label(&mut self, label: Option<IdentId>) {
        if let Some(label) = label {
            self.name(label);
            self.word(":");
        }
    }

    fn values(&mut self, values: Values) {
        match values {
            Values::Expr(value) => self.expr(value),
            Values::Range { start, end, inclusive, .. } => self.range(Some(start), Some(end), inclusive),
        }
    }

    fn arm(&mut self, arm: &Arm) {
        self.group(Style::Plain, |writer| {
            for (index, pattern) in writer.tree[arm.patterns].iter().enumerate() {
                if index > 0 {
                    writer.comma();
                    writer.gap(Gap::Fill);
                }
                match pattern.kind {
                    PatternKind::Values(values) => writer.values(values),
                    PatternKind::Case { case, bindings } => writer.destructure(case, bindings),
                    PatternKind::Else => writer.put_until(pattern.range.end),
                }
            }
        });
        self.skip_optional(",");
        self.space();
        self.put("=>");
        if let ExprKind::Block(block) = self.tree[arm.body].kind {
            self.body(block, Body::Lines);
            self.skip_optional(",");
        } else {
            self.hang(|writer| writer.expr(arm.body));
            self.comma();
        }
    }

    fn destructure(&mut self, path: ExprId, bindings: List<IdentId>) {
        self.expr(path);
        self.list(Shape::PARENS, &self.tree[bindings], Self::name);
    }

    fn catch(&mut self, catch: &Catch) {
        self.realign();
        self.put("catch");
        match catch.kind {
            CatchKind::Tag { tag, bindings } => {
                self.space();
                self.destructure(tag, bindings);
            }
            CatchKind::All(Some(name)) => {
                self.space();
                self.name(name);
            }
            CatchKind::All(None) => {}
        }
        self.body(catch.body, Body::Link);
    }
}
