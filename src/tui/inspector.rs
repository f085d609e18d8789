//! The whole state of the inspector, and the questions that commands, panes and drawing ask of it.

use std::io;
use std::ops::Range;

use ratatui::layout::Rect;

use crate::analysis::diff::Which;
use crate::analysis::findings::Finding;
use crate::codec::encoding::{Encoding, Unit};
use crate::codec::source::describe_io_error;
use crate::codec::text::Text;
use crate::codec::unicode::Repertoire;
use crate::tui::commands::dispatch::handle_event;
use crate::tui::commands::refresh::prepare_frame;
use crate::tui::drawing::geometry::{Geometry, PaneSize};
use crate::tui::input::event::InputEvent;
use crate::tui::input::keymap::Action;
use crate::tui::input::line_editor::LineEditor;
use crate::tui::panes::OpenPane;
use crate::tui::state::count::RepeatCount;
use crate::tui::state::course::Course;
use crate::tui::state::document::{Document, EncodingReason};
use crate::tui::state::editing::Editing;
use crate::tui::state::folder::FolderListing;
use crate::tui::state::jobs::Waker;
use crate::tui::state::pair::Pair;
use crate::tui::state::panel::LowerPanel;
use crate::tui::state::parent::ParentInput;
use crate::tui::state::prompt::{Histories, Prompt, Question};
use crate::tui::state::scans::LinePosition;
use crate::tui::state::scans::findings::FindingsScan;
use crate::tui::state::search::ActiveSearch;
use crate::tui::state::settings::Settings;
use crate::tui::state::task::Task;
use crate::tui::state::viewport::Viewport;
use crate::view::{Radix, Role, RowFormat, View, ViewLayout};

/// Something that only the terminal can do, and that the inspector asks it for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TerminalRequest {
    Quit,
    Suspend,
    Redraw,
    Copy(String),
}

/// A message that the status line shows until the next key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StatusMessage {
    pub text: String,
    pub role: Role,
}

/// An input, and its visible part.
#[derive(Clone, Copy)]
pub(crate) struct SideView<'a> {
    pub document: &'a Document,
    pub viewport: &'a Viewport,
    pub which: Which,
    /// Whether the keys act on it.
    pub is_active: bool,
}

impl SideView<'_> {
    /// The byte that is explained.
    pub(crate) fn focus(self) -> u64 {
        self.viewport.focus(self.document.text())
    }

    /// The cursor and the number of its line, once that is counted.
    pub(crate) fn known_line(self) -> Option<(u64, u64)> {
        if let LinePosition::Done(line, _) = self.document.scans.position { Some((self.focus(), line)) } else { None }
    }
}

pub(crate) struct Inspector {
    pub document: Document,
    pub viewport: Viewport,
    /// The second input, if there is one.
    pub pair: Option<Pair>,
    /// The inputs that were left to look inside them, outermost first.
    pub outer: Vec<ParentInput>,
    /// The listing, if the input is a folder.
    pub folder: Option<FolderListing>,
    pub geometry: Geometry,
    pub panel: LowerPanel,
    /// How far the Text view is scrolled to the right while it does not wrap.
    pub scrolled_columns: usize,
    /// Set only with `--filter`. It becomes true when the user quits in a way that writes the bytes to standard output.
    pub filter_verdict: Option<bool>,
    /// The settings, with the changes that the user has made since the start.
    pub settings: Settings,
    /// The encoding that `--table` loaded.
    pub table: Option<Encoding>,
    pub pane: Option<OpenPane>,
    pub prompt: Option<Prompt>,
    pub editing: Option<Editing>,
    pub message: Option<StatusMessage>,
    pub search: Option<ActiveSearch>,
    pub count: Option<RepeatCount>,
    pub task: Option<Task>,
    pub course: Course,
    /// Whether the greeting above the sample is still shown.
    pub shows_welcome: bool,
    /// Whether the user has toggled the table of numbers, which hides it for binary data and shows it for text.
    pub has_toggled_numbers: bool,
    /// What `n` looks for after a search was closed.
    pub last_query: Option<crate::analysis::search::Query>,
    pub histories: Histories,
    pub requests: Vec<TerminalRequest>,
    pub waker: Waker,
}

