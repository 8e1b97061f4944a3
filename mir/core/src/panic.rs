//! Why a program panics, and how a legalised module tells its host.
//!
//! A failed check calls a function named after its [`PanicKind`]. That function stores a [`PanicCode`], the site's
//! number and up to three operands in the exported globals named here, calls the module's panic handler if it has
//! one, and traps. A global that no panic of the module needs is left out.

use crate::{Body, Imm, Op, TextId, Value};
use serde::{Deserialize, Serialize};

/// The start of every name that the compiler reserves for itself.
pub const RESERVED_PREFIX: &str = "__reed_";
/// The start of the name of an export that only keeps a global, table, memory or tag for code that is merged in later.
pub const KEEP_PREFIX: &str = "__reed_keep_";
/// The start of the name of a function that a failed check calls.
pub const FUNCTION_PREFIX: &str = "__reed_panic_";
/// The `i32` global that holds the [`PanicCode`] after a panic. A host sets it back to 0 once it has read it.
pub const CODE_GLOBAL: &str = "__reed_panic";
/// The `i32` global that holds the site's number after a panic.
pub const SITE_GLOBAL: &str = "__reed_site";
/// The `i64` globals that hold the operands after a panic.
pub const OPERAND_GLOBALS: [&str; 3] = ["__reed_a", "__reed_b", "__reed_c"];
/// The `i32` global that a host which prints panics itself sets to 1, so that the panic handler prints nothing.
pub const QUIET_GLOBAL: &str = "__reed_quiet";
/// The `i32` global from which exports set the stack pointer. A host restores it when a trap crosses an import.
pub const STACK_BASE_GLOBAL: &str = "__reed_stack_base";
/// The function that writes buffered output, which a host calls after a trap or an uncaught exception.
pub const FLUSH_FUNCTION: &str = "__reed_flush";

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident = $number:literal $name:literal $message:literal,)*) => {
        /// The kind of a panic. The numbers are stored in modules and never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum PanicKind {
            $(#[doc = concat!("`", $message, "`")] $(#[$doc])* $variant = $number,)*
        }

        impl PanicKind {
            /// Every kind.
            pub const ALL: &[PanicKind] = &[$(PanicKind::$variant),*];

            /// The name in MIR text, reports and function names.
            pub fn name(self) -> &'static str {
                match self { $(PanicKind::$variant => $name,)* }
            }

            /// The message, with `{}` for each operand.
            pub fn template(self) -> &'static str {
                match self { $(PanicKind::$variant => $message,)* }
            }
        }
    };
}

kinds! {
    IntegerOverflow = 1 "integer_overflow" "integer overflow",
    DivisionByZero = 2 "division_by_zero" "division by zero",
    ShiftOutOfRange = 3 "shift_out_of_range" "shift amount out of range",
    CastOutOfRange = 4 "cast_out_of_range" "cast out of range",
    IndexOutOfBounds = 5 "index_out_of_bounds" "index out of bounds: index {}, len {}",
    SliceOutOfBounds = 6 "slice_out_of_bounds" "slice out of bounds: {}..{}, len {}",
    NullReference = 7 "null_reference" "null reference",
    InvalidCast = 8 "invalid_cast" "invalid cast",
    AssertionFailed = 9 "assertion_failed" "assertion failed",
    Unreachable = 10 "unreachable" "reached unreachable code",
    StackOverflow = 11 "stack_overflow" "stack overflow",
    /// stands in for the program's own text; the first operand numbers it in the module's message section.
    Explicit = 12 "explicit" "explicit panic",
}

impl PanicKind {
    /// The kind of this name.
    pub fn from_name(name: &str) -> Option<PanicKind> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// The kind of panic that `value` raises, if it is a check or a `panic`.
    pub fn of(body: &Body, value: Value) -> Option<PanicKind> {
        Some(match (body.op(value), body.imm(value)) {
            (Op::AddSafe | Op::SubSafe | Op::MulSafe | Op::CheckQuotient, _) => PanicKind::IntegerOverflow,
            (Op::IntCastSafe | Op::FloatCastSafe, _) => PanicKind::CastOutOfRange,
            (Op::CastSafe, _) => PanicKind::InvalidCast,
            (Op::CheckNull, _) => PanicKind::NullReference,
            (Op::CheckDivisor, _) => PanicKind::DivisionByZero,
            (Op::CheckShift, _) => PanicKind::ShiftOutOfRange,
            (Op::CheckBounds, _) => PanicKind::IndexOutOfBounds,
            (Op::CheckSlice, _) => PanicKind::SliceOutOfBounds,
            (_, Imm::Panic(Panic::Kind(kind))) => kind,
            (_, Imm::Panic(Panic::Text(_))) => PanicKind::Explicit,
            _ => return None,
        })
    }
}

/// The immediate of `panic` and `check`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Panic {
    /// A standard message that has no operands.
    Kind(PanicKind),
    /// The program's own message, from [`Body::add_text`].
    Text(TextId),
}

/// A kind of panic, and how to read its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PanicCode {
    /// The kind.
    pub kind: PanicKind,
    /// Whether the first and the second operand are signed.
    pub signed: [bool; 2],
}

impl PanicCode {
    /// The value of [`CODE_GLOBAL`]: the kind's number in the low four bits, then one bit for each sign.
    pub fn encode(self) -> i32 {
        self.kind as i32 | i32::from(self.signed[0]) << 4 | i32::from(self.signed[1]) << 5
    }

    /// Reads [`CODE_GLOBAL`]; `None` means that there was no panic.
    pub fn decode(code: i32) -> Option<PanicCode> {
        let kind = PanicKind::ALL.iter().copied().find(|&kind| kind as i32 == code & 15)?;
        Some(PanicCode { kind, signed: [code & 16 != 0, code & 32 != 0] })
    }

    /// The message, given the operands and the module's [`messages`](crate::sites::read_messages).
    pub fn message(self, operands: [i64; 3], messages: &[String]) -> String {
        if self.kind == PanicKind::Explicit
            && let Some(text) = messages.get(operands[0] as usize)
        {
            return text.clone();
        }
        let signs = [self.signed[0], self.signed[1], false];
        operands.into_iter().zip(signs).fold(self.kind.template().to_owned(), |message, (operand, signed)| {
            let number = if signed { operand.to_string() } else { (operand as u64).to_string() };
            message.replacen("{}", &number, 1)
        })
    }
}
