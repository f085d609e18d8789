//! Explains malformed bytes: where they go wrong, why, and what they would have meant.

use std::ops::Range;

use super::row::{BYTE_WIDTH, CellRole, DiagramRow, DiagramRowKind, widest};
use super::stored::{self, DiagramByte, bytes_in};
use super::{UnitExplanation, forms};
use crate::codec::encoding::{Codec, Encoding, Fault, Reason, Unit};
use crate::codec::text::Window;
use crate::codec::text::notation::hex;
use crate::codec::unicode::{Repertoire, mention};
use crate::teach::explain::arithmetic::{Utf8Byte, Utf8Steps};

/// Explains a malformed unit. The UTF-8 decoder splits one bad sequence into several units, and each of them gets the
/// explanation of the whole sequence.
pub(super) fn explain(window: &Window, unit: &Unit, repertoire: Repertoire) -> UnitExplanation {
    let sequence =
        |first: &Unit| Some((*first, first.fault()?, first.offset + first.fault()?.sequence_len(first.len) as u64));
    let whole_sequence =
        window.units.iter().filter_map(sequence).find(|(first, _, end)| (first.offset..*end).contains(&unit.offset));
    let (first, fault, end) = whole_sequence.unwrap_or((*unit, Reason::InvalidByte.into(), unit.end()));
    let encoding = window.encoding;
    let own = window.bytes(first.offset..end);
    // If the error is that the next bytes do not fit, they are drawn too.
    let following = match fault.reason() {
        Reason::Truncated | Reason::BadTrail => 1,
        Reason::LoneHighSurrogate => 2,
        _ => 0,
    };
    let bytes = bytes_in(window, first.offset..end + following);
    let mut rows = stored::rows(encoding, &bytes);
    match encoding.codec() {
        Codec::Utf8(_) => add_utf8_rows(&mut rows, fault, &bytes, own),
        Codec::SingleByte => forms::add_code_page_rows(&mut rows, encoding, bytes[0], repertoire),
        _ => add_other_rows(&mut rows, encoding, fault, own.len(), bytes.len()),
    }
    let meant = fault
        .value()
        .filter(|_| matches!(fault.reason(), Reason::Overlong | Reason::EncodedSurrogate | Reason::OutOfRange));
    let words = meant.map_or("✗ no character".into(), |value| format!("✗ 0x{value:04X}"));
    rows.push(DiagramRow::new(DiagramRowKind::Value).then(words, CellRole::Fault).centred(widest(&rows)));
    UnitExplanation {
        span: first.offset..first.offset + bytes.len() as u64,
        title: format!("Malformed {}: {fault}", hex(own)),
        summary: format!("not {encoding}"),
        is_fault: true,
        remarks: vec![cause_in_words(encoding, fault, own, window.bytes(end..end + 1).first().copied())],
        rows,
        ..UnitExplanation::default()
    }
}

/// Builds a row that points at `columns`, with `words` beside it.
fn pointer(columns: Range<usize>, words: &str) -> DiagramRow {
    DiagramRow::new(DiagramRowKind::Break)
        .at(columns.start)
        .then("▲".repeat(columns.len()), CellRole::Fault)
        .with_note(words)
}

/// Returns the columns of the bits of these bytes, counted from the first byte that is drawn.
fn columns_of(bytes: Range<usize>) -> Range<usize> {
    bytes.start * BYTE_WIDTH..bytes.end * BYTE_WIDTH - 1
}

/// Builds a row with a bit pattern under each byte. An `x` stands for any bit.
fn template<'a>(patterns: impl IntoIterator<Item = &'a str>) -> DiagramRow {
    patterns.into_iter().enumerate().fold(DiagramRow::new(DiagramRowKind::Template), |row, (index, pattern)| {
        let (marker, free) = pattern.split_at(pattern.find('x').unwrap_or(pattern.len()));
        row.at(index * BYTE_WIDTH).then(marker, CellRole::Marker).then(free, CellRole::Faint)
    })
}

fn add_utf8_rows(rows: &mut Vec<DiagramRow>, fault: Fault, bytes: &[DiagramByte], own: &[u8]) {
    let lead = bytes[0];
    let next = own.len() * BYTE_WIDTH;
    let is_whole = Utf8Steps::read(own).is_some();
    rows.extend(is_whole.then(|| forms::payload(bytes)));
    let pointer = match fault.reason() {
        Reason::Truncated => {
            let first = Utf8Byte(lead.value).template();
            let wanted = fault.wanted_len().unwrap_or(own.len() + 1);
            let patterns = std::iter::once(first.as_str()).chain(std::iter::repeat("10xxxxxx")).take(own.len() + 1);
            rows.push(template(patterns).with_note(format!("the lead byte promises {wanted}")));
            match bytes.len() > own.len() {
                true => pointer(next..next + 2, "this byte must start with 10"),
                false => pointer(next..next + 8, "the input ends here"),
            }
        }
        Reason::StrayContinuation => pointer(0..2, "10 needs a lead byte before it"),
        Reason::Overlong => pointer(lead.marker_len..8, "zeros that it does not need"),
        Reason::EncodedSurrogate => pointer(4..8, "these start a surrogate"),
        Reason::OutOfRange => pointer(lead.marker_len..8, "these make it too large"),
        Reason::ObsoleteLength => pointer(0..lead.marker_len, "at most 4 bytes are allowed"),
        _ => pointer(0..8, "no character starts like this"),
    };
    rows.push(pointer);
}