impl Inspector {
    pub(crate) fn new(document: Document, settings: Settings, table: Option<Encoding>, waker: Waker) -> Self {
        Self {
            document,
            viewport: Viewport::default(),
            pair: None,
            outer: Vec::new(),
            folder: None,
            geometry: Geometry::default(),
            panel: LowerPanel::default(),
            scrolled_columns: 0,
            filter_verdict: None,
            settings,
            table,
            pane: None,
            prompt: None,
            editing: None,
            message: None,
            search: None,
            count: None,
            task: None,
            course: Course::default(),
            shows_welcome: false,
            has_toggled_numbers: false,
            last_query: None,
            histories: Histories::default(),
            requests: Vec::new(),
            waker,
        }
    }

    /// Changes the state as `event` asks.
    pub(crate) fn handle(&mut self, event: InputEvent) {
        handle_event(self, event);
    }

    /// Updates the geometry, the visible rows and the scans for a screen of this size.
    pub(crate) fn prepare(&mut self, width: u16, height: u16) {
        prepare_frame(self, Rect::new(0, 0, width, height));
    }

    pub(crate) fn take_requests(&mut self) -> Vec<TerminalRequest> {
        std::mem::take(&mut self.requests)
    }

    pub(crate) fn text(&self) -> &Text {
        self.document.text()
    }

    pub(crate) fn repertoire(&self) -> Repertoire {
        if self.settings.ascii { Repertoire::Ascii } else { Repertoire::Unicode }
    }

    pub(crate) fn format(&self) -> RowFormat {
        self.viewport.layout.format
    }

    /// How `view` shows the document in `width` columns.
    pub(crate) fn layout(&self, view: View, width: usize) -> ViewLayout {
        self.layout_of(&self.document, view, width)
    }

    pub(crate) fn layout_of(&self, document: &Document, view: View, width: usize) -> ViewLayout {
        let (radix, least_digits) = match view {
            // Line numbers stand where the offsets would.
            View::Text if !document.is_binary() => (Radix::Decimal, 4),
            // Shorter offsets leave room for eight bytes.
            View::Bits if width < 82 => (self.settings.offsets, 4),
            _ => (self.settings.offsets, if width < 76 { 4 } else { 8 }),
        };
        let longest = self.document.len().max(self.other_side().map_or(0, |other| other.document.len()));
        let format = RowFormat::new(radix, longest, least_digits, self.repertoire());
        let scrolled = (!self.settings.wraps || document.record_len.is_some()).then_some(self.scrolled_columns);
        ViewLayout {
            is_spaced: self.settings.spaced,
            scrolled,
            record_len: document.record_len,
            ..ViewLayout::new(view, format, width, self.settings.columns)
        }
    }

    /// The byte that is explained: the cursor's, or the last one while typing at the end.
    pub(crate) fn focus(&self) -> u64 {
        self.viewport.focus(self.text())
    }

    /// The unit that holds `offset`. An error in reading shows when the rows are drawn.
    pub(crate) fn unit_at(&self, offset: u64) -> Option<Unit> {
        self.text().unit_at(offset).ok().flatten()
    }

    pub(crate) fn selection(&self) -> Option<Range<u64>> {
        self.viewport.selection(self.text())
    }

    pub(crate) fn finding_at_cursor(&self) -> Option<Finding> {
        self.document.findings()?.at(self.focus())
    }

    pub(crate) fn shows_numbers(&self) -> bool {
        let is_in_known_format = self.document.is_binary() && self.document.fields.map.is_some();
        is_in_known_format || self.document.is_binary() != self.has_toggled_numbers
    }

