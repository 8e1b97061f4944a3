//! Splits waffle's locals into variables: the sets that reach a common get, with the points where they are alive.
//!
//! Point 0 is the function's entry, and each token has the point after its place.

use crate::tokens::{Token, Tokens};
use reed_encoder::Segment;
use reed_mir::{Groups, Type};

const NONE: u32 = u32::MAX;
/// Many locals that live through many runs would take quadratic space, so the pieces have a budget.
const FIRST_BUDGET: usize = 1 << 20;
const BUDGET_PER_TOKEN: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub(crate) ty: Type,
    pub(crate) hull: Segment,
    pub(crate) sets: u32,
    pub(crate) gets: u32,
}

/// The variables of a function, its parameters first.
pub(crate) struct Variables {
    pub(crate) all: Vec<Variable>,
    pub(crate) segments: Groups<Segment>,
}

/// The life of a local's value inside one *run*, which is a basic block of tokens.
#[derive(Clone, Copy)]
struct Piece {
    local: u32,
    run: u32,
    segment: Segment,
    /// Whether the value comes from the run's predecessors.
    is_incoming: bool,
    /// A piece of the same variable that comes earlier in the list, or itself.
    parent: u32,
}

struct Runs {
    extents: Vec<Segment>,
    predecessors: Groups<u32>,
}

impl Variables {
    /// Finds the variables and makes the tokens name them, unless that is beyond the budget.
    pub(crate) fn split(tokens: &mut Tokens, params: usize) -> Option<Variables> {
        let runs = runs(tokens);
        let (mut pieces, of_access) = pieces(tokens, params, &runs);
        connect(&mut pieces, tokens.locals.len(), &runs, FIRST_BUDGET + BUDGET_PER_TOKEN * tokens.list.len())?;

        let (mut all, mut numbers) = (Vec::<Variable>::new(), Vec::<u32>::with_capacity(pieces.len()));
        for &Piece { local, segment, parent, .. } in &pieces {
            let number = numbers.get(parent as usize).copied().unwrap_or_else(|| {
                let is_param = all.len() < params;
                all.push(Variable { ty: tokens.locals[local as usize], hull: segment, sets: is_param.into(), gets: 0 });
                all.len() as u32 - 1
            });
            let hull = &mut all[number as usize].hull;
            *hull = Segment { start: hull.start.min(segment.start), end: hull.end.max(segment.end) };
            numbers.push(number);
        }
        let mut of_access = of_access.into_iter().map(|piece| numbers[piece as usize]);
        for token in &mut tokens.list {
            let is_get = matches!(token, Token::Get(_));
            if let Token::Get(local) | Token::Set(local) = token {
                *local = of_access.next()?;
                let Variable { gets, sets, .. } = &mut all[*local as usize];
                *(if is_get { gets } else { sets }) += 1;
            }
        }
        let segments = numbers.iter().zip(&pieces).map(|(&number, piece)| (number as usize, piece.segment));
        Some(Variables { segments: Groups::new(all.len(), segments), all })
    }
}

fn runs(tokens: &Tokens) -> Runs {
    let mut extents = vec![Segment { start: 0, end: 0 }];
    // For each construct, the run at its label; for an `if`, the run that it ends.
    let mut labelled = vec![NONE; tokens.list.len()];
    let (mut edges, mut branches) = (Vec::new(), Vec::new());
    for (place, &token) in tokens.list.iter().enumerate() {
        let (run, next) = (extents.len() as u32 - 1, extents.len());
        match token {
            Token::Loop | Token::If(..) => {
                labelled[place] = if matches!(token, Token::Loop) { run + 1 } else { run };
                edges.push((next, run));
            }
            Token::Else(opening) => edges.push((next, labelled[opening as usize])),
            Token::End(opening) if matches!(tokens.list[opening as usize], Token::Block) => {
                labelled[opening as usize] = run + 1
            }
            _ => {
                match token {
                    Token::Br(target) => branches.push((target, run)),
                    Token::BrTable(start, end) => {
                        branches
                            .extend(tokens.targets[start as usize..end as usize].iter().map(|&target| (target, run)));
                    }
                    _ => {}
                }
                continue;
            }
        }
        extents[run as usize].end = place as u32 + 1;
        extents.push(Segment { start: place as u32 + 1, end: 0 });
    }
    extents.last_mut().into_iter().for_each(|last| last.end = tokens.list.len() as u32 + 1);
    edges.extend(branches.into_iter().map(|(target, run)| (labelled[target as usize] as usize, run)));
    Runs { predecessors: Groups::new(extents.len(), edges.iter().copied()), extents }
}

