//! `reedc build`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use reed_cli::{Result, Session};
use reed_host::Project;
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
    /// Also write a Make rule that lists the files read
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// A WebAssembly module
    Wasm,
    /// The same as text, with source lines in comments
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

/// The rule is written first, so that if it cannot be, an earlier output stays.
fn write(args: &Args, emit: Emit, project: &Project, bytes: &[u8]) -> Result {
    if let Some(depfile) = &args.depfile {
        let target = Session::output_path(&args.file, args.output.as_deref(), emit.extension());
        if *depfile == target {
            return Err(reed_cli::Error::Usage("`--depfile` names the output itself".into()));
        }
        Session::write(project, Some(depfile), "d", project.make_rule(&target).as_bytes())?;
    }
    Session::write(project, args.output.as_deref(), emit.extension(), bytes)?;
    Ok(ExitCode::SUCCESS)
}
