//! Finds mojibake in the values of a piece, escapes its remedies, and words its findings.

#[cfg(feature = "program")]
use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::lost::LossKind;
use super::{Explanation, Problem};
use crate::analysis::findings::explanation::quoted;
use crate::analysis::findings::finding::ProposedText;
use crate::analysis::findings::guard::escaping::quoted_cell;
use crate::analysis::findings::guess::GuessQuality;
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};
use crate::analysis::language::score;
use crate::analysis::mojibake::{Damage, Doubt, Evidence, Layer, Reading, Survey, has_bare_jis};
use crate::codec::encoding::{Encoding, Group};
use crate::codec::parallel;
use crate::format::syntax::{Quoting, Unescaped, Value};

pub(in crate::analysis::findings) const KIND: Descriptor = Descriptor::new(
    "mojibake",
    Severity::Error,
    RepairPolicy::ByDefault,
    "Text that was decoded wrongly and saved again",
);

/// Lists the values that may be damaged, each with its unescaped text if it has escapes.
fn suspects<'a>(text: &'a str, values: &'a [Value]) -> impl Iterator<Item = (&'a Value, Option<Unescaped>)> {
    let has_jis = has_bare_jis(text);
    let is_ascii = text.is_ascii();
    let may_hide = || memchr::memchr2(b'\\', b'&', text.as_bytes()).is_some();
    let values = if (!is_ascii || has_jis || may_hide()) && !is_mostly_holes(text) { values } else { &[] };
    values.iter().filter(|value| value.quoting != Quoting::Binary).filter_map(move |value| {
        let source = &text.as_bytes()[value.range.clone()];
        let is_suspect = has_jis || !source.is_ascii() || value.quoting.may_hide_text(source);
        is_suspect.then(|| (value, value.quoting.unescaped(&text[value.range.clone()])))
    })
}

/// Whether a long text is more U+FFFD than anything else, as binary data is. A search could only find nonsense there.
fn is_mostly_holes(text: &str) -> bool {
    const LONG: usize = 16 << 10;
    const SAMPLED: usize = 1 << 10;
    let is_mostly_replaced = |bytes: &[u8]| memchr::memmem::find_iter(bytes, "\u{FFFD}").count() * 3 * 2 > bytes.len();
    text.len() > LONG && is_mostly_replaced(&text.as_bytes()[..SAMPLED]) && is_mostly_replaced(text.as_bytes())
}

pub(in crate::analysis::findings) fn survey(survey: &mut Survey, text: &str, values: &[Value]) {
    let suspects = Vec::from_iter(suspects(text, values));
    survey.add(
        suspects.iter().map(|(value, plain)| {
            (value.field, plain.as_ref().map_or(&text[value.range.clone()], |plain| &plain.text))
        }),
    );
}

/// Splits plain text into parts of whole lines, which can be searched in parallel.
fn parts(text: &str, value: &Value) -> Vec<Value> {
    const PART: usize = 4 << 10;
    let mut parts = Vec::new();
    let mut start = value.range.start;
    let end = value.range.end;
    while start < end {
        let least = end.min(start + PART);
        let stop = memchr::memchr(b'\n', &text.as_bytes()[least..end]).map_or(end, |len| least + len + 1);
        parts.push(Value { range: std::mem::replace(&mut start, stop)..stop, ..value.clone() });
    }
    parts
}

/// Finds mojibake and the text that was lost in it, in order. It also returns how many bytes of `text` were searched,
/// which is all of them if the text is `finished`.
pub(in crate::analysis::findings) fn look(
    evidence: &Evidence,
    text: &str,
    values: &[Value],
    finished: bool,
    guess: Option<GuessQuality>,
) -> (Vec<Problem>, usize) {
    let values = match values {
        _ if evidence.is_empty() => return (Vec::new(), text.len()),
        [only] if only.quoting == Quoting::Unknown => &parts(text, only),
        _ => values,
    };
    let found = parallel::map(&Vec::from_iter(suspects(text, values)), text.len(), &|(value, plain)| {
        in_value(evidence, text, value, plain.as_ref(), finished, guess)
    });
    let settled = found.iter().map(|(_, settled)| *settled).min();
    let mut problems = Vec::with_capacity(found.iter().map(|(own, _)| own.len()).sum());
    found.into_iter().for_each(|(mut own, _)| problems.append(&mut own));
    (problems, settled.unwrap_or(text.len()))
}

