//! Lists the kinds of label: where each may stand, how it is found, and which names it uses.

use std::fmt;
use std::ops::Range;

use memchr::memmem;

use super::names::{
    code_page_number, latex_name, meaning, mysql_meaning, on_the_web, postgres_meaning, postgres_name, standard_name,
    xml_name,
};
use crate::codec::encoding::Encoding;

const MAX_NAME_LEN: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LabelPosition {
    /// It stands in the first bytes, and applies to the whole text.
    AtStart,
    /// It may start any line, and applies to what follows.
    Anywhere,
    /// It may stand anywhere and applies to a part. It is often false, so detection does not use it.
    ForAPart,
}

/// Returns the ranges of the names in a text.
pub(super) type Find = fn(&SearchedText<'_>) -> Vec<Range<usize>>;

/// One kind of label.
pub(crate) struct LabelForm {
    pub title: &'static str,
    pub(super) position: LabelPosition,
    /// Its name for UTF-8. It is `None` if other data depends on the label, so that only the user may change it.
    pub(super) for_utf8: Option<&'static str>,
    pub(super) needs_page: bool,
    /// Finds the names in the start of a text.
    pub(super) find: Find,
    /// Finds a label that belongs at the start, but that also has an effect further on.
    pub(super) find_later: Option<Find>,
    /// Returns the name that this form has for an encoding other than UTF-8.
    pub(super) spelling: fn(Encoding) -> Option<&'static str>,
    /// Returns what a name means in a text that is in the given encoding.
    pub(super) meaning: fn(&str, Encoding) -> Option<Encoding>,
}

impl LabelForm {
    const fn new(title: &'static str, position: LabelPosition, for_utf8: Option<&'static str>, find: Find) -> Self {
        Self {
            title,
            position,
            for_utf8,
            needs_page: false,
            find,
            find_later: None,
            spelling: standard_name,
            meaning: |name, _| meaning(name),
        }
    }
}

pub(super) static FORMS: [LabelForm; 17] = {
    use LabelPosition::{Anywhere, AtStart, ForAPart};
    [
        LabelForm {
            spelling: xml_name,
            ..LabelForm::new("XML declaration", AtStart, Some("UTF-8"), |head| Vec::from_iter(xml(head)))
        },
        LabelForm {
            find_later: Some(jsp_directives),
            ..LabelForm::new("JSP directive", AtStart, Some("UTF-8"), jsp_directives)
        },
        LabelForm {
            needs_page: true,
            meaning: on_the_web,
            find_later: Some(meta_tags),
            spelling: xml_name,
            ..LabelForm::new("<meta> tag", AtStart, Some("UTF-8"), meta_tags)
        },
        LabelForm {
            meaning: on_the_web,
            ..LabelForm::new("@charset rule", AtStart, Some("UTF-8"), |head| Vec::from_iter(css(head)))
        },
        LabelForm::new("coding comment", AtStart, Some("UTF-8"), |head| Vec::from_iter(coding_comment(head))),
        LabelForm {
            find_later: Some(later_gettext_headers),
            ..LabelForm::new("gettext header", AtStart, Some("UTF-8"), |head| Vec::from_iter(gettext(head)))
        },
        LabelForm {
            spelling: latex_name,
            ..LabelForm::new("inputenc option", AtStart, Some("utf8"), |head| Vec::from_iter(inputenc(head)))
        },
        // Hunspell's label also applies to the dictionary beside it.
        LabelForm::new("SET line", AtStart, None, |head| Vec::from_iter(hunspell(head))),
        LabelForm::new("first line", AtStart, None, |head| Vec::from_iter(hyphenation(head))),
        LabelForm::new("scriptencoding command", AtStart, Some("utf-8"), |head| {
            after_keys(head.text, &["scriptencoding "], &[""])
        }),
        LabelForm::new("=encoding command", Anywhere, Some("UTF-8"), |head| {
            after_keys(head.text, &["=encoding "], &[""])
        }),
        LabelForm {
            meaning: |name, _| postgres_meaning(name),
            spelling: postgres_name,
            ..LabelForm::new("client_encoding", Anywhere, Some("UTF8"), |head| {
                after_keys(
                    head.text,
                    &["SET client_encoding", "set client_encoding", "SET CLIENT_ENCODING", "\\encoding "],
                    &[""],
                )
            })
        },
        LabelForm {
            spelling: code_page_number,
            ..LabelForm::new("code_page pragma", Anywhere, Some("65001"), |head| {
                after_keys(head.text, &["#pragma code_page"], &[""])
            })
        },
        // Many databases store UTF-8 under the name `latin1`, and have to be restored that way.
        LabelForm {
            meaning: |name, _| mysql_meaning(name),
            ..LabelForm::new("SET NAMES statement", ForAPart, None, |head| {
                after_keys(head.text, &["SET NAMES", "set names", "SET CHARACTER SET"], &["", "/*!40101 ", "/*!50503 "])
            })
        },
        // It changes the console for every program that runs afterwards.
        LabelForm::new("chcp command", ForAPart, None, |head| after_keys(head.text, &["chcp ", "CHCP "], &["", "@"])),
        // The body may be in base64, or one of many.
        LabelForm::new(CONTENT_TYPE, ForAPart, None, content_types),
        // The value may be quoted-printable.
        LabelForm::new("CHARSET parameter", ForAPart, None, card_charsets),
    ]
};

pub(super) const CONTENT_TYPE: &str = "Content-Type header";

impl PartialEq for LabelForm {
    fn eq(&self, other: &Self) -> bool {
        self.title == other.title
    }
}

impl Eq for LabelForm {}

impl fmt::Display for LabelForm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.title)
    }
}

