//! Decides whether a new version of a text may take the place of the old one.
//!
//! Each rule looks for a sign that the program that reads the file would misread the new version.

#[cfg(feature = "program")]
mod finished;
mod layout;
mod mixture;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use layout::FixedLayout;

use super::verify::{Verification, for_each_piece, text_start};
use super::{Declared, Overrides, Refusal, StreamDecoder, TextInput};
use crate::analysis::detect::{Basis, Detection, detect_source, format_name};
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::codec::text::notation::grouped;
use crate::format::labels::mentions::{Mention, MentionFinder};
use crate::format::labels::{Declaration, find_labels};
use crate::format::readers::{Reader, Storage};
use crate::format::syntax::Syntax;
#[cfg(feature = "program")]
pub(super) use finished::Audience;

/// Tests whether a file beside `path` holds its signature.
pub(super) fn has_detached_signature(path: &Path) -> bool {
    ["asc", "sig", "minisig", "p7s"].iter().any(|suffix| {
        let mut signature = path.as_os_str().to_owned();
        signature.push(format!(".{suffix}"));
        Path::new(&signature).is_file()
    })
}

/// The text that would be replaced.
pub(super) struct Original {
    pub source: Source,
    pub encoding: Encoding,
    /// It is `None` if the user named the encoding.
    pub detection: Option<Detection>,
    pub path: Option<PathBuf>,
    pub declared: Declared,
    pub languages: Languages,
}

/// How the new version differs from the [`Original`].
pub(super) struct ProposedChange {
    pub new: Storage,
    pub verification: Verification,
    /// Whether any byte has moved.
    pub shifts_bytes: bool,
    /// Whether the old text has a NUL outside any BLOB.
    pub has_nul: bool,
    /// The labels that could not be rewritten.
    pub kept_labels: Vec<Declaration>,
    /// The encodings of the parts that were rewritten in the encoding of the rest.
    pub recoded_from: Vec<Encoding>,
    pub has_false_length: bool,
    /// The charset of an SQL table that cannot store the text of its own rows.
    pub too_narrow_table: Option<Encoding>,
    #[cfg(feature = "program")]
    pub audience: Audience,
}

impl ProposedChange {
    pub(super) fn new(new: Storage, verification: Verification, shifts_bytes: bool) -> Self {
        Self {
            new,
            verification,
            shifts_bytes,
            has_nul: false,
            kept_labels: Vec::new(),
            recoded_from: Vec::new(),
            has_false_length: false,
            too_narrow_table: None,
            #[cfg(feature = "program")]
            audience: Audience::Assumed,
        }
    }
}

impl Original {
    pub(super) fn of(text: &mut TextInput) -> io::Result<Self> {
        Ok(Self {
            source: text.source()?,
            encoding: text.encoding,
            detection: text.detection.clone(),
            path: text.path.clone(),
            declared: text.declared.clone(),
            languages: text.languages,
        })
    }

    pub(super) fn storage(&self) -> io::Result<Storage> {
        Ok(Storage::of(self.encoding, &self.source.read(0..4)?))
    }

