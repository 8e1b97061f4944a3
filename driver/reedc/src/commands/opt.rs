//! `reedc opt`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use reed_cli::{Error, Result, STANDARD_STREAM, Session, functions_named, print};
use reed_mir::{FuncId, Module, serial, text};
use reedc_core::{named_pipeline, passes};

#[derive(clap::Args)]
pub struct Args {
    /// The program: .reed, .mir, .ron, .wasm, .wat or .pas
    #[arg(required_unless_present = "list_passes")]
    file: Option<PathBuf>,
    /// The passes to run, in order [default: the mode's]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    passes: Option<Vec<String>>,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write [default: what the extension of OUT says, else mir]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Emit>,
    /// Write only this function
    #[arg(long, value_name = "NAME")]
    func: Option<String>,
    /// List the passes
    #[arg(long, conflicts_with = "file")]
    list_passes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// MIR text
    Mir,
    /// Serialised MIR
    Ron,
    /// Each function's control-flow graph, for Graphviz
    Dot,
}

pub fn run(args: &Args, session: &Session) -> Result {
    let Some(file) = &args.file else { return list_passes() };
    let output = args.output.as_deref().unwrap_or(Path::new(STANDARD_STREAM));
    let named = || clap::ValueEnum::from_str(output.extension()?.to_str()?, true).ok();
    let emit = args.emit.or_else(named).unwrap_or(Emit::Mir);
    if emit == Emit::Ron && args.func.is_some() {
        return Err(Error::Usage("RON holds a whole module, so it does not go with `--func`".into()));
    }
    let names = args.passes.as_ref().map(|names| names.iter().filter(|name| !name.is_empty()).collect::<Vec<_>>());
    let pipeline =
        names.map(|names| named_pipeline(&names)).transpose().map_err(|error| Error::Usage(error.message))?;

    let (mut project, input) = session.open(file)?;
    // Passes in an order of the user's choosing are the ones that no test has vouched for.
    project.options.verify_ir |= pipeline.is_some();
    let compiler = pipeline.into_iter().fold(project.compiler()?, |compiler, passes| compiler.with_pipeline(passes));
    let compiler = session.observe(compiler)?;
    let program = Box::leak(Box::new(compiler.optimize(compiler.lower(input)?)?));
    session.finish(program);

    let module = &program.module;
    let funcs = functions(module, args.func.as_deref())?;
    let (extension, shown) = match emit {
        Emit::Mir if args.func.is_some() => {
            ("txt", funcs.iter().map(|&func| text::print_function(module, func)).collect())
        }
        Emit::Mir => ("mir", text::print(module)),
        Emit::Ron => ("ron", serial::to_ron(module)),
        Emit::Dot => ("dot", text::dot(module, &funcs)),
    };
    Session::write(&project, Some(output), extension, shown.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// The functions of this name, or all that have code.
fn functions(module: &Module, name: Option<&str>) -> Result<Vec<FuncId>> {
    let Some(name) = name else { return Ok(module.bodies().map(|(func, _)| func).collect()) };
    let found: Vec<FuncId> = functions_named(module, name).collect();
    if found.is_empty() {
        Err(Error::Usage(format!("no function `{name}` is left after the passes")))
    } else {
        Ok(found)
    }
}

fn list_passes() -> Result {
    let passes = passes::all();
    let width = passes.iter().map(|pass| pass.name().len()).max().unwrap_or(0);
    print(passes.iter().map(|pass| format!("{:width$}  {}\n", pass.name(), pass.description())).collect::<String>())?;
    Ok(ExitCode::SUCCESS)
}
