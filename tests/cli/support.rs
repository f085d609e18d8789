//! Helpers for running the `mojiscope` binary in tests and inspecting its output.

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

/// Builds a zip archive of stored members, whose names are raw bytes without the UTF-8 flag.
pub fn zipped(members: &[(&[u8], &[u8])]) -> Vec<u8> {
    let mut archive = Vec::new();
    let mut directory = Vec::new();
    for (name, data) in members {
        let numbers = [crc32fast::hash(data), data.len() as u32, data.len() as u32, name.len() as u32];
        let shared = [&b"\x14\0\0\0\0\0\0\x60\x21\x50"[..], numbers.map(u32::to_le_bytes).as_flattened()].concat();
        directory.extend(
            [&b"PK\x01\x02\x14\0"[..], &shared, &[0; 10], &(archive.len() as u32).to_le_bytes(), name].concat(),
        );
        archive.extend([&b"PK\x03\x04"[..], &shared, name, data].concat());
    }
    let count = (members.len() as u16).to_le_bytes();
    let place = [directory.len() as u32, archive.len() as u32].map(u32::to_le_bytes);
    [&archive[..], &directory, b"PK\x05\x06\0\0\0\0", &count, &count, place.as_flattened(), b"\0\0"].concat()
}

/// Returns the size of a long test's input: `thorough` if `MOJISCOPE_THOROUGH` is set, as in CI, and otherwise `quick`.
pub fn test_size(quick: usize, thorough: usize) -> usize {
    if std::env::var_os("MOJISCOPE_THOROUGH").is_some() { thorough } else { quick }
}
