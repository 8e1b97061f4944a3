//! What an op may do besides yielding a value, which decides whether it can be merged, moved or dropped.

/// A kind of mutable state. Ops on different regions never interfere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// No state.
    None,
    /// Linear memories and their sizes.
    Memory,
    /// Globals.
    Global,
    /// Tables, and whether segments are dropped.
    Table,
    /// Struct fields.
    Field,
    /// Array elements.
    Element,
    /// Any state at all.
    All,
}

/// The effects column of the op table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    flags: u16,
    /// The state that the op reads or writes.
    pub region: Region,
}

const READS: u16 = 1;
const WRITES: u16 = 1 << 1;
const TRAPS: u16 = 1 << 2;
const ALLOCATES: u16 = 1 << 3;
const PANICS: u16 = 1 << 4;
const ENDS_BLOCK: u16 = 1 << 5;
const COMMUTES: u16 = 1 << 6;
const FLOATS: u16 = 1 << 7;
const PINNED: u16 = 1 << 8;
const CHECKS: u16 = 1 << 9;

macro_rules! kinds {
    ($($name:ident = $flags:expr, $region:ident;)*) => {
        impl Effects {
            $(pub(crate) const $name: Effects = Effects { flags: $flags, region: Region::$region };)*
        }
    };
}

kinds! {
    PURE = 0, None;
    COMMUTES = COMMUTES, None;
    FLOATING = FLOATS, None;
    PINNED = PINNED, None;
    TRAPS = TRAPS, None;
    CHECK = CHECKS | PANICS, None;
    PANIC_IF = PANICS, None;
    TERMINATOR = ENDS_BLOCK, None;
    CALL = READS | WRITES | TRAPS, All;
    ATOMIC = READS | WRITES | TRAPS, All;
    LOAD = READS | TRAPS, Memory;
    STORE = WRITES | TRAPS, Memory;
    MEMORY_SIZE = READS, Memory;
    GLOBAL_GET = READS, Global;
    GLOBAL_SET = WRITES, Global;
    TABLE_GET = READS | TRAPS, Table;
    TABLE_SET = WRITES | TRAPS, Table;
    TABLE_SIZE = READS, Table;
    FIELD_GET = READS | TRAPS, Field;
    FIELD_SET = WRITES | TRAPS, Field;
    ELEMENT_GET = READS | TRAPS, Element;
    ELEMENT_SET = WRITES | TRAPS, Element;
    NEW = ALLOCATES, None;
    NEW_SIZED = ALLOCATES | TRAPS, None;
}

impl Effects {
    #[inline]
    fn any(self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    /// Whether the result depends only on the operands, and the op can run anywhere or not at all.
    #[inline]
    pub fn is_pure(self) -> bool {
        !self.any(!(COMMUTES | FLOATS))
    }

    /// Whether the result depends on the state of [`region`](Self::region).
    #[inline]
    pub fn reads(self) -> bool {
        self.any(READS)
    }

    /// Whether it changes the state of [`region`](Self::region). It may read that state too.
    #[inline]
    pub fn writes(self) -> bool {
        self.any(WRITES)
    }

    /// Whether it traps for some operands.
    #[inline]
    pub fn traps(self) -> bool {
        self.any(TRAPS)
    }

    /// Whether each run yields a new object.
    #[inline]
    pub fn allocates(self) -> bool {
        self.any(ALLOCATES)
    }

    /// Whether it is a safety check that `legalize` has yet to expand.
    #[inline]
    pub fn is_check(self) -> bool {
        self.any(CHECKS)
    }

    /// Whether it always ends a block. A call ends one only if it has handlers.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self.any(ENDS_BLOCK)
    }

    /// Whether its two operands can be swapped.
    #[inline]
    pub fn commutes(self) -> bool {
        self.any(COMMUTES)
    }

    /// Whether it is a constant, which stands in no block and can be used anywhere in its body.
    #[inline]
    pub fn floats(self) -> bool {
        self.any(FLOATS)
    }

    /// Whether it must run even if nothing uses its result, leaving traps aside.
    #[inline]
    pub fn is_observable(self) -> bool {
        self.any(WRITES | PANICS | ENDS_BLOCK)
    }
}
