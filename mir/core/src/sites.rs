//! The custom sections from which a host turns a panic's site and a backtrace's offsets into source positions.
//!
//! Both sections are a version number followed by postcard data, in which integers are variable-length.

use crate::backend::appears_in_traces;
use crate::*;
use cranelift_entity::EntityRef;
use serde::{Deserialize, Serialize};

/// The name of the section with the [`SiteTable`]. `--strip` leaves it out.
pub const SITES_SECTION: &str = "reed.sites";
/// The name of the section with the program's own panic messages, if it has any.
pub const MESSAGES_SECTION: &str = "reed.messages";
/// The first byte of both sections.
pub const VERSION: u8 = 1;

/// A position whose scope is numbered across the module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Spot {
    scope: i32,
    line: i32,
    column: u32,
}

impl Spot {
    /// Neighbours differ little in scope and line, so a list stores those as differences.
    fn since(self, previous: &mut Spot) -> Spot {
        let Spot { scope, line, .. } = std::mem::replace(previous, self);
        Spot { scope: self.scope.wrapping_sub(scope), line: self.line.wrapping_sub(line), ..self }
    }

    fn after(self, previous: &mut Spot) -> Spot {
        *previous = Spot {
            scope: self.scope.wrapping_add(previous.scope),
            line: self.line.wrapping_add(previous.line),
            ..self
        };
        *previous
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SourceFunction {
    name: u32,
    source: u32,
    caller: Option<Spot>,
}

/// Where a module's checks and calls were written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SiteTable {
    sources: Vec<Source>,
    names: Vec<String>,
    scopes: Vec<SourceFunction>,
    /// By site number.
    panics: Vec<Spot>,
    /// By module offset.
    code: Vec<(u32, Spot)>,
}

/// One line of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// The source function.
    pub function: &'a str,
    /// Its file.
    pub source: &'a Source,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, in characters.
    pub column: u32,
}

impl SiteTable {
    /// Whether it has no position at all, so that a module can do without it.
    pub fn is_empty(&self) -> bool {
        self.scopes.is_empty()
    }

    /// The contents of [`SITES_SECTION`].
    pub fn into_section(mut self) -> CustomSection {
        let mut previous = Spot::default();
        self.panics.iter_mut().for_each(|spot| *spot = spot.since(&mut previous));
        let (mut previous, mut last_offset) = (Spot::default(), 0);
        for (offset, spot) in &mut self.code {
            *spot = spot.since(&mut previous);
            *offset = offset.wrapping_sub(std::mem::replace(&mut last_offset, *offset));
        }
        section(SITES_SECTION, &self)
    }

    /// Reads [`SITES_SECTION`]; `None` if it is damaged or from a later release.
    pub fn read(bytes: &[u8]) -> Option<SiteTable> {
        let mut table: SiteTable = postcard::from_bytes(bytes.strip_prefix(&[VERSION])?).ok()?;
        let mut previous = Spot::default();
        table.panics.iter_mut().for_each(|spot| *spot = spot.after(&mut previous));
        let (mut previous, mut last_offset) = (Spot::default(), 0u32);
        for (offset, spot) in &mut table.code {
            *spot = spot.after(&mut previous);
            last_offset = last_offset.wrapping_add(*offset);
            *offset = last_offset;
        }
        Some(table)
    }

    /// The frames of the check with this site number, innermost first; several if it was inlined.
    pub fn panic_frames(&self, site: u32) -> Vec<Frame<'_>> {
        self.frames(self.panics.get(site as usize).copied())
    }

    /// The frames of the instruction at this offset in the module, innermost first.
    pub fn code_frames(&self, offset: u32) -> Vec<Frame<'_>> {
        let found = self.code.binary_search_by_key(&offset, |&(offset, _)| offset);
        self.frames(found.ok().map(|index| self.code[index].1))
    }

    fn frames(&self, innermost: Option<Spot>) -> Vec<Frame<'_>> {
        let scope = |spot: &Spot| self.scopes.get(spot.scope as usize);
        let chain = std::iter::successors(innermost, |spot| scope(spot)?.caller.filter(|to| to.scope < spot.scope));
        let frame = |spot: Spot| {
            let function = self.names.get(scope(&spot)?.name as usize)?;
            let source = self.sources.get(scope(&spot)?.source as usize)?;
            Some(Frame { function, source, line: spot.line as u32, column: spot.column })
        };
        chain.filter(|spot| spot.line != 0).filter_map(frame).collect()
    }
}

