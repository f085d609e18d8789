//! Opens the input that an [`Origin`] names, and says what to call it in messages, in JSON and in suggested commands.

use super::Failure;
use super::args::Origin;
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::codec::text::hex_dump::parse_hex_or_dump;
use crate::codec::text::typed::{looks_like_bits, parse_base64, parse_bits};
use crate::codec::text::unescape::unescape;
use crate::codec::unicode::{safe, safe_path};
use crate::pipeline::TextInput;
use crate::pipeline::parts::{OpenContainer, PartOptions, PartPath};

impl Origin<'_> {
    /// Returns what messages call it. It is safe to print.
    pub(in crate::cli) fn name(self) -> String {
        match self {
            Self::Stdin => "(standard input)".into(),
            Self::Path(path) => safe_path(path),
            Self::Part(path, names) => {
                let file = path.map_or(Origin::Stdin, Origin::Path).name();
                names.iter().fold(PartPath { file, names: Vec::new() }, |place, name| place.join(name)).to_string()
            }
            Self::Text(_) => "--text".into(),
            Self::Hex(_) => "--hex".into(),
            Self::Bits(_) => "--bits".into(),
            Self::Escaped(_) => "--escaped".into(),
            Self::Base64(_) => "--base64".into(),
        }
    }

    /// Returns it as an argument for a shell, or `None` if that would not be safe to print.
    pub(in crate::cli) fn argument(self) -> Option<String> {
        let (flag, value) = match self {
            Self::Stdin => return Some("-".into()),
            Self::Part(..) => return None,
            Self::Path(path) => {
                (if path.to_str()?.starts_with('-') { "./".into() } else { String::new() }, path.to_str()?)
            }
            Self::Text(typed) | Self::Hex(typed) | Self::Bits(typed) | Self::Escaped(typed) | Self::Base64(typed) => {
                (self.name() + " ", typed)
            }
        };
        let is_plain = |c: char| {
            c.is_ascii_alphanumeric()
                || "_-+./,:@".contains(c)
                || matches!(self, Self::Path(_)) && std::path::is_separator(c)
        };
        let is_plain = !value.is_empty() && value.chars().all(is_plain);
        let quoted = if is_plain { value.into() } else { format!("'{}'", value.replace('\'', r"'\''")) };
        (safe(value) == value).then(|| flag + &quoted)
    }

    /// Returns the `path` field for JSON, whose own escapes keep it exact.
    pub(in crate::cli) fn json_path(self) -> String {
        match self {
            Self::Path(path) | Self::Part(Some(path), _) => path.to_string_lossy().into_owned(),
            _ => "-".into(),
        }
    }

    /// Opens its bytes. Typed text is encoded in `named`, or else in UTF-8.
    pub(in crate::cli) fn open(self, named: Option<Encoding>) -> Result<Input, Failure> {
        let written_in = named.unwrap_or(Encoding::UTF_8);
        let typed = match self {
            Self::Stdin => return Input::stdin().map_err(|error| Failure::io(self.name(), &error)),
            Self::Path(path) => return Input::open(path).map_err(|error| Failure::io(self.name(), &error)),
            Self::Part(path, names) => return open_part(path, names, named).map(Input::Seekable),
            Self::Text(text) => {
                let bom = if written_in.writes_bom() && !text.starts_with('\u{FEFF}') { "\u{FEFF}" } else { "" };
                written_in.encode(&format!("{bom}{text}")).map_err(|error| error.to_string())
            }
            Self::Hex(hex) => {
                if looks_like_bits(hex) {
                    super::note(format_args!("--hex reads these digits as hex; if they are bits, use --bits"));
                }
                parse_hex_or_dump(hex).map_err(|error| error.0)
            }
            Self::Bits(bits) => parse_bits(bits).map_err(|error| error.0),
            Self::Base64(typed) => parse_base64(typed).map_err(|error| error.0),
            Self::Escaped(escaped) => unescape(escaped, written_in).map_err(|error| error.0),
        };
        let bytes = typed.map_err(|cause| Failure::new(format_args!("{}: {cause}", self.name())))?;
        Ok(Input::Seekable(Source::from_bytes(bytes)))
    }

    /// Opens it as text in the `named` encoding, or else in the one that is detected.
    pub(in crate::cli) fn open_text(self, named: Option<Encoding>, languages: Languages) -> Result<TextInput, Failure> {
        let input = self.open(named)?;
        let named = named.or(matches!(self, Self::Text(_)).then_some(Encoding::UTF_8));
        let text =
            TextInput::open(self.name(), input, named, languages).map_err(|error| Failure::io(self.name(), &error))?;
        Ok(if let Self::Path(path) = self { text.with_path(path) } else { text })
    }
}

/// Returns the bytes of the part with these `names`, in the file at `path` or in standard input.
fn open_part(path: Option<&std::path::Path>, names: &[String], named: Option<Encoding>) -> Result<Source, Failure> {
    let whole = path.map_or(Origin::Stdin, Origin::Path);
    let name = whole.name();
    let source = whole.open(None)?.into_source().map_err(|error| Failure::io(&name, &error))?;
    let container = OpenContainer::open(&source, &name, path)?;
    let container =
        container.ok_or_else(|| Failure::new(format_args!("{name}: it has no parts, since it is not a container")))?;
    Ok(container.select(names, &PartOptions::new(named, Languages::default()))?.1)
}
