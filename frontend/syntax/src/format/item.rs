//! Items.

use super::control::Body;
use super::list::Shape;
use super::printer::{Gap, Style};
use super::writer::Writer;
use crate::lexer::token_at;
use crate::{Constant, ExprId, Field, Func, IdentId, Item, ItemKind, Limits, List, Param, Text, UseNames, UseSource};

impl Writer<'_> {
    pub(super) fn item(&mut self, item: &Item) {
        let tree = self.tree;
        while self.at < tree[item.name].range.start as usize {
            self.put_until(token_at(self.text, self.at as u32).end);
            self.space();
        }
        self.name(item.name);
        match item.import {
            Some(import) => self.group(Style::Plain, |writer| {
                writer.after_name(item.kind);
                writer.indented(|writer| {
                    writer.gap(Gap::Space);
                    writer.put("from");
                    writer.quoted(import.module);
                    writer.quoted(import.name);
                });
            }),
            None => self.after_name(item.kind),
        }
        if self.at < item.range.end as usize {
            self.put(";");
        }
    }

    fn after_name(&mut self, kind: ItemKind) {
        let tree = self.tree;
        match kind {
            ItemKind::Func(func) => self.function(func),
            ItemKind::Struct { generics, parent, fields } => {
                self.generics(generics);
                self.annotation(parent);
                self.rows(&tree[fields], Self::field);
            }
            ItemKind::Record { generics, fields } => {
                self.generics(generics);
                self.rows(&tree[fields], Self::field);
            }
            ItemKind::Union { generics, cases } => {
                self.generics(generics);
                self.rows(&tree[cases], |writer, case| {
                    writer.name(case.name);
                    if writer.sees("(") {
                        writer.list(Shape::PARENS, &tree[case.payload], Self::ty);
                    }
                });
            }
            ItemKind::Enum { repr, members } => {
                self.annotation(repr);
                self.rows(&tree[members], |writer, member| {
                    writer.name(member.name);
                    writer.initialiser(member.value);
                });
            }
            ItemKind::Alias { generics, ty } => {
                self.generics(generics);
                self.space();
                self.put("=");
                self.hang(|writer| writer.ty(ty));
            }
            ItemKind::Impl { generics, methods } => {
                self.generics(generics);
                self.realign();
                self.lines(&tree[methods], Self::item);
            }
            ItemKind::Const(constant) | ItemKind::Param(constant) => self.constant(constant),
            ItemKind::Global(variable) | ItemKind::Static(variable) | ItemKind::ThreadLocal(variable) => {
                self.stated_type(variable.mutable, variable.ty);
                self.initialiser(variable.value);
            }
            ItemKind::Memory(limits) => self.limits(limits),
            ItemKind::Table { limits, element, init } => {
                self.limits(limits);
                self.stated_type(false, element);
                self.initialiser(init);
            }
            ItemKind::Tag { params } => self.list(Shape::PARENS, &tree[params], Self::param),
            ItemKind::Export { alias: Some(alias), .. } => {
                self.spaced("as");
                self.quoted(alias);
            }
            ItemKind::Export { alias: None, .. } | ItemKind::Start => {}
            ItemKind::Use { source, names } => self.use_tail(source, names),
            ItemKind::Test { title, body } => {
                self.quoted(title);
                self.body(body.block, Body::Lines);
            }
        }
    }

    fn function(&mut self, func: Func) {
        self.generics(func.generics);
        let receiver = func.receiver.map(|_| None);
        let params: Vec<_> = receiver.into_iter().chain(self.tree[func.params].iter().map(Some)).collect();
        // With the result in their group, the parameters break before it does.
        self.group(Style::Plain, |writer| {
            writer.elements(Shape::PARENS, &params, |writer, param| match param {
                Some(&param) => writer.param(param),
                None => writer.put("self"),
            });
            writer.result(func.result);
        });
        if let Some(body) = func.body {
            self.body(body.block, Body::Lines);
        }
    }

    fn generics(&mut self, generics: List<IdentId>) {
        if self.sees("<") {
            self.unbroken(["<", ">"], &self.tree[generics], Self::name);
        }
    }

    fn rows<T: Copy>(&mut self, rows: &[T], row: impl FnMut(&mut Self, T)) {
        self.realign();
        self.list(Shape::ROWS, rows, row);
    }

    /// Writes each element on a line of its own, between braces.
    pub(super) fn lines<T>(&mut self, elements: &[T], mut element: impl FnMut(&mut Self, &T)) {
        self.group(Style::Plain, |writer| {
            writer.put("{");
            if !elements.is_empty() || writer.has_line_comment() {
                writer.inside_braces(Gap::Line, |writer| {
                    for next in elements {
                        writer.new_line();
                        element(writer, next);
                    }
                });
            }
            writer.put("}");
        });
    }

    fn param(&mut self, param: Param) {
        self.name(param.name);
        self.stated_type(false, param.ty);
    }

    fn field(&mut self, field: Field) {
        self.name(field.name);
        self.stated_type(field.mutable, field.ty);
    }

    pub(super) fn constant(&mut self, constant: Constant) {
        self.annotation(constant.ty);
        self.initialiser(Some(constant.value));
    }

    pub(super) fn initialiser(&mut self, value: Option<ExprId>) {
        if let Some(value) = value {
            self.space();
            self.put("=");
            self.hang(|writer| writer.expr(value));
        }
    }

    fn limits(&mut self, limits: Limits) {
        let sizes: Vec<_> = [limits.min].into_iter().chain(limits.max).collect();
        self.unbroken(["(", ")"], &sizes, Self::expr);
    }

    fn quoted(&mut self, text: Text) {
        self.space();
        self.put_until(text.range.end);
    }

    fn use_tail(&mut self, source: UseSource, names: UseNames) {
        self.space();
        match source {
            UseSource::File(path) => self.quoted(path),
            UseSource::Path(path) => self.path(path),
        }
        match names {
            UseNames::Whole { alias } => self.alias(alias),
            UseNames::Some(names) => {
                self.put(".");
                self.list(Shape::NAMES, &self.tree[names], |writer, used| {
                    writer.name(used.name);
                    writer.alias(used.alias);
                });
            }
        }
    }

    fn alias(&mut self, alias: Option<IdentId>) {
        if let Some(alias) = alias {
            self.spaced("as");
            self.name(alias);
        }
    }
}