    /// Returns the first reason why `change` must not be made.
    pub(super) fn check(&self, change: &ProposedChange, overrides: Overrides) -> io::Result<Option<Refusal>> {
        let binary = self.check_binary()?.filter(|refusal| !overrides.force || !refusal.can_be_forced());
        let certain = binary.or_else(|| change.verification.failure.clone());
        if certain.is_some() || overrides.force {
            return Ok(certain);
        }
        let old = self.storage()?;
        let Verification { was_ascii, is_ascii, .. } = change.verification;
        // Decoding escapes in an ASCII file gives it an encoding for the first time.
        let is_conversion = old != change.new || was_ascii && !is_ascii;
        if self.declared.is_binary {
            return Ok(Some(Refusal::DeclaredBinary));
        }
        if let Some(layout) = layout::find(self, change.has_nul)?.filter(|it| it.is_signed || change.shifts_bytes) {
            // Aligned columns are only a sign of records, so a label that would become false is the better reason.
            let label = change.kept_labels.first().filter(|_| is_conversion && layout.is_records());
            return Ok(Some(label.cloned().map_or(Refusal::Layout { layout, is_conversion }, Refusal::FalseLabel)));
        }
        if change.has_false_length {
            return Ok(Some(Refusal::FalseLength));
        }
        if is_conversion && let Some(refusal) = self.check_conversion(old, change)? {
            return Ok(Some(refusal));
        }
        if let Some(refusal) = self.check_recoded_parts(change)? {
            return Ok(Some(refusal));
        }
        let is_reencoded = old.encoding != change.new.encoding;
        if let Some(doubt) = self.doubt().filter(|_| is_reencoded || !old.is_utf8()) {
            return Ok(Some(Refusal::WeakGuess(doubt)));
        }
        if is_reencoded && let Some(doubt) = self.doubt_from_mentions(&change.verification.mentions)? {
            return Ok(Some(Refusal::WeakGuess(doubt)));
        }
        let may_be_mixed = is_reencoded && self.detection.is_some() && !old.encoding.is_unicode();
        if may_be_mixed { Ok(mixture::find_foreign_line(self)?.map(Refusal::Mixed)) } else { Ok(None) }
    }

    /// Refuses binary data, even if the user has named an encoding for it.
    fn check_binary(&self) -> io::Result<Option<Refusal>> {
        let detection = match &self.detection {
            Some(detection) => detection.clone(),
            None => detect_source(&self.source, self.languages)?,
        };
        if !detection.is_binary {
            return Ok(None);
        }
        let has_known_format = format_name(&self.source.read(0..512)?).is_some();
        // Text in EBCDIC, in UTF-16 without a BOM or in the user's own table can look like binary data.
        let is_explained = !has_known_format && !self.encoding.keeps_plain_ascii();
        Ok((!is_explained).then_some(Refusal::Binary { evidence: detection.evidence, has_known_format }))
    }

    /// Applies the rules for a change of the encoding or the BOM.
    fn check_conversion(&self, old: Storage, change: &ProposedChange) -> io::Result<Option<Refusal>> {
        if let Some(declared) = self.declared.encodings.iter().find(|declared| !declared.allows(change.new)) {
            return Ok(Some(Refusal::ProjectEncoding(declared.clone())));
        }
        let start = text_start(&self.source, old.encoding)?;
        let labels = find_labels(start.as_bytes(), old.encoding, false);
        let would_misread = |reader: &&Reader| {
            #[cfg(feature = "program")]
            if !change.audience.includes(reader) {
                return false;
            }
            !reader.accepts(change.new, change.verification.is_ascii, &labels)
        };
        if let Some(reader) = Reader::of_file(self.path.as_deref(), &start, old).find(would_misread) {
            return Ok(Some(Refusal::Reader { reader, new: change.new }));
        }
        if old.encoding == change.new.encoding && !change.verification.was_ascii {
            return Ok(None);
        }
        if change.has_nul && self.detection.is_some() && old.encoding.keeps_ascii() {
            return Ok(Some(Refusal::HasNul));
        }
        if let Some(charset) = change.too_narrow_table {
            return Ok(Some(Refusal::NarrowTable(charset)));
        }
        if let Some(label) = change.kept_labels.first() {
            return Ok(Some(Refusal::FalseLabel(label.clone())));
        }
        // Mail programs follow a charset even if it was already false.
        let is_mail = self.path.as_deref().and_then(Syntax::of_path) == Some(Syntax::Mail)
            || start.lines().any(|line| line.to_ascii_lowercase().starts_with("mime-version:"));
        let is_false_charset = |label: &&Declaration| label.is_mime_charset() && !label.names(change.new.encoding);
        if is_mail
            && !change.verification.was_ascii
            && let Some(label) = labels.iter().find(is_false_charset)
        {
            return Ok(Some(Refusal::FalseLabel(label.clone())));
        }
        let mut mentions = change.verification.mentions.clone();
        mentions.retain(|mention| !is_same_scheme(mention.encoding, change.new.encoding));
        self.first_mention_of(mentions, old.encoding)
    }

