//! Finds the labels with which a text names its own encoding, and gives the names to write for another encoding.
//!
//! [`forms`] lists the kinds of label that are understood. [`mentions`] finds encodings that are named in any other way.

mod forms;
pub(crate) mod mentions;
pub(crate) mod names;

use std::ops::Range;

use crate::codec::encoding::{Codec, Encoding, State};
use forms::{FORMS, LabelForm, LabelPosition, SearchedText};

/// A declaration is looked for in this many bytes at the start.
pub(crate) const DECLARATION_REACH: usize = 8 << 10;

/// A label that names the text's encoding, such as an XML declaration, a `<meta>` charset or a coding comment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The bytes of the name, without quotes.
    pub span: Range<u64>,
    /// The name as written. It has only ASCII letters, digits and `-_.:`.
    pub name: String,
    /// The encoding that this name means in this place, if we know it.
    pub encoding: Option<Encoding>,
    /// Whether the bytes are in another encoding, which gives another text.
    pub is_contradicted: bool,
    /// The kind of label. It displays as its name in messages, such as "XML declaration".
    pub(crate) form: &'static LabelForm,
    /// Whether it may only be quoted, as a `<meta>` tag outside a web page is. It then counts only if the bytes agree.
    pub(crate) may_be_quoted: bool,
}

impl Declaration {
    /// Whether it names `actual`. Plain `UTF-16` names both byte orders. An unknown name gets the benefit of the doubt.
    pub(crate) fn names(&self, actual: Encoding) -> bool {
        self.encoding.is_none_or(|declared| {
            let is_gb = |encoding| [Encoding::GBK, Encoding::GB18030].contains(&encoding);
            let is_utf8 = |encoding: Encoding| matches!(encoding.codec(), Codec::Utf8(_));
            let leaves_order_open = declared.writes_bom() || self.name.to_ascii_lowercase().ends_with("ucs-2");
            let is_as_wide = actual.code_unit_len() > 1 && declared.code_unit_len() == actual.code_unit_len();
            declared == actual
                || self.name.parse() == Ok(actual) && actual.keeps_ascii()
                || is_gb(declared) && is_gb(actual)
                || is_utf8(declared) && is_utf8(actual)
                || leaves_order_open && is_as_wide
        })
    }

    /// Whether it is the charset of a `Content-Type` header.
    pub(crate) fn is_mime_charset(&self) -> bool {
        self.form.title == forms::CONTENT_TYPE
    }

    pub(crate) fn says_utf8(&self) -> bool {
        self.encoding.is_some() && self.names(Encoding::UTF_8)
    }

    /// Returns the name that this label has for UTF-8, or `None` if only the user may change the label.
    pub(crate) fn name_for_utf8(&self) -> Option<&'static str> {
        self.form.for_utf8
    }

    /// Returns the name that this label has for `target`, or `None` if it has none or only the user may change it.
    pub(crate) fn name_for(&self, target: Encoding) -> Option<&'static str> {
        let for_utf8 = self.form.for_utf8?;
        if matches!(target.codec(), Codec::Utf8(_)) { Some(for_utf8) } else { (self.form.spelling)(target) }
    }

    /// Whether it is an error if text in `actual` contradicts it. A compiler reads UTF-16 whatever a pragma says.
    pub(crate) fn is_checked_in(&self, actual: Encoding) -> bool {
        let is_void = self.form.position == LabelPosition::Anywhere && !actual.keeps_ascii();
        self.form.for_utf8.is_some() && !self.may_be_quoted && !is_void
    }

    /// Whether later labels of its kind may apply to other parts of the text.
    pub(crate) fn may_recur(&self) -> bool {
        self.form.position != LabelPosition::AtStart
    }
}

/// Finds the first label that applies to all of `bytes`, which are in `encoding`. Nothing is checked against the bytes,
/// so it is never `is_contradicted`.
pub(crate) fn find_declaration(bytes: &[u8], encoding: Encoding) -> Option<Declaration> {
    let bytes = &bytes[..bytes.len().min(DECLARATION_REACH)];
    // One byte for each unit, so that the search is the same in UTF-16 and EBCDIC.
    let mut text = Vec::new();
    let mut offsets = Vec::new();
    if encoding.keeps_ascii() {
        text = bytes.to_vec();
    } else {
        for unit in encoding.units_from(0, State::Initial, bytes, true) {
            text.push(unit.chars().next().filter(char::is_ascii).map_or(0xFF, |char| char as u8));
            offsets.push(unit.offset);
        }
        offsets.push(bytes.len() as u64);
    }
    let is_believed = |label: &Declaration| match label.form.position {
        LabelPosition::AtStart => true,
        LabelPosition::Anywhere => encoding.keeps_ascii(),
        LabelPosition::ForAPart => false,
    };
    let first = find_labels(&text, encoding, false).into_iter().find(is_believed)?;
    let offset = |index: u64| offsets.get(index as usize).copied().unwrap_or(index);
    Some(Declaration { span: offset(first.span.start)..offset(first.span.end), ..first })
}

/// Finds every label, in order, in the first piece of a text that was decoded from `actual`. `is_page` says that it is HTML.
pub(crate) fn find_labels(text: &[u8], actual: Encoding, is_page: bool) -> Vec<Declaration> {
    let head = SearchedText::of(&text[..text.len().min(DECLARATION_REACH)], is_page);
    let at_start = FORMS.iter().filter(|form| form.position == LabelPosition::AtStart);
    let mut labels = Vec::from_iter(at_start.flat_map(|form| of_form(form, form.find, &head, actual)));
    labels.extend(find_later_labels(text));
    labels.sort_by_key(|label| label.span.start);
    labels.dedup_by_key(|label| label.span.start);
    labels
}

/// Finds the labels in any piece of a text, grouped by form. One that belongs at the start may only be quoted here.
pub(crate) fn find_later_labels(text: &[u8]) -> Vec<Declaration> {
    let forms = FORMS.iter().filter(|form| form.position != LabelPosition::AtStart);
    let head = SearchedText::case_sensitive(text);
    let mut labels = Vec::from_iter(forms.flat_map(|form| of_form(form, form.find, &head, Encoding::UTF_8)));
    let has_keyword = ["harset", "HARSET", "harSet", "pageEncoding"]
        .iter()
        .any(|keyword| memchr::memmem::find(text, keyword.as_bytes()).is_some());
    if has_keyword {
        let head = SearchedText::of(text, false);
        for (form, find) in FORMS.iter().filter_map(|form| Some((form, form.find_later?))) {
            let found = of_form(form, find, &head, Encoding::UTF_8);
            labels.extend(found.into_iter().map(|label| Declaration { may_be_quoted: true, ..label }));
        }
    }
    labels.retain(|label| label.encoding.is_some());
    labels
}

fn of_form(form: &'static LabelForm, find: forms::Find, head: &SearchedText<'_>, actual: Encoding) -> Vec<Declaration> {
    let label = |span: Range<usize>| {
        let name = String::from_utf8_lossy(&head.text[span.clone()]).into_owned();
        let span = span.start as u64..span.end as u64;
        let encoding = (form.meaning)(&name, actual);
        Declaration {
            span,
            name,
            encoding,
            is_contradicted: false,
            form,
            may_be_quoted: form.needs_page && !head.is_page,
        }
    };
    find(head).into_iter().map(label).collect()
}
