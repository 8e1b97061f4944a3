//! `reedc explain`.

use std::process::ExitCode;

use reed_cli::{Error, Result, print};
use reedc_core::codes;

#[derive(clap::Args)]
pub struct Args {
    /// A code from a message, such as E0900
    code: Option<String>,
}

pub fn run(args: &Args) -> Result {
    let all = codes::all();
    let text = match &args.code {
        None => all.iter().map(|code| format!("{code}  {}\n", code.title)).collect(),
        Some(id) => {
            let unknown = || Error::Usage(format!("there is no code `{id}`; `reedc explain` lists the codes"));
            let code = all.iter().find(|code| code.id.eq_ignore_ascii_case(id)).ok_or_else(unknown)?;
            format!("{code}: {}\n\n{}\n", code.title, code.explanation.trim_end())
        }
    };
    print(text)?;
    Ok(ExitCode::SUCCESS)
}
