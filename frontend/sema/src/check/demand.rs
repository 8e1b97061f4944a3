//! Works out the [`Fact`] of a declaration when it is first needed.
//!
//! Threads never wait for each other: two may work out the same fact, and the first to finish records it. A chain of
//! demands recurses only so far. Then the work in progress is dropped, and taken up again from its deepest link.

use std::sync::PoisonError;

use rustc_hash::FxHashSet;

use super::*;
use crate::program::facts::Enum;

/// How deep expressions, types and demands may nest before a further demand starts afresh.
const MAX_DEPTH: u32 = 256;
/// What one demand counts for in that depth.
const DEMAND_DEPTH: u32 = 8;

#[derive(Default)]
pub(super) struct Demands {
    /// The facts in progress, each waiting for the next.
    stack: Vec<Decl>,
    open: FxHashSet<Decl>,
    /// Whether the work in progress is being dropped.
    unwinding: bool,
    pub depth: u32,
}

impl<'p> Checker<'p> {
    #[inline]
    pub fn fact(&mut self, decl: Decl) -> &'p Fact {
        let cell = self.p.fact(decl);
        cell.get().unwrap_or_else(|| {
            self.demand(decl);
            cell.get().unwrap_or(&Fact::None)
        })
    }

    fn demand(&mut self, decl: Decl) {
        if self.demands.unwinding {
            return;
        } else if !self.demands.open.insert(decl) {
            return self.report_cycle(decl);
        }
        self.demands.stack.push(decl);
        if self.demands.stack.len() > 1 {
            self.demands.unwinding = self.demands.depth > MAX_DEPTH;
            if !self.demands.unwinding {
                self.attempt(decl);
            }
            return;
        }
        let depth = std::mem::take(&mut self.demands.depth);
        while let Some(&deepest) = self.demands.stack.last() {
            self.demands.unwinding = false;
            self.attempt(deepest);
        }
        self.demands.depth = depth;
    }

    fn attempt(&mut self, decl: Decl) {
        let (fact, report) = self.within(decl, |checker| (checker.declaration(), checker.take_report()));
        if self.demands.unwinding {
            return;
        }
        self.demands.stack.pop();
        self.demands.open.remove(&decl);
        if self.p.fact(decl).set(fact).is_ok() && !report.is_empty() {
            self.p.fact_reports.lock().unwrap_or_else(PoisonError::into_inner).push((decl, report));
        }
    }

    /// Runs `work` in the scope of another declaration. What it does not take from its report is dropped.
    pub(super) fn within<R>(&mut self, decl: Decl, work: impl FnOnce(&mut Checker<'p>) -> R) -> R {
        let mut checker = Box::new(Checker::new(self.p, decl));
        checker.demands = std::mem::take(&mut self.demands);
        checker.demands.depth += DEMAND_DEPTH;
        let result = work(&mut checker);
        checker.demands.depth -= DEMAND_DEPTH;
        self.demands = checker.demands;
        result
    }

    #[cold]
    fn report_cycle(&mut self, decl: Decl) {
        let item = self.p.item_of(decl);
        let (relation, help) = match item.syntax.kind {
            ItemKind::Record { .. } => ("contains", Some("hold a pointer to it instead")),
            ItemKind::Struct { .. } => ("is a subtype of", None),
            _ => ("is defined by", None),
        };
        let message = format!("`{}` {relation} itself", self.p.short_name(decl));
        let mut error = Diagnostic::error(codes::CYCLE, message).at(item.span());
        let start = self.demands.stack.iter().rposition(|&open| open == decl).unwrap_or(0);
        let between = &self.demands.stack[start + 1..];
        if !between.is_empty() {
            let names = between.iter().map(|&link| format!("`{}`", self.p.short_name(link)));
            error = error.with_note(format!("the cycle goes through {}", report::enumerated(names)));
        }
        error.help.extend(help.map(String::from));
        self.report(error);
    }

    /// The fields of a struct, record, union or case; none if it is in error.
    #[inline]
    pub fn fields(&mut self, decl: Decl) -> &'p Fields {
        static NONE: std::sync::LazyLock<Fields> = std::sync::LazyLock::new(Fields::default);
        if let Fact::Fields(fields) = self.fact(decl) { fields } else { &NONE }
    }

    pub fn enumeration(&mut self, item: ItemId) -> Option<&'p Enum> {
        if let Fact::Enum(members) = self.fact(item.into()) { Some(members) } else { None }
    }

    /// The type of a global, static or table entry, or that an alias names.
    #[inline]
    pub fn declared_type(&mut self, decl: Decl) -> Ty {
        if let Fact::Type(ty) = *self.fact(decl) { ty } else { Ty::Error }
    }

    #[inline]
    pub fn signature(&mut self, decl: Decl) -> Option<ListId> {
        if let Fact::Signature(signature) = *self.fact(decl) { Some(signature) } else { None }
    }
}
