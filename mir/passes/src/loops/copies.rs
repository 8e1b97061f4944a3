//! Copies blocks within a function, and repairs SSA form afterwards.

use reed_mir::*;
use rustc_hash::FxHashMap;

/// The copies of some values and blocks. Anything else stands for itself.
#[derive(Default)]
pub(crate) struct Mapping {
    pub values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Mapping {
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// Copies an instruction whose operands have been copied, without putting it in a block.
    pub fn copy(&mut self, body: &mut Body, inst: Value) -> Value {
        let args: Values = body.args(inst).iter().map(|&arg| self.value(arg)).collect();
        let copy = body.add(body.op(inst), body.imm(inst), &args, body.ty(inst), body.position(inst));
        self.values.insert(inst, copy);
        copy
    }
}

/// The values that have been copied, of which a use outside their region has to get whichever ran last.
#[derive(Default)]
pub(crate) struct Copies {
    /// Each original's definitions, its own first.
    definitions: FxHashMap<Value, Vec<(Block, Value)>>,
    /// For each copied block, the first of its region.
    regions: FxHashMap<Block, Block>,
}

impl Copies {
    /// Copies a region that is entered only at its first block, and in which each block follows its dominators.
    /// Regions must not overlap, unless they are the same.
    pub fn duplicate(&mut self, body: &mut Body, region: &[Block]) -> Mapping {
        let mut mapping = Mapping::default();
        mapping.blocks.extend(region.iter().map(|&block| (block, body.add_block())));
        for &block in region {
            self.regions.insert(block, region[0]);
            let (mut data, copy) = (body.blocks[block].clone(), mapping.block(block));
            for value in data.params.iter_mut().chain(&mut data.insts) {
                let original = std::mem::replace(value, mapping.copy(body, *value));
                if body.ty(original).is_value() {
                    self.definitions.entry(original).or_insert_with(|| vec![(block, original)]).push((copy, *value));
                }
            }
            for edge in &mut data.edges {
                edge.target = mapping.block(edge.target);
                edge.args.iter_mut().for_each(|arg| *arg = mapping.value(*arg));
            }
            body.blocks[copy] = data;
        }
        mapping
    }

    /// To be called once the edges lead where they should.
    pub fn repair(self, body: &mut Body) {
        if self.regions.is_empty() {
            return;
        }
        let cfg = Cfg::new(body);
        cfg.clear_unreachable(body);
        let mut is_copied = vec![false; body.value_count()];
        self.definitions.keys().for_each(|value| is_copied[value.index()] = true);
        let mut variables = Variables::default();
        let mut declared: FxHashMap<Value, Variable> = FxHashMap::default();
        for &block in cfg.order() {
            let mut reaching = |body: &mut Body, value: Value| {
                if !is_copied.get(value.index()).is_some_and(|&copied| copied) {
                    return value;
                }
                let definitions = &self.definitions[&value];
                if self.regions.get(&block) == self.regions.get(&definitions[0].0) {
                    return value;
                }
                let variable = *declared.entry(value).or_insert_with(|| {
                    let variable = variables.declare(body.ty(value), None);
                    definitions.iter().for_each(|&(home, definition)| variables.set(body, home, variable, definition));
                    variable
                });
                variables.get(body, Some(block), variable)
            };
            let mut data = std::mem::take(&mut body.blocks[block]);
            for &inst in &data.insts {
                for index in 0..body.args(inst).len() {
                    body.args_mut(inst)[index] = reaching(body, body.args(inst)[index]);
                }
            }
            data.edges.iter_mut().flat_map(|edge| &mut edge.args).for_each(|arg| *arg = reaching(body, *arg));
            body.blocks[block] = data;
        }
        variables.resolve(body, &cfg);
    }
}
