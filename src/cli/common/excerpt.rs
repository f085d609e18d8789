//! Formats the part of a line around a finding for the reports of `check` and `fix`: as it is, with carets under the
//! finding, and as it would be repaired.

use std::borrow::Cow;
use std::ops::Range;

use crate::analysis::findings::{Batch, Finding};
use crate::codec::unicode::safe;
use crate::view::{Line, Role, last_columns, width_of};

/// How many bytes on either side of a finding, and of the finding itself, could ever be shown.
const REACH: usize = 400;

pub(in crate::cli) struct LineExcerpt<'a> {
    batch: &'a Batch<'a>,
    /// The text before the first finding, cut to fit with an ellipsis.
    before: String,
    /// They are on one line, in order, and do not overlap.
    findings: Vec<&'a Finding>,
    width: usize,
}

/// Returns `path:line:column: `, with which a finding's first line starts.
pub(in crate::cli) fn location(name: &str, finding: &Finding) -> Line {
    Line::of(format!("{name}:{}:{}: ", finding.line(), finding.column()), Role::Strong)
}

/// Returns the first line of `text`. A line end is shown only if it comes first.
fn first_line(text: &str) -> &str {
    let line = text[..text.floor_char_boundary(REACH)].split(['\n', '\r']).next().unwrap_or_default();
    if line.is_empty() { &text[..text.len() - text.trim_start_matches(['\n', '\r']).len()] } else { line }
}

impl<'a> LineExcerpt<'a> {
    /// Creates the excerpt for rows of `width` columns.
    pub(in crate::cli) fn new(batch: &'a Batch<'a>, finding: &'a Finding, width: usize) -> Self {
        let text = &*batch.text;
        let start = finding.range().start;
        let mut excerpt = Self { batch, before: String::new(), findings: vec![finding], width };
        let near = &text[text.ceil_char_boundary(start.saturating_sub(REACH))..start];
        let is_in_crlf = near.ends_with('\r') && text[start..].starts_with('\n');
        let line_start = near[..near.len() - usize::from(is_in_crlf)].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        // The text after the finding is cut first, but keeps up to a quarter of the row.
        let after = width_of(&safe(excerpt.after())).min(width / 4);
        let room = width.saturating_sub(width_of(&safe(&excerpt.shown(finding))) + after).max(width / 4);
        excerpt.before = last_columns(&safe(&near[line_start..]), room);
        excerpt
    }

    /// Marks a later finding too, if it would be visible. Returns whether it is.
    pub(in crate::cli) fn include(&mut self, finding: &'a Finding) -> bool {
        let Range { start, end } = finding.range();
        if !(self.end()..self.end() + self.after().len()).contains(&start) || end > start + REACH {
            return false;
        }
        self.findings.push(finding);
        let is_visible = self.carets(Role::Plain).width() < self.width;
        self.findings.truncate(self.findings.len() - usize::from(!is_visible));
        is_visible
    }

    fn end(&self) -> usize {
        self.findings.last().map_or(0, |last| last.range().end)
    }

    /// Returns the rest of the line after the last finding.
    fn after(&self) -> &'a str {
        let text = &*self.batch.text;
        let last = self.findings.last().map_or("", |last| &text[last.range()]);
        let rest = &text[self.end()..];
        let is_taken = last.len() > REACH || last.contains(['\n', '\r']) || rest.starts_with(['\n', '\r']);
        if is_taken { "" } else { first_line(rest) }
    }

    /// Returns the text of a finding. Malformed bytes are shown in hex, to tell them from a U+FFFD in the file.
    fn shown(&self, finding: &Finding) -> Cow<'a, str> {
        if !finding.is_unreadable() {
            return first_line(&self.batch.text[finding.range()]).into();
        }
        let bytes = self.batch.bytes_of(finding).iter().take(self.width);
        bytes.map(|byte| format!("\\x{byte:02X}")).collect::<String>().into()
    }

    /// Returns the whole row, and the columns of each finding in it.
    fn row(&self, role: Role, text_of: impl Fn(&'a Finding) -> Cow<'a, str>) -> (Line, Vec<Range<usize>>) {
        let mut line = Line::plain(&self.before);
        let mut columns = Vec::new();
        let mut done = None;
        for finding in &self.findings {
            line.push(done.map_or("", |done| &self.batch.text[done..finding.range().start]), Role::Plain);
            let start = line.width();
            line.push(text_of(finding), role);
            columns.push(start..line.width());
            done = Some(finding.range().end);
        }
        (line.then(self.after(), Role::Plain), columns)
    }

    pub(in crate::cli) fn original(&self, role: Role) -> Line {
        self.row(role, |finding| self.shown(finding)).0.cut(self.width)
    }

    /// Returns the row with `text` in place of its only finding.
    pub(in crate::cli) fn with(&self, text: &'a str) -> Line {
        self.row(Role::Good, |_| first_line(text).into()).0.cut(self.width)
    }

    /// Returns the row after its repairs, if they change it.
    pub(in crate::cli) fn repaired(&self) -> Option<Line> {
        let changes = |finding: &&Finding| finding.offer().is_some_and(|new| *new != self.batch.text[finding.range()]);
        let repaired =
            |finding: &'a Finding| finding.offer().map_or_else(|| self.shown(finding), |new| first_line(new).into());
        self.findings.iter().any(changes).then(|| self.row(Role::Good, repaired).0.cut(self.width))
    }

    fn carets(&self, role: Role) -> Line {
        let mut carets = Line::new();
        for columns in self.row(role, |finding| self.shown(finding)).1 {
            carets.pad_to(columns.start);
            carets.push("^".repeat(columns.len().min(self.width.saturating_sub(columns.start)).max(1)), role);
        }
        carets
    }

    /// Returns carets under the findings, and `note` if there is room.
    pub(in crate::cli) fn underline(&self, role: Role, note: &str) -> Line {
        let carets = self.carets(role);
        if carets.width() + note.len() < self.width { carets.then(format!(" {note}"), Role::Faint) } else { carets }
    }
}
