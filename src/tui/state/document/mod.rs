//! What is being inspected: its bytes, their encoding, where they came from, and the edits made to them.

mod checks;
mod encoding_reason;
mod history;
mod input_changes;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::answers::ReviewAnswers;
use super::backup::Backup;
use super::container::PartAddress;
use super::scans::Scans;
use super::scans::fields::FieldScan;
use super::scans::findings::ScanLocks;
use super::scans::strings::StringScans;
use super::watch::FileWatch;
use crate::analysis::detect::format_name;
use crate::analysis::diff::DiffInput;
use crate::analysis::language::Languages;
use crate::analysis::strings;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::codec::text::Text;
pub(crate) use encoding_reason::EncodingReason;
use encoding_reason::detected;
pub(crate) use history::EditKinds;
use history::History;

/// How many of its first bytes may tell the format of binary data.
const SIGNATURE_REACH: u64 = 1 << 10;

/// An open input: a file, a pipe, typed text, or a part of another input.
pub(crate) struct Document {
    /// The name, with control characters made safe to show.
    pub name: String,
    pub path: Option<PathBuf>,
    /// Whether it is only a sample or typed input, whose edits may be dropped without asking.
    pub is_scratch: bool,
    /// The languages that the user named.
    pub languages: Languages,
    /// The file format that its first bytes indicate. It is shown for binary data.
    pub format: Option<String>,
    pub scans: Scans,
    pub strings: StringScans,
    pub fields: FieldScan,
    /// Set if it is a part of a container.
    pub part: Option<Arc<PartAddress>>,
    /// The row that was last chosen in the list of its parts.
    pub chosen_part: usize,
    /// The length of each record, if the user has set one with `:records`.
    pub record_len: Option<u64>,
    /// Whether it was opened from the list of its container's parts. Leaving it then returns to that list.
    pub is_from_list: bool,
    /// Whether its first bytes or its name are those of a container.
    may_be_container: OnceCell<bool>,
    /// The string that was chosen in binary data. It is decoded, and the rest stays bytes.
    pub chosen_string: Option<strings::FoundString>,
    /// Whether detection takes the input for binary data. It is worked out when first needed.
    is_detected_as_binary: OnceCell<bool>,
    pub(crate) backup: Backup,
    /// Whether something that is open inside it has unsaved edits.
    pub has_edits_inside: bool,
    /// The file as it was opened, if it has since been rewritten and no backup of it exists.
    overwritten_file: Option<Source>,
    /// What the user has decided in a review, until that is applied.
    pub(crate) answers: ReviewAnswers,
    /// `None` unless the input is a regular file.
    pub(crate) watch: Option<FileWatch>,
    /// The bytes of the file or pipe that have been read so far, without edits.
    stored: Source,
    text: Text,
    encoding_reason: EncodingReason,
    locks: Arc<ScanLocks>,
    /// Changes whenever the bytes or their encoding change, except when bytes are only appended.
    generation: u64,
    history: History,
}

impl Document {
    /// Opens `source` in the `known` encoding, or else in the detected one. Decoding starts at the offset `origin`.
    pub(crate) fn new(name: String, source: Source, known: Option<(Encoding, EncodingReason)>, origin: u64) -> Self {
        Self::in_languages(Languages::default(), name, source, known, origin)
    }

    /// Like [`Self::new`], for text that is expected to be in one of `languages`.
    pub(crate) fn in_languages(
        languages: Languages,
        name: String,
        source: Source,
        known: Option<(Encoding, EncodingReason)>,
        origin: u64,
    ) -> Self {
        let (encoding, encoding_reason) = known.unwrap_or_else(|| detected(&source, languages));
        let start = source.read(0..SIGNATURE_REACH).unwrap_or_default();
        // A pipe that has sent nothing yet may still send a BOM, so the byte order stays open.
        let encoding =
            if start.is_empty() && source.spool_status().is_some() { encoding } else { encoding.resolve(&start) };
        Self {
            name,
            path: None,
            is_scratch: false,
            languages,
            format: format_name(&start),
            scans: Scans::default(),
            strings: StringScans::default(),
            fields: FieldScan::default(),
            part: None,
            chosen_part: 0,
            record_len: None,
            is_from_list: false,
            may_be_container: OnceCell::new(),
            chosen_string: None,
            is_detected_as_binary: OnceCell::new(),
            backup: Backup::default(),
            overwritten_file: None,
            has_edits_inside: false,
            answers: ReviewAnswers::default(),
            watch: None,
            stored: source.clone(),
            text: Text::new(source, encoding, origin),
            encoding_reason,
            locks: Arc::default(),
            generation: next_id(),
            history: History::default(),
        }
    }

