//! Prints the small parts of text: names, strings, types, constants and immediates.

use super::Labels;
use super::cursor::{is_name_start, is_word_part};
use crate::*;
use std::fmt::{self, Display, Formatter, Write};

pub(super) const NUMERIC_TYPES: [(&str, Type); 5] =
    [("i32", Type::I32), ("i64", Type::I64), ("f32", Type::F32), ("f64", Type::F64), ("v128", Type::V128)];

pub(super) const HEAP_TYPES: [(&str, HeapType); 12] = [
    ("any", HeapType::Any),
    ("eq", HeapType::Eq),
    ("i31", HeapType::I31),
    ("struct", HeapType::Struct),
    ("array", HeapType::Array),
    ("none", HeapType::None),
    ("func", HeapType::Func),
    ("nofunc", HeapType::NoFunc),
    ("extern", HeapType::Extern),
    ("noextern", HeapType::NoExtern),
    ("exn", HeapType::Exn),
    ("noexn", HeapType::NoExn),
];

/// The word for each kind of handler, whether it names a tag, and whether it passes the exception on.
pub(super) const HANDLERS: [(&str, (bool, bool)); 4] = [
    ("catch", (true, false)),
    ("catch_ref", (true, true)),
    ("catch_all", (false, false)),
    ("catch_all_ref", (false, true)),
];

/// Words that can follow a declaration's keyword, and so cannot be its name without quotes.
pub(super) const RESERVED: [&str; 7] = ["in", "min", "max", "size", "hash", "shared", "addr64"];

/// Fields of larger structs go by number, so that no instruction costs a long search.
const MAX_NAMED_FIELDS: usize = 64;

pub(super) const CANONICAL_NAN_32: u32 = 0x7fc0_0000;
pub(super) const CANONICAL_NAN_64: u64 = 0x7ff8 << 48;

pub(super) fn word_for<T: PartialEq>(table: &[(&'static str, T)], wanted: T) -> &'static str {
    table.iter().find(|(_, value)| *value == wanted).map_or("", |(word, _)| word)
}

/// A name, in quotes unless it is a plain word.
pub(super) struct Name<'a>(pub &'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plain = self.0.starts_with(is_name_start) && self.0.chars().all(is_word_part);
        if plain && !RESERVED.contains(&self.0) { f.write_str(self.0) } else { Quoted(self.0.as_bytes()).fmt(f) }
    }
}

/// Bytes in quotes.
pub(super) struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let escape = |f: &mut Formatter<'_>, bytes: &[u8]| bytes.iter().try_for_each(|byte| write!(f, "\\{byte:02x}"));
        f.write_char('"')?;
        for chunk in self.0.utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '"' | '\\' => write!(f, "\\{character}")?,
                    '\n' => f.write_str("\\n")?,
                    ' '..='~' => f.write_char(character)?,
                    _ if character.is_alphanumeric() => f.write_char(character)?,
                    _ => escape(f, character.encode_utf8(&mut [0; 4]).as_bytes())?,
                }
            }
            escape(f, chunk.invalid())?;
        }
        f.write_char('"')
    }
}

/// Items with commas between them.
pub(super) fn list<T: Display>(items: impl IntoIterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    })
}

/// `text` if `condition` holds.
pub(super) fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// `prefix` and the value, if there is one.
pub(super) fn optional(prefix: &str, value: Option<impl Display>) -> impl Display {
    fmt::from_fn(move |f| value.as_ref().map_or(Ok(()), |value| write!(f, "{prefix}{value}")))
}

pub(super) fn position(at: Position) -> impl Display {
    fmt::from_fn(move |f| match at.scope {
        Scope::ROOT => write!(f, "{}:{}", at.line, at.column),
        scope => write!(f, "{scope}:{}:{}", at.line, at.column),
    })
}

/// The type of a literal without a suffix, where a value of type `context` is wanted.
pub(super) fn literal_type(context: Type) -> Type {
    Const::zero(context).map_or(Type::I32, Const::ty)
}

fn literal(f: &mut Formatter<'_>, constant: Const, context: Type) -> fmt::Result {
    match constant {
        Const::I32(value) => write!(f, "{value}"),
        Const::I64(value) => write!(f, "{value}"),
        Const::F32(CANONICAL_NAN_32) | Const::F64(CANONICAL_NAN_64) => f.write_str("nan"),
        Const::F32(bits) if f32::from_bits(bits).is_nan() => write!(f, "nan.{bits:#x}"),
        Const::F64(bits) if f64::from_bits(bits).is_nan() => write!(f, "nan.{bits:#x}"),
        Const::F32(bits) => write!(f, "{:?}", f32::from_bits(bits)),
        Const::F64(bits) => write!(f, "{:?}", f64::from_bits(bits)),
        Const::V128(bytes) => write!(f, "{:#034x}", u128::from_le_bytes(bytes)),
    }?;
    let suffix = (constant.ty() != literal_type(context)).then(|| word_for(&NUMERIC_TYPES, constant.ty()));
    optional("_", suffix).fmt(f)
}

