//! The terminal itself: its modes, its signals, its input, and the loop that draws when something has happened.

mod backend;
mod background;
mod console;
mod input;
mod modes;
pub(crate) mod output;

#[cfg(unix)]
mod signals;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::Event as TerminalEvent;
use ratatui::Terminal;

use crate::tui::commands::watch::{file_has_changed, watch_interval};
use crate::tui::drawing::draw_frame;
use crate::tui::drawing::screen::ClickMap;
use crate::tui::input::event::InputEvent;
use crate::tui::inspector::{Inspector, TerminalRequest};
use crate::tui::state::jobs::Waker;
use crate::view::theme::Theme;
use backend::RowBackend;
use background::BackgroundQuery;
use modes::Modes;
use output::ScreenOutput;

/// Progress of background jobs is drawn at most this often. Keys are drawn at once.
const REDRAW_INTERVAL: Duration = Duration::from_millis(30);

pub(super) enum LoopInput {
    Terminal(TerminalEvent),
    /// A background job or a pipe has something to show.
    News,
    /// The process was stopped, and goes on.
    #[cfg(unix)]
    Continued,
    /// The program must end because of this signal, or with `None` because the terminal is gone.
    Terminate(Option<i32>),
}

/// The event loop. It is created before the inspector, so that a pipe can already wake it.
pub(crate) struct EventLoop {
    sender: Sender<LoopInput>,
    receiver: Receiver<LoopInput>,
    /// Set while a request to redraw is pending, so that such requests cannot fill the channel.
    needs_redraw: Arc<AtomicBool>,
}

impl EventLoop {
    pub(crate) fn new() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { sender, receiver, needs_redraw: Arc::default() }
    }

    pub(crate) fn waker(&self) -> Waker {
        let sender = self.sender.clone();
        let needs_redraw = Arc::clone(&self.needs_redraw);
        Arc::new(move || {
            if !needs_redraw.swap(true, Ordering::AcqRel) {
                let _ = sender.send(LoopInput::News);
            }
        })
    }

    /// Runs until the user quits. After a fatal signal, restores the terminal and dies of that signal.
    pub(crate) fn run(self, app: &mut Inspector) -> io::Result<()> {
        #[cfg(unix)]
        signals::forward(self.sender.clone())?;
        let modes = Modes::enter(app.settings.mouse)?;
        input::forward(self.sender.clone())?;
        let background_query =
            if app.settings.theme == Theme::Auto { BackgroundQuery::start()? } else { BackgroundQuery::default() };
        #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has signals"))]
        let signal = TerminalSession {
            app,
            modes,
            background_query,
            terminal: Terminal::new(RowBackend::new()?)?,
            is_stale: true,
        }
        .run(&self)?;
        #[cfg(unix)]
        signal.map(signal_hook::low_level::emulate_default_handler).transpose()?;
        Ok(())
    }
}

struct TerminalSession<'a> {
    app: &'a mut Inspector,
    modes: Modes,
    background_query: BackgroundQuery,
    terminal: Terminal<RowBackend>,
    /// Whether an event was handled since the inspector was last prepared.
    is_stale: bool,
}

impl TerminalSession<'_> {
    fn run(mut self, events: &EventLoop) -> io::Result<Option<i32>> {
        loop {
            events.needs_redraw.store(false, Ordering::Release);
            self.prepare();
            self.modes.set_mouse(self.app.settings.mouse)?;
            let mut clicks = ClickMap::default();
            self.terminal.draw(|frame| clicks = draw_frame(self.app, frame.buffer_mut()))?;

            // All pending input is handled before the next frame, so that held keys never lag behind.
            let drawn = Instant::now();
            let waiting = events.receiver.try_iter().take(256);
            for input in std::iter::once(self.wait(&events.receiver, drawn)).chain(waiting) {
                match input {
                    LoopInput::Terminal(TerminalEvent::Resize(..)) => self.repaint_all()?,
                    LoopInput::Terminal(event) => self.take(&event, &clicks),
                    LoopInput::News => {}
                    #[cfg(unix)]
                    LoopInput::Continued => self.resume()?,
                    LoopInput::Terminate(signal) => return Ok(signal),
                }
                for request in self.app.take_requests() {
                    match request {
                        TerminalRequest::Quit => {
                            self.await_reply(&events.receiver, &clicks);
                            return Ok(None);
                        }
                        TerminalRequest::Suspend => self.suspend()?,
                        TerminalRequest::Redraw => self.repaint_all()?,
                        TerminalRequest::Copy(text) => {
                            crossterm::execute!(ScreenOutput, CopyToClipboard::to_clipboard_from(text))?
                        }
                    }
                }
            }
        }
    }

    fn prepare(&mut self) {
        let area = self.terminal.get_frame().area();
        self.app.prepare(area.width, area.height);
        self.is_stale = false;
    }

    fn take(&mut self, event: &TerminalEvent, clicks: &ClickMap) {
        if let Some(event) = input::translate(event, clicks).and_then(|event| self.background_query.filter(event)) {
            // The state is updated between two keys even if no frame is drawn, since the second depends on the first.
            if self.is_stale {
                self.prepare();
            }
            self.app.handle(event);
            self.is_stale = true;
        }
    }

    fn await_reply(&mut self, receiver: &Receiver<LoopInput>, clicks: &ClickMap) {
        while let Some(Ok(input)) = self.background_query.time_left().map(|time_left| receiver.recv_timeout(time_left))
        {
            if let LoopInput::Terminal(event) = input {
                input::translate(&event, clicks).and_then(|event| self.background_query.filter(event));
            }
        }
    }

    /// Sleeps until there is something to draw.
    fn wait(&mut self, receiver: &Receiver<LoopInput>, drawn: Instant) -> LoopInput {
        loop {
            let received = match watch_interval(self.app) {
                Some(interval) => receiver.recv_timeout(interval),
                None => receiver.recv().map_err(RecvTimeoutError::from),
            };
            match received {
                Ok(LoopInput::News) => {
                    self.poll_file();
                    return receiver
                        .recv_timeout(REDRAW_INTERVAL.saturating_sub(drawn.elapsed()))
                        .unwrap_or(LoopInput::News);
                }
                Ok(input) => {
                    self.poll_file();
                    return input;
                }
                Err(RecvTimeoutError::Timeout) if self.poll_file() => return LoopInput::News,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return LoopInput::Terminate(None),
            }
        }
    }

    fn poll_file(&mut self) -> bool {
        let has_changed = file_has_changed(self.app);
        if has_changed {
            self.app.handle(InputEvent::FileChanged);
            self.is_stale = true;
        }
        has_changed
    }

    fn repaint_all(&mut self) -> io::Result<()> {
        self.terminal = Terminal::new(RowBackend::new()?)?;
        Ok(())
    }

    fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        {
            modes::leave();
            signals::stop()?;
        }
        self.resume()
    }

    fn resume(&mut self) -> io::Result<()> {
        self.modes.enter_again()?;
        self.repaint_all()
    }
}