    /// Marks the document as a sample or typed input.
    pub(crate) fn into_scratch(self) -> Self {
        Self { is_scratch: true, ..self }
    }

    /// Ties the document to the file at `path`, which is then watched for changes.
    pub(crate) fn of_file(self, path: PathBuf) -> Self {
        Self { watch: FileWatch::start(&path, &self.stored), path: Some(path), ..self }
    }

    pub(crate) fn text(&self) -> &Text {
        &self.text
    }

    pub(crate) fn source(&self) -> &Source {
        self.text.source()
    }

    pub(crate) fn encoding(&self) -> Encoding {
        self.text.encoding()
    }

    pub(crate) fn len(&self) -> u64 {
        self.text.len()
    }

    pub(crate) fn encoding_reason(&self) -> &EncodingReason {
        &self.encoding_reason
    }

    pub(crate) fn is_binary(&self) -> bool {
        self.encoding() == Encoding::BYTES
    }

    /// Returns the document as an input of `diff`.
    pub(crate) fn for_comparison(&self) -> DiffInput<'_> {
        let detection =
            if let EncodingReason::Detected(detection) = &self.encoding_reason { Some(&**detection) } else { None };
        DiffInput { source: self.source(), encoding: self.encoding(), detection }
    }

    /// The text for searching, typing and copying, which in binary data is taken to be UTF-8.
    pub(crate) fn as_text(&self) -> Text {
        if self.is_binary() { Text::new(self.source().clone(), Encoding::UTF_8, 0) } else { self.text.clone() }
    }

    /// The name whose extension suggests a syntax or a format.
    pub(crate) fn file_name(&self) -> Option<&Path> {
        self.path.as_deref().or(self.part.as_ref().map(|part| Path::new(&part.file_name)))
    }

    pub(crate) fn stored(&self) -> &Source {
        &self.stored
    }

    /// Whether detection found text that is neither UTF-8 nor plain ASCII.
    pub(crate) fn is_detected_as_not_utf8(&self) -> bool {
        let is_detected = matches!(&self.encoding_reason, EncodingReason::Detected(detection) if !detection.is_ascii);
        is_detected && self.encoding() != Encoding::UTF_8
    }

    /// Whether the input is binary data, however it is read. Its offsets must then stay as they are.
    pub(crate) fn has_fixed_layout(&self) -> bool {
        let detect = || match &self.encoding_reason {
            EncodingReason::Detected(detection) => detection.is_binary,
            EncodingReason::Typed | EncodingReason::Lesson | EncodingReason::Labelled => false,
            _ => detected(&self.stored, self.languages).0 == Encoding::BYTES,
        };
        self.is_binary() || *self.is_detected_as_binary.get_or_init(detect)
    }

    /// The chosen string, if it holds `offset`.
    pub(crate) fn string_at(&self, offset: u64) -> Option<&strings::FoundString> {
        self.chosen_string.as_ref().filter(|string| self.is_binary() && string.span.contains(&offset))
    }

    /// The text in which the byte at `offset` is explained: that of the chosen string, or else the whole.
    pub(crate) fn text_at(&self, offset: u64) -> Text {
        match self.string_at(offset) {
            Some(string) => Text::new(self.source().clone(), string.encoding, string.span.start),
            None => self.text.clone(),
        }
    }

    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    fn set_text(&mut self, source: Source, encoding: Encoding, origin: u64) {
        self.format = format_name(&source.read(0..SIGNATURE_REACH).unwrap_or_default());
        self.text = Text::new(source, encoding, origin);
        self.generation = next_id();
        self.may_be_container.take();
        (self.scans, self.answers) = Default::default();
    }

    /// Reads the same bytes in another encoding.
    pub(crate) fn read_as(&mut self, encoding: Encoding, encoding_reason: EncodingReason) {
        if encoding != self.encoding() {
            self.set_text(self.source().clone(), encoding, self.text.origin());
        }
        self.encoding_reason = encoding_reason;
    }

    pub(crate) fn set_origin(&mut self, origin: u64) {
        self.set_text(self.source().clone(), self.encoding(), origin);
    }
}

/// Returns a number that is unique across documents, so that results for one are never used for another.
fn next_id() -> u64 {
    static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}