fn offset(bytes: u32) -> impl Display {
    optional("+", Some(bytes).filter(|&bytes| bytes != 0))
}

impl Labels<'_> {
    /// A type.
    pub fn ty(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| match ty {
            Type::Void => f.write_str("void"),
            Type::Tuple => f.write_str("tuple"),
            Type::Ref(heap) => write!(f, "ref {}", self.heap(heap)),
            Type::RefNull(heap) => write!(f, "ref null {}", self.heap(heap)),
            _ => f.write_str(word_for(&NUMERIC_TYPES, ty)),
        })
    }

    fn heap(&self, heap: HeapType) -> impl Display {
        fmt::from_fn(move |f| match heap {
            HeapType::Def(ty) => self.of(ty).fmt(f),
            _ => f.write_str(word_for(&HEAP_TYPES, heap)),
        })
    }

    pub(super) fn types(&self, types: &[Type]) -> impl Display {
        list(types.iter().map(|&ty| self.ty(ty)))
    }

    pub(super) fn results(&self, results: &[Type]) -> impl Display {
        fmt::from_fn(move |f| match results {
            [] => Ok(()),
            [only] => write!(f, " -> {}", self.ty(*only)),
            _ => write!(f, " -> ({})", self.types(results)),
        })
    }

    /// A floating op, as an operand where a value of type `context` is wanted.
    pub(super) fn constant(&self, op: Op, imm: Imm, context: Type) -> impl Display {
        fmt::from_fn(move |f| match imm {
            Imm::Const(constant) => literal(f, constant, context),
            Imm::Type(Type::RefNull(heap)) => write!(f, "null({})", self.heap(heap)),
            Imm::Static(id, bytes) => write!(f, "&{}{}", self.of(id), offset(bytes)),
            Imm::Slot(slot, bytes) => write!(f, "&{slot}{}", offset(bytes)),
            _ => f.write_str(op.name()),
        })
    }

    /// An op's name and immediate. `body` holds the texts of panics.
    pub(super) fn op(&self, op: Op, imm: Imm, body: Option<&Body>) -> impl Display {
        fmt::from_fn(move |f| {
            f.write_str(op.name())?;
            match imm {
                Imm::None => Ok(()),
                Imm::Int(ty) => write!(f, ".{}", ty.name()),
                Imm::IntPair(first, second) => write!(f, ".{}.{}", first.name(), second.name()),
                Imm::Index(index) => write!(f, "[{index}]"),
                Imm::Const(_) => write!(f, " {}", self.constant(op, imm, Type::V128)),
                Imm::Static(..) | Imm::Slot(..) => write!(f, " {}", self.constant(op, imm, Type::I32)),
                Imm::Access(access) => self.access(f, op, access),
                Imm::Panic(Panic::Kind(kind)) => write!(f, " {}", kind.name()),
                Imm::Panic(Panic::Text(id)) => {
                    let text = body.filter(|body| id.index() < body.text_count()).map_or("", |body| body.text(id));
                    write!(f, " {}", Quoted(text.as_bytes()))
                }
                Imm::Type(ty) => write!(f, " {}", self.ty(ty)),
                Imm::Field(ty, index) => match self.field_name(ty, index as usize) {
                    Some(name) => write!(f, " {}[{}]", self.of(ty), Name(name)),
                    None => write!(f, " {}[{index}]", self.of(ty)),
                },
                _ => {
                    let (mut written, mut imm) = (Ok(()), imm);
                    imm.references(&mut |reference| written = written.and_then(|()| self.reference(f, reference)));
                    written
                }
            }
        })
    }

    fn reference(&self, f: &mut Formatter<'_>, reference: Reference) -> fmt::Result {
        macro_rules! by_kind {
            ($($kind:ident)*) => { match reference { $(Reference::$kind(id) => write!(f, " {}", self.of(*id)),)* } };
        }
        by_kind!(Type Func Global Memory Table Tag Data Elem Static Source)
    }

    fn access(&self, f: &mut Formatter<'_>, op: Op, access: Access) -> fmt::Result {
        let plain = Access::natural(op, 0);
        let memory = optional(" ", (access.memory != plain.memory).then(|| self.of(access.memory)));
        let offset = optional(" offset=", Some(access.offset).filter(|&offset| offset != 0));
        let align = optional(" align=", (access.align != plain.align).then(|| 1u64 << access.align.min(63)));
        let lane = optional(" lane=", Some(access.lane).filter(|&lane| lane != 0));
        write!(f, "{memory}{offset}{align}{lane}")
    }

    fn field_name(&self, ty: TypeId, index: usize) -> Option<&str> {
        let fields = self.module.types.is_valid(ty).then(|| self.module.fields(ty))??;
        let name = fields.get(index).filter(|_| fields.len() <= MAX_NAMED_FIELDS)?.name.as_str();
        (!name.is_empty() && fields[..index].iter().all(|field| field.name != name)).then_some(name)
    }
}
