//! Converts between UTF-16, UTF-8 and single-byte encodings with AVX2, 16 or 32 bytes at a time.
//!
//! A character's output has a variable length, which vector code cannot produce directly. So each loop works in two
//! stages:
//!
//! 1. Every lane computes the longest output that its character could have.
//! 2. A bit mask says which of those bytes are not needed. It selects a row of a shuffle table, and one shuffle then
//!    moves the needed bytes to the front.
//!
//! [`Lanes16`] gives the instructions readable names.

use std::arch::x86_64::*;

use super::HighHalf;
use super::lanes::{Appender, Lanes16, ShuffleTable, load};
use crate::codec::encoding::ByteOrder;

/// Packs four lanes of UTF-8, each with a lead, a middle, a last and an unused byte. The two mask bits of a lane drop
/// its middle byte and its lead byte.
static UP_TO_THREE_BYTES: ShuffleTable = shuffle_table(&[2, 1, KEPT, DROPPED], 2);
/// Packs eight lanes of two bytes. The mask bit of a lane drops its first byte.
static UP_TO_TWO_BYTES: ShuffleTable = shuffle_table(&[1, KEPT], 1);
/// Packs eight UTF-16 code units. The mask bit of a lane drops both of its bytes.
static WHOLE_UNITS: ShuffleTable = shuffle_table(&[1, 1], 1);
/// Packs eight lanes of UTF-8 that have the last byte first, and swaps the two. The mask bit of a lane keeps its lead
/// byte.
static SWAPPED_PAIRS: ShuffleTable = {
    let mut table = [[0; 16]; 256];
    let mut mask = 0;
    while mask < 256 {
        table[mask] = UP_TO_TWO_BYTES[255 - mask];
        let mut byte = 0;
        while byte < 16 {
            table[mask][byte] ^= 1;
            byte += 1;
        }
        mask += 1;
    }
    table
};

const KEPT: usize = 0;
const DROPPED: usize = usize::MAX;

/// Builds a shuffle table. Each lane owns `bits_per_lane` bits of the mask. `lane` gives, for each of its bytes, the value
/// (1 or 2) of the bit that drops it, or `KEPT` or `DROPPED` if the mask does not matter.
const fn shuffle_table(lane: &[usize], bits_per_lane: usize) -> ShuffleTable {
    let mut table = [[0; 16]; 256];
    let mut mask = 0;
    while mask < 256 {
        let mut byte = 0;
        let mut kept = 0;
        while byte < 16 {
            let dropped_by = lane[byte % lane.len()];
            table[mask][kept] = byte as u8;
            kept += (dropped_by != DROPPED && (mask >> (byte / lane.len() * bits_per_lane)) & dropped_by == 0) as usize;
            byte += 1;
        }
        mask += 1;
    }
    table
}

/// Counts consecutive blocks that allow a fast path.
///
/// The fast path is taken only after several such blocks. In text with an accent every few words, branch mispredictions
/// would cost more than it saves.
#[derive(Default)]
struct Streak(u32);

impl Streak {
    /// Counts a block, and returns whether to take the fast path. `obstacles` is 0 if this block allows it.
    #[inline]
    fn is_long(&mut self, obstacles: u32) -> bool {
        self.0 = self.0 << 8 | u32::from(obstacles != 0);
        self.0 == 0
    }
}

fn is_available() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")
}

/// Appends whole, valid characters from the start of `bytes`. Returns how many bytes they took.
pub(crate) fn utf16_to_utf8(order: ByteOrder, bytes: &[u8], out: &mut String) -> usize {
    // SAFETY: the processor has the features. `out` stays UTF-8, because the kernel writes only whole characters and
    // stops before a block with a lone surrogate.
    if is_available() { unsafe { write_utf8(order, bytes, out.as_mut_vec()) } } else { 0 }
}

/// Appends whole characters from the start of `text`. Returns how many bytes they took.
pub(crate) fn utf8_to_utf16(order: ByteOrder, text: &str, out: &mut Vec<u8>) -> usize {
    // SAFETY: the processor has the features.
    if is_available() { unsafe { write_utf16(order, text, out) } } else { 0 }
}

