//! Control flow: the expressions that end with a block, and the jumps.

use super::cursor::Parser;
use crate::TokenKind::*;
use crate::tree::{
    self, Arm, BinaryOp, Branch, CatchKind, ExprId, ExprKind, ForLoop, IdentId, List, Pattern, PatternKind, Values,
};
use crate::{codes, lexer, sym};

impl Parser<'_> {
    /// Whether an expression that ends with its `}` starts here.
    #[inline]
    pub(super) fn at_block_like(&self) -> bool {
        match self.token.kind {
            OpenBrace | If | Switch | While | Loop | For | Try => true,
            Ident => self.peek(1).kind == Colon && matches!(self.peek(2).kind, While | Loop | For),
            Builtin => matches!(self.token.symbol, sym::CHECKED | sym::UNCHECKED),
            _ => false,
        }
    }

    pub(super) fn block_like(&mut self) -> ExprKind {
        if self.at(OpenBrace) {
            return ExprKind::Block(self.block());
        }
        let label = self.at(Ident).then(|| self.bump_name());
        self.eat(Colon);
        let word = self.bump();
        match word.kind {
            If => self.conditional(),
            Switch => self.switch(),
            Try => self.try_catch(),
            For => self.for_loop(label),
            Loop => ExprKind::Loop { label, body: self.block() },
            While => {
                let branch = self.branch();
                ExprKind::While { label, branch: self.add(branch) }
            }
            _ => ExprKind::Checks { checked: word.symbol == sym::CHECKED, body: self.block() },
        }
    }

    pub(super) fn jump(&mut self) -> ExprKind {
        match self.bump().kind {
            Break => {
                let label = self.at(Ident).then(|| self.bump_name());
                if self.at_expr() && !self.at_line_start() && !self.at(OpenBrace) {
                    self.expected_with("`;`", |error| {
                        error.with_help("a loop has no value: set a `var`, then `break`")
                    });
                }
                ExprKind::Break(label)
            }
            Continue => ExprKind::Continue(self.at(Ident).then(|| self.bump_name())),
            Become => ExprKind::Become(self.value()),
            Throw => ExprKind::Throw(self.value()),
            _ => ExprKind::Return((self.at_expr() && !(self.in_head && self.at(OpenBrace))).then(|| self.value())),
        }
    }

    /// Takes an `else`, unless it starts a `switch` arm.
    pub(super) fn eat_else(&mut self) -> bool {
        self.peek(1).kind != FatArrow && self.eat(Else)
    }

    fn conditional(&mut self) -> ExprKind {
        let begun = self.begin::<Branch>();
        let otherwise = loop {
            let branch = self.branch();
            self.push(branch);
            if !self.eat_else() {
                break None;
            } else if !self.eat(If) {
                break Some(self.block());
            }
        };
        ExprKind::If { branches: self.finish(begun), otherwise }
    }

    fn branch(&mut self) -> Branch {
        let (mut binding, mut ty) = (None, None);
        if self.eat(Let) {
            (binding, ty) = (Some(self.name()), self.annotation());
            if matches!(self.token.kind, Dot | OpenParen) {
                let help = "this `let` tests for null or for a type; take a union apart with `switch`";
                self.expected_with("`=`", |error| error.with_help(help));
            }
            self.expect(Assign);
        }
        let condition = self.with_head(true, Self::value);
        if self.at(Assign) {
            self.misspelt("==");
            self.lost = true;
        }
        Branch { binding, ty, condition, body: self.block() }
    }

    fn for_loop(&mut self, label: Option<IdentId>) -> ExprKind {
        if self.at(OpenParen) {
            let help = "write `for i, x in items` for an index; take a tuple apart with `let` in the body";
            self.expected_with("a name", |error| error.with_help(help));
        }
        let first = self.name();
        let (index, item) = if self.eat(Comma) { (Some(first), self.name()) } else { (None, first) };
        self.expect(In);
        let source = self.values();
        let for_loop = ForLoop { index, item, source, body: self.block() };
        ExprKind::For { label, for_loop: self.add(for_loop) }
    }

    /// A value or a range.
    fn values(&mut self) -> Values {
        let start = self.with_head(true, Self::value);
        if !matches!(self.token.kind, DotDot | DotDotEq) {
            return Values::Expr(start);
        }
        let dots = self.bump();
        let end = self.with_head(true, Self::value);
        Values::Range { start, end, inclusive: dots.kind == DotDotEq, at: dots.range.start }
    }

    fn switch(&mut self) -> ExprKind {
        let value = self.with_head(true, Self::value);
        let begun = self.begin::<Arm>();
        self.body(|parser| {
            let start = parser.position;
            let arm = parser.arm();
            parser.push(arm);
            if parser.lost {
                parser.skip_statement(start, Comma);
            }
        });
        ExprKind::Switch { value, arms: self.finish(begun) }
    }

    fn arm(&mut self) -> Arm {
        let begun = self.begin::<Pattern>();
        loop {
            let start = self.start();
            let kind = self.pattern();
            self.push(Pattern { kind, range: self.since(start) });
            if self.lost || !self.eat(Comma) || self.at(FatArrow) {
                break;
            }
        }
        let patterns = self.finish(begun);
        if self.at(Colon) {
            self.misspelt("=>");
            self.token.kind = FatArrow;
        }
        self.expect(FatArrow);
        let body = self.action();
        if !self.eat(Comma) && !self.at(CloseBrace) && !self.node(body).kind.is_block_like() {
            let gap = self.gap();
            if self.at(Semicolon) {
                self.misspelt(",");
                self.bump();
            } else if self.at_line_start() {
                self.expected_with("`,` or `}`", |error| error.with_fix("add a comma", gap, ","));
                self.lost &= !self.at(Else);
            } else {
                self.expected("`,` or `}`");
            }
        }
        Arm { patterns, body }
    }

    fn pattern(&mut self) -> PatternKind {
        if self.at(Else) || self.at_word(sym::UNDERSCORE) {
            self.bump();
            return PatternKind::Else;
        }
        let values = self.values();
        let (Values::Expr(first) | Values::Range { start: first, .. }) = values;
        if let Values::Range { end, .. } = values {
            self.check_no_bar(end);
        }
        self.check_no_bar(first);
        match (values, self.node(first).kind) {
            (Values::Expr(_), ExprKind::Call { callee, args }) => {
                PatternKind::Case { case: callee, bindings: self.bindings(args) }
            }
            _ => PatternKind::Values(values),
        }
    }

    /// `1 | 2` would match 3, which nobody means.
    fn check_no_bar(&mut self, pattern: ExprId) {
        if let tree::Expr { kind: ExprKind::Binary { op: BinaryOp::BitOr, .. }, at, .. } = *self.node(pattern) {
            let bar = lexer::token_at(self.source.text(), at);
            let error = self.error(codes::BAR_IN_PATTERN, bar, "patterns are separated by `,`, not `|`");
            self.report(error.with_fix("write a comma", self.span(bar), ","));
        }
    }

    /// Reads the arguments of a call again as the names that a pattern binds.
    fn bindings(&mut self, args: List<ExprId>) -> List<IdentId> {
        let begun = self.begin::<IdentId>();
        for arg in args.ids() {
            match *self.node(*self.node(arg)) {
                tree::Expr { kind: ExprKind::Name(name), .. } => self.push(name),
                tree::Expr { kind: ExprKind::Error, .. } => {}
                tree::Expr { range, .. } => {
                    let error = self.error(codes::UNEXPECTED_TOKEN, range, "expected a name or `_`");
                    self.report(error.with_help("patterns do not nest: bind the value, then test it"));
                }
            }
        }
        self.finish(begun)
    }

    fn try_catch(&mut self) -> ExprKind {
        let body = self.block();
        let begun = self.begin::<tree::Catch>();
        if !self.at(Catch) {
            self.expected("`catch`");
        }
        while self.at(Catch) {
            let start = self.bump().range.start;
            let kind = if self.at(OpenBrace) { CatchKind::All(None) } else { self.caught() };
            let catch = tree::Catch { kind, range: self.since(start), body: self.block() };
            self.push(catch);
        }
        ExprKind::Try { body, catches: self.finish(begun) }
    }

    fn caught(&mut self) -> CatchKind {
        let caught = self.with_head(true, Self::value);
        match self.node(caught).kind {
            ExprKind::Name(name) => CatchKind::All(Some(name)),
            ExprKind::Call { callee, args } => CatchKind::Tag { tag: callee, bindings: self.bindings(args) },
            _ => {
                let error =
                    self.error(codes::UNEXPECTED_TOKEN, self.node(caught).range, "expected `Tag(...)` or a name");
                self.report(error.with_note("a tag always takes parentheses"));
                CatchKind::All(None)
            }
        }
    }
}