impl fmt::Debug for LabelForm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.title.fmt(out)
    }
}

/// The text in which labels are looked for.
pub(super) struct SearchedText<'a> {
    pub text: &'a [u8],
    lower: Vec<u8>,
    /// The offset after any BOM and white space.
    start: usize,
    pub is_page: bool,
}

impl<'a> SearchedText<'a> {
    pub(super) fn of(text: &'a [u8], is_page: bool) -> Self {
        let start = text.iter().position(u8::is_ascii_graphic).unwrap_or(text.len());
        Self { text, lower: text.to_ascii_lowercase(), start, is_page: is_page || text.get(start) == Some(&b'<') }
    }

    /// Prepares for the forms that may stand anywhere. For speed, only their usual spellings are looked for.
    pub(super) fn case_sensitive(text: &'a [u8]) -> Self {
        Self { text, lower: Vec::new(), start: 0, is_page: false }
    }

    fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        let lines = self.text.split_inclusive(|&byte| byte == b'\n');
        lines.scan(0, |end, line| Some(std::mem::replace(end, *end + line.len())..*end))
    }
}

fn xml(SearchedText { lower, start, .. }: &SearchedText<'_>) -> Option<Range<usize>> {
    let is_declaration = lower[*start..].strip_prefix(b"<?xml")?.first()?.is_ascii_whitespace();
    let end = start + memchr::memchr(b'>', &lower[*start..])?;
    is_declaration.then(|| value_of(lower, *start..end, b"encoding"))?
}

fn css(SearchedText { lower, start, .. }: &SearchedText<'_>) -> Option<Range<usize>> {
    lower[*start..].starts_with(b"@charset ").then(|| name_at(lower, start + 9))?
}

/// Finds `<meta>` labels with the prescan algorithm of the HTML standard.
fn meta_tags(SearchedText { lower, .. }: &SearchedText<'_>) -> Vec<Range<usize>> {
    let mut names = Vec::new();
    let mut done = 0;
    while let Some(start) = memchr::memchr(b'<', &lower[done..]).map(|len| done + len) {
        let skipped = [("<!--", "-->"), ("<script", "</script"), ("<![cdata[", "]]>")];
        if let Some((_, closer)) = skipped.iter().find(|(opener, _)| lower[start..].starts_with(opener.as_bytes())) {
            done =
                memmem::find(&lower[start..], closer.as_bytes()).map_or(lower.len(), |len| start + len + closer.len());
            continue;
        }
        let name_len = lower[start + 1..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        done = start + 1 + name_len;
        let attributes = Vec::from_iter(std::iter::from_fn(|| (name_len > 0).then(|| attribute(lower, &mut done))?));
        let value =
            |name: &str| attributes.iter().find(|(own, _)| *own == name.as_bytes()).map(|(_, value)| value.clone());
        let in_content = || {
            value("http-equiv").filter(|value| lower[value.clone()] == *b"content-type")?;
            value_of(lower, value("content")?, b"charset")
        };
        if lower[start..].starts_with(b"<meta") && name_len == 4 {
            names.extend(
                value("charset").and_then(|value| name_at(&lower[..value.end], value.start)).or_else(in_content),
            );
        }
    }
    names
}

/// Reads the name and the value of the attribute at `at`, and moves `at` past it.
fn attribute<'a>(text: &'a [u8], at: &mut usize) -> Option<(&'a [u8], Range<usize>)> {
    let skip = |at: &mut usize, is_skipped: &dyn Fn(u8) -> bool| {
        let start = *at;
        *at += text[start..].iter().take_while(|byte| is_skipped(**byte)).count();
        start..*at
    };
    skip(at, &|byte| byte.is_ascii_whitespace() || byte == b'/');
    let name = Some(skip(at, &|byte| !byte.is_ascii_whitespace() && !b"=/><".contains(&byte)))
        .filter(|name| !name.is_empty())?;
    skip(at, &|byte| byte.is_ascii_whitespace());
    if skip(at, &|byte| byte == b'=').is_empty() {
        return Some((&text[name], *at..*at));
    }
    skip(at, &|byte| byte.is_ascii_whitespace());
    let quote = text.get(*at).copied().filter(|byte| b"\"'".contains(byte));
    *at += usize::from(quote.is_some());
    let value = skip(at, &|byte| quote.map_or(!byte.is_ascii_whitespace() && byte != b'>', |quote| byte != quote));
    *at = text.len().min(*at + usize::from(quote.is_some()));
    Some((&text[name], value))
}

