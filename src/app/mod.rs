//! The inspector's state, and how events change it. Nothing here knows a terminal.
//!
//! [`Inspector::handle`] takes one [`Event`]. [`Inspector::prepare`] then brings all that is derived up to date: the
//! geometry, the visible rows and the background jobs. `ui` only reads the result.

mod background;
mod course;
mod diagnosis;
mod document;
mod edit;
mod geometry;
mod goto;
mod highlights;
mod jobs;
mod key;
mod keymap;
mod line_editor;
mod motion;
pub(crate) mod panes;
mod prompt;
mod save;
mod search;
mod settings;
mod update;
mod watch;

use std::io;
use std::ops::Range;

pub(crate) use background::{Counting, Survey};
pub(crate) use course::{Enrolment, Sitting};
pub(crate) use document::{Document, Grounds};
pub(crate) use edit::{Editing, Typing};
pub(crate) use geometry::{Area, Geometry, Room};
pub(crate) use highlights::MarkedRange;
pub(crate) use jobs::{Waker, percent};
pub(crate) use key::Key;
pub(crate) use keymap::{Action, ENTRIES, Entry, KeyMap};
pub(crate) use line_editor::LineEditor;
pub(crate) use prompt::{Prompt, Question};
pub(crate) use settings::Settings;

use crate::encoding::{Encoding, Unit};
use crate::search::Query;
use crate::source::describe_io_error;
use crate::text::Text;
use crate::text::notation::Start;
use crate::unicode::Repertoire;
use crate::view::{Format, Layout, Role};
use background::{Background, Task};
use panes::Pane;

/// What is under the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Byte(u64),
    /// A place on the map of the whole file.
    Map(u64),
    /// A row or cell of the open pane.
    Item(usize),
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Key(Key),
    Paste(String),
    Click(Target),
    Drag(Target),
    Scroll {
        down: bool,
    },
    /// The file is no longer what it was.
    FileChanged,
}

/// What only the terminal can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Quit,
    Suspend,
    Redraw,
    Copy(String),
}

/// Shown on the status line until the next key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Message {
    pub text: String,
    pub role: Role,
}

pub(crate) struct Inspector {
    pub document: Document,
    /// As the user has changed them since the start.
    pub settings: Settings,
    /// The encoding that `--table` loaded.
    pub table: Option<Encoding>,
    /// A byte offset. It is at the length of the input only if that is 0, or while typing at the end.
    pub cursor: u64,
    /// The other end of the selection.
    pub anchor: Option<u64>,
    pub pane: Option<Pane>,
    pub prompt: Option<Prompt>,
    pub editing: Option<Editing>,
    pub message: Option<Message>,
    pub query: Option<Query>,
    pub shows_numbers: bool,
    pub has_tall_details: bool,
    pub is_following: bool,
    pub geometry: Geometry,
    /// The bytes of each visible row.
    pub rows: Vec<Range<u64>>,
    pub background: Background,
    pub task: Option<Task>,
    pub course: course::Course,
    /// An offset in the first visible row, or `None` to put the cursor in the middle.
    top: Option<u64>,
    /// Where the last move up or down in the Text view left the cursor, and the column that it aimed at.
    wanted_column: Option<(u64, usize)>,
    /// Where the cursor goes as a pipe fills, until the first key.
    awaited: Option<Start>,
    screen_width: usize,
    jumps: Vec<u64>,
    histories: prompt::Histories,
    requests: Vec<Request>,
    waker: Waker,
    turns: std::sync::Arc<diagnosis::Turns>,
    /// Where the mouse button went down, if on a byte.
    pressed: Option<u64>,
}

impl Inspector {
    pub(crate) fn new(document: Document, settings: Settings, table: Option<Encoding>, waker: Waker) -> Self {
        Self {
            document,
            settings,
            table,
            cursor: 0,
            anchor: None,
            pane: None,
            prompt: None,
            editing: None,
            message: None,
            query: None,
            shows_numbers: false,
            has_tall_details: false,
            is_following: false,
            geometry: Geometry::default(),
            rows: Vec::new(),
            background: Background::default(),
            task: None,
            course: course::Course::default(),
            top: None,
            wanted_column: None,
            awaited: None,
            screen_width: 0,
            jumps: Vec::new(),
            histories: prompt::Histories::default(),
            requests: Vec::new(),
            waker,
            turns: Default::default(),
            pressed: None,
        }
    }

    /// Brings all that is derived up to date for a screen of this size.
    pub(crate) fn prepare(&mut self, width: usize, height: usize) {
        self.screen_width = width;
        self.take_in_pipe();
        self.finish_task();
        if let Some(start) = self.awaited {
            self.show_offset(start.within(self.document.len()));
        }
        self.cursor = self.cursor.min(self.last_offset());
        let mut screen = Area { x: 0, y: 0, width, height };
        self.prepare_lesson(&mut screen);
        let room = self.pane.as_ref().map(|pane| pane.room(screen.height));
        self.geometry = Geometry::new(screen, self.settings.view, self.format(), room, self.has_tall_details);
        self.share_rows_in_lesson();
        self.scroll_to_cursor();
        self.refresh_background();
        self.refresh_pane();
    }

    pub(crate) fn start_at(&mut self, start: Start) {
        self.awaited = Some(start);
    }

    pub(crate) fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    pub(crate) fn text(&self) -> &Text {
        self.document.text()
    }

    pub(crate) fn format(&self) -> Format {
        let repertoire = if self.settings.ascii { Repertoire::Ascii } else { Repertoire::Unicode };
        let least_digits = if self.screen_width < 78 { 4 } else { 8 };
        Format::new(self.settings.offsets, self.document.len(), least_digits, repertoire)
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout::new(self.settings.view, self.format(), self.geometry.row_width(), self.settings.columns)
    }

    /// The byte that is explained: the cursor's, or the last one while typing at the end.
    pub(crate) fn focus(&self) -> u64 {
        self.cursor.min(self.document.len().saturating_sub(1))
    }

    /// The unit that holds `offset`. An error in reading shows when the rows are drawn.
    pub(crate) fn unit_at(&self, offset: u64) -> Option<Unit> {
        self.text().unit_at(offset).ok().flatten()
    }

    /// Whole characters, from the anchor to the cursor.
    pub(crate) fn selection(&self) -> Option<Range<u64>> {
        let anchor = self.anchor?.min(self.document.len().saturating_sub(1));
        Some(self.unit_at(anchor.min(self.focus()))?.offset..self.unit_at(anchor.max(self.focus()))?.end())
    }

    fn last_offset(&self) -> u64 {
        self.document.len().saturating_sub(u64::from(self.editing.is_none()))
    }

    pub(crate) fn say(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), role: Role::Plain });
    }

    pub(crate) fn complain(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), role: Role::Error });
    }

    /// The value, or `None` and a message.
    fn or_complain<T>(&mut self, result: io::Result<T>) -> Option<T> {
        result.map_err(|error| self.complain(format!("Cannot read: {}", describe_io_error(&error)))).ok()
    }
}
