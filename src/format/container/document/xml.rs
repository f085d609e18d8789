//! Streams the tags and text nodes of a document's XML, with the offset of each.
//!
//! It does not validate, and it passes invalid UTF-8 through, since such bytes are among the things to be repaired.

use std::io::{BufRead, BufReader, Read};

use crate::format::container::limits::Limit;
use crate::format::container::zip::Zip;
use crate::format::container::{ContainerError, Part, Result};

/// The longest tag, text node or paragraph that is read.
pub(super) const MAX_NODE_LEN: usize = 16 << 20;
/// Documents are compressed with deflate, which cannot expand its input more than 1,032 times.
const MAX_DEFLATE_RATIO: u64 = 1100;

pub(super) enum XmlEvent<'a> {
    Start(StartTag<'a>),
    /// An end tag, with the element's name without its prefix. An empty element gives a `Start` and an `End`.
    End(&'a [u8]),
    Text(TextNode<'a>),
}

pub(super) struct StartTag<'a> {
    /// The element's name without its prefix.
    pub name: &'a [u8],
    /// The offset at which the attributes start, directly after the name.
    pub attributes_offset: u64,
    attributes: &'a [u8],
    /// The whole element, if it is empty.
    pub as_empty_element: Option<TextNode<'a>>,
}

pub(super) struct TextNode<'a> {
    pub offset: u64,
    /// The text as it is written, with its references.
    pub raw: &'a [u8],
    pub is_cdata: bool,
}

impl StartTag<'_> {
    /// Returns the value of the attribute with this name. A name without a prefix matches under any prefix.
    pub(super) fn attribute(&self, wanted: &str) -> Option<String> {
        let mut rest = self.attributes;
        loop {
            let equals = memchr::memchr(b'=', rest)?;
            let name = rest[..equals].trim_ascii();
            let (quote, after_quote) = rest[equals + 1..].trim_ascii_start().split_first()?;
            let len = memchr::memchr(*quote, after_quote)?;
            if name == wanted.as_bytes() || local_name(name) == wanted.as_bytes() {
                let raw = String::from_utf8_lossy(&after_quote[..len]);
                return Some(html_escape::decode_html_entities(&raw).into_owned());
            }
            rest = &after_quote[len + 1..];
        }
    }

    /// Returns the value of an attribute that holds a number.
    pub(super) fn number(&self, name: &str) -> Option<u32> {
        self.attribute(name)?.trim().parse().ok()
    }
}

fn local_name(name: &[u8]) -> &[u8] {
    memchr::memrchr(b':', name).map_or(name, |colon| &name[colon + 1..])
}

/// Returns the length of the name at the start of a tag's content.
fn name_len(content: &[u8]) -> usize {
    content.iter().position(|byte| byte.is_ascii_whitespace() || b"/>".contains(byte)).unwrap_or(content.len())
}

pub(super) struct XmlReader {
    member: String,
    input: BufReader<Box<dyn Read + Send>>,
    /// The tag or text that was read last.
    node: Vec<u8>,
    /// The offset of `node` in the member.
    offset: u64,
    max_len: u64,
    /// Whether `node` is an empty element whose `End` is still to be returned.
    is_end_pending: bool,
}

impl XmlReader {
    pub(super) fn new(member: &Part) -> Result<Self> {
        Ok(Self {
            member: member.name.clone(),
            input: BufReader::with_capacity(32 << 10, member.content.reader()?),
            node: Vec::new(),
            offset: 0,
            max_len: (member.content.stored().len() + 1024).saturating_mul(MAX_DEFLATE_RATIO),
            is_end_pending: false,
        })
    }

