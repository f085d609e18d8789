//! Finds out whether a file ends its lines with LF, CRLF or CR, for the summary of a folder.

use std::io;

use super::TextFile;
use crate::codec::text::Chunks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineEnds {
    Lf,
    Crlf,
    Cr,
    Mixed,
    None,
}

impl LineEnds {
    pub(crate) const ALL: [Self; 5] = [Self::Lf, Self::Crlf, Self::Cr, Self::Mixed, Self::None];

    pub(crate) fn name(self) -> &'static str {
        ["LF", "CRLF", "CR", "mixed", "none"][self as usize]
    }

    pub(crate) fn of(file: &TextFile) -> io::Result<Self> {
        let chunks = Chunks::new(file.source.reader(0..file.source.len()), file.encoding);
        let is_bytewise = file.encoding.keeps_ascii();
        let mut chunks = if is_bytewise { chunks.without_text() } else { chunks };
        let mut feeds = 0;
        let mut returns = 0;
        let mut pairs = 0;
        let mut follows_return = false;
        while let Some(chunk) = chunks.next_chunk()? {
            let bytes = if is_bytewise { chunk.bytes } else { chunk.text.as_bytes() };
            feeds += memchr::memchr_iter(b'\n', bytes).count();
            pairs += usize::from(follows_return && bytes.starts_with(b"\n"));
            for at in memchr::memchr_iter(b'\r', bytes) {
                returns += 1;
                pairs += usize::from(bytes.get(at + 1) == Some(&b'\n'));
            }
            follows_return = bytes.ends_with(b"\r");
        }
        Ok(match (feeds - pairs, pairs, returns - pairs) {
            (0, 0, 0) => Self::None,
            (_, 0, 0) => Self::Lf,
            (0, _, 0) => Self::Crlf,
            (0, 0, _) => Self::Cr,
            _ => Self::Mixed,
        })
    }
}
