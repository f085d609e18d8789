//! Detects UTF-16 and UTF-32 that have no byte order mark.

use super::binary::{is_odd_control, is_rare_control};
use super::excerpt::Excerpt;
use super::ranking::{EncodingGroup, RankedEncoding, rank};
use super::sample::{InputSample, SamplePart};
use crate::codec::encoding::{ByteOrder, Encoding, State};

/// The number of bytes that are scored by the language model.
const WINDOW: usize = 384;
/// The number of bytes at the start of each part that are checked for faults and controls.
const CHECKED: usize = 2 << 10;
/// If a code unit costs more than this on average, the data is more likely to be numbers than text.
const MAX_BITS_PER_UNIT: f64 = 15.0;
/// An extra allowance, because the first characters also pay for choosing the script and the language.
const OPENING_BITS: f64 = 12.0;

const WIDE: [Encoding; 4] = [Encoding::UTF_32LE, Encoding::UTF_32BE, Encoding::UTF_16LE, Encoding::UTF_16BE];

/// Returns whether nearly all code units are characters that text uses. NULs that pad the end are ignored.
fn is_well_formed(encoding: Encoding, bytes: &[u8]) -> bool {
    let len = bytes.iter().take(CHECKED).rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let bytes = &bytes[..len.next_multiple_of(encoding.code_unit_len()).min(bytes.len())];
    let units = bytes.len() / encoding.code_unit_len();
    let mut faults_allowed = units / 16 + usize::from(units >= 4);
    let mut controls_allowed = units / 16;
    let is_odd = |char: char| {
        u8::try_from(char).is_ok_and(|byte| is_odd_control(byte) || (0x7F..0xA0).contains(&byte)) || char == '\u{FFFF}'
    };
    for unit in encoding.units_from(0, State::Initial, bytes, false) {
        let allowed = match unit.fault() {
            Some(_) => &mut faults_allowed,
            None if unit.chars().any(is_odd) => &mut controls_allowed,
            None => continue,
        };
        let Some(left) = allowed.checked_sub(1) else { return false };
        *allowed = left;
    }
    true
}

/// Returns the number of code units that are printable ASCII or white space, and the number of all units.
pub(super) fn ascii_units(encoding: Encoding, bytes: &[u8]) -> (usize, usize) {
    let order = encoding.byte_order().unwrap_or(ByteOrder::Little);
    let units = bytes[..bytes.len().min(WINDOW)].chunks_exact(encoding.code_unit_len());
    (units.clone().filter(|unit| matches!(order.read(unit), 0x09..=0x0D | 0x20..=0x7E)).count(), units.len())
}

/// Returns whether the first bytes include a control that could be half of a UTF-16 code unit. For example, the high
/// byte of every Thai letter is `0E`, which 8-bit text also uses.
pub(super) fn starts_with_controls(head: &[u8]) -> bool {
    head.len() >= 6 && head.iter().take(16).any(|&byte| is_rare_control(byte))
}

/// Recognises Latin text in UTF-16, even if a lost or added byte has reversed the byte order of a part of it. The byte
/// order is taken from the start.
fn latin_utf16(bytes: &[u8]) -> Option<Encoding> {
    let [little, big] = [Encoding::UTF_16LE, Encoding::UTF_16BE];
    let (in_little, all) = ascii_units(little, bytes);
    let (in_big, _) = ascii_units(big, bytes);
    let at_start = |encoding| ascii_units(encoding, &bytes[..bytes.len().min(8)]).0;
    let encoding = if (at_start(big), in_big) > (at_start(little), in_little) { big } else { little };
    (all >= 4 && (in_little + in_big) * 10 >= all * 9).then_some(encoding)
}

