//! Writes waffle's output to a listing, with each placeholder replaced by what it stands for, and without the
//! branches to where control would fall anyway.

use crate::placeholder::{Advice, Placeholder};
use crate::tokens::{Token, Tokens};
use reed_encoder::{Label, Listing, Unit};
use reed_mir::*;
use rustc_hash::FxHashMap;
use wasm_encoder::{BlockType, InstructionSink, ValType};

/// Inside this many constructs, an `else` is written after its `if`, so that a long chain does not nest.
const MAX_ELSE_DEPTH: u32 = 48;

#[derive(Clone, Copy)]
struct Construct {
    /// `None` once it is closed, or if it was never opened.
    label: Option<Label>,
    /// The block whose end control reaches by falling out of this construct.
    outer_next: Option<u32>,
    /// Whether it is an `if` whose second arm is written already.
    is_inverted: bool,
}

struct Expansion<'a> {
    unit: &'a Unit<'a>,
    body: &'a Body,
    tokens: &'a [Token],
    out: &'a mut Listing,
    constructs: Vec<Construct>,
    /// The label of each `block` and `loop`, by its place.
    labels: Vec<Label>,
    /// The block whose end control reaches by falling off the end of the current code.
    next: Option<u32>,
    depth: u32,
    /// What a `Try` placeholder has opened.
    opened: Vec<Label>,
    /// The locals in which the values for a landing block wait, by type and parameter number.
    aside: FxHashMap<(Type, usize), u32>,
}

pub(crate) fn expand(unit: &Unit, body: &Body, Tokens { list, targets, .. }: &Tokens, code: &[u8], out: &mut Listing) {
    let (constructs, opened, aside) = Default::default();
    let labels = vec![Label::FUNCTION; list.len()];
    let mut it = Expansion { unit, body, tokens: list, out, constructs, labels, next: None, depth: 0, opened, aside };
    let mut place = 0;
    while let Some(&token) = list.get(place) {
        match token {
            Token::Get(local) => it.out.get(local, false),
            Token::Set(local) => it.out.set(local),
            Token::Drop => it.out.discard(),
            Token::Plain(op) => it.out.plain(op),
            Token::Constant(start, end) | Token::Encoded(start, end) => {
                it.out.encoded(&code[start as usize..end as usize])
            }
            Token::Placeholder(placeholder) => it.placeholder(placeholder),
            Token::Block => {
                let start = it.out.mark();
                it.labels[place] = it.out.open_block(start, BlockType::Empty);
                it.enter(Some(it.labels[place]), false);
                it.next = Some(place as u32);
            }
            Token::Loop => {
                it.labels[place] = it.out.open_loop(BlockType::Empty);
                it.enter(Some(it.labels[place]), false);
            }
            Token::If(advice, second_arm) => place = it.open_if(place, advice, second_arm as usize),
            Token::Else(_) if it.constructs.last().is_some_and(|construct| construct.is_inverted) => {
                place += list[place..].iter().take_while(|token| !matches!(token, Token::End(_))).count() - 1;
            }
            Token::Else(_) => it.open_else(),
            Token::End(_) => {
                it.leave();
                it.constructs.pop();
            }
            Token::Br(target) if it.next == Some(target) => {}
            Token::Br(target) => it.out.br(it.labels[target as usize]),
            Token::BrTable(start, end) => {
                it.out.br_table(targets[start as usize..end as usize].iter().map(|&target| it.labels[target as usize]));
            }
            Token::Return => it.out.br(Label::FUNCTION),
            Token::Unreachable => it.out.unreachable(),
            Token::Removed => {}
        }
        place += 1;
    }
}

