//! Restores sequences of misread UTF-8 that were altered afterwards.
//!
//! The descriptions of the alterations are inverted into a table, which says what bytes a piece of text may have been. The
//! language model then chooses among the characters that those bytes can spell, and leaving the text as it is.

use std::collections::HashMap;
use std::sync::OnceLock;

use foldhash::fast::FixedState;

use unicode_normalization::char::is_combining_mark;

use super::UndoContext;
use super::utf8::{MAX_SEQUENCE_LEN, decode, intact_sequence, sequence_len};
use crate::analysis::language::{Scorer, rough_bits};
use crate::analysis::mojibake::LOST_CHAR;
use crate::analysis::mojibake::alteration::{Alteration, Alterations};
use crate::analysis::mojibake::draft::{DraftChar, push};
use crate::analysis::mojibake::misfit::is_misfit;
use crate::analysis::mojibake::misreader::{MAX_MISREADERS, Misreader};

/// The cost in bits of each altered sequence. The first one of a line also pays the rarity of its alteration.
const PER_SEQUENCE: u8 = 2;
/// The cost of each known byte of a lost character. Without it, marking text as lost would be a cheap way to drop it.
const PER_WASTED_BYTE: u8 = 3;
/// The extra cost in bits of leaving a possible sequence unrepaired. It is charged once for each other misread sequence in
/// the line, up to `TELLING_SEQUENCES` times.
const LEFT_ALONE: f32 = 3.5;
const TELLING_SEQUENCES: usize = 4;
/// The best character must beat every other by this many bits. Otherwise it is marked as lost.
const CLEAR_CHOICE: f32 = 4.0;
/// The extra cost of taking a small ASCII letter for a simplified symbol, if the result is not a known word.
const UNLIKELY: f32 = 20.0;
/// The highest cost of a character that is restored although nothing else in the line is like it.
const MAX_RARITY: f32 = 17.0;
/// How many characters on each side are scored when one is chosen.
const CONTEXT: usize = 12;
/// A byte that no longer has a value. It is never valid in UTF-8.
const UNKNOWN_BYTE: u8 = 0xFF;

/// One way in which an alteration gives `text` for a byte.
struct AlteredByte {
    text: Vec<char>,
    byte: u8,
    alteration: Alteration,
}

/// The alterations of one code page, inverted.
#[derive(Default)]
struct InverseTable {
    by_first_char: HashMap<char, Vec<AlteredByte>, FixedState>,
    /// For each character, the alterations that would not have left it in the text.
    ruled_out_by: HashMap<char, Alterations, FixedState>,
    /// Whether a lead byte can be lost, and whether a continuation byte can.
    loses_leads: bool,
    loses_continuations: bool,
}

impl InverseTable {
    fn of(reader: &'static Misreader) -> &'static Self {
        static TABLES: [OnceLock<InverseTable>; MAX_MISREADERS] = [const { OnceLock::new() }; MAX_MISREADERS];
        TABLES[reader.index].get_or_init(|| {
            let mut table = Self::default();
            let may_happen =
                |it: &Alteration| reader.is_western() || it.is_lossy() || *it == Alteration::FlattenedSpaces;
            for alteration in Alteration::ALL.into_iter().filter(may_happen) {
                for byte in 0x80..=0xF4 {
                    let is_unassigned = reader.encoding.code_page().is_some_and(|page| page.char(byte).is_none());
                    table.add(byte, reader.char(byte), alteration);
                    if is_unassigned {
                        table.add(byte, LOST_CHAR, alteration);
                    }
                }
            }
            table
        })
    }

    fn add(&mut self, byte: u8, c: char, alteration: Alteration) {
        for outcome in alteration.outcomes(c) {
            // A soft hyphen is sometimes dropped with the controls, and sometimes not.
            if alteration.is_total() && c != '\u{AD}' {
                let ruled_out = self.ruled_out_by.entry(c).or_default();
                *ruled_out = ruled_out.with(alteration);
            }
            let text = Vec::from_iter(outcome.chars());
            let Some(&first) = text.first() else {
                *(if byte < 0xC0 { &mut self.loses_continuations } else { &mut self.loses_leads }) = true;
                continue;
            };
            let byte = if alteration.is_lossy() { UNKNOWN_BYTE } else { byte };
            let entries = self.by_first_char.entry(first).or_default();
            if !entries.iter().any(|entry| entry.byte == byte && entry.text == text) {
                entries.push(AlteredByte { text, byte, alteration });
            }
        }
    }
}

/// The bytes of a sequence, as far as they have been parsed.
#[derive(Clone, Copy, Default)]
struct PartialSequence {
    bytes: [u8; MAX_SEQUENCE_LEN],
    len: usize,
    /// The number of characters that stand for these bytes.
    chars_taken: usize,
    intact_bytes: u8,
    /// The one alteration that is assumed for this sequence.
    alteration: Option<Alteration>,
}

impl PartialSequence {
    /// Returns the sequence with one more byte, if that can come next.
    fn with(mut self, byte: u8, chars_taken: usize, alteration: Option<Alteration>) -> Option<Self> {
        let is_lead = self.len == 0 || self.len == MAX_SEQUENCE_LEN / 2 && self.bytes[0] == 0xED;
        let fits = byte == UNKNOWN_BYTE
            || if is_lead { sequence_len(&[byte]).is_some() } else { (0x80..0xC0).contains(&byte) };
        if !fits || self.alteration.zip(alteration).is_some_and(|(one, other)| one != other) {
            return None;
        }
        self.bytes[self.len] = byte;
        self.len += 1;
        self.chars_taken += chars_taken;
        self.intact_bytes += u8::from(alteration.is_none());
        self.alteration = self.alteration.or(alteration);
        Some(self)
    }

