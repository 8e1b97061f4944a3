//! Operators, operands and literals.

use reed_diag::TextRange;

use super::cursor::Parser;
use crate::TokenKind::*;
use crate::lexer::WASM_PREFIX;
use crate::tree::{
    self, BinaryOp, BuiltinCall, CastOp, Expr, ExprId, ExprKind, FieldInit, Id, IdentId, List, NewCase, Node, TypeId,
    TypeKind, UnaryOp,
};
use crate::{codes, literal};

impl Parser<'_> {
    /// An expression that is not an assignment.
    #[inline]
    pub(super) fn value(&mut self) -> ExprId {
        self.operation(0)
    }

    /// Whether an expression can start here.
    pub(super) fn at_expr(&self) -> bool {
        let kind = self.token.kind;
        matches!(kind, Ident | Int | Float | Char | Str | True | False | Null | Builtin | Wasm | New | OpenParen)
            || matches!(kind, OpenBracket | Return | Break | Continue | Become | Throw)
            || self.prefix_operator().is_some()
            || self.at_block_like()
    }

    /// Adds an expression that began at `start` and has just ended.
    #[inline(always)]
    pub(super) fn add_expr(&mut self, kind: ExprKind, start: u32, at: u32) -> ExprId {
        self.add(Expr { kind, range: self.since(start), at })
    }

    /// Operands between infix operators that bind tighter than `precedence`.
    fn operation(&mut self, precedence: u8) -> ExprId {
        let start = self.start();
        let mut lhs = self.operand();
        loop {
            let at = self.start();
            lhs = match self.token.kind {
                Op(op) if op.precedence() > precedence => {
                    if op.is_comparison() {
                        self.check_not_chained(lhs);
                    }
                    let end = self.bump().range.end;
                    if matches!(op, BinaryOp::Add | BinaryOp::Sub) && self.at(Op(op)) && self.start() == end {
                        self.check_not_increment(op, at);
                    }
                    let rhs = self.operation(op.precedence());
                    self.add_expr(ExprKind::Binary { op, lhs, rhs }, start, at)
                }
                As | AsWrap | AsSaturate | Is => {
                    let kind = self.cast(lhs);
                    self.add_expr(kind, start, at)
                }
                _ => return lhs,
            };
        }
    }

    fn cast(&mut self, value: ExprId) -> ExprKind {
        let (word, ty) = (self.bump().kind, self.cast_type());
        match word {
            As => ExprKind::Cast { op: CastOp::Checked, value, ty },
            AsWrap => ExprKind::Cast { op: CastOp::Wrap, value, ty },
            AsSaturate => ExprKind::Cast { op: CastOp::Saturate, value, ty },
            _ => ExprKind::Is { value, ty },
        }
    }

    /// Reports `x++` or `x--`, whose first sign is at `at` and whose second is the next token.
    #[cold]
    fn check_not_increment(&mut self, op: BinaryOp, at: u32) {
        if matches!(self.peek(1).kind, Semicolon | CloseBrace | CloseParen | CloseBracket | Comma) {
            let (sign, range) = (op.spelling(), TextRange::new(at, self.token.range.end));
            let error = self.error(codes::UNEXPECTED_TOKEN, range, format!("Reed has no `{sign}{sign}`"));
            self.report(error.with_help(format!("write `{sign}= 1` as a statement")));
            self.lost = true;
        }
    }

    fn check_not_chained(&mut self, lhs: ExprId) {
        let Expr { kind: ExprKind::Binary { op, .. }, at, .. } = *self.node(lhs) else { return };
        if op.is_comparison() {
            let error = self.error(codes::CHAINED_COMPARISON, self.token.range, "comparisons cannot be chained");
            let is_generic = op == BinaryOp::Lt && self.at(Op(BinaryOp::Gt));
            self.report(if is_generic && matches!(self.peek(1).kind, OpenParen | Dot | OpenBrace) {
                error.with_fix("type arguments follow `::` in an expression", self.span(TextRange::new(at, at)), "::")
            } else {
                error.with_help("join two comparisons with `&&`")
            });
            self.lost = true;
        }
    }

    #[inline]
    fn prefix_operator(&self) -> Option<UnaryOp> {
        match self.token.kind {
            Op(BinaryOp::Sub) => Some(UnaryOp::Neg),
            Op(BinaryOp::Mul) => Some(UnaryOp::Deref),
            Op(BinaryOp::BitAnd) => Some(UnaryOp::AddressOf),
            Bang => Some(UnaryOp::Not),
            Tilde => Some(UnaryOp::BitNot),
            _ => None,
        }
    }

    /// Prefix operators, a primary expression, and postfix operators.
    fn operand(&mut self) -> ExprId {
        self.nested(|parser| {
            let start = parser.start();
            // Each common case adds its own node, which is then written in place rather than copied.
            let primary = match parser.token.kind {
                Ident if parser.peek(1).kind != Colon => {
                    let name = parser.bump_name();
                    parser.add_expr(ExprKind::Name(name), start, start)
                }
                Int if let Ok(value) = parser.text(parser.token).parse() => {
                    parser.bump();
                    parser.add_expr(ExprKind::Int(value), start, start)
                }
                _ => {
                    let kind = parser.primary();
                    parser.add_expr(kind, start, start)
                }
            };
            parser.postfix(primary, start)
        })
    }

    #[inline]
    fn postfix(&mut self, mut base: ExprId, start: u32) -> ExprId {
        while matches!(self.token.kind, Dot | Arrow | OpenParen | OpenBracket | Bang | ColonColon | OpenBrace) {
            let at = self.start();
            let Some(kind) = self.postfix_operator(base) else { break };
            base = self.add_expr(kind, start, if matches!(kind, ExprKind::Record { .. }) { start } else { at });
        }
        base
    }

    fn postfix_operator(&mut self, base: ExprId) -> Option<ExprKind> {
        if self.at(OpenBrace) {
            return self.record(base);
        }
        if self.at(ColonColon) && self.peek(1).kind == Ident {
            self.misspelt(".");
            self.token.kind = Dot;
        }
        Some(match self.bump().kind {
            Dot if self.at(Int) => ExprKind::TupleIndex { base, index: self.tuple_index() },
            Dot => ExprKind::Dot { base, name: self.name() },
            Arrow => ExprKind::Arrow { base, name: self.name() },
            OpenParen => ExprKind::Call { callee: base, args: self.list(CloseParen, Self::value) },
            OpenBracket => self.with_head(false, |parser| parser.index(base)),
            ColonColon => ExprKind::Instantiate { base, args: self.type_args() },
            _ => ExprKind::Unwrap(base),
        })
    }

    fn tuple_index(&mut self) -> u32 {
        let token = self.bump();
        self.text(token).parse().unwrap_or_else(|_| {
            self.report(self.error(codes::INVALID_NUMBER, token.range, "a tuple index is a small decimal number"));
            0
        })
    }

    /// What follows the `[` after `base`.
    fn index(&mut self, base: ExprId) -> ExprKind {
        let at_dots = |parser: &Self| matches!(parser.token.kind, DotDot | DotDotEq);
        let kind = match (!at_dots(self)).then(|| self.value()) {
            Some(index) if !at_dots(self) => ExprKind::Index { base, index },
            start => {
                let inclusive = self.bump().kind == DotDotEq;
                let end = (inclusive || !self.at(CloseBracket)).then(|| self.value());
                ExprKind::Slice { base, start, end, inclusive }
            }
        };
        self.expect(CloseBracket);
        kind
    }

    /// The record literal whose `{` follows `path`, if that is what the `{` starts.
    fn record(&mut self, path: ExprId) -> Option<ExprKind> {
        let has_field = self.peek(1).kind == Ident && self.peek(2).kind == Colon;
        if self.in_head && (!has_field || matches!(self.peek(3).kind, While | Loop | For)) {
            return None;
        }
        let ty = self.path_as_type(path)?;
        let fields = self.field_inits();
        if self.in_head {
            let range = self.since(self.node(ty).range.start);
            let error = self.error(codes::RECORD_IN_HEAD, range, "a record literal here needs parentheses");
            self.report(error.with_fix("add them", self.span(range), format!("({})", self.source.slice(range))));
        }
        Some(ExprKind::Record { ty, fields })
    }

    /// Reads an expression such as `geo.Pair::<i32>` again as a type.
    fn path_as_type(&mut self, path: ExprId) -> Option<TypeId> {
        let Expr { kind, range, .. } = *self.node(path);
        let (mut rest, args) = match kind {
            ExprKind::Instantiate { base, args } => (base, args),
            _ => (path, List::EMPTY),
        };
        let mut names = Vec::new();
        while let ExprKind::Dot { base, name } = self.node(rest).kind {
            names.push(name);
            rest = base;
        }
        let ExprKind::Name(first) = self.node(rest).kind else { return None };
        let begun = self.begin::<IdentId>();
        std::iter::once(first).chain(names.into_iter().rev()).for_each(|name| self.push(name));
        let segments = self.finish(begun);
        Some(self.add_type(TypeKind::Path { segments, args }, range.start))
    }

    fn field_inits(&mut self) -> List<FieldInit> {
        self.delimited(OpenBrace, CloseBrace, |parser| {
            let (start, name) = (parser.start(), parser.name());
            if parser.at(Assign) {
                parser.misspelt(":");
                parser.token.kind = Colon;
            }
            let value =
                if parser.eat(Colon) { parser.value() } else { parser.add_expr(ExprKind::Name(name), start, start) };
            FieldInit { name, value }
        })
    }

    #[inline(never)]
    fn primary(&mut self) -> ExprKind {
        if let Some(op) = self.prefix_operator() {
            self.bump();
            if op == UnaryOp::AddressOf && self.at(Mut) {
                let error = self.error(codes::UNEXPECTED_TOKEN, self.token.range, "`&` takes no `mut`");
                self.report(error.with_note("the address of a mutable place is a `*mut` pointer already"));
                self.bump();
            }
            return ExprKind::Unary { op, operand: self.operand() };
        }
        match self.token.kind {
            _ if self.at_block_like() => self.block_like(),
            Ident => ExprKind::Name(self.bump_name()),
            True | False => ExprKind::Bool(self.bump().kind == True),
            Null => {
                self.bump();
                ExprKind::Null
            }
            Float => {
                self.decode(|text| literal::float(text).map(|(double, single)| ExprKind::Float { double, single }))
            }
            Int => self.decode(|text| literal::integer(text).map(ExprKind::Int)),
            Char => self.decode(|text| literal::character(text).map(ExprKind::Int)),
            Str => self.string().map_or(ExprKind::Error, ExprKind::Str),
            OpenParen => {
                let elements = self.delimited(OpenParen, CloseParen, Self::value);
                self.parenthesised(elements).map_or(ExprKind::Tuple(elements), ExprKind::Paren)
            }
            OpenBracket => self.array(),
            New => self.allocation(),
            Builtin => ExprKind::Builtin(self.builtin_call("@")),
            Wasm => ExprKind::Wasm(self.builtin_call(WASM_PREFIX)),
            Return | Break | Continue | Become | Throw => self.jump(),
            _ => {
                self.expected("an expression");
                ExprKind::Error
            }
        }
    }

    /// The only element of the list just read, if no comma made it a tuple.
    pub(super) fn parenthesised<T: Node>(&self, elements: List<T>) -> Option<T> {
        let is_single = elements.len() == 1 && self.tokens[self.position.saturating_sub(2)].kind != Comma;
        elements.ids().next().filter(|_| is_single).map(|id| *self.node(id))
    }

    #[inline]
    fn decode(&mut self, decode: impl FnOnce(&str) -> Result<ExprKind, literal::Fault>) -> ExprKind {
        let token = self.bump();
        decode(self.text(token)).unwrap_or_else(|fault| {
            self.report_literal(token, fault);
            ExprKind::Error
        })
    }

    /// Takes a string token and decodes it.
    pub(super) fn string(&mut self) -> Option<List<u8>> {
        let (token, start) = (self.bump(), self.arenas.string_bytes.len());
        literal::string(self.text(token), &mut self.arenas.string_bytes)
            .map_err(|f| self.report_literal(token, f))
            .ok()?;
        Some(List::new(start..self.arenas.string_bytes.len()))
    }

    /// `[a, b]` or `[value; count]`.
    fn array(&mut self) -> ExprKind {
        let first = self.position + 1;
        let mut repeat = None;
        let elements = self.delimited(OpenBracket, CloseBracket, |parser| {
            let (is_first, value) = (parser.position == first, parser.value());
            if is_first && parser.eat(Semicolon) {
                repeat = Some(ExprKind::Repeat { value, count: parser.value() });
                if !parser.at(CloseBracket) {
                    parser.expected("`]`");
                }
            }
            value
        });
        repeat.unwrap_or(ExprKind::Array(elements))
    }

    fn builtin_call(&mut self, prefix: &str) -> Id<BuiltinCall> {
        let token = self.bump();
        let range = TextRange::new(token.range.start + prefix.len() as u32, token.range.end);
        let name = self.add(tree::Ident { symbol: token.symbol, range });
        if self.at(Op(BinaryOp::Lt)) {
            let error = self.error(codes::UNEXPECTED_TOKEN, self.token.range, "expected `(` or `::`, found `<`");
            self.report(error.with_fix("type arguments follow `::` in an expression", self.gap(), "::"));
        }
        let type_args = if self.eat(ColonColon) || self.at(Op(BinaryOp::Lt)) { self.type_args() } else { List::EMPTY };
        let args = self.delimited(OpenParen, CloseParen, Self::value);
        self.add(BuiltinCall { name, type_args, args })
    }

    /// Every form of `new`.
    fn allocation(&mut self) -> ExprKind {
        self.bump();
        if self.eat(OpenBracket) {
            return self.with_head(false, Self::array_allocation);
        }
        let start = self.start();
        let segments = self.path();
        let args = if self.eat(ColonColon) || self.at(Op(BinaryOp::Lt)) { self.type_args() } else { List::EMPTY };
        let (union, case) = if self.eat(Dot) {
            let range = TextRange::new(start, self.tokens[self.position - 2].range.end);
            (self.add(tree::Type { kind: TypeKind::Path { segments, args }, range }), self.name())
        } else if let (false, true, &[.., last, case]) =
            (self.at(OpenBrace), args.is_empty(), &self.arenas.ident_lists[segments.indices()])
        {
            let segments = List::new(segments.indices().start..segments.indices().end - 1);
            let range = TextRange::new(start, self.node(last).range.end.max(start));
            (self.add(tree::Type { kind: TypeKind::Path { segments, args }, range }), case)
        } else {
            let ty = self.add_type(TypeKind::Path { segments, args }, start);
            return ExprKind::NewStruct { ty, fields: self.field_inits() };
        };
        let args = if self.eat(OpenParen) { self.list(CloseParen, Self::value) } else { List::EMPTY };
        ExprKind::NewCase(self.add(NewCase { union, case, args }))
    }

    /// What follows `new [`.
    fn array_allocation(&mut self) -> ExprKind {
        let (mutable, element) = (self.eat(Mut), self.ty());
        let len = self.eat(Semicolon).then(|| self.value());
        self.expect(CloseBracket);
        let Some(len) = len else {
            return ExprKind::NewArrayOf {
                mutable,
                element,
                items: self.delimited(OpenBrace, CloseBrace, Self::value),
            };
        };
        let fill = self.eat(OpenParen).then(|| {
            let fill = self.value();
            self.eat(Comma);
            self.expect(CloseParen);
            fill
        });
        ExprKind::NewArray { mutable, element, len, fill }
    }
}
