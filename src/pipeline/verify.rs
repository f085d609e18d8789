//! Verifies a rewritten text before it may replace the original.
//!
//! The new bytes are decoded again while they are written. They must be valid, and must have the same structure as the
//! old ones, such as the same rows and columns in a CSV file. After a conversion they must also have the same
//! characters.

use std::io;

use super::Refusal;
use crate::codec::encoding::{Encoding, State};
use crate::codec::source::Source;
use crate::format::labels::mentions::{Mention, MentionFinder};
use crate::format::syntax::{Fingerprinter, Syntax};

/// How much of a text's start is used to recognise its syntax and its kind.
const START_LEN: u64 = 32 << 10;
const PIECE_LEN: u64 = 64 << 10;

/// Decodes bytes that arrive in pieces, with U+FFFD for malformed ones.
#[derive(Default)]
pub(crate) struct StreamDecoder {
    state: State,
    /// The bytes of a character that the last piece cut.
    pending: Vec<u8>,
    text: String,
    malformed: u64,
}

impl StreamDecoder {
    /// Returns how many malformed sequences it has met.
    pub(crate) fn malformed_count(&self) -> u64 {
        self.malformed
    }

    /// Returns the text of the next piece. `is_last` says that no more will follow.
    pub(crate) fn decode<'a>(&'a mut self, bytes: &'a [u8], encoding: Encoding, is_last: bool) -> &'a str {
        if self.pending.is_empty()
            && let Some(text) = encoding.borrow_text(bytes).filter(|text| text.len() == bytes.len())
        {
            return text;
        }
        self.pending.extend_from_slice(bytes);
        self.text.clear();
        let count_fault = |_, _| self.malformed += 1;
        let used = encoding.decode_marking(&mut self.state, &self.pending, is_last, &mut self.text, count_fault);
        self.pending.drain(..used);
        &self.text
    }
}

/// Returns the beginning of the text in `source`.
pub(super) fn text_start(source: &Source, encoding: Encoding) -> io::Result<String> {
    Ok(encoding.decode_lossy(&source.read(0..START_LEN)?))
}

/// Passes the first `len` bytes of `source` to `visit`, in pieces.
pub(super) fn for_each_piece(source: &Source, len: u64, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
    for start in (0..len).step_by(PIECE_LEN as usize) {
        visit(&source.read(start..len.min(start + PIECE_LEN))?);
    }
    Ok(())
}

/// What is learned from reading one version of a text.
struct DecodedVersion {
    encoding: Encoding,
    decoder: StreamDecoder,
    structure: Fingerprinter,
    /// A checksum of the characters outside ASCII. Labels, lengths and line ends may change, and they are ASCII.
    checksum: Option<crc32fast::Hasher>,
    /// For the old version, the encoding in which its characters are written again.
    target: Option<Encoding>,
    mentions: Option<MentionFinder>,
    has_started: bool,
    is_ascii: bool,
}

impl DecodedVersion {
    fn new(encoding: Encoding, structure: Fingerprinter) -> Self {
        let decoder = StreamDecoder::default();
        Self {
            encoding,
            decoder,
            structure,
            checksum: None,
            target: None,
            mentions: None,
            has_started: false,
            is_ascii: true,
        }
    }

    fn push(&mut self, bytes: &[u8], is_last: bool) {
        let mut text = self.decoder.decode(bytes, self.encoding, is_last);
        if !text.is_empty() && !std::mem::replace(&mut self.has_started, true) {
            text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        }
        self.is_ascii = self.is_ascii && text.is_ascii();
        // A part in UTF-16 has a NUL after each quote and separator, which the repair removes.
        let mut done = 0;
        for nul in memchr::memchr_iter(0, text.as_bytes()).chain([text.len()]) {
            if done < nul {
                self.structure.push(&text.as_bytes()[done..nul]);
            }
            done = nul + 1;
        }
        if let Some(mentions) = &mut self.mentions {
            mentions.push(text.as_bytes());
        }
        if let Some(checksum) = self.checksum.as_mut().filter(|_| !text.is_ascii()) {
            let legacy_target = self.target.filter(|target| !target.is_unicode());
            let read_back = legacy_target.and_then(|target| as_read_back(text, self.encoding, target));
            let mut bytes = read_back.unwrap_or_else(|| text.into()).into_bytes();
            bytes.retain(|byte| !byte.is_ascii());
            checksum.update(&bytes);
        }
    }
}

