//! A body as RON shows it: blocks that hold their instructions, without garbage or the details of storage.

use crate::*;
use cranelift_entity::packed_option::ReservedValue;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SpelledBody {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    declared_at: Option<Position>,
    /// What a [`TextId`] numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    texts: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scopes: Vec<ScopeData>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    slots: Vec<SlotData>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    constants: Vec<SpelledValue>,
    /// The first is the entry.
    blocks: Vec<SpelledBlock>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SpelledBlock {
    id: Block,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    cold: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    params: Vec<SpelledValue>,
    insts: Vec<SpelledValue>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edges: Vec<Edge>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SpelledValue {
    id: Value,
    op: Op,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    imm: Option<Imm>,
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    args: Values,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ty: Option<Type>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at: Option<Position>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

impl SpelledBody {
    pub fn new(body: &Body) -> SpelledBody {
        let names: FxHashMap<Value, TextId> = body.names.iter().rev().copied().collect();
        // Only the texts that something refers to by number are listed, under new numbers.
        let mut texts = Vec::new();
        let mut text = |id: TextId| {
            texts.push(body.text(id).to_owned());
            TextId::new(texts.len() - 1)
        };
        let scopes = body.scopes.values().map(|&scope| ScopeData { name: text(scope.name), ..scope }).collect();
        let slots = body.slots.values().map(|&slot| SlotData { name: slot.name.map(&mut text), ..slot }).collect();
        let mut spell = |&id: &Value| SpelledValue {
            id,
            op: body.op(id),
            imm: match body.imm(id) {
                Imm::None => None,
                Imm::Panic(Panic::Text(message)) => Some(Imm::Panic(Panic::Text(text(message)))),
                imm => Some(imm),
            },
            args: body.args(id).into(),
            ty: Some(body.ty(id)).filter(|&ty| ty != Type::Void),
            at: Some(body.position(id)).filter(|at| at.is_known()),
            name: names.get(&id).filter(|_| !body.op(id).effects().floats()).map(|&name| body.text(name).to_owned()),
        };
        let (mut constants, mut seen) = (Vec::new(), FxHashSet::default());
        body.for_each_live(|value| {
            if body.op(value).effects().floats() && seen.insert(value) {
                constants.push(spell(&value));
            }
        });
        let blocks = body.blocks.iter().filter(|(_, data)| !data.insts.is_empty()).map(|(id, data)| SpelledBlock {
            id,
            cold: data.cold,
            params: data.params.iter().map(&mut spell).collect(),
            insts: data.insts.iter().map(&mut spell).collect(),
            edges: data.edges.to_vec(),
        });
        let blocks = blocks.collect();
        SpelledBody { declared_at: body.declared_at, texts, scopes, slots, constants, blocks }
    }

    /// An id that nothing has becomes one that is out of range, for the verifier to report with its instruction.
    pub fn into_body(self) -> Result<Body, String> {
        let spelled = || {
            let placed = self.blocks.iter().flat_map(|block| block.params.iter().chain(&block.insts));
            self.constants.iter().chain(placed)
        };
        let value = renumbering("values", spelled().map(|value| value.id))?;
        let block = renumbering("blocks", self.blocks.iter().map(|block| block.id))?;
        let values = |ids: &Values| ids.iter().map(|&id| value(id)).collect::<Values>();

        let mut body = Body::default();
        self.texts.iter().for_each(|text| _ = body.add_text(text));
        for SpelledValue { op, imm, args, ty, at, name, .. } in spelled() {
            let (imm, ty, at) = (imm.unwrap_or(Imm::None), ty.unwrap_or(Type::Void), at.unwrap_or(Position::NONE));
            let added = body.add(*op, imm, &values(args), ty, at);
            let name = name.as_ref().map(|name| body.add_text(name));
            body.names.extend(name.map(|name| (added, name)));
        }
        for SpelledBlock { cold, params, insts, edges, .. } in &self.blocks {
            let edge = |edge: &Edge| Edge { target: block(edge.target), args: values(&edge.args), catch: edge.catch };
            body.blocks.push(BlockData {
                params: params.iter().map(|param| value(param.id)).collect(),
                insts: insts.iter().map(|inst| value(inst.id)).collect(),
                edges: edges.iter().map(edge).collect(),
                cold: *cold,
            });
        }
        (body.declared_at, body.scopes, body.slots) = (self.declared_at, self.scopes.into(), self.slots.into());
        Ok(body)
    }
}

/// Numbers the ids in their order.
fn renumbering<K, I>(what: &str, ids: I) -> Result<impl Fn(K) -> K + use<K, I>, String>
where
    K: EntityRef + ReservedValue,
    I: Iterator<Item = K>,
{
    let mut numbers = FxHashMap::default();
    for (number, id) in ids.enumerate() {
        if numbers.insert(id.index(), K::new(number)).is_some() {
            return Err(format!("two {what} of this function have the id {}", id.index()));
        }
    }
    Ok(move |id: K| numbers.get(&id.index()).copied().unwrap_or(K::reserved_value()))
}