    /// Whether some job has yet to change the screen.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn is_busy(&self) -> bool {
        self.task.is_some()
            || self.sides().any(|side| {
                side.document.scans.are_busy() || side.document.strings.are_busy() || side.document.fields.is_busy()
            })
            || self.pair.as_ref().and_then(|pair| pair.compared()).is_some_and(|it| it.outcome.is_none())
            || self.search.as_ref().is_some_and(ActiveSearch::is_counting)
            || self.pane.as_ref().is_some_and(|open| open.pane.is_waiting(self))
    }

    pub(crate) fn show_message(&mut self, text: impl Into<String>) {
        self.message = Some(StatusMessage { text: text.into(), role: Role::Plain });
    }

    pub(crate) fn show_warning(&mut self, text: impl Into<String>) {
        self.message = Some(StatusMessage { text: text.into(), role: Role::Warning });
    }

    pub(crate) fn show_error(&mut self, text: impl Into<String>) {
        self.message = Some(StatusMessage { text: text.into(), role: Role::Error });
    }

    /// The name of the first key of `action`.
    pub(crate) fn key_for(&self, action: Action) -> String {
        self.settings.keys.hint(action)
    }

    /// Returns the value of `result`, or shows its error and returns `None`.
    pub(crate) fn or_show_error<T>(&mut self, result: io::Result<T>) -> Option<T> {
        result.map_err(|error| self.show_error(format!("Cannot read: {}", describe_io_error(&error)))).ok()
    }

    /// The folder, unless one of its files is open.
    pub(crate) fn visible_folder(&self) -> Option<&FolderListing> {
        self.folder.as_ref().filter(|_| !self.is_inside())
    }

    /// Returns the space that the open pane asks for.
    pub(crate) fn room(&self) -> Option<PaneSize> {
        self.pane.as_ref().map(|open| open.pane.room())
    }

    /// Whether the document is stored inside another input, so that saving it means saving that.
    pub(crate) fn is_embedded(&self) -> bool {
        self.outer.last().is_some_and(|parent| parent.inner.is_some())
    }

    pub(crate) fn is_inside(&self) -> bool {
        !self.outer.is_empty()
    }

    /// Every input that is open, in sight or not.
    pub(crate) fn documents(&self) -> impl Iterator<Item = &Document> {
        let outer = self.outer.iter().flat_map(|it| [Some(&it.document), it.pair.as_ref().map(|pair| &pair.document)]);
        self.sides().map(|side| side.document).chain(outer.flatten())
    }

    /// The side that the keys act on.
    pub(crate) fn side(&self) -> SideView<'_> {
        let which = self.pair.as_ref().map_or(0, |pair| pair.active);
        SideView { document: &self.document, viewport: &self.viewport, which, is_active: true }
    }

    pub(crate) fn other_side(&self) -> Option<SideView<'_>> {
        let pair = self.pair.as_ref()?;
        Some(SideView { document: &pair.document, viewport: &pair.viewport, which: 1 - pair.active, is_active: false })
    }

    pub(crate) fn sides(&self) -> impl Iterator<Item = SideView<'_>> {
        std::iter::once(self.side()).chain(self.other_side())
    }

    /// Returns both inputs, A first, if there are two.
    pub(crate) fn both_sides(&self) -> Option<[SideView<'_>; 2]> {
        let own = self.side();
        let other = self.other_side()?;
        Some(if own.which == 0 { [own, other] } else { [other, own] })
    }

    /// The scan for findings. Binary data has none, and the status line then says so.
    pub(crate) fn require_findings(&mut self) -> Option<&FindingsScan> {
        if self.document.findings().is_none() {
            let key = self.key_for(Action::PickEncoding);
            self.show_message(format!(
                "Binary data is not checked as text. To read it as text, choose an encoding with {key}"
            ));
        }
        self.document.findings()
    }

    pub(crate) fn ask(&mut self, question: Question) {
        self.ask_with_suggestion(question, "");
    }

    pub(crate) fn ask_with_suggestion(&mut self, question: Question, suggestion: &str) {
        self.prompt = Some(Prompt { question, editor: LineEditor::with(suggestion), recalled: (0, String::new()) });
    }

    /// Whether a task is still writing. If it is, the status line tells the user to wait.
    pub(crate) fn must_wait_for_writing(&mut self) -> bool {
        let Some(task) = self.task.as_ref().filter(|task| task.writes) else { return false };
        let cancel = self.key_for(Action::Back);
        self.show_error(format!("{} is not done yet. Wait for it, or cancel it with {cancel}", task.label));
        true
    }

    pub(crate) fn read_as(&mut self, encoding: Encoding) {
        self.document.read_as(encoding, EncodingReason::Chosen);
    }
}
