//! Diagnostic codes, and the macro with which a frontend declares its table of them.

use std::fmt;

/// One kind of diagnostic, as `reedc explain` describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    /// `E` for an error or `W` for a warning, and four digits.
    pub id: &'static str,
    /// What went wrong, in a few lower-case words.
    pub title: &'static str,
    /// The rule and how to meet it, in Markdown.
    pub explanation: &'static str,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}

/// Declares a `&'static Code` constant for each `NAME = "id", "title", "explanation";` row, and `ALL`, which lists them.
#[macro_export]
macro_rules! codes {
    ($($name:ident = $id:literal, $title:literal, $explanation:expr;)*) => {
        $(
            #[doc = concat!($id, ": ", $title, ".")]
            pub const $name: &$crate::Code = &$crate::Code { id: $id, title: $title, explanation: $explanation };
        )*
        /// Every code of this table.
        pub const ALL: &[&$crate::Code] = &[$($name),*];
    };
}