impl Expansion<'_> {
    fn enter(&mut self, label: Option<Label>, is_inverted: bool) {
        self.depth += u32::from(label.is_some());
        self.constructs.push(Construct { label, outer_next: self.next, is_inverted });
    }

    fn leave(&mut self) {
        let Some(construct) = self.constructs.last_mut() else { return };
        self.next = construct.outer_next;
        if let Some(label) = construct.label.take() {
            self.out.close(label);
            self.depth -= 1;
        }
    }

    /// The target of the arm that follows the token at `place`, if all that it does is branch.
    fn bare_target(&self, place: usize) -> Option<u32> {
        match self.tokens[place + 1..].iter().find(|token| !matches!(token, Token::Removed))? {
            Token::Br(target) => Some(*target),
            _ => None,
        }
    }

    /// Returns the place of the last token that it has dealt with.
    fn open_if(&mut self, place: usize, Advice { hint, leaves_loop }: Advice, second_arm: usize) -> usize {
        let leaves = |target: &u32| Some(*target) != self.next;
        let first = self.bare_target(place);
        if let Some(target) =
            self.bare_target(second_arm).filter(leaves).filter(|_| leaves_loop || first.filter(leaves).is_none())
        {
            self.out.invert();
            self.out.br_if(self.labels[target as usize], hint.map(|likely| !likely));
            self.enter(None, true);
            return place;
        }
        if let Some(target) = first.filter(|_| leaves_loop) {
            self.out.br_if(self.labels[target as usize], hint);
            self.enter(None, false);
            return second_arm;
        }
        if first.is_some() && first == self.next {
            self.out.invert();
            let label = self.out.open_if(hint.map(|likely| !likely));
            self.enter(Some(label), false);
            return second_arm;
        }
        let label = self.out.open_if(hint);
        self.enter(Some(label), false);
        if self.depth > MAX_ELSE_DEPTH {
            self.next = None;
        }
        place
    }

    fn open_else(&mut self) {
        match self.constructs.last() {
            Some(&Construct { label: Some(label), .. }) if self.next.is_some() && self.out.is_reachable() => {
                self.out.open_else(label, BlockType::Empty);
            }
            _ => self.leave(),
        }
    }

    fn placeholder(&mut self, placeholder: Placeholder) {
        match placeholder {
            Placeholder::Op(value) => self.out.op(self.body, value),
            Placeholder::Identity | Placeholder::Advice(_) => {}
            Placeholder::IfFailed => self.out.if_failed(),
            Placeholder::Panic(value) => self.out.panic(value),
            Placeholder::Try(block) => self.open_try(block),
            Placeholder::Guarded(block) => self.guarded(block),
            Placeholder::Landed(block, index) => {
                let local = self.aside(block, index);
                self.out.get(local, false);
            }
        }
    }

    fn close(&mut self) {
        self.out.close(self.opened.pop().expect("placeholders come in pairs"));
    }

    fn aside(&mut self, landing: Block, index: usize) -> u32 {
        let ty = self.body.ty(self.body.blocks[landing].params[index]);
        *self.aside.entry((ty, index)).or_insert_with(|| self.out.add_local(ty))
    }

    /// Opens a block for the edge's number, in that one for each handler, last first, and in those the `try_table`.
    fn open_try(&mut self, block: Block) {
        let start = self.out.mark();
        self.opened.push(self.out.open_block(start, BlockType::Result(ValType::I32)));
        let (mut handlers, mut results) = (Vec::new(), BlockType::Empty);
        for edge in self.body.blocks[block].edges.iter().rev() {
            results = self.unit.block_type(self.body, &self.body.blocks[edge.target].params);
            if let Some(catch) = edge.catch {
                let label = self.out.open_block(start, results);
                handlers.push((catch, label));
                self.opened.push(label);
            }
        }
        handlers.reverse();
        self.opened.push(self.out.open_try(results, handlers));
    }

    fn guarded(&mut self, block: Block) {
        let (done, edges) = (self.opened[0], &self.body.blocks[block].edges);
        self.out.op(self.body, self.body.terminator(block));
        if edges[0].catch.is_some() {
            self.close();
        }
        for (number, edge) in (0..).zip(edges) {
            self.close();
            for index in (0..self.body.blocks[edge.target].params.len()).rev() {
                let local = self.aside(edge.target, index);
                self.out.set(local);
            }
            let mut constant = Vec::new();
            InstructionSink::new(&mut constant).i32_const(number);
            self.out.encoded(&constant);
            self.out.br(done);
        }
        self.close();
    }
}
