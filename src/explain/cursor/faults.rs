//! Why malformed bytes are malformed, and what they would have meant.

use super::forms::{byte_order_step, utf8_steps};
use super::{Explanation, Step};
use crate::encoding::{ByteRole, Codec, Encoding, Fault, Reason, Unit};
use crate::explain::arithmetic::Utf8Steps;
use crate::text::Window;
use crate::text::notation::hex;
use crate::unicode::mention;

/// UTF-8 splits one faulty sequence into several units. They are explained as one, from whichever is asked about.
pub(super) fn explain(window: &Window, unit: &Unit) -> Explanation {
    let sequence =
        |first: &Unit| Some((*first, first.fault()?, first.offset + first.fault()?.sequence_len(first.len) as u64));
    let holder =
        window.units.iter().filter_map(sequence).find(|(first, _, end)| (first.offset..*end).contains(&unit.offset));
    let (first, fault, end) = holder.unwrap_or((*unit, Reason::InvalidByte.into(), unit.end()));
    let (encoding, bytes) = (window.encoding, window.bytes(first.offset..end));
    let mut steps =
        vec![Step::new("why").plain(why(encoding, fault, bytes, window.bytes(end..end + 1).first().copied()))];
    match encoding.codec() {
        Codec::Utf8(_) => steps.extend(utf8_steps(bytes, ByteRole::Lead)),
        _ => steps.extend(byte_order_step(encoding, &first, bytes)),
    }
    Explanation { title: format!("Malformed {}: {fault}", hex(bytes)), is_fault: true, facts: Vec::new(), steps }
}

fn why(encoding: Encoding, fault: Fault, bytes: &[u8], next: Option<u8>) -> String {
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
            format!("{lead:08b} starts with 10, so it continues a character, but none was begun")
        }
        (Reason::Overlong, Some(char)) => {
            let shortest = hex(&Utf8Steps::of(char.into()).raw_bytes());
            format!("it spells {}, which must be {shortest}; longer forms could slip past a filter", mention(char))
        }
        (Reason::Overlong, None) => "it spends more bytes on a number than the number needs, which is forbidden".into(),
        (Reason::EncodedSurrogate, _) if encoding.code_unit_len() == 2 => {
            "UCS-2 has no pairs; UTF-16 would read one here".into()
        }
        (Reason::EncodedSurrogate, _) => {
            "D800 to DFFF are halves of UTF-16 pairs, and no characters by themselves".into()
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
        (Reason::BadEscape, _) => "ISO-2022-JP knows only ESC ( B, ESC ( J, ESC ( I, ESC $ @ and ESC $ B".into(),
        _ => format!("no character of {encoding} starts with {lead:02X}"),
    }
}