    fn is_complete(&self) -> bool {
        self.len >= sequence_len(&self.bytes[..self.len]).unwrap_or(2)
    }

    /// Returns its character, which is U+FFFD if a byte is unknown.
    fn char(&self) -> Option<char> {
        let bytes = &self.bytes[..self.len];
        if bytes.contains(&UNKNOWN_BYTE) { Some(LOST_CHAR) } else { decode(bytes).filter(|c| !c.is_control()) }
    }
}

/// Returns whether `text` cannot follow a Latin letter without a space.
fn starts_new_word(text: &[DraftChar]) -> bool {
    match [0, 1].map(|at| text.get(at).map_or(' ', |it| it.c)) {
        ['0'..='9' | '(' | '[' | '{' | '$' | '#' | '@' | '=' | '+' | '&', _] | ['-' | '.', '0'..='9'] => true,
        ['"' | '\'', second] => second.is_alphanumeric(),
        _ => false,
    }
}

/// The altered sequences of one line.
pub(super) struct AlteredSequences<'a> {
    line: &'a [DraftChar],
    reader: &'a Misreader,
    table: &'a InverseTable,
    context: UndoContext<'a>,
    ruled_out: Alterations,
    /// A bit for each lead byte that has a continuation byte after it somewhere in the line.
    leads: u64,
    /// The number of such pairs, and of the altered sequences so far.
    sequences: usize,
    /// The alterations that have been assumed so far.
    pub used: Alterations,
}

impl<'a> AlteredSequences<'a> {
    pub(super) fn new(line: &'a [DraftChar], reader: &'static Misreader, context: UndoContext<'a>) -> Self {
        let table = InverseTable::of(reader);
        let mut ruled_out = Alterations::NONE;
        let mut leads = 0;
        let mut sequences = if context.expected == Alterations::NONE { 0 } else { 2 };
        for (at, first) in line.iter().enumerate().filter(|(_, it)| !it.c.is_ascii()) {
            ruled_out = ruled_out.with(table.ruled_out_by.get(&first.c).copied().unwrap_or_default());
            if let (Some(lead @ 0xC2..), Some(0x80..0xC0)) =
                (reader.code(first.c), line.get(at + 1).and_then(|next| reader.code(next.c)))
            {
                leads |= 1 << (lead - 0xC0);
                sequences += 1;
            }
        }
        // Outside the Western code pages, a few pairs occur by chance in any text.
        if !reader.is_western() && 5 * sequences < line.iter().filter(|it| !it.c.is_ascii()).count() {
            ruled_out = Alterations::ALL;
        }
        // Most alterations are made for people to read the text, so they come after the last misreading.
        if context.depth > 0 {
            ruled_out = Alteration::ALL
                .into_iter()
                .filter(|it| it.is_total() || *it == Alteration::Simplified)
                .fold(ruled_out, Alterations::with);
        }
        Self { line, reader, table, context, ruled_out, leads, sequences, used: Alterations::NONE }
    }

