//! Types.

use super::list::Shape;
use super::writer::Writer;
use crate::{IdentId, List, TypeId, TypeKind};

impl Writer<'_> {
    pub(super) fn ty(&mut self, id: TypeId) {
        let (tree, ty) = (self.tree, self.tree[id]);
        self.parenthesised(ty.range.start, |writer| match ty.kind {
            TypeKind::Path { segments, args } => {
                writer.path(segments);
                if writer.at < ty.range.end as usize {
                    writer.type_args(args);
                }
            }
            TypeKind::Ref { nullable, target } => writer.pointer("&", nullable, false, target),
            TypeKind::Pointer { nullable, mutable, target } => writer.pointer("*", nullable, mutable, target),
            TypeKind::Nullable(target) => writer.pointer("?", false, false, target),
            TypeKind::GcArray { mutable, element } => {
                writer.pointer("[", false, mutable, element);
                writer.put("]");
            }
            TypeKind::FixedArray { len, element } => {
                writer.put("[");
                writer.expr(len);
                writer.pointer("]", false, false, element);
            }
            TypeKind::Slice { mutable, element } => {
                writer.put("[");
                writer.pointer("]", false, mutable, element);
            }
            TypeKind::Func { params, result } => {
                writer.put("func");
                writer.list(Shape::PARENS, &tree[params], Self::ty);
                writer.result(result);
            }
            TypeKind::Tuple(elements) => writer.list(Shape::TUPLE, &tree[elements], Self::ty),
            TypeKind::Error => unreachable!("a file with errors is not formatted"),
        });
    }

    /// Writes something that begins at `start`, with any parentheses around it, of which the tree has no trace.
    pub(super) fn parenthesised(&mut self, start: u32, contents: impl FnOnce(&mut Self)) {
        let mut count = 0;
        while self.at < start as usize {
            self.put("(");
            count += 1;
        }
        contents(self);
        (0..count).for_each(|_| self.put(")"));
    }

    /// `sign`, `?` and `mut` as far as they are there, and a type.
    pub(super) fn pointer(&mut self, sign: &str, nullable: bool, mutable: bool, target: TypeId) {
        self.put(sign);
        if nullable {
            self.put("?");
        }
        if mutable {
            self.word("mut");
        }
        self.ty(target);
    }

    pub(super) fn path(&mut self, segments: List<IdentId>) {
        for (index, &segment) in self.tree[segments].iter().enumerate() {
            if index > 0 {
                self.put(".");
            }
            self.name(segment);
        }
    }

    /// `<args>`, with the `::` before it if there is one.
    pub(super) fn type_args(&mut self, args: List<TypeId>) {
        if self.sees("::") {
            self.put("::");
        }
        self.unbroken(["<", ">"], &self.tree[args], Self::ty);
    }

    /// `: mut ty`.
    pub(super) fn stated_type(&mut self, mutable: bool, ty: TypeId) {
        self.word(":");
        if mutable {
            self.word("mut");
        }
        self.ty(ty);
    }

    pub(super) fn annotation(&mut self, ty: Option<TypeId>) {
        if let Some(ty) = ty {
            self.stated_type(false, ty);
        }
    }

    pub(super) fn result(&mut self, ty: Option<TypeId>) {
        if let Some(ty) = ty {
            self.spaced("->");
            self.ty(ty);
        }
    }
}
