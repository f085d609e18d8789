//! What a pane may do to the rest of the inspector.

use std::io;
use std::ops::Deref;

use crate::codec::encoding::Encoding;
use crate::tui::commands::parts::ContainerRepairs;
use crate::tui::commands::reencode::preview_reencoding;
use crate::tui::commands::save::Export;
use crate::tui::inspector::{Inspector, TerminalRequest};
use crate::tui::state::document::Document;
use crate::tui::state::folder::FolderListing;
use crate::tui::state::scans::findings::FindingsScan;
use crate::tui::state::viewport::Viewport;

/// Lets a pane read the whole inspector, but change only the active document, its viewport and the status line.
/// For anything else the pane closes with a [`PaneCommand`].
pub(crate) struct PaneContext<'a>(&'a mut Inspector);

/// Work that a pane leaves to the inspector when it closes.
pub(crate) enum PaneCommand {
    Reencode(Encoding),
    ApplyReview {
        then_saves: bool,
    },
    /// Asks for the name of a file, and writes to it.
    Export(Export),
    InsertCodePoint(u32),
    /// Opens the file with this index in the folder.
    OpenFile(usize),
    BeginStep {
        lesson: usize,
        step: usize,
    },
    LeaveLesson,
    /// Open the part that has this number.
    OpenPart(u64),
    RepairContainer {
        repairs: ContainerRepairs,
        then_saves: bool,
    },
    /// Opens the review of a container, also of one that is text, such as a mail.
    ReviewContainer,
}

impl Deref for PaneContext<'_> {
    type Target = Inspector;

    fn deref(&self) -> &Inspector {
        self.0
    }
}

impl<'a> PaneContext<'a> {
    pub(crate) fn new(app: &'a mut Inspector) -> Self {
        Self(app)
    }

    pub(crate) fn document_mut(&mut self) -> &mut Document {
        &mut self.0.document
    }

    pub(crate) fn viewport_mut(&mut self) -> &mut Viewport {
        &mut self.0.viewport
    }

    pub(crate) fn folder_mut(&mut self) -> Option<&mut FolderListing> {
        self.0.folder.as_mut()
    }

    pub(crate) fn request(&mut self, request: TerminalRequest) {
        self.0.requests.push(request);
    }

    pub(crate) fn show_message(&mut self, text: impl Into<String>) {
        self.0.show_message(text);
    }

    pub(crate) fn show_warning(&mut self, text: impl Into<String>) {
        self.0.show_warning(text);
    }

    pub(crate) fn show_error(&mut self, text: impl Into<String>) {
        self.0.show_error(text);
    }

    /// See [`Inspector::or_show_error`].
    pub(crate) fn or_show_error<T>(&mut self, result: io::Result<T>) -> Option<T> {
        self.0.or_show_error(result)
    }

    /// See [`Inspector::require_findings`].
    pub(crate) fn require_findings(&mut self) -> Option<&FindingsScan> {
        self.0.require_findings()
    }

    /// See [`Inspector::must_wait_for_writing`].
    pub(crate) fn must_wait_for_writing(&mut self) -> bool {
        self.0.must_wait_for_writing()
    }

    /// Reads the same bytes in `encoding`, as the user's choice.
    pub(crate) fn read_as(&mut self, encoding: Encoding) {
        self.0.read_as(encoding);
    }

    /// Re-encodes a short document as an edit that can be retracted. Returns whether it did.
    pub(crate) fn preview_reencoding(&mut self, target: Encoding) -> bool {
        preview_reencoding(self.0, target)
    }

    /// Starts listing the document's strings, unless that is under way or done.
    pub(crate) fn list_strings(&mut self) {
        self.0.document.list_strings(self.0.table, &self.0.waker);
    }

    /// Starts checking the document as a container, unless that is under way or done.
    pub(crate) fn check_container(&mut self) {
        self.0.document.check_container(&self.0.waker);
    }

    pub(crate) fn load_lessons(&mut self) {
        self.0.course.load();
    }
}