    /// Appends the character for an altered sequence at the start of `rest` to `undone`, if that reads better than `rest`
    /// does. Returns how many characters it replaces.
    pub(super) fn restore(&mut self, rest: &[DraftChar], undone: &mut Vec<DraftChar>) -> Option<usize> {
        // This test only saves time. In a line without misread sequences, an accented letter next to an ASCII letter is
        // taken to be undamaged.
        let is_plain = !matches!(rest[0].c, 'A' | 'Ã') && rest.iter().take(2).any(|it| it.c.is_ascii_alphabetic());
        if self.ruled_out == Alterations::ALL
            || is_plain
                && self.sequences == 0
                && !rest.get(1).is_some_and(|it| matches!(it.c, '€' | '\u{300}'..'\u{330}'))
        {
            return None;
        }
        let mut sequences = Vec::new();
        self.parse(rest, PartialSequence::default(), &mut sequences);
        let longest = sequences.iter().map(|(sequence, _)| sequence.chars_taken).max()?;

        let mut start = Scorer::expecting(*self.context.languages);
        push(&mut start, &undone[undone.len().saturating_sub(CONTEXT)..]);
        start.take_word_counts();
        let (after, is_cut) = self.text_after(&rest[longest..]);
        let bits_with = |first: &[DraftChar], kept: &[DraftChar]| {
            let mut scorer = start.clone();
            let lost_bits = push(&mut scorer, &[first, kept, &after].concat());
            if is_cut {
                scorer.push_gap()
            } else {
                scorer.push(' ')
            }
            (scorer.bits() as f32 + lost_bits, scorer.take_word_counts())
        };
        let mut choices = Vec::from_iter(sequences.iter().map(|(sequence, restored)| {
            let (bits, counts) = bits_with(&[*restored], &rest[sequence.chars_taken..longest]);
            // A letter such as the `o` of `º` is far more often itself, so it only counts as a symbol in a known word.
            let eats_letter = sequence.alteration == Some(Alteration::Simplified)
                && rest[sequence.chars_taken - 1].c.is_ascii_lowercase();
            let doubt = if eats_letter && counts.known == 0 { UNLIKELY } else { 0.0 };
            (bits + doubt + f32::from(restored.assumed), sequence, *restored)
        }));
        choices.sort_by(|one, other| one.0.total_cmp(&other.0));

        let (bits, mut sequence, mut restored) = choices[0];
        let (bits_if_left, counts) = bits_with(&[], &rest[..longest]);
        let around = [undone.last(), rest.first(), rest.get(1)].map(|it| it.map_or(' ', |it| it.c));
        let is_latin_letter = sequence.chars_taken == 1 && sequence.bytes[0] <= 0xC5;
        let is_quoted = around[0] == around[2] && matches!(around[0], '"' | '\'');
        let is_alone = !around[0].is_alphabetic() && !around[2].is_alphabetic();
        if is_quoted || is_latin_letter && is_alone && restored.c == LOST_CHAR {
            return None;
        }
        // The other sequences are no reason to change a Latin letter that is in a real word, or that fits where it stands.
        let fits = counts.known > 0 || !is_misfit(around) && around[0].is_ascii() && around[2].is_ascii();
        let others = if is_latin_letter && fits { 0 } else { self.sequences.min(TELLING_SEQUENCES) };
        if bits > bits_if_left + LEFT_ALONE * others as f32 {
            return None;
        }
        let is_rival = |other: &DraftChar| other.c != restored.c && (other.c != LOST_CHAR || self.used.is_lossy());
        let rival = choices.iter().find(|(other_bits, _, other)| is_rival(other) && *other_bits < bits + CLEAR_CHOICE);
        if let Some(&(_, other_sequence, other)) = rival.filter(|_| restored.c != LOST_CHAR) {
            // Either nothing is known of the character, or too little to choose.
            (sequence, restored) = if other.c == LOST_CHAR {
                (other_sequence, other)
            } else {
                (sequence, DraftChar { c: LOST_CHAR, ..restored })
            };
            restored.alterations = restored.alterations.with(Alteration::Replaced);
        }
        self.sequences += usize::from(restored.c != LOST_CHAR);
        self.used = self.used.with(restored.alterations);
        undone.push(restored);
        Some(sequence.chars_taken)
    }

