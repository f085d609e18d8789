//! The lexer for mail that is read as one text, and not as a container. Each header is a field, and bodies are plain text.

use super::{BOM, Lexer, Quoting, Syntax, SyntaxError, SyntaxSpec, Tokens, Value, ValueField, line_end};
use crate::format::mail::{HeaderBlock, HeaderKind, header_name};

pub(super) const SPEC: SyntaxSpec = SyntaxSpec {
    syntax: Syntax::Mail,
    name: "mail",
    title: "mail",
    extensions: &["eml", "mbox"],
    is_start,
    lexer: |_| Box::new(Mail::default()),
};

fn is_start(head: &[u8]) -> bool {
    let first_header = if head.starts_with(b"From ") { head.len().min(line_end(head, 0) + 1) } else { 0 };
    let header = HeaderBlock::parse(&head[first_header..]);
    let usual_fields = ["from", "to", "cc", "bcc", "reply-to", "sender", "subject", "received", "message-id"];
    usual_fields.iter().any(|name| header.field(name).is_some())
        && Mail::default().split(head, &mut Tokens::default()).is_ok()
}

#[derive(Clone, Default)]
struct Mail {
    is_in_body: bool,
    /// Whether a body has started. After that, a line that is not a header is text, and not an error.
    has_had_body: bool,
    is_in_line: bool,
    header: Option<(ValueField, Quoting)>,
}

impl Lexer for Mail {
    fn split(&mut self, text: &[u8], out: &mut Tokens) -> Result<(), SyntaxError> {
        let mut at = if text.starts_with(BOM) { BOM.len() } else { 0 };
        while at < text.len() {
            let start = at;
            let end = line_end(text, at);
            let line = text[start..end].strip_suffix(b"\r").unwrap_or(&text[start..end]);
            let goes_on = std::mem::replace(&mut self.is_in_line, end == text.len());
            let mut range = start..start + line.len();
            at = end + 1;
            if goes_on || self.header.is_some() && matches!(line.first(), Some(b' ' | b'\t')) {
                // A folded header is one value.
            } else if line.starts_with(b"From ") || self.is_in_body && line.starts_with(b"--") {
                self.is_in_body = false;
                self.header = None;
            } else if let Some(name) = header_name(line).filter(|_| !self.is_in_body) {
                let quoting = Quoting::Header { has_addresses: HeaderKind::of(name) == HeaderKind::Addresses };
                self.header = Some((ValueField::named(name), quoting));
                range.start += name.len() + 1;
                out.values.push(Value::new(range.start..range.start, ValueField::named(name), quoting));
            } else if line.is_empty() || self.has_had_body {
                self.is_in_body = true;
                self.has_had_body = true;
                self.header = None;
            } else {
                return Err(SyntaxError { index: start, why: "a line that is no header" });
            }
            let (field, quoting) = self.header.unwrap_or((ValueField::default(), Quoting::Unknown));
            range.end = if self.header.is_some() { range.end } else { at.min(text.len()) };
            match out.values.last_mut() {
                Some(last) if (last.field, last.quoting) == (field, quoting) => last.range.end = range.end,
                _ => out.values.push(Value::new(range, field, quoting)),
            }
        }
        Ok(())
    }

    fn left_open(&self) -> Option<&'static str> {
        None
    }

    fn boxed_clone(&self) -> Box<dyn Lexer> {
        Box::new(self.clone())
    }
}
