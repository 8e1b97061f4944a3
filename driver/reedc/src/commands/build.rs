//! `reedc build`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use reed_cli::{Error, Result, STANDARD_STREAM, Session};
use reed_host::{Project, with_source_map};
use reed_mir::{Module, serial, text};

#[derive(clap::Args)]
pub struct Args {
    /// The program: .reed, .mir, .ron, .wasm, .wat or .pas
    file: PathBuf,
    /// Where to write, or - for standard output [default: the file's stem, in the current folder]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to write [default: what the extension of OUT says, else wasm]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Emit>,
    /// Also write a source map beside the module, for the debuggers of browsers
    #[arg(long)]
    source_map: bool,
    /// Also write a Make rule that lists the files read
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// A WebAssembly module
    Wasm,
    /// The same, with an ES module and its TypeScript declarations
    #[value(alias = "mjs")]
    Js,
    /// The module as text, with source lines in comments
    Wat,
    /// The frontend's MIR as text
    Mir,
    /// The frontend's MIR as RON
    Ron,
}

impl Emit {
    fn extension(self) -> &'static str {
        match self {
            Emit::Wasm => "wasm",
            Emit::Js => "js",
            Emit::Wat => "wat",
            Emit::Mir => "mir",
            Emit::Ron => "ron",
        }
    }

    fn of_path(path: &Path) -> Option<Emit> {
        Emit::from_str(path.extension()?.to_str()?, true).ok()
    }
}

pub fn run(args: &Args, session: &Session) -> Result {
    let emit = args.emit.or_else(|| Emit::of_path(args.output.as_ref()?)).unwrap_or(Emit::Wasm);
    let write = |project: &Project, bytes: &[u8]| write(args, emit, project, bytes);
    match emit {
        Emit::Js => for_the_web(args, emit, session),
        Emit::Wasm if args.source_map => for_the_web(args, emit, session),
        _ if args.source_map => Err(Error::Usage("`--source-map` goes with `--emit wasm` or `--emit js`".into())),
        Emit::Wasm => {
            let (project, compiled) = session.compile(&args.file, |_| {})?;
            write(&project, &compiled.bytes)
        }
        Emit::Wat => {
            let (project, compiled) = session.compile(&args.file, |options| options.all_sites = true)?;
            write(&project, compiled.to_wat()?.as_bytes())
        }
        Emit::Mir | Emit::Ron => {
            let (project, input) = session.open(&args.file)?;
            let program = Box::leak(Box::new(session.compiler(&project)?.lower(input)?));
            session.finish(program);
            let print: fn(&Module) -> String = if emit == Emit::Mir { text::print } else { serial::to_ron };
            write(&project, print(&program.module).as_bytes())
        }
    }
}

/// Writes a module with its bindings, its source map or both.
fn for_the_web(args: &Args, emit: Emit, session: &Session) -> Result {
    let chosen = Session::output_path(&args.file, args.output.as_deref(), emit.extension());
    if chosen == Path::new(STANDARD_STREAM) {
        return Err(Error::Usage("`--emit js` and `--source-map` write several files, so `-o` cannot be `-`".into()));
    }
    let wasm = if emit == Emit::Js { chosen.with_extension("wasm") } else { chosen.clone() };
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (project, compiled) = session.compile(&args.file, |options| {
        (options.all_sites, options.export_start) = (args.source_map, emit == Emit::Js);
    })?;
    let mut files = Vec::new();
    if args.source_map {
        let path = wasm.with_added_extension("map");
        let (module, map) = with_source_map(compiled, &name(&path));
        files.extend([(path, map), (wasm.clone(), module)]);
    } else {
        files.push((wasm.clone(), compiled.bytes.clone()));
    }
    if emit == Emit::Js {
        let bindings = compiled.to_js(&name(&wasm))?;
        let is_mjs = chosen.extension().is_some_and(|extension| extension == "mjs");
        let (module, declarations) = if is_mjs { ("mjs", "d.mts") } else { ("js", "d.ts") };
        files.push((chosen.with_extension(declarations), bindings.declarations.into()));
        files.push((chosen.with_extension(module), bindings.module.into()));
    }
    files.iter().try_for_each(|(path, _)| project.protect(path))?;
    write_rule(args, &project, &files.iter().map(|(path, _)| &**path).collect::<Vec<_>>())?;
    files.iter().try_for_each(|(path, bytes)| project.write(path, bytes))?;
    Ok(ExitCode::SUCCESS)
}

fn write(args: &Args, emit: Emit, project: &Project, bytes: &[u8]) -> Result {
    write_rule(args, project, &[&Session::output_path(&args.file, args.output.as_deref(), emit.extension())])?;
    Session::write(project, args.output.as_deref(), emit.extension(), bytes)?;
    Ok(ExitCode::SUCCESS)
}

/// Writes the rule for the last of `outputs`. That comes first, so that if it fails, earlier outputs stay.
fn write_rule(args: &Args, project: &Project, outputs: &[&Path]) -> Result<()> {
    let (Some(depfile), Some(target)) = (args.depfile.as_deref(), outputs.last()) else { return Ok(()) };
    if outputs.contains(&depfile) {
        return Err(Error::Usage("`--depfile` names the output itself".into()));
    }
    Session::write(project, Some(depfile), "d", project.make_rule(target).as_bytes())
}
