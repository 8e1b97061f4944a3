//! What must hold for any bytes at all. The `cargo fuzz` targets call [`survives`] too.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use reed_diag::{FileId, SourceFile, render_json};
use reed_mir::{Crash, serial, text};
use reedc_core::{Compiler, Input, Language, Mode, Options, Report, Workers, codes};

use crate::Finding;

/// The extension of each format that the compiler reads. `bin` is the MIR of the backend protocol.
pub const FORMATS: [&str; 7] = ["reed", "mir", "ron", "bin", "pas", "wasm", "wat"];

/// Valid inputs to damage.
pub struct Corpus {
    /// For each of [`FORMATS`].
    samples: [Vec<Vec<u8>>; FORMATS.len()],
}

impl Corpus {
    /// These files, and what some of them compile to in every other format.
    pub fn new<'a>(files: impl IntoIterator<Item = &'a Path>) -> Result<Corpus, Report> {
        let mut corpus = Corpus { samples: Default::default() };
        let options = Options::default();
        let compiler = Compiler::new(&options);
        for (index, path) in files.into_iter().enumerate() {
            let bytes = reed_host::read_bytes(path).map_err(|cause| Report::unreadable(path.display(), cause))?;
            let input = Input::from_file(&path.to_string_lossy(), bytes.clone())?;
            corpus.add(&path.extension().unwrap_or_default().to_string_lossy(), bytes);
            if index % 4 == 0
                && let (Ok(lowered), Ok(compiled)) = (compiler.lower(input.clone()), compiler.compile(input))
            {
                corpus.add("mir", text::print(&lowered.module).into_bytes());
                corpus.add("ron", serial::to_ron(&lowered.module).into_bytes());
                corpus.add("bin", serial::to_bytes(&lowered.module));
                corpus.add("wat", compiled.to_wat()?.into_bytes());
                corpus.add("wasm", compiled.bytes);
            }
        }
        Ok(corpus)
    }

    fn add(&mut self, extension: &str, bytes: Vec<u8>) {
        FORMATS
            .iter()
            .position(|&format| format == extension)
            .into_iter()
            .for_each(|index| self.samples[index].push(bytes.clone()));
    }

    /// Checks the damaged input of this seed.
    pub fn check(&self, seed: u64) -> Result<(), Finding> {
        let mut rng = Rng::with_seed(seed);
        // Half are Reed, which is what people type.
        let format = if rng.bool() { 0 } else { rng.usize(..FORMATS.len()) };
        let (extension, samples) = (FORMATS[format], &self.samples[format]);
        let Some((sample, donor)) = rng.choice(samples).zip(rng.choice(samples)) else { return Ok(()) };
        let is_binary = matches!(extension, "bin" | "wasm");
        let contents = damage(&mut rng, words(sample, is_binary), &words(donor, is_binary));
        survives(extension, &contents).map_err(|description| Finding { extension, contents, description })
    }
}

/// Bytes one by one, or text as words and marks without its leading comment.
fn words(bytes: &[u8], is_binary: bool) -> Vec<&[u8]> {
    let comments = bytes.split_inclusive(|&byte| byte == b'\n').take_while(|line| line.starts_with(b"//"));
    let bytes = &bytes[comments.map(<[u8]>::len).sum()..];
    bytes
        .chunk_by(|a, b| !is_binary && [a, b].iter().all(|byte| byte.is_ascii_alphanumeric() || **byte == b'_'))
        .collect()
}

/// Most edits swap a word for one like it, which gets past the parser to the later stages.
fn damage<'a>(rng: &mut Rng, mut words: Vec<&'a [u8]>, donor: &[&'a [u8]]) -> Vec<u8> {
    const ODD: [&[u8]; 9] =
        [b"0", b"1", b"-1", b"255", b"4294967295", b"18446744073709551616", b"\xff", b"\0", "é".as_bytes()];
    let class = |word: &[u8]| {
        (
            word[0].is_ascii_digit(),
            word[0].is_ascii_uppercase(),
            word[0].is_ascii_lowercase(),
            word[0].is_ascii_whitespace(),
        )
    };
    for _ in 0..rng.usize(1..=3) {
        let (Some(at), Some(from)) = (rng.choice(0..words.len()), rng.choice(0..donor.len())) else { break };
        let end = words.len().min(at + rng.usize(1..12));
        match rng.u8(..12) {
            0 => drop(words.drain(at..end)),
            1 => drop(words.splice(at..at, donor[from..].iter().take(rng.usize(1..30)).copied())),
            2 => drop(words.splice(at..at, words[at..end].to_vec())),
            3 => words[at] = ODD[rng.usize(..ODD.len())],
            4 if rng.bool() => words.truncate(at),
            _ => {
                let at = (at..words.len()).find(|&index| words[index][0].is_ascii_alphanumeric()).unwrap_or(at);
                let pool = if rng.bool() { donor } else { &words };
                let alike: Vec<_> = pool.iter().copied().filter(|word| class(word) == class(words[at])).collect();
                words[at] = rng.choice(alike).unwrap_or(words[at]);
            }
        }
    }
    words.concat()
}

/// The compiler gives a valid module or diagnostics that can be shown, and formatting twice is formatting once.
pub fn survives(extension: &str, bytes: &[u8]) -> Result<(), String> {
    let attempt = || {
        let input = match extension {
            "bin" => serial::from_bytes(bytes).map(Input::from).ok(),
            _ => Input::from_file(&format!("input.{extension}"), bytes.to_vec()).ok(),
        };
        if let Some(Input::Text(Language::Reed, file)) = &input {
            Workers::new(None).run(|| formats(file))?;
        }
        input.map_or(Ok(()), |input| {
            [Mode::Debug, Mode::ReleaseSafe].into_iter().try_for_each(|mode| compiles(input.clone(), mode))
        })
    };
    catch_unwind(AssertUnwindSafe(attempt))
        .unwrap_or_else(|payload| Err(format!("crashed: {}", Crash::from_payload(payload).message)))
}

fn compiles(input: Input, mode: Mode) -> Result<(), String> {
    let is_source = matches!(input, Input::Text(Language::Reed | Language::Pascal, _));
    let Err(report) = reedc_core::compile(input, &Options { mode, verify_ir: true, ..Options::default() }) else {
        return Ok(());
    };
    let shown = report.to_string();
    report.diagnostics.iter().for_each(|diagnostic| drop(render_json(diagnostic, &report.sources)));
    let is_ours = |code| code == codes::INTERNAL || (is_source && code == reed_mir::codes::INVALID_MIR);
    if report.errors().count() == 0 || report.errors().any(|error| is_ours(error.code)) {
        Err(format!("in {mode}: {shown}"))
    } else {
        Ok(())
    }
}

fn formats(file: &Arc<SourceFile>) -> Result<(), String> {
    let Ok(once) = reed_syntax::format(FileId(0), file) else { return Ok(()) };
    match reed_syntax::format(FileId(0), &Arc::new(SourceFile::new(file.path(), once.clone()))) {
        Ok(twice) if twice == once => Ok(()),
        _ => Err(format!("the formatter does not leave its own output alone:\n{once}")),
    }
}