fn in_value(
    evidence: &Evidence,
    text: &str,
    value: &Value,
    plain: Option<&Unescaped>,
    finished: bool,
    guess: Option<GuessQuality>,
) -> (Vec<Problem>, usize) {
    let mut problems = Vec::new();
    let mut settled = text.len();
    let read = plain.map_or(&text[value.range.clone()], |plain| &plain.text);
    let source_of = |index| value.range.start + plain.map_or(index, |plain| plain.source_of(index));
    let (found, len) = evidence.propose(value.field, read, finished || value.range.end < text.len());
    if len < read.len() && source_of(len) > 0 {
        settled = source_of(len);
    }
    let mut found = found.into_iter().filter(|it| is_credible(&read[it.span.clone()], &it.best().text)).peekable();
    let mut done = 0;
    let mut spans = Vec::new();
    while let Some(mut damage) = found.next() {
        if guess.is_some_and(|guess| guess.may_explain(damage.best().chain, evidence)) {
            damage.doubt = damage.doubt.or(Some(Doubt::MaybeUndamaged));
        }
        let free = done..found.peek().map_or(len, |next| next.span.start);
        done = damage.span.end;
        spans.push(damage.span.clone());
        let range = source_of(damage.span.start)..source_of(damage.span.end);
        let loss = loss(&damage, read, free)
            .map(|(span, loss)| Problem::new(source_of(span.start)..source_of(span.end), loss));
        let problem = problem(range, damage, text, value);
        problems.extend([problem].into_iter().chain(loss));
    }
    if evidence.is_misread_throughout(value.field) {
        let known = Vec::from_iter(problems.iter().filter(|it| it.kind() == Kind::Lost).map(|it| it.range.start));
        let ranges = leftovers(&read[..len], &spans).map(|span| source_of(span.start)..source_of(span.end));
        let new = ranges.filter(|range| known.binary_search(&range.start).is_err());
        problems.extend(new.map(|range| Problem::new(range, LossKind::Leftover)));
        problems.sort_by_key(|problem| problem.range.start);
    }
    (problems, settled)
}

/// Finds the remains of lost characters in a text that was misread throughout. These are letters outside the damaged
/// `spans` that look like lead bytes, on lines with no other letter outside ASCII. They cannot be repaired, but must be
/// reported.
fn leftovers<'a>(text: &'a str, spans: &'a [Range<usize>]) -> impl Iterator<Item = Range<usize>> + 'a {
    let gaps = std::iter::once(0)
        .chain(spans.iter().map(|span| span.end))
        .zip(spans.iter().map(|span| span.start).chain([text.len()]));
    let others = Vec::from_iter(gaps.filter(|(start, end)| start < end && !text[*start..*end].is_ascii()).flat_map(
        |(start, end)| {
            text[start..end].char_indices().filter(|(_, c)| !c.is_ascii()).map(move |(at, c)| (start + at, c))
        },
    ));
    let is_lead = move |&(at, c): &(usize, char)| match (
        text[..at].chars().next_back(),
        c,
        text[at + c.len_utf8()..].chars().next(),
    ) {
        // These are Portuguese in capitals, and a letter in quotes.
        (Some('A'..='Z'), 'Ã', None | Some('O' | 'E' | '\0'..='@')) => false,
        (Some(quote @ ('"' | '\'')), _, Some(next)) if next == quote => false,
        _ => matches!(c, 'Ã'..='Å' | 'â' | 'Ð' | 'Ñ' | 'Î' | 'Ï') && is_out_of_place(text, at, c),
    };
    let lines = others.chunk_by(|one, next| !text[one.0..next.0].contains(['\n', '\r']));
    let found = lines.filter(|line| line.iter().all(is_lead)).flatten().map(|(at, c)| *at..at + c.len_utf8());
    Vec::from_iter(found).into_iter()
}

/// Whether the word scores much worse than it would without the accent, as `Itâs` does and `gâteau` does not.
fn is_out_of_place(text: &str, at: usize, letter: char) -> bool {
    const MARGIN: f64 = 5.0;
    const REACH: usize = 12;
    let before = text[..at].bytes().rev().take(REACH).take_while(u8::is_ascii_alphabetic).count();
    let rest = &text[at + letter.len_utf8()..];
    let after = rest.bytes().take(REACH).take_while(u8::is_ascii_alphabetic).count();
    // Names start with such letters.
    if before == 0 && matches!(letter, 'Ä' | 'Å' | 'Î' | 'Ñ') && rest.starts_with(|c: char| c.is_ascii_lowercase())
    {
        return false;
    }
    let bits = |letter: char| score(&format!("{}{letter}{}", &text[at - before..at], &rest[..after])).bits;
    text[..at].ends_with(|c: char| c.is_ascii_lowercase()) && letter.is_uppercase()
        || bits(letter) > bits(letter.nfd().next().filter(char::is_ascii).unwrap_or('D')) + MARGIN
}

