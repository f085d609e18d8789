//! The finding `escaped`: text outside ASCII that is hidden in escapes, such as `%C3%A9` or `&#233;`.
//!
//! [`run`] decodes a run of escapes, [`mime`] handles the forms of mail, and [`wording`] has the messages. This file
//! decides whether a run hides text, and in which encoding.

mod mime;
mod run;
mod wording;

use super::cursor::{TextCursor, is_mark};
use super::{Problem, Rule};
use crate::analysis::findings::Severity;
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::legacy::LegacyGuesser;
use crate::analysis::language::score;
use crate::codec::encoding::Encoding;
use run::EscapeRun;
use wording::{EscapeStyle, Escaped, Hidden};

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "escaped",
    Severity::Warning,
    RepairPolicy::OnRequest,
    "Characters outside ASCII hidden in escapes",
)
.found_by(Rule {
    // The first two bytes of the escapes to examine, such as `%C3`, `=C3`, `=?`, `\xC3`, `\303` and `&#233;`.
    pairs: &[(b'%', b"289ABCDEFabcdefu"), (b'=', b"189ABCDEF?"), (b'\\', b"23uUx"), (b'&', b"#AENae")],
    ..Rule::of(|_| false, |place, context| context.escapes.look(place, &mut context.problems))
});

/// Escaped text is called mojibake if it scores this many bits better with the mojibake undone.
const MOJIBAKE_MARGIN: f64 = 4.0;

/// Looks at the escapes of one piece of text, in order.
pub(super) struct Escapes<'a> {
    legacy: &'a mut LegacyGuesser,
    /// The end of the last run. No run may start before it.
    floor: usize,
    /// What the text's mail headers say. It is filled in when it is first needed.
    headers: Option<mime::Headers>,
}

impl<'a> Escapes<'a> {
    pub(super) fn new(legacy: &'a mut LegacyGuesser) -> Self {
        Self { legacy, floor: 0, headers: None }
    }

    /// Checks the escapes at `place`, and returns where the next may start.
    fn look(&mut self, place: TextCursor<'_>, problems: &mut Vec<Problem>) -> usize {
        if let Some(found) = mime::encoded_words(place, self.legacy).or_else(|| Some(vec![mime::shifted_run(place)?])) {
            self.floor = found.last().map_or(self.floor, |last| last.range.end);
            problems.extend(found);
            return self.floor;
        }
        let Some(run) = style_at(place).and_then(|style| EscapeRun::around(place, style, self.floor)) else {
            return place.at + 1;
        };
        self.floor = run.range.end;
        if run.style == EscapeStyle::Percent && mime::is_in_extended_parameter(place) {
            return self.floor;
        }
        let cause = |content| Escaped { style: run.style, content, is_in_link: run::is_in_url(place) };
        if let Some(half) = run.lone_surrogate {
            problems.push(Problem::new(run.range.clone(), cause(Hidden::LoneSurrogate(half))));
        } else if let Some((content, text)) = self.decode_run(&run, place.moved_to(run.range.start)) {
            problems.push(Problem::with_remedy(run.range.clone(), cause(content), text));
        }
        self.floor
    }

    /// Decodes `run`, if it hides anything worth showing.
    fn decode_run(&mut self, run: &EscapeRun, start: TextCursor<'_>) -> Option<(Hidden, String)> {
        if matches!(run.style, EscapeStyle::CodePoint | EscapeStyle::Reference) {
            if let Some((read, bytes)) = misread_utf8(run, start) {
                return Some((Hidden::Mojibake(read), bytes.to_text(start, Encoding::UTF_8)?));
            }
            return Some((Hidden::Text, run.to_text(start, Encoding::UTF_8)?));
        }
        if run.is_utf8() {
            return Some((Hidden::Text, run.to_text(start, Encoding::UTF_8)?));
        }
        let encoding = self.legacy_encoding(run, start)?;
        Some((Hidden::Legacy(encoding), run.to_text(start, encoding)?))
    }

