//! UTF-7 (RFC 2152): ASCII, with UTF-16 in base64 between `+` and `-`.
//!
//! A base64 byte belongs to the character that holds its first bit.

use super::utf16::is_high_surrogate;
use super::{Fault, Reason, State, Step, UnitKind, join_surrogates};

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const RUN_START: State = State::Base64 { bits: 0, count: 0 };

/// Returns the six bits that a base64 byte carries.
pub(super) fn sextet(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' => Some(62),
        b'/' => Some(63),
        _ => None,
    }
}

pub(super) fn step(state: State, bytes: &[u8], at_eof: bool) -> Option<Step> {
    let first = *bytes.first()?;
    match (state, first) {
        (State::Base64 { bits, count }, _) if sextet(first).is_some() => {
            base64_step(Bits { value: bits.into(), count, read: 0 }, bytes, at_eof)
        }
        (State::Base64 { .. }, b'-') => Some(Step::of(1, UnitKind::Shift)),
        (_, b'+') => match bytes.get(1) {
            None if !at_eof => None,
            Some(b'-') => Some(Step::char(2, '+')),
            Some(&next) if sextet(next).is_none() => Some(Step::malformed(1, Reason::BadEscape)),
            _ => Some(Step::of(1, UnitKind::Shift).then(RUN_START)),
        },
        (_, ..0x80) => Some(Step::char(1, first.into())),
        _ => Some(Step::malformed(1, Reason::InvalidByte)),
    }
}

/// Bits taken from the first `read` bytes and not yet used.
#[derive(Clone, Copy)]
struct Bits {
    value: u32,
    count: u8,
    read: usize,
}

impl Bits {
    /// Returns the next code unit, or `None` if the run or the bytes end first.
    fn code_unit(&mut self, bytes: &[u8]) -> Option<u16> {
        while self.count < 16 {
            self.value = self.value << 6 | u32::from(sextet(*bytes.get(self.read)?)?);
            self.count += 6;
            self.read += 1;
        }
        self.count -= 16;
        let unit = self.value >> self.count;
        self.value &= (1 << self.count) - 1;
        Some(unit as u16)
    }

    fn state(self) -> State {
        State::Base64 { bits: self.value as u8, count: self.count }
    }
}

/// Decodes one character inside a base64 run. `bits` are those that the previous character left over.
fn base64_step(mut bits: Bits, bytes: &[u8], at_eof: bool) -> Option<Step> {
    let needs_more_input = |bits: Bits| bits.read == bytes.len() && !at_eof;
    let Some(first) = bits.code_unit(bytes) else {
        let wanted = bits.read + usize::from(16 - bits.count).div_ceil(6);
        return (!needs_more_input(bits))
            .then(|| Step::malformed(bits.read, Fault::truncated(bits.read, wanted)).then(RUN_START));
    };
    let mut char = char::from_u32(first.into());
    if is_high_surrogate(first.into()) {
        let mut ahead = bits;
        match ahead.code_unit(bytes) {
            None if needs_more_input(ahead) => return None,
            second => char = second.and_then(|low| join_surrogates(first, low)),
        }
        if char.is_some() {
            bits = ahead;
        }
    }
    let Some(char) = char else {
        return Some(Step::malformed(bits.read, Fault::lone_surrogate(first)).then(bits.state()));
    };
    if bits.value != 0 {
        if needs_more_input(bits) {
            return None;
        }
        // The bits that pad the end of a run must be zero.
        if bytes.get(bits.read).copied().and_then(sextet).is_none() {
            return Some(Step::malformed(bits.read, Reason::BadEscape).then(RUN_START));
        }
    }
    Some(Step::char(bits.read, char).then(bits.state()))
}

/// Returns whether `char` is written as itself, outside a base64 run.
fn is_direct(char: char) -> bool {
    matches!(char, '\t' | '\n' | '\r' | ' '..='}') && !matches!(char, '+' | '\\')
}

pub(super) fn encode(state: &mut State, text: &str, out: &mut Vec<u8>) {
    for char in text.chars() {
        if is_direct(char) {
            let needs_minus = char == '-' || sextet(char as u8).is_some();
            close_run(state, needs_minus, out);
            out.push(char as u8);
            continue;
        }
        let (mut value, mut count) = match *state {
            State::Base64 { bits, count } => (u32::from(bits), count),
            _ if char == '+' => {
                out.extend(b"+-");
                continue;
            }
            _ => {
                out.push(b'+');
                (0, 0)
            }
        };
        for &mut unit in char.encode_utf16(&mut [0; 2]) {
            value = value << 16 | u32::from(unit);
            count += 16;
            while count >= 6 {
                count -= 6;
                out.push(ALPHABET[(value >> count & 0x3F) as usize]);
            }
            value &= (1 << count) - 1;
        }
        *state = State::Base64 { bits: value as u8, count };
    }
}

/// Ends the current base64 run, if there is one, by writing its leftover bits.
pub(super) fn close_run(state: &mut State, with_minus: bool, out: &mut Vec<u8>) {
    if let State::Base64 { bits, count } = std::mem::take(state) {
        out.extend((count > 0).then(|| ALPHABET[usize::from(bits << (6 - count))]));
        out.extend(with_minus.then_some(b'-'));
    }
}
