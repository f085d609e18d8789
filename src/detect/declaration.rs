//! What a text says of its own encoding.

use std::ops::Range;

use memchr::memmem;

use crate::encoding::{Codec, Encoding, State};

/// A declaration is looked for in this many bytes at the start.
pub(crate) const DECLARATION_REACH: usize = 8 << 10;
const MAX_NAME_LEN: usize = 40;
const META_TAG: &str = "<meta> tag";

/// An XML declaration, a `<meta>` charset, a coding comment, a CSS `@charset` or a gettext header.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The bytes of the name, without quotes.
    pub span: Range<u64>,
    /// The name as written. It has only ASCII letters, digits and `-_.:`.
    pub name: String,
    /// The encoding of that name, if we know one.
    pub encoding: Option<Encoding>,
    /// Whether the bytes are in another encoding, which gives another text.
    pub is_contradicted: bool,
    /// What messages call it: "XML declaration", "<meta> tag", "coding comment", "@charset rule", "gettext header".
    pub(crate) form: &'static str,
}

impl Declaration {
    fn of(form: &'static str, text: &[u8], name: Range<usize>) -> Self {
        let (span, name) = (name.start as u64..name.end as u64, String::from_utf8_lossy(&text[name]).into_owned());
        Self { span, encoding: meaning(&name), name, is_contradicted: false, form }
    }

    /// Whether it names `actual`. Plain `UTF-16` names both byte orders. An unknown name gets the benefit of the doubt.
    pub(crate) fn names(&self, actual: Encoding) -> bool {
        self.encoding.is_none_or(|declared| {
            let is_gb = |encoding| [Encoding::GBK, Encoding::GB18030].contains(&encoding);
            let is_utf8 = |encoding: Encoding| matches!(encoding.codec(), Codec::Utf8(_));
            let leaves_order_open = declared.writes_bom() || self.name.to_ascii_lowercase().ends_with("ucs-2");
            let is_as_wide = actual.code_unit_len() > 1 && declared.code_unit_len() == actual.code_unit_len();
            declared == actual
                || is_gb(declared) && is_gb(actual)
                || is_utf8(declared) && is_utf8(actual)
                || leaves_order_open && is_as_wide
        })
    }
}

/// The first declaration at the start of `bytes`, which are in `encoding`. For decoded text, pass UTF-8. Nothing is checked
/// against the bytes, so it is never `is_contradicted`.
pub(crate) fn find_declaration(bytes: &[u8], encoding: Encoding) -> Option<Declaration> {
    let bytes = &bytes[..bytes.len().min(DECLARATION_REACH)];
    // One byte for each unit, so that the search is the same in UTF-16 and EBCDIC.
    let (mut text, mut offsets) = (Vec::new(), Vec::new());
    if encoding.keeps_ascii() {
        text = bytes.to_vec();
    } else {
        for unit in encoding.units_from(0, State::Initial, bytes, true) {
            text.push(unit.chars().next().filter(char::is_ascii).map_or(0xFF, |char| char as u8));
            offsets.push(unit.offset);
        }
        offsets.push(bytes.len() as u64);
    }
    let lower = text.to_ascii_lowercase();
    let (form, name) = locate(&lower)?;
    let offset = |index: usize| offsets.get(index).copied().unwrap_or(index as u64);
    Some(Declaration { span: offset(name.start)..offset(name.end), ..Declaration::of(form, &text, name) })
}

/// All of them, in order, in text that is UTF-8. A page may have an XML declaration and several `<meta>` tags.
pub(crate) fn find_declarations(text: &[u8]) -> Vec<Declaration> {
    let Some(first) = find_declaration(text, Encoding::UTF_8) else { return Vec::new() };
    let lower = text[..text.len().min(DECLARATION_REACH)].to_ascii_lowercase();
    let is_markup = lower.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'<');
    let next_tag = |last: &Declaration| {
        let name = meta(&lower, last.span.end as usize).filter(|_| is_markup)?;
        Some(Declaration::of(META_TAG, text, name))
    };
    std::iter::successors(Some(first), next_tag).collect()
}

/// A name that the reader of an SQL dump or of mail goes by. It may speak for only a part of `text`, so it is neither
/// believed nor rewritten.
pub(crate) fn find_hint(text: &[u8]) -> Option<Declaration> {
    let lower = text[..text.len().min(DECLARATION_REACH)].to_ascii_lowercase();
    let in_sql = || {
        let name = name_at(&lower, memmem::find(&lower, b"set names ")? + b"set names ".len())?;
        Some(Declaration::of("SET NAMES statement", text, name))
    };
    let in_mail = || {
        let mut starts = memmem::find_iter(&lower, b"content-type:").filter(|at| *at == 0 || lower[at - 1] == b'\n');
        let line = |start| start..memchr::memchr(b'\n', &lower[start..]).map_or(lower.len(), |len| start + len);
        let name = starts.find_map(|start| value_of(&lower, line(start), b"charset", b"="))?;
        Some(Declaration::of("Content-Type header", text, name))
    };
    in_sql().or_else(in_mail).filter(|hint| hint.encoding.is_some())
}

