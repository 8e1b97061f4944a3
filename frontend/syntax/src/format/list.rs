//! Lists between brackets.

use super::printer::{Gap, Op, Style};
use super::writer::Writer;

/// A list's brackets and how it is laid out.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    open: &'static str,
    close: &'static str,
    /// What is just inside the brackets.
    padding: Gap,
    /// What follows a comma.
    between: Gap,
    /// Whether one element needs a comma, to be a tuple.
    is_tuple: bool,
}

impl Shape {
    pub(super) const PARENS: Self =
        Self { open: "(", close: ")", padding: Gap::Nothing, between: Gap::Space, is_tuple: false };
    pub(super) const TUPLE: Self = Self { is_tuple: true, ..Self::PARENS };
    pub(super) const BRACKETS: Self = Self { open: "[", close: "]", ..Self::PARENS };
    pub(super) const BRACES: Self = Self { open: "{", close: "}", padding: Gap::Space, ..Self::PARENS };
    /// The names of a `use`.
    pub(super) const NAMES: Self = Self { padding: Gap::Nothing, between: Gap::Fill, ..Self::BRACES };
    /// The fields, members or cases of a type.
    pub(super) const ROWS: Self = Self { padding: Gap::Line, between: Gap::Line, ..Self::BRACES };

    /// This shape with as many elements on a line as fit.
    pub(super) fn filled(self) -> Self {
        Self { between: Gap::Fill, ..self }
    }
}

impl Writer<'_> {
    /// Writes a list as a group of its own.
    pub(super) fn list<T: Copy>(&mut self, shape: Shape, elements: &[T], element: impl FnMut(&mut Self, T)) {
        self.group(Style::Plain, |writer| writer.elements(shape, elements, element));
    }

    /// Writes a list that breaks with the group around it.
    pub(super) fn elements<T: Copy>(&mut self, shape: Shape, elements: &[T], mut element: impl FnMut(&mut Self, T)) {
        self.put(shape.open);
        if !elements.is_empty() || self.has_line_comment() {
            self.indented(|writer| {
                for (index, &next) in elements.iter().enumerate() {
                    match if index == 0 { shape.padding } else { shape.between } {
                        Gap::Line => writer.new_line(),
                        gap => writer.gap(gap),
                    }
                    element(writer, next);
                    if index + 1 < elements.len() {
                        writer.comma();
                    } else {
                        writer.drop_comma();
                        writer.push(if shape.is_tuple && index == 0 { Op::Comma } else { Op::TrailingComma });
                    }
                }
                if elements.is_empty() {
                    writer.gap(shape.padding);
                }
                writer.closing_comments();
            });
            self.gap(shape.padding);
        }
        self.put(shape.close);
    }

    /// Writes a list that never breaks, such as one of type arguments.
    pub(super) fn unbroken<T: Copy>(
        &mut self,
        [open, close]: [&str; 2],
        elements: &[T],
        mut element: impl FnMut(&mut Self, T),
    ) {
        self.put(open);
        for (index, &next) in elements.iter().enumerate() {
            if index > 0 {
                self.comma();
                self.space();
            }
            element(self, next);
        }
        self.skip_optional(",");
        self.put(close);
    }

    /// Writes a comma, whether or not the source has it, before any comment that ends the line.
    pub(super) fn comma(&mut self) {
        if self.sees(",") {
            self.inline_comments();
            self.skip(1);
        }
        self.push(Op::Comma);
    }

    /// Passes over the comma after a last element, and writes the comments that share a line with the closing bracket.
    fn drop_comma(&mut self) {
        self.inline_comments();
        self.skip_optional(",");
        self.inline_comments();
    }
}
