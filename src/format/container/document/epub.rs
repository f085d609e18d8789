//! Finds the paragraphs of an EPUB book: in its XHTML pages, its table of contents and its metadata.

use super::paragraph::{NodeStyle, ParagraphCollector, ParagraphInfo};
use super::xml::{XmlEvent, XmlReader};
use super::{DocumentKind, DocumentTextReader, ZIP_SIGNATURE, media_type, office, starts_with_media_type};
use crate::format::container::zip::Zip;
use crate::format::container::{ContainerError, Format, Result, Unchecked};

const MEDIA_TYPE: &str = "application/epub+zip";

/// The elements that can stand in the middle of a word. Any other element ends the text before it.
const INLINE_ELEMENTS: [&[u8]; 17] = [
    b"a", b"abbr", b"b", b"big", b"cite", b"code", b"em", b"font", b"i", b"q", b"s", b"small", b"span", b"strong",
    b"sub", b"sup", b"u",
];

pub(in crate::format::container) static FORMAT: Format = Format::new(
    "epub",
    "EPUB book",
    |head, extension| {
        starts_with_media_type(head, MEDIA_TYPE) || head.starts_with(ZIP_SIGNATURE) && extension == "epub"
    },
    |opening| super::open(opening, &KIND),
);

static KIND: DocumentKind = DocumentKind { recognize, holds_text, text_reader: |_| Ok(Box::new(EpubReader)) };

fn holds_text(member: &str) -> bool {
    let extension = member.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase();
    matches!(extension.as_str(), "xhtml" | "html" | "htm" | "xml" | "opf" | "ncx") && !member.starts_with("META-INF/")
}

fn recognize(zip: &Zip) -> Result<bool> {
    if media_type(zip)? != MEDIA_TYPE {
        return Ok(false);
    }
    // Books without DRM may also have this member, for their fonts.
    let mut has_encrypted_text = false;
    XmlReader::for_each_tag(zip, "META-INF/encryption.xml", |tag| {
        has_encrypted_text |=
            tag.name == b"CipherReference" && tag.attribute("URI").is_some_and(|uri| holds_text(&uri));
    })?;
    if has_encrypted_text { Err(ContainerError::Unchecked(Unchecked::Encrypted)) } else { Ok(true) }
}

struct EpubReader;

impl DocumentTextReader for EpubReader {
    fn read(&self, member: &str, xml: &mut XmlReader, paragraphs: &mut ParagraphCollector<'_>) -> Result<()> {
        if member.ends_with(".opf") {
            return office::read_properties(xml, paragraphs);
        }
        let mut number = 0_u64;
        let mut is_in_code = false;
        while let Some(event) = xml.next_event()? {
            let name = match &event {
                XmlEvent::Text(node) => {
                    // The white space between two blocks is not a paragraph.
                    let is_blank = paragraphs.text().is_empty() && node.raw.trim_ascii().is_empty();
                    if !is_in_code && !is_blank {
                        paragraphs.push(node, NodeStyle::default())?;
                    }
                    continue;
                }
                XmlEvent::Start(tag) => tag.name,
                XmlEvent::End(name) => *name,
            };
            is_in_code = matches!(event, XmlEvent::Start(_)) && matches!(name, b"script" | b"style");
            if !INLINE_ELEMENTS.contains(&name) && !paragraphs.text().is_empty() {
                let place = number + 1;
                paragraphs.finish(ParagraphInfo::new("text", &format_args!("{member}, paragraph {place}")))?;
                number += u64::from(!matches!(name, b"br" | b"img"));
            }
        }
        Ok(())
    }
}
