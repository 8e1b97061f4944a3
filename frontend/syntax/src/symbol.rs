//! Interned names. Equal names have equal [`Symbol`]s in all files parsed with one [`Interner`].

use std::hash::BuildHasher;
use std::sync::LazyLock;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::token::KEYWORDS;

/// An interned name. Symbols are dense, and numbered the same whatever the thread count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// The symbol's number, below [`Interner::count`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

macro_rules! known_symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }

        const KNOWN: &[&str] = &[$($text),*];

        /// Names that every [`Interner`] has, as constants to match on.
        pub mod sym {
            use super::{KEYWORDS, Known, Symbol};
            $(
                #[doc = concat!("The name \"`", $text, "`\".")]
                pub const $name: Symbol = Symbol(KEYWORDS.len() as u32 + Known::$name as u32);
            )*
        }
    };
}

// `MISSING` stands for a name that a syntax error left out. The built-in types are `I8` to `EXN`.
known_symbols! {
    MISSING "" UNDERSCORE "_" SELF "self" MAIN "main" STD "std" LEN "len" PTR "ptr"

    I8 "i8" I16 "i16" I32 "i32" I64 "i64" U8 "u8" U16 "u16" U32 "u32" U64 "u64" BOOL "bool" F32 "f32" F64 "f64"
    V128 "v128" STR "str" ANY "any" EQ "eq" I31 "i31" EXTERN "extern" EXN "exn"

    GLOBAL "global" STATIC "static" THREADLOCAL "threadlocal" PARAM "param" MEMORY "memory" TABLE "table" TAG "tag"
    IMPORT "import" EXPORT "export" FROM "from" USE "use" TYPE "type" RECORD "record" UNION "union" IMPL "impl"
    TEST "test" START "start"

    INLINE "inline" NOINLINE "noinline" COLD "cold" CHECKED "checked" UNCHECKED "unchecked" PROVEN "proven"

    SQRT "sqrt" ABS "abs" MIN "min" MAX "max" FLOOR "floor" CEIL "ceil" TRUNC "trunc" NEAREST "nearest"
    COPYSIGN "copysign" CLZ "clz" CTZ "ctz" POPCNT "popcnt" ROTL "rotl" ROTR "rotr" BITCAST "bitcast" SIZEOF "sizeof"
    ALIGNOF "alignof" ADD_OVERFLOW "add_overflow" SUB_OVERFLOW "sub_overflow" MUL_OVERFLOW "mul_overflow" COPY "copy"
    FILL "fill" PRINT "print" EPRINT "eprint" FORMAT "format" ASSERT "assert" PANIC "panic" UNREACHABLE "unreachable"
    HEAP_BASE "heap_base"
}

/// The table of names. The reserved words come first, so one look-up tells the lexer both what a word is and its symbol.
#[derive(Clone, Debug)]
pub struct Interner {
    table: HashTable<Entry>,
    entries: Vec<Entry>,
    text: String,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    symbol: Symbol,
    start: usize,
    len: u32,
}

impl Entry {
    #[inline]
    fn bytes(self, text: &str) -> &[u8] {
        &text.as_bytes()[self.start..][..self.len as usize]
    }
}

impl Interner {
    /// A table with the reserved words and the names in [`sym`].
    pub fn new() -> Self {
        static INITIAL: LazyLock<Interner> = LazyLock::new(|| {
            let mut names = Interner { table: HashTable::with_capacity(400), entries: Vec::new(), text: String::new() };
            for name in KEYWORDS.iter().map(|(word, _)| word).chain(KNOWN) {
                names.intern(name);
            }
            names
        });
        INITIAL.clone()
    }

    /// The symbol for `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        self.get(name).unwrap_or_else(|| self.insert(name))
    }

    /// The symbol for `name`, if it has one.
    #[inline]
    pub fn get(&self, name: &str) -> Option<Symbol> {
        let name = name.as_bytes();
        self.table.find(FxBuildHasher.hash_one(name), |entry| entry.bytes(&self.text) == name).map(|entry| entry.symbol)
    }

    fn insert(&mut self, name: &str) -> Symbol {
        let entry = Entry { symbol: Symbol(self.entries.len() as u32), start: self.text.len(), len: name.len() as u32 };
        self.text.push_str(name);
        self.entries.push(entry);
        let hash = |entry: &Entry| FxBuildHasher.hash_one(entry.bytes(&self.text));
        self.table.insert_unique(hash(&entry), entry, hash);
        entry.symbol
    }

    /// The name that `symbol` stands for.
    #[inline]
    pub fn resolve(&self, symbol: Symbol) -> &str {
        let entry = self.entries[symbol.index()];
        &self.text[entry.start..][..entry.len as usize]
    }

    /// The number of symbols, for tables indexed by [`Symbol::index`].
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Adds the names of `other`, and returns the symbol here for each symbol there.
    pub(crate) fn absorb(&mut self, other: &Self) -> Vec<Symbol> {
        let shared = KEYWORDS.len() + KNOWN.len();
        let symbols = other.entries.iter().map(|entry| entry.symbol);
        symbols
            .map(|symbol| if symbol.index() < shared { symbol } else { self.intern(other.resolve(symbol)) })
            .collect()
    }
}

impl Default for Interner {
    fn default() -> Self {
        Self::new()
    }
}
