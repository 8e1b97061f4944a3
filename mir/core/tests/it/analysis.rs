//! The analyses against their definitions, on seeded random graphs.

use crate::random_graph;
use reed_mir::*;
use std::collections::BTreeSet;

type Set = BTreeSet<usize>;

struct Graph {
    successors: Vec<Vec<usize>>,
    reachable: Set,
    cfg: Cfg,
    dominators: Dominators,
}

fn graphs() -> impl Iterator<Item = Graph> {
    (0..600).map(|seed| {
        let successors = random_graph(&mut fastrand::Rng::with_seed(seed));
        let mut body = Body::default();
        for targets in &successors {
            let block = body.add_block();
            body.blocks[block].edges.extend(targets.iter().map(|&target| Edge::from(Block::new(target))));
        }
        let cfg = Cfg::new(&body);
        Graph { reachable: reach(&successors, 0, None), dominators: Dominators::new(&cfg), cfg, successors }
    })
}

/// The blocks that `from` leads to, itself included, without passing `avoided`.
fn reach(successors: &[Vec<usize>], from: usize, avoided: Option<usize>) -> Set {
    let (mut seen, mut work) = (Set::new(), vec![from]);
    while let Some(block) = work.pop() {
        if Some(block) != avoided && seen.insert(block) {
            work.extend(&successors[block]);
        }
    }
    seen
}

fn set(blocks: impl IntoIterator<Item = Block>) -> Set {
    blocks.into_iter().map(Block::index).collect()
}

impl Graph {
    fn dominates(&self, above: usize, block: usize) -> bool {
        !reach(&self.successors, 0, Some(above)).contains(&block)
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.reachable.iter().flat_map(|&from| self.successors[from].iter().map(move |&to| (from, to)))
    }

    /// The natural loop of a header; empty if it has none.
    fn natural_loop(&self, header: usize) -> Set {
        let latches: Set =
            self.edges().filter(|&(from, to)| to == header && self.dominates(to, from)).map(|it| it.0).collect();
        let inside = |&block: &usize| !reach(&self.successors, block, Some(header)).is_disjoint(&latches);
        self.reachable.iter().copied().filter(inside).chain((!latches.is_empty()).then_some(header)).collect()
    }
}

#[test]
fn order_and_predecessors() {
    for graph in graphs() {
        assert_eq!(set(graph.cfg.order().iter().copied()), graph.reachable);
        for &block in graph.cfg.order() {
            assert_eq!(graph.cfg.order()[graph.cfg.rank(block) as usize], block);
            let found = graph.cfg.predecessors(block);
            assert_eq!(found.len(), graph.edges().filter(|&(_, to)| to == block.index()).count());
            assert!(found.iter().all(|from| graph.successors[from.block.index()][from.edge as usize] == block.index()));
        }
        let goes_back =
            |&(from, to): &(usize, usize)| graph.cfg.rank(Block::new(to)) <= graph.cfg.rank(Block::new(from));
        assert!(graph.edges().filter(goes_back).all(|(from, to)| reach(&graph.successors, to, None).contains(&from)));
    }
}

#[test]
fn dominators() {
    for graph in graphs() {
        for &a in &graph.reachable {
            for &b in &graph.reachable {
                assert_eq!(graph.dominators.dominates(Block::new(a), Block::new(b)), graph.dominates(a, b));
            }
            let above =
                |block| graph.reachable.iter().copied().filter(|&it| graph.dominates(it, block)).collect::<Set>();
            let parent = graph.dominators.parent(Block::new(a));
            assert_eq!(parent.map_or(Set::new(), |parent| above(parent.index())), &above(a) - &Set::from([a]));
            let children = graph.cfg.order().iter().filter(|&&it| graph.dominators.parent(it) == Some(Block::new(a)));
            assert!(graph.dominators.children(Block::new(a)).eq(children.copied()));
        }
    }
}

#[test]
fn iterated_frontiers() {
    let rng = &mut fastrand::Rng::with_seed(0);
    for graph in graphs() {
        let mut frontiers = Frontiers::new(&graph.cfg, &graph.dominators);
        let frontier = |block: usize| {
            let leaves = |&(from, to): &(usize, usize)| {
                graph.dominates(block, from) && (block == to || !graph.dominates(block, to))
            };
            graph.edges().filter(leaves).map(|(_, to)| to).collect::<Set>()
        };
        for _ in 0..6 {
            let blocks: Set = graph.reachable.iter().copied().filter(|_| rng.u8(..4) == 0).collect();
            let root = if rng.bool() { 0 } else { *rng.choice(&graph.reachable).unwrap() };
            let mut expected = Set::new();
            for _ in &graph.reachable {
                let merges = (&blocks | &expected).into_iter().flat_map(frontier);
                expected = merges.filter(|&merge| merge != root && graph.dominates(root, merge)).collect();
            }
            let found = frontiers.iterated(blocks.iter().map(|&block| Block::new(block)), Block::new(root));
            assert_eq!((found.len(), set(found.iter().copied())), (expected.len(), expected));
        }
    }
}

#[test]
fn reducible_means_acyclic_without_back_edges() {
    let mut irreducible = 0;
    for graph in graphs() {
        let mut forward = vec![Vec::new(); graph.successors.len()];
        graph.edges().filter(|&(from, to)| !graph.dominates(to, from)).for_each(|(from, to)| forward[from].push(to));
        let cyclic =
            (0..forward.len()).any(|from| forward[from].iter().any(|&to| reach(&forward, to, None).contains(&from)));
        assert_eq!(graph.dominators.is_reducible(&graph.cfg), !cyclic);
        irreducible += usize::from(cyclic);
    }
    assert!(irreducible > 50);
}

#[test]
fn loops() {
    for graph in graphs() {
        let loops = Loops::new(&graph.cfg, &graph.dominators);
        let natural: Vec<Set> =
            graph.reachable.iter().map(|&it| graph.natural_loop(it)).filter(|it| !it.is_empty()).collect();
        assert_eq!(loops.all.len(), natural.len());
        for (id, found) in &loops.all {
            let blocks = graph.natural_loop(found.header.index());
            assert_eq!(set(loops.blocks(id)), blocks);
            assert_eq!(set(graph.cfg.order().iter().copied().filter(|&block| loops.contains(id, block))), blocks);
            assert_eq!(found.is_innermost(), natural.iter().filter(|inner| inner.is_subset(&blocks)).count() == 1);
        }
        for &block in &graph.reachable {
            assert_eq!(
                loops.depth(Block::new(block)) as usize,
                natural.iter().filter(|it| it.contains(&block)).count()
            );
        }
    }
}