/// In the order of their numbers, which does not depend on the ids of the blocks.
fn panic_sites(body: &Body) -> Vec<(usize, Position)> {
    body.warm_up();
    let site =
        |inst: Value| Some((u32::try_from(body.as_int(*body.args(inst).get(1)?)?).ok()? as usize, body.position(inst)));
    let mut sites: Vec<_> = body.placed().filter(|&inst| body.op(inst) == Op::PanicIf).filter_map(site).collect();
    sites.sort_by_key(|&(number, _)| number);
    sites
}

/// The part of a [`SiteTable`] that needs nothing from the backend, and so can be made while that runs.
pub struct CheckSites<'a> {
    module: &'a Module,
    table: SiteTable,
    /// The numbers of the scopes that sites have mentioned, which are given to callers first.
    scopes: Vec<Vec<Option<i32>>>,
    names: rustc_hash::FxHashMap<&'a str, u32>,
}

impl<'a> CheckSites<'a> {
    /// Finds the checks of a legalised module.
    pub fn new(module: &'a Module) -> CheckSites<'a> {
        let table = SiteTable { sources: module.sources.values().cloned().collect(), ..Default::default() };
        let mut sites =
            CheckSites { module, table, scopes: vec![Vec::new(); module.funcs.len()], names: Default::default() };
        for (func, body) in module.bodies() {
            for (site, position) in panic_sites(body) {
                let spot = sites.spot(func, position);
                let panics = &mut sites.table.panics;
                panics.resize(panics.len().max(site + 1), Spot::default());
                panics[site] = spot;
            }
        }
        sites
    }

    /// Adds the code sites that a backend reported.
    pub fn with_code(mut self, code: &[CodeSite], goal: Goal) -> SiteTable {
        let traced = code.iter().filter(|site| appears_in_traces(site.op, goal) && site.position.is_known());
        self.table.code = traced.map(|site| (site.offset, self.spot(site.func, site.position))).collect();
        self.table
    }

    fn spot(&mut self, func: FuncId, position: Position) -> Spot {
        let body = self.module.funcs.get(func).and_then(|func| func.body.as_ref());
        let Some(body) = body.filter(|body| position.is_known() && body.scopes.is_valid(position.scope)) else {
            return Spot::default();
        };
        let (numbers, table) = (&mut self.scopes[func.index()], &mut self.table);
        numbers.resize(body.scopes.len(), None);
        let spot = |numbers: &[Option<i32>], at: Position| Spot {
            scope: numbers[at.scope.index()].unwrap_or_default(),
            line: at.line as i32,
            column: at.column,
        };
        if numbers[position.scope.index()].is_some() {
            return spot(numbers, position);
        }
        let chain = std::iter::successors(Some(position.scope), |&scope| Some(body.scopes[scope].caller?.scope));
        let unnumbered: Vec<Scope> = chain.take_while(|scope| numbers[scope.index()].is_none()).collect();
        for scope in unnumbered.into_iter().rev() {
            let ScopeData { name, source, caller } = body.scopes[scope];
            let name = *self.names.entry(body.text(name)).or_insert_with_key(|name| {
                table.names.push((*name).to_owned());
                table.names.len() as u32 - 1
            });
            numbers[scope.index()] = Some(table.scopes.len() as i32);
            let caller = caller.map(|caller| spot(numbers, caller));
            table.scopes.push(SourceFunction { name, source: source.as_u32(), caller });
        }
        spot(numbers, position)
    }
}

pub(crate) fn section(name: &str, contents: &impl Serialize) -> CustomSection {
    let bytes = postcard::to_extend(contents, vec![VERSION]).expect("a vector takes any data");
    CustomSection { name: name.into(), bytes }
}

/// The contents of [`MESSAGES_SECTION`].
pub fn messages_section(messages: &[String]) -> CustomSection {
    section(MESSAGES_SECTION, &messages)
}

/// Reads [`MESSAGES_SECTION`]; `None` if it is damaged or from a later release.
pub fn read_messages(bytes: &[u8]) -> Option<Vec<String>> {
    postcard::from_bytes(bytes.strip_prefix(&[VERSION])?).ok()
}
