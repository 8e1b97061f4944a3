//! A module as machine code, with what its custom sections say about its source.

use std::sync::Arc;

use reed_mir::panic::RESERVED_PREFIX;
use reed_mir::sites::{self, SiteTable};
use reed_mir::spelling::{self, ExportSpelling};
use wasmparser::{KnownCustom, Name, Parser, Payload};

use crate::expose::expose;
use crate::{MAIN, Stop};

/// A module that is ready to be instantiated any number of times. Clones share it.
#[derive(Clone, Debug)]
pub struct Executable {
    pub(crate) module: wasmtime::Module,
    pub(crate) notes: Arc<Notes>,
    pub(crate) spellings: Arc<[ExportSpelling]>,
}

/// What a trace needs. A section that is missing or damaged only makes traces poorer.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub sites: Option<SiteTable>,
    pub messages: Vec<String>,
    pub tag_names: Vec<String>,
    /// The engine's code offsets less the site table's.
    pub shift: isize,
}

impl Executable {
    pub(crate) fn new(engine: &wasmtime::Engine, wasm: &[u8]) -> Result<Executable, Stop> {
        let invalid = |cause: &dyn std::fmt::Display| Stop::Refused(format!("the module is not valid: {cause:#}"));
        if !Parser::is_core_wasm(wasm) {
            return Err(invalid(&"it does not start as a WebAssembly core module does"));
        }
        let exposed = expose(wasm).map_err(|error| invalid(&error))?;
        let module = wasmtime::Module::from_binary(engine, &exposed.wasm).map_err(|error| {
            // The offset in the message should be one in the user's file.
            invalid(&wasmtime::Module::validate(engine, wasm).err().unwrap_or(error))
        })?;
        let tag_names = (0..exposed.tags).map(|index| format!("tag{index}")).collect();
        let mut notes = Notes { tag_names, shift: exposed.shift, ..Notes::default() };
        let mut spellings = Vec::new();
        for payload in Parser::new(0).parse_all(wasm).map_while(Result::ok) {
            let Payload::CustomSection(section) = payload else { continue };
            match section.name() {
                sites::SITES_SECTION => notes.sites = SiteTable::read(section.data()),
                sites::MESSAGES_SECTION => notes.messages = sites::read_messages(section.data()).unwrap_or_default(),
                spelling::SECTION => spellings = spelling::read(section.data()).unwrap_or_default(),
                _ => read_tag_names(section.as_known(), &mut notes.tag_names),
            }
        }
        Ok(Executable { module, notes: notes.into(), spellings: spellings.into() })
    }

    /// Reads the values of exports as `spellings` say, which a stripped module does not record.
    #[must_use]
    pub fn with_spellings(self, spellings: &[ExportSpelling]) -> Executable {
        Executable { spellings: spellings.into(), ..self }
    }

    /// Whether it has a `main`.
    pub fn is_command(&self) -> bool {
        self.functions().any(|name| name == MAIN)
    }

    /// The names of the functions that the program exports.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        let functions = self.module.exports().filter(|export| export.ty().func().is_some());
        functions.map(|export| export.name()).filter(|name| !name.starts_with(RESERVED_PREFIX))
    }

    /// The compiled module. It exports its tags, and its start function instead of running it.
    pub fn wasmtime(&self) -> &wasmtime::Module {
        &self.module
    }
}

fn read_tag_names(section: KnownCustom<'_>, names: &mut [String]) {
    let KnownCustom::Name(subsections) = section else { return };
    for subsection in subsections.into_iter().map_while(Result::ok) {
        let Name::Tag(tags) = subsection else { continue };
        for tag in tags.into_iter().map_while(Result::ok) {
            if let Some(name) = names.get_mut(tag.index as usize) {
                tag.name.clone_into(name);
            }
        }
    }
}
