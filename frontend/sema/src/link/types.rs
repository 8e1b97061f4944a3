//! Turns the provisional types into WebAssembly's type section.
//!
//! All structs share one recursion group, which is what tells two of the same shape apart. An array or function type
//! joins it only if it lies between structs; the others stand alone, before or after it, and so match a host's.

use cranelift_entity::PrimaryMap;
use reed_mir::{Composite, EntityRef, Field, Reference, Refers, TypeDef, TypeId};
use rustc_hash::FxHashMap;

use crate::check::Checker;
use crate::program::ids::Defined;
use crate::program::{Decl, Program};
use crate::types::Ty;

struct Entry {
    def: TypeDef,
    /// Whether it is a struct, or refers to one by way of arrays and functions.
    reaches_struct: bool,
    /// Whether it is a struct, or a struct refers to it by such a way.
    in_struct: bool,
}

struct Numbering<'p> {
    p: &'p Program<'p>,
    checker: Checker<'p>,
    /// Supertypes come before their subtypes, and an array or function after the types in it.
    entries: PrimaryMap<TypeId, Entry>,
    by_provisional: FxHashMap<TypeId, TypeId>,
    by_shape: FxHashMap<Composite, TypeId>,
    /// The structs whose fields have yet to be filled in.
    unfilled: Vec<(TypeId, Decl)>,
}

/// The definitions that `used` needs, and the final id of each provisional one.
pub(super) fn number(
    p: &Program,
    used: impl Iterator<Item = TypeId>,
) -> (PrimaryMap<TypeId, TypeDef>, FxHashMap<TypeId, TypeId>) {
    let mut used = used.peekable();
    if used.peek().is_none() {
        return Default::default();
    }
    let (entries, by_provisional, by_shape, unfilled) = Default::default();
    let mut numbering = Numbering { p, checker: Checker::new(p, Decl(0)), entries, by_provisional, by_shape, unfilled };
    used.for_each(|ty| _ = numbering.entry(ty));
    while let Some((id, decl)) = numbering.unfilled.pop() {
        numbering.fill(id, decl);
    }
    let Numbering { mut entries, mut by_provisional, .. } = numbering;

    let section = |entry: &Entry| u8::from(entry.reaches_struct) + u8::from(entry.reaches_struct && !entry.in_struct);
    let mut order: Vec<TypeId> = entries.keys().collect();
    order.sort_by_key(|&id| section(&entries[id]));
    let mut numbers = vec![TypeId::new(0); order.len()];
    order.iter().enumerate().for_each(|(number, id)| numbers[id.index()] = TypeId::new(number));
    by_provisional.values_mut().for_each(|id| *id = numbers[id.index()]);

    let mut in_group = false;
    let definitions = order.into_iter().map(|id| {
        let is_member = section(&entries[id]) == 1;
        let mut def = std::mem::replace(&mut entries[id].def, TypeDef::standalone(Composite::Struct(Vec::new())));
        def.joins_group = std::mem::replace(&mut in_group, is_member) && is_member;
        for_each_type(&mut def, |id| *id = numbers[id.index()]);
        def
    });
    (definitions.collect(), by_provisional)
}

fn for_each_type(def: &mut TypeDef, mut visit: impl FnMut(&mut TypeId)) {
    def.references(&mut |reference| {
        if let Reference::Type(id) = reference {
            visit(id);
        }
    });
}

impl Numbering<'_> {
    /// Recurses on the parts of one type and on supertypes, which both have limits.
    fn entry(&mut self, provisional: TypeId) -> TypeId {
        if let Some(&id) = self.by_provisional.get(&provisional) {
            return id;
        }
        let id = match Defined::of(provisional) {
            Defined::Struct(decl) => {
                let supertype = self.checker.fields(decl).parent.map(|parent| self.entry(Defined::Struct(parent).id()));
                supertype.into_iter().for_each(|parent| self.entries[parent].def.is_final = false);
                let def = TypeDef {
                    name: self.p.full_name(decl),
                    supertype,
                    ..TypeDef::standalone(Composite::Struct(Vec::new()))
                };
                let id = self.entries.push(Entry { def, reaches_struct: true, in_struct: true });
                self.unfilled.push((id, decl));
                id
            }
            Defined::Array(element) => self.shape(Composite::Array(field(String::new(), self.p.ty(element), true))),
            Defined::Func(signature) => {
                let signature = self.checker.wasm_signature(signature);
                self.shape(Composite::Func(signature))
            }
        };
        self.by_provisional.insert(provisional, id);
        id
    }

    fn shape(&mut self, composite: Composite) -> TypeId {
        let (mut def, mut reaches_struct) = (TypeDef::standalone(composite), false);
        for_each_type(&mut def, |id| {
            *id = self.entry(*id);
            reaches_struct |= self.entries[*id].reaches_struct;
        });
        let add = || self.entries.push(Entry { def: def.clone(), reaches_struct, in_struct: false });
        *self.by_shape.entry(def.composite.clone()).or_insert_with(add)
    }

    fn fill(&mut self, id: TypeId, decl: Decl) {
        let mut fields = Vec::new();
        for (index, declared) in self.checker.fields(decl).list.iter().enumerate() {
            let name = match self.p.files.sources.slice(declared.span) {
                "" if index == 0 => "case".to_owned(),
                "" => (index - 1).to_string(),
                name => name.to_owned(),
            };
            for (part, (scalar, _)) in self.checker.flatten(declared.ty, false).into_iter().enumerate() {
                let name = if declared.ty.is_compound() { format!("{name}.{part}") } else { name.clone() };
                fields.push(field(name, scalar, declared.mutable));
            }
        }
        let mut def = TypeDef::standalone(Composite::Struct(fields));
        for_each_type(&mut def, |id| {
            *id = self.entry(*id);
            self.mark(*id);
        });
        self.entries[id].def.composite = def.composite;
    }

    fn mark(&mut self, id: TypeId) {
        if !std::mem::replace(&mut self.entries[id].in_struct, true) {
            for_each_type(&mut self.entries[id].def.clone(), |inner| self.mark(*inner));
        }
    }
}

fn field(name: String, scalar: Ty, mutable: bool) -> Field {
    Field { name, storage: Checker::storage(scalar), mutable }
}
