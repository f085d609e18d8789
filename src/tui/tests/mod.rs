//! The inspector driven by keys and read from its screen, without a terminal.

mod behaviour;
mod binary;
mod daily;
mod folder;
mod habits;
mod hostile;
mod inside;
mod lessons;
mod pair;
mod panel;
mod parts;
mod review;
mod saving;
mod screens;
mod unicode_map;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::tui::drawing::draw_frame;
use crate::tui::drawing::screen::ClickMap;
use crate::tui::input::event::InputEvent;
use crate::tui::input::key::Key;
use crate::tui::inspector::Inspector;
use crate::tui::state::document::{Document, EncodingReason};
use crate::tui::state::settings::Settings;

/// UTF-16LE with a BOM, a surrogate pair and a lone surrogate.
const NOTE: &[u8] = b"\xFF\xFE\x06\x01m\0a\0 \0\x3D\xD8\xA9\xDC \0\0\xDC\n\0";

/// Where the cursor is after each of the `keys`.
fn cursors(driver: &mut Driver, keys: &str) -> Vec<u64> {
    keys.split(' ').map(|key| driver.press(key).app.viewport.cursor).collect()
}

pub(crate) fn on_file(path: &std::path::Path) -> Driver {
    let Ok(Input::Seekable(source)) = Input::open(path) else { panic!("cannot open {path:?}") };
    let document = Document::new("file".into(), source, None, 0).of_file(path.into());
    Driver { app: Inspector::new(document, Settings::default(), None, Arc::new(|| {})), size: (80, 24) }
}

pub(crate) struct DrawnFrame {
    pub buffer: Buffer,
    pub clicks: ClickMap,
}

pub(crate) struct Driver {
    pub app: Inspector,
    pub size: (u16, u16),
}

impl Driver {
    /// At 80×24, on a file whose encoding is detected.
    pub(crate) fn new(bytes: impl AsRef<[u8]>) -> Self {
        let document = Document::new("note.txt".into(), Source::from_bytes(bytes.as_ref()), None, 0);
        Self { app: Inspector::new(document, Settings::default(), None, Arc::new(|| {})), size: (80, 24) }
    }

    /// Like [`Self::new`] with `-e`, which saves detecting the encoding of a long input.
    fn read_as(encoding: Encoding, bytes: Vec<u8>) -> Self {
        let known = Some((encoding, EncodingReason::Named));
        let document = Document::new("note.txt".into(), Source::from_bytes(bytes), known, 0);
        Self { app: Inspector::new(document, Settings::default(), None, Arc::new(|| {})), size: (80, 24) }
    }

    /// Prepares frames until every background job has ended.
    fn settle(&mut self) {
        let start = Instant::now();
        // A pause that grows keeps a long job from competing with thousands of frames that nobody looks at.
        let mut pause = Duration::from_micros(200);
        loop {
            assert!(start.elapsed() < Duration::from_secs(60), "the background never ends");
            self.app.prepare(self.size.0, self.size.1);
            if !self.app.is_busy() {
                return;
            }
            std::thread::sleep(pause);
            pause = (pause * 3 / 2).min(Duration::from_millis(20));
        }
    }

    pub(crate) fn send(&mut self, event: InputEvent) -> &mut Self {
        self.settle();
        self.app.handle(event);
        self.settle();
        self
    }

    /// Words with spaces between them: each is the name of a key, or else text to type.
    pub(crate) fn press(&mut self, keys: &str) -> &mut Self {
        for word in keys.split_whitespace() {
            for key in word.parse().map_or_else(|_| word.chars().map(Key::Char).collect(), |key| vec![key]) {
                self.send(InputEvent::Key(key));
            }
        }
        self
    }

    pub(crate) fn frame(&mut self) -> DrawnFrame {
        self.settle();
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
        let clicks = draw_frame(&self.app, &mut buffer);
        DrawnFrame { buffer, clicks }
    }

    /// The text on the screen.
    pub(crate) fn screen(&mut self) -> String {
        let frame = self.frame();
        let width = usize::from(self.size.0).max(1);
        let rows =
            frame.buffer.content.chunks(width).map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>());
        rows.map(|row| format!("{}\n", row.trim_end())).collect()
    }

    #[track_caller]
    pub(crate) fn sees(&mut self, words: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(words), "no {words:?} in\n{screen}");
        self
    }

    #[track_caller]
    fn lacks(&mut self, words: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(words), "{words:?} in\n{screen}");
        self
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        self.send(InputEvent::Paste(text.into()))
    }

    fn text(&self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.app.document.source().read(0..u64::MAX).unwrap()
    }
}
