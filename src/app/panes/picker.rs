//! Choosing an encoding, with the screen following the highlight: to re-read the bytes, or to re-encode the text.

use super::{Ranked, Then};
use crate::app::{Grounds, Inspector, Key, LineEditor};
use crate::encoding::Encoding;

pub(crate) struct Picker {
    pub filter: LineEditor,
    /// Those that match the filter.
    pub shown: Vec<Ranked>,
    pub chosen: usize,
    /// Whether the text is kept and the bytes change, in place of the other way round.
    pub reencodes: bool,
    /// The encoding at the opening, and the grounds for it.
    pub original: (Encoding, Grounds),
    /// Whether the document holds a re-encoded preview.
    has_preview: bool,
    all: Vec<Ranked>,
}

impl Picker {
    pub(super) fn open(app: &mut Inspector, reencodes: bool) -> Self {
        let original = (app.document.encoding(), app.document.grounds().clone());
        let (filter, all) = (LineEditor::default(), app.ranked_encodings());
        let mut picker = Self { filter, shown: Vec::new(), chosen: 0, reencodes, original, has_preview: false, all };
        picker.refilter(app);
        picker
    }

    pub(super) fn press(&mut self, app: &mut Inspector, key: Key) -> Then {
        match key {
            Key::Esc => {
                self.restore(app);
                return Then::Close;
            }
            Key::Enter => return self.confirm(app),
            Key::Tab | Key::BackTab => {
                self.reencodes ^= true;
                self.refilter(app);
            }
            Key::Ctrl('n') => self.choose(app, self.chosen + 1),
            Key::Ctrl('p') => self.choose(app, self.chosen.saturating_sub(1)),
            Key::Up | Key::Down | Key::PageUp | Key::PageDown | Key::Home | Key::End => {
                app.move_in_list(&mut self.chosen, self.shown.len(), key);
                self.preview(app);
            }
            _ if self.filter.press(key) => self.refilter(app),
            _ => {}
        }
        Then::Stay
    }

    pub(super) fn paste(&mut self, app: &mut Inspector, text: &str) {
        self.filter.insert(text);
        self.refilter(app);
    }

    pub(super) fn choose(&mut self, app: &mut Inspector, index: usize) {
        self.chosen = index.min(self.shown.len().saturating_sub(1));
        self.preview(app);
    }

    fn refilter(&mut self, app: &mut Inspector) {
        self.restore(app);
        let typed = self.filter.text();
        // Plain `utf-16` is no row of its own, but means one.
        let start = app.document.source().read(0..4).unwrap_or_default();
        let named = typed.parse::<Encoding>().ok().map(|named| named.resolve(&start));
        let rank = |entry: &Ranked| match Some(entry.encoding) == named {
            true => Some(0),
            false => entry.encoding.match_rank(typed),
        };
        self.shown = self.all.iter().copied().filter(|entry| rank(entry).is_some()).collect();
        if self.reencodes {
            // How the old bytes read in an encoding says nothing about writing the text in it.
            self.shown.sort_by_key(|entry| Encoding::all().position(|listed| listed == entry.encoding));
        }
        self.shown.sort_by_cached_key(rank);
        let current = self.shown.iter().position(|entry| entry.encoding == self.original.0);
        self.chosen = current.filter(|_| typed.is_empty()).unwrap_or(0);
        self.preview(app);
    }

    fn restore(&mut self, app: &mut Inspector) {
        if std::mem::take(&mut self.has_preview) {
            app.cursor = app.document.retract().unwrap_or(app.cursor);
        }
        app.document.read_as(self.original.0, self.original.1.clone());
    }

    fn target(&self) -> Option<Encoding> {
        self.shown.get(self.chosen).map(|entry| entry.encoding).filter(|encoding| *encoding != self.original.0)
    }

    fn preview(&mut self, app: &mut Inspector) {
        self.restore(app);
        match self.target() {
            Some(target) if self.reencodes => self.has_preview = app.preview_reencoding(target),
            Some(target) => app.read_as(target),
            None => {}
        }
    }

    fn confirm(&mut self, app: &mut Inspector) -> Then {
        match self.target() {
            _ if self.shown.is_empty() => return Then::Stay,
            Some(target) if self.reencodes => {
                self.restore(app);
                app.reencode(target);
            }
            Some(target) => app.say(format!("The same bytes, read as {target}")),
            // Choosing an encoding for binary data is how one says that it is text.
            None if app.document.is_binary() => app.read_as(self.original.0),
            None => {}
        }
        Then::Close
    }
}