/// Rejects a remedy that adds NULs, or that turns pasted no-break spaces into symbols, however well it scores.
fn is_credible(damaged: &str, remedy: &str) -> bool {
    let is_only_spaced = damaged.chars().all(|char| char.is_ascii() || char == '\u{A0}') && !damaged.is_ascii();
    let gains_letters = || remedy.contains(|char: char| !char.is_ascii() && char.is_alphabetic());
    (!remedy.contains('\0') || damaged.contains('\0')) && (!is_only_spaced || gains_letters())
}

/// Finds what certain damage has destroyed: the holes in its reading, mojibake that stays in it, or a character of
/// which only the lead byte is left beside it. `free` is its span together with the text around that belongs to no
/// other damage.
fn loss(damage: &Damage, text: &str, free: Range<usize>) -> Option<(Range<usize>, LossKind)> {
    let (best, Range { start, end }) = (damage.is_sure().then(|| damage.best())?, damage.span.clone());
    let holes = best.holes().count();
    let is_leftover = |c: &char| !c.is_ascii() && best.chain.reads_lead_as(*c) && text[start..end].contains(*c);
    let before = text[free.start..start].chars().next_back().filter(is_leftover).map(|c| start - c.len_utf8()..start);
    let after = || text[end..free.end].chars().next().filter(is_leftover).map(|c| end..end + c.len_utf8());
    if holes > 0 {
        Some((start..end, LossKind::Holes(holes)))
    } else if best.has_remaining_damage() {
        Some((start..end, LossKind::Leftover))
    } else {
        before.or_else(after).map(|span| (span, LossKind::Leftover))
    }
}

fn problem(mut range: Range<usize>, mut damage: Damage, text: &str, value: &Value) -> Problem {
    let source = &text[range.clone()];
    let quoting = value.quoting;
    // A BOM that was misread along with the text is a stray one, unless it starts the text.
    let kept = if range.start == 0 { '\u{FEFF}'.len_utf8() } else { 0 };
    let best = &mut damage.readings[0];
    while let Some(at) = best
        .text
        .contains("\u{FEFF}")
        .then(|| best.text.rfind('\u{FEFF}'))
        .flatten()
        .filter(|at| *at >= kept && !best.chain.has_more)
    {
        best.text.remove(at);
    }
    let best = damage.best();
    let mut remedy = ProposedText::BestReading;
    let mut needs_quotes = false;
    let spares_signs = best.chain.spares_ascii() && !matches!(quoting, Quoting::Markup(_) | Quoting::Until(_));
    if quoting == Quoting::Unknown {
        let doubt = (!spares_signs && may_break_syntax(best, text, &range)).then_some(Doubt::Syntax);
        damage.doubt = damage.doubt.or(doubt);
    } else if !spares_signs && !quoting.keeps_signs(source, &best.text) || quoting.is_escaped_in(source) {
        let spelled = quoting.spelled(&best.text, source);
        (needs_quotes, remedy) = (spelled.is_none(), spelled.map_or(ProposedText::None, ProposedText::Text));
    }
    if damage.doubt == Some(Doubt::TooDeep) {
        remedy = ProposedText::None;
    }
    if needs_quotes {
        match quoted_cell(&range, &damage.best().text, text, value) {
            Some(cell) => (range, remedy) = (value.range.clone(), ProposedText::Text(cell)),
            None => damage.doubt = Some(Doubt::Syntax),
        }
    }
    Problem { remedy, is_sure: damage.is_sure(), ..Problem::new(range, Mojibake { damage, quoting }) }
}

/// Whether `reading` adds or removes punctuation that may have a meaning in an unknown syntax. That is harmless if the
/// damage has garbled the syntax too, or if the character was a trail byte and the line has no quotes or escapes.
fn may_break_syntax(reading: &Reading, text: &str, range: &Range<usize>) -> bool {
    let source = &text[range.clone()];
    if Quoting::Unknown.keeps_signs(source, &reading.text) {
        return false;
    }
    let before = text[..range.start].rsplit(['\n', '\r']).next().unwrap_or_default();
    let after = text[range.end..].split(['\n', '\r']).next().unwrap_or_default();
    let is_sign = |char: char| "\"'`\\|<".contains(char);
    let is_among_signs = before.contains(is_sign) || after.contains(is_sign);
    if reading.chain.layers().iter().all(|layer| layer.keeps_ascii()) {
        // Punctuation inside the span counts as much as the punctuation around it.
        let is_jis = reading.chain.layers()[0].written == Encoding::ISO_2022_JP;
        is_among_signs || !is_jis && (source.contains("\\\\") || reading.text.contains(is_sign))
    } else {
        is_among_signs
    }
}

/// A span of mojibake, in a value that is written with this quoting.
#[derive(Debug)]
pub(in crate::analysis::findings) struct Mojibake {
    pub damage: Damage,
    #[cfg_attr(not(feature = "program"), expect(dead_code, reason = "only a review spells other readings"))]
    pub quoting: Quoting,
}

