//! Types as they are written.
#![allow(missing_docs, reason = "a variant's comment shows its syntax, with its fields by name")]

use reed_diag::TextRange;

use super::{ExprId, Id, IdentId, List};

/// The id of a [`Type`].
pub type TypeId = Id<Type>;

/// A written type. Parentheses around one type leave no node.
#[derive(Clone, Copy, Debug)]
pub struct Type {
    /// Its form.
    pub kind: TypeKind,
    /// Its text.
    pub range: TextRange,
}

/// The forms of a type. The parser accepts any nesting of them, such as `&i32` or a bare `func()`.
#[derive(Clone, Copy, Debug)]
pub enum TypeKind {
    /// `a.b.Name<args>`, built-in types included. `segments` is never empty.
    Path { segments: List<IdentId>, args: List<TypeId> },
    /// `&target` or `&?target`.
    Ref { nullable: bool, target: TypeId },
    /// `*target`, `*mut target`, `*?target` or `*?mut target`.
    Pointer { nullable: bool, mutable: bool, target: TypeId },
    /// `?T`.
    Nullable(TypeId),
    /// `[element]` or `[mut element]`: what a GC array reference points to.
    GcArray { mutable: bool, element: TypeId },
    /// `[len]element`.
    FixedArray { len: ExprId, element: TypeId },
    /// `[]element` or `[]mut element`.
    Slice { mutable: bool, element: TypeId },
    /// `func(params) -> result`: what a function reference points to.
    Func { params: List<TypeId>, result: Option<TypeId> },
    /// `()`, `(A,)` or `(A, B)`.
    Tuple(List<TypeId>),
    /// A syntax error, already reported.
    Error,
}
