//! The part of a line around a finding, as it is and as it would be.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::unicode::safe;
use crate::view::{Line, Look, Role, width_of};

/// How many bytes on either side of a finding, and of the finding itself, could ever be shown.
const REACH: usize = 400;

pub(in crate::cli) struct Excerpt<'a> {
    /// Cut to fit, with an ellipsis.
    before: String,
    inside: &'a str,
    after: &'a str,
    width: usize,
}

fn first_line(text: &str) -> &str {
    text[..text.floor_char_boundary(REACH)].split(['\n', '\r']).next().unwrap_or_default()
}

impl<'a> Excerpt<'a> {
    /// `range` of `text`, for rows of `width` columns.
    pub(in crate::cli) fn new(text: &'a str, range: Range<usize>, width: usize) -> Self {
        let whole = &text[range.clone()];
        let inside =
            if whole.starts_with(['\n', '\r']) { &whole[..whole.floor_char_boundary(2)] } else { first_line(whole) };
        let after = if inside.len() == whole.len() && !whole.ends_with(['\n', '\r']) {
            first_line(&text[range.end..])
        } else {
            ""
        };
        let near = &text[text.ceil_char_boundary(range.start.saturating_sub(REACH))..range.start];
        let before = safe(near.rsplit(['\n', '\r']).next().unwrap_or_default());
        // What follows gives way first, but keeps a little room.
        let room = width.saturating_sub(width_of(&safe(inside)) + width_of(&safe(after)).min(width / 4)).max(width / 4);
        Self { before: last_columns(&before, room), inside, after, width }
    }

    /// The row with `text` in the finding's place.
    pub(in crate::cli) fn with(&self, text: &str, look: impl Into<Look>) -> Line {
        let text = if text.starts_with(['\n', '\r']) { text } else { first_line(text) };
        Line::plain(&self.before).then(text, look).then(self.after, Role::Plain).cut(self.width)
    }

    pub(in crate::cli) fn as_it_is(&self, look: impl Into<Look>) -> Line {
        self.with(self.inside, look)
    }

    /// Carets under the finding.
    pub(in crate::cli) fn underline(&self, look: impl Into<Look>) -> Line {
        let indent = width_of(&self.before);
        let carets = width_of(&safe(self.inside)).min(self.width.saturating_sub(indent)).max(1);
        Line::plain(" ".repeat(indent)).then("^".repeat(carets), look)
    }
}

/// The end of safe `text` that fits `room`.
fn last_columns(text: &str, room: usize) -> String {
    if width_of(text) <= room {
        return text.to_owned();
    }
    let mut used = 1;
    let kept = text.grapheme_indices(true).rev().take_while(|(_, cluster)| {
        used += width_of(cluster);
        used <= room
    });
    format!("…{}", &text[kept.last().map_or(text.len(), |(index, _)| index)..])
}
