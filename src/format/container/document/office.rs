//! Microsoft's Office Open XML (ECMA-376): what its three formats share, and the text of docx and pptx.

use std::collections::HashMap;

use super::paragraph::{NodeStyle, ParagraphCollector, ParagraphInfo};
use super::workbook::Workbook;
use super::xml::{StartTag, XmlEvent, XmlReader};
use super::{DocumentKind, DocumentTextReader, ZIP_SIGNATURE};
use crate::format::container::zip::Zip;
use crate::format::container::{Container, ContainerError, Format, Opening, Result};

/// The signature of a compound file, which holds either a document with a password or one in the formats before 2007.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
/// The most sheets or slides that get a name or a number in findings.
const MAX_RELATIONSHIPS: usize = 10_000;
pub(super) const PROPERTIES: &str = "docProps/core.xml";

pub(in crate::format::container) static DOCX: Format = Format::new(
    "docx",
    "Word document",
    |head, extension| is_start(head, ["docx", "docm", "dotx", "dotm"].contains(&extension)),
    |opening| open(opening, &WORD),
);

pub(in crate::format::container) static XLSX: Format = Format::new(
    "xlsx",
    "Excel workbook",
    |head, extension| is_start(head, ["xlsx", "xlsm", "xltx", "xltm"].contains(&extension)),
    |opening| open(opening, &EXCEL),
);

pub(in crate::format::container) static PPTX: Format = Format::new(
    "pptx",
    "PowerPoint presentation",
    |head, extension| is_start(head, ["pptx", "pptm", "potx", "ppsx"].contains(&extension)),
    |opening| open(opening, &POWERPOINT),
);

static WORD: DocumentKind = DocumentKind {
    recognize: |zip| has_any(zip, &["word/document.xml", "word/document2.xml"]),
    holds_text: |name| name == PROPERTIES || word_section(name).is_some() || is_drawing(name),
    text_reader: |_| Ok(Box::new(WordReader)),
};

static EXCEL: DocumentKind = DocumentKind {
    recognize: |zip| has_any(zip, &["xl/workbook.xml", "xl/sharedStrings.xml"]),
    holds_text: |name| name == PROPERTIES || Workbook::holds_text(name) || is_drawing(name),
    text_reader: |zip| Ok(Box::new(Workbook::read_layout(zip)?)),
};

static POWERPOINT: DocumentKind = DocumentKind {
    recognize: |zip| has_any(zip, &["ppt/presentation.xml", "ppt/slides/slide1.xml"]),
    holds_text: |name| {
        let folders = ["ppt/slides/", "ppt/notesSlides/", "ppt/slideLayouts/", "ppt/slideMasters/"];
        name == PROPERTIES || folders.iter().any(|folder| is_xml_in(name, folder)) || is_drawing(name)
    },
    text_reader: |zip| Ok(Box::new(SlideReader::read_order(zip)?)),
};

fn is_start(head: &[u8], has_extension: bool) -> bool {
    let has_office_member = || {
        let names = [&b"[Content_Types].xml"[..], b"_rels/.rels", b"docProps/"];
        names.iter().any(|name| memchr::memmem::find(head, name).is_some())
    };
    head.starts_with(ZIP_SIGNATURE) && (has_extension || has_office_member())
        || head.starts_with(COMPOUND_FILE_SIGNATURE) && has_extension
}

fn open(opening: &Opening<'_>, kind: &'static DocumentKind) -> Result<Option<Box<dyn Container>>> {
    if opening.source.read(0..8)? == COMPOUND_FILE_SIGNATURE {
        return Err(ContainerError::unsupported("a password, or the binary format of Office 2003"));
    }
    super::open(opening, kind)
}

