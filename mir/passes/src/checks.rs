//! What became of each safety check of a program.
//!
//! [`list`] the checks of the module as lowered, run the passes with [`Context::log_removals`] set, and [`report`].

use reed_mir::{Context, Module, PanicKind, Place};
use rustc_hash::FxHashMap;
use std::sync::PoisonError;

/// A check as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Check {
    /// Where it is.
    pub place: Place,
    /// What it guards against.
    pub kind: PanicKind,
}

/// A check, and whether the passes removed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The check.
    pub check: Check,
    /// Why it is gone, or `None` if it is kept.
    pub removed: Option<&'static str>,
}

/// The reason for a check that stays only in the copy of a loop that runs when the loop's guard fails.
pub(crate) const GUARDED: &str = "one guard before the loop covers it";
const UNREACHED: &str = "it is never reached";

/// The checks of a module, in source order. The copies that inlining and generics make of one count once.
pub fn list(module: &Module) -> Vec<Check> {
    let mut checks: Vec<Check> = instances(module).map(|(check, _)| check).collect();
    checks.sort_unstable();
    checks.dedup();
    checks
}

/// Says for each of `lowered` whether any copy of it is still in `module`, which is not yet legalised.
pub fn report(lowered: Vec<Check>, module: &Module, context: &Context) -> Vec<Outcome> {
    let mut reasons: FxHashMap<Check, &'static str> = FxHashMap::default();
    for removal in context.removals.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        let check = Check { place: removal.place.clone(), kind: removal.kind };
        let rank = |reason: &'static str| (reason != GUARDED, reason);
        let reason = reasons.entry(check).or_insert(removal.reason);
        *reason = std::cmp::min_by_key(*reason, removal.reason, |&reason| rank(reason));
    }
    let mut only_cold: FxHashMap<Check, bool> = FxHashMap::default();
    for (check, cold) in instances(module) {
        *only_cold.entry(check).or_insert(true) &= cold;
    }
    let outcome = |check: Check| {
        let reason = reasons.get(&check).copied();
        let removed = match only_cold.get(&check) {
            None => reason.or(Some(UNREACHED)),
            Some(&cold) => reason.filter(|&reason| cold && reason == GUARDED),
        };
        Outcome { check, removed }
    };
    lowered.into_iter().map(outcome).collect()
}

/// Every check instruction, and whether its block is cold.
fn instances(module: &Module) -> impl Iterator<Item = (Check, bool)> {
    let per_body = module.map_bodies(|_, body| {
        let insts = body.blocks.values().flat_map(|block| block.insts.iter().map(|&inst| (inst, block.cold)));
        let found = insts.filter(|&(inst, _)| body.op(inst).effects().is_check()).filter_map(|(inst, cold)| {
            let place = Place::of(module, body, body.position(inst))?;
            Some((Check { place, kind: PanicKind::of(body, inst)? }, cold))
        });
        found.collect::<Vec<_>>()
    });
    per_body.into_iter().flat_map(|(_, checks)| checks)
}
