//! ISO-2022-JP: seven-bit bytes whose meaning is set by escape sequences.
//!
//! As in Python and iconv, escapes may follow each other, and controls pass in every state without resetting it.

use super::{Cjk, Fault, Reason, State, Step, UnitKind};

pub(super) const ESC: u8 = 0x1B;

/// A character set other than ASCII that an escape can select.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Charset {
    Roman,
    Katakana,
    Kanji1978,
    Kanji1983,
}

const ESCAPES: [(&[u8; 3], State); 5] = [
    (b"\x1B(B", State::Initial),
    (b"\x1B(J", State::Shifted(Charset::Roman)),
    (b"\x1B(I", State::Shifted(Charset::Katakana)),
    (b"\x1B$@", State::Shifted(Charset::Kanji1978)),
    (b"\x1B$B", State::Shifted(Charset::Kanji1983)),
];

impl Charset {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Roman => "JIS X 0201 Roman",
            Self::Katakana => "JIS X 0201 katakana",
            Self::Kanji1978 => "JIS X 0208-1978",
            Self::Kanji1983 => "JIS X 0208",
        }
    }
}

impl State {
    /// The ISO-2022-JP escape that leads to this state.
    pub(crate) fn escape(self) -> &'static [u8; 3] {
        ESCAPES.iter().find(|(_, state)| *state == self).unwrap_or(&ESCAPES[0]).0
    }
}

/// The state that the escape at the start of `bytes` selects.
pub(super) fn escape_at(bytes: &[u8]) -> Option<State> {
    ESCAPES.iter().find(|(escape, _)| bytes.starts_with(*escape)).map(|(_, state)| *state)
}

pub(super) fn step(state: State, bytes: &[u8], at_eof: bool) -> Option<Step> {
    let first = *bytes.first()?;
    let step = match (state, first) {
        (_, ESC) => match escape_at(bytes) {
            Some(selected) => return Some(Step::of(3, UnitKind::Shift).then(selected)),
            None if !at_eof && ESCAPES.iter().any(|(escape, _)| escape.starts_with(bytes)) => return None,
            None => Step::malformed(1, Reason::BadEscape),
        },
        (_, 0x80..) => Step::malformed(1, Reason::InvalidByte),
        (State::Shifted(Charset::Roman), b'\\') => Step::char(1, '¥'),
        (State::Shifted(Charset::Roman), b'~') => Step::char(1, '‾'),
        (State::Shifted(Charset::Katakana), 0x21..=0x5F) => Step::char(1, char::from_u32(0xFF40 + u32::from(first))?),
        (State::Shifted(Charset::Katakana), 0x60..=0x7E) => Step::malformed(1, Reason::Unassigned),
        (State::Shifted(Charset::Kanji1978 | Charset::Kanji1983), 0x21..=0x7E) => match bytes.get(1) {
            // EUC-JP is the same set with the high bits on.
            Some(&trail @ 0x21..=0x7E) => Cjk::EucJp.step(&[first | 0x80, trail | 0x80], true)?,
            Some(&trail) => Step::malformed(1, Fault::spelling(Reason::BadTrail, trail.into())),
            None if at_eof => Step::malformed(1, Fault::truncated(1, 2)),
            None => return None,
        },
        _ => Step::char(1, first.into()),
    };
    Some(step.then(state))
}

pub(super) fn decode_run(state: State, bytes: &[u8], out: &mut String) -> usize {
    match state {
        State::Initial => {
            let plain = encoding_rs::Encoding::iso_2022_jp_ascii_valid_up_to(bytes);
            out.push_str(super::utf8::valid_prefix(&bytes[..plain]));
            plain
        }
        State::Shifted(Charset::Kanji1978 | Charset::Kanji1983) => {
            let mut high = [0; 256];
            let run = bytes.iter().take_while(|byte| (0x21..=0x7E).contains(*byte));
            let len = high.iter_mut().zip(run).map(|(slot, byte)| *slot = byte | 0x80).count();
            Cjk::EucJp.decode_run(&high[..len], out)
        }
        _ => 0,
    }
}

pub(super) fn shift_to(state: &mut State, wanted: State, out: &mut Vec<u8>) {
    if std::mem::replace(state, wanted) != wanted {
        out.extend(wanted.escape());
    }
}

/// Returns how much of `text` was written. ESC itself does not fit: a reader would obey it.
pub(super) fn encode(state: &mut State, text: &str, out: &mut Vec<u8>) -> usize {
    for (index, char) in text.char_indices() {
        match char {
            '\x1B' => return index,
            '\0'..='\x7F' => {
                shift_to(state, State::Initial, out);
                out.push(char as u8);
            }
            '¥' | '‾' => {
                shift_to(state, State::Shifted(Charset::Roman), out);
                out.push(if char == '¥' { b'\\' } else { b'~' });
            }
            _ => {
                let euc = Cjk::EucJp.packed_bytes(char).map(u32::to_le_bytes);
                let Some([lead @ 0xA1..=0xFE, trail, ..]) = euc else { return index };
                shift_to(state, State::Shifted(Charset::Kanji1983), out);
                out.extend([lead & 0x7F, trail & 0x7F]);
            }
        }
    }
    text.len()
}
