//! Choosing an encoding, with the screen following the highlight: to re-read the bytes, or to re-encode the text.

use ratatui::layout::Rect;

use super::context::{PaneCommand, PaneContext};
use super::ranking::{EncodingChoice, ranked_encodings};
use super::{Pane, PaneOutcome, move_in_list, moves_in_filtered_list};
use crate::codec::encoding::Encoding;
use crate::format::readers::{DecodingBasis, ReaderChoice, ReaderDecoding};
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::list::{ListPanel, filter_line};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::line_editor::LineEditor;
use crate::tui::inspector::Inspector;
use crate::tui::state::document::EncodingReason;
use crate::view::flow::{Hint, hints, row_name, rule, wrapped_within};
use crate::view::{Line, Role};

struct Picker {
    filter: LineEditor,
    /// The encodings that match the filter.
    shown: Vec<EncodingChoice>,
    chosen: usize,
    /// Whether the picker re-encodes the text. Otherwise it reads the same bytes in another encoding.
    reencodes: bool,
    /// The encoding when the picker was opened, and the reason for it.
    original: (Encoding, EncodingReason),
    /// Whether the document holds a re-encoded preview.
    has_preview: bool,
    is_for_selection: bool,
    /// How the program that the filter names would read the file. Its encoding is then the first row.
    reader: Option<ReaderDecoding>,
    all: Vec<EncodingChoice>,
}

pub(crate) fn open_to_read(context: &mut PaneContext) -> Option<Box<dyn Pane>> {
    Some(Box::new(Picker::open(context, false)))
}

pub(crate) fn open_to_write(context: &mut PaneContext) -> Option<Box<dyn Pane>> {
    can_reencode(context, context.document.encoding()).then(|| Box::new(Picker::open(context, true)) as _)
}

/// Returns whether the document can be re-encoded. If it cannot, the status line says why.
fn can_reencode(context: &mut PaneContext, from: Encoding) -> bool {
    let is_binary = from == Encoding::BYTES || context.document.has_fixed_layout();
    if is_binary {
        context.show_message("Only text can be re-encoded. This is binary data, whose offsets must stay as they are");
    }
    !is_binary
}

/// How the program `typed`, such as `excel` or `excel:cp1251`, would decode the document. Three letters of its name will do.
fn reader_named(app: &Inspector, typed: &str) -> Option<ReaderDecoding> {
    const EXAMINED_LEN: u64 = 32 << 10;
    let typed = typed.trim().to_ascii_lowercase();
    let completed = ReaderChoice::all().into_iter().find(|reader| typed.len() >= 3 && reader.name.starts_with(&typed));
    let choice = ReaderChoice::parse(completed.map_or(&typed, |reader| reader.name)).ok()?;
    let start = app.document.source().read(0..EXAMINED_LEN).ok()?;
    Some(choice.decoding(app.document.file_name(), &start, app.document.encoding(), None))
}

impl Pane for Picker {
    fn room(&self) -> PaneSize {
        PaneSize::UnderDiagram(12)
    }

    fn draw(&self, _: &Inspector, area: Rect, screen: &mut Screen) {
        let (width, height) = area.dimensions();
        let (title, prompt) = match self.reencodes {
            false => {
                (Line::of("Re-read", Role::Strong).then(": the bytes stay, the text changes", Role::Plain), "Read as: ")
            }
            true => (
                Line::of(if self.is_for_selection { "Re-encode the selection" } else { "Re-encode" }, Role::Strong)
                    .then(": the text stays, the bytes change", Role::Plain),
                "Write in: ",
            ),
        };
        let ranked = if self.is_for_selection && !self.reencodes { "for the selection, " } else { "" };
        let count = format!("{ranked}{} of {}", self.shown.len().min(self.chosen + 1), self.shown.len());
        let filter =
            filter_line(prompt, &self.filter, "type a name, a word like cyrillic, or a program like excel", width);
        let reason = self.original.1.evidence().filter(|_| height > 6 && !self.reencodes && !self.is_for_selection);
        let why = reason.map(|reason| Line::of(format!("Why {}: {reason}", self.original.0), Role::Faint));
        let why = why.map(|why| wrapped_within(why, width, 2)).unwrap_or_default();
        let heading = vec![rule(title, Line::of(count, Role::Faint), width), filter];
        ListPanel {
            heading,
            len: self.shown.len(),
            chosen: self.chosen,
            when_empty: "No encoding has that name.",
            footer: why,
        }
        .draw(screen, area, |index| self.row(index));
    }

    fn hints(&self, _: &Inspector) -> Vec<Hint> {
        let (enter, tab) =
            if self.reencodes { ("re-encode", "re-read instead") } else { ("keep", "re-encode instead") };
        hints(&[("Enter", enter), ("↑↓", "choose"), ("Tab", tab), ("Esc", "restore")])
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        match key {
            Key::Esc => {
                self.restore(context);
                return PaneOutcome::Close;
            }
            Key::Enter => return self.confirm(context),
            Key::Tab | Key::BackTab if can_reencode(context, self.original.0) => {
                self.reencodes ^= true;
                self.refilter(context);
            }
            Key::Ctrl('n') => return self.click(context, self.chosen + 1),
            Key::Ctrl('p') => return self.click(context, self.chosen.saturating_sub(1)),
            _ if moves_in_filtered_list(key) => {
                move_in_list(context, &mut self.chosen, self.shown.len(), key);
                self.preview(context);
            }
            _ if self.filter.press(key) => self.refilter(context),
            _ => {}
        }
        PaneOutcome::Stay
    }

