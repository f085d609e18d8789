//! Decodes and encodes UTF-16, and UCS-2, which is UTF-16 without surrogate pairs.
//!
//! Other codecs use UTF-16 as an intermediate form, because its conversion from and to UTF-8 has fast vector code.

use super::{ByteOrder, Fault, Reason, Step, vector};

/// How many code units other encodings gather for [`push_units`].
pub(super) const BATCH: usize = 1024;

pub(super) fn is_high_surrogate(unit: u32) -> bool {
    (0xD800..0xDC00).contains(&unit)
}

/// Returns the character of a high and a low surrogate, if that is what they are.
pub(crate) fn join_surrogates(high: u16, low: u16) -> Option<char> {
    char::decode_utf16([high, low]).next()?.ok().filter(|char| char.len_utf16() == 2)
}

/// Returns the high and the low surrogate of a character beyond U+FFFF.
#[cfg(feature = "program")]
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
        return Some(Step::malformed(2, Fault::with_value(Reason::EncodedSurrogate, first)));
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
    let done = vector::utf16_to_utf8(order, whole, out);
    done + portable_decode_run(order, &whole[done..], out)
}

/// Appends little-endian code units up to the first lone surrogate, and returns how many those were. The other
/// encodings decode through this, because writing UTF-8 is the part that vector code does well.
pub(super) fn push_units(units: &[[u8; 2]], out: &mut String) -> usize {
    decode_run(ByteOrder::Little, true, units.as_flattened(), out) / 2
}

fn portable_decode_run(order: ByteOrder, mut whole: &[u8], out: &mut String) -> usize {
    // Setting up encoding_rs takes longer than decoding a few characters.
    if whole.len() < 32 {
        let chars = char::decode_utf16(whole.chunks_exact(2).map(|unit| order.read(unit) as u16)).map_while(Result::ok);
        return chars.inspect(|char| out.push(*char)).map(|char| 2 * char.len_utf16()).sum();
    }
    let encoding = match order {
        ByteOrder::Little => encoding_rs::UTF_16LE,
        ByteOrder::Big => encoding_rs::UTF_16BE,
    };
    // encoding_rs would hold back a high surrogate at the end, and count it as read.
    while whole.len() >= 2 && is_high_surrogate(order.read(&whole[whole.len() - 2..])) {
        whole = &whole[..whole.len() - 2];
    }
    super::decode::decode_with_encoding_rs(encoding, whole, out)
}

/// Returns how much of `text` was written: all of it, unless it needs a pair and `pairs` is false.
pub(super) fn encode(order: ByteOrder, pairs: bool, text: &str, out: &mut Vec<u8>) -> usize {
    let fitting = if pairs { text.len() } else { text.bytes().position(|byte| byte >= 0xF0).unwrap_or(text.len()) };
    let done = vector::utf8_to_utf16(order, &text[..fitting], out);
    text[done..fitting].encode_utf16().for_each(|unit| out.extend(order.write(unit)));
    fitting
}

/// Encodes `text` in pieces, by passing each piece's little-endian code units to `fast`. If that declines a piece,
/// `exact` encodes it and returns how much it wrote. Returns how much of `text` was written.
pub(super) fn encode_through_units(
    text: &str,
    out: &mut Vec<u8>,
    fast: impl Fn(&[[u8; 2]], &mut Vec<u8>) -> bool,
    exact: impl Fn(&str, &mut Vec<u8>) -> usize,
) -> usize {
    // Pieces start short, so that little work is wasted in text that has many unencodable characters.
    const FIRST_PIECE: usize = 64;
    let mut done = 0;
    let mut units = Vec::new();
    while done < text.len() {
        let piece = &text[done..text.floor_char_boundary(done + done.clamp(FIRST_PIECE, 2 * BATCH))];
        let out_len = out.len();
        let is_written = done > 0 && {
            units.clear();
            encode(ByteOrder::Little, true, piece, &mut units);
            fast(units.as_chunks().0, out)
        };
        if !is_written {
            out.truncate(out_len);
            let written = exact(piece, out);
            if written < piece.len() {
                return done + written;
            }
        }
        done += piece.len();
    }
    done
}
