//! Decodes and encodes UTF-32, also called UCS-4.
//!
//! The bulk paths go through UTF-16, which has fast vector code. Batches with a character beyond U+FFFF are done one
//! character at a time.

use super::utf16::{BATCH, encode_through_units, push_units};
use super::{ByteOrder, Fault, Reason, Step};

#[inline]
pub(super) fn step(order: ByteOrder, bytes: &[u8], at_eof: bool) -> Option<Step> {
    let Some(unit) = bytes.get(..4) else {
        let fault = Fault::from(Reason::PartialUnit).sized(bytes.len(), 4);
        return (at_eof && !bytes.is_empty()).then(|| Step::malformed(bytes.len(), fault));
    };
    let value = order.read(unit);
    Some(match char::from_u32(value) {
        Some(char) => Step::char(4, char),
        None if value > 0x10FFFF => Step::malformed(4, Fault::with_value(Reason::OutOfRange, value)),
        None => Step::malformed(4, Fault::with_value(Reason::EncodedSurrogate, value)),
    })
}

pub(super) fn decode_run(order: ByteOrder, bytes: &[u8], out: &mut String) -> usize {
    match order {
        ByteOrder::Little => decode_values(bytes, u32::from_le_bytes, out),
        ByteOrder::Big => decode_values(bytes, u32::from_be_bytes, out),
    }
}

fn decode_values(bytes: &[u8], value: impl Fn([u8; 4]) -> u32, out: &mut String) -> usize {
    let mut units = [[0; 2]; BATCH / 8];
    let mut done = 0;
    for batch in bytes.as_chunks().0.chunks(units.len()) {
        let mut fits_utf16_units = true;
        for (unit, wide) in units.iter_mut().zip(batch) {
            let value = value(*wide);
            *unit = (value as u16).to_le_bytes();
            fits_utf16_units &= (value >> 16 == 0) & !is_surrogate(value);
        }
        let count = if fits_utf16_units {
            push_units(&units[..batch.len()], out)
        } else {
            batch.iter().map_while(|unit| char::from_u32(value(*unit))).map(|char| out.push(char)).count()
        };
        done += count * 4;
        if count < batch.len() {
            break;
        }
    }
    done
}

pub(super) fn encode(order: ByteOrder, text: &str, out: &mut Vec<u8>) {
    match order {
        ByteOrder::Little => encode_values(text, u32::to_le_bytes, out),
        ByteOrder::Big => encode_values(text, u32::to_be_bytes, out),
    }
}

fn encode_values(text: &str, bytes_of: impl Fn(u32) -> [u8; 4], out: &mut Vec<u8>) {
    let widen = |units: &[[u8; 2]], out: &mut Vec<u8>| {
        let start = out.len();
        let mut has_pair = false;
        out.resize(start + 4 * units.len(), 0);
        for (wide, unit) in out[start..].as_chunks_mut().0.iter_mut().zip(units) {
            let value = u16::from_le_bytes(*unit);
            *wide = bytes_of(value.into());
            has_pair |= is_surrogate(value.into());
        }
        !has_pair
    };
    encode_through_units(text, out, widen, |piece, out| {
        piece.chars().for_each(|char| out.extend(bytes_of(char.into())));
        piece.len()
    });
}

#[inline]
fn is_surrogate(value: u32) -> bool {
    value >> 11 == 0xD800 >> 11
}
