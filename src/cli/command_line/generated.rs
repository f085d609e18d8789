//! `mojiscope completions` and `mojiscope man`, both made from the definition of the command line.

use std::io::{self, Write};

use clap::CommandFactory;

use super::Cli;
use crate::cli::common::{Outcome, Status};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mojiscope completions bash > ~/.local/share/bash-completion/completions/mojiscope
  mojiscope completions fish > ~/.config/fish/completions/mojiscope.fish")]
pub(in crate::cli) struct CompletionsArgs {
    /// The shell to write for
    shell: clap_complete::Shell,
}

pub(in crate::cli) fn completions(args: &CompletionsArgs) -> Outcome {
    // The script goes into memory first, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "mojiscope", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::Fine)
}

/// Prints one manual page, with a section for each command.
pub(in crate::cli) fn man() -> Outcome {
    let cli = Cli::command();
    let mut page = Vec::new();
    let whole = clap_mangen::Man::new(cli.clone());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_description_section(&mut page)?;
    whole.render_options_section(&mut page)?;
    write_examples(&mut page, ".SH EXAMPLES", &cli)?;
    writeln!(page, ".SH COMMANDS")?;
    for command in cli.get_subcommands() {
        let mut part = Vec::new();
        let man = clap_mangen::Man::new(command.clone().bin_name(format!("mojiscope {}", command.get_name())));
        man.render_synopsis_section(&mut part)?;
        man.render_description_section(&mut part)?;
        man.render_options_section(&mut part)?;
        writeln!(page, ".SS {}", command.get_name())?;
        for line in String::from_utf8_lossy(&part).lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
        write_examples(&mut page, ".PP", command)?;
    }
    io::stdout().write_all(&page)?;
    Ok(Status::Fine)
}

/// Writes the examples of `command` as they are laid out in `--help`.
fn write_examples(page: &mut Vec<u8>, heading: &str, command: &clap::Command) -> io::Result<()> {
    let Some(examples) = command.get_after_help() else { return Ok(()) };
    let escaped = examples.to_string().replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
    writeln!(page, "{heading}\n.nf\n{escaped}\n.fi")
}
