//! The list of strings, which fills in the background. The cursor follows its chosen row.

use ratatui::layout::Rect;

use super::context::PaneContext;
use super::{Pane, PaneOutcome, move_in_list, moves_in_filtered_list};
use crate::analysis::strings::FoundString;
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::grouped;
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::list::{ListPanel, filter_line, place_in_list};
use crate::tui::drawing::screen::Screen;
use crate::tui::input::key::Key;
use crate::tui::input::line_editor::LineEditor;
use crate::tui::inspector::Inspector;
use crate::tui::state::jobs::percent;
use crate::view::flow::{Hint, hints, row_name, rule};
use crate::view::{Line, Role};

#[derive(Default)]
struct StringList {
    filter: LineEditor,
    /// Indexes of the strings that pass the filter, among the first `seen`.
    shown: Vec<usize>,
    seen: usize,
    chosen: usize,
    /// Until the user moves, the choice is the string at this offset or the next.
    wanted: Option<u64>,
}

pub(crate) fn open(context: &mut PaneContext) -> Option<Box<dyn Pane>> {
    Some(Box::new(StringList { wanted: Some(context.focus()), ..StringList::default() }))
}

impl StringList {
    fn chosen_string(&self, app: &Inspector) -> Option<FoundString> {
        app.document.strings.listed().all.get(*self.shown.get(self.chosen)?).cloned()
    }

    fn refilter(&mut self, context: &mut PaneContext) {
        self.shown = Vec::new();
        self.seen = 0;
        self.chosen = 0;
        self.wanted = None;
        self.refresh(context);
        self.click(context, 0);
    }
}

impl Pane for StringList {
    fn room(&self) -> PaneSize {
        PaneSize::UnderBytes(14)
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        let width = area.cols();
        let listed = app.document.strings.listed();
        let place = place_in_list(self.chosen, self.shown.len());
        let state = match &listed.error {
            Some(error) => Line::of(format!(": {error}"), Role::Warning),
            None if !listed.repairs.is_empty() && listed.is_done => {
                Line::of(format!(": {} garbled", grouped(listed.repairs.len() as u64)), Role::Error)
            }
            None if listed.is_done => Line::new(),
            None => Line::plain(format!(": looking, {}%", percent(listed.reached, app.document.len()))),
        };
        let title = rule(Line::of("Strings", Role::Strong).followed_by(state), Line::of(place, Role::Faint), width);
        let filter = filter_line("Filter: ", &self.filter, "type a part of the text, an encoding, or garbled", width);
        let row = |index: usize| {
            let Some(FoundString { span, encoding, text }) = listed.all.get(self.shown[index]) else {
                return Line::new();
            };
            let (digits, len) = app.format().offset_digits(span.start);
            let role = if *encoding == Encoding::ASCII { Role::Faint } else { Role::Key };
            let line = row_name(String::from_utf8_lossy(&digits[..len]), len + 2, index == self.chosen)
                .followed_by(Line::of(encoding.name(), role).fitted(14));
            let start = |text: &str| text[..text.floor_char_boundary(4 * width)].to_owned();
            match listed.repairs.get(&span.start) {
                Some(repaired) => line
                    .then("● ", Role::Error)
                    .followed_by(Line::of(start(text), Role::Error).cut(width / 3))
                    .then(" → ", Role::Faint)
                    .then(start(repaired), Role::Good),
                None => line.then(start(text), Role::Plain),
            }
        };
        let when_empty = if listed.is_done { "None." } else { "" };
        ListPanel {
            heading: vec![title, filter],
            len: self.shown.len(),
            chosen: self.chosen,
            when_empty,
            footer: Vec::new(),
        }
        .draw(screen, area, row);
    }

    fn hints(&self, _: &Inspector) -> Vec<Hint> {
        hints(&[("Enter", "go to it"), ("↑↓", "choose"), ("Esc", "close")])
    }

    fn refresh(&mut self, context: &mut PaneContext) {
        context.list_strings();
        let listed = context.document.strings.listed();
        let typed = self.filter.text().to_lowercase();
        // The strings are listed again from the start when the input has grown.
        if listed.all.len() < self.seen {
            self.shown = Vec::new();
            self.seen = 0;
        }
        let passes = |found: &FoundString| {
            let is_named = typed.len() > 2 && found.encoding.name().to_ascii_lowercase().contains(&typed);
            let is_garbled = typed == "garbled" && listed.repairs.contains_key(&found.span.start);
            typed.is_empty() || is_named || is_garbled || found.text.to_lowercase().contains(&typed)
        };
        self.shown.extend((self.seen..listed.all.len()).filter(|index| passes(&listed.all[*index])));
        self.seen = listed.all.len();
        let at = |offset: u64| self.shown.partition_point(|index| listed.all[*index].span.end <= offset);
        self.chosen = self.wanted.map_or(self.chosen, at).min(self.shown.len().saturating_sub(1));
    }

    fn press(&mut self, context: &mut PaneContext, key: Key) -> PaneOutcome {
        match key {
            Key::Esc => return PaneOutcome::Close,
            Key::Enter => {
                let Some(found) = self.chosen_string(context) else { return PaneOutcome::Stay };
                context.viewport_mut().jump(found.span.start);
                context.document_mut().chosen_string = Some(found);
                return PaneOutcome::Close;
            }
            _ if moves_in_filtered_list(key) => {
                move_in_list(context, &mut self.chosen, self.shown.len(), key);
                self.click(context, self.chosen);
            }
            _ if self.filter.press(key) => self.refilter(context),
            _ => {}
        }
        PaneOutcome::Stay
    }

    fn click(&mut self, context: &mut PaneContext, row: usize) -> PaneOutcome {
        self.chosen = row.min(self.shown.len().saturating_sub(1));
        self.wanted = None;
        if let Some(found) = self.chosen_string(context) {
            context.viewport_mut().show(found.span.start);
        }
        PaneOutcome::Stay
    }

    fn paste(&mut self, context: &mut PaneContext, text: &str) {
        self.filter.insert(text);
        self.refilter(context);
    }

    #[cfg(any(test, fuzzing))]
    fn is_waiting(&self, app: &Inspector) -> bool {
        self.seen < app.document.strings.listed().all.len()
    }
}
