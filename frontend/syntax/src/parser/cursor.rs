//! The parser's state, and the steps that every rule is made of: taking tokens, adding nodes and reading lists.

use std::mem;
use std::sync::Arc;

use reed_diag::{Diagnostic, FileId, SourceFile, TextRange};

use super::{MAX_NESTING, PIECE_BYTES, Piece};
use crate::TokenKind::{self, *};
use crate::tree::{self, Arenas, Id, IdentId, List, Node, Tree};
use crate::{BinaryOp, Interner, Symbol, Token, sym, tokenize};

pub(super) struct Parser<'a> {
    pub(super) file: FileId,
    pub(super) source: &'a Arc<SourceFile>,
    names: Interner,
    pub(super) tokens: Vec<Token>,
    /// The index of `token`.
    pub(super) position: usize,
    /// The next token, or what is left of it when `>>` has closed one list.
    pub(super) token: Token,
    pub(super) previous_end: u32,
    pub(super) arenas: Arenas,
    /// The elements of the lists being read, innermost last. A finished list moves to `arenas` in one piece.
    pending: Arenas,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// Set by an error, until a place where the parser is sure of the grammar again. Errors in between are dropped.
    pub(super) lost: bool,
    /// Set when the nesting limit has ended the parse.
    pub(super) abandoned: bool,
    /// Whether a `{` here starts the body of an `if`, `while`, `for` or `switch` rather than a record literal.
    pub(super) in_head: bool,
    /// The position of the first token of the innermost item.
    pub(super) item_start: usize,
    /// Where a missing `}` was last noticed, so that the blocks around it do not report it again.
    pub(super) unclosed_at: Option<usize>,
    depth: u32,
}

impl<'a> Parser<'a> {
    pub(super) fn new(file: FileId, source: &'a Arc<SourceFile>, range: TextRange) -> Self {
        let mut names = Interner::new();
        let tokens = tokenize(source.text(), range, &mut names);
        let mut arenas = Arenas::default();
        arenas.exprs.reserve(tokens.len() * 2 / 3);
        arenas.idents.reserve(tokens.len() * 2 / 5);
        arenas.stmts.reserve(tokens.len() / 10);
        Self {
            file,
            source,
            names,
            position: 0,
            token: tokens[0],
            tokens,
            previous_end: range.start,
            arenas,
            pending: Arenas::default(),
            diagnostics: Vec::new(),
            lost: false,
            abandoned: false,
            in_head: false,
            item_start: 0,
            unclosed_at: None,
            depth: 0,
        }
    }

    pub(super) fn piece(mut self) -> Piece {
        let items = self.items();
        // A copy has no spare room, and the next piece gets these vectors while they are still in the cache.
        let arenas = if self.tokens.len() <= PIECE_BYTES { self.arenas.clone() } else { self.arenas };
        let tree = Tree { file: self.file, source: Arc::clone(self.source), items, arenas };
        Piece { tree, names: self.names, diagnostics: self.diagnostics }
    }

    /// The token `ahead` places after the next one.
    #[inline]
    pub(super) fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub(super) fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// Whether the next token is this contextual word.
    #[inline]
    pub(super) fn at_word(&self, word: Symbol) -> bool {
        self.at(Ident) && self.token.symbol == word
    }

    /// Where the next token starts.
    #[inline]
    pub(super) fn start(&self) -> u32 {
        self.token.range.start
    }

    /// From `start` to the end of the last token taken.
    #[inline]
    pub(super) fn since(&self, start: u32) -> TextRange {
        TextRange::new(start.min(self.previous_end), self.previous_end)
    }