    /// Finds every way to complete `sequence` with the start of `rest` (a depth-first search), each with its character.
    fn parse(&self, rest: &[DraftChar], sequence: PartialSequence, found: &mut Vec<(PartialSequence, DraftChar)>) {
        if sequence.is_complete() {
            return found.extend(self.restored(rest, &sequence).map(|restored| (sequence, restored)));
        }
        let next = &rest[sequence.chars_taken..];
        let first = next.first().map(|first| first.c);
        let mut go_on = |longer: Option<PartialSequence>| {
            if let Some(longer) = longer.filter(|it| it.alteration.is_none_or(|it| !self.ruled_out.has(it))) {
                self.parse(rest, longer, found);
            }
        };
        let intact = first.and_then(|c| self.reader.code(c)).and_then(|byte| sequence.with(byte as u8, 1, None));
        go_on(intact.filter(|it| it.bytes[it.len - 1] != UNKNOWN_BYTE));
        let entries = first.and_then(|c| self.table.by_first_char.get(&c)).into_iter().flatten();
        for entry in
            entries.filter(|entry| next.iter().map(|it| it.c).take(entry.text.len()).eq(entry.text.iter().copied()))
        {
            // A program that simplifies a symbol does so everywhere.
            let is_kept = || self.line.iter().any(|it| it.c == self.reader.char(entry.byte));
            // A no-break space may have merged with a space after it. It has if a number or a bracket comes next.
            let may_merge = entry.alteration == Alteration::FlattenedSpaces && self.may_merge(&sequence);
            let merged =
                sequence.with(entry.byte, 0, Some(entry.alteration)).filter(|it| may_merge && it.is_complete());
            let must_merge = merged.is_some() && starts_new_word(&next[1..]);
            go_on(merged);
            if !must_merge && (entry.alteration != Alteration::Simplified || !is_kept()) {
                go_on(sequence.with(entry.byte, entry.text.len(), Some(entry.alteration)));
            }
        }
        let may_be_dropped = if sequence.len == 0 { self.table.loses_leads } else { self.table.loses_continuations };
        if may_be_dropped && intact.is_none() {
            go_on(sequence.with(UNKNOWN_BYTE, 0, Some(Alteration::Dropped)));
        }
    }

    /// Returns whether a no-break space that ends `sequence` may have merged with a real space after it. This is only
    /// assumed for `à` (C3 A0), which often ends a word. It is ruled out if two spaces follow that lead byte anywhere in
    /// the line.
    fn may_merge(&self, sequence: &PartialSequence) -> bool {
        let lead = self.reader.char(sequence.bytes[0]);
        sequence.bytes[0] == 0xC3 && !self.line.windows(3).any(|three| three.iter().map(|it| it.c).eq([lead, ' ', ' ']))
    }

    /// Returns the character of a complete sequence with its cost, unless too little is left of it to be believed.
    fn restored(&self, rest: &[DraftChar], sequence: &PartialSequence) -> Option<DraftChar> {
        let alteration = sequence.alteration.filter(|_| sequence.chars_taken > 0)?;
        let is_credible = match alteration {
            Alteration::Dropped => sequence.intact_bytes > 1 || self.may_stand_alone(sequence.bytes[0]),
            Alteration::Replaced => sequence.intact_bytes > 0,
            // Undamaged text can spell some rare character in these ways too easily.
            _ => {
                sequence.char().map(|c| rough_bits(c) < MAX_RARITY && !is_combining_mark(c))?
                    || self.is_usual_lead(sequence.bytes[0])
                    || self.used.has(alteration)
            }
        };
        let mut restored = DraftChar::made_from(&rest[..sequence.chars_taken], sequence.char()?, self.context.depth);
        let is_new = !self.used.with(self.context.expected).has(alteration);
        restored.alterations = restored.alterations.with(alteration);
        restored.assumed = PER_SEQUENCE
            + u8::from(is_new) * alteration.rarity()
            + u8::from(alteration.is_lossy()) * PER_WASTED_BYTE * sequence.intact_bytes;
        is_credible.then_some(restored)
    }

    /// Returns whether other sequences show that `lead` on its own may be what is left of a character.
    fn may_stand_alone(&self, lead: u8) -> bool {
        let has_others = self.leads != 0 || self.context.expected.has(Alteration::Dropped);
        match lead {
            UNKNOWN_BYTE => self.leads != 0,
            // These start the accented Latin letters.
            0xC3..=0xC5 if self.reader.is_western() => has_others,
            _ => self.is_usual_lead(lead),
        }
    }

    /// Returns whether the line has sequences of the same script as `lead`. The lead bytes of one script are adjacent.
    fn is_usual_lead(&self, lead: u8) -> bool {
        let neighbours = if matches!(lead, 0xC3..=0xC5) { 0b11_1000 } else { 0b11 << ((lead - 0xC0) & !1) };
        self.leads & neighbours != 0
    }

    /// Returns the first characters of `rest` with their intact sequences undone, up to the end of the next word. Also
    /// returns whether that stops early, at something that may be another altered sequence.
    fn text_after(&self, mut rest: &[DraftChar]) -> (Vec<DraftChar>, bool) {
        let mut after = Vec::with_capacity(CONTEXT);
        while let Some(first) = rest.first().filter(|first| first.c != ' ' || after.is_empty()) {
            let (c, len) = intact_sequence(rest, self.reader).unwrap_or((first.c, 1));
            let may_be_altered =
                len == 1 && !c.is_ascii() && (self.leads != 0 || rest.get(1).is_some_and(|it| !it.c.is_ascii()));
            if after.len() == CONTEXT || may_be_altered {
                return (after, true);
            }
            after.push(DraftChar { c, ..*first });
            rest = &rest[len..];
        }
        (after, false)
    }
}
