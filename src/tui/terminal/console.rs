//! The console of Windows, which has no event for a paste, and reports an Alt code only by a key's release.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

/// Nobody types this many keys in one instant.
const SHORTEST_PASTE: usize = 3;

#[derive(Default)]
pub(super) struct WindowsKeyboard {
    /// How many keys with a character are down, and the last of them, which may repeat.
    down: usize,
    last: Option<char>,
    has_seen_press: bool,
}

fn character(key: &KeyEvent) -> Option<char> {
    // AltGr is reported as Ctrl and Alt together.
    let is_command = key.modifiers.contains(KeyModifiers::CONTROL) != key.modifiers.contains(KeyModifiers::ALT);
    match key.code {
        KeyCode::Char(char) if !is_command => Some(char),
        KeyCode::Enter => Some('\n'),
        KeyCode::Tab => Some('\t'),
        _ => None,
    }
}

impl WindowsKeyboard {
    /// Translates events that arrived together into those that other terminals would send.
    pub(super) fn translate(&mut self, burst: Vec<Event>) -> Vec<Event> {
        let events = Vec::from_iter(burst.into_iter().filter_map(|event| self.as_press(event)));
        let text: Option<String> = events.iter().map(|event| character(&event.as_key_event()?)).collect();
        // A key that is held down also sends many events at once, and is not a paste.
        let is_paste = |text: &String| events.len() >= SHORTEST_PASTE && text.chars().any(|it| !text.starts_with(it));
        text.filter(is_paste).map_or(events, |text| vec![Event::Paste(text)])
    }

    fn as_press(&mut self, event: Event) -> Option<Event> {
        let Event::Key(key) = event else { return Some(event) };
        let is_release = key.kind == KeyEventKind::Release;
        match key.code {
            KeyCode::Char(char) if !is_release => {
                self.down += usize::from(self.last.replace(char) != Some(char));
                self.has_seen_press = true;
            }
            KeyCode::Char(_) if self.down > 0 => (self.down, self.last) = (self.down - 1, None),
            // The first release may be of a key that was pressed in the shell.
            KeyCode::Char(char) if self.has_seen_press || !char.is_ascii() => return Some(Event::Key(key.code.into())),
            _ => {}
        }
        (!is_release).then_some(event)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(char: char, kind: KeyEventKind) -> Event {
        Event::Key(KeyEvent::new_with_kind(KeyCode::Char(char), KeyModifiers::NONE, kind))
    }

    fn strokes(text: &str) -> Vec<Event> {
        text.chars().flat_map(|char| [key(char, KeyEventKind::Press), key(char, KeyEventKind::Release)]).collect()
    }

    #[test]
    fn a_burst_of_text_is_a_paste_and_a_held_key_is_not() {
        let mut keyboard = WindowsKeyboard::default();
        let burst = [strokes("caf"), vec![key('é', KeyEventKind::Release)], strokes(" qx")].concat();
        assert_eq!(keyboard.translate(burst), [Event::Paste("café qx".into())]);
        assert_eq!(keyboard.translate(strokes("jjjj")), vec![key('j', KeyEventKind::Press); 4]);
    }

    #[test]
    fn only_a_release_without_a_press_is_an_alt_code() {
        let mut keyboard = WindowsKeyboard::default();
        let mut send = |char, kind| keyboard.translate(vec![key(char, kind)]);
        assert_eq!(send('x', KeyEventKind::Release), []);
        assert_eq!(send('!', KeyEventKind::Press).len(), 1);
        assert_eq!(send('1', KeyEventKind::Release), []);
        assert_eq!(send('€', KeyEventKind::Release), [key('€', KeyEventKind::Press)]);
    }
}