    /// Applies the rules for rewriting some lines in the encoding of the rest. A mix of encodings may be intended, as
    /// in a mailbox.
    fn check_recoded_parts(&self, change: &ProposedChange) -> io::Result<Option<Refusal>> {
        if change.recoded_from.is_empty() {
            return Ok(None);
        } else if change.has_nul && self.detection.is_some() && change.recoded_from.iter().any(|it| !it.is_unicode()) {
            return Ok(Some(Refusal::HasNul));
        }
        let mut finder = MentionFinder::default();
        let mut decoder = StreamDecoder::default();
        for_each_piece(&self.source, self.source.len(), |piece| {
            finder.push(decoder.decode(piece, self.encoding, false).as_bytes());
        })?;
        let mut mentions = finder.finish();
        mentions.retain(|mention| !is_same_scheme(mention.encoding, change.new.encoding));
        for encoding in &change.recoded_from {
            if let Some(refusal) = self.first_mention_of(mentions.clone(), *encoding)? {
                return Ok(Some(refusal));
            }
        }
        Ok(None)
    }

    /// Refuses if one of `mentions` names `encoding`, or one that gives mostly the same characters for this text.
    fn first_mention_of(&self, mentions: Vec<Mention>, encoding: Encoding) -> io::Result<Option<Refusal>> {
        if mentions.is_empty() {
            return Ok(None);
        }
        let sample = mixture::sample_outside_ascii(&self.source)?;
        let is_meant = |named: Encoding| {
            let are_legacy = !named.is_unicode() && !encoding.is_unicode();
            let (compared, different) = mixture::compare_readings(&sample, encoding, named);
            is_same_scheme(named, encoding) || are_legacy && compared > 0 && different * 2 <= compared
        };
        Ok(mentions.into_iter().find(|mention| is_meant(mention.encoding)).map(Refusal::NamesEncoding))
    }

    /// Doubts a guess if the text names another legacy encoding, in which its bytes are valid and give another text.
    fn doubt_from_mentions(&self, mentions: &[Mention]) -> io::Result<Option<String>> {
        if self.encoding.is_unicode() || !self.detection.as_ref().is_some_and(|it| it.basis == Basis::Statistics) {
            return Ok(None);
        }
        for Mention { encoding: named, line, excerpt, .. } in mentions {
            if named.is_unicode() || !named.keeps_ascii() {
                continue;
            }
            let sample = mixture::sample_outside_ascii(&self.source)?;
            let (_, different) = mixture::compare_readings(&sample, self.encoding, *named);
            let mut decoder = StreamDecoder::default();
            for_each_piece(&self.source, self.source.len(), |piece| {
                decoder.decode(piece, *named, false);
            })?;
            if different > 0 && decoder.malformed_count() == 0 {
                let line = grouped(*line);
                return Ok(Some(format!(
                    "{} is only a guess, and line {line} names {named} (“{excerpt}”)",
                    self.encoding
                )));
            }
        }
        Ok(None)
    }

    /// Returns why the detected encoding may well be wrong.
    fn doubt(&self) -> Option<String> {
        let detection = self.detection.as_ref()?;
        if detection.lacks_backing && detection.follows_neighbours {
            return Some(format!("only the files near it suggest {}, and its own bytes do not", detection.encoding()));
        }
        detection.doubt()
    }
}

/// Returns whether two encodings differ only in their byte order, their BOM or the characters that they leave out.
fn is_same_scheme(one: Encoding, other: Encoding) -> bool {
    let [one, other] = [one, other].map(|it| it.superset().resolve(b""));
    one == other || one.code_unit_len() > 1 && one.code_unit_len() == other.code_unit_len()
}
