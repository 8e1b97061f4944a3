//! Types.

use super::cursor::Parser;
use crate::BinaryOp::{BitAnd, Ge, Gt, Lt, Mul, Shr};
use crate::TokenKind::{self, *};
use crate::tree::{IdentId, List, Type, TypeId, TypeKind};
use crate::{codes, sym};

/// How many tokens are read ahead to tell one form of type from another.
const MAX_LOOKAHEAD: usize = 256;

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> TypeId {
        self.type_in(false)
    }

    /// The type after `as` or `is`, which a comparison may follow.
    pub(super) fn cast_type(&mut self) -> TypeId {
        self.type_in(true)
    }

    pub(super) fn annotation(&mut self) -> Option<TypeId> {
        self.eat(Colon).then(|| self.ty())
    }

    pub(super) fn type_args(&mut self) -> List<TypeId> {
        self.delimited(Op(Lt), Op(Gt), Self::ty)
    }

    pub(super) fn add_type(&mut self, kind: TypeKind, start: u32) -> TypeId {
        self.add(Type { kind, range: self.since(start) })
    }

    fn type_in(&mut self, in_cast: bool) -> TypeId {
        self.nested(|parser| parser.type_form(in_cast))
    }

    fn type_form(&mut self, in_cast: bool) -> TypeId {
        let start = self.start();
        let kind = match self.token.kind {
            Ident => {
                let builtin = (sym::I8..=sym::EXN).contains(&self.token.symbol);
                let segments = self.path();
                let has_args = self.eat(ColonColon) || self.at(Op(Lt)) && (!in_cast || !builtin && self.at_type_args());
                TypeKind::Path { segments, args: if has_args { self.type_args() } else { List::EMPTY } }
            }
            Op(BitAnd) => {
                self.bump();
                let nullable = self.eat(Question);
                if self.at(Mut) {
                    let error = self.error(codes::UNEXPECTED_TOKEN, self.token.range, "a reference takes no `mut`");
                    self.report(error.with_note("each field or array says for itself whether it is `mut`"));
                    self.bump();
                }
                let target = match (self.token.kind, self.peek(1).kind) {
                    (OpenBracket, Ident) => self.nested(Self::gc_array),
                    _ => self.type_in(in_cast),
                };
                TypeKind::Ref { nullable, target }
            }
            Op(Mul) => {
                self.bump();
                TypeKind::Pointer {
                    nullable: self.eat(Question),
                    mutable: self.eat(Mut),
                    target: self.type_in(in_cast),
                }
            }
            Question => {
                self.bump();
                TypeKind::Nullable(self.type_in(in_cast))
            }
            OpenBracket if self.at_gc_array() => return self.gc_array(),
            OpenBracket => {
                self.bump();
                if self.eat(CloseBracket) {
                    TypeKind::Slice { mutable: self.eat(Mut), element: self.type_in(in_cast) }
                } else {
                    let len = self.with_head(false, Self::value);
                    self.expect(CloseBracket);
                    TypeKind::FixedArray { len, element: self.type_in(in_cast) }
                }
            }
            Func => {
                self.bump();
                let params = self.delimited(OpenParen, CloseParen, Self::ty);
                TypeKind::Func { params, result: self.eat(Arrow).then(|| self.type_in(in_cast)) }
            }
            OpenParen => {
                let elements = self.delimited(OpenParen, CloseParen, Self::ty);
                match self.parenthesised(elements) {
                    Some(inner) => return inner,
                    None => TypeKind::Tuple(elements),
                }
            }
            _ => {
                self.expected("a type");
                TypeKind::Error
            }
        };
        self.add_type(kind, start)
    }

    /// Names between dots.
    pub(super) fn path(&mut self) -> List<IdentId> {
        let begun = self.begin::<IdentId>();
        loop {
            let segment = self.name();
            self.push(segment);
            if !self.at(Dot) || self.peek(1).kind == OpenBrace {
                return self.finish(begun);
            }
            self.bump();
        }
    }

    fn gc_array(&mut self) -> TypeId {
        let start = self.bump().range.start;
        let kind = TypeKind::GcArray { mutable: self.eat(Mut), element: self.ty() };
        if self.at(Semicolon) {
            self.expected_with("`]`", |error| error.with_help("a fixed array's type is written `[N]T`"));
            self.bump();
            self.value();
        }
        self.expect(CloseBracket);
        self.add_type(kind, start)
    }

    /// Whether the `[` here starts `[T]` rather than `[N]T` or `[]T`.
    fn at_gc_array(&self) -> bool {
        match self.peek(1).kind {
            Mut | Op(BitAnd | Mul) | Question | OpenBracket => true,
            Ident | OpenParen => {
                let mut open = 0;
                let close = (0..MAX_LOOKAHEAD).find(|&ahead| {
                    let kind = self.peek(ahead).kind;
                    open += i32::from(kind == OpenBracket) - i32::from(kind == CloseBracket);
                    open == 0
                });
                close.is_some_and(|close| !starts_type(self.peek(close + 1).kind) && self.peek(close + 1).kind != Mut)
            }
            _ => false,
        }
    }

    /// Whether the `<` here opens a list of types that closes, so that `x as T < y` is a comparison.
    fn at_type_args(&self) -> bool {
        let mut open = 0;
        for ahead in 0..MAX_LOOKAHEAD {
            match self.peek(ahead).kind {
                Op(Lt) => open += 1,
                Op(Gt | Ge) => open -= 1,
                Op(Shr) => open -= 2,
                Mut | Dot | Comma | ColonColon | Arrow | Int | CloseParen | CloseBracket => {}
                kind if starts_type(kind) => {}
                _ => return false,
            }
            if open <= 0 {
                // No operand follows a type, so this `>` is a comparison too: `f(x as T < y, z > w)`.
                return !matches!(self.peek(ahead + 1).kind, Ident | Int | Float | Char | Builtin | OpenParen);
            }
        }
        true
    }
}

fn starts_type(kind: TokenKind) -> bool {
    matches!(kind, Ident | Op(BitAnd | Mul) | Question | OpenBracket | OpenParen | Func)
}