/// Adds the rows for an encoding other than UTF-8. `len` bytes are malformed, and `shown` bytes are drawn.
fn add_other_rows(rows: &mut Vec<DiagramRow>, encoding: Encoding, fault: Fault, len: usize, shown: usize) {
    let pointer = match fault.reason() {
        Reason::LoneHighSurrogate => {
            rows.push(
                template(["110110xx", "xxxxxxxx", "110111xx", "xxxxxxxx"])
                    .with_note("a high surrogate, then a low one"),
            );
            let words = if shown > len { "a low surrogate must come here" } else { "the input ends here" };
            pointer(2 * BYTE_WIDTH..2 * BYTE_WIDTH + 6, words)
        }
        Reason::LoneLowSurrogate => pointer(0..6, "a low half, with no high before"),
        Reason::EncodedSurrogate => {
            let high_byte = encoding.code_unit_len().saturating_sub(2) * BYTE_WIDTH;
            pointer(high_byte..high_byte + 5, "these start a surrogate")
        }
        Reason::OutOfRange => pointer(0..BYTE_WIDTH + 4, "these make it too large"),
        Reason::Truncated | Reason::PartialUnit if shown == len => {
            pointer(columns_of(len..len + 1), "the input ends here")
        }
        Reason::Truncated | Reason::BadTrail => pointer(columns_of(shown - 1..shown), "this cannot follow the lead"),
        Reason::Unassigned => pointer(columns_of(0..len), "the table has no such entry"),
        _ => pointer(columns_of(0..len), "no character starts like this"),
    };
    rows.push(pointer);
}

fn cause_in_words(encoding: Encoding, fault: Fault, bytes: &[u8], next: Option<u8>) -> String {
    let lead = bytes.first().copied().unwrap_or_default();
    let is_utf8 = matches!(encoding.codec(), Codec::Utf8(_));
    let meant = fault.value().and_then(char::from_u32);
    let then = next.map_or("the input ends".into(), |next| format!("{next:02X} follows"));
    match (fault.reason(), meant) {
        (Reason::Truncated, _) if is_utf8 => {
            let wanted = fault.wanted_len().unwrap_or_default();
            format!("{lead:02X} announces {wanted} bytes, but {then} where a continuation byte (80 to BF) belongs")
        }
        (Reason::Truncated | Reason::PartialUnit, _) => format!("more bytes belong here, but {then}"),
        (Reason::StrayContinuation, _) => {
            format!("{lead:08b} starts with 10, so it continues a character, but no lead byte started one")
        }
        (Reason::Overlong, Some(char)) => {
            let shortest = hex(&Utf8Steps::of(char.into()).raw_bytes());
            format!("it spells {}, which must be {shortest}; longer forms could slip past a filter", mention(char))
        }
        (Reason::Overlong, None) => "it uses more bytes than the number needs, which is forbidden".into(),
        (Reason::EncodedSurrogate, _) if encoding.code_unit_len() == 2 => {
            "UCS-2 has no pairs; UTF-16 would read one here".into()
        }
        (Reason::EncodedSurrogate, _) => {
            "D800 to DFFF are halves of UTF-16 pairs, and not characters by themselves".into()
        }
        (Reason::OutOfRange, _) => "Unicode ends at U+10FFFF, the most that a UTF-16 pair can reach".into(),
        (Reason::ObsoleteLength, _) => "early UTF-8 went up to 6 bytes; RFC 3629 allows 4".into(),
        (Reason::InvalidByte, _) if is_utf8 && bytes.len() == 4 => {
            format!("{encoding} writes this as two surrogates, never in four bytes")
        }
        (Reason::LoneHighSurrogate, _) => {
            "the first half of a pair, but no low surrogate (DC00 to DFFF) follows".into()
        }
        (Reason::LoneLowSurrogate, _) => {
            "the second half of a pair, but no high surrogate (D800 to DBFF) comes before".into()
        }
        (Reason::Unassigned, _) => format!("{encoding} has no character for {}", hex(bytes)),
        (Reason::BadTrail, _) => {
            format!("{lead:02X} begins a longer character in {encoding}, but the bytes after it do not fit")
        }
        (Reason::BadEscape, _) if encoding.codec() == Codec::Utf7 => {
            "base64 must follow +, and must end in zero bits".into()
        }
        (Reason::BadEscape, _) if let Codec::Shifting(scheme) = encoding.codec() => {
            format!("{encoding} knows only {}", scheme.escapes())
        }
        _ => format!("no character of {encoding} starts with {lead:02X}"),
    }
}
