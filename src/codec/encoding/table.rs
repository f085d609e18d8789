//! Multi-byte encodings that are defined by a table alone. They keep ASCII, and a lead byte determines the length of
//! its sequence.
//!
//! Each line of a table is a word, bytes in hex, and characters:
//!
//! | Word | Means |
//! | --- | --- |
//! | `run` | the first character has these bytes, and each further one the next last byte |
//! | `pair` | the bytes stand for these two characters |
//! | `write` | this character is encoded as these bytes, whatever they decode to |

use std::sync::OnceLock;

use super::{Fault, Reason, Step, UnitKind};

/// The result of looking up one byte in a node of the trie.
#[derive(Clone, Copy, Debug, Default)]
enum TrieEntry {
    #[default]
    Nothing,
    Char(char),
    /// An index into `pairs`.
    Pair(u16),
    /// An index into `nodes`, for the next byte.
    Node(u16),
}

/// A byte sequence as a big-endian number. None of its bytes is zero.
type Code = u32;

#[derive(Debug)]
pub(crate) struct Table {
    /// A trie of byte sequences. The first node is its root.
    nodes: Vec<[TrieEntry; 256]>,
    pairs: Vec<([char; 2], Code)>,
    /// For each first byte, the length of its sequences, or 0.
    lens: [u8; 256],
    /// Whether each byte occurs after the first byte of some sequence.
    trails: [bool; 256],
    /// Whether each byte occurs before the last byte of some sequence.
    leads: [bool; 256],
    /// The text of the table.
    lines: &'static str,
    /// The code of each code point, or 0 if it has none. It is built on first use.
    codes: OnceLock<Box<[Code]>>,
}

fn lines_of(table: &str) -> impl Iterator<Item = (&str, Code, &str)> {
    table.lines().filter_map(|line| {
        let (word, rest) = line.split_once(' ')?;
        let (code, text) = rest.split_once(' ')?;
        Some((word, Code::from_str_radix(code, 16).ok()?, text))
    })
}

fn push_code(code: Code, out: &mut Vec<u8>) {
    out.extend_from_slice(&code.to_be_bytes()[code.leading_zeros() as usize / 8..]);
}

impl Table {
    pub(super) fn parse(lines: &'static str) -> Self {
        let nodes = vec![[TrieEntry::Nothing; 256]];
        let pairs = Vec::new();
        let codes = OnceLock::new();
        let mut table = Self { nodes, pairs, lens: [0; 256], trails: [false; 256], leads: [false; 256], lines, codes };
        for (word, code, text) in lines_of(lines) {
            match (word, &Vec::from_iter(text.chars())[..]) {
                ("run", chars) => table.insert(code, chars.iter().copied().map(TrieEntry::Char)),
                ("pair", &[first, second]) => {
                    table.insert(code, [TrieEntry::Pair(table.pairs.len() as u16)].into_iter());
                    table.pairs.push(([first, second], code));
                }
                _ => {}
            }
        }
        // An unassigned sequence of three bytes may have any trail in its middle.
        if table.lens.iter().any(|len| *len > 2) {
            table.leads.iter_mut().zip(table.trails).for_each(|(is_lead, is_trail)| *is_lead |= is_trail);
        }
        table
    }

    /// Inserts `entries` at `code` and at the codes that follow it in its last byte.
    fn insert(&mut self, code: Code, entries: impl Iterator<Item = TrieEntry>) {
        let bytes = code.to_be_bytes().map(usize::from);
        let [start @ .., last] = &bytes[code.leading_zeros() as usize / 8..] else { return };
        let mut node = 0;
        for (index, &byte) in start.iter().enumerate() {
            if let TrieEntry::Nothing = self.nodes[node][byte] {
                self.nodes[node][byte] = TrieEntry::Node(self.nodes.len() as u16);
                self.nodes.push([TrieEntry::Nothing; 256]);
            }
            let TrieEntry::Node(next) = self.nodes[node][byte] else { return };
            node = next.into();
            self.leads[byte] = true;
            self.trails[byte] |= index > 0;
        }
        for (byte, entry) in (*last..256).zip(entries) {
            self.nodes[node][byte] = entry;
            self.trails[byte] |= !start.is_empty();
            self.lens[*start.first().unwrap_or(&byte)] = start.len() as u8 + 1;
        }
    }

