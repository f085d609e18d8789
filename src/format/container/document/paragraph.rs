//! Joins the text nodes of a paragraph or a cell into one text, and maps a repair of that text back onto the nodes.
//!
//! Formatting can split a paragraph anywhere, even in the middle of a garbled character. Each repaired character goes into
//! the node in which its garbled form started, so it keeps that node's formatting.

use std::fmt::Display;
use std::ops::Range;

use super::xml::{MAX_NODE_LEN, TextNode};
use crate::format::container::{ContainerError, NewValue, Result};

/// How the text of a node is written, beyond the rules of XML.
#[derive(Clone, Copy, Default)]
pub(super) struct NodeStyle {
    /// Whether `_x0081_` stands for U+0081, as it does in a workbook.
    pub has_underscore_escapes: bool,
    /// Where to add `xml:space="preserve"`, if the reader would otherwise drop spaces at the ends of the node.
    pub preserve_space_at: Option<u64>,
    /// The character that the node stands for, if it is an element. A repair can keep or delete it, but not write into it.
    pub element_for: Option<char>,
}

struct Run {
    /// The offset of the node's text in the XML.
    offset: u64,
    raw: Vec<u8>,
    is_cdata: bool,
    style: NodeStyle,
}

/// One character of a paragraph, or one byte that is not valid UTF-8.
struct StoredChar {
    /// `None` for an invalid byte.
    char: Option<char>,
    /// Where it starts in the paragraph's text.
    index: usize,
    run: usize,
    /// Where it is written in its run.
    raw: Range<usize>,
}

impl Run {
    /// Returns the character of the reference or escape at the start of `rest`, and the length of that.
    fn escape(&self, rest: &[u8]) -> Option<(char, usize)> {
        let from_digits = |digits: &str, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
        match rest {
            _ if let Some(char) = self.style.element_for => Some((char, rest.len())),
            [b'&', ..] if !self.is_cdata => {
                let len = rest.iter().take(34).position(|byte| *byte == b';')? + 1;
                let reference = std::str::from_utf8(&rest[..len]).ok()?;
                let char = if let Some(digits) = reference[..len - 1].strip_prefix("&#x") {
                    from_digits(digits, 16)?
                } else if let Some(digits) = reference[..len - 1].strip_prefix("&#") {
                    from_digits(digits, 10)?
                } else {
                    html_escape::decode_html_entities(reference).parse().ok()?
                };
                Some((char, len))
            }
            [b'_', b'x', _, _, _, _, b'_', ..] if self.style.has_underscore_escapes => {
                Some((from_digits(std::str::from_utf8(&rest[2..6]).ok()?, 16)?, 7))
            }
            _ => None,
        }
    }

    /// Lists the characters, each with the place where it is written. An invalid byte is `None`.
    fn chars(&self) -> impl Iterator<Item = (Option<char>, Range<usize>)> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let rest = &self.raw[start..];
            let literal = rest[..rest.len().min(4)].utf8_chunks().next()?.valid().chars().next();
            let (char, len) = match self.escape(rest) {
                Some((char, len)) => (Some(char), len),
                None => (literal, literal.map_or(1, char::len_utf8)),
            };
            start += len;
            Some((char, start - len..start))
        })
    }

    /// Appends `char` to `raw`, escaped as this run requires.
    fn write(&self, char: char, raw: &mut Vec<u8>) -> Result<(), &'static str> {
        match char {
            '\0'..='\x08' | '\x0B'..='\x1F' | '\u{FFFE}' | '\u{FFFF}' => {
                return Err("XML cannot hold the repaired text");
            }
            ']' | '>' if self.is_cdata => return Err("the repaired text might end its CDATA section"),
            '&' if !self.is_cdata => raw.extend(b"&amp;"),
            '<' if !self.is_cdata => raw.extend(b"&lt;"),
            '>' => raw.extend(b"&gt;"),
            _ => raw.extend(char.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        Ok(())
    }
}