    #[inline]
    pub(super) fn text(&self, token: Token) -> &'a str {
        self.source.slice(token.range)
    }

    /// Takes the next token. At the end, that stays the next token.
    #[inline]
    pub(super) fn bump(&mut self) -> Token {
        let token = self.token;
        if let Some(&next) = self.tokens.get(self.position + 1) {
            (self.token, self.position, self.previous_end) = (next, self.position + 1, token.range.end);
        }
        token
    }

    #[inline]
    pub(super) fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Takes a `kind`, or reports that it is missing.
    #[inline]
    pub(super) fn expect(&mut self, kind: TokenKind) -> bool {
        let found = self.eat(kind);
        if !found {
            self.expected_one_of(&[kind]);
        }
        found
    }

    /// Takes the `close` of a list. A `>` may be the front of `>>`, `>=` or `>>=`.
    #[inline]
    fn eat_closer(&mut self, close: TokenKind) -> bool {
        self.token.kind = match (close, self.token.kind) {
            (Op(BinaryOp::Gt), Op(BinaryOp::Shr)) => close,
            (Op(BinaryOp::Gt), Op(BinaryOp::Ge)) => Assign,
            (Op(BinaryOp::Gt), OpAssign(BinaryOp::Shr)) => Op(BinaryOp::Ge),
            _ => return self.eat(close),
        };
        self.token.range.start += 1;
        self.previous_end = self.start();
        true
    }

    #[inline]
    pub(super) fn add<T: Node>(&mut self, node: T) -> Id<T> {
        let arena = T::arena_mut(&mut self.arenas);
        arena.push(node);
        Id::new(arena.len() - 1)
    }

    #[inline]
    pub(super) fn node<T: Node>(&self, id: Id<T>) -> &T {
        &T::arena(&self.arenas)[id.index()]
    }

    /// Takes the next token as a name.
    #[inline]
    pub(super) fn bump_name(&mut self) -> IdentId {
        let Token { symbol, range, .. } = self.bump();
        self.add(tree::Ident { symbol, range })
    }

    #[inline]
    pub(super) fn name(&mut self) -> IdentId {
        if self.at(Ident) { self.bump_name() } else { self.missing_name() }
    }

    #[cold]
    fn missing_name(&mut self) -> IdentId {
        if self.reserved_word_as_name() {
            return self.bump_name();
        }
        self.expected("a name");
        self.add(tree::Ident { symbol: sym::MISSING, range: self.since(self.previous_end) })
    }

    /// Starts a list, to be filled by [`Self::push`] and ended by [`Self::finish`].
    #[inline]
    pub(super) fn begin<T: Node>(&self) -> usize {
        T::arena(&self.pending).len()
    }

    #[inline]
    pub(super) fn push<T: Node>(&mut self, element: T) {
        T::arena_mut(&mut self.pending).push(element);
    }

    #[inline]
    pub(super) fn finish<T: Node>(&mut self, begun: usize) -> List<T> {
        let (arena, pending) = (T::arena_mut(&mut self.arenas), T::arena_mut(&mut self.pending));
        let start = arena.len();
        arena.extend_from_slice(&pending[begun..]);
        pending.truncate(begun);
        List::new(start..arena.len())
    }

    /// `open`, elements between commas, and `close`.
    pub(super) fn delimited<T: Node>(
        &mut self,
        open: TokenKind,
        close: TokenKind,
        element: impl FnMut(&mut Self) -> T,
    ) -> List<T> {
        if self.expect(open) { self.list(close, element) } else { List::EMPTY }
    }

    /// Elements between commas, and `close`.
    #[inline]
    pub(super) fn list<T: Node>(&mut self, close: TokenKind, mut element: impl FnMut(&mut Self) -> T) -> List<T> {
        let begun = self.begin::<T>();
        self.each(close, |parser| {
            let node = element(parser);
            parser.push(node);
        });
        self.finish(begun)
    }

    /// Calls `element` for each element of a list, and takes the commas and `close`.
    #[inline]
    pub(super) fn each(&mut self, close: TokenKind, mut element: impl FnMut(&mut Self)) {
        let in_head = mem::replace(&mut self.in_head, false);
        while !self.eat_closer(close) {
            let before = self.position;
            element(self);
            if self.eat_closer(close) || !(self.eat(Comma) || self.recover_in_list(close, before)) {
                break;
            }
        }
        self.in_head = in_head;
    }

    /// Runs `rule` with [`Self::in_head`] set to `in_head`.
    #[inline]
    pub(super) fn with_head<T>(&mut self, in_head: bool, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.in_head, in_head);
        let result = rule(self);
        self.in_head = outer;
        result
    }

    /// Runs `rule` one level deeper. Every cycle of rules passes through here.
    #[inline]
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth > MAX_NESTING {
            self.abandon();
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }
}
