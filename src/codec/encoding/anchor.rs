//! Finds anchors: places where decoding can start without knowing what came before.
//!
//! The inspector jumps into the middle of huge files. It decodes from the nearest anchor, and not from the start. What
//! proves an anchor depends on the encoding. In UTF-8, for example, a byte that is not a continuation byte is one.

use super::utf8::is_continuation;
use super::utf16::is_high_surrogate;
use super::{Codec, Dialect, Encoding, utf7};

/// How many bytes before and after a position are needed to tell that it is an anchor.
pub(crate) const ANCHOR_CONTEXT: usize = super::MAX_UNIT_LEN;

impl Encoding {
    /// Returns the last index in `within` at which a unit of `bytes` certainly starts, to be read in the initial state.
    ///
    /// `bytes` starts on a code unit. It has [`ANCHOR_CONTEXT`] bytes on both sides of `within`, as far as the input
    /// has them; without them an anchor may be false.
    pub(crate) fn last_anchor(self, bytes: &[u8], within: std::ops::RangeInclusive<usize>) -> Option<usize> {
        let first = *within.start();
        let last = *within.end();
        let before = |index: usize, distance: usize| index.checked_sub(distance).map(|index| bytes[index]);
        match self.codec() {
            Codec::SingleByte => Some(last),
            Codec::Utf32 { .. } => Some(last & !3),
            Codec::Utf16 { order, .. } => {
                let unit = last & !1;
                // A high surrogate always starts a unit.
                let after_high = unit >= 2 && is_high_surrogate(order.read(&bytes[unit - 2..unit]));
                Some(if after_high { unit - 2 } else { unit })
            }
            Codec::Utf8(dialect) => within.rev().find(|&index| match bytes[index..] {
                [byte, ..] if is_continuation(byte) => {
                    (1..=3).all(|back| before(index, back).is_none_or(is_continuation))
                }
                [0xED, 0xB0..=0xBF, ..] if dialect != Dialect::Standard => {
                    !matches!((before(index, 3), before(index, 2)), (Some(0xED), Some(0xA0..=0xAF)))
                }
                [] => false,
                _ => true,
            }),
            Codec::Cjk(cjk) => within.rev().find(|&index| {
                let is_lead = |distance| before(index, distance).is_some_and(|byte| cjk.is_lead(byte));
                let is_digit = before(index, 1).is_some_and(|byte| byte.is_ascii_digit());
                !(is_lead(1) || cjk.has_four_byte_forms() && is_digit && is_lead(2))
            }),
            Codec::Utf7 => within.rev().find(|&index| before(index, 1).and_then(utf7::sextet).is_none()),
            Codec::Table => within.rev().find(|&index| before(index, 1).is_none_or(|byte| !self.table().is_lead(byte))),

            Codec::Phrases => {
                let phrases = self.phrases()?;
                within.rev().find(|&index| phrases.is_boundary_after(&bytes[..index]))
            }
            Codec::Shifting(scheme) => scheme.last_anchor(bytes, first, last),
        }
    }
}
