//! Decodes bytes in memory, by passing them to the codec of their [`Encoding`].
//!
//! Each codec has two paths. `step` decodes one unit and explains any fault. `decode_run` decodes many valid characters
//! at once, which is much faster. The bulk functions here alternate between the two.

use encoding_rs::DecoderResult;

use super::{Codec, Encoding, Fault, State, Step, Unit, utf7, utf8, utf16, utf32};

/// The first malformed sequence in bytes that had to be valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("byte {offset}: {fault}")]
#[non_exhaustive]
pub struct DecodeError {
    /// Where it starts.
    pub offset: usize,
    /// What is wrong with it.
    pub fault: Fault,
}

/// The units of a byte slice, from [`Encoding::units`].
#[derive(Clone, Debug)]
pub struct Units<'a> {
    encoding: Encoding,
    state: State,
    offset: u64,
    rest: &'a [u8],
    at_eof: bool,
}

impl Units<'_> {
    /// Returns the offset of the next unit, and the state in which it will be read.
    pub(crate) fn position(&self) -> (u64, State) {
        (self.offset, self.state)
    }
}

impl Iterator for Units<'_> {
    type Item = Unit;

    #[inline]
    fn next(&mut self) -> Option<Unit> {
        let step = self.encoding.step(self.state, self.rest, self.at_eof)?;
        let unit = step.at(self.offset, self.state);
        self.state = step.next;
        self.offset = unit.end();
        self.rest = &self.rest[step.len..];
        Some(unit)
    }
}

impl Encoding {
    /// Returns the unit at the start of `bytes`. `None` if there are no bytes, or if more are needed and may still
    /// come.
    #[inline]
    pub(crate) fn step(self, state: State, bytes: &[u8], at_eof: bool) -> Option<Step> {
        match self.codec() {
            Codec::Utf8(dialect) => utf8::step(dialect, bytes, at_eof),
            Codec::Utf16 { order, pairs } => utf16::step(order, pairs, bytes, at_eof),
            Codec::Utf32 { order } => utf32::step(order, bytes, at_eof),
            Codec::Utf7 => utf7::step(state, bytes, at_eof),
            Codec::SingleByte => self.code_page()?.step(bytes),
            Codec::Cjk(cjk) => cjk.step(bytes, at_eof),
            Codec::Table => self.table().step(bytes, at_eof),
            #[cfg(feature = "program")]
            Codec::Phrases => self.phrases()?.step(bytes, at_eof),
            Codec::Shifting(scheme) => scheme.step(state, bytes, at_eof),
        }
    }

