//! Undoes UTF-8 that was read in an East Asian encoding.
//!
//! Such a reader pairs up the bytes of different characters, and usually replaces or drops a few that it cannot pair.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::legacy::SourceBytes;
use super::utf8::{decode, sequence_len};
use crate::analysis::mojibake::LOST_CHAR;
use crate::analysis::mojibake::alteration::Alteration;
use crate::analysis::mojibake::draft::DraftChar;
use crate::analysis::mojibake::misreader::Misreader;
use crate::codec::encoding::Encoding;

/// The byte that stands for a replacement character. It is never valid in UTF-8.
const REPLACED: u8 = 0xFF;
/// The most bytes that may be skipped to reach valid UTF-8 again, if one of them is [`REPLACED`].
const MAX_MARKED_LOSS: usize = 7;
/// The same limit if none is, which means that the reader dropped a byte silently.
const MAX_UNMARKED_LOSS: usize = 2;
/// The cost in bits of a loss without a replacement character, and of each byte that a loss spoils.
const UNMARKED_LOSS: u8 = 8;
const PER_WASTED_BYTE: u8 = 3;
/// If only a part of a run decodes, it must cover at least this many garbled characters. In undamaged text, the bytes of one
/// character in ten are valid UTF-8 by chance.
const SHORTEST_PART: usize = 3;
/// The characters of one byte in Shift_JIS that are continuation bytes in UTF-8.
const HALF_WIDTH: RangeInclusive<char> = '\u{FF61}'..='\u{FF7F}';
/// The cost in bits of assuming that NFKC turned one of those half-width characters into its full-width form.
const WIDENED: u8 = 2;

/// Maps each run of non-ASCII characters back to the bytes that `reader` decoded, and decodes those as UTF-8. A `?` inside a
/// run counts as a replacement character. Characters that do not decode stay as they are.
pub(super) fn undo(chars: &[DraftChar], reader: &Misreader, depth: usize) -> Vec<DraftChar> {
    // Windows replaces invalid Shift_JIS by a middle dot.
    let is_replacement = |c: char| c == LOST_CHAR || c == '・' && reader.encoding == Encoding::SHIFT_JIS;
    let may_be_widened = reader.encoding == Encoding::SHIFT_JIS && !chars.iter().any(|it| HALF_WIDTH.contains(&it.c));
    let mut undone = Vec::with_capacity(chars.len());
    let mut run = SourceBytes::default();
    let mut start = 0;
    while start < chars.len() {
        run.clear();
        for (index, it) in chars.iter().enumerate().skip(start) {
            match reader.code(it.c).filter(|_| !it.c.is_ascii()) {
                _ if is_replacement(it.c) || it.c == '?' && index > start => run.push(REPLACED.into(), index),
                Some(code) if may_be_widened && awaits_continuation(&run.bytes) => {
                    run.push(half_width_form(it.c).and_then(|c| reader.code(c)).unwrap_or(code), index);
                }
                Some(code) => run.push(code, index),
                None => break,
            }
        }
        let end = run.owners.last().map_or(start + 1, |last| last + 1);
        let mut at = 0;
        while start < end {
            let kept_len = undone.len();
            let stop = decode_from(&run, at, chars, depth, &mut undone);
            let next = run.owners.get(stop).copied().unwrap_or(end);
            let is_whole_run = at == 0 && stop == run.bytes.len();
            if stop > at && (is_whole_run || next - start >= SHORTEST_PART) {
                start = next;
            } else {
                undone.truncate(kept_len);
                undone.push(chars[start]);
                start += 1;
            }
            at += run.owners[at..].iter().take_while(|owner| **owner < start).count();
        }
    }
    undone
}

/// Returns the half-width character that NFKC turns into `c`.
fn half_width_form(c: char) -> Option<char> {
    static FORMS: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
        let widened = |narrow: char| Alteration::Simplified.outcomes(narrow).first()?.chars().next();
        HALF_WIDTH.filter_map(|narrow| Some((widened(narrow)?, narrow))).collect()
    });
    ('\u{3000}'..'\u{3100}').contains(&c).then(|| FORMS.get(&c).copied()).flatten()
}

/// Returns whether `bytes` end in the middle of a UTF-8 sequence of three bytes.
fn awaits_continuation(bytes: &[u8]) -> bool {
    matches!(bytes, [.., 0xE0..=0xEF] | [.., 0xE0..=0xEF, 0x80..=0xBF])
}

/// Decodes `run` as UTF-8 from `first_byte`, and appends the text to `undone`. Stops at the last point where both a decoded
/// character and one of `chars` end. Returns that offset in `run`, or `first_byte` if no non-ASCII character was restored.
fn decode_from(
    run: &SourceBytes,
    first_byte: usize,
    chars: &[DraftChar],
    depth: usize,
    undone: &mut Vec<DraftChar>,
) -> usize {
    let sequence_at = |at: usize| {
        let len = sequence_len(&run.bytes[at..])?;
        Some((decode(run.bytes.get(at..at + len)?)?, len))
    };
    let mut settled = (first_byte, undone.len());
    let mut has_restored = false;
    let mut at = first_byte;
    while let Some(&byte) = run.bytes.get(at) {
        let source = &chars[run.owners[at]..][..1];
        if let Some((c, len)) = sequence_at(at).or(byte.is_ascii().then_some((byte.into(), 1))) {
            let mut restored = DraftChar::made_from(source, c, depth);
            let is_widened = |at: usize| {
                run.starts_char(at) && run.starts_char(at + 1) && half_width_form(chars[run.owners[at]].c).is_some()
            };
            if (at + 1..at + len).any(is_widened) {
                restored.alterations = restored.alterations.with(Alteration::Simplified);
                restored.assumed = WIDENED;
            }
            undone.push(restored);
            has_restored |= len > 1;
            at += len;
        } else if byte == REPLACED
            && (at + 1 == run.bytes.len() || run.bytes[at + 1] == REPLACED || sequence_at(at + 1).is_some())
        {
            // No other byte is spoilt, so it stays as it is.
            undone.push(source[0]);
            at += 1;
        } else {
            let resumes = |next: &usize| *next == run.bytes.len() || sequence_at(*next).is_some();
            let Some(next) = (at + 1..=at + MAX_MARKED_LOSS).find(resumes) else { break };
            let wasted = run.bytes[at..next].iter().filter(|byte| **byte != REPLACED).count();
            let is_marked = wasted < next - at;
            if !is_marked && (wasted > MAX_UNMARKED_LOSS || !has_restored) {
                break;
            }
            let mut lost = DraftChar::made_from(source, LOST_CHAR, depth);
            lost.alterations =
                lost.alterations.with(if is_marked { Alteration::Replaced } else { Alteration::Dropped });
            lost.assumed = PER_WASTED_BYTE * wasted as u8 + if is_marked { 0 } else { UNMARKED_LOSS };
            undone.push(lost);
            at = next;
        }
        if has_restored && run.starts_char(at) {
            settled = (at, undone.len());
        }
    }
    undone.truncate(settled.1);
    settled.0
}
