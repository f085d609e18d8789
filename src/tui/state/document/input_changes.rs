//! Keeps a document and its edits valid when its file or pipe grows, or when another program rewrites the file.

use super::{Document, EncodingReason, History, SIGNATURE_REACH, detected};
use crate::analysis::detect::format_name;
use crate::codec::source::Source;
use crate::codec::text::Text;
use crate::tui::state::backup::Backup;
use crate::tui::state::jobs::Waker;
use crate::tui::state::scans::Scans;
use crate::tui::state::scans::strings::StringScans;

impl Document {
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
        self.history.map_sources(moved);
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
    pub(crate) fn is_original_lost(&self) -> bool {
        self.overwritten_file.as_ref().is_some_and(|file| self.source().shares_file_with(file))
    }

    /// Appends the new bytes of the file or pipe after any edits. Returns false if the text was rewritten as a whole,
    /// as by re-encoding, because the new bytes are then in another encoding than the rest.
    pub(crate) fn grow(&mut self, stored: Source) -> bool {
        // The encoding is detected again until the input has this many bytes and is more than plain ASCII.
        const ENOUGH_TO_DETECT: u64 = 64 << 10;
        let Some(source) = self.source().caught_up_with(&stored) else { return false };
        self.backup.extend(&stored);
        self.is_detected_as_binary.take();
        let is_undecided = matches!(&self.encoding_reason, EncodingReason::Detected(detection) if detection.is_ascii || self.len() < ENOUGH_TO_DETECT);
        self.history.drop_outgrown_redo(&stored);
        let start = source.read(0..SIGNATURE_REACH).unwrap_or_default();
        self.text = self.text.grown(source);
        self.stored = stored;
        self.format = format_name(&start);
        let (encoding, encoding_reason) = match is_undecided {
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
        self.chosen_string = None;
        self.is_detected_as_binary.take();
        self.set_text(source, encoding, self.text.origin());
        self.encoding_reason = encoding_reason;
        self.history = History::default();
    }
}
