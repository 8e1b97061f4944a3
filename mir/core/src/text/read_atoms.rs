//! Reads the small parts of text: references, types, constants and immediates.

use super::cursor::{Cursor, Read, unsigned};
use super::labels::{KINDS, Labelled};
use super::spell::{CANONICAL_NAN_32, CANONICAL_NAN_64, HEAP_TYPES, NUMERIC_TYPES, literal_type, word_for};
use crate::*;
use rustc_hash::FxHashMap;

/// The items that a text declares, which can be referred to before their lines.
#[derive(Default)]
pub(super) struct Declared {
    /// For each kind, the number of each name; `None` if several items have it.
    pub numbers: [FxHashMap<String, Option<usize>>; KINDS],
    pub counts: [usize; KINDS],
}

impl Declared {
    /// Notes the next item of a kind.
    pub fn add(&mut self, kind: usize, name: &str) {
        let number = Some(self.counts[kind]);
        self.numbers[kind].entry(name.to_owned()).and_modify(|number| *number = None).or_insert(number);
        self.counts[kind] += 1;
    }

    pub fn item<K: Labelled>(&self, line: &mut Cursor) -> Read<K> {
        let (start, kind) = (*line, K::KEYWORD);
        if !line.eat("@") {
            return line.expected(&format!("`@` and the name or number of a {kind}"));
        }
        if line.at_digit() {
            let number: usize = line.number()?;
            let exists = number < self.counts[K::KIND];
            return if exists { Ok(K::new(number)) } else { start.fail(format!("there is no {kind} {number}")) };
        }
        let name = line.name()?;
        match self.numbers[K::KIND].get(&name) {
            Some(Some(number)) => Ok(K::new(*number)),
            Some(None) => start.fail(format!("more than one {kind} is named {name:?}, so its number is needed")),
            None => start.fail(format!("no {kind} is named {name:?}")),
        }
    }

    /// A memory or table, which is the first if it is left out.
    fn item_or_first<K: Labelled>(&self, line: &mut Cursor) -> Read<K> {
        if line.at("@") { self.item(line) } else { Ok(K::new(0)) }
    }

    pub fn ty(&self, line: &mut Cursor) -> Read<Type> {
        if line.eat_word("ref") {
            return Ok(Type::reference(line.eat_word("null"), self.heap(line)?));
        }
        line.eat_one_of(&NUMERIC_TYPES).map_or_else(|| line.expected("a type"), Ok)
    }

    fn heap(&self, line: &mut Cursor) -> Read<HeapType> {
        match line.eat_one_of(&HEAP_TYPES) {
            Some(heap) => Ok(heap),
            None if line.at("@") => self.item(line).map(HeapType::Def),
            None => line.expected("a heap type"),
        }
    }

    pub fn results(&self, line: &mut Cursor) -> Read<Vec<Type>> {
        match (line.eat("->"), line) {
            (false, _) => Ok(Vec::new()),
            (true, line) if line.at("(") => self.types(line),
            (true, line) => Ok(vec![self.ty(line)?]),
        }
    }

    pub fn types(&self, line: &mut Cursor) -> Read<Vec<Type>> {
        line.expect("(")?;
        line.list(")", |line| self.ty(line))
    }

    /// The constant that comes next, if one does, where a value of type `context` is wanted.
    pub fn constant(&self, line: &mut Cursor, context: Type) -> Read<Option<(Op, Imm)>> {
        let start = *line;
        Ok(Some(if line.eat("&") {
            match line.eat_numbered("slot") {
                Some(slot) => (Op::SlotAddr, Imm::Slot(Slot::new(slot), offset(line)?)),
                None => (Op::StaticAddr, Imm::Static(self.item(line)?, offset(line)?)),
            }
        } else if line.eat_word("heap_base") {
            (Op::HeapBase, Imm::None)
        } else if line.eat_word("null") {
            let stated = line.eat("(").then(|| self.heap(line).and_then(|heap| line.expect(")").map(|()| heap)));
            let Some(heap) = stated.transpose()?.or(context.heap()) else {
                return start.fail("this null needs a heap type, as in `null(any)`");
            };
            (Op::RefNull, Imm::Type(Type::RefNull(heap)))
        } else if at_literal(line) {
            (Op::Const, Imm::Const(literal(line, context)?))
        } else {
            return Ok(None);
        }))
    }

