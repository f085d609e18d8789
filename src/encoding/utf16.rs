//! UTF-16, and UCS-2, which is UTF-16 without pairs.

use super::{ByteOrder, Fault, Reason, Step};

pub(super) fn is_high_surrogate(unit: u32) -> bool {
    (0xD800..0xDC00).contains(&unit)
}

/// The character of a high and a low surrogate, if that is what they are.
pub(crate) fn join_surrogates(high: u16, low: u16) -> Option<char> {
    char::decode_utf16([high, low]).next()?.ok().filter(|char| char.len_utf16() == 2)
}

/// The high and the low surrogate of a character beyond U+FFFF.
pub(crate) fn split_surrogates(char: char) -> Option<(u16, u16)> {
    match *char.encode_utf16(&mut [0; 2]) {
        [high, low] => Some((high, low)),
        _ => None,
    }
}

#[inline]
pub(super) fn step(order: ByteOrder, pairs: bool, bytes: &[u8], at_eof: bool) -> Option<Step> {
    let Some(first) = bytes.get(..2) else {
        return (at_eof && !bytes.is_empty()).then(|| Step::malformed(1, Fault::from(Reason::PartialUnit).sized(1, 2)));
    };
    let first = order.read(first);
    if let Some(char) = char::from_u32(first) {
        return Some(Step::char(2, char));
    }
    if !pairs {
        return Some(Step::malformed(2, Fault::spelling(Reason::EncodedSurrogate, first)));
    }
    let lone = Step::malformed(2, Fault::lone_surrogate(first as u16));
    if !is_high_surrogate(first) {
        return Some(lone);
    }
    match bytes.get(2..4) {
        Some(second) => {
            Some(join_surrogates(first as u16, order.read(second) as u16).map_or(lone, |char| Step::char(4, char)))
        }
        None if !at_eof => None,
        None if bytes.len() == 3 => Some(Step::malformed(3, Fault::truncated(3, 4))),
        None => Some(lone),
    }
}

pub(super) fn decode_run(order: ByteOrder, pairs: bool, bytes: &[u8], out: &mut String) -> usize {
    let mut whole = &bytes[..bytes.len() & !1];
    if !pairs {
        let surrogate = whole.chunks_exact(2).position(|unit| order.read(unit) & 0xF800 == 0xD800);
        whole = &whole[..surrogate.map_or(whole.len(), |index| index * 2)];
    }
    let library = match order {
        ByteOrder::Little => encoding_rs::UTF_16LE,
        ByteOrder::Big => encoding_rs::UTF_16BE,
    };
    // The library would hold back a high surrogate at the end, and count it as read.
    while whole.len() >= 2 && is_high_surrogate(order.read(&whole[whole.len() - 2..])) {
        whole = &whole[..whole.len() - 2];
    }
    super::decode::library_run(library, whole, out)
}

/// Returns how much of `text` was written: all of it, unless it needs a pair and `pairs` is false.
pub(super) fn encode(order: ByteOrder, pairs: bool, text: &str, out: &mut Vec<u8>) -> usize {
    let fitting = if pairs { text.len() } else { text.bytes().position(|byte| byte >= 0xF0).unwrap_or(text.len()) };
    let units = text[..fitting].encode_utf16();
    match order {
        ByteOrder::Little => units.for_each(|unit| out.extend(unit.to_le_bytes())),
        ByteOrder::Big => units.for_each(|unit| out.extend(unit.to_be_bytes())),
    }
    fitting
}