/// A range of a member's XML, and the bytes that replace it.
pub(super) type XmlEdit = (Range<u64>, Vec<u8>);

/// The text of a paragraph or a cell, and the text nodes that it was joined from.
#[derive(Default)]
pub(super) struct Paragraph {
    text: Vec<u8>,
    runs: Vec<Run>,
    /// The bytes that `runs` take in memory.
    size: usize,
}

impl Paragraph {
    pub(super) fn text(&self) -> &[u8] {
        &self.text
    }

    fn push(&mut self, node: &TextNode<'_>, style: NodeStyle) {
        let run = Run { offset: node.offset, raw: node.raw.to_vec(), is_cdata: node.is_cdata, style };
        if style.element_for.is_none() && memchr::memchr2(b'&', b'_', &run.raw).is_none() {
            self.text.extend(&run.raw);
        } else {
            for (char, raw) in run.chars() {
                match char {
                    Some(char) => self.text.extend(char.encode_utf8(&mut [0; 4]).as_bytes()),
                    None => self.text.extend(&run.raw[raw]),
                }
            }
        }
        self.size += run.raw.len() + size_of::<Run>();
        self.runs.push(run);
    }

    /// Returns the run at `index` or, if that is an element, the last text before it, or else the first text after it.
    fn nearest_text_run(&self, index: usize) -> Option<usize> {
        (0..=index).rev().chain(index..self.runs.len()).find(|run| self.runs[*run].style.element_for.is_none())
    }

    fn stored_chars(&self) -> Vec<StoredChar> {
        let mut index = 0;
        let mut stored = Vec::new();
        for (run, node) in self.runs.iter().enumerate() {
            for (char, raw) in node.chars() {
                stored.push(StoredChar { char, index, run, raw });
                index += char.map_or(1, char::len_utf8);
            }
        }
        stored
    }

    /// Returns the edits that make `change` in the XML, in order. An error says why the change cannot be made.
    pub(super) fn replacements(&self, change: &NewValue) -> Result<Vec<XmlEdit>, &'static str> {
        if change.text.is_empty() {
            return Err("nothing would be left of the text");
        }
        let stored = self.stored_chars();
        let mut new_raws = vec![Vec::new(); self.runs.len()];
        let keep = |old: &StoredChar, raws: &mut [Vec<u8>]| {
            raws[old.run].extend(&self.runs[old.run].raw[old.raw.clone()]);
        };
        let mut done = 0;
        for (range, text) in &change.edits {
            let start = stored.partition_point(|old| old.index < range.start).max(done);
            let end = stored.partition_point(|old| old.index < range.end).max(start);
            stored[done..start].iter().for_each(|old| keep(old, &mut new_raws));
            for (position, char) in align(&stored[start..end], text) {
                let old = &stored[(start + position).min(stored.len() - 1)];
                if old.char == Some(char) {
                    keep(old, &mut new_raws);
                } else {
                    let run = self.nearest_text_run(old.run).ok_or("the repaired text has no place to go")?;
                    self.runs[run].write(char, &mut new_raws[run])?;
                }
            }
            done = end;
        }
        stored[done..].iter().for_each(|old| keep(old, &mut new_raws));

