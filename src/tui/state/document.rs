//! What is being inspected: its bytes and their reading, where they came from, and the edits made to them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard};

use super::answers::ReviewAnswers;
use super::backup::Backup;
use super::container::{ContainerAddress, PartAddress, RebuiltContainer};
use super::jobs::Waker;
use super::scans::fields::{FieldRequest, FieldScan};
use super::scans::findings::{FindingsScan, ScanLocks, ScanSetup};
use super::scans::parts::{ContainerContents, ContainerScan};
use super::scans::strings::StringScans;
use super::scans::{ScanRequest, Scans};
use super::watch::FileWatch;
use crate::analysis::detect::{Basis, Detection, detect_source, format_name};
use crate::analysis::diff::Reading;
use crate::analysis::findings::{Kind, Kinds, Scope};
use crate::analysis::language::Languages;
use crate::analysis::strings;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Source, SpoolStatus};
use crate::codec::text::Text;
use crate::format::container::{Changes, HEAD_LEN, PartKind, candidates};

const MAX_UNDO: usize = 1000;
/// A larger container is checked only when the user opens the list of its parts.
const CONTAINER_CHECKED_UNASKED: u64 = 64 << 20;
/// How many bytes are sampled for evidence before the first findings are shown.
const REACH: u64 = 16 << 20;
/// How many of its first bytes may tell the format of binary data.
const SIGNATURE_REACH: u64 = 1 << 10;

/// Why the text is read in its encoding.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum EncodingReason {
    /// The user named it with `-e`.
    Named,
    Lesson,
    /// It was typed as text, so its encoding is known.
    Typed,
    Chosen,
    /// Under this encoding it has the same words as the other input.
    Matched,
    /// It is shown beside the same bytes in their own encoding.
    Contrasted,

    /// Its container declares this encoding.
    Labelled,
    /// Its container declares another encoding, which its bytes contradict.
    Mislabelled,
    Reencoded,
    Repaired,
    Detected(Box<Detection>),
}

impl EncodingReason {
    /// A few words for the header.
    pub(crate) fn words(&self) -> &'static str {
        match self {
            Self::Named => "as named",
            Self::Lesson => "for this lesson",
            Self::Typed => "as given",
            Self::Chosen => "by your choice",
            Self::Matched => "to match the other",
            Self::Contrasted => "for contrast",

            Self::Labelled => "as labelled",
            Self::Mislabelled => "against its label",
            Self::Reencoded => "re-encoded",
            Self::Repaired => "after the repair",
            Self::Detected(detection) if detection.is_binary => "not text",
            Self::Detected(detection) if detection.is_ascii => "with only ASCII",
            Self::Detected(detection) if detection.is_tie => "guessed in a tie",
            Self::Detected(detection) => match detection.basis {
                Basis::Bom => "from its BOM",
                Basis::Declaration => "as declared",
                Basis::Statistics => "guessed",
                Basis::Structure => "detected",
            },
        }
    }

    /// The evidence for the guessed encoding, and against the next likeliest.
    pub(crate) fn evidence(&self) -> Option<&str> {
        if let Self::Detected(detection) = self { detection.names_rival.then_some(&detection.evidence) } else { None }
    }
}

/// Which kinds of edit a document has had since it was read. They decide what is checked before it replaces its file.
#[derive(Clone, Debug, Default)]
pub(crate) struct EditKinds {
    /// See [`RebuiltContainer::pending`].
    pub pending: Option<Changes>,
    pub has_typing: bool,
    /// If it was repaired or re-encoded: the encoding in which the file was read before that.
    pub rewritten_from: Option<Encoding>,
}

/// A state that undo or redo can bring back.
#[derive(Clone, Debug)]
struct Revision {
    source: Source,
    /// The encoding and origin, kept only for a re-encoding. Undoing another edit must not undo a choice of encoding.
    reading: Option<(Encoding, EncodingReason, u64)>,
    cursor: u64,
    id: u64,
    edit_kinds: EditKinds,
}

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
    /// The length of its records, if the user has said that they are all alike.
    pub record_len: Option<u64>,
    /// Whether it was opened from such a list, to which leaving it returns.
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
    edit_kinds: EditKinds,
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
    turns: Arc<ScanLocks>,
    /// Changes whenever the bytes or their encoding change, except when bytes are only appended.
    generation: u64,
    undo: Vec<Revision>,
    redo: Vec<Revision>,
    revision: u64,
    saved_revision: u64,
}

