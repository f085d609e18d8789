//! UTF-32, also called UCS-4.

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
        None if value > 0x10FFFF => Step::malformed(4, Fault::spelling(Reason::OutOfRange, value)),
        None => Step::malformed(4, Fault::spelling(Reason::EncodedSurrogate, value)),
    })
}

pub(super) fn decode_run(order: ByteOrder, bytes: &[u8], out: &mut String) -> usize {
    let chars = bytes.chunks_exact(4).map_while(|unit| char::from_u32(order.read(unit)));
    chars.map(|char| out.push(char)).count() * 4
}

pub(super) fn encode(order: ByteOrder, text: &str, out: &mut Vec<u8>) {
    let values = text.chars().map(u32::from);
    match order {
        ByteOrder::Little => values.for_each(|value| out.extend(value.to_le_bytes())),
        ByteOrder::Big => values.for_each(|value| out.extend(value.to_be_bytes())),
    }
}
