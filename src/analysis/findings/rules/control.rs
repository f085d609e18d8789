//! The finding `control`: NUL, DEL, or another control character that is not white space.
//!
//! The message recognizes two common origins: the colour codes of a terminal, and the NULs of UTF-16 that is read as
//! 8-bit text.

use super::cursor::{TextCursor, is_line_end};
#[cfg(feature = "program")]
use std::borrow::Cow;

use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};

use crate::codec::encoding::Encoding;

pub(in crate::analysis::findings) const KIND: Descriptor =
    Descriptor::new("control", Severity::Warning, RepairPolicy::Never, "NUL, or another C0 or C1 control")
        .found_by(Rule::of(is_unwanted, look));

/// This many ASCII characters with NULs between them are taken for UTF-16 or UTF-32.
const MIN_WIDE_UNITS: usize = 3;

fn is_unwanted(char: char) -> bool {
    char.is_control() && !matches!(char, '\t' | '\n' | '\r')
}

/// Reports the run of controls at `place`, and returns where it ends.
fn look(place: TextCursor<'_>, context: &mut RuleContext<'_>) -> usize {
    let rest = place.rest().as_bytes();
    let (len, cause) = match rest {
        // A page break on a line of its own is an old convention of source code and licences.
        [0x0C, next @ ..] if place.starts_line() && next.first().is_none_or(|byte| is_line_end(char::from(*byte))) => {
            return place.at + 1;
        }
        [0x1B, b'[' | b']', ..] => (1, Control::TerminalCode),
        [0, ..] => wide_text(place).unwrap_or_else(|| (nuls(rest), Control::Other)),
        _ => (place.run(is_unwanted).len(), Control::Other),
    };
    context.problems.push(Problem::new(place.at..place.at + len, cause));
    place.at + len
}

/// Counts the NULs at the start of `bytes`. It must be fast, because sparse files have gigabytes of them.
pub(in crate::analysis::findings) fn nuls(bytes: &[u8]) -> usize {
    let whole = bytes.as_chunks::<32>().0.iter().take_while(|block| **block == [0; 32]).count() * 32;
    whole + bytes[whole..].iter().take_while(|byte| **byte == 0).count()
}

/// Recognizes ASCII in UTF-16 or UTF-32 from the NUL at `place` on. Returns its length and its cause.
fn wide_text(place: TextCursor<'_>) -> Option<(usize, Control)> {
    let rest = place.rest().as_bytes();
    let width = if rest.starts_with(&[0; 3]) { 4 } else { 2 };
    let is_unit = |unit: &&[u8]| {
        unit.split_last().is_some_and(|(low, high)| *low != 0 && low.is_ascii() && nuls(high) == width - 1)
    };
    let units = rest.chunks_exact(width).take_while(is_unit).count();
    let is_little = !place.starts_line();
    let encoding = if width == 4 { Encoding::UTF_32LE } else { Encoding::UTF_16LE };
    let encoding = if is_little { encoding } else { encoding.flipped()? };
    let is_all = place.at < 2 * width && place.text.bytes().rev().take(4 * width).any(|byte| byte == 0);
    (units >= MIN_WIDE_UNITS)
        .then(|| (units * width + nuls(&rest[units * width..]), Control::WideText { encoding, is_all }))
}

fn control_background(control: char) -> &'static str {
    match control {
        '\0' => {
            "C strings end at it, PostgreSQL rejects it, and Git and grep call the file binary. Typical of padding, \
                 or of a crash during a write."
        }
        '\x1A' => "DOS ends a file with it, and some converters write it for a character that they lack.",
        '\u{80}'.. => "A C1 control is rarely meant. Typical of windows-1252 read as ISO-8859-1.",
        _ => "It cannot be seen; XML rejects it and JSON needs it escaped.",
    }
}

#[derive(Debug)]
enum Control {
    /// An ESC that starts a terminal's escape sequence.
    TerminalCode,
    /// NULs between ASCII characters, as in this encoding. `is_all` if the whole piece may be in it.
    WideText {
        encoding: Encoding,
        is_all: bool,
    },
    Other,
}

impl Explanation for Control {
    fn kind(&self) -> Kind {
        Kind::Control
    }

    fn headline(&self, finding: &Finding) -> String {
        match self {
            Self::Other => finding.and_more(finding.first_named()),
            Self::TerminalCode => "U+001B ESCAPE starts an ANSI terminal code".into(),
            Self::WideText { encoding, .. } => format!("NULs between characters: probably {encoding}"),
        }
    }

    fn advice(&self, finding: &Finding) -> Advice {
        match self {
            Self::Other => Advice::new(control_background(finding.first_char()), "`fix` leaves it."),
            Self::TerminalCode => {
                Advice::new("Typical of coloured output that was saved to a file.", "`fix` leaves it.")
            }
            Self::WideText { encoding, is_all } => {
                let background = "The U+0000 are halves of its code units. Typical of > in Windows PowerShell.";
                match is_all {
                    true => Advice::new(background, format!("Use `-e {encoding}`.")),
                    false => Advice::new(format!("{background} The text around it is not."), ""),
                }
            }
        }
    }

    #[cfg(feature = "program")]
    fn topic(&self, finding: &Finding) -> Cow<'static, str> {
        if let Self::WideText { .. } = self { "".into() } else { finding.first_code().into() }
    }
}
