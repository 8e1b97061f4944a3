//! Finds, in a valid module, what Binaryen 117's reader rejects or misreads.

use crate::Error;
use wasmparser::*;

/// Refuses by name the first thing in `wasm` that Binaryen cannot read.
pub(crate) fn check_readable(wasm: &[u8]) -> std::result::Result<(), Error> {
    let mut scan = Scan::default();
    for payload in Parser::new(0).parse_all(wasm) {
        match payload.and_then(|payload| scan.section(payload)) {
            Ok(None) => {}
            Ok(Some(what)) => return Err(Error::Unreadable(what.to_owned())),
            Err(error) => return Err(Error::Invalid(error.to_string())),
        }
    }
    Ok(())
}

type Finding = Result<Option<&'static str>>;

/// What matters of a defined type.
#[derive(Clone, Copy)]
struct Shape {
    params: usize,
    results: usize,
    /// Whether its signature alone identifies it.
    plain: bool,
}

#[derive(Default)]
struct Scan {
    types: Vec<Shape>,
    /// The types of the defined functions that have yet to be scanned, last first.
    functions: Vec<u32>,
    /// The reader skips declarative segments without counting them, so it misnumbers those that follow one.
    first_declarative: Option<u32>,
}

fn first<T>(items: impl IntoIterator<Item = Result<T>>, mut check: impl FnMut(T) -> Option<&'static str>) -> Finding {
    items.into_iter().find_map(|item| item.map(&mut check).transpose()).transpose()
}

impl Scan {
    fn section(&mut self, payload: Payload) -> Finding {
        match payload {
            Payload::TypeSection(groups) => first(groups, |group| {
                let alone = group.types().len() == 1;
                self.types.extend(group.types().map(|ty| shape(ty, alone)));
                None
            }),
            Payload::ImportSection(imports) => first(imports.into_imports(), |import| match import.ty {
                TypeRef::Table(table) => table.table64.then_some("64-bit tables"),
                TypeRef::Tag(tag) => self.tag(tag),
                _ => None,
            }),
            Payload::FunctionSection(functions) => {
                self.functions = functions.into_iter().collect::<Result<_>>()?;
                self.functions.reverse();
                Ok(None)
            }
            Payload::TableSection(tables) => first(tables, |table| match table.init {
                TableInit::Expr(_) => Some("table initialisers"),
                TableInit::RefNull => table.ty.table64.then_some("64-bit tables"),
            }),
            Payload::TagSection(tags) => first(tags, |tag| self.tag(tag)),
            Payload::ElementSection(segments) => {
                let mut indices = 0..;
                first(segments, |segment| {
                    let index = indices.next();
                    let ElementKind::Declared = segment.kind else { return None };
                    self.first_declarative = self.first_declarative.or(index);
                    matches!(segment.items, ElementItems::Expressions(..))
                        .then_some("declarative element segments that hold expressions")
                })
            }
            Payload::CodeSectionEntry(body) => {
                let results = self.functions.pop().map_or(0, |ty| self.shape(ty).results);
                let mut labels = vec![results];
                first(body.get_operators_reader()?, |operator| self.operator(operator, &mut labels))
            }
            _ => Ok(None),
        }
    }

    fn shape(&self, ty: u32) -> Shape {
        self.types[ty as usize]
    }

    fn tag(&self, tag: TagType) -> Option<&'static str> {
        (!self.shape(tag.func_type_idx).plain).then_some("tags whose type has a recursion group or a supertype")
    }

    /// `labels` holds the number of values that a branch to each enclosing label takes.
    fn operator(&self, operator: Operator, labels: &mut Vec<usize>) -> Option<&'static str> {
        let mut open = |ty: BlockType, is_loop: bool| {
            let (params, results) = match ty {
                BlockType::Empty => (0, 0),
                BlockType::Type(_) => (0, 1),
                BlockType::FuncType(ty) => (self.shape(ty).params, self.shape(ty).results),
            };
            labels.push(if is_loop { params } else { results });
            (params > 0).then_some("blocks with parameters")
        };
        let extra = "`br_on_*` instructions that carry other values along";
        match operator {
            Operator::Block { blockty } | Operator::If { blockty } => open(blockty, false),
            Operator::TryTable { try_table } => open(try_table.ty, false),
            Operator::Loop { blockty } => open(blockty, true),
            Operator::End => labels.pop().and(None),
            Operator::BrOnNull { relative_depth } => {
                (labels[labels.len() - 1 - relative_depth as usize] > 0).then_some(extra)
            }
            Operator::BrOnNonNull { relative_depth }
            | Operator::BrOnCast { relative_depth, .. }
            | Operator::BrOnCastFail { relative_depth, .. } => {
                (labels[labels.len() - 1 - relative_depth as usize] > 1).then_some(extra)
            }
            Operator::TableInit { .. } => Some("`table.init`"),
            Operator::ElemDrop { .. } => Some("`elem.drop`"),
            Operator::ArrayNewElem { array_elem_index, .. } | Operator::ArrayInitElem { array_elem_index, .. } => {
                let misnumbered = self.first_declarative.is_some_and(|first| first <= array_elem_index);
                misnumbered.then_some("arrays made from an element segment that is, or follows, a declarative one")
            }
            _ => None,
        }
    }
}

fn shape(ty: &SubType, alone: bool) -> Shape {
    let plain = alone && ty.is_final && ty.supertype_idx.is_none();
    match &ty.composite_type.inner {
        CompositeInnerType::Func(func) => Shape { params: func.params().len(), results: func.results().len(), plain },
        _ => Shape { params: 0, results: 0, plain },
    }
}