fn has_any(zip: &Zip, members: &[&str]) -> Result<bool> {
    for member in members {
        if zip.member(member)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn is_xml_in(name: &str, folder: &str) -> bool {
    name.starts_with(folder) && name.ends_with(".xml")
}

/// Tests whether a member holds the text of charts, diagrams or shapes.
fn is_drawing(name: &str) -> bool {
    let inner = name.split_once('/').map_or("", |(_, inner)| inner);
    ["charts/chart", "diagrams/data", "diagrams/drawing", "drawings/"].iter().any(|prefix| is_xml_in(inner, prefix))
}

/// Returns a member's name without its folders and its extension, such as `chart1`.
pub(super) fn stem(member: &str) -> &str {
    member.rsplit('/').next().unwrap_or(member).trim_end_matches(".xml")
}

/// Reads the relationships of `folder/file`, as a map from each id to the name of the member that it points to.
pub(super) fn relationships(zip: &Zip, folder: &str, file: &str) -> Result<HashMap<String, String>> {
    let mut targets = HashMap::new();
    XmlReader::for_each_tag(zip, &format!("{folder}/_rels/{file}.rels"), |tag| {
        if let (Some(id), Some(target)) = (tag.attribute("Id"), tag.attribute("Target"))
            && targets.len() < MAX_RELATIONSHIPS
            && id.len() + target.len() < 1024
        {
            targets.insert(id, target.strip_prefix('/').map_or_else(|| format!("{folder}/{target}"), str::to_owned));
        }
    })?;
    Ok(targets)
}

/// Returns the style of a `t` element of Word or Excel. Both drop its outer spaces unless it says otherwise.
pub(super) fn trimmed_text_style(tag: &StartTag<'_>) -> NodeStyle {
    let preserve_space_at = tag.attribute("xml:space").is_none().then_some(tag.attributes_offset);
    NodeStyle { preserve_space_at, ..NodeStyle::default() }
}

/// Reads a member whose elements each hold one property, such as the title or the author.
pub(super) fn read_properties(xml: &mut XmlReader, paragraphs: &mut ParagraphCollector<'_>) -> Result<()> {
    let mut element = String::new();
    while let Some(event) = xml.next_event()? {
        if let XmlEvent::Text(node) = &event {
            paragraphs.push(node, NodeStyle::default())?;
            continue;
        }
        paragraphs.finish(ParagraphInfo::new("properties", &format_args!("the property {element}")))?;
        if let XmlEvent::Start(tag) = event {
            element = String::from_utf8_lossy(tag.name).into_owned();
        }
    }
    Ok(())
}

/// Reads the paragraphs of Word's text or of a drawing. Both put runs of text in `t` elements inside `p` elements.
///
/// `section` goes before the paragraph's number in a finding, and is empty for the main text.
pub(super) fn read_paragraphs(
    section: &str,
    is_word: bool,
    xml: &mut XmlReader,
    paragraphs: &mut ParagraphCollector<'_>,
) -> Result<()> {
    let separator = if section.is_empty() { "" } else { ", " };
    let mut number = 0_u64;
    let mut open_text = None;
    while let Some(event) = xml.next_event()? {
        let boundary = match &event {
            XmlEvent::Text(node) => {
                if let Some(style) = open_text {
                    paragraphs.push(node, style)?;
                }
                continue;
            }
            XmlEvent::Start(tag) if matches!(tag.name, b"t" | b"delText") => {
                open_text = Some(if is_word { trimmed_text_style(tag) } else { NodeStyle::default() });
                continue;
            }
            // Word stores U+00AD as an element. It is common in mojibake: `í` becomes `Ã` and a soft hyphen.
            XmlEvent::Start(StartTag { name: b"softHyphen", as_empty_element: Some(element), .. }) => {
                paragraphs.push(element, NodeStyle { element_for: Some('\u{AD}'), ..NodeStyle::default() })?;
                continue;
            }
            XmlEvent::Start(tag) => tag.name,
            XmlEvent::End(name) => {
                open_text = None;
                *name
            }
        };
        // Tracked deletions and insertions are separate texts, because either may be dropped later.
        if matches!(boundary, b"p" | b"br" | b"cr" | b"tab" | b"sym" | b"noBreakHyphen" | b"fld" | b"del" | b"ins") {
            paragraphs.finish(ParagraphInfo::new("text", &format_args!("{section}{separator}paragraph {number}")))?;
        }
        number += u64::from(matches!(&event, XmlEvent::Start(tag) if tag.name == b"p"));
    }
    Ok(())
}

/// Returns what to call a member of a Word document that has paragraphs. The main text has the empty name.
fn word_section(member: &str) -> Option<&str> {
    let name = member.strip_prefix("word/")?.strip_suffix(".xml")?;
    match name.trim_end_matches(|char: char| char.is_ascii_digit()) {
        "document" => Some(""),
        "header" | "footer" | "footnotes" | "endnotes" | "comments" => Some(name),
        "glossary/document" => Some("building blocks"),
        _ => None,
    }
}

struct WordReader;

impl DocumentTextReader for WordReader {
    fn read(&self, member: &str, xml: &mut XmlReader, paragraphs: &mut ParagraphCollector<'_>) -> Result<()> {
        match word_section(member) {
            Some(section) => read_paragraphs(section, true, xml, paragraphs),
            None if member == PROPERTIES => read_properties(xml, paragraphs),
            None => read_paragraphs(stem(member), false, xml, paragraphs),
        }
    }
}

struct SlideReader {
    /// The number of the slide in each member. It differs from the number in the member's name once slides are moved.
    numbers: HashMap<String, usize>,
}

impl SlideReader {
    fn read_order(zip: &Zip) -> Result<Self> {
        let mut members = relationships(zip, "ppt", "presentation.xml")?;
        let mut numbers = HashMap::new();
        XmlReader::for_each_tag(zip, "ppt/presentation.xml", |tag| {
            if tag.name == b"sldId"
                && let Some(member) = tag.attribute("r:id").and_then(|id| members.remove(&id))
            {
                numbers.insert(member, numbers.len() + 1);
            }
        })?;
        Ok(Self { numbers })
    }
}

impl DocumentTextReader for SlideReader {
    fn read(&self, member: &str, xml: &mut XmlReader, paragraphs: &mut ParagraphCollector<'_>) -> Result<()> {
        match self.numbers.get(member) {
            Some(number) => read_paragraphs(&format!("slide {number}"), false, xml, paragraphs),
            None if member == PROPERTIES => read_properties(xml, paragraphs),
            None => read_paragraphs(stem(member), false, xml, paragraphs),
        }
    }
}
