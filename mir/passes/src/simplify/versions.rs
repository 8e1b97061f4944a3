//! A version number for each class of state, at each point of a walk. Equal versions mean equal contents.

use crate::util::{Classes, Scene};
use reed_mir::*;

type Snapshot = [u32; Classes::BITS as usize];

pub(super) struct Versions {
    current: Snapshot,
    last_issued: u32,
    /// The versions at the ends of blocks. Blocks that change nothing share a snapshot.
    snapshots: Vec<Snapshot>,
    at_end: Vec<Option<u32>>,
    /// The snapshot that `current` equals, if any.
    shared: Option<u32>,
    /// For each loop header, what its loop writes.
    written_in_loop: Vec<Classes>,
}

impl Versions {
    pub fn new(scene: &Scene, body: &Body, cfg: &Cfg, dominators: &Dominators, reducible: bool) -> Versions {
        let mut written_in_loop = vec![if reducible { 0 } else { Classes::MAX }; body.blocks.len()];
        if cfg.order().iter().any(|&block| cfg.is_header(block)) {
            let loops = Loops::new(cfg, dominators);
            for (data, written) in loops.all.values().zip(scene.state.loop_writes(scene.module, body, &loops)) {
                written_in_loop[data.header.index()] |= written;
            }
        }
        let at_end = vec![None; body.blocks.len()];
        Versions { current: [1; _], last_issued: 1, snapshots: Vec::new(), at_end, shared: None, written_in_loop }
    }

    #[inline]
    pub fn of(&self, class: u32) -> u32 {
        self.current[class as usize]
    }

    #[inline]
    pub fn bump(&mut self, mut classes: Classes) {
        if classes != 0 {
            self.last_issued += 1;
            self.shared = None;
        }
        while classes != 0 {
            self.current[classes.trailing_zeros() as usize] = self.last_issued;
            classes &= classes - 1;
        }
    }

    /// In a reducible graph, a predecessor that has not been left is either unreachable or in the block's loop.
    pub fn enter(&mut self, cfg: &Cfg, block: Block) {
        let mut ends = cfg.predecessors(block).iter().filter_map(|from| self.at_end[from.block.index()]);
        let mut differing = self.written_in_loop[block.index()];
        if let Some(first) = ends.next() {
            (self.current, self.shared) = (self.snapshots[first as usize], Some(first));
            for other in ends.filter(|&other| other != first) {
                let pairs = (0..).zip(self.current.iter().zip(&self.snapshots[other as usize]));
                differing |= pairs.fold(0, |all, (class, (a, b))| all | Classes::from(a != b) << class);
            }
        }
        self.bump(differing);
    }

    pub fn leave(&mut self, block: Block) {
        self.at_end[block.index()] = Some(*self.shared.get_or_insert_with(|| {
            self.snapshots.push(self.current);
            self.snapshots.len() as u32 - 1
        }));
    }
}