/// Fills `units` for the start of `bytes`, in a code page that keeps ASCII. Returns how many it did.
pub(crate) fn look_up(high_half: &HighHalf, bytes: &[u8], units: &mut [[u8; 2]]) -> usize {
    // SAFETY: the processor has the features.
    if is_available() { unsafe { write_looked_up(high_half, bytes, units) } } else { 0 }
}

/// Converts blocks of 16 UTF-16 code units, and stops before a block with a lone surrogate. Returns the number of bytes
/// read.
#[target_feature(enable = "avx2,popcnt")]
fn write_utf8(order: ByteOrder, bytes: &[u8], out: &mut Vec<u8>) -> usize {
    let mut out = Appender::new(out, bytes.len() / 2 * 3);
    let mut done = 0;
    let mut ascii_streak = Streak::default();
    let mut two_byte_streak = Streak::default();
    while let Some(block) = bytes.get(done..done + 32) {
        let units = Lanes16(_mm256_set_m128i(load(&block[16..]), load(block))).in_order(order);
        // Each lane has three slots: lead, middle and last. ASCII uses only the last, and a two-byte character the last two.
        let no_middle = units.matches(0xFF80, 0);
        if ascii_streak.is_long(!no_middle.bits()) {
            out.push(units.narrowed(), 16);
            done += 32;
            continue;
        }
        let mut no_lead = units.matches(0xF800, 0);
        let mut middle = units.shr::<6>().and_or(0x3F, 0x80).or(no_lead.and_or(0x40, 0));
        let mut last = units.and_or(0x3F, 0x80).replaced_where(no_middle, units);
        if two_byte_streak.is_long(!no_lead.bits()) {
            let [low, high] = middle.or(last.shl::<8>()).halves();
            let masks = no_middle.lane_bits().to_le_bytes();
            for (lanes, mask) in [(low, masks[0]), (high, masks[1])] {
                out.push_selected(lanes, &UP_TO_TWO_BYTES, mask, 16 - mask.count_ones());
            }
            done += 32;
            continue;
        }
        let mut is_cut = false;
        let is_surrogate = units.matches(0xF800, 0xD800);
        if is_surrogate.bits() != 0 {
            let is_high = units.matches(0xFC00, 0xD800);
            let is_low = units.matches(0xFC00, 0xDC00);
            if is_high.bits() << 2 != is_low.bits() {
                break;
            }
            // Each half of a pair gives two of the four bytes.
            let top_bits = units.and_or(0x3FF, 0).plus(0x40);
            let third = units.shr::<6>().and_or(0x0F, 0x80).or(units.previous().shl::<4>().and_or(0x30, 0));
            middle =
                middle.replaced_where(is_high, top_bits.shr::<8>().and_or(0x07, 0xF0)).replaced_where(is_low, third);
            last = last.replaced_where(is_high, top_bits.shr::<2>().and_or(0x3F, 0x80));
            no_lead = no_lead.or(is_surrogate);
            is_cut = is_high.bits() >> 31 == 1;
        }
        let front = units.shr::<12>().and_or(0x0F, 0xE0).or(middle.shl::<8>());
        let [first, third] = Lanes16(_mm256_unpacklo_epi16(front.0, last.0)).halves();
        let [second, fourth] = Lanes16(_mm256_unpackhi_epi16(front.0, last.0)).halves();
        let masks = (no_middle.bits() & 0x5555_5555 | no_lead.bits() & 0xAAAA_AAAA).to_le_bytes();
        for (lanes, mask) in [(first, masks[0]), (second, masks[1]), (third, masks[2]), (fourth, masks[3])] {
            out.push_selected(lanes, &UP_TO_THREE_BYTES, mask, 12 - mask.count_ones());
        }
        // A high surrogate in the last lane is done again, with its partner.
        let taken_back = 2 * usize::from(is_cut);
        out.take_back(taken_back);
        done += 32 - taken_back;
    }
    out.finish();
    done
}

