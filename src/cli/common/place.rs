//! The arguments that say how and where reading starts, for `dump` and the inspector.

use super::Failure;
use crate::codec::text::notation::counted;
use crate::codec::text::typed::{Start, parse_size};

#[derive(Debug, Default, clap::Args)]
pub(in crate::cli) struct PlaceArgs {
    /// Read the input in this encoding [default: detected]
    #[arg(short, long, value_name = "ENC")]
    pub encoding: Option<String>,
    /// Start at the character that holds this byte: 496, 0x1F0, 4KiB, or -64 from the end
    #[arg(short, long, value_name = "OFFSET", allow_hyphen_values = true, aliases = ["seek", "skip", "offset"])]
    pub start: Option<String>,
    /// Start decoding at this byte, as if nothing came before it
    #[arg(long, value_name = "OFFSET")]
    pub origin: Option<String>,
}

pub(in crate::cli) fn size_argument(flag: &str, typed: &str) -> Result<u64, Failure> {
    parse_size(typed).map_err(|error| Failure::new(format_args!("bad {flag}: {error}")))
}

pub(in crate::cli) fn check_within(name: &str, what: &str, offset: u64, len: u64) -> Result<(), Failure> {
    if offset <= len {
        return Ok(());
    }
    Err(Failure::new(format_args!("{what} {offset} is past the end of {name}, which has {}", counted(len, "byte"))))
}

impl PlaceArgs {
    pub(in crate::cli) fn start(&self) -> Result<Start, Failure> {
        let typed = self.start.as_deref().unwrap_or("0");
        match typed.strip_prefix('-') {
            Some(count) => size_argument("offset", count).map(Start::BeforeEnd),
            None => size_argument("offset", typed.trim_start_matches('+')).map(Start::At),
        }
    }

    pub(in crate::cli) fn origin(&self) -> Result<u64, Failure> {
        size_argument("origin", self.origin.as_deref().unwrap_or("0"))
    }
}
