//! Writes the records of `--json` as JSON Lines, with invisible and control characters escaped so that they are safe on
//! a terminal.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::codec::unicode::{Glyph, Repertoire};

/// JSON itself asks only for C0 controls to be escaped, and a terminal also obeys C1 and direction controls.
struct EscapeUnseen;

impl Formatter for EscapeUnseen {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let is_unseen = |char| Glyph::of(char, Repertoire::Unicode).stands_in;
        let mut done = 0;
        for (index, unseen) in fragment.match_indices(is_unseen) {
            out.write_all(&fragment.as_bytes()[done..index])?;
            unseen.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            done = index + unseen.len();
        }
        out.write_all(&fragment.as_bytes()[done..])
    }
}

pub(in crate::cli) fn write_record(out: &mut impl Write, record: &impl Serialize) -> io::Result<()> {
    record.serialize(&mut Serializer::with_formatter(&mut *out, EscapeUnseen))?;
    out.write_all(b"\n")
}
