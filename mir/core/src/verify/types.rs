//! Type definitions follow WebAssembly's rules, so that subtyping ends and signatures can be looked up.

use super::ids::each;
use super::{Verdict, require};
use crate::text::Labels;
use crate::*;

/// The longest chain of supertypes that engines take.
const MAX_SUBTYPE_DEPTH: usize = 63;

pub(super) fn check_order(labels: &Labels) -> Vec<String> {
    let types = &labels.module.types;
    let mut group_ends = vec![types.len(); types.len()];
    for (id, def) in types.iter().skip(1).rev() {
        group_ends[id.index() - 1] = if def.joins_group { group_ends[id.index()] } else { id.index() };
    }
    let mut faults = Vec::new();
    each(labels, types, &mut faults, |id, def| {
        require!(id.index() > 0 || !def.joins_group, "there is no earlier group for it to join");
        require!(def.supertype.is_none_or(|supertype| supertype < id), "its supertype does not come before it");
        let depth = std::iter::successors(def.supertype, |&ty| types[ty].supertype).take(MAX_SUBTYPE_DEPTH + 1).count();
        require!(depth <= MAX_SUBTYPE_DEPTH, "it has more than {MAX_SUBTYPE_DEPTH} supertypes");
        let members: Vec<Type> = match &def.composite {
            Composite::Func(signature) => [&signature.params[..], &signature.results].concat(),
            Composite::Struct(fields) => fields.iter().map(|field| field.storage.unpacked()).collect(),
            Composite::Array(element) => vec![element.storage.unpacked()],
        };
        for ty in members {
            require!(ty.is_value(), "no value has the type {}", labels.ty(ty));
            let later = matches!(ty.heap(), Some(HeapType::Def(to)) if to.index() >= group_ends[id.index()]);
            require!(!later, "{} refers to a later type outside its recursion group", labels.ty(ty));
        }
        Ok(())
    });
    faults
}

pub(super) fn check_uses(labels: &Labels) -> Vec<String> {
    let module = labels.module;
    let mut faults = Vec::new();
    each(labels, &module.types, &mut faults, |_, def| {
        let Some(supertype) = def.supertype else { return Ok(()) };
        let (above, name) = (&module.types[supertype], labels.of(supertype));
        require!(!above.is_final, "its supertype {name} is final");
        require!(extends(module, &def.composite, &above.composite), "its shape does not match its supertype {name}");
        Ok(())
    });
    each(labels, &module.funcs, &mut faults, |_, func| is_function_type(labels, func.ty));
    each(labels, &module.tags, &mut faults, |_, tag| {
        is_function_type(labels, tag.ty)?;
        require!(module.signature(tag.ty).results.is_empty(), "a tag's type has no results");
        Ok(())
    });
    faults
}

fn is_function_type(labels: &Labels, ty: TypeId) -> Verdict {
    let is_function = matches!(labels.module.types[ty].composite, Composite::Func(_));
    require!(is_function, "{} is not a function type", labels.of(ty));
    Ok(())
}

/// Whether the lists are as long, and each type of the first is a subtype of its partner.
pub(super) fn are_subtypes(module: &Module, subs: &[Type], sups: &[Type]) -> bool {
    subs.len() == sups.len() && subs.iter().zip(sups).all(|(&sub, &sup)| module.is_subtype(sub, sup))
}

pub(super) fn is_substorage(module: &Module, sub: Storage, sup: Storage) -> bool {
    match (sub, sup) {
        (Storage::Value(sub), Storage::Value(sup)) => module.is_subtype(sub, sup),
        _ => sub == sup,
    }
}

fn extends(module: &Module, sub: &Composite, sup: &Composite) -> bool {
    let field = |(sub, sup): (&Field, &Field)| {
        sub.mutable == sup.mutable
            && if sup.mutable { sub.storage == sup.storage } else { is_substorage(module, sub.storage, sup.storage) }
    };
    match (sub, sup) {
        (Composite::Func(sub), Composite::Func(sup)) => {
            are_subtypes(module, &sup.params, &sub.params) && are_subtypes(module, &sub.results, &sup.results)
        }
        (Composite::Struct(sub), Composite::Struct(sup)) => sub.len() >= sup.len() && sub.iter().zip(sup).all(field),
        (Composite::Array(sub), Composite::Array(sup)) => field((sub, sup)),
        _ => false,
    }
}
