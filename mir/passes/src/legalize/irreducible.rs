//! Gives every loop one entry, which WebAssembly's structured control flow needs.
//!
//! A cycle with several entries gets a new header that takes an entry's number and arguments, and passes them on. No
//! code is copied, and no definition stops dominating its uses.

use crate::util::Cursor;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use reed_mir::*;
use rustc_hash::FxHashMap;

/// Returns the graph that the body has afterwards.
pub(super) fn fix(body: &mut Body) -> Cfg {
    let cfg = Cfg::new(body);
    cfg.clear_unreachable(body);
    if !cfg.order().iter().any(|&block| cfg.is_header(block)) || Dominators::new(&cfg).is_reducible(&cfg) {
        return cfg;
    }
    // The edges into a region's blocks all come from the region or from what was taken out of it as a header.
    let mut sources: Vec<Vec<Predecessor>> = body.blocks.keys().map(|block| cfg.predecessors(block).to_vec()).collect();
    let mut regions = vec![cfg.order().to_vec()];
    while let Some(region) = regions.pop() {
        for mut cycle in cycles(body, &region) {
            cycle.sort_unstable_by_key(|&block| cfg.rank(block));
            let inside = |block: Block| {
                block.index() < cfg.block_count()
                    && cycle.binary_search_by_key(&cfg.rank(block), |&b| cfg.rank(b)).is_ok()
            };
            let is_entry = |block: &Block| sources[block.index()].iter().any(|from| !inside(from.block));
            let entries: Vec<Block> = cycle.iter().copied().filter(is_entry).collect();
            if entries.len() > 1 {
                add_header(body, &entries, &mut sources);
            }
            cycle.retain(|block| entries.binary_search_by_key(&cfg.rank(*block), |&b| cfg.rank(b)).is_err());
            regions.push(cycle);
        }
    }
    Cfg::new(body)
}

/// The strongly connected parts of `region` that have more than one block.
fn cycles(body: &Body, region: &[Block]) -> Vec<Vec<Block>> {
    let mut graph = DiGraph::<Block, ()>::new();
    let nodes: FxHashMap<Block, NodeIndex> = region.iter().map(|&block| (block, graph.add_node(block))).collect();
    for block in region {
        for target in body.blocks[*block].edges.iter().filter_map(|edge| nodes.get(&edge.target)) {
            graph.add_edge(nodes[block], *target, ());
        }
    }
    let parts = kosaraju_scc(&graph).into_iter().filter(|part| part.len() > 1);
    parts.map(|part| part.into_iter().map(|node| graph[node]).collect()).collect()
}

fn add_header(body: &mut Body, entries: &[Block], sources: &mut [Vec<Predecessor>]) {
    let header = body.add_block();
    let selector = body.add_param(header, Type::I32);
    // Entries share the header's parameters of each type; `places` says which one carries each of theirs.
    let mut pools: FxHashMap<Type, Vec<usize>> = FxHashMap::default();
    let mut places: Vec<Vec<usize>> = Vec::new();
    for &entry in entries {
        let mut used: FxHashMap<Type, usize> = FxHashMap::default();
        let params = body.blocks[entry].params.clone();
        let place = |param: Value| {
            let ty = body.ty(param).nullable();
            let (pool, used) = (pools.entry(ty).or_default(), used.entry(ty).or_default());
            if *used == pool.len() {
                pool.push(body.blocks[header].params.len());
                body.add_param(header, ty);
            }
            *used += 1;
            pool[*used - 1]
        };
        places.push(params.into_iter().map(place).collect());
    }
    let carried = body.blocks[header].params.clone();
    let unused: Values = carried.iter().map(|&param| body.zero(body.ty(param))).collect();
    let mut cursor = Cursor::new(body);
    let mut choices = Vec::new();
    for (number, (&entry, places)) in entries.iter().zip(places).enumerate() {
        for from in std::mem::take(&mut sources[entry.index()]) {
            let mut args = unused.clone();
            args[0] = cursor.int(IntType::U32, number as i128);
            let edge = cursor.body.edge_mut(from);
            places.iter().zip(&edge.args).for_each(|(&place, &arg)| args[place] = arg);
            *edge = Edge::new(header, &args);
        }
        let params = cursor.body.blocks[entry].params.clone();
        let restore = |(&place, param): (&usize, Value)| match cursor.body.ty(param) {
            ty @ Type::Ref(_) => cursor.inst(Op::RefAsNonNull, Imm::None, &[carried[place]], ty),
            _ => carried[place],
        };
        let args: Values = places.iter().zip(params).map(restore).collect();
        let choice = cursor.body.add_block();
        cursor.jump(choice, entry, &args);
        choices.push(Edge::from(choice));
    }
    cursor.terminate(header, Op::Switch, &[selector], choices);
}
