use std::ffi::OsStr;
use std::path::PathBuf;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_mojiscope");

pub struct Ran {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ran {
    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    pub fn records(&self) -> Vec<serde_json::Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Runs the program with `stdin` on a pipe.
pub fn run(args: &[impl AsRef<OsStr>], stdin: impl AsRef<[u8]>) -> Ran {
    run_with(assert_cmd::Command::new(PROGRAM), args, stdin)
}

fn run_with(mut command: assert_cmd::Command, args: &[impl AsRef<OsStr>], stdin: impl AsRef<[u8]>) -> Ran {
    command.args(args).env_remove("CLICOLOR_FORCE").env("MOJISCOPE_CONFIG", "").write_stdin(stdin.as_ref());
    let output = command.timeout(std::time::Duration::from_secs(60)).output().unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: output.stdout,
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

pub fn encoded(text: &str, encoding: &str) -> Vec<u8> {
    encoding.parse::<mojiscope::encoding::Encoding>().unwrap().encode(text).unwrap()
}

/// A folder that is removed with the value.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file and returns its path.
    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name).to_str().unwrap().to_owned()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Runs the program in this folder.
    pub fn run(&self, args: &[&str]) -> Ran {
        let mut command = assert_cmd::Command::new(std::path::absolute(PROGRAM).unwrap());
        command.current_dir(self.0.path());
        run_with(command, args, "")
    }
}