/// Finds a coding comment as Python does (PEP 263): on line 1, or on line 2 after a comment or a blank line.
fn coding_comment(head: &SearchedText<'_>) -> Option<Range<usize>> {
    const OPENERS: [&[u8]; 10] = [b"#", b"//", b"/*", b";", b"%", b"--", b"<!--", b".\\\"", b"'\\\"", b".. "];
    let is_comment_or_blank = |line: &Range<usize>| {
        let inked =
            head.text[line.clone()].iter().position(u8::is_ascii_graphic).map(|at| &head.text[line.start + at..]);
        inked.is_none_or(|inked| OPENERS.iter().any(|opener| inked.starts_with(opener)))
    };
    head.lines().take(2).take_while(is_comment_or_blank).find_map(|line| {
        let text = &head.text[..line.end];
        let mut signs = memmem::find_iter(&text[line.clone()], b"coding").map(|at| line.start + at + 6);
        let name = signs.find_map(|sign| matches!(text.get(sign)?, b':' | b'=').then(|| name_at(text, sign + 1))?)?;
        // "# Decoding: see below" declares nothing.
        let is_known = meaning(&String::from_utf8_lossy(&text[name.clone()])).is_some();
        (is_known || memmem::find(&text[line], b"-*-").is_some()).then_some(name)
    })
}

fn gettext(head: &SearchedText<'_>) -> Option<Range<usize>> {
    let is_comment = |line: &Range<usize>| {
        matches!(head.text[line.clone()].iter().find(|byte| byte.is_ascii_graphic()), None | Some(b'#'))
    };
    let mut lines = head.lines().skip_while(is_comment);
    lines
        .next()
        .filter(|first| memmem::find(&head.text[first.clone()], b"msgid \"\"").is_some_and(|at| at <= head.start))?;
    let line = lines.find(|line| head.lower[line.start..].starts_with(b"\"content-type:"))?;
    // A template has this word in the name's place.
    value_of(&head.lower, line, b"charset").filter(|name| head.lower[name.clone()] != *b"charset")
}

/// Finds the `Content-Type` lines of gettext headers anywhere. `msgcat` leaves one for each catalogue that it merged.
fn later_gettext_headers(SearchedText { lower, .. }: &SearchedText<'_>) -> Vec<Range<usize>> {
    let name = |start: usize| {
        let end = memchr::memchr(b'\n', &lower[start..]).map_or(lower.len(), |len| start + len);
        value_of(lower, start..end, b"charset")
    };
    keys(lower, &["\"content-type: text/plain;"], &[""]).filter_map(name).collect()
}

/// Finds `pageEncoding` in JSP directives. The charset in `contentType` is that of the response. It is a label only if
/// there is no `pageEncoding`, or if it repeats that name.
fn jsp_directives(SearchedText { lower, .. }: &SearchedText<'_>) -> Vec<Range<usize>> {
    const LONGEST: usize = 2 << 10;
    let directives = Vec::from_iter(memmem::find_iter(lower, b"<%@").filter_map(|start| {
        let len = memmem::find(&lower[start..lower.len().min(start + LONGEST)], b"%>")?;
        Some(start..start + len)
    }));
    let values = |key: &[u8]| Vec::from_iter(directives.iter().filter_map(|it| value_of(lower, it.clone(), key)));
    let mut names = values(b"pageencoding");
    let page_encoding = names.first().map(|name| &lower[name.clone()]);
    names.extend(
        values(b"charset").into_iter().filter(|it| page_encoding.is_none_or(|name| *name == lower[it.clone()])),
    );
    names
}