    fn click(&mut self, context: &mut PaneContext, item: usize) -> PaneOutcome {
        self.chosen = item.min(self.shown.len().saturating_sub(1));
        self.preview(context);
        PaneOutcome::Stay
    }

    fn paste(&mut self, context: &mut PaneContext, text: &str) {
        self.filter.insert(text);
        self.refilter(context);
    }
}

impl Picker {
    fn open(context: &mut PaneContext, reencodes: bool) -> Self {
        let mut picker = Self {
            filter: LineEditor::default(),
            shown: Vec::new(),
            chosen: 0,
            reencodes,
            original: (context.document.encoding(), context.document.encoding_reason().clone()),
            has_preview: false,
            reader: None,
            is_for_selection: context.viewport.anchor.is_some(),
            all: ranked_encodings(context),
        };
        picker.refilter(context);
        picker
    }

    fn row(&self, index: usize) -> Line {
        let entry = self.shown[index];
        let chance = if self.reencodes { "    ".into() } else { entry.chance() };
        let name = row_name(entry.encoding.name(), 14, index == self.chosen).then(format!("{chance}  "), Role::Strong);
        if let Some(decoding) = self.reader.filter(|_| index == 0) {
            let basis = match decoding.basis {
                DecodingBasis::Bom => "from its BOM",
                DecodingBasis::Label => "from its label",
                DecodingBasis::Assumption => "by assumption",
            };
            return name
                .then(format!("as {} reads it", decoding.reader.program.title), Role::Strong)
                .then(format!(", {basis}"), Role::Plain);
        }
        let aliases = Vec::from_iter(entry.encoding.aliases().filter(|alias| alias.len() < 9).take(3)).join(" ");
        let note = if entry.encoding == self.original.0 {
            Line::of("in use", Role::Strong)
        } else {
            Line::of(aliases, Role::Faint)
        };
        name.followed_by(Line::plain(entry.encoding.title()).fitted(31)).followed_by(note)
    }

    fn refilter(&mut self, context: &mut PaneContext) {
        self.restore(context);
        let typed = self.filter.text();
        // Plain `utf-16` has no row of its own, so it selects the byte order that the BOM gives.
        let start = context.document.source().read(0..4).unwrap_or_default();
        let named = typed.parse::<Encoding>().ok().map(|named| named.resolve(&start));
        let rank = |entry: &EncodingChoice| match Some(entry.encoding) == named {
            true => Some(0),
            false => entry.encoding.match_rank(typed),
        };
        self.shown = self.all.iter().copied().filter(|entry| rank(entry).is_some()).collect();
        if self.reencodes {
            self.shown.retain(|entry| entry.encoding != Encoding::BYTES);
            // How the old bytes read in an encoding says nothing about writing the text in it.
            self.shown.sort_by_key(|entry| Encoding::all().position(|listed| listed == entry.encoding));
        }
        self.shown.sort_by_cached_key(rank);
        self.reader = reader_named(context, typed).filter(|_| named.is_none() && !self.reencodes);
        if let Some(ReaderDecoding { encoding, .. }) = self.reader {
            self.shown.retain(|entry| entry.encoding != encoding);
            self.shown.insert(0, EncodingChoice { encoding, confidence: 0.0 });
        }
        let current = self.shown.iter().position(|entry| entry.encoding == self.original.0);
        self.chosen = current.filter(|_| typed.is_empty() && (self.reencodes || !self.is_for_selection)).unwrap_or(0);
        self.preview(context);
    }

    fn restore(&mut self, context: &mut PaneContext) {
        if std::mem::take(&mut self.has_preview) {
            context.viewport_mut().cursor = context.document_mut().retract().unwrap_or(context.viewport.cursor);
        }
        context.document_mut().read_as(self.original.0, self.original.1.clone());
    }

    fn target(&self) -> Option<Encoding> {
        self.shown.get(self.chosen).map(|entry| entry.encoding).filter(|encoding| *encoding != self.original.0)
    }

    fn preview(&mut self, context: &mut PaneContext) {
        self.restore(context);
        match self.target() {
            Some(target) if self.reencodes => self.has_preview = context.preview_reencoding(target),
            Some(target) => context.read_as(target),
            None => {}
        }
    }

    fn confirm(&mut self, context: &mut PaneContext) -> PaneOutcome {
        match self.target() {
            _ if self.shown.is_empty() => return PaneOutcome::Stay,
            Some(target) if self.reencodes => {
                self.restore(context);
                return PaneOutcome::Run(PaneCommand::Reencode(target));
            }
            Some(target) => context.show_message(format!("The same bytes, read as {target}")),
            None => {}
        }
        PaneOutcome::Close
    }
}