    /// Guesses the legacy encoding of escaped bytes. `%E9` and `=E9` also occur by chance, and `\xE9` in binary data,
    /// so they count only inside words.
    fn legacy_encoding(&mut self, run: &EscapeRun, start: TextCursor<'_>) -> Option<Encoding> {
        let is_quoted_printable = run.style == EscapeStyle::QuotedPrintable;
        if is_quoted_printable
            && let Some(declared) = self.headers.get_or_insert_with(|| mime::Headers::of(start.text)).charset()
            && declared.decode(&run.bytes).is_ok()
        {
            return Some(declared);
        }
        let head = &start.text[start.around(|char| char.is_ascii_alphabetic()).start..start.at];
        let end = start.moved_to(run.range.end);
        let tail = &end.text[end.at..end.around(|char| char.is_ascii_alphabetic()).end];
        let words = [head.as_bytes(), &run.bytes, tail.as_bytes()].concat();
        let letters = words.iter().filter(|byte| byte.is_ascii_lowercase()).count();
        let high = run.high_bytes();
        let is_wordlike = match run.style {
            // `key=AB` is far commoner than mail without its headers.
            EscapeStyle::QuotedPrintable
                if !self.headers.as_ref().is_some_and(|headers| headers.is_quoted_printable) =>
            {
                high >= 2 && run.has_adjacent_escapes() || high >= 3 && letters >= 3 * high
            }
            EscapeStyle::Bytes => letters >= 3 && !head.is_empty() && !tail.is_empty(),
            EscapeStyle::BytesLiteral => letters >= 3 || high >= 6,
            // In `%defaults%`, `%de` starts the name of a variable, and is not the byte DE.
            _ => !run::has_lettered_escape(&start.text[run.range.clone()]) && (letters >= 3 || high >= 4),
        };
        let has_letter = |encoding: &Encoding| {
            encoding
                .decode_lossy(&run.bytes)
                .contains(|char: char| !char.is_ascii() && char.is_alphabetic() && !is_mark(char))
        };
        self.legacy.of_words(&words, is_wordlike).filter(has_letter)
    }
}

/// Returns the style of the escape at `place`, if it may stand for more than ASCII.
fn style_at(place: TextCursor<'_>) -> Option<EscapeStyle> {
    let is_high = |digit: &u8| matches!(digit, b'8' | b'9' | b'A'..=b'F' | b'a'..=b'f');
    let backslashes = || place.before().bytes().rev().take_while(|byte| *byte == b'\\').count();
    Some(match place.rest().as_bytes() {
        [b'%', b'2', b'5', high, low, ..] if is_high(high) && low.is_ascii_hexdigit() => EscapeStyle::PercentTwice,
        [b'%', b'u', ..] => EscapeStyle::CodePoint,
        [b'%', high, low, ..] if is_high(high) && low.is_ascii_hexdigit() => EscapeStyle::Percent,
        [b'=', high, ..] if is_high(high) => EscapeStyle::QuotedPrintable,
        [b'&', b'#', ..] | [b'&', b'A' | b'E' | b'N' | b'a' | b'e', ..] => EscapeStyle::Reference,
        [b'\\', ..] if backslashes() % 2 == 1 => return None,
        [b'\\', b'u' | b'U', ..] => EscapeStyle::CodePoint,
        [b'\\', b'x', high, ..] if is_high(high) => EscapeStyle::Bytes,
        [b'\\', b'2' | b'3', ..] => EscapeStyle::Bytes,
        _ => return None,
    })
}

/// Undoes escaped mojibake, such as `&#195;&#169;` for `é`. Maps the characters back to bytes of ISO-8859-1 or windows-1252.
/// Returns that encoding and the bytes, if they are UTF-8 that scores clearly better.
fn misread_utf8(run: &EscapeRun, start: TextCursor<'_>) -> Option<(Encoding, EscapeRun)> {
    let (read, bytes) = [Encoding::ISO_8859_1, Encoding::WINDOWS_1252]
        .into_iter()
        .find_map(|read| Some((read, run.as_read_in(read)?)))?;
    let head = &start.text[start.around(|char| char.is_ascii_alphabetic()).start..start.at];
    let bits = |bytes: &[u8]| Some(score(&format!("{head}{}", std::str::from_utf8(bytes).ok()?)).bits);
    (bits(&bytes.bytes)? + MOJIBAKE_MARGIN < bits(&run.bytes)?).then_some((read, bytes))
}
