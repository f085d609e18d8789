//! Reads keys, mouse events and pastes, and translates crossterm's events into ours.

use std::io;
use std::sync::mpsc::Sender;
use std::time::Duration;

use crossterm::event::{
    self, Event as TerminalEvent, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind,
};

use super::LoopInput;
use super::console::WindowsKeyboard;
use crate::tui::drawing::screen::ClickMap;
use crate::tui::input::event::{ClickTarget, InputEvent};
use crate::tui::input::key::Key;

/// How often we check that the terminal still exists. If it is closed without a signal, crossterm reports nothing and
/// spins until its poll times out.
const PRESENCE_INTERVAL: Duration = Duration::from_secs(1);

/// On Windows, events that follow each other this closely came at once.
const BURST_GAP: Duration = Duration::from_millis(2);
const LONGEST_BURST: usize = 1 << 16;

pub(super) fn forward(sender: Sender<LoopInput>) -> io::Result<()> {
    // The first poll installs the handler for resizes, which has to be there before the first frame.
    event::poll(Duration::ZERO)?;
    let mut keyboard = WindowsKeyboard::default();
    let mut next = move || -> io::Result<Vec<TerminalEvent>> {
        if !event::poll(PRESENCE_INTERVAL)? {
            return if cfg!(unix) { crossterm::terminal::window_size().map(|_| Vec::new()) } else { Ok(Vec::new()) };
        }
        let mut burst = vec![event::read()?];
        while cfg!(windows) && burst.len() < LONGEST_BURST && event::poll(BURST_GAP)? {
            burst.push(event::read()?);
        }
        Ok(if cfg!(windows) { keyboard.translate(burst) } else { burst })
    };
    std::thread::Builder::new().spawn(move || {
        while next().is_ok_and(|events| events.into_iter().all(|event| sender.send(LoopInput::Terminal(event)).is_ok()))
        {
        }
        let _ = sender.send(LoopInput::Terminate(None));
    })?;
    Ok(())
}

/// Translates one event. `clicks` belongs to the frame that the user saw when they clicked.
pub(super) fn translate(event: &TerminalEvent, clicks: &ClickMap) -> Option<InputEvent> {
    match event {
        TerminalEvent::Key(key) if key.kind != KeyEventKind::Release => key_of(key).map(InputEvent::Key),
        TerminalEvent::Paste(text) => Some(InputEvent::Paste(text.clone())),
        TerminalEvent::Mouse(mouse) => {
            let target = clicks.target_at(mouse.column, mouse.row);
            match mouse.kind {
                MouseEventKind::Down(MouseButton::Left) => {
                    Some(InputEvent::Click(target.unwrap_or(ClickTarget::Nothing)))
                }
                MouseEventKind::Drag(MouseButton::Left) => target.map(InputEvent::Drag),
                MouseEventKind::ScrollDown => Some(InputEvent::Scroll { down: true }),
                MouseEventKind::ScrollUp => Some(InputEvent::Scroll { down: false }),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Windows reports AltGr as Ctrl and Alt.
fn is_alt_gr(key: &KeyEvent) -> bool {
    cfg!(windows) && key.modifiers.contains(KeyModifiers::ALT | KeyModifiers::CONTROL)
}

fn key_of(key: &KeyEvent) -> Option<Key> {
    let has_alt = key.modifiers.contains(KeyModifiers::ALT) && !is_alt_gr(key);
    Some(match key.code {
        KeyCode::Char(char) if has_alt => Key::Alt(char.to_ascii_lowercase()),
        KeyCode::Left if has_alt => Key::Alt('b'),
        KeyCode::Right if has_alt => Key::Alt('f'),
        KeyCode::Backspace if has_alt => Key::AltBackspace,
        _ if has_alt && key.code != KeyCode::Esc => return None,
        KeyCode::Char(char) if key.modifiers.contains(KeyModifiers::CONTROL) && !is_alt_gr(key) => match char {
            'h' => Key::Backspace,
            _ => Key::Ctrl(char.to_ascii_lowercase()),
        },
        KeyCode::Char(char) => Key::Char(char),
        KeyCode::F(number) => Key::Function(number),
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        KeyCode::Home => Key::Home,
        KeyCode::End => Key::End,
        KeyCode::Enter => Key::Enter,
        KeyCode::Esc => Key::Esc,
        KeyCode::Tab => Key::Tab,
        KeyCode::BackTab => Key::BackTab,
        KeyCode::Backspace => Key::Backspace,
        KeyCode::Delete => Key::Delete,
        KeyCode::Insert => Key::Insert,
        _ => return None,
    })
}