    /// Calls `visit` with each start tag of a member. A member that does not exist has none.
    pub(super) fn for_each_tag(zip: &Zip, member: &str, mut visit: impl FnMut(&StartTag<'_>)) -> Result<()> {
        let Some(member) = zip.member(member)? else { return Ok(()) };
        let mut xml = Self::new(&member)?;
        while let Some(event) = xml.next_event()? {
            if let XmlEvent::Start(tag) = event {
                visit(&tag);
            }
        }
        Ok(())
    }

    /// Tests whether the XML is in UTF-8 by its BOM and its declaration. Call it before the first event.
    pub(super) fn is_utf8(&mut self) -> Result<bool> {
        let head = self.input.fill_buf()?;
        if head.iter().take(2).any(|byte| matches!(byte, 0 | 0xFE | 0xFF)) {
            return Ok(false);
        }
        let Some(declaration) = head.strip_prefix(b"<?xml") else { return Ok(true) };
        let attributes = &declaration[..memchr::memchr(b'>', declaration).unwrap_or(0)];
        let label =
            StartTag { name: b"", attributes_offset: 0, attributes, as_empty_element: None }.attribute("encoding");
        Ok(label.is_none_or(|label| label.eq_ignore_ascii_case("utf-8")))
    }

    /// Returns the next tag or text node. Comments, processing instructions and the DOCTYPE are skipped.
    pub(super) fn next_event(&mut self) -> Result<Option<XmlEvent<'_>>> {
        if std::mem::take(&mut self.is_end_pending) {
            let content = &self.node[1..];
            return Ok(Some(XmlEvent::End(local_name(&content[..name_len(content)]))));
        }
        loop {
            self.read_node()?;
            if !matches!(self.node.as_slice(), [b'<', b'!' | b'?', ..]) || self.node.starts_with(b"<![CDATA[") {
                break;
            }
        }
        Ok(Some(match self.node.as_slice() {
            [] => return Ok(None),
            [b'<', b'!', ..] => {
                let start = "<![CDATA[".len();
                let raw = &self.node[start..self.node.len() - "]]>".len()];
                XmlEvent::Text(TextNode { offset: self.offset + start as u64, raw, is_cdata: true })
            }
            [b'<', b'/', content @ ..] => XmlEvent::End(local_name(&content[..name_len(content)])),
            [b'<', content @ ..] => {
                self.is_end_pending = content.ends_with(b"/>");
                let (name, attributes) = content.split_at(name_len(content));
                let attributes_offset = self.offset + 1 + name.len() as u64;
                let as_empty_element =
                    self.is_end_pending.then_some(TextNode { offset: self.offset, raw: &self.node, is_cdata: false });
                XmlEvent::Start(StartTag { name: local_name(name), attributes_offset, attributes, as_empty_element })
            }
            raw => XmlEvent::Text(TextNode { offset: self.offset, raw, is_cdata: false }),
        }))
    }

    /// Reads the next piece of markup or text into `node`, which is left empty at the end of the member.
    fn read_node(&mut self) -> Result<()> {
        self.offset += self.node.len() as u64;
        self.node.clear();
        if self.offset > self.max_len {
            return Err(ContainerError::Limit(Limit::Expansion));
        }
        let is_markup = self.input.fill_buf()?.first() == Some(&b'<');
        let mut open_quote = None;
        loop {
            let available = self.input.fill_buf()?;
            if available.is_empty() && is_markup {
                return Err(ContainerError::truncated(self.member.clone()));
            }
            let end = match is_markup {
                true => memchr::memchr(b'>', available).map(|index| index + 1),
                false => memchr::memchr(b'<', available).or(available.is_empty().then_some(0)),
            };
            let start = self.node.len();
            self.node.extend_from_slice(&available[..end.unwrap_or(available.len())]);
            self.input.consume(self.node.len() - start);
            if self.node.len() > MAX_NODE_LEN {
                return Err(ContainerError::unsupported(format!("an XML node of more than 16 MiB in {}", self.member)));
            }
            if is_markup {
                open_quote = self.node[start..].iter().fold(open_quote, track_quote);
            }
            if end.is_some() && (!is_markup || is_complete(&self.node, open_quote)) {
                return Ok(());
            }
        }
    }
}

/// Returns the quote that is open after `byte`, given the one that was open before it.
fn track_quote(open_quote: Option<u8>, byte: &u8) -> Option<u8> {
    match open_quote {
        None => matches!(byte, b'"' | b'\'').then_some(*byte),
        Some(quote) => (quote != *byte).then_some(quote),
    }
}

/// Tests whether the `>` at the end of `markup` closes it.
fn is_complete(markup: &[u8], open_quote: Option<u8>) -> bool {
    if let Some(rest) = markup.strip_prefix(b"<![CDATA[") {
        rest.ends_with(b"]]>")
    } else if let Some(rest) = markup.strip_prefix(b"<!--") {
        rest.ends_with(b"-->")
    } else {
        markup.starts_with(b"<?") || open_quote.is_none()
    }
}
