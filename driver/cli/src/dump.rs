//! `--verbose-ir` and `--ir-func`.

use reed_mir::{FuncId, Module, text};
use reedc_core::{Compiler, LOWERED_STAGE, std_source};

use crate::{CompileArgs, Error, Result, Terminal};

const ALL_STAGES: &str = "all";

/// `compiler`, made to show the MIR at the stages that `args` name.
pub(crate) fn observe<'a>(compiler: Compiler<'a>, args: &'a CompileArgs, terminal: Terminal) -> Result<Compiler<'a>> {
    let CompileArgs { verbose_ir: wanted, ir_func: functions, .. } = args;
    if wanted.is_empty() && functions.is_empty() {
        return Ok(compiler);
    }
    let mut stages = compiler.stages();
    let mut seen = std::collections::HashSet::new();
    stages.retain(|stage| seen.insert(stage.clone()));
    if let Some(unknown) = wanted.iter().find(|stage| *stage != ALL_STAGES && !stages.contains(stage)) {
        let stages = stages.join(", ");
        return Err(Error::Usage(format!("this build has no stage `{unknown}`; it has {stages}, or `{ALL_STAGES}`")));
    }
    let is_wanted = move |stage: &str| match &wanted[..] {
        [] => stage == LOWERED_STAGE,
        wanted => wanted.iter().any(|name| name == stage || name == ALL_STAGES),
    };
    Ok(compiler.with_observer(move |stage, module| {
        if is_wanted(stage) {
            terminal.note(&format!("# Stage: {stage}\n{}", show(module, functions)));
        }
    }))
}

fn show(module: &Module, functions: &[String]) -> String {
    if functions.is_empty() {
        let own: Vec<FuncId> = module.funcs.keys().filter(|&func| !is_library(module, func)).collect();
        let note = match module.funcs.len() - own.len() {
            0 => String::new(),
            left_out => format!("\n# Functions of the standard library, which `--ir-func` shows: {left_out}\n"),
        };
        return text::print_part(module, &own) + &note;
    }
    let named = |name: &String| {
        let found: String = functions_named(module, name).map(|func| text::print_function(module, func)).collect();
        if found.is_empty() { format!("# There is no function `{name}` at this stage.\n") } else { found }
    };
    functions.iter().map(named).collect()
}

fn is_library(module: &Module, func: FuncId) -> bool {
    let scope = module.funcs[func].body.as_ref().and_then(|body| body.scopes.values().next());
    scope.and_then(|scope| module.sources.get(scope.source)).is_some_and(|source| std_source(&source.path).is_some())
}

/// The functions called `name`, which for a generic one are all its instances.
pub fn functions_named<'a>(module: &'a Module, name: &'a str) -> impl Iterator<Item = FuncId> + 'a {
    let is_named =
        move |full: &str| full.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('<'));
    module.funcs.iter().filter(move |(_, func)| is_named(&func.name)).map(|(id, _)| id)
}
