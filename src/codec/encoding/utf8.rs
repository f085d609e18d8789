//! Decodes and encodes UTF-8 and its variants CESU-8, Java's modified UTF-8 and WTF-8.
//!
//! The variants differ only in how they treat surrogates and NUL. So each unit is first decoded as standard UTF-8, and
//! the variant then corrects the result.

use super::{Fault, Reason, Step, UnitKind, join_surrogates};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Standard,
    /// Beyond U+FFFF: two surrogates of three bytes each.
    Cesu,
    /// CESU-8, and NUL as `C0 80`.
    Java,
    /// UTF-8, and surrogates that have no partner.
    Wtf,
}

pub(super) fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

#[inline]
pub(super) fn step(dialect: Dialect, bytes: &[u8], at_eof: bool) -> Option<Step> {
    let step = standard_step(bytes, at_eof)?;
    if dialect == Dialect::Standard { Some(step) } else { dialect_step(dialect, step, bytes, at_eof) }
}

/// Decodes one unit of standard UTF-8. Faults are split into maximal subparts, as in Python and browsers. The first
/// subpart looks ahead to find the reason.
#[inline]
fn standard_step(bytes: &[u8], at_eof: bool) -> Option<Step> {
    let lead = *bytes.first()?;
    let wanted = match lead.leading_ones() as usize {
        0 => return Some(Step::char(1, lead.into())),
        1 => return Some(Step::malformed(1, Reason::StrayContinuation)),
        wanted @ 2..=6 => wanted,
        _ => return Some(Step::malformed(1, Reason::InvalidByte)),
    };
    let mut value = u32::from(lead & (0x7F >> wanted));
    let mut present = 1;
    while present < wanted {
        match bytes.get(present) {
            Some(&byte) if is_continuation(byte) => value = value << 6 | u32::from(byte & 0x3F),
            None if !at_eof => return None,
            _ => break,
        }
        present += 1;
    }
    match char::from_u32(value) {
        Some(char) if present == wanted && char.len_utf8() == wanted => Some(Step::char(wanted, char)),
        _ => Some(malformed_step(bytes, value, present, wanted)),
    }
}

/// Finds the reason why a sequence is malformed. It has `present` of its `wanted` bytes, whose bits give `value`.
#[cold]
fn malformed_step(bytes: &[u8], value: u32, present: usize, wanted: usize) -> Step {
    let reason = match (bytes[0], (present > 1).then(|| bytes[1])) {
        (0xC0 | 0xC1 | 0xF5.., None) => return Step::malformed(1, Reason::InvalidByte),
        (0xC0 | 0xC1, _) | (0xE0, Some(..0xA0)) | (0xF0, Some(..0x90)) => Reason::Overlong,
        (0xED, Some(0xA0..)) => Reason::EncodedSurrogate,
        (0xF4, Some(0x90..)) | (0xF5..=0xF7, _) => Reason::OutOfRange,
        (0xF8.., _) => Reason::ObsoleteLength,
        _ => return Step::malformed(present, Fault::truncated(present, wanted)),
    };
    let fault = if present == wanted { Fault::with_value(reason, value) } else { reason.into() };
    Step::malformed(1, fault.sized(present, wanted))
}

fn surrogate_of(step: Step) -> Option<u16> {
    match step.kind {
        UnitKind::Malformed(fault) if fault.reason() == Reason::EncodedSurrogate => Some(fault.value()? as u16),
        _ => None,
    }
}

/// Corrects the `standard` step for a variant of UTF-8.
fn dialect_step(dialect: Dialect, standard: Step, bytes: &[u8], at_eof: bool) -> Option<Step> {
    if dialect == Dialect::Java && bytes.starts_with(&[0xC0, 0x80]) {
        return Some(Step::char(2, '\0'));
    }
    if dialect != Dialect::Wtf && standard.len == 4 {
        return Some(Step::malformed(4, Reason::InvalidByte));
    }
    let Some(half) = surrogate_of(standard) else { return Some(standard) };
    let partner = match &bytes[3..] {
        _ if half >= 0xDC00 => None,
        [] if !at_eof => return None,
        rest @ [0xED, ..] => surrogate_of(standard_step(rest, at_eof)?),
        _ => None,
    };
    Some(match (partner.and_then(|low| join_surrogates(half, low)), dialect) {
        // WTF-8 must write a pair as one four-byte character.
        (Some(_), Dialect::Wtf) => Step::malformed(6, Fault::with_value(Reason::EncodedSurrogate, half.into())),
        (Some(char), _) => Step::char(6, char),
        (None, Dialect::Wtf) => Step::of(3, UnitKind::Surrogate(half)),
        (None, _) => Step::malformed(3, Fault::lone_surrogate(half)),
    })
}

/// Returns the longest prefix that is valid UTF-8.
#[inline]
pub(super) fn valid_prefix(bytes: &[u8]) -> &str {
    simdutf8::compat::from_utf8(bytes)
        .or_else(|error| simdutf8::compat::from_utf8(&bytes[..error.valid_up_to()]))
        .unwrap_or_default()
}

pub(super) fn decode_run(dialect: Dialect, bytes: &[u8], out: &mut String) -> usize {
    let mut valid = valid_prefix(bytes);
    if matches!(dialect, Dialect::Cesu | Dialect::Java) {
        valid = &valid[..valid.bytes().position(|byte| byte >= 0xF0).unwrap_or(valid.len())];
    }
    out.push_str(valid);
    valid.len()
}

/// Returns the three bytes that a surrogate would have if it were a character.
pub(crate) fn surrogate_in_utf8(half: u16) -> [u8; 3] {
    [0xED, 0x80 | (half >> 6 & 0x3F) as u8, 0x80 | (half & 0x3F) as u8]
}

pub(super) fn encode(dialect: Dialect, text: &str, out: &mut Vec<u8>) {
    if matches!(dialect, Dialect::Standard | Dialect::Wtf) {
        return out.extend_from_slice(text.as_bytes());
    }
    for char in text.chars() {
        if char == '\0' && dialect == Dialect::Java {
            out.extend([0xC0, 0x80]);
        } else if char.len_utf16() == 1 {
            out.extend_from_slice(char.encode_utf8(&mut [0; 4]).as_bytes());
        } else {
            for &mut half in char.encode_utf16(&mut [0; 2]) {
                out.extend(surrogate_in_utf8(half));
            }
        }
    }
}
