//! The commands, one file each.

mod backends;
mod build;
mod check;
mod checks;
mod compare;
mod completions;
mod conform;
mod explain;
mod fmt;
mod lsp;
mod opt;
mod reduce;
mod run;
mod test;

use reed_cli::{CompileArgs, Result, Session, Terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compile a program
    Build(Compiling<build::Args>),
    /// Compile a program and run it
    Run(Compiling<run::Args>),
    /// Report every error that `build` would, and write nothing
    Check(Compiling<check::Args>),
    /// Format Reed source in place
    Fmt(fmt::Args),
    /// Run a program's `test` blocks
    Test(Compiling<test::Args>),
    /// List every safety check, and whether the optimiser removed it
    Checks(Compiling<checks::Args>),
    /// Run MIR passes, and print the result
    Opt(Compiling<opt::Args>),
    /// Check fixtures or `.wast` scripts on every backend in every mode
    Conform(Compiling<conform::Args>),
    /// Compare the backends on a program: compile time, size, run time and results
    Compare(Compiling<compare::Args>),
    /// Shrink an input for as long as a command keeps failing on it
    Reduce(Compiling<reduce::Args>),
    /// List the backends, and the modes that use each
    Backends,
    /// Describe an error or warning code, or list them all
    Explain(explain::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Serve an editor on standard input and output
    Lsp(lsp::Args),
}

impl Command {
    /// `before` holds the options that stood before the command's name.
    pub fn run(self, before: CompileArgs, terminal: Terminal) -> Result {
        let session = Session { args: before, terminal };
        match self {
            Command::Build(command) => command.run(session, build::run),
            Command::Run(command) => command.run(session, run::run),
            Command::Check(command) => command.run(session, check::run),
            Command::Fmt(args) => fmt::run(&args, &session),
            Command::Test(command) => command.run(session, test::run),
            Command::Checks(command) => command.run(session, checks::run),
            Command::Opt(command) => command.run(session, opt::run),
            Command::Conform(command) => command.run(session, conform::run),
            Command::Compare(command) => command.run(session, compare::run),
            Command::Reduce(command) => command.run(session, reduce::run),
            Command::Backends => backends::run(),
            Command::Explain(args) => explain::run(&args),
            Command::Completions(args) => completions::run(&args),
            Command::Lsp(_) => lsp::run(&session),
        }
    }
}

// The arguments of a command that compiles. The compiler's options are not clap's global ones, since a `-D` after
// the command's name would then hide those before it.
#[derive(clap::Args)]
pub struct Compiling<A: clap::Args> {
    #[command(flatten)]
    own: A,
    #[command(flatten)]
    compile: CompileArgs,
}

impl<A: clap::Args> Compiling<A> {
    fn run(self, session: Session, command: fn(&A, &Session) -> Result) -> Result {
        command(&self.own, &Session { args: session.args.then(self.compile), ..session })
    }
}
