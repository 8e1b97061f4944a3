//! Standard output and error. Unlike `print!`, nothing here panics on a closed pipe.

use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use clap::ColorChoice;
use reed_diag::{Diagnostic, render_human, render_json};
use reedc_core::{Report, Timing, codes};

use crate::{Error, MessageFormat, Result, TerminalArgs};

/// Writes a command's product on standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()).map_err(|cause| match cause.kind() {
        ErrorKind::BrokenPipe => Error::ClosedPipe,
        _ => Diagnostic::error(codes::UNWRITABLE_OUTPUT, format!("cannot write to standard output: {cause}")).into(),
    })
}

/// Writes messages on standard error.
#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    format: MessageFormat,
    color: bool,
}

impl Terminal {
    /// A terminal with these settings. `auto` colours on a terminal, and heeds `NO_COLOR` and `CLICOLOR_FORCE`.
    pub fn new(args: TerminalArgs) -> Terminal {
        let color = match args.color {
            ColorChoice::Auto => anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never,
            choice => choice == ColorChoice::Always,
        };
        Terminal { format: args.message_format, color }
    }

    /// Shows errors and warnings.
    pub fn report(&self, report: &Report) {
        let Report { diagnostics, sources } = report;
        let mut text = String::new();
        for (number, diagnostic) in diagnostics.iter().enumerate() {
            text += &match self.format {
                MessageFormat::Human if number == 0 => render_human(diagnostic, sources, self.color),
                MessageFormat::Human => format!("\n{}", render_human(diagnostic, sources, self.color)),
                MessageFormat::Json => format!("{}\n", render_json(diagnostic, sources).trim_end()),
            };
        }
        let errors: Vec<&Diagnostic> = report.errors().collect();
        if let (MessageFormat::Human, [first, _, ..]) = (self.format, &errors[..]) {
            text += &format!("\n{} errors; `reedc explain {}` describes the first\n", errors.len(), first.code);
        }
        self.note(&text);
    }

    /// Shows the time of each stage, and the total.
    pub fn timings(&self, timings: &[Timing]) {
        let total: Duration = timings.iter().map(|timing| timing.duration).sum();
        let rows = timings.iter().map(|timing| (timing.stage.as_str(), timing.duration)).chain([("total", total)]);
        let row = |(stage, time): (&str, Duration)| {
            let share = time.div_duration_f64(total.max(Duration::from_nanos(1)));
            format!("{:10.3} ms {:5.1}%  {stage}\n", time.as_secs_f64() * 1e3, share * 100.0)
        };
        self.note(&rows.map(row).collect::<String>());
    }

    /// Shows text as it is. A failure to do so has nowhere to be reported.
    pub fn note(&self, text: &str) {
        let _ = if self.color {
            anstream::AutoStream::always(io::stderr()).write_all(text.as_bytes())
        } else {
            io::stderr().write_all(text.as_bytes())
        };
    }
}
