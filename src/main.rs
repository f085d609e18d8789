//! The `mojiscope` program. All of its code is in the library crate.

fn main() -> std::process::ExitCode {
    mojiscope::run_program()
}
