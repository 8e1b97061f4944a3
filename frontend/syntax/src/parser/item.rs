//! Items.

use reed_diag::{TextRange, did_you_mean};

use super::cursor::Parser;
use crate::BinaryOp::{BitAnd, Gt, Lt};
use crate::TokenKind::*;
use crate::tree::{
    self, Attribute, AttributeKind, Body, Case, Constant, ExprId, ExternKind, Field, IdentId, Import, Item, ItemKind,
    Limits, List, Member, Param, Text, TypeId, UseName, UseNames, UseSource, Variable,
};
use crate::{Symbol, Token, codes, sym};

/// The contextual words that can start an item, when a name, a string or `func` follows.
const ITEM_WORDS: std::ops::RangeInclusive<Symbol> = sym::GLOBAL..=sym::START;

/// What stands before an item's main word, in any order.
#[derive(Clone, Copy)]
struct Modifiers {
    attributes: List<Attribute>,
    public: Option<TextRange>,
    export: Option<TextRange>,
    import: Option<TextRange>,
    start: Option<TextRange>,
}

impl Parser<'_> {
    pub(super) fn items(&mut self) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        while !self.at(End) {
            match (self.item(false), items.last_mut()) {
                (Some(item), _) => items.push(item),
                // Text that is no item is mostly the rest of the one before, cut off by a stray `}`.
                (None, Some(previous)) => previous.has_errors = true,
                (None, None) => {}
            }
            if self.lost {
                self.skip_item(None);
            }
        }
        items
    }

    /// Whether what starts here can only be an item.
    #[inline]
    pub(super) fn at_item(&self) -> bool {
        match self.token.kind {
            Struct | Enum | Pub => true,
            Func => self.peek(1).kind == Ident,
            Builtin => attribute_kind(self.token.symbol).is_some() && self.peek(1).kind != OpenBrace,
            Ident => ITEM_WORDS.contains(&self.token.symbol) && matches!(self.peek(1).kind, Ident | Str | Func | Pub),
            _ => false,
        }
    }

    pub(super) fn item(&mut self, in_impl: bool) -> Option<Item> {
        self.item_start = self.position;
        let (start, errors_before) = (self.start(), self.diagnostics.len());
        let modifiers = self.modifiers();
        if self.at(Ident) && matches!(self.text(self.token), "fn" | "fun" | "function" | "def") {
            self.misspelt("func");
            self.token.kind = Func;
        }
        let (word, extern_kind) = (self.token, extern_kind(self.token));
        if in_impl && word.kind != Func {
            self.expected("`func`");
            return None;
        }
        let is_contextual = word.kind == Ident && ITEM_WORDS.contains(&word.symbol) && word.symbol != sym::FROM;
        if !is_contextual && !matches!(word.kind, Func | Struct | Enum | Const) {
            self.not_an_item();
            return None;
        }
        if !self.at_word(sym::USE) && !self.at_word(sym::TEST) {
            self.bump();
        }
        let name = self.name();
        let ends_here = matches!(self.token.kind, Semicolon | As);
        let kind = match extern_kind {
            Some(kind) if ends_here && modifiers.export.is_some() => {
                ItemKind::Export { kind, alias: self.eat(As).then(|| self.quoted_name()) }
            }
            Some(ExternKind::Func) if ends_here && modifiers.start.is_some() => ItemKind::Start,
            Some(ExternKind::Func) => ItemKind::Func(self.function(modifiers, in_impl)),
            _ => self.definition(word, modifiers),
        };
        let import = modifiers.import.and(extern_kind).filter(|_| !ends_here).map(|_| self.origin());
        if matches!(kind, ItemKind::Export { .. } | ItemKind::Start | ItemKind::Alias { .. } | ItemKind::Use { .. })
            || extern_kind.is_some() && !matches!(kind, ItemKind::Func(tree::Func { body: Some(_), .. }))
            || matches!(kind, ItemKind::Static(_) | ItemKind::ThreadLocal(_))
        {
            self.semicolon();
        }
        self.check_modifiers(modifiers, &kind, extern_kind.filter(|_| !in_impl));
        Some(Item {
            kind,
            name,
            public: modifiers.public.is_some(),
            exported: modifiers.export.is_some() && !matches!(kind, ItemKind::Export { .. }),
            import,
            has_errors: self.lost || self.diagnostics.len() > errors_before,
            range: self.since(start),
        })
    }

    #[cold]
    fn not_an_item(&mut self) {
        const WORDS: &str = "func struct enum const global static threadlocal param memory table tag import export use \
                             type record union impl test start pub";
        let (token, span) = (self.token, self.span(self.token.range));
        let guess = did_you_mean(self.text(token), WORDS.split(' ')).filter(|_| token.kind == Ident);
        self.expected_with("an item, such as `func` or `struct`", |error| match (guess, token.kind) {
            (Some(word), _) => error.with_fix(format!("write `{word}`"), span, word),
            (_, Let | Var) => error.with_help("outside a function, use `const`, `global` or `static`"),
            (_, CloseBrace) => error.with_note("this `}` closes nothing"),
            _ => error,
        });
    }

    fn modifiers(&mut self) -> Modifiers {
        let mut found = Modifiers { attributes: List::EMPTY, public: None, export: None, import: None, start: None };
        let mut attributes = Vec::new();
        loop {
            let slot = match (self.token.kind, self.token.symbol) {
                (Builtin, _) if self.peek(1).kind != OpenParen => {
                    self.attribute(&mut attributes);
                    continue;
                }
                (Pub, _) => &mut found.public,
                (Ident, sym::EXPORT) => &mut found.export,
                (Ident, sym::IMPORT) => &mut found.import,
                (Ident, sym::START) => &mut found.start,
                _ => break,
            };
            let token = self.bump();
            if slot.replace(token.range).is_some() {
                let message = format!("`{}` is repeated", self.text(token));
                self.report(self.error(codes::INVALID_MODIFIER, token.range, message));
            }
        }
        let begun = self.begin::<Attribute>();
        attributes.into_iter().for_each(|attribute| self.push(attribute));
        Modifiers { attributes: self.finish(begun), ..found }
    }

    fn attribute(&mut self, earlier: &mut Vec<Attribute>) {
        use AttributeKind::*;
        let token = self.bump();
        let (text, range) = (self.text(token), token.range);
        let Some(kind) = attribute_kind(token.symbol) else {
            let error = self.error(codes::INVALID_ATTRIBUTE, range, format!("unknown attribute `{text}`"));
            let guess = did_you_mean(text, ["@inline", "@noinline", "@cold", "@checked", "@unchecked", "@proven"]);
            return self.report(match guess {
                Some(known) => error.with_fix(format!("write `{known}`"), self.span(range), known),
                None => error,
            });
        };
        let subject = |kind| match kind {
            NoInline => Inline,
            Unchecked => Checked,
            other => other,
        };
        let Some(rival) = earlier.iter().find(|other| subject(other.kind) == subject(kind)) else {
            return earlier.push(Attribute { kind, range });
        };
        let fault = if rival.kind == kind {
            "is repeated".into()
        } else {
            format!("contradicts `{}`", self.source.slice(rival.range))
        };
        self.report(self.error(codes::INVALID_ATTRIBUTE, range, format!("`{text}` {fault}")));
    }

    fn check_modifiers(&mut self, modifiers: Modifiers, kind: &ItemKind, extern_kind: Option<ExternKind>) {
        const EXTERNS: &str = "a top-level `func`, `global`, `memory`, `table` or `tag`";
        let is_reference = matches!(kind, ItemKind::Export { .. } | ItemKind::Start);
        let declares = !is_reference && !matches!(kind, ItemKind::Impl { .. } | ItemKind::Test { .. });
        let starts = extern_kind == Some(ExternKind::Func) && !matches!(kind, ItemKind::Export { .. });
        let rules = [
            (modifiers.public, declares, "an item that declares a name"),
            (modifiers.export, extern_kind.is_some(), EXTERNS),
            (modifiers.import, extern_kind.is_some() && !is_reference, EXTERNS),
            (modifiers.start, starts, "a top-level `func`"),
        ];
        for (modifier, applies, place) in rules {
            if let Some(range) = modifier.filter(|_| !applies) {
                let message = format!("`{}` applies only to {place}", self.source.slice(range));
                self.report(self.error(codes::INVALID_MODIFIER, range, message));
            }
        }
        if let Some(first) = modifiers.attributes.ids().next().filter(|_| !matches!(kind, ItemKind::Func(_))) {
            let message = "attributes apply only to the definition of a function";
            self.report(self.error(codes::INVALID_ATTRIBUTE, self.node(first).range, message));
        }
    }

    /// What follows the name of any item but a function.
    fn definition(&mut self, word: Token, modifiers: Modifiers) -> ItemKind {
        match (word.kind, word.symbol) {
            (Const, _) => ItemKind::Const(self.constant()),
            (Struct, _) => {
                ItemKind::Struct { generics: self.generics(), parent: self.annotation(), fields: self.fields(true) }
            }
            (Enum, _) => {
                let member = |parser: &mut Self| Member { name: parser.name(), value: parser.initialiser(None) };
                ItemKind::Enum { repr: self.annotation(), members: self.delimited(OpenBrace, CloseBrace, member) }
            }
            (_, sym::RECORD) => ItemKind::Record { generics: self.generics(), fields: self.fields(false) },
            (_, sym::UNION) => {
                ItemKind::Union { generics: self.generics(), cases: self.delimited(OpenBrace, CloseBrace, Self::case) }
            }
            (_, sym::TYPE) => {
                let generics = self.generics();
                self.expect(Assign);
                ItemKind::Alias { generics, ty: self.ty() }
            }
            (_, sym::IMPL) => ItemKind::Impl { generics: self.generics(), methods: self.methods() },
            (_, sym::PARAM) => ItemKind::Param(self.constant()),
            (_, sym::GLOBAL) => ItemKind::Global(self.variable(modifiers.import)),
            (_, sym::STATIC) => ItemKind::Static(self.variable(None)),
            (_, sym::THREADLOCAL) => ItemKind::ThreadLocal(self.variable(None)),
            (_, sym::MEMORY) => ItemKind::Memory(self.limits()),
            (_, sym::TABLE) => ItemKind::Table {
                limits: self.limits(),
                element: self.stated_type(),
                init: self.initialiser(modifiers.import),
            },
            (_, sym::TAG) => ItemKind::Tag { params: self.delimited(OpenParen, CloseParen, Self::param) },
            (_, sym::TEST) => ItemKind::Test { title: self.quoted_name(), body: self.function_body() },
            _ => self.use_tail(),
        }
    }

    fn function(&mut self, modifiers: Modifiers, in_impl: bool) -> tree::Func {
        let generics = self.generics();
        let (first, begun, mut receiver) = (self.position + 1, self.begin::<Param>(), None);
        if self.expect(OpenParen) {
            self.each(CloseParen, |parser| match parser.receiver(in_impl && parser.position == first) {
                Some(name) => receiver = Some(name),
                None => {
                    let param = parser.param();
                    parser.push(param);
                }
            });
        }
        let params = self.finish(begun);
        if self.at(Colon) {
            self.misspelt("->");
            self.token.kind = Arrow;
        }
        let result = self.eat(Arrow).then(|| self.ty());
        if modifiers.import.is_some() && self.at(OpenBrace) {
            self.report(self.error(
                codes::IMPORT_WITH_DEFINITION,
                self.token.range,
                "an imported function has no body",
            ));
            self.lost = true;
        }
        let body = modifiers.import.is_none().then(|| self.function_body());
        let Modifiers { attributes, start, .. } = modifiers;
        tree::Func { attributes, start: start.is_some(), generics, receiver, params, result, body }
    }

    /// Takes `self`, if it is the next parameter.
    fn receiver(&mut self, allowed: bool) -> Option<IdentId> {
        let start = self.start();
        let signs = (0..2).take_while(|&ahead| matches!(self.peek(ahead).kind, Op(BitAnd) | Mut)).count();
        if self.peek(signs).kind != Ident || self.peek(signs).symbol != sym::SELF || self.peek(signs + 1).kind == Colon
        {
            return None;
        }
        for _ in 0..signs {
            self.bump();
        }
        let (name, range) = (self.bump_name(), self.since(start));
        if !allowed {
            self.report(self.error(
                codes::MISPLACED_SELF,
                range,
                "`self` can only be the first parameter in an `impl`",
            ));
        } else if signs > 0 {
            let error = self.error(codes::MISPLACED_SELF, range, "`self` takes no `&` or `mut`");
            self.report(error.with_fix("write `self` alone", self.span(range), "self"));
        }
        Some(name)
    }

    fn function_body(&mut self) -> Body {
        let (first, block) = (self.arenas.exprs.len(), self.block());
        Body { block, exprs: List::new(first..self.arenas.exprs.len()) }
    }

    fn methods(&mut self) -> List<Item> {
        let (container, begun) = (self.item_start, self.begin::<Item>());
        if self.open_body() {
            while !self.eat(CloseBrace) {
                if !self.at_method() && self.at_next_item() {
                    self.unclosed_brace();
                    break;
                }
                self.lost = false;
                if let Some(method) = self.item(true) {
                    self.push(method);
                }
                if self.lost {
                    self.skip_item(Some(container));
                }
                self.item_start = container;
            }
        }
        self.finish(begun)
    }

    fn at_method(&self) -> bool {
        let is_modifier = |ahead: &usize| matches!(self.peek(*ahead).kind, Pub | Builtin);
        self.peek((0..8).take_while(is_modifier).count()).kind == Func
    }

    fn generics(&mut self) -> List<IdentId> {
        if self.eat(Op(Lt)) { self.list(Op(Gt), Self::name) } else { List::EMPTY }
    }

    fn param(&mut self) -> Param {
        Param { name: self.name(), ty: self.stated_type() }
    }

    fn stated_type(&mut self) -> TypeId {
        self.expect(Colon);
        self.ty()
    }

    fn fields(&mut self, take_mut: bool) -> List<Field> {
        self.delimited(OpenBrace, CloseBrace, |parser| {
            if parser.at(Pub) && parser.peek(2).kind == Colon {
                parser.needless("fields take no `pub`: they are visible wherever their type is");
            }
            let name = parser.name();
            parser.expect(Colon);
            if parser.at(Mut) && !take_mut {
                parser.needless("a record's fields take no `mut`: they are mutable when the record is");
            }
            Field { name, mutable: parser.eat(Mut), ty: parser.ty() }
        })
    }

    /// Takes and reports a modifier that should not be there.
    fn needless(&mut self, message: &str) {
        let word = self.bump().range;
        let with_space = self.span(TextRange::new(word.start, self.start()));
        self.report(self.error(codes::INVALID_MODIFIER, word, message).with_fix("remove it", with_space, ""));
    }

    fn case(&mut self) -> Case {
        Case {
            name: self.name(),
            payload: if self.eat(OpenParen) { self.list(CloseParen, Self::ty) } else { List::EMPTY },
        }
    }

    /// `: ty = value;`, where the type is optional.
    pub(super) fn constant(&mut self) -> Constant {
        let ty = self.annotation();
        self.expect(Assign);
        let value = self.value();
        self.semicolon();
        Constant { ty, value }
    }

    fn variable(&mut self, import: Option<TextRange>) -> Variable {
        self.expect(Colon);
        Variable { mutable: self.eat(Mut), ty: self.ty(), value: self.initialiser(import) }
    }

    fn initialiser(&mut self, import: Option<TextRange>) -> Option<ExprId> {
        let value = self.eat(Assign).then(|| self.value())?;
        if import.is_some() {
            let message = "an import takes its value from the host";
            self.report(self.error(codes::IMPORT_WITH_DEFINITION, self.node(value).range, message));
        }
        Some(value)
    }

    fn limits(&mut self) -> Limits {
        self.expect(OpenParen);
        let min = self.value();
        let max = (self.eat(Comma) && !self.at(CloseParen)).then(|| self.value());
        self.eat(Comma);
        self.expect(CloseParen);
        Limits { min, max }
    }

    fn origin(&mut self) -> Import {
        if self.at_word(sym::FROM) {
            self.bump();
        } else {
            self.expected("`from \"module\" \"name\"`");
        }
        Import { module: self.quoted_name(), name: self.quoted_name() }
    }

    fn quoted_name(&mut self) -> Text {
        let range = self.token.range;
        if !self.at(Str) {
            self.expected("a string");
            return Text { bytes: List::EMPTY, range: self.gap().range() };
        }
        let mut bytes = self.string().unwrap_or(List::EMPTY);
        if str::from_utf8(&self.arenas.string_bytes[bytes.indices()]).is_err() {
            self.report(self.error(codes::NAME_NOT_UTF8, range, "this name is not valid UTF-8"));
            bytes = List::EMPTY;
        }
        Text { bytes, range }
    }

    /// What follows `use`.
    fn use_tail(&mut self) -> ItemKind {
        let is_file = self.at(Str);
        let source = if is_file { UseSource::File(self.quoted_name()) } else { UseSource::Path(self.path()) };
        if self.at(ColonColon) {
            self.misspelt(".");
            self.lost = true;
        }
        let alias = |parser: &mut Self| parser.eat(As).then(|| parser.name());
        let names = if self.eat(Dot) {
            UseNames::Some(self.delimited(OpenBrace, CloseBrace, |p| UseName { name: p.name(), alias: alias(p) }))
        } else {
            if is_file && !self.at(As) {
                self.expected("`as name` or `.{names}`");
            }
            UseNames::Whole { alias: alias(self) }
        };
        ItemKind::Use { source, names }
    }
}

fn extern_kind(word: Token) -> Option<ExternKind> {
    Some(match (word.kind, word.symbol) {
        (Func, _) => ExternKind::Func,
        (Ident, sym::GLOBAL) => ExternKind::Global,
        (Ident, sym::MEMORY) => ExternKind::Memory,
        (Ident, sym::TABLE) => ExternKind::Table,
        (Ident, sym::TAG) => ExternKind::Tag,
        _ => return None,
    })
}

fn attribute_kind(name: Symbol) -> Option<AttributeKind> {
    Some(match name {
        sym::INLINE => AttributeKind::Inline,
        sym::NOINLINE => AttributeKind::NoInline,
        sym::COLD => AttributeKind::Cold,
        sym::CHECKED => AttributeKind::Checked,
        sym::UNCHECKED => AttributeKind::Unchecked,
        sym::PROVEN => AttributeKind::Proven,
        _ => return None,
    })
}
