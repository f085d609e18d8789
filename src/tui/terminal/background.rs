//! Asking the terminal for the colour of its background, without waiting for it.
//!
//! The libraries for this block until the reply comes, and lose the keys that are typed meanwhile. Here the reply, which
//! crossterm takes for Alt-] and a run of keys, is picked out of the ordinary input whenever it comes.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::output::ScreenOutput;
use crate::tui::input::event::InputEvent;
use crate::tui::input::key::Key;

const QUERY: &str = "\x1B]11;?\x1B\\";
const REPLY_START: &str = "11;";
const MAX_REPLY_LEN: usize = 64;
/// How long to wait for the reply before exiting. Otherwise it would be typed into the shell.
const TIMEOUT: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(super) struct BackgroundQuery {
    /// When the query was sent, until its reply has come.
    asked_at: Option<Instant>,
    /// The part of the reply that has arrived so far.
    reply: Option<String>,
}

impl BackgroundQuery {
    pub(super) fn start() -> io::Result<Self> {
        // These terminals would print the query, or have only 16 colours.
        let is_simple = std::env::var("TERM").is_ok_and(|term| term == "linux" || term.starts_with("vt"));
        if is_simple || cfg!(windows) {
            return Ok(Self::default());
        }
        ScreenOutput.write_all(QUERY.as_bytes())?;
        Ok(Self { asked_at: Some(Instant::now()), reply: None })
    }

    /// How much longer the reply is worth waiting for.
    pub(super) fn time_left(&self) -> Option<Duration> {
        TIMEOUT.checked_sub(self.asked_at?.elapsed())
    }

    /// Passes `event` on, unless it is part of the reply. The reply's last part becomes an event with the colour.
    pub(super) fn filter(&mut self, event: InputEvent) -> Option<InputEvent> {
        match (self.reply.take(), &event) {
            (None, InputEvent::Key(Key::Alt(']'))) if self.asked_at.is_some() => self.reply = Some(String::new()),
            (Some(reply), InputEvent::Key(Key::Alt('\\') | Key::Ctrl('g'))) => {
                self.asked_at = None;
                return is_dark(&reply).map(|is_dark| InputEvent::Background { is_dark });
            }
            (Some(mut reply), InputEvent::Key(Key::Char(char))) => {
                reply.push(*char);
                let may_be_ours = REPLY_START.starts_with(&reply) || reply.starts_with(REPLY_START);
                self.reply = Some(reply).filter(|reply| may_be_ours && reply.len() < MAX_REPLY_LEN);
                return self.reply.is_none().then_some(event);
            }
            _ => return Some(event),
        }
        None
    }
}

/// Whether a reply such as `11;rgb:1e1e/1e1e/2e2e` names a dark colour. A channel has one to four digits.
fn is_dark(reply: &str) -> Option<bool> {
    let channel = |digits: &str| {
        let value = u16::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 4)?;
        Some(f64::from(value) / f64::from((1_u32 << (4 * digits.len())) - 1))
    };
    let channels: Vec<f64> = reply.split_once(':')?.1.split('/').map(channel).collect::<Option<_>>()?;
    let [red, green, blue] = *channels.first_chunk()?;
    Some(0.299 * red + 0.587 * green + 0.114 * blue < 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reply_is_picked_out_of_the_keys() {
        let filtered = |reply: &str, end: Key| {
            let mut background_query = BackgroundQuery { asked_at: Some(Instant::now()), reply: None };
            let keys = [Key::Char('j'), Key::Alt(']')]
                .into_iter()
                .chain(reply.chars().map(Key::Char))
                .chain([end, Key::Char('k')]);
            Vec::from_iter(keys.filter_map(|key| background_query.filter(InputEvent::Key(key))))
        };
        let [j, k] = ['j', 'k'].map(|char| InputEvent::Key(Key::Char(char)));
        let around = |is_dark| [j.clone(), InputEvent::Background { is_dark }, k.clone()];
        assert_eq!(filtered("11;rgb:1e1e/1E1E/2e2e", Key::Alt('\\')), around(true));
        assert_eq!(filtered("11;rgba:fd/f6/e3/ff", Key::Ctrl('g')), around(false));
        assert_eq!(filtered("11;?", Key::Ctrl('g')), [j.clone(), k.clone()]);
        assert_eq!(filtered("j", Key::Char('k')), [j.clone(), j, k.clone(), k]);
    }
}
