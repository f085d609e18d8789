//! The encoding that a `.tbl` file defines, with keys of several bytes and texts of several characters.
//!
//! The longest match wins, both in reading and in writing. A control code's parameter bytes are written after its label
//! as `<$42>`, the notation for raw bytes that script inserters use.

use std::collections::{BTreeMap, HashMap};

use super::phrase::{Phrase, TblEntry};
use super::tbl_file;
use super::{MAX_UNIT_LEN, Reason, Step, TableError, UnitKind};

/// The length of `<$42>`.
const PARAMETER_TEXT_LEN: usize = 5;

/// What is known about a key, or about the first bytes of one.
#[derive(Debug, Default)]
struct KeyPrefix {
    entry: Option<&'static TblEntry>,
    starts_longer_key: bool,
}

#[derive(Debug)]
pub(crate) struct Phrases {
    /// Of several entries with one key, this has the first.
    by_key: HashMap<Vec<u8>, KeyPrefix, foldhash::fast::FixedState>,
    /// Of several entries with one text, this has the first.
    by_text: BTreeMap<&'static str, &'static TblEntry>,
    /// For each byte value, the most bytes of the same unit that are known to follow it.
    reach: [usize; 256],
}

/// Reads the `<$42>` notation of `count` bytes at the start of `text`.
fn parse_parameters(text: &str, count: usize) -> Option<Vec<u8>> {
    let parse = |index: usize| {
        let written = text.get(index * PARAMETER_TEXT_LEN..(index + 1) * PARAMETER_TEXT_LEN)?;
        let digits = written.strip_prefix("<$")?.strip_suffix('>').filter(|digits| !digits.starts_with('+'))?;
        u8::from_str_radix(digits, 16).ok()
    };
    (0..count).map(parse).collect()
}

impl Phrases {
    pub(super) fn parse(table: &str) -> Result<Self, TableError> {
        let mut phrases = Self { by_key: HashMap::default(), by_text: BTreeMap::new(), reach: [0; 256] };
        // Like their encoding, the entries live until the program ends.
        for entry in &*tbl_file::parse(table)?.leak() {
            phrases.insert(entry);
        }
        Ok(phrases)
    }

    fn insert(&mut self, entry: &'static TblEntry) {
        let key = &entry.key;
        for len in 1..=key.len() {
            let is_whole = len == key.len();
            let prefix = self.by_key.entry(key[..len].into()).or_default();
            prefix.starts_longer_key |= !is_whole;
            // A later entry for the same key would be read back as the first one, so it is not written either.
            if is_whole && prefix.entry.is_none() {
                prefix.entry = Some(entry);
                if !entry.text.is_empty() {
                    self.by_text.entry(&entry.text).or_insert(entry);
                }
            }
            let reach = &mut self.reach[usize::from(key[len - 1])];
            *reach = if is_whole { entry.parameter_count } else { 1 }.max(*reach);
        }
    }

    /// Returns whether a unit certainly starts after `before`, which has the preceding [`MAX_UNIT_LEN`] bytes or all.
    pub(super) fn is_boundary_after(&self, before: &[u8]) -> bool {
        let mut nearest_first = before.iter().rev().take(MAX_UNIT_LEN).enumerate();
        nearest_first.all(|(bytes_after, byte)| self.reach[usize::from(*byte)] <= bytes_after)
    }

    pub(super) fn step(&self, bytes: &[u8], at_eof: bool) -> Option<Step> {
        bytes.first()?;
        let mut longest = None;
        for len in 1..=bytes.len() {
            let Some(prefix) = self.by_key.get(&bytes[..len]) else { break };
            longest = prefix.entry.or(longest);
            if !prefix.starts_longer_key {
                break;
            }
            if len == bytes.len() && !at_eof {
                return None;
            }
        }
        let Some(entry) = longest else { return Some(Step::malformed(1, Reason::Unassigned)) };
        let len = entry.key.len() + entry.parameter_count;
        let Some(given) = bytes.get(entry.key.len()..len) else {
            return at_eof.then(|| Step::malformed(bytes.len(), super::Fault::truncated(bytes.len(), len)));
        };
        let kind = match entry.text.parse() {
            _ if entry.text.is_empty() => UnitKind::Shift,
            Ok(only) if given.is_empty() => UnitKind::Char(only),
            _ => {
                let parameters = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
                UnitKind::Phrase(Phrase { entry, parameters })
            }
        };
        Some(Step::of(len, kind))
    }

    fn starts_longer_text(&self, text: &str) -> bool {
        let after = (std::ops::Bound::Excluded(text), std::ops::Bound::Unbounded);
        self.by_text.range::<str, _>(after).next().is_some_and(|(next, _)| next.starts_with(text))
    }

    /// Returns the length and the bytes of the longest entry that starts `text`, and whether more text could change that.
    fn longest(&self, text: &str) -> (Option<(usize, Vec<u8>)>, bool) {
        let mut found = None;
        let mut awaits_parameters = false;
        for end in text.char_indices().map(|(start, c)| start + c.len_utf8()) {
            if let Some(entry) = self.by_text.get(&text[..end]) {
                let len = end + entry.parameter_count * PARAMETER_TEXT_LEN;
                awaits_parameters |= len > text.len();
                if let Some(parameters) = parse_parameters(&text[end..], entry.parameter_count) {
                    found = Some((len, [&entry.key[..], &parameters].concat()));
                }
            }
            if !self.starts_longer_text(&text[..end]) {
                return (found, awaits_parameters);
            }
        }
        (found, true)
    }

