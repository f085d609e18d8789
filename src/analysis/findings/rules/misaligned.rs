//! The finding `misaligned`: UTF-16 or UTF-32 that an added or dropped byte has shifted.
//!
//! `bytes::realign` finds the byte, and this file words the message.

use crate::analysis::findings::explanation::{Decoding, Explanation};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::codec::encoding::Encoding;

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "misaligned",
    Severity::Error,
    RepairPolicy::ByDefault,
    "UTF-16 or UTF-32 shifted by an added or dropped byte",
);

#[derive(Debug)]
pub(in crate::analysis::findings) struct Misaligned {
    pub shift: ShiftCause,
    pub encoding: Encoding,
}

/// What shifted the code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::analysis::findings) enum ShiftCause {
    /// The byte 0D was added before a byte 0A.
    AddedReturn,
    /// This byte was added.
    Added(u8),
    /// A byte was dropped, and the rest of its unit still shows the character.
    Dropped,
    /// A byte was dropped, and its character is lost.
    Destroyed,
}

impl Explanation for Misaligned {
    fn kind(&self) -> Kind {
        Kind::Misaligned
    }

    fn headline(&self, _: &Finding) -> String {
        let encoding = self.encoding;
        match self.shift {
            ShiftCause::AddedReturn => format!("a lone 0D shifts the {encoding} by a byte"),
            ShiftCause::Added(byte) => format!("an added byte {byte:02X} shifts the {encoding} after it"),
            ShiftCause::Dropped | ShiftCause::Destroyed => format!("a dropped byte shifts the {encoding} after it"),
        }
    }

    fn advice(&self, _: &Finding) -> Advice {
        let (origin, commands) = match self.shift {
            ShiftCause::AddedReturn => {
                ("Typical of an LF to CRLF conversion by Git, FTP or a text-mode write.", "`fix` deletes the byte.")
            }
            ShiftCause::Added(0) => {
                ("A tool added a NUL, or dropped the other byte of a character here.", "`fix` deletes it.")
            }
            ShiftCause::Added(_) => {
                ("Typical of a tool that edits or joins UTF-16 as 8-bit text.", "`fix` deletes it.")
            }
            ShiftCause::Dropped => {
                ("Typical of a tool that strips, splits or joins bytes.", "`fix` realigns the text.")
            }
            ShiftCause::Destroyed => ("One character is lost.", "`fix` marks it with U+FFFD and realigns the rest."),
        };
        Advice::new(origin, commands)
    }

    fn decoding(&self) -> Decoding {
        if self.shift == ShiftCause::Destroyed { Decoding::Replaced } else { Decoding::Repaired }
    }
}
