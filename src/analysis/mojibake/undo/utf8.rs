//! Undoes UTF-8 that was read in a code page.

use super::UndoContext;
use super::altered::AlteredSequences;
use crate::analysis::mojibake::Layer;
use crate::analysis::mojibake::draft::DraftChar;
use crate::analysis::mojibake::misreader::Misreader;
use crate::codec::encoding::Encoding;

/// The length of a surrogate pair in CESU-8, which is the longest sequence.
pub(super) const MAX_SEQUENCE_LEN: usize = 6;

/// Decodes each sequence of UTF-8 that `reader` misread, whether intact or altered, and keeps all other characters. Also
/// returns the layer, with the alterations that had to be assumed.
pub(super) fn undo(chars: &[DraftChar], reader: &'static Misreader, context: UndoContext) -> (Vec<DraftChar>, Layer) {
    let mut layer = Layer::new(Encoding::UTF_8, reader.encoding);
    let mut altered = None;
    let mut undone = Vec::with_capacity(chars.len());
    let mut at = 0;
    while at < chars.len() {
        let rest = &chars[at..];
        let exact = intact_sequence(rest, reader);
        // Even a lead byte that has lost its accent is followed by a non-ASCII character. A control is so unlikely that a
        // sequence that gives one may be an altered one.
        let may_be_altered =
            rest.iter().take(2).any(|it| !it.c.is_ascii()) && exact.is_none_or(|(c, _)| c.is_control());
        if may_be_altered
            && let Some(len) =
                altered.get_or_insert_with(|| AlteredSequences::new(chars, reader, context)).restore(rest, &mut undone)
        {
            at += len;
        } else if let Some((c, len)) = exact {
            layer.written = if len == MAX_SEQUENCE_LEN { Encoding::CESU_8 } else { layer.written };
            undone.push(DraftChar::made_from(&rest[..len], c, context.depth));
            at += len;
        } else {
            undone.push(rest[0]);
            at += 1;
        }
    }
    layer.alterations = altered.map(|altered| altered.used).unwrap_or_default();
    (undone, layer)
}

/// Returns the character whose misread bytes `chars` starts with, and their number.
#[inline]
pub(super) fn intact_sequence(chars: &[DraftChar], reader: &Misreader) -> Option<(char, usize)> {
    let lead = reader.code(chars.first().filter(|first| !first.c.is_ascii())?.c)?;
    let mut bytes = [lead as u8, 0, 0, 0, 0, 0];
    let mut len = 1;
    while len < sequence_len(&bytes[..len])? {
        bytes[len] = reader.code(chars.get(len)?.c).filter(|byte| *byte >= 0x80)? as u8;
        len += 1;
    }
    Some((decode(&bytes[..len])?, len))
}

/// Returns the length of the sequence that starts with `bytes`, if one can.
#[inline]
pub(super) fn sequence_len(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [0xC2..=0xDF, ..] => Some(2),
        [0xED, 0xA0..=0xAF, ..] => Some(MAX_SEQUENCE_LEN),
        [0xE0..=0xEF, ..] => Some(3),
        // The lead bytes F1 and F2 encode planes 4 to 11, which have no characters.
        [0xF0 | 0xF3 | 0xF4, ..] => Some(4),
        _ => None,
    }
}

/// Decodes one whole sequence of UTF-8, or a surrogate pair of CESU-8.
#[inline]
pub(super) fn decode(bytes: &[u8]) -> Option<char> {
    match *bytes {
        [0xED, high @ 0xA0..=0xAF, middle @ 0x80..=0xBF, 0xED, low @ 0xB0..=0xBF, last @ 0x80..=0xBF] => {
            let ten_bits = |first: u8, second: u8| u32::from(first & 0xF) << 6 | u32::from(second & 0x3F);
            char::from_u32(0x10000 + (ten_bits(high, middle) << 10 | ten_bits(low, last)))
        }
        _ => str::from_utf8(bytes).ok()?.chars().next(),
    }
}