/// Converts blocks of 16 UTF-8 bytes. Returns the number of bytes read.
#[target_feature(enable = "avx2,popcnt")]
fn write_utf16(order: ByteOrder, text: &str, out: &mut Vec<u8>) -> usize {
    let mut out = Appender::new(out, text.len() * 2);
    let mut done = 0;
    let mut ascii_streak = Streak::default();
    while let Some(block) = text.as_bytes().get(done..done + 18) {
        let from = |index: usize| Lanes16(_mm256_cvtepu8_epi16(load(&block[index..])));
        let lead = from(0);
        if ascii_streak.is_long(_mm_movemask_epi8(load(block)) as u32) {
            let [low, high] = lead.in_order(order).halves();
            out.push(low, 16);
            out.push(high, 16);
            done += 16;
            continue;
        }
        // Each lane reads the character that would start at its byte.
        let from_two_bytes = lead.shl::<6>().or(from(1).and_or(0x3F, 0));
        let from_three_bytes = from_two_bytes.shl::<6>().or(from(2).and_or(0x3F, 0));
        let mut units = from_two_bytes
            .and_or(0x7FF, 0)
            .replaced_where(lead.matches(0x80, 0), lead)
            .replaced_where(lead.matches(0xF0, 0xE0), from_three_bytes);
        let mut unwanted = _mm_movemask_epi8(_mm_cmplt_epi8(load(block), _mm_set1_epi8(0xC0_u8 as i8))) as u16;
        let is_four = lead.matches(0xF0, 0xF0);
        let mut len = 16;
        if is_four.bits() != 0 {
            // The low surrogate takes the lane of the second byte, so a lead in the last lane has to wait.
            let is_second = is_four.previous();
            let high = from_three_bytes.shr::<4>().and_or(0x7FF, 0).plus(0xD800 - 0x40);
            units =
                units.replaced_where(is_four, high).replaced_where(is_second, from_three_bytes.and_or(0x3FF, 0xDC00));
            len -= is_four.bits() >> 31;
            unwanted = unwanted & !is_second.lane_bits() | is_four.lane_bits() & 0x8000;
        }
        let [low, high] = units.in_order(order).halves();
        for (lanes, mask) in [(low, unwanted as u8), (high, (unwanted >> 8) as u8)] {
            out.push_selected(lanes, &WHOLE_UNITS, mask, 2 * mask.count_zeros());
        }
        done += len as usize;
    }
    out.finish();
    text.ceil_char_boundary(done)
}

/// Returns the two bytes that `table` has for each of 32 bytes, or for ASCII the byte itself and 0, in two sets of 16
/// lanes.
#[inline]
#[target_feature(enable = "avx2")]
fn looked_up(table: &HighHalf, block: __m256i) -> [Lanes16; 2] {
    // Unpacking works within each 128-bit half. Reorder the bytes first, so that they come out in their original order.
    let block = _mm256_permute4x64_epi64::<0b11_01_10_00>(block);
    let mut lows = _mm256_max_epi8(block, _mm256_setzero_si256());
    let mut highs = _mm256_setzero_si256();
    for (row, [low_bytes, high_bytes]) in table.iter().enumerate() {
        // A byte of another row gets its top bit set, for which the shuffle gives 0.
        let in_row = _mm256_xor_si256(block, _mm256_set1_epi8((0x80 + 16 * row) as i8));
        let indexes = _mm256_adds_epu8(in_row, _mm256_set1_epi8(0x70));
        let from = |table: &[u8; 16]| _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load(table)), indexes);
        lows = _mm256_or_si256(lows, from(low_bytes));
        highs = _mm256_or_si256(highs, from(high_bytes));
    }
    [Lanes16(_mm256_unpacklo_epi8(lows, highs)), Lanes16(_mm256_unpackhi_epi8(lows, highs))]
}

#[target_feature(enable = "avx2")]
fn write_looked_up(high_half: &HighHalf, bytes: &[u8], units: &mut [[u8; 2]]) -> usize {
    let mut done = 0;
    while let (Some(block), Some(slots)) = (bytes.get(done..done + 32), units.get_mut(done..done + 32)) {
        let unpacked = looked_up(high_half, _mm256_set_m128i(load(&block[16..]), load(block))).map(|lanes| lanes.0);
        // SAFETY: `slots` has 64 bytes, and the write needs no alignment.
        unsafe { slots.as_mut_ptr().cast::<[__m256i; 2]>().write_unaligned(unpacked) };
        done += 32;
    }
    done
}

/// Maps a code page's bytes 80 to FF to two bytes of UTF-8, stored last byte first. The entry is FF FF if the byte is
/// unassigned, or if its UTF-8 has another length.
#[derive(Debug)]
pub(crate) struct Utf8Pairs(HighHalf);