/// Returns what a reader of `target` should get for `text`, which was in `source`.
///
/// Vendors disagree on the characters for a few East Asian codes, such as the wave dash. A conversion keeps the code.
fn as_read_back(text: &str, source: Encoding, target: Encoding) -> Option<String> {
    let text = String::from_iter(text.chars().map(|char| source.same_cell_in(target, char).unwrap_or(char)));
    target.decode(&target.encode(&text).ok()?).ok()
}

/// Compares the old and the new version of a text. Each arrives in pieces that may be cut anywhere.
pub(super) struct RewriteVerifier {
    old: DecodedVersion,
    new: DecodedVersion,
}

/// The differences that a rewrite is expected to make.
#[derive(Clone, Copy, Default)]
pub(super) struct Tolerance {
    /// The old bytes could not be read as they stood, so their structure means nothing.
    pub structure: bool,
    /// Bytes that are not text were kept on purpose.
    pub malformed: bool,
    /// The user asked for characters to be replaced or left out.
    pub characters: bool,
}

/// What a verification found.
pub(super) struct Verification {
    pub failure: Option<Refusal>,
    pub was_ascii: bool,
    pub is_ascii: bool,
    /// The encodings that the new text names, if [`RewriteVerifier::finding_mentions`] asked for them.
    pub mentions: Vec<Mention>,
}

impl RewriteVerifier {
    /// `start` is the beginning of the old text. Without a `syntax`, it is recognised from that.
    pub(super) fn new(syntax: Option<Syntax>, start: &str, old: Encoding, new: Encoding) -> Self {
        let syntax = syntax.unwrap_or_else(|| Syntax::of_start(start.as_bytes()));
        let structure = Fingerprinter::new(syntax, start.as_bytes());
        Self { old: DecodedVersion::new(old, structure.clone()), new: DecodedVersion::new(new, structure) }
    }

    /// Also requires both versions to have the same characters, as after a conversion.
    #[cfg(feature = "program")]
    pub(super) fn comparing_characters(mut self) -> Self {
        self.old.checksum = Some(crc32fast::Hasher::new());
        self.new.checksum = Some(crc32fast::Hasher::new());
        self.old.target = Some(self.new.encoding);
        self
    }

    pub(super) fn finding_mentions(mut self, is_wanted: bool) -> Self {
        self.new.mentions = is_wanted.then(MentionFinder::default);
        self
    }

    /// Takes a piece of each version. Their encodings may change while everything so far was plain ASCII.
    pub(super) fn push_pair(&mut self, (old, old_encoding): (&[u8], Encoding), (new, new_encoding): (&[u8], Encoding)) {
        self.old.encoding = old_encoding;
        self.new.encoding = new_encoding;
        self.push_old(old);
        self.push_new(new);
    }

    pub(super) fn push_old(&mut self, bytes: &[u8]) {
        self.old.push(bytes, false);
    }

    pub(super) fn push_new(&mut self, bytes: &[u8]) {
        self.new.push(bytes, false);
    }

    pub(super) fn finish(self, tolerance: Tolerance) -> Verification {
        let Self { mut old, mut new } = self;
        old.push(b"", true);
        new.push(b"", true);
        let structure = old.structure.finish().compare(&new.structure.finish());
        let [old_checksum, new_checksum] = [old.checksum, new.checksum].map(|it| it.map(crc32fast::Hasher::finalize));
        let failure = match structure {
            Err(change) if !tolerance.structure => Some(change.to_string()),
            _ if new.decoder.malformed > old.decoder.malformed && !tolerance.malformed => {
                Some(format!("the new bytes are not valid {}", new.encoding))
            }
            _ if old_checksum != new_checksum && !tolerance.characters => {
                Some(format!("the new bytes do not read back as the same text in {}", new.encoding))
            }
            _ => None,
        };
        Verification {
            failure: failure.map(Refusal::Unverified),
            was_ascii: old.is_ascii,
            is_ascii: new.is_ascii,
            mentions: new.mentions.map(MentionFinder::finish).unwrap_or_default(),
        }
    }
}
