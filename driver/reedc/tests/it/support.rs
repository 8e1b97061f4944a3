//! A scratch folder to run `reedc` in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const REEDC: &str = env!("CARGO_BIN_EXE_reedc");

pub const HELLO: &str = "func main() {\n    @print(\"hello\\n\");\n}\n";

/// Indexes a five-byte array with 5.
pub const POKE: &str = "\
func poke(start: u32) {
    var buffer: [5]u8 = [1, 2, 3, 4, 5];
    var index = start + 1;
    buffer[index] = 100;
}

func main() {
    poke(4);
}
";

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub struct Dir(tempfile::TempDir);

impl Dir {
    pub fn with(files: &[(&str, &str)]) -> Dir {
        let dir = Dir(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| dir.write(name, text));
        dir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names in the folder, but for the cache.
    pub fn names(&self) -> Vec<String> {
        let names = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = names.filter(|name| name != ".cache").collect();
        names.sort();
        names
    }

    /// A program that runs here, with its own cache, and with `bin` and then `reedc`'s folder first on `PATH`.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let own = [self.path("bin"), Path::new(REEDC).parent().unwrap().to_owned()];
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.0).env("REED_CACHE_DIR", self.path(".cache"));
        command.env("PATH", std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited))).unwrap());
        command.env_remove("RUST_BACKTRACE").env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `reedc` with the arguments that spaces separate.
    pub fn command(&self, args: &str) -> Command {
        let mut command = self.program(REEDC);
        command.args(args.split_whitespace());
        command
    }

    pub fn reedc(&self, args: &str) -> Ran {
        Ran::of(&mut self.command(args), b"")
    }
}

/// What a program did.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Ran {
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Ran { status: output.status.code(), bytes: output.stdout, stdout, stderr }
    }

    /// The standard output of a run that has to succeed.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The standard error of a run that has to end with `status` and say all of `parts` there.
    #[track_caller]
    pub fn fails(self, status: i32, parts: &[&str]) -> String {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        assert!(!self.stderr.contains("panicked at") && !self.stderr.contains("E0999") || parts.contains(&"E0999"));
        assert_contains(&self.stderr, parts);
        self.stderr
    }
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
