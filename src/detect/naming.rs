//! Names that other programs read as we do. Our East Asian decoders take vendors' extensions, as browsers' do.

use super::excerpt::is_break;
use super::sample::Sample;
use crate::encoding::{Cjk, Encoding};

/// Whether the first two bytes of some character pass `test`.
fn has_pair(sample: &Sample, cjk: Cjk, test: impl Fn(u8, u8) -> bool) -> bool {
    sample.pieces.iter().any(|piece| {
        let mut bytes = piece.bytes.iter().copied().skip_while(|&byte| piece.offset > 0 && !is_break(byte));
        while let Some(lead) = bytes.find(|&byte| cjk.is_lead(byte)) {
            if bytes.next().is_some_and(|trail| test(lead, trail)) {
                return true;
            }
        }
        false
    })
}

/// Four-byte forms, and the two-byte ones that GBK lacks.
pub(super) fn needs_gb18030(sample: &Sample) -> bool {
    has_pair(sample, Cjk::Gbk, |lead, trail| {
        matches!(
            (lead, trail),
            (_, b'0'..=b'9') | (0xA2, 0xE3) | (0xA8, 0xBC | 0xBF) | (0xA9, 0x89..=0x95) | (0xFE, 0x50..=0xA0)
        )
    })
}

/// The name under which Python and iconv read the sample as `encoding` does.
pub(super) fn portable_name(encoding: Encoding, sample: &Sample) -> &'static str {
    let is_nec_or_ibm = |lead, _| matches!(lead, 0x87 | 0xED..=0xFC);
    let is_unified_hangul = |lead, trail| lead < 0xA1 || trail < 0xA1;
    let is_hong_kong = |lead, _| matches!(lead, ..0xA1 | 0xFA..);
    let is_microsoft = |lead, trail| matches!((lead, trail), (0xA3, 0xE1) | (0xF9, 0xD6..));
    match encoding {
        _ if encoding == Encoding::SHIFT_JIS && has_pair(sample, Cjk::ShiftJis, is_nec_or_ibm) => "cp932",
        _ if encoding == Encoding::EUC_KR && has_pair(sample, Cjk::EucKr, is_unified_hangul) => "cp949",
        _ if encoding == Encoding::BIG5 && has_pair(sample, Cjk::Big5, is_hong_kong) => "Big5-HKSCS",
        _ if encoding == Encoding::BIG5 && has_pair(sample, Cjk::Big5, is_microsoft) => "cp950",
        _ if encoding == Encoding::WINDOWS_874 => "cp874",
        _ if encoding == Encoding::IBM858 => "cp858",
        _ => encoding.name(),
    }
}
