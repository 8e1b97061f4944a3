//! Fills the [`Surface`] of a unit that has been linked.

use reed_mir::{IntType, Item, Limits, Module};
use reed_syntax::{ItemKind, doc_comment};

use crate::check::Checker;
use crate::link::Interface;
use crate::program::facts::{self, Fact, Known};
use crate::program::{Decl, ItemId, Program};
use crate::types::{Heap, Ty};
use crate::*;

/// A compile-time list of more values than this is [`Constant::Opaque`].
const MAX_LISTED_VALUES: u64 = 1 << 16;

struct Describer<'p> {
    p: &'p Program<'p>,
    checker: Checker<'p>,
    module: &'p Module,
}

pub(crate) fn surface(
    p: &Program,
    interface: &Interface,
    imports: &[(Option<ItemId>, reed_mir::Import)],
    module: &Module,
) -> Surface {
    let mut describer = Describer { p, checker: Checker::new(p, Decl(0)), module };
    let export = |((name, id, _), export): (&(String, ItemId, _), &reed_mir::Export)| {
        let (item, spelling) = describer.item(Some(*id), export.item);
        Export { name: name.clone(), item_name: p.full_name((*id).into()), item, spelling, doc: doc(p, *id) }
    };
    let exports = interface.exports.iter().zip(&module.exports).map(export).collect();
    let import = |(id, import): &(Option<ItemId>, reed_mir::Import)| {
        let (item, spelling) = describer.item(*id, import.item);
        Import { module: import.module.clone(), name: import.name.clone(), item, spelling }
    };
    let imports = imports.iter().map(import).collect();
    let test = |(export, id): &(String, ItemId)| {
        let item = p.item(*id);
        let ItemKind::Test { title, .. } = item.syntax.kind else { return None };
        Some(Test {
            name: title.value(item.tree).to_owned(),
            export: export.clone(),
            span: item.tree.span(title.range),
        })
    };
    let mut values = Vec::new();
    p.user_items().for_each(|(id, _)| describer.values(id, &mut values));
    Surface {
        is_command: p.main.is_some(),
        exports,
        imports,
        functions: interface.embedded.iter().filter_map(|&id| describer.public_function(id)).collect(),
        values,
        tests: interface.tests.iter().filter_map(test).collect(),
    }
}

fn doc(p: &Program, item: ItemId) -> Option<String> {
    doc_comment(p.item(item).tree.source(), p.item(item).span().start)
}

fn sizes(limits: Limits) -> String {
    limits.max.map_or_else(|| format!("({})", limits.min), |max| format!("({}, {max})", limits.min))
}