        let mut replacements = Vec::new();
        let mut preserved_at = None;
        for (run, raw) in self.runs.iter().zip(new_raws).filter(|(run, raw)| run.raw != *raw) {
            let has_new_outer_space =
                raw.starts_with(b" ") && !run.raw.starts_with(b" ") || raw.ends_with(b" ") && !run.raw.ends_with(b" ");
            let is_after_last = |offset: &u64| preserved_at.is_none_or(|last| last < *offset);
            if let Some(offset) = run.style.preserve_space_at.filter(is_after_last).filter(|_| has_new_outer_space) {
                replacements.push((offset..offset, br#" xml:space="preserve""#.to_vec()));
            }
            preserved_at = Some(run.offset);
            replacements.push((run.offset..run.offset + run.raw.len() as u64, raw));
        }
        Ok(replacements)
    }
}

/// Pairs each character of `new` with the position of the character in `old` at which its garbled form starts.
///
/// ASCII survives most misreadings, so it pairs with itself. Between those fixed points, characters are spread by their share
/// of the UTF-8 bytes. That is exact for UTF-8 that was read as a single-byte encoding.
fn align(old: &[StoredChar], new: &str) -> Vec<(usize, char)> {
    let old_ascii = old.iter().enumerate().filter_map(|(position, old)| Some((position, old.char?)));
    let old_ascii: Vec<_> = old_ascii.filter(|(_, char)| char.is_ascii()).collect();
    let new_ascii: Vec<_> = new.char_indices().filter(|(_, char)| char.is_ascii()).collect();
    let ascii_survives = old_ascii.iter().map(|(_, char)| char).eq(new_ascii.iter().map(|(_, char)| char));
    let fixed_points = old_ascii.iter().zip(&new_ascii).filter(|_| ascii_survives);
    let fixed_points = fixed_points.map(|((position, _), (index, _))| (*position, *index));

    let mut pairs = Vec::new();
    let mut old_start = 0;
    let mut new_start = 0;
    for (old_end, new_end) in fixed_points.chain([(old.len(), new.len())]) {
        let between = &new[new_start..new_end];
        let spread = |index: usize| old_start + index * (old_end - old_start) / between.len();
        pairs.extend(between.char_indices().map(|(index, char)| (spread(index), char)));
        pairs.extend(new[new_end..].chars().next().map(|char| (old_end, char)));
        old_start = old_end + 1;
        new_start = new_end + 1;
    }
    pairs
}

/// Says where a paragraph is, and whether it may change. The fields mean the same as in a container's `ContainerValue`.
#[derive(Clone, Copy)]
pub(super) struct ParagraphInfo<'a> {
    pub field: &'a str,
    pub place: &'a dyn Display,
    pub locked: Option<&'static str>,
}

impl<'a> ParagraphInfo<'a> {
    pub(super) fn new(field: &'a str, place: &'a dyn Display) -> Self {
        Self { field, place, locked: None }
    }
}

type ParagraphVisitor<'a> = dyn FnMut(&Paragraph, ParagraphInfo<'_>) -> Result<()> + 'a;

/// Gathers text nodes into paragraphs, and passes each one on when it ends.
pub(super) struct ParagraphCollector<'a> {
    current: Paragraph,
    visit: &'a mut ParagraphVisitor<'a>,
}

impl<'a> ParagraphCollector<'a> {
    pub(super) fn new(visit: &'a mut ParagraphVisitor<'a>) -> Self {
        Self { current: Paragraph::default(), visit }
    }

    /// Returns the text of the paragraph so far.
    pub(super) fn text(&self) -> &[u8] {
        &self.current.text
    }

    pub(super) fn push(&mut self, node: &TextNode<'_>, style: NodeStyle) -> Result<()> {
        self.current.push(node, style);
        if self.current.size > MAX_NODE_LEN {
            return Err(ContainerError::unsupported("a paragraph of more than 16 MiB"));
        }
        Ok(())
    }

    /// Ends the paragraph, or the part of it before a tab or a line break. One without text is dropped.
    pub(super) fn finish(&mut self, info: ParagraphInfo<'_>) -> Result<()> {
        let paragraph = std::mem::take(&mut self.current);
        if paragraph.text.is_empty() { Ok(()) } else { (self.visit)(&paragraph, info) }
    }

    /// Passes on the name of a sheet. It is checked, but never changed, because formulas and charts refer to it.
    pub(super) fn sheet_name(&mut self, name: &str, number: usize) -> Result<()> {
        self.push(&TextNode { offset: 0, raw: name.as_bytes(), is_cdata: true }, NodeStyle::default())?;
        self.finish(ParagraphInfo {
            field: "sheet names",
            place: &format_args!("the name of sheet {number}"),
            locked: Some("formulas may refer to the sheet, so rename it in your spreadsheet program"),
        })
    }
}