    /// Returns whether a unit can go on after `byte`.
    #[cfg(feature = "program")]
    pub(super) fn is_lead(&self, byte: u8) -> bool {
        self.leads[usize::from(byte)]
    }

    #[inline]
    pub(super) fn step(&self, bytes: &[u8], at_eof: bool) -> Option<Step> {
        let first = *bytes.first()?;
        let wanted = match self.lens[usize::from(first)] {
            _ if first.is_ascii() => return Some(Step::char(1, first.into())),
            0 => return Some(Step::malformed(1, Reason::InvalidByte)),
            len => usize::from(len),
        };
        let mut entry = self.nodes[0][usize::from(first)];
        for index in 1..wanted {
            let Some(&byte) = bytes.get(index) else {
                return at_eof.then(|| Step::malformed(index, Fault::truncated(index, wanted)));
            };
            if !self.trails[usize::from(byte)] {
                return Some(Step::malformed(index, Fault::with_value(Reason::BadTrail, byte.into())));
            } else if let TrieEntry::Node(node) = entry {
                entry = self.nodes[usize::from(node)][usize::from(byte)];
            }
        }
        Some(match entry {
            TrieEntry::Char(char) => Step::char(wanted, char),
            TrieEntry::Pair(index) => {
                let ([first, second], _) = self.pairs[usize::from(index)];
                Step::of(wanted, UnitKind::TwoChars(first, second))
            }
            // A last byte that is ASCII is read again, so that a fault swallows no quote or separator.
            _ => Step::malformed(wanted - usize::from(bytes[wanted - 1].is_ascii()), Reason::Unassigned),
        })
    }

    pub(super) fn decode_run(&self, bytes: &[u8], out: &mut String) -> usize {
        let mut done = 0;
        while let Some(Step { len, kind: UnitKind::Char(char), .. }) = self.step(&bytes[done..], false) {
            out.push(char);
            done += len;
        }
        done
    }

    /// Returns the bytes that encode `char`, if there are any.
    pub(super) fn code(&self, char: char) -> Option<Code> {
        let reversed = || {
            let mut codes = Vec::from_iter(0..0x80);
            for (_, first, text) in lines_of(self.lines).filter(|(word, ..)| *word != "pair") {
                for (code, char) in (first..).zip(text.chars()) {
                    codes.resize(codes.len().max(char as usize + 1), 0);
                    codes[char as usize] = code;
                }
            }
            codes.into()
        };
        self.codes.get_or_init(reversed).get(char as usize).copied().filter(|code| *code != 0)
    }

    /// Returns how much of `text` was taken. A last character that may start a pair waits in `held` for the next.
    pub(super) fn encode(&self, held: &mut Option<char>, text: &str, out: &mut Vec<u8>) -> usize {
        for (index, char) in text.char_indices() {
            let pair = held.and_then(|first| self.pairs.iter().find(|(pair, _)| *pair == [first, char]));
            if let Some((_, code)) = pair {
                *held = None;
                push_code(*code, out);
                continue;
            }
            self.release(held, out);
            match self.code(char) {
                _ if char.is_ascii() => out.push(char as u8),
                None => return index,
                Some(_) if self.pairs.iter().any(|(pair, _)| pair[0] == char) => *held = Some(char),
                Some(code) => push_code(code, out),
            }
        }
        text.len()
    }

    /// Writes the character that [`Self::encode`] held back, if there is one.
    pub(super) fn release(&self, held: &mut Option<char>, out: &mut Vec<u8>) {
        if let Some(code) = held.take().and_then(|char| self.code(char)) {
            push_code(code, out);
        }
    }
}
