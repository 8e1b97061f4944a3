//! What a module knows about its items that WebAssembly cannot say.
//!
//! The notes are a custom section, so they last through writing and reading. A note is four fields, each ended by a
//! zero byte: its role, the item's kind as a digit, the item's name, and a detail. `shim/hints.h` reads them too.

use crate::{Ir, ItemKind};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The name of the custom section that holds the notes.
pub const NOTES_SECTION: &str = "reed.notes";

/// What a note says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// The inlining passes inline this function whatever its size.
    Inline,
    /// This function is never inlined, nor merged with one that looks the same.
    NoInline,
    /// The passes whose time grows faster than a function's size leave this one alone.
    Huge,
    /// Passes leave this item its name and type, even if nothing uses it. A merge does not carry this note over.
    Keep,
    /// These addresses of this memory hold a unit's statics and stack.
    Reserved(Range<u64>),
}

/// A fact about an item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The fact.
    pub role: Role,
    /// What the item is.
    pub kind: ItemKind,
    /// The item's name.
    pub name: String,
}

impl Note {
    fn parse([role, kind, name, detail]: &[&str; 4]) -> Option<Note> {
        let role = match *role {
            "inline" => Role::Inline,
            "noinline" => Role::NoInline,
            "huge" => Role::Huge,
            "keep" => Role::Keep,
            "reserved" => {
                let (start, end) = detail.split_once("..")?;
                Role::Reserved(start.parse().ok()?..end.parse().ok()?)
            }
            _ => return None,
        };
        Some(Note { role, kind: *ItemKind::ALL.get(kind.parse::<usize>().ok()?)?, name: (*name).to_owned() })
    }

    fn spell(&self) -> String {
        let (role, detail) = match &self.role {
            Role::Inline => ("inline", String::new()),
            Role::NoInline => ("noinline", String::new()),
            Role::Huge => ("huge", String::new()),
            Role::Keep => ("keep", String::new()),
            Role::Reserved(Range { start, end }) => ("reserved", format!("{start}..{end}")),
        };
        format!("{role}\0{}\0{}\0{detail}\0", self.kind as u32, self.name)
    }
}

impl Ir {
    /// The module's notes.
    pub fn notes(&self) -> Vec<Note> {
        let section = self.section(NOTES_SECTION);
        let text = String::from_utf8_lossy(&section);
        text.split('\0').collect::<Vec<_>>().as_chunks().0.iter().filter_map(Note::parse).collect()
    }

    /// Replaces the module's notes. Their names hold no zero byte.
    pub fn set_notes(&mut self, notes: &[Note]) {
        self.set_section(NOTES_SECTION, notes.iter().map(Note::spell).collect::<String>().as_bytes());
    }

    pub(crate) fn rename_in_notes(&mut self, renames: &[(ItemKind, &str, &str)]) {
        let renames: HashMap<_, _> = renames.iter().map(|&(kind, from, to)| ((kind, from), to)).collect();
        let renamed = |note: &Note| {
            let name = renames.get(&(note.kind, &*note.name)).copied().unwrap_or(&note.name);
            Note { name: name.to_owned(), ..note.clone() }
        };
        self.set_notes(&self.notes().iter().map(renamed).collect::<Vec<_>>());
    }

    /// Forgets the notes on items that are gone, so that a later item of the same name does not inherit them.
    pub(crate) fn drop_stale_notes(&mut self) {
        let items = self.items();
        let live: HashSet<_> = items.iter().map(|item| (item.kind, &*item.name)).collect();
        let notes = self.notes();
        self.set_notes(
            &notes.iter().filter(|note| live.contains(&(note.kind, &*note.name))).cloned().collect::<Vec<_>>(),
        );
    }
}
