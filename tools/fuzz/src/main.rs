//! The command line of the fuzzer.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::Parser;
use reed_cli::{CompileArgs, Result, Terminal, TerminalArgs, print};
use reed_conformance::{Suite, discover, in_parallel};
use reed_fuzz::parsers::{self, Corpus};
use reed_fuzz::{Finding, Program, modules, programs};
use reedc_core::{Mode, Options, Report};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Seeded fuzzing of the Reed compiler
#[derive(Parser)]
enum Command {
    /// Hold generated Reed programs to the results that their generator works out
    Programs {
        /// Keep each finding as it was generated
        #[arg(long)]
        no_shrink: bool,
        #[command(flatten)]
        run: Run,
    },
    /// Run `wasm-smith` modules before and after the compiler
    Modules(Run),
    /// Feed the compiler damaged inputs
    Parsers {
        /// The files to damage, or folders of Reed files
        #[arg(default_values = ["conformance/fixtures", "docs/examples"])]
        corpus: Vec<PathBuf>,
        #[command(flatten)]
        run: Run,
    },
    /// Print the program of a seed, as a fixture
    Show { seed: u64 },
    /// Check a finding of `modules` or `parsers` again, which makes a test for `reedc reduce`
    Replay {
        /// Check it as `modules` does, and not as `parsers` does
        #[arg(long)]
        module: bool,
        file: PathBuf,
        #[command(flatten)]
        compile: CompileArgs,
    },
}

#[derive(clap::Args)]
struct Run {
    /// The first seed
    #[arg(long, default_value = "0")]
    seed: u64,
    /// Stop after this many seeds [default: 1000, or no limit under --seconds]
    #[arg(long)]
    count: Option<u64>,
    /// Stop after this long
    #[arg(long)]
    seconds: Option<u64>,
    /// Stop after this many findings
    #[arg(long, default_value = "10")]
    max_findings: NonZeroUsize,
    /// The folder for findings
    #[arg(long, default_value = "target/findings")]
    out: PathBuf,
    #[command(flatten)]
    compile: CompileArgs,
}

fn main() -> ExitCode {
    let command = Command::parse();
    reed_cli::run(Terminal::new(TerminalArgs::default()), || match command {
        Command::Programs { no_shrink, run } => {
            let suite = suite(&run.compile)?;
            run.each_seed("program", |seed| programs::check(&suite, seed, !no_shrink))
        }
        Command::Modules(run) => {
            let suite = suite(&run.compile)?;
            run.each_seed("module", |seed| modules::check(&suite, seed))
        }
        Command::Parsers { corpus, run } => {
            let files = corpus.into_iter().map(|path| Ok(if path.is_dir() { discover(&path)? } else { vec![path] }));
            let files = files.collect::<Result<Vec<_>>>()?.concat();
            let corpus = Corpus::new(files.iter().map(PathBuf::as_path))?;
            run.each_seed("input", |seed| corpus.check(seed))
        }
        Command::Show { seed } => print(Program::generate(seed).fixture()).map(|()| ExitCode::SUCCESS),
        Command::Replay { module, file, compile } => {
            let bytes = reed_host::read_bytes(&file).map_err(|cause| Report::unreadable(file.display(), cause))?;
            let extension = file.extension().unwrap_or_default().to_string_lossy();
            let result = if module {
                modules::compare(&suite(&compile)?, &bytes)
            } else {
                parsers::survives(&extension, &bytes)
            };
            result.map_or_else(|fault| print(fault + "\n").map(|()| ExitCode::FAILURE), |()| Ok(ExitCode::SUCCESS))
        }
    })
}

fn suite(args: &CompileArgs) -> Result<Suite> {
    let backends = match &args.backend {
        Some(name) => vec![reed_host::find_backend(name)?],
        None => reed_host::installed_backends(),
    };
    let modes = args.mode.map_or(Mode::ALL.into(), |mode| vec![mode]);
    Ok(Suite {
        backends,
        modes,
        options: Options { verify_ir: true, ..args.options() },
        timeout: Duration::from_secs(10),
    })
}

impl Run {
    fn each_seed(&self, noun: &str, check: impl Fn(u64) -> std::result::Result<(), Finding> + Sync) -> Result {
        std::fs::create_dir_all(&self.out).map_err(|cause| Report::unreadable(self.out.display(), cause))?;
        let (start, checked, found) = (Instant::now(), AtomicUsize::new(0), AtomicUsize::new(0));
        let count = self.count.unwrap_or(if self.seconds.is_some() { u64::MAX } else { 1000 });
        let has_time = || self.seconds.is_none_or(|seconds| start.elapsed().as_secs() < seconds);
        let seeds = (self.seed..self.seed.saturating_add(count))
            .take_while(|_| has_time() && found.load(Relaxed) < self.max_findings.get());
        in_parallel(seeds, self.compile.jobs, |seed| {
            checked.fetch_add(1, Relaxed);
            let Err(Finding { extension, contents, description }) = check(seed) else { return };
            found.fetch_add(1, Relaxed);
            let path = self.out.join(format!("{noun}-{seed}.{extension}"));
            let unsaved = reed_host::write_atomically(&path, &contents).err().map(|report| report.to_string());
            // The summary fails in the same way if nobody reads this.
            let _ = print(format!("{}: {}\n{}\n", path.display(), description.trim_end(), unsaved.unwrap_or_default()));
        });
        let (checked, found) = (checked.into_inner(), found.into_inner());
        print(format!(
            "{checked} {noun}s from seed {} in {} s, {found} findings\n",
            self.seed,
            start.elapsed().as_secs()
        ))?;
        Ok(if found == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