    /// An op and its immediate. `texts` takes the message of a panic.
    pub fn op(&self, line: &mut Cursor, module: &Module, texts: &mut Body) -> Read<(Op, Imm)> {
        let start = *line;
        let word = line.word("an op")?;
        let (name, suffix) =
            if Op::from_name(word).is_some() { (word, "") } else { word.split_once('.').unwrap_or((word, "")) };
        let Some(op) = Op::from_name(name)
            .filter(|op| suffix.is_empty() || matches!(op.info().imm, ImmKind::Int | ImmKind::IntPair))
        else {
            let guess = reed_diag::did_you_mean(word, Op::ALL.iter().map(|op| op.name()));
            return start.fail(format!(
                "unknown op `{word}`{}",
                guess.map_or(String::new(), |it| format!("; did you mean `{it}`?"))
            ));
        };
        let int = |name: &str, example: &str| {
            IntType::from_name(name)
                .map_or_else(|| start.expected(&format!("a suffix, as in `{}.{example}`", op.name())), Ok)
        };
        let imm = match op.info().imm {
            ImmKind::None => Imm::None,
            ImmKind::Int => Imm::Int(int(suffix, "u32")?),
            ImmKind::IntPair => {
                let (first, second) = suffix.split_once('.').unwrap_or_default();
                Imm::IntPair(int(first, "i32.u8")?, int(second, "i32.u8")?)
            }
            _ if op.effects().floats() => return start.fail("a constant is written in place, as an operand"),
            ImmKind::Const | ImmKind::Static | ImmKind::Slot => Imm::Const(literal(line, Type::V128)?),
            ImmKind::Index | ImmKind::Lane(_) => Imm::Index(bracketed(line, Cursor::number)?),
            ImmKind::Access(_) | ImmKind::AccessLane(_) => Imm::Access(self.access(line, op)?),
            ImmKind::Panic if line.at("\"") => Imm::Panic(Panic::Text(texts.add_text(&line.name()?))),
            ImmKind::Panic => {
                let Some(kind) = PanicKind::from_name(line.peek_word()) else {
                    return line.expected("a kind of panic, or a message in quotes");
                };
                line.eat(kind.name());
                Imm::Panic(Panic::Kind(kind))
            }
            ImmKind::Type => Imm::Type(self.ty(line)?),
            ImmKind::Def => Imm::Def(self.item(line)?),
            ImmKind::Field => {
                let ty = self.item(line)?;
                Imm::Field(ty, bracketed(line, |line| field(line, module, ty))?)
            }
            ImmKind::DefPair => Imm::DefPair(self.item(line)?, self.item(line)?),
            ImmKind::DefData => Imm::DefData(self.item(line)?, self.item(line)?),
            ImmKind::DefElem => Imm::DefElem(self.item(line)?, self.item(line)?),
            ImmKind::Func => Imm::Func(self.item(line)?),
            ImmKind::Indirect => Imm::Indirect(self.item(line)?, self.item_or_first(line)?),
            ImmKind::Global => Imm::Global(self.item(line)?),
            ImmKind::Tag => Imm::Tag(self.item(line)?),
            ImmKind::Table => Imm::Table(self.item_or_first(line)?),
            ImmKind::TablePair => Imm::TablePair(self.item_or_first(line)?, self.item_or_first(line)?),
            ImmKind::TableElem => Imm::TableElem(self.item(line)?, self.item(line)?),
            ImmKind::Elem => Imm::Elem(self.item(line)?),
            ImmKind::Memory => Imm::Memory(self.item_or_first(line)?),
            ImmKind::MemoryPair => Imm::MemoryPair(self.item_or_first(line)?, self.item_or_first(line)?),
            ImmKind::MemoryData => Imm::MemoryData(self.item(line)?, self.item(line)?),
            ImmKind::Data => Imm::Data(self.item(line)?),
        };
        Ok((op, imm))
    }

