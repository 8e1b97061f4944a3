//! Copies a unit into a host module.
//!
//! Binaryen refers to everything by name, so a merge decides what each of the unit's items is called in the host, and
//! then copies. Every reason to refuse is found before the host is touched.

use crate::{Export, Ir, Item, ItemKind, Note, Role};
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;

/// How the names that the compiler makes begin. An item so named takes another name if the host has this one.
const COMPILER_PREFIXES: [&str; 6] = ["__reed_", "__stack_pointer", "__stack_limit", "__tls_", "__wasm_", "std."];

/// Choices for a merge.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MergeOptions {
    memories: Vec<(String, String)>,
}

impl MergeOptions {
    /// Has the unit use the host's memory named `host` in place of the one that it imports as `unit`.
    ///
    /// Without this, an imported memory is bound to a memory of the host that has the same name, or that is exported
    /// under the import's field name.
    #[must_use]
    pub fn bind_memory(mut self, unit: impl Into<String>, host: impl Into<String>) -> Self {
        self.memories.push((unit.into(), host.into()));
        self
    }
}

/// What a merge did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merged {
    /// The unit's exports, with the names that their items have in the host. None of them was republished.
    pub exports: Vec<Export>,
}

/// Why a merge was refused. The host is as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MergeError {
    /// The host already has items of these kinds and names.
    Collisions(Vec<(ItemKind, String)>),
    /// A memory of the unit cannot be the host's.
    Binding {
        /// The memory's name in the unit.
        unit: String,
        /// The memory's name in the host.
        host: String,
        /// What stands in the way.
        reason: String,
    },
    /// The unit's statics, stack or data lie where the host or another unit keeps something.
    Overlap {
        /// The memory's name in the host.
        memory: String,
        /// The addresses that the unit needs.
        wanted: Range<u64>,
        /// The addresses that are taken; `None` for data whose address is not known before instantiation.
        taken: Option<Range<u64>>,
    },
}

impl fmt::Display for MergeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            MergeError::Collisions(items) => {
                let items: Vec<_> = items.iter().map(|(kind, name)| format!("{kind} `{name}`")).collect();
                write!(f, "the host already has {}", items.join(", "))
            }
            MergeError::Binding { unit, host, reason } => {
                write!(f, "cannot bind the unit's memory `{unit}` to the host's `{host}`: {reason}")
            }
            MergeError::Overlap { memory, wanted, taken: Some(taken) } => write!(
                f,
                "the unit needs addresses {wanted:?} of memory `{memory}`, and {taken:?} are in use; \
                 compile it with another --memory-base"
            ),
            MergeError::Overlap { memory, wanted, taken: None } => write!(
                f,
                "the unit needs addresses {wanted:?} of memory `{memory}`, where data without a fixed address may land"
            ),
        }
    }
}

impl std::error::Error for MergeError {}

/// A module's items and notes.
struct Side {
    items: Vec<Item>,
    notes: Vec<Note>,
}

impl Side {
    fn of(module: &Ir) -> Side {
        Side { items: module.items(), notes: module.notes() }
    }

    fn memories(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.kind == ItemKind::Memory)
    }

    /// The addresses in use in a memory; `None` for a segment whose address is unknown.
    fn occupied<'a>(&'a self, memory: &'a str) -> impl Iterator<Item = Option<Range<u64>>> + 'a {
        let reserved = self.notes.iter().filter_map(move |note| match &note.role {
            Role::Reserved(range) if note.name == memory && !range.is_empty() => Some(Some(range.clone())),
            _ => None,
        });
        let segments = self.items.iter().filter(move |item| item.memory.as_deref() == Some(memory));
        reserved.chain(segments.map(|segment| Some(segment.limits.min..segment.limits.max?)))
    }
}

impl Ir {
    /// Copies in the functions, globals, tags, tables, memories and segments of `unit`, but not its exports. Its start
    /// function runs before this module's.
    pub fn merge(&mut self, mut unit: Ir, options: &MergeOptions) -> Result<Merged, MergeError> {
        let (host_side, unit_side) = (Side::of(self), Side::of(&unit));
        let mut shared = bind_memories(&host_side, &self.exports(), &unit_side, options)?;
        shared.extend(share_imports(&host_side, &unit_side));
        let fresh = rename_clashes(&host_side, &unit_side, &shared)?;

        let shared = shared.iter().map(|(ours, theirs)| (ours.kind, &*ours.name, &*theirs.name));
        unit.rename(
            &shared.chain(fresh.iter().map(|(item, name)| (item.kind, &*item.name, &**name))).collect::<Vec<_>>(),
        );
        let merged = Merged { exports: unit.exports() };
        let mut notes = host_side.notes.clone();
        notes.extend(unit.notes().into_iter().filter(|note| note.role != Role::Keep));
        self.absorb(unit);
        self.set_notes(&notes);
        Ok(merged)
    }
}

/// An import of the unit, and the item of the host that stands in for it.
type Shared<'a> = (&'a Item, &'a Item);