impl Utf8Pairs {
    pub(crate) fn new(high_half: &[Option<char>]) -> Self {
        let mut table = [[[0xFF; 16]; 2]; 8];
        for (index, char) in high_half.iter().take(128).enumerate() {
            if let &[lead, last] = char.unwrap_or_default().encode_utf8(&mut [0; 4]).as_bytes() {
                (table[index / 16][0][index % 16], table[index / 16][1][index % 16]) = (last, lead);
            }
        }
        Self(table)
    }

    /// Appends the text of the start of `bytes`, whose low half is ASCII. Returns how many bytes that took.
    pub(crate) fn decode(&self, bytes: &[u8], out: &mut String) -> usize {
        // SAFETY: the processor has the features. `out` stays UTF-8, because the table holds only whole characters, and
        // the kernel stops before a block with any other.
        if is_available() { unsafe { self.write_utf8(bytes, out.as_mut_vec()) } } else { 0 }
    }

    #[target_feature(enable = "avx2,popcnt")]
    fn write_utf8(&self, bytes: &[u8], out: &mut Vec<u8>) -> usize {
        let mut out = Appender::new(out, bytes.len() * 2);
        let mut done = 0;
        let mut ascii_streak = Streak::default();
        while let Some(block) = bytes.get(done..done + 32) {
            let block = Lanes16(_mm256_set_m128i(load(&block[16..]), load(block)));
            if ascii_streak.is_long(block.bits()) {
                block.halves().into_iter().for_each(|half| out.push(half, 16));
                done += 32;
                continue;
            }
            let [front, back] = looked_up(&self.0, block.0);
            if front.matches(0xFFFF, 0xFFFF).or(back.matches(0xFFFF, 0xFFFF)).bits() != 0 {
                break;
            }
            let [first, second] = front.halves();
            let [third, fourth] = back.halves();
            let masks = block.bits().to_le_bytes();
            for (lanes, mask) in [(first, masks[0]), (second, masks[1]), (third, masks[2]), (fourth, masks[3])] {
                out.push_selected(lanes, &SWAPPED_PAIRS, mask, 8 + mask.count_ones());
            }
            done += 32;
        }
        out.finish();
        done
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Runs of one length class, and the first and last character of each.
    fn texts() -> impl Strategy<Value = String> {
        let edges = prop::sample::select(Vec::from_iter(
            "\0\x7F\u{80}\u{7FF}\u{800}\u{D7FF}\u{E000}\u{FFFF}\u{10000}\u{10FFFF}".chars(),
        ));
        let piece = prop_oneof![
            edges.prop_map(String::from),
            "[ -~]{1,90}",
            "[ -\u{17F}]{1,90}",
            "[\u{80}-\u{7FF}]{1,9}",
            "[\u{800}-\u{D7FF}]{1,9}",
            "[\u{10000}-\u{10FFFF}]{1,9}",
        ];
        prop::collection::vec(piece, 0..16).prop_map(|pieces| pieces.concat())
    }

    fn bytes_of(order: ByteOrder, units: impl IntoIterator<Item = u16>) -> Vec<u8> {
        units.into_iter().flat_map(|unit| order.write(unit)).collect()
    }

    proptest! {
        #![proptest_config(crate::codec::encoding::samples::seeded(500))]
        #[test]
        fn both_directions_agree_with_the_standard_library(text in texts(), is_big: bool, lone in 0xD800..0xE000u16, at in 0..400usize) {
            let order = if is_big { ByteOrder::Big } else { ByteOrder::Little };
            let mut wide = vec![7];
            let done = utf8_to_utf16(order, &text, &mut wide);
            prop_assert_eq!(&wide[1..], bytes_of(order, text[..done].encode_utf16()));
            prop_assert!(text.len() - done < 18 || !is_available());

            let mut units: Vec<u16> = text.encode_utf16().collect();
            if at < units.len() {
                units.insert(at, lone);
            }
            let undamaged: usize = char::decode_utf16(units.clone()).map_while(Result::ok).map(char::len_utf16).sum();
            let mut narrow = String::from("é");
            let done = utf16_to_utf8(order, &bytes_of(order, units.clone()), &mut narrow) / 2;
            prop_assert_eq!(&narrow.as_bytes()[2..], String::from_utf16(&units[..done]).unwrap().into_bytes());
            prop_assert!(undamaged - done < 16 || !is_available());
        }
    }
}