/// The pieces that the gets and sets themselves show, and the piece of each get and set.
fn pieces(tokens: &Tokens, params: usize, runs: &Runs) -> (Vec<Piece>, Vec<u32>) {
    let piece = |local, run, start, is_incoming, parent| Piece {
        local,
        run,
        segment: Segment { start, end: start + 1 },
        is_incoming,
        parent,
    };
    let mut pieces: Vec<Piece> = (0..params as u32).map(|param| piece(param, 0, 0, false, param)).collect();
    let mut latest: Vec<u32> = (0..params as u32).collect();
    latest.resize(tokens.locals.len(), NONE);
    let (mut of_access, mut run) = (Vec::new(), 0);
    for (point, &token) in (1..).zip(&tokens.list) {
        let (Token::Get(local) | Token::Set(local)) = token else { continue };
        while runs.extents[run as usize].end <= point {
            run += 1;
        }
        let (is_get, latest) = (matches!(token, Token::Get(_)), &mut latest[local as usize]);
        if !is_get || pieces.get(*latest as usize).is_none_or(|piece| piece.run != run) {
            *latest = pieces.len() as u32;
            pieces.push(piece(
                local,
                run,
                if is_get { runs.extents[run as usize].start } else { point },
                is_get,
                *latest,
            ));
        }
        if is_get {
            pieces[*latest as usize].segment.end = point;
        }
        of_access.push(*latest);
    }
    (pieces, of_access)
}

/// Follows each incoming value back to its sets, adding a piece for each run that it passes through.
fn connect(pieces: &mut Vec<Piece>, locals: usize, runs: &Runs, budget: usize) -> Option<()> {
    let by_local = Groups::new(locals, (0..).zip(pieces.iter()).map(|(number, piece)| (piece.local as usize, number)));
    let mut last_in_run = vec![NONE; runs.extents.len()];
    let mut work = Vec::new();
    for local in 0..locals as u32 {
        let own = by_local.get(local as usize);
        own.iter().for_each(|&number| last_in_run[pieces[number as usize].run as usize] = number);
        work.extend(own.iter().filter(|&&number| pieces[number as usize].is_incoming));
        while let Some(incoming) = work.pop() {
            for &run in runs.predecessors.get(pieces[incoming as usize].run as usize) {
                let (last, segment) = (&mut last_in_run[run as usize], runs.extents[run as usize]);
                if pieces.get(*last as usize).is_none_or(|piece| piece.local != local) {
                    *last = pieces.len() as u32;
                    pieces.push(Piece { local, run, segment, is_incoming: true, parent: *last });
                    work.push(*last);
                }
                pieces[*last as usize].segment.end = segment.end;
                let (a, b) = (root(pieces, incoming), root(pieces, *last));
                pieces[a.max(b) as usize].parent = a.min(b);
            }
        }
        if pieces.len() > budget {
            return None;
        }
    }
    Some(())
}

fn root(pieces: &mut [Piece], mut piece: u32) -> u32 {
    while pieces[piece as usize].parent != piece {
        let grandparent = pieces[pieces[piece as usize].parent as usize].parent;
        pieces[piece as usize].parent = grandparent;
        piece = grandparent;
    }
    piece
}
