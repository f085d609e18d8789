//! Lists the causes for which two stretches of text can differ, such as line endings, normalization or mojibake.

use std::sync::Arc;

use crate::analysis::mojibake::Chain;
use crate::codec::encoding::Encoding;

/// One of the two inputs, as an index: 0 is A, and 1 is B.
pub(crate) type Which = usize;

pub(crate) const NAMES: [&str; 2] = ["A", "B"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineEnd {
    Lf,
    CrLf,
    Cr,
    /// As when CRLF is written through a stream that itself adds a CR.
    CrCrLf,
}

impl LineEnd {
    /// Returns the one that `text` starts with, and its length.
    #[inline]
    pub(super) fn at(text: &[u8]) -> Option<(Self, usize)> {
        match text {
            [b'\n', ..] => Some((Self::Lf, 1)),
            [b'\r', b'\n', ..] => Some((Self::CrLf, 2)),
            [b'\r', b'\r', b'\n', ..] => Some((Self::CrCrLf, 3)),
            [b'\r', ..] => Some((Self::Cr, 1)),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["LF", "CRLF", "CR", "CR CR LF"][self as usize]
    }
}

/// A chain, and the input that it garbled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Garbling {
    pub garbled: Which,
    pub chain: Chain,
}

/// Why the inputs differ at one place.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DiffCause {
    /// The encodings differ. If `is_same` is set, one encoding stores the same text as different bytes.
    Encoding {
        is_same: bool,
    },
    /// In one input, which is otherwise UTF-8, the same text is stored in a legacy encoding.
    StrayBytes(Which, Encoding),
    /// Only this input starts with a BOM.
    Bom(Which),
    LineEnds([LineEnd; 2]),
    /// Only this input has a line ending after its last line.
    FinalLineEnd(Which),
    /// The texts are equal under NFC, or only under NFKC if `is_canonical` is false.
    Normalization {
        is_canonical: bool,
    },
    Invisible,
    Space,
    Confusable,
    /// This input has an escape for the other's text, or a longer escape than the other has.
    Escapes(Which),
    /// `fits` lists the chains that explain it, likeliest first. Differences of one `family` share their chains, and a
    /// later difference may rule some of them out.
    Mojibake {
        family: usize,
        fits: Arc<[Garbling]>,
    },
    /// This input has `?` or U+FFFD in place of the other's text.
    Lost(Which),
    Content,
    /// The rest of both inputs, in which nothing shared was found.
    Unaligned,
}

impl DiffCause {
    /// Returns the chains that explain mojibake, likeliest first. For any other cause, the list is empty.
    ///
    /// Hundreds of longer chains fit too, with an extra layer that happens to change nothing. Those are left out.
    pub(crate) fn simplest_chains(&self) -> Vec<Garbling> {
        let Self::Mojibake { fits, .. } = self else { return Vec::new() };
        let likeliest = fits[0].chain;
        let is_as_simple = |fit: &Garbling| {
            fit.chain.layers().len() <= likeliest.layers().len() && (fit.chain.is_exact() || !likeliest.is_exact())
        };
        fits.iter().copied().filter(is_as_simple).collect()
    }

    /// Returns its name in JSON and in reports.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Encoding { .. } | Self::StrayBytes(..) => "encoding",
            Self::Bom(_) => "bom",
            Self::LineEnds(_) | Self::FinalLineEnd(_) => "line-endings",
            Self::Normalization { .. } => "normalization",
            Self::Invisible => "invisible",
            Self::Space => "space",
            Self::Confusable => "confusable",
            Self::Escapes(_) => "escapes",
            Self::Mojibake { .. } => "mojibake",
            Self::Lost(_) => "lost",
            Self::Content | Self::Unaligned => "content",
        }
    }

    /// Returns whether the text is the same, and only the way in which it is stored differs.
    pub(crate) fn is_storage(&self) -> bool {
        matches!(
            self,
            Self::Encoding { .. } | Self::StrayBytes(..) | Self::Bom(_) | Self::LineEnds(_) | Self::FinalLineEnd(_)
        )
    }

    /// Returns whether the two texts look the same to a person or to a parser.
    pub(crate) fn is_look_alike(&self) -> bool {
        matches!(self, Self::Normalization { .. } | Self::Invisible | Self::Space | Self::Confusable | Self::Escapes(_))
    }
}