fn bind_memories<'a>(
    host: &'a Side,
    host_exports: &[Export],
    unit: &'a Side,
    options: &MergeOptions,
) -> Result<Vec<Shared<'a>>, MergeError> {
    let refuse = |unit: &str, host: &str, reason: &str| MergeError::Binding {
        unit: unit.to_owned(),
        host: host.to_owned(),
        reason: reason.to_owned(),
    };
    for (ours, theirs) in &options.memories {
        if !unit.memories().any(|memory| memory.name == *ours && memory.import.is_some()) {
            return Err(refuse(ours, theirs, "the unit imports no memory of that name"));
        }
        if !host.memories().any(|memory| memory.name == *theirs) {
            return Err(refuse(ours, theirs, "the host has no memory of that name"));
        }
    }

    let mut bound: Vec<Shared> = Vec::new();
    for ours in unit.memories() {
        let Some((_, field)) = &ours.import else { continue };
        let named = |name: &String| host.memories().find(|memory| memory.name == *name);
        let chosen = options.memories.iter().find(|(name, _)| *name == ours.name).and_then(|(_, name)| named(name));
        let exported = host_exports.iter().find(|export| export.kind == ItemKind::Memory && export.name == *field);
        let found = chosen
            .or_else(|| host.memories().find(|memory| memory.import == ours.import))
            .or_else(|| exported.and_then(|export| named(&export.item)))
            .or_else(|| named(&ours.name).filter(|memory| memory.import.is_none()));
        let Some(theirs) = found else { continue };

        let problem = if bound.iter().any(|(_, other)| other.name == theirs.name) {
            Some("another of the unit's memories is bound to it")
        } else if ours.ty != theirs.ty {
            Some("they differ in address width or in being shared")
        } else if theirs.limits.max.is_some_and(|max| max < ours.limits.min) {
            Some("the unit needs more pages than the host's maximum")
        } else if ours.limits.max.is_some_and(|max| theirs.limits.max.is_none_or(|theirs| theirs > max)) {
            Some("the host's may grow past the unit's maximum")
        } else {
            None
        };
        if let Some(problem) = problem {
            return Err(refuse(&ours.name, &theirs.name, problem));
        }
        check_overlap(host, theirs, unit, ours)?;
        bound.push((ours, theirs));
    }
    Ok(bound)
}

fn check_overlap(host: &Side, theirs: &Item, unit: &Side, ours: &Item) -> Result<(), MergeError> {
    for wanted in unit.occupied(&ours.name).map(|range| range.unwrap_or(0..u64::MAX)) {
        let overlaps = |taken: &Range<u64>| taken.start < wanted.end && wanted.start < taken.end;
        if let Some(taken) = host.occupied(&theirs.name).find(|taken| taken.as_ref().is_none_or(overlaps)) {
            return Err(MergeError::Overlap { memory: theirs.name.clone(), wanted, taken });
        }
    }
    Ok(())
}

/// Pairs the imports, other than memories, that both sides have with the same name and type.
fn share_imports<'a>(host: &'a Side, unit: &'a Side) -> Vec<Shared<'a>> {
    let identity = |item: &'a Item| {
        let import = item.import.as_ref().filter(|_| item.kind != ItemKind::Memory)?;
        Some((item.kind, import, item.ty, item.limits.min, item.limits.max))
    };
    let mut offered: HashMap<_, _> = host.items.iter().filter_map(|item| Some((identity(item)?, item))).collect();
    unit.items.iter().filter_map(|item| Some((item, offered.remove(&identity(item)?)?))).collect()
}

/// Finds new names for the clashing items that the compiler named. A clash of any other name refuses the merge.
fn rename_clashes<'a>(host: &Side, unit: &'a Side, shared: &[Shared]) -> Result<Vec<(&'a Item, String)>, MergeError> {
    let id = |item: &Item| (item.kind, item.name.clone());
    let in_host: HashSet<_> = host.items.iter().map(id).collect();
    let shared: HashSet<_> = shared.iter().map(|(ours, _)| id(ours)).collect();
    let (movable, fixed): (Vec<&Item>, Vec<&Item>) = (unit.items.iter())
        .filter(|item| in_host.contains(&id(item)) && !shared.contains(&id(item)))
        .partition(|item| is_named_by_compiler(item));
    if !fixed.is_empty() {
        return Err(MergeError::Collisions(fixed.into_iter().map(id).collect()));
    }

    let mut taken = in_host;
    taken.extend(unit.items.iter().map(id));
    let mut fresh = |item: &Item| {
        let mut candidates = (2u64..).map(|number| format!("{}.{number}", item.name));
        candidates.find(|name| taken.insert((item.kind, name.clone()))).unwrap_or_default()
    };
    Ok(movable.into_iter().map(|item| (item, fresh(item))).collect())
}

fn is_named_by_compiler(item: &Item) -> bool {
    // Binaryen's own names look like `3`, `global$0` and `byn$mgfn-shared$f`. No Reed name does.
    matches!(item.kind, ItemKind::DataSegment | ItemKind::ElementSegment)
        || item.name.contains('$')
        || item.name.bytes().all(|byte| byte.is_ascii_digit())
        || COMPILER_PREFIXES.iter().any(|prefix| item.name.starts_with(prefix))
}