impl Document {
    /// Reads `source` in `known`, or else in the encoding that is detected.
    pub(crate) fn new(name: String, source: Source, known: Option<(Encoding, EncodingReason)>, origin: u64) -> Self {
        Self::in_languages(Languages::default(), name, source, known, origin)
    }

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
            edit_kinds: EditKinds::default(),
            answers: ReviewAnswers::default(),
            watch: None,
            stored: source.clone(),
            text: Text::new(source, encoding, origin),
            encoding_reason,
            turns: Arc::default(),
            generation: next_id(),
            undo: Vec::new(),
            redo: Vec::new(),
            revision: 0,
            saved_revision: 0,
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

    pub(crate) fn for_comparison(&self) -> Reading<'_> {
        let detection =
            if let EncodingReason::Detected(detection) = &self.encoding_reason { Some(&**detection) } else { None };
        Reading { source: self.source(), encoding: self.encoding(), detection }
    }

    /// The text for searching, typing and copying, which in binary data is taken to be UTF-8.
    pub(crate) fn as_text(&self) -> Text {
        if self.is_binary() { Text::new(self.source().clone(), Encoding::UTF_8, 0) } else { self.text.clone() }
    }

    pub(crate) fn stored(&self) -> &Source {
        &self.stored
    }

    /// `None` for binary data.
    pub(crate) fn findings(&self) -> Option<&FindingsScan> {
        self.scans.findings.as_ref()
    }

    pub(crate) fn refresh_scans(&mut self, wants: &ScanRequest, waker: &Waker) {
        // Valid text in another encoding is not listed as a problem, because the header already says so.
        let scope = Scope::of(Kinds::ALL.without(Kinds::of(&[Kind::NotUtf8])));
        let scope = self.file_name().map_or(scope.clone(), |path| scope.for_file(path, false));
        let method = (!self.is_binary()).then(|| ScanSetup {
            scope: Scope { languages: self.languages, reach: REACH, ..scope },
            is_named: !matches!(self.encoding_reason, EncodingReason::Detected(_)),
            turns: Arc::clone(&self.turns),
        });
        self.scans.refresh(&self.text, method, wants, waker);
        if self.len() <= CONTAINER_CHECKED_UNASKED {
            self.check_container(waker);
        }
        if self.is_binary() || self.format.is_some() && self.has_fixed_layout() {
            let request = FieldRequest {
                generation: self.generation,
                len: self.len(),
                is_complete: self.source().spool_status().is_none_or(|status| status == SpoolStatus::Complete),
                focus: wants.focus,
                visible: wants.visible.clone(),
            };
            self.fields.refresh(self.text.source(), self.path.as_deref(), self.languages, request, waker);
        } else {
            self.fields = FieldScan::default();
        }
        if self.is_binary() {
            self.strings.refresh(self.text.source(), &self.string_options(wants.table), wants.visible.clone(), waker);
        }
    }

    /// The name whose extension suggests a syntax or a format.
    pub(crate) fn file_name(&self) -> Option<&Path> {
        self.path.as_deref().or(self.part.as_ref().map(|part| Path::new(&part.file_name)))
    }

    /// How to open the bytes as they are now as a container.
    pub(crate) fn container_address(&self) -> ContainerAddress {
        // SQLite reads a database through its path, and would not see edits in memory.
        let is_edited_database =
            self.is_edited() && self.source().read(0..16).is_ok_and(|head| head == b"SQLite format 3\0");
        let path = self.path.clone().filter(|_| !is_edited_database);
        ContainerAddress { source: self.source().clone(), name: self.name.clone(), path, part: self.part.clone() }
    }

    /// Starts checking the parts and values, if it may be a container and they are not being checked already.
    pub(crate) fn check_container(&mut self, waker: &Waker) {
        let len = self.len();
        self.scans.container.take_if(|scan| scan.len != len && scan.contents().is_done);
        let has_signature = || {
            let head = self.source().read(0..HEAD_LEN as u64).unwrap_or_default();
            let name = self.file_name().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
            let is_declared =
                self.part.as_ref().is_some_and(|part| matches!(part.listed.part.kind, PartKind::Container(_)));
            is_declared || !candidates(&head, &name).is_empty()
        };
        let is_whole = self.source().spool_status() != Some(SpoolStatus::Reading);
        if self.scans.container.is_none() && is_whole && *self.may_be_container.get_or_init(has_signature) {
            self.scans.container =
                Some(ContainerScan::start(self.container_address(), self.languages, self.is_edited(), waker));
        }
    }

    /// What has been found in it so far, if it is a container.
    pub(crate) fn container(&self) -> Option<MutexGuard<'_, ContainerContents>> {
        let contents = self.scans.container.as_ref()?.contents();
        (contents.title.is_some() || contents.error.is_some() || !contents.is_done).then_some(contents)
    }

    /// Replaces the bytes with the rebuilt container, as one step of undo.
    pub(crate) fn edit_container(&mut self, rebuilt: RebuiltContainer, cursor: u64) {
        let kinds = EditKinds { pending: rebuilt.pending, ..self.edit_kinds() };
        self.push_revision(rebuilt.source, None, cursor, kinds);
    }

    fn string_options(&self, table: Option<Encoding>) -> strings::StringOptions {
        strings::StringOptions {
            encodings: Vec::from_iter(table),
            languages: self.languages,
            fields: self.fields.map.clone(),
            ..Default::default()
        }
    }

    pub(crate) fn list_strings(&mut self, table: Option<Encoding>, waker: &Waker) {
        self.strings.list(self.text.source(), &self.string_options(table), waker);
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

    /// Starts a backup of the file once there are unsaved edits.
    pub(crate) fn keep_backup(&mut self, waker: &Waker) {
        if matches!(self.backup, Backup::NotStarted)
            && self.has_unsaved_edits()
            && let Some((watch, path)) = self.watch.as_ref().zip(self.path.as_deref())
        {
            self.backup = Backup::start(&self.stored, path, watch.known, waker);
        }
    }

    /// Moves every revision from the file, which another program has rewritten, to its backup.
    pub(crate) fn detach_from_file(&mut self) {
        let Some(copy) = self.backup.source() else {
            self.overwritten_file = Some(self.stored.clone());
            return;
        };
        let file = std::mem::replace(&mut self.stored, copy.clone());
        let moved =
            |source: &Source| if source.shares_file_with(&file) { source.on_copy(&copy) } else { source.clone() };
        for revision in self.undo.iter_mut().chain(&mut self.redo) {
            revision.source = moved(&revision.source);
        }
        self.text = Text::new(moved(self.source()), self.encoding(), self.text.origin());
        self.scans = Scans::default();
        self.strings = StringScans::default();
    }

    /// Moves to the backup if the file was rewritten while the document was put aside and not watched.
    pub(crate) fn detach_if_rewritten(&mut self) {
        let file = self.watch.as_ref().zip(self.path.as_deref());
        if file.is_some_and(|(watch, path)| watch.was_rewritten(path, &self.stored)) {
            self.detach_from_file();
        }
    }

    /// Whether the bytes under the edits are gone, so that saving would mix two versions of the file.
    pub(crate) fn has_lost_its_base(&self) -> bool {
        self.overwritten_file.as_ref().is_some_and(|file| self.source().shares_file_with(file))
    }

    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    pub(crate) fn has_unsaved_edits(&self) -> bool {
        self.revision != self.saved_revision || self.has_edits_inside || self.answers.change_something()
    }

    /// Whether it differs from its input, though it may be saved elsewhere.
    pub(crate) fn is_edited(&self) -> bool {
        self.revision != 0
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn mark_saved(&mut self, revision: u64) {
        self.saved_revision = revision;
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

    /// Appends the new bytes of the file or pipe after any edits. Returns false if the text was rewritten as a whole,
    /// as by re-encoding, because the new bytes are then in another encoding than the rest.
    pub(crate) fn grow(&mut self, stored: Source) -> bool {
        // The encoding is detected again until the input has this many bytes and is more than plain ASCII.
        const SETTLED: u64 = 64 << 10;
        let Some(source) = self.source().caught_up_with(&stored) else { return false };
        self.backup.extend(&stored);
        self.is_detected_as_binary.take();
        let is_open = matches!(&self.encoding_reason, EncodingReason::Detected(detection) if detection.is_ascii || self.len() < SETTLED);
        if self.redo.iter().any(|revision| revision.source.caught_up_with(&stored).is_none()) {
            self.redo.clear();
        }
        let start = source.read(0..SIGNATURE_REACH).unwrap_or_default();
        self.text = self.text.grown(source);
        self.stored = stored;
        self.format = format_name(&start);
        let (encoding, encoding_reason) = match is_open {
            true => detected(self.source(), self.languages),
            false => (self.encoding().resolve(&start), self.encoding_reason.clone()),
        };
        self.read_as(encoding, encoding_reason);
        true
    }

    /// Replaces the bytes with `source`. Edits are forgotten, and a detected encoding is detected again.
    pub(crate) fn reload(&mut self, source: Source) {
        let (encoding, encoding_reason) = match self.encoding_reason {
            EncodingReason::Detected(_) | EncodingReason::Reencoded | EncodingReason::Repaired => {
                detected(&source, self.languages)
            }
            _ => (self.encoding(), self.encoding_reason.clone()),
        };
        self.stored = source.clone();
        self.strings = StringScans::default();
        self.backup = Backup::default();
        self.overwritten_file = None;
        self.edit_kinds = EditKinds::default();
        self.chosen_string = None;
        self.is_detected_as_binary.take();
        self.set_text(source, encoding, self.text.origin());
        self.encoding_reason = encoding_reason;
        self.undo = Vec::new();
        self.redo = Vec::new();
        self.revision = 0;
        self.saved_revision = 0;
    }

    fn reading(&self) -> (Encoding, EncodingReason, u64) {
        (self.encoding(), self.encoding_reason.clone(), self.text.origin())
    }

    fn snapshot(&self, with_reading: bool, cursor: u64) -> Revision {
        let reading = with_reading.then(|| self.reading());
        Revision { source: self.source().clone(), reading, cursor, id: self.revision, edit_kinds: self.edit_kinds() }
    }

    fn restore(&mut self, revision: Revision) -> u64 {
        if revision.source.len() != self.len() {
            self.chosen_string = None;
        }
        let (encoding, encoding_reason, origin) = revision.reading.unwrap_or_else(|| self.reading());
        self.set_text(revision.source.caught_up_with(&self.stored).unwrap_or(revision.source), encoding, origin);
        self.encoding_reason = encoding_reason;
        self.revision = revision.id;
        self.edit_kinds = revision.edit_kinds;
        self.strings = StringScans::default();
        revision.cursor
    }

    /// Whether `rewritten` can still replace the text. It was made from `generation`, when the text had `len` bytes.
    pub(crate) fn can_become(&self, rewritten: &Source, generation: u64, len: u64) -> bool {
        self.generation == generation && (self.len() == len || rewritten.caught_up_with(&self.stored).is_some())
    }

    pub(crate) fn edit_kinds(&self) -> EditKinds {
        self.edit_kinds.clone()
    }

    /// Replaces the bytes with ones that the user typed or chose byte for byte, as one step of undo.
    pub(crate) fn edit_by_hand(&mut self, source: Source, cursor: u64) {
        self.push_revision(source, None, cursor, EditKinds { has_typing: true, ..self.edit_kinds() });
    }

    /// Replaces the bytes with their repair, or with `reencoded` with the text in that encoding, as one step of undo.
    pub(crate) fn edit(&mut self, source: Source, reencoded: Option<Encoding>, cursor: u64) {
        let rewritten_from = self.edit_kinds.rewritten_from.or(Some(self.encoding()));
        self.push_revision(source, reencoded, cursor, EditKinds { rewritten_from, ..self.edit_kinds() });
    }

    fn push_revision(&mut self, source: Source, reencoded: Option<Encoding>, cursor: u64, edit_kinds: EditKinds) {
        self.undo.push(self.snapshot(reencoded.is_some(), cursor));
        self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO));
        self.redo.clear();
        let reading = reencoded.map(|encoding| (encoding, EncodingReason::Reencoded, self.text.origin()));
        self.restore(Revision { source, reading, cursor, id: next_id(), edit_kinds });
    }

    /// Undoes one step. Returns where the cursor was, or `None` if there is nothing to undo.
    pub(crate) fn undo(&mut self, cursor: u64) -> Option<u64> {
        let revision = self.undo.pop()?;
        self.redo.push(self.snapshot(revision.reading.is_some(), cursor));
        Some(self.restore(revision))
    }

    pub(crate) fn redo(&mut self, cursor: u64) -> Option<u64> {
        let revision = self.redo.pop()?;
        self.undo.push(self.snapshot(revision.reading.is_some(), cursor));
        Some(self.restore(revision))
    }

    /// Takes back the last edit as if it had never been made, as a preview needs.
    pub(crate) fn retract(&mut self) -> Option<u64> {
        self.undo.pop().map(|revision| self.restore(revision))
    }
}

/// Returns a number that is unique across documents, so that results for one are never used for another.
fn next_id() -> u64 {
    static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}

/// Detects the encoding. An unreadable source counts as empty here; its error is shown when the rows are drawn.
fn detected(source: &Source, languages: Languages) -> (Encoding, EncodingReason) {
    let detection = detect_source(source, languages).unwrap_or_else(|_| crate::analysis::detect::detect(&[]));
    (
        if detection.is_binary { Encoding::BYTES } else { detection.encoding() },
        EncodingReason::Detected(Box::new(detection)),
    )
}
