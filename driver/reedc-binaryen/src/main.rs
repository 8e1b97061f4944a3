//! The `reedc-binaryen` program, which is also the `binaryen` backend of `reedc`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum};
use reed_cli::{CompileArgs, Error, Result, STANDARD_STREAM, Session, Terminal, TerminalArgs, print};
use reed_diag::Diagnostic;
use reed_host::{Project, protocol};
use reedc_binaryen::{ModuleError, OptLevel, Options, Unit};
use reedc_core::codes;

/// Compiles Reed through Binaryen, to WebAssembly or to Rust that merges it into your own module
#[derive(Parser)]
#[command(version, args_override_self = true, arg_required_else_help = true)]
struct Cli {
    /// The program: .reed, .mir, .ron, .wasm, .wat or .pas
    #[arg(required_unless_present = "list_passes")]
    file: Option<PathBuf>,
    /// Where to write; `-` is stdout [default: the file's stem and the format's extension]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write [default: from the extension of OUT, else wasm]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Format>,
    /// Print the exports, `pub` functions and compile-time values, and write nothing
    #[arg(long, conflicts_with_all = ["output", "emit"])]
    check: bool,
    /// Print the path of each file that was read
    #[arg(long, conflicts_with = "check")]
    list_sources: bool,

    /// How much Binaryen optimises, as in wasm-opt
    #[arg(short = 'O', value_name = "LEVEL", default_value = "0", value_parser = level_parser(), help_heading = BINARYEN)]
    level: OptLevel,
    /// Run this pass after those of the level
    #[arg(long = "pass", value_name = "NAME", help_heading = BINARYEN)]
    passes: Vec<String>,
    /// Give a pass an argument
    #[arg(long = "pass-arg", value_name = "KEY@VALUE", value_parser = parse_argument, help_heading = BINARYEN)]
    pass_arguments: Vec<(String, String)>,
    /// Promise that no code outside the module looks into its GC objects or calls its function references
    #[arg(long, help_heading = BINARYEN)]
    closed_world: bool,
    /// Promise that addresses below 1024 are never used
    #[arg(long, help_heading = BINARYEN)]
    low_memory_unused: bool,
    /// Print every name that --pass takes
    #[arg(long, help_heading = BINARYEN)]
    list_passes: bool,

    #[command(flatten)]
    compile: CompileArgs,
    #[command(flatten)]
    terminal: TerminalArgs,
}

const BINARYEN: &str = "Binaryen options";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// A WebAssembly binary
    Wasm,
    /// Binaryen's text
    Wat,
    /// A Rust module that holds the binary, merges it and builds calls to it
    Rust,
}

impl Format {
    fn extension(self) -> &'static str {
        match self {
            Format::Wasm => "wasm",
            Format::Wat => "wat",
            Format::Rust => "rs",
        }
    }
}

fn level_parser() -> impl TypedValueParser<Value = OptLevel> {
    use OptLevel::*;
    const LEVELS: [(&str, OptLevel); 6] = [("0", None), ("1", O1), ("2", O2), ("3", O3), ("s", Os), ("z", Oz)];
    let find =
        |name: String| LEVELS.iter().find(|(other, _)| *other == name).map(|&(_, level)| level).ok_or("unknown level");
    PossibleValuesParser::new(LEVELS.map(|(name, _)| name)).try_map(find)
}

/// As in `wasm-opt`, a key alone has the value 1.
fn parse_argument(text: &str) -> std::result::Result<(String, String), std::convert::Infallible> {
    let (key, value) = text.split_once('@').unwrap_or((text, "1"));
    Ok((key.to_owned(), value.to_owned()))
}

fn main() -> ExitCode {
    if protocol::is_requested() {
        return protocol::serve(&reed_binaryen::Binaryen);
    }
    let cli = Cli::parse();
    if let Some(jobs) = cli.compile.jobs {
        let count = std::thread::available_parallelism().map_or(jobs, |processors| processors.min(jobs));
        // SAFETY: no other thread has started.
        #[allow(unsafe_code, reason = "Binaryen takes the size of its thread pool from nowhere else")]
        unsafe {
            std::env::set_var("BINARYEN_CORES", count.to_string());
        }
    }
    let terminal = Terminal::new(cli.terminal);
    reed_cli::run(terminal, || {
        match &cli.file {
            Some(file) if !cli.list_passes => build(&cli, file, &Session { args: cli.compile.clone(), terminal })?,
            _ => list_passes()?,
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn list_passes() -> Result<()> {
    let passes = reedc_binaryen::passes();
    let width = passes.iter().map(|pass| pass.name.len()).max().unwrap_or_default();
    print(passes.iter().map(|pass| format!("{:width$}  {}\n", pass.name, pass.description)).collect::<String>())
}

fn build(cli: &Cli, file: &std::path::Path, session: &Session) -> Result<()> {
    if cli.compile.backend.as_ref().is_some_and(|name| name != "binaryen") {
        return Err(Error::Usage("this program has only the `binaryen` backend; `reedc build` has the others".into()));
    } else if cli.list_sources && cli.output.as_ref().is_some_and(|path| path.as_os_str() == STANDARD_STREAM) {
        return Err(Error::Usage("`--list-sources` and `-o -` would both write to standard output".into()));
    }
    let extension = cli.output.as_ref().and_then(|path| path.extension()).unwrap_or_default();
    let named =
        Format::value_variants().iter().copied().find(|format| extension.eq_ignore_ascii_case(format.extension()));
    let format = cli.emit.or(named).unwrap_or(Format::Wasm);

    let mut options = Options {
        compiler: cli.compile.options(),
        opt_level: cli.level,
        passes: cli.passes.clone(),
        pass_arguments: cli.pass_arguments.clone(),
        closed_world: cli.closed_world,
        low_memory_unused: cli.low_memory_unused,
    };
    // Without names, nothing could be merged or called.
    options.compiler.embedding = cli.check || format == Format::Rust || !options.compiler.strips();
    let backend = options.backend().map_err(|error| Error::Usage(error.to_string()))?;

    let (project, input) = Project::open(file, options.compiler.clone())?;
    let compiled = session.compiler(&project)?.with_backend(backend).compile(input)?;
    session.finish(&compiled.program);
    let failed = |error: ModuleError| Diagnostic::error(codes::BACKEND_FAILED, error.to_string());
    let output = match format {
        _ if cli.check => return print(Unit::new(compiled, &options).map_err(failed)?.summary()),
        Format::Wasm => compiled.bytes,
        Format::Wat => {
            Unit::new(compiled, &options).and_then(|unit| unit.module().to_text()).map_err(failed)?.into_bytes()
        }
        Format::Rust => Unit::new(compiled, &options).map_err(failed)?.to_rust().into_bytes(),
    };
    Session::write(&project, cli.output.as_deref(), format.extension(), &output)?;
    if cli.list_sources {
        print(project.inputs().iter().map(|path| format!("{}\n", path.display())).collect::<String>())?;
    }
    Ok(())
}
