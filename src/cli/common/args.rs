//! Defines the arguments that all commands share, and those that name their inputs.
//!
//! An input is a file, standard input, a part of a container, or data typed on the command line. [`Origin`] says which.

use std::path::{Path, PathBuf};

use clap::{Args, ColorChoice};

#[derive(Debug, Args)]
#[command(next_help_heading = "Options of every command")]
pub(in crate::cli) struct GlobalArgs {
    /// auto, always or never
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", alias = "colour")]
    #[arg(hide_possible_values = true, hide_default_value = true)]
    pub color: ColorChoice,
    /// auto, terminal, dark, light, color-blind or mono
    #[arg(long, global = true, hide_possible_values = true)]
    pub theme: Option<crate::view::theme::Theme>,
    /// Draw with ASCII alone
    #[arg(long, global = true)]
    pub ascii: bool,
    /// Read with this character set (`0xA3 0x0141` or `80=あ` lines), named `table`
    #[arg(long, global = true, value_name = "FILE")]
    pub table: Option<PathBuf>,
}

const TYPED: &str = "In place of a file";

/// Input typed on the command line, in place of a path.
#[derive(Debug, Default, Args)]
#[group(id = "typed", multiple = false)]
pub(in crate::cli) struct TypedArgs {
    /// This text, written in the input's encoding or UTF-8
    #[arg(long, help_heading = TYPED, value_name = "TEXT", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// These bytes: 'C4 86', c486, '0xC4, 0x86', or a pasted dump
    #[arg(long, help_heading = TYPED, value_name = "HEX")]
    pub hex: Option<String>,
    /// These bytes in binary: '11000100 10000101'
    #[arg(long, help_heading = TYPED, value_name = "BITS")]
    pub bits: Option<String>,
    /// An escaped string: "b'\xc4\x86'", %C4%86, =C4=86, '\u0106', '&#262;'
    #[arg(long, help_heading = TYPED, value_name = "STRING", allow_hyphen_values = true)]
    pub escaped: Option<String>,
    /// The bytes of this base64, in either alphabet, padded or not
    #[arg(long, help_heading = TYPED, value_name = "STRING", allow_hyphen_values = true)]
    pub base64: Option<String>,
}

/// One input.
#[derive(Debug, Default, Args)]
pub(in crate::cli) struct InputArgs {
    /// A file, or - for standard input
    #[arg(value_name = "INPUT", conflicts_with = "typed")]
    pub path: Option<PathBuf>,
    /// Read this part of an archive, a document or a mail. Give it once for each level
    #[arg(long, value_name = "NAME", conflicts_with = "typed")]
    pub part: Vec<String>,
    #[command(flatten)]
    pub typed: TypedArgs,
}

/// Any number of inputs.
#[derive(Debug, Args)]
pub(in crate::cli) struct InputsArgs {
    /// Files, folders, or - for standard input
    #[arg(value_name = "INPUT", conflicts_with = "typed")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub typed: TypedArgs,
}

/// Where one input comes from.
#[derive(Clone, Copy, Debug)]
pub(in crate::cli) enum Origin<'a> {
    Stdin,
    Path(&'a Path),
    /// The part with these names in a container, which is a file or standard input.
    Part(Option<&'a Path>, &'a [String]),
    Text(&'a str),
    Hex(&'a str),
    Bits(&'a str),
    Escaped(&'a str),
    Base64(&'a str),
}

impl<'a> Origin<'a> {
    pub(in crate::cli) fn path(self) -> Option<&'a Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    pub(in crate::cli) fn of_path(path: &'a Path) -> Self {
        if path.as_os_str() == "-" { Self::Stdin } else { Self::Path(path) }
    }

    /// Returns the origin of the part with these `names`. Without any, that is the whole input.
    pub(in crate::cli) fn part(self, names: &'a [String]) -> Self {
        match self {
            Self::Path(path) if !names.is_empty() => Self::Part(Some(path), names),
            Self::Stdin if !names.is_empty() => Self::Part(None, names),
            whole => whole,
        }
    }
}

impl TypedArgs {
    fn origin(&self) -> Option<Origin<'_>> {
        let text = self.text.as_deref().map(Origin::Text);
        let bytes = self.hex.as_deref().map(Origin::Hex).or(self.base64.as_deref().map(Origin::Base64));
        text.or(bytes).or(self.bits.as_deref().map(Origin::Bits)).or(self.escaped.as_deref().map(Origin::Escaped))
    }
}

impl InputArgs {
    /// Returns `None` if no input is named at all.
    pub(in crate::cli) fn named_origin(&self) -> Option<Origin<'_>> {
        self.path.as_deref().map(Origin::of_path).or(self.typed.origin())
    }

    pub(in crate::cli) fn origin(&self) -> Origin<'_> {
        self.named_origin().unwrap_or(Origin::Stdin).part(&self.part)
    }
}

impl InputsArgs {
    pub(in crate::cli) fn origins(&self) -> Vec<Origin<'_>> {
        match self.paths.as_slice() {
            [] => vec![self.typed.origin().unwrap_or(Origin::Stdin)],
            paths => paths.iter().map(|path| Origin::of_path(path)).collect(),
        }
    }
}