impl Describer<'_> {
    /// An import or export, and its spelling. Only a memory may have no declaration.
    fn item(&mut self, id: Option<ItemId>, item: Item) -> (Extern, String) {
        let ty = id.map_or(Ty::Error, |id| self.checker.declared_type(id.into()));
        match (item, id) {
            (Item::Global(global), _) => {
                let mutable = self.module.globals[global].mutable;
                let spelling = format!("global {}{}", if mutable { "mut " } else { "" }, self.p.spell(ty));
                (Extern::Global { ty: self.type_info(ty), mutable }, spelling)
            }
            (Item::Table(table), _) => (
                Extern::Table(self.type_info(ty)),
                format!("table{}: {}", sizes(self.module.tables[table].limits), self.p.spell(ty)),
            ),
            (Item::Memory(memory), _) => {
                (Extern::Memory, format!("memory{}", sizes(self.module.memories[memory].limits)))
            }
            (_, id) => {
                let (signature, spelling) = self.signature(id.expect("functions and tags are declared"));
                match item {
                    Item::Tag(_) => (Extern::Tag(signature.params), spelling.replacen("func", "tag", 1)),
                    _ => (Extern::Func(signature), spelling),
                }
            }
        }
    }

    fn signature(&mut self, id: ItemId) -> (Signature, String) {
        let (item, list) = (self.p.item(id), self.checker.signature(id.into()).expect("a linked item has a signature"));
        let (receiver, declared) = match item.syntax.kind {
            ItemKind::Func(func) => (func.receiver, &item.tree[func.params]),
            ItemKind::Tag { params } => (None, &item.tree[params]),
            _ => (None, &[][..]),
        };
        let (names, (types, result)) =
            (receiver.into_iter().chain(declared.iter().map(|param| param.name)), self.p.signature(list));
        let params = names
            .zip(types)
            .map(|(name, &ty)| Parameter { name: item.tree.name(name).to_owned(), ty: self.type_info(ty) });
        (
            Signature { params: params.collect(), result: self.type_info(result) },
            self.p.spell(Ty::Bare(Heap::Func(list))),
        )
    }

    fn public_function(&mut self, id: ItemId) -> Option<PublicFunction> {
        let item = self.p.item(id);
        let ItemKind::Func(func) = item.syntax.kind else { return None };
        let (signature, spelling) = if item.generic_count() > 0 {
            let header = self.p.header(id);
            (
                Err(NoCode::Generic),
                header
                    .split_once(&format!("func {}", item.name()))
                    .map_or(header.clone(), |(_, rest)| format!("func{rest}")),
            )
        } else {
            let (signature, spelling) = self.signature(id);
            (if item.syntax.import.is_some() { Err(NoCode::Imported) } else { Ok(signature) }, spelling)
        };
        let inline = func.attribute(item.tree, reed_syntax::AttributeKind::Inline).is_some();
        Some(PublicFunction { name: self.p.full_name(id.into()), spelling, signature, inline, doc: doc(self.p, id) })
    }

    fn members(&mut self, id: ItemId) -> Vec<(String, i128)> {
        let (item, known) = (self.p.item(id), self.checker.enumeration(id));
        let (ItemKind::Enum { members, .. }, Some(known)) = (item.syntax.kind, known) else { return Vec::new() };
        item.tree[members]
            .iter()
            .map(|member| item.tree.name(member.name).to_owned())
            .zip(known.values.iter().copied())
            .collect()
    }

    fn type_info(&mut self, ty: Ty) -> TypeInfo {
        let p = self.p;
        let shape = match ty {
            _ if self.checker.is_large(ty) => Shape::Indirect { size: self.checker.layout(ty).size as u32 },
            Ty::Int(int) => Shape::Int(int),
            Ty::Bool => Shape::Bool,
            Ty::F32 => Shape::F32,
            Ty::F64 => Shape::F64,
            Ty::V128 => Shape::V128,
            Ty::Enum(item, repr) => Shape::Enum { repr, members: self.members(item) },
            Ty::Tuple(types) => Shape::Tuple(p.list(types).iter().map(|&ty| self.type_info(ty)).collect()),
            Ty::Record(decl) => {
                let fields = self.checker.fields(decl).list.iter();
                Shape::Record(
                    fields
                        .map(|field| Parameter {
                            name: p.files.sources.slice(field.span).into(),
                            ty: self.type_info(field.ty),
                        })
                        .collect(),
                )
            }
            Ty::Fixed { len, element } => Shape::FixedArray { element: Box::new(self.type_info(p.ty(element))), len },
            Ty::Pointer { .. } => Shape::Pointer,
            Ty::Slice { mutable, element } => {
                // A record may hold a slice of itself, so a slice says no more of a record than its size.
                let element = p.ty(element);
                let opaque = |size| TypeInfo { spelling: p.spell(element), shape: Shape::Indirect { size } };
                let info = if element.is_compound() {
                    opaque(self.checker.layout(element).size as u32)
                } else {
                    self.type_info(element)
                };
                Shape::Slice { element: Box::new(info), mutable }
            }
            Ty::Ref { nullable, heap: Heap::Array { mutable, element } } => {
                Shape::Array { element: Box::new(self.type_info(p.ty(element))), mutable, nullable }
            }
            _ => Shape::Reference { nullable: ty.nullability() != Some(false) },
        };
        TypeInfo { spelling: p.spell(ty), shape }
    }

    /// Adds the compile-time values that an item declares.
    fn values(&mut self, id: ItemId, values: &mut Vec<ComptimeValue>) {
        let (p, item) = (self.p, self.p.item(id));
        let module = || Some(p.module_names[item.tree.file().index()].clone()).filter(|name| !name.is_empty());
        match (p.fact(id.into()).get(), &item.syntax.kind) {
            (Some(Fact::Constant(constant)), kind) => {
                let integer = |value: i128| {
                    let ty = [IntType::I32, IntType::I64, IntType::U64].into_iter().find(|ty| ty.fits(value));
                    ty.map_or((Ty::F64, Constant::Float(value as f64)), |ty| (Ty::Int(ty), Constant::Int(value)))
                };
                let (ty, value) = match **constant {
                    facts::Constant::Integer(value) => integer(value),
                    facts::Constant::Complement(value) => integer(!value),
                    facts::Constant::Float(value, _) => (Ty::F64, Constant::Float(value)),
                    facts::Constant::Typed(ty, ref known) => (ty, self.constant(ty, known)),
                };
                let (name, is_param) = (item.name().to_owned(), matches!(kind, ItemKind::Param(_)));
                values.push(ComptimeValue {
                    name,
                    enum_name: None,
                    module: module(),
                    is_param,
                    ty: self.type_info(ty),
                    value,
                    doc: doc(p, id),
                });
            }
            (Some(Fact::Enum(known)), ItemKind::Enum { members, .. }) => {
                // Each member is listed by itself, so its type does not list them all again.
                let ty = TypeInfo {
                    spelling: item.name().to_owned(),
                    shape: Shape::Enum { repr: known.repr, members: Vec::new() },
                };
                values.extend(item.tree[*members].iter().zip(&known.values).map(|(member, &value)| ComptimeValue {
                    name: item.tree.name(member.name).to_owned(),
                    enum_name: Some(item.name().to_owned()),
                    module: module(),
                    is_param: false,
                    ty: ty.clone(),
                    value: Constant::Int(value),
                    doc: doc_comment(item.tree.source(), item.tree[member.name].range.start),
                }));
            }
            _ => {}
        }
    }

    fn constant(&mut self, ty: Ty, known: &Known) -> Constant {
        let scalar = if let Known::Scalar(constant) = *known { Some(constant) } else { None };
        match (ty, known) {
            (_, Known::Text(text)) => Constant::Bytes(text.to_vec()),
            (Ty::Record(_) | Ty::Tuple(_) | Ty::Fixed { .. }, _)
                if (1..=MAX_LISTED_VALUES).contains(&self.checker.layout(ty).scalars) =>
            {
                let mut types = Vec::new();
                self.checker.for_each_part(ty, |_, part, _| types.push(part));
                Constant::List(
                    types.into_iter().enumerate().map(|(index, ty)| self.constant(ty, known.part(index))).collect(),
                )
            }
            (Ty::F32 | Ty::F64, _) => Constant::Float(scalar.and_then(|constant| constant.as_float()).unwrap_or(0.0)),
            (Ty::Bool, _) => Constant::Bool(!known.is_zero()),
            (_, Known::Scalar(_) | Known::Zero) => ty.held_in().map_or(Constant::Opaque, |int| {
                Constant::Int(scalar.and_then(|constant| int.value_of(constant)).unwrap_or(0))
            }),
            _ => Constant::Opaque,
        }
    }
}