/// Finds LaTeX's `inputenc` option in the preamble. After that, such a line can only be an example.
fn inputenc(head: &SearchedText<'_>) -> Option<Range<usize>> {
    matches!(head.text.get(head.start), Some(b'%' | b'\\')).then_some(())?;
    let line_of = |line: &Range<usize>| head.text[line.clone()].trim_ascii_start();
    let mut preamble = head.lines().take_while(|line| !line_of(line).starts_with(b"\\begin{"));
    preamble.find_map(|line| {
        let options = line.end - line_of(&line).strip_prefix(b"\\usepackage[")?.len();
        name_at(head.text, options).filter(|name| head.text[name.end..].starts_with(b"]{inputenc}"))
    })
}

fn hunspell(head: &SearchedText<'_>) -> Option<Range<usize>> {
    memmem::find(head.text, b"SET ")?;
    head.lines().find_map(|line| {
        let name = head.text[line.clone()].starts_with(b"SET ").then(|| name_at(head.text, line.start + 4))??;
        let is_all = head.text[name.end..line.end].trim_ascii().is_empty();
        (is_all && meaning(&String::from_utf8_lossy(&head.text[name.clone()])).is_some()).then_some(name)
    })
}

/// A file of hyphenation patterns has nothing but the name on its first line.
fn hyphenation(head: &SearchedText<'_>) -> Option<Range<usize>> {
    let is_usual = ["ISO8859-", "KOI8-", "microsoft-cp"].iter().any(|start| head.text.starts_with(start.as_bytes()));
    name_at(head.text, 0).filter(|name| is_usual && matches!(head.text.get(name.end), Some(b'\r' | b'\n')))
}

/// Finds each of `keys` that follows one of `prefixes` at the start of a line, and returns where it ends.
fn keys<'a>(text: &'a [u8], keys: &'a [&str], prefixes: &'a [&str]) -> impl Iterator<Item = usize> {
    let starts_line = |at: usize| {
        let mut befores = prefixes.iter().filter_map(|prefix| text[..at].strip_suffix(prefix.as_bytes()));
        befores.any(|before| matches!(before, [] | [.., b'\n' | b'\r'] | b"\xEF\xBB\xBF"))
    };
    keys.iter()
        .flat_map(move |key| memmem::find_iter(text, *key).filter(move |at| starts_line(*at)).map(|at| at + key.len()))
}

/// Finds the names that follow such keys, with or without `=`, `TO` or a bracket between.
fn after_keys(text: &[u8], spellings: &[&str], prefixes: &[&str]) -> Vec<Range<usize>> {
    let name = |end: usize| {
        let rest = text[end..].trim_ascii_start();
        let rest = ["=", "(", "TO ", "to "].iter().find_map(|sign| rest.strip_prefix(sign.as_bytes())).unwrap_or(rest);
        name_at(text, text.len() - rest.len())
    };
    keys(text, spellings, prefixes).filter_map(name).collect()
}

fn content_types(&SearchedText { text, .. }: &SearchedText<'_>) -> Vec<Range<usize>> {
    const LONGEST: usize = 512;
    let name = |start: usize| {
        let header = text[start..text.len().min(start + LONGEST)].to_ascii_lowercase();
        let is_end = |at: &usize| !matches!(header.get(at + 1), Some(b' ' | b'\t'));
        let end = memchr::memchr_iter(b'\n', &header).find(is_end).unwrap_or(header.len());
        value_of(&header, 0..end, b"charset").map(|name| start + name.start..start + name.end)
    };
    keys(text, &["Content-Type:", "Content-type:", "content-type:"], &[""]).filter_map(name).collect()
}

/// Finds the `CHARSET` parameters of vCard and iCalendar.
fn card_charsets(&SearchedText { text, .. }: &SearchedText<'_>) -> Vec<Range<usize>> {
    const KEY: &str = ";CHARSET=";
    let names = memmem::find_iter(text, KEY).filter_map(|at| name_at(text, at + KEY.len()));
    names
        .map(|name| name.start..memchr::memchr(b':', &text[name.clone()]).map_or(name.end, |len| name.start + len))
        .collect()
}

/// Finds the name after `key` and `=`.
fn value_of(text: &[u8], within: Range<usize>, key: &[u8]) -> Option<Range<usize>> {
    let text = &text[..within.end];
    memmem::find_iter(&text[within.clone()], key).find_map(|found| {
        let rest = text[within.start + found + key.len()..].trim_ascii_start().strip_prefix(b"=")?;
        name_at(text, text.len() - rest.trim_ascii_start().len())
    })
}

fn name_at(text: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].iter().position(|byte| !b" \t\"'".contains(byte))?;
    let name = text[start..].split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.:".contains(byte)).next()?;
    // Vim's modelines end with a colon, and `-->` may follow without a space.
    let len = name.iter().rposition(u8::is_ascii_alphanumeric)? + 1;
    (len <= MAX_NAME_LEN).then_some(start..start + len)
}