    fn access(&self, line: &mut Cursor, op: Op) -> Read<Access> {
        let memory = self.item_or_first(line)?;
        let natural = Access::natural(op, line.setting("offset")?.unwrap_or(0));
        let start = *line;
        let align = match line.setting::<u64>("align")? {
            Some(bytes) if bytes.is_power_of_two() => bytes.ilog2() as u8,
            Some(_) => return start.fail("an alignment is a power of two"),
            None => natural.align,
        };
        Ok(Access { memory, align, lane: line.setting("lane")?.unwrap_or(0), ..natural })
    }
}

fn bracketed<'a, T>(line: &mut Cursor<'a>, inside: impl FnOnce(&mut Cursor<'a>) -> Read<T>) -> Read<T> {
    line.expect("[")?;
    let read = inside(line)?;
    line.expect("]").map(|()| read)
}

fn field(line: &mut Cursor, module: &Module, ty: TypeId) -> Read<u32> {
    if line.at_digit() {
        return line.number();
    }
    let (start, name) = (*line, line.name()?);
    let fields = module.types.is_valid(ty).then(|| module.fields(ty)).flatten().unwrap_or_default();
    let found = (0..).zip(fields).find(|(_, field)| field.name == name);
    found.map_or_else(|| start.fail(format!("the type has no field {name:?}")), |(index, _)| Ok(index))
}

fn offset(line: &mut Cursor) -> Read<u32> {
    if line.eat("+") { line.number() } else { Ok(0) }
}

pub(super) fn at_literal(line: &Cursor) -> bool {
    line.at_digit() || line.at("-") || matches!(line.peek_word().split(['.', '_']).next(), Some("nan" | "inf"))
}

/// A literal without its suffix, and the type that the suffix names.
fn split_suffix(word: &str) -> (&str, Option<Type>) {
    let stated = |(digits, suffix)| Some((digits, Some(NUMERIC_TYPES.iter().find(|(name, _)| *name == suffix)?.1)));
    word.rsplit_once('_').and_then(stated).unwrap_or((word, None))
}

fn literal(line: &mut Cursor, context: Type) -> Read<Const> {
    let start = *line;
    let (digits, stated) = split_suffix(line.word("a number")?);
    let ty = stated.unwrap_or(literal_type(context));
    // An integer may be written signed or unsigned.
    let integer = |bits: u32| match digits.strip_prefix('-') {
        Some(magnitude) => unsigned(magnitude).filter(|&it| it <= 1 << (bits - 1)).map(u128::wrapping_neg),
        None => unsigned(digits).filter(|&it| it <= u128::MAX >> (128 - bits)),
    };
    let payload = digits.strip_prefix("nan.").and_then(unsigned);
    let constant = match (ty, payload) {
        (Type::I32, _) => integer(32).map(|bits| Const::I32(bits as i32)),
        (Type::I64, _) => integer(64).map(|bits| Const::I64(bits as i64)),
        (Type::F32, _) if digits == "nan" => Some(Const::F32(CANONICAL_NAN_32)),
        (Type::F64, _) if digits == "nan" => Some(Const::F64(CANONICAL_NAN_64)),
        (Type::F32, Some(bits)) => bits.try_into().ok().filter(|&bits| f32::from_bits(bits).is_nan()).map(Const::F32),
        (Type::F64, Some(bits)) => bits.try_into().ok().filter(|&bits| f64::from_bits(bits).is_nan()).map(Const::F64),
        (Type::F32, None) => digits.parse().ok().map(|value: f32| Const::F32(value.to_bits())),
        (Type::F64, None) => digits.parse().ok().map(|value: f64| Const::F64(value.to_bits())),
        _ => integer(128).map(|bits| Const::V128(bits.to_le_bytes())),
    };
    constant
        .map_or_else(|| start.fail(format!("`{digits}` is not a number of type {}", word_for(&NUMERIC_TYPES, ty))), Ok)
}

pub(super) fn position(line: &mut Cursor) -> Read<Position> {
    let scope = match line.eat_numbered("scope") {
        Some(scope) => line.expect(":").map(|()| Scope::new(scope))?,
        None => Scope::ROOT,
    };
    let number = line.number()?;
    line.expect(":")?;
    Ok(Position { scope, line: number, column: line.number()? })
}
