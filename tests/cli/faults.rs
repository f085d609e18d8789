//! What the system can do to a command: a full disk, a kill, a closed pipe, odd names and files that change.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{PROGRAM, Scratch, run, test_size};

/// In windows-1250, which takes a guess to tell.
const POLISH: &[u8] = b"\x8Clusarz wzi\xB9\xB3 ksi\xB9\xBFk\xEA i poszed\xB3 do domu.\n";
/// Each goes on with the input. For mojibake, each writes in proportion to it.
const STREAMING: [&[&str]; 5] =
    [&["dump"], &["convert", "-t", "utf-16"], &["fix"], &["check", "--json"], &["search", "caf"]];
const MOJIBAKE: &str = "un cafÃ© au lait, un croissant et un jus d'orange pour la table du fond, merci\n";
const REWRITING: [&[&str]; 2] = [&["convert", "-t", "utf-8"], &["fix"]];

fn program(args: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(args).env("MOJISCOPE_CONFIG", "").stdin(Stdio::null()).stderr(Stdio::piped());
    command
}

fn ending(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn every_command(input: &str) -> Vec<Vec<&str>> {
    let reading = STREAMING.into_iter().chain([&[][..], &["detect"], &["check"], &["search", "--count", "caf"]]);
    let others: [&[&str]; 7] =
        [&["explain", "ż"], &["learn"], &["encodings"], &["completions", "bash"], &["man"], &["--help"], &["-V"]];
    reading.map(|args| [args, &[input]].concat()).chain(others.map(<[_]>::to_vec)).collect()
}

#[track_caller]
fn assert_alone(scratch: &Scratch, path: &str, bytes: &[u8]) {
    assert!(fs::read(path).unwrap() == bytes);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn every_command_tells_of_a_full_disk() {
    let scratch = Scratch::new();
    for args in every_command(&scratch.file("a.txt", MOJIBAKE)) {
        let (code, stderr) = ending(program(&args).stdout(File::options().write(true).open("/dev/full").unwrap()));
        assert_eq!((code, &*stderr), (Some(2), "mojiscope: standard output: no space left on device\n"), "{args:?}");
    }
}

#[test]
fn every_command_ends_quietly_on_a_closed_pipe() {
    let scratch = Scratch::new();
    for args in every_command(&scratch.file("a.txt", MOJIBAKE)) {
        // A socket, since the end of a pipe could live on in a process that another test is starting.
        let (writer, _reader) = UnixStream::pair().unwrap();
        writer.shutdown(std::net::Shutdown::Write).unwrap();
        let code = i32::from(args[0] == "check");
        assert_eq!(ending(program(&args).stdout(OwnedFd::from(writer))), (Some(code), String::new()), "{args:?}");
    }
}

#[test]
fn a_limit_on_file_size_leaves_the_input_whole() {
    let (scratch, bytes) = (Scratch::new(), POLISH.repeat(1000));
    let path = scratch.file("a.txt", &bytes);
    for args in REWRITING {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"ulimit -f 8; exec "$@""#, "sh", PROGRAM]).args(args).args([&path, "-o", &path]);
        assert_eq!(ending(&mut shell), (Some(2), format!("mojiscope: {path}: file too large\n")));
        assert_alone(&scratch, &path, &bytes);
    }
}

/// Converts in place, and is held before the commit until the returned standard error is read: it is full, and a
/// guess has to be messages first.
fn held_conversion(path: &str) -> (Child, UnixStream) {
    let (mut writer, reader) = UnixStream::pair().unwrap();
    writer.set_nonblocking(true).unwrap();
    while writer.write(&[b' '; 4096]).is_ok() {}
    writer.set_nonblocking(false).unwrap();
    let mut child =
        program(&["convert", "-t", "utf-8", path, "-o", path]).stderr(OwnedFd::from(writer)).spawn().unwrap();
    let descriptors = format!("/proc/{}/fd", child.id());
    let is_new_output = |entry: fs::DirEntry| {
        use std::os::unix::fs::MetadataExt;
        fs::metadata(entry.path()).is_ok_and(|file| file.is_file() && file.nlink() == 0 && file.len() > 0)
    };
    while !fs::read_dir(&descriptors).into_iter().flatten().flatten().any(is_new_output) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    (child, reader)
}

fn kill(mut child: Child, signal: Signal) {
    kill_process(Pid::from_child(&child), signal).unwrap();
    // Waiting would close standard input, which must not end before the program does.
    let _stdin = child.stdin.take();
    assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
}

#[test]
fn a_kill_leaves_the_old_file_and_no_litter() {
    let scratch = Scratch::new();
    let path = scratch.file("a.txt", POLISH);
    for signal in [Signal::TERM, Signal::KILL] {
        let (child, _stderr) = held_conversion(&path);
        kill(child, signal);
        assert_alone(&scratch, &path, POLISH);
        for args in REWRITING {
            let mut child = program(args).args(["-o", &path]).stdin(Stdio::piped()).spawn().unwrap();
            // More than a pipe holds, so the program is writing by the time this returns.
            child.stdin.as_mut().unwrap().write_all(&b"plain\n".repeat(300_000)).unwrap();
            kill(child, signal);
            assert_alone(&scratch, &path, POLISH);
        }
    }
}

#[test]
fn an_input_that_another_program_changes_is_not_replaced() {
    let append: fn(&str) = |path| File::options().append(true).open(path).unwrap().write_all(b"more\n").unwrap();
    for change in [append, |path| fs::remove_file(path).unwrap()] {
        let scratch = Scratch::new();
        let path = scratch.file("a.txt", POLISH);
        let (mut child, stderr) = held_conversion(&path);
        change(&path);
        let changed = fs::read(&path).ok();
        let messages = std::io::read_to_string(stderr).unwrap();
        assert!(messages.contains("not replaced, since it changed while it was being read"), "{}", messages.trim());
        assert_eq!((child.wait().unwrap().code(), fs::read(&path).ok()), (Some(2), changed));
    }
}

/// Calls `change` while the command has begun to write and waits for its output to be read.
fn changed_midway(args: &[&str], path: &str, change: impl Fn()) -> std::process::Output {
    let mut child = program(args).arg(path).stdout(Stdio::piped()).spawn().unwrap();
    let mut first = [0];
    child.stdout.as_mut().unwrap().read_exact(&mut first).unwrap();
    change();
    let mut output = child.wait_with_output().unwrap();
    output.stdout.insert(0, first[0]);
    output
}

#[test]
fn an_input_that_shrinks_is_an_error() {
    let scratch = Scratch::new();
    for args in STREAMING {
        let path = scratch.file("a.txt", MOJIBAKE.repeat(100_000));
        let output = changed_midway(args, &path, || drop(File::create(&path).unwrap()));
        let messages = format!("mojiscope: {path}: the file shrank while it was being read\n");
        assert_eq!((output.status.code(), String::from_utf8(output.stderr).unwrap()), (Some(2), messages), "{args:?}");
    }
}

#[test]
fn an_input_that_is_removed_is_read_to_its_end() {
    let scratch = Scratch::new();
    for args in STREAMING {
        let path = scratch.file("a.txt", MOJIBAKE.repeat(test_size(2000, 4000)));
        let whole = program(args).arg(&path).output().unwrap();
        assert!(changed_midway(args, &path, || fs::remove_file(&path).unwrap()) == whole, "{args:?}");
    }
}

#[test]
fn a_name_need_not_be_utf8_and_is_shown_safely() {
    let scratch = Scratch::new();
    let path = scratch.path("").join(OsStr::from_bytes(b"caf\xE9\x1B]0;x\x07"));
    let with_path = |args: &[&str]| {
        let typed = args.iter().map(|arg| if *arg == "PATH" { path.as_os_str() } else { arg.as_ref() });
        let ran = run(&Vec::from_iter(typed.chain(["--color=never".as_ref()])), "");
        let messages = ran.text().to_owned() + &ran.stderr;
        assert!(!messages.contains(['\x1B', '\x07']), "{args:?}: {messages:?}");
        (ran.code, messages.contains(r"caf\xE9␛]0;x␇"))
    };
    for args in STREAMING.into_iter().chain([&["detect"][..], &["encodings", "--table"]]) {
        assert_eq!(with_path(&[args, &["PATH"]].concat()), (2, true), "missing: {args:?}");
    }
    assert_eq!(with_path(&["dump", "PATH", "PATH"]), (2, true));
    for (args, expected) in [
        (&["detect", "PATH"][..], (0, true)),
        (&["detect", "--json", "PATH"], (0, false)),
        (&["check", "PATH"], (0, true)),
        (&["dump", "PATH"], (0, false)),
        (&["search", "domu", "PATH"], (0, false)),
        (&["convert", "-t", "utf-8", "PATH", "-o", "PATH"], (0, true)),
        (&["fix", "PATH", "-o", "PATH"], (0, true)),
    ] {
        fs::write(&path, POLISH).unwrap();
        assert_eq!(with_path(args), expected, "{args:?}");
        assert_eq!(fs::read_to_string(&path).is_ok(), args.contains(&"-o"), "{args:?}");
    }
}

/// All that a terminal is sent, on either stream.
fn on_a_terminal(args: &[&str]) -> String {
    let pair = portable_pty::native_pty_system().openpty(Default::default()).unwrap();
    let mut command = portable_pty::CommandBuilder::new(PROGRAM);
    command.args(args);
    command.env("TERM", "xterm");
    command.env_remove("NO_COLOR");
    let mut child = pair.slave.spawn_command(command).unwrap();
    drop(pair.slave);
    let sent = std::io::read_to_string(pair.master.try_clone_reader().unwrap()).unwrap();
    child.wait().unwrap();
    sent
}

#[test]
fn a_usage_error_sends_no_control_from_an_argument() {
    for args in [["dump", "a", "b\x1B]0;x\x07"], ["dump", "--view", "b\x1B]0;x\x07"], ["dump", "a", "--b\x1B]0;x\x07"]]
    {
        let sent = on_a_terminal(&args);
        assert!(sent.contains("b␛]0;x␇") && !sent.contains('\x07'), "{sent:?}");
    }
}

#[test]
fn a_message_does_not_run_on_from_the_output() {
    for text in ["abą", "ab\ną"] {
        let sent = on_a_terminal(&["convert", "-t", "ascii", "--text", text]);
        assert!(sent.starts_with("ab\r\nmojiscope: --text: byte"), "{sent:?}");
    }
}