/// Ranks the encodings, best first, if UTF-16 or UTF-32 gives better text than every 8-bit encoding.
pub(super) fn rank_wide(sample: &InputSample) -> Option<Vec<RankedEncoding>> {
    let head = sample.head();
    let is_valid = |&encoding: &Encoding| {
        let valid_parts = sample.parts.iter().filter(|part| is_well_formed(encoding, &part.bytes)).count();
        head.len() >= encoding.code_unit_len()
            && is_well_formed(encoding, head)
            && valid_parts * 4 > sample.parts.len() * 3
    };
    if let Some(encoding) = latin_utf16(head).filter(is_valid) {
        // Little-endian text that gained or lost a byte at its start looks big-endian up to its last byte.
        let is_shifted = sample.parts[0].at_eof && head.len() % 2 == 1 && head.ends_with(b"\n\0");
        return Some(vec![RankedEncoding::certain(if is_shifted { Encoding::UTF_16LE } else { encoding })]);
    }
    let window = &head[..head.len().min(WINDOW)];
    // A rule such as `%%%%` at the top of an 8-bit file is also one ideograph or symbol repeated.
    let repeats = window.windows(2).filter(|pair| pair[0] == pair[1] && pair[0].is_ascii_graphic()).count();
    if repeats * 3 > window.len() && window.len() >= WINDOW / 4 {
        return None;
    }
    let unpadded = window.iter().rposition(|&byte| byte != 0)? + 1;
    let window = &window[..unpadded.next_multiple_of(4).min(window.len())];
    let excerpt = Excerpt::whole(window, sample.parts[0].at_eof && window.len() == head.len());
    let wide: Vec<_> = WIDE.into_iter().filter(is_valid).map(EncodingGroup::new).collect();
    let best = rank(wide.iter().cloned(), &excerpt).into_iter().next()?;
    let units = window.len().div_ceil(best.encoding.code_unit_len());
    if best.bits_per_byte * window.len() as f64 > MAX_BITS_PER_UNIT * units as f64 + OPENING_BITS {
        return None;
    }
    let narrow = InputSample::of_bytes(window);
    let all = rank(
        wide.into_iter().chain([EncodingGroup::new(Encoding::UTF_8)]).chain(EncodingGroup::legacy(&narrow, None)),
        &excerpt,
    );
    all[0].encoding.byte_order().map(|_| all)
}

/// If lines of 8-bit text are followed by UTF-16, returns the offset of the UTF-16, and the sample with its UTF-16
/// lines replaced by spaces.
pub(super) fn without_utf16_part(sample: &InputSample) -> Option<(u64, InputSample)> {
    let (part, control) = sample.find(is_odd_control)?;
    let start = memchr::memrchr(b'\n', &part.bytes[..control]).map_or(0, |newline| newline + 1);
    let offset = part.offset + start as u64;
    // The byte 0A also occurs inside many UTF-16 code units, so it may not be a line end.
    let before = &sample.head()[..offset.min(sample.head().len() as u64) as usize];
    let is_whole_line = before.ends_with(b"\r\n") || std::str::from_utf8(before).is_ok();
    if offset < 2 || is_wide(before) || start < 16 && !is_whole_line && is_wide(sample.head()) {
        return None;
    }
    starts_with_utf16(&part.bytes[start..])
        .then(|| (offset, sample.edited(|part| blank_lines_with_controls(&mut part.bytes))))
}

/// Like [`without_utf16_part`], for UTF-16 that starts in the middle of a line. The start of that line is kept.
pub(super) fn without_utf16_in_mid_line(sample: &InputSample) -> Option<(u64, InputSample)> {
    /// How many bytes are examined. 8-bit text may follow on the same line.
    const EXAMINED: usize = 32;
    let (part, control) = sample.find(is_odd_control)?;
    let has_bom = |start: &usize| Encoding::from_bom(&part.bytes[*start..]).is_some();
    let reads_as_utf16 = |start: &usize| starts_with_utf16(&part.bytes[*start..part.bytes.len().min(start + EXAMINED)]);
    // The control is the high byte of the first code unit, which may follow a BOM.
    let bom = (control.saturating_sub(3)..control).find(has_bom);
    let start = bom.or_else(|| (control.saturating_sub(1)..=control).find(reads_as_utf16))?;
    let blank = |other: &mut SamplePart| {
        let kept = if other.offset == part.offset { start } else { 0 };
        blank_lines_with_controls(&mut other.bytes[kept..]);
    };
    Some((part.offset + start as u64, sample.edited(blank)))
}

fn starts_with_utf16(bytes: &[u8]) -> bool {
    let line_len = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |newline| bytes.len().min(newline + 2));
    Encoding::from_bom(bytes).is_some() || latin_utf16(&bytes[..line_len]).is_some() || is_wide(bytes)
}

fn blank_lines_with_controls(bytes: &mut [u8]) {
    let lines = bytes.split_mut(|&byte| byte == b'\n');
    lines.filter(|line| line.iter().any(|&byte| is_odd_control(byte))).for_each(|line| line.fill(b' '));
}

fn is_wide(bytes: &[u8]) -> bool {
    rank_wide(&InputSample::of_bytes(&bytes[..bytes.len().min(CHECKED)])).is_some()
}
