//! Reports syntax errors and finds the place to go on from.
//!
//! Line breaks and indentation mean nothing in a correct program. After an error they are the best evidence of what was
//! meant, so everything here may use them, and nothing here runs before an error is certain.

use reed_diag::{Code, Diagnostic, Span, TextRange};

use super::MAX_NESTING;
use super::cursor::Parser;
use crate::TokenKind::{self, *};
use crate::literal::Fault;
use crate::{Token, codes};

/// How much of a token a message quotes, and how much indentation is measured.
const MAX_QUOTED_CHARS: usize = 40;
const MAX_INDENT: usize = 1024;

impl Parser<'_> {
    pub(super) fn span(&self, range: TextRange) -> Span {
        range.in_file(self.file)
    }

    /// The empty span after the last token taken.
    pub(super) fn gap(&self) -> Span {
        self.span(self.since(self.previous_end))
    }

    pub(super) fn error(&self, code: &'static Code, range: TextRange, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(self.span(range))
    }

    /// Records an error after which the parser still knows where it is.
    #[cold]
    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        if !self.lost && !self.abandoned {
            self.diagnostics.push(diagnostic);
        }
    }

    #[cold]
    pub(super) fn report_literal(&mut self, token: Token, fault: Fault) {
        let (start, Fault { code, message, help, bytes }) = (token.range.start, fault);
        let error = self.error(code, TextRange::new(start + bytes.start as u32, start + bytes.end as u32), message);
        self.report(if help.is_empty() { error } else { error.with_help(help) });
    }

    /// Reports that the next token is not `what`, and marks the parser as lost.
    #[cold]
    pub(super) fn expected(&mut self, what: &str) {
        self.expected_with(what, |error| error);
    }

    #[cold]
    pub(super) fn expected_with(&mut self, what: &str, advise: impl FnOnce(Diagnostic) -> Diagnostic) {
        if !self.lost {
            self.report(if self.at(Invalid) { self.invalid_token() } else { advise(self.unexpected(what)) });
            self.lost = true;
        }
    }

    #[cold]
    pub(super) fn expected_one_of(&mut self, kinds: &[TokenKind]) {
        let spellings: Vec<_> = kinds.iter().filter_map(|kind| kind.spelling()).collect();
        self.expected(&format!("`{}`", spellings.join("` or `")));
    }

    /// Reports that the next token stands where `replacement` should, which the caller then takes it for.
    #[cold]
    pub(super) fn misspelt(&mut self, replacement: &str) {
        let (quoted, span) = (format!("`{replacement}`"), self.span(self.token.range));
        let space = if replacement.ends_with('>') && self.previous_end == span.start { " " } else { "" };
        self.report(self.unexpected_at(&quoted, span).with_fix(
            format!("write {quoted}"),
            span,
            [space, replacement].concat(),
        ));
    }

    /// When the next token is on a later line, the fault is more often something missing from the end of this one.
    fn unexpected(&self, what: &str) -> Diagnostic {
        let is_boundary = self.position == self.item_start
            || matches!(self.tokens[self.position - 1].kind, Semicolon | OpenBrace | CloseBrace | Comma);
        let blame_gap = self.position > 0 && (self.at(End) || self.at_line_start() && !is_boundary);
        self.unexpected_at(what, if blame_gap { self.gap() } else { self.span(self.token.range) })
    }

    fn unexpected_at(&self, what: &str, span: Span) -> Diagnostic {
        Diagnostic::error(codes::UNEXPECTED_TOKEN, format!("expected {what}, found {}", self.describe_token())).at(span)
    }

    fn describe_token(&self) -> String {
        match self.token.kind {
            End => "the end of the file".into(),
            Str => "a string".into(),
            _ => format!("`{:.MAX_QUOTED_CHARS$}`", self.text(self.token)),
        }
    }

    fn invalid_token(&self) -> Diagnostic {
        let (text, start) = (self.text(self.token), self.start());
        let unterminated = |what: &str, opener: u32| {
            self.error(codes::UNTERMINATED, TextRange::new(start, start + opener), format!("unterminated {what}"))
        };
        let first = text.chars().next().unwrap_or_default();
        let lookalike = match first {
            '"' => return unterminated("string", 1),
            'r' => return unterminated("raw string", 2),
            '/' => return unterminated("comment", 2).with_note("block comments nest, so each `/*` needs its own `*/`"),
            '\'' if text.len() > 2 => return unterminated("character literal", 1).with_note("a label takes no quote"),
            '\'' => return unterminated("character literal", 1),
            '“' | '”' | '„' => Some("\""),
            '‘' | '’' => Some("'"),
            '–' | '—' | '−' => Some("-"),
            '；' | '\u{37e}' => Some(";"),
            '，' => Some(","),
            _ => first.is_whitespace().then_some(" "),
        };
        let message = format!("unknown character `{}` (U+{:04X})", first.escape_debug(), u32::from(first));
        let error = self.error(codes::UNKNOWN_CHARACTER, self.token.range, message);
        match lookalike {
            Some(plain) => error.with_fix(format!("write a plain `{plain}`"), self.span(self.token.range), plain),
            None => error,
        }
    }

    /// Whether the next token is a reserved word used as a name, which is then reported.
    pub(super) fn reserved_word_as_name(&mut self) -> bool {
        let next = self.peek(1).kind;
        let is_name = self.token.kind.is_keyword()
            && (matches!(next, Colon | Assign | Comma | CloseParen) || next == OpenParen && !self.at_line_start());
        if is_name {
            let message = format!("expected a name, found the reserved word {}", self.describe_token());
            self.report(self.error(codes::UNEXPECTED_TOKEN, self.token.range, message));
        }
        is_name
    }

    /// Takes the `;` that ends a statement or item.
    #[inline]
    pub(super) fn semicolon(&mut self) {
        if self.eat(Semicolon) {
            self.lost = false;
        } else {
            self.missing_semicolon();
        }
    }

    #[cold]
    fn missing_semicolon(&mut self) {
        if self.at(End)
            || self.at(CloseBrace)
            || self.at_statement_keyword()
            || self.at_line_start() && !self.at(Invalid)
        {
            let message = format!("expected `;`, found {}", self.describe_token());
            let error = Diagnostic::error(codes::MISSING_SEMICOLON, message).at(self.gap());
            self.report(error.with_fix("add a semicolon", self.gap(), ";"));
            self.lost |= !self.at_expr() && !self.at_statement_keyword() && !self.at_item();
        } else if self.text(self.token) == "?" {
            let help = "choose a value with `if c { a } else { b }`, or replace null with `??`";
            self.expected_with("`;`", |error| error.with_help(help));
        } else {
            self.expected("`;`");
        }
    }

    /// Reports nesting beyond the limit and skips the rest of the file.
    #[cold]
    pub(super) fn abandon(&mut self) {
        let message = format!("nesting is deeper than the limit of {MAX_NESTING}");
        self.report(self.error(codes::NESTING_TOO_DEEP, self.token.range, message));
        self.abandoned = true;
        self.position = self.tokens.len() - 1;
        self.token = self.tokens[self.position];
    }

    /// Whether the next token is the first on its line.
    pub(super) fn at_line_start(&self) -> bool {
        self.position == 0 || self.source.slice(TextRange::new(self.previous_end, self.start())).contains('\n')
    }

    /// The indentation of the line with the token at `position`.
    fn indent(&self, position: usize) -> usize {
        let line = self.source.line_text(self.source.line_column(self.tokens[position].range.start).line);
        let margin = line.unwrap_or_default().bytes().take(MAX_INDENT).take_while(|byte| matches!(byte, b' ' | b'\t'));
        margin.map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
    }

    /// Whether the next token starts a line that is indented no more than that of the token at `position`.
    fn at_level_of(&self, position: usize) -> bool {
        self.at_line_start() && self.indent(self.position) <= self.indent(position)
    }

    /// Whether the current item seems to be over, whatever brackets are still open.
    pub(super) fn at_next_item(&self) -> bool {
        self.at(End) || (self.at_item() || self.at(Const)) && self.at_level_of(self.item_start)
    }

    fn at_statement_keyword(&self) -> bool {
        matches!(self.token.kind, Let | Var | Defer | Return | While | For | Loop | Break | Continue | Throw | Become)
    }

    /// Skips tokens until `stop` holds, which is told how many of the skipped brackets are still open.
    fn skip_until(&mut self, stop: impl Fn(&Self, u32) -> bool) {
        let mut open = 0u32;
        while !self.at_next_item() && !stop(self, open) {
            match self.bump().kind {
                OpenParen | OpenBracket | OpenBrace => open += 1,
                CloseParen | CloseBracket | CloseBrace => open = open.saturating_sub(1),
                _ => {}
            }
        }
    }

    /// Handles a list element, begun at `element`, that has no `,` or `close` after it. Says whether the list goes on.
    #[cold]
    pub(super) fn recover_in_list(&mut self, close: TokenKind, element: usize) -> bool {
        let (was_lost, gap) = (self.lost, self.gap());
        let what = format!("`,` or `{}`", close.spelling().unwrap_or_default());
        if close == CloseBrace && !was_lost && self.position > element {
            if self.at_next_item() {
                self.unclosed_brace();
                return false;
            } else if self.at(Semicolon) && self.at_level_of_element(element) {
                self.misspelt(",");
                return self.eat(Semicolon);
            } else if self.at_expr() && self.at_line_start() && self.indent(self.position) == self.indent(element) {
                self.report(self.unexpected_at(&what, gap).with_fix("add a comma", gap, ","));
                return true;
            }
        }
        self.expected(&what);
        self.skip_until(|parser, open| match parser.token.kind {
            Comma | Semicolon | CloseParen | CloseBracket | CloseBrace => open == 0,
            OpenBrace => open == 0 && close != CloseBrace,
            kind => open == 0 && (kind == close || parser.at_statement_keyword()),
        });
        let goes_on = self.eat(Comma) || self.at(close);
        self.lost &= !(goes_on && close == CloseBrace);
        goes_on
    }

    /// Whether the token after the next one closes a list in braces, or lines up with its element at `element`.
    fn at_level_of_element(&self, element: usize) -> bool {
        let next = self.peek(1).kind;
        next == CloseBrace || next == Ident && self.indent(self.position + 1) == self.indent(element)
    }

    /// Takes the `{` of a body. If the head before it was faulty, looks for the `{` further along the line.
    #[inline]
    pub(super) fn open_body(&mut self) -> bool {
        if !self.at(OpenBrace) {
            self.find_body();
        }
        let found = self.eat(OpenBrace);
        self.lost &= !found;
        found
    }

    #[cold]
    fn find_body(&mut self) {
        self.expected("`{`");
        self.skip_until(|parser, _| {
            matches!(parser.token.kind, OpenBrace | CloseBrace | Semicolon) || parser.at_line_start()
        });
    }

    /// Skips the rest of a faulty statement or `switch` arm that began at `start` and ends with `terminator`.
    #[cold]
    pub(super) fn skip_statement(&mut self, start: usize, terminator: TokenKind) {
        if self.position == start {
            self.bump();
        }
        self.skip_until(|parser, open| match parser.token.kind {
            CloseBrace if parser.at_line_start() => {
                let (own, statement) = (parser.indent(parser.position), parser.indent(start));
                own < statement || own == statement && open == 0 && parser.indent(start - 1) == own
            }
            CloseBrace => open == 0,
            CloseParen | CloseBracket | Else | Catch => false,
            kind => open == 0 && kind == terminator || parser.at_level_of(start),
        });
        self.eat(terminator);
        self.lost = self.at_next_item();
    }

    /// Skips the rest of a faulty item. In an `impl`, `container` is the position at which that began.
    #[cold]
    pub(super) fn skip_item(&mut self, container: Option<usize>) {
        if self.position == self.item_start {
            self.bump();
        }
        self.skip_until(|parser, open| match container {
            Some(start) if parser.at(CloseBrace) => parser.at_level_of(start) || open == 0 && !parser.at_line_start(),
            _ => open == 0 && !parser.at_line_start() && parser.at_item() && parser.follows_terminator(),
        });
        self.lost = self.at(End);
    }

    fn follows_terminator(&self) -> bool {
        matches!(self.tokens[self.position - 1].kind, Semicolon | CloseBrace)
    }

    /// Reports that the current item ends here with a `{` still open.
    #[cold]
    pub(super) fn unclosed_brace(&mut self) {
        if self.unclosed_at.replace(self.position) != Some(self.position) && !self.lost && !self.abandoned {
            // The innermost open brace is to blame, unless an earlier one took a `}` that is indented less than it is.
            let mut open = Vec::new();
            for position in self.item_start..self.position {
                match (self.tokens[position].kind, open.last()) {
                    (OpenBrace, _) => open.push(position),
                    (CloseBrace, Some(&opener)) if self.indent(position) < self.indent(opener) => break,
                    (CloseBrace, _) => _ = open.pop(),
                    _ => {}
                }
            }
            let culprit = self.tokens[open.pop().unwrap_or(self.item_start)].range;
            let error = self.error(codes::UNCLOSED_BRACE, culprit, "this `{` is never closed");
            self.report(error.with_secondary(self.gap(), format!("expected `}}` before {}", self.describe_token())));
        }
        self.lost = true;
    }
}