/// Emacs and Python take `latin-1-unix` and `iso-latin-1` too.
fn meaning(name: &str) -> Option<Encoding> {
    let bare = ["-unix", "-dos", "-mac"].iter().find_map(|line_ends| name.strip_suffix(line_ends)).unwrap_or(name);
    [name, bare, bare.trim_start_matches("iso-")].iter().find_map(|name| name.parse().ok())
}

fn locate(text: &[u8]) -> Option<(&'static str, Range<usize>)> {
    // Past a BOM and white space.
    let start = text.iter().position(u8::is_ascii_graphic)?;
    let named = |form, name: Option<Range<usize>>| name.map(|name| (form, name));
    named("XML declaration", xml(text, start))
        .or_else(|| named("@charset rule", text[start..].starts_with(b"@charset ").then(|| name_at(text, start + 9))?))
        .or_else(|| named("coding comment", coding_comment(text)))
        .or_else(|| named(META_TAG, (text[start] == b'<').then(|| meta(text, 0))?))
        .or_else(|| named("gettext header", gettext(text)))
}

fn xml(text: &[u8], start: usize) -> Option<Range<usize>> {
    let is_declaration = text[start..].strip_prefix(b"<?xml")?.first()?.is_ascii_whitespace();
    let end = start + memchr::memchr(b'>', &text[start..])?;
    is_declaration.then(|| value_of(text, start..end, b"encoding", b"="))?
}

fn meta(text: &[u8], mut done: usize) -> Option<Range<usize>> {
    loop {
        let start = done + memchr::memchr(b'<', &text[done..])?;
        let tag = &text[start..];
        let closer: &[u8] = match tag {
            _ if tag.starts_with(b"<!--") => b"-->",
            _ if tag.starts_with(b"<script") => b"</script",
            _ if tag.starts_with(b"<body") => return None,
            _ => b">",
        };
        done = start + memmem::find(tag, closer)? + closer.len();
        let tag = &text[start..done];
        // A description may speak of a charset.
        let is_about_encoding =
            || memmem::find(tag, b"content=").is_none() || memmem::find(tag, b"http-equiv").is_some();
        if tag.starts_with(b"<meta")
            && is_about_encoding()
            && let Some(name) = value_of(text, start..done, b"charset", b"=")
        {
            return Some(name);
        }
    }
}

/// As Python, Ruby, Emacs and Vim read it, in a comment on the first two lines.
fn coding_comment(text: &[u8]) -> Option<Range<usize>> {
    const OPENERS: [&[u8]; 9] = [b"#", b"//", b"/*", b";", b"%", b"--", b"<!--", b".\\\"", b".. "];
    let mut start = 0;
    text.split_inclusive(|&byte| byte == b'\n').take(2).find_map(|line| {
        let range = start..start + line.len();
        start = range.end;
        let inked = &line[line.iter().position(u8::is_ascii_graphic)?..];
        let name = OPENERS
            .iter()
            .any(|opener| inked.starts_with(opener))
            .then(|| value_of(text, range, b"coding", b":="))??;
        // "# Decoding: see below" declares nothing.
        let is_known = meaning(&String::from_utf8_lossy(&text[name.clone()])).is_some();
        (is_known || memmem::find(line, b"-*-").is_some()).then_some(name)
    })
}

fn gettext(text: &[u8]) -> Option<Range<usize>> {
    let header = memmem::find(text, b"msgid \"\"")?;
    let start = header + memmem::find(&text[header..], b"\n\"content-type:")? + 1;
    let name = value_of(text, start..start + memchr::memchr(b'\n', &text[start..])?, b"charset", b"=")?;
    // A template has this word in the name's place.
    (&text[name.clone()] != b"charset").then_some(name)
}

/// The name after `key` and one of `signs`.
fn value_of(text: &[u8], within: Range<usize>, key: &[u8], signs: &[u8]) -> Option<Range<usize>> {
    let text = &text[..within.end];
    memmem::find_iter(&text[within.clone()], key).find_map(|found| {
        let rest = text[within.start + found + key.len()..].trim_ascii_start();
        signs.contains(rest.first()?).then(|| name_at(text, text.len() - rest.len() + 1))?
    })
}

fn name_at(text: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].iter().position(|byte| !b" \t\"'".contains(byte))?;
    let name = text[start..].split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.:".contains(byte)).next()?;
    // Vim's modelines end with a colon, and `-->` may follow without a space.
    let len = name.iter().rposition(u8::is_ascii_alphanumeric)? + 1;
    (len <= MAX_NAME_LEN).then_some(start..start + len)
}