    /// Returns every character, shift sequence and fault in `bytes`, in order.
    pub fn units(self, bytes: &[u8]) -> Units<'_> {
        self.units_from(0, State::Initial, bytes, true)
    }

    /// Returns the units of `bytes`, which stand at `offset` of a longer input. Unless `at_eof`, a cut one is held
    /// back.
    pub(crate) fn units_from(self, offset: u64, state: State, bytes: &[u8], at_eof: bool) -> Units<'_> {
        Units { encoding: self, state, offset, rest: bytes, at_eof }
    }

    /// Returns the text of `bytes`, or their first fault. A BOM is kept, as U+FEFF.
    pub fn decode(self, bytes: &[u8]) -> Result<String, DecodeError> {
        let mut text = String::new();
        let (offset, faulty) = self.decode_valid(&mut State::Initial, bytes, true, &mut text);
        match faulty.and_then(|step| step.at(0, State::Initial).fault()) {
            Some(fault) => Err(DecodeError { offset, fault }),
            None => Ok(text),
        }
    }

    /// Returns the text of `bytes`, with U+FFFD for each malformed unit.
    pub fn decode_lossy(self, bytes: &[u8]) -> String {
        let mut text = String::new();
        self.decode_marking(&mut State::Initial, bytes, true, &mut text, |_, _| {});
        text
    }

    /// Decodes in bulk, with U+FFFD for each fault. `on_fault` gets the index of that U+FFFD in `out`, and the unit
    /// with an offset relative to `bytes`. Returns the number of bytes used. Unless `at_eof` is set, an incomplete last
    /// unit is left.
    pub(crate) fn decode_marking(
        self,
        state: &mut State,
        bytes: &[u8],
        at_eof: bool,
        out: &mut String,
        mut on_fault: impl FnMut(usize, Unit),
    ) -> usize {
        let mut done = 0;
        loop {
            let (valid_len, faulty) = self.decode_valid(state, &bytes[done..], at_eof, out);
            done += valid_len;
            let Some(step) = faulty else { return done };
            on_fault(out.len(), step.at(done as u64, *state));
            out.push(char::REPLACEMENT_CHARACTER);
            *state = step.next;
            done += step.len;
        }
    }

    /// Decodes in bulk, up to a fault, an incomplete unit or the end. Returns the number of bytes used, and the step of
    /// the fault that follows them, if there is one.
    pub(crate) fn decode_valid(
        self,
        state: &mut State,
        bytes: &[u8],
        at_eof: bool,
        out: &mut String,
    ) -> (usize, Option<Step>) {
        // A run has a cost of its own, so among dense faults stepping is faster.
        const STEPS_BEFORE_RUNS: usize = 4;
        const RUN_LEN: usize = 16 << 10;
        let mut done = 0;
        let mut steps = 0;
        while let Some(step) = self.step(*state, &bytes[done..], at_eof) {
            let unit = step.at(0, *state);
            if unit.fault().is_some() {
                return (done, Some(step));
            }
            out.extend(unit.chars());
            *state = step.next;
            done += step.len;
            steps += 1;
            if steps >= STEPS_BEFORE_RUNS {
                done += self.decode_run(*state, &bytes[done..bytes.len().min(done + RUN_LEN)], out);
            }
        }
        (done, None)
    }

    /// Appends some of the valid characters at the start of `bytes`, by the codec's fastest method. It stops before any
    /// change of state. Returns the number of bytes used, which may be 0.
    fn decode_run(self, state: State, bytes: &[u8], out: &mut String) -> usize {
        match self.codec() {
            Codec::Utf8(dialect) => utf8::decode_run(dialect, bytes, out),
            Codec::Utf16 { order, pairs } => utf16::decode_run(order, pairs, bytes, out),
            Codec::Utf32 { order } => utf32::decode_run(order, bytes, out),
            Codec::Utf7 => 0,
            #[cfg(feature = "program")]
            Codec::Phrases => 0,
            Codec::SingleByte => self.code_page().map_or(0, |page| page.decode_run(bytes, out)),
            Codec::Cjk(cjk) => cjk.decode_run(bytes, out),
            Codec::Table => self.table().decode_run(bytes, out),
            Codec::Shifting(scheme) => scheme.decode_run(state, bytes, out),
        }
    }

    /// Returns the start of `bytes` as text without a copy, if this is UTF-8: up to the first fault or cut unit.
    pub(crate) fn borrow_text(self, bytes: &[u8]) -> Option<&str> {
        (self.codec() == Codec::Utf8(utf8::Dialect::Standard)).then(|| utf8::valid_prefix(bytes))
    }
}

/// Decodes with encoding_rs up to a fault, and returns the number of bytes used. The bytes are passed as the last
/// input, so that an incomplete unit becomes a fault whose start is known.
pub(super) fn decode_with_encoding_rs(
    encoding: &'static encoding_rs::Encoding,
    bytes: &[u8],
    out: &mut String,
) -> usize {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let Some(room) = decoder.max_utf8_buffer_length_without_replacement(bytes.len()) else { return 0 };
    out.reserve(room);
    match decoder.decode_to_string_without_replacement(bytes, out, true) {
        (DecoderResult::Malformed(bad, after), read) => read - usize::from(after) - usize::from(bad),
        (_, read) => read,
    }
}