impl Explanation for Mojibake {
    fn kind(&self) -> Kind {
        Kind::Mojibake
    }

    fn headline(&self, _: &Finding) -> String {
        let may_be_right = self.damage.doubt == Some(Doubt::MaybeUndamaged);
        format!("{}{}", if may_be_right { "perhaps " } else { "" }, self.damage.best().chain)
    }

    fn advice(&self, finding: &Finding) -> Advice {
        advice(finding, &self.damage)
    }

    #[cfg(feature = "program")]
    fn topic(&self, _: &Finding) -> Cow<'static, str> {
        if self.damage.is_sure() { self.damage.best().chain.plain().to_string().into() } else { "unsure".into() }
    }

    /// Mojibake that cannot be repaired at all is still damage.
    fn is_suspicion(&self, problem: &Problem) -> bool {
        !problem.is_sure && problem.remedy != ProposedText::None
    }
}

/// Says where a misreading usually comes from.
fn origin(Layer { written, read, .. }: Layer) -> &'static str {
    match read.group() {
        _ if written == Encoding::ISO_2022_JP => "a mail gateway or a filter that strips controls",
        _ if written.code_unit_len() > 1 => "UTF-16 that lost its BOM",
        Group::Dos => "a Windows console, or of names in a ZIP file",
        Group::Mac => "an older program on a Mac",
        _ if written.is_unicode() => "a program that assumes a legacy encoding unless it is told otherwise",
        _ => "a file opened on a system set up for another language",
    }
}

/// Finds the first run of damaged characters in which the last two of `texts` differ, and returns it from each text. If
/// the damage includes ASCII, it returns the first word that differs, or else the whole texts.
fn first_difference<const N: usize>(texts: [&str; N]) -> [&str; N] {
    let between = |is_break: fn(char) -> bool| {
        texts.iter().all(|text| text.matches(is_break).eq(texts[0].matches(is_break))).then_some(())?;
        let mut parts = texts.map(|text| text.split(is_break));
        let rows = std::iter::repeat_with(|| parts.each_mut().map(Iterator::next));
        let row = rows.take_while(|row| row[0].is_some()).find(|row| row[N - 2] != row[N - 1])?;
        Some(row.map(Option::unwrap_or_default))
    };
    between(|char| char.is_ascii()).or_else(|| between(|char| matches!(char, ' ' | ',' | ';' | '\t'))).unwrap_or(texts)
}

fn advice(finding: &Finding, damage: &Damage) -> Advice {
    let (damaged, Reading { text, chain }) = (finding.text(), damage.best());
    let [old, new] = first_difference([damaged, text]);
    let is_bom = new.starts_with('\u{FEFF}') || new.is_empty();
    let old = quoted(old);
    let new = if is_bom { "a BOM, U+FEFF,".into() } else { quoted(new) };
    let undo = |reading: &Reading| format!("`fix --undo {}`", reading.chain.argument());
    let best = undo(damage.best());
    let (story, commands) = match (damage.doubt, damage.readings.get(1)) {
        (None, _) if chain.has_more => (
            format!(
                "{old} was {new} until it was decoded wrongly and saved again, over and over. Typical of a program that \
                 misreads its own files."
            ),
            "`fix` undoes every layer.".into(),
        ),
        (None, _) => (
            format!(
                "{old} was {new} until it was decoded wrongly and saved again. Typical of {}.",
                chain.layers().last().copied().map(origin).unwrap_or_default()
            ),
            format!("`fix` undoes {}.", if damage.best().holes().next().is_some() { "what it can" } else { "it" }),
        ),
        (Some(Doubt::CloseReadings), Some(second)) => {
            let [old, one, other] = first_difference([damaged, text, &second.text]).map(quoted);
            (
                format!("{old} was either {one} or {other}."),
                format!("So `fix` leaves it: {best} gives the first, and {} the second.", undo(second)),
            )
        }
        (Some(Doubt::TooDeep), _) => {
            (format!("{old} has more layers than can be undone."), "So `fix` leaves it.".into())
        }
        (Some(Doubt::Syntax), _) if finding.offer().is_none() => (
            format!("{old} was {new}, which cannot be written in this place."),
            "`fix --syntax text --unsure` repairs it anyway.".into(),
        ),
        (Some(Doubt::Syntax), _) => (
            format!("{old} was {new}, but that adds or removes a quote, a backslash or a delimiter."),
            "So `fix` leaves it. Name the file's syntax with `fix --syntax`, or repair it with `fix --unsure`.".into(),
        ),
        _ => (
            format!("{old} may have been {}, or may be intended.", new.trim_end_matches(',')),
            format!(
                "So `fix` leaves it. `fix --unsure` repairs it{}.",
                if chain.is_exact() { format!(", and so does {best}") } else { String::new() }
            ),
        ),
    };
    Advice::new(story, commands)
}