    /// Returns how much of `text` is encoded the same way whatever follows it. The length ends on an entry, and stops
    /// growing at `enough`.
    pub(crate) fn decided_len(&self, text: &str, enough: usize) -> usize {
        let mut done = 0;
        while let (found, false) = self.longest(&text[done..])
            && done < enough
        {
            done = found.map_or(text.ceil_char_boundary(done + 1), |(len, _)| done + len);
        }
        done
    }

    /// Encodes `text`, and returns how much of it was written.
    ///
    /// It stops where two keys in a row would spell a longer key, and so be read back as other text. `open` holds the
    /// last bytes that could still do so, each with the length of its own key.
    pub(super) fn encode(&self, open: &mut Vec<(Vec<u8>, usize)>, text: &str, out: &mut Vec<u8>) -> usize {
        let mut done = 0;
        while let (Some((len, key)), _) = self.longest(&text[done..]) {
            let is_misread = |(bytes, own): &(Vec<u8>, usize)| {
                self.step(&[&bytes[..], &key].concat(), true).is_some_and(|step| step.len != *own)
            };
            if open.iter().any(is_misread) {
                break;
            }
            open.push((Vec::new(), key.len()));
            open.iter_mut().for_each(|(bytes, _)| bytes.extend(&key));
            open.retain(|(bytes, _)| self.step(bytes, false).is_none());
            out.extend(key);
            done += len;
        }
        done
    }
}

#[cfg(test)]
mod tests {
    use crate::codec::encoding::Encoding;

    const GAME: &str = "; a game\n80=あ\n81=い\n82= \n8500=勇者\n85=カ\n00=!\nA0=the\nA1=t\nA2==\n*FE\n/FF=[end]\n";

    fn load(table: &str) -> Result<Encoding, String> {
        Encoding::from_table_file("game", table).map_err(|error| error.to_string())
    }

    #[test]
    fn the_longest_match_wins_both_ways() {
        let game = load(GAME).unwrap();
        let bytes = b"\x80\x82\x85\0\x85\x81\xA0\xA1\xA2\xFE\xFF\x85";
        assert_eq!(game.decode(bytes).unwrap(), "あ 勇者カいthet=\n[end]カ");
        assert_eq!(game.encode("あ 勇者カいthet=\n[end]カ").unwrap(), bytes);
        assert_eq!(game.decode_lossy(b"\x80\x99\x81"), "あ\u{FFFD}い");
    }

    #[test]
    fn control_codes_take_their_parameter_bytes_both_ways() {
        let lines = "41=A\n$F0=<color>,1\n02:2=[name]\n$F1=[box],x=%D,y=$%X\n$F2=1\n!F8=[KANA],1\n!F9=[ITEM],0\n!7F\n";
        let table = load(lines).unwrap();
        let bytes = b"\xF0AA\x02\xF0\0\xF1\x01\x02\xF2\xFF\xF8A\xF9A";
        let text = "<color><$41>A[name]<$F0><$00>[box]<$01><$02><$F2><$FF>[KANA]<$41>[ITEM]A";
        assert_eq!(table.decode(bytes).unwrap(), text);
        assert_eq!(table.encode(text).unwrap(), bytes);
        assert_eq!(table.encode("A<color>A").unwrap_err().index, 1);
        assert_eq!(table.decode_lossy(b"A\x02A"), "A\u{FFFD}");
        let starts = Vec::from_iter(table.units(bytes).map(|unit| unit.offset as usize));
        assert!(
            (0..bytes.len()).filter_map(|index| table.last_anchor(bytes, 0..=index)).all(|at| starts.contains(&at))
        );
    }

    #[test]
    fn the_first_of_two_entries_or_tables_wins_and_an_empty_text_gives_nothing() {
        let table = load("@MAIN\n41=A\n42=B\n42=C\n80=\n@KANA\n43=あ\n").unwrap();
        assert_eq!(table.decode_lossy(b"A\x80BC"), "AB\u{FFFD}");
        assert!(table.encode("C").is_err());
    }

    #[test]
    fn writes_no_bytes_that_would_read_as_another_text() {
        assert_eq!(load(GAME).unwrap().encode("カ!").unwrap_err().index, 3);
    }

    #[test]
    fn a_bad_line_gets_its_number_and_its_fault() {
        for (table, message) in [
            ("80=a\n8G=b", "line 2: expected bytes in hex such as 85A0 before the =, found `8G`"),
            ("80=a\r\n\r\n801=b", "line 3: `801` must have two digits for each byte, and at most 8 bytes"),
            ("80=a\n$81=<x>,8", "line 2: a key and its parameters may have at most 8 bytes together"),
            ("80=a\n81:x=b", "line 2: expected a number of bytes after the :"),
            ("My table\n80=a", "line 1: expected HEX=text, found `My table`"),
        ] {
            assert_eq!(load(table).unwrap_err(), message);
        }
    }

    #[test]
    fn the_other_format_may_have_an_equals_sign_in_a_comment() {
        assert_eq!(load("# a=b\n0x01 0x003D # =\n").unwrap().decode(b"\x01").unwrap(), "=");
    }
}
