//! Blocks and statements.

use super::cursor::Parser;
use crate::TokenKind::*;
use crate::tree::{self, Binding, Block, BlockId, ExprId, ExprKind, ItemKind, Stmt, StmtKind};
use crate::{codes, sym};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> BlockId {
        let (start, begun) = (self.start(), self.begin::<Stmt>());
        let mut tail = None;
        self.body(|parser| {
            let (position, start) = (parser.position, parser.start());
            match parser.statement() {
                Some(StmtKind::Expr { expr, semicolon: false }) if parser.at(CloseBrace) => tail = Some(expr),
                Some(kind) => parser.push(Stmt { kind, range: parser.since(start) }),
                None => {}
            }
            if parser.lost {
                parser.skip_statement(position, Semicolon);
            }
        });
        let block = Block { stmts: self.finish(begun), tail, range: self.since(start) };
        self.add(block)
    }

    /// Calls `element`, which must take a token, for as long as it is inside a pair of braces.
    #[inline]
    pub(super) fn body(&mut self, mut element: impl FnMut(&mut Self)) {
        if self.open_body() {
            self.with_head(false, |parser| {
                while !parser.eat(CloseBrace) {
                    // A `const` at the margin could be a statement, so only an error shows that it is the next item.
                    if (parser.lost || !parser.at(Const)) && parser.at_next_item() {
                        return parser.unclosed_brace();
                    }
                    element(parser);
                }
            });
        }
    }

    fn statement(&mut self) -> Option<StmtKind> {
        Some(match self.token.kind {
            Semicolon => {
                self.bump();
                return None;
            }
            Let | Var => self.local(),
            Const => {
                self.bump();
                StmtKind::Const { name: self.name(), constant: self.constant() }
            }
            Defer => {
                self.bump();
                let action = self.action();
                if !self.eat(Semicolon) && !self.node(action).kind.is_block_like() {
                    self.semicolon();
                }
                StmtKind::Defer(action)
            }
            _ if self.at_item() => {
                self.nested(Self::misplaced_item);
                return None;
            }
            _ => {
                let expr = self.action();
                let semicolon = self.at(Semicolon) || !self.at(CloseBrace) && !self.node(expr).kind.is_block_like();
                if semicolon {
                    self.semicolon();
                }
                StmtKind::Expr { expr, semicolon }
            }
        })
    }

    /// What a statement, `defer` or `switch` arm does: a block-like expression, an assignment or any other expression.
    pub(super) fn action(&mut self) -> ExprId {
        let start = self.start();
        if self.at_word(sym::UNDERSCORE) && self.peek(1).kind == Assign {
            self.bump();
            let (at, value) = (self.bump().range.start, self.value());
            return self.add_expr(ExprKind::Discard(value), start, at);
        }
        if self.at(Ident) && self.peek(1).kind == Ident && self.text(self.token) == "match" {
            self.misspelt("switch");
            self.token.kind = Switch;
        }
        if self.at_block_like() {
            let kind = self.nested(Self::block_like);
            return self.add_expr(kind, start, start);
        }
        let place = self.value();
        let op = match self.token.kind {
            Assign => None,
            OpAssign(op) => Some(op),
            _ => return place,
        };
        let (at, value) = (self.bump().range.start, self.value());
        self.add_expr(ExprKind::Assign { op, place, value }, start, at)
    }

    fn local(&mut self) -> StmtKind {
        let word = self.bump();
        let mut mutable = word.kind == Var;
        if self.eat(Mut) {
            let both = self.since(word.range.start);
            let error = self.error(codes::UNEXPECTED_TOKEN, both, "a mutable variable is declared with `var` alone");
            self.report(error.with_fix("write `var`", self.span(both), "var"));
            mutable = true;
        }
        let binding = self.binding();
        let (binding, ty) = (self.add(binding), self.annotation());
        let value = self.eat(Assign).then(|| self.value());
        let otherwise = (value.is_some() && self.eat_else()).then(|| self.block());
        if value.is_none() && !self.at(Semicolon) && !self.at_line_start() {
            self.expected("`=` or `;`");
        } else if value.is_none() && !(mutable && ty.is_some()) {
            let message = if mutable { "this `var` needs a type or a value" } else { "this `let` needs a value" };
            let error = self.error(codes::MISSING_VALUE, self.since(word.range.start), message);
            self.report(error.with_note("only a `var` with a type can go without a value; it starts as zero"));
        }
        self.semicolon();
        StmtKind::Let(tree::Let { mutable, binding, ty, value, otherwise })
    }

    fn binding(&mut self) -> Binding {
        let start = self.start();
        if !self.eat(OpenParen) {
            return Binding::Name(self.name());
        }
        let elements = self.nested(|parser| parser.list(CloseParen, Self::binding));
        self.parenthesised(elements).unwrap_or(Binding::Tuple { elements, range: self.since(start) })
    }

    #[cold]
    fn misplaced_item(&mut self) {
        let (outer, start) = (self.item_start, self.start());
        if let Some(item) = self.item(false) {
            let head = reed_diag::TextRange::new(start, self.node(item.name).range.end.max(start));
            let error = if matches!(item.kind, ItemKind::Global(_)) {
                self.error(codes::GLOBAL_IN_FUNCTION, head, "a `global` cannot be declared inside a function")
                    .with_help("declare it at the top level, as a `global` or a `static`; or use `var` for a local")
            } else {
                self.error(codes::ITEM_IN_FUNCTION, head, "this item cannot be declared inside a function")
                    .with_help("move it to the top level of the file")
            };
            self.report(error);
        }
        self.item_start = outer;
    }
}
