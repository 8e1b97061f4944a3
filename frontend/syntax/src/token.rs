//! The kinds of token.

use reed_diag::TextRange;

use crate::{BinaryOp, Symbol};

/// A word, literal or sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it is.
    pub range: TextRange,
    /// The name of a word, or of a built-in without its `@` or `@wasm.`.
    pub(crate) symbol: Symbol,
}

macro_rules! token_kinds {
    (keywords { $($keyword:ident $word:literal)* } signs { $($sign:ident $text:literal)* }) => {
        /// What a token is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            /// A word that is not reserved.
            Ident,
            /// `@name`.
            Builtin,
            /// `@wasm.i32.add`, as one token.
            Wasm,
            /// An integer literal.
            Int,
            /// A float literal.
            Float,
            /// `'a'`.
            Char,
            /// A string literal, raw or not.
            Str,
            /// A binary operator, or one of `-`, `*`, `&`, `<` and `>` in another role.
            Op(BinaryOp),
            /// `+=` and its like.
            OpAssign(BinaryOp),
            /// Text that is no token, for which the lexer has reported an error.
            Invalid,
            /// The end of the text.
            End,
            $(#[doc = concat!("`", $word, "`.")] $keyword,)*
            $(#[doc = concat!("`", $text, "`.")] $sign,)*
        }

        /// The reserved words.
        pub const KEYWORDS: &[(&str, TokenKind)] = &[$(($word, TokenKind::$keyword)),*];

        impl TokenKind {
            /// The text of a reserved word, a sign or a plain operator.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Self::$keyword => Some($word),)*
                    $(Self::$sign => Some($text),)*
                    Self::Op(op) => Some(op.spelling()),
                    _ => None,
                }
            }

            /// Whether this is a reserved word.
            pub fn is_keyword(self) -> bool {
                matches!(self, $(Self::$keyword)|*)
            }
        }
    };
}

token_kinds! {
    keywords {
        As "as" Become "become" Break "break" Catch "catch" Const "const" Continue "continue" Defer "defer" Else "else"
        Enum "enum" False "false" For "for" Func "func" If "if" In "in" Is "is" Let "let" Loop "loop" Mut "mut"
        New "new" Null "null" Pub "pub" Return "return" Struct "struct" Switch "switch" Throw "throw" True "true"
        Try "try" Var "var" While "while"
    }
    signs {
        AsWrap "as%" AsSaturate "as|" OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{"
        CloseBrace "}" Comma "," Semicolon ";" Colon ":" ColonColon "::" Dot "." DotDot ".." DotDotEq "..=" Arrow "->"
        FatArrow "=>" Assign "=" Bang "!" Tilde "~" Question "?"
    }
}
