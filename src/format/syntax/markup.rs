//! The lexer for XML and HTML. The field of text is the element that opened last. The field of an attribute is its
//! name.

use memchr::memmem;

use super::{
    Lexer, NameEvent, Quoting, Syntax, SyntaxError, SyntaxSpec, Tokens, Value, ValueField, contains, starts_with_word,
};

pub(super) const XML: SyntaxSpec = SyntaxSpec {
    syntax: Syntax::Xml,
    name: "xml",
    title: "XML",
    extensions: &[
        "xml", "xhtml", "svg", "xsl", "xslt", "xsd", "rss", "atom", "xlf", "xliff", "tmx", "resx", "kml", "gpx",
    ],
    is_start: |head| {
        let head = head.trim_ascii_start();
        let name_len = head.iter().skip(1).take_while(|byte| is_in_name(**byte)).count();
        let closer = format!("</{}>", String::from_utf8_lossy(head.get(1..=name_len).unwrap_or_default()));
        head.starts_with(b"<?xml") || head.starts_with(b"<") && !is_page(head) && contains(head, &closer)
    },
    lexer: |_| Box::new(Markup::default()),
};

pub(super) const HTML: SyntaxSpec = SyntaxSpec {
    syntax: Syntax::Html,
    name: "html",
    title: "HTML",
    extensions: &["html", "htm", "shtml"],
    is_start: |head| is_page(head.trim_ascii_start()),
    lexer: |_| Box::new(Markup { is_html: true, ..Markup::default() }),
};

fn is_page(head: &[u8]) -> bool {
    ["<!doctype html", "<html", "<head", "<meta", "<body"].iter().any(|opener| starts_with_word(head, opener))
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_:.-".contains(&byte)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum MarkupState {
    #[default]
    Text,
    Tag,
    /// Inside an attribute's value, which this quote ends.
    Attribute(u8),
    /// Inside a comment, a CDATA section or a script, which this text ends.
    Until(&'static str),
}

#[derive(Clone, Default)]
struct Markup {
    /// Whether the text is HTML, which has no syntax errors.
    is_html: bool,
    state: MarkupState,
    /// Whether the open tag starts an XML element.
    is_in_start_tag: bool,
    element: ValueField,
    attribute: ValueField,
    /// The end tag of the script or style sheet that the current tag starts.
    raw_text_closer: Option<&'static str>,
}

impl Markup {
    /// Reads the start of the tag or section at the `<` at `at`, and returns where the rest of it starts.
    fn open(&mut self, text: &[u8], at: usize, out: &mut Tokens) -> Result<usize, SyntaxError> {
        let sections = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
        if let Some((opener, closer)) = sections.iter().find(|(opener, _)| text[at..].starts_with(opener.as_bytes())) {
            self.state = MarkupState::Until(closer);
            return Ok(at + opener.len());
        }
        let start = at + 1 + usize::from(matches!(text.get(at + 1), Some(b'/' | b'!')));
        let name = &text[start..start + text[start..].iter().take_while(|byte| is_in_name(**byte)).count()];
        if name.first().is_none_or(u8::is_ascii_digit) && start < text.len() {
            return if self.is_html {
                Ok(at + 1)
            } else {
                Err(SyntaxError { index: at, why: "a < that starts no tag" })
            };
        }
        if start == at + 1 {
            self.element = ValueField::named(name);
            let is_opened = |closer: &&str| self.is_html && name.eq_ignore_ascii_case(&closer.as_bytes()[2..]);
            self.raw_text_closer = ["</script", "</style"].into_iter().find(is_opened);
        }
        let range = start..start + name.len();
        self.is_in_start_tag = !self.is_html && start == at + 1;
        if self.is_in_start_tag {
            out.names.extend([NameEvent::StartTag(range), NameEvent::OpenGroup]);
        } else if !self.is_html && text[at + 1] == b'/' {
            out.names.push(NameEvent::EndTag(Some(range)));
        }
        self.state = MarkupState::Tag;
        Ok(start + name.len())
    }

    /// Reads to the tag's end or its next quote.
    fn tag(&mut self, text: &[u8], at: usize, out: &mut Tokens) -> usize {
        let stop = text[at..].iter().position(|byte| matches!(byte, b'>' | b'"' | b'\'' | b'['));
        let Some(end) = stop.map(|len| at + len) else { return text.len() };
        let before = text[at..end].trim_ascii_end();
        if self.is_in_start_tag && text[end] == b'>' {
            self.is_in_start_tag = false;
            out.names.push(NameEvent::CloseGroup);
            out.names.extend(before.ends_with(b"/").then_some(NameEvent::EndTag(None)));
        } else if let Some(name) = before.strip_suffix(b"=").filter(|_| self.is_in_start_tag) {
            let name = name.trim_ascii_end();
            let range = at + name.len() - name.trim_ascii_start().len()..at + name.len();
            out.names.push(NameEvent::Name { range, quoting: Quoting::Unknown, is_complete: true });
        }
        match text[end] {
            b'[' | b'"' | b'\'' if self.is_html && !before.ends_with(b"=") => {}
            // A DOCTYPE's own declarations are read as tags.
            b'>' | b'[' => self.state = self.raw_text_closer.take().map_or(MarkupState::Text, MarkupState::Until),
            quote => {
                self.state = MarkupState::Attribute(quote);
                self.attribute = ValueField::named(before.trim_ascii_start());
            }
        }
        end + 1
    }
}

impl Lexer for Markup {
    fn split(&mut self, text: &[u8], out: &mut Tokens) -> Result<(), SyntaxError> {
        let mut at = 0;
        while at < text.len() {
            let rest = &text[at..];
            let (len, field, quoting) = match self.state {
                MarkupState::Tag => {
                    at = self.tag(text, at, out);
                    continue;
                }
                MarkupState::Text => (memchr::memchr(b'<', rest), self.element, Quoting::Markup(b'<')),
                MarkupState::Attribute(quote) => (memchr::memchr(quote, rest), self.attribute, Quoting::Markup(quote)),
                MarkupState::Until(closer) if closer.starts_with('<') => {
                    let mut ends = memmem::find_iter(rest, b"</");
                    (ends.find(|end| starts_with_word(&rest[*end..], closer)), self.element, Quoting::Unknown)
                }
                MarkupState::Until(closer) => {
                    (memmem::find(rest, closer.as_bytes()), self.element, Quoting::until(closer))
                }
            };
            let end = len.map_or(text.len(), |len| at + len);
            out.values.extend((end > at).then(|| Value::new(at..end, field, quoting)));
            if len.is_none() {
                break;
            }
            (at, self.state) = match self.state {
                MarkupState::Text => (self.open(text, end, out)?, self.state),
                MarkupState::Until(closer) if closer.starts_with('<') => (end + closer.len(), MarkupState::Tag),
                MarkupState::Until(closer) => (end + closer.len(), MarkupState::Text),
                _ => (end + 1, MarkupState::Tag),
            };
        }
        Ok(())
    }

    fn left_open(&self) -> Option<&'static str> {
        (self.state != MarkupState::Text && !self.is_html).then_some("a tag, a quote or a comment that is never closed")
    }

    fn boxed_clone(&self) -> Box<dyn Lexer> {
        Box::new(self.clone())
    }
}
